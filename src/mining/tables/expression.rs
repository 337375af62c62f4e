//! Computes a condition on the columns of each row, such as `outcome == "fail" and load > 80`.
//!
//! A comparison with an empty cell is neither true nor false. `not` leaves it so, and `and` and `or`
//! decide without it where they can, as in SQL.

use std::cmp::Ordering;

use crate::base::diagnostic::{Diagnostic, Result, Span, nearest};
use crate::base::natural::natural_key;
use crate::base::table::{Column, Table};
use crate::logic::Function;

pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

pub enum ExpressionKind {
    /// A column, or if there is none of this name, the given value that has it.
    Name {
        name: String,
        given: Option<usize>,
    },
    /// The index of a value that comes from outside the table.
    Given(usize),
    Function(Function, Vec<Expression>),
    Compare(Comparison, Vec<Expression>),
    Not(Box<Expression>),
    And(Vec<Expression>),
    Or(Vec<Expression>),
    Empty(Box<Expression>),
    /// Some text, and then the part that is sought in it.
    Contains(Vec<Expression>),
}

/// Whether a comparison holds, given the order of its sides.
pub type Comparison = fn(Ordering) -> bool;

pub struct Evaluator<'a> {
    table: &'a Table,
    /// Each has a cell for every row.
    given: &'a [Column],
    pub warnings: Vec<Diagnostic>,
}

/// The value of an expression in each row.
enum Cells<'a> {
    /// NaN is empty.
    Numbers(Vec<f64>),
    Truths(Vec<Option<bool>>),
    Texts(Vec<&'a str>),
    /// Every cell is empty, so they are of any kind.
    Blank,
}

impl<'a> Evaluator<'a> {
    pub fn new(table: &'a Table, given: &'a [Column]) -> Self {
        Self {
            table,
            given,
            warnings: Vec::new(),
        }
    }

    /// Whether a condition holds in each row, where its cells decide that.
    pub fn truths(&mut self, condition: &Expression) -> Result<Vec<Option<bool>>> {
        let cells = self.cells(condition)?;
        cells.as_truths(self.table.len()).ok_or_else(|| {
            let message = format!("this is {}, and not a condition", cells.noun());
            let hint = "compare it with something, as in `load > 80` or `outcome == \"fail\"`";
            Diagnostic::error(condition.span, message).hint(hint)
        })
    }

    fn cells(&mut self, expression: &Expression) -> Result<Cells<'a>> {
        let span = expression.span;
        let rows = self.table.len();

        Ok(match &expression.kind {
            ExpressionKind::Name { name, given } => self.named(name, *given, span)?,
            ExpressionKind::Given(index) => Cells::of(&self.given[*index], rows, span)?,
            ExpressionKind::Function(function, operands) => self.apply(*function, operands)?,
            ExpressionKind::Compare(holds, sides) => self.compare(*holds, sides, span)?,
            ExpressionKind::Not(operand) => {
                let truths = self.truths(operand)?.into_iter();
                Cells::Truths(truths.map(|holds| Some(!holds?)).collect())
            }
            ExpressionKind::And(operands) => self.connect(operands, false)?,
            ExpressionKind::Or(operands) => self.connect(operands, true)?,
            ExpressionKind::Empty(operand) => {
                let cells = self.cells(operand)?;
                Cells::Truths((0..rows).map(|row| Some(cells.is_empty(row))).collect())
            }
            ExpressionKind::Contains(operands) => {
                let texts = self.texts(&operands[0])?;
                let parts = self.texts(&operands[1])?;
                let pairs = texts.iter().zip(parts);
                let found =
                    pairs.map(|(text, part)| (!text.is_empty()).then(|| text.contains(part)));
                Cells::Truths(found.collect())
            }
        })
    }

    fn named(&mut self, name: &str, given: Option<usize>, span: Span) -> Result<Cells<'a>> {
        let column = match (self.table.column(name), given) {
            (Some(column), Some(_)) => {
                let message = format!("`{name}` is the column here, and not the script's value");
                let warning = Diagnostic::warning(span, message);
                self.warnings
                    .push(warning.hint("give the value another name to use it"));
                column
            }
            (None, Some(index)) => &self.given[index],
            (_, None) => self.table.column_at(name, span).map_err(|error| {
                if self.is_word(name) {
                    error.hint(format!("text goes in double quotes: `\"{name}\"`"))
                } else {
                    error
                }
            })?,
        };
        Cells::of(column, self.table.len(), span)
    }

    /// Whether any cell of the table holds this text.
    fn is_word(&self, word: &str) -> bool {
        let mut columns = self.table.columns.iter();
        columns.any(|(_, column)| (0..self.table.len()).any(|row| column.text(row) == Some(word)))
    }

    fn numbers(&mut self, expression: &Expression) -> Result<Vec<f64>> {
        match self.cells(expression)? {
            Cells::Numbers(numbers) => Ok(numbers),
            Cells::Blank => Ok(vec![f64::NAN; self.table.len()]),
            other => {
                let message = format!("arithmetic needs numbers, but this is {}", other.noun());
                Err(Diagnostic::error(expression.span, message))
            }
        }
    }

    fn texts(&mut self, expression: &Expression) -> Result<Vec<&'a str>> {
        match self.cells(expression)? {
            Cells::Texts(texts) => Ok(texts),
            Cells::Blank => Ok(vec![""; self.table.len()]),
            other => {
                let message = format!("`contains` needs text, but this is {}", other.noun());
                Err(Diagnostic::error(expression.span, message))
            }
        }
    }

    fn apply(&mut self, function: Function, operands: &[Expression]) -> Result<Cells<'a>> {
        let mut numbers = self.numbers(&operands[0])?;
        if operands.len() == 1 {
            for number in &mut numbers {
                *number = function.apply(*number, 0.0);
            }
        }

        for operand in &operands[1..] {
            for (number, other) in numbers.iter_mut().zip(self.numbers(operand)?) {
                // People expect `end - start == 0.3` of 0.4 and 0.1.
                *number = function.apply_in_decimals(*number, other);
            }
        }
        Ok(Cells::Numbers(numbers))
    }

    /// One operand that is `decisive` settles the whole: false for `and`, and true for `or`.
    fn connect(&mut self, operands: &[Expression], decisive: bool) -> Result<Cells<'a>> {
        let mut truths = vec![Some(!decisive); self.table.len()];
        for operand in operands {
            for (whole, part) in truths.iter_mut().zip(self.truths(operand)?) {
                if *whole != Some(decisive) && part != Some(!decisive) {
                    *whole = part;
                }
            }
        }
        Ok(Cells::Truths(truths))
    }

    fn compare(
        &mut self,
        holds: Comparison,
        sides: &[Expression],
        span: Span,
    ) -> Result<Cells<'a>> {
        let left = self.cells(&sides[0])?;
        let right = self.cells(&sides[1])?;

        let is_equality = holds(Ordering::Less) == holds(Ordering::Greater);
        if is_equality
            && let (Cells::Texts(cells), Cells::Texts(words)) = (&left, &right)
            && let ExpressionKind::Given(_) = sides[1].kind
        {
            self.warnings.extend(near_miss(cells, words, sides[1].span));
        }

        let Some(orders) = orders(&left, &right, self.table.len()) else {
            let message = format!("this compares {} with {}", left.noun(), right.noun());
            let hint =
                "text goes in double quotes, as in `firmware == \"2.10\"`, and numbers do not";
            return Err(Diagnostic::error(span, message).hint(hint));
        };
        let truths = orders.into_iter().map(|order| order.map(holds));
        Ok(Cells::Truths(truths.collect()))
    }
}

/// A misspelt word would match no row, in silence.
fn near_miss(cells: &[&str], words: &[&str], span: Span) -> Option<Diagnostic> {
    let word = words.first().filter(|word| !cells.contains(word))?;
    let near = nearest(word, cells.iter().copied())?;

    let warning = Diagnostic::warning(span, format!("no row holds `\"{word}\"`"));
    Some(warning.hint(format!("did you mean `\"{near}\"`?")))
}

/// The order of the two sides in each row, if their kinds can be compared.
fn orders(left: &Cells, right: &Cells, rows: usize) -> Option<Vec<Option<Ordering>>> {
    Some(match (left, right) {
        (Cells::Blank, _) | (_, Cells::Blank) => vec![None; rows],
        (Cells::Texts(left), Cells::Texts(right)) => {
            let pairs = left.iter().zip(right);
            pairs.map(|(left, right)| text_order(left, right)).collect()
        }
        (Cells::Truths(_), _) | (_, Cells::Truths(_)) => {
            let pairs = left
                .as_truths(rows)?
                .into_iter()
                .zip(right.as_truths(rows)?);
            pairs
                .map(|(left, right)| Some(left?.cmp(&right?)))
                .collect()
        }
        _ => {
            let pairs = left.as_numbers()?.into_iter().zip(right.as_numbers()?);
            pairs
                .map(|(left, right)| left.partial_cmp(&right))
                .collect()
        }
    })
}

fn text_order(left: &str, right: &str) -> Option<Ordering> {
    if left.is_empty() || right.is_empty() {
        return None;
    }
    let natural = natural_key(left).cmp(&natural_key(right));
    Some(natural.then(left.cmp(right)))
}

impl<'a> Cells<'a> {
    fn of(column: &'a Column, rows: usize, span: Span) -> Result<Self> {
        let cells = match (column, column.numbers()) {
            (_, Some(numbers)) => Self::Numbers(numbers.into()),
            (Column::Truths(truths), _) => Self::Truths(truths.iter().copied().map(Some).collect()),
            (Column::Lists(_), _) => {
                return Err(Diagnostic::error(
                    span,
                    "a condition cannot read a column of lists",
                ));
            }
            _ => Self::Texts(
                (0..rows)
                    .map(|row| column.text(row).unwrap_or_default())
                    .collect(),
            ),
        };

        let is_blank = (0..rows).all(|row| cells.is_empty(row));
        Ok(if is_blank { Self::Blank } else { cells })
    }

    fn noun(&self) -> &'static str {
        match self {
            Self::Numbers(_) => "a number",
            Self::Truths(_) => "true or false",
            Self::Texts(_) | Self::Blank => "text",
        }
    }

    fn is_empty(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[row].is_nan(),
            Self::Truths(truths) => truths[row].is_none(),
            Self::Texts(texts) => texts[row].is_empty(),
            Self::Blank => true,
        }
    }

    /// A file writes truths as words, or as 0 and 1.
    fn as_truths(&self, rows: usize) -> Option<Vec<Option<bool>>> {
        let mut truths = Vec::with_capacity(rows);
        for row in 0..rows {
            truths.push(match self {
                _ if self.is_empty(row) => None,
                Self::Truths(cells) => cells[row],
                Self::Texts(cells) => Some(cells[row].to_ascii_lowercase().parse().ok()?),
                Self::Numbers(cells) if [0.0, 1.0].contains(&cells[row]) => Some(cells[row] == 1.0),
                _ => return None,
            });
        }
        Some(truths)
    }

    /// Text is taken for numbers only if it loses nothing by it: `007` is 7, but `2.10` is not 2.1.
    fn as_numbers(&self) -> Option<Vec<f64>> {
        match self {
            Self::Numbers(numbers) => Some(numbers.clone()),
            Self::Texts(texts) => texts.iter().map(|text| number_in(text)).collect(),
            Self::Truths(_) | Self::Blank => None,
        }
    }
}

fn number_in(text: &str) -> Option<f64> {
    const MAX_EXACT_DIGITS: usize = 15;

    if text.is_empty() {
        return Some(f64::NAN);
    }
    let number: f64 = text.parse().ok()?;
    let is_whole = text.len() <= MAX_EXACT_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
    (is_whole || number.to_string() == text).then_some(number)
}

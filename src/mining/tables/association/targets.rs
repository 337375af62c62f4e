//! What facts are asked about: for each run, whether it failed, or is in some cluster.

use super::fact::literal;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::logic::spelled;
use crate::mining::tables::levels::Levels;

/// A column with more values than this is no set of classes.
const MAX_CLASSES: usize = 100;

pub enum Question<'a> {
    /// Failures if the result has any column for them, and else its clusters.
    Usual,
    /// Each value of a column, against the others.
    Classes(&'a str),
    Condition {
        text: String,
        /// One for each row of the result.
        truths: Vec<Option<bool>>,
    },
}

#[derive(Clone)]
pub struct Target {
    pub text: String,
    pub requirement: Option<String>,
    /// One for each run, unless nothing is known of it.
    pub hits: Vec<Option<bool>>,
}

/// A condition, and whether it holds in each row of a result.
struct RowTarget {
    text: String,
    truths: Vec<Option<bool>>,
}

/// `run_of` gives each row of the result its run, which is less than `runs`.
pub fn targets(
    result: &Table,
    question: Question,
    run_of: &[Option<usize>],
    runs: usize,
    span: Span,
) -> Result<Vec<Target>> {
    let by_row = row_targets(result, question, span)?;

    // Each requirement has its own causes, so each is asked about apart.
    let column = result.column("requirement").unwrap_or(&Column::Absent);
    let requirements = Levels::of(column, result.len());
    let mut rows_by_requirement = vec![Vec::new(); requirements.len().max(1)];
    for (row, rank) in requirements.ranks.iter().enumerate() {
        rows_by_requirement[rank.unwrap_or(0)].push(row);
    }

    let mut targets = Vec::new();
    for (rank, rows) in rows_by_requirement.iter().enumerate() {
        for RowTarget { text, truths } in &by_row {
            // The rows of one run are not separate evidence, so it counts once: as a hit if any is.
            let mut hits = vec![None; runs];
            for row in rows {
                if let Some(run) = run_of[*row] {
                    hits[run] = hits[run].max(truths[*row]);
                }
            }

            let example = requirements.examples.get(rank);
            targets.push(Target {
                text: text.clone(),
                requirement: example.map(|row| column.word(*row).into()),
                hits,
            });
        }
    }
    Ok(targets)
}

fn row_targets(result: &Table, question: Question, span: Span) -> Result<Vec<RowTarget>> {
    match question {
        Question::Condition { text, truths } => Ok(vec![RowTarget { text, truths }]),
        Question::Classes(name) => classes(result, name, span),
        Question::Usual => match failures(result) {
            Some(failures) => Ok(vec![failures]),
            None if result.column("cluster").is_some() => classes(result, "cluster", span),
            None => {
                let message = "this table has no `outcome`, `holds` or `cluster` to ask about";
                let hint = "say what to ask about, as in `of: overshoot > 10`";
                Err(Diagnostic::error(span, message).hint(hint))
            }
        },
    }
}

fn failures(result: &Table) -> Option<RowTarget> {
    let (text, column, [failed, passed, vacuous]) = match result.column("outcome") {
        Some(column) => ("outcome == \"fail\"", column, ["fail", "pass", "vacuous"]),
        None => (
            "not holds",
            result.column("holds")?,
            ["false", "true", "true"],
        ),
    };

    // A run that could not be read or decided is evidence for neither.
    let truths = (0..result.len()).map(|row| {
        let word = column.word(row);
        [failed, passed, vacuous]
            .contains(&&*word)
            .then(|| word == failed)
    });
    Some(RowTarget {
        text: text.into(),
        truths: truths.collect(),
    })
}

fn classes(result: &Table, name: &str, span: Span) -> Result<Vec<RowTarget>> {
    let column = result.column_at(name, span)?;
    let levels = Levels::of(column, result.len());
    if levels.len() > MAX_CLASSES {
        let message = format!(
            "`{name}` has {} different values, too many to ask about each",
            levels.len()
        );
        let hint = format!("ask about a condition, as in `of: {} > 10`", spelled(name));
        return Err(Diagnostic::error(span, message).hint(hint));
    }

    let targets = levels
        .examples
        .iter()
        .enumerate()
        .map(|(class, row)| RowTarget {
            text: format!("{} == {}", spelled(name), literal(column, *row)),
            truths: levels
                .ranks
                .iter()
                .map(|rank| Some((*rank)? == class))
                .collect(),
        });
    Ok(targets.collect())
}

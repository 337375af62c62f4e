//! Finds what of a function is needed, and which values can be written where they are used.
//!
//! A value moves into the expression that uses it, unless it has several uses, or what it reads
//! changes on the way:
//!
//! ```text
//! a = load(p)
//! b = a + 1            word n1 = load_word(p);      `a` cannot pass the store, but `b` can
//! store(q, 0)    ->    store_word(q, 0);
//! return b             return n1 + 1;
//! ```
//!
//! The statements are numbered in the order of the text, and decided from the last to the first. So
//! when a value's turn comes, it is known at which *sites* its users are computed.

use crate::ir::function::{Binary, Block, Function, Operation, Statement, Value, Variable};

/// An expression that is nested more deeply is hard to read.
const MAX_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    Unused,
    /// It is written out at each use.
    Nested,
    /// It has a name, which is declared where it is first set.
    Local,
    /// The same, but it is used beyond that block, so it is declared at the top of the function.
    Hoisted,
}

pub struct Nesting<'f> {
    pub operations: Vec<Option<&'f Operation>>,
    /// The integers that are known now.
    pub constants: Vec<Option<i64>>,
    pub values: Vec<Placement>,
    pub variables: Vec<Placement>,
}

/// A statement with no blocks in it, or the test of a branch or a loop.
struct Line<'f> {
    /// The test of a loop comes after its body.
    statement: &'f Statement,
    /// The test of the branch or the loop whose block it is in.
    parent: Option<usize>,
    /// The line after that block.
    block_end: usize,
    /// The test of the innermost loop that repeats it.
    repeated_by: Option<usize>,
}

#[derive(Clone, Copy)]
struct Use {
    site: usize,
    depth: usize,
}

impl<'f> Nesting<'f> {
    pub fn of(function: &'f Function) -> Self {
        let outline = Outline::of(function);
        let mut nesting = Self {
            operations: vec![None; function.values.len()],
            constants: vec![None; function.values.len()],
            values: vec![Placement::Unused; function.values.len()],
            variables: vec![Placement::Unused; function.variables.len()],
        };

        for line in &outline.lines {
            if let Statement::Define(value, operation) = line.statement {
                nesting.operations[value.0] = Some(operation);
                nesting.constants[value.0] = nesting.folded(operation);
            }
        }
        nesting.place(function, &outline);
        nesting
    }

    /// In C two literals would be computed as `int`s, so no operation may be left with only those.
    fn folded(&self, operation: &Operation) -> Option<i64> {
        match *operation {
            Operation::Int(value) => Some(value),
            Operation::Binary(binary, left, right) => Some(apply(
                binary,
                self.constants[left.0]?,
                self.constants[right.0]?,
            )),
            _ => None,
        }
    }

    fn sums_with_zero(&self, statement: &Statement) -> bool {
        let Statement::Define(_, Operation::Binary(Binary::Add | Binary::Subtract, left, right)) =
            statement
        else {
            return false;
        };
        self.is_float_zero(*left) || self.is_float_zero(*right)
    }

    fn is_float_zero(&self, value: Value) -> bool {
        match self.operations[value.0] {
            Some(Operation::Float(bits)) => f64::from_bits(*bits) == 0.0,
            Some(Operation::Splat(scalar)) => self.is_float_zero(*scalar),
            _ => false,
        }
    }

    fn place(&mut self, function: &Function, outline: &Outline) {
        let is_needed = outline.needed();
        let mut uses: Vec<Vec<Use>> = vec![Vec::new(); function.values.len()];
        let mut last_sites = vec![0; function.variables.len()];

        for (number, line) in outline.lines.iter().enumerate().rev() {
            if !is_needed[number] {
                continue;
            }

            let mut own = Use {
                site: number,
                depth: 0,
            };
            match line.statement {
                Statement::Define(value, operation) => {
                    let users = &uses[value.0];
                    let last = users.iter().max_by_key(|each| each.site).copied();
                    let is_labelled = function.labels.values.contains_key(value);
                    let is_nested = self.constants[value.0].is_some()
                        || matches!(operation, Operation::Float(_) | Operation::Parameter(_))
                        || (!is_labelled && outline.can_nest(number, operation, users));

                    self.values[value.0] = match last {
                        None => Placement::Unused,
                        Some(last) if is_nested => {
                            own = last;
                            Placement::Nested
                        }
                        Some(last) => line.declared_for(last.site),
                    };
                    if let Operation::Get(variable) = operation {
                        last_sites[variable.0] = own.site.max(last_sites[variable.0]);
                    }
                }
                // The first assignment is the last to be met here, so it has the last word.
                Statement::Assign(variable, _) => {
                    last_sites[variable.0] = number.max(last_sites[variable.0]);
                    self.variables[variable.0] = line.declared_for(last_sites[variable.0]);
                }
                _ => {}
            }

            // gcc 12 turns `0.0 - fabs(x)` and its like into a negation, which gives -0 where 0 is
            // right. It does not if the operand has a name.
            if self.sums_with_zero(line.statement) {
                own.depth = MAX_DEPTH;
            }
            own.depth += 1;
            for operand in operands(line.statement) {
                uses[operand.0].push(own);
            }
        }
    }
}

impl Line<'_> {
    fn declared_for(&self, last_site: usize) -> Placement {
        if last_site < self.block_end {
            Placement::Local
        } else {
            Placement::Hoisted
        }
    }
}

/// A function as a list of lines.
struct Outline<'f> {
    lines: Vec<Line<'f>>,
    /// The line of each value, the lines that set each variable, and those that may change memory.
    definitions: Vec<usize>,
    assignments: Vec<Vec<usize>>,
    writes: Vec<usize>,
}

impl<'f> Outline<'f> {
    fn of(function: &'f Function) -> Self {
        let mut outline = Self {
            lines: Vec::new(),
            definitions: vec![0; function.values.len()],
            assignments: vec![Vec::new(); function.variables.len()],
            writes: Vec::new(),
        };
        outline.add_block(&function.body, None, None);
        outline
    }

    fn add_block(&mut self, block: &'f Block, parent: Option<usize>, repeated_by: Option<usize>) {
        let block_end = self.lines.len() + line_count(block);

        for statement in &block.statements {
            let number = self.lines.len();
            let mut line = Line {
                statement,
                parent,
                block_end,
                repeated_by,
            };

            match statement {
                Statement::Define(value, operation) => {
                    self.definitions[value.0] = number;
                    if matches!(operation, Operation::Call(..)) {
                        self.writes.push(number);
                    }
                }
                Statement::Assign(variable, _) => self.assignments[variable.0].push(number),
                Statement::Store(..) => self.writes.push(number),
                Statement::Repeat { body, .. } => {
                    line.repeated_by = Some(number + line_count(body));
                    self.add_block(body, line.repeated_by, line.repeated_by);
                }
                Statement::If { .. } | Statement::Return(_) => {}
            }

            self.lines.push(line);
            if let Statement::If {
                then, otherwise, ..
            } = statement
            {
                self.add_block(then, Some(number), repeated_by);
                self.add_block(otherwise, Some(number), repeated_by);
            }
        }
    }

    /// Whether each line bears on the result or on memory. A compiler would warn of the others.
    fn needed(&self) -> Vec<bool> {
        let mut is_needed = vec![false; self.lines.len()];
        let mut pending = self.writes.clone();
        pending.extend(
            (0..self.lines.len())
                .filter(|number| matches!(self.lines[*number].statement, Statement::Return(_))),
        );

        while let Some(number) = pending.pop() {
            if std::mem::replace(&mut is_needed[number], true) {
                continue;
            }

            let line = &self.lines[number];
            pending.extend(line.parent);
            for operand in operands(line.statement) {
                pending.push(self.definitions[operand.0]);
            }
            if let Statement::Define(_, Operation::Get(variable)) = line.statement {
                pending.extend(&self.assignments[variable.0]);
            }
        }
        is_needed
    }

    fn can_nest(&self, number: usize, operation: &Operation, users: &[Use]) -> bool {
        if let Operation::Get(variable) = operation {
            return users
                .iter()
                .all(|each| self.keeps_value(*variable, number, each.site));
        }

        let [only] = users else { return false };
        let is_in_same_loop = self.lines[only.site].repeated_by == self.lines[number].repeated_by;
        let is_movable = match operation {
            Operation::Call(..) => false,
            Operation::Load(_) | Operation::LoadFixed(_) => {
                !any_between(&self.writes, number, only.site)
            }
            _ => true,
        };
        is_movable && is_in_same_loop && only.depth <= MAX_DEPTH
    }

    /// Whether a variable is at a site what it was at an earlier line, in every round of a loop.
    fn keeps_value(&self, variable: Variable, number: usize, site: usize) -> bool {
        let mut end = site;
        let mut inner = Some(site);
        while let Some(line) = inner {
            let is_loop = matches!(self.lines[line].statement, Statement::Repeat { .. });
            if is_loop && !self.is_inside(number, line) {
                end = line;
            }
            inner = self.lines[line].parent;
        }
        !any_between(&self.assignments[variable.0], number, end)
    }

    fn is_inside(&self, number: usize, test: usize) -> bool {
        let mut parents =
            std::iter::successors(self.lines[number].parent, |line| self.lines[*line].parent);
        parents.any(|parent| parent == test)
    }
}

fn line_count(block: &Block) -> usize {
    let inner = block.statements.iter().map(|statement| match statement {
        Statement::If {
            then, otherwise, ..
        } => line_count(then) + line_count(otherwise),
        Statement::Repeat { body, .. } => line_count(body),
        _ => 0,
    });
    block.statements.len() + inner.sum::<usize>()
}

/// Whether one of some rising numbers lies strictly between two.
fn any_between(numbers: &[usize], after: usize, before: usize) -> bool {
    let next = numbers.partition_point(|number| *number <= after);
    numbers.get(next).is_some_and(|number| *number < before)
}

fn operands(statement: &Statement) -> Vec<Value> {
    match statement {
        Statement::Define(_, operation) => operation.operands(),
        Statement::Store(place, value) => vec![place.address, *value],
        Statement::Assign(_, value) | Statement::Return(value) => vec![*value],
        Statement::If { condition, .. } | Statement::Repeat { condition, .. } => vec![*condition],
    }
}

fn apply(binary: Binary, left: i64, right: i64) -> i64 {
    match binary {
        Binary::Add => left.wrapping_add(right),
        Binary::Subtract => left.wrapping_sub(right),
        Binary::Multiply => left.wrapping_mul(right),
        // A division that has no result is in a branch that is never taken.
        Binary::Divide => left.checked_div(right).unwrap_or(0),
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::ShiftLeft => left.wrapping_shl(right as u32),
        Binary::ShiftRight => (left as u64).wrapping_shr(right as u32) as i64,
        Binary::SignedShiftRight => left.wrapping_shr(right as u32),
        Binary::Min => left.min(right),
        Binary::Max => left.max(right),
    }
}

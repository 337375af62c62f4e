//! What lies below a stream's plan: its atoms, and the terms that they read.
//!
//! For a whole trace these terms are columns, made before any kernel runs. A stream computes them as
//! the rows come, and each may settle at its own pace.

use std::collections::HashMap;

use crate::engine::export::values::timeless;
use crate::logic::{Core, CoreFormula, CorePart, CoreTerm, CoreTermKind, Term, TermKind};

/// An index into `Inputs::list`.
pub type InputId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Input {
    /// One of a row's values. After the signals, each has one that says if it is still to start.
    Column(usize),
    /// Where a signal is unknown, if its samples count only for some time.
    Gaps(usize),
    /// The age of a signal, or else of the last row, and the number that it is compared with.
    Age {
        signal: Option<usize>,
        limit: Option<Term>,
    },
    Shift {
        operand: InputId,
        by: Term,
    },
    Deriv(InputId),
    Mean {
        operand: InputId,
        width: Term,
    },
    Term(CoreTerm, Operands),
    /// A formula with no temporal operator, as keys.
    Atom(CoreFormula, Operands),
}

/// Where the `CoreTermKind::Input`s of a term or an atom come from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Operands {
    /// The indices that it mentions. `source` has an entry for each.
    pub indices: Vec<usize>,
    pub source: Source,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// They are all in each row as it comes, and so need no rings.
    Columns(Vec<usize>),
    Inputs(Vec<InputId>),
}

impl Operands {
    /// Which of them an index stands for.
    pub fn place_of(&self, index: usize) -> usize {
        let place = self.indices.iter().position(|each| *each == index);
        place.expect("every index that is mentioned is listed")
    }
}

impl Input {
    pub fn operands(&self) -> &[InputId] {
        match self {
            Self::Column(_) | Self::Gaps(_) | Self::Age { .. } => &[],
            Self::Shift { operand, .. } | Self::Deriv(operand) | Self::Mean { operand, .. } => {
                std::slice::from_ref(operand)
            }
            Self::Term(_, operands) | Self::Atom(_, operands) => match &operands.source {
                Source::Columns(_) => &[],
                Source::Inputs(inputs) => inputs,
            },
        }
    }
}

/// Collects inputs, each after its operands, with no two equal.
pub struct Inputs<'c> {
    core: &'c Core,
    signals: &'c [Term],
    max_gap: Option<f64>,
    pub list: Vec<Input>,
    ids: HashMap<Input, InputId>,
}

impl<'c> Inputs<'c> {
    pub fn new(core: &'c Core, signals: &'c [Term], max_gap: Option<f64>) -> Self {
        Self {
            core,
            signals,
            max_gap,
            list: Vec::new(),
            ids: HashMap::new(),
        }
    }

    pub fn atom(&mut self, atom: &CoreFormula) -> InputId {
        let indices = inputs_of(atom.as_part());
        let inputs = self.core.inputs();
        let terms = indices.iter().map(|index| &inputs[*index]);

        // The usual atom reads only plain signals, and then costs no ring but its own.
        let source = match terms.clone().map(|term| self.column(term)).collect() {
            Some(columns) => Source::Columns(columns),
            None => Source::Inputs(terms.map(|term| self.term(term)).collect()),
        };
        self.add(Input::Atom(atom.clone(), Operands { indices, source }))
    }

    /// The signals that a part of the core reads as they are.
    pub fn signals_of(&self, part: CorePart) -> Vec<usize> {
        let inputs = inputs_of(part).into_iter();
        inputs
            .filter_map(|index| self.signal(&self.core.inputs()[index]))
            .collect()
    }

    fn term(&mut self, term: &Term) -> InputId {
        if let Some(column) = self.column(term) {
            return self.add(Input::Column(column));
        }
        // Such a term has one sample, and a `deriv` in it would wait for a second.
        if !term.has_signal() {
            return self.computed(timeless(term), &[]);
        }

        let input = match term.kind() {
            TermKind::Gaps(operand) if let Some(signal) = self.signal(operand) => {
                Input::Gaps(signal)
            }
            TermKind::Age { term, limit } => Input::Age {
                signal: self.signal(term),
                limit: limit.clone(),
            },
            TermKind::Shift { term, by } => Input::Shift {
                operand: self.term(term),
                by: by.clone(),
            },
            TermKind::Deriv(operand) => Input::Deriv(self.term(operand)),
            TermKind::Moving { term, width, .. } => Input::Mean {
                operand: self.term(term),
                width: width.clone(),
            },
            _ => {
                let lowered = term.lower();
                return self.computed(lowered.term, &lowered.inputs);
            }
        };
        self.add(input)
    }

    fn computed(&mut self, term: CoreTerm, inputs: &[Term]) -> InputId {
        let operands = Operands {
            indices: (0..inputs.len()).collect(),
            source: Source::Inputs(inputs.iter().map(|input| self.term(input)).collect()),
        };
        self.add(Input::Term(term, operands))
    }

    fn signal(&self, term: &Term) -> Option<usize> {
        self.signals.iter().position(|signal| signal == term)
    }

    /// Where a term lies among a row's values, if it changes only with the rows.
    fn column(&self, term: &Term) -> Option<usize> {
        let TermKind::Gaps(operand) = term.kind() else {
            return self.signal(term);
        };

        // These are unknown only until the signal starts.
        let signal = match operand.kind() {
            TermKind::Age { term, .. } => term,
            _ if self.max_gap == Some(f64::INFINITY) => operand,
            _ => return None,
        };
        Some(self.signals.len() + self.signal(signal)?)
    }

    fn add(&mut self, input: Input) -> InputId {
        *self.ids.entry(input).or_insert_with_key(|input| {
            self.list.push(input.clone());
            self.list.len() - 1
        })
    }
}

/// The index of each input of the core that a part mentions, once.
fn inputs_of(part: CorePart) -> Vec<usize> {
    let mut indices = Vec::new();
    let mut pending = vec![part];
    while let Some(part) = pending.pop() {
        if let CorePart::Term(term) = part
            && let CoreTermKind::Input(index) = term.kind()
            && !indices.contains(index)
        {
            indices.push(*index);
        }
        pending.extend(part.operands());
    }
    indices
}

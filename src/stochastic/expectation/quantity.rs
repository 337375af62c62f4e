//! What an expected value is of.

use crate::base::decimal::shortest;
use crate::base::diagnostic::{Result, Span};
use crate::logic::{CoreTerm, Function, Interval, Openness, Quantifier, Relation};
use crate::logic::{Formula, Term, TermKind};
use crate::stochastic::model::Model;

/// Something that has a value at each moment of a run.
#[derive(Clone, Debug)]
pub struct Observable {
    /// In the user's words.
    pub name: String,
    pub source: Source,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// Any term of a script, over the model's signals.
    Term(Term),
    /// A term over the model's own species and parameters.
    State(CoreTerm),
    /// The same, but a run's number is its last value, whatever is asked of the others.
    Last(CoreTerm),
}

/// Which number a run's values are brought to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    At(f64),
    /// The integral between two times.
    Total([f64; 2]),
    /// The same, over their distance.
    Average([f64; 2]),
}

impl Observable {
    /// Its value in a state. `None` if it reads the time, the past or the future.
    pub fn state_term(&self, model: &Model) -> Result<Option<CoreTerm>> {
        let term = match &self.source {
            Source::State(term) | Source::Last(term) => return Ok(Some(term.clone())),
            Source::Term(term) => term,
        };

        model.check_signals(&term.flag())?;
        if !term.find_terms(is_beyond_the_state).is_empty() {
            return Ok(None);
        }
        let signals = model.signals();
        Ok(Some(term.to_core(|input| {
            let signal = input.as_signal().expect("the term reads only signals");
            let index = model.find(signal, input.span());
            signals[index.expect("they have been checked")].term.clone()
        })))
    }

    /// The least and the greatest value that it is known to keep within.
    pub fn extent(&self) -> [f64; 2] {
        if self.is_condition() {
            [0.0, 1.0]
        } else {
            [f64::NEG_INFINITY, f64::INFINITY]
        }
    }

    /// Whether its only values are 0 and 1, so that its mean at an instant is a probability.
    pub fn is_condition(&self) -> bool {
        let Source::Term(term) = &self.source else {
            return false;
        };
        match term.kind() {
            TermKind::Signal(signal) => signal.boolean,
            TermKind::If(choice) => {
                choice.then.literal() == Some(1.0) && choice.otherwise.literal() == Some(0.0)
            }
            _ => false,
        }
    }
}

fn is_beyond_the_state(term: &Term) -> bool {
    match term.kind() {
        TermKind::Signal(_) => term.is_linear(),
        TermKind::Number(_) | TermKind::Unary(..) | TermKind::Binary(..) | TermKind::If(_) => false,
        _ => true,
    }
}

impl When {
    pub fn start(self) -> f64 {
        match self {
            Self::At(start) | Self::Total([start, _]) | Self::Average([start, _]) => start,
        }
    }

    pub fn end(self) -> f64 {
        match self {
            Self::At(end) | Self::Total([_, end]) | Self::Average([_, end]) => end,
        }
    }

    /// `X at time 5`
    pub fn describe(self, name: &str) -> String {
        let [start, end] = [self.start(), self.end()].map(shortest);
        match self {
            Self::At(_) => format!("{name} at time {end}"),
            Self::Total(_) => format!("the total of {name} over [{start}, {end}]"),
            Self::Average(_) => format!("the average of {name} over [{start}, {end}]"),
        }
    }

    /// The formula whose robustness on a run is this number, for a term.
    pub(super) fn formula(self, term: &Term) -> Formula {
        let span = term.span();
        let [zero, start, end] = [0.0, self.start(), self.end()].map(|it| Term::number(it, span));

        let has_started = Term::new(TermKind::Time, span).compare(Relation::AtLeast, &start);
        let total = TermKind::Integral(Term::choice(&has_started, term, &zero));
        let total = Term::new(total, span);
        let value = match self {
            Self::At(_) => term.clone(),
            Self::Total(_) => total,
            Self::Average([start, end]) => {
                total.binary(Function::Divide, &Term::number(end - start, span))
            }
        };

        let instant = Interval {
            low: end.clone(),
            high: end,
            open: Openness {
                low: false,
                high: false,
            },
        };
        let is_positive = value.compare(Relation::Greater, &zero);
        is_positive.within(Quantifier::Exists, instant)
    }
}

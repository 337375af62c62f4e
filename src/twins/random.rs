//! Random formulas. Values and times are few and coarse, so that ties are common.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::base::diagnostic::Span;
use crate::logic::{
    Direction, Formula, FormulaKind, Function, Interpolation, Interval, Name, Openness, Quantifier,
    Relation, Signal, Term, TermKind, Until, Window,
};

pub struct Random {
    pub seed: u64,
    generator: Xoshiro256PlusPlus,
    /// A fuzzer's choices, which come before the generator's.
    choices: std::vec::IntoIter<u8>,
    /// Parameters that formulas have yet to use.
    pub values: Vec<usize>,
    pub times: Vec<usize>,
    /// How many of `x` and `y` are linear.
    pub linear_signals: usize,
}

pub fn number(value: f64) -> Term {
    Term::number(value, Span::default())
}

fn parameter(index: usize) -> Term {
    Term::parameter(index, Span::default())
}

fn formula(kind: FormulaKind) -> Formula {
    Formula::new(kind, Span::default())
}

/// A signal that finds its column in a file by name.
pub fn named_signal(column: usize) -> Term {
    let name = ["x", "y", "b"][column].to_string();
    let signal = Signal {
        column_name: name.clone(),
        name,
        boolean: column == 2,
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    Term::signal(signal, Span::default())
}

/// A signal that knows the number of its column in a `Trace`.
pub fn signal(column: usize) -> Term {
    let named = named_signal(column);
    let signal = Signal {
        column_number: Some(column),
        ..Signal::clone(named.as_signal().unwrap())
    };
    Term::signal(signal, Span::default())
}

pub fn text(formula: &Formula) -> String {
    formula.source(&|name| match name {
        Name::Signal(signal) => signal.name.clone(),
        Name::Parameter(index) => format!("p{index}"),
    })
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            generator: Xoshiro256PlusPlus::seed_from_u64(seed),
            choices: Default::default(),
            values: Vec::new(),
            times: Vec::new(),
            linear_signals: 0,
        }
    }

    #[cfg(fuzzing)]
    pub fn guided(choices: &[u8]) -> Self {
        Self {
            choices: choices.to_vec().into_iter(),
            ..Self::new(choices.len() as u64)
        }
    }

    pub fn below(&mut self, end: usize) -> usize {
        match self.choices.next().filter(|_| end <= 256) {
            Some(choice) => usize::from(choice) % end,
            None => self.generator.random_range(0..end),
        }
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// `x` or `y`.
    pub fn real_signal(&mut self) -> Term {
        let column = self.below(2);
        let mut signal = Signal::clone(signal(column).as_signal().unwrap());
        if column < self.linear_signals {
            signal.interpolation = Interpolation::Linear;
        }
        Term::signal(signal, Span::default())
    }

    pub fn constant(&mut self) -> Term {
        number(self.below(9) as f64 / 2.0 - 2.0)
    }

    /// Never NaN on values from -2 to 2.
    fn term(&mut self, depth: usize) -> Term {
        use Function::*;
        if depth == 0 {
            return self.real_signal();
        }

        let inner = self.term(depth - 1);
        let positive = inner.unary(Abs).binary(Add, &number(0.5));
        match self.below(12) {
            0..=2 => {
                let function = self.pick(&[Add, Subtract, Multiply, Min, Max]);
                inner.binary(function, &self.term(depth - 1))
            }
            3 => inner.unary(self.pick(&[Negate, Abs, Floor, Sin, Cos, Exp])),
            4 => positive.unary(self.pick(&[Sqrt, Log])),
            5 => self.term(0).binary(Divide, &positive),
            6 => positive.binary(Power, &self.constant()),
            7 if self.one_in(2) => Term::new(TermKind::Initial(inner), Span::default()),
            7 => Term::new(TermKind::Final(inner), Span::default()),
            8 => {
                let compared = self.term(0).compare(Relation::Greater, &self.constant());
                let condition = compared.or(&signal(2).flag()).not();
                Term::choice(&condition, &inner, &self.constant())
            }
            _ => inner,
        }
    }

    /// A threshold that is bare, or moved by arithmetic that rounds, or no threshold at all.
    fn threshold(&mut self) -> Option<Term> {
        let parameter = parameter(*self.values.last()?);
        if !self.one_in(4) {
            self.values.pop();
        }

        Some(match self.below(8) {
            0 => parameter.unary(Function::Negate),
            1 => self.term(0).binary(Function::Add, &parameter),
            2 => number(0.3).binary(Function::Multiply, &parameter),
            3 => parameter.unary(Function::Exp),
            _ => parameter,
        })
    }

    fn atom(&mut self) -> Formula {
        use Relation::{AtLeast, Equal, Greater};

        let depth = self.pick(&[0, 0, 1, 2]);
        let term = self.term(depth);
        let threshold = self.threshold();

        // A parameter under `==` has no polarity.
        let relation = match threshold {
            Some(_) => self.pick(&[Greater, AtLeast]),
            None => self.pick(&[Greater, AtLeast, Greater, Equal]),
        };

        let choice = self.below(16);
        let other = match (choice, threshold) {
            (0, None) => return formula(FormulaKind::Truth(self.one_in(2))),
            (1..=3, None) => return signal(2).flag(),
            (_, threshold) => threshold.unwrap_or_else(|| self.constant()),
        };

        if choice.is_multiple_of(2) {
            term.compare(relation, &other)
        } else {
            other.compare(relation, &term)
        }
    }

    pub fn interval(&mut self) -> Interval<Term> {
        let open = Openness {
            low: self.one_in(4),
            high: self.one_in(4),
        };

        // A negative or backwards bound is what a parameter's value can leave.
        let low = self.pick(&[0, 0, 0, 0, 0, 1, 50, 100, 200, 330, -100]);
        let length = self.pick(&[0, 1, 50, 100, 100, 300, 450, 1000, 2500, 9000, -50]);
        let high = if self.one_in(5) {
            f64::INFINITY
        } else {
            f64::from(low + length) / 1000.0
        };
        let mut bounds = [number(f64::from(low) / 1000.0), number(high)];

        if let Some(index) = self.times.pop() {
            let bound = if self.one_in(5) {
                parameter(index).binary(Function::Subtract, &number(0.3))
            } else {
                parameter(index)
            };
            bounds[self.pick(&[0, 1, 1, 1])] = bound;
        }

        let [low, high] = bounds;
        Interval { low, high, open }
    }

    pub fn formula(&mut self, depth: usize) -> Formula {
        if depth == 0 {
            return self.atom();
        }

        let kind = self.below(16);
        let direction = self.pick(&[Direction::Future, Direction::Future, Direction::Past]);
        let operand = self.formula(depth - 1);
        let other_depth = self.below(depth);

        match kind {
            0 => operand.not(),
            1 => formula(FormulaKind::Rise(operand)),
            2 if self.one_in(2) => operand.whole(),
            2 => operand.clipped(),
            3 => operand.not().whole(),
            4 | 6 => self.formula(other_depth).and(&operand),
            5 => self.formula(other_depth).or(&operand),
            7 => self.formula(other_depth).implies(&operand),

            8..=10 => {
                let interval = self.interval();
                let other = self.formula(other_depth);
                let (left, right) = match kind {
                    8 => (other, operand),
                    _ => (operand, other),
                };
                formula(FormulaKind::Until(Until {
                    direction,
                    interval,
                    left,
                    right,
                }))
            }
            _ => formula(FormulaKind::Window(Window {
                interval: self.interval(),
                quantifier: self.pick(&[Quantifier::Exists, Quantifier::ForAll]),
                direction,
                operand,
            })),
        }
    }

    /// One comparison under a window of tens to thousands of samples.
    #[cfg(test)]
    pub fn wide_window(&mut self) -> Formula {
        let mut interval = self.interval();
        interval.high = number(self.pick(&[3.9, 4.0, 4.05, 6.0, 13.0, 40.0, 150.0]));

        formula(FormulaKind::Window(Window {
            interval,
            quantifier: self.pick(&[Quantifier::Exists, Quantifier::ForAll]),
            direction: self.pick(&[Direction::Future, Direction::Past]),
            operand: self.atom(),
        }))
    }

    /// `G (p -> F q)` or `F (p and G q)`, with any bounds, and at times with no `p`.
    #[cfg(test)]
    pub fn nested_windows(&mut self) -> Formula {
        use Quantifier::{Exists, ForAll};
        let (outer, inner) = self.pick(&[(ForAll, Exists), (Exists, ForAll)]);

        let mut interval = self.interval();
        interval.low = number(0.0);
        let effect = self.atom().within(inner, interval);

        let body = match outer {
            _ if self.one_in(3) => effect,
            ForAll => self.atom().implies(&effect),
            Exists => self.atom().and(&effect),
        };
        body.within(outer, self.interval())
    }

    /// A formula that is asked about a moment after 0, so that the past has something in it.
    pub fn later(&mut self, formula: Formula) -> Formula {
        let moment = number(self.pick(&[0.0, 0.0, 0.05, 0.1, 0.4, 1.0, 3.0]));
        formula.within(Quantifier::Exists, Interval::closed(moment.clone(), moment))
    }
}

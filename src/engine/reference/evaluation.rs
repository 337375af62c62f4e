//! From a formula to the definitions of its operators on one trace.

use std::collections::HashMap;
use std::rc::Rc;

use super::linear::{self, Margin, Profile, Robustness};
use super::semantics::{Definition, Sides, Timeline, Truth};
use super::time::{Cells, End, Interval, Time, Window, time_of};
use crate::base::context::{Cancelled, Context};
use crate::logic::{self, CoreFormula, CoreFormulaKind, CoreTerm, Direction, Function, Samples};

/// One formula on one trace, worked out from its atoms up.
pub struct Evaluation<'a> {
    pub context: &'a Context,
    pub samples: &'a Samples<'a>,
    pub arguments: &'a [f64],
    /// Lowering repeats some operands, and nested repeats would double the work at each level.
    pub timelines: HashMap<CoreFormula, Rc<Timeline>>,
    pub profiles: HashMap<CoreFormula, Rc<Profile>>,
}

impl Evaluation<'_> {
    pub fn timeline(&mut self, formula: &CoreFormula) -> Result<Rc<Timeline>, Cancelled> {
        if let Some(known) = self.timelines.get(formula) {
            return Ok(known.clone());
        }

        let definition = self.define(formula)?;
        let cells = Cells::new(self.trace(), definition.changes());
        let mut truths = Vec::with_capacity(cells.0.len());
        for now in cells.middles() {
            // One cell may cost a pass over the whole trace.
            self.context.checkpoint()?;
            truths.push(definition.at(now));
        }

        let timeline = Rc::new(Timeline { cells, truths });
        self.timelines.insert(formula.clone(), timeline.clone());
        Ok(timeline)
    }

    pub fn define(&mut self, formula: &CoreFormula) -> Result<Definition, Cancelled> {
        use CoreFormulaKind as Kind;

        if let Some(unfolded) = formula.unfolded() {
            return self.define(&unfolded);
        }

        Ok(match formula.kind() {
            Kind::Truth(holds) => Definition::Constant(Truth::certain(*holds)),
            Kind::Flag(term) => {
                self.atom(self.values(term).map(|value| Truth::certain(value != 0.0)))
            }
            Kind::Compare(relation, left, right) if formula.slopes() => {
                Definition::Crossing(*relation, self.margin(left, right))
            }
            Kind::Compare(relation, left, right) => {
                let rows = self.values(left).zip(self.values(right));
                self.atom(rows.map(|(left, right)| Truth::of_comparison(*relation, left, right)))
            }

            Kind::Not(operand) => Definition::Not(self.timeline(operand)?),
            Kind::And(left, right) => Definition::And(self.timeline(left)?, self.timeline(right)?),
            Kind::Or(left, right) => Definition::Or(self.timeline(left)?, self.timeline(right)?),

            Kind::Spatial(_) => unreachable!("`engine::space` takes these out"),
            Kind::Before(operand) => Definition::Before(self.timeline(operand)?),
            Kind::After(operand) => Definition::After(self.timeline(operand)?),
            Kind::Cut(length) => Definition::Cut {
                last_whole: self.trace().high.time - self.duration(length),
            },
            Kind::Window(operator) => {
                let window = self.window(&operator.interval, operator.direction);
                let operand = self.timeline(&operator.operand)?;
                Definition::Window(operator.quantifier, window, operand)
            }
            Kind::Until(operator) => {
                let window = self.window(&operator.interval, operator.direction);
                let left = self.timeline(&operator.left)?;
                let right = self.timeline(&operator.right)?;
                Definition::Until(window, Sides::new(self.trace(), &left, &right))
            }
        })
    }

    /// The robustness of a formula that may slope, at all times.
    pub fn profile(&mut self, formula: &CoreFormula) -> Result<Rc<Profile>, Cancelled> {
        if let Some(known) = self.profiles.get(formula) {
            return Ok(known.clone());
        }

        let robustness = self.robustness(formula)?;
        let profile = Rc::new(robustness.profile(self.context, self.trace())?);
        self.profiles.insert(formula.clone(), profile.clone());
        Ok(profile)
    }

    pub fn robustness(&mut self, formula: &CoreFormula) -> Result<Robustness, Cancelled> {
        use CoreFormulaKind as Kind;

        if let Some(unfolded) = formula.unfolded() {
            return self.robustness(&unfolded);
        }
        if !formula.slopes() {
            return self.held(formula);
        }

        Ok(match formula.kind() {
            Kind::Truth(_) | Kind::Flag(_) | Kind::Cut(_) => self.held(formula)?,
            Kind::Compare(_, left, right) => Robustness::Atom(self.margin(left, right)),

            Kind::Not(operand) => Robustness::Not(self.profile(operand)?),
            Kind::And(left, right) => Robustness::And(self.profile(left)?, self.profile(right)?),
            Kind::Or(left, right) => Robustness::Or(self.profile(left)?, self.profile(right)?),

            Kind::Spatial(_) => unreachable!("`engine::space` takes these out"),
            Kind::Before(operand) => Robustness::Before(self.profile(operand)?),
            Kind::After(operand) => Robustness::After(self.profile(operand)?),
            Kind::Window(operator) => {
                let window = self.window(&operator.interval, operator.direction);
                let operand = self.profile(&operator.operand)?;
                Robustness::Window(operator.quantifier, window, operand)
            }
            Kind::Until(operator) => {
                let window = self.window(&operator.interval, operator.direction);
                let left = self.profile(&operator.left)?;
                let right = self.profile(&operator.right)?;
                let sides = linear::Sides::new(self.context, self.trace(), &left, &right)?;
                Robustness::Until(window, sides)
            }
        })
    }

    fn held(&mut self, formula: &CoreFormula) -> Result<Robustness, Cancelled> {
        let timeline = self.timeline(formula)?;
        let levels = timeline.truths.iter().map(|truth| truth.robustness);
        Ok(Robustness::Held(Profile::level(
            timeline.cells.clone(),
            levels,
        )))
    }

    fn margin(&self, left: &CoreTerm, right: &CoreTerm) -> Margin {
        let difference = left.binary(Function::Subtract, right);
        Margin::new(&difference, self.samples, self.arguments)
    }

    pub fn trace(&self) -> Interval {
        Interval::closed(time_of(self.samples.origin), time_of(self.samples.end))
    }

    /// The value of a term at each row.
    pub fn values(&self, term: &CoreTerm) -> std::vec::IntoIter<f64> {
        let rows = 0..self.samples.ticks.len();
        term.values(self.samples, self.arguments, rows).into_iter()
    }

    pub fn atom(&self, truths: impl Iterator<Item = Truth>) -> Definition {
        Definition::Atom {
            times: self.samples.ticks.iter().copied().map(time_of).collect(),
            truths: truths.collect(),
        }
    }

    /// A bound, rounded to the trace's ticks.
    pub fn duration(&self, bound: &CoreTerm) -> Time {
        time_of(self.samples.tick.count(bound.value(self.arguments)))
    }

    pub fn window(&self, interval: &logic::Interval<CoreTerm>, direction: Direction) -> Window {
        let written = Interval {
            low: End {
                time: self.duration(&interval.low),
                is_open: interval.open.low,
            },
            high: End {
                time: self.duration(&interval.high),
                is_open: interval.open.high,
            },
        };

        // A computed bound may be negative, but a window never reaches back past now.
        Window {
            distances: written.intersect(Interval::closed(0, Time::MAX)),
            direction,
        }
    }
}

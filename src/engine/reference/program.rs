//! The plain engine, as jobs and searches see it.

use std::collections::HashMap;

use super::evaluation::Evaluation;
use super::semantics::Truth;
use super::time::{Interval, TICK, time_of};
use crate::base::context::{Cancelled, Context};
use crate::engine::monitor::{Monitor, Program, Question, Step};
use crate::logic::{Core, Samples};

/// There is nothing to compile, so it answers any question.
pub struct Reference {
    context: Context,
    cores: Vec<Core>,
}

impl Reference {
    #[cfg(any(test, fuzzing))]
    pub fn new(context: &Context, core: Core) -> Self {
        Self::of_all(context, vec![core])
    }

    /// The cores have the same inputs and arguments.
    pub fn of_all(context: &Context, cores: Vec<Core>) -> Self {
        Self {
            context: context.clone(),
            cores,
        }
    }
}

impl Program for Reference {
    fn monitor<'a>(&'a self) -> Box<dyn Monitor<'a> + 'a> {
        Box::new(Evaluator {
            program: self,
            core: &self.cores[0],
            samples: Samples::default(),
            arguments: vec![0.0; self.cores[0].arguments()],
        })
    }
}

/// It keeps nothing from one question to the next.
struct Evaluator<'a> {
    program: &'a Reference,
    core: &'a Core,
    samples: Samples<'a>,
    arguments: Vec<f64>,
}

impl Evaluator<'_> {
    fn evaluation(&self) -> Evaluation<'_> {
        Evaluation {
            context: &self.program.context,
            samples: &self.samples,
            arguments: &self.arguments,
            timelines: HashMap::new(),
            profiles: HashMap::new(),
        }
    }

    /// The truth of the whole formula at time 0.
    fn truth(&self) -> Result<Truth, Cancelled> {
        // The operands are needed at all times, but the outermost operator only at one.
        let definition = self.evaluation().define(self.core.formula())?;
        Ok(definition.at(time_of(self.samples.origin)))
    }
}

impl<'a> Monitor<'a> for Evaluator<'a> {
    fn load(&mut self, samples: &Samples<'a>) {
        self.samples.clone_from(samples);
    }

    fn select(&mut self, core: usize) {
        self.core = &self.program.cores[core];
    }

    fn set(&mut self, argument: usize, value: f64) {
        self.arguments[argument] = value;
    }

    fn holds(&mut self) -> Result<bool, Cancelled> {
        Ok(self.truth()?.holds)
    }

    fn robustness(&mut self) -> Result<f64, Cancelled> {
        if !self.core.formula().slopes() {
            return Ok(self.truth()?.robustness);
        }

        let robustness = self.evaluation().robustness(self.core.formula())?;
        let time_zero = Interval::instant(time_of(self.samples.origin));
        Ok(robustness.profile(&self.program.context, time_zero)?.lines[0].from)
    }

    fn steps(&mut self, question: Question) -> Result<Vec<Step>, Cancelled> {
        let formula = self.core.formula();
        if question == Question::RobustnessOverTime && formula.slopes() {
            let profile = self.evaluation().profile(formula)?;
            let lines = profile.cells.0.iter().zip(&profile.lines);
            let steps = lines.map(|(cell, line)| Step {
                start: position(*cell),
                value: line.from,
                end_value: line.to,
            });
            return Ok(steps.collect());
        }

        let timeline = self.evaluation().timeline(formula)?;
        let mut steps = Vec::with_capacity(timeline.truths.len());
        for (cell, truth) in timeline.cells.0.iter().zip(&timeline.truths) {
            let value = match question {
                Question::VerdictOverTime => Truth::certain(truth.holds).robustness,
                _ => truth.robustness,
            };
            steps.push(Step::level(position(*cell), value));
        }
        Ok(steps)
    }
}

/// The instant at tick t is position 2t, and the stretch after it is 2t + 1.
fn position(cell: Interval) -> i64 {
    2 * (cell.low.time / TICK) as i64 + i64::from(cell.low.is_open)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::diagnostic::Span;
    use crate::logic::{
        self, CoreFormula, CoreFormulaKind, CoreTerm, Direction, Formula, Openness, Quantifier,
        Relation,
    };

    fn number(value: f64) -> CoreTerm {
        CoreTerm::number(value, Span::default())
    }

    fn above(input: usize, threshold: f64) -> CoreFormula {
        CoreTerm::input(input, Span::default()).compare(Relation::Greater, &number(threshold))
    }

    fn up_to(high: f64) -> logic::Interval<CoreTerm> {
        logic::Interval {
            low: number(0.0),
            high: number(high),
            open: Openness::default(),
        }
    }

    fn robustness_over_time(
        context: &Context,
        kind: CoreFormulaKind,
        samples: &Samples,
    ) -> Result<Vec<f64>, Cancelled> {
        let core = Core::new(&Formula::truth(true, Span::default()), Vec::new());
        let formula = CoreFormula::new(kind, Span::default());
        let program = Reference::new(context, core.with_formula(formula));

        let mut monitor = program.monitor();
        monitor.load(samples);
        let steps = monitor.steps(Question::RobustnessOverTime)?;
        Ok(steps.iter().map(|step| step.value).collect())
    }

    fn example_of_a_window(context: &Context) -> Result<Vec<f64>, Cancelled> {
        let eventually = logic::Window {
            quantifier: Quantifier::Exists,
            direction: Direction::Future,
            interval: up_to(1.0),
            operand: above(0, 2.0),
        };
        let samples = Samples {
            ticks: &[0, 3, 4],
            end: 6,
            columns: vec![&[1.0, 5.0, 0.0]],
            ..Samples::default()
        };
        robustness_over_time(context, CoreFormulaKind::Window(eventually), &samples)
    }

    #[test]
    fn a_window_takes_the_best_of_what_it_holds() {
        let expected = [-1, -1, 3, 3, 3, 3, -2, -2, -2, -2, -2].map(f64::from);
        assert_eq!(example_of_a_window(&Context::default()).unwrap(), expected);
    }

    #[test]
    fn an_until_needs_nothing_of_its_left_side_at_the_witness() {
        let until = logic::Until {
            direction: Direction::Future,
            interval: up_to(3.0),
            left: above(0, 0.0),
            right: above(1, 0.0),
        };
        let samples = Samples {
            ticks: &[0, 2, 3],
            end: 3,
            columns: vec![&[4.0, 1.0, 1.0], &[-1.0, 2.0, 5.0]],
            ..Samples::default()
        };

        let kind = CoreFormulaKind::Until(until);
        let values = robustness_over_time(&Context::default(), kind, &samples);
        assert_eq!(values.unwrap()[0], 2.0);
    }

    #[test]
    fn cancellation_is_an_error() {
        let context = Context::default();
        context.cancel();
        assert_eq!(example_of_a_window(&context), Err(Cancelled));
    }
}

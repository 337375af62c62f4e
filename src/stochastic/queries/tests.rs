//! The queries as a Rust program calls them, with no script.

use std::cell::RefCell;

use super::caller::{Argument, Caller};
use super::objective::Objective;
use super::options::{Property, RunOptions};
use super::probability::{ProbabilityOptions, probability};
use super::simulate::{SimulateOptions, simulate};
use super::smooth::{SmoothOptions, smooth};
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::engine::job::{Engine, Runner};
use crate::logic::{
    Direction, Formula, FormulaKind, Interpolation, Interval, Quantifier, Range, Relation, Signal,
    Template, Term, Window,
};
use crate::stochastic::model::{Amount, Constancy, Instance, ModelBuilder, Setting};

#[derive(Default)]
struct Listener {
    warnings: RefCell<Vec<Diagnostic>>,
    /// It is cancelled at the first report of progress.
    to_cancel: Option<Context>,
}

impl Caller for Listener {
    fn span(&self) -> Span {
        Span::default()
    }

    fn span_of(&self, _: Argument) -> Span {
        Span::default()
    }

    fn warn(&self, warning: Diagnostic) {
        self.warnings.borrow_mut().push(warning);
    }

    fn progress(&self, _: usize, _: usize) {
        self.to_cancel.iter().for_each(Context::cancel);
    }
}

fn number(value: f64) -> Term {
    Term::number(value, Span::default())
}

/// `0 -> X @ k`, where `k` is 0.5 unless it is set.
fn arrivals() -> Instance {
    let span = Span::default();
    let mut builder = ModelBuilder::new("arrivals");
    builder.parameter("k", Some(&number(0.5)), span);
    builder.species("X", &number(0.0), Constancy::Variable, span);

    let one = Amount {
        species: 0,
        coefficient: 1,
    };
    let rate = Term::parameter(0, span);
    builder.reaction("in", &[], &[one], &rate, span).unwrap();
    Instance::new(builder.finish())
}

/// `F[0, 2] X > 0`
fn some_arrival() -> Formula {
    let signal = Signal {
        name: "X".into(),
        boolean: false,
        column_name: "X".into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    let window = Window {
        quantifier: Quantifier::Exists,
        direction: Direction::Future,
        interval: Interval {
            low: number(0.0),
            high: number(2.0),
            open: Default::default(),
        },
        operand: Term::signal(signal, Span::default()).compare(Relation::Greater, &number(0.0)),
    };
    Formula::new(FormulaKind::Window(window), Span::default())
}

#[test]
fn a_probability_needs_no_script_and_warns_its_caller() {
    let context = Context::default();
    let runner = Runner::new(&context, Engine::Native);
    let caller = Listener::default();
    let mut options = ProbabilityOptions::default();

    let found = probability(runner, &caller, &arrivals(), &some_arrival(), &options).unwrap();
    assert!((found.low..found.high).contains(&(1.0 - (-1.0_f64).exp())));
    assert!(caller.warnings.borrow().is_empty());

    options.run = RunOptions {
        duration: Some(1.0),
        ..options.run
    };
    probability(runner, &caller, &arrivals(), &some_arrival(), &options).unwrap();
    assert!(caller.warnings.borrow()[0].message.contains("pending"));
}

#[test]
fn a_step_that_no_script_could_give_is_refused() {
    let context = Context::default();
    let runner = Runner::new(&context, Engine::Interp);
    for every in [0.0, -1.0, f64::NAN] {
        let options = SimulateOptions {
            every: Some(every),
            ..SimulateOptions::default()
        };
        let result = simulate(runner, &Listener::default(), &arrivals(), 1.0, &options);
        assert_eq!(result.err().unwrap().message, "`every` must be above 0");
    }
}

#[test]
fn a_cancelled_query_fails_with_the_bare_cancellation() {
    let mut instance = arrivals();
    let range = Range {
        ends: Some((0.1, 2.0)),
        step: None,
        ..Range::default()
    };
    instance.settings[0] = Setting::Range(range, Span::default());
    let property = Property {
        template: &Template::of_formula(&some_arrival()),
        text: "some_arrival",
        span: Span::default(),
    };

    for engine in [Engine::Native, Engine::Interp] {
        let context = Context::default();
        let caller = Listener {
            to_cancel: Some(context.clone()),
            ..Listener::default()
        };
        let runner = Runner::new(&context, engine);
        let options = SmoothOptions::default();
        let result = smooth(
            runner,
            &caller,
            &instance,
            Objective::Formula(property),
            &options,
        );
        assert_eq!(result.err(), Some(Cancelled.into()));
    }
}

//! The native engine against the reference.

use super::random::{Random, text};
use crate::base::context::Context;
use crate::engine::monitor::{Monitor, Program, Question, Request, Step};
use crate::engine::native::{Kernels, Native};
use crate::engine::reference::Reference;
#[cfg(test)]
use crate::ir::Machine;
use crate::logic::{Core, Formula};

const AT_TIME_ZERO: [Question; 2] = [Question::Verdict, Question::Robustness];
const OVER_TIME: [Question; 2] = [Question::VerdictOverTime, Question::RobustnessOverTime];

/// What one formula is tried on.
#[derive(Clone, Copy)]
struct Trial {
    kernels: Kernels,
    max_rows: usize,
    traces: usize,
}

/// Tries one random formula on some random traces.
pub fn agree(mut random: Random, max_depth: usize, max_rows: usize, traces: usize) {
    let formula = formula(&mut random, max_depth);
    let trial = Trial {
        kernels: Kernels::Prebuilt,
        max_rows,
        traces,
    };
    agree_on(&mut random, &formula, trial);
}

fn formula(random: &mut Random, max_depth: usize) -> Formula {
    let depth = 1 + random.below(max_depth);
    let formula = random.formula(depth);
    random.later(formula)
}

fn agree_on(random: &mut Random, formula: &Formula, trial: Trial) {
    let context = Context::default();
    let core = Core::new(formula, Vec::new());
    let mut traces: Vec<_> = (0..trial.traces)
        .map(|_| random.trace(trial.max_rows))
        .collect();
    // A monitor keeps more from one trace to the next if they have the same clock.
    if trial.traces > 4 {
        let mut alike = traces[trial.traces - 1].clone();
        alike.columns.swap(0, 1);
        alike.columns[2].reverse();
        traces.push(alike);
    }

    // Asking over time turns the horizon off, so that gets a program of its own.
    let [at_time_zero, over_time] = [AT_TIME_ZERO, OVER_TIME].map(|questions| {
        let request = Request {
            core: &core,
            questions: &questions,
        };
        Native::compile_with(&context, trial.kernels, &[request]).unwrap()
    });
    let reference = Reference::new(&context, core.clone());

    // Each monitor serves every trace, so what it keeps from one must not show in the next.
    let mut native = at_time_zero.monitor();
    let mut timed = over_time.monitor();
    let mut plain = reference.monitor();
    for trace in &traces {
        for monitor in [&mut native, &mut timed, &mut plain] {
            monitor.load(&trace.samples(&core));
        }

        let case = format!("seed {}: {} on {trace:?}", random.seed, text(formula));
        assert_eq!(native.holds(), plain.holds(), "{case}");
        assert_eq!(native.robustness(), plain.robustness(), "{case}");
        for question in OVER_TIME {
            let expected = timeline(&mut *plain, question);
            assert_eq!(timeline(&mut *timed, question), expected, "{case}");
        }
    }
}

/// An engine need not join equal neighbours.
fn timeline(monitor: &mut dyn Monitor, question: Question) -> Vec<Step> {
    let mut steps = monitor.steps(question).unwrap();
    steps.dedup_by_key(|step| step.value);
    steps
}

#[test]
fn deep_formulas_agree_on_short_traces() {
    for random in super::cases(250) {
        agree(random, 4, 12, 12);
    }
}

/// Long enough for the vector loops and the horizon to come into play.
#[test]
fn shallow_formulas_agree_on_long_traces() {
    for random in super::cases(120) {
        agree(random, 3, 200, 4);
    }
}

/// Long enough for samples to be thinned, in several chunks.
#[test]
fn wide_windows_agree() {
    let trial = Trial {
        kernels: Kernels::Prebuilt,
        max_rows: 2500,
        traces: 2,
    };
    for mut random in super::cases(40) {
        let formula = random.wide_window();
        agree_on(&mut random, &formula, trial);
    }
}

/// Even traces of several chunks, under windows that are short enough for doubling.
#[test]
fn short_windows_agree_with_generated_kernels() {
    let context = Context::default();
    for mut random in super::cases(60) {
        let formula = random.nested_windows();
        let core = Core::new(&formula, Vec::new());
        let request = Request {
            core: &core,
            questions: &OVER_TIME,
        };
        let programs = [Kernels::Prebuilt, Kernels::Generated(Machine::HOST)]
            .map(|kernels| Native::compile_with(&context, kernels, &[request]).unwrap());

        for trace in [3000, 3000, 100, 100].map(|max_rows| random.trace(max_rows)) {
            let [prebuilt, generated] = programs.each_ref().map(|program| {
                let mut monitor = program.monitor();
                monitor.load(&trace.samples(&core));
                OVER_TIME.map(|question| timeline(&mut *monitor, question))
            });
            assert!(
                prebuilt == generated,
                "seed {}: {}",
                random.seed,
                text(&formula)
            );
        }
    }
}

/// The kernels of exports. None may take the number of lanes for granted.
#[test]
fn generated_kernels_agree_at_every_width() {
    for mut random in super::cases(150) {
        let machine = Machine {
            lanes: random.pick(&[2, 2, 2, 4, 8, 16]),
            ..Machine::HOST
        };
        let (formula, max_rows) = match random.below(3) {
            0 => (random.wide_window(), 1500),
            1 => (formula(&mut random, 2), 200),
            _ => (formula(&mut random, 4), 12),
        };

        let trial = Trial {
            kernels: Kernels::Generated(machine),
            max_rows,
            traces: if max_rows < 100 { 12 } else { 2 },
        };
        agree_on(&mut random, &formula, trial);
    }
}

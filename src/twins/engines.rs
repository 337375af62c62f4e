//! The native engine against the reference.

use super::random::{Random, text};
use crate::engine::codegen::Native;
use crate::engine::monitor::{Monitor, Program, Question};
use crate::engine::reference::Reference;
use crate::logic::{Core, Expr};

pub fn agree(mut random: Random, deepest: usize, most_rows: usize, traces: usize) {
    let depth = 1 + random.below(deepest);
    let formula = random.formula(depth);
    let formula = random.later(formula);
    agree_on(random, &formula, most_rows, traces);
}

fn agree_on(mut random: Random, formula: &Expr, most_rows: usize, traces: usize) {
    let core = Core::new(formula, Vec::new());
    // Asking over time turns the horizon off, so that gets a program of its own.
    let over_time = [Question::VerdictOverTime, Question::RobustnessOverTime];
    let programs = [[Question::Verdict, Question::Robustness], over_time]
        .map(|questions| Native::compile(&core, &questions).unwrap());
    let (traces, reference) = (
        (0..traces)
            .map(|_| random.trace(most_rows))
            .collect::<Vec<_>>(),
        Reference(core.clone()),
    );
    let mut monitors = [
        programs[0].monitor(),
        programs[1].monitor(),
        reference.monitor(),
    ];
    for trace in &traces {
        monitors
            .iter_mut()
            .for_each(|monitor| monitor.load(&trace.samples(&core)));
        let [native, timed, plain] = &mut monitors;
        let timeline = |monitor: &mut dyn Monitor| {
            over_time.map(|question| {
                let mut steps = monitor.steps(question);
                steps.dedup_by_key(|step| step.value);
                steps
            })
        };
        let answers = [
            (native.holds(), native.robustness(), timeline(&mut **timed)),
            (plain.holds(), plain.robustness(), timeline(&mut **plain)),
        ];
        assert_eq!(
            answers[0],
            answers[1],
            "seed {}: {} on {trace:?}",
            random.seed,
            text(formula)
        );
    }
}

#[test]
fn deep_formulas_agree_on_short_traces() {
    super::cases(250).for_each(|random| agree(random, 4, 12, 12));
}

/// Long enough for the vector loops and the horizon to come into play.
#[test]
fn shallow_formulas_agree_on_long_traces() {
    super::cases(120).for_each(|random| agree(random, 3, 200, 4));
}

/// Long enough for samples to be thinned, in several chunks.
#[test]
fn wide_windows_agree() {
    for mut random in super::cases(40) {
        let formula = random.wide_window();
        agree_on(random, &formula, 2500, 2);
    }
}

//! An outer window that is taken in stretches, against the same on the whole trace.

use super::random::{Random, text};
use crate::base::context::{Context, Limits};
use crate::engine::monitor::{Program, Question, Request};
use crate::engine::native::{Native, Sweep};
use crate::logic::{Core, Formula, Interval, Openness, Quantifier, Term};

const QUESTIONS: [Question; 2] = [Question::Verdict, Question::Robustness];

fn outer_window(random: &mut Random) -> Formula {
    let depth = 1 + random.below(3);
    let operand = random.formula(depth);
    let low = random.pick(&[0.0, 0.0, 0.05, 7.0]);
    let high = random.pick(&[30.0, 200.0, 400.05, f64::INFINITY]);

    let interval = Interval {
        low: Term::number(low, operand.span()),
        high: Term::number(high, operand.span()),
        open: Openness {
            low: random.one_in(3),
            high: random.one_in(3),
        },
    };
    let quantifier = random.pick(&[Quantifier::Exists, Quantifier::ForAll]);
    operand.within(quantifier, interval)
}

fn formula(random: &mut Random) -> Formula {
    let window = outer_window(random);
    match random.below(8) {
        0 => window.and(&outer_window(random)),
        1 => random.formula(2).implies(&window),
        2 => window.not().or(&random.formula(1)),
        _ => window,
    }
}

/// Gives whether the formula could be taken in stretches.
fn agree(mut random: Random, stretch_rows: usize, max_rows: usize, traces: usize) -> bool {
    let context = Context::default();
    let formula = formula(&mut random);
    let core = Core::new(&formula, Vec::new());
    let request = Request {
        core: &core,
        questions: &QUESTIONS,
    };
    let Some(sweep) = Sweep::compile(&context, request).unwrap() else {
        return false;
    };

    let sweep = sweep.with_stretches_of(stretch_rows);
    let native = Native::compile(&context, &[request]).unwrap();
    let traces: Vec<_> = (0..traces).map(|_| random.trace(max_rows)).collect();
    let mut swept = sweep.monitor();
    let mut whole = native.monitor();
    for (index, trace) in traces.iter().enumerate() {
        swept.load(&trace.samples(&core));
        whole.load(&trace.samples(&core));

        let case = format!("seed {}: {} on trace {index}", random.seed, text(&formula));
        assert_eq!(swept.holds(), whole.holds(), "{case}");
        assert_eq!(swept.robustness(), whole.robustness(), "{case}");
    }
    true
}

#[test]
fn stretches_agree_with_the_whole_trace() {
    let cases = super::cases(120).map(|mut random| {
        let stretch_rows = random.pick(&[1, 10, 70, 150]);
        agree(random, stretch_rows, 4000, 3)
    });
    assert!(cases.filter(|was_swept| *was_swept).count() > 30);
}

#[test]
fn stretches_agree_on_several_threads() {
    let limits = Limits {
        threads: Some(3),
        memory: None,
    };
    let pool = Context::new(limits).thread_pool().unwrap();
    let cases = super::cases(40).map(|random| pool.install(|| agree(random, 10, 4000, 2)));
    assert!(cases.filter(|was_swept| *was_swept).count() > 10);
}

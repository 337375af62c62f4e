//! The worked examples of these modules, and the ways in which a pass ends.

use std::collections::HashMap;

use super::resident::Resident;
use super::signals::Signals;
use super::{Batch, Traces};
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::data::traces::{Dataset, TraceSlices};
use crate::logic::{Core, Function, Interpolation, Signal, Statistic, Term, TermKind};
use crate::twins::Random;

pub const EMPTY: f64 = f64::NAN;

pub fn trace(times: &[f64], x: &[f64], y: &[f64], max_gap: Option<f64>) -> Traces {
    let slices = TraceSlices {
        name: "log",
        label: None,
        times,
        columns: &[("x", x), ("y", y)],
    };
    let dataset = Dataset::from_slices(&Context::default(), "test", &[slices], max_gap);
    Traces::new(dataset.unwrap(), HashMap::new())
}

fn signal(name: &str) -> Term {
    let signal = Signal {
        name: name.into(),
        boolean: false,
        column_name: name.into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    Term::signal(signal, Span::default())
}

pub fn x() -> Term {
    signal("x")
}

pub fn y() -> Term {
    signal("y")
}

pub fn term(kind: TermKind) -> Term {
    Term::new(kind, Span::default())
}

pub fn shift(of: Term, by: f64) -> Term {
    term(TermKind::Shift {
        term: of,
        by: Term::number(by, Span::default()),
    })
}

/// The rows of each trace, each with its time and then its inputs.
fn rows(batch: &Batch) -> Vec<Vec<Vec<f64>>> {
    let all = batch.map(|_, samples| {
        let mut rows = Vec::new();
        for (row, tick) in samples.ticks.iter().enumerate() {
            let mut cells = vec![samples.tick.time(tick - samples.origin)];
            // What a line approaches at the next row has no cell in the last one.
            cells.extend(samples.columns.iter().filter_map(|column| column.get(row)));
            rows.push(cells);
        }
        Ok(rows)
    });
    all.unwrap()
}

fn rows_of(traces: &Traces, inputs: &[Term]) -> Vec<Vec<f64>> {
    rows(&Batch::new(&Context::default(), traces, inputs).unwrap()).remove(0)
}

fn hundred_windows(context: &Context) -> Batch {
    let whole = trace(&[0.0, 100.0], &[1.0, 2.0], &[1.0, 2.0], None);
    let windows = whole.windows(context, 1.0, 0.0, 1.0, Span::default());
    Batch::new(context, &windows.unwrap(), &[x()]).unwrap()
}

#[test]
fn inputs_share_one_clock_and_hold_through_empty_cells() {
    let traces = trace(&[0., 1., 2.], &[1., 2., EMPTY], &[5., EMPTY, 7.], None);
    let expected = [[0., 1., 5.], [1., 2., 7.]];
    assert_eq!(rows_of(&traces, &[x(), shift(y(), 1.0)]), expected);
}

#[test]
fn a_ramp_keeps_its_slope_through_a_long_wait_and_a_jump_loses_it() {
    let traces = trace(&[0., 1., 10.], &[0., 3., 30.], &[0., 3., 3.], None);
    let slopes = [x(), y()].map(|each| term(TermKind::Deriv(each)));
    let expected = [[0., 3., 3.], [1., 3., 3.], [2., 3., 0.], [10., 3., 0.]];
    assert_eq!(rows_of(&traces, &slopes), expected);
}

#[test]
fn marking_gaps_afterwards_gives_the_batch_that_asks_for_them_at_once() {
    let context = Context::default();
    let times: Vec<f64> = (0..12).map(f64::from).collect();
    let mut with_gaps = 0;

    for mut random in (0..200).map(Random::new) {
        let [x_cells, y_cells] = [(); 2].map(|()| {
            let share_empty = random.below(3);
            let mut cells = vec![1.0; times.len()];
            for cell in &mut cells[..times.len() - 1] {
                let is_empty = random.below(3) < share_empty;
                *cell = if is_empty {
                    EMPTY
                } else {
                    random.below(9) as f64
                };
            }
            cells
        });
        let max_gap = random.pick(&[f64::INFINITY, 1.5, 3.0]);
        let mut traces = trace(&times, &x_cells, &y_cells, Some(max_gap));
        if random.below(3) == 0 {
            let windows = traces.windows_from(&context, &[vec![0]], 8.0, 2.0, Span::default());
            traces = windows.unwrap();
        }

        let terms = [x(), y(), shift(y(), -1.5), x().age()];
        let mut core = Core::of_terms(&terms[random.below(4)..]);
        let marked = Batch::of(&context, &traces, &mut core).unwrap();
        let asked = Batch::new(&context, &traces, core.inputs()).unwrap();
        assert_eq!(rows(&marked), rows(&asked), "seed {}", random.seed);
        with_gaps += usize::from(core.has_gaps());
    }
    assert!(with_gaps > 50);
}

#[test]
fn a_pass_gives_the_error_of_its_first_failing_trace() {
    let outcome = hundred_windows(&Context::default()).for_each(|trace, _| match trace {
        ..40 => Ok(()),
        _ => Err(Diagnostic::unplaced(trace.to_string())),
    });
    assert_eq!(outcome.unwrap_err().message, "40");
}

#[test]
fn a_cancelled_pass_is_an_error_and_spoils_nothing() {
    let context = Context::default();
    let batch = hundred_windows(&context);

    context.cancel();
    assert_eq!(batch.map(|_, _| Ok(())), Err(Cancelled.into()));

    context.resume();
    assert_eq!(batch.map(|trace, _| Ok(trace)), Ok((0..100).collect()));
}

#[test]
fn regular_terms_are_those_of_each_trace_by_itself() {
    let context = Context::default();
    let mut regular = 0;
    for mut random in (0..400).map(Random::new) {
        // A step of 3 after one of 1 makes a slope stale. Long traces fill several groups.
        let steps: &[usize] = random.pick(&[&[2][..], &[2], &[2], &[2, 3], &[1, 3]]);
        let max_rows = if random.one_in(40) {
            6000
        } else {
            random.pick(&[1, 5, 20])
        };

        let mut owned = Vec::new();
        for index in 0..5 {
            let mut times = vec![0.0];
            for row in 0..random.below(max_rows) {
                times.push(times[row] + random.pick(steps) as f64);
            }
            let values = Vec::from_iter(times.iter().map(|_| random.below(100) as f64 / 7.0));
            owned.push((index.to_string(), times, values));
        }
        let columns = Vec::from_iter(owned.iter().map(|(.., values)| [("x", &values[..])]));
        let slices = owned
            .iter()
            .zip(&columns)
            .map(|((name, times, _), columns)| TraceSlices {
                name,
                label: None,
                times,
                columns,
            });
        let dataset = Dataset::from_slices(&context, "test", &Vec::from_iter(slices), None);
        let traces = Traces::new(dataset.unwrap(), HashMap::new()).subset([4, 0, 2, 3]);

        let inputs = Vec::from_iter((0..1 + random.below(2)).map(|_| held_term(&mut random, 3)));
        let signals = Signals::read(&context, &traces, &inputs).unwrap();
        let Some(packed) = Resident::on_own_rows(&signals, &inputs) else {
            continue;
        };
        regular += usize::from(!packed.is_plain());

        // NaN is equal to itself as text.
        let plain = Resident::resampled(&signals, &inputs).unwrap();
        let [packed, plain] = [packed, plain].map(|it| Batch::resident(&context, &traces, it));
        let [packed, plain] = [packed, plain].map(|it| {
            format!("{:?}", (rows(&it), it.extent(0)))
                .replace("-0.0,", "0.0,")
                .replace("-0.0]", "0.0]")
        });
        assert!(packed == plain, "seed {}", random.seed);
    }
    assert!(regular > 80, "{regular}");
}

fn held_term(random: &mut Random, depth: usize) -> Term {
    let Some(depth) = depth.checked_sub(1).filter(|_| !random.one_in(4)) else {
        return x();
    };

    let of = held_term(random, depth);
    let length = random.pick(&[1.0, 2.0, 4.0, 5.0, 6.0, 14.0, 1e6]);
    match random.below(6) {
        0 => term(TermKind::Deriv(of)),
        1 => shift(of, length * random.pick(&[-1.0, 1.0])),
        2 => term(TermKind::Binary(
            Function::Subtract,
            of,
            held_term(random, depth),
        )),
        3 => term(TermKind::Unary(Function::Sqrt, of)),
        _ => term(TermKind::Moving {
            statistic: random.pick(&[
                Statistic::Mean,
                Statistic::Rms,
                Statistic::Std,
                Statistic::Min,
                Statistic::Max,
            ]),
            term: of,
            width: Term::number(length, Span::default()),
        }),
    }
}

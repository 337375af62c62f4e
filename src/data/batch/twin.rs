//! Each term against its definition, which is computed by brute force from its operand's rows.

use std::ops::Range;

use super::signals::Signals;
use super::terms::Terms;
use super::tests::{EMPTY, shift, term, trace, x, y};
use super::{Batch, Traces};
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::logic::{Formula, Function, Interpolation, Relation, Signal, Statistic, Term, TermKind};
use crate::twins::Random;

/// No line between the drawn values meets it at a row.
const LEVEL: f64 = 0.3137;

/// A term over time.
struct Curve {
    lines: Vec<Line>,
    gaps: Vec<Range<f64>>,
    end: f64,
}

/// The last lasts for ever.
struct Line {
    times: Range<f64>,
    from: f64,
    to: f64,
}

impl Curve {
    fn new(traces: &Traces, of: &Term) -> Self {
        let context = Context::default();
        let signals = Signals::read(&context, traces, std::slice::from_ref(of)).unwrap();
        let trace = signals.in_trace(0);
        let series = Terms::of_trace(&trace).series(of).unwrap();

        let tick = trace.clock.tick;
        let lines = series.values.iter().enumerate().map(|(row, from)| {
            let next = series.ticks.get(row + 1);
            Line {
                times: tick.time(series.ticks[row])
                    ..next.map_or(f64::INFINITY, |it| tick.time(*it)),
                from: *from,
                to: *series.approached().get(row).unwrap_or(from),
            }
        });
        let gaps = series
            .gaps
            .iter()
            .map(|gap| tick.time(gap.start)..tick.time(gap.end));
        Self {
            lines: lines.collect(),
            gaps: gaps.collect(),
            end: tick.time(trace.end()),
        }
    }

    fn at(&self, time: f64) -> f64 {
        let Some(line) = self.lines.iter().find(|line| line.times.contains(&time)) else {
            return self.lines[0].from;
        };
        let share = (time - line.times.start) / (line.times.end - line.times.start);
        line.from + (line.to - line.from) * share
    }

    fn known_at(&self, time: f64) -> Option<f64> {
        let is_unknown = self.gaps.iter().any(|gap| gap.contains(&time));
        (!is_unknown).then(|| self.at(time))
    }

    fn known_since(&self, time: f64) -> f64 {
        let ends = self.gaps.iter().map(|gap| gap.end);
        ends.filter(|end| *end <= time).fold(0.0, f64::max)
    }

    /// The parts of some times on which it is straight, known or not, and on one side of `LEVEL`.
    fn pieces(&self, times: Range<f64>) -> Vec<Range<f64>> {
        let mut cuts = vec![times.start, times.end];
        cuts.extend(self.gaps.iter().flat_map(|gap| [gap.start, gap.end]));
        for Line { times, from, to } in &self.lines {
            let share = ((LEVEL - from) / (to - from)).clamp(0.0, 1.0);
            cuts.extend([times.start, times.start + share * (times.end - times.start)]);
        }

        cuts.retain(|cut| (times.start..=times.end).contains(cut));
        cuts.sort_by(f64::total_cmp);
        cuts.dedup_by(|later, earlier| *later - *earlier < 1e-9);
        cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// The integral of a function of the time and the known values, by Gauss's rule of two points.
    fn integral(&self, times: Range<f64>, integrand: impl Fn(f64, f64) -> f64) -> f64 {
        let mut sum = 0.0;
        for piece in self.pieces(times) {
            let panels = ((piece.end - piece.start) * 20.0).ceil();
            let width = (piece.end - piece.start) / panels;
            for panel in 0..panels as usize {
                for side in [-1.0, 1.0] {
                    let time = piece.start + width * (panel as f64 + 0.5 + side / 12f64.sqrt());
                    sum += self.known_at(time).map_or(0.0, |it| integrand(time, it)) * width / 2.0;
                }
            }
        }
        sum
    }

    fn mean(&self, times: Range<f64>, integrand: impl Fn(f64) -> f64) -> f64 {
        match times.end - times.start {
            ..1e-9 => integrand(self.at(times.start)),
            length => self.integral(times, |_, value| integrand(value)) / length,
        }
    }

    fn is_above(&self, piece: &Range<f64>) -> bool {
        self.at(piece.start.midpoint(piece.end)) > LEVEL
    }

    fn moving(&self, statistic: Statistic, width: f64, time: f64) -> f64 {
        let since = self.known_since(time);
        let start = since.max(time - width);
        let pieces = self.pieces(start..time).into_iter();
        let ends = pieces.flat_map(|it| [self.at(it.start + 1e-10), self.at(it.end - 1e-10)]);

        match statistic {
            Statistic::Mean => self.mean(start..time, |value| value),
            Statistic::Rms => self.mean(start..time, |value| value * value).sqrt(),
            Statistic::Std => {
                let centre = self.mean(start..time, |value| value);
                self.mean(start..time, |value| (value - centre).powi(2))
                    .sqrt()
            }
            Statistic::Min => ends.fold(self.at(time), f64::min),
            Statistic::Max => ends.fold(self.at(time), f64::max),
            Statistic::Lowpass => {
                let added =
                    self.integral(since..time, |then, it| it * ((then - time) / width).exp());
                self.at(since) * ((since - time) / width).exp() + added / width
            }
        }
    }

    /// The start of the last run above `LEVEL` since it was last unknown.
    fn onset(&self, time: f64) -> Option<f64> {
        let pieces = self.pieces(self.known_since(time)..time);
        let from_last_run = pieces
            .iter()
            .rev()
            .skip_while(|piece| !self.is_above(piece));
        Some(
            from_last_run
                .take_while(|piece| self.is_above(piece))
                .last()?
                .start,
        )
    }

    /// Times that are no row's.
    fn probes(&self) -> Vec<f64> {
        let times = (0..).map(|step| 0.0731 + 0.23 * f64::from(step));
        times.take_while(|time| *time < self.end).collect()
    }

    /// The times of some of its rows.
    fn rows(&self) -> Vec<f64> {
        let lines = self.lines.iter().step_by(self.lines.len() / 20 + 1);
        lines.map(|line| line.times.start).collect()
    }

    fn check(&self, times: Vec<f64>, what: &str, definition: impl Fn(f64) -> Option<f64>) {
        for time in times {
            let found = self.known_at(time);
            let expected = definition(time);
            let agree = match (found, expected) {
                (Some(found), Some(expected)) => (found - expected).abs() < 1e-5,
                _ => found == expected,
            };
            assert!(agree, "{what} at {time}: {found:?}, not {expected:?}");
        }
    }
}

fn linear(signal: Term) -> Term {
    let signal = Signal {
        interpolation: Interpolation::Linear,
        ..Signal::clone(signal.as_signal().unwrap())
    };
    Term::signal(signal, Span::default())
}

fn number(value: f64) -> Term {
    Term::number(value, Span::default())
}

fn above(of: &Term) -> Formula {
    of.compare(Relation::Greater, &number(LEVEL))
}

fn latch(condition: Formula, of: &Term) -> Term {
    term(TermKind::Latch {
        condition,
        term: of.clone(),
    })
}

fn draw_traces(random: &mut Random) -> Traces {
    let mut times = vec![0.0];
    for _ in 0..random.below(10) {
        times.push(times[times.len() - 1] + random.pick(&[0.25, 0.5, 0.5, 1.0, 3.0]));
    }

    let [x_cells, y_cells] = [(); 2].map(|()| {
        let share_empty = random.below(2);
        let mut cells = vec![EMPTY; times.len()];
        for cell in &mut cells {
            if random.below(3) >= share_empty {
                *cell = random.below(7) as f64 - 3.0;
            }
        }
        cells[random.below(times.len())] = 1.0;
        cells
    });
    trace(
        &times,
        &x_cells,
        &y_cells,
        Some(random.pick(&[f64::INFINITY, f64::INFINITY, 0.8, 1.5])),
    )
}

/// `x` is linear, and `y` is held.
fn draw_term(random: &mut Random, depth: usize) -> Term {
    if depth == 0 {
        return if random.below(3) == 0 {
            y()
        } else {
            linear(x())
        };
    }

    let inner = draw_term(random, depth - 1);
    match random.below(8) {
        0 => inner.unary(Function::Abs),
        1 => inner.binary(Function::Add, &y()),
        2 => inner.binary(Function::Max, &draw_term(random, depth - 1)),
        3 => shift(inner, random.pick(&[-0.75, 0.5])),
        4 => term(TermKind::Duration(above(&inner))),
        5 => latch(above(&inner), &linear(x())),
        6 => inner.moving(Statistic::Min, &number(0.75)),
        _ => inner,
    }
}

/// Gives `test` some traces, a term, its curve, and what to call the case.
fn for_each_case(test: impl Fn(&Traces, &Term, &Curve, &str)) {
    for mut random in (0..150).map(Random::new) {
        let traces = draw_traces(&mut random);
        let depth = random.below(3);
        let operand = draw_term(&mut random, depth);
        let what = format!("seed {}, {}", random.seed, operand.reading());
        test(&traces, &operand, &Curve::new(&traces, &operand), &what);
    }
}

#[test]
fn sums_extremes_and_shifts_of_lines_are_exact() {
    for_each_case(|traces, operand, plain, what| {
        let other = linear(y());
        let plain_other = Curve::new(traces, &other);
        for function in [
            Function::Subtract,
            Function::Min,
            Function::Max,
            Function::Multiply,
        ] {
            let curve = Curve::new(traces, &operand.binary(function, &other));
            let times = if function == Function::Multiply {
                curve.rows()
            } else {
                curve.probes()
            };
            curve.check(times, what, |time| {
                Some(function.apply(plain.known_at(time)?, plain_other.known_at(time)?))
            });
        }

        let size = Curve::new(traces, &operand.unary(Function::Abs));
        size.check(size.probes(), what, |time| {
            plain.known_at(time).map(f64::abs)
        });
        for by in [-1.25, 0.6] {
            let moved = Curve::new(traces, &shift(operand.clone(), by));
            moved.check(moved.probes(), what, |time| {
                plain.known_at((time + by).clamp(0.0, plain.end))
            });
        }
    });
}

#[test]
fn slopes_and_integrals_agree_with_their_definitions() {
    for_each_case(|traces, operand, plain, what| {
        let area = Curve::new(traces, &term(TermKind::Integral(operand.clone())));
        area.check(area.rows(), what, |time| {
            plain
                .known_at(time)
                .map(|_| plain.integral(0.0..time, |_, value| value))
        });

        if operand.is_linear() {
            let slope = Curve::new(traces, &term(TermKind::Deriv(operand.clone())));
            slope.check(slope.probes(), what, |time| {
                Some((plain.at(time + 1e-6) - plain.known_at(time)?) / 1e-6)
            });
        }
    });
}

#[test]
fn moving_functions_agree_with_their_definitions() {
    use Statistic::{Lowpass, Max, Mean, Min, Rms, Std};

    for_each_case(|traces, operand, plain, what| {
        for (statistic, width) in [
            (Mean, 1.0),
            (Rms, 0.6),
            (Std, 2.0),
            (Min, 1.0),
            (Max, 0.6),
            (Lowpass, 0.7),
        ] {
            let curve = Curve::new(traces, &operand.moving(statistic, &number(width)));
            let times = if matches!(statistic, Min | Max) {
                curve.probes()
            } else {
                curve.rows()
            };
            curve.check(times, &format!("{statistic:?} of {what}"), |time| {
                plain
                    .known_at(time)
                    .map(|_| plain.moving(statistic, width, time))
            });
        }
    });
}

#[test]
fn conditions_turn_where_lines_cross() {
    for_each_case(|traces, operand, plain, what| {
        let other = linear(y());
        let plain_other = Curve::new(traces, &other);

        let length = Curve::new(traces, &term(TermKind::Duration(above(operand))));
        length.check(length.probes(), what, |time| {
            match plain.known_at(time)? > LEVEL {
                true => Some(time - plain.onset(time)?),
                false => Some(0.0),
            }
        });

        let latched = Curve::new(traces, &latch(above(operand), &other));
        latched.check(latched.probes(), what, |time| {
            plain.known_at(time)?;
            plain_other.known_at(plain.onset(time)? + 1e-9)
        });

        let chosen = Curve::new(traces, &Term::choice(&above(operand), &other, &number(9.0)));
        chosen.check(chosen.probes(), what, |time| {
            match plain.known_at(time)? > LEVEL {
                true => plain_other.known_at(time),
                false => Some(9.0),
            }
        });
    });
}

#[test]
fn a_window_with_inputs_of_its_own_sees_what_a_view_of_its_trace_does() {
    let context = Context::default();
    for_each_case(|traces, operand, plain, what| {
        let windows = traces
            .windows(&context, 1.1, 0.2, 0.7, Span::default())
            .unwrap();
        let shared = [operand.clone(), operand.approached(), operand.gaps()];
        let own = [&shared[..], &[term(TermKind::Time)]].concat();

        for inputs in [&shared[..], &own] {
            let batch = Batch::new(&context, &windows, inputs).unwrap();
            let visit = batch.for_each(|window, samples| {
                let start = samples.tick.time(windows.span(window).0);
                for elapsed in [0.0131, 0.5131, 1.0931] {
                    let tick = samples.origin + samples.tick.count(elapsed);
                    let row = samples.ticks.partition_point(|it| *it <= tick) - 1;
                    let next = samples.ticks.get(row + 1).unwrap_or(&samples.next_tick);
                    let share = (tick - samples.ticks[row]) as f64
                        / (next - samples.ticks[row]).max(1) as f64;

                    let from = samples.columns[0][row];
                    let to = samples.columns[1].get(row).unwrap_or(&from);
                    let found =
                        (samples.columns[2][row] == 0.0).then(|| from + (to - from) * share);
                    plain.check(vec![start + elapsed], what, |_| found);
                }
                Ok(())
            });
            visit.unwrap();
        }
    });
}

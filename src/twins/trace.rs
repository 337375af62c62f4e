//! Random traces. Values and times are few and coarse, so that ties are common.

use super::random::Random;
use crate::logic::{Core, Samples, Term, TermKind, Tick, is_approached};

/// The signals `x`, `y` and `b`, with a tick of 0.001 unless it has been refined.
#[derive(Clone, Debug)]
pub struct Trace {
    pub ticks: Vec<i64>,
    pub origin: i64,
    pub end: i64,
    next_tick: i64,
    tick: Tick,
    pub columns: [Vec<f64>; 3],
    /// Each input of a core that has lines. It is empty if the columns are the inputs.
    inputs: Vec<Vec<f64>>,
}

fn column_of(signal: &Term) -> usize {
    signal.as_signal().unwrap().column_number.unwrap()
}

impl Trace {
    pub fn samples(&self, core: &Core) -> Samples<'_> {
        if self.inputs.is_empty() {
            let inputs = core.inputs().iter();
            self.with_columns(inputs.map(|input| &self.columns[column_of(input)]))
        } else {
            self.with_columns(&self.inputs)
        }
    }

    /// The same times, in ticks so fine that rounding to them is far below any difference of values.
    pub fn refined(mut self) -> Self {
        let times = [&mut self.origin, &mut self.end, &mut self.next_tick];
        for time in self.ticks.iter_mut().chain(times) {
            *time *= 1_000_000_000;
        }
        self.tick = Tick::decimal(-12);
        self
    }

    /// A term at each row, given the values of the signals there.
    fn values(&self, term: &Term, signals: &[Vec<f64>]) -> Vec<f64> {
        let lowered = term.lower();
        let inputs = lowered.inputs.iter();
        let samples = self.with_columns(inputs.map(|input| &signals[column_of(input)]));
        lowered.term.values(&samples, &[], 0..self.ticks.len())
    }

    fn with_columns<'a>(&'a self, columns: impl IntoIterator<Item = &'a Vec<f64>>) -> Samples<'a> {
        Samples {
            ticks: &self.ticks,
            origin: self.origin,
            end: self.end,
            next_tick: self.next_tick,
            tick: self.tick,
            columns: columns.into_iter().map(Vec::as_slice).collect(),
        }
    }
}

impl Random {
    /// Even or uneven, noisy or drifting, and sometimes a window whose ends are between samples.
    pub fn trace(&mut self, max_rows: usize) -> Trace {
        let rows = 1 + self.below(max_rows);
        let is_even = self.one_in(2);
        let drifts = self.one_in(3);
        let is_fine = self.one_in(3);

        let mut ticks = vec![0];
        for row in 1..rows {
            let step = if is_even {
                100
            } else {
                self.pick(&[1, 50, 100, 100, 150, 700])
            };
            ticks.push(ticks[row - 1] + step);
        }

        let columns = self.signals(rows, drifts, is_fine);

        let origin = match ticks.get(1) {
            Some(second) => self.pick(&[0, 0, second / 2]),
            None => 0,
        };
        Trace {
            end: ticks[rows - 1] + self.pick(&[0, 0, 0, 30]),
            ticks,
            origin,
            next_tick: 0,
            tick: Tick::decimal(-3),
            columns,
            inputs: Vec::new(),
        }
    }

    /// Other values on the same clock.
    #[cfg(test)]
    pub fn trace_like(&mut self, other: &Trace) -> Trace {
        let drifts = self.one_in(3);
        let is_fine = self.one_in(3);
        Trace {
            ticks: other.ticks.clone(),
            columns: self.signals(other.ticks.len(), drifts, is_fine),
            inputs: Vec::new(),
            ..*other
        }
    }

    fn signals(&mut self, rows: usize, drifts: bool, is_fine: bool) -> [Vec<f64>; 3] {
        let mut columns = [(); 3].map(|()| self.levels(rows, drifts, is_fine));
        for level in &mut columns[2] {
            *level = f64::from(*level > 0.0);
        }
        columns
    }

    /// A trace with the inputs of a core, whose lines at times jump.
    pub fn trace_for(&mut self, core: &Core, max_rows: usize) -> Trace {
        let mut trace = self.trace(max_rows);
        if !core.inputs().iter().any(is_approached) {
            return trace;
        }

        let rows = trace.ticks.len();
        let is_window = trace.end > trace.ticks[rows - 1];
        if is_window {
            trace.next_tick = trace.end + self.pick(&[1, 70]);
        }

        let mut approached = trace.columns.clone();
        let jumps = self.one_in(3);
        for column in &mut approached[..self.linear_signals] {
            column.rotate_left(1);
            for value in column.iter_mut().filter(|_| jumps) {
                *value *= self.pick(&[1.0, 1.0, 0.5, -1.0]);
            }
        }

        let inputs = core.inputs().iter().map(|input| match input.kind() {
            TermKind::Approached(line) => {
                let mut values = trace.values(line, &approached);
                values.truncate(rows - usize::from(!is_window));
                values
            }
            _ => trace.values(input, &trace.columns),
        });
        trace.inputs = inputs.collect();
        trace
    }

    fn levels(&mut self, rows: usize, drifts: bool, is_fine: bool) -> Vec<f64> {
        let mut level = 0.0;
        let mut levels = Vec::new();

        for _ in 0..rows {
            let draw = if is_fine {
                self.below(4001) as f64 / 1000.0 - 2.0
            } else {
                self.below(9) as f64 / 2.0 - 2.0
            };
            level = if drifts {
                (level + draw / 4.0).clamp(-2.0, 2.0)
            } else {
                draw
            };
            levels.push(level);
        }
        levels
    }
}

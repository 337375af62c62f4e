//! One random trace, as a C caller has it and as `load` reads it, and a script's answers on it.

use std::collections::HashMap;

use crate::base::context::Context;
use crate::data::batch::Traces;
use crate::data::traces::{self, LoadOptions, Repeats};
use crate::engine::export::Status;
use crate::engine::job::{Engine, Runner};
use crate::engine::monitor::Question;
use crate::logic::{Formula, Term, TermKind};
use crate::twins::random::{Random, text};

const NAMES: [&str; 3] = ["x", "y", "b"];
/// The rows and the lengths are in thousandths, and a mean is taken at each hundredth of its width.
pub const PARTS: f64 = 1e5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    pub holds: bool,
    pub robustness: f64,
}

impl Answer {
    /// Whether it has the same verdict, and a robustness that is no further off.
    pub fn is_within(self, error: f64, other: Self) -> bool {
        let is_near = (self.robustness - other.robustness).abs() < error;
        self.holds == other.holds && (is_near || self.robustness == other.robustness)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Times {
    Distinct,
    /// They are also so near zero that a double tells the finest ticks apart.
    NearZero,
    SomeRepeated,
}

pub struct Rows {
    /// The `PARTS` since the first row.
    pub ticks: Vec<i64>,
    pub times: Vec<f64>,
    columns: [Vec<f64>; 3],
    pub traces: Traces,
    context: Context,
}

impl Rows {
    pub fn new(random: &mut Random, max_rows: usize, times: Times) -> Self {
        let mut trace = random.trace(max_rows);

        // The last is so far from zero that its times must be read as decimals.
        let epochs = [0, 0, 700, -3210, 1_700_000_000_123];
        let epoch = random.pick(&epochs[..epochs.len() - usize::from(times == Times::NearZero)]);
        for row in 1..trace.ticks.len() {
            if times == Times::SomeRepeated && random.below(12) == 0 {
                trace.ticks[row] = trace.ticks[row - 1];
            }
        }

        let thousandths = trace.ticks.iter();
        let times = thousandths.clone().map(|tick| (tick + epoch) as f64 / 1e3);
        let ticks = thousandths.map(|tick| tick * 100);
        Self::loaded(ticks.collect(), times.collect(), trace.columns, None)
    }

    /// The same with empty cells, though each signal keeps a sample.
    pub fn sparse(random: &mut Random, max_rows: usize, times: Times, max_gap: f64) -> Self {
        let mut full = Self::new(random, max_rows, times);
        for column in &mut full.columns {
            let start = random.pick(&[0, 0, 1, 4]).min(column.len() - 1);
            for (row, cell) in column.iter_mut().enumerate() {
                if row < start || (row > start && random.below(3) == 0) {
                    *cell = f64::NAN;
                }
            }
        }
        Self::loaded(full.ticks, full.times, full.columns, Some(max_gap))
    }

    fn loaded(
        ticks: Vec<i64>,
        times: Vec<f64>,
        columns: [Vec<f64>; 3],
        max_gap: Option<f64>,
    ) -> Self {
        // The rows go through a file, so that an export's clock is held to the one that `load` makes.
        let [x, y, b] = &columns;
        let mut text = format!("t,{}\n", NAMES.join(","));
        for (row, time) in times.iter().enumerate() {
            text += &format!("{time},{},{},{}\n", x[row], y[row], b[row]).replace("NaN", "");
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("rows.csv"), text).unwrap();

        let context = Context::default();
        let options = LoadOptions {
            max_gap,
            repeats: Some(Repeats::Last),
            ..LoadOptions::default()
        };
        let dataset = traces::load(&context, folder.path(), "rows.csv", &options).unwrap();
        Self {
            ticks,
            times,
            columns,
            traces: Traces::new(dataset, HashMap::new()),
            context,
        }
    }

    /// What a failure prints.
    pub fn case(&self, random: &Random, formula: &Formula) -> String {
        let Self { times, columns, .. } = self;
        let formula = text(formula);
        format!("seed {}: {formula} on {times:?}, {columns:?}", random.seed)
    }

    pub fn column(&self, name: &str) -> &[f64] {
        &self.columns[NAMES.iter().position(|each| *each == name).unwrap()]
    }

    /// The length of the script's tick. A lone row has no span to choose one by.
    pub fn tick(&self) -> f64 {
        match self.times.len() {
            1 => 1e-9,
            _ => self.traces.clock(0).tick.time(1),
        }
    }

    /// Whether every signal that is read has a sample in the first row.
    pub fn start_whole(&self, formula: &Formula) -> bool {
        let mut signals = formula.signals().into_iter().filter_map(Term::as_signal);
        signals.all(|signal| !self.column(&signal.name)[0].is_nan())
    }

    /// The position of an instant, in half `PARTS`.
    pub fn position(&self, time: f64) -> i64 {
        ((time - self.times[0]) * PARTS).round() as i64 * 2
    }

    /// The plain engine, but for a mean, which can have a hundred rows for each sample.
    pub fn runner(&self, formula: &Formula) -> Runner<'_> {
        let means = formula.find_terms(|term| matches!(term.kind(), TermKind::Moving { .. }));
        let engine = if means.is_empty() {
            Engine::Interp
        } else {
            Engine::Native
        };
        Runner::new(&self.context, engine)
    }

    /// What a script gets. It fails only where a term is NaN.
    pub fn answer(&self, formula: &Formula) -> Result<Answer, Status> {
        let runner = self.runner(formula);
        let job = runner.job(&self.traces, formula, Question::Robustness);
        let job = job.or(Err(Status::Undefined))?;

        let robustness = job.robustness().unwrap();
        Ok(Answer {
            holds: job.verdicts_given(&robustness).unwrap()[0],
            robustness: robustness[0],
        })
    }
}

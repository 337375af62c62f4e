//! Finds the best of each outer window, and joins those.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::stretches::{Stretch, cut, narrow};
use super::windows::{OuterWindow, sense_of};
use crate::base::context::{Cancelled, Context};
use crate::engine::monitor::{Monitor, Program, Question, Request, Step};
use crate::engine::native::instance::Instance;
use crate::engine::native::prebuilt::Cutoff;
use crate::engine::native::program::Native;
use crate::engine::plan::Pass;
use crate::ir::{CompileError, Sense};
use crate::logic::{Folds, Relation, Samples, is_approached};

/// A stretch of this many rows stays in the second-level cache, and outweighs turning to it.
const STRETCH_ROWS: usize = 8192;
/// Among fewer stretches, too many set a record for asking first to pay.
const MIN_STRETCHES_FOR_CUTOFF: usize = 12;
/// A thread is woken only if there are this many stretches for it.
const STRETCHES_PER_THREAD: usize = 8;

pub struct Sweep {
    context: Context,
    native: Native,
    joining: Folds,
    /// One for each fold, and so for each core of the program.
    windows: Vec<OuterWindow>,
    stretch_rows: usize,
}

impl Sweep {
    /// Shorter traces gain nothing.
    pub const MIN_ROWS: usize = 8 * STRETCH_ROWS;

    /// `None` if the request is not about time 0 of a formula with a long outer window.
    pub fn compile(context: &Context, request: Request) -> Result<Option<Self>, CompileError> {
        let Request { core, questions } = request;
        if questions.iter().any(|question| question.is_over_time()) || !Pass::Sweeping.is_on() {
            return Ok(None);
        }
        // The crossings of lines are rounded, so a stretch might differ in the last digit.
        let has_lines = core.inputs().iter().any(is_approached);
        if core.arguments() > 0 || has_lines || core.formula().is_spatial() {
            return Ok(None);
        }

        let mut folds = Vec::new();
        let joining = Folds::of(core.formula(), &mut folds);
        let windows = folds.iter().map(|fold| OuterWindow::of(core, fold));
        let windows: Vec<OuterWindow> = windows.collect::<Option<_>>().unwrap_or_default();
        if windows.iter().all(|window| window.low >= window.high) {
            return Ok(None);
        }

        let cores = windows.iter().map(|window| &window.core);
        let requests: Vec<Request> = cores.map(|core| Request { core, questions }).collect();
        Ok(Some(Self {
            context: context.clone(),
            native: Native::compile(context, &requests)?,
            joining,
            windows,
            stretch_rows: STRETCH_ROWS,
        }))
    }

    #[cfg(test)]
    pub fn with_stretches_of(self, stretch_rows: usize) -> Self {
        Self {
            stretch_rows,
            ..self
        }
    }
}

impl Program for Sweep {
    fn monitor<'a>(&'a self) -> Box<dyn Monitor<'a> + 'a> {
        Box::new(Sweeper {
            program: self,
            samples: Samples::default(),
            workers: vec![Worker::new(self)],
        })
    }
}

struct Sweeper<'a> {
    program: &'a Sweep,
    samples: Samples<'a>,
    workers: Vec<Worker<'a>>,
}

impl Sweeper<'_> {
    /// A verdict is `±inf`.
    fn value(&mut self, folds: &Folds, question: Question) -> Result<f64, Cancelled> {
        let (sense, sides) = match folds {
            Folds::One(index) => return self.best_in(*index, question),
            Folds::Join(quantifier, sides) => (sense_of(*quantifier), sides),
        };

        let mut value = sense.bottom();
        for side in sides {
            if value != sense.top() {
                value = best(sense, value, self.value(side, question)?);
            }
        }
        Ok(value)
    }

    fn best_in(&mut self, core: usize, question: Question) -> Result<f64, Cancelled> {
        let window = &self.program.windows[core];
        let stretches = cut(&self.samples, window, self.program.stretch_rows);
        let threads = rayon::current_num_threads().min(1 + stretches.len() / STRETCHES_PER_THREAD);
        while self.workers.len() < threads {
            self.workers.push(Worker::new(self.program));
        }

        let search = Search {
            context: &self.program.context,
            samples: &self.samples,
            core,
            window,
            question,
            stretches,
            turn: AtomicUsize::new(0),
            best: AtomicU64::new(window.sense.bottom().to_bits()),
        };
        let workers = self.workers[..threads].par_iter_mut();
        workers.try_for_each(|worker| search.work(worker))?;
        Ok(search.best())
    }
}

impl<'a> Monitor<'a> for Sweeper<'a> {
    fn load(&mut self, samples: &Samples<'a>) {
        self.samples.clone_from(samples);
    }

    fn select(&mut self, core: usize) {
        assert_eq!(core, 0, "a sweep has one core");
    }

    fn set(&mut self, _: usize, _: f64) {
        unreachable!("a sweep has no arguments");
    }

    fn holds(&mut self) -> Result<bool, Cancelled> {
        Ok(self.value(&self.program.joining, Question::Verdict)? > 0.0)
    }

    fn robustness(&mut self) -> Result<f64, Cancelled> {
        // The sign of a zero would depend on which thread came first.
        Ok(self.value(&self.program.joining, Question::Robustness)? + 0.0)
    }

    fn steps(&mut self, _: Question) -> Result<Vec<Step>, Cancelled> {
        unreachable!("a sweep is asked only about time 0")
    }
}

struct Worker<'a> {
    instance: Instance<'a>,
    narrowed: Samples<'a>,
}

impl<'a> Worker<'a> {
    fn new(program: &'a Sweep) -> Self {
        Self {
            instance: program.native.instance(),
            narrowed: Samples::default(),
        }
    }
}

/// The best of some stretches, which threads take in turn.
struct Search<'s, 'a> {
    context: &'s Context,
    samples: &'s Samples<'a>,
    core: usize,
    window: &'s OuterWindow,
    question: Question,
    stretches: Vec<Stretch>,
    turn: AtomicUsize,
    /// The bits of the best so far.
    best: AtomicU64,
}

impl<'a> Search<'_, 'a> {
    fn best(&self) -> f64 {
        f64::from_bits(self.best.load(Relaxed))
    }

    fn work(&self, worker: &mut Worker<'a>) -> Result<(), Cancelled> {
        let sense = self.window.sense;
        worker.instance.select(self.core);

        while self.best() != sense.top()
            && let Some(stretch) = self.next_stretch()
        {
            self.context.checkpoint()?;
            narrow(self.samples, stretch.rows.clone(), &mut worker.narrowed);
            worker.instance.load(&worker.narrowed);
            worker.instance.set(0, stretch.bounds[0]);
            worker.instance.set(1, stretch.bounds[1]);

            if self.may_set_record(&mut worker.instance) {
                let found = worker.instance.value(self.question, None);
                self.best.update(Relaxed, Relaxed, |bits| {
                    best(sense, f64::from_bits(bits), found).to_bits()
                });
            }
        }
        Ok(())
    }

    /// Reversing the bits of each turn scatters the stretches, so a trend sets few records.
    fn next_stretch(&self) -> Option<&Stretch> {
        let turns = self.stretches.len().next_power_of_two();
        loop {
            let turn = Some(self.turn.fetch_add(1, Relaxed)).filter(|turn| *turn < turns)?;
            let index = turn.reverse_bits().rotate_left(turns.ilog2());
            if let Some(stretch) = self.stretches.get(index) {
                return Some(stretch);
            }
        }
    }

    fn may_set_record(&self, instance: &mut Instance) -> bool {
        if self.question == Question::Verdict || self.stretches.len() < MIN_STRETCHES_FOR_CUTOFF {
            return true;
        }

        // A value that only equals the record counts as worse.
        let record = self.best();
        let relation = match self.window.sense {
            Sense::Max => Relation::Greater,
            Sense::Min => Relation::AtLeast,
        };
        let cutoff = Cutoff {
            relation,
            value: record,
        };
        let side = instance.value(self.question, Some(cutoff));
        best(self.window.sense, record, side) != record
    }
}

fn best(sense: Sense, a: f64, b: f64) -> f64 {
    match sense {
        Sense::Max => a.max(b),
        Sense::Min => a.min(b),
    }
}

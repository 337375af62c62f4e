//! A program that shares between windows where that pays, and else asks each as a whole.
//!
//! Whether it pays depends on the data: a search shares only while neighbours probe the same points.
//! So a monitor keeps a balance, in rows, of what sharing has spared and what it has cost. While that
//! is far below zero it asks whole windows, and sets a small part of their cost aside to try again.

use std::ops::Range;
use std::sync::Arc;

use super::evaluation::Stop;
use super::program::{Outlines, Policy};
use super::settings::Folder;
use crate::base::context::{Cancelled, Context};
use crate::data::batch::Batch;
use crate::engine::monitor::{Limit, Monitor, Precision, Program, Question, Step, Tally, Turn};
use crate::engine::search::Axis;
use crate::logic::{Core, Samples};

/// Sharing starts with the cost of this many whole windows in hand, and of some rows more.
const ADVANCE_WINDOWS: i64 = 4;
const ADVANCE_ROWS: i64 = 10_000;
/// One part in this many of the cost of a whole window is set aside.
const SAVINGS: i64 = 32;

/// A piece's ends are passed as times, which give more ticks than this back inexactly.
const MAX_TICKS: i64 = 1 << 50;

pub struct Overlapping {
    whole: Arc<dyn Program + Send>,
    outlines: Outlines,
}

impl Overlapping {
    /// `whole` is the native program for these cores.
    pub fn new(
        context: &Context,
        whole: Arc<dyn Program + Send>,
        cores: &[&Core],
        axes: &[Axis],
        policy: Policy,
    ) -> Self {
        let polarities = axes.iter().map(|axis| axis.polarity).collect();
        let outlines = Outlines::new(context, cores, polarities, policy);
        Self { whole, outlines }
    }
}

impl Program for Overlapping {
    fn monitor<'a>(&'a self) -> Box<dyn Monitor<'a> + 'a> {
        Box::new(Sharer {
            outlines: &self.outlines,
            whole: self.whole.monitor(),
            is_whole_loaded: false,
            folder: Folder::new(&self.outlines),
            core: 0,
            members: 0..0,
            is_in_run: false,
            balance: 0,
            is_paused: false,
            limits: vec![None; self.outlines.polarities.len()],
            search: None,
        })
    }
}

/// It visits the traces of one batch.
struct Sharer<'a> {
    outlines: &'a Outlines,
    whole: Box<dyn Monitor<'a> + 'a>,
    is_whole_loaded: bool,
    folder: Folder<'a>,
    core: usize,
    /// The traces that lie in the run.
    members: Range<usize>,
    is_in_run: bool,
    /// Sharing goes on until this is as far below zero as the advance, and starts again at zero.
    balance: i64,
    is_paused: bool,
    /// For each parameter, what is known from earlier windows.
    limits: Vec<Option<Earlier>>,
    search: Option<Search>,
}

#[derive(Clone, Copy)]
struct Earlier {
    /// As the program for whole windows last gave it.
    limit: Option<Limit>,
    /// Where the last search ended.
    value: Option<f64>,
}

/// Probes that are looking for the limit of a parameter.
#[derive(Clone, Copy)]
struct Search {
    parameter: usize,
    /// The last probe that holds is the answer.
    has_held: bool,
    /// Whether a whole window would have needed none of them.
    is_extra: bool,
}

impl<'a> Sharer<'a> {
    fn whole(&mut self) -> &mut dyn Monitor<'a> {
        if !std::mem::replace(&mut self.is_whole_loaded, true) {
            self.whole.load(&self.folder.evaluator.window);
        }
        &mut *self.whole
    }

    fn rows(&self) -> i64 {
        self.folder.evaluator.window.ticks.len() as i64
    }

    fn may_share(&mut self) -> bool {
        if !self.is_in_run {
            return false;
        }

        let advance = ADVANCE_WINDOWS * self.rows() + ADVANCE_ROWS;
        let least = if self.is_paused { 0 } else { -advance };
        self.is_paused = self.balance < least && self.outlines.policy == Policy::Thrifty;
        if self.is_paused {
            self.balance += self.rows() / SAVINGS;
        }
        !self.is_paused
    }

    /// `None` if the window must be asked as a whole.
    fn share<T>(
        &mut self,
        ask: impl FnOnce(&mut Folder<'a>) -> Result<T, Stop>,
    ) -> Result<Option<T>, Cancelled> {
        if !self.may_share() {
            return Ok(None);
        }

        let answer = ask(&mut self.folder);
        let spared = std::mem::take(&mut self.folder.spared) as i64;
        self.balance -= std::mem::take(&mut self.folder.evaluator.spent) as i64;
        match answer {
            Ok(answer) => {
                self.balance += spared.min(self.rows()) * i64::from(!self.is_extra());
                Ok(Some(answer))
            }
            Err(Stop::Unshared) => Ok(None),
            Err(Stop::Cancelled) => Err(Cancelled),
        }
    }

    fn is_extra(&self) -> bool {
        self.search.is_some_and(|search| search.is_extra)
    }

    fn value(&mut self, question: Question) -> Result<Option<f64>, Cancelled> {
        let folds = &self.outlines.outlines[self.core].folds;
        self.share(|folder| folder.answer(folds, question))
    }

    /// A limit that follows from earlier windows: a threshold's from its pieces, and any other as a guess.
    fn shared_limit(&mut self, parameter: usize) -> Option<Limit> {
        let earlier = self.limits[parameter]?;
        if let Some(mut limit) = earlier.limit
            && let Turn::Threshold { value, .. } = &mut limit.turn
        {
            let sign = self.outlines.polarities[parameter].sign();
            *value = -sign * self.value(Question::Limit(parameter)).ok()??;
            return Some(limit);
        }

        let value = earlier.value.filter(|_| self.may_share())?;
        let is_extra = earlier.limit.is_some();
        if is_extra {
            self.balance += self.rows();
        }
        self.search = Some(Search {
            parameter,
            has_held: false,
            is_extra,
        });

        let inclusive = true;
        Some(Limit {
            turn: Turn::Threshold { value, inclusive },
            precision: Precision::Guess,
        })
    }
}

impl<'a> Monitor<'a> for Sharer<'a> {
    fn load(&mut self, samples: &Samples<'a>) {
        // The list of columns is used again, so that nothing is allocated for each window.
        let window = &mut self.folder.evaluator.window;
        let mut columns = std::mem::take(&mut window.columns);
        columns.clone_from(&samples.columns);
        *window = Samples {
            columns,
            ..*samples
        };

        self.is_whole_loaded = false;
        self.is_in_run = false;
        self.search = None;
    }

    fn visit(&mut self, batch: &'a Batch, trace: usize, samples: &mut Samples<'a>) {
        batch.view(trace, samples);
        self.load(samples);

        if !self.members.contains(&trace) {
            self.folder.forget();
            self.members = self.folder.evaluator.start_run(batch, trace);
        }
        self.is_in_run = self.members.len() > 1 && samples.end - samples.origin < MAX_TICKS;
    }

    fn select(&mut self, core: usize) {
        self.core = core;
        self.whole.select(core);
    }

    fn set(&mut self, argument: usize, value: f64) {
        self.folder.evaluator.arguments[argument] = value;
        self.whole.set(argument, value);
    }

    fn holds(&mut self) -> Result<bool, Cancelled> {
        let holds = match self.value(Question::Verdict)? {
            Some(value) => value > 0.0,
            None => {
                self.balance -= self.rows() * i64::from(self.is_extra());
                self.whole().holds()?
            }
        };

        if let Some(search) = &mut self.search
            && let Some(earlier) = &mut self.limits[search.parameter]
            && (holds || !search.has_held)
        {
            search.has_held = holds;
            earlier.value = Some(self.folder.evaluator.arguments[search.parameter]);
        }
        Ok(holds)
    }

    fn robustness(&mut self) -> Result<f64, Cancelled> {
        match self.value(Question::Robustness)? {
            Some(robustness) => Ok(robustness),
            None => self.whole().robustness(),
        }
    }

    fn steps(&mut self, question: Question) -> Result<Vec<Step>, Cancelled> {
        self.whole().steps(question)
    }

    fn tally(&mut self, within: Range<i64>, verdict: bool) -> Result<Tally, Cancelled> {
        if within.is_empty() {
            return Ok(Tally::default());
        }

        let fold = self.outlines.outlines[self.core].over_time;
        match self.share(|folder| folder.tally(fold, within.clone(), verdict))? {
            Some(tally) => Ok(tally),
            None => self.whole().tally(within, verdict),
        }
    }

    fn limit(&mut self, parameter: usize) -> Option<Limit> {
        self.search = None;
        if let Some(limit) = self.shared_limit(parameter) {
            return Some(limit);
        }

        let limit = self.whole().limit(parameter);
        let value = limit.map(|limit| match limit.turn {
            Turn::Threshold { value, .. } => value,
            Turn::Reach {
                ticks,
                ticks_per_unit,
            } => ticks as f64 / ticks_per_unit,
        });
        self.limits[parameter] = Some(Earlier { limit, value });
        self.search = limit.is_none().then_some(Search {
            parameter,
            has_held: false,
            is_extra: false,
        });
        limit
    }
}

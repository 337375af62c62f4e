//! The data that a formula reads. Nothing here evaluates a formula: `engine::job` runs one over a
//! batch.
//!
//! [`Traces`] says which traces of a dataset are meant, or which windows of them. A [`Batch`] adds a
//! column for each input of one formula, all on one clock, so that an engine sees plain rows:
//!
//! ```text
//! file               batch for `x > shift(y, 1)`
//! t   x   y          t   x   shift(y, 1)
//! 0   1   5          0   1   5
//! 1   2              1   2   7
//! 2       7
//! ```
//!
//! Empty cells have been filled, and `shift`, `integral` and their like computed. A signal that needs
//! none of that is borrowed from the dataset, and a window is only a range of rows. A linear input has
//! a second column, of the values that it approaches.
//!
//! | Files | Job |
//! |---|---|
//! | `selection`, `logs`, `parts`, `windows`, `overlap`, `merging`, `classes`, `places`, `listing` | which traces are meant |
//! | `binding` | what they settle of a formula: its lengths of time, and which signals are linear |
//! | `signals`, `sampling` | a signal's real samples and its gaps |
//! | `series`, `gaps`, `linear`, `arithmetic`, `condition` | values and truths over time |
//! | `terms` | any term, by `slope`, `average`, `extremes`, `lowpass`, `integral`, `onsets` and `age`; `regular` is quicker on even clocks |
//! | `resident`, `resampled`, `packed`, `windowed`, `copied`, `waves`, `passes`, `fields` | where the rows are kept |
//! | `long` | a trace that is too long to hold |

mod age;
mod arithmetic;
mod average;
mod binding;
mod classes;
mod columns;
mod compensated;
mod condition;
mod copied;
mod epoch;
mod extremes;
mod facts;
mod fields;
mod gaps;
mod integral;
mod linear;
mod listing;
mod logs;
mod long;
mod lowpass;
mod merging;
mod moments;
mod onsets;
mod overlap;
mod packed;
mod parts;
mod passes;
mod places;
mod regular;
mod resampled;
mod resident;
pub mod sampling;
mod selection;
mod series;
mod signals;
mod slope;
mod terms;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod twin;
mod waves;
mod windowed;
mod windows;

use std::slice;
use std::sync::Arc;

pub use copied::Copied;
pub use epoch::lengths;
pub use linear::Stretch;
pub use logs::Logs;
pub use long::excerpt::PIECE_ROWS;
use long::excerpt::Reader;
pub use long::index::merged;
pub use long::stitched::LongTrace;
use rayon::prelude::*;
use resident::{InputSummary, Resident};
pub use selection::Traces;

use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::graph::Graph;
use crate::data::traces::DataError;
use crate::logic::{Core, Extent, Samples, Term};

impl DataError {
    pub fn at_span(self, span: Span) -> Diagnostic {
        Diagnostic {
            hint: self.hint,
            ..Diagnostic::error(span, self.message)
        }
    }
}

impl From<DataError> for Diagnostic {
    fn from(error: DataError) -> Self {
        Self {
            hint: error.hint,
            ..Self::unplaced(error.message)
        }
    }
}

/// The inputs of one formula, for some traces.
pub struct Batch {
    pub traces: Traces,
    context: Context,
    storage: Storage,
    summaries: Vec<InputSummary>,
}

enum Storage {
    Resident(Arc<Resident>),
    /// A few traces from files that are too large to hold, or windows with inputs of their own.
    Copies(Vec<Arc<Copied>>),
    /// Only the inputs are kept, and each pass reads the files or computes the windows again.
    OnDisk(Arc<[Term]>),
    /// One trace or window that is too long to hold.
    Long(Arc<LongTrace>),
    /// For a spatial formula, with the spot of each trace.
    Places(Arc<Fields>, Vec<Spot>),
}

/// Every place of some fields, or of some windows of them.
pub struct Fields {
    pub graph: Arc<Graph>,
    /// One field after another.
    all: Batch,
    asked: Vec<Vec<usize>>,
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub field: usize,
    pub place: usize,
}

impl Batch {
    /// The inputs of a core. If some are at times unknown, the core is lowered again to heed that,
    /// and the batch has the further inputs that mark their gaps.
    pub fn of(context: &Context, traces: &Traces, core: &mut Core) -> Result<Self> {
        debug_assert!(
            !core.source().has_unbound_length(),
            "`Traces::bind` comes first"
        );

        if core.source().is_spatial() {
            Self::of_places(context, traces, core)
        } else {
            Self::of_traces(context, traces, core)
        }
    }

    fn of_traces(context: &Context, traces: &Traces, core: &mut Core) -> Result<Self> {
        // Marking gaps adds rows, on which lines would be interpolated a second time.
        let are_held = !core.inputs().iter().any(Term::is_linear);
        if traces.is_in_memory() && are_held && !windowed::is_needed(traces, core.inputs()) {
            let mut resident = Resident::new(context, traces, core.inputs())?;
            let inputs = 0..core.inputs().len();
            let with_gaps: Vec<usize> = inputs.filter(|input| resident.has_gaps(*input)).collect();
            if !with_gaps.is_empty() {
                resident.mark_gaps(context, traces, &with_gaps)?;
                *core = core.with_gaps(with_gaps);
            }
            return Ok(Self::resident(context, traces, resident));
        }

        let batch = Self::new(context, traces, core.inputs())?;
        let inputs = 0..core.inputs().len();
        let with_gaps: Vec<usize> = inputs.filter(|at| batch.summaries[*at].has_gaps).collect();
        if with_gaps.is_empty() {
            return Ok(batch);
        }

        // Which inputs have gaps is known only after the last trace, so marking them takes another pass.
        drop(batch);
        *core = core.with_gaps(with_gaps);
        Self::new(context, traces, core.inputs())
    }

    /// Exactly these inputs. Gaps are filled, and only an input that asks for them marks them.
    pub fn new(context: &Context, traces: &Traces, inputs: &[Term]) -> Result<Self> {
        let is_too_large = windowed::is_needed(traces, inputs)
            && !copied::fit_in_memory(context, traces, inputs.len());
        if traces.is_in_memory() && !is_too_large {
            Self::at_once(context, traces, inputs)
        } else {
            Self::on_disk(context, traces, inputs)
        }
    }

    /// A batch of one wave. It is in memory, unless that is one long trace.
    fn at_once(context: &Context, traces: &Traces, inputs: &[Term]) -> Result<Self> {
        if !traces.is_in_memory() {
            return Self::of_long(context, traces, inputs);
        }
        if !windowed::is_needed(traces, inputs) {
            let resident = Resident::new(context, traces, inputs)?;
            return Ok(Self::resident(context, traces, resident));
        }

        let mut summaries = vec![InputSummary::NOTHING; inputs.len()];
        let mut copies = Vec::with_capacity(traces.len());
        for window in windowed::compute(context, traces, inputs)? {
            InputSummary::add_all(&mut summaries, &window.summaries);
            copies.push(Arc::new(window.copy));
        }
        Ok(Self {
            traces: traces.clone(),
            context: context.clone(),
            storage: Storage::Copies(copies),
            summaries,
        })
    }

    /// Its summaries take a pass, and are left out.
    fn of_long(context: &Context, trace: &Traces, inputs: &[Term]) -> Result<Self> {
        if let Some(input) = inputs
            .iter()
            .find(|it| windowed::is_needed(trace, slice::from_ref(it)))
        {
            let message = format!(
                "this starts afresh in each window, and window `{}` is too long to hold",
                trace.name(0)
            );
            let error = Diagnostic::error(input.span(), message);
            return Err(error.hint("take shorter windows, or raise `--memory`"));
        }

        let reader = Reader::new(context, trace, trace.source(0))?;
        let (start, end) = trace.span(0);
        Ok(Self {
            traces: trace.clone(),
            context: context.clone(),
            storage: Storage::Long(Arc::new(LongTrace::new(reader, inputs, start, end)?)),
            summaries: Vec::new(),
        })
    }

    /// For files that have been checked elsewhere. Nothing is read until a pass needs it.
    #[cfg(feature = "python")]
    pub fn unread(context: &Context, traces: &Traces, inputs: &[Term]) -> Self {
        // With nothing read, nothing can be ruled out.
        let anything = InputSummary {
            extent: Extent::ANY,
            has_gaps: true,
        };
        Self {
            traces: traces.clone(),
            context: context.clone(),
            storage: Storage::OnDisk(inputs.into()),
            summaries: vec![anything; inputs.len()],
        }
    }

    fn resident(context: &Context, traces: &Traces, resident: Resident) -> Self {
        let summaries = (0..resident.inputs()).map(|input| InputSummary {
            extent: resident.extent(input),
            has_gaps: resident.has_gaps(input),
        });
        Self {
            traces: traces.clone(),
            context: context.clone(),
            summaries: summaries.collect(),
            storage: Storage::Resident(Arc::new(resident)),
        }
    }

    /// One pass over the files checks the columns and finds their extents, unless those are known. It
    /// also copies the traces, if they are few.
    fn on_disk(context: &Context, traces: &Traces, inputs: &[Term]) -> Result<Self> {
        let keeps_copies = copied::fit_in_memory(context, traces, inputs.len());
        let is_known = !keeps_copies && resident::are_stored_plain(traces, inputs);

        // A wave of such columns shows the extents of its whole files.
        let mut all: Vec<_> = (0..traces.len()).map(|trace| (trace, trace)).collect();
        if is_known {
            all.dedup_by_key(|(trace, _)| traces.dataset.file_of(traces.source(*trace)));
        }

        let waves = waves::map_waves(context, traces, inputs, all, |wave, mut numbers| {
            let part = Self::at_once(context, wave, inputs)?;
            if let Some(long) = part.long() {
                return Ok((long.summaries()?, Default::default()));
            }
            numbers.retain(|_| keeps_copies);
            let copies = (0..numbers.len()).into_par_iter().map(|it| part.copy(it));
            let copies: Vec<_> = copies.collect();
            Ok((part.summaries, (numbers, copies)))
        })?;

        let mut summaries = vec![InputSummary::NOTHING; inputs.len()];
        let mut copies = Vec::new();
        for (more, own) in waves {
            InputSummary::add_all(&mut summaries, &more);
            copies.push(own);
        }
        let copies = waves::in_order_of_traces(copies);
        let storage = match traces.len() {
            count if keeps_copies && count == copies.len() => Storage::Copies(copies),
            1 => Self::of_long(context, traces, inputs)?.storage,
            _ => Storage::OnDisk(inputs.into()),
        };
        Ok(Self {
            traces: traces.clone(),
            context: context.clone(),
            storage,
            summaries,
        })
    }

    fn copy(&self, index: usize) -> Arc<Copied> {
        let mut samples = Samples::default();
        self.view(index, &mut samples);
        Arc::new(Copied::new(&samples))
    }

    pub fn subset(&self, indices: &[usize]) -> Result<Self> {
        // A subset is made long after its batch, and a file may have changed in between.
        self.traces.dataset.check_unchanged(None)?;
        let traces = self.traces.subset(indices.iter().copied());

        let storage = match &self.storage {
            // Inputs are kept for whole traces of the dataset, so they serve any selection.
            Storage::Resident(resident) => Storage::Resident(resident.clone()),
            Storage::Copies(all) => {
                Storage::Copies(indices.iter().map(|index| all[*index].clone()).collect())
            }
            Storage::Places(fields, spots) => Storage::Places(
                fields.clone(),
                indices.iter().map(|index| spots[*index]).collect(),
            ),
            Storage::Long(long) if indices.len() == 1 => Storage::Long(long.clone()),
            Storage::Long(long) => Storage::OnDisk(long.inputs.clone()),
            // So few may now be left that they can be copied.
            Storage::OnDisk(inputs) => return Self::on_disk(&self.context, &traces, inputs),
        };
        Ok(Self {
            traces,
            context: self.context.clone(),
            storage,
            // These may now be wider than the values, which is safe for every check that uses them.
            summaries: self.summaries.clone(),
        })
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn len(&self) -> usize {
        self.traces.len()
    }

    /// The values that an input takes.
    pub fn extent(&self, input: usize) -> Extent {
        self.summaries[input].extent
    }

    pub fn is_in_memory(&self) -> bool {
        !matches!(self.storage, Storage::OnDisk(_) | Storage::Long(_))
    }

    /// Its one trace, if that is too long to hold.
    pub fn long(&self) -> Option<&Arc<LongTrace>> {
        match &self.storage {
            Storage::Long(long) => Some(long),
            _ => None,
        }
    }

    /// Refuses a batch that is not in memory, for work that turns to its traces in any order.
    pub fn in_memory(self, span: Span) -> Result<Self> {
        if self.is_in_memory() {
            Ok(self)
        } else {
            Err(self.traces.dataset.too_large().at_span(span))
        }
    }

    /// How many of the traces after one, up to `limit`, have its clock and lie right behind it in
    /// memory. If any do, `columns` are set to their values. It may miss some that do.
    pub fn view_following<'a>(
        &'a self,
        index: usize,
        limit: usize,
        columns: &mut Vec<&'a [f64]>,
    ) -> usize {
        match &self.storage {
            Storage::Resident(resident) => {
                resident.view_following(&self.traces, index, limit, columns)
            }
            _ => 0,
        }
    }

    /// Points `samples` at one trace or window of a batch in memory. Nothing is copied.
    pub fn view<'a>(&'a self, index: usize, samples: &mut Samples<'a>) {
        match &self.storage {
            Storage::Resident(resident) => resident.view(&self.traces, index, samples),
            Storage::Copies(copies) => copies[index].view(samples),
            Storage::Places(fields, spots) => fields.view(spots[index], samples),
            Storage::OnDisk(_) | Storage::Long(_) => {
                unreachable!("only a batch in memory is viewed")
            }
        }
    }
}

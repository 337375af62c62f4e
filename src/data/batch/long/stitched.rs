//! A formula's inputs on some stretches of a long trace or window, as one trace for an engine.
//!
//! Each stretch is computed on an excerpt of its own. Their rows are then put end to end, between those
//! of the first and the last instant. So `initial`, `final` and the end of the trace are the true ones,
//! and every value is one that the input does take.

use std::ops::Range;
use std::sync::Arc;

use super::excerpt::Reader;
use super::index::{Ticks, merged};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::data::batch::copied::Copied;
use crate::data::batch::resident::{InputSummary, Resident};
use crate::data::batch::selection::{Part, Window};
use crate::logic::{Samples, Term, Tick};

/// Its ticks are those that an engine sees, of which none is negative.
pub struct LongTrace {
    reader: Reader,
    pub(in crate::data::batch) inputs: Arc<[Term]>,
    /// What is added to the ticks of the trace, if this is a window that starts before it.
    lead: i64,
    pub ticks: Ticks,
    head: Copied,
    tail: Copied,
}

impl LongTrace {
    pub(in crate::data::batch) fn new(
        reader: Reader,
        inputs: &[Term],
        start: i64,
        end: i64,
    ) -> Result<Self> {
        let lead = (-start).max(0);
        let mut trace = Self {
            reader,
            inputs: inputs.into(),
            lead,
            ticks: start + lead..=end + lead,
            head: Copied::default(),
            tail: Copied::default(),
        };

        // A line needs the tick of its next row, which a stretch that ends on a row does not tell.
        trace.head = trace.stretch(start + lead..=end.min(start + 1) + lead)?;
        trace.tail = trace.stretch(end + lead..=end + lead)?;
        Ok(trace)
    }

    pub fn context(&self) -> &Context {
        &self.reader.context
    }

    pub fn name(&self) -> &str {
        self.reader.traces.dataset.name(self.reader.source)
    }

    pub fn tick(&self) -> Tick {
        self.reader.traces.dataset.clock(self.reader.source).tick
    }

    /// How many rows fit in memory, if an engine takes so many more bytes for each.
    pub fn rows_that_fit(&self, more_bytes: usize) -> usize {
        let row_bytes = Reader::row_bytes(&self.inputs) + more_bytes;
        self.reader.rows_that_fit(row_bytes)
    }

    /// At least as many rows as some ticks hold.
    pub fn rows(&self, ticks: &Range<i64>) -> usize {
        let own = ticks.start - self.lead..=ticks.end - 1 - self.lead;
        self.reader.blocks.covering(&own).len()
    }

    /// The ticks that part it into pieces of about so many rows. They include its ends.
    pub fn boundaries(&self, rows: usize) -> Vec<i64> {
        let own = self.ticks.start() - self.lead..=self.ticks.end() - self.lead;
        let boundaries = self.reader.blocks.boundaries(&own, rows).into_iter();
        boundaries.map(|tick| tick + self.lead).collect()
    }

    /// Rows that are right at some ticks.
    pub fn read(&self, ticks: &[Range<i64>]) -> Result<Copied> {
        let mut stitched = self.head.clone();

        let ticks = ticks.iter().map(|it| it.start..it.end + 1).collect();
        for Range { start, end } in merged(ticks) {
            let ticks = start.max(*self.ticks.start())..=(end - 1).min(*self.ticks.end());
            self.with_view(ticks, |_, samples, offset| stitched.append(samples, offset))?;
        }

        stitched.append(&self.tail.samples(), 0);
        Ok(stitched)
    }

    /// Rows that are right at a tick, and just before it.
    pub fn around(&self, tick: i64) -> Result<Copied> {
        let ticks = tick - 1..tick + 1;
        self.read(&[ticks])
    }

    /// Visits each piece, on all threads. Some rows come in more than one.
    pub fn for_each_piece(&self, visit: impl Fn(&Samples) -> Result<()> + Sync) -> Result<()> {
        let visited = self.map_pieces(self.pieces(), &|piece| {
            let ticks = *piece.start()..*piece.end();
            visit(&self.read(&[ticks])?.samples())
        });
        visited.map(drop)
    }

    /// What is known of each input. This pass also finds what is wrong with any.
    pub(in crate::data::batch) fn summaries(&self) -> Result<Vec<InputSummary>> {
        let mut pieces = self.pieces();
        let (mut summaries, are_plain) = self
            .with_view(pieces.remove(0), |resident, samples, _| {
                (resident.summaries_of(samples), resident.is_plain())
            })?;

        // The summary of a column is that of its whole file.
        if !are_plain {
            let later = self.map_pieces(pieces, &|piece| {
                self.with_view(piece, |resident, samples, _| resident.summaries_of(samples))
            })?;
            for more in later {
                InputSummary::add_all(&mut summaries, &more);
            }
        }
        Ok(summaries)
    }

    fn pieces(&self) -> Vec<Ticks> {
        let boundaries = self.boundaries(self.reader.piece_rows(&self.inputs));
        boundaries.windows(2).map(|it| it[0]..=it[1]).collect()
    }

    fn map_pieces<T: Send>(
        &self,
        pieces: Vec<Ticks>,
        answer: &(dyn Fn(Ticks) -> Result<T> + Sync),
    ) -> Result<Vec<T>> {
        let bytes = self.reader.piece_rows(&self.inputs) * Reader::row_bytes(&self.inputs);
        self.context().memory().side_by_side(pieces, bytes, answer)
    }

    fn stretch(&self, ticks: Ticks) -> Result<Copied> {
        let mut copy = Copied::default();
        self.with_view(ticks, |_, samples, offset| copy.append(samples, offset))?;
        Ok(copy)
    }

    /// `visit` is given the rows of some ticks, and what must be added to their own.
    fn with_view<T>(
        &self,
        ticks: Ticks,
        visit: impl FnOnce(&Resident, &Samples, i64) -> T,
    ) -> Result<T> {
        let start = ticks.start() - self.lead;
        let end = ticks.end() - self.lead;
        let excerpt = self.reader.excerpt(&self.inputs, start..=end)?;
        let window = excerpt.with_parts(vec![Part {
            source: 0,
            window: Some(Window { start, end }),
        }]);

        // Even `time` and `integral` are computed for the excerpt, as they would be for the trace.
        let resident = Resident::new(self.context(), &window, &self.inputs)?;
        let mut samples = Samples::default();
        resident.view(&window, 0, &mut samples);
        Ok(visit(&resident, &samples, ticks.start() - samples.origin))
    }
}

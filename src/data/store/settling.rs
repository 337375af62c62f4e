//! Turns the rows of a column into its samples, where those are sorted by time or share an instant.

use std::ops::Range;

use super::numbers::NumberStrip;
use crate::base::context::Context;
use crate::data::error::Result;
use crate::data::files::{Spool, Strip};
use crate::data::layout::Placement;
use crate::data::samples::{ColumnSummary, Jump};

/// What a row takes while it is moved.
const ROW_BYTES: usize = 40;

/// The rows that the next samples are made from.
pub struct Patch {
    pub rows: Range<usize>,
    pub samples: usize,
    /// The sample that each row becomes, or `samples` for none. `None` if the rows are the samples.
    places: Option<Strip<usize>>,
}

/// A value for each sample.
#[derive(Default)]
pub struct Settled {
    pub numbers: NumberStrip,
    /// The sample and the bits of each `Jump`, in order. Nearly every sample may have one.
    pub jumps: Strip<[u64; 2]>,
}

impl Settled {
    /// The jumps at some samples.
    pub fn jumps_at(&self, samples: &Range<usize>) -> Result<Vec<Jump>> {
        let own = self.jumps_before(samples.start)?..self.jumps_before(samples.end)?;
        let stored = self.jumps.slice(own).read()?;
        let jumps = stored.into_iter().map(|[sample, bits]| Jump {
            sample: sample as usize,
            from: f64::from_bits(bits),
        });
        Ok(jumps.collect())
    }

    fn jumps_before(&self, sample: usize) -> Result<usize> {
        let mut undecided = 0..self.jumps.len();
        while !undecided.is_empty() {
            let middle = undecided.start.midpoint(undecided.end);
            let [found, _] = self.jumps.slice(middle..middle + 1).read()?[0];
            if (found as usize) < sample {
                undecided.start = middle + 1;
            } else {
                undecided.end = middle;
            }
        }
        Ok(undecided.start)
    }
}

impl Patch {
    /// For some rows, of which the first is at `offset` in a placement. It makes only some of the
    /// samples that those become.
    pub fn new(
        spool: &Spool,
        rows: Range<usize>,
        placement: &Placement,
        offset: usize,
        samples: Range<usize>,
    ) -> Result<(Self, usize)> {
        let count = samples.len();
        if placement.moves_nothing() {
            let start = rows.start + samples.start - offset;
            let patch = Self {
                rows: start..start + count,
                samples: count,
                places: None,
            };
            return Ok((patch, count));
        }

        let places = (offset..offset + rows.len()).map(|row| {
            let place = placement.sample_of(row).checked_sub(samples.start);
            place.map_or(count, |place| place.min(count))
        });
        let places: Vec<usize> = places.collect();
        let patch = Self {
            rows,
            samples: count,
            places: Some(spool.write(&places)?),
        };
        Ok((patch, places.iter().filter(|it| **it < count).count()))
    }

    /// Its rows at each instant that has several, counted from its first row.
    pub fn repeated_rows(&self) -> Result<Vec<Vec<usize>>> {
        let places = self.places.as_ref().map_or(Ok(Vec::new()), Strip::read)?;
        let rows = Vec::from_iter(0..places.len());

        let instants = rows.chunk_by(|a, b| places[*a] == places[*b]);
        let repeated = instants.filter(|rows| rows.len() > 1 && places[rows[0]] < self.samples);
        Ok(repeated.map(Vec::from).collect())
    }

    /// So many samples come `earlier` than its own.
    fn apply(&self, spool: &Spool, column: &Strip<f64>, earlier: usize) -> Result<Settled> {
        let rows = column.slice(self.rows.clone());
        let Some(places) = &self.places else {
            let numbers = NumberStrip {
                summary: ColumnSummary::of(&rows.read()?),
                values: rows,
            };
            let jumps = Strip::default();
            return Ok(Settled { numbers, jumps });
        };

        // The samples past the last take the rows that are not wanted.
        let placement = Placement::of_slots(places.read()?, rows.len() + 1);
        let values = rows.read()?;
        let mut jumps = placement.jumps(&values);
        jumps.retain(|jump| jump.sample < self.samples);
        let stored = jumps
            .into_iter()
            .map(|it| [(earlier + it.sample) as u64, it.from.to_bits()]);
        let jumps = spool.write(&stored.collect::<Vec<_>>())?;

        let numbers = NumberStrip::write(spool, &placement.apply(values)[..self.samples])?;
        Ok(Settled { numbers, jumps })
    }
}

/// The patches make all the samples, in order.
pub fn settle(
    context: &Context,
    spool: &Spool,
    patches: &[Patch],
    column: &NumberStrip,
) -> Result<Settled> {
    let mut whole = Settled::default();
    if patches.iter().all(|patch| patch.places.is_none()) {
        whole.numbers = column.clone();
        return Ok(whole);
    }

    let max_rows = patches.iter().map(|patch| patch.rows.len()).max();
    let bytes = max_rows.unwrap_or(0) * ROW_BYTES;
    let starts = patches.iter().scan(0, |next, patch| {
        Some(std::mem::replace(next, *next + patch.samples))
    });
    let pieces =
        context
            .memory()
            .side_by_side(patches.iter().zip(starts), bytes, |(patch, start)| {
                context.checkpoint()?;
                patch.apply(spool, &column.values, start)
            })?;

    for Settled { numbers, jumps } in pieces {
        whole.jumps.append(jumps);
        whole.numbers.append(numbers);
    }
    Ok(whole)
}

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
    pub jumps: Vec<Jump>,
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

    fn apply(&self, spool: &Spool, column: &Strip<f64>) -> Result<Settled> {
        let rows = column.slice(self.rows.clone());
        let Some(places) = &self.places else {
            let numbers = NumberStrip {
                summary: ColumnSummary::of(&rows.read()?),
                values: rows,
            };
            let jumps = Vec::new();
            return Ok(Settled { numbers, jumps });
        };

        // The samples past the last take the rows that are not wanted.
        let placement = Placement::of_slots(places.read()?, rows.len() + 1);
        let values = rows.read()?;
        let mut jumps = placement.jumps(&values);
        jumps.retain(|jump| jump.sample < self.samples);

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
    let pieces = context.memory().side_by_side(patches, bytes, |patch| {
        context.checkpoint()?;
        patch.apply(spool, &column.values)
    })?;

    for Settled { numbers, jumps } in pieces {
        let earlier = whole.numbers.values.len();
        whole.jumps.extend(jumps.into_iter().map(|jump| Jump {
            sample: earlier + jump.sample,
            ..jump
        }));
        whole.numbers.append(numbers);
    }
    Ok(whole)
}

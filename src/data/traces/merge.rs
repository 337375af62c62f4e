//! Joins two datasets on their own clocks.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::block::Block;
use super::clock::{Instants, Timeline};
use super::dataset::{Dataset, Reading, Trace};
use super::epoch::EpochUnit;
use super::timer::are_distinct;
use super::{ColumnRef, DataError, names, quoted};
use crate::base::decimal::Decimal;

/// Two programs reach one instant by different sums, so their floats stray further than one
/// program's do. Those that land on the same tick are taken as equal.
const FLOAT_NOISE: f64 = 1e-12;

/// Where a trace of one side went.
struct Share {
    trace: usize,
    /// The joined sample that each of its samples became.
    samples: Vec<usize>,
}

/// The columns of a merge: those of the first side, then those of the second.
pub struct Merged {
    sides: [Arc<Dataset>; 2],
    pub names: Vec<String>,
    /// For each joined trace, its length and what each side gave it.
    joins: Vec<(usize, [Share; 2])>,
}

/// Joins two single traces, or traces of the same name. A joined trace has a row wherever either
/// side has one, and a column has gaps at the other side's rows.
pub fn merge(a: Arc<Dataset>, b: Arc<Dataset>) -> Result<Dataset, DataError> {
    let partners = if a.len() == 1 && b.len() == 1 {
        vec![0]
    } else {
        partners(&b, &a)?;
        partners(&a, &b)?
    };
    let join_pair = |(left, right): (usize, usize)| {
        let (first, second) = (&a.traces[left], &b.traces[right]);
        let (timeline, [own, other]) = join(&first.timeline, &second.timeline);
        check_apart(&a, first, &own, &b)?;
        check_apart(&b, second, &other, &a)?;
        let shares = [
            Share {
                trace: left,
                samples: own,
            },
            Share {
                trace: right,
                samples: other,
            },
        ];
        let length = timeline.clock.ticks.len();
        let label = first.label.clone().or_else(|| second.label.clone());
        Ok((
            Trace {
                name: first.name.clone(),
                label,
                timeline,
            },
            (length, shares),
        ))
    };
    // Every result is collected first, so that the error is the same on any number of threads.
    let joined: Vec<_> = partners
        .into_par_iter()
        .enumerate()
        .map(join_pair)
        .collect();
    let (traces, joins) = joined.into_iter().collect::<Result<_, DataError>>()?;
    let origin = format!("{} and {}", a.origin, b.origin);
    let names = [a.column_names(), b.column_names()].concat();
    Ok(Dataset::of_merge(
        origin,
        traces,
        Merged {
            sides: [a, b],
            names,
            joins,
        },
    ))
}

/// For each trace of `own`, the trace of `other` with its name.
fn partners(own: &Dataset, other: &Dataset) -> Result<Vec<usize>, DataError> {
    let by_name: HashMap<_, _> = (0..other.len())
        .map(|trace| (other.name(trace), trace))
        .collect();
    let partner = |trace: &Trace| {
        by_name.get(trace.name.as_str()).copied().ok_or_else(|| {
            let problem = format!(
                "there is no trace {} to merge with that of {}",
                quoted(&trace.name),
                own.origin
            );
            DataError::new(&other.origin, problem)
                .with_hint("`merge` joins two single traces, or pairs traces by their names")
        })
    };
    own.traces.iter().map(partner).collect()
}

/// Refuses a join so long that the `samples` of one side's trace have fallen together.
fn check_apart(
    own: &Dataset,
    trace: &Trace,
    samples: &[usize],
    other: &Dataset,
) -> Result<(), DataError> {
    if samples.is_sorted_by(|earlier, later| earlier < later) {
        return Ok(());
    }
    let times: Vec<Decimal> = trace.timeline.times().collect();
    let Some(later) = (1..samples.len()).find(|&index| {
        samples[index - 1] == samples[index]
            && are_distinct(times[index - 1], times[index], FLOAT_NOISE)
    }) else {
        return Ok(());
    };

    let problem = format!(
        "the times of {} are so far off that {} and {} would be one instant",
        other.origin,
        times[later - 1],
        times[later]
    );
    Err(DataError::new(&own.origin, problem)
        .with_hint("both clocks need the same origin and unit; see `time_scale:`"))
}

fn join(first: &Timeline, second: &Timeline) -> (Timeline, [Vec<usize>; 2]) {
    let times: Vec<_> = first.times().chain(second.times()).collect();
    let (timeline, mut samples) =
        Timeline::of_unsorted(&Instants::of(&times), Decimal::new(1, 0), FLOAT_NOISE);
    let of_second = samples.split_off(first.clock.ticks.len());
    (timeline, [samples, of_second])
}

/// A column of one side, on the joined clocks.
pub struct JoinedColumn {
    pub block: Arc<Block>,
    pub max_gap: Option<f64>,
}

impl Merged {
    pub(super) fn epoch_unit(&self) -> Option<EpochUnit> {
        self.sides.iter().find_map(|side| side.epoch_unit())
    }

    pub(super) fn is_signal(&self, index: usize) -> bool {
        match index.checked_sub(self.sides[0].column_names().len()) {
            Some(index) => self.sides[1].is_signal(index),
            None => self.sides[0].is_signal(index),
        }
    }

    pub(super) fn column(
        &self,
        origin: &str,
        column: &ColumnRef,
        reading: &Reading,
    ) -> Result<JoinedColumn, DataError> {
        let first_width = self.sides[0].column_names().len();
        let is_unknown = matches!(column, ColumnRef::Name(name) if !self.names.iter().any(|own| names::same(own, name)));
        let side = match self
            .sides
            .each_ref()
            .map(|side| is_unknown && side.answers_to_any_name())
        {
            [true, false] => 0,
            [false, true] => 1,
            _ => usize::from(names::find(origin, &self.names, column)? >= first_width),
        };
        // A name is passed on as it is, since the files of a glob may order their columns freely.
        let own = match column {
            ColumnRef::Name(_) => column.clone(),
            ColumnRef::Number(number) => ColumnRef::Number(number - side * first_width),
        };
        let source = self.sides[side].column(&own, reading.clone())?;
        let mut values = Vec::new();
        for (length, shares) in &self.joins {
            let (start, share) = (values.len(), &shares[side]);
            values.resize(start + length, f64::NAN);
            for (sample, &value) in share.samples.iter().zip(source.values(share.trace)) {
                if !value.is_nan() {
                    values[start + sample] = value;
                }
            }
        }
        Ok(JoinedColumn {
            block: Block::new(values, false),
            max_gap: source.max_gap(),
        })
    }
}

//! For each trace of a sample, the rank on one axis from which an instance holds.
//!
//! This *profile* costs one search a trace, and then gives the instance's verdicts at every rank of
//! that axis. Fitting returns to the same lines of the grid often, so profiles are kept.
//!
//! Known profiles also spare most searches for a new one. A template is monotone, so a trace's rank
//! on a line lies between its ranks on a stronger and on a weaker line beside it.
//!
//! ```text
//! trace                  0    1    2    3
//! on the stronger line   4    7    9    never
//! on the weaker line     4    7    5    never
//! on a line between      4    7    ?    never      only trace 2 is searched
//! ```

use std::borrow::Cow;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::description::Instance;
use super::sample::Sample;
use crate::base::diagnostic::Result;
use crate::engine::job::Job;
use crate::engine::search::{Known, NEVER, Oracle, Space};

pub struct Profile {
    /// For each position in the sample, the least rank that holds, or `NEVER`.
    pub ranks: Vec<usize>,
    /// The positions, by rank.
    pub order: Vec<usize>,
}

impl Profile {
    pub fn new(ranks: Vec<usize>) -> Self {
        Self {
            order: radix_order(&ranks),
            ranks,
        }
    }
}

/// A template that is ready to be asked about the sample.
pub struct SampledTemplate<'a> {
    pub space: &'a Space,
    plain: Job,
    /// For a template whose windows can hold by being cut, the same job under `whole`. It tells a
    /// request that is never answered from one that is answered late, whenever the trace ends.
    whole: Option<Job>,
}

/// A line of a grid.
#[derive(PartialEq, Eq, Hash)]
struct Line {
    space: usize,
    is_whole: bool,
    axis: usize,
    /// The line's weakest point.
    end: Vec<usize>,
}

pub struct Profiles<'a> {
    pub templates: Vec<SampledTemplate<'a>>,
    known: RwLock<FxHashMap<Line, Arc<Profile>>>,
}

/// The known profiles nearest to a line, on either side of it.
struct Neighbours {
    stronger: Option<Arc<Profile>>,
    weaker: Option<Arc<Profile>>,
}

impl Line {
    /// How many steps weaker it is than a parallel line. `None` if it is stronger on any axis.
    fn steps_past(&self, other: &Self) -> Option<usize> {
        if (self.space, self.is_whole, self.axis) != (other.space, other.is_whole, other.axis) {
            return None;
        }
        let ranks = self.end.iter().zip(&other.end);
        ranks.map(|(own, other)| own.checked_sub(*other)).sum()
    }
}

impl<'a> SampledTemplate<'a> {
    fn new(space: &'a Space, job: &Job, sample: &Sample) -> Result<Self> {
        let plain = job.subset(&sample.traces)?;
        let whole = if plain.may_search_again() {
            Some(plain.under_whole()?)
        } else {
            None
        };
        Ok(Self {
            space,
            plain,
            whole,
        })
    }

    pub fn differs_under_whole(&self) -> bool {
        self.whole.is_some()
    }

    fn profile(&self, line: &Line, neighbours: &Neighbours) -> Result<Profile> {
        let job = match &self.whole {
            Some(whole) if line.is_whole => whole,
            _ => &self.plain,
        };

        let len = job.batch.len();
        let lower = ranks_or(neighbours.weaker.as_deref(), 0, len);
        let mut ranks = ranks_or(neighbours.stronger.as_deref(), NEVER, len).into_owned();
        let unsettled: Vec<usize> = (0..len).filter(|&at| lower[at] != ranks[at]).collect();

        let found = job.map_over(&unsettled, |probe, _| {
            let rank = probe.tighten(&line.end, line.axis, Known::Nothing)?;
            Ok(rank.unwrap_or(NEVER))
        })?;
        for (position, rank) in unsettled.into_iter().zip(found) {
            ranks[position] = rank;
        }
        Ok(Profile::new(ranks))
    }
}

fn ranks_or(profile: Option<&Profile>, default: usize, len: usize) -> Cow<'_, [usize]> {
    match profile {
        Some(profile) => Cow::Borrowed(&profile.ranks),
        None => Cow::Owned(vec![default; len]),
    }
}

impl<'a> Profiles<'a> {
    /// Each space comes with the job that searches it on all traces.
    pub fn new(searches: &[(&'a Space, &Job)], sample: &Sample) -> Result<Self> {
        let mut templates = Vec::new();
        for &(space, job) in searches {
            templates.push(SampledTemplate::new(space, job, sample)?);
        }
        Ok(Self {
            templates,
            known: RwLock::default(),
        })
    }

    /// The profile along one axis, with the instance's other ranks fixed. It ignores negation.
    pub fn along(&self, instance: &Instance, axis: usize) -> Result<Arc<Profile>> {
        let template = &self.templates[instance.space];
        // A fit may run for long on known profiles alone, with no pass to notice a cancellation.
        template.plain.context().checkpoint()?;

        // Every instance on one line has the same profile, so the line's end names it.
        let mut end = instance.point.clone();
        end[axis] = template.space.axes[axis].weakest();
        let line = Line {
            space: instance.space,
            is_whole: instance.is_whole,
            axis,
            end,
        };

        // No lock is held during the search, so two threads may both find one profile.
        let neighbours = {
            let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
            if let Some(profile) = known.get(&line) {
                return Ok(profile.clone());
            }
            Neighbours {
                stronger: nearest(&known, |other| line.steps_past(other)),
                weaker: nearest(&known, |other| other.steps_past(&line)),
            }
        };

        let profile = Arc::new(template.profile(&line, &neighbours)?);
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        known.insert(line, profile.clone());
        Ok(profile)
    }
}

fn nearest(
    known: &FxHashMap<Line, Arc<Profile>>,
    distance: impl Fn(&Line) -> Option<usize>,
) -> Option<Arc<Profile>> {
    let candidates = known.iter();
    let candidates = candidates.filter_map(|(line, profile)| Some((distance(line)?, profile)));
    let (_, profile) = candidates.min_by_key(|(distance, _)| *distance)?;
    Some(profile.clone())
}

/// The positions by rank, sorted a byte at a time. Most grids need two passes.
fn radix_order(ranks: &[usize]) -> Vec<usize> {
    // `NEVER` has every bit set, so it comes last once the bytes of any other rank plus 1 are sorted.
    let keys = ranks.iter().map(|rank| rank.wrapping_add(1));
    let bits = usize::BITS - keys.fold(0, |all, key| all | key).leading_zeros();

    let mut order = Vec::from_iter(0..ranks.len());
    let mut sorted = order.clone();
    for shift in (0..bits).step_by(8) {
        let mut places = [0; 256];
        for rank in ranks {
            places[rank >> shift & 255] += 1;
        }

        let mut start = 0;
        for place in &mut places {
            let count = *place;
            *place = start;
            start += count;
        }

        for &position in &order {
            let place = &mut places[ranks[position] >> shift & 255];
            sorted[*place] = position;
            *place += 1;
        }
        std::mem::swap(&mut order, &mut sorted);
    }
    order
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::base::context::Context;
    use crate::mining::tests::{recurs, runner, traces};

    #[test]
    fn profiles_found_from_their_neighbours_agree_with_fresh_ones() {
        let context = Context::default();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut series = Vec::new();
        for _ in 0..20 {
            let len = rng.random_range(2..10);
            series.push(Vec::from_iter(
                (0..len).map(|_| rng.random_range(0.0..11.0)),
            ));
        }

        let traces = traces(&context, &series);
        let (space, job) = runner(&context).search(&traces, &recurs()).unwrap();
        let sample = Sample::stratified(&[Vec::from_iter(0..series.len())], &[]);
        let profiles = Profiles::new(&[(&space, &job)], &sample).unwrap();
        assert!(profiles.templates[0].differs_under_whole());

        for _ in 0..80 {
            let weakest = space.weakest().into_iter();
            let point = weakest.map(|last| rng.random_range(0..=last)).collect();
            let instance = Instance {
                is_whole: rng.random(),
                ..Instance::new(0, point)
            };
            let axis = rng.random_range(0..2);

            let fresh = Profiles::new(&[(&space, &job)], &sample).unwrap();
            let expected = fresh.along(&instance, axis).unwrap();
            let found = profiles.along(&instance, axis).unwrap();
            assert_eq!(found.ranks, expected.ranks);
        }
    }

    #[test]
    fn the_radix_order_is_that_of_a_stable_sort() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for greatest in [0, 1, 254, 255, 256, 65_535, 1 << 40] {
            let mut ranks = vec![NEVER, greatest, NEVER];
            ranks.extend((0..50).map(|_| rng.random_range(0..=greatest)));

            let mut expected = Vec::from_iter(0..ranks.len());
            expected.sort_by_key(|&position| ranks[position]);
            assert_eq!(radix_order(&ranks), expected);
        }
    }
}

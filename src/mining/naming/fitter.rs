//! Finds the description of a group: a conjunction, or else a disjunction if that does better.
//!
//! A group of several behaviours has no short conjunction, but the other traces may have one.
//!
//! ```text
//! greatest x      1     2     5     6     9
//! member?         yes   yes   no    no    yes
//!
//! the others      below(c: 8) and not below(c: 4)
//! the group       not below(c: 8) or below(c: 4)
//! ```

use super::ascent::{Conjunction, fit_conjunction, objective, seeds};
use super::description::{Description, Instance};
use super::profiles::Profiles;
use super::sample::{Sample, Target};
use crate::base::diagnostic::Result;
use crate::engine::job::Job;
use crate::engine::search::Space;

#[derive(Clone, Copy)]
pub struct FitOptions {
    pub max_instances: usize,
    /// A conjunction with this F1 is taken, and no disjunction is tried.
    pub sufficient_f1: f64,
}

/// Describes groups of one set of traces. What it learns for one group serves the next.
pub struct Fitter<'a> {
    sample: Sample,
    profiles: Profiles<'a>,
    options: FitOptions,
}

impl<'a> Fitter<'a> {
    /// Each space comes with the job that searches it on all traces.
    pub fn new(
        searches: &[(&'a Space, &Job)],
        sample: Sample,
        options: FitOptions,
    ) -> Result<Self> {
        // Every fit starts from these, and fits that run side by side would each find them.
        let profiles = Profiles::new(searches, &sample)?;
        for seed in seeds(&profiles, &[]) {
            for axis in 0..seed.point.len() {
                profiles.along(&seed, axis)?;
            }
        }

        Ok(Self {
            profiles,
            sample,
            options,
        })
    }

    /// `start` is a conjunction that is thought to be near the best. It may be empty.
    pub fn describe(
        &self,
        is_member: impl Fn(usize) -> bool,
        start: &[Instance],
    ) -> Result<Description> {
        let max_instances = self.options.max_instances;

        let members = Target::new(&self.sample, &is_member);
        let of_members = fit_conjunction(&self.profiles, &members, start, max_instances)?;
        if of_members.f1 >= self.options.sufficient_f1 {
            return Ok(of_members.into_description());
        }

        let others = Target::new(&self.sample, |trace| !is_member(trace));
        let of_others = fit_conjunction(&self.profiles, &others, &[], max_instances)?;

        // F1 is not symmetric, so the negation is scored anew against the members.
        let f1 = f1_of_negation(&of_others, &members);
        if objective(f1, of_others.len()) > of_members.objective() {
            Ok(of_others.into_description().negation())
        } else {
            Ok(of_members.into_description())
        }
    }
}

fn f1_of_negation(conjunction: &Conjunction, target: &Target) -> f64 {
    let accepted = conjunction.accepted(target);
    let rejected: Vec<bool> = accepted.into_iter().map(|accepted| !accepted).collect();
    target.f1(target.tally(&rejected))
}

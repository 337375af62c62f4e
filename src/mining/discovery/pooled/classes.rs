//! Describes known classes by instances of a pool's templates.
//!
//! Each class is fitted against all the others, with every template at once. `naming/ascent.rs` has
//! the method.

use super::pool::Pool;
use crate::base::diagnostic::{Result, Span};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::engine::search::Space;
use crate::mining::clusterers::groups_of;
use crate::mining::naming::{Description, FitOptions, Fitter, Sample};

pub struct Described {
    /// One for each class.
    pub descriptions: Vec<Description>,
    /// The templates that those use, in the order of their first use.
    pub spaces: Vec<Space>,
}

/// `labels` has the class of each trace. Every class up to the greatest has a trace.
pub fn describe_classes(
    runner: Runner,
    traces: &Traces,
    labels: &[usize],
    pool: &Pool,
    max_instances: usize,
    span: Span,
) -> Result<Described> {
    let prepared = pool.prepare(runner, traces, span, || {})?;
    let searches = Vec::from_iter(prepared.iter().map(|each| (&each.space, &each.job)));

    // Accuracy matters more here than in naming clusters, so only a perfect conjunction stops the
    // search.
    let options = FitOptions {
        max_instances,
        sufficient_f1: 1.0,
    };
    let groups = groups_of(labels);
    let fitter = Fitter::new(&searches, Sample::stratified(&groups, &[]), options)?;

    let mut descriptions = Vec::new();
    for class in 0..groups.len() {
        descriptions.push(fitter.describe(|trace| labels[trace] == class, &[])?);
    }

    let used = renumber_spaces(&mut descriptions);
    Ok(Described {
        descriptions,
        spaces: used.iter().map(|&it| prepared[it].space.clone()).collect(),
    })
}

/// Numbers the spaces by their first use, and gives the old number of each.
fn renumber_spaces(descriptions: &mut [Description]) -> Vec<usize> {
    let mut used: Vec<usize> = Vec::new();
    for instance in descriptions.iter_mut().flat_map(|it| &mut it.instances) {
        let known = used.iter().position(|&space| space == instance.space);
        if known.is_none() {
            used.push(instance.space);
        }
        instance.space = known.unwrap_or(used.len() - 1);
    }
    used
}

//! A short formula for each known class, measured on traces that the fit never saw.

use std::collections::HashSet;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::clusters::{Clusters, Named};
use super::coordinates::grouped;
use super::pool::prepare;
use super::subjects::Subjects;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::batch::Traces;
use crate::engine::job::Context;
use crate::engine::search::Space;
use crate::logic::Template;
use crate::mining::describe::{Fitter, Scores};

pub struct Learning {
    /// The most template instances in a formula.
    pub instances: usize,
    /// The share of each class that is held out.
    pub holdout: f64,
    pub seed: u64,
}

impl Learning {
    /// The traces to fit and those held out. Windows of one trace stay together, since they overlap.
    fn divide(&self, traces: &Traces, groups: &[Vec<usize>]) -> (Vec<usize>, Vec<usize>) {
        let (mut random, mut held_out) =
            (Xoshiro256PlusPlus::seed_from_u64(self.seed), HashSet::new());
        for group in groups {
            let mut sources: Vec<usize> = group.iter().map(|trace| traces.source(*trace)).collect();
            sources.dedup();
            sources.shuffle(&mut random);
            let count = ((sources.len() as f64 * self.holdout).round() as usize)
                .max(1)
                .min(sources.len() - 1);
            held_out.extend(sources.into_iter().take(count));
        }
        (0..traces.len()).partition(|trace| !held_out.contains(&traces.source(*trace)))
    }

    pub fn run(
        &self,
        context: Context,
        traces: &Traces,
        pool: &[Template],
        span: Span,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<Clusters> {
        let subjects = Subjects::Traces(traces.clone());
        let (names, classes) = subjects.classes(traces.len(), span)?;
        let mut clusters = Clusters::new(subjects, grouped(&classes));
        let (fitted, held_out) = self.divide(traces, &clusters.groups);
        if names.len() < 2 || held_out.is_empty() {
            return Err(Diagnostic::error(
                span,
                "learning needs two classes or more, and two traces or more in one of them",
            ));
        }
        let labels = clusters.labels();
        let [(training, answers), (testing, truths)] = [fitted, held_out].map(|part| {
            (
                traces.subset(part.iter().copied()),
                part.iter()
                    .map(|trace| labels[*trace])
                    .collect::<Vec<usize>>(),
            )
        });
        let (mut done, total) = (0, pool.len() * (1 + names.len()));
        let mut advance = |steps: usize| {
            done += steps;
            progress(done, total);
        };
        let searches = prepare(context, &training, pool, span, || advance(1))?;
        let spaces: Vec<Space> = searches.iter().map(|(space, _)| space.clone()).collect();
        let mut fitter = Fitter::new(
            searches.iter().map(|(space, job)| (space, job)).collect(),
            &grouped(&answers),
            &[],
        )?;
        for class in 0..names.len() {
            let description =
                fitter.describe(|trace| answers[trace] == class, &[], self.instances, 1.0);
            let accepted = context.verdicts(&testing, &description.formula(&spaces))?;
            let scores = Scores::measure(
                accepted
                    .into_iter()
                    .zip(truths.iter().map(|label| *label == class)),
            );
            clusters.formulas.push(Named {
                description,
                scores,
            });
            advance(pool.len());
        }
        clusters.learned = Some((
            clusters
                .groups
                .iter()
                .map(|group| names[classes[group[0]]].clone())
                .collect(),
            testing.len(),
        ));
        clusters.keep_spaces(&spaces);
        Ok(clusters)
    }
}

impl Clusters {
    /// Keeps those of a pool's spaces that the formulas use.
    fn keep_spaces(&mut self, spaces: &[Space]) {
        let mut used: Vec<usize> = Vec::new();
        for instance in self
            .formulas
            .iter_mut()
            .flat_map(|named| &mut named.description.instances)
        {
            if !used.contains(&instance.space) {
                used.push(instance.space);
            }
            instance.space = used
                .iter()
                .take_while(|space| **space != instance.space)
                .count();
        }
        self.spaces = used.iter().map(|space| spaces[*space].clone()).collect();
        self.prefixes = self
            .spaces
            .iter()
            .map(|space| format!("{}.", space.partial_call()))
            .collect();
    }
}

//! The two ways to learn an equilibrium against each other, and against distributions that are known.

use super::atlas::equilibrium;
use super::split::Split;
use super::walk::{Unlearned, Walk};
use super::{listing, sampling};
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::logic::{CoreTerm, Function};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Amount, Model, Reaction, Role, Species};

/// Its rate is `k` times the count of each reactant.
fn reaction(reactants: &[usize], products: &[usize], k: f64) -> Reaction {
    let span = Span::default();
    let mut rate = CoreTerm::number(k, span);
    for species in reactants {
        rate = rate.binary(Function::Multiply, &CoreTerm::input(*species, span));
    }

    let [reactants, products] = [reactants, products].map(|side| {
        let amounts = side.iter().map(|species| Amount {
            species: *species,
            coefficient: 1,
        });
        amounts.collect::<Vec<_>>()
    });
    Reaction::of_species(String::new(), &reactants, &products, rate, span)
}

/// Some fast reactions among four species, and a slow one whose rate is the count of the first.
fn split(mut reactions: Vec<Reaction>) -> Split {
    let fast: Vec<usize> = (0..reactions.len()).collect();
    reactions.push(reaction(&[0], &[], 1.0));

    let model = Model {
        species: vec![Species::hidden(Role::Count, Span::default()); 4],
        reactions,
        ..Model::default()
    };
    Split::new(&model, &fast)
}

fn walk<'a>(context: &'a Context, split: &'a Split, counts: &'a [f64]) -> Walk<'a> {
    let start = Valuation {
        parameters: &[],
        counts,
    };
    Walk::new(context, &split.groups[0], start)
}

#[test]
fn births_and_deaths_settle_at_a_poisson_law_whose_memory_is_a_lifetime() {
    let context = Context::default();
    for mean in [0.01, 3.0, 2000.0] {
        let split = split(vec![
            reaction(&[], &[0], 4.0 * mean),
            reaction(&[0], &[], 4.0),
        ]);
        let learned = equilibrium(&mut walk(&context, &split, &[0.0; 4]), 0.01).unwrap();

        let factor = &learned.factors[0];
        assert!((factor.mean / mean - 1.0).abs() < 1e-7, "{}", factor.mean);
        assert!((factor.memory - 0.25).abs() < 1e-6, "{}", factor.memory);
        assert!((learned.activity / (8.0 * mean) - 1.0).abs() < 1e-7);
    }
}

#[test]
fn listing_and_sampling_agree() {
    let context = Context::default();
    for round in 0..12 {
        let mut stream = Stream::new(5, round);
        let rates = [(); 5].map(|()| 0.3 + 2.0 * stream.uniform());
        let counts = [3.0 + round as f64, 6.0, 0.0, 0.0];

        // A cycle, which has no detailed balance.
        let split = split(vec![
            reaction(&[0, 1], &[2], rates[0] / 4.0),
            reaction(&[2], &[0, 1], rates[1]),
            reaction(&[2], &[1, 3], rates[2]),
            reaction(&[3], &[0], rates[3]),
            reaction(&[0], &[3], rates[4]),
        ]);
        let listed = listing::solve(&mut walk(&context, &split, &counts));
        let sampled = sampling::estimate(&mut walk(&context, &split, &counts), 0.01);

        let listed = &listed.unwrap().unwrap().factors[0];
        let sampled = &sampled.unwrap().factors[0];
        assert!(
            (sampled.mean / listed.mean - 1.0).abs() < 0.04,
            "round {round}"
        );
        assert!(
            (0.4..2.0).contains(&(sampled.memory / listed.memory)),
            "round {round}"
        );
    }
}

#[test]
fn reactions_that_can_die_out_have_no_equilibrium() {
    let split = split(vec![
        reaction(&[0, 1], &[0, 0], 1.0),
        reaction(&[0, 1], &[1, 1], 1.0),
    ]);

    let context = Context::default();
    let counts = [200.0, 200.0, 0.0, 0.0];
    let learned = equilibrium(&mut walk(&context, &split, &counts), 0.01);
    assert_eq!(learned.err(), Some(Unlearned::NoReturn));
}

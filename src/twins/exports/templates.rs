//! A template's export: at a point of its grid, and as a projection.

use std::sync::Arc;

use super::compiled::Compiled;
use super::inputs::with_resampling;
use super::rows::{Rows, Times};
use super::terms::named;
use crate::base::diagnostic::Span;
use crate::engine::export::{Cells, Status};
use crate::engine::search::{Ranking, Space};
use crate::logic::{Formula, Order, Search};
use crate::mining::Projection;
use crate::ship::Exportable;
use crate::twins::cases;
use crate::twins::random::Random;
use crate::twins::searches::{space, space_of};

/// The values of `fit`, as the header has them.
const TIGHT: i32 = 0;
const NEVER: i32 = 1;
const ALWAYS: i32 = 2;

#[test]
fn templates_export_their_projections() {
    for mut random in cases(150) {
        if let Some(space) = space(&mut random) {
            agree(random, &space);
        }
    }
}

#[test]
fn templates_on_lines_export_their_projections() {
    for mut random in cases(60) {
        random.linear_signals = 1 + random.below(2);
        let Some(space) = space(&mut random) else {
            continue;
        };

        let body = named(space.template.body());
        let search = search(&mut random, &space, &body);
        let compiled = Compiled::new(&Exportable::Search(search.clone()), Cells::Full);
        for _ in 0..4 {
            let rows = Rows::new(&mut random, 12, Times::Distinct);
            let case = format!("{}, by {:?}", rows.case(&random, &body), search.order);
            check_projection(&rows, &search, &compiled, &case);
        }
    }
}

#[test]
fn points_that_owe_their_place_to_the_end_are_searched_again() {
    let mut searched_again = 0;
    for mut random in cases(200) {
        if let Some(space) = space_of(&mut random, Random::nested_windows) {
            searched_again += agree(random, &space);
        }
    }
    assert!(searched_again > 15, "only {searched_again}");
}

/// Gives the number of traces that were searched again under `whole`.
fn agree(mut random: Random, space: &Space) -> usize {
    let body = with_resampling(&mut random, space.template.body());
    let search = search(&mut random, space, &body);
    let compiled = Compiled::new(&Exportable::Search(search.clone()), Cells::Full);

    let mut searched_again = 0;
    for _ in 0..4 {
        let rows = Rows::new(&mut random, 12, Times::Distinct);
        let case = format!("{}, by {:?}", rows.case(&random, &body), search.order);

        let ranks = space.axes.iter().map(|axis| random.below(axis.grid.len()));
        let point = space.values(&ranks.collect::<Vec<_>>());
        let expected = rows.answer(&search.template.instance(&point));
        let found = compiled.answer(&rows, &point);
        assert_eq!(found, expected, "at {point:?}, {case}");

        if compiled.has_stream() {
            let outcome = compiled.stream(&rows, &point, compiled.coarsest_tick());
            let found = outcome.map(|streamed| streamed.answer);
            assert_eq!(found, expected, "streamed at {point:?}, {case}");
        }

        searched_again += usize::from(check_projection(&rows, &search, &compiled, &case));
    }
    searched_again
}

fn search(random: &mut Random, space: &Space, body: &Formula) -> Search {
    Search {
        template: space.template.with_body(body.clone()).into(),
        order: random_order(random, space),
        alias: None,
        span: Span::default(),
    }
}

fn random_order(random: &mut Random, space: &Space) -> Order {
    let axes = space.axes.iter();
    let mut names: Vec<_> = axes
        .map(|axis| (axis.name.clone(), Span::default()))
        .collect();
    names.rotate_left(random.below(space.axes.len()));

    let weighted = if random.below(2) == 0 { names.len() } else { 0 };
    let weights = (0..weighted).map(|_| random.pick(&[0.2, 1.0, 3.0]));
    Order {
        names,
        weights: weights.collect(),
    }
}

/// Gives whether the trace was searched again.
fn check_projection(rows: &Rows, search: &Search, compiled: &Compiled, case: &str) -> bool {
    let found = compiled
        .loaded
        .project(&rows.times, &compiled.columns(rows));
    let runner = rows.runner(search.template.body());

    // What a script refuses as NaN, the export must refuse too.
    let Ok((space, job)) = runner.search(&rows.traces, &search.template) else {
        assert_eq!(found, Err(Status::Undefined), "{case}");
        return false;
    };

    let found = found.unwrap();
    let job = Arc::new(job);
    let projection = Projection::new(space.clone(), job.clone(), &search.order, search.span);
    let projection = projection.unwrap();

    if let Some(ranks) = projection.found(0) {
        let is_strongest = ranks.iter().all(|rank| *rank == 0);
        let fit = if is_strongest { ALWAYS } else { TIGHT };
        assert_eq!(found.first, fit, "{case}");
        assert_eq!(found.second, space.values(ranks), "{case}");
    } else {
        assert_eq!(found.first, NEVER, "{case}");
        assert!(found.second.iter().all(|value| value.is_nan()), "{case}");
    }

    // A second search shows as a point that is not the one that the first finds.
    let ranking = Ranking::new(&space, &search.order).unwrap();
    let first = job.map(|probe, _| {
        let mut ranks = space.weakest();
        let outcome = ranking.project(probe, &space.axes, &mut ranks, 10_000)?;
        assert_eq!(outcome, Ok(()));
        Ok(ranks)
    });
    first.unwrap()[0] != projection.point(0)
}

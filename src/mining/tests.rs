//! Tests of the typed functions, with no script.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::projection::Verdicts;
use super::*;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::batch::Traces;
use crate::data::traces::{Dataset, TraceSlices};
use crate::engine::job::{Engine, Runner};
use crate::engine::search::Oracle;
use crate::logic::{
    Direction, Formula, FormulaKind, Interpolation, Interval, Openness, Order, Parameter,
    Quantifier, Range, Relation, Search, Signal, Sort, Template, Term, Window,
};

const SPAN: Span = Span {
    file: 0,
    start: 0,
    end: 0,
};

pub(super) fn runner(context: &Context) -> Runner<'_> {
    Runner::new(context, Engine::Interp)
}

/// Traces of one signal `x`, sampled at 0, 1, 2 and so on. Those that peak above 5 are `high`.
pub(super) fn traces(context: &Context, series: &[Vec<f64>]) -> Traces {
    let longest = series.iter().map(Vec::len).max().unwrap();
    let times = Vec::from_iter((0..longest).map(|time| time as f64));
    let names = Vec::from_iter((0..series.len()).map(|index| index.to_string()));
    let columns = Vec::from_iter(series.iter().map(|values| [("x", values.as_slice())]));

    let slices = series.iter().enumerate().map(|(index, values)| {
        let is_high = values.iter().any(|&value| value > 5.0);
        TraceSlices {
            name: &names[index],
            label: Some(if is_high { "high" } else { "low" }),
            times: &times[..values.len()],
            columns: &columns[index],
        }
    });
    let dataset = Dataset::from_slices(context, "test", &Vec::from_iter(slices), None);
    Traces::new(dataset.unwrap(), Default::default())
}

/// Six traces that peak just below 1 or 2, and then four that peak just below 8 or 9.
fn two_kinds(context: &Context) -> Traces {
    let peaks = [0.5, 1.5, 0.5, 1.5, 0.5, 1.5, 7.5, 8.5, 7.5, 8.5];
    traces(context, &peaks.map(|peak| vec![0.0, peak, 0.0]))
}

fn x() -> NamedTerm {
    let signal = Signal {
        name: "x".into(),
        boolean: false,
        column_name: "x".into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    NamedTerm {
        name: "x".into(),
        term: Term::signal(signal, SPAN),
    }
}

/// A parameter with the whole values from 0 to `high`.
fn parameter(name: &str, high: f64) -> Parameter {
    Parameter {
        name: name.into(),
        sort: Sort::Number,
        declared: None,
        range: Range {
            ends: Some((0.0, high)),
            step: Some(1.0),
            ..Range::default()
        },
        span: SPAN,
    }
}

/// `G[0, until] (x < c)`, where `c` is parameter 0.
fn always_below(until: Term) -> Formula {
    let operand = Term::parameter(0, SPAN).compare(Relation::Greater, &x().term);
    always(until, operand)
}

fn always(until: Term, operand: Formula) -> Formula {
    let window = Window {
        quantifier: Quantifier::ForAll,
        direction: Direction::Future,
        interval: Interval {
            low: Term::number(0.0, SPAN),
            high: until,
            open: Openness::default(),
        },
        operand,
    };
    Formula::new(FormulaKind::Window(window), SPAN)
}

fn below() -> Template {
    let body = always_below(Term::number(f64::INFINITY, SPAN));
    Template::new("below", vec![parameter("c", 10.0)], body)
}

fn below_until() -> Template {
    let parameters = vec![parameter("c", 10.0), parameter("t", 7.0)];
    let body = always_below(Term::parameter(1, SPAN));
    Template::new("below_until", parameters, body)
}

/// `G F[0, t] (x >= c)`, whose last windows are cut.
pub(super) fn recurs() -> Template {
    let parameters = vec![parameter("c", 10.0), parameter("t", 7.0)];
    let reaches = always_below(Term::parameter(1, SPAN)).negation();
    let body = always(Term::number(f64::INFINITY, SPAN), reaches);
    Template::new("recurs", parameters, body)
}

fn search(template: Template) -> Search {
    Search {
        template: Arc::new(template),
        order: Order::default(),
        alias: None,
        span: SPAN,
    }
}

fn two_clusters(runner: Runner, traces: &Traces) -> Result<Clusters> {
    let points = Arc::new(project(runner, traces, &[&search(below())])?);
    let method = Method::KMeans(KMeans::new(2));
    cluster(runner, points, &method, Scaling::MinMax, SPAN)
}

#[test]
fn results_can_be_shared_between_threads() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Points, Fronts, Tightest, Moments)>();
    is_shareable::<(
        Clusters,
        Representatives,
        Candidates,
        Anomalies,
        Predictions,
    )>();
}

#[test]
fn searches_give_numbers() {
    let context = Context::default();
    let traces = traces(&context, &[vec![0.4, 0.0], vec![0.0, 2.7], vec![11.0, 0.0]]);
    let search = search(below());

    let points = project(runner(&context), &traces, &[&search]).unwrap();
    assert_eq!(points.projections[0].value(0, 0), 1.0);
    assert_eq!(points.projections[0].value(1, 0), 3.0);
    assert!(points.projections[0].value(2, 0).is_nan());

    let each = boundary(runner(&context), &traces, &search).unwrap();
    assert_eq!(each.fronts, [vec![vec![1]], vec![vec![3]], vec![]]);

    let in_range = traces.subset(0..2);
    let shared = domain(runner(&context), &in_range, &search).unwrap();
    assert_eq!(shared.fronts, [[[3]]]);

    let requirement = tightest(runner(&context), &in_range, &search).unwrap();
    assert_eq!(requirement.point, Some(vec![3]));
}

#[test]
fn clusters_give_labels_and_formulas() {
    let context = Context::default();
    let traces = two_kinds(&context);
    let clusters = two_clusters(runner(&context), &traces).unwrap();
    assert_eq!(clusters.labels(), [0, 0, 0, 0, 0, 0, 1, 1, 1, 1]);

    // Any c from 2 to 7 parts the two kinds, and 5 is the roundest.
    for (cluster, text) in ["below(c: 5)", "not below(c: 5)"].into_iter().enumerate() {
        let fitted = clusters.formula(cluster, Shape::Fitted, SPAN).unwrap();
        assert_eq!(fitted.text, text);
        assert_eq!(clusters.formulas[cluster].scores.f1(), 1.0);
    }

    let matches = clusters.matches(runner(&context), &traces, Shape::Fitted, SPAN);
    assert_eq!(matches.unwrap().concat(), clusters.labels());
}

#[test]
fn a_cluster_that_does_not_exist_is_an_error() {
    let context = Context::default();
    let clusters = two_clusters(runner(&context), &two_kinds(&context)).unwrap();
    let method = Method::KMeans(KMeans::new(2));

    let mut errors = vec![
        clusters.members(2, SPAN).err(),
        clusters.split(runner(&context), 2, &method, SPAN).err(),
    ];
    errors.extend(Shape::ALL.map(|shape| clusters.formula(2, shape, SPAN).err()));
    for error in errors {
        assert!(error.unwrap().message.starts_with("there is no cluster 2"));
    }
}

#[test]
fn a_search_with_no_meaning_is_an_error() {
    let context = Context::default();
    let traces = two_kinds(&context);

    let without_parameters = Template::of_formula(&Formula::truth(true, SPAN));
    // Raising `c` helps one side of this conjunction and harms the other.
    let mixed = below().with_body(below().body().and(&below().body().not()));
    let mut misnamed = search(below());
    misnamed.order.names.push(("d".into(), SPAN));

    for (search, fault) in [
        (search(without_parameters), "from 1 to 16 parameters"),
        (search(mixed), "not monotone in `c`"),
        (misnamed, "no parameter `d`"),
    ] {
        let error = project(runner(&context), &traces, &[&search]).err();
        assert!(error.unwrap().message.contains(fault), "{fault}");
    }
}

#[test]
fn inferred_verdicts_agree_with_monitoring() {
    let context = Context::default();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);

    // More than 64 points, so that they fill more than one word.
    let grid: Vec<[usize; 2]> = (0..11 * 8).map(|index| [index / 8, index % 8]).collect();
    let asked: Vec<&[usize]> = grid.iter().map(|point| point.as_slice()).collect();

    for case in 0..6 {
        let mut series: Vec<Vec<f64>> = Vec::new();
        for _ in 0..8 {
            let len = rng.random_range(2..10);
            series.push((0..len).map(|_| rng.random_range(-2.0..12.0)).collect());
        }

        // The order is as declared, the other way round, or weighted.
        let mut search = search(below_until());
        if case % 3 > 0 {
            search.order.names = vec![("t".into(), SPAN), ("c".into(), SPAN)];
        }
        if case % 3 == 2 {
            search.order.weights = vec![2.0, 1.0];
        }

        let points = project(runner(&context), &traces(&context, &series), &[&search]).unwrap();
        let projection = &points.projections[0];
        let inferred = Verdicts::new(projection, &asked).unwrap();
        for (index, point) in asked.iter().enumerate() {
            let monitored = projection.job.map(|probe, _| Ok(probe.holds(point)?));
            assert_eq!(Vec::from_iter(inferred.at(index)), monitored.unwrap());
        }
    }
}

#[test]
fn a_pool_finds_the_two_kinds() {
    let context = Context::default();
    let runner = runner(&context);
    let traces = two_kinds(&context);

    let options = DiscoverOptions {
        k: Some(2),
        seed: 0,
        pool: vec![below()],
    };
    let candidates = discover(runner, &traces, &[x()], &options, SPAN, &mut |_, _| {}).unwrap();
    let best = &candidates.ranked[0];
    assert_eq!(best.text, "below");
    assert_eq!(best.clusters.groups[1], [6, 7, 8, 9]);

    let options = LearnOptions {
        pool: vec![below()],
        ..LearnOptions::default()
    };
    let learned = learn(runner, &traces, &[x()], &options, SPAN, &mut |_, _| {}).unwrap();
    assert_eq!(learned.class_name(1), Some("high"));
    assert_eq!(learned.formulas[1].scores.accuracy, 1.0);
}

/// Cancels some work at each of its reports of progress in turn, and expects it to stop.
#[track_caller]
fn assert_stops<T>(context: &Context, work: impl Fn(&mut dyn FnMut(usize, usize)) -> Result<T>) {
    let mut before_the_end = 0;
    let mut last = 0;
    work(&mut |done, _| {
        assert!(done >= last);
        last = done;
        before_the_end += usize::from(done < 80);
    })
    .unwrap();
    assert!(before_the_end > 0 && last == 100);

    for last_report in 1..=before_the_end {
        let mut reports = 0;
        let result = work(&mut |_, _| {
            reports += 1;
            if reports == last_report {
                context.cancel();
            }
        });
        let cancelled = Some(Diagnostic::from(Cancelled));
        assert_eq!(result.err(), cancelled, "at report {last_report}");
        context.resume();
    }
}

/// A pool passes over whatever fails, so a cancellation could be lost at any of its stages.
#[test]
fn discovery_reports_progress_and_stops_wherever_it_is_cancelled() {
    let context = Context::default();
    let runner = runner(&context);
    let traces = two_kinds(&context);
    let signals = [x()];

    for pool in [vec![], vec![below()]] {
        let options = DiscoverOptions {
            pool: pool.clone(),
            ..DiscoverOptions::default()
        };
        assert_stops(&context, |report| {
            discover(runner, &traces, &signals, &options, SPAN, report)
        });

        let options = LearnOptions {
            pool,
            ..LearnOptions::default()
        };
        assert_stops(&context, |report| {
            learn(runner, &traces, &signals, &options, SPAN, report)
        });
    }
    assert_stops(&context, |report| {
        anomalies(runner, &traces, &signals, SPAN, report)
    });
}

#[test]
fn moments_follow_the_traces_that_last() {
    let context = Context::default();
    let traces = traces(&context, &[vec![1.0, 2.0, 3.0], vec![3.0, 6.0]]);

    let found = moments(runner(&context), &traces, &[x()], None, SPAN).unwrap();
    assert_eq!(found.times, [0.0, 1.0, 2.0]);
    assert_eq!(found.counts, [2, 2, 1]);
    assert_eq!(found.terms[0].means, [2.0, 4.0, 3.0]);
}

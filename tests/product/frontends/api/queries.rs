//! Loading, clustering, streaming and running scripts.

use stlc::{ErrorKind, Formula, Load, Method, Term, Trace};

use super::{runs, session, wave};
use crate::project::Project;

#[path = "../../../../examples/embed.rs"]
#[expect(dead_code, reason = "its `main` is not called here")]
mod embed;

#[test]
fn the_example_tells_worn_valves_from_sound_ones() {
    let mut printed = Vec::new();
    embed::run(&mut printed).unwrap();
    insta::assert_snapshot!(String::from_utf8(printed).unwrap(), @r"
    G[4, inf] abs(flow - 1) < 0.05 holds for 20 of 30
    the first three overshoot by [0.63, 0.05, 0.05]
    20 valves: G flow - 1 <= 0.3
    10 valves: not G flow - 1 <= 0.3
    the new valve is unusual, as is certain at t = 1.2
    ");
}

#[test]
fn a_file_loads_with_its_options_and_is_never_written_over() {
    let rows = "car,ms,x,kind\na,0,1,slow\na,500,3,slow\nb,0,2,fast\nb,500,9,fast\n";
    let project = Project::new(&[
        ("runs.csv", rows),
        ("over.stlc", "save(monitor(runs, x > 0), \"runs.csv\")"),
    ]);
    let mut session = session();

    let file = Load::new(project.path("runs.csv")).id("car").label("kind");
    let runs = session.load(&file.clone().time("ms").time_scale(0.001));
    let runs = runs.unwrap();
    assert_eq!(runs.names(), ["a", "b"]);

    let soon = session.formula("F[0, 0.5] x > 4").unwrap();
    let verdicts = session.monitor(&runs, &soon).unwrap();
    assert_eq!(
        [verdicts[0].robustness, verdicts[1].robustness],
        [-1.0, 5.0]
    );

    session.define("runs", &runs).unwrap();
    let error = session.run_file(project.path("over.stlc")).unwrap_err();
    assert!(error.message().contains("loaded as data"), "{error}");
    assert_eq!(project.read("runs.csv"), rows);

    let bad = [
        (Load::new(project.path("none.csv")), "none.csv"),
        (file.clone().time("hour"), "hour"),
        (file.clone().dt(f64::NAN), "`dt`"),
        (file.clone().time("ms").time_scale(0.0), "`time_scale`"),
        (file.time("ms").max_gap(-1.0), "`max_gap`"),
    ];
    for (load, cause) in bad {
        let error = session.load(&load).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn bad_slices_are_refused_by_their_traces_name() {
    let mut session = session();
    let cases = [
        Trace::new("bad", &[]),
        Trace::new("bad", &[1.0, 0.0]),
        Trace::new("bad", &[0.0, f64::NAN]),
        Trace::new("bad", &[0.0, 1.0]).signal("x", &[1.0]),
    ];

    for trace in cases {
        let error = session.load_slices(&[trace], None).unwrap_err();
        assert!(error.message().contains("trace `bad`"), "{error}");
    }
    assert!(session.load_slices(&[], None).is_err());
}

#[test]
fn each_method_clusters_as_it_does_in_a_script() {
    let mut session = session();
    let runs = runs(&mut session);
    session.run("template peak(a) = F x > a").unwrap();
    let peak = session.template("peak").unwrap();
    let points = session.project(&runs, &peak).unwrap();
    session.define("points", &points).unwrap();

    let methods = [
        (Method::gmm(None), "gmm()"),
        (Method::gmm(Some(2)), "gmm(k: 2)"),
        (Method::kmeans(4).seed(7), "kmeans(4, seed: 7)"),
        (Method::spectral(2), "spectral(2)"),
    ];
    for (method, text) in methods {
        let clusters = session.cluster(&points, method).unwrap();
        let script = format!("labels(cluster(points, {text}))");
        let table = &session.run(&script).unwrap()[0];

        let labels = clusters.labels().into_iter().map(|label| label as f64);
        assert_eq!(Vec::from_iter(labels), table.numbers("cluster").unwrap());
    }

    assert!(session.cluster(&points, Method::kmeans(0)).is_err());
    for method in [Method::kmeans, Method::spectral] {
        if let Ok(clusters) = session.cluster(&points, method(usize::MAX)) {
            assert!(clusters.all().len() <= runs.len());
        }
    }
}

#[test]
fn a_clusters_formula_picks_out_its_members_and_reads_back() {
    let mut session = session();
    let runs = runs(&mut session);
    session.run("template peak(a) = F x > a").unwrap();
    let peak = session.template("peak").unwrap();
    let points = session.project(&runs, &peak).unwrap();
    let clusters = session.cluster(&points, Method::kmeans(2)).unwrap();

    assert_eq!(clusters.all()[0].members, [0, 2, 4, 6, 8, 10]);
    for cluster in clusters.all() {
        assert_eq!([cluster.precision, cluster.recall], [1.0, 1.0]);

        let read_back = session.formula(&cluster.formula.to_string()).unwrap();
        let verdicts = session.monitor(&runs, &read_back).unwrap();
        let accepted = (0..runs.len()).filter(|run| verdicts[*run].holds);
        assert_eq!(Vec::from_iter(accepted), cluster.members);
    }

    session.define("kinds", &clusters).unwrap();
    let tables = session.run("agreement(kinds)\nclassify(kinds, runs)");
    let tables = tables.unwrap();
    assert_eq!(tables[0].numbers("purity").unwrap(), [1.0]);
    assert_eq!(tables[1].lists("clusters").unwrap()[..2], [[0], [1]]);
}

#[test]
fn a_stream_ends_with_the_verdict_of_the_whole_trace() {
    let times: Vec<f64> = (0..40).map(|tick| f64::from(tick) / 4.0).collect();
    let x = wave(0, &times);
    let y = wave(1, &times);
    let mut session = session();
    let trace = Trace::new("all", &times).signal("x", &x).signal("y", &y);
    let whole = session.load_slices(&[trace], None).unwrap();

    for text in ["G (y > 4 -> F[0, 2] x < 0)", "F[0, 50] y - x > 9", "y > x"] {
        let formula = session.formula(text).unwrap();
        let mut stream = session.stream(&formula, None).unwrap();
        assert_eq!(stream.signals(), ["x", "y"]);

        let mut settled = Vec::new();
        for (row, time) in times.iter().enumerate() {
            stream.push(*time, &[x[row], y[row]]).unwrap();
            settled.extend_from_slice(stream.settled());
        }
        let verdict = stream.finish().unwrap();
        settled.extend_from_slice(stream.settled());

        assert_eq!(verdict, session.monitor(&whole, &formula).unwrap()[0]);
        assert_eq!(settled[0].from, 0.0);
        assert!(settled.windows(2).all(|pair| pair[0].to == pair[1].from));
    }
}

#[test]
fn a_stream_needs_a_unit_for_a_length_of_time() {
    let mut session = session();
    let formula = session.formula("F[0, 0.2 s] x > 0").unwrap();
    let error = session.stream(&formula, None).unwrap_err();
    assert!(error.message().contains("has a unit"), "{error}");
    assert!(session.stream_in(&formula, None, "weeks").is_err());

    let mut stream = session.stream_in(&formula, None, "ms").unwrap();
    for (time, x) in [(0.0, -2.0), (200.0, 1.0), (300.0, 3.0)] {
        stream.push(time, &[x]).unwrap();
    }
    assert_eq!(stream.finish().unwrap().robustness, 1.0);
}

#[test]
fn a_bad_sample_ends_a_stream_with_its_number() {
    let mut session = session();
    let formula = Term::signal("x").above(0.0).always(..);

    let samples: [(f64, &[f64]); 5] = [
        (0.5, &[1.0]),
        (f64::NAN, &[1.0]),
        (f64::INFINITY, &[1.0]),
        (2.0, &[]),
        (2.0, &[1.0, 2.0]),
    ];
    for (time, values) in samples {
        let mut stream = session.stream(&formula, None).unwrap();
        stream.push(0.0, &[1.0]).unwrap();
        stream.push(1.0, &[1.0]).unwrap();

        let error = stream.push(time, values).unwrap_err();
        assert_eq!(error.place(), Some("sample 3"));
        assert_eq!(stream.finish().unwrap_err().message(), error.message());
    }
}

#[test]
fn a_stream_refuses_what_it_cannot_do() {
    let mut session = session();
    let on = Formula::signal("on");

    assert!(session.stream(&on, Some(f64::NAN)).is_err());
    let error = session.stream(&on.eventually(..).always(..), None);
    assert!(error.unwrap_err().message().contains("with no bound"));

    let mut empty = session.stream(&on, None).unwrap();
    let error = empty.finish().unwrap_err();
    assert_eq!(error.to_string(), "`on` has had no value");

    for first in [f64::INFINITY, f64::NEG_INFINITY] {
        let mut stream = session.stream(&on, None).unwrap();
        assert!(stream.push(first, &[1.0]).is_err());
    }

    let mut ended = session.stream(&on, None).unwrap();
    ended.push(0.0, &[1.0]).unwrap();
    ended.finish().unwrap();
    assert!(ended.push(1.0, &[1.0]).is_err());

    let constant = Term::from(1.0).above(0.0);
    let mut stream = session.stream(&constant, None).unwrap();
    stream.push(0.0, &[]).unwrap();
    assert!(stream.finish().unwrap().holds);
}

#[test]
fn a_script_gives_a_table_for_each_query() {
    let mut session = session();
    runs(&mut session);
    let tall = Term::signal("x").above(3.0).eventually(..);
    session.define("tall", &tall).unwrap();
    session.define("gap", &(Term::signal("x") - 1.0)).unwrap();
    session.define("limit", 2.5).unwrap();
    session.define("name", "r1").unwrap();

    let script = "let twice = 2 * limit\ntwice\ntall\nmonitor(trace(runs, name), G gap < twice)";
    let tables = session.run(script).unwrap();
    assert_eq!(tables[0].title(), "twice");
    assert_eq!(tables[0].numbers("value").unwrap(), [5.0]);
    assert_eq!(tables[1].texts("formula").unwrap(), ["F x > 3"]);
    assert_eq!(tables[2].texts("trace").unwrap(), ["r1"]);

    let error = tables[2].numbers("robustnes").unwrap_err();
    assert_eq!(error.hint(), Some("did you mean `robustness`?"));
    let error = tables[2].numbers("holds").unwrap_err();
    assert_eq!(
        error.message(),
        "the column `holds` holds truths, not numbers"
    );

    assert_eq!(session.traces("where(runs, tall)").unwrap().len(), 6);
    assert!(session.traces("limit").is_err());
    assert!(session.define("two\nlines", 1.0).is_err());
}

#[test]
fn a_script_that_fails_reports_every_error_and_defines_nothing() {
    let mut session = session();

    let error = session.run("let a = 1\nfirst\nsecond").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused);
    assert!(
        error
            .to_string()
            .starts_with("<input 2>:2:1: `first` is not defined\nHelp: ")
    );
    assert!(error.report().contains("`second` is not defined"));

    let error = session.run("let a = 1\nassert(a > 2)").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Assertion);
    assert!(session.run("a").is_err());
    assert!(session.run_file("no such file.stlc").is_err());
}

#[test]
fn warnings_wait_to_be_taken() {
    let mut session = session();
    let runs = runs(&mut session);
    let long = Term::signal("x").below(9.0).always(..=100.0);

    for _ in 0..2 {
        assert!(session.monitor(&runs, &long).unwrap()[0].pending);
    }
    let warnings = session.take_warnings();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].starts_with("the verdict is pending for 12 traces"));
    assert!(session.take_warnings().is_empty());
}

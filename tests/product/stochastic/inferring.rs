//! `infer`, on models whose posteriors have closed forms.

use serde_json::Value;

use super::surfaces::{decay, results};
use crate::assert_has;
use crate::project::{Project, number};

/// Of 100 particles, 40 went by time 1 and 24 more by time 2.
fn observations(cells: [&str; 2]) -> String {
    let mut text = String::from("id,early,late\n");
    for id in 0..100 {
        let early = cells[usize::from(id < 40)];
        let late = cells[usize::from(id < 64)];
        text += &format!("p{id},{early},{late}\n");
    }
    text
}

#[test]
fn infer_gives_the_exact_posterior_of_dependent_formulas() {
    let project = Project::new(&[
        ("digits.csv", &observations(["0", "1"])),
        ("words.csv", &observations(["FALSE", "True"])),
    ]);
    let prior = ", priors: prior(\"k\", mean: 0.7, deviation: 0.064)";
    let queries = [("digits", ""), ("words", ""), ("digits", prior)].map(|(file, options)| {
        format!(
            "infer(decay(k in [0.05, 3]), [gone(1), gone(2)], table(\"{file}.csv\"), points: 30, runs: 1000{options})\n"
        )
    });
    let [digits, words, with_prior] = results(&project, &queries.concat()).try_into().unwrap();

    // With q = exp(-k) the likelihood is (1 - q)^64 q^96, so q = 0.6, and k has a deviation of 0.065.
    assert!(
        (number(&digits, "estimate") - 0.511).abs() < 0.02,
        "{digits}"
    );
    assert!((number(&digits, "deviation") - 0.065).abs() < 0.008);
    assert!((number(&digits, "low") - 0.399).abs() < 0.025);
    assert!((number(&digits, "high") - 0.654).abs() < 0.025);
    assert_eq!(digits, words);

    assert!((number(&with_prior, "estimate") - 0.614).abs() < 0.02);
    assert!(number(&with_prior, "deviation") < 0.055);
}

#[test]
fn infer_monitors_traces_and_warns_of_what_it_cannot_tell() {
    let mut traces = String::from("id,t,A\n");
    for id in 0..50 {
        let lifetime = if id < 20 { 0.5 } else { 2.5 };
        traces += &format!("{id},0,1\n{id},{lifetime},0\n{id},3,0\n");
    }
    let project = Project::new(&[("t.csv", &traces), ("odd.csv", "a,b\n1,0\n")]);

    let seen = "load(\"t.csv\", id: \"id\"), points: 18";
    let result = &results(
        &project,
        &format!("infer(decay(k in [0.1, 2]), gone(1), {seen})"),
    )[0];
    assert!(
        (number(result, "estimate") - 0.511).abs() < 0.05,
        "{result}"
    );

    let warnings = [
        (
            format!("infer(decay(k in [1, 2]), gone(1), {seen})"),
            "likeliest at an end",
        ),
        (
            format!("infer(decay(k in [1, 2]), G[0, 1] A < 9, {seen})"),
            "say little about `k`",
        ),
        (
            format!("infer(decay(k in [0.1, 2]), gone(1), {seen}, runs: 2)"),
            "still uncertain",
        ),
        (
            "infer(decay(k in [1, 2]), [gone(1), gone(2)], table(\"odd.csv\"), points: 6)".into(),
            "observed `true, false`",
        ),
        (
            "optimize(decay(k in [1, 2]), G[0, 1] A < 9, evaluations: 4)".into(),
            "gave the same result",
        ),
        (
            "predict(smooth(decay(k in [1, 2]), gone(1), points: 4), at: 1e300)".into(),
            "outside [1, 2]",
        ),
    ];
    for (query, warning) in warnings {
        let outcome = project.run(&decay(&query), &[]);
        assert_eq!(outcome.status, 0, "{}", outcome.err);
        assert_has!(outcome.err, warning);
    }
}

/// The count by time 1 has Poisson's law with mean k.
const ARRIVALS: &str = "model p(k = 1) {\n species X = 0\n 0 -> X @ k\n}\n";

struct Inferred {
    estimate: f64,
    deviation: f64,
    log_likelihood: f64,
    /// That the model is very unlikely to give the verdicts.
    is_warned: bool,
}

/// Infers the rate of `ARRIVALS`, up to `high`, from a table of verdicts.
fn from_verdicts(high: u32, formulas: &str, verdicts: &str) -> Inferred {
    let script = format!(
        "{ARRIVALS}infer(p(k in [0.01, {high}]), {formulas}, table(\"seen.csv\"), points: 48)"
    );
    let outcome = Project::new(&[("seen.csv", verdicts)]).run(&script, &["--json"]);

    let result: Value = serde_json::from_str(&outcome.out).unwrap();
    Inferred {
        estimate: number(&result, "estimate"),
        deviation: number(&result, "deviation"),
        log_likelihood: result["log_likelihood"].as_f64().unwrap(),
        is_warned: outcome.err.contains("very unlikely to give"),
    }
}

#[test]
fn infer_is_not_drawn_to_where_all_runs_agree() {
    let half = "a\n".to_string() + &"true\nfalse\n".repeat(100);
    let split =
        "a,b\n".to_string() + &"1,1\n".repeat(100) + &"1,0\n".repeat(5) + &"0,0\n".repeat(95);

    let narrow = from_verdicts(3, "F[0, 1] X >= 5", &half);
    assert!(narrow.estimate > 2.9, "{}", narrow.estimate);
    assert!((narrow.log_likelihood + 189.0).abs() < 12.0);
    assert!(narrow.is_warned);

    let misfit = from_verdicts(10, "[F[0, 1] X >= 3, F[0, 1] X >= 7]", &split);
    assert!((misfit.estimate - 4.9).abs() < 0.3, "{}", misfit.estimate);
    assert!(misfit.is_warned);

    let wide = from_verdicts(200, "F[0, 1] X >= 5", &half);
    assert!((wide.estimate - 4.67).abs() < 0.2, "{}", wide.estimate);
    assert!((wide.deviation - 0.2).abs() < 0.04, "{}", wide.deviation);
    assert!(!wide.is_warned);
}

#[test]
fn infer_needs_no_option_for_a_range_over_decades() {
    let project = Project::new(&[("seen.csv", &observations(["0", "1"]))]);
    for low in [0.0001, 0.0] {
        let query =
            format!("infer(decay(k in [{low}, 100]), [gone(100), gone(200)], table(\"seen.csv\"))");
        let result = &results(&project, &query)[0];
        for (name, exact) in [("estimate", 0.00511), ("low", 0.00399), ("high", 0.00654)] {
            assert!((number(result, name) - exact).abs() < 0.0004, "{result}");
        }
    }
}

/// Infers the rate of `ARRIVALS` from a file of traces. Gives the estimate, and all that was shown.
fn inferred_rate(rows: &str, formula: &str, options: &str) -> (f64, String) {
    let project = Project::new(&[("seen.csv", &format!("id,t,X\n{rows}"))]);
    let script = format!(
        "{ARRIVALS}infer(p(k in [0.2, 4]), {formula}, load(\"seen.csv\", id: \"id\"), \
         points: 18, runs: 600{options})"
    );
    let outcome = project.run(&script, &[]);
    assert_eq!(outcome.status, 0, "{}", outcome.err);

    let row = outcome
        .out
        .lines()
        .find(|line| line.starts_with("k "))
        .unwrap();
    let estimate = row.split_whitespace().nth(1).unwrap().parse().unwrap();
    (estimate, outcome.out + &outcome.err)
}

/// For each of 100 traces, the time of its first arrival at a rate of 1: the exact quantiles.
fn first_arrivals() -> impl Iterator<Item = (usize, f64)> {
    (0..100).map(|id| (id, -(1.0 - (id * 37 % 100) as f64 / 100.0 - 0.005).ln()))
}

#[test]
fn infer_samples_its_runs_as_the_traces_were_sampled() {
    let script = "model gene(koff = 0.7) {
            species Off = 1, On = 0, M = 0
            Off -> On @ 0.2
            On -> Off @ koff
            On -> On + M @ 10
            M -> 0 @ M
        }
        let seen = simulate(gene, duration: 10, runs: 600, every: 2, seed: 7)
        infer(gene(koff in [0.1, 3]), F[0, 10] M >= 10, seen, points: 18)";
    let result = &Project::new(&[]).results(script)[0];
    assert!(
        number(result, "low") < 0.7 && 0.7 < number(result, "high"),
        "{result}"
    );
    assert!(number(result, "high") < 1.0, "{result}");
}

#[test]
fn infer_follows_each_traces_own_clock_and_length() {
    let mut uneven = String::new();
    let mut with_gaps = String::new();
    let mut short = String::new();
    for (id, arrival) in first_arrivals() {
        let time = 0.2 + id as f64 / 250.0;
        let [start, early, late, last] = [0.0, time, 1.1, 1.5]
            .map(|time| format!("{id},{time},{}\n", u8::from(arrival <= time)));

        uneven += &format!("{start}{early}{late}{last}");
        with_gaps += &format!("{start}{early}{id},1,\n{late}");
        short += &format!("{start}{early}");
    }

    // Were the runs seen up to time 1, each of these would give about 0.4.
    for rows in [&uneven, &with_gaps, &short] {
        let (estimate, shown) = inferred_rate(rows, "F[0, 1] X >= 1", "");
        assert!((estimate - 1.0).abs() < 0.15, "{shown}");
        assert_has!(shown, "sampled at the times of the traces");
    }
    assert!((inferred_rate(&short, "F X >= 1", "").0 - 1.0).abs() < 0.15);
    assert!(inferred_rate(&uneven, "F[0, 1] X >= 1", ", recorded: \"events\"").0 < 0.5);
}

#[test]
fn infer_compares_a_log_of_events_with_every_event_of_its_runs() {
    let mut closed = String::new();
    let mut stopped = String::new();
    for (id, arrival) in first_arrivals() {
        let event = format!("{id},{arrival},1\n");
        closed += &match arrival < 0.5 {
            true => format!("{id},0,0\n{event}{id},0.5,1\n"),
            false => format!("{id},0,0\n{id},0.5,0\n"),
        };
        stopped += &format!("{id},0,0\n{event}");
    }

    for rows in [&closed, &stopped] {
        let (estimate, shown) = inferred_rate(rows, "F[0, 1] X >= 1", "");
        assert!((estimate - 1.0).abs() < 0.1, "{shown}");
        assert_has!(shown, "logs of every event");
    }
    assert_has!(
        inferred_rate(&stopped, "G[0, 1] X < 2", "").1,
        "passes the trace's end"
    );
    assert!(
        !inferred_rate(&closed, "G[0, 1] X < 2", "")
            .1
            .contains("passes the trace's end")
    );
}

#[test]
fn infer_does_not_cut_runs_where_sampling_stopped_because_nothing_was_left() {
    let mut rows = String::from("id,t,A\n");
    for (id, lifetime) in first_arrivals() {
        let last = ((lifetime * 4.0).ceil() as u32).min(8);
        for time in (0..=last).map(|step| f64::from(step) / 4.0) {
            rows += &format!("{id},{time},{}\n", u8::from(time < lifetime));
        }
    }
    let project = Project::new(&[("seen.csv", &rows)]);
    let query = "infer(decay(k in [0.2, 4]), gone(1), load(\"seen.csv\", id: \"id\"), points: 18)";
    let result = &results(&project, query)[0];
    assert!((number(result, "estimate") - 1.0).abs() < 0.1, "{result}");
}

fn infer_from(formulas: &str, file: &str) -> String {
    decay(&format!(
        "let early = gone(1)\nlet late = gone(2)\nlet both = [early, late]
         infer(decay(k in [0.1, 2]), {formulas}, table(\"{file}.csv\"), points: 6)"
    ))
}

/// What that prints, without the query that it echoes.
fn shown(project: &Project, formulas: &str, file: &str) -> String {
    let out = project.run(&infer_from(formulas, file), &[]).out;
    let lines = out.split_inclusive('\n');
    lines.skip_while(|line| line.starts_with('>')).collect()
}

#[test]
fn infer_matches_columns_by_name_and_says_which() {
    let rows = "0,yes,yes\n1,yes,no\n0,no,no\n";
    let project = Project::new(&[
        ("plain.csv", "a,b\n1,1\n0,1\n0,0\n"),
        ("named.csv", &format!("treated,Late,early\n{rows}")),
        ("partly.csv", "b,early\n1,1\n1,0\n0,0\n"),
    ]);

    let plain = shown(&project, "both", "plain");
    assert_has!(plain, "verdicts from `a` and `b`");
    assert_eq!(
        shown(&project, "both", "named"),
        plain.replace("`a` and `b`", "`early` and `Late`")
    );
    assert_eq!(
        shown(&project, "[early, gone(2)]", "partly"),
        plain.replace("`a`", "`early`")
    );

    assert_has!(shown(&project, "late", "named"), "verdicts from `Late`");
    assert_has!(
        project.error(&infer_from("[early, gone(2)]", "named")),
        "`treated` and `Late`"
    );
}

#[test]
fn with_two_observations_a_wide_range_does_not_inflate_the_deviation() {
    // The posterior is exp(-k) (1 - exp(-k)), whose variance is 5/4.
    let project = Project::new(&[("two.csv", "gone\ntrue\nfalse\n")]);
    let found = results(
        &project,
        "infer(decay(k in [0, 50]), gone(1), table(\"two.csv\"))",
    );
    assert!(
        (number(&found[0], "deviation") - 1.118).abs() < 0.2,
        "{}",
        found[0]
    );
}

#[test]
fn a_posterior_is_drawn_for_each_pair_and_for_each_parameter() {
    let project = Project::new(&[("some.csv", "gone\ntrue\nfalse\ntrue\ntrue\nfalse\n")]);
    let queries = "let found = infer(decay(k in [0.1, 3]), gone(t in [0.5, 2]), table(\"some.csv\"), points: 18)
        plot(found, \"p.svg\")";
    assert_eq!(project.run(&decay(queries), &[]).status, 0);
    assert_has!(
        project.read("p.svg"),
        "joint density",
        "density of k",
        "density of t"
    );
}

#[test]
fn infer_knows_a_log_of_events_that_has_doses_or_bursts() {
    for (source, options, taken_as) in [
        ("at 0 every 1: X += 5", "", "logs of every event"),
        ("0 -> X @ 3\nwhen X >= 3: X -= 3", "", "logs of every event"),
        ("at 0 every 1: X += poisson(5)", "", "logs of every event"),
        (
            "at 0 every 1: X += 5",
            ", every: 0.5",
            "sampled at the times",
        ),
    ] {
        let model = format!("model d(k = 1) {{\nspecies X = 0\nX -> 0 @ k * X\n{source}\n}}\n");
        let runs = format!("simulate(d, duration: 3, runs: 100{options})");
        for seen in [runs.as_str(), r#"load("d.csv", id: "trace")"#] {
            let script = format!(
                "{model}save({runs}, \"d.csv\")
infer(d(k in [0.2, 3]), F[0.5, 2.9] X <= 1, {seen}, points: 8, runs: 50)"
            );
            let outcome = Project::new(&[]).run(&script, &[]);
            assert_eq!(outcome.status, 0, "{}", outcome.err);
            assert_has!(outcome.out, taken_as);
        }
    }
}

//! One trace that is too long for memory gives what it gives in memory.

use crate::assert_has;
use crate::project::Project;

const SMALL: [&str; 2] = ["--memory", "200kB"];
const LOAD: &str = "use std.levels\nuse std.control\nuse std.requirements\n\
    signal x, y: real\nsignal level: linear from \"x\"\nsignal on: bool\n\
    let log = load(\"log.csv\")\n";

/// Bursts of swings that grow, and a second signal in every third row.
fn project() -> Project {
    let mut text = String::from("t,x,y,on\n");
    for row in 0..6000 {
        let t = f64::from(row) / 10.0;
        let on = (40..70).contains(&(row % 100));
        let size = f64::from(u8::from(on)) * (2.0 + f64::from(row / 100 % 2) * 2.0 + t / 2000.0);
        let y = match row % 3 {
            0 => format!("{:.2}", (t / 7.0).cos()),
            _ => String::new(),
        };
        text += &format!("{t},{:.3},{y},{}\n", size * (2.0 * t).sin(), u8::from(on));
    }
    Project::new(&[("log.csv", &text)])
}

fn assert_same(queries: &[&str]) {
    let project = project();
    let script = format!("{LOAD}{}\n", queries.join("\n"));
    let expected = project.results_with(&script, &[]);

    let found = project.results_with(&script, &SMALL);
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(&expected) {
        assert_eq!(found, expected);
    }
}

#[test]
fn formulas_of_the_usual_shapes() {
    assert_same(&[
        "monitor(log, G (x > 1 -> F[0, 2] x < -1))",
        "monitor(log, [G (on -> F y > 0.9), F G x < 4.25, x < 4.1 U y < -2 or x >= 4.1])",
        "monitor(log, G (rise(level > 3) -> once[0, 3] level < -1 or historically x < 4))",
        "monitor(log, G[100, 450] F[20, 300] deriv(x) > 8)",
        "monitor(log, G (duration(on) < 3 and latch(rise(on), y) < final(y) + 2))",
        "test(log, [G (x > 4 -> F[0, 1] y > 0), G (x > 9 -> on)])",
        "violations(log, G x < 4.2)",
        "why(log, G (x > 4 -> F[0, 1] y > 0))",
    ]);
}

#[test]
fn terms_that_remember_all_the_past_are_equal_to_the_bit() {
    assert_same(&[
        "monitor(log, [G integral(x) > -1, F integral(y) > 5, final(integral(level)) > 0])",
        "monitor(log, [F[555, 555] lowpass(x, 30) > 0, final(duration(x < 9)) > 0])",
    ]);
}

#[test]
fn an_integral_that_returns_to_zero_does_not_pass_it() {
    let rows = (0..3001).map(|row| format!("{},{}\n", f64::from(row) / 10.0, 1 - row / 50 % 2 * 2));
    let project = Project::new(&[("t.csv", &format!("t,y\n{}", String::from_iter(rows)))]);

    let query = "signal y: real\nmonitor(load(\"t.csv\"), G integral(y) >= 0)";
    let results = project.results_with(query, &["--memory", "50kB"]);
    assert_eq!(results[0]["rows"][0]["holds"], true);
    assert_eq!(results, project.results_with(query, &[]));
}

#[test]
fn an_explanation_does_not_show_where_the_trace_was_cut() {
    assert_same(&[
        "why(log, G[300, 300] ((G x <= 1) since x > 9))",
        "why(log, G[300, 300] ((G x <= 1) since x > -9))",
        "why(log, G latch(x > 9, y) > 0)",
    ]);
}

#[test]
fn the_plain_engine_goes_by_pieces_too() {
    let project = project();
    let script = format!("{LOAD}monitor(log, G (x > 1 -> F[0, 2] x < -1) and F G x < 4.25)");
    let options = [&SMALL[..], &["--engine", "interp"]].concat();
    assert_eq!(
        project.results_with(&script, &options),
        project.results_with(&script, &[])
    );
}

#[test]
fn the_templates_of_the_library() {
    assert_same(&[
        "project(log, [bounds(x), response(on, y > 0.9), recurrence(x > 4), dwell(on)])",
        "project(log, [reaches_above(x), stays_below(x), ends_below(y), step(x), spike(x)])",
        "project(log, [overshoot(x, y), settling_time(x, y), ringing(x, y)])",
    ]);
}

#[test]
fn queries_on_its_windows() {
    assert_same(&[
        "let parts = windows(log, size: 5, at: on, before: 4.5)",
        "monitor(parts, F (integral(abs(x - initial(y))) > 6 and age(y) < 0.1))",
        "project(windows(log, size: 8, every: 3), reaches_above(x))",
        "cluster(project(episodes(log, on), bounds(x)), kmeans(k: 2))",
        "monitor(windows(log, size: 400, every: 150), G (on -> F x > 4))",
    ]);
}

#[test]
fn a_campaign_shows_where_it_failed() {
    let project = project();
    let rules = "test(log, [G (x > 4 -> F[0, 1] y > 0), G level < 4.2])\n";
    project.write("script.stlc", &format!("{LOAD}{rules}"));

    let [held, long] = [&[][..], &SMALL].map(|options| {
        let arguments = ["test", "script.stlc", "--html", "report.html"];
        let outcome = project.stlc(&[&arguments, options].concat());
        (outcome.status, outcome.out, project.read("report.html"))
    });
    assert_eq!((long.0, &long.1), (held.0, &held.1));

    // A plot of many samples is thinned piece by piece, and may keep others.
    let [held, long] = [held.2, long.2].map(|page| {
        let parts = page.split("\"points\":\"").skip(1);
        let others = parts.map(|part| part.split_once('"').unwrap().1.to_owned());
        others.collect::<String>()
    });
    assert_has!(long, "\"sentence\":\"It fails");
    assert_eq!(long, held);
}

#[test]
fn explore_finds_the_same_episodes() {
    let project = project();
    let [held, long] = [&[][..], &["--memory", "300kB"]].map(|options| {
        let outcome = project.stlc(&[&["explore", "log.csv", "--k", "2"], options].concat());
        assert_eq!(outcome.status, 0, "{}", outcome.err);
        outcome.out
    });
    assert_has!(long, "Behaviour 1: 30 episodes");
    assert_eq!(long, held);
}

#[test]
fn what_cannot_fit_is_refused_with_its_cause() {
    let project = project();
    for (query, cause) in [
        ("monitor(log, G moving_max(x, 300) < 5)", "narrower window"),
        (
            "monitor(windows(log, size: 500), F time > 3)",
            "starts afresh",
        ),
        ("step_response(log, x, y)", "cut it into `windows`"),
    ] {
        let outcome = project.run(&format!("{LOAD}{query}"), &SMALL);
        assert_has!(outcome.err, cause, "--memory");
    }
}

#[test]
fn a_fault_far_into_it_is_found() {
    let project = project();
    let script = format!("{LOAD}monitor(log, G sqrt(4.2 - x) > 0)");
    let outcome = project.run(&script, &SMALL);
    assert_has!(outcome.err, "is NaN in trace `log` at time 4");
    assert_eq!(outcome.err, project.run(&script, &[]).err);
}

//! The Python module that `stlc build` writes.

use serde_json::Value;

use super::built::{LATE, source};
use crate::assert_has;
use crate::project::{Project, rows};

/// What `notebook.py` prints for a trace, from its rows of `monitor`, `project` and `classify`.
fn notebook_line(answer: &Value, point: &Value, label: &Value) -> String {
    let name = answer["trace"].as_str().unwrap();
    let holds = if answer["holds"] == true {
        "True"
    } else {
        "False"
    };
    let robustness = answer["robustness"].as_f64().unwrap();
    let a = point["a"].as_f64().unwrap();
    let tau = point["tau"].as_f64().unwrap();
    let cluster = &label["cluster"];

    format!(
        "{name}: {holds} by {robustness:.2}, tightest at {{'a': {a:?}, 'tau': {tau:?}}}, in the clusters [{cluster}]\n"
    )
}

#[test]
fn python_gets_the_answers_of_a_script() {
    let project = Project::rig(&[]);
    let script = format!(
        "use \"{}\"\nlet new = load(\"{}\", id: \"run\")\n\
         monitor(new, overshoot(a: 0.5, tau: 3))\nproject(new, overshoot)\nclassify(styles, new)\n",
        source("examples/rig.stlc"),
        source("examples/data/lanes_new.csv")
    );
    let results = project.results_with(&script, &[]);

    let [answers, points, labels] = [0, 1, 2].map(|query| rows(&results[query]));
    let expected: String = (0..answers.len())
        .map(|trace| notebook_line(&answers[trace], &points[trace], &labels[trace]))
        .collect();
    assert_eq!(
        project.tool(&["python3", "-B", &source("examples/notebook.py")]),
        expected
    );
}

#[test]
fn python_streams_and_raises_clear_exceptions() {
    let script = format!("{LATE}let endless = G F x > 0\nexport endless\n");
    let program = r#"
import f
stream = f.late.stream(a=2.5, w=1, rate=1)
for time, x in enumerate([1, 4, 9]):
    print([tuple(verdict) for verdict in stream.push(time, {"x": x})], stream.decided)
stream.finish()
print(stream.answer == f.late.monitor(range(3), {"x": (1, 4, 9)}, a=2.5, w=1) == (False, -0.5))
for call in [
    lambda: f.late.monitor([0, 1], {"y": [1, 2]}, a=0, w=0),
    lambda: f.late.monitor([0, 1], {"x": [1]}, a=0, w=0),
    lambda: f.late.monitor([0, 1], {"x": ["1", "2"]}, a=0, w=0),
    lambda: f.late.monitor([0, 1], {"x": {0: 9, 1: 9}}, a=0, w=0),
    lambda: f.late.stream(a=0, w=0, rate=1).answer,
    lambda: f.late.monitor([0, 1], {"x": [1, 2]}, a=0),
    lambda: f.late.monitor([1, 0], {"x": [1, 2]}, a=0, w=0),
    lambda: f.late.project([], {"x": []}),
    lambda: f.endless.stream(rate=1),
    lambda: f.early,
]:
    try:
        call()
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
"#;

    let printed = Project::built(&script, &[]).python(program);
    insta::assert_snapshot!(printed);
}

#[test]
fn words_are_compared_in_python_and_in_watch() {
    let script = "signal gear: text\nlet gently = G (gear == \"R\" -> G[0, 1] gear != \"D\")\nexport gently\n";
    let project = Project::built(script, &[]);
    assert_has!(
        project.read("out/f.h"),
        "f_gently_signal_gear_is_D,\n    f_gently_signal_gear_is_R,"
    );

    let program = "import f\nfor gears in ['RNND', 'NRDD']:\n  stream = f.gently.stream(rate=1)\n  \
        for t, gear in enumerate(gears): stream.push(t, {'gear': gear})\n  \
        print(f.gently.monitor(range(4), {'gear': list(gears)})[0], stream.answer[0])";
    assert_eq!(project.python(program), "True True\nFalse False\n");

    let outcome = project.stlc_with_input(&["watch", "f.stlc"], "t,gear\n0,N\n1,R\n2,\n3,D\n");
    assert_has!(outcome.out, "gently: violated at t = 2");

    let signed = Project::built(&script.replace("\"R", "\"-1").replace("\"D", "\"1"), &[]);
    assert_has!(signed.read("out/f.h"), "_gear_is_u2d1,", "_gear_is_1,");
}

#[test]
fn a_notebook_can_rebuild_and_reload() {
    let project = Project::built("signal x: real\nlet p = G x < 5\nexport p\n", &[]);
    let program = format!(
        "import f, importlib, pathlib, pickle, subprocess\nprint(f.p.monitor([0], {{'x': [3]}}))\n\
         script = pathlib.Path('f.stlc')\nscript.write_text(script.read_text().replace('5', '1'))\n\
         subprocess.run([{:?}, 'build', script, '--out', 'out'], capture_output=True)\nimportlib.reload(f)\n\
         print(pickle.loads(pickle.dumps(f.p.monitor))([10**18, 10**18 + 1], {{'x': [3, 0]}}))",
        env!("CARGO_BIN_EXE_stlc")
    );
    assert_eq!(project.python(&program), "(True, 2.0)\n(False, -2.0)\n");
}

#[test]
fn a_grid_of_tiny_values_is_exact_too() {
    let script = "signal x: real\ntemplate p(a in [0, 1e-24] by 1e-25) = G x <= a\nexport p\n";
    let printed = Project::built(script, &[])
        .python("import f\nprint(f.p.project([0], {'x': [3e-25]}).parameters)");
    assert_eq!(printed, "{'a': 3e-25}\n");
}

#[test]
fn python_tells_what_the_trace_does_not_show() {
    let script = "signal request, reply: bool\n\
        template answers(w in [0, 20] by 1) = G (request -> F[0, w] reply)\n\
        template arrives(w in [0, 20] by 1) = F[0, w] reply\nexport answers, arrives\n";
    let program = r#"
import f
times, inf = range(6), float("inf")
ignored = {"request": [0, 0, 1, 0, 0, 0], "reply": [0] * 6}
print(f.answers.project(times, ignored).status)
print([f.answers.pending(times, ignored, w=w) for w in (1, 9)])
for reply in ([1, 0], [0, 1]):
    status, parameters = found = f.arrives.project([0, 2], {"reply": reply})
    print(found, found.at_end)
print(f.arrives.monitor(times, ignored, w=inf)[0])
try:
    f.answers.monitor(times, ignored, w=inf)
except f.MonitorError as error:
    print(error.status)
"#;
    assert_eq!(
        Project::built(script, &[]).python(program),
        "never\n[False, True]\nProjection(status='always', parameters={'w': 0.0}) ('w',)\n\
         Projection(status='tight', parameters={'w': 2.0}) ()\nFalse\nSTLC_UNBOUNDED\n"
    );
}

#[test]
fn a_nan_inside_a_range_is_no_verdict() {
    let script = "signal x, y: real\n\
        template p(a in [0, 4] by 1) = F (x - a) / abs(y) > 0\nexport p\n";
    let program = "import f\ntry: f.p.project([0], {'x': [2], 'y': [0]})\n\
        except f.MonitorError as error: print(error.status)";
    assert_eq!(
        Project::built(script, &[]).python(program),
        "STLC_UNDEFINED\n"
    );
}

#[test]
fn python_finds_room_for_a_mean_over_many_events() {
    let script = "signal x: real\nlet p = G[1, inf) moving_average(x, 2) < 3\nexport p\n";
    let program = "import f\n\
        print(f.p.monitor(range(0, 3000, 10), {'x': [0, 1] * 149 + [5, 0]}))";
    assert_eq!(
        Project::built(script, &[]).python(program),
        "(False, -2.0)\n"
    );
}

#[test]
fn with_max_gap_nan_is_an_empty_cell() {
    let script = "signal x: real\nlet p = F[2, 3] x > 0\nexport p\n";
    let program = r#"
import f
times, cells = [0, 1, 3], [1, float("nan"), float("nan")]
stream = f.p.stream(rate=1)
for time, x in zip(times, cells):
    stream.push(time, {"x": x})
print(f.p.monitor(times, {"x": cells}), f.p.pending(times, {"x": cells}), stream.answer)
"#;

    for (max_gap, printed) in [
        ("2.5", "(True, 1.0) False (True, 1.0)\n"),
        ("2", "(False, -inf) True (False, -inf)\n"),
    ] {
        let project = Project::built(script, &["--max-gap", max_gap]);
        assert_eq!(project.python(program), printed);
    }
}

#[test]
fn threads_share_one_library() {
    let program = r#"
import f, concurrent.futures
def ask(seed):
    return f.late.project(range(3000), {"x": [(seed * n) % 97 / 97 for n in range(3000)]})
with concurrent.futures.ThreadPoolExecutor(8) as pool:
    found = list(pool.map(ask, range(64)))
print(found == list(map(ask, range(64))), len(set(map(str, found))) > 10)
"#;
    assert_eq!(Project::built(LATE, &[]).python(program), "True True\n");
}

#[test]
#[ignore = "needs numpy and mypy"]
fn python_takes_arrays_and_has_types() {
    let project = Project::rig(&[]);
    project.tool(&[
        "python3",
        "-m",
        "mypy",
        "--strict",
        "out/rig.py",
        &source("examples/notebook.py"),
    ]);
    let program = r#"
import rig, numpy as np
table = np.array([[0, 0, 0], [1, 0, 3], [2, 4, 3]])
columns = {"lane_change": table[:, 0] > 0, "x": table[:, 1].astype("f4"), "x_ref": (table * 1.0)[:, 2]}
tenths = np.array([0, 1, 11])
for times in (tenths.astype("f4") / 10, np.datetime64("2024-05-01") + tenths * np.timedelta64(100, "ms")):
    print(rig.overshoot.monitor(times, columns, a=0.25, tau=1))
try:
    rig.overshoot.project(tenths + 10**18, {**columns, "x": np.ma.masked_equal(tenths, 1)})
except rig.MonitorError as error:
    print(error.status)
"#;
    assert_eq!(
        project.python(program),
        "(True, 0.75)\n(True, 0.75)\nSTLC_NAN\n"
    );
}

#[test]
fn the_empty_window_of_the_last_instant_does_not_hide_the_verdict_before_it() {
    let project = Project::built("signal y: real\nlet p = G G(0, 3) y > 0\nexport p\n", &[]);
    let printed = project.python(
        "import f
stream = f.p.stream(rate=1)
for time, y in enumerate([1, 1, 1, 1, -2, -2]):
    stream.push(time, {'y': y})
print([(it.end, it.holds) for it in stream.finish()])",
    );
    assert_eq!(printed.trim(), "[(5.0, False), (5.0, True)]");
}

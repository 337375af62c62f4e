//! Linear signals, terms that remember, and units of time, in a library and in `watch`.

use serde_json::Value;

use super::watch::watch;
use crate::assert_has;
use crate::project::Project;

#[test]
fn a_stream_reports_from_one_crossing_to_the_next() {
    let script = "signal x: linear\nlet p = G x < 3\nexport p\n";
    let program = r#"
import f
stream = f.p.stream(rate=1)
for time, x in [(0, 0), (2, 4), (6, 0)]:
    print([(v.start, v.end, v.holds, v.robustness) for v in stream.push(time, {"x": x})])
print(stream.answer, f.p.monitor([0, 2, 6], {"x": [0, 4, 0]}))
"#;
    assert_eq!(
        Project::built(script, &[]).python(program),
        "[(0.0, 0.0, True, 3.0)]\n\
         [(0.0, 1.5, True, 0.0), (1.5, 2.0, False, -1.0)]\n\
         [(2.0, 3.0, False, -1.0), (3.0, 6.0, True, 0.0)]\n\
         (False, -1.0) (False, -1.0)\n"
    );
}

#[test]
fn a_line_is_awaited_for_its_max_gap_or_while_there_is_room() {
    let script = "signal x: linear\nsignal y: real\nlet p = G x < y\nexport p\n";
    let program = r#"
import f
stream = f.p.stream(rate=1)
stream.push(0, {"x": 0, "y": 1})
try:
    for time in range(1, 20000):
        stream.push(time, {"x": float("nan"), "y": 1 + time % 2})
    print(stream.answer)
except f.MonitorError as error:
    print(error.status, time > 1000)
"#;

    for (max_gap, printed) in [("5000", "(True, 1.0)\n"), ("inf", "STLC_OVERDUE True\n")] {
        let project = Project::built(script, &["--max-gap", max_gap]);
        assert_eq!(project.python(program), printed);
    }
}

#[test]
fn a_mean_of_a_latched_value_does_not_wait_for_the_next() {
    let script = "signal x: real\nsignal go: bool\n\
        let p = G moving_average(latch(go, x), 2) < 3\nexport p\n";
    let program = r#"
import f
stream = f.p.stream(rate=1)
for time in range(5000):
    verdicts = stream.push(time, {"x": time, "go": time in (0, 2)})
print(verdicts[-1].end, stream.answer)
"#;
    assert_eq!(
        Project::built(script, &[]).python(program),
        "4999.0 (True, 1.0)\n"
    );
}

const SOON: &str = "signal x: real\nlet soon = F[0, 0.2 s] x > 0\nexport soon\n";

#[test]
fn a_library_counts_in_its_unit_of_time() {
    let script = format!(
        "{SOON}template within(w in [0 s, 1 s] by 100 ms) = F[0, w] x > 0\nexport within\n"
    );
    let project = Project::built(&script, &["--time-unit", "ms"]);
    let program = r#"
import datetime, f
x = {"x": [-2, 1, 3]}
dates = [datetime.timedelta(milliseconds=count) for count in (0, 200, 300)]
print(f.soon.monitor([0, 200, 300], x), f.soon.monitor(dates, x), f.soon.time_unit)
print(f.within.project([0, 200, 300], x).parameters)
"#;
    assert_eq!(
        project.python(program),
        "(True, 1.0) (True, 1.0) 0.001\n{'w': 200.0}\n"
    );

    let manifest: Value = serde_json::from_str(&project.read("out/f.json")).unwrap();
    assert_eq!(manifest["exports"][0]["time_unit"], 0.001);
    assert_eq!(manifest["exports"][0]["horizon"], 200.0);
    assert_has!(project.read("out/f.h"), "Times count in ms.");
}

#[test]
fn a_watch_takes_its_unit_of_time_from_the_rows_or_an_option() {
    let holds = "soon: holds, with robustness 1\n";
    let plain = "t,x\n0,-2\n200,1\n300,3\n";
    assert_eq!(watch(SOON, &["--time-unit", "ms"], plain).out, holds);
    assert_eq!(
        watch(SOON, &[], &plain.replace("t,", "Time [ms],")).out,
        holds
    );

    let stamped =
        "t,x\n2024-05-01T00:00:00.0,-2\n2024-05-01T00:00:00.2,1\n2024-05-01T00:00:00.3,3\n";
    assert_eq!(watch(SOON, &[], stamped).out, holds);

    let refused = watch(SOON, &[], plain);
    assert_eq!(refused.status, 2);
    assert_has!(refused.err, "this length has a unit", "--time-unit");
}

#[test]
fn a_watch_finds_a_rate_for_a_term_of_many_steps() {
    let script = "signal x: linear\nlet p = G moving_max(x, 1.25) < 3\nexport p\n";
    let outcome = watch(script, &[], "t,x\n0,1\n1,2\n2,0\n3,1\n");
    assert_eq!(outcome.out, "p: holds, with robustness 1\n");
}

#[test]
fn an_if_guards_a_function_of_a_line_as_in_a_script() {
    let script = "signal x: linear\nlet p = G if(x > 1, 8 / x, 3) > 1\n\
        let q = G if(x >= 0, sqrt(x), 0) < 3\nexport p, q\n";
    assert_has!(
        watch(script, &[], "t,x\n0,-2\n2,4\n4,-2\n").out,
        "p: holds, with robustness 1\n",
        "q: holds, with robustness 1\n"
    );

    let program = "import f\nprint(f.q.monitor([0, 2, 4], {'x': [-2, 4, -2]}))";
    assert_eq!(Project::built(script, &[]).python(program), "(True, 1.0)\n");
}

#[test]
fn a_length_with_a_unit_may_be_shorter_than_a_step_of_an_epoch() {
    let rows = "t,x\n1700000000000,1\n1700000001000,1\n1700000002000,1\n";
    let watched = watch(SOON, &["--time-unit", "ms"], rows);
    assert_eq!(watched.status, 0, "{}", watched.err);
}

//! `stlc build`, and what it writes in the hands of C and Python programs.
//!
//! The ignored tests need more tools than a C compiler and Python. `.ci/run` installs them.

use std::process::Command;

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Outcome, Project, in_repository, rows};

const LATE: &str = "signal x: real\ntemplate late(a in [0, 1], w in [0, 2]) = G F[0, w] sqrt(x) > a\nexport late\n";
const STRICT: [&str; 5] = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-Iout"];
const RIG: &str = "at t = 7: the lane change at t = 1 did not settle, by 0.16 m\nthe requirement fails\n\
    it overshoots by 1.44 m within 1.7 s\nit belongs to cluster 1\n";

fn source(path: &str) -> String {
    in_repository(path).display().to_string()
}

impl Project {
    fn try_to_build(&self, script: &str, options: &[&str]) -> Outcome {
        self.write("f.stlc", script);
        self.stlc(&[&["build", "f.stlc", "--out", "out"], options].concat())
    }

    pub fn built(script: &str, options: &[&str]) -> Self {
        let project = Self::new(&[]);
        let outcome = project.try_to_build(script, options);
        assert_eq!((outcome.status, outcome.err.as_str()), (0, ""));
        project
    }

    fn rig(options: &[&str]) -> Self {
        let project = Self::new(&[]);
        let outcome = project.stlc(
            &[
                &["build", &source("examples/rig.stlc"), "--out", "out"],
                options,
            ]
            .concat(),
        );
        assert_eq!(outcome.status, 0, "{}", outcome.err);
        project
    }

    /// What a program prints, which must succeed.
    fn tool(&self, words: &[&str]) -> String {
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(self.path(""))
            .env("PYTHONPATH", "out")
            .env("LD_LIBRARY_PATH", "out");
        let output = command
            .output()
            .unwrap_or_else(|error| panic!("{} cannot be run: {error}", words[0]));
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{words:?}:\n{out}{err}");
        out
    }

    /// Makes the program `./main`.
    fn compile(&self, compiler: &[&str], program: &str, library: &[&str]) {
        self.tool(
            &[
                compiler,
                &STRICT,
                &[program],
                library,
                &["-lm", "-o", "main"],
            ]
            .concat(),
        );
    }

    pub fn python(&self, program: &str) -> String {
        self.tool(&["python3", "-B", "-W", "error", "-c", program])
    }
}

#[test]
fn a_c_program_links_either_library() {
    let project = Project::rig(&[]);
    for library in [&["out/librig.a"][..], &["out/rig.o"], &["-Lout", "-lrig"]] {
        project.compile(&["cc", "-std=c99"], &source("examples/rig.c"), library);
        assert_eq!(project.tool(&["./main"]), RIG);
    }
}

#[test]
fn bad_input_gets_a_status_and_no_result() {
    let project = Project::built(LATE, &[]);
    project.compile(
        &["cc", "-std=c99"],
        &source("tests/consumers/refusals.c"),
        &["out/libf.a"],
    );
    assert_eq!(project.tool(&["./main"]), "refused\n");
}

#[test]
#[ignore = "needs valgrind"]
fn valgrind_sees_no_stray_access() {
    let late = (
        Project::built(LATE, &[]),
        "tests/consumers/refusals.c",
        "out/libf.a",
        "refused\n",
    );
    for (project, program, library, expected) in [
        late,
        (Project::rig(&[]), "examples/rig.c", "out/librig.a", RIG),
    ] {
        project.compile(&["cc", "-g"], &source(program), &[library]);
        assert_eq!(
            project.tool(&[
                "valgrind",
                "-q",
                "--error-exitcode=1",
                "--leak-check=full",
                "./main"
            ]),
            expected
        );
    }
}

#[test]
#[ignore = "needs qemu-user and gcc-aarch64-linux-gnu"]
fn aarch64_gives_the_same_answers() {
    let options = ["--target", "aarch64"];
    let late = (
        Project::built(LATE, &options),
        "tests/consumers/refusals.c",
        &["out/libf.a"][..],
        "refused\n",
    );
    for (project, program, library, expected) in [
        late,
        (
            Project::rig(&options),
            "examples/rig.c",
            &["-Lout", "-lrig"],
            RIG,
        ),
    ] {
        project.compile(&["aarch64-linux-gnu-gcc"], &source(program), library);
        assert_eq!(
            project.tool(&["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "./main"]),
            expected
        );
    }
}

#[test]
fn every_target_gets_an_object_of_its_own_kind() {
    let starts: [(&str, &[u8]); 4] = [
        ("aarch64-linux-gnu", b"\x7fELF"),
        ("x86_64-apple-darwin", b"\xcf\xfa\xed\xfe\x07"),
        ("aarch64-apple-darwin", b"\xcf\xfa\xed\xfe\x0c"),
        ("x86_64-pc-windows-msvc", b"\x64\x86"),
    ];
    for (target, start) in starts {
        let project = Project::rig(&["--target", target, "--linker", "none"]);
        assert!(
            std::fs::read(project.path("out/rig.o"))
                .unwrap()
                .starts_with(start),
            "{target}"
        );
    }

    let project = Project::new(&[]);
    assert_has!(
        project.try_to_build(LATE, &["--target", "vax"]).err,
        "no target `vax`",
        "aarch64-unknown-linux-gnu"
    );
    assert_has!(
        project
            .try_to_build(LATE, &["--target", "aarch64", "--cpu", "x86-64-v3"])
            .err,
        "does not go with"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_object_needs_only_libm_and_has_no_variables() {
    let project = Project::built(
        "signal x: real\nlet p = G floor(exp(x)) > sin(x) + cos(x) ^ log(x)\nexport p\n",
        &[],
    );
    for line in project.tool(&["nm", "--format=posix", "out/f.o"]).lines() {
        let words: Vec<&str> = line.split(' ').collect();
        let is_libm = ["floor", "nearbyint", "exp", "sin", "cos", "pow", "log"].contains(&words[0]);
        assert!(
            match words[1] {
                "U" => is_libm,
                "T" => words[0].starts_with("f_"),
                kind => kind == "t",
            },
            "{line}"
        );
    }
}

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

const HOSTILE: &str = "signal `*/ int x; /*`, `a\"b\\`, `??/ é\u{202e}`, `'''\"\"\"`: real\n\
    template int(`*/ class` in [0, 1], times in [0, 1]) = G[0, times] `*/ int x; /*` + `a\"b\\` > `*/ class` + `??/ é\u{202e}` * `'''\"\"\"`\n\
    let print = true\nexport int, print\n";

#[test]
fn names_stay_text() {
    let project = Project::built(HOSTILE, &[]);
    project.write(
        "main.c",
        "#include \"f.h\"\nint main(void) { return f_int_signals - 4; }\n",
    );
    project.compile(&["cc", "-std=c99"], "main.c", &[]);
    project.tool(&["./main"]);
    let program = "import f, json\nsignals = {name: [2] for name in f.int.signals}\n\
        print(json.dumps([f.int.signals, f.int.monitor([0], signals, **{'*/ class': 1, 'times': 1}), f.print.monitor([0], {})[0]]))";
    let printed: Value = serde_json::from_str(&project.python(program)).unwrap();
    assert_eq!(
        printed,
        json!([
            ["'''\"\"\"", "*/ int x; /*", "??/ é\u{202e}", "a\"b\\"],
            [false, -1.0],
            true
        ])
    );
}

#[test]
#[ignore = "needs a C++ compiler"]
fn headers_compile_together_as_cxx() {
    let project = Project::built(HOSTILE, &[]);
    project.stlc(&["build", &source("examples/rig.stlc"), "--out", "out"]);
    project.write("main.cpp", "#include \"f.h\"\n#include \"rig.h\"\nint main() { return f_abi_version() - rig_abi_version(); }\n");
    for standard in ["-std=c++98", "-std=c++20"] {
        project.compile(
            &["c++", standard],
            "main.cpp",
            &["out/libf.a", "out/librig.a"],
        );
        project.tool(&["./main"]);
    }
}

/// The message of a build that must fail and write nothing.
fn refusal(script: &str, options: &[&str]) -> String {
    let project = Project::new(&[]);
    let outcome = project.try_to_build(&format!("signal x, `x y`, x_y: real\n{script}\n"), options);
    assert!(
        outcome.status == 2 && !project.path("out").exists(),
        "{script}"
    );
    outcome.err
}

#[test]
fn what_cannot_be_shipped_is_refused() {
    assert_has!(refusal("let p = x > 0", &[]), "exports nothing");

    assert_has!(
        refusal("let `p q` = x > 0\nexport `p q`", &[]),
        "is no name in C"
    );
    assert_has!(
        refusal("let class = x > 0\nexport class", &[]),
        "in the Python module"
    );
    assert_has!(
        refusal("let p = `x y` > x_y\nexport p", &[]),
        "both have the C name `f_p_signal_x_y`"
    );
    assert_has!(
        refusal(
            "template q(monitor) = x > monitor\nlet q_parameter = x > 0\nexport q, q_parameter",
            &[]
        ),
        "both have the C name `f_q_parameter_monitor`"
    );

    assert_has!(
        refusal("template p(s: signal) = s > 0\nexport p", &[]),
        "while its `s` is not given"
    );
    assert_has!(
        refusal("let p = G (x > 0 -> F x < 0)\nexport p", &["--stream"]),
        "looks ahead with no bound",
        "f.stlc:2:21"
    );
    assert_has!(
        refusal("let p = G x > final(x)\nexport p", &["--stream"]),
        "`final` is not known"
    );
    assert_has!(
        refusal("let p = G age(2 * x) < 2\nexport p", &["--max-gap", "1"]),
        "the `age` of a term cannot be exported with `--max-gap`"
    );
    assert_has!(
        refusal(
            "let p = G x > initial(latch(x > 1, x))\nexport p",
            &["--stream"]
        ),
        "the `initial` value of a `latch`"
    );
    assert_has!(
        refusal("let p = F[0, 200 ms] x > 0\nexport p", &[]),
        "this length has a unit",
        "--time-unit"
    );
    assert_has!(
        refusal("let p = G age(shift(x, 1)) < 2\nexport p", &[]),
        "this `age` cannot"
    );
}

#[test]
fn the_same_script_gives_the_same_bytes() {
    let one = Project::rig(&["--threads", "1"]);
    let two = Project::rig(&["--threads", "3"]);
    for name in [
        "rig.h",
        "rig.o",
        "librig.a",
        "librig.so",
        "rig.py",
        "rig.json",
    ] {
        let [a, b] =
            [&one, &two].map(|project| std::fs::read(project.path("out").join(name)).unwrap());
        assert!(a == b, "{name} differs");
    }

    let mut manifest: Value = serde_json::from_str(&one.read("out/rig.json")).unwrap();
    manifest["target"].take();
    insta::assert_snapshot!("manifest", format!("{manifest:#}"));
    insta::assert_snapshot!("header", one.read("out/rig.h"));
}

#[test]
fn with_no_linker_the_rest_is_written() {
    let project = Project::built(LATE, &[]);
    let output = project
        .command(&["build", "f.stlc", "--out", "out"])
        .env("PATH", "")
        .output()
        .unwrap();
    assert!(output.status.success());
    assert_has!(
        String::from_utf8(output.stderr).unwrap(),
        "libf.so is not written",
        "`cc` cannot be run"
    );
    let exists = ["f.h", "f.o", "libf.a", "f.py", "f.json", "libf.so"]
        .map(|name| project.path("out").join(name).exists());
    assert_eq!(exists, [true, true, true, true, true, false]);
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

//! What `stlc build` refuses, and the files that it writes.

use serde_json::Value;

use super::built::LATE;
use crate::assert_has;
use crate::project::Project;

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

//! What `stlc build` writes, in the hands of C programs.
//!
//! The ignored tests need more tools than a C compiler and Python. `.ci/run` installs them.

use serde_json::{Value, json};

use super::built::{LATE, source};
use crate::assert_has;
use crate::project::Project;

const RIG: &str = "at t = 7: the lane change at t = 1 did not settle, by 0.16 m\nthe requirement fails\n\
    it overshoots by 1.44 m within 1.7 s\nit belongs to cluster 1\n";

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

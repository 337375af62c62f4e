//! The Rust module of `stlc build`, in a program with no `std`.
#![cfg(target_os = "linux")]

use crate::project::{Project, read_from_repository};

/// Two of its names are Rust's keywords.
const DRAINS: &str = "signal level: real\nsignal loop: bool\n\
    let drains = G (rise(loop) -> F[0, 2] level < 5)\nexport drains\n";
const PEAK: &str =
    "template type(a in [0, 10] by 0.5, tau in [0, 4] by 0.5) = F[0, tau] level > a\nexport type\n";

/// The exit status of `tests/consumers/bare.rs`.
fn run_bare(project: &Project, flags: &str) -> String {
    project.write("main.rs", &read_from_repository("tests/consumers/bare.rs"));
    project.shell(&format!(
        "[ ! -f out/f.c ] || (cd out && cc -c -fPIC f.c && ar rcs libf.a f.o) && \
         rustc --edition 2024 -D warnings -C panic=abort -C opt-level=1 {flags} -L out -l static=f -l c -l m \
         -C link-arg=-Wl,--defsym=rust_eh_personality=0 main.rs && {{ ./main; echo $?; }}"
    ))
}

#[test]
fn a_bare_program_checks_traces_and_streams_through_either_code() {
    for emit in ["object", "c"] {
        let project = Project::built(&format!("{DRAINS}{PEAK}"), &["--emit", emit, "--rate", "1"]);
        assert_eq!(run_bare(&project, ""), "0\n", "{emit}");
    }
}

#[test]
fn a_bare_program_steps_a_periodic_monitor() {
    let cases: [(&[&str], &str); 2] = [
        (&[], "--cfg robustness"),
        (&["--float", "--no-robustness"], ""),
    ];
    for (options, flags) in cases {
        let options = [&["--emit", "c", "--period", "1"], options].concat();
        let project = Project::built(DRAINS, &options);
        assert_eq!(
            run_bare(&project, &format!("--cfg periodic {flags}")),
            "0\n"
        );
    }
}

#[test]
fn the_code_of_another_build_is_refused() {
    let project = Project::built(&format!("{DRAINS}{PEAK}"), &["--rate", "1"]);
    let binding = project.read("out/f.rs");

    project.write("f.stlc", &format!("{DRAINS}{PEAK}").replace("< 5", "< 5.5"));
    project.stlc(&["build", "f.stlc", "--out", "out"]);
    project.write("out/f.rs", &binding);
    assert_eq!(run_bare(&project, ""), "1\n");
}

#[test]
fn any_names_and_clusters_compile() {
    let script = "signal `$module \"\u{202e}`, `2x`, self: real\nsignal x: real\n\
        template stlc(`fn` in [0, 1]) = G `$module \"\u{202e}` + `2x` + self > `fn`\n\
        let core = true\nlet ends = G F x > 0\n\
        template peak(a in [0, 9]) = F x > a\n\
        let groups = cluster(project(load(\"runs.csv\", id: \"run\"), peak), kmeans(2))\n\
        export stlc, core, ends, groups\n";
    let runs = "run,t,x\na,0,1\nb,0,2\nc,0,7\nd,0,8\n";

    let project = Project::new(&[("f.stlc", script), ("runs.csv", runs)]);
    project.shell("stlc build f.stlc --out out");
    project.write(
        "lib.rs",
        "#![no_std]\n#[path = \"out/f.rs\"]\npub mod f;\npub use f::groups::classify;\n",
    );
    project.shell("rustc --edition 2021 -D warnings --crate-type lib --emit metadata lib.rs");
}

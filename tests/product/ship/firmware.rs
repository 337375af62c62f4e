//! `stlc build --emit c`, and the small monitors of `--period`.
//!
//! The property tests are the scripts of `tests/consumers`, since they compile and run C. The ignored
//! tests need the compilers and emulators that `.ci/run` installs.

use crate::assert_has;
use crate::project::{Project, in_repository};

const RESPONSE: &str = "signal x, y: real\nlet p = G (x > 0.5 -> F[0, 1] y > 0.5)\nexport p\n";
const SMALLEST: [&str; 4] = ["--period", "0.01", "--float", "--no-robustness"];
const STRICT: &str = "-std=c99 -Wall -Wextra -pedantic -Werror -Iout";

fn source(path: &str) -> String {
    in_repository(path).display().to_string()
}

fn consumer(script: &str, arguments: &str) -> String {
    let script = source(&format!("tests/consumers/{script}"));
    let line = format!("python3 -B '{script}' \"$(command -v stlc)\" {arguments}");
    Project::new(&[]).shell(&line)
}

/// What some statements print, as the `main` of a program with the library `f`.
fn run_in_c(project: &Project, statements: &str) -> String {
    let includes = "#include <math.h>\n#include <stdio.h>\n#include \"f.h\"";
    project.write(
        "main.c",
        &format!("{includes}\nint main(void) {{\n{statements}\nreturn 0;\n}}\n"),
    );
    project.shell(&format!("cc {STRICT} main.c out/f.c -lm -o main && ./main"))
}

/// The message of a build that must fail and write nothing.
fn refusal(script: &str, options: &str) -> String {
    let project = Project::new(&[("f.stlc", script)]);
    let words: Vec<&str> = "build f.stlc --out out"
        .split(' ')
        .chain(options.split(' '))
        .collect();

    let outcome = project.stlc(&words);
    assert_eq!(outcome.status, 2, "{script} with {options}");
    assert!(!project.path("out").exists());
    outcome.err
}

#[test]
fn c_serves_the_programs_that_object_code_does() {
    let late = "signal x: real\ntemplate late(a in [0, 1], w in [0, 2]) = G F[0, w] sqrt(x) > a\nexport late\n";
    let project = Project::built(late, &["--emit", "c"]);
    assert_eq!(project.shell("ls out"), "f.c\nf.h\nf.json\nf.py\nf.rs\n");

    let refusals = source("tests/consumers/refusals.c");
    project.shell(&format!(
        "cc {STRICT} -shared -fPIC out/f.c -o out/libf.so -lm"
    ));
    project.shell(&format!("cc {STRICT} '{refusals}' -Lout -lf -lm -o main"));
    assert_eq!(project.shell("LD_LIBRARY_PATH=out ./main"), "refused\n");

    let program = "import f\nprint(f.late.monitor([0, 1], {'x': [4, 9]}, a=1, w=0))";
    assert_eq!(project.python(program), "(True, 1.0)\n");
}

#[test]
fn an_equality_that_just_holds_keeps_the_sign_of_its_zero() {
    let script = "signal x: real\nlet p = G 2 * x == 0\nexport p\n";
    let statements = r#"
        static double state[f_p_state_bytes / sizeof(double)];
        double x = 0;
        stlc_update update;
        f_p_init(state, sizeof state, NULL, f_rate, 0);
        f_p_push(state, 0, &x, &update);
        printf("%d %g", update.holds, update.robustness);"#;
    let project = Project::built(script, &["--emit", "c", "--rate", "1"]);
    assert_eq!(run_in_c(&project, statements), "1 0");
}

#[test]
fn the_words_of_a_script_stay_in_comments() {
    let script = "signal `*/ x ??/`: real\nsignal gear: text\n\
        let p = G (`*/ x ??/` > 0 or gear == \"/* load_size( \u{202e}\")\nexport p\n";
    for options in [&["--emit", "c"][..], &SMALLEST] {
        let project = Project::built(script, options);
        assert_has!(project.read("out/f.c"), "/* p: G (`* / x ? ?/` > 0 or");
        assert!(!project.read("out/f.c").contains("word load_size"));
        project.shell(&format!("cc {STRICT} -fsyntax-only out/f.c"));
    }
}

#[test]
fn a_c_file_of_the_users_is_kept() {
    let project = Project::built(RESPONSE, &["--emit", "c"]);
    let again = ["build", "f.stlc", "--out", "out", "--period", "1"];
    assert_eq!(project.stlc(&again).status, 0);

    project.write("out/f.c", "int main(void) {}\n");
    assert_has!(project.stlc(&again).err, "f.c", "did not write it");
    assert_eq!(project.read("out/f.c"), "int main(void) {}\n");
}

#[test]
fn a_rate_makes_the_sizes_constants() {
    let script = "signal x: real\ntemplate p(w in [1, 3]) = G F[0, w] x > 0\nexport p\n";
    let project = Project::built(script, &["--emit", "c", "--rate", "50"]);
    let statements = r#"
        static double state[f_p_state_bytes / sizeof(double)];
        static char workspace[f_p_workspace_bytes(101)];
        double widest = 3;
        printf("%d ", sizeof state == f_p_state_size(&widest, 50, 0));
        printf("%d ", sizeof workspace == f_p_workspace_size(101));
        printf("%d\n", f_p_init(state, sizeof state, &widest, f_rate, 0));"#;
    assert_eq!(run_in_c(&project, statements), "1 1 0\n");

    let free =
        "signal x: real\ntemplate p(w) = G F[0, w] x > 0\ntemplate q(a) = G x > a\nexport p, q\n";
    project.write("f.stlc", free);
    let outcome = project.stlc(&["build", "f.stlc", "--out", "out", "--rate", "50"]);
    assert_has!(outcome.err, "`p` gets no `_state_bytes`");
    let header = project.read("out/f.h");
    assert!(header.contains("f_q_state_bytes") && !header.contains("f_p_state_bytes"));
}

#[test]
fn periodic_monitors_give_the_answers_of_general_ones() {
    let printed = consumer("periodic.py", "--formulas 12");
    assert_has!(printed, "verdicts agree");
}

#[test]
fn a_periodic_monitor_refuses_bad_calls_and_goes_on() {
    let script = "signal x: real\ntemplate p(a) = G F[0, 0.02] sqrt(x) > a\nexport p\n";
    let statements = r#"
        static f_p_state state;
        f_report report;
        float a = 1, good = 4, negative = -1, nan = NAN;
        const int expected[] = {STLC_NOT_OPEN, STLC_NULL_POINTER, STLC_NAN, STLC_OK, STLC_NO_SAMPLES,
            STLC_OK, STLC_NAN, STLC_UNDEFINED, STLC_NULL_POINTER, 1, -1, -1, STLC_OK, STLC_NOT_OPEN};
        const int *next = expected;
        #define CHECK(call) if ((call) != *next++) puts(#call)
        CHECK(f_p_step(&state, &good, &report));
        CHECK(f_p_init(&state, NULL));
        CHECK(f_p_init(&state, &nan));
        CHECK(f_p_init(&state, &a));
        CHECK(f_p_finish(&state, &report));
        CHECK(f_p_step(&state, &good, &report));
        CHECK(f_p_step(&state, &nan, &report));
        CHECK(f_p_step(&state, &negative, &report));
        CHECK(f_p_step(&state, &good, NULL));
        CHECK(f_p_verdict(&state, 0));
        CHECK(f_p_verdict(&state, 1));
        CHECK(f_p_verdict(&state, -1));
        CHECK(f_p_finish(&state, &report));
        CHECK(f_p_step(&state, &good, &report));
        printf("%d %d\n", (int)report.holds, (int)report.decided);"#;
    let project = Project::built(script, &SMALLEST);
    assert_eq!(run_in_c(&project, statements), "1 1\n");
}

#[test]
fn a_violation_does_not_wait_for_an_earlier_window() {
    let script = "signal x, y: real\nlet p = G (x < 5 and F[0, 60] y > 0)\nexport p\n";
    let statements = r#"
        f_p_state state;
        f_report report;
        f_p_init(&state, NULL);
        for (int row = 0; row < 4; row++) {
            const double signals[] = {row == 2 ? 9 : 0, 0};
            f_p_step(&state, signals, &report);
            printf("%d%d ", (int)report.alarm, (int)report.decided);
        }"#;
    let project = Project::built(script, &["--period", "1/3"]);
    assert_eq!(run_in_c(&project, statements), "00 00 11 01 ");
}

#[test]
fn what_a_period_cannot_serve_is_refused_by_name() {
    let cases = [
        ("let p = G deriv(x) < 1", "it uses `deriv`"),
        ("let p = G moving_max(x, 2) < 1", "it uses `moving_max`"),
        ("let p = G duration(x > 0) < 1", "it uses `duration`"),
        ("let p = G z < 1", "a `linear` signal"),
        ("let p = G F x < 1", "no bound"),
        ("template p(w) = G F[0, w] x < 1", "a parameter sets this"),
        ("let p = G F[0, 1e9] x < 1", "not within 268435456 periods"),
        ("let p = G F[0, 1e7] x < 1", "over 64 MiB"),
    ];
    for (line, message) in cases {
        let script = format!("signal x: real\nsignal z: linear\n{line}\nexport p\n");
        assert_has!(refusal(&script, "--period 1"), message);
    }
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let cases = [
        ("--emit c --target aarch64", "takes no `--target`"),
        ("--emit object --period 1", "only with `--emit c`"),
        ("--emit c --float", "--period"),
        ("--emit c --rate 100 --no-robustness", "cannot be used with"),
        ("--period 1 --max-gap 2", "cannot be used with"),
        ("--period 1/0", "a number above 0"),
        ("--rate 1e20", "too long to hold"),
    ];
    for (options, message) in cases {
        assert_has!(refusal(RESPONSE, options), message);
    }
}

#[test]
#[ignore = "needs clang, Node, and a compiler and qemu for Cortex-M"]
fn c_gives_the_bits_of_object_code_on_every_target() {
    for arguments in ["sanitized cortex-m-gcc wasm -O2", "clang -O1 --max-gap=0.3"] {
        let printed = consumer("portable.py", arguments);
        assert_eq!(
            printed,
            "classify, early, monitor, pending, project, stream agree\n"
        );
    }
}

#[test]
#[ignore = "needs clang, Node, and a compiler and qemu for Cortex-M"]
fn periodic_monitors_agree_on_every_target() {
    for options in [
        "--formulas 30 --seed 1 --float --targets sanitized cortex-m wasm",
        "--formulas 60 --seed 2 --float --no-robustness --level s --targets cortex-m-gcc",
    ] {
        assert_has!(consumer("periodic.py", options), "verdicts agree");
    }
}

#[test]
#[ignore = "needs a compiler for Cortex-M"]
fn the_response_formula_fits_the_smallest_cortex_m() {
    let project = Project::built(RESPONSE, &SMALLEST);
    // With no C library, the link fails if anything but the compiler's own routines is needed.
    let sizes = project.shell(
        "arm-none-eabi-gcc -mcpu=cortex-m0 -Os out/f.c -nostdlib -lgcc -e f_p_step -o f.elf \
         && arm-none-eabi-size f.elf | tail -n 1",
    );
    let sizes: Vec<&str> = sizes.split_whitespace().collect();
    assert!(sizes[0].parse::<u32>().unwrap() <= 2000, "{sizes:?}");
    assert_eq!(sizes[1..3], ["0", "0"]);

    let state = run_in_c(&project, r#"printf("%d", (int)sizeof(f_p_state));"#);
    assert!(state.parse::<u32>().unwrap() <= 256, "{state}");
}

#[test]
#[ignore = "needs make, and a compiler and qemu for Cortex-M"]
fn the_firmware_example_runs() {
    let folder = source("examples/firmware");
    let line = format!("make --silent -C '{folder}' run OUT=\"$PWD/out\"");
    let printed = Project::new(&[]).shell(&line);

    let alarms =
        "5300 ms: opens was violated at 5000 ms\n6500 ms: no_leak was violated at 6500 ms\n";
    assert!(printed.ends_with(alarms), "{printed}");
}

//! What a newcomer sees for each likely mistake. `INSTA_UPDATE=always cargo test` rewrites the snapshots.

use crate::project::Project;

const HEAD: &str = "signal x, speed: real\nsignal brake: bool\nlet runs = load(\"runs.csv\", time: \"t\")\n\
                    template peak(a in [0, 9], tau in [0, 2]) = F[0, tau] x > a\n";

macro_rules! mistakes {
    ($($name:ident: $script:expr,)*) => {$(
        #[test]
        fn $name() {
            let outcome = Project::new(&[("runs.csv", "t,x,Velocity,brake\n0,1,2,0\n1,3,2,1\n")]).run(&format!("{HEAD}{}\n", $script), &[]);
            assert!(outcome.status == 2 && outcome.err.matches("Error:").count() == 1, "{}", outcome.err);
            assert!(outcome.err.contains("script.stlc:") && outcome.err.contains("Help:"), "{}", outcome.err);
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(stringify!($name), outcome.err);
            });
        }
    )*};
}

mistakes! {
    one_equals_sign: "monitor(runs, F x = 3)",
    equals_for_a_named_argument: "let more = load(\"runs.csv\", dt=0.1)",
    undeclared_signal: "monitor(runs, G rpm < 4000)",
    misspelt_signal: "monitor(runs, G sped < 30)",
    misspelt_built_in: "moniter(runs, G x < 30)",
    misspelt_argument: "project(runs, peak(tua: 1))",
    misspelt_keyword: "singal y: real",
    missing_column: "monitor(runs, G speed < 30)",
    missing_let: "limit = 3\nmonitor(runs, G x < limit)",
    signal_without_a_type: "signal y",
    signal_of_another_type: "signal y: float",
    reserved_word_as_a_name: "signal F: real",
    unquoted_column: "let more = load(\"runs.csv\", time: t)",
    unquoted_file: "let more = load(runs.csv)",
    single_quotes: "let more = load('runs.csv')",
    file_in_place_of_traces: "monitor(\"runs.csv\", G x < 30)",
    count_in_place_of_a_method: "runs |> project(peak) |> cluster(3)",
    option_by_position: "cluster(project(runs, peak), gmm(3))",
    clustering_without_a_projection: "cluster(runs, gmm(k: 3))",
    method_call: "runs.where(G x > 0)",
    unclosed_parenthesis: "monitor(runs, G (x > 0 -> F x < 0)\nmonitor(runs, x > 0)",
    unindented_continuation: "runs\n|> monitor(x > 0)",
    semicolon: "let limit = 3;",
    slash_comment: "let limit = 3 // metres",
    python_import: "import std.control",
    python_power: "monitor(runs, G x ** 2 < 9)",
    python_true: "monitor(runs, True U x > 2)",
    product_without_a_star: "monitor(runs, G 2x < 9)",
    capital_and: "monitor(runs, x > 0 AND x < 9)",
    single_ampersand: "monitor(runs, x > 0 & x < 9)",
    matlab_not_equal: "monitor(runs, G x ~= 0)",
    rtamt_interval: "monitor(runs, always[0:5] x > 0)",
    unit_that_the_traces_lack: "monitor(runs, eventually[0, 5s] x > 0)",
    rtamt_not_equal: "monitor(runs, G x !== 0)",
    rtamt_since: "monitor(runs, x > 0 S brake)",
    rtamt_previous: "monitor(runs, G prev(brake))",
    breach_always: "monitor(runs, alw_[0, 5] (x > 0))",
    breach_eventually: "monitor(runs, ev(x > 0))",
    breach_time_index: "monitor(runs, G x[t] > 0)",
    breach_implication: "monitor(runs, G (brake => x < 1))",
    taliro_box: "monitor(runs, [] (x > 0))",
    interval_with_one_end: "monitor(runs, F[5] x > 0)",
    backwards_interval: "monitor(runs, F[5, 0] x > 0)",
    negative_interval: "monitor(runs, F[-5, 0] x > 0)",
    signal_in_a_bound: "monitor(runs, F[0, x] x > 0)",
    number_as_a_formula: "monitor(runs, F x)",
    comparing_a_bool: "monitor(runs, F brake == 1)",
    monitoring_a_template: "monitor(runs, peak(a: 1))",
    projecting_a_formula: "project(runs, F x > 1)",
    library_without_use: "project(runs, overshoot(x, speed))",
    library_without_its_signals: "use std.control\nproject(runs, overshoot)",
    step_of_a_range: "template dip(a in [0, 1] step 0.1) = F x < a",
    wrong_polarity: "template dip(-a) = F x < a",
    parameter_that_pulls_both_ways: "template jump(h, w) = F (x <= h and F[0, w] x >= h)\nproject(runs, jump)",
    order_of_a_stranger: "project(runs, peak by lex(time))",
}

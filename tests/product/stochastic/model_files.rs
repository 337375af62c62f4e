//! Models that are read from PRISM and Bio-PEPA files.

use super::simulating::assert_estimates;
use crate::assert_has;
use crate::project::{Project, numbers};

/// Checks each formula's exact probability.
fn check(name: &str, text: &str, cases: &[(&str, f64)]) {
    let mut script = format!("model m from \"{name}\"\n");
    for (query, _) in cases {
        script += &format!("probability({query}, runs: 1500)\n");
    }

    let found = Project::new(&[(name, text)]).results(&script);
    assert_eq!(found.len(), cases.len());
    for (result, (_, exact)) in found.iter().zip(cases) {
        assert_estimates(result, *exact);
    }
}

fn by_time_one(rate: f64) -> f64 {
    1.0 - (-rate).exp()
}

#[test]
fn prism_modules_are_copied_and_synchronised() {
    let text = "\u{feff}// Two machines that share a repair.\r
ctmc
const double slow = fast / 4; const double fast = 2; const n; const bool spare = false;
formula is_up = a = 1;
global failures : [0..9];
module first
    a : [0..1] init 1;
    [] is_up & failures < n -> fast : (a'=0) & (failures'=failures + 1);
    [mend] !is_up -> 0.5 : (a'=1);
endmodule
module second = first [a = b, fast = slow] endmodule
module crew
    done : bool init spare; x : [1..3]; y : int init -2;
    [mend] !done -> 1 : (done'=true) & (x'=3) + 3 : (done'=!done) & (x'=-y) & (y'=x);
endmodule
label \"down\" = a + b = 0;";

    check(
        "m.sm",
        text,
        &[
            ("m(n: 1), F[0, 1] failures == 1", by_time_one(2.5)),
            ("m(n: 1), F[0, 99] b == 0", 0.2),
            ("m(n: 1), F[0, 99] done", 0.0),
            (
                "m(n: 2, fast: 4e6), F[1, 1] down",
                1.0 - by_time_one(0.5 * 0.5 * 4.0),
            ),
            ("m(n: 2), F[99, 99] (x == 2 and y == 1)", 0.75),
            ("m(n: 2, spare: 1), F[99, 99] down", 1.0),
        ],
    );
}

#[test]
fn prism_expressions_have_their_values() {
    let cases = [
        ("1 + 2 * 3 - 4 - 1", 2.0),
        ("floor(7 / 2) + ceil(-1.5) + round(2.5)", 5.0),
        ("mod(-1, 5) + func(max, 1, 7, 3) + min(2, 4)", 13.0),
        (
            "pow(2, 3) + (-2)^2 + round(log(1000, 10)) + 4 * 2.0^-1",
            17.0,
        ),
        ("floor(8 * pow(4 / 2, -1)) + (x = 0 ? 1 : mod(1, x))", 5.0),
        (
            "(x = 0 | mod(1, x) = 0) & !(x > 0 & pow(2, x - 1) > 0) ? 1 : 2",
            1.0,
        ),
        ("log(8, 0) <= 0 | log(8, 1) > 0 ? 1 : 2", 2.0),
        ("!1 = 2 & 2 >= 2 | false ? 1 : 0", 1.0),
        (
            "(true => false) <=> 1 != 1 ? (1 < 2 ? false : true) ? 4 : 5 : 6",
            5.0,
        ),
    ];
    for (written, value) in cases {
        let text = format!("ctmc module a x : int; [] x = 0 -> (x'={written}); endmodule");
        let script = "model m from \"m.prism\"\nmonitor(simulate(m, 99, runs: 1), final(x) > 0)";
        let found = Project::new(&[("m.prism", &text)]).results(script);
        assert_eq!(numbers(&found[0], "robustness"), [value], "{written}");
    }
}

#[test]
fn bio_pepa_has_its_roles_and_laws() {
    let text = "/* Three systems
   side by side. */
k = half * 2; half = 0.25; enzymes = 2; free = 1 - H(I);
kineticLawOf pair : fMA(k);
convert = [fMM(1.5, 2)];
leak = [free * exp(0)];
A = (pair, 2) << A;
B = (pair, 3) >>;
S = convert << S + leak (.) S;
E = (convert, 1) (+) E;
I = leak (-) + leak >>;
A[2] <*> B[0] <*> S[1] <*> E[enzymes] <*> I[0]";
    check(
        "m.biopepa",
        text,
        &[
            ("m, F[0, 1] (A == 0 and B == 3)", by_time_one(1.0)),
            ("m(half: 0.05), F[0, 1] B > 0", by_time_one(0.2)),
            ("m, F[0, 1] (S == 0 and E == 2)", by_time_one(1.0)),
            ("m(enzymes: 0), F[0, 9] S == 0", 0.0),
            ("m, F[99, 99] I == 1", 1.0),
        ],
    );
}

#[test]
fn a_prism_function_fails_only_where_it_is_evaluated() {
    let text = "ctmc
formula share = mod(5, x);
module a x : [0..2] init 2; [go] true -> 1 + share : (x'=x - 1); endmodule
module b [go] x > 0 -> 1 : true; endmodule";
    check(
        "m.sm",
        text,
        &[
            ("m, F[0, 1] x == 1", by_time_one(2.0)),
            ("m, F[0, 99] x == 0", 1.0),
        ],
    );
}

#[test]
fn a_copied_module_renames_functions_too() {
    let text = "ctmc
formula pick = min(2, 7);
module a x : [0..9]; [] x = 0 -> 100 : (x'=pick + floor(0.5)); endmodule
module b = a [x = y, min = max, floor = ceil] endmodule";
    check("m.sm", text, &[("m, F[0, 9] (x == 2 and y == 8)", 1.0)]);
}

#[test]
fn mass_action_is_that_of_the_eclipse_plug_in() {
    let text =
        "triple = [fMA(0.1)]; helped = [fMA(0.1)]; varying = [fMA(E / 30)]; slow = [tanh(0.5)];
A = (triple, 3) <<; B = helped <<; E = (helped, 2) (+); C = (varying, 2) <<; D = slow <<;
A[4] <*> B[1] <*> E[3] <*> C[2] <*> D[1]";
    check(
        "m.biopepa",
        text,
        &[
            ("m, F[0, 1] A == 1", by_time_one(0.1 * 4.0 * 3.0 * 2.0)),
            ("m, F[0, 1] B == 0", by_time_one(0.1 * 3.0 * 3.0)),
            ("m, F[0, 1] C == 0", by_time_one(0.1 * 2.0 * 2.0)),
            ("m, F[0, 1] D == 0", by_time_one(0.5_f64.tanh())),
        ],
    );
}

/// Each text is the second line of a file, and is refused there.
fn refused(name: &str, first: &str, last: &str, cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let project = Project::new(&[(name, &format!("{first}\n{text}\n{last}"))]);
        let outcome = project.run(&format!("model m from \"{name}\"\nsimulate(m, 99)\nx"), &[]);
        assert_eq!(
            (outcome.status, outcome.err.matches("Error").count()),
            (2, 1),
            "{}",
            outcome.err
        );
        assert_has!(outcome.err, cause, &format!("{name}:2:"));
    }
}

#[test]
fn what_prism_files_cannot_have_is_refused_at_its_line() {
    let deep = format!("const a = {}1{};", "(".repeat(5000), ")".repeat(5000));
    let long = format!("const a = 1{};", " + 1".repeat(5000));
    let doubling =
        String::from_iter((0..60).map(|it| format!("formula f{} = f{it} + f{it}; ", it + 1)));
    let copies = (0..30).map(|it| format!("module c{it} = c [z = z{it}] endmodule "));
    let product = format!(
        "module c z : bool; [s] z -> true; [s] !z -> true; endmodule {}",
        String::from_iter(copies)
    );

    refused(
        "m.sm",
        "ctmc module one x : [0..2]; endmodule",
        "",
        &[
            ("dtmc", "`dtmc` models are not supported"),
            ("init x = 1 endinit", "initial states"),
            ("system one endsystem", "`system` blocks"),
            ("module b c : clock; endmodule", "clocks"),
            (
                "module b c : bool : true; endmodule",
                "`:` cannot stand here",
            ),
            ("module b [] true -> [1, 2] : true; endmodule", "intervals"),
            (
                "module b [] true -> (x'=1); endmodule",
                "only the module `one`",
            ),
            ("module b [] x -> true; endmodule", "a condition is needed"),
            (
                "module b y : [0..2]; [up] true -> (y'=y + 1); endmodule",
                "`[up]` would take `y` to 3",
            ),
            ("module b y : [0..2] init 3; endmodule", "cannot start at 3"),
            (
                "module b = one [y = z] endmodule",
                "must rename the variable `x`",
            ),
            ("const a = b; const b = a;", "defined by itself"),
            ("const a = x;", "must be constant"),
            ("const int a = 1 / 2;", "not a whole number"),
            ("const a = mod(7, -3);", "`mod` has a divisor of 0 or less"),
            ("const a = mod(7.0, 3);", "`mod` needs integers"),
            ("const double a = pow(2, -1);", "negative exponent"),
            (
                "formula n = 1 - 2; const double a = 2^n;",
                "negative exponent",
            ),
            (
                "const n = -3; const a = mod(7, n);",
                "`mod` has a divisor of 0 or less",
            ),
            ("const double a = pow(2, 31);", "does not fit in 32 bits"),
            (
                "label \"odd\" = floor(1 / x) > 0;",
                "`floor` is given a number that is infinite",
            ),
            (
                "module b y : [0..2] init 2; [] mod(4, y) = 0 -> (y'=y - 1); endmodule",
                "divisor of 0 or less in the state x = 0, y = 0",
            ),
            (
                "formula f = pow(2, y); module b y : [-1..1] init 1; [] true -> f : (y'=y - 1); endmodule",
                "negative exponent in the state x = 0, y = -1",
            ),
            ("const x = 1;", "defined twice"),
            ("const a = -2^2;", "two ways"),
            ("const a = sin(1);", "`sin` of 1 argument"),
            ("rewards true : y; endrewards", "`y` is not defined"),
            ("const a = 1 /* é", "never closed"),
            ("const é = 1;", "`é` has no meaning"),
            (&deep, "levels of nesting"),
            (&long, "levels of nesting"),
            (&format!("formula f0 = x; {doubling}"), "10000 operators"),
            (&product, "limit of 20000 reactions"),
        ],
    );
}

#[test]
fn what_bio_pepa_files_cannot_have_is_refused_at_its_line() {
    refused(
        "m.biopepa",
        "r = [1]; x = r >>;",
        "x[0] <*> y[0]",
        &[
            ("location cell : size = 1, type = compartment;", "locations"),
            ("species x : upper = 5;", "bounds"),
            ("y = r >> y@cell;", "locations"),
            ("y = s >>;", "`s` has no kinetic law"),
            ("y = r >>; z = r >>;", "`z` has no initial count"),
            ("y = r >>; s = [1];", "no species takes part"),
            ("y = s >>; s = [time];", "depend on time"),
            (
                "y = s (-); s = [fMA(1)];",
                "only reactants, activators and products",
            ),
            ("y = (r, 0.5) >>;", "whole number"),
            ("x[0] <r> y[0]", "cooperations"),
        ],
    );
}

#[test]
fn a_file_says_its_language() {
    let text = "ctmc module a x : bool; endmodule\nrewards \"r\" [go] x : 1; endrewards";
    let project = Project::new(&[
        ("m.sm", text),
        ("m.txt", text),
        ("empty.sm", "// no"),
        ("mdp.sm", &text[5..]),
    ]);
    let outcome = project.run("model m from \"m.sm\"", &[]);
    assert_eq!((outcome.status, outcome.err.as_str()), (0, ""));
    for (name, cause) in [
        ("m.txt", "`.biopepa`"),
        ("empty.sm", "no model"),
        ("mdp.sm", "`ctmc`"),
        ("no.sm", "cannot read"),
    ] {
        assert_has!(project.error(&format!("model m from \"{name}\"")), cause);
    }
}

#[test]
fn every_expression_counts_toward_a_models_size() {
    let doubling =
        String::from_iter((0..11).map(|it| format!("formula f{} = f{it} + f{it}; ", it + 1)));
    for each in [
        "const c# = f11;",
        "label \"l#\" = f11 > 0;",
        "global g# : [0..f11];",
        "global g# : int init f11;",
    ] {
        let many = String::from_iter((0..260).map(|it| each.replace('#', &it.to_string())));
        let text = format!("ctmc global x : bool; formula f0 = 1; {doubling}{many}");
        let error = Project::new(&[("m.sm", &text)]).error("model m from \"m.sm\"");
        assert_has!(error, "limit of 1000000 operators");
    }
}

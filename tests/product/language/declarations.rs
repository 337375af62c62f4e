//! Requirements, templates for terms, defaults, and the operators whose words are not reserved.

use serde_json::json;

use crate::assert_has;
use crate::project::{Project, column, number};

const HEAD: &str = "signal x: real\nsignal p, q: bool\nlet runs = load(\"t.csv\")\n";

fn project() -> Project {
    Project::new(&[(
        "t.csv",
        "t,x,p,q\n0,1,1,0\n1,2,1,0\n2,4,0,1\n3,8,0,0\n4,3,1,0\n",
    )])
}

fn robustness(definitions: &str, formula: &str) -> f64 {
    let results = project().results(&format!("{HEAD}{definitions}\nmonitor(runs, {formula})"));
    number(&results[0], "robustness")
}

fn error(script: &str) -> String {
    project().error(&format!("{HEAD}{script}"))
}

#[test]
fn a_requirement_is_a_formula_with_a_text() {
    let project = project();
    project.write(
        "low.stlc",
        "signal x: real\n## Stays\n# no text\n## low.\nrequirement low = G x < 9",
    );

    let typed = format!(
        "{HEAD}use \"low.stlc\"\nrequirement both = low and p\nassert(runs, both)\n:help low\n"
    );
    let outcome = project.stlc_with_input(&[], &typed);
    assert_has!(outcome.out, "low: requirement = G x < 9  ## Stays low.");
    assert_eq!(outcome.err, "");

    assert_eq!(robustness("let requirement = 3", "x < requirement"), 2.0);
    assert_has!(
        error("requirement r = x + 1"),
        "a requirement needs a formula"
    );
    let twice = project.run(&format!("{HEAD}requirement r = p\nrequirement r = q"), &[]);
    assert_has!(twice.err, "this replaces the earlier requirement `r`");
}

#[test]
fn unless_and_release_need_no_witness() {
    let cases = [
        ("p unless q", true, false),
        ("x < 9 unless x > 20", true, false),
        ("x < 3 unless x > 20", false, false),
        ("p unless[0, 1] false", true, false),
        ("p unless[0, 2) false", true, false),
        ("p unless[0, 2] false", false, false),
        ("p unless[3, 4] q", false, false),
        ("x < 9 unless[0, 9] false", true, true),
        ("F (x < 9 unless[0, 9] false)", false, true),
        ("q release x < 5", true, false),
        ("q release p", false, false),
        ("false release x < 9", true, false),
        ("false release[4, 4] p", true, false),
        ("false release[0, 9] x < 9", true, true),
        ("F (false release[0, 9] x < 9)", false, true),
    ];

    let queries = cases.map(|(formula, ..)| format!("monitor(runs, {formula})\n"));
    let results = project().results(&format!("{HEAD}{}", queries.concat()));
    for (result, (formula, holds, pending)) in results.iter().zip(cases) {
        let found = [column(result, "holds"), column(result, "pending")];
        assert_eq!(found, [json!([holds]), json!([pending])], "{formula}");
    }
}

#[test]
fn they_print_as_written_and_their_bounds_can_be_searched() {
    let typed = format!(
        "{HEAD}let a = (p unless[1, 2) q) release x > 1\nlet b = p U q or G p\n:help a\n:help b\n\
         why(runs, p unless q)\ntemplate lasts(w in [0, 4] by 0.5) = p unless[0, w] false\n:type lasts\n"
    );
    assert_has!(
        project().stlc_with_input(&[], &typed).out,
        "= (p unless[1, 2) q) release x > 1",
        "= p U q or G p",
        "unless  ",
        "├ p",
        "lasts(-w: time"
    );

    let results = project().results(&format!(
        "{HEAD}template lasts(w in [0, 4] by 0.5) = p unless[0, w] false\nproject(runs, lasts)"
    ));
    assert_eq!(number(&results[0], "w"), 1.5);
    assert_has!(error("p W q"), "`unless`");
}

#[test]
fn their_words_and_those_of_units_are_still_names() {
    let names = "let release = x > 0\nlet unless = 5\nlet s = 2\nlet W = 1\nlet both = F[0, s] release\n    unless x > unless";
    assert_eq!(
        robustness(names, "both and (release release x > W - s)"),
        2.0
    );
}

#[test]
fn a_template_may_stand_for_a_term() {
    let definitions = "template gap(s: signal, r: signal) = abs(s - r)\ntemplate square(a) = a * a\n\
                       let off = gap(r: 5)\ntemplate near(s: signal, tol) = G off(s) < square(tol)";
    assert_eq!(robustness(definitions, "near(x, 3)"), 5.0);
    assert_eq!(
        robustness(definitions, "F[0, square(1)] gap(x, 0) > 0"),
        2.0
    );

    assert_has!(
        error(&format!("{definitions}\nproject(runs, square)")),
        "stands for a term"
    );
    assert_has!(
        error(&format!("{definitions}\nmonitor(runs, gap(x, 1))")),
        "compare it with something"
    );
    assert_has!(
        error(&format!("{definitions}\nF gap(x) > 1")),
        "not a term until it has a value for `r`"
    );
    assert_has!(
        error(&format!("{definitions}\nF square(x) > 1")),
        "`a: signal`"
    );
}

#[test]
fn a_parameter_takes_its_default_unless_it_is_given_a_value_or_a_range() {
    let peak = "template peak(s: signal = x, w = 1, a = 2 * w, when: formula = true) = F[0, w] (when and s > a)";
    assert_eq!(robustness(peak, "peak"), 0.0);
    assert_eq!(robustness(peak, "peak(w: 3)"), 2.0);
    assert_eq!(robustness(peak, "peak(-x, 3, when: q)"), -10.0);

    let results = project().results(&format!(
        "{HEAD}{peak}\nproject(runs, peak(a in [0, 9] by 0.5))\n\
         template soon(a in [0, 9] by 0.5 = 1, w = 2) = F[0, w] x >= a\nproject(runs, soon)"
    ));
    assert_eq!(number(&results[0], "a"), 1.5);
    assert_eq!(number(&results[1], "a"), 4.0);

    assert_has!(
        error("template t(a = b, b = 1) = x > a + b"),
        "`b` is not defined"
    );
    assert_has!(
        error("template t(a = 1 in [0, 2]) = x > a"),
        "range goes before its default"
    );
}

//! What the five operators mean, alone and with time, and how they are written.

use serde_json::json;

use super::{HEAD, holding, names_where, project, result, row};
use crate::assert_has;
use crate::project::column;

#[test]
fn each_operator_has_its_verdict_and_its_robustness() {
    let project = row();
    for (formula, holds, robustness) in [
        (
            "somewhere[1, 2] low",
            "abcde",
            json!([2, 1, 2, 2, 1, "-inf"]),
        ),
        ("everywhere[0, 1] x > 1", "de", json!([0, 0, 0, 1, 3, 0])),
        (
            "escape[1, inf) low",
            "bc",
            json!([-4, 1, 1, -6, -6, "-inf"]),
        ),
        ("low reach[0, 1] x > 8", "cd", json!([-1, -1, 1, 1, -1, -7])),
        (
            "low surround[1, 2] high",
            "bcz",
            json!([-4, 1, 1, -6, -1, 2]),
        ),
    ] {
        let result = result(&project, &format!("monitor(places, {formula})"));
        assert_eq!(column(&result, "robustness"), robustness, "{formula}");
        assert_eq!(names_where(&result, "holds"), holds, "{formula}");
    }
}

#[test]
fn a_border_must_lie_at_the_distances() {
    let project = row();
    assert_eq!(holding(&project, "low surround[0, 1] high"), "z");
    assert_eq!(holding(&project, "low surround[2, 2] high"), "z");
    assert_eq!(holding(&project, "low surround[1, inf) high"), "bcz");
}

#[test]
fn space_and_time_nest_either_way() {
    let project = row();
    assert_eq!(holding(&project, "G somewhere[0, 1] low"), "cdz");
    assert_eq!(holding(&project, "somewhere[0, 1] G low"), "z");
    assert_eq!(
        holding(&project, "F[3, 3] somewhere[1, 1] (high and once low)"),
        "abcd"
    );
    assert_eq!(holding(&project, "F rise(somewhere[1, 1] low)"), "e");

    // An operand may hold at an instant and not just after it, or the reverse.
    assert_eq!(
        holding(&project, "F[3, 3] somewhere[1, 1] F[1, 1] low"),
        "ce"
    );
    assert_eq!(holding(&project, "F(3, 4] somewhere[1, 1] F[1, 1] low"), "");
    assert_eq!(
        holding(&project, "F[1, 1] somewhere[1, 1] F[0, 1) x == 0"),
        ""
    );
    assert_eq!(
        holding(&project, "G(1, 2] somewhere[1, 1] F[0, 1) x == 0"),
        "ce"
    );
}

#[test]
fn what_a_neighbour_does_not_show_is_no_evidence() {
    let cut = result(&row(), "monitor(places, G everywhere[1, 1] F[0, 9] low)");
    assert_eq!(names_where(&cut, "holds"), "abcdez");
    assert_eq!(names_where(&cut, "pending"), "abcd");

    let late = project("from,to\na,b\n", &["a 0:9 9:9", "b 7:9 8:9 9:9"]);
    let shown = result(&late, "monitor(places, F[0, 2] somewhere[1, 1] high)");
    assert_eq!(names_where(&shown, "holds"), "b");
    assert_eq!(names_where(&shown, "pending"), "a");
    assert_eq!(holding(&late, "G everywhere[0, 1] high"), "ab");
}

#[test]
fn the_lines_of_two_places_cross_between_their_samples() {
    let project = project("from,to\na,b\n", &["a 0:0 4:8", "b 0:8 4:0"]);
    let script = HEAD.replace("real", "linear") + "monitor(places, G somewhere[0, 1] x > 1)";
    let margins = crate::project::numbers(&project.results(&script)[0], "robustness");
    assert!(
        margins.iter().all(|margin| (margin - 3.0).abs() < 1e-9),
        "{margins:?}"
    );
}

#[test]
fn the_words_are_operators_only_before_an_interval() {
    let script = "let reach = 2\nlet somewhere = high\ntemplate escape(a, b) = a < x < b\n\
                  monitor(places, escape(0, 3) reach[0, reach]\n    somewhere and not escape(0, 1] somewhere\n    \
                  and escape (0, 2) low)";
    assert_eq!(names_where(&result(&row(), script), "holds"), "bc");

    let text = "let f = (somewhere[0, inf) low reach(0, 2] high) surround[1, 2] not everywhere[0, 1] low\n:help f\n";
    let help = row().stlc_with_input(&[], &format!("{HEAD}{text}")).out;
    assert_has!(
        help,
        "(somewhere[0, inf) low reach(0, 2] high) surround[1, 2] not everywhere[0, 1] low"
    );
}

#[test]
fn what_cannot_take_a_spatial_formula_says_so() {
    let project = row();
    for (query, message) in [
        (
            "somewhere low",
            "`somewhere` is an operator only before an interval",
        ),
        ("low reach high", "as in `p reach[0, 5] q`"),
        ("somewhere[2, 1] low", "is backwards"),
        ("somewhere[-1, 1] low", "distances from 0 up"),
        (
            "somewhere[0, 2 s] low",
            "a length of time, and not a distance",
        ),
        (
            "if(somewhere[0, 1] low, 1, 0)",
            "cannot stand inside a term",
        ),
        (
            "duration(somewhere[0, 1] low)",
            "cannot stand inside a term",
        ),
        (
            "monitor(load(\"places.csv\", id: \"place\"), escape[0, 1] low)",
            "these traces are on no graph",
        ),
        (
            "monitor(places, low reach[20000, 20001] high)",
            "more than the limit of 10000 lengths",
        ),
        (
            "model m() {\n species A = 1\n A -> 0 @ A\n}\nprobability(m, somewhere[0, 1] A > 0)",
            "no places",
        ),
    ] {
        assert_has!(project.error(&format!("{HEAD}{query}")), message);
    }

    project.write(
        "near.stlc",
        "signal x: real\nlet near = G somewhere[0, 1] x > 0\nexport near\n",
    );
    let built = project.stlc(&["build", "near.stlc", "--out", "out"]);
    assert_has!(built.err, "an export or a stream sees one trace");
}

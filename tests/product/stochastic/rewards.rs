//! PRISM's rewards, against answers that are known in closed form.

use crate::assert_has;
use crate::project::{Project, number};

/// `x` goes from 0 to 1 at the rate 2, as two modules take `go` together, and to 2 at the rate 4.
const STAGES: &str = r#"ctmc
const double first = 2;
module a
    x : [0..2];
    [go] x = 0 -> first : (x' = 1);
    [] x = 1 -> 1 : (x' = 2) + 3 : (x' = 2);
    [tick] true -> 5 : true;
endmodule
module b
    [go] true -> 1 : true;
endmodule
label "done" = x = 2;

rewards "waiting" x = 0 : 3; endrewards
rewards "steps" [go] true : 10 + x; [] x = 1 : 1; endrewards
rewards "mixed" x < 2 : 1; true : 1; [tick] x = 0 : 1; endrewards
rewards true : 7; endrewards
rewards "misspelt" [og] true : 1; endrewards
rewards "undefined" true : mod(1, x); endrewards
"#;

fn project() -> Project {
    Project::new(&[("m.sm", STAGES)])
}

#[test]
fn each_kind_of_reward_has_its_expected_value() {
    let stays = (-2f64).exp();
    let ends = 1.0 - 2.0 * stays + stays * stays;
    let cases = [
        (r#"m, "waiting", at: 1"#, 3.0 * stays),
        (r#"m(first: 1), "waiting", at: 2"#, 3.0 * stays),
        (r#"m, "waiting", duration: 1"#, 1.5 * (1.0 - stays)),
        (r#"m, "steps", duration: 1"#, 10.0 * (1.0 - stays) + ends),
        (r#"m, "steps", at: 0.5"#, 0.0),
        (r#"m, "steps", goal: done"#, 11.0),
        (r#"m, "mixed", goal: x >= 1"#, 3.5),
        (r#"m, "mixed", goal: x == 0"#, 0.0),
        ("m, 4, duration: 3", 21.0),
    ];

    let mut script = "model m from \"m.sm\"\n".to_string();
    for (arguments, _) in cases {
        script += &format!("reward({arguments}, runs: 20000, confidence: 0.9999)\n");
    }
    for (result, (arguments, exact)) in project().results(&script).iter().zip(cases) {
        let [low, high] = ["low", "high"].map(|name| number(result, name));
        assert!(
            low - 1e-9 <= exact && exact <= high + 1e-9,
            "{arguments}: {result}"
        );
        assert!(high - low <= 0.2 * exact + 0.01, "{arguments}: {result}");
    }
}

#[test]
fn a_reward_that_cannot_be_given_says_why() {
    for (arguments, cause) in [
        (r#""wating", at: 1"#, "`waiting`"),
        (
            r#""waiting""#,
            "exactly one of `duration:`, `at:` and `goal:`",
        ),
        (
            r#""misspelt", duration: 1"#,
            "no command has the action `og`",
        ),
        (r#""undefined", duration: 1"#, "`undefined`"),
        (r#""waiting", goal: time > 1"#, "only the present state"),
        (
            r#""waiting", goal: x == 3, max_events: 1000"#,
            "1000 events",
        ),
    ] {
        let script = format!("model m from \"m.sm\"\nreward(m, {arguments})");
        assert_has!(project().error(&script), cause);
    }

    let stuck = "ctmc module a x : [0..2]; [] x = 0 -> (x' = 1) + (x' = 2); endmodule
        rewards true : 1; endrewards";
    let script = "model m from \"m.sm\"\nreward(m, 1, goal: x == 2)";
    assert_has!(
        Project::new(&[("m.sm", stuck)]).error(script),
        "never reach this goal"
    );
}

#[test]
fn a_model_may_have_the_name_of_a_variable_in_its_file() {
    let script = "model x from \"m.sm\"
signal stage: real from \"x\"
reward(x, \"steps\", goal: stage == 0)";
    assert_eq!(number(&project().results(script)[0], "mean"), 0.0);
}

#[test]
fn a_reward_on_a_graph_is_refused_by_name() {
    let script = "model m from \"m.sm\"\nreward(spread(m, grid(2, 2)), \"waiting\", at: 1)";
    assert_has!(project().error(script), "not repeated over a graph");
}

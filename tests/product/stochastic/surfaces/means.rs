//! Expected values as the goals of `smooth` and `optimize`.

use super::*;
use crate::stochastic::expectations::births;

fn results(queries: &str) -> Vec<Value> {
    Project::new(&[]).results_with(&births(queries), &[])
}

/// The means are some multiple of k, and the bands mostly hold them.
fn assert_line(result: &Value, slope: f64) {
    let mut covered = 0;
    for row in rows(result) {
        let [k, mean, low, high] = ["k", "mean", "low", "high"].map(|it| row[it].as_f64().unwrap());
        assert!((mean - slope * k).abs() < 0.06 * slope * (k + 5.0), "{row}");
        covered += usize::from((low..high).contains(&(slope * k)));
    }
    assert!(4 * covered >= 3 * rows(result).len(), "{result}");
}

#[test]
fn the_surface_of_a_mean_is_near_the_truth_and_can_be_saved() {
    let found = results(
        "let curve = smooth(births(k in [1, 20]), expected(X, total: 2))
         predict(curve, points: 20)
         predict(smooth(births(k in [1, 20]), steady_state(X), points: 8, runs: 4), points: 20)
         save(curve, \"c.surface\")\npredict(open(\"c.surface\"), points: 20)",
    );
    assert_line(&found[0], 1.0 + (-2f64).exp());
    assert_line(&found[1], 1.0);
    assert_eq!(found[0], *found.last().unwrap());
}

#[test]
fn a_budget_or_a_tolerance_decides_the_runs_of_a_mean() {
    let found = results(
        "smooth(births(k in [1, 9]), expected(X, at: 1), budget: 500)
         smooth(births(k in [1, 9]), expected(X, at: 1), points: 8, tolerance: 0.2)",
    );
    assert!((499..=500).contains(&found[0]["runs"].as_u64().unwrap()));
    assert!((0.15..=0.2).contains(&found[1]["half_width"].as_f64().unwrap()));
}

#[test]
fn a_mean_is_made_greatest_or_least() {
    // For a Poisson count the mean of (X - 6)² is m + (m - 6)², which is least at m = 5.5.
    let found = results(
        "optimize(births(k in [1, 12]), expected((X - 6) ^ 2, average: [8, 12]), minimize: true)
         optimize(births(k in [1, 12]), steady_state(X == 4), duration: 80, runs: 8, evaluations: 14)",
    );
    assert!((number(&found[0], "k") - 5.5).abs() < 0.6, "{}", found[0]);
    assert!(number(&found[0], "low") < 6.0 && number(&found[0], "high") > 5.75);
    assert!((number(&found[1], "k") - 4.0).abs() < 0.8, "{}", found[1]);
}

#[test]
fn a_reward_is_a_goal() {
    let model = "ctmc
        const double k;
        module m x : [0..1]; [] x = 0 -> k : (x' = 1); endmodule
        rewards \"waiting\" x = 0 : 1; endrewards";
    let script = "model m from \"m.sm\"
predict(smooth(m(k in [0.5, 2]), reward(\"waiting\", duration: 1), runs: 200), at: 1)";
    let found = Project::new(&[("m.sm", model)]).results_with(script, &[]);
    assert!((number(&found[0], "mean") - gone(1.0, 1.0)).abs() < 0.02);
}

#[test]
fn a_goal_that_cannot_be_met_is_refused_with_its_cause() {
    let cases = [
        (
            "smooth(wide, steady_state(Waste), max_events: 2000)",
            "has not settled",
        ),
        (
            "smooth(wide, expected(X, at: 1), duration: 2)",
            "how long a run lasts",
        ),
        ("smooth(wide, expected(X, at: 1), runs: 1)", "from 2 to"),
        (
            "optimize(wide, F[0, 1] X > 1, minimize: true)",
            "negate the formula",
        ),
        (
            "optimize(wide, steady_state(X), goal: \"probability\")",
            "its own goal",
        ),
    ];
    for (query, cause) in cases {
        let script = births(&format!("let wide = births(k in [1, 2])\n{query}"));
        assert_has!(Project::new(&[]).error(&script), cause);
    }
}

//! `stlc import`, against RTAMT's discrete-time definitions and some files as Breach's users write them.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::assert_has;
use crate::project::{Outcome, Project, rows};

const SAMPLES: usize = 7;
const INF: f64 = f64::INFINITY;

fn import(text: &str, options: &[&str]) -> Outcome {
    Project::new(&[("spec.stl", text)]).stlc(&[&["import", "spec.stl"], options].concat())
}

fn script(text: &str, options: &[&str]) -> String {
    let outcome = import(text, options);
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    outcome.out
}

/// A formula as RTAMT writes it, and its robustness at each sample.
struct Drawn {
    text: String,
    values: Vec<f64>,
}

impl Drawn {
    fn new(text: String, value: impl Fn(usize) -> f64) -> Self {
        Self {
            text: format!("({text})"),
            values: (0..SAMPLES).map(value).collect(),
        }
    }

    fn truth() -> Self {
        Self::new(String::new(), |_| INF)
    }

    fn negated(&self) -> Self {
        Self::new(format!("not {}", self.text), |now| -self.values[now])
    }

    /// `self until[low, high] goal` at a sample, or `since` if the `direction` is -1.
    fn until(&self, goal: &Self, [low, high]: [usize; 2], direction: isize, now: usize) -> f64 {
        let mut best = -INF;
        let mut kept = INF;
        for steps in 0..=high {
            let then = now.checked_add_signed(direction * steps as isize);
            let Some(then) = then.filter(|then| *then < SAMPLES) else {
                break;
            };

            if steps >= low {
                best = best.max(kept.min(goal.values[then]));
            }
            kept = kept.min(self.values[then]);
        }
        best
    }

    fn sometime(&self, ends: [usize; 2], direction: isize, now: usize) -> f64 {
        Self::truth().until(self, ends, direction, now)
    }

    fn throughout(&self, ends: [usize; 2], direction: isize, now: usize) -> f64 {
        -self.negated().sometime(ends, direction, now)
    }
}

fn draw(random: &mut Xoshiro256PlusPlus, signals: &[Vec<f64>], depth: usize) -> Drawn {
    if depth == 0 {
        let signal = random.random_range(0..signals.len());
        return Drawn::new(format!("x{signal} >= 5"), |now| signals[signal][now] - 5.0);
    }

    let p = draw(random, signals, depth - 1);
    let q = draw(random, signals, depth / 2);
    let low = random.random_range(0..3);
    let high = low + random.random_range(0..3);
    let (ends, interval) = match random.random_range(0..4) {
        0 => ([0, SAMPLES], String::new()),
        _ => ([low, high], format!("[{low}:{high}]")),
    };

    let operator = [
        "F", "G", "O", "H", "U", "S", "W", "&", "->", "X", "sX", "Y", "sY", "rise", "fall",
    ][random.random_range(0..15)];
    let text = match operator {
        "F" | "G" | "O" | "H" => format!("{operator}{interval} {}", p.text),
        "U" | "S" | "W" => format!("{} {operator}{interval} {}", p.text, q.text),
        "&" | "->" => format!("{} {operator} {}", p.text, q.text),
        _ => format!("{operator}{}", p.text),
    };
    Drawn::new(text, |now| match operator {
        "F" => p.sometime(ends, 1, now),
        "G" => p.throughout(ends, 1, now),
        "O" => p.sometime(ends, -1, now),
        "H" => p.throughout(ends, -1, now),
        "U" => p.until(&q, ends, 1, now),
        "S" => p.until(&q, ends, -1, now),
        "W" => p
            .until(&q, ends, 1, now)
            .max(p.throughout([0, ends[1]], 1, now)),
        "&" => p.values[now].min(q.values[now]),
        "->" => (-p.values[now]).max(q.values[now]),
        "X" => p.throughout([1, 1], 1, now),
        "sX" => p.sometime([1, 1], 1, now),
        "Y" => p.throughout([1, 1], -1, now),
        "sY" => p.sometime([1, 1], -1, now),
        "rise" => p.values[now].min(-p.sometime([1, 1], -1, now)),
        _ => (-p.values[now]).min(p.throughout([1, 1], -1, now)),
    })
}

#[test]
fn an_rtamt_formula_keeps_its_robustness() {
    for seed in 0..4 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let signals = [(); 2].map(|()| {
            Vec::from_iter((0..SAMPLES).map(|_| f64::from(random.random_range(0..100)) / 8.0))
        });
        let formulas: Vec<Drawn> = (0..60).map(|_| draw(&mut random, &signals, 3)).collect();

        let parts = formulas.iter().enumerate();
        let spec: String = parts
            .map(|(index, it)| format!("f{index} = {}\n", it.text))
            .collect();
        let queries: String = (0..formulas.len())
            .map(|index| format!("monitor(run, f{index})\n"))
            .collect();
        let lines: String = (0..SAMPLES)
            .map(|row| format!("{row},{},{}\n", signals[0][row], signals[1][row]))
            .collect();

        let project = Project::new(&[("t.csv", &format!("t,x0,x1\n{lines}"))]);
        let script = format!("{}let run = load(\"t.csv\")\n{queries}", script(&spec, &[]));
        for (result, formula) in project
            .results_with(&script, &["--engine", "interp"])
            .iter()
            .zip(&formulas)
        {
            // JSON has an infinity as text.
            let found = rows(result)[0]["robustness"].to_string();
            assert_eq!(
                found.trim_matches('"').parse(),
                Ok(formula.values[0]),
                "{}",
                formula.text
            );
        }
    }
}

#[test]
fn an_rtamt_file_keeps_its_names_units_and_comments() {
    let spec = "/** Brakes\n  and more **/\n\nspecification stops\nfrom msgs import Pose\ninput Pose car\nfloat in\nfloat margin\n\
                const float tau = 20\n@topic(car, a/b)\nmargin = car.speed - in + 1 // metres\n\n\
                // It stops.\nalways(in -> eventually[0, tau ms](margin\n  <= pow(2, 3)))";
    let outcome = import(spec, &[]);
    assert_has!(
        outcome.out,
        "# Brakes\n# and more\n",
        "signal in_: held from \"in\"",
        "signal car_speed: held from \"car.speed\"",
        "# metres\nlet margin = car_speed - (in_ + 1)",
        "## It stops.\nrequirement stops = clipped(G (in_ > 0 -> F[0, tau * 1 ms] (margin <= 2 ^ 3)))"
    );
    assert_has!(outcome.err, "RTAMT reads `a - b + c` as `a - (b + c)`");

    assert_has!(
        script("prev x > 0", &["--period", "5ms"]),
        "let sampling_period = 5 ms"
    );
    assert_has!(
        script("G (a -> F[0.5, 1] b)", &[]),
        "let sampling_period = 0.1"
    );
    assert_has!(
        script("a until b", &["--dense"]),
        "dense_until(a > 0, b > 0)"
    );
}

#[test]
fn a_breach_file_keeps_its_parameters_parts_and_precedence() {
    let spec = "input signal u\nparam c = 2, dt = .1\nu := u[t + dt] - u[t-1] > c^2\nlow := gear[t] == 1 and\n  hist_[0 3] u\n\
                # First.\nfirst := alw_[0, late] (low => ev u) or low => u\nparam late = 9\n\
                fill := x[t] > x[0]\nparam c = 3\nsecond := low until_[1, 2] fill and once u";
    let outcome = import(spec, &[]);
    assert_has!(
        outcome.out,
        "signal u: linear",
        "signal gear: held",
        "let u_ = shift(u, dt) - shift(u, -1) > c ^ 2",
        "let low = gear == 1 and historically[0, 3] u_",
        "let late = 9\n## First.\nrequirement first = clipped(G[0, late] (low -> F u_) or (low -> u_))",
        "let fill = x > initial(x)",
        "let c = 3\nlet u_ = ",
        "requirement second = clipped(low U[1, 2] fill and once u_)"
    );
    assert_has!(outcome.err, "Breach reads `p or q => r` as `p or (q => r)`");
}

#[test]
fn what_cannot_be_translated_is_refused_by_name_and_place() {
    let cases = [
        ("a := x[t] > 0\nb := av_ev_[0, 1] a", "`av_ev`", "2:6"),
        ("a := ddt{x}[t] > 0", "`ddt`", "1:6"),
        ("a := G_[0, 1] (F_[t] > 0)", "`G_`", "1:6"),
        ("a := 0 < x[t] < 1", "join two comparisons", "1:15"),
        ("a := norm(x[t]) > 0", "`norm`", "1:6"),
        ("a := x[2 * t] > 0", "plus or minus", "1:8"),
        ("a := alw b", "`b` is not defined", "1:10"),
        ("a := x[t] > 0 && x[t] < 1", "`&&`", "1:15"),
        ("float x\n\nalways[5, 1] x > 0", "backwards", "3:1"),
        ("abs(x > 0) < 1", "used as a number", "1:5"),
        ("always[0, y] x > 0", "a bound is a number", "1:11"),
        ("always (x > 0", "ends too soon", "1:13"),
        ("x > 0 /* and", "never closed", "1:7"),
        (&format!("{}x > 0", "not ".repeat(500)), "limit", "1:1"),
    ];

    for (spec, words, place) in cases {
        let outcome = import(spec, &[]);
        assert_eq!((outcome.status, outcome.out.as_str()), (2, ""), "{spec}");
        assert_has!(outcome.err, words, &format!("spec.stl:{place}"));
    }
    assert_has!(import("# nothing", &[]).err, "it has no formula");
    assert_has!(
        import("rise(x > 0)", &["--dense"]).err,
        "in dense time, `rise`"
    );
}

#[test]
fn an_rtamt_formula_that_is_left_untested_gets_a_warning() {
    let outcome = import("gap = x - y\nsafe = G x > 0\nlow = x < 9\nout = G low", &[]);
    assert_has!(outcome.err, "`safe` is not tested");
    assert_eq!(outcome.err.matches("is not tested").count(), 1);
}

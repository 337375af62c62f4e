//! Formulas and templates that are built in code mean what their text does, and obey its rules.

use std::time::Duration;

use stlc::{Error, Formula, Interval, Load, Parameter, Template, Term};

use super::{runs, session};
use crate::project::Project;

fn x() -> Term {
    Term::signal("x")
}

fn error_of(formula: &Formula) -> Error {
    let mut session = session();
    let runs = runs(&mut session);
    session.monitor(&runs, formula).unwrap_err()
}

fn error_of_template(template: &Template) -> Error {
    let mut session = session();
    let runs = runs(&mut session);
    session.project(&runs, template).unwrap_err()
}

fn peak(parameter: Parameter) -> Template {
    Template::new("peak", [parameter], |[a]| x().above(a).eventually(..))
}

#[test]
fn each_operator_is_that_of_the_language() {
    let y = Term::signal("y");
    let on = Formula::signal("on");
    let high = x().above(0.5);

    let cases = [
        (x().integral().above(Term::time()), "integral(x) > time"),
        (
            high.duration().above(on.latch(&y)),
            "duration(x > 0.5) > latch(on, y)",
        ),
        (
            x().moving_max(2.0).above(y.moving_min(1.0)),
            "moving_max(x, 2) > moving_min(y, 1)",
        ),
        (
            x().moving_rms(2.0).above(y.moving_std(1.0)),
            "moving_rms(x, 2) > moving_std(y, 1)",
        ),
        (x().lowpass(2.0).above(&y), "lowpass(x, 2) > y"),
        ((x() + &y).at_least(1.0), "x + y >= 1"),
        (((x() - 1.0) * &y / 2.0).below(-&y), "(x - 1) * y / 2 < -y"),
        (
            x().abs().min(&y).at_most(y.max(2.0)),
            "min(abs(x), y) <= max(y, 2)",
        ),
        (
            x().shift(2.0).equals(x().deriv()),
            "shift(x, 2) == deriv(x)",
        ),
        (
            x().moving_average(3.0).above(0.0).always(..),
            "G moving_average(x, 3) > 0",
        ),
        (
            high.and(&!&on).or(&on.rise()),
            "x > 0.5 and not on or rise(on)",
        ),
        (
            on.implies(&high).always(1.0..=4.0),
            "G[1, 4] (on -> x > 0.5)",
        ),
        (high.eventually(1.0..3.0), "F[1, 3) x > 0.5"),
        (high.until(..=5.0, &on), "x > 0.5 U[0, 5] on"),
        (
            high.once(..=2.0).always(3.0..),
            "G[3, inf] once[0, 2] x > 0.5",
        ),
        (
            high.historically(..=2.0).eventually(3.0..),
            "F[3, inf] historically[0, 2] x > 0.5",
        ),
        (
            high.since(Interval::new(1.0, 3.0), &on).eventually(..),
            "F (x > 0.5 since[1, 3] on)",
        ),
    ];

    let mut session = session();
    let runs = runs(&mut session);
    for (built, text) in cases {
        let parsed = session.formula(text).unwrap();
        assert_eq!(built.to_string(), parsed.to_string());

        let script = &session.run(&format!("monitor(runs, {text})")).unwrap()[0];
        let verdicts = session.monitor(&runs, &built).unwrap();
        for (row, verdict) in verdicts.iter().enumerate() {
            assert_eq!(verdict.holds, script.truths("holds").unwrap()[row]);
            assert_eq!(verdict.pending, script.truths("pending").unwrap()[row]);
            assert_eq!(
                verdict.robustness,
                script.numbers("robustness").unwrap()[row]
            );
        }
    }
}

#[test]
fn a_mistake_is_placed_at_the_line_that_made_it() {
    let line = line!() + 1;
    let backwards = x().above(0.0).always(5.0..=2.0);
    let error = error_of(&!backwards.eventually(..));

    assert_eq!(
        error.message(),
        "this interval is backwards: 5 comes after 2"
    );
    let place = format!("{}:{line}:", file!());
    assert!(error.to_string().starts_with(&place), "{error}");
}

#[test]
fn a_bad_formula_is_an_error_that_names_its_cause() {
    let high = x().above(0.0);
    let cases = [
        (high.always(-1.0..=2.0), "negative bound"),
        (high.always(..=f64::NAN), "NaN"),
        (high.once(f64::INFINITY..), "starts at `inf`"),
        (high.always(..=x()), "a bound of an interval"),
        (x().shift(x()).above(0.0), "`shift`"),
        (x().shift(f64::NAN).above(0.0), "NaN"),
        (x().moving_average(0.0).above(0.0), "above 0"),
        (x().above(f64::NAN), "NaN"),
        ((x() * 0.0 / 0.0).above(0.0), "NaN"),
        (Term::signal("").above(0.0), "is no name"),
        (Formula::signal("a`b"), "is no name"),
        (Term::signal("speed").above(0.0), "speed"),
        (Formula::signal("x"), "`x`"),
    ];

    for (formula, cause) in cases {
        let error = error_of(&formula);
        assert!(error.message().contains(cause), "{formula}: {error}");
        assert!(!error.report().contains("<input"), "{}", error.report());
    }
}

#[test]
fn a_formula_works_up_to_the_limits_and_is_refused_past_them() {
    let mut session = session();
    let runs = runs(&mut session);
    let high = x().above(0.0);

    let deep = (0..498).fold(high.clone(), |formula, _| !formula);
    assert!(deep.to_string().starts_with("not "));
    let verdicts = session.monitor(&runs, &deep).unwrap();
    assert_eq!(verdicts, session.monitor(&runs, &high).unwrap());

    let deeper = (0..100_000).fold(high.clone(), |formula, _| !formula);
    let wide = (0..100).fold(high, |formula, _| formula.and(&formula));
    for formula in [deeper, wide] {
        assert!(error_of(&formula).message().contains("past the limit"));
    }
}

#[test]
fn a_template_projects_as_its_text_does() {
    let mut session = session();
    let runs = runs(&mut session);
    let parameters = [
        Parameter::new("a").range(0.0, 6.0).step(0.5),
        Parameter::new("tau"),
    ];
    let built = Template::new("peak", parameters, |[a, tau]| {
        x().above(a).eventually(..=tau)
    });

    let script = "template peak(a in [0, 6] by 0.5, tau) = F[0, tau] x > a\nproject(runs, peak)";
    let expected = session.run(script).unwrap()[0].to_string();
    let parsed = session.template("peak").unwrap();

    for template in [built, parsed] {
        let points = session.project(&runs, &template).unwrap();
        assert_eq!(points.table().to_string(), expected);
        assert_eq!(points.table().numbers("a").unwrap()[..2], [0.5, 4.5]);
    }

    let both = "[peak as first, peak by lex(tau, a) as second]";
    let both = session.template(both).unwrap();
    let points = session.project(&runs, &both).unwrap();
    assert!(points.table().columns().contains(&"second.tau"));
}

#[test]
fn a_bad_template_is_an_error_that_names_its_cause() {
    let a = Parameter::new("a");
    let many: [Parameter; 17] = std::array::from_fn(|index| Parameter::new(&format!("p{index}")));

    let cases = [
        (peak(a.clone().range(2.0, 1.0)), "range"),
        (peak(a.clone().range(f64::NAN, 1.0)), "NaN"),
        (peak(a.clone().range(0.0, f64::INFINITY)), "range"),
        (peak(a.clone().step(0.0)), "step"),
        (peak(a.clone().step(f64::NAN)), "step"),
        (peak(Parameter::new("status")), "cannot be named"),
        (peak(Parameter::new("\n")), "is no name"),
        (Template::new("t", [], |[]| x().above(0.0)), "no parameter"),
        (Template::new("t", many, |_| x().above(0.0)), "at most 16"),
        (
            Template::new("t", [a.clone(), a.clone()], |[a, _]| x().above(a)),
            "already",
        ),
        (Template::new("t", [a], |[a]| x().equals(a)), "not monotone"),
    ];

    for (template, cause) in cases {
        let error = error_of_template(&template);
        assert!(error.message().contains(cause), "{cause}: {error}");
        assert!(error.place().unwrap().starts_with(file!()), "{error}");
    }
}

#[test]
fn a_parameter_is_of_no_use_outside_its_template() {
    let mut stray = x();
    let parameters = [Parameter::new("a"), Parameter::new("b")];
    _ = Template::new("band", parameters, |[a, b]| {
        stray = b.clone();
        x().above(a).and(&x().below(b))
    });

    let formula = x().above(&stray);
    assert!(error_of(&formula).message().contains("outside the body"));

    let other = Template::new("t", [Parameter::new("c")], |_| formula);
    let error = error_of_template(&other);
    assert!(error.message().contains("outside the body"));
}

#[test]
fn parsed_text_is_blamed_at_its_own_place() {
    let mut session = session();
    let runs = runs(&mut session);

    let error = session.formula("G x > ").unwrap_err();
    assert!(
        error.place().unwrap().starts_with("<input 3>:1:"),
        "{error}"
    );
    for text in ["", "x", "runs", "let z = 1", "x > 0\nx > 1"] {
        assert!(session.formula(text).is_err(), "{text}");
        assert!(session.template(text).is_err(), "{text}");
    }

    // A part that was parsed keeps its place inside a formula that is built around it.
    session.run("signal absent: real").unwrap();
    let parsed = session.formula("x > 0 or absent > 0").unwrap();
    let error = session.monitor(&runs, &parsed.always(..)).unwrap_err();
    assert_eq!(error.place(), Some("<input 4>:1:10"));
    assert!(error.report().contains("x > 0 or absent > 0"));
}

#[test]
fn a_duration_is_a_length_with_a_unit() {
    let project = Project::new(&[("t.csv", "t,x\n0,1\n150,4\n250,9\n")]);
    let window = Duration::ZERO..=Duration::from_millis(200);
    let soon = x().above(0.0).eventually(window.clone());
    let low = x().below(5.0).unless(window, &x().above(20.0));
    assert_eq!(low.to_string(), "x < 5 unless[0 s, 200 ms] x > 20");

    let mut session = session();
    let load = Load::new(project.path("t.csv"));
    let traces = session.load(&load.clone().time_unit("ms")).unwrap();
    assert_eq!(session.monitor(&traces, &soon).unwrap()[0].robustness, 4.0);
    assert_eq!(session.monitor(&traces, &low).unwrap()[0].robustness, 1.0);

    assert!(error_of(&soon).message().contains("have none"));
    assert!(session.load(&load.time_unit("weeks")).is_err());
}

#[test]
fn spatial_formulas_are_asked_of_traces_on_a_graph() {
    let mut session = session();
    let values = [[9.0], [1.0], [7.0]];
    let traces = ["a", "b", "c"].into_iter().zip(&values);
    let traces = traces.map(|(name, x)| stlc::Trace::new(name, &[0.0]).signal("x", x));
    let traces = session.load_slices(&Vec::from_iter(traces), None).unwrap();

    let graph = stlc::Graph::undirected(&[("a", "b", 0.1), ("b", "c", 0.2)]).unwrap();
    let places = session.on(&traces, &graph).unwrap();
    let low = x().below(3.0);
    let high = x().above(5.0);

    for (formula, text, robustness) in [
        (high.somewhere(0.3..), "somewhere[0.3, inf] x > 5", 2.0),
        (high.everywhere(..=0.1), "everywhere[0, 0.1] x > 5", -4.0),
        (high.escape(0.3..=0.3), "escape[0.3, 0.3] x > 5", -4.0),
        (high.reach(..=0.1, &low), "x > 5 reach[0, 0.1] x < 3", 2.0),
        (
            high.surround(0.1..0.2, &low),
            "x > 5 surround[0.1, 0.2) x < 3",
            2.0,
        ),
    ] {
        assert_eq!(formula.to_string(), text);
        assert_eq!(
            session.monitor(&places, &formula).unwrap()[0].robustness,
            robustness,
            "{text}"
        );
    }

    assert!(session.monitor(&traces, &low.somewhere(..)).is_err());
    assert!(stlc::Graph::directed(&[("a", "b", 0.0)]).is_err());
    assert_eq!(stlc::Graph::grid(2, 1).unwrap().places(), ["0/0", "1/0"]);
}

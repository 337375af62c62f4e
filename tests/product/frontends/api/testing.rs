//! Requirements from Rust.

use stlc::{Load, Outcome, Requirement, Term};

use super::{runs, session};
use crate::project::Project;

#[test]
fn findings_and_violations_are_those_of_a_script() {
    let mut session = session();
    let runs = runs(&mut session);
    let script =
        "## It stays low.\nrequirement low = G (on -> x < 3)\ntest(runs)\nviolations(runs, low)";
    let tables = session.run(script).unwrap();

    let requirements = session.requirements();
    assert_eq!(requirements[0].text(), "It stays low.");
    let findings = session.test(&runs, &requirements).unwrap();
    let outcomes = Vec::from_iter(findings.iter().map(|it| it.outcome.to_string()));
    assert_eq!(outcomes, tables[0].texts("outcome").unwrap());
    assert_eq!(outcomes[..2], ["pass", "fail"]);

    let violations = session
        .violations(&runs, requirements[0].formula())
        .unwrap();
    let starts = Vec::from_iter(violations.iter().flatten().map(|it| it.start));
    assert_eq!(starts, tables[1].numbers("start").unwrap());
    assert_eq!(findings[1].failed_at, Some(violations[1][0].start));

    assert!(session.test(&runs, &[]).is_err());
}

#[test]
fn files_are_tested_past_one_that_cannot_be_read() {
    let project = Project::new(&[("a.csv", ""), ("b.csv", "t,x\n0,1\n1,7\n")]);
    let files = Load::new(project.path("*.csv"));
    let low = Requirement::new("low", &Term::signal("x").below(5.0).always(..));

    let mut session = session();
    assert!(session.load(&files).is_err());
    let findings = session.test_files(&files, &[low]).unwrap();
    let outcomes = Vec::from_iter(findings.iter().map(|it| (it.trace.as_str(), it.outcome)));
    assert_eq!(outcomes, [("a", Outcome::Error), ("b", Outcome::Fail)]);
}

#[test]
fn several_formulas_have_the_verdicts_of_each() {
    let mut session = session();
    let runs = runs(&mut session);
    let formulas = ["G x < 3", "F[0, 20] y > 2"].map(|text| session.formula(text).unwrap());

    let together = session.monitor_all(&runs, &formulas).unwrap();
    let singly = formulas.map(|formula| session.monitor(&runs, &formula).unwrap());
    assert_eq!(together, singly);
}

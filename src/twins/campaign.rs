//! Many requirements in one program, on files read in waves, against each by itself on each file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::evidence::formula;
use super::random::{Random, named_signal, number, text};
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Span};
use crate::data::batch::{Logs, Traces};
use crate::data::traces::{self, FileSet, LoadOptions};
use crate::engine::campaign::{self, Finding, Outcome, Subject};
use crate::engine::explain::timeline;
use crate::engine::job::{Engine, Runner};
use crate::logic::{Formula, FormulaKind, Interval, Quantifier, Relation, Requirement, Term};

const FILES: usize = 5;
const REQUIREMENTS: usize = 6;

/// A log of `x` and `y` with some empty cells. Some lack `y`, and some are no log at all.
fn log(random: &mut Random) -> String {
    let header = match random.below(10) {
        0 => return String::new(),
        1 => "t,x,other",
        _ => "t,x,y",
    };

    let mut csv = format!("{header}\n");
    for row in 0..3 + random.below(12) {
        let x = random.pick(&["0", "0.5", "1", "2"]);
        let y = random.pick(&["0", "0", "1", "3", ""]);
        csv += &format!("{row},{x},{y}\n");
    }
    csv
}

fn always(operand: &Formula) -> Formula {
    let ever = Interval::closed(number(0.0), number(f64::INFINITY));
    operand.within(Quantifier::ForAll, ever)
}

/// Later ones reuse parts of earlier ones, so that there is something to share.
fn requirements(random: &mut Random) -> Vec<Requirement> {
    let high = named_signal(0).compare(Relation::Greater, &number(1.5));
    let mut parts = vec![high, formula(random, 1), formula(random, 2)];

    let mut all = Vec::new();
    for index in 0..REQUIREMENTS {
        let fresh = formula(random, 2);
        let known = parts[random.below(parts.len())].clone();
        let formula = match random.below(4) {
            0 => known.or(&fresh),
            1 => always(&known),
            _ => always(&parts[0].implies(&fresh.or(&known))),
        };

        parts.push(fresh);
        all.push(Requirement {
            name: index.to_string(),
            text: String::new(),
            formula,
            span: Span::default(),
        });
    }
    all
}

fn load(runner: Runner, folder: &Path, pattern: &str, options: &LoadOptions) -> Result<Traces> {
    let dataset = traces::load(runner.context, folder, pattern, options)?;
    Ok(Traces::new(dataset, HashMap::new()))
}

/// Holds a finding to what `monitor` says of its one requirement on its one trace.
fn check(runner: Runner, trace: Result<Traces>, formula: &Formula, finding: &Finding, case: &str) {
    let Ok(plain) = trace.and_then(|trace| runner.monitor(&trace, formula)) else {
        return assert_eq!(finding.outcome, Outcome::Error, "{case}");
    };

    let expected = match (plain.holds[0], plain.pending[0]) {
        _ if plain.too_short > 0 => Outcome::Inconclusive,
        (false, true) => Outcome::Inconclusive,
        (false, false) => Outcome::Fail,
        (true, _) if finding.triggers == Some(0) => Outcome::Vacuous,
        (true, _) => Outcome::Pass,
    };
    assert_eq!(finding.outcome, expected, "{case}");
    assert_eq!(finding.robustness, plain.robustness[0], "{case}");

    // One outer `G` has the robustness of its worst violation, and fails only if it has one.
    if let FormulaKind::Window(_) = formula.kind() {
        let found = campaign::violations(runner, &plain.traces, formula).unwrap();
        let worst = found[0].iter().map(|it| it.robustness).reduce(f64::min);
        let expected = (!plain.holds[0]).then_some(plain.robustness[0]);
        assert_eq!(worst, expected, "{case}");
        assert_eq!(finding.violations, Some(found[0].len() as u32), "{case}");
        assert_eq!(finding.failed_at, found[0].first().map(|it| it.start));
    }
}

#[test]
fn a_campaign_finds_what_monitoring_each_pair_does() {
    let context = Context::default();
    let plain = Runner::new(&context, Engine::Interp);
    let mut seen = Vec::new();

    for mut random in super::cases(30) {
        let folder = tempfile::tempdir().unwrap();
        for file in 0..FILES {
            std::fs::write(folder.path().join(format!("{file}.csv")), log(&mut random)).unwrap();
        }
        let options = LoadOptions {
            max_gap: random.pick(&[None, Some(1.5)]),
            ..LoadOptions::default()
        };

        let files = FileSet::find(&context, folder.path(), &["*.csv".into()], &options).unwrap();
        let logs = Logs::new(files, HashMap::new(), Span::default(), None);
        let subject = Subject::Logs(Arc::new(logs));
        let requirements = requirements(&mut random);
        let runner = Runner::new(&context, random.pick(&[Engine::Interp, Engine::Native]));
        let campaign = campaign::test(runner, &subject, &requirements, &|_, _| {}).unwrap();

        for file in 0..FILES {
            let trace = load(plain, folder.path(), &format!("{file}.csv"), &options);
            for (requirement, finding) in requirements.iter().zip(campaign.findings_of(file)) {
                let formula = &requirement.formula;
                let case = format!("seed {}, file {file}: {}", random.seed, text(formula));
                check(plain, trace.clone(), formula, finding, &case);
                seen.push(finding.outcome);
            }
        }
    }
    assert!(Outcome::ALL.iter().all(|outcome| seen.contains(outcome)));
}

#[test]
fn violations_are_the_false_stretches_of_a_timeline() {
    let context = Context::default();
    let runner = Runner::new(&context, Engine::Interp);
    let mut count = 0;

    for mut random in super::cases(100) {
        let folder = tempfile::tempdir().unwrap();
        let rows = (0..12).map(|row| format!("{row},{},{}\n", random.below(3), random.below(3)));
        let csv = format!("t,x,y\n{}", rows.collect::<String>());
        std::fs::write(folder.path().join("log.csv"), csv).unwrap();
        let trace = load(runner, folder.path(), "log.csv", &LoadOptions::default()).unwrap();

        // With no unknown value and under `clipped`, a part means the same wherever it stands.
        let operand = without_whole(&formula(&mut random, 3)).clipped();
        let stretches = timeline(runner, &trace, &operand).unwrap().stretches;
        let runs = stretches.chunk_by(|a, b| a.holds == b.holds);
        let expected = runs.filter(|run| !run[0].holds).map(|run| {
            let least = run.iter().map(|it| it.robustness).fold(0.0, f64::min);
            [run[0].start, run[run.len() - 1].end, least]
        });

        let found = campaign::violations(runner, &trace, &always(&operand)).unwrap();
        let found = found[0].iter().map(|it| [it.start, it.end, it.robustness]);
        let found: Vec<[f64; 3]> = found.collect();
        assert_eq!(found, expected.collect::<Vec<_>>(), "seed {}", random.seed);
        count += found.len();
    }
    assert!(count > 100);
}

fn without_whole(formula: &Formula) -> Formula {
    match formula.kind() {
        FormulaKind::Whole(operand) => without_whole(operand),
        _ => formula.map(Term::clone, without_whole),
    }
}

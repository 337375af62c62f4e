//! A trace that is read in pieces, against the same file in memory.

use std::collections::HashMap;

use super::random::{Random, named_signal, number, text};
use super::searches::space_of;
use crate::base::context::{Context, Limits};
use crate::base::diagnostic::{Result, Span};
use crate::data::batch::Traces;
use crate::data::traces::{self, LoadOptions};
use crate::engine::campaign::{self, Subject};
use crate::engine::explain::why;
use crate::engine::job::{Engine, Runner};
use crate::engine::search::{Known, Oracle};
use crate::logic::{
    Formula, Function, Interval, Quantifier, Relation, Requirement, Signal, Statistic, Term,
    TermKind,
};

/// With so little, a piece has from 2 to 40 rows.
const MEMORY: u64 = 2000;

/// One file, in memory and on disk.
struct Case {
    whole: Traces,
    long: Traces,
    small: Context,
    seed: u64,
}

impl Case {
    fn new(random: &mut Random) -> Self {
        random.linear_signals = random.pick(&[0, 0, 1, 2]);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("log.csv"), log(random)).unwrap();

        let options = LoadOptions {
            max_gap: random.pick(&[None, None, Some(f64::INFINITY), Some(0.35)]),
            ..LoadOptions::default()
        };
        let small = Context::new(Limits {
            memory: Some(MEMORY),
            ..Limits::default()
        });
        let [whole, long] = [&Context::default(), &small].map(|context| {
            let dataset = traces::load(context, folder.path(), "log.csv", &options);
            Traces::new(dataset.unwrap(), HashMap::new())
        });

        assert!(long.has_long_source());
        Self {
            whole,
            long,
            small,
            seed: random.seed,
        }
    }

    /// Whether there was room to compare the answers, which are some numbers and some text.
    fn agrees(
        &self,
        formula: &Formula,
        ask: impl Fn(Runner, &Traces) -> Result<(Vec<f64>, String)>,
    ) -> bool {
        let expected = ask(
            Runner::new(&Context::default(), Engine::Native),
            &self.whole,
        );
        let found = ask(Runner::new(&self.small, Engine::Native), &self.long);
        let place = format!("seed {}: {}", self.seed, text(formula));

        match (expected, found) {
            (_, Err(error))
                if error
                    .hint
                    .as_ref()
                    .is_some_and(|it| it.contains("--memory")) =>
            {
                return false;
            }
            (Ok(expected), Ok(found)) => {
                assert_eq!(found.1, expected.1, "{place}");
                assert_eq!(found.0.len(), expected.0.len(), "{place}");
                for (found, expected) in found.0.into_iter().zip(expected.0) {
                    let is_near = (found - expected).abs() <= 1e-7 * expected.abs().max(1.0);
                    let is_same = found.total_cmp(&expected).is_eq();
                    assert!(is_near || is_same, "{place}: {found} for {expected}");
                }
            }
            (expected, found) => {
                let [expected, found] = [expected, found].map(|it| it.map_err(|it| it.message));
                assert!(
                    expected.is_err() && found.is_err(),
                    "{place}: {found:?} for {expected:?}"
                );
            }
        }
        true
    }
}

/// Even or uneven. `y` may have empty cells, start late, or be sampled seldom.
fn log(random: &mut Random) -> String {
    let trace = std::iter::repeat_with(|| random.trace(170)).find(|it| it.ticks.len() > 70);
    let trace = trace.unwrap();
    let one_in = random.pick(&[1, 1, 1, 2, 15]);
    let first = random.pick(&[0, 0, 0, 1, 50]);

    let mut csv = String::from("t,x,y,b\n");
    for (row, tick) in trace.ticks.iter().enumerate() {
        let [x, y, b] = [0, 1, 2].map(|column| trace.columns[column][row]);
        let has_y = row == first || (row > first && random.one_in(one_in));
        let y = if has_y { y.to_string() } else { String::new() };
        csv += &format!("{},{x},{y},{b}\n", *tick as f64 / 1000.0);
    }
    csv
}

/// The same with its signals going by name, and some of them under terms with a memory.
fn on_file(random: &mut Random, formula: &Formula) -> Formula {
    let max_depth = random.pick(&[0, 0, 1, 2]);
    formula.replace_terms(|term| {
        let signal = Signal {
            column_number: None,
            ..Signal::clone(term.as_signal()?)
        };
        let depth = if signal.boolean {
            0
        } else {
            random.below(max_depth + 1)
        };
        let term = Term::signal(signal, Span::default());
        Some((0..depth).fold(term, |term, _| remembering(random, term)))
    })
}

fn remembering(random: &mut Random, term: Term) -> Term {
    use Statistic::{Lowpass, Max, Mean, Min, Std};

    // No value of a mean or a sum is so near this level that rounding could tell.
    let is_high = term.compare(Relation::Greater, &number(random.pick(&[-1.7371, 0.3137])));
    let kind = match random.below(9) {
        0 => TermKind::Shift {
            term,
            by: number(random.pick(&[-7.0, -0.33, 0.05, 1.0, 6.0])),
        },
        1 => TermKind::Deriv(term),
        2 => TermKind::Integral(term),
        3 => TermKind::Duration(is_high),
        4 => TermKind::Latch {
            condition: is_high,
            term: named_signal(random.below(2)),
        },
        5 => return term.binary(Function::Add, &named_signal(1).age()),
        _ => {
            let statistic = random.pick(&[Mean, Std, Min, Max, Lowpass, Lowpass]);
            return term.moving(statistic, &number(random.pick(&[0.25, 0.6])));
        }
    };
    Term::new(kind, Span::default()).binary(Function::Add, &number(0.001_37))
}

/// One that is asked all along the trace, at one later moment, or as it comes.
fn formula(random: &mut Random) -> Formula {
    let depth = 1 + random.below(3);
    let inner = random.formula(depth);
    let moment = number(random.pick(&[1.0, 3.33, 6.0]));

    let ever = Interval::closed(number(0.0), number(f64::INFINITY));
    let formula = match random.below(4) {
        0 => inner.within(Quantifier::ForAll, ever),
        1 => inner.within(Quantifier::Exists, Interval::closed(moment.clone(), moment)),
        _ => inner,
    };
    on_file(random, &formula)
}

/// Most cases must have been compared, and not refused for want of memory.
fn check_all(count: u64, check: impl Fn(&mut Random, &Case) -> bool) {
    let compared = super::cases(count).map(|mut random| {
        let case = Case::new(&mut random);
        check(&mut random, &case)
    });
    let compared: Vec<bool> = compared.collect();
    assert!(4 * compared.iter().filter(|it| **it).count() >= 3 * compared.len());
}

#[test]
fn a_long_trace_and_its_windows_have_the_same_verdicts() {
    check_all(60, |random, case| {
        let formula = formula(random);
        let size = random.pick(&[None, None, None, Some(1.3), Some(14.0)]);

        case.agrees(&formula, |runner, traces| {
            let traces = match size {
                Some(size) => traces.windows(runner.context, size, 0.25, 2.05, Span::default())?,
                None => traces.clone(),
            };
            let found = runner.monitor(&traces, &formula)?;
            Ok((
                found.robustness,
                format!("{:?}", (found.holds, found.pending)),
            ))
        })
    });
}

#[test]
fn a_long_trace_has_the_same_violations_and_episodes() {
    check_all(8, |random, case| {
        let ever = Interval::closed(number(0.0), number(f64::INFINITY));
        let operand = formula(random).implies(&formula(random));
        let requirement = Requirement {
            name: "rule".into(),
            formula: operand.within(Quantifier::ForAll, ever),
            text: String::new(),
            span: Span::default(),
        };

        case.agrees(&operand, |runner, traces| {
            let violations = campaign::violations(runner, traces, &requirement.formula)?.remove(0);
            let numbers = violations
                .iter()
                .flat_map(|it| [it.start, it.end, it.robustness]);
            let mut numbers: Vec<f64> = numbers.collect();

            let episodes = runner.episodes(traces, &operand, Span::default())?;
            numbers.extend((0..episodes.len()).map(|episode| episodes.duration(episode)));

            let subject = Subject::Traces(traces.clone().into());
            let all = std::slice::from_ref(&requirement);
            let tested = campaign::test(runner, &subject, all, &|_, _| {})?;
            let found = &tested.findings_of(0)[0];
            Ok((
                numbers,
                format!("{:?}", (found.outcome, found.violations, found.triggers)),
            ))
        })
    });
}

#[test]
fn a_long_trace_has_the_same_explanation() {
    check_all(20, |random, case| {
        // Where lines tie, rounding picks the moment that is shown.
        random.linear_signals = 0;
        let formula = random.formula(3).replace_terms(|term| {
            let column = term.as_signal()?.column_number?;
            Some(named_signal(column))
        });

        case.agrees(&formula, |runner, traces| {
            let parts = why(runner, traces, &formula)?.parts;
            let moments: Vec<_> = parts
                .iter()
                .map(|it| (&it.at, it.holds, &it.decided_by))
                .collect();
            let robustness = parts.iter().map(|part| part.robustness);
            Ok((robustness.collect(), format!("{moments:?}")))
        })
    });
}

#[test]
fn a_search_of_a_long_trace_finds_the_same_point() {
    check_all(30, |random, case| {
        let Some(mut space) = space_of(random, formula) else {
            return true;
        };
        // Then a time runs to the end of the trace, and a threshold over the values in it.
        if random.one_in(2) {
            for parameter in &mut space.template.parameters {
                parameter.range.ends = None;
            }
        }

        case.agrees(space.template.body(), |runner, traces| {
            let (space, job) = runner.search(traces, &space.template)?;
            let points = job.map(|probe, _| {
                let mut point = space.weakest();
                for axis in 0..point.len() {
                    match probe.tighten(&point, axis, Known::Nothing)? {
                        Some(rank) => point[axis] = rank,
                        None => return Ok(Vec::new()),
                    }
                }
                Ok(space.values(&point))
            })?;
            Ok((points.concat(), String::new()))
        })
    });
}

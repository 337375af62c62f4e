//! The lowering, which both engines share, against the rule for cut windows and unknown values as
//! the manual states it. Times and bounds are whole, so it is enough to ask about every half.

use std::collections::HashMap;

use super::random::{Random, named_signal, node, number, text};
use crate::base::diagnostic::Sources;
use crate::data::batch::Traces;
use crate::data::traces::{self, LoadOptions};
use crate::engine::job::{Context, Engine};
use crate::engine::monitor::Question;
use crate::logic::{Direction, Expr, Op, Openness, Quantifier, Relation};

const MAX_GAP: usize = 2;

/// What the operators above a part have settled.
#[derive(Clone, Copy, Default)]
struct Rule {
    /// `None` is outside every temporal operator.
    must_be_shown: Option<bool>,
    whole: bool,
    clipped: bool,
}

impl Rule {
    fn swapped(self) -> Self {
        Self {
            must_be_shown: self.must_be_shown.map(|shown| !shown),
            ..self
        }
    }
}

/// The cells of `x` and `y`, one unit of time apart.
#[derive(Debug)]
struct Log([Vec<Option<f64>>; 2]);

impl Log {
    /// `y` has empty cells, and starts either at once or well after its own step.
    fn new(random: &mut Random) -> Self {
        let rows = 6 + random.below(6);
        let start = random.pick(&[0, 0, 4]);
        let x = (0..rows).map(|_| Some(random.below(2) as f64)).collect();
        let y = (0..rows).map(|row| {
            let is_given = row == start || (row > start && random.below(3) > 0);
            (is_given || (start > 0 && row >= start)).then(|| random.below(2) as f64)
        });
        Self([x, y.collect()])
    }

    fn traces(&self) -> Traces {
        let mut csv = String::from("t,x,y\n");
        for row in 0..self.0[0].len() {
            let [x, y] =
                [0, 1].map(|at| self.0[at][row].map_or(String::new(), |it| it.to_string()));
            csv += &format!("{row},{x},{y}\n");
        }

        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("log.csv"), csv).unwrap();
        let options = LoadOptions {
            max_gap: Some(MAX_GAP as f64),
            ..LoadOptions::default()
        };
        Traces::new(
            traces::load(folder.path(), "log.csv", &options).unwrap(),
            HashMap::new(),
        )
    }

    /// The last half of the trace.
    fn end(&self) -> usize {
        2 * (self.0[0].len() - 1)
    }

    fn holds(&self, formula: &Expr, now: usize, rule: Rule) -> bool {
        let operand = |index: usize, rule: Rule| self.holds(&formula[index], now, rule);
        match formula.op() {
            Op::Compare(_) => {
                let column = usize::from(formula[0] == named_signal(1));
                let mut recent = self.0[column][..=now / 2].iter().rev().take(MAX_GAP);
                match recent.find_map(|cell| *cell) {
                    Some(value) => value > 0.5,
                    None => rule.must_be_shown == Some(false),
                }
            }
            Op::Not => !operand(0, rule.swapped()),
            Op::And => operand(0, rule) && operand(1, rule),
            Op::Or => operand(0, rule) || operand(1, rule),
            Op::Implies => !operand(0, rule.swapped()) || operand(1, rule),
            Op::Rise => {
                let just_before = if now % 2 == 1 {
                    Some(now)
                } else {
                    now.checked_sub(1)
                };
                operand(0, rule)
                    && just_before
                        .is_some_and(|then| !self.holds(&formula[0], then, rule.swapped()))
            }
            Op::Whole => operand(
                0,
                Rule {
                    must_be_shown: Some(true),
                    whole: true,
                    clipped: false,
                },
            ),
            Op::Clipped => operand(
                0,
                Rule {
                    clipped: true,
                    ..rule
                },
            ),
            _ => self.temporal(formula, now, rule),
        }
    }

    fn temporal(&self, formula: &Expr, now: usize, mut rule: Rule) -> bool {
        let [low, high] = [0, 1].map(|end| (2.0 * formula[end].value(&[])).min(1e3) as usize);
        let is_always = matches!(formula.op(), Op::Window(Quantifier::ForAll, ..));
        let is_unbounded = formula.is_future() && formula[1].value(&[]).is_infinite();

        let sets = !rule.whole && (rule.must_be_shown.is_none() || is_unbounded);
        if sets {
            rule.must_be_shown = Some(!is_always);
        }
        let is_cut = formula.is_future() && !is_unbounded && now + high > self.end();
        let cut_shown = rule
            .must_be_shown
            .filter(|_| is_cut && !sets && !rule.clipped);

        let distance = |then: usize| {
            if formula.is_future() {
                then.checked_sub(now)
            } else {
                now.checked_sub(then)
            }
        };
        let mut window = (0..=self.end())
            .filter(|then| distance(*then).is_some_and(|far| (low..=high).contains(&far)));
        let first = |then: usize| self.holds(&formula[2], then, rule);

        match formula.op() {
            _ if is_always => cut_shown != Some(true) && window.all(first),
            Op::Window(..) => cut_shown == Some(false) || window.any(first),
            _ => {
                let lasts = cut_shown == Some(false) && (now..=self.end()).all(first);
                lasts
                    || window.any(|then| {
                        // A witness between two instants needs the left side on part of that stretch.
                        let mut between = (now.min(then)..=now.max(then))
                            .filter(|half| *half != then || (then % 2 == 1 && then != now));
                        self.holds(&formula[3], then, rule) && between.all(first)
                    })
            }
        }
    }
}

fn formula(random: &mut Random, depth: usize) -> Expr {
    if depth == 0 {
        return node(
            Op::Compare(Relation::Greater),
            [named_signal(random.below(2)), number(0.5)],
        );
    }

    let p = formula(random, depth - 1);
    let other_depth = random.below(depth);
    let q = formula(random, other_depth);
    let low = random.pick(&[0.0, 0.0, 1.0, 2.0]);
    let high = number(low + random.pick(&[0.0, 1.0, 3.0, 8.0, f64::INFINITY]));
    let direction = random.pick(&[Direction::Future, Direction::Future, Direction::Past]);
    let quantifier = random.pick(&[Quantifier::Exists, Quantifier::ForAll]);

    match random.below(14) {
        kind @ 0..4 => p.under([Op::Not, Op::Rise, Op::Whole, Op::Clipped][kind].clone()),
        kind @ 4..7 => node([Op::And, Op::Or, Op::Implies][kind - 4].clone(), [p, q]),
        7 | 8 => node(
            Op::Until(direction, Openness::default()),
            [number(low), high, p, q],
        ),
        _ => node(
            Op::Window(quantifier, direction, Openness::default()),
            [number(low), high, p],
        ),
    }
}

#[test]
fn verdicts_and_pending_follow_the_rule() {
    let sources = Sources::default();
    let mut pending_verdicts = 0;
    for mut random in super::cases(600) {
        let depth = 1 + random.below(4);
        let formula = formula(&mut random, depth);
        let log = Log::new(&mut random);

        let is_shown = |claim: &Expr| log.holds(&claim.under(Op::Whole), 0, Rule::default());
        let holds = log.holds(&formula, 0, Rule::default());
        let pending = !is_shown(&formula) && !is_shown(&formula.under(Op::Not));
        pending_verdicts += usize::from(pending);

        let engine = random.pick(&[Engine::Interp, Engine::Interp, Engine::Native]);
        let context = Context {
            engine,
            sources: &sources,
        };
        let job = context
            .job(&log.traces(), &formula, Question::Verdict)
            .unwrap();
        let verdicts = job.verdicts();
        let answer = (verdicts[0], job.pending(&verdicts).unwrap()[0]);
        assert_eq!(
            answer,
            (holds, pending),
            "seed {}: {} on {log:?}",
            random.seed,
            text(&formula)
        );
    }
    assert!(pending_verdicts > 50);
}

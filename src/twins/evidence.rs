//! The lowering, which both engines share, against the rule for cut windows and unknown values as
//! the manual states it.
//!
//! Times and bounds are whole, so it is enough to ask about every half. Time is counted in halves
//! here: an even one is an instant, and an odd one stands for the stretch between two.

use std::collections::HashMap;

use super::random::{Random, named_signal, number, text};
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::data::batch::Traces;
use crate::data::traces::{self, LoadOptions};
use crate::engine::job::{Engine, Runner};
use crate::engine::monitor::Question;
use crate::logic::{
    Direction, Formula, FormulaKind, Interval, Openness, Quantifier, Relation, Term, Until, Window,
};

const MAX_GAP: usize = 2;

/// What an operator wants of its operands.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    Shown,
    NotRefuted,
}

/// What the operators above a part have settled.
#[derive(Clone, Copy, Default)]
struct Rule {
    /// `None` is outside every temporal operator.
    demand: Option<Demand>,
    is_whole: bool,
    is_clipped: bool,
}

impl Rule {
    const WHOLE: Self = Self {
        demand: Some(Demand::Shown),
        is_whole: true,
        is_clipped: false,
    };

    fn swapped(self) -> Self {
        let demand = self.demand.map(|demand| match demand {
            Demand::Shown => Demand::NotRefuted,
            Demand::NotRefuted => Demand::Shown,
        });
        Self { demand, ..self }
    }

    fn clipped(self) -> Self {
        Self {
            is_clipped: true,
            ..self
        }
    }
}

/// A temporal operator at one moment.
struct View {
    /// The halves that lie in its window.
    window: Vec<usize>,
    /// The rule for its operands.
    rule: Rule,
    /// What is demanded of it, if its window is cut and that counts.
    cut: Option<Demand>,
}

/// The cells of `x` and `y`, one unit of time apart.
#[derive(Debug)]
struct Log {
    x: Vec<Option<f64>>,
    y: Vec<Option<f64>>,
}

impl Log {
    /// `y` has empty cells, and starts either at once or well after its own step.
    fn new(random: &mut Random) -> Self {
        let rows = 6 + random.below(6);
        let start = random.pick(&[0, 0, 4]);
        let x = (0..rows).map(|_| Some(random.below(2) as f64)).collect();

        let y = (0..rows).map(|row| {
            let is_given = row == start || (row > start && random.below(3) > 0);
            // A late signal has no empty cell after its start, so that its step is plain.
            (is_given || (start > 0 && row >= start)).then(|| random.below(2) as f64)
        });
        Self { x, y: y.collect() }
    }

    fn traces(&self, context: &Context) -> Traces {
        let mut csv = String::from("t,x,y\n");
        for (row, (x, y)) in self.x.iter().zip(&self.y).enumerate() {
            let [x, y] = [x, y].map(|cell| cell.map_or(String::new(), |it| it.to_string()));
            csv += &format!("{row},{x},{y}\n");
        }

        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("log.csv"), csv).unwrap();
        let options = LoadOptions {
            max_gap: Some(MAX_GAP as f64),
            ..LoadOptions::default()
        };
        let dataset = traces::load(context, folder.path(), "log.csv", &options);
        Traces::new(dataset.unwrap(), HashMap::new())
    }

    /// The last half of the trace.
    fn end(&self) -> usize {
        2 * (self.x.len() - 1)
    }

    /// `None` where the signal is unknown.
    fn value(&self, signal: &Term, now: usize) -> Option<f64> {
        let is_x = *signal == named_signal(0);
        let cells = if is_x { &self.x } else { &self.y };
        // Rows are one unit apart, so `max_gap` is also a number of rows.
        let mut recent = cells[..=now / 2].iter().rev().take(MAX_GAP);
        recent.find_map(|cell| *cell)
    }

    fn is_shown(&self, claim: &Formula) -> bool {
        self.holds(claim, 0, Rule::WHOLE)
    }

    fn holds(&self, formula: &Formula, now: usize, rule: Rule) -> bool {
        match formula.kind() {
            FormulaKind::Compare(_, signal, _) => match self.value(signal, now) {
                Some(value) => value > 0.5,
                None => rule.demand == Some(Demand::NotRefuted),
            },

            FormulaKind::Not(p) => !self.holds(p, now, rule.swapped()),
            FormulaKind::And(p, q) => self.holds(p, now, rule) && self.holds(q, now, rule),
            FormulaKind::Or(p, q) => self.holds(p, now, rule) || self.holds(q, now, rule),
            FormulaKind::Implies(p, q) => {
                !self.holds(p, now, rule.swapped()) || self.holds(q, now, rule)
            }

            FormulaKind::Rise(p) => {
                // Just before a moment within a stretch comes more of that stretch.
                let just_before = now.checked_sub(1 - now % 2);
                self.holds(p, now, rule)
                    && just_before.is_some_and(|then| !self.holds(p, then, rule.swapped()))
            }
            FormulaKind::Whole(p) => self.holds(p, now, Rule::WHOLE),
            FormulaKind::Clipped(p) => self.holds(p, now, rule.clipped()),
            FormulaKind::Window(window) => self.window(window, now, rule),
            FormulaKind::Until(until) => self.until(until, now, rule),

            FormulaKind::Truth(_)
            | FormulaKind::Flag(_)
            | FormulaKind::Parameter(_)
            | FormulaKind::Spatial(_) => {
                unreachable!("no such formula is generated")
            }
        }
    }

    fn window(&self, operator: &Window<Term, Formula>, now: usize, rule: Rule) -> bool {
        let wanted = match operator.quantifier {
            Quantifier::Exists => Demand::Shown,
            Quantifier::ForAll => Demand::NotRefuted,
        };
        let view = self.view(&operator.interval, operator.direction, wanted, now, rule);

        let window = view.window.iter();
        let mut truths = window.map(|then| self.holds(&operator.operand, *then, view.rule));
        match operator.quantifier {
            Quantifier::Exists => view.cut == Some(Demand::NotRefuted) || truths.any(|it| it),
            Quantifier::ForAll => view.cut != Some(Demand::Shown) && truths.all(|it| it),
        }
    }

    fn until(&self, operator: &Until<Term, Formula>, now: usize, rule: Rule) -> bool {
        let Until { left, right, .. } = operator;
        let interval = &operator.interval;
        let view = self.view(interval, operator.direction, Demand::Shown, now, rule);

        // Nothing refutes a cut until whose left side lasts to the end.
        if view.cut == Some(Demand::NotRefuted)
            && (now..=self.end()).all(|half| self.holds(left, half, view.rule))
        {
            return true;
        }

        view.window.iter().any(|&then| {
            // A witness between two instants needs the left side on part of that stretch.
            let mut between = (now.min(then)..=now.max(then))
                .filter(|half| *half != then || (then % 2 == 1 && then != now));
            self.holds(right, then, view.rule)
                && between.all(|half| self.holds(left, half, view.rule))
        })
    }

    /// `wanted` is what the operator demands if it is the one to say.
    fn view(
        &self,
        interval: &Interval<Term>,
        direction: Direction,
        wanted: Demand,
        now: usize,
        mut rule: Rule,
    ) -> View {
        let [low, high] =
            [&interval.low, &interval.high].map(|end| (2.0 * end.value(&[])).min(1e3) as usize);
        let window = (0..=self.end()).filter(|then| {
            let distance = match direction {
                Direction::Future => then.checked_sub(now),
                Direction::Past => now.checked_sub(*then),
            };
            distance.is_some_and(|distance| (low..=high).contains(&distance))
        });

        // The outermost operator sets the rule, and so does each that looks to the end of the trace.
        let is_future = direction == Direction::Future;
        let is_unbounded = is_future && interval.high.value(&[]).is_infinite();
        let sets_rule = !rule.is_whole && (rule.demand.is_none() || is_unbounded);
        if sets_rule {
            rule.demand = Some(wanted);
        }

        let is_cut = is_future && !is_unbounded && now + high > self.end();
        let heeds_cut = is_cut && !sets_rule && !rule.is_clipped;
        View {
            window: window.collect(),
            rule,
            cut: rule.demand.filter(|_| heeds_cut),
        }
    }
}

pub fn formula(random: &mut Random, depth: usize) -> Formula {
    if depth == 0 {
        return named_signal(random.below(2)).compare(Relation::Greater, &number(0.5));
    }

    let p = formula(random, depth - 1);
    let other_depth = random.below(depth);
    let q = formula(random, other_depth);

    let low = random.pick(&[0.0, 0.0, 1.0, 2.0]);
    let interval = Interval {
        low: number(low),
        high: number(low + random.pick(&[0.0, 1.0, 3.0, 8.0, f64::INFINITY])),
        open: Openness::default(),
    };
    let direction = random.pick(&[Direction::Future, Direction::Future, Direction::Past]);
    let quantifier = random.pick(&[Quantifier::Exists, Quantifier::ForAll]);

    let kind = match random.below(14) {
        0 => FormulaKind::Not(p),
        1 => FormulaKind::Rise(p),
        2 => FormulaKind::Whole(p),
        3 => FormulaKind::Clipped(p),
        4 => FormulaKind::And(p, q),
        5 => FormulaKind::Or(p, q),
        6 => FormulaKind::Implies(p, q),
        7 | 8 => FormulaKind::Until(Until {
            direction,
            interval,
            left: p,
            right: q,
        }),
        _ => FormulaKind::Window(Window {
            quantifier,
            direction,
            interval,
            operand: p,
        }),
    };
    Formula::new(kind, Span::default())
}

#[test]
fn verdicts_and_pending_follow_the_rule() {
    let context = Context::default();
    let mut pending_verdicts = 0;

    for mut random in super::cases(600) {
        let depth = 1 + random.below(4);
        let formula = formula(&mut random, depth);
        let log = Log::new(&mut random);

        let holds = log.holds(&formula, 0, Rule::default());
        let is_pending = !log.is_shown(&formula) && !log.is_shown(&formula.not());
        pending_verdicts += usize::from(is_pending);

        // The lowering is shared, so most cases take the engine that has nothing to compile.
        let engine = random.pick(&[Engine::Interp, Engine::Interp, Engine::Native]);
        let runner = Runner::new(&context, engine);
        let job = runner.job(&log.traces(&context), &formula, Question::Verdict);
        let job = job.unwrap();
        let verdicts = job.verdicts().unwrap();
        let pending = job.pending(&verdicts).unwrap();

        assert_eq!(
            (verdicts[0], pending[0]),
            (holds, is_pending),
            "seed {}: {} on {log:?}",
            random.seed,
            text(&formula)
        );
    }
    // The cases would prove little if hardly any reached the end of a trace or a gap.
    assert!(pending_verdicts > 50);
}

//! The parts of a formula that a tester asks about: its outer `G`s, and the triggers under them.
//!
//! ```text
//! G (ask -> F[0, 5] reply)  and  not F[0, 60] alarm
//!    ^^^                             ^^^^^^^^^^^^^^
//!    a trigger                       an outer G too, whose operand is `not alarm`
//! ```

use std::sync::Arc;

use crate::engine::explain::{Clock, Positions};
use crate::logic::{
    Core, CoreFormula, CoreFormulaKind, CoreTerm, Direction, Formula, FormulaKind, Interval,
    Quantifier, Surroundings, Term, Window,
};

/// A part of a formula, with the reading that its place gives it.
#[derive(Clone)]
pub struct Claim {
    pub formula: Formula,
    pub around: Surroundings,
}

/// The windows that lead from time 0 to a part, outermost first.
#[derive(Clone, Default)]
pub struct Scope(Vec<(Interval<Term>, Direction)>);

/// An outer `G`.
pub struct Invariant {
    /// As it is written.
    pub formula: Formula,
    pub operand: Claim,
    pub scope: Scope,
    /// The disjunctions around it. While one of them holds, its failure violates nothing.
    pub excuses: Vec<Claim>,
}

/// The left side of an `->` under an outer `G`.
pub struct Trigger {
    pub premise: Claim,
    pub scope: Scope,
}

#[derive(Default)]
pub struct Outline {
    pub invariants: Vec<Invariant>,
    pub triggers: Vec<Trigger>,
}

/// A part, and the verdict that the whole formula wants of it.
#[derive(Clone, Copy)]
struct Place<'a> {
    formula: &'a Formula,
    around: Surroundings,
    wanted: bool,
}

/// Whether a formula has anything for `violations` to find.
pub fn has_outer_always(formula: &Formula) -> bool {
    !Outline::of(formula).invariants.is_empty()
}

/// A trigger, as one question about time 0.
pub struct Firing {
    /// It holds if the trigger does anywhere that the formula looks.
    pub core: Core,
    pub vacuity: Arc<str>,
}

/// Those of a core with no parameters.
pub fn triggers(core: &Core) -> Vec<Firing> {
    let triggers = Outline::of(core.source()).triggers;
    let firings = triggers.iter().map(|trigger| {
        let premise = core.part(&trigger.premise.formula, trigger.premise.around);
        Firing {
            core: premise.with_formula(trigger.scope.somewhere(premise.formula())),
            vacuity: trigger.vacuity(),
        }
    });
    firings.collect()
}

impl Trigger {
    /// The message for a trace on which it never holds.
    pub fn vacuity(&self) -> Arc<str> {
        format!("`{}` never held", self.premise.formula.reading()).into()
    }
}

fn evaluated(bound: &Term) -> CoreTerm {
    CoreTerm::number(bound.decimal_value(&[]), bound.span())
}

impl Scope {
    /// What holds at time 0 if a part does at one of its `positions`.
    fn somewhere(&self, part: &CoreFormula) -> CoreFormula {
        let mut operand = part.clone();
        for (interval, direction) in self.0.iter().rev() {
            let window = Window {
                quantifier: Quantifier::Exists,
                direction: *direction,
                interval: Interval {
                    low: evaluated(&interval.low),
                    high: evaluated(&interval.high),
                    open: interval.open,
                },
                operand,
            };
            operand = CoreFormula::new(CoreFormulaKind::Window(window), part.span());
        }
        operand
    }

    /// The positions at which the formula can ask about the part.
    pub fn positions(&self, clock: Clock) -> Positions {
        let mut positions = clock.begin..clock.begin + 1;
        for (interval, direction) in &self.0 {
            positions = clock.clip(&clock.reach(interval, *direction, &positions));
        }
        positions
    }

    fn through(&self, interval: &Interval<Term>, direction: Direction) -> Self {
        let mut windows = self.0.clone();
        windows.push((interval.clone(), direction));
        Self(windows)
    }
}

impl<'a> Place<'a> {
    fn operands(self) -> Vec<Self> {
        let negates_first = matches!(
            self.formula.kind(),
            FormulaKind::Not(_) | FormulaKind::Implies(..)
        );

        let operands = self.formula.formulas().into_iter().enumerate();
        let places = operands.map(|(index, formula)| Self {
            formula,
            around: self.around.inside(self.formula, index),
            wanted: self.wanted != (negates_first && index == 0),
        });
        places.collect()
    }

    /// What holds where the part has the verdict that is wanted.
    fn claim(self) -> Claim {
        match self.wanted {
            true => Claim {
                formula: self.formula.clone(),
                around: self.around,
            },
            false => Claim {
                formula: self.formula.negation(),
                around: self.around.negated(),
            },
        }
    }

    /// Whether one operand is enough to give it that verdict.
    fn is_disjunction(self) -> bool {
        match self.formula.kind() {
            FormulaKind::Or(..) | FormulaKind::Implies(..) => self.wanted,
            FormulaKind::And(..) => !self.wanted,
            _ => false,
        }
    }

    /// Whether it is an `->` whose left side decides if anything is asked of the right.
    fn is_conditional(self) -> bool {
        // `p -> false` is only a way to write `not p`.
        self.wanted
            && matches!(self.formula.kind(), FormulaKind::Implies(_, conclusion)
                if *conclusion.kind() != FormulaKind::Truth(false))
    }
}

impl Outline {
    pub fn of(formula: &Formula) -> Self {
        let root = Place {
            formula,
            around: Surroundings::default(),
            wanted: true,
        };

        let mut outline = Self::default();
        outline.find_invariants(root, &[]);
        outline
    }

    fn find_invariants(&mut self, place: Place, excuses: &[Claim]) {
        match place.formula.kind() {
            FormulaKind::Window(window) => return self.add_invariant(place, window, excuses),
            FormulaKind::Until(_) | FormulaKind::Rise(_) | FormulaKind::Spatial(_) => return,
            // The `G` that `unless` is written with need not hold once its right side has.
            _ if !place.formula.is_temporal() || place.formula.as_weak().is_some() => return,
            _ => {}
        }

        let mut excuses = excuses.to_vec();
        if place.is_disjunction() {
            excuses.push(place.claim());
        }

        // A premise says when the rest applies, and is itself nothing to keep.
        let premises = usize::from(place.is_conditional());
        for operand in place.operands().into_iter().skip(premises) {
            self.find_invariants(operand, &excuses);
        }
    }

    fn add_invariant(&mut self, place: Place, window: &Window<Term, Formula>, excuses: &[Claim]) {
        let is_universal = (window.quantifier == Quantifier::ForAll) == place.wanted;
        if !is_universal || window.direction == Direction::Past {
            return;
        }

        let operand = place.operands()[0];
        let scope = Scope::default().through(&window.interval, window.direction);
        self.find_triggers(operand, &scope);
        self.invariants.push(Invariant {
            formula: match place.wanted {
                true => place.formula.clone(),
                false => place.formula.not(),
            },
            operand: operand.claim(),
            scope,
            excuses: excuses.to_vec(),
        });
    }

    fn find_triggers(&mut self, place: Place, scope: &Scope) {
        if place.formula.is_comparison() || is_equivalence(place.formula) {
            return;
        }

        let operands = place.operands();
        match place.formula.kind() {
            FormulaKind::Implies(..) if place.is_conditional() => {
                let premise = Place {
                    wanted: true,
                    ..operands[0]
                };
                self.triggers.push(Trigger {
                    premise: premise.claim(),
                    scope: scope.clone(),
                });
                self.find_triggers(operands[1], scope);
            }
            FormulaKind::Window(window) => {
                let inner = scope.through(&window.interval, window.direction);
                self.find_triggers(operands[0], &inner);
            }
            FormulaKind::Until(until) => {
                // The left side is needed from now on, wherever the interval starts.
                let now = Term::number(0.0, place.formula.span());
                let meanwhile = Interval::closed(now, until.interval.high.clone());
                self.find_triggers(operands[0], &scope.through(&meanwhile, until.direction));
                self.find_triggers(
                    operands[1],
                    &scope.through(&until.interval, until.direction),
                );
            }
            // Their operands are asked at other moments, or at other places.
            FormulaKind::Rise(_) | FormulaKind::Spatial(_) => {}
            _ => {
                for operand in operands {
                    self.find_triggers(operand, scope);
                }
            }
        }
    }
}

/// `p <-> q` is built as two implications in its own place, and neither side is a trigger.
fn is_equivalence(formula: &Formula) -> bool {
    let FormulaKind::And(there, back) = formula.kind() else {
        return false;
    };
    match (there.kind(), back.kind()) {
        (FormulaKind::Implies(p, q), FormulaKind::Implies(r, s)) => {
            p == s && q == r && there.span() == back.span()
        }
        _ => false,
    }
}

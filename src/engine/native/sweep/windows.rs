//! The outer windows of a formula, each with a core that can be asked about any stretch of it.

use crate::ir::Sense;
use crate::logic::{
    Core, CoreFormula, CoreFormulaKind, CoreTerm, Direction, FARTHEST, Fold, Interval, Quantifier,
    ticks,
};

pub struct OuterWindow {
    pub sense: Sense,
    pub low: f64,
    pub high: f64,
    operand: CoreFormula,
    /// The window with its two bounds as arguments.
    pub core: Core,
}

pub fn sense_of(quantifier: Quantifier) -> Sense {
    match quantifier {
        Quantifier::Exists => Sense::Max,
        Quantifier::ForAll => Sense::Min,
    }
}

impl OuterWindow {
    /// `None` if its operand looks to an end of the trace, which a stretch does not have.
    pub fn of(whole: &Core, fold: &Fold) -> Option<Self> {
        // Only the last stretch meets a cut, so cuts can stay in the operand.
        let mut operand = fold.operand.clone();
        for bound in &fold.excusing_bounds {
            let cut = CoreFormula::new(CoreFormulaKind::Cut(bound.clone()), bound.span());
            operand = match fold.quantifier {
                Quantifier::ForAll => operand.or(&cut),
                Quantifier::Exists => operand.and(&cut.not()),
            };
        }

        let bounds = Interval {
            low: CoreTerm::parameter(0, operand.span()),
            high: CoreTerm::parameter(1, operand.span()),
            open: fold.interval.open,
        };
        let formula = operand.within(fold.quantifier, bounds);
        let window = Self {
            sense: sense_of(fold.quantifier),
            low: fold.interval.low.literal()?.max(0.0),
            high: fold.interval.high.literal()?,
            operand,
            core: whole.with_free_arguments(2).with_formula(formula),
        };

        // With the longest of ticks, only what has no bound reaches that far.
        let mut reaches = [Direction::Past, Direction::Future].into_iter();
        let is_bounded = reaches.all(|side| window.reach(side, f64::MIN_POSITIVE) < FARTHEST);
        is_bounded.then_some(window)
    }

    /// The ticks that its operand looks to one side.
    pub fn reach(&self, side: Direction, ticks_per_unit: f64) -> i64 {
        self.operand.reach(side, &|operator| {
            Some(ticks(operator.far_bound()?.literal()?, ticks_per_unit))
        })
    }
}

//! Takes a formula apart at its outer windows.

use crate::ir::Sense;
use crate::logic::{
    Core, CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Direction, Interval, Quantifier,
    is_approached,
};

/// How the value at time 0 follows from those of some cores.
pub enum Outline {
    Constant(Sense),
    Not(Box<Outline>),
    Best(Sense, Box<[Outline; 2]>),
    /// A core that is asked once, and how far it looks ahead.
    Whole {
        core: usize,
        horizon: f64,
    },
    Window(OuterWindow),
}

/// A window whose bounds are the two arguments of its core, so that it can be asked of any stretch.
pub struct OuterWindow {
    pub core: usize,
    pub sense: Sense,
    pub low: f64,
    pub high: f64,
    /// How far its operand looks.
    pub back: f64,
    pub ahead: f64,
}

impl Outline {
    /// The outline and its cores, if it has a window that can be taken in stretches.
    pub fn of(core: &Core) -> Option<(Self, Vec<Core>)> {
        let formula = core.formula();
        // A stretch has neither the first row nor the last, and a line's crossings are rounded.
        let ends = formula.find_terms(|term| {
            matches!(
                term.kind(),
                CoreTermKind::Initial(_) | CoreTermKind::Final(_)
            )
        });
        let has_lines = core.inputs().iter().any(is_approached);
        if core.arguments() > 0 || !ends.is_empty() || has_lines || formula.is_spatial() {
            return None;
        }

        let with_bounds = core.with_free_arguments(2);
        let mut cores = Vec::new();
        let outline = Self::of_part(&with_bounds, formula, &mut cores);
        outline.has_window().then_some((outline, cores))
    }

    fn of_part(whole: &Core, part: &CoreFormula, cores: &mut Vec<Core>) -> Self {
        let core = cores.len();
        match part.kind() {
            CoreFormulaKind::Truth(holds) => return Self::Constant(Sense::Min.flipped_if(*holds)),
            CoreFormulaKind::Not(operand) => {
                return Self::Not(Self::of_part(whole, operand, cores).into());
            }
            CoreFormulaKind::And(left, right) | CoreFormulaKind::Or(left, right) => {
                let is_or = matches!(part.kind(), CoreFormulaKind::Or(..));
                let mut sides = [left, right].map(|side| Self::of_part(whole, side, cores));
                // The cheaper side comes first, since it may settle the other.
                sides.sort_by_key(Self::has_window);
                if sides[1].has_window() {
                    return Self::Best(Sense::Min.flipped_if(is_or), sides.into());
                }
                cores.truncate(core);
            }
            _ => {}
        }

        if let Some((window, formula)) = OuterWindow::of(whole, part, core) {
            cores.push(whole.with_formula(formula));
            return Self::Window(window);
        }
        cores.push(whole.with_formula(part.clone()));
        let horizon = cores[core].horizon();
        Self::Whole { core, horizon }
    }

    fn has_window(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Whole { .. } => false,
            Self::Not(operand) => operand.has_window(),
            Self::Best(..) | Self::Window(_) => true,
        }
    }
}

impl OuterWindow {
    /// It comes with the formula of its core.
    fn of(whole: &Core, part: &CoreFormula, core: usize) -> Option<(Self, CoreFormula)> {
        let CoreFormulaKind::Window(window) = part.kind() else {
            return None;
        };
        let outer = Self {
            core,
            sense: Sense::Min.flipped_if(window.quantifier == Quantifier::Exists),
            low: window.interval.low.literal()?,
            high: window.interval.high.literal()?,
            back: look_back(whole, &window.operand),
            ahead: whole.with_formula(window.operand.clone()).horizon(),
        };

        // An operand that looks as far as the window is long leaves nothing to cut.
        let is_long = outer.low >= 0.0 && outer.high - outer.low > outer.back + outer.ahead;
        let bounds = Interval {
            low: CoreTerm::parameter(0, part.span()),
            high: CoreTerm::parameter(1, part.span()),
            open: window.interval.open,
        };
        (is_long && window.direction == Direction::Future)
            .then(|| (outer, window.operand.within(window.quantifier, bounds)))
    }
}

/// What `Core::horizon` is for the future.
fn look_back(core: &Core, formula: &CoreFormula) -> f64 {
    let temporal = formula.formulas().into_iter().filter(|it| it.is_temporal());
    let inner = temporal.map(|it| look_back(core, it)).fold(0.0, f64::max);
    match formula.interval() {
        Some(interval) if !formula.is_future() => core.lengths(&interval.high).high + inner,
        _ => inner,
    }
}

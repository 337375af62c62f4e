//! A formula in the form that both engines take.

use super::{Direction, Expr, Extent, Op, Openness, Quantifier, Sort};

/// The formula has inputs for signals, and no `Implies`, `Rise` or `Whole`. Each bound in it is a
/// number or a bare argument, so no engine does decimal arithmetic.
#[derive(Clone, Debug)]
pub struct Core {
    pub formula: Expr,
    /// What each `Op::Input` holds: a signal, or a term under `shift`, `deriv` or `moving_average`.
    pub inputs: Vec<Expr>,
    /// The range of each parameter. The parameters are the first arguments.
    pub parameters: Vec<Extent>,
    /// The further arguments: bounds that are computed from the parameters.
    pub bounds: Vec<Expr>,
}

impl Core {
    pub fn new(formula: &Expr, parameters: Vec<Extent>) -> Self {
        let mut core =
            Self { formula: formula.clone(), inputs: Vec::new(), parameters, bounds: Vec::new() };
        core.formula = core.lower(&expand(formula, Favoured::default()));
        core
    }

    /// The core of a subformula, on the same inputs.
    pub fn part(&self, formula: &Expr, favoured: Favoured) -> Self {
        let mut part = self.clone();
        part.formula = part.lower(&expand(formula, favoured));
        part
    }

    pub fn arguments(&self) -> usize {
        self.parameters.len() + self.bounds.len()
    }

    /// The comparisons that are atoms of the formula, and not only conditions inside a term.
    pub fn comparisons(&self) -> Vec<&Expr> {
        let (mut found, mut pending, mut seen) =
            (Vec::new(), vec![&self.formula], std::collections::HashSet::new());
        while let Some(formula) = pending.pop() {
            match formula.op() {
                _ if !seen.insert(formula) => {}
                Op::Compare(_) => found.push(formula),
                _ => pending.extend(formula.operands().iter().rev()),
            }
        }
        found
    }

    /// Arguments that put the parameters of `expr` at every combination of their ends.
    pub fn corners(&self, expr: &Expr) -> Vec<Vec<f64>> {
        let mut corners = vec![self.parameters.iter().map(|range| range.low).collect::<Vec<f64>>()];
        for (parameter, range) in
            self.parameters.iter().enumerate().filter(|(parameter, _)| expr.mentions(*parameter))
        {
            let mut raised = corners.clone();
            raised.iter_mut().for_each(|corner| corner[parameter] = range.high);
            corners.append(&mut raised);
        }
        corners
    }

    fn lower(&mut self, expr: &Expr) -> Expr {
        match expr.op() {
            Op::Shift if is_unsettled(&expr[0]) => self.lower(&shifted(&expr[0], &expr[1])),
            Op::Signal(_) | Op::Shift | Op::Deriv | Op::MovingAverage => {
                Expr::leaf(Op::Input(intern(&mut self.inputs, expr)), expr.span())
            }
            Op::Window(..) | Op::Until(..) => {
                let mut operands = vec![self.bound(&expr[0]), self.bound(&expr[1])];
                operands.extend(expr.operands()[2..].iter().map(|e| self.lower(e)));
                Expr::new(expr.op().clone(), operands, expr.span())
            }
            _ => expr.map(|e| self.lower(e)),
        }
    }

    fn bound(&mut self, bound: &Expr) -> Expr {
        match bound.op() {
            Op::Parameter(..) => bound.clone(),
            _ if bound.has_parameter() => {
                let argument = self.parameters.len() + intern(&mut self.bounds, bound);
                Expr::leaf(Op::Parameter(argument, Sort::Number), bound.span())
            }
            _ => Expr::number(bound.decimal_value(&[]), bound.span()),
        }
    }

    /// How far past time 0 the formula can look, at any values of its parameters.
    pub fn horizon(&self) -> f64 {
        self.reach(&self.formula)
    }

    fn reach(&self, formula: &Expr) -> f64 {
        let inner = formula
            .operands()
            .iter()
            .filter(|e| e.is_temporal())
            .map(|e| self.reach(e))
            .fold(0.0, f64::max);
        match formula.op() {
            // Only the start of a window over a constant matters.
            Op::Window(_, Direction::Future, _) if matches!(formula[2].op(), Op::Truth(_)) => {
                self.longest(&formula[0])
            }
            Op::Window(_, Direction::Future, _) | Op::Until(Direction::Future, _) => {
                self.longest(&formula[1]) + inner
            }
            _ => inner,
        }
    }

    fn longest(&self, bound: &Expr) -> f64 {
        let computed = match *bound.op() {
            Op::Parameter(argument, _) => {
                argument.checked_sub(self.parameters.len()).map(|index| &self.bounds[index])
            }
            _ => None,
        };
        match (computed, bound.op()) {
            // Decimal arithmetic can land on the other side of a `floor`, so nothing is assumed.
            (Some(_), _) => f64::INFINITY,
            (None, Op::Parameter(parameter, _)) => self.parameters[*parameter].high.max(0.0),
            _ => bound.literal().map_or(f64::INFINITY, |duration| duration.max(0.0)),
        }
    }
}

/// Whether a term is not known until a search or a window says more, and so cannot be an input.
fn is_unsettled(term: &Expr) -> bool {
    match term.op() {
        Op::Parameter(..) | Op::Initial | Op::Final => true,
        Op::Deriv | Op::MovingAverage => false,
        _ => term.operands().iter().any(is_unsettled),
    }
}

/// Moves a shift inward, to the parts that can be inputs.
fn shifted(term: &Expr, by: &Expr) -> Expr {
    let is_condition =
        matches!(term.op(), Op::Flag | Op::Compare(_) | Op::Not | Op::And | Op::Or | Op::Implies);
    match term.op() {
        Op::Initial | Op::Final => term.clone(),
        _ if !term.has_signal() => term.clone(),
        Op::Shift if is_unsettled(term) => shifted(&shifted(&term[0], &term[1]), by),
        _ if is_condition || is_unsettled(term) => term.map(|operand| shifted(operand, by)),
        _ => term.join(Op::Shift, by),
    }
}

fn intern(known: &mut Vec<Expr>, expr: &Expr) -> usize {
    known.iter().position(|each| each == expr).unwrap_or_else(|| {
        known.push(expr.clone());
        known.len() - 1
    })
}

/// Writes out `->`, `rise` and `whole`.
fn expand(formula: &Expr, favoured: Favoured) -> Expr {
    let inside = |e: &Expr| expand(e, favoured);
    let negated = |e: &Expr| expand(e, favoured.flipped()).under(Op::Not);
    let Favoured { truth, falsehood } = favoured;
    let passes_end = || {
        let (bound, span) = (&formula[1], formula.span());
        let rest = vec![
            bound.clone(),
            Expr::number(f64::INFINITY, span),
            Expr::leaf(Op::Truth(false), span),
        ];
        Expr::new(
            Op::Window(Quantifier::ForAll, Direction::Future, Openness::default()),
            rest,
            span,
        )
    };
    let bounded = || formula[1].has_parameter() || formula[1].decimal_value(&[]) != f64::INFINITY;
    match formula.op() {
        Op::Whole => expand(&formula[0], favoured.inside(formula, 0)),
        Op::Not => negated(&formula[0]),
        Op::Implies => negated(&formula[0]).join(Op::Or, &inside(&formula[1])),
        Op::Rise => inside(&formula[0]).join(Op::And, &negated(&formula[0]).under(Op::Before)),
        Op::Window(Quantifier::ForAll, Direction::Future, _) if truth && bounded() => {
            formula.map(inside).join(Op::And, &passes_end().under(Op::Not))
        }
        Op::Window(Quantifier::Exists, Direction::Future, _) if falsehood && bounded() => {
            formula.map(inside).join(Op::Or, &passes_end())
        }
        Op::Until(Direction::Future, _) if falsehood && bounded() => {
            let (until, span) = (formula.map(inside), formula.span());
            // Where the window passes the end, it holds all that is left.
            let rest = vec![Expr::number(0.0, span), until[1].clone(), until[2].clone()];
            let lasts = Expr::new(
                Op::Window(Quantifier::ForAll, Direction::Future, Openness::default()),
                rest,
                span,
            );
            until.join(Op::Or, &passes_end().join(Op::And, &lasts))
        }
        _ => formula.map(inside),
    }
}

/// Which verdicts of a subformula count in favour of some `whole` around it.
#[derive(Clone, Copy, Default)]
pub struct Favoured {
    truth: bool,
    falsehood: bool,
}

impl Favoured {
    /// The same for one operand of a formula.
    pub fn inside(self, formula: &Expr, operand: usize) -> Self {
        match (formula.op(), operand) {
            (Op::Whole, _) => Self { truth: true, ..self },
            (Op::Not | Op::Implies, 0) => self.flipped(),
            _ => self,
        }
    }

    fn flipped(self) -> Self {
        Self { truth: self.falsehood, falsehood: self.truth }
    }
}

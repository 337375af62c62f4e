//! A formula in the form that every engine takes.

use std::collections::HashSet;

use super::lowering::Lowering;
use super::{Expr, Extent, Function, Op, Surroundings};

/// The formula has inputs for signals, and only the operators that `lowering` leaves. Each bound in
/// it is a number or a bare argument.
#[derive(Clone, Debug)]
pub struct Core {
    /// The formula as it was written.
    pub source: Expr,
    pub formula: Expr,
    /// What each `Op::Input` holds: a signal, a term that depends on when signals were sampled, or
    /// the `Op::Gaps` of another input.
    pub inputs: Vec<Expr>,
    /// The range of each parameter. The parameters are the first arguments.
    pub parameters: Vec<Extent>,
    /// The further arguments: bounds that are computed from the parameters.
    pub bounds: Vec<Expr>,
}

impl Core {
    /// The core for data whose values are all known.
    pub fn new(source: &Expr, parameters: Vec<Extent>) -> Self {
        let empty = Self {
            source: source.clone(),
            formula: source.clone(),
            inputs: Vec::new(),
            parameters,
            bounds: Vec::new(),
        };
        empty.part(source, Surroundings::default())
    }

    /// The core of a subformula, or of a formula around this one, on the same inputs.
    pub fn part(&self, source: &Expr, around: Surroundings) -> Self {
        let mut core = Self {
            source: source.clone(),
            ..self.clone()
        };
        core.formula = Lowering {
            core: &mut core,
            cut_offset: 0,
        }
        .formula(source, around);
        core
    }

    /// The core for data on which some of these inputs are at times unknown.
    pub fn with_gaps(&self, inputs: impl IntoIterator<Item = usize>) -> Self {
        let mut core = self.clone();
        core.inputs.extend(
            inputs
                .into_iter()
                .map(|input| self.inputs[input].under(Op::Gaps)),
        );
        core.part(&self.source, Surroundings::default())
    }

    pub fn has_gaps(&self) -> bool {
        self.inputs.iter().any(|input| *input.op() == Op::Gaps)
    }

    /// The core that holds only if the trace shows that this one has a verdict. A verdict that is
    /// not shown is pending.
    pub fn showing(&self, verdict: bool) -> Self {
        let claim = if verdict {
            self.source.clone()
        } else {
            self.source.negation()
        };
        self.part(&claim.under(Op::Whole), Surroundings::default())
    }

    /// Whether a verdict could be pending on some trace.
    pub fn may_be_pending(&self, verdict: bool) -> bool {
        let claim = if verdict {
            self.source.clone()
        } else {
            self.source.negation()
        };
        self.showing(verdict).formula != self.part(&claim, Surroundings::default()).formula
    }

    /// The same with each parameter twice. The second copies only say where windows are cut.
    pub fn with_cuts_apart(&self) -> Self {
        let mut core = Self {
            parameters: self.parameters.repeat(2),
            bounds: Vec::new(),
            ..self.clone()
        };
        let mut lowering = Lowering {
            core: &mut core,
            cut_offset: self.parameters.len(),
        };
        core.formula = lowering.formula(&self.source, Surroundings::default());
        core
    }

    /// The parameters that can carry a search to the end of a trace: those that say where a window
    /// is cut, unless `whole` would change nothing.
    pub fn cutting_parameters(&self) -> Vec<usize> {
        if !self.may_be_pending(true) {
            return Vec::new();
        }

        let count = self.parameters.len();
        let apart = self.with_cuts_apart();
        let users = || apart.bounds.iter().chain([&apart.formula]);
        (0..count)
            .filter(|parameter| users().any(|user| user.mentions(count + parameter)))
            .collect()
    }

    pub fn has_cuts(&self) -> bool {
        !self.formula.find(|part| *part.op() == Op::Cut).is_empty()
    }

    /// The same for traces that outlast its horizon, on which no window is cut.
    pub fn without_cuts(&self) -> Self {
        fn uncut(formula: &Expr) -> Expr {
            match formula.op() {
                Op::Cut => Expr::leaf(Op::Truth(false), formula.span()),
                _ if formula.is_temporal() => formula.map(uncut),
                _ => formula.clone(),
            }
        }
        Self {
            formula: uncut(&self.formula),
            ..self.clone()
        }
    }

    /// A term of the source as it reads the inputs. It is NaN where it is unknown.
    pub fn term(&self, term: &Expr) -> Expr {
        let lowered = Lowering {
            core: &mut self.clone(),
            cut_offset: 0,
        }
        .term(term);
        self.where_known(&lowered, &lowered)
    }

    /// A term that is NaN wherever some other part of the formula is unknown.
    pub fn where_known(&self, part: &Expr, term: &Expr) -> Expr {
        match self.known(part) {
            Some(known) => Expr::choice(&known, term, &Expr::number(f64::NAN, term.span())),
            None => term.clone(),
        }
    }

    /// The condition that each value which a lowered term reads is known. `None` is always.
    pub(super) fn known(&self, term: &Expr) -> Option<Expr> {
        if !self.has_gaps() {
            return None;
        }

        let mut conditions = Vec::new();
        self.collect_known(term, None, &mut conditions);
        conditions
            .into_iter()
            .reduce(|all, next| all.join(Op::And, &next))
    }

    /// `moment` is the innermost `initial` or `final` around the term.
    fn collect_known(&self, term: &Expr, moment: Option<&Op>, conditions: &mut Vec<Expr>) {
        if *term.op() == Op::If && moment.is_none() {
            return conditions.extend(self.known_choice(term));
        }

        let Op::Input(input) = *term.op() else {
            let is_moment = matches!(term.op(), Op::Initial | Op::Final);
            let moment = if is_moment { Some(term.op()) } else { moment };
            for operand in term.operands() {
                self.collect_known(operand, moment, conditions);
            }
            return;
        };

        let wanted = self.inputs[input].under(Op::Gaps);
        let Some(index) = self.inputs.iter().position(|each| *each == wanted) else {
            return;
        };
        let gap = Expr::leaf(Op::Input(index), term.span());

        let unknown = match moment {
            None => gap.under(Op::Flag),
            Some(Op::Final) => gap.under(Op::Final).under(Op::Flag),
            // The first sample is known unless one gap covers the whole trace or window.
            Some(_) => {
                let first = gap.under(Op::Initial);
                let change = first.join(Op::Function(Function::Subtract), &gap.under(Op::Final));
                first
                    .under(Op::Flag)
                    .join(Op::And, &change.under(Op::Flag).under(Op::Not))
            }
        };
        let known = unknown.under(Op::Not);
        if !conditions.contains(&known) {
            conditions.push(known);
        }
    }

    /// The branch that an `if` does not take need not be known.
    fn known_choice(&self, choice: &Expr) -> Option<Expr> {
        // The lowering's own `if` masks a term, and its condition is the answer.
        let is_gaps =
            |part: &Expr| matches!(*part.op(), Op::Input(at) if *self.inputs[at].op() == Op::Gaps);
        if !choice[0].find(is_gaps).is_empty() {
            return Some(choice[0].clone());
        }

        let [condition, then, otherwise] = [0, 1, 2].map(|operand| self.known(&choice[operand]));
        if then.is_none() && otherwise.is_none() {
            return condition;
        }

        // As a flag, so that the condition's robustness does not show.
        let [no, yes] = [0.0, 1.0].map(|value| Expr::number(value, choice.span()));
        let provided = |known: Option<Expr>, value: &Expr| match known {
            Some(known) => Expr::choice(&known, value, &no),
            None => value.clone(),
        };
        let taken = Expr::choice(
            &choice[0],
            &provided(then, &yes),
            &provided(otherwise, &yes),
        );
        Some(provided(condition, &taken).under(Op::Flag))
    }

    pub fn arguments(&self) -> usize {
        self.parameters.len() + self.bounds.len()
    }

    /// The comparisons that are atoms of the formula, and not only conditions inside a term.
    pub fn comparisons(&self) -> Vec<&Expr> {
        let mut found = Vec::new();
        let mut pending = vec![&self.formula];
        let mut seen = HashSet::new();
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
        let mut corners = vec![
            self.parameters
                .iter()
                .map(|range| range.low)
                .collect::<Vec<f64>>(),
        ];
        for (parameter, range) in self
            .parameters
            .iter()
            .enumerate()
            .filter(|(parameter, _)| expr.mentions(*parameter))
        {
            let mut raised = corners.clone();
            raised
                .iter_mut()
                .for_each(|corner| corner[parameter] = range.high);
            corners.append(&mut raised);
        }
        corners
    }

    /// The greatest value that a term over the parameters can take.
    pub fn greatest(&self, term: &Expr) -> f64 {
        let leaf = |op: &Op| match op {
            Op::Parameter(index, _) => self.parameters[*index],
            _ => Extent::ANY,
        };
        Extent::of(term, &leaf).high
    }

    /// How far past time 0 the formula can look, at any values of its parameters.
    pub fn horizon(&self) -> f64 {
        self.reach(&self.formula)
    }

    fn reach(&self, formula: &Expr) -> f64 {
        let temporal = formula
            .operands()
            .iter()
            .filter(|operand| operand.is_temporal());
        let inner = temporal
            .map(|operand| self.reach(operand))
            .fold(0.0, f64::max);
        match formula.op() {
            Op::Cut => self.longest(&formula[0]),
            _ if formula.is_future() => self.longest(&formula[1]) + inner,
            _ => inner,
        }
    }

    fn longest(&self, bound: &Expr) -> f64 {
        match *bound.op() {
            // Decimal arithmetic can land on the other side of a `floor`, so nothing is assumed of
            // a bound that is computed.
            Op::Parameter(argument, _) => self
                .parameters
                .get(argument)
                .map_or(f64::INFINITY, |range| range.high.max(0.0)),
            _ => bound
                .literal()
                .map_or(f64::INFINITY, |duration| duration.max(0.0)),
        }
    }
}

//! A formula in the form that every engine takes.

use std::collections::HashSet;

use super::extent::Extent;
use super::function::Function;
use super::joining::is_approached;
use super::known::{is_gaps, known};
use super::lowered::{CoreFormula, CoreFormulaKind, CorePart, CoreTerm, CoreTermKind, Leaf};
use super::lowering::Lowering;
use super::operators::Relation;
use super::reading::Surroundings;
use super::tree::Part;
use super::written::{Formula, Term};
use crate::base::diagnostic::Span;

/// The share of its range that a margin is taken to move by, at most, in a few ticks.
const ROUNDING: f64 = 1e-6;

/// A lowered formula with what its leaves stand for. Each bound in it is a number or a bare argument.
#[derive(Clone, Debug)]
pub struct Core {
    source: Formula,
    formula: CoreFormula,
    inputs: Vec<Term>,
    /// The range of each parameter. The parameters are the first arguments.
    pub parameters: Vec<Extent>,
    bounds: Vec<CoreTerm>,
}

impl Core {
    /// The core for data whose values are all known.
    pub fn new(source: &Formula, parameters: Vec<Extent>) -> Self {
        let lowering = Lowering {
            parameter_count: parameters.len(),
            ..Lowering::default()
        };
        Self::lowered(lowering, source, Surroundings::default(), parameters)
    }

    /// A core that has the inputs of some terms, which `term` then reads.
    pub fn of_terms(terms: &[Term]) -> Self {
        // Under `abs`, an `age` is not sampled anew for the number that it is compared with.
        let atoms = terms.iter().map(|term| {
            let zero = Term::number(0.0, term.span());
            term.unary(Function::Abs).compare(Relation::Greater, &zero)
        });

        let all = atoms.reduce(|all, next| all.and(&next));
        let all = all.unwrap_or(Formula::truth(true, Span::default()));
        Self::new(&all, Vec::new())
    }

    fn lowered(
        mut lowering: Lowering,
        source: &Formula,
        around: Surroundings,
        parameters: Vec<Extent>,
    ) -> Self {
        Self {
            source: source.clone(),
            formula: lowering.formula(source, around),
            inputs: lowering.inputs,
            parameters,
            bounds: lowering.bounds,
        }
    }

    /// A lowering that numbers inputs and bounds as this core does.
    fn lowering(&self) -> Lowering {
        Lowering {
            inputs: self.inputs.clone(),
            bounds: self.bounds.clone(),
            parameter_count: self.parameters.len(),
            cut_offset: 0,
        }
    }

    /// The formula as it was written.
    pub fn source(&self) -> &Formula {
        &self.source
    }

    pub fn formula(&self) -> &CoreFormula {
        &self.formula
    }

    /// What each input holds: a signal, a term that depends on when signals were sampled, or the
    /// gaps of another input, or the values that a linear one approaches.
    pub fn inputs(&self) -> &[Term] {
        &self.inputs
    }

    /// The arguments after the parameters: bounds that are computed from those.
    pub fn bounds(&self) -> &[CoreTerm] {
        &self.bounds
    }

    pub fn arguments(&self) -> usize {
        self.parameters.len() + self.bounds.len()
    }

    /// The core of a subformula, or of a formula around this one, on the same inputs.
    pub fn part(&self, source: &Formula, around: Surroundings) -> Self {
        Self::lowered(self.lowering(), source, around, self.parameters.clone())
    }

    pub fn with_formula(&self, formula: CoreFormula) -> Self {
        Self {
            formula,
            ..self.clone()
        }
    }

    /// The same with so many arguments, each a parameter that may take any value.
    pub fn with_free_arguments(&self, count: usize) -> Self {
        Self {
            parameters: vec![Extent::ANY; count],
            bounds: Vec::new(),
            ..self.clone()
        }
    }

    pub fn with_inputs(&self, inputs: Vec<Term>) -> Self {
        Self {
            inputs,
            ..self.clone()
        }
    }

    /// The core with no parameters that is left at one value of each argument.
    pub fn with_arguments(&self, arguments: &[f64]) -> Self {
        let formula = self.formula.replace_terms(|term| match term.kind() {
            CoreTermKind::Parameter(index) => {
                Some(CoreTerm::number(arguments[*index], term.span()))
            }
            _ => None,
        });

        let inputs = self.inputs.iter().map(|it| it.with_values(arguments));
        Self {
            source: self.source.with_values(arguments),
            formula,
            inputs: inputs.collect(),
            parameters: Vec::new(),
            bounds: Vec::new(),
        }
    }

    /// The core for data on which some of these inputs are at times unknown.
    pub fn with_gaps(&self, inputs: impl IntoIterator<Item = usize>) -> Self {
        let inputs = inputs.into_iter().map(|input| &self.inputs[input]);
        let gaps = inputs.filter(|input| !is_approached(input)).map(Term::gaps);
        let all = self.inputs.iter().cloned().chain(gaps).collect();
        self.with_inputs(all)
            .part(&self.source, Surroundings::default())
    }

    pub fn has_gaps(&self) -> bool {
        self.inputs.iter().any(is_gaps)
    }

    /// A term of the source as it reads the inputs. It is NaN where it is unknown.
    pub fn term(&self, term: &Term) -> CoreTerm {
        let lowered = self.lowering().term(term);
        or_nan(self.known(Part::Term(&lowered)), &lowered)
    }

    /// A part of the source with no temporal operator, as it reads the inputs, known or not.
    pub fn condition(&self, condition: &Formula) -> CoreFormula {
        self.lowering().condition(condition)
    }

    /// The condition that each value which a part reads is known. `None` is always.
    pub fn known(&self, part: CorePart) -> Option<CoreFormula> {
        known(&self.inputs, part)
    }

    /// A term that is NaN wherever a comparison reads an unknown value.
    pub fn where_known(&self, comparison: &CoreFormula, term: &CoreTerm) -> CoreTerm {
        or_nan(self.known(Part::Formula(comparison)), term)
    }

    /// The core that holds only if the trace shows that this one has a verdict. A verdict that is
    /// not shown is pending.
    pub fn showing(&self, verdict: bool) -> Self {
        self.part(&self.claim(verdict).whole(), Surroundings::default())
    }

    /// Whether a verdict could be pending on some trace.
    pub fn may_be_pending(&self, verdict: bool) -> bool {
        let usual = self.part(&self.claim(verdict), Surroundings::default());
        self.showing(verdict).formula != usual.formula
    }

    fn claim(&self, verdict: bool) -> Formula {
        if verdict {
            self.source.clone()
        } else {
            self.source.negation()
        }
    }

    /// The same with each parameter twice. The second copies only say where windows are cut.
    pub fn with_cuts_apart(&self) -> Self {
        let parameters = self.parameters.repeat(2);
        let lowering = Lowering {
            inputs: self.inputs.clone(),
            bounds: Vec::new(),
            parameter_count: parameters.len(),
            cut_offset: self.parameters.len(),
        };
        Self::lowered(lowering, &self.source, Surroundings::default(), parameters)
    }

    /// The parameters that can carry a search to the end of a trace: those that say where a window
    /// is cut, unless `whole` would change nothing.
    pub fn cutting_parameters(&self) -> Vec<usize> {
        if !self.may_be_pending(true) {
            return Vec::new();
        }

        let count = self.parameters.len();
        let apart = self.with_cuts_apart();
        (0..count)
            .filter(|parameter| apart.mentions(count + parameter))
            .collect()
    }

    fn mentions(&self, parameter: usize) -> bool {
        self.formula.mentions(parameter) || self.bounds.iter().any(|it| it.mentions(parameter))
    }

    pub fn has_cuts(&self) -> bool {
        !self.formula.find_formulas(is_cut).is_empty()
    }

    /// The same for traces that outlast its horizon, on which no window is cut.
    pub fn without_cuts(&self) -> Self {
        let uncut = self
            .formula
            .replace_formulas(|it| is_cut(it).then(|| CoreFormula::truth(false, it.span())));
        self.with_formula(uncut)
    }

    /// The comparisons that are atoms of the formula, and not only conditions inside a term.
    pub fn comparisons(&self) -> Vec<&CoreFormula> {
        let mut found = Vec::new();
        let mut pending = vec![&self.formula];
        let mut seen = HashSet::new();

        while let Some(formula) = pending.pop() {
            match formula.kind() {
                _ if !seen.insert(formula) => {}
                CoreFormulaKind::Compare(..) => found.push(formula),
                _ => pending.extend(formula.formulas().into_iter().rev()),
            }
        }
        found
    }

    /// A robustness within this of zero may not have the sign of its verdict, since crossings are
    /// rounded to ticks. It is 0 if nothing slopes.
    pub fn rounding(&self, extent_of_input: impl Fn(usize) -> Extent) -> f64 {
        let sloping = self.comparisons().into_iter().filter(|it| it.slopes());
        let widths = sloping.filter_map(CoreFormula::margin).map(|margin| {
            let extent = margin.extent(&|leaf| match leaf {
                Leaf::Parameter(index) => self.parameters[index],
                Leaf::Input(input) => extent_of_input(input),
            });
            extent.high - extent.low
        });

        // An infinite robustness is never in doubt.
        (widths.fold(0.0, f64::max) * ROUNDING).min(f64::MAX)
    }

    /// Arguments that put the parameters of a part at every combination of their ends.
    pub fn corners(&self, part: CorePart) -> Vec<Vec<f64>> {
        let lowest: Vec<f64> = self.parameters.iter().map(|range| range.low).collect();
        let mut corners = vec![lowest];

        for parameter in (0..self.parameters.len()).filter(|index| part.mentions(*index)) {
            for mut corner in corners.clone() {
                corner[parameter] = self.parameters[parameter].high;
                corners.push(corner);
            }
        }
        corners
    }

    /// The greatest value that a term over the parameters can take.
    pub fn greatest(&self, term: &CoreTerm) -> f64 {
        let extent = term.extent(&|leaf| match leaf {
            Leaf::Parameter(index) => self.parameters[index],
            Leaf::Input(_) => Extent::ANY,
        });
        extent.high
    }

    /// How far past time 0 the formula can look, at any values of its parameters.
    pub fn horizon(&self) -> f64 {
        self.reach(&self.formula)
    }

    fn reach(&self, formula: &CoreFormula) -> f64 {
        if let CoreFormulaKind::Cut(bound) = formula.kind() {
            return self.longest(bound);
        }

        let temporal = formula.formulas().into_iter().filter(|it| it.is_temporal());
        let inner = temporal.map(|it| self.reach(it)).fold(0.0, f64::max);
        match formula.interval() {
            Some(interval) if formula.is_future() => self.longest(&interval.high) + inner,
            _ => inner,
        }
    }

    fn longest(&self, bound: &CoreTerm) -> f64 {
        self.lengths(bound).high
    }

    /// The lengths that a bound may have.
    pub fn lengths(&self, bound: &CoreTerm) -> Extent {
        // Decimal arithmetic can land on the other side of a `floor`, so nothing is assumed of a
        // bound that is computed.
        let values = match bound.kind() {
            CoreTermKind::Parameter(argument) => self.parameters.get(*argument).copied(),
            _ => bound.literal().map(|length| Extent::new(length, length)),
        };
        let Extent { low, high, .. } = values.unwrap_or(Extent::ANY);
        Extent::new(low.max(0.0), high.max(0.0))
    }
}

fn is_cut(formula: &CoreFormula) -> bool {
    matches!(formula.kind(), CoreFormulaKind::Cut(_))
}

fn or_nan(known: Option<CoreFormula>, term: &CoreTerm) -> CoreTerm {
    match known {
        Some(known) => CoreTerm::choice(&known, term, &CoreTerm::number(f64::NAN, term.span())),
        None => term.clone(),
    }
}

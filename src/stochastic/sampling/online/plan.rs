//! A formula as its outermost operators, and a program for their operands.

use crate::base::diagnostic::Result;
use crate::engine::job::Runner;
use crate::engine::monitor::{Program, Question, Request};
use crate::logic::{
    Core, CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Interval, Quantifier,
};

pub struct Plan {
    /// It has a core for each operand.
    pub(super) program: Box<dyn Program + Send>,
    pub(super) questions: &'static [Question],
    pub(super) operands: Vec<CoreFormula>,
    pub(super) parts: Vec<Part>,
    pub(super) connective: Connective,
}

/// How the parts make up the formula.
pub enum Connective {
    Part(usize),
    Not(Box<Self>),
    And(Box<[Self; 2]>),
    Or(Box<[Self; 2]>),
}

/// `left U[interval] right`, of two operands. Any other operator can be written so.
pub struct Part {
    /// With none, it is `true`.
    pub left: Option<usize>,
    pub right: usize,
    /// With none, it is `[0, 0]`.
    pub interval: Option<Interval<CoreTerm>>,
    /// The windows through which it reads the rows. None if it also reads them directly.
    pub filters: Option<Vec<Filter>>,
}

/// `F`, `G` or their past twins, over an operand that has no temporal operator.
pub struct Filter {
    pub quantifier: Quantifier,
    pub interval: Interval<CoreTerm>,
    pub operand: usize,
}

impl Plan {
    /// The `questions` are over time, and the first is of the verdict.
    pub fn new(runner: Runner, core: &Core, questions: &'static [Question]) -> Result<Self> {
        let mut planner = Planner::default();
        let connective = planner.connective(core.formula());
        let Planner { operands, parts } = planner;

        let cores = operands.iter().map(|it| core.with_formula(it.clone()));
        let cores: Vec<Core> = cores.collect();
        let requests = cores.iter().map(|core| Request { core, questions });
        let requests: Vec<Request> = requests.collect();

        let span = core.source().span();
        Ok(Self {
            program: runner
                .engine
                .program_of_all(runner.context, &requests, span)?,
            questions,
            operands,
            parts,
            connective,
        })
    }
}

#[derive(Default)]
struct Planner {
    operands: Vec<CoreFormula>,
    parts: Vec<Part>,
}

impl Planner {
    fn connective(&mut self, formula: &CoreFormula) -> Connective {
        use CoreFormulaKind as Kind;

        match formula.kind() {
            _ if !formula.is_temporal() => self.part(None, formula, None),
            Kind::Not(operand) => Connective::Not(self.connective(operand).into()),
            Kind::And(left, right) => {
                Connective::And([left, right].map(|it| self.connective(it)).into())
            }
            Kind::Or(left, right) => {
                Connective::Or([left, right].map(|it| self.connective(it)).into())
            }

            _ if !formula.is_future() => self.part(None, formula, None),
            Kind::Until(until) => self.part(Some(&until.left), &until.right, formula.interval()),
            Kind::Window(window) if window.quantifier == Quantifier::ForAll => {
                let fails = self.part(None, &window.operand.not(), formula.interval());
                Connective::Not(fails.into())
            }
            Kind::Window(window) => self.part(None, &window.operand, formula.interval()),
            _ => self.part(None, formula, None),
        }
    }

    fn part(
        &mut self,
        left: Option<&CoreFormula>,
        right: &CoreFormula,
        interval: Option<&Interval<CoreTerm>>,
    ) -> Connective {
        let mut filters = Vec::new();
        let mut sides = left.into_iter().chain([right]);
        let is_filtered = sides.all(|side| self.add_filters(side, &mut filters));

        let part = Part {
            left: left.map(|it| self.operand(it)),
            right: self.operand(right),
            interval: interval.cloned(),
            filters: is_filtered.then_some(filters),
        };
        self.parts.push(part);
        Connective::Part(self.parts.len() - 1)
    }

    /// Whether a formula reads the rows only through filters.
    fn add_filters(&mut self, formula: &CoreFormula, filters: &mut Vec<Filter>) -> bool {
        match formula.kind() {
            _ if !formula.has_signal() => true,
            _ if !formula.is_temporal() || reads_the_end(formula) => false,
            CoreFormulaKind::Window(window) if !window.operand.is_temporal() => {
                filters.push(Filter {
                    quantifier: window.quantifier,
                    interval: window.interval.clone(),
                    operand: self.operand(&window.operand),
                });
                true
            }
            _ => {
                let mut operands = formula.formulas().into_iter();
                operands.all(|operand| self.add_filters(operand, filters))
            }
        }
    }

    fn operand(&mut self, formula: &CoreFormula) -> usize {
        let known = self.operands.iter().position(|it| it == formula);
        known.unwrap_or_else(|| {
            self.operands.push(formula.clone());
            self.operands.len() - 1
        })
    }
}

pub fn reads_the_end(formula: &CoreFormula) -> bool {
    let finals = formula.find_terms(|term| matches!(term.kind(), CoreTermKind::Final(_)));
    !finals.is_empty()
}

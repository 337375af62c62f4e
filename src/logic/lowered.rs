//! Terms and formulas as the engines take them.

use super::function::Function;
use super::operators::{Choice, Literal, Relation, Until, Window};
use super::spatial::Spatial;
use super::tree::{Change, Contents, NodeKind, Part, Tree};
use crate::base::diagnostic::Span;

pub type CoreTerm = Tree<CoreTermKind>;
pub type CoreFormula = Tree<CoreFormulaKind>;
pub type CorePart<'a> = Part<'a, CoreTerm, CoreFormula>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CoreTermKind {
    Number(Literal),
    /// An argument of the core: a parameter or, after those, a computed bound.
    Parameter(usize),
    /// A column of `Samples`.
    Input(usize),
    /// A straight line, from the first term's value at each row to the second's just before the next.
    Line(CoreTerm, CoreTerm),
    Unary(Function, CoreTerm),
    Binary(Function, CoreTerm, CoreTerm),
    If(Choice<CoreTerm, CoreFormula>),
    Initial(CoreTerm),
    Final(CoreTerm),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CoreFormulaKind {
    Truth(bool),
    /// True where the term is not zero, with infinite robustness.
    Flag(CoreTerm),
    Compare(Relation, CoreTerm, CoreTerm),
    Not(CoreFormula),
    And(CoreFormula, CoreFormula),
    Or(CoreFormula, CoreFormula),
    Window(Window<CoreTerm, CoreFormula>),
    Until(Until<CoreTerm, CoreFormula>),
    /// `engine::space` takes these out, and gives the other engines only what is left.
    Spatial(Spatial<CoreTerm, CoreFormula>),
    /// The formula just before now; false at the start.
    Before(CoreFormula),
    /// The formula just after now; false at the end.
    After(CoreFormula),
    /// True where now plus the bound is after the end of the trace.
    Cut(CoreTerm),
}

/// A leaf of a core term that is no number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf {
    Parameter(usize),
    Input(usize),
}

impl NodeKind for CoreTermKind {
    type Term = Self;
    type Formula = CoreFormulaKind;

    fn part(term: &CoreTerm) -> CorePart<'_> {
        Part::Term(term)
    }

    fn apply(
        term: &CoreTerm,
        to_term: impl FnOnce(&CoreTerm) -> CoreTerm,
        _: impl FnOnce(&CoreFormula) -> CoreFormula,
    ) -> CoreTerm {
        to_term(term)
    }

    fn operands(&self) -> Vec<CorePart<'_>> {
        match self {
            Self::Number(_) | Self::Parameter(_) | Self::Input(_) => Vec::new(),
            Self::Unary(_, term) | Self::Initial(term) | Self::Final(term) => {
                vec![Part::Term(term)]
            }
            Self::Binary(_, left, right) | Self::Line(left, right) => {
                vec![Part::Term(left), Part::Term(right)]
            }
            Self::If(choice) => choice.operands(),
        }
    }

    fn map(&self, terms: Change<CoreTerm>, formulas: Change<CoreFormula>) -> Self {
        match self {
            Self::Number(_) | Self::Parameter(_) | Self::Input(_) => self.clone(),
            Self::Line(start, end) => Self::Line(terms(start), terms(end)),
            Self::Unary(function, term) => Self::Unary(*function, terms(term)),
            Self::Binary(function, left, right) => {
                Self::Binary(*function, terms(left), terms(right))
            }
            Self::If(choice) => Self::If(choice.map(terms, formulas)),
            Self::Initial(term) => Self::Initial(terms(term)),
            Self::Final(term) => Self::Final(terms(term)),
        }
    }

    fn contents(&self) -> Contents {
        Contents {
            signal: matches!(self, Self::Input(_)),
            parameter: matches!(self, Self::Parameter(_)),
            line: matches!(self, Self::Line(..)),
            slope: matches!(self, Self::Line(..)),
            ..Contents::default()
        }
    }

    fn parameter(&self) -> Option<usize> {
        match self {
            Self::Parameter(index) => Some(*index),
            _ => None,
        }
    }

    fn is_fixed(&self) -> bool {
        matches!(self, Self::Initial(_) | Self::Final(_))
    }
}

impl NodeKind for CoreFormulaKind {
    type Term = CoreTermKind;
    type Formula = Self;

    fn part(formula: &CoreFormula) -> CorePart<'_> {
        Part::Formula(formula)
    }

    fn apply(
        formula: &CoreFormula,
        _: impl FnOnce(&CoreTerm) -> CoreTerm,
        to_formula: impl FnOnce(&CoreFormula) -> CoreFormula,
    ) -> CoreFormula {
        to_formula(formula)
    }

    fn operands(&self) -> Vec<CorePart<'_>> {
        match self {
            Self::Truth(_) => Vec::new(),
            Self::Flag(term) | Self::Cut(term) => vec![Part::Term(term)],
            Self::Compare(_, left, right) => vec![Part::Term(left), Part::Term(right)],

            Self::Not(operand) | Self::Before(operand) | Self::After(operand) => {
                vec![Part::Formula(operand)]
            }
            Self::And(left, right) | Self::Or(left, right) => {
                vec![Part::Formula(left), Part::Formula(right)]
            }

            Self::Window(window) => window.operands(),
            Self::Until(until) => until.operands(),
            Self::Spatial(spatial) => spatial.operands(),
        }
    }

    fn map(&self, terms: Change<CoreTerm>, formulas: Change<CoreFormula>) -> Self {
        match self {
            Self::Truth(_) => self.clone(),
            Self::Flag(term) => Self::Flag(terms(term)),
            Self::Compare(relation, left, right) => {
                Self::Compare(*relation, terms(left), terms(right))
            }

            Self::Not(operand) => Self::Not(formulas(operand)),
            Self::And(left, right) => Self::And(formulas(left), formulas(right)),
            Self::Or(left, right) => Self::Or(formulas(left), formulas(right)),

            Self::Window(window) => Self::Window(window.map(terms, formulas)),
            Self::Until(until) => Self::Until(until.map(terms, formulas)),
            Self::Spatial(spatial) => Self::Spatial(spatial.map(terms, formulas)),
            Self::Before(operand) => Self::Before(formulas(operand)),
            Self::After(operand) => Self::After(formulas(operand)),
            Self::Cut(bound) => Self::Cut(terms(bound)),
        }
    }

    fn contents(&self) -> Contents {
        let temporal = match self {
            Self::Spatial(_) => return Contents::spatial(),
            Self::Window(_) | Self::Until(_) | Self::Before(_) | Self::After(_) | Self::Cut(_) => {
                true
            }
            Self::Truth(_)
            | Self::Flag(_)
            | Self::Compare(..)
            | Self::Not(_)
            | Self::And(..)
            | Self::Or(..) => false,
        };
        Contents {
            temporal,
            ..Contents::default()
        }
    }

    fn parameter(&self) -> Option<usize> {
        None
    }

    fn repeated(&self) -> Option<&CoreFormula> {
        match self {
            Self::Until(until) => Some(&until.left),
            _ => None,
        }
    }
}

impl CoreTerm {
    pub fn input(index: usize, span: Span) -> Self {
        Self::new(CoreTermKind::Input(index), span)
    }

    pub(super) fn cut(&self) -> CoreFormula {
        CoreFormula::new(CoreFormulaKind::Cut(self.clone()), self.span())
    }
}

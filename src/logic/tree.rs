//! The immutable tree, with shared subtrees, that every term and formula is.
//!
//! A node keeps its hash, its size and a summary of what it contains, so that comparing two trees
//! or asking whether one has a signal seldom walks them.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::base::diagnostic::Span;

/// Two trees are equal when their shapes are, wherever they were written. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Tree<K>(Arc<Node<K>>);

#[derive(Clone, Debug)]
struct Node<K> {
    kind: K,
    span: Span,
    label: Option<Arc<str>>,
    hash: u64,
    size: u32,
    depth: u32,
    contents: Contents,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contents {
    pub signal: bool,
    pub parameter: bool,
    /// An operator that looks at other moments, or at other places.
    pub temporal: bool,
    pub spatial: bool,
    pub unknown: bool,
    pub line: bool,
    /// A line that is read as time passes.
    pub slope: bool,
    /// A length of time with a unit, and one of those that has yet to be bound to traces.
    pub length: bool,
    pub unbound_length: bool,
}

/// An operand, which may be a term or a formula.
#[derive(Debug, PartialEq)]
pub enum Part<'a, T, F> {
    Term(&'a T),
    Formula(&'a F),
}

pub type TermOf<K> = Tree<<K as NodeKind>::Term>;
pub type FormulaOf<K> = Tree<<K as NodeKind>::Formula>;
pub type PartOf<'a, K> = Part<'a, TermOf<K>, FormulaOf<K>>;

/// Makes a new operand from an old one.
pub type Change<'a, T> = &'a mut dyn FnMut(&T) -> T;

/// The kinds of term, or of formula, at one stage: as written, or lowered.
pub trait NodeKind: Clone + Eq + Hash + 'static {
    type Term: NodeKind<Term = Self::Term, Formula = Self::Formula>;
    type Formula: NodeKind<Term = Self::Term, Formula = Self::Formula>;

    fn part(tree: &Tree<Self>) -> PartOf<'_, Self>;

    /// Calls whichever of two functions takes such a tree.
    fn apply(
        tree: &Tree<Self>,
        to_term: impl FnOnce(&TermOf<Self>) -> TermOf<Self>,
        to_formula: impl FnOnce(&FormulaOf<Self>) -> FormulaOf<Self>,
    ) -> Tree<Self>;

    /// The direct operands, in the order of the kind's fields. An interval gives two.
    fn operands(&self) -> Vec<PartOf<'_, Self>>;

    /// The same operator over changed operands, which are visited in that order.
    fn map(&self, terms: Change<TermOf<Self>>, formulas: Change<FormulaOf<Self>>) -> Self;

    /// What this node is itself, whatever its operands are.
    fn contents(&self) -> Contents;

    /// The index of the parameter that this is.
    fn parameter(&self) -> Option<usize>;

    /// An operand that lowering may write twice, and that counts twice towards the size.
    fn repeated(&self) -> Option<&FormulaOf<Self>> {
        None
    }

    /// Whether it reads its operands at one fixed moment.
    fn is_fixed(&self) -> bool {
        false
    }
}

impl Contents {
    /// Those of a spatial operator. Like a temporal one, it has no value at one sample.
    pub fn spatial() -> Self {
        Self {
            temporal: true,
            spatial: true,
            ..Self::default()
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            signal: self.signal || other.signal,
            parameter: self.parameter || other.parameter,
            temporal: self.temporal || other.temporal,
            spatial: self.spatial || other.spatial,
            unknown: self.unknown || other.unknown,
            line: self.line || other.line,
            slope: self.slope || other.slope,
            length: self.length || other.length,
            unbound_length: self.unbound_length || other.unbound_length,
        }
    }
}

impl<K: NodeKind> Tree<K> {
    /// The most operators in a formula once its names are written out.
    pub const MAX_NODES: u32 = 10_000;
    /// The greatest nesting. It lets every walk over a formula be a plain recursion.
    pub const MAX_DEPTH: u32 = 500;

    pub fn new(kind: K, span: Span) -> Self {
        let mut hasher = DefaultHasher::new();
        kind.hash(&mut hasher);

        let mut node = Node {
            kind: kind.clone(),
            span,
            label: None,
            hash: hasher.finish(),
            size: 1,
            depth: 1,
            contents: kind.contents(),
        };

        let repeated = kind.repeated().map(Part::Formula);
        for operand in kind.operands().into_iter().chain(repeated) {
            match operand {
                Part::Term(term) => {
                    // A `rise` inside `latch` is computed with its term, and is no operator of this.
                    let temporal = node.contents.temporal;
                    node.count(&term.0);
                    node.contents.temporal = temporal;
                }
                Part::Formula(formula) => node.count(&formula.0),
            }
        }
        node.contents.slope &= !kind.is_fixed();
        Self(Arc::new(node))
    }

    pub fn kind(&self) -> &K {
        &self.0.kind
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    pub fn at(&self, span: Span) -> Self {
        Self(Arc::new(Node {
            span,
            ..Node::clone(&self.0)
        }))
    }

    /// The name that the script gave it, for explanations.
    pub fn label(&self) -> Option<&str> {
        self.0.label.as_deref()
    }

    pub fn labelled(&self, label: &str) -> Self {
        Self(Arc::new(Node {
            label: Some(label.into()),
            ..Node::clone(&self.0)
        }))
    }

    /// With the label of another, if that has one.
    pub(super) fn named_as(self, other: &Self) -> Self {
        match other.label() {
            Some(label) => self.labelled(label),
            None => self,
        }
    }

    pub fn size(&self) -> usize {
        self.0.size as usize
    }

    pub fn is_too_large(&self) -> bool {
        self.0.size > Self::MAX_NODES || self.0.depth > Self::MAX_DEPTH
    }

    /// Whether it reads a signal, a signal parameter or an input.
    pub fn has_signal(&self) -> bool {
        self.0.contents.signal
    }

    pub fn has_parameter(&self) -> bool {
        self.0.contents.parameter
    }

    pub fn has_unknown(&self) -> bool {
        self.0.contents.unknown
    }

    /// Whether it reads a linear input, if only at the start or the end.
    pub fn has_line(&self) -> bool {
        self.0.contents.line
    }

    pub fn has_length(&self) -> bool {
        self.0.contents.length
    }

    pub fn has_unbound_length(&self) -> bool {
        self.0.contents.unbound_length
    }

    /// Whether it reads one as time passes, and so may change between two rows.
    pub fn slopes(&self) -> bool {
        self.0.contents.slope
    }

    /// Whether one sample is not enough to decide it. That is so of a spatial formula too.
    pub fn is_temporal(&self) -> bool {
        self.0.contents.temporal
    }

    /// Whether it looks at other places, and so needs a graph.
    pub fn is_spatial(&self) -> bool {
        self.0.contents.spatial
    }

    pub fn is_constant(&self) -> bool {
        let without_length = Contents {
            length: false,
            ..self.0.contents
        };
        without_length == Contents::default()
    }

    pub fn mentions(&self, parameter: usize) -> bool {
        if !self.has_parameter() {
            return false;
        }

        let mut operands = self.operands().into_iter();
        self.kind().parameter() == Some(parameter) || operands.any(|it| it.mentions(parameter))
    }

    pub fn as_part(&self) -> PartOf<'_, K> {
        K::part(self)
    }

    /// The direct operands, in the order of the kind's fields. An interval gives two.
    pub fn operands(&self) -> Vec<PartOf<'_, K>> {
        self.kind().operands()
    }

    /// The direct operands that are terms.
    pub fn terms(&self) -> Vec<&TermOf<K>> {
        self.operands().into_iter().filter_map(Part::term).collect()
    }

    /// The direct operands that are formulas.
    pub fn formulas(&self) -> Vec<&FormulaOf<K>> {
        let operands = self.operands().into_iter();
        operands.filter_map(Part::formula).collect()
    }

    /// Visits this and everything in it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(PartOf<'a, K>)) {
        let mut pending = vec![self.as_part()];
        while let Some(part) = pending.pop() {
            visit(part);
            pending.extend(part.operands().into_iter().rev());
        }
    }

    /// The distinct terms at any depth, this one included, outermost first.
    pub fn find_terms(&self, wanted: impl Fn(&TermOf<K>) -> bool) -> Vec<&TermOf<K>> {
        let mut found = Vec::new();
        self.walk(&mut |part| found.extend(part.term().filter(|term| wanted(term))));
        distinct(found)
    }

    /// The distinct formulas at any depth, this one included, outermost first.
    pub fn find_formulas(&self, wanted: impl Fn(&FormulaOf<K>) -> bool) -> Vec<&FormulaOf<K>> {
        let mut found = Vec::new();
        self.walk(&mut |part| found.extend(part.formula().filter(|formula| wanted(formula))));
        distinct(found)
    }

    /// The same operator, with no label, over changed direct operands.
    pub fn map(
        &self,
        mut terms: impl FnMut(&TermOf<K>) -> TermOf<K>,
        mut formulas: impl FnMut(&FormulaOf<K>) -> FormulaOf<K>,
    ) -> Self {
        Self::new(self.kind().map(&mut terms, &mut formulas), self.span())
    }

    pub fn map_formulas(&self, change: impl FnMut(&FormulaOf<K>) -> FormulaOf<K>) -> Self {
        self.map(Clone::clone, change)
    }
}

impl<K> Node<K> {
    fn count<Other>(&mut self, operand: &Node<Other>) {
        self.size = self.size.saturating_add(operand.size);
        self.depth = self.depth.max(operand.depth + 1);
        self.contents = self.contents.union(operand.contents);
    }
}

fn distinct<T: Eq + Hash>(mut all: Vec<&T>) -> Vec<&T> {
    let mut seen = HashSet::new();
    all.retain(|each| seen.insert(*each));
    all
}

impl<K: NodeKind> PartialEq for Tree<K> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.hash == other.0.hash && self.kind() == other.kind())
    }
}

impl<K: NodeKind> Eq for Tree<K> {}

impl<K> Hash for Tree<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl<T, F> Clone for Part<'_, T, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, F> Copy for Part<'_, T, F> {}

impl<'a, T, F> Part<'a, Tree<T>, Tree<F>>
where
    T: NodeKind<Term = T, Formula = F>,
    F: NodeKind<Term = T, Formula = F>,
{
    pub fn term(self) -> Option<&'a Tree<T>> {
        match self {
            Self::Term(term) => Some(term),
            Self::Formula(_) => None,
        }
    }

    pub fn formula(self) -> Option<&'a Tree<F>> {
        match self {
            Self::Term(_) => None,
            Self::Formula(formula) => Some(formula),
        }
    }

    pub fn operands(self) -> Vec<Self> {
        self.either(Tree::operands, Tree::operands)
    }

    pub fn span(self) -> Span {
        self.either(Tree::span, Tree::span)
    }

    pub fn has_signal(self) -> bool {
        self.either(Tree::has_signal, Tree::has_signal)
    }

    pub fn has_parameter(self) -> bool {
        self.either(Tree::has_parameter, Tree::has_parameter)
    }

    pub fn mentions(self, parameter: usize) -> bool {
        self.either(|it| it.mentions(parameter), |it| it.mentions(parameter))
    }

    /// The index of the parameter that this is.
    pub fn parameter(self) -> Option<usize> {
        self.either(|it| it.kind().parameter(), |it| it.kind().parameter())
    }

    pub(super) fn is_same_node(self, other: Self) -> bool {
        match (self, other) {
            (Self::Term(one), Self::Term(other)) => Arc::ptr_eq(&one.0, &other.0),
            (Self::Formula(one), Self::Formula(other)) => Arc::ptr_eq(&one.0, &other.0),
            _ => false,
        }
    }

    fn either<R>(
        self,
        of_term: impl FnOnce(&'a Tree<T>) -> R,
        of_formula: impl FnOnce(&'a Tree<F>) -> R,
    ) -> R {
        match self {
            Self::Term(term) => of_term(term),
            Self::Formula(formula) => of_formula(formula),
        }
    }
}

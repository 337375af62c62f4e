//! All that a stream computes: the plan of its formula, and the terms below that.

use std::collections::{BTreeSet, HashMap};

use super::cuts::{Beyond, cut_windows};
use super::inputs::{Atom, Operands, initial_inputs};
use super::subject::{Outer, Subject};
use crate::base::diagnostic::Result;
use crate::engine::export::Cells;
use crate::engine::export::sampled::Pipeline;
use crate::engine::operators::Reach;
use crate::engine::plan::{self, Goal, Id, Node, lower_for_stream};
use crate::logic::{Core, CoreFormula, CoreFormulaKind, Direction, Quantifier, Term};

/// What a stream is asked.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// Its robustness then has the right sign and no more, and it has no early verdicts.
    Verdict,
    Robustness,
}

pub struct Graph {
    /// What the verdicts are about: the formula, less an outer `G` or `F`.
    pub subject: CoreFormula,
    /// The signals that `initial` reads, which must have a value from the first row on.
    pub initials: Vec<usize>,
    /// Whether a circuit may take the place of stages. Tests turn it off, to compare the two.
    pub may_fuse: bool,
    pub(super) outer: Option<Outer>,
    pub(super) plan: plan::Graph,
    /// The window that stands in for each of some merges.
    cut_windows: HashMap<Id, Id>,
    /// The subject's node in the plan, and that of its robustness if that travels apart.
    pub(super) body: Id,
    pub(super) robustness: Option<Id>,
    /// The same in the form that early verdicts are read from.
    pub(super) early: Option<Id>,
    /// The nodes that the first two need, in an order in which they can run.
    pub(super) schedule: Vec<Id>,
    pub(super) pipeline: Pipeline,
    pub(super) atoms: Vec<(Atom, Operands)>,
    /// The atom behind each leaf of the plan.
    pub(super) leaves: HashMap<Id, Leaf>,
}

/// An atom and its negation share one ring.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub atom: usize,
    pub is_negated: bool,
}

impl Graph {
    /// `signals` are in the order of a row's values.
    pub fn new(core: &Core, signals: &[Term], cells: Cells, wanted: Wanted) -> Result<Self> {
        let Subject {
            outer,
            body: subject,
        } = Subject::of(core)?;

        let mut plan = plan::Graph::default();
        let body = lower_for_stream(&mut plan, &subject, Goal::Stream);
        let robustness = (wanted == Wanted::Robustness && subject.slopes())
            .then(|| lower_for_stream(&mut plan, &subject, Goal::StreamRobustness));
        let early = (wanted == Wanted::Robustness)
            .then(|| lower_for_stream(&mut plan, &subject, Goal::EarlyVerdict));

        let pipeline = Pipeline::new(core, signals, cells);
        let initials = initial_inputs(subject.as_part()).into_iter();
        let initials = initials.filter_map(|index| pipeline.signal(&core.inputs()[index]));

        let mut graph = Self {
            initials: initials.collect(),
            subject,
            outer,
            cut_windows: cut_windows(&plan),
            plan,
            body,
            robustness,
            early,
            may_fuse: true,
            schedule: Vec::new(),
            pipeline,
            atoms: Vec::new(),
            leaves: HashMap::new(),
        };
        graph.schedule = graph.needed_by([body].into_iter().chain(robustness));
        graph.add_atoms(core);
        Ok(graph)
    }

    /// What is computed for a node of the plan.
    pub(super) fn node(&self, id: Id) -> &Node {
        &self.plan[self.cut_windows.get(&id).copied().unwrap_or(id)]
    }

    pub(super) fn beyond(&self, id: Id) -> Beyond {
        if self.cut_windows.contains_key(&id) {
            Beyond::Witness
        } else {
            Beyond::Nothing
        }
    }

    /// Some nodes and all that they read but for terms, in an order in which they can run.
    pub(super) fn needed_by(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut needed: BTreeSet<Id> = roots.into_iter().collect();
        for id in (0..self.plan.node_count()).rev() {
            if needed.contains(&id) {
                needed.extend(self.node(id).inputs());
            }
        }
        needed.retain(|id| self.plan.as_term(*id).is_none());
        needed.into_iter().collect()
    }

    fn add_atoms(&mut self, core: &Core) {
        let read = self.schedule.iter().flat_map(|id| self.node(*id).inputs());
        let read: BTreeSet<Id> = read.chain(self.robustness).collect();

        // A verdict that the plan has folded away is computed too, since a NaN in it is still an error.
        for id in 0..self.plan.node_count() {
            let (atom, is_negated) = match &self.plan[id] {
                Node::Scan(condition) => without_negations(condition),
                Node::Crossings(line, relation) => {
                    (Atom::Crossings(line.clone(), *relation), false)
                }
                Node::Term(lines) if read.contains(&id) => (Atom::Lines(lines.clone()), false),
                _ => continue,
            };

            let known = self.atoms.iter().position(|(each, _)| *each == atom);
            let place = known.unwrap_or(self.atoms.len());
            if known.is_none() {
                let operands = Operands::new(core, &mut self.pipeline, &atom);
                self.atoms.push((atom, operands));
            }
            let leaf = Leaf {
                atom: place,
                is_negated,
            };
            self.leaves.insert(id, leaf);
        }
    }

    /// Whether it has an outer operator with no interval.
    pub(super) fn is_about_all_time(&self) -> bool {
        self.outer.as_ref().is_some_and(|outer| {
            Reach::Interval(outer.interval.clone(), Direction::Future).is_all_ahead()
        })
    }

    /// That of the outer `G` or `F`, if there is one.
    pub fn quantifier(&self) -> Option<Quantifier> {
        self.outer.as_ref().map(|outer| outer.quantifier)
    }
}

/// The atom under a condition's `not`s, and whether there is an odd number of them.
fn without_negations(mut condition: &CoreFormula) -> (Atom, bool) {
    let mut is_negated = false;
    while let CoreFormulaKind::Not(operand) = condition.kind() {
        condition = operand;
        is_negated = !is_negated;
    }
    (Atom::Condition(condition.clone()), is_negated)
}

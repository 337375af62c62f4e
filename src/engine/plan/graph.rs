//! The nodes of a plan, and the ways to add one that fold what is plain to see.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Index;

use super::node::{Application, Id, Node, Shape};
use crate::engine::operators::{Operator, Reach};
use crate::ir::Sense;
use crate::logic::{CorePart, CoreTerm, CoreTermKind, Function, Part};

/// A kernel looks for the crossing of each pair of its lines, so it takes only a few.
pub const MAX_LINES: usize = 4;

/// Nodes come after their inputs, and no two are equal.
#[derive(Default)]
pub struct Graph {
    entries: Vec<Entry>,
    ids: HashMap<Node, Id>,
    /// What `in_pieces` has made of each node.
    pub(super) in_pieces: HashMap<Id, Id>,
}

struct Entry {
    node: Node,
    arguments: BTreeSet<usize>,
    reads_samples: bool,
    is_boolean: bool,
    /// Whether it is a verdict with no temporal operator.
    is_condition: bool,
    shape: Shape,
}

/// A node that applies `Operator::Merge`.
pub(super) struct Merge {
    pub sense: Sense,
    pub left: Id,
    pub right: Id,
}

/// A node that applies `Operator::Window`.
pub(super) struct Window {
    pub sense: Sense,
    pub reach: Reach,
    pub input: Id,
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.entries[id].node
    }
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    /// The arguments that a node depends on. It is computed again only when one changes.
    pub fn arguments(&self, id: Id) -> &BTreeSet<usize> {
        &self.entries[id].arguments
    }

    pub fn reads_samples(&self, id: Id) -> bool {
        self.entries[id].reads_samples
    }

    /// Whether a node's values are all `±inf`, so that it is likely to have few pieces.
    pub fn is_boolean(&self, id: Id) -> bool {
        self.entries[id].is_boolean
    }

    /// Whether a signal slopes, or for a number, whether one that it comes from does.
    pub fn shape(&self, id: Id) -> Shape {
        self.entries[id].shape
    }

    /// The distinct lines of some nodes, if they are all terms.
    pub fn count_lines(&self, ids: &[Id]) -> Option<usize> {
        let mut lines = HashSet::new();
        for id in ids {
            lines.extend(self.as_term(*id)?.lines());
        }
        Some(lines.len())
    }

    pub fn as_term(&self, id: Id) -> Option<&CoreTerm> {
        match &self[id] {
            Node::Term(term) => Some(term),
            _ => None,
        }
    }

    /// A condition on lines is merged from their verdicts, but counts as one atom as a held one does.
    pub(super) fn as_merge(&self, id: Id) -> Option<Merge> {
        match &self[id] {
            _ if self.entries[id].is_condition => None,
            Node::Apply(Application {
                operator: Operator::Merge(sense),
                inputs,
                ..
            }) => Some(Merge {
                sense: *sense,
                left: inputs[0],
                right: inputs[1],
            }),
            _ => None,
        }
    }

    pub(super) fn as_window(&self, id: Id) -> Option<Window> {
        match &self[id] {
            Node::Apply(Application {
                operator: Operator::Window(sense),
                reach: Some(reach),
                inputs,
            }) => Some(Window {
                sense: *sense,
                reach: reach.clone(),
                input: inputs[0],
            }),
            _ => None,
        }
    }

    /// The nodes that `root` needs, itself included, in an order in which they can be computed.
    /// Terms are left out, since their readers compute them.
    pub fn schedule(&self, root: Id) -> Vec<Id> {
        let mut needed = BTreeSet::from([root]);
        // Inputs come before their readers, so one pass from the back finds them all.
        for id in (0..=root).rev() {
            if needed.contains(&id) {
                needed.extend(self[id].inputs());
            }
        }

        needed.retain(|id| self.as_term(*id).is_none());
        needed.into_iter().collect()
    }

    pub(super) fn add(&mut self, node: Node) -> Id {
        if let Some(id) = self.ids.get(&node) {
            return *id;
        }

        let mut arguments = BTreeSet::new();
        let mut reads_samples = false;
        // Min and max make no new values, so an operator on Boolean signals gives one.
        let mut is_boolean = !matches!(node, Node::Term(_) | Node::Sample(..));
        for input in node.inputs() {
            arguments.extend(self.arguments(input));
            reads_samples |= self.reads_samples(input);
            is_boolean &= self.is_boolean(input);
        }
        for part in node.parts() {
            collect_arguments(part, &mut arguments);
            reads_samples |= part.has_signal();
        }

        let is_condition = self.is_condition(&node);
        let shape = self.shape_of(&node);

        let id = self.entries.len();
        self.ids.insert(node.clone(), id);
        self.entries.push(Entry {
            node,
            arguments,
            reads_samples,
            is_boolean,
            is_condition,
            shape,
        });
        id
    }

    fn is_condition(&self, node: &Node) -> bool {
        match node {
            Node::Scan(_) | Node::Crossings(..) => true,
            Node::Apply(Application {
                operator: Operator::Merge(_),
                inputs,
                ..
            }) => inputs.iter().all(|it| self.entries[*it].is_condition),
            _ => false,
        }
    }

    fn shape_of(&self, node: &Node) -> Shape {
        let slopes = match node {
            Node::Term(term) | Node::Sample(term, _) => term.slopes(),
            _ => node
                .inputs()
                .iter()
                .any(|it| self.shape(*it) == Shape::Linear),
        };
        if slopes { Shape::Linear } else { Shape::Held }
    }

    pub(super) fn constant(&mut self, sense: Sense) -> Id {
        self.add(Node::Constant(sense))
    }

    pub(super) fn apply(&mut self, operator: Operator, reach: Option<Reach>, inputs: &[Id]) -> Id {
        debug_assert_eq!(operator.has_reach(), reach.is_some());
        debug_assert_eq!(operator.arity(), inputs.len());
        self.add(Node::Apply(Application {
            operator,
            reach,
            inputs: inputs.to_vec(),
        }))
    }

    pub(super) fn merge(&mut self, sense: Sense, left: Id, right: Id) -> Id {
        let fused = match (&self[left], &self[right], sense) {
            // A constant either wins everywhere or counts nowhere.
            (Node::Constant(top), ..) => return if *top == sense { left } else { right },
            (_, Node::Constant(top), _) => return if *top == sense { right } else { left },

            _ if self.count_lines(&[left, right]) > Some(MAX_LINES) => {
                return self.apply(Operator::Merge(sense), None, &[left, right]);
            }

            // Two of a kind are read in one loop over the samples.
            (Node::Term(a), Node::Term(b), Sense::Max) => Node::Term(a.binary(Function::Max, b)),
            (Node::Term(a), Node::Term(b), Sense::Min) => Node::Term(a.binary(Function::Min, b)),
            (Node::Scan(a), Node::Scan(b), Sense::Max) => Node::Scan(a.or(b)),
            (Node::Scan(a), Node::Scan(b), Sense::Min) => Node::Scan(a.and(b)),
            _ => return self.apply(Operator::Merge(sense), None, &[left, right]),
        };
        self.add(fused)
    }

    pub(super) fn window(&mut self, sense: Sense, reach: Reach, input: Id) -> Id {
        // An until that starts at 0 leaves several such windows, so folding them matters.
        if reach.is_nothing() {
            self.constant(sense.dual())
        } else if reach.is_now() || self[input] == Node::Constant(sense.dual()) {
            input
        } else {
            self.apply(Operator::Window(sense), Some(reach), &[input])
        }
    }
}

fn collect_arguments(part: CorePart, arguments: &mut BTreeSet<usize>) {
    if let Part::Term(term) = part
        && let CoreTermKind::Parameter(argument) = term.kind()
    {
        arguments.insert(*argument);
    } else if part.has_parameter() {
        for operand in part.operands() {
            collect_arguments(operand, arguments);
        }
    }
}

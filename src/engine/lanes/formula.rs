//! A plan's verdict, with its atoms and windows in the forms that blocks take.

use std::collections::HashMap;

use super::atoms::{Atom, Setting};
use super::terms::Terms;
use super::windows::{Bounds, Window};
use crate::engine::monitor::Question;
use crate::engine::operators::{Operator, Reach};
use crate::engine::plan::{self, Application, Graph, Id, Plan};
use crate::ir::Sense;
use crate::logic::{Core, CoreFormula, CoreFormulaKind, Direction};

/// As in a plan, `Sense::Max` is `or`, `F` or `U`, and `Sense::Min` is the dual.
pub enum Node {
    Atom(usize),
    Constant(Sense),
    Merge(Sense, Id, Id),
    Window(Sense, Window, Id),
    Until(Sense, Direction, Id, Id),
    /// The sense's top at the moments that see time 0.
    Pulse(Sense, Window),
    /// A verdict: the best, over time, of the worse of a signal and a demand.
    Reduce(Sense, Id, Id),
    /// The better of two verdicts.
    Combine(Sense, Id, Id),
}

/// Where the demand for time 0 stops. All that it passes through depends on the bounds outside, and all
/// that it does not on those inside. So either may leave less to do at each probe.
#[derive(Clone, Copy)]
pub enum Demand {
    PushedDown,
    AtTheTop,
}

/// Nodes come after their inputs, and the last is the verdict.
pub struct Formula {
    pub nodes: Vec<Node>,
}

impl Formula {
    pub fn verdict(&self) -> Id {
        self.nodes.len() - 1
    }

    /// The axes that move some window.
    pub fn time_axes(&self) -> Vec<usize> {
        let mut axes = Vec::new();
        for node in &self.nodes {
            if let Node::Window(_, window, _) | Node::Pulse(_, window) = node {
                axes.extend(window.axes());
            }
        }
        axes
    }
}

/// What the formulas of one search have in common.
pub struct Leaves {
    pub terms: Terms,
    pub atoms: Vec<Atom>,
    pub bounds: Bounds,
    /// The number of each condition, or of its negation, among the atoms.
    numbers: HashMap<(CoreFormula, Sense), usize>,
    /// The most values that a bound may have.
    max_values: usize,
}

impl Leaves {
    pub fn new(max_values: usize) -> Self {
        Self {
            terms: Terms::new(),
            atoms: Vec::new(),
            bounds: Bounds::default(),
            numbers: HashMap::new(),
            max_values,
        }
    }

    /// `None` if blocks cannot take some part of it.
    pub fn formula(&mut self, core: &Core, setting: &Setting, demand: Demand) -> Option<Formula> {
        let question = match demand {
            Demand::PushedDown => Question::Verdict,
            Demand::AtTheTop => Question::VerdictOverTime,
        };
        let plan = Plan::new(core, &[question]);
        let mut translation = Translation {
            leaves: self,
            core,
            setting,
            nodes: Vec::new(),
            ids: HashMap::new(),
        };

        let root = plan.answers[0].node;
        match demand {
            Demand::PushedDown => translation.all(&plan.graph, root)?,
            Demand::AtTheTop => translation.at_time_zero(&plan.graph, root)?,
        };
        Some(Formula {
            nodes: translation.nodes,
        })
    }
}

struct Translation<'t> {
    leaves: &'t mut Leaves,
    core: &'t Core,
    setting: &'t Setting<'t>,
    nodes: Vec<Node>,
    /// What each node of the plan has become.
    ids: HashMap<Id, Id>,
}

impl Translation<'_> {
    fn add(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// A node, after all that it needs.
    fn all(&mut self, graph: &Graph, root: Id) -> Option<Id> {
        for id in graph.schedule(root) {
            if !self.ids.contains_key(&id) {
                let own = self.node(graph, id)?;
                self.ids.insert(id, own);
            }
        }
        self.ids.get(&root).copied()
    }

    fn at_time_zero(&mut self, graph: &Graph, id: Id) -> Option<Id> {
        // Any other signal is its own window of no length.
        let mut window = (Sense::Max, &Reach::now(), id);
        if let plan::Node::Apply(Application {
            operator,
            reach,
            inputs,
        }) = &graph[id]
        {
            match (*operator, reach) {
                (Operator::Merge(sense), _) => {
                    let left = self.at_time_zero(graph, inputs[0])?;
                    let right = self.at_time_zero(graph, inputs[1])?;
                    return Some(self.add(Node::Combine(sense, left, right)));
                }
                (Operator::Window(sense), Some(reach @ Reach::Interval(..))) => {
                    window = (sense, reach, inputs[0])
                }
                _ => {}
            }
        }

        let (sense, reach, input) = window;
        let input = self.all(graph, input)?;
        let demand = if reach.is_all_ahead() {
            Node::Constant(sense)
        } else {
            Node::Pulse(sense, self.window(&reach.reversed()?)?)
        };
        let demand = self.add(demand);
        Some(self.add(Node::Reduce(sense, input, demand)))
    }

    fn node(&mut self, graph: &Graph, id: Id) -> Option<Id> {
        let inputs = graph[id].inputs();
        let inputs = inputs.iter().map(|input| self.ids.get(input).copied());
        let inputs: Vec<Id> = inputs.collect::<Option<_>>()?;

        let node = match &graph[id] {
            plan::Node::Scan(condition) => return self.condition(condition, Sense::Max),
            plan::Node::Constant(sense) => Node::Constant(*sense),
            plan::Node::Apply(application) => match application.operator {
                Operator::Merge(sense) => Node::Merge(sense, inputs[0], inputs[1]),
                Operator::Window(sense) => {
                    Node::Window(sense, self.window(application.reach.as_ref()?)?, inputs[0])
                }
                Operator::Until(sense, direction) => {
                    Node::Until(sense, direction, inputs[0], inputs[1])
                }
            },
            plan::Node::Pulse(sense, reach) => Node::Pulse(*sense, self.window(reach)?),
            plan::Node::Reduce { sense, .. } => Node::Reduce(*sense, inputs[0], inputs[1]),
            plan::Node::Combine(sense, ..) => Node::Combine(*sense, inputs[0], inputs[1]),
            _ => return None,
        };
        Some(self.add(node))
    }

    fn window(&mut self, reach: &Reach) -> Option<Window> {
        let Leaves {
            bounds, max_values, ..
        } = self.leaves;
        bounds.window(reach, self.core, self.setting.axes, *max_values)
    }

    /// `or` is `Sense::Max` for the condition itself. `Sense::Min` asks for its negation.
    fn condition(&mut self, condition: &CoreFormula, or: Sense) -> Option<Id> {
        // Each comparison with a parameter has ranks of its own.
        let (sense, left, right) = match condition.kind() {
            CoreFormulaKind::Not(operand) => return self.condition(operand, or.dual()),
            CoreFormulaKind::And(left, right) if condition.has_parameter() => {
                (or.dual(), left, right)
            }
            CoreFormulaKind::Or(left, right) if condition.has_parameter() => (or, left, right),
            _ => return self.atom(condition, or),
        };

        let left = self.condition(left, or)?;
        let right = self.condition(right, or)?;
        Some(self.add(Node::Merge(sense, left, right)))
    }

    fn atom(&mut self, condition: &CoreFormula, or: Sense) -> Option<Id> {
        let Leaves {
            terms,
            atoms,
            numbers,
            ..
        } = self.leaves;

        let key = (condition.clone(), or);
        if !numbers.contains_key(&key) {
            atoms.push(Atom::new(terms, self.setting, condition, or == Sense::Min)?);
            numbers.insert(key.clone(), atoms.len() - 1);
        }
        let atom = Node::Atom(numbers[&key]);
        Some(self.add(atom))
    }
}

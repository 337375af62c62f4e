//! The plan that answers some questions about a whole trace.

use std::collections::BTreeSet;

use super::graph::Graph;
use super::lowering::{Goal, lower};
use super::node::{Id, Shape, Solved};
use super::passes::Pass;
use super::solving::solve;
use crate::engine::monitor::{Question, Request};
use crate::logic::Core;

/// The answers share one graph, so what two have in common is computed once.
pub struct Plan {
    pub graph: Graph,
    /// In the order of the questions. A limit that cannot be solved for is left out.
    pub answers: Vec<Answer>,
}

#[derive(Clone, Copy)]
pub struct Answer {
    /// Which of the plan's cores it is about.
    pub core: usize,
    pub question: Question,
    /// A number, or a signal if the question is over time.
    pub node: Id,
    pub shape: Shape,
    /// How to read the number, if the question is a limit.
    pub solved: Option<Solved>,
}

impl Plan {
    pub fn new(core: &Core, questions: &[Question]) -> Self {
        Self::of_all(&[Request { core, questions }])
    }

    /// One plan for several cores, which have the same inputs and arguments.
    pub fn of_all(requests: &[Request]) -> Self {
        let mut graph = Graph::default();
        let mut answers = Vec::new();
        for (index, request) in requests.iter().enumerate() {
            for question in request.questions {
                answers.extend(answer(&mut graph, index, request.core, *question));
            }
        }
        Self { graph, answers }
    }

    /// The nodes that some answer needs. The graph also has those that a pass tried and left.
    pub fn used_nodes(&self) -> BTreeSet<Id> {
        let answers = self.answers.iter();
        answers
            .flat_map(|it| self.graph.schedule(it.node))
            .collect()
    }
}

fn answer(graph: &mut Graph, index: usize, core: &Core, question: Question) -> Option<Answer> {
    let goal = match question {
        Question::Verdict | Question::VerdictOverTime => Goal::Verdict,
        Question::Robustness | Question::RobustnessOverTime => Goal::Robustness,
        Question::Limit(_) if !Pass::Solving.is_on() => return None,
        Question::Limit(parameter) => {
            let (node, solved) = solve(graph, core, parameter)?;
            return Some(Answer {
                core: index,
                question,
                node,
                shape: graph.shape(node),
                solved: Some(solved),
            });
        }
    };

    let signal = lower(graph, core.formula(), goal)?.signal;
    // Every moment is in demand over time, so there is nothing to push down.
    let node = if question.is_over_time() {
        graph.in_pieces(signal)
    } else {
        graph.at_time_zero(signal)
    };
    Some(Answer {
        core: index,
        question,
        node,
        shape: graph.shape(node),
        solved: None,
    })
}

//! A plan as text, for `:ir`.

use super::answers::Plan;
use super::graph::Graph;
use super::node::{GapWidth, Id, Node, Shape, Thinning};
use crate::engine::monitor::Question;
use crate::engine::operators::Reach;
use crate::logic::{CoreTerm, Leaf};

impl Plan {
    /// `name` spells the inputs and the arguments.
    pub fn listing(&self, name: &impl Fn(Leaf) -> String) -> String {
        let mut text = String::new();
        for id in self.used_nodes() {
            let shape = match self.graph.shape(id) {
                Shape::Held => "",
                Shape::Linear => ", on lines",
            };
            text += &format!("%{id} = {}{shape}\n", describe(&self.graph, id, name));
        }

        for answer in &self.answers {
            let subject = match answer.question {
                Question::Verdict | Question::VerdictOverTime => "verdict".into(),
                Question::Robustness | Question::RobustnessOverTime => "robustness".into(),
                Question::Limit(parameter) => {
                    format!("limit of {}", name(Leaf::Parameter(parameter)))
                }
            };
            text += &format!("the {subject} is %{}\n", answer.node);
        }
        text
    }
}

fn describe(graph: &Graph, id: Id, name: &impl Fn(Leaf) -> String) -> String {
    let node = &graph[id];
    let reach = node.reach().map(|reach| reach.describe(name));
    let reach = reach.unwrap_or_default();

    // A term has no line of its own, so it is spelled out where it is read.
    let mut inputs = Vec::new();
    for input in node.inputs() {
        inputs.push(match graph.as_term(input) {
            Some(term) => term.source(name),
            None => format!("%{input}"),
        });
    }

    match node {
        Node::Term(term) | Node::Sample(term, None) => format!("sample {}", term.source(name)),
        Node::Sample(term, Some(Thinning { sense, .. })) => {
            let term = term.source(name);
            format!("sample {term}, thinned for {sense:?} {reach}")
        }
        Node::Scan(condition) => format!("scan {}", condition.source(name)),
        Node::Crossings(margin, relation) => {
            let zero = CoreTerm::number(0.0, margin.span());
            let comparison = margin.compare(*relation, &zero);
            format!("scan {} between rows", comparison.source(name))
        }
        Node::Constant(sense) => format!("constant {}", sense.top()),
        Node::Pulse(sense, _) => format!("{} where {reach} sees time 0", sense.top()),
        Node::Apply(application) => application.operator.describe(&reach, &inputs),
        Node::Trailing(_) | Node::Negation(_) => {
            unreachable!("a plan of answers is for whole traces")
        }

        Node::Reduce { sense, demand, .. } => {
            format!("reduce {sense:?} of {} under demand %{demand}", inputs[0])
        }
        Node::Gap {
            gap,
            source,
            target,
        } => {
            let width = match gap.width {
                GapWidth::Narrowest => "narrowest",
                GapWidth::Widest | GapWidth::WidestOrCut => "widest",
            };
            let way = Reach::way(gap.direction);
            format!("{width} gap {way} from %{target} to %{source}")
        }
        Node::Combine(sense, left, right) => format!("combine {sense:?} of %{left} and %{right}"),
    }
}

//! A plan as text, for `:ir`.

use std::collections::BTreeSet;

use super::plan::{Id, Node, Plan, Reach};
use crate::engine::monitor::Question;
use crate::logic::{Direction, Op, Sort};

impl Plan {
    pub fn listing(&self, name: &impl Fn(&Op) -> String) -> String {
        let operand = |id: &Id| {
            self.term(*id)
                .map_or_else(|| format!("%{id}"), |term| term.source(name))
        };
        let way = |direction: &Direction| {
            if *direction == Direction::Future {
                "ahead"
            } else {
                "back"
            }
        };
        let reach = |reach: &Reach| match reach {
            Reach::Interval {
                low,
                high,
                open,
                direction,
            } => {
                format!(
                    "{} {}",
                    open.around(low.source(name), high.source(name)),
                    way(direction)
                )
            }
            Reach::Adjacent(direction) => format!("just {}", way(direction)),
        };
        let line = |id: Id| {
            let text = match &self.nodes[id] {
                Node::Term(term) | Node::Sample(term, None) => {
                    format!("sample {}", term.source(name))
                }
                Node::Sample(term, Some((sense, seen))) => {
                    format!(
                        "sample {}, thinned for {sense:?} {}",
                        term.source(name),
                        reach(seen)
                    )
                }
                Node::Constant(sense) => format!("constant {}", sense.top()),
                Node::Pulse(sense, seen) => {
                    format!("{} where {} sees time 0", sense.top(), reach(seen))
                }
                Node::Scan(condition) => format!("scan {}", condition.source(name)),
                Node::Window(sense, seen, input) => {
                    format!("window {sense:?} {} of %{input}", reach(seen))
                }
                Node::Merge(sense, a, b) => format!("merge {sense:?} of %{a} and %{b}"),
                Node::Until(sense, direction, p, q) => format!(
                    "until {sense:?} {} from {} to {}",
                    way(direction),
                    operand(p),
                    operand(q)
                ),
                Node::Reduce {
                    sense,
                    input,
                    demand,
                } => {
                    format!(
                        "reduce {sense:?} of {} under demand %{demand}",
                        operand(input)
                    )
                }
                Node::Gap {
                    direction,
                    widest,
                    source,
                    target,
                    ..
                } => {
                    let which = if *widest { "widest" } else { "narrowest" };
                    format!("{which} gap {} from %{target} to %{source}", way(direction))
                }
                Node::Combine(sense, a, b) => format!("combine {sense:?} of %{a} and %{b}"),
            };
            format!("%{id} = {text}\n")
        };
        let used: BTreeSet<Id> = self
            .answers
            .iter()
            .flat_map(|(_, id, _)| self.schedule(*id))
            .collect();
        let answers = self.answers.iter().map(|(question, id, _)| match question {
            Question::Limit(parameter) => format!(
                "the limit of {} is %{id}\n",
                name(&Op::Parameter(*parameter, Sort::Number))
            ),
            Question::Verdict | Question::VerdictOverTime => format!("the verdict is %{id}\n"),
            Question::Robustness | Question::RobustnessOverTime => {
                format!("the robustness is %{id}\n")
            }
        });
        used.into_iter().map(line).chain(answers).collect()
    }
}

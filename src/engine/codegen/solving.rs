//! Finds a parameter's limit in one pass, where the formula's shape allows it.

use super::lowering::lower;
use super::plan::{Id, Node, Plan, Reach, Sense, Solved};
use crate::engine::monitor::Question;
use crate::logic::{Core, Direction, Expr, Openness};

impl Plan {
    pub(super) fn limit(&mut self, core: &Core, parameter: usize) -> Option<(Id, Solved)> {
        if core.bounds.iter().any(|bound| bound.mentions(parameter)) {
            return None;
        }
        if let Some((signal, Some(solved))) = lower(self, core, Question::Limit(parameter)) {
            return Some((self.at_time_zero(signal), solved));
        }
        let (signal, _) = lower(self, core, Question::Verdict)?;
        let verdict = self.at_time_zero(signal);
        self.width(verdict, parameter)
            .map(|(gap, exact)| (gap, Solved::Reach { exact }))
    }

    /// A time that only says how far one window reaches is the width of a gap: the narrowest if the
    /// window need succeed only somewhere, and the widest if it must wherever it is demanded.
    fn width(&mut self, verdict: Id, parameter: usize) -> Option<(Id, bool)> {
        let (sense, input, demand) = match self.nodes[verdict] {
            // The other part may decide the verdict by itself, so this one can only propose.
            Node::Combine(_, a, b) => {
                let (gap, _) = self
                    .width(a, parameter)
                    .or_else(|| self.width(b, parameter))?;
                return Some((gap, false));
            }
            Node::Reduce {
                sense,
                input,
                demand,
            } => (sense, input, demand),
            _ => return None,
        };
        let widest = self.arguments[input].contains(&parameter);
        let (window, target) = if widest {
            (input, demand)
        } else {
            (demand, input)
        };
        let (reach, source) = match self.nodes[window].clone() {
            Node::Window(inner, reach, source) if inner == sense.flipped_if(widest) => {
                (reach, source)
            }
            Node::Pulse(inner, reach) if inner == sense && !widest => {
                (reach, self.add(Node::Pulse(sense, Reach::now())))
            }
            _ => return None,
        };
        let Reach::Interval {
            low,
            high,
            open,
            direction,
        } = reach
        else {
            return None;
        };

        // A window that is cut has met its demand too, so the end of the trace is one more source.
        let uncut = widest
            .then(|| self.without_cut(target, sense, &high))
            .flatten();
        let or_cut = uncut.is_some() && direction == Direction::Future;
        let target = uncut.filter(|_| or_cut).unwrap_or(target);

        let elsewhere = [source, target]
            .iter()
            .any(|id| self.arguments[*id].contains(&parameter));
        if low.literal() != Some(0.0) || !high.mentions(parameter) || elsewhere {
            return None;
        }
        let gap = self.add(Node::Gap {
            sense,
            direction,
            widest,
            or_cut,
            source,
            target,
        });
        Some((gap, open == Openness::default()))
    }

    /// What a demand would be, had it not been lifted wherever a window of some length is cut.
    fn without_cut(&mut self, demand: Id, sense: Sense, length: &Expr) -> Option<Id> {
        let cut = self.cut(sense.dual(), length);
        match self.nodes[demand] {
            _ if demand == cut => Some(self.add(Node::Constant(sense))),
            Node::Merge(inner, rest, last) if inner == sense.dual() && last == cut => Some(rest),
            _ => None,
        }
    }
}

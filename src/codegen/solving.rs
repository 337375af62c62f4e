//! Finds a parameter's limit in one pass, where the formula's shape allows it.

use super::lowering::lower;
use super::plan::{Id, Node, Plan, Reach, Solved};
use crate::logic::{Core, Openness};
use crate::monitor::Question;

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
        self.width(verdict, parameter).map(|(gap, exact)| (gap, Solved::Reach { exact }))
    }

    /// A time that only says how far one window reaches is the width of a gap: the narrowest if the
    /// window need succeed only somewhere, and the widest if it must wherever it is demanded.
    fn width(&mut self, verdict: Id, parameter: usize) -> Option<(Id, bool)> {
        let (sense, input, demand) = match self.nodes[verdict] {
            // The other part may decide the verdict by itself, so this one can only propose.
            Node::Combine(_, a, b) => {
                let (gap, _) = self.width(a, parameter).or_else(|| self.width(b, parameter))?;
                return Some((gap, false));
            }
            Node::Reduce { sense, input, demand } => (sense, input, demand),
            _ => return None,
        };
        let widest = self.arguments[input].contains(&parameter);
        let (window, target) = if widest { (input, demand) } else { (demand, input) };
        let (reach, source) = match self.nodes[window].clone() {
            Node::Window(inner, reach, source) if inner == sense.flipped_if(widest) => {
                (reach, source)
            }
            Node::Pulse(inner, reach) if inner == sense && !widest => {
                (reach, self.add(Node::Pulse(sense, Reach::now())))
            }
            _ => return None,
        };
        let Reach::Interval { low, high, open, direction } = reach else { return None };
        let elsewhere = [source, target].iter().any(|id| self.arguments[*id].contains(&parameter));
        (low.literal() == Some(0.0) && high.mentions(parameter) && !elsewhere).then(|| {
            (
                self.add(Node::Gap { sense, direction, widest, source, target }),
                open == Openness::default(),
            )
        })
    }
}

//! Formulas that name clusters, and how well they do.

mod fit;
mod hyperbox;

pub use fit::Fitter;
pub use hyperbox::Hyperbox;

use crate::base::diagnostic::Span;
use crate::engine::search::Space;
use crate::logic::{Expr, Op};

/// One template at one point of its grid, plain or negated.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub space: usize,
    pub point: Vec<usize>,
    pub negated: bool,
    /// Whether it stands inside `whole`.
    pub is_whole: bool,
}

/// A conjunction of instances, or a disjunction of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    pub instances: Vec<Instance>,
    pub disjunctive: bool,
}

impl Description {
    pub fn all_of(instances: Vec<Instance>) -> Self {
        Self {
            instances,
            disjunctive: false,
        }
    }

    pub fn negation(mut self) -> Self {
        self.instances
            .iter_mut()
            .for_each(|instance| instance.negated ^= true);
        Self {
            disjunctive: !self.disjunctive && self.instances.len() != 1,
            ..self
        }
    }

    /// Source text that gives `formula` when pasted into the script.
    pub fn text(&self, spaces: &[Space]) -> String {
        let text = |instance: &Instance| {
            let call = spaces[instance.space].call(&instance.point);
            let call = if instance.is_whole {
                format!("whole({call})")
            } else {
                call
            };
            if instance.negated {
                format!("not {call}")
            } else {
                call
            }
        };
        let texts: Vec<String> = self.instances.iter().map(text).collect();
        if texts.is_empty() {
            (!self.disjunctive).to_string()
        } else {
            texts.join(if self.disjunctive { " or " } else { " and " })
        }
    }

    pub fn formula(&self, spaces: &[Space]) -> Expr {
        let formula = |instance: &Instance| {
            let space = &spaces[instance.space];
            let plain = space.template.instance(&space.values(&instance.point));
            let plain = if instance.is_whole {
                plain.under(Op::Whole)
            } else {
                plain
            };
            if instance.negated {
                plain.under(Op::Not)
            } else {
                plain
            }
        };
        let joined =
            self.instances.iter().map(formula).reduce(|all, next| {
                all.join(if self.disjunctive { Op::Or } else { Op::And }, &next)
            });
        joined.unwrap_or_else(|| Expr::leaf(Op::Truth(!self.disjunctive), Span::default()))
    }
}

/// How the traces that a description accepts compare with a cluster's members.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Scores {
    pub precision: f64,
    pub recall: f64,
    pub accuracy: f64,
}

impl Scores {
    /// From (accepted, is a member) for each trace. A share of nothing is 0.
    pub fn measure(outcomes: impl IntoIterator<Item = (bool, bool)>) -> Self {
        let (mut all, mut accepted, mut members, mut found) = (0u64, 0u64, 0u64, 0u64);
        for (is_accepted, is_member) in outcomes {
            all += 1;
            accepted += u64::from(is_accepted);
            members += u64::from(is_member);
            found += u64::from(is_accepted & is_member);
        }
        let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        Self {
            precision: share(found, accepted),
            recall: share(found, members),
            accuracy: share(all + 2 * found - accepted - members, all),
        }
    }

    pub fn f1(self) -> f64 {
        2.0 * self.precision * self.recall / (self.precision + self.recall).max(f64::MIN_POSITIVE)
    }
}

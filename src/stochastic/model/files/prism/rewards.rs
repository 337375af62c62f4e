//! PRISM's blocks of rewards, as terms over the state.
//!
//! A reward for each firing has the same expectation as that reward times the reaction's rate, earned
//! all the time. So a run needs no counter, and its total is the less noisy.
//!
//! ```text
//! busy : 3;              in a state: if(busy, 3, 0)
//! [go] true : 5;         over time:  if(busy, 3, 0) + 5 × (the sum of the rates of `go`)
//! ```

use super::syntax::{Earned, RewardBlock, RewardItem};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CoreTerm, Function};
use crate::stochastic::model::files::lowering::Lowering;
use crate::stochastic::model::limits::too_large;
use crate::stochastic::model::network::Reward;
use crate::stochastic::model::reaction::Reaction;

/// A block whose expressions have been read, before the reactions are known.
pub struct Block<'a> {
    name: String,
    items: Vec<(&'a RewardItem<'a>, CoreTerm)>,
    span: Span,
}

impl<'a> Block<'a> {
    /// A block with no name goes by its place, from 1.
    pub fn read(
        block: &'a RewardBlock<'a>,
        index: usize,
        lowering: &mut Lowering<'a>,
    ) -> Result<Self> {
        let mut items = Vec::new();
        for item in &block.items {
            items.push((item, value(item, lowering)?));
        }

        let name = block.name.map(|name| name.text.trim_matches('"').into());
        Ok(Self {
            name: name.unwrap_or_else(|| (index + 1).to_string()),
            items,
            span: block.span,
        })
    }

    pub fn finish(&self, reactions: &[Reaction]) -> Reward {
        let in_state = self
            .items
            .iter()
            .filter(|(item, _)| matches!(item.earned, Earned::InState));
        let in_state: Vec<CoreTerm> = in_state.map(|(_, value)| value.clone()).collect();

        Reward {
            name: self.name.clone(),
            in_state: self.checked(sum(&in_state, self.span)),
            over_time: self.over_time(reactions),
        }
    }

    fn over_time(&self, reactions: &[Reaction]) -> Result<CoreTerm> {
        let zero = CoreTerm::number(0.0, self.span);
        let mut parts = Vec::new();
        for (item, value) in &self.items {
            let prefix = match item.earned {
                Earned::InState => {
                    parts.push(value.clone());
                    continue;
                }
                Earned::OnAction(Some(action)) => format!("[{}]", action.text),
                Earned::OnAction(None) => "[]".into(),
            };

            let earning = reactions.iter().filter(|it| it.name.starts_with(&prefix));
            let earning: Vec<&Reaction> = earning.collect();
            if let Earned::OnAction(Some(action)) = item.earned
                && earning.is_empty()
            {
                let message = format!("no command has the action `{}`", action.text);
                return Err(Diagnostic::error(action.span, message));
            }

            // Where the guard fails, the reward may have no value.
            for reaction in earning {
                let flow = reaction.rate.binary(Function::Multiply, value);
                parts.push(CoreTerm::choice(&reaction.guard, &flow, &zero));
            }
        }
        self.checked(sum(&parts, self.span))
    }

    fn checked(&self, term: CoreTerm) -> Result<CoreTerm> {
        if term.is_too_large() {
            return Err(too_large(self.span));
        }
        Ok(term.at(self.span))
    }
}

/// It is 0 where its guard fails, and NaN where one of its expressions does.
fn value<'a>(item: &RewardItem<'a>, lowering: &mut Lowering<'a>) -> Result<CoreTerm> {
    let guard = lowering.condition(&item.guard)?;
    let of_guard = lowering.take_failures();
    let mut value = lowering.number(&item.value)?;

    for failure in lowering.take_failures() {
        value = failure.as_nan_in(&value);
    }
    value = CoreTerm::choice(&guard, &value, &CoreTerm::number(0.0, value.span()));
    for failure in of_guard {
        value = failure.as_nan_in(&value);
    }
    Ok(value)
}

/// Halving keeps the nesting of a long sum within the limit.
fn sum(terms: &[CoreTerm], span: Span) -> CoreTerm {
    match terms {
        [] => CoreTerm::number(0.0, span),
        [only] => only.clone(),
        _ => {
            let (first, second) = terms.split_at(terms.len() / 2);
            sum(first, span).binary(Function::Add, &sum(second, span))
        }
    }
}

//! The whole formula's answer, on the verdicts so far.

use super::intake::Event;
use super::key;
use super::position::NEVER;
use super::state::State;
use crate::engine::export::abi::UpdateFields;
use crate::ir::Int;
use crate::logic::Quantifier;

/// What one call has come to.
pub struct Outcome<'a> {
    /// The verdicts that it has written.
    pub count: Int<'a>,
    /// The new `Header::least`.
    pub least: Int<'a>,
    /// How far the subject is settled.
    pub settled: Int<'a>,
}

impl State<'_> {
    /// `F p` is `not G not p`, so only a least key need be kept. This is its own inverse.
    pub fn as_under_always<'a>(&self, key: Int<'a>) -> Int<'a> {
        key::negated_if(key, self.graph.quantifier() == Some(Quantifier::Exists))
    }

    pub fn fill_update<'a>(
        &self,
        state: Int<'a>,
        update: Int<'a>,
        outcome: Outcome<'a>,
        event: Event,
    ) {
        let Outcome {
            count,
            least,
            settled,
        } = outcome;
        let header = self.header;

        // One failure decides a `G`. So does the end of its interval, or an interval that is empty.
        let decided = match event {
            Event::Row(_) if self.graph.is_about_all_time() => least.lt(0),
            Event::Row(_) => {
                let is_over = settled.ge(state.load_fixed(header.to));
                least.lt(0) | is_over | state.load_fixed(header.from).ge(NEVER)
            }
            Event::End => least.eq(least),
        };

        let answer = self.as_under_always(least);
        let fields = UpdateFields {
            verdicts: state + state.load_fixed(header.verdicts),
            count,
            robustness: key::robustness(answer),
            holds: key::holds(answer),
            decided,
        };
        fields.store(update);
    }
}

//! Finds the windows that the end of the trace makes succeed, so that each can be one node.
//!
//! The plan has `F[a, b] p or cut(b)` as two windows and a merge. But a cut matters only at the end, and
//! there it does just what a witness beyond the end would.

use std::collections::HashMap;

use crate::engine::operators::{Operator, Reach};
use crate::engine::plan::{Application, Graph, Id, Node};
use crate::ir::Sense;
use crate::logic::{CoreTerm, Direction, Interval, Openness};

/// What a window finds after the end of the trace.
#[derive(Clone, Copy, PartialEq)]
pub enum Beyond {
    Nothing,
    Witness,
}

impl Beyond {
    /// The sense whose top that is, for a window of some sense.
    pub fn top_of(self, sense: Sense) -> Sense {
        match self {
            Self::Nothing => sense.dual(),
            Self::Witness => sense,
        }
    }
}

/// Gives the window of each such merge.
pub fn cut_windows(plan: &Graph) -> HashMap<Id, Id> {
    let ids = 0..plan.node_count();
    ids.filter_map(|id| Some((id, cut_window(plan, id)?)))
        .collect()
}

fn cut_window(plan: &Graph, id: Id) -> Option<Id> {
    let Node::Apply(Application {
        operator: Operator::Merge(sense),
        inputs,
        ..
    }) = &plan[id]
    else {
        return None;
    };
    let (interval, _) = window_ahead(plan, inputs[0], *sense)?;

    // An empty window would miss the witness, unless its bound is negative and so is never cut.
    let bounds = interval.low.literal().zip(interval.high.literal());
    let is_in_order =
        interval.low.literal() == Some(0.0) || bounds.is_some_and(|(low, high)| low <= high);
    let is_plain = is_in_order && interval.open == Openness::default();
    (is_plain && is_cut(plan, inputs[1], *sense, &interval.high)).then_some(inputs[0])
}

/// Whether a node is at a sense's top just where a length passes the end, as `plan::cut` writes that.
fn is_cut(plan: &Graph, id: Id, sense: Sense, length: &CoreTerm) -> bool {
    if let Node::Negation(input) = plan[id] {
        return is_cut(plan, input, sense.dual(), length);
    }
    window_ahead(plan, id, sense.dual()).is_some_and(|(interval, input)| {
        let reach = Reach::Interval(interval.clone(), Direction::Future);
        reach == Reach::to_cut(length) && plan[input] == Node::Constant(sense.dual())
    })
}

/// The interval and the input of a node, if it is a window on the future with this sense.
fn window_ahead(plan: &Graph, id: Id, sense: Sense) -> Option<(&Interval<CoreTerm>, Id)> {
    match &plan[id] {
        Node::Apply(Application {
            operator,
            reach: Some(Reach::Interval(interval, Direction::Future)),
            inputs,
        }) if *operator == Operator::Window(sense) => Some((interval, inputs[0])),
        _ => None,
    }
}

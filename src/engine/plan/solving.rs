//! Finds a parameter's limit in one pass, where the formula's shape allows it.
//!
//! If the parameter is only a threshold, `lowering` gives a signal whose value is the limit. If it
//! only says how far one window reaches, the limit is the width of a gap between two Boolean signals:
//! the narrowest if the window need succeed once, and the widest if it must wherever it is demanded.
//!
//! ```text
//! time        0  1  2  3  4  5  6  7  8
//! request     x  .  .  .  x  .  .  .  .
//! reply       .  x  .  .  .  .  .  x  .
//!
//! F (request and F[0, tau] reply)     the narrowest gap ahead: tau = 1
//! G (request ->  F[0, tau] reply)     the widest gap ahead:    tau = 3
//! ```

use super::graph::{Graph, Window};
use super::lowering::{Goal, cut, lower};
use super::node::{Gap, GapWidth, Id, Node, Solved};
use crate::engine::monitor::Precision;
use crate::engine::operators::Reach;
use crate::ir::Sense;
use crate::logic::{Core, CoreTerm, Direction, Openness};

/// The node that gives a parameter's limit, and how to read it.
pub fn solve(graph: &mut Graph, core: &Core, parameter: usize) -> Option<(Id, Solved)> {
    // A computed bound is an argument of its own, so the plan cannot see what it depends on.
    if core.bounds().iter().any(|bound| bound.mentions(parameter)) {
        return None;
    }

    if let Some(threshold) = lower(graph, core.formula(), Goal::Threshold(parameter))
        && let Some(solved) = threshold.solved
    {
        return Some((graph.at_time_zero(threshold.signal), solved));
    }

    let signal = lower(graph, core.formula(), Goal::Verdict)?.signal;
    let verdict = graph.at_time_zero(signal);
    solve_width(graph, verdict, parameter)
}

fn solve_width(graph: &mut Graph, verdict: Id, parameter: usize) -> Option<(Id, Solved)> {
    let (sense, input, demand) = match graph[verdict] {
        Node::Reduce {
            sense,
            input,
            demand,
        } => (sense, input, demand),
        // The other part may decide the verdict by itself, so this one can only propose.
        Node::Combine(_, left, right) => {
            let (gap, _) = solve_width(graph, left, parameter)
                .or_else(|| solve_width(graph, right, parameter))?;
            return Some((
                gap,
                Solved::Reach {
                    precision: Precision::Guess,
                },
            ));
        }
        _ => return None,
    };

    // A window that need succeed only once has let the demand through, and is now part of it.
    let (mut width, window, mut target) = if graph.arguments(input).contains(&parameter) {
        let window = graph.as_window(input).filter(|it| it.sense != sense)?;
        (GapWidth::Widest, window, demand)
    } else {
        let window = demand_as_window(graph, demand).filter(|it| it.sense == sense)?;
        (GapWidth::Narrowest, window, input)
    };
    let interval = window.reach.interval()?;
    let direction = window.reach.direction();

    // A window that is cut has met its demand too, so the end of the trace is one more source.
    if width == GapWidth::Widest
        && direction == Direction::Future
        && let Some(uncut) = without_cut(graph, target, sense, &interval.high)
    {
        width = GapWidth::WidestOrCut;
        target = uncut;
    }

    // The gap is measured once, so only its far end may move with the parameter.
    let source = window.input;
    let is_used_elsewhere = [source, target]
        .iter()
        .any(|id| graph.arguments(*id).contains(&parameter));
    if is_used_elsewhere || interval.low.literal() != Some(0.0) {
        return None;
    }
    if !interval.high.mentions(parameter) {
        return None;
    }

    let gap = Gap {
        sense,
        direction,
        width,
    };
    let node = graph.add(Node::Gap {
        gap,
        source,
        target,
    });
    // An open end may need one more tick than the gap, which a probe will tell.
    let precision = if interval.open == Openness::default() {
        Precision::Exact
    } else {
        Precision::Guess
    };
    Some((node, Solved::Reach { precision }))
}

/// A pulse is a window over the instant at time 0.
fn demand_as_window(graph: &mut Graph, demand: Id) -> Option<Window> {
    match graph[demand].clone() {
        Node::Pulse(sense, reach) => Some(Window {
            sense,
            reach,
            input: graph.add(Node::Pulse(sense, Reach::now())),
        }),
        _ => graph.as_window(demand),
    }
}

/// What a demand would be, had it not been lifted wherever a window of some length is cut.
fn without_cut(graph: &mut Graph, demand: Id, sense: Sense, length: &CoreTerm) -> Option<Id> {
    let uncut = cut(graph, sense.dual(), length, Goal::Verdict);
    if demand == uncut {
        return Some(graph.constant(sense));
    }

    let merge = graph.as_merge(demand)?;
    (merge.sense == sense.dual() && merge.right == uncut).then_some(merge.left)
}

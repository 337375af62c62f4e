//! One function of series that may be linear.
//!
//! It is computed at its operands' rows, and joined. That is exact for sums and constant multiples,
//! and for `abs`, `min` and `max` once a row is added wherever they turn:
//!
//! ```text
//! t         0   1   4
//! x        -1       3
//! abs(x)    1   0   3
//! ```

use super::gaps::{edges, joined};
use super::linear::{Breakpoint, Stretch};
use super::series::{Series, Shape, union};
use crate::logic::Function;

pub fn unary<'a>(function: Function, operand: Series<'a>, end: i64) -> Series<'a> {
    // `abs` turns where its operand meets 0, and no function of one operand reads the second.
    binary(function, operand, Series::constant(0.0), end)
}

/// `end` is the last tick of the trace.
pub fn binary<'a>(function: Function, left: Series<'a>, right: Series<'a>, end: i64) -> Series<'a> {
    let gaps = joined([&left.gaps[..], &right.gaps[..]].concat(), end);
    let is_linear = left.is_linear() || right.is_linear();
    let mut ticks = union(left.ticks.clone(), right.ticks.clone());
    if is_linear {
        // No line may lead from a value that is known to one that is not.
        ticks = union(ticks, edges(&gaps).into());
    }
    let left = left.aligned_to(&ticks).on(&ticks);
    let right = right.aligned_to(&ticks).on(&ticks);

    let values = zipped(function, &left.values, &right.values);
    if !is_linear {
        return Series {
            gaps,
            ..Series::held(ticks, values)
        };
    }

    let approached = zipped(function, left.approached(), right.approached());
    let mut turns = Vec::new();
    if matches!(function, Function::Abs | Function::Min | Function::Max) {
        let pairs = left.stretches().zip(right.stretches());
        turns.extend(pairs.filter_map(|(left, right)| meeting(left, right)));
    }

    let at_rows = Series {
        ticks,
        shape: Shape::linear(&values, approached),
        values: values.into(),
        gaps,
    };
    with_turns(at_rows, turns)
}

fn zipped(function: Function, left: &[f64], right: &[f64]) -> Vec<f64> {
    let pairs = left.iter().zip(right);
    pairs.map(|(a, b)| function.apply(*a, *b)).collect()
}

/// Where two lines cross.
fn meeting(left: Stretch, right: Stretch) -> Option<Breakpoint> {
    let margin = Stretch {
        from: left.from - right.from,
        to: left.to - right.to,
        ..left
    };
    let tick = margin.crossing()?;

    // Rounding to a tick moves the flatter line less, and leaves `max(x, 0)` exactly 0.
    let is_left_flatter = (left.to - left.from).abs() < (right.to - right.from).abs();
    let flatter = if is_left_flatter { left } else { right };
    Some(Breakpoint::smooth(tick, flatter.at(tick)))
}

fn with_turns(series: Series, turns: Vec<Breakpoint>) -> Series {
    if turns.is_empty() {
        return series;
    }

    let mut breakpoints = turns;
    breakpoints.extend(series.at(series.ticks.iter().copied()));
    // The stable sort merges runs that are in order already.
    breakpoints.sort_by_key(|breakpoint| breakpoint.tick);
    Series {
        gaps: series.gaps,
        ..breakpoints.into_iter().collect()
    }
}

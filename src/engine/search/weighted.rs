//! The point of least weighted sum, by branch and bound.
//!
//! A box of the grid can be dropped if its strongest corner costs no less than the best point so
//! far, or if its weakest corner fails. Otherwise it is halved along its most costly side.

use super::{Axis, Exhausted, Oracle};
use crate::base::decimal::Decimal;

/// The cost of one grid unit of each axis, all in one decimal unit, unless a sum could overflow.
pub fn costs(axes: &[Axis], weighted: &[usize], weights: &[f64]) -> Option<Vec<i128>> {
    let cost = |(axis, weight): (&usize, &f64)| {
        Decimal::from_f64(*weight)?.times(Decimal::new(1, axes[*axis].grid.exponent()))
    };
    let decimals: Vec<Decimal> = weighted
        .iter()
        .zip(weights)
        .map(cost)
        .collect::<Option<_>>()?;
    let unit = decimals.iter().map(|cost| cost.exponent()).min()?;
    let (mut costs, mut total) = (vec![0; axes.len()], 0i128);
    for (&axis, decimal) in weighted.iter().zip(decimals) {
        let grid = &axes[axis].grid;
        costs[axis] = decimal.floor_in(unit)?;
        total = total
            .checked_add(costs[axis].checked_mul(grid.units(grid.len() - 1) - grid.units(0))?)?;
    }
    Some(costs)
}

/// Moves `best`, which holds, to the cheapest point that holds. Gives up after `steps` boxes.
pub fn improve(
    oracle: &mut impl Oracle,
    axes: &[Axis],
    sequence: &[usize],
    costs: &[i128],
    best: &mut [usize],
    steps: usize,
) -> Result<(), Exhausted> {
    // Sums are taken from the strongest point, which shifts them all alike.
    let cost = |axis: usize, rank: usize| {
        let units = |rank: usize| axes[axis].grid.units(axes[axis].index(rank));
        costs[axis] * (units(rank) - units(0)).abs()
    };
    let precedes = |a: &[usize], b: &[usize]| {
        let total = |point: &[usize]| {
            sequence
                .iter()
                .map(|axis| cost(*axis, point[*axis]))
                .sum::<i128>()
        };
        let by_lex = || {
            sequence
                .iter()
                .map(|axis| a[*axis])
                .cmp(sequence.iter().map(|axis| b[*axis]))
        };
        total(a).cmp(&total(b)).then_with(by_lex).is_lt()
    };
    let mut boxes = vec![(
        vec![0; axes.len()],
        axes.iter().map(Axis::weakest).collect::<Vec<_>>(),
    )];
    for _ in 0..steps {
        let Some((mut low, high)) = boxes.pop() else {
            return Ok(());
        };
        if !precedes(&low, best) {
            continue;
        }
        let width = |axis: &&usize| {
            (
                cost(**axis, high[**axis]) - cost(**axis, low[**axis]),
                high[**axis] > low[**axis],
            )
        };
        let Some(&widest) = sequence.iter().rev().max_by_key(width) else {
            continue;
        };
        // Nothing in the box holds below the tightest rank of its weakest edge.
        let Some(tightest) = oracle.tighten(&high, widest, false) else {
            continue;
        };
        let mut edge = high.clone();
        edge[widest] = tightest;
        if precedes(&edge, best) {
            best.copy_from_slice(&edge);
        }
        low[widest] = low[widest].max(tightest);
        if sequence
            .iter()
            .any(|axis| *axis != widest && low[*axis] < high[*axis])
        {
            let middle = low[widest].midpoint(high[widest]);
            if middle < high[widest] {
                let mut upper = low.clone();
                upper[widest] = middle + 1;
                boxes.push((upper, high.clone()));
            }
            edge[widest] = middle;
            boxes.push((low, edge));
        }
    }
    Err(Exhausted)
}

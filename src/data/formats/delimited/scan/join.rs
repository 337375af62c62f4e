//! Makes one column of what the pieces have read.

use std::ops::Range;

use pulp::bytemuck::Pod;

use super::piece::Found;
use super::times::PieceTimes;
use super::words::WordReader;
use crate::base::buffer::Buffer;
use crate::base::decimal::Decimal;
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::summary::ColumnSummary;
use crate::data::time::times::{Times, refine};
use crate::data::time::unscaled::{Scale, Unscaled};

/// `filled` has the slots that each piece has put its rows in.
pub fn join(column: &mut ParsedColumn, parts: Vec<Found>, filled: &[Range<usize>]) {
    match column {
        ParsedColumn::Numbers {
            values,
            has_truth_words,
            summary,
        } => match join_numbers(parts) {
            Some(all) => {
                close_gaps(values, filled);
                *has_truth_words = !all.is_real;
                *summary = Some(all);
            }
            None => *column = ParsedColumn::Unread,
        },
        ParsedColumn::Times { times, .. } => join_times(times, parts, filled),
        ParsedColumn::Words { words, .. } => {
            let parts = parts.into_iter().filter_map(|part| match part {
                Found::Words(words) => Some(words),
                _ => None,
            });
            *words = WordReader::join(parts.collect());
        }
        ParsedColumn::Deferred | ParsedColumn::Unread => {}
    }
}

fn join_numbers(parts: Vec<Found>) -> Option<ColumnSummary> {
    let mut all = ColumnSummary::default();
    for part in parts {
        let Found::Numbers(Some(own)) = part else {
            return None;
        };
        all = all.with(own);
    }
    Some(all)
}

/// Lines that were no rows have left slots empty.
fn close_gaps<T: Pod>(slots: &mut Buffer<T>, filled: &[Range<usize>]) {
    let mut length = 0;
    for own in filled {
        if own.start != length {
            slots.copy_within(own.clone(), length);
        }
        length += own.len();
    }
    slots.truncate(length);
}

fn join_times(times: &mut Times, parts: Vec<Found>, filled: &[Range<usize>]) {
    let Times::Scaled { units, exponent } = times else {
        return;
    };
    let mut parts: Vec<PieceTimes> = parts
        .into_iter()
        .filter_map(|part| match part {
            Found::Times(times) => Some(times),
            _ => None,
        })
        .collect();

    if let Some(finest) = to_one_scale(units, &mut parts, filled) {
        close_gaps(units, filled);
        *exponent = finest;
        return;
    }

    if let Some(scales) = to_own_scales(units, &parts, filled) {
        close_gaps(units, filled);
        let sizes = std::mem::replace(units, Vec::new().into());
        *times = Times::Unscaled(Unscaled { sizes, scales });
        return;
    }

    let mut wide = Vec::with_capacity(units.len());
    for (part, slots) in parts.into_iter().zip(filled) {
        match part {
            PieceTimes::InSlots { exponent } => {
                let own = units[slots.clone()].iter();
                wide.extend(own.map(|time| Decimal::new((*time).into(), exponent)));
            }
            PieceTimes::Unscaled(scales) => {
                let own = units[slots.clone()].iter().zip(scales);
                wide.extend(own.map(|(size, scale)| scale.time(*size)));
            }
            PieceTimes::Apart(own) => wide.extend(own.iter()),
        }
    }
    *times = Times::Wide(wide);
}

/// Moves all the pieces to the finest of their exponents, if their times still fit.
fn to_one_scale(
    units: &mut [i64],
    parts: &mut [PieceTimes],
    filled: &[Range<usize>],
) -> Option<i32> {
    let mut exponents = Vec::new();
    for part in parts {
        match part {
            PieceTimes::InSlots { exponent } => exponents.push(exponent),
            PieceTimes::Unscaled(_) | PieceTimes::Apart(_) => return None,
        }
    }

    let finest = exponents.iter().map(|exponent| **exponent).min()?;
    for (exponent, slots) in exponents.into_iter().zip(filled) {
        refine(&mut units[slots.clone()], exponent, finest);
        if *exponent != finest {
            return None;
        }
    }
    Some(finest)
}

/// Leaves the size of each time in its slot, and gives its scale. If one has none, nothing changes.
fn to_own_scales(
    units: &mut [i64],
    parts: &[PieceTimes],
    filled: &[Range<usize>],
) -> Option<Vec<Scale>> {
    let mut scales = Vec::with_capacity(units.len());
    for (part, slots) in parts.iter().zip(filled) {
        match part {
            PieceTimes::InSlots { exponent } => {
                let exponent = i8::try_from(*exponent).ok()?;
                scales.extend(units[slots.clone()].iter().map(|time| Scale {
                    exponent,
                    is_negative: *time < 0,
                }));
            }
            PieceTimes::Unscaled(own) => scales.extend(own),
            PieceTimes::Apart(_) => return None,
        }
    }

    for (part, slots) in parts.iter().zip(filled) {
        if let PieceTimes::InSlots { .. } = part {
            for time in &mut units[slots.clone()] {
                *time = time.wrapping_abs();
            }
        }
    }
    Some(scales)
}

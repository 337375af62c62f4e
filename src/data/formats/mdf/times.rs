//! The values of a master channel as times. A count with a decimal factor stays exact.

use super::conversion::{Conversion, Raw};
use super::group::{Number, NumberKind};
use crate::base::decimal::Decimal;
use crate::data::channels::{Times, widened};

/// For a master that takes no room, but counts the records.
pub fn of_indices(count: usize, conversion: &Conversion) -> Times {
    match line(conversion) {
        Some(Line { start, step }) => Times::Even { start, step, count },
        None => {
            let indices = (0..count).map(|index| index as f64);
            Times::Floats(
                indices
                    .map(|index| conversion.number(index, Raw::Integer))
                    .collect(),
            )
        }
    }
}

/// Takes the bits of each.
pub fn of_raw(bits: Vec<u64>, number: Number, conversion: &Conversion) -> Times {
    if number.kind != NumberKind::Float
        && let Some(times) = exact(&bits, number, conversion)
    {
        return times;
    }

    let is_single = number.kind == NumberKind::Float && number.bits == 32;
    let values = bits.into_iter().map(|bits| match is_single {
        true => widened(f32::from_bits(bits as u32)),
        false => number.value(bits),
    });
    if !conversion.scales() {
        return Times::Floats(values.collect());
    }
    Times::Floats(
        values
            .map(|value| conversion.number(value, Raw::Float))
            .collect(),
    )
}

struct Line {
    start: Decimal,
    step: Decimal,
}

fn line(conversion: &Conversion) -> Option<Line> {
    let (offset, factor) = match conversion {
        Conversion::Identity => (0.0, 1.0),
        Conversion::Linear { offset, factor } => (*offset, *factor),
        _ => return None,
    };
    Some(Line {
        start: Decimal::from_f64(offset)?,
        step: Decimal::from_f64(factor)?,
    })
}

/// `None` if the digits do not fit.
fn exact(bits: &[u64], number: Number, conversion: &Conversion) -> Option<Times> {
    let Line { start, step } = line(conversion)?;
    let exponent = start.exponent().min(step.exponent());
    let start = start.floor_in(exponent)?;
    let step = step.floor_in(exponent)?;

    let counts = bits.iter().map(|bits| {
        let count = number
            .integer(*bits)
            .checked_mul(step)?
            .checked_add(start)?;
        i64::try_from(count).ok()
    });
    Some(Times::Integers {
        counts: counts.collect::<Option<_>>()?,
        exponent,
    })
}

//! The exact times of a table's rows, in a spool.

use std::ops::Range;

use crate::base::context::Context;
use crate::base::decimal::Decimal;
use crate::data::error::Result;
use crate::data::files::{Spool, Strip};
use crate::data::time::digits::shifted;
use crate::data::time::times::Times;

/// The low and the high half of a decimal's mantissa, and its exponent.
type StoredDecimal = [i64; 3];

/// As `Times` has them.
#[derive(Clone)]
pub enum TimeStrip {
    Scaled { units: Strip<i64>, exponent: i32 },
    Wide(Strip<StoredDecimal>),
    Floats(Strip<f64>),
}

impl TimeStrip {
    pub fn write(spool: &Spool, times: &Times) -> Result<Self> {
        Ok(match times {
            Times::Scaled { units, exponent } => Self::Scaled {
                units: spool.write(units)?,
                exponent: *exponent,
            },
            Times::Unscaled(_) | Times::Wide(_) => Self::Wide(write_wide(spool, times)?),
            Times::Floats(times) => Self::Floats(spool.write(times)?),
        })
    }

    /// Pieces end to end, in a form that holds them all. A later one may have finer times.
    pub fn joined(context: &Context, spool: &Spool, pieces: &[&Self]) -> Result<Self> {
        let floats = pieces.iter().map(|piece| match piece {
            Self::Floats(times) => Some(times.clone()),
            _ => None,
        });
        if let Some(floats) = floats.collect() {
            return Ok(Self::Floats(floats));
        }

        let memory = context.memory();
        let exponents: Option<Vec<i32>> = pieces.iter().map(|piece| piece.exponent()).collect();
        if let Some(exponent) = exponents.and_then(|all| all.into_iter().min()) {
            let scaled = memory.side_by_side(pieces, memory.block_bytes(), |piece| {
                context.checkpoint()?;
                piece.scaled_to(spool, exponent)
            })?;
            if let Some(units) = scaled.into_iter().collect() {
                return Ok(Self::Scaled { units, exponent });
            }
        }

        let wide = memory.side_by_side(pieces, memory.block_bytes(), |piece| {
            context.checkpoint()?;
            match piece {
                Self::Wide(times) => Ok(times.clone()),
                _ => write_wide(spool, &piece.read(std::slice::from_ref(&(0..piece.len())))?),
            }
        })?;
        Ok(Self::Wide(wide.into_iter().collect()))
    }

    fn exponent(&self) -> Option<i32> {
        match self {
            Self::Scaled { exponent, .. } => Some(*exponent),
            _ => None,
        }
    }

    /// `None` if the times would not fit.
    fn scaled_to(&self, spool: &Spool, finer: i32) -> Result<Option<Strip<i64>>> {
        let Self::Scaled { units, exponent } = self else {
            return Ok(None);
        };
        if *exponent == finer {
            return Ok(Some(units.clone()));
        }

        let times = units.read()?.into_iter();
        let scaled: Option<Vec<i64>> = times.map(|it| shifted(it, exponent - finer)).collect();
        scaled.map(|units| spool.write(&units)).transpose()
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Scaled { units, .. } => units.len(),
            Self::Wide(times) => times.len(),
            Self::Floats(times) => times.len(),
        }
    }

    /// Some stretches of rows, end to end.
    pub fn read(&self, rows: &[Range<usize>]) -> Result<Times> {
        Ok(match self {
            Self::Scaled { units, exponent } => Times::Scaled {
                units: units.select(rows).read()?.into(),
                exponent: *exponent,
            },
            Self::Wide(times) => {
                let stored = times.select(rows).read()?;
                Times::Wide(stored.into_iter().map(decimal).collect())
            }
            Self::Floats(times) => Times::Floats(times.select(rows).read()?),
        })
    }
}

fn write_wide(spool: &Spool, times: &Times) -> Result<Strip<StoredDecimal>> {
    let stored = times.iter().map(|time| {
        let mantissa = time.mantissa();
        [
            mantissa as i64,
            (mantissa >> 64) as i64,
            time.exponent().into(),
        ]
    });
    spool.write(&stored.collect::<Vec<_>>())
}

fn decimal([low, high, exponent]: StoredDecimal) -> Decimal {
    let mantissa = i128::from(high) << 64 | i128::from(low as u64);
    Decimal::new(mantissa, exponent as i32)
}

//! What a trace counts in, from what its file says and from the options of its load.
//!
//! | The file says | `time_scale` | `time_unit` | Times are multiplied by | The trace counts in |
//! |---|---|---|---|---|
//! | ms | | | 1 | ms |
//! | ms | 0.001 | | 0.001 | s |
//! | ms | | s | 0.001 | s |
//! | anything | 0.02 | s | 0.02 | s |
//! | nothing | 60 | min | 60 | s |

use crate::base::decimal::Decimal;
use crate::data::options::{LoadOptions, LoadRequest};
use crate::logic::{TimeUnit, Timescale};

/// What a file's times are multiplied by, and what they then count in.
pub struct Scaling {
    pub factor: Decimal,
    pub timescale: Option<Timescale>,
}

impl LoadOptions {
    /// Whether `time_scale` is just what makes seconds of `time_unit`, as 0.001 is of "ms". Whoever
    /// writes that has named the unit of the file, and not that of the traces.
    pub(in crate::data) fn scales_to_seconds(&self) -> bool {
        let pair = self.time_unit.zip(self.time_scale);
        pair.is_some_and(|(unit, scale)| Timescale::from(unit).seconds() == scale)
    }

    /// What the traces count in, by `time_unit`, if their file's times are in `own` or do not say.
    pub(in crate::data) fn stated_timescale(&self, own: Option<TimeUnit>) -> Option<Timescale> {
        let stated = self.time_unit?;
        if self.scales_to_seconds() && own.is_none_or(|own| own == stated) {
            return Some(TimeUnit::Second.into());
        }
        Some(stated.into())
    }

    /// For a file whose times are in `own`, or do not say, and would be multiplied by `factor`.
    pub(in crate::data) fn scaling(&self, own: Option<TimeUnit>, factor: Decimal) -> Scaling {
        let timescale = self.stated_timescale(own);
        match (own, timescale) {
            (Some(own), None) => Scaling {
                factor,
                timescale: Some(Timescale::from(own).scaled(factor.to_f64())),
            },
            (Some(own), Some(wanted)) if self.time_scale.is_none() => Scaling {
                factor: Decimal::from_f64(wanted.count(own.seconds().to_f64())).unwrap_or(factor),
                timescale,
            },
            _ => Scaling { factor, timescale },
        }
    }
}

impl LoadRequest {
    /// The request for a log whose times are in `own`, with any conversion as its `time_scale`,
    /// and what the trace then counts in.
    pub fn converting(&self, own: Option<TimeUnit>) -> (Self, Option<Timescale>) {
        let given = self.options.time_scale.and_then(Decimal::from_f64);
        let given = given.unwrap_or(Decimal::new(1, 0));
        let Scaling { factor, timescale } = self.options.scaling(own, given);

        let mut request = self.clone();
        if factor != given {
            request.options.time_scale = Some(factor.to_f64());
            // `dt` is in the traces' unit already.
            request.options.dt = self.options.dt.map(|dt| dt / factor.to_f64());
        }
        (request, timescale)
    }
}

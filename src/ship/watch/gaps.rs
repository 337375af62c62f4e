//! Notices when a signal has had no sample for `max_gap`, and when it has one again.

use super::event::{Event, Gap};
use crate::base::decimal::Decimal;

#[derive(Clone, Default)]
pub struct Freshness {
    last_sample: Option<f64>,
    is_silent: bool,
}

impl Freshness {
    /// Takes a signal's cell in the row at some time since the first.
    #[inline]
    pub fn take(
        &mut self,
        signal: &str,
        time: f64,
        cell: f64,
        max_gap: f64,
        events: &mut Vec<Event>,
    ) {
        let has_sample = !cell.is_nan();
        let last_sample = self.last_sample;
        let age = time - last_sample.unwrap_or(0.0);
        // A sample that comes just as the last runs out leaves no gap.
        let is_stale = match has_sample {
            true => age > max_gap + noise(time),
            false => age >= max_gap - noise(time),
        };

        if is_stale && !self.is_silent {
            self.is_silent = true;
            events.push(silence(Some(signal), last_sample, max_gap));
        }

        if has_sample {
            self.last_sample = Some(time);
            if std::mem::take(&mut self.is_silent) {
                events.push(Event::Resumption(Gap {
                    signal: Some(signal.into()),
                    time,
                    last_sample,
                }));
            }
        }
    }
}

/// The most that rounding can have moved the difference of two times up to this one.
pub fn noise(time: f64) -> f64 {
    4.0 * f64::EPSILON * time.abs()
}

pub fn silence(signal: Option<&str>, last_sample: Option<f64>, max_gap: f64) -> Event {
    let start = last_sample.unwrap_or(0.0);
    // The sum is decimal, so that 0.1 after 0.2 is shown as 0.3.
    let terms = Decimal::from_f64(start).zip(Decimal::from_f64(max_gap));
    let sum = terms.and_then(|(start, gap)| start.plus(gap));

    Event::Silence(Gap {
        signal: signal.map(String::from),
        time: sum.map_or(start + max_gap, Decimal::to_f64),
        last_sample,
    })
}

//! Whether some long runs have settled into one steady state.
//!
//! Each run drops its first quarter, and gives one average of the rest. Runs are independent however
//! much a run's own values are correlated, so those averages have an ordinary interval. It is right
//! if the start has been forgotten, which two checks must show for each column:
//!
//! - The earlier and the later half of what is kept agree, within chance. Growth fails this.
//! - The averages differ far less than the values do. The ratio of the two variances is the number
//!   of independent values that a run is worth. Slow switching and absorption fail this.
//!
//! ```text
//! variance of the values   of the runs' averages   a run is worth
//! 10                       0.1                     100 values     settled
//! 10                       8                       1.25           each run keeps to its own level
//! ```

use crate::stochastic::statistics::Sample;

/// A run that is worth so many values lasts about 24 times as long as its memory does.
const MIN_WORTH: f64 = 10.0;

/// The chance that a settled model is taken for one that drifts.
const FALSE_ALARM: f64 = 0.001;

/// One column of one run, after the warm-up.
#[derive(Clone, Copy)]
pub struct Halves {
    pub means: [f64; 2],
    pub variances: [f64; 2],
    /// Whether a reaction could change it in the run's last state.
    pub can_change: bool,
}

/// One column of all the runs.
#[derive(Clone, Default)]
pub struct Spread {
    pub averages: Sample,
    /// From the earlier half to the later.
    rises: Sample,
    /// Each within one run.
    variances: Sample,
    can_change: bool,
}

/// Why a column has not settled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symptom {
    Rises,
    Falls,
    /// It has stopped for good, at values that differ from run to run.
    Absorbed,
    /// It changes too slowly for a run to show its whole range.
    Lingers,
    /// It could change, and never did.
    Waits,
}

impl Halves {
    pub fn average(self) -> f64 {
        self.means[0].midpoint(self.means[1])
    }
}

impl Spread {
    pub fn add(&mut self, halves: Halves) {
        let rise = halves.means[1] - halves.means[0];
        let within_halves = halves.variances[0].midpoint(halves.variances[1]);
        self.averages.add(halves.average());
        self.rises.add(rise);
        self.variances.add(within_halves + rise * rise / 4.0);
        self.can_change |= halves.can_change;
    }

    /// Of the values, at any time and in any run.
    pub fn variance(&self) -> f64 {
        self.variances.mean + self.averages.variance()
    }

    /// Whether longer runs would show nothing new.
    pub fn is_at_rest(&self) -> bool {
        self.variances.mean == 0.0 && !self.can_change
    }

    /// It is one of some `columns`, among which the chance of a false alarm is shared.
    pub fn symptom(&self, columns: usize) -> Option<Symptom> {
        let margin = self.rises.margin(1.0 - FALSE_ALARM / columns as f64);
        let runs_differ = self.variance() < MIN_WORTH * self.averages.variance();

        if self.rises.mean > margin {
            Some(Symptom::Rises)
        } else if self.rises.mean < -margin {
            Some(Symptom::Falls)
        } else if runs_differ {
            Some(Symptom::Lingers)
        } else if self.variance() == 0.0 && self.can_change {
            Some(Symptom::Waits)
        } else {
            None
        }
    }
}

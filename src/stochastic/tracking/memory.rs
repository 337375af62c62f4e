//! Terms that depend on a run's past, as numbers that are carried along with it.

use crate::logic::{CoreFormula, CoreTerm};
use crate::stochastic::model::plain::Valuation;

/// Its terms read the recorded columns, and the memories before this one.
#[derive(Clone, Debug)]
pub enum Memory {
    Initial(CoreTerm),
    Integral(CoreTerm),
    Duration(CoreFormula),
    /// An exponential mean, which stands in for any moving statistic.
    Lowpass {
        term: CoreTerm,
        time_constant: f64,
    },
}

impl Memory {
    pub fn at_start(&self, row: Valuation) -> f64 {
        match self {
            Self::Initial(term) | Self::Lowpass { term, .. } => row.value(term),
            Self::Integral(_) | Self::Duration(_) => 0.0,
        }
    }

    /// What a value becomes while a row lasts for some time.
    pub fn after(&self, value: f64, row: Valuation, time: f64) -> f64 {
        match self {
            Self::Initial(_) => value,
            Self::Integral(term) => value + row.value(term) * time,
            Self::Duration(condition) if row.holds(condition) => value + time,
            Self::Duration(_) => 0.0,
            Self::Lowpass {
                term,
                time_constant,
            } => {
                let target = row.value(term);
                target + (value - target) * (-time / time_constant).exp()
            }
        }
    }
}

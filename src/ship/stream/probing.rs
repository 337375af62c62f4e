//! The state of one probe, which does no more work than its last verdict needs.

use super::lane::{Lane, Setup};
use super::program::Probe;
use super::sample::Sample;
use super::tail::Tail;
use crate::engine::export::{Status, Update};

#[derive(Clone)]
pub enum Probing {
    /// It has not been shown any sample yet.
    Deferred(Tail),
    Open(Lane),
    /// It has started part-way, so only its verdicts after this time count.
    Resumed(Lane, f64),
    /// No later sample can change its verdict, or else that no longer matters.
    Closed(bool),
}

impl Probing {
    /// `expires` is whether a sample can get too old.
    pub fn new(probe: &Probe, setup: &Setup, expires: bool) -> Result<Self, Status> {
        let is_punctual = !setup.has_late_start();
        Ok(match probe.tail {
            _ if probe.rests_on_gaps && is_punctual && !expires => Self::Closed(true),
            Some(horizon) if is_punctual => {
                Self::Deferred(Tail::new(horizon, setup.tick, setup.first_values()))
            }
            _ => Self::Open(probe.code.start(setup)?),
        })
    }

    #[inline]
    pub fn take(&mut self, probe: &Probe, setup: &Setup, sample: Sample) -> Result<(), Status> {
        let verdict = match self {
            Self::Closed(_) => None,
            Self::Deferred(tail) => {
                tail.take(sample);
                None
            }
            Self::Open(lane) => lane.push(&probe.code, setup, sample, |update| {
                update.decided.then_some(update.holds)
            })?,
            Self::Resumed(lane, vouched) => lane.push(&probe.code, setup, sample, |update| {
                fails_after(update, *vouched).then_some(false)
            })?,
        };

        if let Some(verdict) = verdict {
            *self = Self::Closed(verdict);
        }
        Ok(())
    }

    /// Shows the probe the samples that it has been spared, and from then on each as it comes.
    #[inline]
    pub fn resume(&mut self, probe: &Probe, setup: &Setup) -> Result<(), Status> {
        let Self::Deferred(tail) = self else {
            return Ok(());
        };

        let mut resumed = Self::Resumed(probe.code.start(setup)?, tail.vouched);
        for sample in tail.samples() {
            resumed.take(probe, setup, sample)?;
        }
        *self = resumed;
        Ok(())
    }

    pub fn grow(&mut self, setup: &Setup) -> Result<(), Status> {
        match self {
            Self::Open(lane) | Self::Resumed(lane, _) => lane.grow(setup),
            Self::Deferred(_) | Self::Closed(_) => Ok(()),
        }
    }

    pub fn finish(&mut self, probe: &Probe, setup: &Setup) -> Result<bool, Status> {
        self.resume(probe, setup)?;
        match self {
            Self::Open(lane) => Ok(lane.state.finish()?.holds),
            Self::Resumed(lane, vouched) => Ok(!fails_after(lane.state.finish()?, *vouched)),
            Self::Closed(verdict) => Ok(*verdict),
            Self::Deferred(_) => unreachable!("it has been resumed"),
        }
    }
}

#[inline]
fn fails_after(update: Update, time: f64) -> bool {
    let mut verdicts = update.verdicts();
    verdicts.any(|verdict| !verdict.holds && verdict.to > time)
}

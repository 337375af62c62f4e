//! `tolerance:`, which decides how many runs `probability` makes.

use std::ops::ControlFlow;

use super::caller::{Argument, Caller};
use super::runs::{MAX_AT_ONCE, Runs};
use crate::base::diagnostic::Result;
use crate::stochastic::sampling::Sampler;
use crate::stochastic::statistics::{Look, Precision, Tally};
use crate::stochastic::surface::MAX_RUNS;

/// The looks that a pilot has fixed, and which of them is due.
pub struct Plan {
    precision: Precision,
    pilot: Tally,
    index: i32,
    pub look: Look,
}

impl Plan {
    pub fn new(
        caller: &dyn Caller,
        sampler: &Sampler,
        seed: u64,
        precision: Precision,
    ) -> Result<Self> {
        // No script can give this seed, so the pilot shares no run with the estimate.
        let mut pilot = Runs::shared(caller, sampler, !seed)?;
        let mut target = Precision::FIRST_PILOT_RUNS;
        while pilot.tally.runs() < target {
            let end = target.min(pilot.tally.runs() + MAX_AT_ONCE);
            pilot.extend_to(end, |_, _| ControlFlow::Continue(()))?;

            if end == target {
                check_runs(caller, precision.min_runs(&pilot.tally))?;
                if precision.needs_longer(&pilot.tally) {
                    target *= 2;
                }
            }
        }

        let look = precision.look(&pilot.tally, 0);
        check_runs(caller, look.runs)?;
        Ok(Self {
            precision,
            pilot: pilot.tally,
            index: 0,
            look,
        })
    }

    /// Goes on to the next look, if the runs of this one are all made and miss the tolerance.
    pub fn review(&mut self, caller: &dyn Caller, tally: &Tally) -> Result<()> {
        if self.look.runs == tally.runs() && !self.precision.is_met(tally, self.look) {
            self.index += 1;
            let next = self.precision.look(&self.pilot, self.index);
            self.look = Look {
                runs: next.runs.max(self.look.runs + 1),
                ..next
            };
        }
        check_runs(caller, self.look.runs)
    }
}

fn check_runs(caller: &dyn Caller, runs: u64) -> Result<()> {
    if runs > MAX_RUNS {
        let message = format!("this tolerance needs more than the limit of {MAX_RUNS} runs");
        return Err(caller.error(Argument::Tolerance, message));
    }
    Ok(())
}

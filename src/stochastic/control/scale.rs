//! How much work goes into learning a policy.

const MAX_ROUNDS: usize = 30;
const MIN_RUNS_PER_ROUND: usize = 200;

/// What the runs of all rounds are to come to, unless their number is given.
const EVENTS: f64 = 3e8;

#[derive(Clone, Copy)]
pub struct Scale {
    pub rounds: usize,
    pub runs_per_round: usize,
    max_events_per_round: f64,
}

impl Scale {
    pub const MIN_RUNS: usize = 2 * MIN_RUNS_PER_ROUND;
    pub const MAX_RUNS: usize = 50_000 * MAX_ROUNDS;

    pub fn of_runs(runs: usize) -> Self {
        let rounds = MAX_ROUNDS.min(runs / MIN_RUNS_PER_ROUND);
        Self {
            rounds,
            runs_per_round: runs / rounds,
            max_events_per_round: f64::INFINITY,
        }
    }

    pub fn of_events_per_run(events: f64) -> Self {
        Self {
            max_events_per_round: 2.0 * EVENTS / MAX_ROUNDS as f64,
            ..Self::of_runs((EVENTS / events).clamp(4000.0, 120_000.0) as usize)
        }
    }

    /// Makes the rounds smaller if runs turn out far longer than those of the constant actions were.
    pub(super) fn heed(&mut self, events_per_run: f64) {
        let affordable = (self.max_events_per_round / events_per_run) as usize;
        self.runs_per_round = affordable.clamp(MIN_RUNS_PER_ROUND, self.runs_per_round);
    }
}

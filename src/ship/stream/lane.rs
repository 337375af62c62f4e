//! The state of one piece of compiled code, which grows as the samples need it to.

use super::sample::Sample;
use crate::engine::export::{self, Loaded, Status};

/// The most that a state may grow to by itself.
const MAX_STATE_BYTES: usize = 1 << 30;
/// What its rate is multiplied by each time. Thousands of ids each pay for what is left over.
const GROWTH: f64 = 1.25;
/// What its windows start with. Lines can outgrow a state with no warning, so they get more.
const FIRST_BYTES: usize = 1 << 9;
const FIRST_BYTES_OF_LINES: usize = 1 << 16;

/// The rows for which a state can wait at first, and at most.
pub const FIRST_SPARE_ROWS: usize = 16;
pub const MAX_SPARE_ROWS: usize = 1 << 20;

/// When a verdict is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    /// Once its robustness is final.
    InOrder,
    /// Also at the first sample that settles its truth.
    Early,
}

pub struct Code {
    loaded: Loaded,
    pub timing: Timing,
    first_bytes: usize,
}

/// What all the states of one stream are started with.
#[derive(Clone, Default)]
pub struct Setup {
    /// The parameters of `Cells::Watched`.
    pub starts: Vec<f64>,
    /// With `None`, states grow.
    pub rate: Option<f64>,
    pub tick: f64,
    pub spare_rows: usize,
}

impl Setup {
    pub fn first_values(&self) -> Vec<f64> {
        self.starts.iter().copied().step_by(2).collect()
    }

    pub fn has_late_start(&self) -> bool {
        self.starts.chunks(2).any(|start| start[1] != 0.0)
    }
}

#[derive(Clone)]
pub struct Lane {
    pub state: export::Stream,
    rate: f64,
}

impl Code {
    pub fn new(loaded: Loaded, timing: Timing, has_lines: bool) -> Self {
        Self {
            loaded,
            timing,
            first_bytes: match has_lines {
                true => FIRST_BYTES_OF_LINES,
                false => FIRST_BYTES,
            },
        }
    }

    pub fn start(&self, setup: &Setup) -> Result<Lane, Status> {
        let rate = setup.rate.unwrap_or_else(|| self.first_rate(setup));
        let loaded = self.loaded.clone().with_spare_rows(setup.spare_rows);
        let state = match self.timing {
            Timing::InOrder => loaded.stream(&setup.starts, rate, setup.tick)?,
            Timing::Early => loaded.early_stream(&setup.starts, rate, setup.tick)?,
        };
        Ok(Lane { state, rate })
    }

    /// The greatest power of two that takes few more bytes than the least does.
    fn first_rate(&self, setup: &Setup) -> f64 {
        let mut low = -100;
        let mut high = 100;
        let least = self.bytes(setup, 2f64.powi(low)).unwrap_or(0);

        while low + 1 < high {
            let middle = (low + high) / 2;
            match self.bytes(setup, 2f64.powi(middle)) {
                Some(bytes) if bytes <= least + self.first_bytes => low = middle,
                _ => high = middle,
            }
        }
        2f64.powi(low)
    }

    /// `None` if no memory would do.
    fn bytes(&self, setup: &Setup, rate: f64) -> Option<usize> {
        let loaded = self.loaded.clone().with_spare_rows(setup.spare_rows);
        Some(loaded.state_size(&setup.starts, rate, setup.tick)).filter(|bytes| *bytes > 0)
    }
}

impl Lane {
    /// Pushes a sample, and hands what the stream then knows to `read`.
    #[inline]
    pub fn push<T>(
        &mut self,
        code: &Code,
        setup: &Setup,
        sample: Sample,
        read: impl FnOnce(export::Update) -> T,
    ) -> Result<T, Status> {
        loop {
            let outcome = match sample.approached {
                [] => self.state.push(sample.time, sample.values),
                from => self.state.push_jump(sample.time, sample.values, from),
            };
            match outcome {
                Ok(update) => return Ok(read(update)),
                Err(Status::TooFast) if setup.rate.is_none() => self.speed_up(code, setup)?,
                Err(status) => return Err(status),
            }
        }
    }

    #[cold]
    fn speed_up(&mut self, code: &Code, setup: &Setup) -> Result<(), Status> {
        self.rate *= GROWTH;
        let bytes = code.bytes(setup, self.rate);
        if bytes.is_none_or(|bytes| bytes > MAX_STATE_BYTES) {
            return Err(Status::TooFast);
        }
        self.grow(setup).or(Err(Status::TooFast))
    }

    /// Moves to a state with room for the setup's spare rows.
    pub fn grow(&mut self, setup: &Setup) -> Result<(), Status> {
        let Setup {
            starts,
            tick,
            spare_rows,
            ..
        } = setup;
        self.state.grow(starts, self.rate, *tick, *spare_rows)
    }
}

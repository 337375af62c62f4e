//! What a format says of its file at once, and what it gives when asked.

use std::fmt::Display;

use super::times::Times;
use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::options::{LoadRequest, Repeats};
use crate::data::table::words::Words;
use crate::logic::TimeUnit;

#[derive(Default)]
pub struct Catalog {
    pub channels: Vec<Channel>,
    /// How many samples each clock has.
    pub clocks: Vec<usize>,
    /// That of all the clocks, if the file says.
    pub time_unit: Option<TimeUnit>,
    pub naming: Naming,
    pub order: Order,
    /// What becomes of several samples at one time, if the format means them.
    pub repeats: Option<Repeats>,
    pub warnings: Vec<DataError>,
}

/// How channels are listed. A signal may use either form, as long as it fits only one channel.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Naming {
    /// By their own names, where those are unique.
    #[default]
    Own,
    /// As `group.channel`, since a name such as `x` says little alone.
    Qualified,
}

/// That of a clock's records in the file.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    /// A few may be late, but a clock that starts again is an error.
    #[default]
    Rising,
    /// Several publishers may share a topic.
    Any,
}

#[derive(Clone, Default)]
pub struct Channel {
    /// Empty if it is in none.
    pub group: String,
    pub name: String,
    /// Further names, in full.
    pub aliases: Vec<String>,
    /// Empty if it has none.
    pub unit: String,
    /// `None` for a constant, which has one value for the whole log.
    pub clock: Option<usize>,
    pub kind: ChannelKind,
    /// Whether it is a continuous variable of a solver.
    pub is_continuous: bool,
    /// Why it cannot be used, though it is listed. A name that goes on from its own gets this too.
    pub refusal: Option<DataError>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ChannelKind {
    #[default]
    Real,
    Bool,
    Words,
}

/// A value for each time of a channel's clock. NaN and the empty word mean that there is none.
pub enum Values {
    Numbers(Vec<f64>),
    Words(Words),
    /// Numbers, of which some or all stand for words.
    Coded {
        numbers: Vec<f64>,
        words: Words,
    },
}

/// Clocks and channels are numbered as in the `Catalog`. Each result is kept by the caller.
pub trait Decoder: Send + Sync {
    /// In the order of the file, which need not be that of time.
    fn times(&self, clock: usize) -> Result<Times>;

    /// Some times of a clock that has any, with its earliest and its latest among them. Every clock
    /// is asked on loading, so a format that can find these two alone should.
    fn ends(&self, clock: usize) -> Result<Times> {
        self.times(clock)
    }

    /// After any conversion, in the order of `times`.
    fn values(&self, channel: usize) -> Result<Values>;

    /// For a file that does not mark its continuous variables, whether a channel looks like one.
    fn is_continuous(&self, _channel: usize) -> bool {
        false
    }

    /// What it holds in memory.
    fn bytes(&self) -> usize;
}

/// The warning for a file that ends early.
pub fn cut_short(file: &str) -> DataError {
    DataError::new(file, "the file is cut short")
        .with_hint("what was written before the cut has been read")
}

/// The error for a file that breaks the rules of its format, at some byte.
pub fn damaged(file: &str, offset: u64, problem: impl Display) -> DataError {
    DataError::new(
        file,
        format!("the file is damaged at byte {offset}: {problem}"),
    )
}

/// Refuses more samples than memory could hold, before any is decoded.
pub fn check_size(context: &Context, file: &str, samples: usize) -> Result<()> {
    // A sample has a time, a tick and a value, and a query copies the last two.
    const SAMPLE_BYTES: usize = 5 * size_of::<f64>();
    // Asking the system for its memory takes longer than reading a small file.
    const SURELY_FITTING: usize = 1 << 20;

    if samples <= SURELY_FITTING || samples <= context.memory().available() / SAMPLE_BYTES {
        return Ok(());
    }
    let problem = format!("a channel has {samples} samples, which is more than fits in memory");
    Err(DataError::new(file, problem))
}

/// Refuses more channels than any logger writes, as nested arrays in a damaged file can claim.
pub fn check_channels(file: &str, channels: usize) -> Result<()> {
    const MAX_CHANNELS: usize = 500_000;

    if channels <= MAX_CHANNELS {
        return Ok(());
    }
    let problem = format!("the file is past the limit of {MAX_CHANNELS} channels");
    Err(DataError::new(file, problem))
}

/// For a format that always says which times belong to a channel.
pub fn refuse_time(file: &str, request: &LoadRequest) -> Result<()> {
    if request.options.time.is_empty() {
        return Ok(());
    }
    let problem = "each channel of this file has its own times, so `time` has nothing to choose";
    Err(DataError::new(file, problem).with_hint("leave it out"))
}

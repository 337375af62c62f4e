//! The options of `stlc falsify`.

use std::time::Duration;

use clap::{Args, ValueHint};

use crate::data::traces::{ColumnRef, LoadOptions};
use crate::frontends::values::time_unit;
use crate::logic::TimeUnit;
use crate::mining::falsification::Input;

#[derive(Args)]
pub struct FalsifyArguments {
    /// What to break: a requirement's name, or any formula [default: all the script's requirements]
    #[arg(long)]
    pub formula: Option<String>,
    /// An input to search, such as `gain=0..5`; repeat it for several. `gear=1..5:1` goes in steps of 1, and `throttle/8=0..100` passes 8 numbers separated by commas
    #[arg(long = "range", required = true, value_name = "NAME=LOW..HIGH", value_parser = input)]
    pub inputs: Vec<Input>,
    /// The most simulations to run
    #[arg(long, value_name = "N", default_value_t = 1000)]
    pub budget: usize,
    /// The same seed tries the same points
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Stop a simulation after this long, or never for `inf` [default: 300 until one has succeeded, and then 20 times the slowest, but at least 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The time column, by name [default: guessed]
    #[arg(long, value_name = "COLUMN", conflicts_with = "dt")]
    time: Option<String>,
    /// The time between rows, in place of a time column
    #[arg(long, value_name = "STEP")]
    dt: Option<f64>,
    /// The unit of time, for bounds such as `200 ms` [default: from the time column's name]
    #[arg(long, value_name = "UNIT", value_parser = time_unit())]
    time_unit: Option<TimeUnit>,
    /// The simulator, which must print one trace, such as CSV. `{NAME}` is replaced by an input's value; an input that is not mentioned is added as `NAME=VALUE`
    #[arg(last = true, required = true, value_name = "COMMAND", value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<String>,
}

impl FalsifyArguments {
    pub fn load_options(&self) -> LoadOptions {
        LoadOptions {
            time: self.time.iter().cloned().map(ColumnRef::Name).collect(),
            dt: self.dt,
            time_unit: self.time_unit,
            ..LoadOptions::default()
        }
    }
}

fn input(text: &str) -> Result<Input, &'static str> {
    parse_input(text).ok_or("write it as `gain=0..5`, `gear=1..5:1` or `throttle/8=0..100`")
}

fn parse_input(text: &str) -> Option<Input> {
    let (left, right) = text.split_once('=')?;
    let (name, pieces) = left.split_once('/').unwrap_or((left, "1"));
    let (low, rest) = right.split_once("..")?;
    let (high, step) = match rest.split_once(':') {
        Some((high, step)) => (high, Some(step.trim().parse().ok()?)),
        None => (rest, None),
    };

    Some(Input {
        name: Some(name.trim()).filter(|name| !name.is_empty())?.into(),
        low: low.trim().parse().ok()?,
        high: high.trim().parse().ok()?,
        step,
        pieces: pieces.trim().parse().ok()?,
    })
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0);
    let seconds = seconds.ok_or("it must be a number above 0, or `inf`")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

//! The options of `stlc watch`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use encoding_rs::Encoding;

use crate::data::traces::{Format, Layout, LoadOptions, Missing, Repeats};
use crate::frontends::values::{column, max_gap, style, time_unit};
use crate::logic::TimeUnit;
use crate::ship::{StreamOptions, WatchOptions};

#[derive(Args)]
pub struct Rows {
    /// Read this file as it grows, also across log rotation [default: standard input]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    follow: Option<PathBuf>,
    /// The column that tells streams apart, by name or by number from 1; repeat it for several
    #[arg(long, value_name = "COLUMN")]
    id: Vec<String>,
    /// The most ids to watch at once; past that, the longest silent get their answers and are forgotten
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..))]
    max_ids: u32,
    /// Watch only this requirement or export; repeat it for several
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Also fail if a requirement's trigger never happened (vacuous) or the rows are too incomplete to judge (inconclusive)
    #[arg(long)]
    strict: bool,
    /// The time after which a sample is too old to count, and its signal is reported silent; `inf` holds it for ever
    #[arg(long, value_name = "DURATION", value_parser = max_gap)]
    max_gap: Option<f64>,

    /// The time column; give it twice for a date and a time of day [default: found by its name]
    #[arg(long, value_name = "COLUMN", conflicts_with = "dt")]
    time: Vec<String>,
    /// Multiply every time by this, such as 0.001 to turn milliseconds into seconds
    #[arg(long, value_name = "FACTOR")]
    time_scale: Option<f64>,
    /// The unit of the times, needed for bounds such as `200 ms` [default: that of timestamps or the header]
    #[arg(long, value_name = "UNIT", value_parser = time_unit())]
    time_unit: Option<TimeUnit>,
    /// How times are written, with the directives of strptime [default: guessed]
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// The time between rows, in place of a time column
    #[arg(long, value_name = "STEP")]
    dt: Option<f64>,
    /// What becomes of rows that share a time [default: the last counts, but many are an error]
    #[arg(long, value_name = "RULE", value_parser = repeats())]
    repeats: Option<Repeats>,

    /// For input with one reading in each row: the column with the signal's name
    #[arg(long, value_name = "COLUMN", requires = "value", conflicts_with = "dt")]
    name: Option<String>,
    /// For input with one reading in each row: the column with the value
    #[arg(long, value_name = "COLUMN", requires = "name")]
    value: Option<String>,
    /// The mark between cells, or `tab` [default: guessed]
    #[arg(long, value_name = "MARK", value_parser = separator)]
    separator: Option<u8>,
    /// The decimal mark [default: guessed]
    #[arg(long, value_name = "MARK", value_parser = decimal())]
    decimal: Option<char>,
    /// The number of the line with the columns' names, or 0 if there is none [default: guessed]
    #[arg(long, value_name = "LINE")]
    header: Option<usize>,
    /// The number of lines to skip between the header and the rows [default: guessed]
    #[arg(long, value_name = "LINES")]
    skip: Option<usize>,
    /// A further mark for no value, such as -999; repeat it for several
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The text encoding, such as windows-1252 [default: UTF-8, or that of a byte-order mark]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,

    /// The most rows in a unit of time, which fixes the memory; faster rows are then an error [default: it grows as the windows need]
    #[arg(long)]
    rate: Option<f64>,
    /// The resolution of time, a power of ten up to 1 [default: six to eight digits below the first step]
    #[arg(long)]
    tick: Option<f64>,
    /// Print each event as one line of JSON
    #[arg(long)]
    json: bool,
}

impl From<Rows> for WatchOptions {
    fn from(rows: Rows) -> Self {
        let format = Format {
            separator: rows.separator,
            header: rows.header,
            skip: rows.skip,
            decimal: rows.decimal,
            encoding: rows.encoding,
            missing: Missing::new(rows.missing),
            ..Format::default()
        };

        Self {
            follow: rows.follow,
            rows: LoadOptions {
                id: rows.id.into_iter().map(column).collect(),
                time: rows.time.into_iter().map(column).collect(),
                time_scale: rows.time_scale,
                time_unit: rows.time_unit,
                time_format: rows.time_format,
                dt: rows.dt,
                repeats: rows.repeats,
                layout: rows.name.is_some().then_some(Layout::Readings),
                name: rows.name.map(column),
                value: rows.value.map(column),
                format,
                ..LoadOptions::default()
            },
            stream: StreamOptions {
                max_gap: rows.max_gap,
                rate: rows.rate,
                tick: rows.tick,
            },
            only: rows.only,
            max_ids: rows.max_ids as usize,
            is_strict: rows.strict,
            style: style(rows.json),
        }
    }
}

fn repeats() -> impl TypedValueParser<Value = Repeats> {
    PossibleValuesParser::new(Repeats::NAMES)
        .map(|name| Repeats::from_name(&name).expect("it is one of the names"))
}

fn decimal() -> impl TypedValueParser<Value = char> {
    PossibleValuesParser::new([".", ","]).map(|mark| if mark == "," { ',' } else { '.' })
}

fn separator(text: &str) -> Result<u8, String> {
    Format::parse_separator(text).map_err(|error| error.message)
}

fn encoding(label: &str) -> Result<&'static Encoding, String> {
    Format::parse_encoding(label).map_err(|error| error.message)
}

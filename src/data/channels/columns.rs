//! A log as one trace, and its channels as that trace's columns.

use std::sync::Arc;

use super::catalog::{Catalog, ChannelKind, Decoder, Order, Values};
use super::clocks::{Clocks, TIMES_HINT};
use super::instants::Instants;
use super::naming::Index;
use crate::base::decimal::shortest;
use crate::base::diagnostic::counted;
use crate::data::cells::markers::word_sample;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::{ColumnKind, ColumnRef, LoadRequest, Missing, Reading, Repeats};
use crate::data::samples::{
    Block, ChannelOutline, FileColumns, LoadedFile, OwnSamples, Trace, is_bool,
};
use crate::data::table::words::Words;

/// About how many channels a query reads.
const TYPICAL_CHANNELS: usize = 4;

pub fn load(
    file: &str,
    catalog: Catalog,
    decoder: Box<dyn Decoder>,
    request: &LoadRequest,
) -> Result<LoadedFile> {
    refuse_table_options(file, request)?;
    let (request, timescale) = &request.converting(catalog.time_unit);
    let listed = catalog.names();
    let mut warnings = catalog.warnings;

    // That a file is cut short may be why it has nothing to give.
    let (clocks, timeline) =
        Clocks::new(file, request, catalog.clocks, &*decoder).map_err(|error| {
            match warnings.first() {
                Some(warning) if error.hint.is_none() => error.with_hint(&warning.message),
                _ => error,
            }
        })?;
    if request.options.dt.is_some() && !clocks.uses_dt {
        let problem = "`dt` is not used, since the file has the times of its samples";
        warnings.push(DataError::new(file, problem).with_hint("`time_scale:` stretches them"));
    }
    if clocks.unwritten > 0 {
        let samples = counted(clocks.unwritten, "sample");
        let problem = format!("its times end in 0 or NaN for {samples}, as if never written");
        warnings.push(DataError::new(file, problem).with_hint("what comes before has been read"));
    }

    let columns = LogColumns {
        file: file.into(),
        index: Index::new(catalog.channels, listed),
        rows: timeline.clock.ticks.clone(),
        clocks,
        decoder,
        order: catalog.order,
        repeats: request.options.repeats.or(catalog.repeats),
        missing: request.options.format.missing.clone(),
        warnings,
    };
    let trace = Trace {
        name: String::new(),
        label: None,
        timeline,
    };
    let file = LoadedFile {
        traces: vec![trace],
        columns: Box::new(columns),
    };
    Ok(file.counting_in(*timescale))
}

fn refuse_table_options(file: &str, request: &LoadRequest) -> Result<()> {
    let options = &request.options;
    let given = [
        ("id", !options.id.is_empty()),
        ("label", options.label.is_some()),
        ("layout", options.layout.is_some()),
        ("time_format", options.time_format.is_some()),
    ];
    let Some((option, _)) = given.iter().find(|(_, is_given)| *is_given) else {
        return Ok(());
    };

    let problem = format!("`{option}` is for tables, and this file is a log of channels");
    Err(DataError::new(file, problem)
        .with_hint("a log is one trace; `windows` cuts it up, and `labelled` gives classes"))
}

struct LogColumns {
    file: String,
    index: Index,
    /// The ticks of the trace.
    rows: Arc<[i64]>,
    clocks: Clocks,
    decoder: Box<dyn Decoder>,
    order: Order,
    repeats: Option<Repeats>,
    missing: Missing,
    warnings: Vec<DataError>,
}

impl LogColumns {
    fn error(&self, channel: usize, problem: &str) -> DataError {
        let name = quoted(&self.index.listed[channel]);
        DataError::new(&self.file, format!("channel {name} {problem}"))
    }

    fn decode(&self, channel: usize) -> Result<Values> {
        self.clocks.context().checkpoint()?;
        if let Some(refusal) = &self.index.channels[channel].refusal {
            return Err(refusal.clone());
        }

        match self.index.channels[channel].clock {
            Some(clock) if self.clocks.counts[clock] == 0 => Ok(Values::Coded {
                numbers: Vec::new(),
                words: Words::default(),
            }),
            _ => self.decoder.values(channel),
        }
    }

    /// A number for each record.
    fn records(&self, channel: usize, reading: &Reading) -> Result<Vec<f64>> {
        match (self.decode(channel)?, reading) {
            (Values::Words(words) | Values::Coded { words, .. }, Reading::Word(word)) => {
                Ok(self.matches(&words, word))
            }
            (
                Values::Numbers(mut numbers) | Values::Coded { mut numbers, .. },
                Reading::As(kind),
            ) => {
                self.missing.erase(&mut numbers);
                if *kind == ColumnKind::Bool && !is_bool(&numbers) {
                    let error = self.error(channel, "holds more than 0 and 1");
                    return Err(error.with_hint("declare its signal `real`"));
                }
                Ok(numbers)
            }
            (Values::Numbers(_), Reading::Word(_)) => Err(self
                .error(channel, "holds numbers, not words")
                .with_hint("compare it with a number")),
            (Values::Words(words), Reading::As(_)) => {
                let example = words.texts.iter().find(|text| !text.is_empty());
                let hint = format!(
                    "compare it with a word, as in `== {:?}`",
                    example.map_or("on", |it| it)
                );
                Err(self
                    .error(channel, "holds words, not numbers")
                    .with_hint(hint))
            }
        }
    }

    fn matches(&self, words: &Words, word: &str) -> Vec<f64> {
        let mut values = Vec::new();
        for run in words.runs() {
            let value = word_sample(self.missing.text(words.text(&run)), word);
            values.resize(run.rows.end, value);
        }
        values
    }

    fn instants(&self, channel: usize, clock: usize) -> Result<Arc<Instants>> {
        if self.clocks.is_untimed(clock) {
            return Err(self.error(channel, "has no times").with_hint(TIMES_HINT));
        }

        let instants = self.clocks.instants(clock, &*self.decoder)?;
        if self.order == Order::Rising
            && let Some(ticks) = instants.restart()
        {
            let [from, to] = ticks.map(|tick| shortest(self.clocks.time(tick)));
            let problem =
                format!("steps back from t = {from} to {to}, as if its clock started again");
            let error = self.error(channel, &problem);
            return Err(error.with_hint("save each run in a file of its own"));
        }
        Ok(instants)
    }

    fn constant(&self, value: f64) -> Arc<Block> {
        if self.clocks.is_single() {
            return Block::new(vec![value; self.rows.len()]);
        }
        Block::apart(vec![value], vec![OwnSamples::at([0].into(), Vec::new())])
    }
}

impl FileColumns for LogColumns {
    fn file(&self) -> &str {
        &self.file
    }

    fn names(&self) -> &[String] {
        &self.index.listed
    }

    fn find(&self, column: &ColumnRef) -> Result<usize> {
        self.index.find(&self.file, column)
    }

    fn block(&self, column: &ColumnRef, reading: &Reading) -> Result<Arc<Block>> {
        let channel = self.find(column)?;
        let mut records = self.records(channel, reading)?;
        let Some(clock) = self.index.channels[channel].clock else {
            return Ok(self.constant(records.last().copied().unwrap_or(f64::NAN)));
        };

        let instants = self.instants(channel, clock)?;
        // Records that were never written have values, but no times.
        if records.len() == self.clocks.counts[clock] {
            records.truncate(instants.records());
        }
        if records.len() != instants.records() {
            let problem = format!(
                "has {} values for {} times",
                records.len(),
                instants.records()
            );
            return Err(self.error(channel, &problem));
        }

        let placed = instants.place(records);
        if placed.loses_much && self.repeats.is_none() {
            let error = self.error(channel, "has many times with several values that differ");
            return Err(error.with_hint(
                "`repeats: \"spread\"` spaces them evenly up to the next time, \
                 and `repeats: \"last\"` keeps the last",
            ));
        }

        let own = vec![OwnSamples::at(instants.ticks.clone(), placed.jumps)];
        if self.clocks.is_single() && Arc::ptr_eq(&instants.ticks, &self.rows) {
            Ok(Block::in_every_row(placed.values, own))
        } else {
            Ok(Block::apart(placed.values, own))
        }
    }

    fn bytes(&self, samples: usize) -> usize {
        // The names are held three times over, in about this much each.
        const CHANNEL_BYTES: usize = 300;

        let columns = 2 * TYPICAL_CHANNELS * samples * size_of::<f64>();
        self.decoder.bytes() + self.index.listed.len() * CHANNEL_BYTES + columns
    }

    fn words(&self, column: &ColumnRef) -> Result<Option<Arc<Words>>> {
        Ok(match self.decode(self.find(column)?)? {
            Values::Words(words) | Values::Coded { words, .. } => Some(Arc::new(words)),
            Values::Numbers(_) => None,
        })
    }

    fn outline(&self, index: usize) -> Option<ChannelOutline<'_>> {
        let channel = &self.index.channels[index];
        Some(ChannelOutline {
            kind: match channel.kind {
                ChannelKind::Real => Some(ColumnKind::Real),
                ChannelKind::Bool => Some(ColumnKind::Bool),
                ChannelKind::Words => None,
            },
            unit: &channel.unit,
            samples: channel
                .clock
                .map_or(usize::from(channel.refusal.is_none()), |clock| {
                    self.clocks.counts[clock]
                }),
        })
    }

    fn is_continuous(&self, column: &ColumnRef) -> bool {
        self.find(column).is_ok_and(|channel| {
            self.index.channels[channel].is_continuous || self.decoder.is_continuous(channel)
        })
    }

    fn all_ticks(&self) -> Result<Option<Arc<[i64]>>> {
        self.clocks.union(&*self.decoder).map(Some)
    }

    fn warnings(&self) -> &[DataError] {
        &self.warnings
    }
}

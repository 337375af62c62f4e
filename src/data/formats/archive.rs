//! What the formats of the time-series archives share: text with a trace in each line.

use crate::data::cells::number::Notation;
use crate::data::error::{DataError, Result};
use crate::data::files::TextFile;
use crate::data::options::{ColumnKind, LoadRequest};
use crate::data::samples::{DecodedColumns, LoadedFile, Trace};
use crate::data::table::names;
use crate::data::time::timeline::{Alignment, Timeline};

pub const COMMENT_MARKS: [char; 2] = ['#', '%'];

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Where it starts in the file.
    pub offset: usize,
    pub text: &'a str,
}

/// The lines that are not blank or comments.
pub fn lines(file: &TextFile) -> impl Iterator<Item = Line<'_>> {
    let mut end = 0;
    let all = file
        .text
        .to_str()
        .split_inclusive(['\n', '\r'])
        .map(move |line| {
            let offset = end;
            end += line.len();
            Line {
                offset,
                text: line.trim_end(),
            }
        });
    all.filter(|line| !line.text.is_empty() && !line.text.starts_with(COMMENT_MARKS))
}

/// One line, split up.
pub struct Series<'a> {
    pub line: Line<'a>,
    pub label: Option<&'a str>,
    /// The cells of each channel.
    pub channels: Vec<Vec<&'a str>>,
}

#[derive(Clone, Default)]
struct Channel {
    /// Of all traces, end to end.
    values: Vec<f64>,
    /// It is reported only if a query uses this channel.
    first_bad_cell: Option<DataError>,
}

/// Collects the lines of a file as traces, which are named by their number.
pub struct Archive<'a> {
    file: &'a TextFile,
    request: &'a LoadRequest,
    traces: Vec<Trace>,
    names: Vec<String>,
    channels: Vec<Channel>,
    /// Of all the traces so far.
    samples: usize,
}

impl<'a> Archive<'a> {
    pub fn new(file: &'a TextFile, request: &'a LoadRequest) -> Self {
        Self {
            file,
            request,
            traces: Vec::new(),
            names: Vec::new(),
            channels: Vec::new(),
            samples: 0,
        }
    }

    /// Checks that a series has samples, in as many channels as the first. Gives its length.
    pub fn check(&mut self, series: &Series) -> Result<usize> {
        self.request.context.checkpoint()?;

        let count = series.channels.len();
        if self.traces.is_empty() {
            self.names = (1..=count).map(|number| format!("x{number}")).collect();
            self.channels.resize(count, Channel::default());
        }
        if count != self.channels.len() {
            let problem = format!(
                "this row has {count} channels, but the first has {}",
                self.channels.len()
            );
            return Err(DataError::new(
                &self.file.place(series.line.offset),
                problem,
            ));
        }

        match series.channels.iter().map(Vec::len).max() {
            Some(length @ 1..) => Ok(length),
            _ => Err(DataError::new(
                &self.file.place(series.line.offset),
                "this row has no samples",
            )),
        }
    }

    /// Adds a series whose samples are evenly spaced. A short channel ends in gaps.
    pub fn add_even(&mut self, series: &Series) -> Result<()> {
        let length = self.check(series)?;
        let previous = self.traces.last().map(|trace| &trace.timeline);
        let timeline = Timeline::even(length, self.request.unit, previous);
        self.add(series, timeline, std::iter::empty())
    }

    /// Adds a series that has passed `check`, given the times of all its cells in their order.
    pub fn add_timed(&mut self, series: &Series, times: Alignment) -> Result<()> {
        self.add(series, times.timeline, times.samples.into_iter())
    }

    /// A cell for which `samples` gives none goes by its position in its channel.
    fn add(
        &mut self,
        series: &Series,
        timeline: Timeline,
        mut samples: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let missing = &self.request.options.format.missing;
        let start = self.samples;
        self.samples += timeline.len();
        // One long channel pads all the others to its length.
        self.file.check_padding(self.samples, self.channels.len())?;

        for (index, (cells, channel)) in series.channels.iter().zip(&mut self.channels).enumerate()
        {
            let name = names::describe(&self.names, index);
            channel.values.resize(self.samples, f64::NAN);

            for (position, cell) in cells.iter().enumerate() {
                let sample = start + samples.next().unwrap_or(position);
                match Notation::POINTS.sample(missing.text(cell), ColumnKind::Real, &name) {
                    Ok(value) => channel.values[sample] = value,
                    // Finding a line's number takes a pass over the text, so only the first gets one.
                    Err(error) if channel.first_bad_cell.is_none() => {
                        channel.first_bad_cell =
                            Some(error.at(&self.file.place(series.line.offset)));
                    }
                    Err(_) => {}
                }
            }
        }

        self.traces.push(Trace {
            name: (self.traces.len() + 1).to_string(),
            label: series.label.map(|label| label.trim().to_owned()),
            timeline,
        });
        Ok(())
    }

    pub fn finish(self) -> Result<LoadedFile> {
        if self.traces.is_empty() {
            return Err(DataError::no_rows(&self.file.name));
        }

        let missing = &self.request.options.format.missing;
        let values = self.channels.into_iter().map(|mut channel| {
            missing.erase(&mut channel.values);
            channel.first_bad_cell.map_or(Ok(channel.values), Err)
        });
        let columns = DecodedColumns::with_made_up_names(&self.file.name, self.names, values);
        Ok(LoadedFile {
            traces: self.traces,
            columns: Box::new(columns),
        })
    }
}

//! Reads the layouts of the time-series archives, which have one trace a row: the UCR archive's
//! `.tsv`, and sktime's `.ts`.

use std::sync::Arc;

use super::clock::Timeline;
use super::dataset::{Block, LoadedFile, Part, Trace};
use super::files::TextFile;
use super::number::{Notation, is_numeral};
use super::{ColumnKind, ColumnRef, DataError, LoadOptions, names};
use crate::decimal::{Decimal, shortest};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// The label and then the samples, between tabs. NaN pads the shorter traces.
    Ucr,
    /// `@` settings, then channels between colons, with commas between samples and the label last.
    Sktime,
}

impl Layout {
    pub fn of(file: &TextFile, options: &LoadOptions) -> Option<Self> {
        if file.has_extension("ts") {
            return Some(Self::Sktime);
        }
        if !file.has_extension("tsv") || options.time.is_some() || options.id.is_some() {
            return None;
        }
        let mut rows = lines(file).map(|(_, line)| line.split_once('\t'));
        let (label, samples) = rows.next()??;
        // A word over a column of numbers is a header, whatever follows it.
        let is_header = !is_numeral(label.trim())
            && rows.next().flatten().is_some_and(|(label, _)| is_numeral(label.trim()));
        let is_sample = |cell: &str| is_numeral(cell.trim()) || is_gap(cell.trim());
        (!is_header && samples.split('\t').all(is_sample)).then_some(Self::Ucr)
    }
}

pub struct Archive {
    file: String,
    pub names: Vec<String>,
    channels: Vec<Channel>,
}

struct Channel {
    block: Arc<Block>,
    first_bad_cell: Option<DataError>,
}

impl Archive {
    pub(super) fn block(
        &self,
        column: &ColumnRef,
        kind: ColumnKind,
    ) -> Result<Arc<Block>, DataError> {
        let index = match column {
            ColumnRef::Name(_) if self.channels.len() == 1 => 0,
            _ => names::find(&self.file, &self.names, column)?,
        };
        let Channel { block, first_bad_cell } = &self.channels[index];
        if let Some(error) = first_bad_cell {
            return Err(error.clone());
        }
        if !block.is(kind) {
            let name = names::describe(&self.names, index);
            for value in block.values.iter().filter(|value| !value.is_nan()) {
                let sample = Notation::POINTS.sample(&shortest(*value), kind, &name);
                sample.map_err(|error| error.at(&self.file))?;
            }
        }
        Ok(block.clone())
    }
}

/// The lines that are not blank or comments, each with its offset.
fn lines(file: &TextFile) -> impl Iterator<Item = (usize, &str)> {
    let lines = file.text.split_inclusive(['\n', '\r']).scan(0, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len(), line.trim_end()))
    });
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']))
}

fn is_gap(cell: &str) -> bool {
    cell.is_empty() || cell == "?" || cell.eq_ignore_ascii_case("nan")
}

/// Reads the settings of a `.ts` file up to `@data`, and says whether its rows end in a label.
fn read_settings<'a>(
    file: &TextFile,
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Result<bool, DataError> {
    let mut has_labels = false;
    for (offset, line) in lines {
        let line = line.to_lowercase();
        match line.split_whitespace().take(2).collect::<Vec<_>>()[..] {
            ["@data", ..] => return Ok(has_labels),
            ["@classlabel" | "@targetlabel", "true"] => has_labels = true,
            ["@timestamps", "true"] => {
                return Err(DataError::new(
                    &file.place(offset),
                    "`.ts` files with timestamps cannot be read",
                )
                .with_hint("write the data as CSV, with columns for the id and the time"));
            }
            _ => {}
        }
    }
    Err(DataError::new(&file.name, "there is no `@data` line, which sktime's `.ts` format needs"))
}

pub fn read(
    file: &TextFile,
    layout: Layout,
    options: &LoadOptions,
    unit: Decimal,
) -> Result<LoadedFile, DataError> {
    if options.time.is_some() || options.id.is_some() {
        return Err(DataError::new(&file.name, "a `.ts` file has no column for `time` or `id`")
            .with_hint("each row is a trace; `dt:` gives the time between its samples"));
    }
    let mut lines = lines(file);
    let has_labels = layout == Layout::Ucr || read_settings(file, &mut lines)?;
    let mut traces: Vec<Trace> = Vec::new();
    let mut names = Vec::new();
    let mut channels: Vec<(Vec<f64>, Option<DataError>)> = Vec::new();
    for (offset, line) in lines {
        let refuse = |problem: &str| Err(DataError::new(&file.place(offset), problem));
        let (label, series, separator) = match layout {
            Layout::Ucr => {
                let (label, samples) = line.split_once('\t').unwrap_or((line, ""));
                (Some(label), vec![samples], '\t')
            }
            Layout::Sktime => {
                let mut series: Vec<_> = line.split(':').collect();
                (series.pop_if(|_| has_labels), series, ',')
            }
        };
        if traces.is_empty() {
            names = (1..=series.len()).map(|number| format!("x{number}")).collect();
            channels.resize(series.len(), (Vec::new(), None));
        }
        if series.len() != channels.len() {
            let (own, first) = (series.len(), channels.len());
            return refuse(&format!("this row has {own} channels, but the first has {first}"));
        }
        let start = channels.first().map_or(0, |(values, _)| values.len());
        let mut end = start;
        for (index, (text, (values, first_bad_cell))) in
            series.iter().zip(&mut channels).enumerate()
        {
            let name = names::describe(&names, index);
            for cell in text.split(separator).map(str::trim) {
                let cell = if is_gap(cell) { "" } else { cell };
                values.push(Notation::POINTS.sample(cell, ColumnKind::Real, &name).unwrap_or_else(
                    |error| {
                        first_bad_cell.get_or_insert_with(|| error.at(&file.place(offset)));
                        f64::NAN
                    },
                ));
                // Gaps at the end are padding in a `.tsv`, but take up time in a `.ts`.
                if !cell.is_empty() || layout == Layout::Sktime {
                    end = end.max(values.len());
                }
            }
        }
        if end == start {
            return refuse("this row has no samples");
        }
        file.check_padding(end, channels.len())?;
        channels.iter_mut().for_each(|(values, _)| values.resize(end, f64::NAN));
        let timeline =
            Timeline::even(end - start, unit, traces.last().map(|trace| &trace.timeline));
        let label = label.map(|label| label.trim().to_owned());
        traces.push(Trace { name: (traces.len() + 1).to_string(), label, timeline });
    }
    if traces.is_empty() {
        return Err(file.no_rows());
    }
    let channel =
        |(values, first_bad_cell)| Channel { block: Block::new(values, false), first_bad_cell };
    let channels = channels.into_iter().map(channel).collect();
    Ok(LoadedFile {
        traces,
        part: Part::Archive(Archive { file: file.name.clone(), names, channels }),
    })
}

//! LabVIEW's measurement files, `.lvm`.
//!
//! A file header is followed by segments of rows, each perhaps with a header of its own. A header is
//! a list of tagged settings that ends in `***End_of_Header***`. The names come next, and start with
//! `X_Value`. That column is there once, before each channel, or empty if `X0` and `Delta_X` give it.

use super::lines::{Line, head_contains, lines};
use super::plain::{PlainText, Run};
use super::sampling::{Sampling, setting};
use crate::base::decimal::Decimal;
use crate::data::cells::markers::is_missing;
use crate::data::error::{Result, quoted};
use crate::data::files::TextFile;
use crate::logic::TimeUnit;

const END_OF_HEADER: &str = "***End_of_Header***";
const TIME: &str = "X_Value";

pub fn rewrite(plain: &mut PlainText) -> Result<()> {
    let file = &plain.file;
    if !head_contains(&file.text, END_OF_HEADER) {
        return Ok(());
    }
    let Some(names) = lines(file.text.to_str()).find(|line| line.first_cell() == TIME) else {
        return Ok(());
    };
    let Some(separator) = names.separator() else {
        return Ok(());
    };

    let mut reader = Reader::new(file, names, separator);
    for line in lines(file.text.to_str()) {
        reader.read(line)?;
        // A line of a header stays as a blank one, so that the rows keep their numbers.
        reader.text.push('\n');
    }
    let Reader {
        text,
        decimal,
        runs,
        ..
    } = reader;

    let is_over_time = head_contains(&file.text, &format!("X_Dimension{separator}Time"));
    plain.time_unit = is_over_time.then_some(TimeUnit::Second);
    plain.format.header = Some(names.number);
    plain.format.separator = Some(separator as u8);
    plain.format.decimal = plain.format.decimal.or(decimal);
    // A single run is the whole file, and is named for it.
    plain.runs = if runs.len() > 1 { runs } else { Vec::new() };
    plain.file.text = text.into();
    Ok(())
}

struct Reader<'a> {
    file: &'a TextFile,
    names: Line<'a>,
    separator: char,
    /// The plain table so far.
    text: String,
    runs: Vec<Run>,
    decimal: Option<char>,
    has_times: bool,
    /// The latest `X0` and `Delta_X`.
    start: Option<Line<'a>>,
    step: Option<Line<'a>>,
    sampling: Option<Sampling>,
    /// The first line of a header that has not ended.
    open_header: Option<Line<'a>>,
    is_in_special_block: bool,
    rows_in_segment: i64,
    segment_start: Option<Decimal>,
}

impl<'a> Reader<'a> {
    fn new(file: &'a TextFile, names: Line<'a>, separator: char) -> Self {
        Self {
            file,
            names,
            separator,
            text: String::with_capacity(file.text.len()),
            runs: Vec::new(),
            decimal: None,
            has_times: true,
            start: None,
            step: None,
            sampling: None,
            open_header: None,
            is_in_special_block: false,
            rows_in_segment: 0,
            segment_start: None,
        }
    }

    fn read(&mut self, line: Line<'a>) -> Result<()> {
        let mut cells = line.cells(self.separator);
        let tag = cells.next().unwrap_or("");
        // A row may start with `NaN`, which is no tag.
        let is_setting = tag.starts_with(char::is_alphabetic) && !is_missing(tag);

        match tag {
            // Such a block holds whatever the program that wrote it likes.
            "***Start_Special***" => self.is_in_special_block = true,
            "***End_Special***" => self.is_in_special_block = false,
            _ if self.is_in_special_block || line.is_blank() || tag.starts_with('#') => {}
            END_OF_HEADER => {
                self.open_header = None;
                self.rows_in_segment = 0;
            }
            TIME => self.read_names(line)?,
            _ if is_setting => self.read_setting(line, tag, cells.next().unwrap_or("")),
            _ if line.number > self.names.number => self.read_row(line, tag)?,
            _ => {}
        }
        Ok(())
    }

    fn read_setting(&mut self, line: Line<'a>, tag: &str, value: &str) {
        self.open_header.get_or_insert(line);
        match tag {
            "Decimal_Separator" => {
                self.decimal = value.chars().next().filter(|c| ".,".contains(*c))
            }
            "X_Columns" => self.has_times = value != "No",
            "X0" => self.start = Some(line),
            "Delta_X" => self.step = Some(line),
            _ => {}
        }
    }

    fn read_names(&mut self, line: Line) -> Result<()> {
        self.open_header = None;
        if line.number == self.names.number {
            self.text.push_str(line.text);
        } else if !self.filled_cells(line).eq(self.filled_cells(self.names)) {
            return Err(line
                .error(self.file, "this segment has other channels than the first")
                .with_hint("save each set of channels in a file of its own"));
        }
        Ok(())
    }

    fn filled_cells<'l>(&self, line: Line<'l>) -> impl Iterator<Item = &'l str> + use<'l> {
        line.cells(self.separator).filter(|cell| !cell.is_empty())
    }

    fn read_row(&mut self, line: Line, time: &str) -> Result<()> {
        // A header that never ended was a row whose time is a word.
        if let Some(stray) = self.open_header {
            let problem = format!(
                "{} is neither a time nor part of a header",
                quoted(stray.first_cell())
            );
            return Err(stray.error(self.file, problem));
        }
        if self.rows_in_segment == 0 {
            self.start_segment(line, time)?;
        }

        if let Some(sampling) = self.sampling.filter(|_| time.is_empty()) {
            let time = sampling
                .time(self.rows_in_segment)
                .ok_or_else(|| line.error(self.file, "this row's time has too many digits"))?;
            let values = &line.text[line.text.find(self.separator).unwrap_or(0)..];
            self.text.push_str(&time);
            self.text.push_str(values);
        } else {
            self.text.push_str(line.text);
        }
        self.rows_in_segment += 1;
        Ok(())
    }

    /// A segment goes on from the last, unless its clock starts again.
    fn start_segment(&mut self, line: Line, time: &str) -> Result<()> {
        if !self.has_times {
            self.sampling = Some(self.shared_sampling(line)?);
        }
        let start = setting(time).or(self.sampling.map(|sampling| sampling.start));

        let earlier = std::mem::replace(&mut self.segment_start, start);
        let restarts = earlier
            .zip(start)
            .is_some_and(|(a, b)| b.to_f64() <= a.to_f64());
        if restarts || self.runs.is_empty() {
            let name = (self.runs.len() + 1).to_string();
            self.runs.push(Run {
                start: self.text.len(),
                name,
            });
        }
        Ok(())
    }

    fn shared_sampling(&self, row: Line) -> Result<Sampling> {
        const HINT: &str = "save the file with an X column for each channel";
        let (Some(start), Some(step)) = (self.start, self.step) else {
            return Err(row
                .error(self.file, "no `X0` and `Delta_X` give this row a time")
                .with_hint(HINT));
        };

        // After the tag, each channel has a value of its own.
        let settings = self
            .filled_cells(start)
            .zip(self.filled_cells(step))
            .skip(1);
        let mut channels = settings.map(|(start, step)| Sampling::new(start, step));
        let first = channels.next().flatten();
        first
            .filter(|_| channels.all(|other| other == first))
            .ok_or_else(|| {
                let problem = "the channels need one `X0`, and one `Delta_X` above 0";
                step.error(self.file, problem).with_hint(HINT)
            })
    }
}

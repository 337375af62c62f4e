//! A Rigol oscilloscope's export, whose first column counts the samples:
//!
//! ```text
//! X,CH1,CH2,Start,Increment,
//! Sequence,Volt,Volt,-6.0e-03,1.0e-05
//! 0,1.2,3.4,
//! ```

use super::lines::{Line, head, head_contains, lines};
use super::plain::PlainText;
use super::sampling::Sampling;
use crate::data::cells::number::is_numeral;
use crate::data::error::{Result, quoted};
use crate::data::files::{Text, TextFile};
use crate::data::formats::delimited::records::clean;
use crate::logic::TimeUnit;

struct Header<'a> {
    names: Line<'a>,
    units: Line<'a>,
    separator: char,
    /// The columns before `Start`.
    width: usize,
}

impl<'a> Header<'a> {
    fn find(text: &'a Text) -> Option<Self> {
        // One search spares every other file the splitting into lines.
        if !head_contains(text, "Increment") {
            return None;
        }
        let mut filled = lines(head(text)).filter(|line| !line.is_blank());
        let names = filled.find(|line| line.text.contains("Increment"))?;
        let units = filled.next()?;
        let first_row = filled.next()?;
        let separator = names.separator()?;

        let cells: Vec<&str> = names.cells(separator).collect();
        let width = cells
            .windows(2)
            .position(|pair| pair == ["Start", "Increment"])?;

        // In an ordinary table with these columns, every row would fill them.
        let is_unfilled = first_row.cells(separator).skip(width).all(str::is_empty);
        let is_units = !is_numeral(units.first_cell());
        (width > 1 && is_units && is_unfilled).then_some(Self {
            names,
            units,
            separator,
            width,
        })
    }

    fn sampling(&self, file: &TextFile) -> Result<Sampling> {
        let mut settings = self.units.cells(self.separator).skip(self.width);
        let start = settings.next().unwrap_or("");
        let step = settings.next().unwrap_or("");
        Sampling::new(start, step).ok_or_else(|| {
            self.units
                .error(file, "`Start` needs a number, and `Increment` one above 0")
        })
    }

    fn column_names(&self) -> String {
        let kept: Vec<&str> = self
            .names
            .text
            .split(self.separator)
            .take(self.width)
            .collect();
        kept.join(&self.separator.to_string())
    }

    fn is_above(&self, line: Line) -> bool {
        line.number > self.units.number
    }
}

pub fn rewrite(plain: &mut PlainText) -> Result<()> {
    let file = &plain.file;
    let Some(header) = Header::find(&file.text) else {
        return Ok(());
    };
    let sampling = header.sampling(file)?;

    // A time is longer than the number that it replaces.
    let mut text = String::with_capacity(2 * file.text.len());
    for line in lines(file.text.to_str()) {
        if line.number == header.names.number {
            text.push_str(&header.column_names());
        } else if header.is_above(line) && !line.is_blank() && !line.text.starts_with('#') {
            let end = line.text.find(header.separator).unwrap_or(line.text.len());
            let (index, values) = line.text.split_at(end);
            let time = clean(index)
                .parse()
                .ok()
                .and_then(|index| sampling.time(index));
            let time = time.ok_or_else(|| {
                line.error(
                    file,
                    format!("{} is not the number of a sample", quoted(index)),
                )
            })?;
            text.push_str(&time);
            text.push_str(values);
        }
        text.push('\n');
    }

    plain.format.header = Some(header.names.number);
    plain.file.text = text.into();
    plain.starts_with_time = true;
    plain.time_unit = Some(TimeUnit::Second);
    Ok(())
}

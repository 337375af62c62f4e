//! A Rigol oscilloscope's export, whose first column counts the samples:
//!
//! ```text
//! X,CH1,CH2,Start,Increment,
//! Sequence,Volt,Volt,-6.0e-03,1.0e-05
//! 0,1.2,3.4,
//! ```

use super::{Line, Plain, Sampling, head, head_contains, lines};
use crate::data::traces::number::is_numeral;
use crate::data::traces::records::clean;
use crate::data::traces::{DataError, quoted};

struct Header<'a> {
    names: Line<'a>,
    units: Line<'a>,
    separator: char,
    /// The columns before `Start`.
    width: usize,
}

impl<'a> Header<'a> {
    fn find(text: &'a str) -> Option<Self> {
        let mut filled = lines(head(text)).filter(|line| !line.is_blank());
        let names = filled.find(|line| line.text.contains("Increment"))?;
        let units = filled.next()?;
        let separator = names.separator()?;

        let cells: Vec<&str> = names.cells(separator).collect();
        let width = cells
            .windows(2)
            .position(|pair| pair == ["Start", "Increment"])?;

        // In an ordinary table with these columns, every row would fill them.
        let is_unfilled = filled
            .next()?
            .cells(separator)
            .skip(width)
            .all(str::is_empty);
        let is_units = !is_numeral(units.first_cell());
        (width > 1 && is_units && is_unfilled).then_some(Self {
            names,
            units,
            separator,
            width,
        })
    }
}

pub fn rewrite(plain: &mut Plain) -> Result<(), DataError> {
    let file = &plain.file;
    let header = head_contains(&file.text, "Increment").then(|| Header::find(&file.text));
    let Some(Header {
        names,
        units,
        separator,
        width,
    }) = header.flatten()
    else {
        return Ok(());
    };

    let [start, step] = [width, width + 1].map(|at| units.cells(separator).nth(at).unwrap_or(""));
    let sampling = Sampling::new(start, step)
        .ok_or_else(|| units.error(file, "`Start` needs a number, and `Increment` one above 0"))?;

    let mut text = String::with_capacity(2 * file.text.len());
    for line in lines(&file.text) {
        if line.number == names.number {
            let kept: Vec<&str> = line.text.split(separator).take(width).collect();
            text.push_str(&kept.join(&separator.to_string()));
        } else if line.number > units.number && !line.is_blank() && !line.text.starts_with('#') {
            let (index, values) = line
                .text
                .split_at(line.text.find(separator).unwrap_or(line.text.len()));
            let time = clean(index)
                .parse()
                .ok()
                .and_then(|index| sampling.time(index));
            text.push_str(&time.ok_or_else(|| {
                line.error(
                    file,
                    format!("{} is not the number of a sample", quoted(index)),
                )
            })?);
            text.push_str(values);
        }
        text.push('\n');
    }

    plain.format.header = Some(names.number);
    plain.file.text = text;
    plain.starts_with_time = true;
    Ok(())
}

//! Reads the times of one piece, a block at a time. A cell that no quick way reads takes the plain one.

use super::batch::{Batch, Style};
use super::cells::{BATCH, Cells};
use super::numerals::{MAX_TIME_EXPONENT, Numeral, Numerals};
use crate::base::decimal::Decimal;
use crate::data::formats::delimited::records::clean;
use crate::data::formats::delimited::table::DelimitedTable;
use crate::data::time::calendar::Calendar;
use crate::data::time::iso::IsoReader;
use crate::data::time::minute::Minute;
use crate::data::time::parse::Form;
use crate::data::time::times::{Times, rescaled};
use crate::data::time::unscaled::{Scale, Unscaled};

/// Every digit of a cell that is a plain numeral.
#[inline]
pub fn plain_time(cell: &[u8], table: &DelimitedTable) -> Option<Decimal> {
    let notation = table.dialect.notation;
    let numeral = Numeral::of(cell.trim_ascii_start(), notation.decimal_mark())?;
    numeral.time().filter(|_| notation.is_settled())
}

pub struct TimeReader<'a> {
    /// One for each line of the piece.
    slots: &'a mut [i64],
    /// That of the first row.
    form: Form,
    style: Style,
    iso: IsoReader,
    minute: Option<Minute>,
    /// A later time may change the scale of all, so they go to their slots only at the end.
    times: Times,
}

/// The times of a piece.
pub enum PieceTimes {
    InSlots {
        exponent: i32,
    },
    /// The slots have their sizes.
    Unscaled(Vec<Scale>),
    Apart(Times),
}

impl<'a> TimeReader<'a> {
    pub fn new(slots: &'a mut [i64], form: Form) -> Self {
        Self {
            slots,
            form,
            style: Style::default(),
            iso: IsoReader::default(),
            minute: None,
            times: Times::with_capacity(0),
        }
    }

    /// Takes the cells of the first column. Fails on a bad time.
    pub fn read(&mut self, table: &DelimitedTable, rows: Cells, batch: &mut Batch) -> Option<()> {
        if self.times.len() == 0 {
            self.times = Times::with_capacity(self.slots.len());
        }

        let is_standard = is_standard(&table.calendar);
        match table.roles.time[..] {
            [column] if is_standard && self.form == Form::Number => {
                (0..rows.count).step_by(BATCH).try_for_each(|start| {
                    let rows = rows.rows(start..rows.count.min(start + BATCH));
                    let mark = table.dialect.notation.decimal_mark();
                    batch.read(rows.shifted(column), &mut self.style, mark);
                    self.push_numerals(table, rows, batch)
                })
            }
            [column] if is_standard => self.read_timestamps(table, rows, column),
            _ => (0..rows.count).try_for_each(|row| self.read_plainly(table, rows, row)),
        }
    }

    fn push_numerals(&mut self, table: &DelimitedTable, rows: Cells, batch: &Batch) -> Option<()> {
        // Nearly always they all fit the scale so far.
        if let Times::Scaled { units, exponent } = &mut self.times {
            let mut scaled = [0; BATCH];
            let scaled = &mut scaled[..rows.count];
            if scale(&batch.numerals, *exponent, scaled).is_some() {
                units.extend(scaled);
                return Some(());
            }
        }

        for row in 0..rows.count.min(BATCH) {
            let numeral = batch.numerals.get(row);
            match i64::try_from(numeral.size) {
                Ok(size) if numeral.exponent.unsigned_abs() <= MAX_TIME_EXPONENT => {
                    let mantissa = if numeral.is_negative { -size } else { size };
                    self.times.push_digits(mantissa, numeral.exponent as i32);
                }
                _ => self.read_plainly(table, rows, row)?,
            }
        }
        Some(())
    }

    fn read_timestamps(
        &mut self,
        table: &DelimitedTable,
        rows: Cells,
        column: usize,
    ) -> Option<()> {
        let cells = rows.shifted(column);
        for row in 0..cells.count {
            match self.iso.read(cells.bytes(cells.trimmed(cells.span(row)))) {
                Some(stamp) if stamp.form == self.form => {
                    self.times.push_digits(stamp.digits, stamp.place);
                }
                _ => self.read_plainly(table, rows, row)?,
            }
        }
        Some(())
    }

    #[inline(never)]
    fn read_plainly(&mut self, table: &DelimitedTable, rows: Cells, row: usize) -> Option<()> {
        let (&column, dates) = table.roles.time.split_last()?;
        let date = dates.first().map(|column| rows.shifted(*column).get(row));
        let time = rows.shifted(column).get(row);

        let cell = table.time_of(date.as_deref().map(clean), clean(&time));
        if self.form == Form::Number
            && is_standard(&table.calendar)
            && let Some(time) = plain_time(cell.as_bytes(), table)
        {
            self.times.push(time);
            return Some(());
        }
        if let Some(time) = self.minute.as_ref().and_then(|minute| minute.read(&cell)) {
            self.times.push(time);
            return Some(());
        }

        let time = table.calendar.parse(&cell, table.dialect.notation).ok()?;
        if is_standard(&table.calendar) {
            self.minute = Minute::of(&cell, time.value);
        }
        (time.form == self.form).then(|| self.times.push(time.value))
    }

    pub fn finish(self) -> PieceTimes {
        match self.times {
            Times::Scaled { units, exponent } => {
                self.slots[..units.len()].copy_from_slice(&units);
                PieceTimes::InSlots { exponent }
            }
            Times::Unscaled(Unscaled { sizes, scales }) => {
                self.slots[..sizes.len()].copy_from_slice(&sizes);
                PieceTimes::Unscaled(scales)
            }
            times => PieceTimes::Apart(times),
        }
    }
}

/// Gives each numeral in units of `10^exponent`, if they all are whole numbers of them that fit.
fn scale(numerals: &Numerals, exponent: i32, units: &mut [i64]) -> Option<()> {
    for (lane, slot) in units.iter_mut().enumerate() {
        let numeral = numerals.get(lane);
        let own = i16::try_from(numeral.exponent).ok()?;
        let size = rescaled(numeral.size.try_into().ok()?, i32::from(own) - exponent)?;
        *slot = if numeral.is_negative { -size } else { size };
    }
    Some(())
}

/// Whether a number or ISO 8601 means in it just what it says.
fn is_standard(calendar: &Calendar) -> bool {
    matches!(calendar, Calendar::Standard | Calendar::Detected(_))
}

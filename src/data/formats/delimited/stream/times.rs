//! Reads the times of a stream's rows, and says what they count in.

use jiff::Timestamp;
use jiff::tz::Offset;

use crate::base::decimal::Decimal;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result};
use crate::data::formats::delimited::scan;
use crate::data::formats::delimited::table::DelimitedTable;
use crate::data::layout::numeric_dates::NumericDates;
use crate::data::options::LoadRequest;
use crate::data::table::raw::RawTable;
use crate::data::time::calendar::Calendar;
use crate::data::time::cycle::Cycle;
use crate::data::time::epoch::{EpochUnit, may_be_date};
use crate::data::time::leap::LeapSeconds;
use crate::data::time::minute::Minute;
use crate::data::time::parse::{Form, WrittenTime};
use crate::data::time::scaling::Scaling;
use crate::logic::{TimeUnit, Timescale};

/// How the times of a stream relate to those that formulas count in.
#[derive(Clone, Copy)]
pub struct RowClock {
    /// The time of the first good row, or 0 if rows are counted.
    first: WrittenTime,
    factor: Decimal,
    cycle: Option<Cycle>,
    /// What the times count in after `factor`, if that is known.
    pub timescale: Option<Timescale>,
}

impl RowClock {
    /// The time from one row's to another's.
    #[inline]
    pub fn elapsed(&self, origin: Decimal, time: Decimal) -> Option<Decimal> {
        time.minus(origin)?.times(self.factor)
    }

    /// Whether a time counts from a fixed date, so that its clock cannot have started again.
    pub(super) fn is_date(&self, time: Decimal) -> bool {
        match self.first.form {
            Form::Zoned | Form::Local => true,
            Form::Number => may_be_date(time),
            Form::HoursMinutesSeconds => false,
        }
    }

    /// The cycle whose end seems to lie between the `latest` time and an earlier one that follows it.
    pub(super) fn wrap(&self, latest: Decimal, time: Decimal) -> Option<Cycle> {
        self.cycle.filter(|cycle| cycle.wraps(latest, time))
    }

    /// The unit in which plain times are dates, if it is finer than the second.
    pub fn epoch_unit(&self) -> Option<EpochUnit> {
        EpochUnit::of(self.first.value).filter(|_| self.first.form == Form::Number)
    }

    /// How long a nanosecond is, if the times are dates. No such clock is finer.
    pub fn nanosecond(&self) -> Option<f64> {
        let is_dated = self.first.form != Form::Number || may_be_date(self.first.value);
        let seconds = self.epoch_unit().map_or(1.0, |unit| unit.scale);
        is_dated.then(|| 1e-9 / seconds * self.factor.to_f64())
    }

    /// A time since an `origin`, on the rows' own clock if that is written as numbers.
    pub fn shown(&self, origin: Decimal, elapsed: f64) -> f64 {
        if self.first.form != Form::Number {
            return elapsed;
        }
        // The sum is decimal, so that 0.1 after 0.2 is shown as 0.3.
        let origin = origin.times(self.factor);
        let time = origin.and_then(|origin| origin.plus(Decimal::from_f64(elapsed)?));
        time.map_or(elapsed, Decimal::to_f64)
    }

    /// The same in ISO 8601, if the times are timestamps. Those with an offset are given in UTC.
    pub fn timestamp(&self, origin: Decimal, elapsed: f64) -> Option<String> {
        if !matches!(self.first.form, Form::Zoned | Form::Local) {
            return None;
        }
        let since_origin = (elapsed / self.factor.to_f64() * 1e9).round() as i128;
        let nanoseconds = origin.floor_in(-9)?.checked_add(since_origin)?;

        let range = Timestamp::MIN.as_nanosecond()..=Timestamp::MAX.as_nanosecond();
        let stamp = Timestamp::from_nanosecond(Some(nanoseconds).filter(|it| range.contains(it))?);
        Some(match self.first.form {
            Form::Zoned => stamp.ok()?.to_string(),
            _ => Offset::UTC.to_datetime(stamp.ok()?).to_string(),
        })
    }
}

pub struct TimeReader {
    pub clock: RowClock,
    /// Whether the first rows show how times are written, or need none.
    pub is_settled: bool,
    calendar: Calendar,
    numeric_dates: Option<NumericDates>,
    /// Whether a cell of digits is a time just as it stands.
    is_plain: bool,
    leaps: LeapSeconds,
    minute: Option<Minute>,
}

impl TimeReader {
    /// The table has the first rows, of which some may be bad.
    pub fn new(table: &DelimitedTable, request: &LoadRequest) -> Result<Self> {
        let options = &request.options;
        let cells = time_cells(table);
        let calendar = Calendar::of(
            options.time_format.as_deref(),
            |visit| visit_all(&cells, visit),
            |error| error.at(table.file()),
        )?;

        let notation = table.dialect.notation;
        let times = cells.iter().map(|cell| calendar.parse(cell, notation));
        let times: Vec<WrittenTime> = times.flatten().collect();
        let zero = WrittenTime::number(Decimal::new(0, 0));
        let mut first = times.first().copied().unwrap_or(zero);

        let mut factor = request.unit;
        let mut numeric_dates = None;
        if let ([column], Form::Number) = (&table.roles.time[..], first.form) {
            let numbers = times.iter().map(|time| time.value);
            numeric_dates = NumericDates::detect(numbers, &table.names()[*column], options)
                .map_err(|error| error.at(table.file()))?;
        }
        if let Some(dates) = &numeric_dates {
            first = dates.read(first.value)?;
            factor = Decimal::new(1, 0);
        }

        let own_unit = match first.form {
            Form::Number => table.roles.time.last().and_then(|it| table.time_unit(*it)),
            _ => Some(TimeUnit::Second),
        };
        let Scaling { factor, timescale } = options.scaling(own_unit, factor);
        Ok(Self {
            clock: RowClock {
                first,
                factor,
                cycle: calendar.cycle(first.form),
                timescale,
            },
            is_settled: !times.is_empty() || table.roles.time.is_empty(),
            is_plain: first.form == Form::Number && options.time_format.is_none(),
            calendar,
            numeric_dates,
            leaps: LeapSeconds::default(),
            minute: None,
        })
    }

    #[inline]
    pub fn read(&mut self, table: &DelimitedTable, cell: &str) -> Result<Decimal> {
        if self.is_plain
            && let Some(time) = scan::plain_time(cell.as_bytes(), table)
        {
            return Ok(time);
        }
        if let Some(time) = self.minute.as_ref().and_then(|minute| minute.read(cell)) {
            return Ok(self.leaps.elapsed(time, false));
        }
        self.read_in_full(table, cell)
    }

    fn read_in_full(&mut self, table: &DelimitedTable, cell: &str) -> Result<Decimal> {
        let mut time = self.calendar.parse(cell, table.dialect.notation)?;
        if let (Some(dates), Form::Number) = (&self.numeric_dates, time.form) {
            time = dates.read(time.value)?;
        }

        if time.form != self.clock.first.form {
            let own = time.form.description();
            let first = self.clock.first.form.description();
            let problem = format!("this time is {own}, but the first was {first}");
            return Err(DataError::unplaced(problem));
        }
        if time.form == Form::Number {
            return Ok(time.value);
        }

        // A leap second moves only later times, so it can be noted as it comes.
        let has_second_sixty = self.calendar.has_second_sixty(cell);
        if has_second_sixty {
            self.leaps.note(time);
        }
        if !matches!(self.calendar, Calendar::Given(_)) {
            self.minute = Minute::of(cell, time.value);
        }
        Ok(self.leaps.elapsed(time.value, has_second_sixty))
    }
}

fn time_cells(table: &DelimitedTable) -> Vec<String> {
    let mut cells = Vec::new();
    let mut records = table.records();
    while let Some(record) = records.read() {
        let time = table.time(&record.cells);
        if table.is_row(&record.cells) && time.contains(|c: char| c.is_ascii_digit()) {
            cells.push(time.into_owned());
        }
    }
    cells
}

fn visit_all(cells: &[String], visit: &mut Visit) -> Result<()> {
    for cell in cells {
        if visit(cell)? == Flow::Stop {
            break;
        }
    }
    Ok(())
}

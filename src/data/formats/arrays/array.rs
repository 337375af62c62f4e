//! What a format says of an array, and how it is asked for the contents.

use super::strided::Strided;
use crate::base::decimal::Decimal;
use crate::data::channels::{Times, Values};
use crate::data::error::{DataError, Result};
use crate::data::formats::scalar::{ByteOrder, Scalar};
use crate::logic::TimeUnit;

const MAX_ARRAYS: usize = 200_000;

/// All that a format knows of its file at once.
pub struct Listing {
    pub file: String,
    pub arrays: Vec<Array>,
    pub convention: Convention,
    pub is_cut_short: bool,
    pub store: Box<dyn Store>,
}

/// Refuses a file that lists arrays or channels without end.
pub fn check_count(count: usize) -> Result<()> {
    if count <= MAX_ARRAYS {
        return Ok(());
    }
    let problem = format!("the file is past the limit of {MAX_ARRAYS} channels");
    Err(DataError::unplaced(problem))
}

#[derive(Clone, Default)]
pub struct Array {
    /// The groups or structs that it lies in, from the outermost.
    pub group: Vec<String>,
    pub name: String,
    /// Further names, in full.
    pub aliases: Vec<String>,
    /// The last axis varies fastest. It is empty for a single value.
    pub shape: Vec<usize>,
    /// How much longer its first axis may have been, before the file was cut short.
    pub lost: usize,
    /// Empty if it has none.
    pub unit: String,
    pub content: Content,
    pub role: Role,
    pub spacing: Option<Spacing>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Content {
    #[default]
    Numbers,
    Truths,
    Words,
    /// Dates with times of day. As times, they count seconds since 1970.
    Timestamps,
    /// It is listed, and using it is an error. The problem goes on from the array's name.
    Refused {
        problem: String,
        hint: Option<String>,
    },
}

impl Content {
    pub fn refused(problem: impl Into<String>, hint: &str) -> Self {
        Self::Refused {
            problem: problem.into(),
            hint: Some(hint.into()),
        }
    }

    pub fn unreadable(problem: impl Into<String>) -> Self {
        Self::Refused {
            problem: problem.into(),
            hint: None,
        }
    }

    pub fn complex() -> Self {
        Self::refused(
            "holds complex numbers",
            "save their real and imaginary parts as two arrays",
        )
    }

    pub fn cut_off() -> Self {
        Self::unreadable("was lost when the file was cut short")
    }
}

/// What the file says that an array is for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Unstated,
    Time,
    /// It labels the rows of a table, and may be their time.
    Index,
}

/// Even times that the file states for an array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spacing {
    /// Seconds since 1970, if the file says when the samples were taken.
    pub date: Option<Decimal>,
    /// From the date, if there is one.
    pub start: Decimal,
    pub step: Decimal,
    pub unit: Option<TimeUnit>,
}

impl Spacing {
    /// `None` unless both are finite, and the step is positive.
    pub fn new(start: f64, step: f64, unit: Option<TimeUnit>) -> Option<Self> {
        Some(Self {
            date: None,
            start: tidy(start)?,
            step: tidy(step).filter(|step| step.mantissa() > 0)?,
            unit,
        })
    }
}

/// Drops the noise from a number such as 1.9999999999999998e-5, and leaves one such as 1/30 whole.
fn tidy(value: f64) -> Option<Decimal> {
    let short: f64 = format!("{value:.11e}").parse().ok()?;
    let is_noise = (short - value).abs() <= 4.0 * f64::EPSILON * value.abs();
    Decimal::from_f64(if is_noise { short } else { value })
}

/// How a file's users write an index.
#[derive(Clone, Copy, PartialEq)]
pub enum Convention {
    /// `y[0]`, with the axes in the order of the shape.
    C,
    /// `y(:,1)`, with the axes reversed.
    Matlab,
}

/// Elements at even distances within an array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lane {
    pub start: usize,
    pub stride: usize,
    pub count: usize,
}

impl Lane {
    /// Its elements among all those of an array.
    pub fn within(self, bytes: &[u8], number: Scalar, order: ByteOrder) -> Strided<'_> {
        let start = self.start.saturating_mul(number.size());
        Strided {
            bytes: bytes.get(start..).unwrap_or_default(),
            stride: self.stride.saturating_mul(number.size()),
            count: self.count,
            order,
        }
    }
}

/// Arrays are numbered as they were listed.
pub trait Store: Send + Sync {
    fn values(&self, array: usize, lane: Lane) -> Result<Values>;

    fn times(&self, array: usize, lane: Lane) -> Result<Times>;

    /// What it holds in memory.
    fn bytes(&self) -> usize;
}

impl Array {
    pub fn path(&self) -> String {
        self.in_group(&self.name)
    }

    pub fn in_group(&self, name: &str) -> String {
        let groups = self.group.iter().map(String::as_str);
        groups.chain([name]).collect::<Vec<_>>().join(".")
    }

    pub fn elements(&self) -> usize {
        self.shape.iter().copied().fold(1, usize::saturating_mul)
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.content, Content::Refused { .. })
    }

    /// The unit of its values, if they are times: `ms`, `days since 1950-01-01`, or in its name.
    pub(super) fn time_unit(&self) -> Option<TimeUnit> {
        if matches!(self.content, Content::Timestamps | Content::Words) {
            return Some(TimeUnit::Second);
        }
        match self.unit.split_whitespace().next() {
            Some(word) => TimeUnit::from_word(word),
            None => {
                let name = self.name.trim_end_matches([')', ']']);
                TimeUnit::from_word(name.rsplit_once(['(', '[', '_', ' '])?.1)
            }
        }
    }

    /// Shortens an array of which only so many elements are left.
    pub fn keep(&mut self, elements: usize) {
        if elements >= self.elements() {
            return;
        }

        let axis = self.shape.iter().position(|length| *length > 1);
        let kept = axis.map_or(0, |axis| elements / self.stride(axis).max(1));
        match axis {
            // A single value would be taken for a constant.
            Some(axis) if kept > 1 => {
                self.lost = self.shape[axis] - kept;
                self.shape[axis] = kept;
            }
            _ => self.content = Content::cut_off(),
        }
    }

    /// The axes that are longer than 1, with the likeliest to be the time first.
    pub(super) fn axes(&self, convention: Convention) -> Vec<usize> {
        let mut axes = Vec::from_iter(0..self.shape.len());
        axes.retain(|axis| self.shape[*axis] > 1);
        // MATLAB's time runs down a column, but Simulink stacks matrices along the last dimension.
        if convention == Convention::Matlab && self.shape.len() == 2 {
            axes.reverse();
        }
        axes
    }

    pub(super) fn longest_axis(&self, convention: Convention) -> Option<usize> {
        let axes = self.axes(convention).into_iter().rev();
        axes.max_by_key(|axis| self.shape[*axis])
    }

    /// Whether an axis and a vector may have had one length.
    pub(super) fn fits(&self, axis: usize, vector: &Self, length: usize) -> bool {
        let is_first = self.shape[..axis].iter().all(|length| *length == 1);
        let lost = if is_first { self.lost } else { 0 };
        let own = self.shape[axis];
        own <= length.saturating_add(vector.lost) && length <= own.saturating_add(lost)
    }

    fn stride(&self, axis: usize) -> usize {
        let later = self.shape[axis + 1..].iter().copied();
        later.fold(1, usize::saturating_mul)
    }

    pub(super) fn lane_count(&self, axis: usize) -> usize {
        self.elements() / self.shape[axis]
    }

    pub(super) fn lane(&self, axis: usize, number: usize) -> Lane {
        let stride = self.stride(axis);
        let count = self.shape[axis];
        Lane {
            start: number / stride * stride * count + number % stride,
            stride,
            count,
        }
    }

    /// What follows the array's name in that of a lane, such as `[2]` or `(:,3)`.
    pub(super) fn subscript(&self, axis: usize, number: usize, convention: Convention) -> String {
        if self.lane_count(axis) == 1 {
            return String::new();
        }

        let start = self.lane(axis, number).start;
        let indices = (0..self.shape.len())
            .map(|other| (other != axis).then(|| start / self.stride(other) % self.shape[other]));
        match convention {
            Convention::C => indices.flatten().map(|it| format!("[{it}]")).collect(),
            Convention::Matlab => {
                let written = indices
                    .rev()
                    .map(|index| index.map_or(":".into(), |it| (it + 1).to_string()));
                format!("({})", written.collect::<Vec<_>>().join(","))
            }
        }
    }
}

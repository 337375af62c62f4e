//! From the raw values in a record to physical ones, or to words.
//!
//! A table of words keeps the raw number too, so `gear == "R"` and `gear > 0` both work. Where a table
//! scales most values and has words for a few, such as "not available", those few have no number.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::formula::Formula;

/// What a conversion starts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Raw {
    Integer,
    Float,
}

pub enum Conversion {
    Identity,
    Linear {
        offset: f64,
        factor: f64,
    },
    /// A quadratic over a quadratic, from the highest power down.
    Rational([f64; 6]),
    Formula(Formula),
    /// These two have one point or more, in the order of their raw values.
    Interpolated(Vec<Point>),
    Nearest(Vec<Point>),
    Table(Table),
    /// For texts. With no default, a text that is not listed stays as it is.
    FromText {
        targets: HashMap<String, Target>,
        default: Option<Target>,
    },
    /// The words of several fields of bits, each with its mask.
    Bits(Vec<(u64, Arc<Conversion>)>),
    /// These two are of version 3, with its parameters P1 to P7.
    Polynomial([f64; 6]),
    Transcendental {
        function: fn(f64) -> f64,
        parameters: [f64; 7],
    },
}

#[derive(Clone, Copy)]
pub struct Point {
    raw: f64,
    physical: f64,
}

/// From pairs of a raw and a physical value. `None` if there are none.
pub fn points(pairs: &[f64]) -> Option<Vec<Point>> {
    let pairs = pairs.as_chunks().0.iter();
    let mut points: Vec<Point> = pairs
        .map(|&[raw, physical]| Point { raw, physical })
        .collect();
    points.sort_by(|a, b| a.raw.total_cmp(&b.raw));
    (!points.is_empty()).then_some(points)
}

pub struct Table {
    rows: Vec<Row>,
    default: Target,
    has_words: bool,
    /// Whether any value becomes another number.
    scales: bool,
}

/// Its upper end counts only for integers, or if it is the lower end too.
pub struct Row {
    pub low: f64,
    pub high: f64,
    pub target: Target,
}

pub enum Target {
    Number(f64),
    Word(String),
    Converted(Arc<Conversion>),
}

pub enum Physical<'a> {
    Number(f64),
    Word(Cow<'a, str>),
}

impl Table {
    pub fn new(mut rows: Vec<Row>, default: Target) -> Self {
        rows.sort_by(|a, b| a.high.total_cmp(&b.high));
        Self {
            has_words: default.has_words() || rows.iter().any(|row| row.target.has_words()),
            scales: default.scales() || rows.iter().any(|row| row.target.scales()),
            rows,
            default,
        }
    }

    fn target(&self, value: f64, raw: Raw) -> &Target {
        let first = self.rows.partition_point(|row| row.high < value);
        // Of floats, one range may end at the value and the next start there.
        let mut candidates = self.rows[first..].iter().take(2);
        let row = candidates.find(|row| {
            row.low <= value && (value < row.high || raw == Raw::Integer || row.low == row.high)
        });
        row.map_or(&self.default, |row| &row.target)
    }
}

impl Target {
    fn has_words(&self) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Word(word) => !word.is_empty(),
            Self::Converted(conversion) => conversion.has_words(),
        }
    }

    fn scales(&self) -> bool {
        match self {
            Self::Number(_) => true,
            Self::Word(_) => false,
            Self::Converted(conversion) => conversion.scales(),
        }
    }

    fn apply(&self, value: f64, raw: Raw) -> Physical<'_> {
        match self {
            Self::Number(number) => Physical::Number(*number),
            Self::Word(word) => Physical::Word(word.into()),
            Self::Converted(conversion) => conversion.apply(value, raw),
        }
    }
}

impl Conversion {
    pub fn has_words(&self) -> bool {
        match self {
            Self::Table(table) => table.has_words,
            Self::Bits(_) => true,
            _ => false,
        }
    }

    /// Whether any value becomes another number.
    pub fn scales(&self) -> bool {
        match self {
            Self::Identity | Self::Bits(_) => false,
            Self::Linear { offset, factor } => *offset != 0.0 || *factor != 1.0,
            Self::Table(table) => table.scales,
            Self::FromText { default, .. } => matches!(default, Some(Target::Number(_))),
            _ => true,
        }
    }

    #[inline]
    pub fn number(&self, value: f64, raw: Raw) -> f64 {
        // Nearly every conversion is this one, and `apply` is too long to inline.
        if let Self::Linear { offset, factor } = self {
            return value * factor + offset;
        }
        match self.apply(value, raw) {
            Physical::Number(number) => number,
            Physical::Word(_) if self.scales() => f64::NAN,
            Physical::Word(_) => value,
        }
    }

    pub fn apply(&self, x: f64, raw: Raw) -> Physical<'_> {
        Physical::Number(match self {
            _ if x.is_nan() => x,
            Self::Identity | Self::FromText { .. } => x,
            Self::Linear { offset, factor } => x * factor + offset,
            Self::Rational([a, b, c, d, e, f]) => (a * x * x + b * x + c) / (d * x * x + e * x + f),
            Self::Formula(formula) => formula.at(x),
            Self::Interpolated(points) => interpolated(points, x),
            Self::Nearest(points) => nearest(points, x),
            Self::Table(table) => return table.target(x, raw).apply(x, raw),
            Self::Bits(fields) => return Physical::Word(bit_words(fields, x as u64).into()),
            Self::Polynomial([p1, p2, p3, p4, p5, p6]) => {
                let x = x - p5 - p6;
                (p2 - p4 * x) / (p3 * x - p1)
            }
            Self::Transcendental {
                function,
                parameters: [p1, p2, p3, p4, p5, p6, p7],
            } => {
                if *p4 == 0.0 {
                    function(((x - p7) * p6 - p3) / p1) / p2
                } else {
                    function((p3 / (x - p7) - p6) / p4) / p5
                }
            }
        })
    }

    pub fn apply_to_text<'a>(&'a self, text: &'a str) -> Physical<'a> {
        match self {
            Self::FromText { targets, default } => match targets.get(text).or(default.as_ref()) {
                Some(target) => target.apply(f64::NAN, Raw::Float),
                None => Physical::Word(text.into()),
            },
            _ => Physical::Word(text.into()),
        }
    }
}

/// The points on either side of a value, which are one point beyond the ends.
fn neighbours(points: &[Point], x: f64) -> [Point; 2] {
    let after = points.partition_point(|point| point.raw <= x);
    [
        points[after.saturating_sub(1)],
        points[after.min(points.len() - 1)],
    ]
}

fn interpolated(points: &[Point], x: f64) -> f64 {
    let [low, high] = neighbours(points, x);
    if low.raw == high.raw {
        return low.physical;
    }
    low.physical + (high.physical - low.physical) * (x - low.raw) / (high.raw - low.raw)
}

fn nearest(points: &[Point], x: f64) -> f64 {
    let [low, high] = neighbours(points, x);
    if x - low.raw <= high.raw - x {
        low.physical
    } else {
        high.physical
    }
}

fn bit_words(fields: &[(u64, Arc<Conversion>)], bits: u64) -> String {
    let mut words = Vec::new();
    for (mask, conversion) in fields {
        if let Physical::Word(word) = conversion.apply((bits & mask) as f64, Raw::Integer)
            && !word.is_empty()
        {
            words.push(word);
        }
    }
    words.join("|")
}

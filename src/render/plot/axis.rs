//! Where a number lies along one side of a panel, and the round numbers that label that side.

use crate::base::decimal::{nearest_f64, shortest};

#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    low: f64,
    high: f64,
    /// Whether ticks between whole numbers would mean nothing.
    whole: bool,
    log: bool,
    /// The names of the strips at the low and the high end that hold infinite values.
    margins: [Option<&'static str>; 2],
    /// The share of the side that each margin takes.
    pub(super) margin: f32,
}

impl Axis {
    /// An axis from the least to the greatest of some values. Infinities get margins.
    pub fn over(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high, mut whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        let mut margins = [None; 2];
        values.into_iter().for_each(|value| match value {
            f64::NEG_INFINITY => margins[0] = Some("-inf"),
            f64::INFINITY => margins[1] = Some("inf"),
            _ if value.is_nan() => {}
            _ => {
                (low, high) = (low.min(value), high.max(value));
                whole = whole && value.fract() == 0.0;
            }
        });
        if low > high {
            (low, high) = (0.0, 1.0);
        }
        let axis = Self {
            label: label.into(),
            low,
            high,
            whole,
            log: false,
            margins,
            margin: 0.0,
        };
        let size = low.abs().max(high.abs());
        // Ticks need room for a few distinct floats between the ends.
        match high - low {
            _ if size < 1e-290 => axis.widened(1.0),
            0.0 if whole && size < 10.0 => axis.widened(1.0),
            0.0 => axis.widened(size / 10.0),
            span if span < size * 1e-13 => axis.widened(size * 1e-13),
            _ => axis,
        }
    }

    /// An axis from one number to a greater one, exactly. On a `log` scale both are above 0.
    pub fn between(label: impl Into<String>, [low, high]: [f64; 2], log: bool) -> Self {
        Self {
            low,
            high,
            log,
            whole: false,
            ..Self::over(label, [])
        }
    }

    /// An axis with no label and no ticks, for a side that measures nothing.
    pub fn blank() -> Self {
        Self::over("", [])
    }

    fn widened(self, by: f64) -> Self {
        Self {
            low: (self.low - by).max(f64::MIN),
            high: (self.high + by).min(f64::MAX),
            ..self
        }
    }

    /// Leaves room at both ends, so that marks there stand clear of the frame.
    pub fn padded(self) -> Self {
        let room = self.half_span() / 10.0;
        self.widened(room)
    }

    /// Allows ticks between whole numbers, even if the values were all whole.
    pub fn fractional(self) -> Self {
        Self {
            whole: false,
            ..self
        }
    }

    /// Gives infinite values another name.
    pub fn with_margins_named(self, name: &'static str) -> Self {
        Self {
            margins: self.margins.map(|margin| margin.and(Some(name))),
            ..self
        }
    }

    /// The whole span could overflow.
    fn half_span(&self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    /// Where the finite values start and end.
    fn ends(&self) -> [f32; 2] {
        let [below, above] = self.margins.map(|name| name.map_or(0.0, |_| self.margin));
        [below, 1.0 - above]
    }

    /// Where a shape ends that reaches to a value. Only an infinite one takes in a margin.
    pub(super) fn edge(&self, value: f64) -> f32 {
        if value.is_infinite() {
            return f32::from(value > 0.0);
        }
        let [start, end] = self.ends();
        let share = match self.log {
            true => (value.max(self.low) / self.low).ln() / (self.high / self.low).ln(),
            false => (value / 2.0 - self.low / 2.0) / self.half_span(),
        };
        start + (end - start) * share.clamp(0.0, 1.0) as f32
    }

    /// Where a value lies. An infinite one lies `depth` of the way into its margin.
    pub(super) fn place(&self, value: f64, depth: f32) -> f32 {
        let [start, end] = self.ends();
        match value {
            f64::NEG_INFINITY => start * (1.0 - depth),
            f64::INFINITY => end + (1.0 - end) * depth,
            _ => self.edge(value),
        }
    }

    /// Each margin's name, and its inner and outer edge.
    pub(super) fn margins(&self) -> impl Iterator<Item = (&'static str, f32, f32)> {
        let (ends, margins) = (self.ends(), self.margins);
        (0..2).filter_map(move |end| Some((margins[end]?, ends[end], end as f32)))
    }

    /// The labels for a side of some `length`, each with its place. `room` is what one needs.
    pub(super) fn ticks(&self, length: f32, room: impl Fn(&str) -> f32) -> Vec<(f32, String)> {
        if self.label.is_empty() {
            return Vec::new();
        }
        let apart = |a: &(f32, String), b: &(f32, String)| {
            (a.0 - b.0).abs() * length >= (room(&a.1) + room(&b.1)) / 2.0
        };
        let finest = (self.half_span() / 5.0).log10().floor() as i32;
        let finest = if self.whole { finest.max(0) } else { finest };
        let steps = (finest..finest + 3).flat_map(|exponent| [1, 2, 5].map(|by| (by, exponent)));
        let mut ticks = (self.decades())
            .chain(steps.filter_map(|(step, exponent)| self.multiples(step, exponent)))
            .find(|ticks| ticks.windows(2).all(|pair| apart(&pair[0], &pair[1])))
            .unwrap_or_default();
        for (name, inner, outer) in self.margins() {
            let margin = ((inner + outer) / 2.0, name.to_string());
            // A margin's name may stand closer to a number than numbers do to each other.
            ticks.retain(|tick| {
                (tick.0 - margin.0).abs() * length >= (room(&tick.1) + room(name)) * 0.3
            });
            ticks.push(margin);
        }
        ticks
    }

    /// Ways to label a log scale, the fullest first. A short one is labelled as a linear one is.
    fn decades(&self) -> impl Iterator<Item = Vec<(f32, String)>> {
        let ways: [(&[i128], i32); 8] = [
            (&[1, 2, 5], 1),
            (&[1, 3], 1),
            (&[1], 1),
            (&[1], 2),
            (&[1], 5),
            (&[1], 10),
            (&[1], 20),
            (&[1], 50),
        ];
        let ticks = |(digits, stride): (&[i128], i32)| {
            let exponents = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
            let exponents = exponents.filter(|exponent| exponent % stride == 0);
            let values = exponents.flat_map(|at| digits.iter().map(move |by| nearest_f64(*by, at)));
            let text = |value: f64| match (1e-4..1e6).contains(&value) {
                true => shortest(value),
                false => format!("{value:e}"),
            };
            let values = values.filter(|value| (self.low..=self.high).contains(value));
            values
                .map(|value| (self.edge(value), text(value)))
                .collect()
        };
        ways.into_iter()
            .filter(|_| self.log && self.high >= 10.0 * self.low)
            .map(ticks)
    }

    /// The multiples of `step × 10^exponent`, unless they are too many.
    fn multiples(&self, step: i128, exponent: i32) -> Option<Vec<(f32, String)>> {
        const MOST: f64 = 10.0;
        let size = nearest_f64(step, exponent);
        let (first, last) = ((self.low / size).floor(), (self.high / size).ceil());
        let values = (first as i128..=last as i128)
            .map(|count| nearest_f64(count * step, exponent))
            .filter(|value| (self.low..=self.high).contains(value));
        let text = |value: f64| match (shortest(value), format!("{value:e}")) {
            (_, short) if exponent >= 6 && value != 0.0 => short,
            (plain, _) => plain,
        };
        (last - first <= MOST + 1.0).then(|| {
            values
                .map(|value| (self.edge(value), text(value)))
                .collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: [f64; 2]) -> Vec<String> {
        let ticks = Axis::over("x", values).ticks(300.0, |_| 50.0);
        assert!(ticks.iter().all(|(place, _)| (0.0..=1.0).contains(place)));
        ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_decimals() {
        assert_eq!(labels([0.0, 0.5]), ["0", "0.1", "0.2", "0.3", "0.4", "0.5"]);
        assert_eq!(labels([0.0, 1.0]), ["0", "1"]);
        assert_eq!(labels([3.0, 3.0]), ["2", "3", "4"]);
        assert_eq!(labels([f64::MIN, f64::MAX]), ["-1e308", "0", "1e308"]);
    }

    #[test]
    fn a_log_scale_has_ticks_at_round_powers() {
        let ticks = |ends| Axis::between("x", ends, true).ticks(300.0, |_| 40.0);
        let labels = |ends| {
            ticks(ends)
                .into_iter()
                .map(|(_, label)| label)
                .collect::<Vec<_>>()
        };
        assert_eq!(ticks([0.01, 100.0])[2], (0.5, "1".into()));
        assert_eq!(labels([1.0, 30.0]), ["1", "2", "5", "10", "20"]);
        assert_eq!(labels([1e-9, 1.0]), ["1e-8", "1e-6", "0.0001", "0.01", "1"]);
        assert_eq!(labels([2.0, 4.0]), ["2", "2.5", "3", "3.5", "4"]);
    }

    #[test]
    fn every_range_has_ticks() {
        let ends = [
            0.0,
            5e-324,
            1e-300,
            1e-290,
            1.000000000000001e-290,
            1.0,
            1.0 + f64::EPSILON,
            1e17,
        ];
        let ends = ends
            .into_iter()
            .chain([f64::MAX, f64::MIN, f64::INFINITY, f64::NAN]);
        for (low, high) in ends
            .clone()
            .flat_map(|low| ends.clone().map(move |high| (low, high)))
        {
            assert!(
                (1..12).contains(&labels([low, high]).len()),
                "{low:e} to {high:e}"
            );
        }
    }
}

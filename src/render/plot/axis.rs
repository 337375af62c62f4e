//! Where a number lies along one side of a panel.
//!
//! Infinite values get a strip of their own at that end, a *margin*:
//!
//! ```text
//! | -inf |  low                              high  |  inf |
//! 0                                                       1
//! ```

#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) scale: Scale,
    /// The name of the margin at the low end, if there is one.
    below: Option<&'static str>,
    above: Option<&'static str>,
    /// The share of the side that each margin takes.
    pub(super) margin: f32,
    /// Whether a user has chosen its ends, so that some values may lie beyond them.
    pub(super) is_limited: bool,
}

/// The ends that a user has chosen for the axes. An infinite end is left to the data.
#[derive(Clone, Copy, Default)]
pub struct Ranges {
    pub x: Option<[f64; 2]>,
    pub y: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scale {
    Linear,
    /// Linear, for values between which a tick would mean nothing.
    WholeNumbers,
    Log,
}

/// The strip at one end of an axis that holds infinite values.
pub(super) struct Margin {
    pub name: &'static str,
    pub inner: f32,
    pub outer: f32,
}

impl Axis {
    /// An axis from the least to the greatest of some values. Infinities get margins.
    pub fn over(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let mut axis = Self::linear(label, f64::INFINITY, f64::NEG_INFINITY);
        axis.scale = Scale::WholeNumbers;
        // The values are often nested iterators, which run much faster this way than in a loop.
        values.into_iter().for_each(|value| axis.include(value));

        // With no finite value, any range will do.
        if axis.low > axis.high {
            axis.low = 0.0;
            axis.high = 1.0;
        }
        axis.with_room_for_ticks()
    }

    /// An axis from one number to a greater one, exactly.
    pub fn linear(label: impl Into<String>, low: f64, high: f64) -> Self {
        Self {
            label: label.into(),
            low,
            high,
            scale: Scale::Linear,
            below: None,
            above: None,
            margin: 0.0,
            is_limited: false,
        }
    }

    /// The same on a log scale. Both ends are above 0.
    pub fn logarithmic(label: impl Into<String>, low: f64, high: f64) -> Self {
        Self {
            scale: Scale::Log,
            ..Self::linear(label, low, high)
        }
    }

    /// An axis with no label and no ticks, for a side that measures nothing.
    pub fn blank() -> Self {
        Self::over("", [])
    }

    fn include(&mut self, value: f64) {
        if value.is_finite() {
            self.low = self.low.min(value);
            self.high = self.high.max(value);
            if self.scale == Scale::WholeNumbers && value.fract() != 0.0 {
                self.scale = Scale::Linear;
            }
        } else if value == f64::NEG_INFINITY {
            self.below = Some("-inf");
        } else if value == f64::INFINITY {
            self.above = Some("inf");
        }
    }

    /// Ticks need a few distinct floats between the ends.
    fn with_room_for_ticks(self) -> Self {
        let size = self.low.abs().max(self.high.abs());
        match self.high - self.low {
            // So near to 0, the steps between ticks would underflow.
            _ if size < 1e-290 => self.widened(1.0),
            0.0 if self.scale == Scale::WholeNumbers && size < 10.0 => self.widened(1.0),
            0.0 => self.widened(size / 10.0),
            span if span < size * 1e-13 => self.widened(size * 1e-13),
            _ => self,
        }
    }

    fn widened(self, by: f64) -> Self {
        Self {
            // An infinite end would put every value in one place.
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

    /// Takes the finite ends of a range, if there is one.
    pub fn within(mut self, range: Option<[f64; 2]>) -> Self {
        const MIN_WHOLE_TICKS: f64 = 4.0;

        let Some([low, high]) = range else {
            return self;
        };
        if low.is_finite() {
            self.low = low;
            self.high = self.high.max(low);
            self.below = None;
        }
        if high.is_finite() {
            self.high = high;
            self.low = self.low.min(high);
            self.above = None;
        }

        self.is_limited = true;
        if self.high - self.low < MIN_WHOLE_TICKS {
            self = self.fractional();
        }
        self.with_room_for_ticks()
    }

    pub fn ends(&self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// Whether any of the values from one to another can be seen.
    pub(super) fn shows(&self, from: f64, to: f64) -> bool {
        let is_below = from.max(to) < self.low && self.below.is_none();
        let is_above = from.min(to) > self.high && self.above.is_none();
        !self.is_limited || !(is_below || is_above)
    }

    /// Where a vertex of a line lies, which on a limited axis may be outside the frame.
    pub(super) fn reach(&self, value: f64) -> f64 {
        /// A line that goes further than this many frames leaves this one at the same place.
        const FAR: f64 = 1e9;

        if self.shows(value, value) {
            return self.place(value, 0.5).into();
        }
        let share = (value / 2.0 - self.low / 2.0) / self.half_span();
        f64::from(self.start()) + f64::from(self.end() - self.start()) * share.clamp(-FAR, FAR)
    }

    /// Allows ticks between whole numbers, even if the values were all whole.
    pub fn fractional(mut self) -> Self {
        if self.scale == Scale::WholeNumbers {
            self.scale = Scale::Linear;
        }
        self
    }

    /// Puts ticks only at whole numbers.
    pub fn whole(self) -> Self {
        Self {
            scale: Scale::WholeNumbers,
            ..self
        }
    }

    /// Gives infinite values another name.
    pub fn with_margins_named(self, name: &'static str) -> Self {
        Self {
            below: self.below.and(Some(name)),
            above: self.above.and(Some(name)),
            ..self
        }
    }

    /// The whole span could overflow.
    pub(super) fn half_span(&self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    /// Where the finite values start.
    fn start(&self) -> f32 {
        self.below.map_or(0.0, |_| self.margin)
    }

    /// Where the finite values end.
    fn end(&self) -> f32 {
        1.0 - self.above.map_or(0.0, |_| self.margin)
    }

    /// Where a shape ends that reaches to a value. Only an infinite one takes in a margin.
    pub(super) fn edge(&self, value: f64) -> f32 {
        if value.is_infinite() {
            return f32::from(value > 0.0);
        }

        let share = if self.scale == Scale::Log {
            (value.max(self.low) / self.low).ln() / (self.high / self.low).ln()
        } else {
            // Halves, since the difference of two huge values could overflow.
            (value / 2.0 - self.low / 2.0) / self.half_span()
        };
        self.start() + (self.end() - self.start()) * share.clamp(0.0, 1.0) as f32
    }

    /// Where a value lies. An infinite one lies `depth` of the way into its margin.
    pub(super) fn place(&self, value: f64, depth: f32) -> f32 {
        match value {
            f64::NEG_INFINITY => self.start() * (1.0 - depth),
            f64::INFINITY => self.end() + (1.0 - self.end()) * depth,
            _ => self.edge(value),
        }
    }

    pub(super) fn margins(&self) -> impl Iterator<Item = Margin> {
        let below = self.below.map(|name| Margin {
            name,
            inner: self.start(),
            outer: 0.0,
        });
        let above = self.above.map(|name| Margin {
            name,
            inner: self.end(),
            outer: 1.0,
        });
        below.into_iter().chain(above)
    }
}

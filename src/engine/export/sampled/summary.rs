//! What a moving mean, root mean square or standard deviation keeps of some stretches of a term.
//!
//! Two summaries combine into that of both, with no subtraction of large sums. Moments do so as in
//! Chan, Golub and LeVeque, "Algorithms for computing the sample variance" (1983).

use crate::ir::{Code, Float, Int, Sense, WORD};
use crate::logic::Statistic;

pub const SUMMARY_WORDS: usize = 3;

#[derive(Clone, Copy)]
pub enum Summary<'a> {
    Area {
        area: Float<'a>,
        least: Float<'a>,
        greatest: Float<'a>,
    },
    Moments {
        duration: Float<'a>,
        mean: Float<'a>,
        /// The integral of the squared distance from the mean.
        squares: Float<'a>,
    },
}

impl<'a> Summary<'a> {
    pub fn from_words(statistic: Statistic, words: [Float<'a>; SUMMARY_WORDS]) -> Self {
        match (statistic, words) {
            (Statistic::Mean, [area, least, greatest]) => Self::Area {
                area,
                least,
                greatest,
            },
            (_, [duration, mean, squares]) => Self::Moments {
                duration,
                mean,
                squares,
            },
        }
    }

    pub fn words(self) -> [Float<'a>; SUMMARY_WORDS] {
        match self {
            Self::Area {
                area,
                least,
                greatest,
            } => [area, least, greatest],
            Self::Moments {
                duration,
                mean,
                squares,
            } => [duration, mean, squares],
        }
    }

    pub fn nothing(statistic: Statistic, code: &'a Code) -> Self {
        let words = match statistic {
            Statistic::Mean => [0.0, f64::INFINITY, f64::NEG_INFINITY],
            _ => [0.0; SUMMARY_WORDS],
        };
        Self::from_words(statistic, words.map(|word| code.float(word)))
    }

    pub fn of_level(statistic: Statistic, value: Float<'a>, duration: Float<'a>) -> Self {
        match statistic {
            Statistic::Mean => Self::from_words(statistic, [value * duration, value, value]),
            _ => Self::of_line(statistic, value, value, duration),
        }
    }

    pub fn of_line(
        statistic: Statistic,
        from: Float<'a>,
        to: Float<'a>,
        duration: Float<'a>,
    ) -> Self {
        let mean = from * 0.5 + to * 0.5;
        let climb = to - from;
        match statistic {
            Statistic::Mean => Self::Area {
                area: mean * duration,
                least: from.best(to, Sense::Min),
                greatest: from.best(to, Sense::Max),
            },
            _ => Self::Moments {
                duration,
                mean,
                squares: climb * climb / 12.0 * duration,
            },
        }
    }

    pub fn and(self, other: Self) -> Self {
        match self {
            Self::Area {
                area,
                least,
                greatest,
            } => {
                let [other_area, other_least, other_greatest] = other.words();
                Self::Area {
                    area: area + other_area,
                    least: least.best(other_least, Sense::Min),
                    greatest: greatest.best(other_greatest, Sense::Max),
                }
            }

            Self::Moments {
                duration,
                mean,
                squares,
            } => {
                let [other_duration, other_mean, other_squares] = other.words();
                let total = duration + other_duration;
                let share = other_duration / total;
                let distance = other_mean - mean;
                let spread = squares + other_squares + distance * share * distance * duration;

                let is_empty = duration.eq(duration.code().float(0.0));
                Self::Moments {
                    duration: total,
                    mean: is_empty.choose(other_mean, mean + distance * share),
                    squares: is_empty.choose(other_squares, spread),
                }
            }
        }
    }

    /// The statistic of a window that this is the summary of.
    pub fn value(self, statistic: Statistic, duration: Float<'a>) -> Float<'a> {
        match self {
            // Rounding must not take the mean of a constant off that constant.
            Self::Area {
                area,
                least,
                greatest,
            } => (area / duration)
                .best(least, Sense::Max)
                .best(greatest, Sense::Min),

            Self::Moments { mean, squares, .. } => match statistic {
                Statistic::Rms => (mean * mean + squares / duration).sqrt(),
                _ => (squares / duration).sqrt(),
            },
        }
    }

    pub fn load(statistic: Statistic, address: Int<'a>, offset: i32) -> Self {
        let words = std::array::from_fn(|word| address.load_float(offset + WORD * word as i32));
        Self::from_words(statistic, words)
    }

    pub fn store(self, address: Int<'a>, offset: i32) {
        for (word, value) in (0..).zip(self.words()) {
            address.store(offset + WORD * word, value);
        }
    }
}

//! One column of facts: how it may split the runs, and each split as a condition.

use super::splits::{Side, Split, Tally, best_set, best_threshold, total};
use crate::base::decimal::shortest;
use crate::base::table::Column;
use crate::logic::spelled;
use crate::mining::tables::levels::Levels;

pub struct Fact<'a> {
    pub name: &'a str,
    column: &'a Column,
    levels: Levels,
}

/// The best that a fact does for one target.
pub struct Finding {
    /// As `where` takes it.
    pub condition: String,
    pub inside: Tally,
    /// Every run that has both the fact and the target.
    pub all: Tally,
    pub ln_p: f64,
}

impl<'a> Fact<'a> {
    pub fn new(name: &'a str, column: &'a Column, runs: usize) -> Self {
        Self {
            name,
            column,
            levels: Levels::of(column, runs),
        }
    }

    /// `hits` has a cell for each run. There is nothing to find unless the fact and the hits both vary.
    pub fn finding(&self, hits: &[Option<bool>]) -> Option<Finding> {
        let mut tallies = vec![Tally::default(); self.levels.len()];
        for (rank, hit) in self.levels.ranks.iter().zip(hits) {
            if let (Some(rank), Some(hit)) = (rank, hit) {
                tallies[*rank].runs += 1;
                tallies[*rank].hits += usize::from(*hit);
            }
        }

        let (examples, tallies): (Vec<usize>, Vec<Tally>) =
            (self.levels.examples.iter().zip(tallies))
                .filter(|(_, tally)| tally.runs > 0)
                .unzip();
        let all = total(&tallies);
        if tallies.len() < 2 || all.hits == 0 || all.hits == all.runs {
            return None;
        }

        let split = self.best_split(&tallies);
        Some(Finding {
            condition: self.condition(&split.side, &examples),
            inside: split.inside,
            all,
            ln_p: split.ln_p,
        })
    }

    fn best_split(&self, levels: &[Tally]) -> Split {
        if levels.len() == 2 || !self.is_ordered() {
            return best_set(levels);
        }

        // Values that recur may be mere names, as the number of a rig is. Trying both costs double.
        let threshold = best_threshold(levels);
        if 2 * levels.len() > total(levels).runs {
            return threshold;
        }
        let set = best_set(levels);
        let best = if set.ln_p < threshold.ln_p {
            set
        } else {
            threshold
        };
        Split {
            ln_p: (best.ln_p + std::f64::consts::LN_2).min(0.0),
            ..best
        }
    }

    /// Numbers have an order, and so have versions and dates.
    fn is_ordered(&self) -> bool {
        let mut words = self
            .levels
            .examples
            .iter()
            .map(|row| self.column.word(*row));
        self.column.numbers().is_some()
            || words.all(|word| {
                word.trim_start_matches('v')
                    .starts_with(|c: char| c.is_ascii_digit())
            })
    }

    /// `examples` has a row for each level of the split.
    fn condition(&self, side: &Side, examples: &[usize]) -> String {
        let name = spelled(self.name);
        match side {
            Side::From(cut) => format!(
                "{name} >= {}",
                self.threshold(examples[cut - 1], examples[*cut])
            ),
            Side::Before(cut) => format!(
                "{name} < {}",
                self.threshold(examples[cut - 1], examples[*cut])
            ),
            Side::Levels(inside) => {
                let outside: Vec<usize> = (0..examples.len())
                    .filter(|level| inside.binary_search(level).is_err())
                    .collect();
                let is_negated = outside.len() < inside.len();
                let levels = if is_negated { &outside } else { inside };

                let values: Vec<String> = levels
                    .iter()
                    .map(|level| self.literal(examples[*level]))
                    .collect();
                match (&values[..], is_negated) {
                    ([only], false) => format!("{name} == {only}"),
                    ([only], true) => format!("{name} != {only}"),
                    (_, false) => format!("among({name}, [{}])", values.join(", ")),
                    (_, true) => format!("not among({name}, [{}])", values.join(", ")),
                }
            }
        }
    }

    /// The roundest value that is above that of one row, and at most that of another.
    fn threshold(&self, below: usize, above: usize) -> String {
        const MAX_DECIMALS: usize = 16;

        let Some(numbers) = self.column.numbers() else {
            return self.literal(above);
        };
        let middle = numbers[below].midpoint(numbers[above]);
        let rounded =
            (0..MAX_DECIMALS).filter_map(|decimals| format!("{middle:.decimals$e}").parse().ok());
        let mut fitting =
            rounded.filter(|value| numbers[below] < *value && *value <= numbers[above]);
        shortest(fitting.next().unwrap_or(numbers[above]))
    }

    fn literal(&self, row: usize) -> String {
        literal(self.column, row)
    }
}

/// A cell as a script writes it.
pub fn literal(column: &Column, row: usize) -> String {
    match column.text(row) {
        Some(text) => format!("\"{}\"", text.replace('"', "\"\"")),
        None => column.word(row).into(),
    }
}

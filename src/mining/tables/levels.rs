//! The distinct values of a column, in order.

use std::collections::HashMap;

use crate::base::natural::natural_key;
use crate::base::table::Column;

pub struct Levels {
    /// For each row, the rank of its value among the distinct ones, unless its cell is empty.
    pub ranks: Vec<Option<usize>>,
    /// For each distinct value, the first row that has it.
    pub examples: Vec<usize>,
}

impl Levels {
    /// Numbers go by size, and anything else by the natural order of its text.
    pub fn of(column: &Column, rows: usize) -> Self {
        match column.numbers() {
            Some(numbers) => Self::of_numbers(numbers),
            None => Self::of_words(column, rows),
        }
    }

    pub fn len(&self) -> usize {
        self.examples.len()
    }

    fn of_numbers(numbers: &[f64]) -> Self {
        let mut rows: Vec<usize> = (0..numbers.len())
            .filter(|row| !numbers[*row].is_nan())
            .collect();
        rows.sort_by(|a, b| numbers[*a].total_cmp(&numbers[*b]));

        let mut ranks = vec![None; numbers.len()];
        let mut examples = Vec::new();
        for equal in rows.chunk_by(|a, b| numbers[*a] == numbers[*b]) {
            for row in equal {
                ranks[*row] = Some(examples.len());
            }
            examples.push(equal[0]);
        }
        Self { ranks, examples }
    }

    fn of_words(column: &Column, rows: usize) -> Self {
        let mut first_rows = HashMap::new();
        for row in 0..rows {
            first_rows.entry(column.word(row)).or_insert(row);
        }
        first_rows.remove("");

        let mut examples: Vec<usize> = first_rows.into_values().collect();
        examples.sort_by_cached_key(|row| (natural_key(&column.word(*row)), column.word(*row)));

        let rank_of: HashMap<_, usize> = (examples.iter().map(|row| column.word(*row)))
            .zip(0..)
            .collect();
        let ranks = (0..rows).map(|row| rank_of.get(&column.word(row)).copied());
        Self {
            ranks: ranks.collect(),
            examples,
        }
    }
}

//! Reads a dataset's column from all its files, checks that they agree, and keeps it.

use std::sync::{Arc, MutexGuard};

use rayon::prelude::*;

use super::column::Column;
use super::dataset::{ColumnCache, Dataset, OtherFiles};
use super::spelling;
use crate::base::memory::locked;
use crate::data::error::{Result, in_order};
use crate::data::options::{ColumnRef, Reading};
use crate::data::samples::Block;
use crate::data::table::units;

impl Dataset {
    /// Refuses a column, or else any column, that is shared with a program which has changed it.
    pub fn check_unchanged(&self, column: Option<&ColumnRef>) -> Result<()> {
        self.files()
            .iter()
            .try_for_each(|file| file.check_unchanged(column))
    }

    /// A column's samples. A bad cell is an error only here, when its column is asked for.
    pub fn column(&self, column: &ColumnRef, reading: impl Into<Reading>) -> Result<Arc<Column>> {
        // This comes first, since a column in the cache may be the very memory that has changed.
        self.check_unchanged(Some(column))?;
        let key = (column.clone(), reading.into());
        if let Some(known) = self.cache().get(&key) {
            return Ok(known.clone());
        }

        // The lock is not held meanwhile: this thread may be given other work that needs it.
        let blocks = self.read_blocks(column, &key.1);
        // What a cancellation has cut short is neither reported nor kept.
        self.context.checkpoint()?;

        let column = Arc::new(Column {
            blocks: blocks?,
            positions: self.positions.clone(),
            max_gap: self.max_gap(column),
        });
        // If two threads have read it, both go on with the same copy.
        Ok(self.cache().entry(key).or_insert(column).clone())
    }

    pub(super) fn cache(&self) -> MutexGuard<'_, ColumnCache> {
        locked(&self.columns)
    }

    fn read_blocks(&self, column: &ColumnRef, reading: &Reading) -> Result<Vec<Arc<Block>>> {
        if self.is_on_disk() {
            return Err(self.too_large());
        }
        if let OtherFiles::OnDisk(all) = &self.other_files {
            all.decode(column, reading);
        }
        let blocks = in_order(
            self.files()
                .par_iter()
                .map(|file| file.block(column, reading)),
        )?;

        match reading {
            Reading::As(_) => self.check_units(column)?,
            // No block has a 1, so no row holds the word.
            Reading::Word(word) if blocks.iter().all(|block| block.range.1 < 1.0) => {
                self.check_spelling(column, word)?;
            }
            Reading::Word(_) => {}
        }
        Ok(blocks)
    }

    /// Refuses a column whose cells have one unit in one file, and another in the next.
    fn check_units(&self, column: &ColumnRef) -> Result<()> {
        self.check_channel_units(column)?;
        if let OtherFiles::OnDisk(all) = &self.other_files {
            all.check_units(column)?;
        }

        let mut columns = Vec::new();
        let mut are_plain = true;
        for file in self.files() {
            if let Some(written) = file.as_written(column)? {
                are_plain &= written.is_plain;
                columns.push(written.cells);
            }
        }

        if are_plain || columns.len() < 2 {
            return Ok(());
        }
        units::check_same(&columns)
    }

    /// Refuses a word that these files hold only in another case, unless another file has it.
    fn check_spelling(&self, column: &ColumnRef, word: &str) -> Result<()> {
        let checked = self
            .files()
            .iter()
            .try_for_each(|file| spelling::check(&**file, column, word));
        match &self.other_files {
            OtherFiles::OnDisk(all) if checked.is_err() && all.holds_word(column, word)? => Ok(()),
            // Whoever joins the shards sees what all of them hold.
            #[cfg(feature = "python")]
            OtherFiles::Elsewhere => Ok(()),
            _ => checked,
        }
    }
}

//! Whether a column is a solver's continuous variable, and so a `real` signal on it is linear.

use super::dataset::Dataset;
use crate::data::error::{DataError, Result};
use crate::data::options::ColumnRef;

impl Dataset {
    /// Some results show that only by a variable's values, so one that says so speaks for the rest.
    /// It cannot speak for a plain table.
    pub fn is_continuous(&self, column: &ColumnRef) -> Result<bool> {
        if let Some(files) = self.disk_files() {
            return files.is_continuous(column);
        }

        let files = self.files();
        let Some(result) = files.iter().find(|file| file.is_continuous(column)) else {
            return Ok(false);
        };
        match files
            .iter()
            .find(|file| !file.is_log() && !file.is_continuous(column))
        {
            None => Ok(true),
            Some(table) => {
                let problem = format!(
                    "`{column}` is a continuous variable of a solver here, but not in {}",
                    table.file()
                );
                Err(DataError::new(result.file(), problem)
                    .with_hint("declare its signal `linear` or `held`"))
            }
        }
    }
}

//! Whether a column is a solver's continuous variable, and so a `real` signal on it is linear.

use super::dataset::Dataset;
use crate::data::error::{DataError, Result};
use crate::data::options::ColumnRef;

impl Dataset {
    /// Some results show that only by a variable's values, so one that says so speaks for the rest.
    /// It cannot speak for a plain table.
    pub fn is_continuous(&self, column: &ColumnRef) -> Result<bool> {
        if let Some(files) = self.disk_files() {
            let is_continuous = files.is_continuous(column)?;
            return match files.log_and_table().filter(|_| is_continuous) {
                Some([result, table]) => Err(disagreement(column, result, table)),
                None => Ok(is_continuous),
            };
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
            Some(table) => Err(disagreement(column, result.file(), table.file())),
        }
    }
}

fn disagreement(column: &ColumnRef, result: &str, table: &str) -> DataError {
    let problem =
        format!("`{column}` is a continuous variable of a solver here, but not in {table}");
    DataError::new(result, problem).with_hint("declare its signal `linear` or `held`")
}

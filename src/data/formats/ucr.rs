//! The UCR archive's `.tsv`: in each line a label and then samples, between tabs.
//!
//! The extension is also that of any table with tabs, so a file that has a header, or whose options
//! describe a table, is read as delimited text.

use super::archive::{Archive, COMMENT_MARKS, Series, lines};
use super::delimited::{self, Delimited};
use super::file_format::{FileFormat, TableColumn};
use crate::base::context::Context;
use crate::data::cells::markers::has_no_value;
use crate::data::cells::number::is_numeral;
use crate::data::error::Result;
use crate::data::files::{DataFile, TextFile};
use crate::data::options::{Format, LoadOptions, LoadRequest};
use crate::data::samples::LoadedFile;

pub struct Ucr;

impl FileFormat for Ucr {
    fn extensions(&self) -> &[&'static str] {
        &["tsv"]
    }

    fn recognises(&self, file: &DataFile) -> bool {
        file.has_extension("tsv")
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        let file = file.into_text(request.options.format.encoding)?;
        if !is_archive(&file, &request.options) {
            return delimited::load_text(file, request);
        }

        let mut archive = Archive::new(&file, request);
        for line in lines(&file) {
            let mut cells = line.text.split('\t').map(str::trim);
            let label = cells.next();
            let mut samples: Vec<&str> = cells.collect();
            // NaN pads the shorter traces, and takes up no time.
            while samples.pop_if(|cell| has_no_value(cell)).is_some() {}

            archive.add_even(&Series {
                line,
                label,
                channels: vec![samples],
            })?;
        }
        archive.finish()
    }

    fn read_table(
        &self,
        context: &Context,
        file: DataFile,
        format: &Format,
    ) -> Result<Vec<TableColumn>> {
        Delimited.read_table(context, file, format)
    }

    fn column_names(&self, context: &Context, file: DataFile) -> Result<Vec<String>> {
        Delimited.column_names(context, file)
    }
}

fn is_archive(file: &TextFile, options: &LoadOptions) -> bool {
    // Only the text can tell the two apart otherwise, and it may mislead.
    let describes_a_table = !options.time.is_empty()
        || !options.id.is_empty()
        || options.layout.is_some()
        || options.format.header.is_some();
    if describes_a_table {
        return false;
    }

    // NumPy writes its header as a comment.
    if file.text.to_str().trim_start().starts_with(COMMENT_MARKS) {
        let names = delimited::header_names(&file.text, &options.format);
        if names.iter().any(|name| !name.is_empty()) {
            return false;
        }
    }

    let mut rows = lines(file).map(|line| line.text.split_once('\t'));
    let Some((label, samples)) = rows.next().flatten() else {
        return false;
    };
    // A word over a column of numbers is a header, whatever follows it.
    let is_header = !is_numeral(label.trim())
        && rows
            .next()
            .flatten()
            .is_some_and(|(next_label, _)| is_numeral(next_label.trim()));
    !is_header
        && samples
            .split('\t')
            .map(str::trim)
            .all(|cell| is_numeral(cell) || has_no_value(cell))
}

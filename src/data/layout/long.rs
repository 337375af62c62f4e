//! Tables with a row for each instant, and a column for each signal.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::grouping::{Grouping, group_rows};
use super::placement::Placement;
use super::readings_hints;
use crate::base::buffer::Buffer;
use crate::base::memory::locked;
use crate::data::cells::markers::word_sample;
use crate::data::error::Result;
use crate::data::options::{ColumnKind, ColumnRef, LoadRequest, Reading};
use crate::data::samples::{Block, FileColumns, LoadedFile, WrittenColumn};
use crate::data::table::names::{self, Finder};
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::raw::RawTable;
use crate::data::table::roles::Roles;
use crate::data::table::units::RawColumn;
use crate::data::table::words::{WordKind, Words};

/// How many columns of a wide file its queries are expected to read.
const TYPICAL_COLUMNS: usize = 8;

pub fn arrange(mut table: OpenTable, request: &LoadRequest) -> Result<LoadedFile> {
    let Grouping { traces, placement } = group_rows(&mut table, request)?;

    let deferred = table.parsed.deferred();
    let parsed = table.parsed.columns.into_par_iter();
    let blocks = parsed
        .map(|column| placed_block(column, &placement))
        .collect();
    let columns = LongColumns {
        raw: table.raw,
        roles: table.roles,
        finder: Finder::default(),
        blocks,
        deferred,
        later_blocks: Mutex::default(),
        words: Mutex::default(),
        placement,
    };
    Ok(LoadedFile {
        traces,
        columns: Box::new(columns),
    })
}

fn placed_block(column: ParsedColumn, placement: &Placement) -> Option<Arc<Block>> {
    let ParsedColumn::Numbers {
        values,
        has_truth_words,
        summary,
    } = column
    else {
        return None;
    };
    Some(match summary {
        _ if has_truth_words => Block::with_truth_words(placement.apply(values)),
        Some(summary) if placement.keeps_values() => {
            Block::part_of(summary, placement.apply(values), Vec::new())
        }
        _ => placed_numbers(values, placement),
    })
}

fn placed_numbers(values: Buffer<f64>, placement: &Placement) -> Arc<Block> {
    let jumps = placement.jumps(&values);
    Block::with_jumps(placement.apply(values), jumps)
}

pub fn find_signal(table: &dyn RawTable, roles: &Roles, column: &ColumnRef) -> Result<usize> {
    names::find(table.file(), table.names(), column).map_err(|error| {
        // A name that heads no column may be in the cells of one.
        let suggestion = column
            .name()
            .and_then(|name| readings_hints::suggestion(table, roles, Some(name)));
        match suggestion {
            Some(suggestion) => error.with_hint(suggestion),
            None => error,
        }
    })
}

struct LongColumns {
    raw: Box<dyn RawTable>,
    roles: Roles,
    finder: Finder,
    /// The columns that the first pass read as numbers.
    blocks: Vec<Option<Arc<Block>>>,
    /// Those that it left for later, in order.
    deferred: Vec<usize>,
    /// Like `blocks`, for all of those. It is empty until one is asked for.
    later_blocks: Mutex<Vec<Option<Arc<Block>>>>,
    /// The columns that have been read as words, since each may be compared with several.
    words: Mutex<HashMap<usize, Arc<Words>>>,
    placement: Placement,
}

impl LongColumns {
    fn index(&self, column: &ColumnRef) -> Result<usize> {
        if let (ColumnRef::Name(_), Some(index)) = (column, self.raw.only_signal()) {
            return Ok(index);
        }

        // A column that is not found is sought again, for the sake of the hint.
        self.find(column)
            .or_else(|_| find_signal(&*self.raw, &self.roles, column))
    }

    /// A column as numbers, if every cell is one or has none.
    fn parsed(&self, index: usize) -> Result<Option<Arc<Block>>> {
        if self.deferred.binary_search(&index).is_err() {
            return Ok(self.blocks[index].clone());
        }

        // Whatever asks for one, such as a summary, is likely to ask for them all.
        let mut later = locked(&self.later_blocks);
        if later.is_empty() {
            let columns = self.raw.parse_numbers(&self.deferred)?.into_iter();
            later.extend(columns.map(|column| placed_block(column, &self.placement)));
        }
        Ok(later[index].clone())
    }

    fn numbers(&self, index: usize, kind: ColumnKind) -> Result<Arc<Block>> {
        if let Some(block) = self.parsed(index)?.filter(|block| block.is(kind)) {
            return Ok(block);
        }

        // Another program's array serves as it is, if its rows are in order already.
        if self.placement.moves_nothing()
            && let Some(block) = self.raw.borrowed(index).map(Block::borrowed)
            && block.is(kind)
        {
            return Ok(block);
        }

        // This is also what finds and reports a cell of the wrong kind.
        let values = self.raw.numbers(index, kind)?;
        Ok(placed_numbers(values.into(), &self.placement))
    }

    fn words_at(&self, index: usize) -> Result<Arc<Words>> {
        let mut known = locked(&self.words);
        if let Some(words) = known.get(&index) {
            return Ok(words.clone());
        }

        // Words are read on this thread alone, so no other work can come to wait for the lock here.
        let words = Arc::new(self.raw.words(index, WordKind::Text)?);
        known.insert(index, words.clone());
        Ok(words)
    }
}

impl FileColumns for LongColumns {
    fn file(&self) -> &str {
        self.raw.file()
    }

    fn names(&self) -> &[String] {
        self.raw.names()
    }

    fn find(&self, column: &ColumnRef) -> Result<usize> {
        self.finder.find(self.file(), self.names(), column)
    }

    fn block(&self, column: &ColumnRef, reading: &Reading) -> Result<Arc<Block>> {
        let index = self.index(column)?;
        match reading {
            Reading::As(kind) => self.numbers(index, *kind),
            Reading::Word(word) => {
                let values: Vec<f64> = self
                    .words_at(index)?
                    .iter()
                    .map(|cell| word_sample(cell, word))
                    .collect();
                Ok(Block::new(self.placement.apply(values)))
            }
        }
    }

    fn bytes(&self, samples: usize) -> usize {
        let parsed = self.blocks.iter().flatten().count();
        // A binary format has read nothing yet, but its queries will.
        let columns = parsed.max(self.blocks.len().min(TYPICAL_COLUMNS));
        self.raw.bytes() + samples * columns * size_of::<f64>()
    }

    fn is_signal(&self, index: usize) -> bool {
        // A separator at the end of each line makes a column of nothing.
        let is_stray = self.names()[index].is_empty()
            && self.blocks[index]
                .as_ref()
                .is_some_and(|block| !block.has_values());
        !is_stray && !self.roles.has(index)
    }

    fn unit(&self, column: &ColumnRef) -> Option<String> {
        let index = self.index(column).ok()?;
        let unit = self
            .raw
            .unit(index)
            .or(names::unit_in(&self.names()[index]));
        unit.map(String::from)
    }

    fn answers_to_any_name(&self) -> bool {
        self.raw.only_signal().is_some()
    }

    fn words(&self, column: &ColumnRef) -> Result<Option<Arc<Words>>> {
        self.words_at(self.index(column)?).map(Some)
    }

    fn as_written(&self, column: &ColumnRef) -> Result<Option<WrittenColumn<'_>>> {
        let index = self.index(column)?;
        Ok(Some(WrittenColumn {
            cells: RawColumn {
                table: &*self.raw,
                index,
            },
            is_plain: self.parsed(index)?.is_some(),
        }))
    }

    fn check_unchanged(&self, column: Option<&ColumnRef>) -> Result<()> {
        if !self.raw.is_shared() {
            return Ok(());
        }
        match column {
            Some(column) => self.raw.check_unchanged(self.index(column)?),
            None => (0..self.names().len()).try_for_each(|index| self.raw.check_unchanged(index)),
        }
    }
}

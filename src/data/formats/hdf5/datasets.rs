//! The datasets that have been listed, and the reading of their bytes.

use std::sync::{Arc, Mutex};

use hdf5_pure::{Dataset, Error};

use super::attributes::Attributes;
use super::columns::{Column, columns};
use super::container::{Container, unreadable};
use super::field::{Encoding, Field};
use super::source::Parts;
use super::storage::Stored;
use crate::base::context::Context;
use crate::base::memory::locked;
use crate::data::channels::{Times, Values, check_size};
use crate::data::error::{DataError, Result};
use crate::data::formats::arrays::{Array, Content, Lane, Store, check_count, written_times};
use crate::data::table::words::Words;

pub struct Datasets {
    context: Context,
    parts: Arc<Parts>,
    is_cut_short: bool,
    /// One for each array, unless it is refused.
    sources: Vec<Option<Source>>,
    /// The last that was read. A table's other columns may follow.
    last: Mutex<Option<Unpacked>>,
}

struct Source {
    stored: Arc<Stored>,
    field: Field,
}

struct Unpacked {
    stored: Arc<Stored>,
    bytes: Arc<Vec<u8>>,
}

impl Datasets {
    pub fn new(container: &Container) -> Self {
        Self {
            context: container.context.clone(),
            parts: container.parts.clone(),
            is_cut_short: container.is_cut_short,
            sources: Vec::new(),
            last: Mutex::new(None),
        }
    }

    pub fn refuse(
        &mut self,
        arrays: &mut Vec<Array>,
        array: Array,
        content: Content,
    ) -> Result<()> {
        self.push(arrays, Array { content, ..array }, None)
    }

    fn push(
        &mut self,
        arrays: &mut Vec<Array>,
        array: Array,
        source: Option<Source>,
    ) -> Result<()> {
        arrays.push(array);
        self.sources.push(source);
        check_count(arrays.len()).map_err(|error| error.at(&self.parts.name))
    }

    /// A matrix whose attributes name its columns is taken as a table.
    pub fn add(
        &mut self,
        arrays: &mut Vec<Array>,
        array: Array,
        dataset: &Dataset,
        attributes: &Attributes,
    ) -> Result<()> {
        self.add_with(arrays, array, dataset, attributes, &|mut columns| {
            if let [only] = &columns[..]
                && let Some(names) = only
                    .array
                    .shape
                    .get(1)
                    .and_then(|it| attributes.column_names(*it))
            {
                columns = columns.remove(0).split(names);
            }
            let units = attributes.column_units(columns.len()).unwrap_or_default();
            for (column, unit) in columns.iter_mut().zip(units) {
                column.array.unit = unit.trim().into();
            }
            columns
        })
    }

    /// `revise` may rename the dataset's columns, split them or leave some out.
    pub fn add_with(
        &mut self,
        arrays: &mut Vec<Array>,
        mut array: Array,
        dataset: &Dataset,
        attributes: &Attributes,
        revise: &dyn Fn(Vec<Column>) -> Vec<Column>,
    ) -> Result<()> {
        let stored = match Stored::of(dataset, self.parts.size(), self.is_cut_short) {
            Ok(stored) => Arc::new(stored),
            Err(content) => return self.refuse(arrays, array, content),
        };
        let datatype = self.check(dataset.datatype())?;
        array.shape = stored.shape.iter().map(|it| *it as usize).collect();
        array.lost = stored.lost as usize;

        for Column { mut array, field } in revise(columns(array, &datatype, attributes)) {
            array.content = match &field {
                Err(content) => content.clone(),
                Ok(field) if field.encoding.is_boolean() => Content::Truths,
                Ok(Field {
                    encoding: Encoding::Numbers(_),
                    ..
                }) => array.content,
                Ok(_) => Content::Words,
            };
            let stored = stored.clone();
            self.push(
                arrays,
                array,
                field.ok().map(|field| Source { stored, field }),
            )?;
        }
        Ok(())
    }

    fn check<T>(&self, result: Result<T, Error>) -> Result<T> {
        result.map_err(|error| unreadable(&self.parts.name, &error))
    }

    fn source(&self, array: usize, lane: Lane) -> Result<&Source> {
        let source = self.sources[array].as_ref();
        let source = source.ok_or_else(|| DataError::new(&self.parts.name, "it has no values"))?;
        let samples = lane.count.max(source.stored.bytes / 32);
        check_size(&self.context, &self.parts.name, samples)?;
        Ok(source)
    }

    fn read(&self, source: &Source) -> Result<Arc<Vec<u8>>> {
        let stored = &source.stored;
        let mut last = locked(&self.last);
        if let Some(last) = last.as_ref().filter(|it| Arc::ptr_eq(&it.stored, stored)) {
            return Ok(last.bytes.clone());
        }

        // Its memory is freed first, to serve again.
        *last = None;
        let _visit = self.parts.visit()?;
        let bytes = Arc::new(
            self.check(match stored.lost {
                0 => stored.dataset.read_raw(),
                _ => stored
                    .dataset
                    .read_raw_region(&vec![0; stored.shape.len()], &stored.shape),
            })?,
        );
        *last = Some(Unpacked {
            stored: stored.clone(),
            bytes: bytes.clone(),
        });
        Ok(bytes)
    }

    fn words(&self, source: &Source, lane: Lane) -> Result<Words> {
        if let Encoding::FixedText = source.field.encoding {
            return Ok(source.field.fixed_words(&self.read(source)?, lane));
        }

        let _visit = self.parts.visit()?;
        let Stored { dataset, shape, .. } = &*source.stored;
        let texts = self.check(dataset.read_string_region(&vec![0; shape.len()], shape))?;
        let texts = texts
            .iter()
            .skip(source.field.offset / source.field.size + lane.start);
        let step = lane.stride * source.field.record_bytes / source.field.size;

        let mut words = Words::default();
        for text in texts.step_by(step.max(1)).take(lane.count) {
            words.push(text.trim(), 1);
        }
        Ok(words)
    }
}

impl Store for Datasets {
    fn values(&self, array: usize, lane: Lane) -> Result<Values> {
        let source = self.source(array, lane)?;
        let Encoding::Numbers(numeric) = &source.field.encoding else {
            return self.words(source, lane).map(Values::Words);
        };
        Ok(numeric.values(source.field.cells(&self.read(source)?, lane)))
    }

    fn times(&self, array: usize, lane: Lane) -> Result<Times> {
        let source = self.source(array, lane)?;
        let Encoding::Numbers(numeric) = &source.field.encoding else {
            let words = self.words(source, lane)?;
            return written_times(&words).map_err(|error| error.at(&self.parts.name));
        };
        Ok(numeric.times(source.field.cells(&self.read(source)?, lane)))
    }

    fn bytes(&self) -> usize {
        let last = locked(&self.last);
        self.parts.location.bytes_held() + last.as_ref().map_or(0, |last| last.bytes.len())
    }
}

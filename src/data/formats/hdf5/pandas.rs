//! The names and the index of a data frame that pandas wrote.
//!
//! It keeps the columns of one type together as a block. In its fixed format a block is a matrix,
//! beside a dataset of their names. In its table format a block is a member of one compound table,
//! and the names are in an attribute.

use hdf5_pure::{Dataset, Object};

use super::attributes::Attributes;
use super::columns::Column;
use super::container::Container;
use super::datasets::Datasets;
use super::field::{Encoding, Field};
use crate::data::error::Result;
use crate::data::formats::arrays::{Array, Content, Role};
use crate::logic::TimeUnit;

/// Python's `None`, pickled.
const NONE: &str = "N.";
const MAX_COLUMNS: usize = 1 << 16;

pub fn is_frame(attributes: &Attributes) -> bool {
    matches!(
        attributes.text(&["pandas_type"]),
        Some("frame" | "frame_table" | "series" | "series_table")
    )
}

pub struct Frame<'a> {
    pub container: &'a Container,
    pub attributes: &'a Attributes,
    pub members: &'a [(String, Object)],
    pub path: &'a [String],
}

impl Frame<'_> {
    pub fn add_to(&self, datasets: &mut Datasets, arrays: &mut Vec<Array>) -> Result<()> {
        for (name, member) in self.members {
            let Object::Dataset(dataset) = member else {
                continue;
            };
            let attributes = Attributes::new(self.container.check(dataset.attrs())?);
            let array = Array {
                group: self.path.into(),
                name: name.clone(),
                ..Array::default()
            };

            if name == "table" {
                datasets.add_with(arrays, array, dataset, &attributes, &|columns| {
                    let each = columns.into_iter();
                    each.flat_map(|it| self.in_table(it, &attributes)).collect()
                })?;
            } else if name == "axis1" || name == "index" {
                let kind = attributes.text(&["kind"]);
                let name = attributes.text(&["name"]);
                datasets.add_with(arrays, array, dataset, &attributes, &|columns| {
                    let each = columns.into_iter();
                    each.filter_map(|it| self.index(it, name, kind)).collect()
                })?;
            } else if name == "values" {
                let own = self.attributes.text(&["name"]).filter(|it| *it != NONE);
                let name = own.unwrap_or(name).into();
                datasets.add(arrays, Array { name, ..array }, dataset, &attributes)?;
            } else if let Some(block) = name.strip_suffix("_values") {
                let names = self.names(&format!("{block}_items"))?;
                let kind = attributes.text(&["value_type"]);
                datasets.add_with(arrays, array, dataset, &attributes, &|columns| {
                    let each = columns.into_iter();
                    each.flat_map(|it| self.block(it, &names, kind)).collect()
                })?;
            }
        }
        Ok(())
    }

    fn dataset(&self, wanted: &str) -> Option<&Dataset> {
        self.members.iter().find_map(|(name, member)| match member {
            Object::Dataset(dataset) if name == wanted => Some(&**dataset),
            _ => None,
        })
    }

    fn names(&self, dataset: &str) -> Result<Vec<String>> {
        match self.dataset(dataset) {
            Some(dataset) if self.container.is_small(dataset, MAX_COLUMNS)? => {
                // Columns that were never named are numbered.
                let names = dataset.read_string().or_else(|_| {
                    let numbers = dataset.read_i64();
                    numbers.map(|numbers| numbers.iter().map(i64::to_string).collect())
                });
                // Names that cannot be read are compressed as their block is, which then says so.
                Ok(names.unwrap_or_default())
            }
            _ => Ok(Vec::new()),
        }
    }

    fn in_table(&self, column: Column, attributes: &Attributes) -> Vec<Column> {
        let member = &column.array.name;
        let kind = attributes.text(&[&format!("{member}_kind")]);
        if member == "index" {
            let info = pickled_texts(self.attributes.text(&["info"]));
            let name = info.iter().skip_while(|it| *it != "index_name").nth(1);
            let name = name.filter(|it| !it.starts_with("values_block_"));
            return Vec::from_iter(self.index(column, name.map(String::as_str), kind));
        }

        let names = pickled_texts(kind);
        let kind = attributes.text(&[&format!("{member}_dtype")]);
        self.block(column, &names, kind)
    }

    fn block(&self, mut block: Column, names: &[String], kind: Option<&str>) -> Vec<Column> {
        if block.field.is_err() {
            // Text in the fixed format is a pickle of Python's objects.
            let refused = names.iter().map(|name| Column {
                array: Array {
                    name: name.clone(),
                    group: self.path.into(),
                    ..Array::default()
                },
                field: Err(Content::refused(
                    "holds Python's objects",
                    "write the frame with `format=\"table\"`, or as Parquet",
                )),
            });
            return refused.collect();
        }

        mark_dates(&mut block, kind);
        let mut columns = block.split(names);
        for column in &mut columns {
            column.array.group = self.path.into();
        }
        columns
    }

    /// `None` for an index that only counts the rows.
    fn index(&self, mut index: Column, name: Option<&str>, kind: Option<&str>) -> Option<Column> {
        let name = name.filter(|name| *name != NONE);
        if name.is_none() && kind == Some("integer") {
            return None;
        }

        mark_dates(&mut index, kind);
        index.array.group = self.path.into();
        index.array.name = name.unwrap_or("index").into();
        index.array.role = match kind {
            _ if index.array.content == Content::Timestamps => Role::Time,
            Some("float") => Role::Index,
            _ => Role::Unstated,
        };
        Some(index)
    }
}

/// `kind` is a type such as `datetime64[us, UTC]`. Without a unit, it counts nanoseconds.
fn mark_dates(column: &mut Column, kind: Option<&str>) {
    let kind = kind.unwrap_or_default();
    let (kind, unit) = kind.split_once('[').unwrap_or((kind, "ns"));
    if let "datetime64" | "timedelta64" = kind
        && let Ok(Field {
            encoding: Encoding::Numbers(numeric),
            ..
        }) = &mut column.field
    {
        let unit = unit.split([',', ']']).next().and_then(TimeUnit::from_word);
        numeric.date_exponent = Some(unit.map_or(-9, |unit| unit.seconds().exponent()));
        column.array.content = Content::Timestamps;
    }
}

/// The texts in a pickle of protocol 0, where each follows a `V` and ends its line.
fn pickled_texts(pickle: Option<&str>) -> Vec<String> {
    let lines = pickle.unwrap_or_default().lines();
    let texts = lines.filter_map(|line| line.trim_start_matches(['(', 'a', 's']).strip_prefix('V'));
    texts.map(String::from).collect()
}

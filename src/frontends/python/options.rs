//! Python's keyword arguments as the options of a load. A wrong one gets the message that it would
//! in a script.

use std::collections::HashMap;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, listed};
use crate::data::traces::{ColumnRef, Format, Layout, LoadOptions, Missing, Repeats};
use crate::logic::TimeUnit;

/// Beyond this a double does not hold every whole number.
const MAX_WHOLE: f64 = 9e15;

const COLUMN: &str = "a column's name or its number from 1";
const MARK: &str = "a name";
const RENAMES: &str = "a list of `\"column\" as signal`";

/// The value of an option, as `stlc/_arguments.py` leaves it.
enum Plain {
    Text(String),
    Number(f64),
    Truth,
    List(Vec<Plain>),
    /// Each signal, and its column.
    Mapping(Vec<(String, Plain)>),
}

impl FromPyObject<'_, '_> for Plain {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        if let Ok(mapping) = value.cast::<PyDict>() {
            return mapping.items().extract().map(Self::Mapping);
        }
        if value.is_instance_of::<PyList>() {
            return value.extract().map(Self::List);
        }
        // To Python a truth value is also a number.
        if value.extract::<bool>().is_ok() {
            return Ok(Self::Truth);
        }

        let number = value.extract().map(Self::Number);
        number.or_else(|_| value.extract().map(Self::Text))
    }
}

/// The options that were given, by their names in Python.
#[derive(FromPyObject)]
pub struct Arguments(HashMap<String, Plain>);

pub struct Load {
    pub options: LoadOptions,
    /// The signals that read other columns than their declared ones.
    pub columns: HashMap<String, ColumnRef>,
}

/// One option's value, or one item of it.
#[derive(Clone, Copy)]
struct Argument<'a> {
    name: &'a str,
    value: &'a Plain,
}

impl Arguments {
    pub fn read(&self) -> Result<Load> {
        let options = LoadOptions {
            id: self.get("id", Argument::columns)?.unwrap_or_default(),
            time: self.get("time", Argument::columns)?.unwrap_or_default(),
            time_scale: self.get("time_scale", Argument::positive)?,
            time_unit: self.get("time_unit", |it| {
                it.choice(&TimeUnit::SYMBOLS, TimeUnit::from_symbol)
            })?,
            dt: self.get("dt", Argument::positive)?,
            max_gap: self.get("max_gap", Argument::limit)?,
            is_max_gap_in_seconds: false,
            label: self.get("label", Argument::column)?,
            layout: self.get("layout", |it| it.choice(&Layout::NAMES, Layout::from_name))?,
            name: self.get("name_column", Argument::column)?,
            value: self.get("value_column", Argument::column)?,
            repeats: self.get("repeats", |it| {
                it.choice(&Repeats::NAMES, Repeats::from_name)
            })?,
            time_format: self.get("time_format", Argument::text)?.map(String::from),
            format: self.format()?,
            signals: Vec::new(),
        };

        let columns = self.get("columns", Argument::renames)?.unwrap_or_default();
        Ok(Load { options, columns })
    }

    fn format(&self) -> Result<Format> {
        Ok(Format {
            separator: self.get("separator", |it| Ok(Format::parse_separator(it.text()?)?))?,
            header: self.get("header", Argument::index)?,
            skip: self.get("skip", Argument::index)?,
            decimal: self.get("decimal", |it| {
                it.choice(&[".", ","], |mark| mark.chars().next())
            })?,
            encoding: self.get("encoding", |it| Ok(Format::parse_encoding(it.text()?)?))?,
            missing: Missing::new(self.get("missing", Argument::marks)?.unwrap_or_default()),
            sheet: self.get("sheet", Argument::column)?,
            ..Format::default()
        })
    }

    fn get<'a, T>(
        &'a self,
        name: &'a str,
        read: impl FnOnce(Argument<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let argument = self.0.get(name).map(|value| Argument { name, value });
        argument.map(read).transpose()
    }
}

impl<'a> Argument<'a> {
    fn positive(self) -> Result<f64> {
        match *self.value {
            Plain::Number(number) if number > 0.0 && number.is_finite() => Ok(number),
            _ => Err(self.wrong_number("a number above 0")),
        }
    }

    fn limit(self) -> Result<f64> {
        match *self.value {
            Plain::Number(number) if number > 0.0 => Ok(number),
            _ => Err(self.wrong_number("a number above 0, or `inf`")),
        }
    }

    fn index(self) -> Result<usize> {
        self.whole()
            .ok_or_else(|| self.wrong_number("a whole number from 0"))
    }

    fn whole(self) -> Option<usize> {
        match *self.value {
            Plain::Number(number)
                if number.fract() == 0.0 && (0.0..=MAX_WHOLE).contains(&number) =>
            {
                Some(number as usize)
            }
            _ => None,
        }
    }

    fn text(self) -> Result<&'a str> {
        match self.value {
            Plain::Text(text) => Ok(text),
            _ => Err(self.mismatch("text")),
        }
    }

    fn choice<T>(self, names: &[&str], from_name: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let wanted = listed(names.iter().map(|name| format!("\"{name}\"")), "or");
        let Plain::Text(text) = self.value else {
            return Err(self.mismatch(&wanted));
        };

        from_name(text)
            .filter(|_| names.contains(&text.as_str()))
            .ok_or_else(|| self.refusal(&wanted, &format!("this is `\"{text}\"`")))
    }

    fn column(self) -> Result<ColumnRef> {
        match (self.value, self.whole()) {
            (Plain::Text(name), _) => Ok(ColumnRef::Name(name.clone())),
            (_, Some(number @ 1..)) => Ok(ColumnRef::Number(number)),
            _ => Err(self.wrong_number(COLUMN)),
        }
    }

    fn columns(self) -> Result<Vec<ColumnRef>> {
        self.one_or_more(COLUMN, Self::column)
    }

    fn mark(self) -> Result<String> {
        match self.value {
            Plain::Text(text) => Ok(text.clone()),
            Plain::Number(number) if number.is_finite() => Ok(shortest(*number)),
            _ => Err(self.wrong_number(MARK)),
        }
    }

    fn marks(self) -> Result<Vec<String>> {
        self.one_or_more(MARK, Self::mark)
    }

    fn one_or_more<T>(self, wanted: &str, read: fn(Self) -> Result<T>) -> Result<Vec<T>> {
        match self.value {
            Plain::List(items) if items.is_empty() => Err(self.refusal(
                &format!("{wanted}, or a list of them"),
                "this list is empty",
            )),
            Plain::List(items) => items
                .iter()
                .map(|value| read(Self { value, ..self }))
                .collect(),
            _ => Ok(vec![read(self)?]),
        }
    }

    fn renames(self) -> Result<HashMap<String, ColumnRef>> {
        let Plain::Mapping(pairs) = self.value else {
            return Err(self.mismatch(RENAMES));
        };
        if pairs.is_empty() {
            return Err(self.refusal(RENAMES, "this list is empty"));
        }

        let mut columns = HashMap::new();
        for (signal, value) in pairs {
            columns.insert(signal.clone(), Self { value, ..self }.column()?);
        }
        Ok(columns)
    }

    /// For an option that takes some numbers, which quotes any other.
    fn wrong_number(self, wanted: &str) -> Diagnostic {
        match *self.value {
            Plain::Number(number) => self.refusal(wanted, &format!("this is {}", shortest(number))),
            _ => self.mismatch(wanted),
        }
    }

    fn mismatch(self, wanted: &str) -> Diagnostic {
        let found = match self.value {
            Plain::Text(_) => "text",
            Plain::Number(_) => "a number",
            Plain::Truth => "a truth value",
            Plain::List(_) => "a list",
            Plain::Mapping(_) => "a mapping",
        };
        self.refusal(wanted, &format!("this is {found}"))
    }

    fn refusal(self, wanted: &str, found: &str) -> Diagnostic {
        let name = self.name;
        Diagnostic::unplaced(format!(
            "the `{name}` of `load` needs {wanted}, but {found}"
        ))
    }
}

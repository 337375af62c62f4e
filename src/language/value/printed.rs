//! What a query shows of its value.

use std::sync::Arc;

use super::kinds::Value;
use super::template::template_signature;
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Sources, Span};
use crate::base::table::{Column, Table};
use crate::logic::{Dimension, Length, one_line};
use crate::render::plot::Figure;

pub enum Printed {
    Nothing,
    /// A table of one cell, for a value that has no rows.
    Single(Arc<Table>),
    Table(Arc<Table>),
    Figure(Arc<Figure>),
}

impl Printed {
    pub fn of(value: &Value, context: &Context, sources: &Sources) -> Result<Self> {
        if let Some(table) = value.table(context)? {
            return Ok(Self::Table(table));
        }

        let cell = match value {
            Value::Nothing => return Ok(Self::Nothing),
            Value::Figure(figure) => return Ok(Self::Figure(figure.clone())),

            Value::Term(number) if number.is_constant() => Column::Numbers(vec![number.value(&[])]),
            Value::Term(length)
                if !length.has_signal() && length.dimension() == Dimension::TIME =>
            {
                Column::texts([Length::of_seconds(length.decimal_value(&[])).to_string()])
            }
            Value::Term(ratio) if !ratio.has_signal() && ratio.dimension() == Dimension::NUMBER => {
                Column::Numbers(vec![ratio.decimal_value(&[])])
            }
            Value::Term(term) => as_written(term.span(), sources, || term.definition()),
            // A condition on NaN is neither true nor false, so it prints as its text.
            Value::Formula(formula) if formula.is_constant() && !formula.value(&[]).is_nan() => {
                Column::Truths(vec![formula.value(&[]) == 1.0])
            }
            Value::Formula(formula) => {
                let text = as_written(formula.span(), sources, || formula.definition());
                return Ok(Self::single("formula", text));
            }

            Value::Text(text) => Column::texts([text]),
            Value::Template(template) => Column::texts([template_signature(template)]),
            Value::Model(instance) => Column::texts([instance.summary()]),
            other => Column::texts([other.ty().noun()]),
        };
        Ok(Self::single("value", cell))
    }

    fn single(name: &str, cell: Column) -> Self {
        Self::Single(Arc::new(Table::default().with(name, cell)))
    }
}

/// What a program has built and bound to a name was never written, so it is spelled out.
fn as_written(span: Span, sources: &Sources, spell: impl FnOnce() -> String) -> Column {
    let written = sources.get(span).filter(|text| !text.is_empty());
    Column::texts([written.map_or_else(spell, one_line)])
}

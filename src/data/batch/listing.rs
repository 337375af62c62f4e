//! Traces by their names: as the rows of a table, and one at a time.

use super::selection::Traces;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::{Diagnostic, Result, Span, counted, listed, nearest};
use crate::base::table::{Column, Table};
use crate::base::texts::Texts;

/// How many names a hint lists.
const MAX_LISTED: usize = 5;

impl Traces {
    pub fn names(&self, context: &Context) -> Result<Vec<String>, Cancelled> {
        Ok(self.joined_names(context)?.to_vec())
    }

    fn joined_names(&self, context: &Context) -> Result<Texts, Cancelled> {
        const CHUNK: usize = 1024;

        let mut names = Texts::with_capacity(self.len());
        for (number, parts) in self.parts.chunks(CHUNK).enumerate() {
            // Naming millions of windows takes seconds.
            context.checkpoint()?;

            // In a loop of their own, the cache misses overlap.
            let sources = Vec::from_iter(parts.iter().map(|part| self.dataset.name(part.source)));
            for ((index, part), source) in (number * CHUNK..).zip(parts).zip(sources) {
                match part.window {
                    Some(_) => names.push(&self.name(index)),
                    None => names.push(source),
                }
            }
        }
        Ok(names)
    }

    /// A table with a row for each trace, and so far only its name.
    pub fn table(&self, context: &Context) -> Result<Table> {
        Ok(Table::default().with("trace", Column::Texts(self.joined_names(context)?)))
    }

    /// A table's column of known classes, if every trace has one.
    pub fn labels(&self) -> Option<(String, Column)> {
        let classes = (0..self.len()).map(|trace| self.class(trace));
        let classes: Vec<&str> = classes.collect::<Option<_>>()?;
        (!classes.is_empty()).then(|| ("label".into(), Column::texts(classes)))
    }

    /// The name, the duration, any known class and any facts of each trace.
    pub fn listing(&self, context: &Context) -> Result<Table> {
        let durations = (0..self.len()).map(|trace| self.duration(trace));
        Ok(self
            .table(context)?
            .with("duration", Column::Numbers(durations.collect()))
            .with_all(self.labels())
            .with_all(self.facts()))
    }

    /// The one trace or window of a name, which is written at `span`.
    pub fn named(&self, context: &Context, name: &str, span: Span) -> Result<Self> {
        let names = self.names(context)?;
        if let Some(trace) = names.iter().position(|each| each == name) {
            return Ok(self.subset([trace]));
        }

        let among = counted(names.len(), "trace");
        let error = Diagnostic::error(span, format!("there is no trace `{name}` among {among}"));
        Err(match nearest(name, names.iter().map(String::as_str)) {
            Some(similar) => error.hint(format!("did you mean `{similar}`?")),
            None if names.is_empty() => error,
            None => {
                let first = listed(names.iter().take(MAX_LISTED), "and");
                error.hint(format!("the first are {first}"))
            }
        })
    }

    /// Refuses any number of traces but one. `span` is where they are written.
    pub fn check_single(&self, span: Span) -> Result<()> {
        let example = match self.len() {
            1 => return Ok(()),
            0 => "name".into(),
            _ => self.name(0),
        };

        let count = counted(self.len(), "trace");
        let message = format!("this needs one trace, but these are {count}");
        let hint = format!("pick one by name, with `trace(traces, \"{example}\")`");
        Err(Diagnostic::error(span, message).hint(hint))
    }
}

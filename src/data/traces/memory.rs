//! Columns that are held whole: those of computed traces, and of files with a trace a row or column.

use std::sync::Arc;

use super::block::Block;
use super::clock::Timeline;
use super::dataset::{Part, Reading, Trace};
use super::{ColumnRef, DataError, Dataset, LoadOptions, names};
use crate::logic::Tick;

/// The values of all traces end to end, and the first cell that was no number.
pub type Channel = (Vec<f64>, Option<DataError>);

pub struct Memory {
    origin: String,
    pub names: Vec<String>,
    /// Whether there is a single channel, which had no name of its own.
    pub answers_to_any_name: bool,
    blocks: Vec<Result<Arc<Block>, DataError>>,
}

impl Memory {
    pub fn of_channels(origin: &str, names: Vec<String>, channels: Vec<Channel>) -> Self {
        let block =
            |(values, fault): Channel| fault.map_or_else(|| Ok(Block::new(values, false)), Err);
        let blocks = channels.into_iter().map(block).collect();
        Self {
            origin: origin.into(),
            answers_to_any_name: names.len() == 1,
            names,
            blocks,
        }
    }

    pub fn block(&self, column: &ColumnRef, reading: &Reading) -> Result<Arc<Block>, DataError> {
        let index = match column {
            ColumnRef::Name(_) if self.answers_to_any_name => 0,
            _ => names::find(&self.origin, &self.names, column)?,
        };
        let block = self.blocks[index].clone()?;
        let problem = match reading {
            Reading::As(kind) if block.is(*kind) => return Ok(block),
            Reading::As(_) => "holds more than 0 and 1",
            Reading::Word(_) => "holds numbers, not words",
        };
        let problem = format!("{} {problem}", names::describe(&self.names, index));
        Err(DataError::new(&self.origin, problem).with_hint("declare its signal `real`"))
    }
}

impl Dataset {
    /// Each trace has a name, and ticks of `10^exponent` that rise from 0. A column has the
    /// traces' values end to end.
    pub fn in_memory(
        origin: &str,
        traces: Vec<(String, Arc<[i64]>)>,
        exponent: i32,
        names: Vec<String>,
        columns: Vec<Vec<f64>>,
        max_gap: f64,
    ) -> Self {
        let trace = |(name, ticks)| Trace {
            name,
            label: None,
            timeline: Timeline::of_ticks(ticks, Tick::decimal(exponent)),
        };
        let channels = columns.into_iter().map(|values| (values, None)).collect();
        let memory = Memory::of_channels(origin, names, channels);
        let part = Part::Memory(Memory {
            answers_to_any_name: false,
            ..memory
        });
        Self::of_parts(
            origin,
            vec![traces.into_iter().map(trace).collect()],
            vec![part],
            &LoadOptions {
                max_gap: Some(max_gap),
                ..LoadOptions::default()
            },
        )
    }
}

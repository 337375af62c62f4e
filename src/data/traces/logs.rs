//! What a dataset knows of its columns if they are the channels of logs.

use std::collections::HashMap;
use std::sync::Arc;

use super::dataset::Dataset;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::ColumnRef;
use crate::data::samples::ChannelOutline;

impl Dataset {
    /// The channels of the first file, with their samples in all the files. `None` if it is no log.
    pub fn channels(&self) -> Option<Vec<ChannelOutline<'_>>> {
        let (first, others) = self.files().split_first()?;
        let outlines = (0..first.names().len()).map(|index| first.outline(index));
        let mut channels: Vec<ChannelOutline> = outlines.collect::<Option<_>>()?;

        let positions: HashMap<&String, usize> = first.names().iter().zip(0..).collect();
        for file in others {
            for (index, name) in file.names().iter().enumerate() {
                if let (Some(position), Some(own)) = (positions.get(name), file.outline(index)) {
                    channels[*position].samples += own.samples;
                }
            }
        }
        Some(channels)
    }

    /// What the first file says of a column, if it has it as a channel.
    pub fn outline(&self, column: &ColumnRef) -> Option<ChannelOutline<'_>> {
        let file = self.files().first()?;
        file.outline(file.find(column).ok()?)
    }

    /// A column's unit, if the first file gives one.
    pub fn unit(&self, column: &ColumnRef) -> Option<String> {
        self.files().first()?.unit(column)
    }

    /// Refuses a channel that has one unit in one file, and another in the next.
    pub(super) fn check_channel_units(&self, column: &ColumnRef) -> Result<()> {
        let logs = self.files().iter().filter(|file| file.is_log());
        let mut units = logs.filter_map(|file| {
            let unit = file.outline(file.find(column).ok()?)?.unit;
            (!unit.is_empty()).then(|| (file.file(), unit))
        });

        let Some((first_file, first)) = units.next() else {
            return Ok(());
        };
        let Some((file, unit)) = units.find(|(_, unit)| *unit != first) else {
            return Ok(());
        };
        let problem = format!(
            "channel `{column}` is in {} here, but in {} in {first_file}",
            quoted(unit),
            quoted(first)
        );
        Err(DataError::new(file, problem).with_hint("load these files apart"))
    }

    /// The ticks of a trace at which any column has a sample. A log reads all its clocks for this.
    pub fn all_ticks(&self, trace: usize) -> Result<Arc<[i64]>> {
        let file = self.files().get(self.file_of(trace));
        let all = file.map_or(Ok(None), |file| file.all_ticks())?;
        Ok(all.unwrap_or_else(|| self.clock(trace).ticks.clone()))
    }
}

//! What every task on files is told, and how its reply travels.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::Traces;
use crate::data::traces::shard::{self, Outline, Shard};
use crate::frontends::python::call::{Call, Reported};
use crate::frontends::python::options::Arguments;

/// The names that the traces of the shards, and the table or value that is made, get in the session.
pub const TRACES: &str = "traces";
pub const RESULT: &str = "result";

#[derive(FromPyObject)]
pub struct Request {
    /// Where relative paths start.
    pub folder: PathBuf,
    /// The paths or patterns, as they were given. There is at least one.
    pub patterns: Vec<String>,
    pub options: Arguments,
}

impl Request {
    /// Reads one shard on a worker, and names its traces.
    pub fn read(&self, call: &mut Call, shard: &str) -> Reported<(Arc<Traces>, Outline)> {
        let load = call.report(self.options.read())?;
        let read = shard::read(call.context(), &self.folder, shard, &load.options);
        let (dataset, outline) = call.report(read)?;

        Ok((call.bind_traces(TRACES, dataset, &load)?, outline))
    }

    /// Names the traces of all shards on the client. No file is read.
    pub fn assemble(
        &self,
        call: &mut Call,
        files: &[Shard],
        outlines: Vec<Outline>,
    ) -> Reported<Arc<Traces>> {
        self.protect_files(call);

        let origin = match &self.patterns[..] {
            [first, _, ..] => format!("{first}, ..."),
            only => only.concat(),
        };
        let load = call.report(self.options.read())?;
        let dataset = call.report(shard::assemble(
            call.context(),
            &origin,
            &self.folder,
            files,
            outlines,
            &load.options,
        ))?;
        call.bind_traces(TRACES, dataset, &load)
    }

    /// A later `save` must not replace a shard, just as if this process had read it.
    pub fn protect_files(&self, call: &mut Call) {
        for pattern in &self.patterns {
            call.session.note_loaded(&self.folder, pattern);
        }
    }
}

pub fn sent(reply: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_allocvec(reply)
        .map_err(|error| Diagnostic::unplaced(format!("cannot send a task's result: {error}")))
}

pub fn received<T: DeserializeOwned>(replies: &[PyBackedBytes]) -> Result<Vec<T>> {
    let replies = replies.iter().map(|reply| postcard::from_bytes(reply));
    replies
        .collect::<postcard::Result<_>>()
        .map_err(|error| Diagnostic::unplaced(format!("cannot read a task's result: {error}")))
}

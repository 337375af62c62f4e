//! `predict` on files that different processes read.

use serde::{Deserialize, Serialize};

use super::request::{RESULT, Request, sent};
use crate::base::diagnostic::Span;
use crate::data::traces::shard::{Outline, Shard};
use crate::frontends::python::call::{Call, Reported};

/// All that one shard sends back.
#[derive(Serialize, Deserialize)]
pub struct Share {
    outline: Outline,
    clusters: Vec<usize>,
    margins: Vec<f64>,
}

/// `saved` is the text of a `.clusters` file.
pub fn predict(call: &mut Call, request: &Request, saved: &str, shard: &str) -> Reported<Vec<u8>> {
    let clusters = call.open_clusters(saved)?;
    let (traces, outline) = request.read(call, shard)?;

    call.attempt(|runner| {
        let predictions = clusters.predict(runner, &traces, Span::default())?;
        sent(&Share {
            // Only now is it known which words the formulas compare with.
            outline: outline.with_spellings(traces.dataset())?,
            clusters: predictions.clusters,
            margins: predictions.margins,
        })
    })
}

/// Names the traces of all shards and their predictions.
pub fn join(
    call: &mut Call,
    request: &Request,
    saved: &str,
    files: &[Shard],
    shares: Vec<Share>,
) -> Reported<()> {
    let mut outlines = Vec::new();
    let mut chosen = Vec::new();
    let mut margins = Vec::new();
    for share in shares {
        outlines.push(share.outline);
        chosen.extend(share.clusters);
        margins.extend(share.margins);
    }

    let clusters = call.open_clusters(saved)?;
    let traces = request.assemble(call, files, outlines)?;
    let predictions = clusters.predictions(&traces, chosen, margins);

    let table = call.report(predictions.table(call.context()))?;
    call.session.bind(RESULT, table);
    Ok(())
}

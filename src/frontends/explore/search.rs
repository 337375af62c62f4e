//! Runs `discover` and `anomalies` side by side, under one progress bar.

use std::sync::{Arc, Mutex, PoisonError};

use super::plan::Plan;
use crate::base::diagnostic::{Result, Span};
use crate::engine::job::Runner;
use crate::frontends::terminal::Terminal;
use crate::language::Reporter;
use crate::mining::{self, Anomalies, Clusters, DiscoverOptions};

/// With fewer, no trace has a majority to differ from.
const MIN_TRACES_FOR_ANOMALIES: usize = 3;

/// About the most that one search takes beside the traces.
const SEARCH_BYTES: usize = 300 << 20;

pub struct Found {
    pub clusters: Arc<Clusters>,
    /// The later candidates, from rank 1.
    pub alternatives: Vec<Arc<Clusters>>,
    pub anomalies: Option<Anomalies>,
}

#[derive(Clone, Copy)]
enum Search {
    Behaviours,
    Anomalies,
}

struct Bar<'a> {
    terminal: &'a mut Terminal,
    /// Of each search.
    percentages: [usize; 2],
}

pub fn search(runner: Runner, terminal: &mut Terminal, plan: &Plan) -> Result<Found> {
    let span = Span::default();
    let traces = &plan.traces;
    let signals = plan.terms();
    let options = DiscoverOptions {
        k: plan.k,
        ..DiscoverOptions::default()
    };
    let bar = Mutex::new(Bar {
        terminal,
        percentages: [0; 2],
    });

    let discover = || {
        let mut progress = reporter(&bar, Search::Behaviours);
        mining::discover(runner, traces, &signals, &options, span, &mut progress)
    };
    let find_anomalies = || {
        let mut progress = reporter(&bar, Search::Anomalies);
        (traces.len() >= MIN_TRACES_FOR_ANOMALIES)
            .then(|| mining::anomalies(runner, traces, &signals, span, &mut progress))
    };

    // Each has stretches that run on one thread, which the other fills if there is room for both.
    let (candidates, anomalies) = if runner.context.memory().holds_files(SEARCH_BYTES) {
        rayon::join(discover, find_anomalies)
    } else {
        (Ok(discover()?), find_anomalies())
    };

    let candidates = candidates?;
    let later = candidates.ranked.iter().skip(1);
    Ok(Found {
        clusters: candidates.clusters(runner, 0, span)?,
        alternatives: later.map(|it| it.clusters.clone()).collect(),
        anomalies: anomalies.transpose()?,
    })
}

fn reporter(bar: &Mutex<Bar>, search: Search) -> impl FnMut(usize, usize) {
    move |done, total| {
        let mut bar = bar.lock().unwrap_or_else(PoisonError::into_inner);
        bar.percentages[search as usize] = 100 * done / total.max(1);

        let sum = bar.percentages.iter().sum();
        bar.terminal.progress(sum, 200);
    }
}

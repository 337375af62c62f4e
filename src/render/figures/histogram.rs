//! The robustness of some runs as a histogram, coloured by verdict.

use std::ops::Range;

use crate::render::plot::{Axis, Corners, Figure, Ink, Key, Panel, Ranges, Swatch, Weight};
use crate::stochastic::Bin;

/// The tallest bar stands this far clear of the frame.
const HEADROOM: f64 = 1.04;

pub fn figure(bins: &[Bin], ranges: Ranges) -> Figure {
    let edges = bins.iter().flat_map(|bin| [bin.low, bin.high]);
    // The true runs are on top, so their bar ends where the whole bin does.
    let tops = bins.iter().map(|bin| heights(bin, true).end as f64);
    let runs = Axis::over("runs", tops.flat_map(|top| [0.0, top * HEADROOM]));
    let robustness = Axis::over("robustness", edges).within(ranges.x);
    let mut panel = Panel::new(robustness, runs.within(ranges.y), 1, 300.0);

    let mut figure = Figure::titled("Robustness of the runs");
    for (verdict, ink) in [(false, Ink::Alarm), (true, Ink::Lettered(0))] {
        let bars = bins.iter().filter_map(|bin| bar(bin, verdict));
        panel.shade(ink, Weight::Heavy, bars);

        let count: u64 = bins.iter().map(|bin| bin.runs[usize::from(verdict)]).sum();
        let name = format!("{verdict} ({count})");
        let key = Key::new(ink, Swatch::Shade(Weight::Heavy), name);
        figure.legend.push(key);
    }

    figure.panels.push(panel);
    figure
}

/// A bin can hold both verdicts, and then the true runs stand on the false.
fn heights(bin: &Bin, verdict: bool) -> Range<u64> {
    let [false_runs, true_runs] = bin.runs;
    if verdict {
        false_runs..false_runs + true_runs
    } else {
        0..false_runs
    }
}

fn bar(bin: &Bin, verdict: bool) -> Option<Corners> {
    let Range { start, end } = heights(bin, verdict);
    (start < end).then_some([[bin.low, start as f64], [bin.high, end as f64]])
}

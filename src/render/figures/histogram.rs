//! A histogram of the robustness of some runs, or of a signal.

use std::ops::Range;

use crate::base::decimal::shortest;
use crate::render::plot::{Axis, Corners, Figure, Ink, Key, Panel, Ranges, Swatch, Weight};
use crate::stochastic::{Bin, Frequencies};

/// The tallest bar stands this far clear of the frame.
const HEADROOM: f64 = 1.04;

fn panel(bins: &[Bin], [x, y]: [&str; 2], ranges: Ranges) -> Panel {
    let edges = bins.iter().flat_map(|bin| [bin.low, bin.high]);
    // The true runs are on top, so their bar ends where the whole bin does.
    let tops = bins.iter().map(|bin| heights(bin, true).end as f64);
    let counts = Axis::over(y, tops.flat_map(|top| [0.0, top * HEADROOM]));
    let values = Axis::over(x, edges).within(ranges.x);
    Panel::new(values, counts.within(ranges.y), 1, 300.0)
}

pub fn of_signal(frequencies: &Frequencies, ranges: Ranges) -> Figure {
    let Frequencies { name, time, bins } = frequencies;
    let mut panel = panel(bins, [name, "traces"], ranges);
    let bars = bins.iter().filter_map(|bin| bar(bin, true));
    panel.shade(Ink::Lettered(0), Weight::Heavy, bars);

    let mut figure = Figure::titled(match time {
        Some(time) => format!("{name} at time {}", shortest(*time)),
        None => format!("{name} at the end"),
    });
    figure.panels.push(panel);
    figure
}

/// Coloured by verdict.
pub fn of_robustness(bins: &[Bin], ranges: Ranges) -> Figure {
    let mut panel = panel(bins, ["robustness", "runs"], ranges);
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

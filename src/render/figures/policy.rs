//! A policy: the action that it usually takes, by the time and the count of one species.

use crate::base::diagnostic::counted;
use crate::render::plot::{Axis, Corners, Figure, Ink, Key, Panel, Ranges, Swatch, Weight};
use crate::stochastic::model::{Chart, Control, Model};

pub fn figure(model: &Model, control: &Control, ranges: Ranges) -> Figure {
    let provenance = &control.provenance;
    let mut figure = Figure::titled(format!("Policy for {}", provenance.formula));
    let actions = model.action_names();
    let height = (480.0 / provenance.charts.len() as f32).clamp(150.0, 320.0);
    let time = Axis::linear("time", 0.0, provenance.duration).within(ranges.x);

    for chart in &provenance.charts {
        let high = chart.low + chart.step * chart.rows.len() as f64;
        let counts = Axis::linear(&chart.species, chart.low, high).within(ranges.y);
        let mut panel = Panel::new(time.clone(), counts, 1, height);
        for action in 0..actions.len() {
            let cells = cells(chart, action, provenance.duration);
            panel.shade(Ink::Numbered(action), Weight::Heavy, cells.into_iter());
        }
        figure.panels.push(panel);
    }

    for (action, name) in actions.into_iter().enumerate() {
        let key = Key::new(Ink::Numbered(action), Swatch::Shade(Weight::Heavy), name);
        figure.legend.push(key);
    }
    figure.notes.push(format!(
        "The usual action of the runs that came to each place with their verdict still open. \
         The policy has {}, and satisfied the formula on {} of {} fresh runs.",
        counted(control.policy.rules(), "rule"),
        provenance.satisfied,
        provenance.runs
    ));
    figure
}

/// The cells of a chart in which an action is the usual one.
fn cells(chart: &Chart, action: usize, duration: f64) -> Vec<Corners> {
    let mut cells = Vec::new();
    for (row, actions) in chart.rows.iter().enumerate() {
        let width = duration / actions.len() as f64;
        let low = chart.low + chart.step * row as f64;
        for column in (0..actions.len()).filter(|column| actions[*column] == Some(action)) {
            let start = width * column as f64;
            cells.push([[start, low], [start + width, low + chart.step]]);
        }
    }
    cells
}

//! How traces vary: their mean and deviation over time.

use super::captions::shown;
use crate::mining::Moments;
use crate::render::plot::{Axis, Figure, Ink, Key, Panel, Point, Ranges, Swatch, Weight};

const MAX_SIGNALS: usize = 8;

pub fn figure(moments: &Moments, ranges: Ranges) -> Figure {
    let mut figure = Figure::titled("Mean and standard deviation");
    let count = shown(
        moments.terms.len(),
        MAX_SIGNALS,
        "signals",
        &mut figure.notes,
    );
    let height = (420.0 / count as f32).clamp(140.0, 320.0);
    let time = Axis::over("time", moments.times.iter().copied()).within(ranges.x);

    for term in 0..count {
        let edges = [line(moments, term, -1.0), line(moments, term, 1.0)];
        let values = edges.iter().flatten().map(|[_, value]| *value);
        let axis = Axis::over(&moments.terms[term].name, values)
            .padded()
            .within(ranges.y);

        let mut panel = Panel::new(time.clone(), axis, 1, height);
        panel.lines(Ink::Guide, Weight::Light, 2, |edge| edges[edge].clone());
        panel.line(Ink::Plain, line(moments, term, 0.0));
        figure.panels.push(panel);
    }

    let deviation = "one deviation from it";
    figure.legend = vec![
        Key::new(Ink::Plain, Swatch::Line(Weight::Heavy), "mean"),
        Key::new(Ink::Guide, Swatch::Line(Weight::Light), deviation),
    ];
    figure
}

/// The line that lies some number of deviations above a term's mean.
fn line(moments: &Moments, term: usize, deviations: f64) -> Vec<Point> {
    let term = &moments.terms[term];

    let mut line = Vec::new();
    for (row, &time) in moments.times.iter().enumerate() {
        // Where one trace is left there is a mean, but no deviation.
        let offset = match term.deviations[row] {
            deviation if deviation.is_nan() => 0.0,
            deviation => deviations * deviation,
        };
        line.push([time, term.means[row] + offset]);
    }
    line
}

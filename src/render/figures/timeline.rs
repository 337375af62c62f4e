//! Robustness over time, with the violations shaded.

use super::curve::with_unit;
use crate::base::table::{Column, Table};
use crate::render::plot::{Axis, Figure, Ink, Key, Panel, Ranges, Swatch, Weight, clipped};

/// The columns of a timeline, with a row for each stretch of time.
pub struct Columns<'a> {
    starts: &'a [f64],
    ends: &'a [f64],
    robustness: &'a [f64],
    /// What the robustness comes to at the end of each stretch.
    end_robustness: &'a [f64],
    holds: &'a [bool],
    time_unit: Option<&'a str>,
}

impl<'a> Columns<'a> {
    pub fn of(table: &'a Table) -> Option<Self> {
        let Column::Truths(holds) = table.column("holds")? else {
            return None;
        };
        let robustness = table.column("robustness")?.numbers()?;
        let end_robustness = table.column("end_robustness").and_then(Column::numbers);
        Some(Self {
            starts: table.column("start")?.numbers()?,
            ends: table.column("end")?.numbers()?,
            robustness,
            end_robustness: end_robustness.unwrap_or(robustness),
            holds,
            time_unit: table.extras.get("time_unit").and_then(|unit| unit.as_str()),
        })
    }

    pub fn figure(&self, title: String, ranges: Ranges) -> Figure {
        let mut line = Vec::new();
        let mut violations = Vec::new();
        for (row, &margin) in self.robustness.iter().enumerate() {
            let start = self.starts[row];
            let end = self.ends[row];
            line.extend([[start, margin], [end, self.end_robustness[row]]]);

            // The verdict is not the sign of the robustness, since zero goes with both.
            if !self.holds[row] {
                violations.push([[start, f64::NEG_INFINITY], [end, f64::INFINITY]]);
            }
        }

        // With the halves among its values, a short axis gets ticks between whole times.
        let times = line.iter().flat_map(|[time, _]| [*time, time / 2.0]);
        let time = Axis::over(with_unit("time", self.time_unit), times).within(ranges.x);
        // Zero is always on the axis, since the margin is read against it.
        let shown = clipped(&line, 0, time.ends()).concat();
        let margins = shown.iter().map(|[_, margin]| *margin).chain([0.0]);
        let margins = Axis::over("robustness", margins).padded().within(ranges.y);
        let mut panel = Panel::new(time, margins, 1, 280.0);

        let mut figure = Figure::titled(title);
        if violations.is_empty() {
            figure.notes.push("It holds throughout.".into());
        } else {
            let key = Key::new(Ink::Alarm, Swatch::Shade(Weight::Heavy), "violated");
            figure.legend.push(key);
        }

        panel.shade(Ink::Alarm, Weight::Heavy, violations.into_iter());
        panel.rule(0.0);
        panel.line(Ink::Plain, line);
        figure.panels.push(panel);
        figure
    }
}

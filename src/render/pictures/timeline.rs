//! Robustness over time, with the violations shaded.

use crate::base::table::{Column, Table};
use crate::render::plot::{Axis, Figure, Ink, Key, Panel, Swatch, Weight};

/// The figure of a table that has a timeline's columns.
pub fn figure(table: &Table, title: String) -> Option<Figure> {
    let [from, to, robustness] =
        ["start", "end", "robustness"].map(|name| table.column(name)?.numbers());
    let (from, to, robustness) = (from?, to?, robustness?);
    let Column::Truths(holds) = table.column("holds")? else {
        return None;
    };
    let time = Axis::over(
        "time",
        from.iter().chain(to).flat_map(|time| [*time, time / 2.0]),
    );
    let margin = Axis::over("robustness", robustness.iter().copied().chain([0.0])).padded();
    let mut panel = Panel::new(time, margin, 1, 280.0);
    let rows = || from.iter().zip(to).zip(robustness).zip(holds);
    // The verdict is not the sign of the robustness, since zero goes with both.
    let violations = rows().filter(|(_, holds)| !**holds);
    let bands =
        violations.map(|(((from, to), _), _)| [[*from, f64::NEG_INFINITY], [*to, f64::INFINITY]]);
    panel.shade(Ink::Alarm, Weight::Heavy, bands);
    panel.rule(0.0);
    panel.lines(Ink::Plain, Weight::Heavy, 1, |_| {
        rows()
            .flat_map(|(((from, to), margin), _)| [[*from, *margin], [*to, *margin]])
            .collect()
    });
    let legend = holds
        .contains(&false)
        .then(|| Key::new(Ink::Alarm, Swatch::Shade(Weight::Heavy), "violated"));
    let notes = Vec::from_iter(legend.is_none().then(|| "It holds throughout.".to_string()));
    Some(Figure {
        title,
        panels: vec![panel],
        columns: 1,
        legend: Vec::from_iter(legend),
        notes,
    })
}

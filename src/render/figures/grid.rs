//! Panels of signals against time: a row for each group of traces, and a column for each signal or overlay.

use rayon::prelude::*;

use super::curve::{Curve, with_unit};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::data::batch::Traces;
use crate::render::plot::{Axis, Figure, Ink, Key, Panel, Point, Ranges, Swatch, Weight, clipped};

/// Windows that hold more samples than this, and more than their data does, are not all drawn.
const MAX_SAMPLES: usize = 20_000_000;
/// About how many samples are then drawn.
const THINNED_SAMPLES: usize = 2_000_000;

/// Some traces in one ink.
pub struct Bundle {
    ink: Ink,
    pub weight: Weight,
    pub members: Vec<usize>,
}

impl Bundle {
    pub fn heavy(ink: Ink, trace: usize) -> Self {
        Self {
            ink,
            weight: Weight::Heavy,
            members: vec![trace],
        }
    }

    pub fn light(ink: Ink, members: Vec<usize>) -> Self {
        Self {
            ink,
            weight: Weight::Light,
            members,
        }
    }
}

/// The traces that share their panels.
pub struct Row {
    pub title: String,
    pub bundles: Vec<Bundle>,
}

pub struct Grid<'a> {
    pub context: &'a Context,
    pub traces: &'a Traces,
    pub rows: Vec<Row>,
    /// The curves of each column. Where there are several, colours tell them apart, and not the traces.
    pub columns: Vec<&'a [Curve]>,
    pub ranges: Ranges,
    pub height: f32,
}

impl Grid<'_> {
    /// Gives a figure its panels, row by row.
    pub fn draw(mut self, mut figure: Figure) -> Result<Figure> {
        figure.notes.extend(self.thin_out());
        if let [curves @ [_, _, ..]] = self.columns[..] {
            let keys = curves.iter().enumerate();
            figure.legend.extend(keys.map(|(index, curve)| {
                Key::new(
                    Ink::Lettered(index),
                    Swatch::Line(Weight::Heavy),
                    curve.label(),
                )
            }));
        }

        // All panels share the axis of time, and those of one column their other axis too.
        let members = self.members();
        let durations = members.iter().map(|trace| self.traces.duration(*trace));
        let longest = durations.fold(0.0, f64::max);
        let label = with_unit("time", self.traces.time_symbol());
        let time = Axis::over(label, [0.0, longest / 2.0, longest]).within(self.ranges.x);
        let columns = self.columns.par_iter();
        let axes: Vec<Axis> = columns
            .map(|curves| self.axis(curves, &members, &time))
            .collect();

        let count = self.rows.len() * self.columns.len();
        let panels = (0..count).into_par_iter().map(|index| {
            let row = &self.rows[index / self.columns.len()];
            let column = index % self.columns.len();

            let axis = axes[column].clone();
            let mut panel = Panel::new(time.clone(), axis, figure.columns, self.height);
            if column == 0 {
                panel.title = row.title.clone();
            }
            self.fill(&mut panel, row, self.columns[column], &time);
            panel
        });
        figure.panels = panels.collect();

        // After cancellation the curves have no samples, so such a figure must not get out.
        self.context.checkpoint()?;
        Ok(figure)
    }

    fn members(&self) -> Vec<usize> {
        let bundles = self.rows.iter().flat_map(|row| &row.bundles);
        bundles.flat_map(|it| &it.members).copied().collect()
    }

    /// Windows can overlap without limit, and then hold far more samples than the data does. If so,
    /// this keeps an even sample of them, and gives a note.
    fn thin_out(&mut self) -> Option<String> {
        let members = self.members().into_par_iter();
        let samples: usize = members.map(|trace| self.traces.rows(trace).len()).sum();
        if samples <= self.traces.samples().max(MAX_SAMPLES) {
            return None;
        }

        let stride = samples.div_ceil(THINNED_SAMPLES);
        for bundle in self.rows.iter_mut().flat_map(|row| &mut row.bundles) {
            bundle.members = bundle.members.iter().copied().step_by(stride).collect();
        }
        Some(format!(
            "These windows overlap so much that one in {stride} is drawn."
        ))
    }

    /// It spans the values within the times that are shown.
    fn axis(&self, curves: &[Curve], members: &[usize], time: &Axis) -> Axis {
        let lines = curves.iter().flat_map(|curve| {
            let members = members.iter();
            members.map(move |trace| self.line(curve, *trace, Weight::Light, time))
        });
        let shown = lines.flat_map(|line| match self.ranges.x {
            Some(_) => clipped(&line, 0, time.ends()).concat(),
            None => line,
        });

        let values = shown.map(|[_, value]| value);
        Axis::over(shared_label(curves), values)
            .padded()
            .within(self.ranges.y)
    }

    fn fill(&self, panel: &mut Panel, row: &Row, curves: &[Curve], time: &Axis) {
        for Bundle {
            ink,
            weight,
            members,
        } in &row.bundles
        {
            for (index, curve) in curves.iter().enumerate() {
                let ink = if curves.len() > 1 {
                    Ink::Lettered(index)
                } else {
                    *ink
                };
                // Each line is made anew, since all of them might not fit in memory.
                panel.lines(ink, *weight, members.len(), |member| {
                    self.line(curve, members[member], *weight, time)
                });
            }
        }
    }

    fn line(&self, curve: &Curve, trace: usize, weight: Weight, time: &Axis) -> Vec<Point> {
        let [start, end] = time.ends();
        curve.line(self.context, self.traces, trace, weight, end - start)
    }
}

/// `x, x_ref (m)`, with the unit only if all have the same.
fn shared_label(curves: &[Curve]) -> String {
    if let [only] = curves {
        return only.label();
    }

    let names: Vec<&str> = curves.iter().map(Curve::bare_name).collect();
    let unit = curves[0].unit.as_deref();
    let is_shared = curves.iter().all(|curve| curve.unit.as_deref() == unit);
    with_unit(&names.join(", "), unit.filter(|_| is_shared))
}

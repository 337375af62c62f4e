//! Validity boundaries as staircases, with the side that satisfies the template shaded.

use super::captions::trace_key;
use super::pairs::{Pair, PairGrid};
use super::staircase::Staircase;
use crate::base::diagnostic::counted;
use crate::engine::search;
use crate::mining::Fronts;
use crate::render::plot::{Axis, Figure, Ink, Key, Panel, Point, Ranges, Swatch, Weight};

pub fn figure(fronts: &Fronts, ranges: Ranges) -> Figure {
    let axes = &fronts.space.axes;
    let mut grid = PairGrid::new(axes.len(), ranges);
    for Pair { x, y } in grid.pairs() {
        let across = axis(&axes[x]);
        match y {
            Some(y) => staircases(grid.add(across, axis(&axes[y])), fronts, x, y),
            None => counts(grid.add(across, count_axis(fronts)), fronts),
        }
    }

    let mut figure = grid.figure;
    figure.title = title(fronts);
    figure.legend = legend(fronts);
    figure.notes.extend(note_on_failures(fronts));
    if axes.len() > 2 {
        let note = "Each panel has the other parameters at their weakest.";
        figure.notes.push(note.into());
    }
    figure
}

fn axis(search::Axis { name, grid, .. }: &search::Axis) -> Axis {
    // The grid's second value says whether it has any between whole numbers.
    Axis::over(name, [grid.low(), grid.value(1), grid.high()]).padded()
}

fn count_axis(fronts: &Fronts) -> Axis {
    match fronts.fronts.len() {
        1 => Axis::blank(),
        count => Axis::over("traces that satisfy it", [0.0, count as f64]).padded(),
    }
}

/// A value that is past the weak end of an axis, and so on the frame of its panel.
fn beyond_weakest(axis: &search::Axis) -> f64 {
    axis.polarity.sign() * f64::MAX
}

/// Whether there are few enough fronts to give each a colour.
fn are_told_apart(fronts: &Fronts) -> bool {
    (2..=Ink::COLOURS).contains(&fronts.fronts.len())
}

/// The two axes of a panel.
struct Plane<'a> {
    x: &'a search::Axis,
    y: &'a search::Axis,
}

impl Plane<'_> {
    /// A staircase from the weak end of one axis to that of the other.
    fn line(&self, Staircase(corners): &Staircase) -> Vec<Point> {
        let mut line = Vec::new();
        let mut height = beyond_weakest(self.y);
        for &[x, y] in corners {
            let corner = [self.x.value(x), self.y.value(y)];
            line.extend([[corner[0], height], corner]);
            height = corner[1];
        }

        if !corners.is_empty() {
            line.push([beyond_weakest(self.x), height]);
        }
        line
    }

    fn shade(&self, panel: &mut Panel, weight: Weight, staircase: &Staircase) {
        // Every other segment is level, and has a box over it.
        let line = self.line(staircase);
        let treads = line.windows(2).skip(1).step_by(2);
        let boxes = treads.map(|tread| [tread[0], [tread[1][0], beyond_weakest(self.y)]]);
        panel.shade(Ink::Plain, weight, boxes);
    }
}

/// With more than two parameters, a staircase is where the others are at their weakest.
fn staircases(panel: &mut Panel, fronts: &Fronts, x: usize, y: usize) {
    let plane = Plane {
        x: &fronts.space.axes[x],
        y: &fronts.space.axes[y],
    };
    let mut all = Vec::new();
    for front in &fronts.fronts {
        all.push(Staircase::through(front.iter().map(|it| [it[x], it[y]])));
    }

    if all.len() > 1 {
        plane.shade(panel, Weight::Light, &Staircase::union(&all));
    }
    plane.shade(panel, Weight::Heavy, &Staircase::intersection(&all));

    if let [only] = &all[..] {
        panel.line(Ink::Plain, plane.line(only));
    } else if are_told_apart(fronts) {
        for (trace, staircase) in all.iter().enumerate() {
            panel.line(Ink::Lettered(trace), plane.line(staircase));
        }
    } else {
        let count = all.len();
        panel.lines(Ink::Plain, Weight::Light, count, |at| plane.line(&all[at]));
    }
}

/// With one parameter, the number of traces that satisfy each of its values.
fn counts(panel: &mut Panel, fronts: &Fronts) {
    let axis = &fronts.space.axes[0];
    let far = beyond_weakest(axis);
    let total = fronts.fronts.len();

    // Each trace that holds anywhere does so from one value on.
    let points = fronts.fronts.iter().flatten();
    let mut ranks: Vec<usize> = points.map(|point| point[0]).collect();
    ranks.sort();
    let turns: Vec<f64> = ranks.into_iter().map(|rank| axis.value(rank)).collect();

    // All hold from the last turn on, but only if every trace has one.
    let some_hold = turns.first().filter(|_| total > 1);
    let all_hold = turns.last().filter(|_| turns.len() == total);
    for (weight, from) in [(Weight::Light, some_hold), (Weight::Heavy, all_hold)] {
        let strip = from.map(|from| [[*from, f64::MIN], [far, f64::MAX]]);
        panel.shade(Ink::Plain, weight, strip.into_iter());
    }

    let mut line = Vec::new();
    if total != 1 {
        line.push([-far, 0.0]);
        for (before, &turn) in turns.iter().enumerate() {
            line.extend([[turn, before as f64], [turn, (before + 1) as f64]]);
        }
        line.push([far, turns.len() as f64]);
    } else if let [turn] = turns[..] {
        // One front has nothing to count, so only its edge is drawn.
        line.extend([[turn, f64::MIN], [turn, f64::MAX]]);
    }
    panel.line(Ink::Plain, line);
}

fn title(fronts: &Fronts) -> String {
    let traces = &fronts.traces;
    let whom = match traces.len() {
        1 => format!("trace {}", traces.name(0)),
        many if fronts.is_shared => format!("all {}", counted(many, "trace")),
        many => format!("each of {}", counted(many, "trace")),
    };
    format!("Where {} holds for {whom}", fronts.space.partial_call())
}

fn legend(fronts: &Fronts) -> Vec<Key> {
    let count = fronts.fronts.len();
    let name = match fronts.traces.len() {
        1 => "holds",
        _ => "holds for all",
    };

    let mut keys = vec![Key::new(Ink::Plain, Swatch::Shade(Weight::Heavy), name)];
    if count > 1 {
        let swatch = Swatch::Shade(Weight::Light);
        keys.push(Key::new(Ink::Plain, swatch, "holds for some"));
    }
    if fronts.space.axes.len() > 1 && are_told_apart(fronts) {
        keys.extend((0..count).map(|trace| trace_key(&fronts.traces, trace)));
    }
    keys
}

/// An empty front draws nothing, so it is told of in words.
fn note_on_failures(fronts: &Fronts) -> Option<String> {
    let empty = fronts.fronts.iter().filter(|front| front.is_empty());
    match empty.count() {
        0 => None,
        _ if fronts.fronts.len() == 1 => Some("It holds nowhere on this grid.".into()),
        never => {
            let traces = counted(never, "trace");
            Some(format!("It holds nowhere on this grid for {traces}."))
        }
    }
}

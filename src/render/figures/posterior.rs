//! The posterior of `infer`: a map for each pair of parameters, and a curve for each alone.

use super::captions::shown;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::counted;
use crate::render::plot::{Axis, Figure, Ink, Key, Levels, Panel, Swatch, Weight};
use crate::stochastic::Inference;
use crate::stochastic::surface::{Range, Scale, grid};

/// Five parameters make fifteen panels.
const MAX_PARAMETERS: usize = 5;
const CURVE_POINTS: usize = 201;
const MAP_SIDE: usize = 41;

pub fn figure(context: &Context, inference: &Inference) -> Result<Figure, Cancelled> {
    let observations = counted(inference.observations as usize, "observation");
    let mut figure = Figure::titled(format!("The posterior, after {observations}"));
    let count = inference.ranges.len();
    let count = shown(count, MAX_PARAMETERS, "parameters", &mut figure.notes);

    let view = View {
        inference,
        columns: if count == 1 { 1 } else { 3 },
    };
    for y in 0..count {
        for x in 0..y {
            context.checkpoint()?;
            figure.panels.push(view.map([x, y]));
        }
    }
    figure.panels.extend((0..count).map(|it| view.curve(it)));

    figure.columns = view.columns;
    figure.legend = vec![
        Key::new(Ink::Alarm, Swatch::Point, "estimate"),
        Key::new(Ink::Plain, Swatch::Shade(Weight::Heavy), "95% interval"),
    ];
    let note = "Each density is a share of its own peak, on the scale that its axes show.";
    figure.notes.push(note.into());
    Ok(figure)
}

struct View<'a> {
    inference: &'a Inference,
    columns: usize,
}

/// The part of a range in which the posterior lies.
struct Window {
    range: Range,
    places: [f64; 2],
}

impl View<'_> {
    fn window(&self, parameter: usize) -> Window {
        Window {
            range: self.inference.ranges[parameter].as_shown(),
            places: self.inference.estimated.draws.window(parameter),
        }
    }

    fn map(&self, pair: [usize; 2]) -> Panel {
        let estimated = &self.inference.estimated;
        let [across, up] = pair.map(|parameter| self.window(parameter));
        let shares = grid(2, MAP_SIDE);
        let places: Vec<[f64; 2]> = shares
            .map(|it| [across.place(it[0]), up.place(it[1])])
            .collect();

        let mut panel = Panel::new(across.axis(), up.axis(), self.columns, 230.0);
        panel.title = "joint density".into();
        let levels = Levels::over([0.0, 1.0].into_iter());
        panel.heat(estimated.draws.joint_density(pair, &places), &levels);

        let estimate = pair.map(|parameter| estimated.marginals[parameter].estimate);
        panel.scatter(vec![(Ink::Alarm, [estimate].into_iter())]);
        panel
    }

    fn curve(&self, parameter: usize) -> Panel {
        let estimated = &self.inference.estimated;
        let marginal = &estimated.marginals[parameter];
        let window = self.window(parameter);
        let places: Vec<f64> = grid(1, CURVE_POINTS)
            .map(|it| window.place(it[0]))
            .collect();
        let densities = estimated.draws.density(parameter, &places);

        let values = places.iter().map(|place| window.range.between(*place));
        let line: Vec<[f64; 2]> = values.zip(densities).map(Into::into).collect();
        let interval = marginal.low..=marginal.high;
        let inside = line.iter().filter(|[value, _]| interval.contains(value));

        let up = Axis::over("", [0.0, 1.0]).fractional().padded();
        let mut panel = Panel::new(window.axis(), up, self.columns, 230.0);
        panel.title = format!("density of {}", window.range.name);
        panel.band(
            Ink::Plain,
            inside.map(|[value, density]| [*value, 0.0, *density]),
        );
        panel.line(Ink::Plain, line);
        panel.scatter(vec![(Ink::Alarm, [[marginal.estimate, 0.0]].into_iter())]);
        panel
    }
}

impl Window {
    /// The place in the whole range that is some share of the way across.
    fn place(&self, share: f64) -> f64 {
        self.places[0] + share * (self.places[1] - self.places[0])
    }

    fn axis(&self) -> Axis {
        let [low, high] = self.places.map(|place| self.range.between(place));
        if self.range.scale == Scale::Log {
            Axis::logarithmic(&self.range.name, low, high)
        } else {
            Axis::linear(&self.range.name, low, high)
        }
    }
}

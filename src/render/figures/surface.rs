//! A surface as a curve in its band, or as heat maps.

use super::pairs::{Pair, PairGrid};
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Result, counted};
use crate::render::plot::{Axis, Figure, Ink, Key, Levels, Panel, Point, Ranges, Swatch, Weight};
use crate::stochastic::surface::{Estimate, Range, Scale, Surface, grid};

/// How many points are estimated along a curve, and along each side of a large and a small map.
const CURVE_POINTS: usize = 301;
const MAP_SIDE: usize = 65;
const SLICE_SIDE: usize = 33;

/// `best` marks an optimum.
pub fn figure(context: &Context, surface: &Surface, best: Option<&[f64]>) -> Result<Figure> {
    let view = View {
        context,
        surface,
        best,
    };
    let mut figure = match surface.ranges.len() {
        1 => view.curve()?,
        2 => view.maps()?,
        _ => view.slices()?,
    };

    figure.title = surface.title.clone();
    if let Some(best) = best {
        let note = format!("The best is {}.", view.named(best));
        figure.notes.insert(0, note);
        figure
            .legend
            .push(Key::new(Ink::Alarm, Swatch::Point, "best"));
    }
    Ok(figure)
}

struct View<'a> {
    context: &'a Context,
    surface: &'a Surface,
    best: Option<&'a [f64]>,
}

impl View<'_> {
    /// One range: the estimate in its band, among the means that were observed.
    fn curve(&self) -> Result<Figure> {
        let range = self.surface.ranges[0].as_shown();
        let places = grid(1, CURVE_POINTS);
        let points: Vec<Vec<f64>> = places.map(|at| vec![range.between(at[0])]).collect();
        let estimates = self.predict(&points)?;

        let mut line = Vec::new();
        let mut band = Vec::new();
        for (point, estimate) in points.iter().zip(&estimates) {
            line.push([point[0], estimate.value]);
            band.push([point[0], estimate.low, estimate.high]);
        }
        let observed = self.surface.points.iter().zip(self.surface.observations());
        let dots: Vec<Point> = observed.map(|(at, seen)| [at[0], seen.mean]).collect();

        let heights = estimates.iter().flat_map(|it| [it.low, it.high]);
        let reduced = self.surface.predict_reduced(self.context, &points)?;
        let heights = heights.chain(reduced.iter().flatten().copied());
        let heights = heights.chain(dots.iter().map(|[_, mean]| *mean));
        let up = Axis::over(self.quantity(), heights).fractional().padded();
        let mut panel = Panel::new(axis(&range), up, 1, 340.0);
        panel.band(Ink::Plain, band.into_iter());
        panel.scatter(vec![(Ink::Guide, dots.into_iter())]);
        panel.line(Ink::Plain, line);

        let mut legend = vec![
            Key::new(Ink::Plain, Swatch::Line(Weight::Heavy), "estimate"),
            Key::new(Ink::Plain, Swatch::Shade(Weight::Heavy), "95% band"),
            Key::new(Ink::Guide, Swatch::Point, self.effort()),
        ];
        if let Some(reduced) = reduced {
            let pairs = points.iter().zip(reduced);
            panel.line(
                Ink::Alarm,
                pairs.map(|(at, height)| [at[0], height]).collect(),
            );
            legend.push(Key::new(
                Ink::Alarm,
                Swatch::Line(Weight::Heavy),
                "reduced model",
            ));
        }

        let best = match self.best {
            Some(best) => Some([best[0], self.predict(&[best.into()])?[0].value]),
            None => None,
        };
        mark(&mut panel, best);

        Ok(Figure {
            panels: vec![panel],
            columns: 1,
            legend,
            ..Figure::default()
        })
    }

    /// Two ranges: a map of the estimate, and one of its uncertainty. A correction adds two more.
    fn maps(&self) -> Result<Figure> {
        // Both ranges are in the slice, so the point that it goes through is of no account.
        let points = self.slice(&[0.0; 2], [0, 1], MAP_SIDE);
        let estimates = self.predict(&points)?;

        let values = estimates.iter().map(|it| it.value);
        let mut estimate = self.map(&self.quantity(), values.collect());
        mark(&mut estimate, self.best.map(|best| [best[0], best[1]]));

        // The points that were sampled go on this one, since they explain it.
        let half_widths = estimates.iter().map(|it| (it.high - it.low) / 2.0);
        let mut uncertainty = self.map("half of the 95% band's width", half_widths.collect());
        let sampled = self.surface.points.iter().map(|at| [at[0], at[1]]);
        uncertainty.scatter(vec![(Ink::Contrast, sampled)]);

        let mut panels = vec![estimate, uncertainty];
        if let Some(reduced) = self.surface.predict_reduced(self.context, &points)? {
            let pairs = estimates.iter().zip(&reduced);
            let corrections = pairs.map(|(full, reduced)| full.value - reduced).collect();
            panels.push(self.map("probability in the reduced model", reduced));
            panels.push(self.map("correction", corrections));
        }

        Ok(Figure {
            panels,
            columns: 2,
            legend: vec![Key::new(Ink::Contrast, Swatch::Point, self.effort())],
            ..Figure::default()
        })
    }

    fn map(&self, title: &str, values: Vec<f64>) -> Panel {
        let ranges = &self.surface.ranges;
        let mut panel = Panel::new(axis(&ranges[0]), axis(&ranges[1]), 2, 330.0);
        panel.title = title.into();

        let levels = Levels::over(values.iter().copied());
        panel.heat(values, &levels);
        panel
    }

    /// More ranges: a map for each pair, through the best point or else the middle.
    fn slices(&self) -> Result<Figure> {
        let ranges = &self.surface.ranges;
        let through: Vec<f64> = match self.best {
            Some(best) => best.into(),
            None => ranges.iter().map(|it| it.as_shown().value(0.5)).collect(),
        };

        // All the maps come first, since they share their levels.
        let mut maps: Vec<Vec<Vec<f64>>> = vec![Vec::new(); ranges.len()];
        for (y, row) in maps.iter_mut().enumerate() {
            for x in 0..y {
                let estimates = self.predict(&self.slice(&through, [x, y], SLICE_SIDE))?;
                row.push(estimates.iter().map(|it| it.value).collect());
            }
        }
        let levels = Levels::over(maps.iter().flatten().flatten().copied());

        let mut grid = PairGrid::new(ranges.len(), Ranges::default());
        for Pair { x, y } in grid.pairs() {
            let Some(y) = y else { continue };
            let panel = grid.add(axis(&ranges[x]), axis(&ranges[y]));
            panel.heat(maps[y][x].clone(), &levels);
            mark(panel, self.best.map(|best| [best[x], best[y]]));
        }

        let others = match self.best {
            Some(_) => "at their best".into(),
            None => format!("as in {}", self.named(&through)),
        };
        grid.figure.notes.push(format!(
            "The {} over each pair, with the others {others}; {}.",
            self.quantity(),
            self.effort()
        ));
        Ok(grid.figure)
    }

    /// The points of a grid over two ranges, with the others as at some point.
    fn slice(&self, through: &[f64], pair: [usize; 2], side: usize) -> Vec<Vec<f64>> {
        let [x, y] = pair;
        let [across, up] = pair.map(|range| self.surface.ranges[range].as_shown());

        let mut points = Vec::new();
        for place in grid(2, side) {
            let mut point = through.to_vec();
            point[x] = across.between(place[0]);
            point[y] = up.between(place[1]);
            points.push(point);
        }
        points
    }

    fn predict(&self, points: &[Vec<f64>]) -> Result<Vec<Estimate>> {
        Ok(self.surface.predict(self.context, points)?)
    }

    /// `k = 0.5, n = 20`
    fn named(&self, point: &[f64]) -> String {
        let mut texts = Vec::new();
        for (range, value) in self.surface.ranges.iter().zip(point) {
            texts.push(format!("{} = {}", range.name, shortest(*value)));
        }
        texts.join(", ")
    }

    fn quantity(&self) -> String {
        self.surface.quantity().replace('_', " ")
    }

    /// `400 runs at 20 points`
    fn effort(&self) -> String {
        let runs = counted(self.surface.runs() as usize, "run");
        format!("{runs} at {}", counted(self.surface.points.len(), "point"))
    }
}

fn axis(range: &Range) -> Axis {
    if range.scale == Scale::Log {
        Axis::logarithmic(&range.name, range.low, range.high)
    } else {
        Axis::linear(&range.name, range.low, range.high)
    }
}

/// The layer is added even if it is empty, so that a terminal gives every such panel the same room.
fn mark(panel: &mut Panel, best: Option<Point>) {
    panel.scatter(vec![(Ink::Alarm, best.into_iter())]);
}

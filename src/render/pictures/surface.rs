//! A surface as a curve in its band, or as heat maps.

use super::pairs;
use crate::base::decimal::shortest;
use crate::base::diagnostic::counted;
use crate::render::plot::{Axis, Figure, Ink, Key, Levels, Panel, Swatch, Weight};
use crate::stochastic::surface::{Estimate, Range, Scale, Surface, grid};

/// `best` marks an optimum.
pub fn figure(surface: &Surface, best: Option<&[f64]>) -> Figure {
    let mut figure = match surface.ranges.len() {
        1 => curve(surface, best),
        2 => plane(surface, best),
        _ => slices(surface, best),
    };
    if let Some(best) = best {
        figure
            .legend
            .push(Key::new(Ink::Alarm, Swatch::Point, "best"));
        figure.notes.insert(
            0,
            format!("The best is {}.", named(surface.ranges.iter().zip(best))),
        );
    }
    Figure {
        title: surface.title.clone(),
        ..figure
    }
}

fn named<'a>(values: impl Iterator<Item = (&'a Range, &'a f64)>) -> String {
    let texts = values.map(|(range, value)| format!("{} = {}", range.name, shortest(*value)));
    texts.collect::<Vec<_>>().join(", ")
}

fn quantity(surface: &Surface) -> &'static str {
    if surface.is_probability() {
        "probability"
    } else {
        "mean robustness"
    }
}

fn axis(range: &Range) -> Axis {
    Axis::between(
        &range.name,
        [range.low, range.high],
        range.scale == Scale::Log,
    )
}

fn effort(surface: &Surface) -> String {
    let points = counted(surface.points.len(), "point");
    format!("{} at {points}", counted(surface.runs() as usize, "run"))
}

fn curve(surface: &Surface, best: Option<&[f64]>) -> Figure {
    let range = &surface.ranges[0].as_shown();
    let along: Vec<Vec<f64>> = grid(1, 301).map(|at| vec![range.between(at[0])]).collect();
    let (estimates, observed) = (surface.predict(&along), surface.observed());
    let heights = estimates.iter().flat_map(|it| [it.low, it.high]);
    let heights = heights.chain(observed.iter().map(|(_, mean)| *mean));
    let up = Axis::over(quantity(surface), heights).fractional().padded();
    let mut panel = Panel::new(axis(range), up, 1, 340.0);
    let curve = || along.iter().map(|at| at[0]).zip(&estimates);
    panel.band(Ink::Plain, curve().map(|(x, it)| [x, it.low, it.high]));
    let dots = surface
        .points
        .iter()
        .zip(&observed)
        .map(|(at, (_, mean))| [at[0], *mean]);
    panel.scatter(vec![(Ink::Guide, dots)]);
    panel.lines(Ink::Plain, Weight::Heavy, 1, |_| {
        curve().map(|(x, it)| [x, it.value]).collect()
    });
    mark(
        &mut panel,
        best.map(|best| [best[0], surface.predict(&[best.into()])[0].value]),
    );
    let legend = vec![
        Key::new(Ink::Plain, Swatch::Line(Weight::Heavy), "estimate"),
        Key::new(Ink::Plain, Swatch::Shade(Weight::Heavy), "95% band"),
        Key::new(Ink::Guide, Swatch::Point, effort(surface)),
    ];
    Figure {
        panels: vec![panel],
        columns: 1,
        legend,
        ..Figure::default()
    }
}

fn mark(panel: &mut Panel, best: Option<[f64; 2]>) {
    panel.scatter(vec![(Ink::Alarm, best.into_iter())]);
}

/// The estimates on a grid over two ranges, with the others as at some point.
fn slice(surface: &Surface, through: &[f64], pair: [usize; 2], side: usize) -> Vec<Estimate> {
    let ranges = Vec::from_iter(surface.ranges.iter().map(Range::as_shown));
    let point = |place: Vec<f64>| {
        let mut point = through.to_vec();
        pair.iter()
            .zip(place)
            .for_each(|(at, place)| point[*at] = ranges[*at].between(place));
        point
    };
    surface.predict(&grid(2, side).map(point).collect::<Vec<_>>())
}

fn plane(surface: &Surface, best: Option<&[f64]>) -> Figure {
    let estimates = slice(surface, &[0.0; 2], [0, 1], 65);
    let map = |title: &str, of: fn(&Estimate) -> f64| {
        let mut panel = Panel::new(axis(&surface.ranges[0]), axis(&surface.ranges[1]), 2, 330.0);
        panel.title = title.into();
        panel.heat(
            estimates.iter().map(of).collect(),
            &Levels::over(estimates.iter().map(of)),
        );
        panel
    };
    let mut values = map(quantity(surface), |it| it.value);
    mark(&mut values, best.map(|best| [best[0], best[1]]));
    let mut doubts = map("half of the 95% band's width", |it| {
        (it.high - it.low) / 2.0
    });
    doubts.scatter(vec![(
        Ink::Contrast,
        surface.points.iter().map(|at| [at[0], at[1]]),
    )]);
    let legend = vec![Key::new(Ink::Contrast, Swatch::Point, effort(surface))];
    Figure {
        panels: vec![values, doubts],
        columns: 2,
        legend,
        ..Figure::default()
    }
}

fn slices(surface: &Surface, best: Option<&[f64]>) -> Figure {
    let ranges = &surface.ranges;
    let through = best.map_or_else(
        || ranges.iter().map(|it| it.as_shown().value(0.5)).collect(),
        Vec::from,
    );
    let row = |y: usize| -> Vec<Vec<f64>> {
        let values = |x| {
            slice(surface, &through, [x, y], 33)
                .iter()
                .map(|it| it.value)
                .collect()
        };
        (0..y).map(values).collect()
    };
    let maps: Vec<_> = (0..ranges.len()).map(row).collect();
    let levels = Levels::over(maps.iter().flatten().flatten().copied());
    let axes = |x: usize, y: Option<usize>| (axis(&ranges[x]), axis(&ranges[y.unwrap_or(x)]));
    let mut figure = pairs(ranges.len(), axes, |panel, x, y| {
        let Some(y) = y else { return };
        panel.heat(maps[y][x].clone(), &levels);
        mark(panel, best.map(|best| [best[x], best[y]]));
    });
    let others = match best {
        Some(_) => "at their best".into(),
        None => format!("as in {}", named(ranges.iter().zip(&through))),
    };
    let (quantity, effort) = (quantity(surface), effort(surface));
    figure.notes.push(format!(
        "The {quantity} over each pair, with the others {others}; {effort}."
    ));
    figure
}

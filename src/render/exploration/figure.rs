//! Some traces drawn over the others, with a formula's regions marked.
//!
//! Only an even sample of each side is drawn, so neither the time nor the page grows with the data.

use super::findings::{Findings, Group};
use super::regions::{Demand, Region, parts, regions};
use crate::base::diagnostic::{Result, counted};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::logic::{Formula, Term};
use crate::mining::NamedTerm;
use crate::render::figures::{Curve, with_unit};
use crate::render::plot::{Axis, Figure, Ink, Key, Panel, Point, Swatch, Weight};

/// Of one group, and of all the others.
const MAX_DRAWN: usize = 40;
/// Of all the groups, in the overview.
const MAX_DRAWN_IN_ALL: usize = 150;
const MAX_PANELS: usize = 6;
/// The characters of a title over half the page.
const MAX_HALF_TITLE: usize = 52;
/// So few lines are each worth following.
const MAX_HEAVY: usize = 3;

pub struct Painter<'a> {
    pub runner: Runner<'a>,
    pub findings: &'a Findings<'a>,
    /// Each is named as its axis should be.
    pub signals: &'a [NamedTerm],
}

/// What one panel shows.
struct View {
    title: String,
    term: Term,
    regions: Vec<Region>,
    /// A time that a trace must reach, or must not.
    deadline: Option<f64>,
}

/// Some traces in one ink.
struct Layer {
    ink: Ink,
    weight: Weight,
    traces: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Layout {
    columns: usize,
    /// Of each panel, in pixels.
    height: f32,
}

impl Layout {
    const SINGLE: Self = Self::new(1, 230.0);
    const PAIRS: Self = Self::new(2, 200.0);
    const STACK: Self = Self::new(1, 140.0);

    const fn new(columns: usize, height: f32) -> Self {
        Self { columns, height }
    }
}

impl View {
    fn plain(term: &Term) -> Self {
        Self {
            title: String::new(),
            term: term.clone(),
            regions: Vec::new(),
            deadline: None,
        }
    }
}

impl Layer {
    fn sample(ink: Ink, traces: &[usize], max_drawn: usize) -> Self {
        let count = traces.len().min(max_drawn);
        let sample = (0..count).map(|index| traces[index * traces.len() / count]);
        let is_heavy = ink != Ink::Backdrop && traces.len() <= MAX_HEAVY;
        Self {
            ink,
            weight: if is_heavy {
                Weight::Heavy
            } else {
                Weight::Light
            },
            traces: sample.collect(),
        }
    }

    /// `count` is the number that it is a sample of.
    fn key(&self, name: &str, count: usize) -> Key {
        let name = match self.traces.len() {
            drawn if drawn < count => format!("{name} ({drawn} of {count} drawn)"),
            _ => name.into(),
        };
        Key::new(self.ink, Swatch::Line(Weight::Heavy), name)
    }
}

impl Painter<'_> {
    /// Every behaviour in its own colour, on the signals as they were logged.
    pub fn overview(&self) -> Result<Figure> {
        let behaviours = &self.findings.behaviours;
        let max_drawn = (MAX_DRAWN_IN_ALL / behaviours.len()).clamp(1, MAX_DRAWN);

        let mut layers = Vec::new();
        let mut legend = Vec::new();
        for (index, group) in behaviours.iter().enumerate() {
            let layer = Layer::sample(Ink::Numbered(index), &group.members, max_drawn);
            legend.push(layer.key(&format!("behaviour {index}"), group.members.len()));
            layers.push(layer);
        }

        // If not all the signals fit, those that the formulas read come first.
        let named = behaviours.iter().flat_map(|group| &group.named);
        let read: Vec<&Term> = named.flat_map(|it| it.formula.signals()).collect();
        let mut signals: Vec<&Term> = self.signals.iter().map(|it| &it.term).collect();
        if signals.len() > MAX_PANELS {
            signals.sort_by_key(|signal| !read.contains(signal));
        }

        let views = signals.into_iter().map(View::plain).collect();
        self.draw(views, &layers, legend)
    }

    /// `name` is what the legend calls the group.
    pub fn group(&self, group: &Group, ink: Ink, name: &str) -> Result<Figure> {
        let mut is_member = vec![false; self.findings.traces.len()];
        for member in &group.members {
            is_member[*member] = true;
        }
        let others: Vec<usize> = (0..is_member.len()).filter(|it| !is_member[*it]).collect();

        let backdrop = Layer::sample(Ink::Backdrop, &others, MAX_DRAWN);
        let members = Layer::sample(ink, &group.members, MAX_DRAWN);
        let mut legend = vec![
            members.key(name, group.members.len()),
            backdrop.key("the others", others.len()),
        ];

        let views = match &group.named {
            Some(named) => views_of(&named.formula, &self.signals[0].term),
            None => self
                .signals
                .iter()
                .map(|it| View::plain(&it.term))
                .collect(),
        };
        legend.extend(region_keys(&views));
        self.draw(views, &[backdrop, members], legend)
    }

    fn draw(&self, mut views: Vec<View>, layers: &[Layer], legend: Vec<Key>) -> Result<Figure> {
        let mut figure = Figure {
            legend,
            ..Figure::default()
        };
        if views.len() > MAX_PANELS {
            let more = counted(views.len() - MAX_PANELS, "more panel");
            figure.notes.push(format!("There is no room for {more}."));
            views.truncate(MAX_PANELS);
        }

        // Pairs of panels stand side by side, unless that would cut their titles short.
        let titles_fit = views.iter().all(|view| view.title.len() <= MAX_HALF_TITLE);
        let layout = match views.len() {
            1 => Layout::SINGLE,
            count if count % 2 == 0 && titles_fit => Layout::PAIRS,
            _ => Layout::STACK,
        };
        figure.columns = layout.columns;

        let drawn = layers.iter().flat_map(|layer| &layer.traces);
        let drawn = self.findings.traces.subset(drawn.copied());
        for view in views {
            let panel = self.panel(view, layers, &drawn, layout)?;
            figure.panels.push(panel);
        }

        // After cancellation the curves have no samples, so such a figure must not get out.
        self.runner.context.checkpoint()?;
        Ok(figure)
    }

    /// `drawn` has the traces of all the layers, in their order.
    fn panel(&self, view: View, layers: &[Layer], drawn: &Traces, layout: Layout) -> Result<Panel> {
        let signal = self.signals.iter().find(|signal| signal.term == view.term);
        let name = signal.map_or_else(|| view.term.reading(), |it| it.name.clone());
        let longest = drawn.longest();
        let first = drawn.subset(0..drawn.len().min(1));
        let labels = first.map_for_term(self.runner.context, &view.term, |part| {
            let curve = Curve::of_term(self.runner, part, name.clone(), &view.term)?;
            Ok(vec![curve.label()])
        })?;

        let mut lines = Vec::new();
        for layer in layers.iter().filter(|layer| !layer.traces.is_empty()) {
            let traces = drawn.subset(lines.len()..lines.len() + layer.traces.len());
            lines.extend(self.lines(&traces, &view.term, layer.weight, longest)?);
        }

        let values = lines.iter().flatten().map(|[_, value]| *value);
        let levels = view.regions.iter().flat_map(thresholds);
        let x = Axis::over(
            with_unit("time", drawn.time_symbol()),
            [0.0, longest / 2.0, longest],
        );
        let y = Axis::over(labels.concat(), values.chain(levels)).padded();
        let mut panel = Panel::new(x, y, layout.columns, layout.height);
        panel.title = view.title;

        for region in &view.regions {
            shade(&mut panel, region);
        }
        let mut lines = lines.iter();
        for layer in layers {
            let own: Vec<&Vec<Point>> = lines.by_ref().take(layer.traces.len()).collect();
            panel.lines(layer.ink, layer.weight, own.len(), |it| own[it].clone());
        }
        for region in &view.regions {
            draw_thresholds(&mut panel, region, longest);
        }
        if let Some(time) = view.deadline {
            panel.outline(
                Ink::Threshold,
                [[[time, f64::NEG_INFINITY], [time, f64::INFINITY]]],
            );
        }
        Ok(panel)
    }

    /// One for each trace. Those on disk are read a few at a time.
    fn lines(
        &self,
        traces: &Traces,
        term: &Term,
        weight: Weight,
        longest: f64,
    ) -> Result<Vec<Vec<Point>>> {
        let context = self.runner.context;
        traces.map_for_term(context, term, |part| {
            let curve = Curve::of_term(self.runner, part, String::new(), term)?;
            let lines = (0..part.len()).map(|it| curve.line(context, part, it, weight, longest));
            Ok(lines.collect())
        })
    }
}

/// A view for each term of each part, and then for each signal that none of those shows as it is.
/// A part that reads no signal is about how long a trace lasts, which `any_signal` shows.
fn views_of(formula: &Formula, any_signal: &Term) -> Vec<View> {
    let mut views = Vec::new();
    for part in parts(formula) {
        if !part.has_signal() {
            views.push(View {
                title: part.reading(),
                deadline: part.interval().and_then(|interval| interval.low.literal()),
                ..View::plain(any_signal)
            });
        }

        let first = views.len();
        for region in regions(part) {
            let mut own = views[first..].iter_mut();
            match own.find(|view: &&mut View| view.term == region.term) {
                Some(view) => view.regions.push(region),
                None => views.push(View {
                    title: part.reading(),
                    term: region.term.clone(),
                    regions: vec![region],
                    deadline: None,
                }),
            }
        }
    }

    for signal in formula.signals() {
        if views.iter().all(|view| view.term != *signal) {
            views.push(View {
                title: format!("{}, as logged", signal.reading()),
                ..View::plain(signal)
            });
        }
    }
    views
}

fn weight_of(demand: Demand) -> Weight {
    match demand {
        Demand::Stay => Weight::Heavy,
        Demand::Enter | Demand::Condition => Weight::Light,
    }
}

fn region_keys(views: &[View]) -> Vec<Key> {
    let names = [
        (Demand::Stay, "wanted here throughout"),
        (Demand::Enter, "wanted here at some time"),
        (Demand::Condition, "where a condition holds"),
    ];
    let regions = views.iter().flat_map(|view| &view.regions);
    let used = names.into_iter();
    let used = used.filter(|(demand, _)| regions.clone().any(|it| it.demand == *demand));
    let keys =
        used.map(|(demand, name)| Key::new(Ink::Region, Swatch::Shade(weight_of(demand)), name));
    keys.collect()
}

fn thresholds(region: &Region) -> impl Iterator<Item = f64> {
    let ends = [region.values.start, region.values.end];
    ends.into_iter().filter(|end| end.is_finite())
}

fn shade(panel: &mut Panel, region: &Region) {
    let Region { times, values, .. } = region;
    let corners = [[times.start, values.start], [times.end, values.end]];
    panel.shade(Ink::Region, weight_of(region.demand), [corners].into_iter());
}

fn draw_thresholds(panel: &mut Panel, region: &Region, longest: f64) {
    let ends = [region.times.start, region.times.end.min(longest)];
    for level in thresholds(region) {
        panel.line(Ink::Threshold, ends.map(|time| [time, level]).into());
    }
}

//! Projections and clusters as points in the plane of their parameters.

use ndarray::ArrayView1;

use super::captions::{cluster_name, clusters_title};
use super::pairs::{Pair, PairGrid};
use super::regions::{Dimension, Region};
use crate::base::diagnostic::counted;
use crate::base::ranks;
use crate::engine::search::Space;
use crate::mining::{Clusters, Coordinates, Description, Points, Scaling};
use crate::render::plot::{Axis, Figure, Ink, Key, Panel, Point, Ranges, Swatch, Weight};

/// The most clusters that get a key and a region.
const MAX_NAMED: usize = 24;

pub fn of_points(points: &Points, ranges: Ranges) -> Figure {
    let spaces: Vec<Space> = points.grids().map(|(_, space)| space.clone()).collect();
    let coordinates = Coordinates::of_points(points, Scaling::None);
    let all = Group {
        ink: Ink::Plain,
        rows: &Vec::from_iter(0..points.traces.len()),
        formula: None,
    };

    let mut figure = Scatter::new(&coordinates, &spaces).figure(&[all], ranges);
    figure.title = counted(points.traces.len(), "trace") + &projected_by(&spaces);
    figure
}

pub fn of_clusters(clusters: &Clusters, coordinates: &Coordinates, ranges: Ranges) -> Figure {
    let spaces = &clusters.spaces;
    let mut groups = Vec::new();
    for (cluster, rows) in clusters.groups.iter().enumerate() {
        groups.push(Group {
            ink: Ink::Numbered(cluster),
            rows,
            formula: formula_of(clusters, coordinates, cluster),
        });
    }

    let mut figure = Scatter::new(coordinates, spaces).figure(&groups, ranges);
    figure.title = clusters_title(clusters);
    if !spaces.is_empty() {
        figure.title += &projected_by(spaces);
    }

    let has_hidden_axes = coordinates.names.len() > 2 && spaces.iter().any(|it| it.axes.len() > 1);
    if has_hidden_axes && !clusters.formulas.is_empty() {
        let note = "A region is drawn with the other parameters at its cluster's median.";
        figure.notes.push(note.into());
    }

    let count = groups.len();
    // Clusters are numbered from the largest.
    let named = 0..count.min(MAX_NAMED);
    figure.legend = named.map(|cluster| key(clusters, cluster)).collect();
    if count > MAX_NAMED {
        let note = format!("Only the {MAX_NAMED} largest of {count} clusters are named.");
        figure.notes.push(note);
    }
    figure
}

fn projected_by(spaces: &[Space]) -> String {
    let calls: Vec<String> = spaces.iter().map(Space::partial_call).collect();
    format!(", projected by {}", calls.join(", "))
}

fn key(clusters: &Clusters, cluster: usize) -> Key {
    let name = cluster_name(clusters, cluster);
    let mut key = Key::new(Ink::Numbered(cluster), Swatch::Point, name);
    if let Some(named) = clusters.formulas.get(cluster) {
        key.detail.clone_from(&named.text);
    }
    key
}

/// Some points in one ink.
struct Group<'a> {
    ink: Ink,
    rows: &'a [usize],
    formula: Option<GroupFormula<'a>>,
}

/// What it takes to draw the region of a group.
struct GroupFormula<'a> {
    description: &'a Description,
    dimensions: Vec<Dimension<'a>>,
}

fn formula_of<'a>(
    clusters: &'a Clusters,
    coordinates: &Coordinates,
    cluster: usize,
) -> Option<GroupFormula<'a>> {
    let named = clusters.formulas.get(cluster);
    let description = named
        .filter(|_| cluster < MAX_NAMED)?
        .description
        .as_ref()?;

    let columns = coordinates.values.columns().into_iter();
    let medians = columns.map(|column| median(column, &clusters.groups[cluster]));
    let dimensions = Dimension::all(&clusters.spaces, medians);

    // A region can be placed only if each column is an axis of a template.
    (dimensions.len() == coordinates.names.len()).then_some(GroupFormula {
        description,
        dimensions,
    })
}

fn median(column: ArrayView1<f64>, rows: &[usize]) -> f64 {
    ranks::median(rows.iter().map(|row| column[*row]).collect())
}

/// Where the rows of some coordinates are drawn.
struct Scatter<'a> {
    coordinates: &'a Coordinates,
    /// For each column, the direction in which its values get weaker.
    signs: Vec<f64>,
    /// What a missing value is called.
    missing: &'static str,
    /// Only a single parameter needs these.
    heights: Heights,
}

impl<'a> Scatter<'a> {
    fn new(coordinates: &'a Coordinates, spaces: &[Space]) -> Self {
        let axes = spaces.iter().flat_map(|space| &space.axes);
        Self {
            coordinates,
            signs: axes.map(|axis| axis.polarity.sign()).collect(),
            missing: if spaces.is_empty() { "empty" } else { "never" },
            heights: match coordinates.names.len() {
                1 => Heights::of(coordinates.values.column(0)),
                _ => Heights::default(),
            },
        }
    }

    fn figure(&self, groups: &[Group], ranges: Ranges) -> Figure {
        let mut grid = PairGrid::new(self.coordinates.names.len(), ranges);
        for pair in grid.pairs() {
            let up = match pair.y {
                Some(column) => self.axis(column),
                None => self.heights.axis(),
            };
            self.fill(grid.add(self.axis(pair.x), up), groups, pair);
        }
        grid.figure
    }

    fn fill(&self, panel: &mut Panel, groups: &[Group], pair: Pair) {
        // All regions lie under all points.
        for group in groups {
            if let Some(formula) = &group.formula
                && let Some(region) = Region::of(formula.description, &formula.dimensions, pair)
            {
                panel.shade(group.ink, Weight::Light, region.boxes.into_iter());
                panel.outline(group.ink, region.edges);
            }
        }

        let inked = groups.iter().map(|group| {
            let points = group.rows.iter().map(move |row| self.point(*row, pair));
            (group.ink, points)
        });
        panel.scatter(inked.collect());
    }

    fn axis(&self, column: usize) -> Axis {
        let rows = 0..self.coordinates.values.nrows();
        let values = rows.map(|row| self.value(row, column));
        let axis = Axis::over(&self.coordinates.names[column], values);
        axis.padded().with_margins_named(self.missing)
    }

    fn point(&self, row: usize, pair: Pair) -> Point {
        let y = match pair.y {
            Some(column) => self.value(row, column),
            None => self.heights.of_row[row],
        };
        [self.value(row, pair.x), y]
    }

    fn value(&self, row: usize, column: usize) -> f64 {
        match self.coordinates.values[(row, column)] {
            // `never` lies past the weakest value.
            value if value.is_nan() => f64::INFINITY * self.signs.get(column).unwrap_or(&1.0),
            value => value,
        }
    }
}

/// The points of a single parameter stand at their rank, which shows counts and gaps with no bins.
#[derive(Default)]
struct Heights {
    of_row: Vec<f64>,
    /// The greatest rank, and at least 1.
    top: f64,
}

impl Heights {
    fn of(values: ArrayView1<f64>) -> Self {
        let (never, mut found): (Vec<usize>, Vec<usize>) =
            (0..values.len()).partition(|row| values[*row].is_nan());
        found.sort_by(|a, b| values[*a].total_cmp(&values[*b]));

        let mut of_row = vec![0.0; values.len()];
        for (rank, row) in found.iter().enumerate() {
            of_row[*row] = (rank + 1) as f64;
        }

        // Those that are `never` have no order, and spread evenly over the same heights.
        let top = found.len().max(1) as f64;
        let spacing = top / never.len() as f64;
        for (rank, row) in never.iter().enumerate() {
            of_row[*row] = (rank as f64 + 0.5) * spacing;
        }
        Self { of_row, top }
    }

    fn axis(&self) -> Axis {
        Axis::over("count, in order", [0.0, self.top]).padded()
    }
}

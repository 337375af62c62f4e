//! Signals against time: of any traces, of each cluster, and of representatives.

use std::collections::BTreeMap;

use super::captions::{cluster_name, clusters_title, shown, trace_key};
use super::curve::Curve;
use super::grid::{Bundle, Grid, Row};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted};
use crate::base::natural::natural_key;
use crate::data::batch::Traces;
use crate::mining::Clusters;
use crate::render::plot::{Figure, Ink, Key, Ranges, Swatch, Weight};

const MAX_SIGNALS: usize = 12;
/// The limits of a grid with a row for each cluster and a column for each signal.
const MAX_ROWS: usize = 12;
pub const MAX_COLUMNS: usize = 4;
/// With more traces than this, overlaid signals share one panel.
const MAX_OVERLAID_TRACES: usize = 6;

const REPRESENTATIVES_NOTE: &str = "The named trace is the most typical of its cluster. The others \
    have the least or the greatest value of a parameter.";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Arrangement {
    /// Each signal has panels of its own.
    #[default]
    Apart,
    Overlaid,
}

/// Some curves of some traces, and how they are to be drawn.
pub struct Signals<'a> {
    pub context: &'a Context,
    pub traces: &'a Traces,
    pub curves: Vec<Curve>,
    pub arrangement: Arrangement,
    pub ranges: Ranges,
}

/// The traces that have one value of a fact.
struct Group {
    name: String,
    members: Vec<usize>,
}

impl Signals<'_> {
    /// A few traces are told apart by name.
    pub fn of_traces(&self) -> Result<Figure> {
        let traces = self.traces;
        let count = traces.len();
        let mut figure = self.titled();

        if self.is_overlaid() && (2..=MAX_OVERLAID_TRACES).contains(&count) {
            let rows = (0..count).map(|trace| Row {
                title: format!("trace {}", traces.name(trace)),
                bundles: vec![Bundle::heavy(Ink::Plain, trace)],
            });
            return self.by_row(rows.collect(), "traces", figure);
        }

        let mut bundles = Vec::new();
        match count {
            1 => bundles.push(Bundle::heavy(Ink::Plain, 0)),
            // With more, two would share a colour.
            2..=Ink::COLOURS if !self.is_overlaid() => {
                for trace in 0..count {
                    bundles.push(Bundle::heavy(Ink::Lettered(trace), trace));
                    figure.legend.push(trace_key(traces, trace));
                }
            }
            _ => bundles.push(Bundle::light(Ink::Plain, (0..count).collect())),
        }
        self.in_one_row(bundles, figure)
    }

    /// The traces in a colour for each value of a fact, which is named at `span`.
    pub fn of_groups(&self, fact: &str, span: Span) -> Result<Figure> {
        let groups = self.groups(fact, span)?;
        let mut figure = self.titled();

        // Colours are taken by the signals, or there are too few of them.
        if self.is_overlaid() || groups.len() > Ink::COLOURS {
            let rows = groups.into_iter().map(|group| Row {
                title: group.name,
                bundles: vec![Bundle::light(Ink::Plain, group.members)],
            });
            return self.by_row(rows.collect(), "groups", figure);
        }

        figure
            .notes
            .push("The heavy line of each group is its first trace.".into());
        let mut bundles = Vec::new();
        for (index, Group { name, members }) in groups.into_iter().enumerate() {
            let ink = Ink::Lettered(index);
            figure
                .legend
                .push(Key::new(ink, Swatch::Line(Weight::Heavy), name));
            // One heavy line carries the group's letter, for a terminal with no colours.
            bundles.push(Bundle::light(ink, members[1..].into()));
            bundles.push(Bundle::heavy(ink, members[0]));
        }
        // The largest groups are drawn first, so that they hide no small one.
        bundles.sort_by_key(|bundle| {
            (
                bundle.weight == Weight::Heavy,
                std::cmp::Reverse(bundle.members.len()),
            )
        });
        self.in_one_row(bundles, figure)
    }

    fn groups(&self, fact: &str, span: Span) -> Result<Vec<Group>> {
        let listing = self.traces.listing(self.context)?;
        let column = listing.column(fact).ok_or_else(|| {
            let error = Diagnostic::error(span, format!("these traces have no fact `{fact}`"));
            error.choices(fact, "`join` adds facts to their", listing.names())
        })?;

        let mut by_value: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for trace in 0..self.traces.len() {
            let value = column.word(trace);
            by_value
                .entry((natural_key(&value), value))
                .or_default()
                .push(trace);
        }

        let groups = by_value.into_iter().map(|((_, value), members)| {
            let size = counted(members.len(), "trace");
            let name = match &*value {
                "" => format!("no {fact} ({size})"),
                _ => format!("{fact} {value} ({size})"),
            };
            Group { name, members }
        });
        Ok(groups.collect())
    }

    pub fn of_clusters(&self, clusters: &Clusters) -> Result<Figure> {
        let groups = clusters.groups.iter().enumerate();
        let rows = groups.map(|(cluster, group)| Row {
            title: cluster_name(clusters, cluster),
            bundles: vec![Bundle::light(Ink::Numbered(cluster), group.clone())],
        });
        self.by_row(
            rows.collect(),
            "clusters",
            Figure::titled(clusters_title(clusters)),
        )
    }

    /// `chosen` has the representatives of each cluster, the typical one first.
    pub fn of_representatives(&self, chosen: &[Vec<usize>]) -> Result<Figure> {
        let mut rows = Vec::new();
        for (cluster, members) in chosen.iter().enumerate() {
            // One trace may be extreme in several ways, and typical too.
            let typical = members[0];
            let mut extremes = members.clone();
            extremes.retain(|member| *member != typical);
            extremes.sort();
            extremes.dedup();

            let ink = Ink::Numbered(cluster);
            rows.push(Row {
                title: format!("cluster {cluster} (trace {})", self.traces.name(typical)),
                bundles: vec![Bundle::light(ink, extremes), Bundle::heavy(ink, typical)],
            });
        }

        let mut figure = Figure::titled("Representatives");
        figure.notes.push(REPRESENTATIVES_NOTE.into());
        self.by_row(rows, "clusters", figure)
    }

    fn titled(&self) -> Figure {
        Figure::titled(match self.traces.len() {
            1 => format!("Trace {}", self.traces.name(0)),
            count => counted(count, "trace"),
        })
    }

    fn is_overlaid(&self) -> bool {
        self.arrangement == Arrangement::Overlaid && self.curves.len() > 1
    }

    /// The curves of each column of panels, of which there are at most `max`.
    fn columns(&self, max: usize, notes: &mut Vec<String>) -> Vec<&[Curve]> {
        let count = self.curves.len();
        if self.is_overlaid() {
            vec![&self.curves[..shown(count, Ink::COLOURS, "signals", notes)]]
        } else {
            self.curves[..shown(count, max, "signals", notes)]
                .chunks(1)
                .collect()
        }
    }

    /// The panels stand one under another, each with all the traces.
    fn in_one_row(&self, bundles: Vec<Bundle>, mut figure: Figure) -> Result<Figure> {
        let columns = self.columns(MAX_SIGNALS, &mut figure.notes);
        figure.columns = if columns.len() <= 5 { 1 } else { 2 };
        let height = match columns.len() {
            1 => 360.0,
            2 => 220.0,
            3..=5 => 140.0,
            _ => 130.0,
        };

        let title = String::new();
        self.grid(vec![Row { title, bundles }], columns, height)
            .draw(figure)
    }

    /// A column for each signal. With one column, the rows stand side by side.
    fn by_row(&self, mut rows: Vec<Row>, nouns: &str, mut figure: Figure) -> Result<Figure> {
        rows.truncate(shown(rows.len(), MAX_ROWS, nouns, &mut figure.notes));
        let columns = self.columns(MAX_COLUMNS, &mut figure.notes);

        // Two or four fill rows of two, and would leave a hole in rows of three.
        figure.columns = match (columns.len(), rows.len()) {
            (1, 0..=1) => 1,
            (1, 2 | 4) => 2,
            (1, _) => 3,
            (signals, _) => signals,
        };
        let height = if columns.len() == 1 { 200.0 } else { 160.0 };
        self.grid(rows, columns, height).draw(figure)
    }

    fn grid<'a>(&'a self, rows: Vec<Row>, columns: Vec<&'a [Curve]>, height: f32) -> Grid<'a> {
        Grid {
            context: self.context,
            traces: self.traces,
            rows,
            columns,
            ranges: self.ranges,
            height,
        }
    }
}

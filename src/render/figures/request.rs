//! What can be drawn, and which figure it gets.

use super::curve::Curve;
use super::traces::{Arrangement, MAX_COLUMNS, Signals};
use super::{fronts, histogram, map, moments, plane, policy, posterior, surface, timeline};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::logic::{Term, one_line};
use crate::mining::{Clusters, Fronts, Moments, NamedTerm, Points, Representatives};
use crate::render::plot::{Figure, Ranges};
use crate::stochastic::model::Model;
use crate::stochastic::surface::Surface;
use crate::stochastic::{Bin, Frequencies, Inference, Optimum};

const OVER_RANGES: &str = "it is drawn over the ranges of its parameters";

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Traces(&'a Traces),
    Points(&'a Points),
    Clusters(&'a Clusters),
    Representatives(&'a Representatives),
    Fronts(&'a Fronts),
    Moments(&'a Moments),
    Surface(&'a Surface),
    Optimum(&'a Optimum),
    /// The policy of a model.
    Policy(&'a Model),
    Posterior(&'a Inference),
    /// A histogram of the robustness of some runs.
    Bins(&'a [Bin]),
    Frequencies(&'a Frequencies),
    /// Any table with the columns of a timeline, even one that was filtered or read from a file.
    Table(&'a Table),
}

/// What a figure is asked for with, beside its subject.
pub struct Request<'a> {
    pub runner: Runner<'a>,
    /// The terms to draw against time. There may be none.
    pub signals: Vec<NamedTerm>,
    /// With none, the declared signals that say which columns are linear.
    pub linear: Vec<Term>,
    pub arrangement: Arrangement,
    /// The fact that colours the traces, and where it is named.
    pub group: Option<(String, Span)>,
    pub title: Option<String>,
    /// For the y axis.
    pub label: Option<String>,
    pub ranges: Ranges,
    /// Where the subject is written.
    pub span: Span,
}

impl<'a> Request<'a> {
    pub fn new(runner: Runner<'a>, span: Span) -> Self {
        Self {
            runner,
            signals: Vec::new(),
            linear: Vec::new(),
            arrangement: Arrangement::default(),
            group: None,
            title: None,
            label: None,
            ranges: Ranges::default(),
            span,
        }
    }

    pub fn figure(&self, subject: Subject) -> Result<Figure> {
        let mut figure = match (&self.group, subject) {
            (None, _) => self.of_subject(subject)?,
            (Some((fact, span)), Subject::Traces(traces)) => {
                self.signals(traces, &[])?.of_groups(fact, *span)?
            }
            (Some((_, span)), _) => {
                return Err(Diagnostic::error(*span, "`group:` goes only with traces"));
            }
        };

        if let Some(title) = &self.title {
            figure.title.clone_from(title);
        }
        if let Some(label) = &self.label {
            figure
                .panels
                .iter_mut()
                .for_each(|panel| panel.set_label(label));
        }
        Ok(figure)
    }

    fn of_subject(&self, subject: Subject) -> Result<Figure> {
        let context = self.runner.context;
        let ranges = self.ranges;
        match subject {
            Subject::Traces(traces) => self.signals(traces, &[])?.of_traces(),
            Subject::Points(points) if self.signals.is_empty() => {
                Ok(plane::of_points(points, ranges))
            }
            Subject::Points(points) => self.signals(&points.traces, &[])?.of_traces(),
            Subject::Clusters(clusters) => self.of_clusters(clusters),
            Subject::Representatives(chosen) => self.of_representatives(chosen),

            // The rest are not drawn from traces, so they have no signals to choose among.
            Subject::Fronts(fronts) => {
                self.refuse_signals("a boundary")?;
                Ok(fronts::figure(fronts, ranges))
            }
            Subject::Moments(moments) => {
                self.refuse_signals("moments")?;
                Ok(moments::figure(moments, ranges))
            }
            Subject::Surface(surface) => {
                self.refuse_signals("a surface")?;
                self.refuse_ranges("a surface", OVER_RANGES)?;
                surface::figure(context, surface, None)
            }
            Subject::Optimum(best) => {
                self.refuse_signals("an optimum")?;
                self.refuse_ranges("a surface", OVER_RANGES)?;
                surface::figure(context, &best.surface, Some(&best.values))
            }
            Subject::Posterior(inference) => {
                self.refuse_signals("a posterior")?;
                self.refuse_ranges("a posterior", "it is drawn where the posterior lies")?;
                Ok(posterior::figure(context, inference)?)
            }
            Subject::Bins(bins) => {
                self.refuse_signals("a histogram")?;
                Ok(histogram::of_robustness(bins, ranges))
            }
            Subject::Frequencies(found) => {
                self.refuse_signals("a histogram")?;
                Ok(histogram::of_signal(found, ranges))
            }
            Subject::Policy(model) => self.of_policy(model),
            Subject::Table(table) => self.of_table(table),
        }
    }

    /// The subject as the script writes it, or a fallback if there is no script.
    pub(in crate::render) fn title_or(&self, fallback: &str) -> String {
        one_line(self.runner.sources.get(self.span).unwrap_or(fallback))
    }

    /// Clusters are drawn as points where they have any, unless signals are asked for.
    fn of_clusters(&self, clusters: &Clusters) -> Result<Figure> {
        let wants_traces = clusters.coordinates.is_none() || !self.signals.is_empty();
        if let Some(traces) = clusters.traces().filter(|_| wants_traces) {
            return self
                .signals(traces, &clusters.signals())?
                .of_clusters(clusters);
        }

        let Some(coordinates) = &clusters.coordinates else {
            let message = "these clusters have no points or traces to draw";
            return Err(Diagnostic::error(self.span, message).hint(
                "a file of clusters from `dtw` or `learn` keeps only the names of their members",
            ));
        };
        self.refuse_signals("clusters from a file or a table")?;
        Ok(plane::of_clusters(clusters, coordinates, self.ranges))
    }

    /// The traces of each cluster against time, in as many figures as their signals need.
    pub(in crate::render) fn of_members(
        &self,
        clusters: &Clusters,
        traces: &Traces,
    ) -> Result<Vec<Figure>> {
        const MAX_FIGURES: usize = 3;

        let signals = clusters.signals();
        let some = signals.chunks(MAX_COLUMNS).take(MAX_FIGURES);
        some.map(|some| self.signals(traces, some)?.of_clusters(clusters))
            .collect()
    }

    fn of_representatives(&self, chosen: &Representatives) -> Result<Figure> {
        let Some(traces) = &chosen.traces else {
            let message =
                "these representatives come from a file or a table, so they have no traces";
            return Err(Diagnostic::error(self.span, message).hint("plot the clusters instead"));
        };

        self.signals(traces, &chosen.signals)?
            .of_representatives(&chosen.members)
    }

    fn of_policy(&self, model: &Model) -> Result<Figure> {
        self.refuse_signals("a policy")?;
        let control = model.control.as_ref();
        let Some(control) = control.filter(|it| !it.provenance.charts.is_empty()) else {
            let message = "this policy has nothing to show: its formula is settled at once";
            return Err(Diagnostic::error(self.span, message));
        };
        Ok(policy::figure(model, control, self.ranges))
    }

    fn of_table(&self, table: &Table) -> Result<Figure> {
        if let Some(places) = map::Places::of(table)
            && let Some(figure) = places.figure(self.title_or("Places"))
        {
            self.refuse_signals("a table")?;
            self.refuse_ranges("a map", "choose its places with `where`")?;
            return Ok(figure);
        }

        let Some(timeline) = timeline::Columns::of(table) else {
            let error = Diagnostic::error(self.span, "`plot` has no picture for this table");
            return Err(error.hint(
                "it draws traces, projections, clusters and surfaces, and the tables of \
                 `representatives`, `boundary`, `domain`, `timeline`, `moments`, `probability`, \
                 `histogram`, `optimize` and `infer`; a table with a row for each place `x/y` is a map",
            ));
        };

        self.refuse_signals("a timeline")?;
        Ok(timeline.figure(self.title_or("Timeline"), self.ranges))
    }

    /// The signals that were asked for, or else the `usual` ones, or else every column of numbers.
    fn signals<'t>(&'t self, traces: &'t Traces, usual: &[Term]) -> Result<Signals<'t>> {
        let mut curves = Vec::new();
        if !self.signals.is_empty() {
            for NamedTerm { name, term } in &self.signals {
                curves.push(Curve::of_term(self.runner, traces, name.clone(), term)?);
            }
        } else if !usual.is_empty() {
            for term in usual {
                // A formula may guard a part that has no value by itself, as `sqrt(x)` may not.
                match Curve::of_term(self.runner, traces, term.reading(), term) {
                    Err(_) if term.as_signal().is_none() => {}
                    curve => curves.push(curve?),
                }
            }
        } else {
            traces
                .check_in_memory()
                .map_err(|error| error.at_span(self.span))?;
            for (name, term) in traces.column_signals(&self.linear, self.span) {
                curves.push(Curve::of_term(self.runner, traces, name, &term)?);
            }
        }

        // A column of words is passed over, but a cancelled read must not be taken for one.
        self.runner.context.checkpoint()?;
        if curves.is_empty() {
            let message = "these traces have no column of numbers to draw";
            let hint = "`summary` shows what each column holds";
            return Err(Diagnostic::error(self.span, message).hint(hint));
        }
        Ok(Signals {
            context: self.runner.context,
            traces,
            curves,
            arrangement: self.arrangement,
            ranges: self.ranges,
        })
    }

    fn refuse_signals(&self, subject: &str) -> Result<()> {
        let Some(signal) = self.signals.first() else {
            return Ok(());
        };

        let message = format!("`signals:` does not go with {subject}");
        let hint = "it names terms to draw against time, so it needs traces";
        Err(Diagnostic::error(signal.term.span(), message).hint(hint))
    }

    fn refuse_ranges(&self, subject: &str, hint: &str) -> Result<()> {
        if self.ranges.x.or(self.ranges.y).is_none() {
            return Ok(());
        }
        let error = Diagnostic::error(self.span, format!("`x:` and `y:` do not go with {subject}"));
        Err(error.hint(hint))
    }
}

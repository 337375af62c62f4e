//! The HTML page of `report`, about some clusters.

use super::figures::{Request, Subject, cluster_class, clusters_title};
use super::plot::Ink;
use super::tables::{Html, cell};
use crate::base::diagnostic::{Result, counted};
use crate::base::table::{Column, Table};
use crate::mining::{Clusters, summary};

const TRACES_CAPTION: &str = "The traces of each cluster.";
const ROWS_CAPTION: &str = "Each point is one row.";
const POINTS_CAPTION: &str = "Each point is one trace, at the tightest parameters that it \
    satisfies. A shaded region is what its cluster's formula describes.";
const SCORES_NOTE: &str = "Precision is the share of the traces that satisfy a formula which are in \
    its cluster. Recall is the share of the cluster that satisfies the formula.";
const OVERLAPS_LEAD: &str = "For each pair of clusters, the traces that lie in both of their \
    bounding boxes, and those that satisfy both of their formulas.";
const NO_OVERLAPS: &str = "No trace lies in the boxes of two clusters, or satisfies two formulas.";
const NO_TRACES: &str = "These clusters come from a file or a table, so their traces are not here.";

/// `request.span` is where the script names the clusters.
pub fn page(request: &Request, clusters: &Clusters, script: &str) -> Result<String> {
    let mut page = Page {
        html: Html::page(&request.title_or("Clusters"), &clusters_title(clusters)),
        request,
        clusters,
        table: clusters.table(),
    };

    page.overview()?;
    page.each_cluster()?;
    page.overlaps()?;
    page.known_labels()?;
    page.data()?;
    Ok(page.html.finish_page(script))
}

struct Page<'a> {
    html: Html,
    request: &'a Request<'a>,
    clusters: &'a Clusters,
    /// A row for each cluster.
    table: Table,
}

impl Page<'_> {
    /// A part that these clusters cannot give is left out. Only cancellation ends the page.
    fn optional<T>(&self, part: Result<T>) -> Result<Option<T>> {
        self.request.runner.context.checkpoint()?;
        Ok(part.ok())
    }

    fn overview(&mut self) -> Result<()> {
        let clusters = self.clusters;
        self.html.element("h2", "Clusters");

        if let Some(figure) = self.optional(self.request.figure(Subject::Clusters(clusters)))? {
            let caption = match clusters.coordinates {
                None => TRACES_CAPTION,
                Some(_) if clusters.formulas.is_empty() => ROWS_CAPTION,
                Some(_) => POINTS_CAPTION,
            };
            self.html.figure(figure, caption);
        }

        // A formula is too long for a cell, and has a section below.
        self.html.table(&self.table, &["formula"]);
        Ok(())
    }

    fn each_cluster(&mut self) -> Result<()> {
        let has_formulas = !self.clusters.formulas.is_empty();
        let representatives = self.optional(self.clusters.representatives(self.request.span))?;
        if representatives.is_none() && !has_formulas {
            return Ok(());
        }

        self.html.element("h2", "Each cluster");
        let rows = representatives.as_ref().map(|chosen| chosen.table());
        for cluster in 0..self.clusters.len().min(Html::MAX_ROWS) {
            self.cluster(cluster, rows.as_ref());
        }
        if has_formulas {
            self.html.note(SCORES_NOTE);
        }

        if let Some(chosen) = &representatives
            && let Some(figure) =
                self.optional(self.request.figure(Subject::Representatives(chosen)))?
        {
            self.html.element("h2", "Representatives");
            self.html.figure(figure, "");
        }
        Ok(())
    }

    fn cluster(&mut self, cluster: usize, representatives: Option<&Table>) {
        let clusters = self.clusters;
        let colour = Ink::Numbered(cluster).colour();
        // The border has the colour of the cluster's points.
        let opening = format!("<section style=\"border-color: #{colour:06x}\">\n");
        let heading = format!("Cluster {cluster}{}", cluster_class(clusters, cluster));
        self.html.markup(&opening);
        self.html.element("h3", &heading);

        let mut facts = counted(clusters.groups[cluster].len(), clusters.member_noun()) + ".";
        if let Some(named) = clusters.formulas.get(cluster) {
            self.html.element_of_class("pre", "formula", &named.text);
            facts += &format!(
                " The formula has a precision of {} and a recall of {}.",
                self.score("precision", cluster),
                self.score("recall", cluster)
            );
        }
        self.html.element("p", &facts);

        if let Some(table) = representatives {
            let owners = table.column("cluster").and_then(Column::numbers);
            let owners = owners.unwrap_or_default();
            let own = (0..owners.len()).filter(|row| owners[*row] == cluster as f64);
            self.html
                .rows(table, own.take(Html::MAX_ROWS), &["cluster"]);
        }
        self.html.markup("</section>\n");
    }

    fn score(&self, name: &str, cluster: usize) -> String {
        let column = self.table.column(name);
        column.map_or_else(String::new, |column| cell(column, cluster))
    }

    fn overlaps(&mut self) -> Result<()> {
        if self.clusters.points.is_none() {
            return Ok(());
        }

        let Request { runner, span, .. } = *self.request;
        let overlaps = self.clusters.overlaps(runner, span)?;
        self.html.element("h2", "Overlaps");
        if overlaps.len() == 0 {
            self.html.element("p", NO_OVERLAPS);
        } else {
            self.html.element("p", OVERLAPS_LEAD);
            self.html.table(&overlaps, &[]);
        }
        Ok(())
    }

    fn known_labels(&mut self) -> Result<()> {
        // Learned clusters are the known classes, so they agree by construction.
        if self.clusters.is_learned() {
            return Ok(());
        }

        let span = self.request.span;
        if let Some(counts) = self.optional(self.clusters.contingency(span))?
            && let Some(agreement) = self.optional(self.clusters.agreement(span))?
        {
            self.html.element("h2", "Against the known labels");
            self.html.table(&counts, &[]);
            self.html.table(&agreement, &[]);
        }
        Ok(())
    }

    fn data(&mut self) -> Result<()> {
        let clusters = self.clusters;
        self.html.element("h2", "Data");
        let Some(traces) = clusters.traces() else {
            self.html.element("p", NO_TRACES);
            return Ok(());
        };
        if !traces.is_in_memory() {
            self.html.element("p", "The traces are too large to draw.");
            return Ok(());
        }

        let summary = summary(self.request.runner.context, traces, self.request.span)?;
        self.html.table(&summary, &[]);

        // Clusters with no points have had the first of these drawn already, in the overview.
        let figures = self.optional(self.request.of_members(clusters, traces))?;
        let drawn = usize::from(clusters.coordinates.is_none());
        for figure in figures.into_iter().flatten().skip(drawn) {
            self.html.figure(figure, TRACES_CAPTION);
        }
        Ok(())
    }
}

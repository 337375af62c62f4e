//! Points for clusters that were found with no template, so that they too can be drawn in a plane,
//! boxed and split.
//!
//! Each part of their formulas becomes a template whose one parameter is the part's threshold.
//!
//! ```text
//! F[2, 5] x > 3 and G y < 1         F[2, 5] x >= c1
//! G[2, 5] x < 3                     G y <= c2
//! ```
//!
//! The last formula only negates a part of the first, so it adds nothing.

use std::sync::Arc;

use super::clusters::Clusters;
use super::coordinates::Coordinates;
use crate::base::diagnostic::{Result, Span};
use crate::engine::job::Runner;
use crate::engine::search::NEVER;
use crate::logic::{
    Formula, FormulaKind, Order, Parameter, Range, Relation, Search, Sort, Template, Term,
};
use crate::mining::clusterers::Scaling;
use crate::mining::projection::{Points, Projection, project};

/// Each is a column of the clusters' table, and more would not be read.
const MAX_THRESHOLDS: usize = 6;

impl Clusters {
    /// The same clusters with a point for each trace, unless their formulas have no threshold.
    pub(in crate::mining) fn with_thresholds(&self, runner: Runner, span: Span) -> Result<Self> {
        let Some(traces) = self.traces() else {
            return Ok(self.clone());
        };

        let mut projections: Vec<Projection> = Vec::new();
        for body in self.free_thresholds() {
            if projections.len() == MAX_THRESHOLDS {
                break;
            }

            let search = search(body, projections.len(), span);
            let projected = project(runner, traces, &[&search]);
            // A part with no finite range only goes without a column.
            runner.context.checkpoint()?;
            for projection in projected.into_iter().flat_map(|it| it.projections) {
                if is_new_coordinate(&projection, &projections) {
                    projections.push(projection);
                }
            }
        }
        if projections.is_empty() {
            return Ok(self.clone());
        }

        let points = Points {
            traces: traces.clone(),
            projections,
        };
        Ok(Self {
            coordinates: Some(Coordinates::of_points(&points, Scaling::default())),
            spaces: points.spaces(),
            prefixes: vec![String::new(); points.projections.len()],
            points: Some(Arc::new(points)),
            ..self.clone()
        })
    }

    /// `F[2, 5] x >= c; G y <= c`
    pub(in crate::mining) fn parts_text(&self) -> String {
        let mut texts: Vec<String> = Vec::new();
        for part in self.formulas.iter().flat_map(|it| parts(&it.formula)) {
            let body = with_free_threshold(part).unwrap_or(part.clone());
            let named = body.replace_terms(|it| it.as_part().parameter().map(|_| it.labelled("c")));
            texts.extend(Some(named.reading()).filter(|text| !texts.contains(text)));
        }
        texts.join("; ")
    }

    /// The distinct parts of the formulas, each with parameter 0 for its threshold.
    fn free_thresholds(&self) -> Vec<Formula> {
        let mut bodies = Vec::new();
        for part in self.formulas.iter().flat_map(|it| parts(&it.formula)) {
            let body = with_free_threshold(part);
            bodies.extend(body.filter(|body| !bodies.contains(body)));
        }
        bodies
    }
}

/// What a formula joins by `and`, `or` and `not`.
fn parts(formula: &Formula) -> Vec<&Formula> {
    match formula.kind() {
        FormulaKind::And(..) | FormulaKind::Or(..) | FormulaKind::Not(_) => {
            formula.formulas().into_iter().flat_map(parts).collect()
        }
        _ => vec![formula],
    }
}

/// Frees the number in the last comparison that has one.
fn with_free_threshold(part: &Formula) -> Option<Formula> {
    let last = last_with_a_number(part)?;
    Some(part.replace_formulas(|formula| match formula.kind() {
        _ if formula == last => freed(formula),
        // A condition inside a term belongs to the signal, and is left alone.
        FormulaKind::Compare(..) | FormulaKind::Flag(_) => Some(formula.clone()),
        _ => None,
    }))
}

fn last_with_a_number(formula: &Formula) -> Option<&Formula> {
    match freed(formula) {
        Some(_) => Some(formula),
        None => formula
            .formulas()
            .into_iter()
            .rev()
            .find_map(last_with_a_number),
    }
}

fn freed(comparison: &Formula) -> Option<Formula> {
    let FormulaKind::Compare(Relation::Greater | Relation::AtLeast, left, right) =
        comparison.kind()
    else {
        return None;
    };

    // A strict comparison would fail at every point on the trace that ends the range.
    let threshold = Term::parameter(0, comparison.span());
    match (left.literal(), right.literal()) {
        (Some(_), None) => Some(threshold.compare(Relation::AtLeast, right)),
        (None, Some(_)) => Some(left.compare(Relation::AtLeast, &threshold)),
        _ => None,
    }
}

fn search(body: Formula, index: usize, span: Span) -> Search {
    let parameter = Parameter {
        name: format!("c{}", index + 1),
        sort: Sort::Number,
        declared: None,
        range: Range::default(),
        span,
    };
    Search {
        template: Arc::new(Template::new("", vec![parameter], body)),
        order: Order::default(),
        alias: None,
        span,
    }
}

fn is_new_coordinate(projection: &Projection, earlier: &[Projection]) -> bool {
    // Boxes and means need each cluster to lie within one pattern of `never`.
    let mut traces = 0..projection.len();
    let has_never = traces.any(|trace| projection.point(trace)[0] == NEVER);
    !has_never && !earlier.iter().any(|other| are_alike(projection, other))
}

/// A part and its negation round one value in opposite directions, so they differ by a step at most.
fn are_alike(a: &Projection, b: &Projection) -> bool {
    let tolerance = 1.5 * a.space.axes[0].grid.step();
    (0..a.len()).all(|trace| (a.value(trace, 0) - b.value(trace, 0)).abs() <= tolerance)
}

//! Traces projected onto the grids of one or more templates.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;

use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::{Context, Job};
use crate::engine::search::{NEVER, Oracle, Probe, Ranking, Space};
use crate::logic::{Order, Search};

/// The most boxes or corners that one search may try.
pub const MOST_STEPS: usize = 200_000;

pub fn too_much_work(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("this search is past the limit of {what}"))
        .hint("take a coarser grid, with a larger step after `by`, or give a parameter a value")
}

#[derive(Clone)]
pub struct Projection {
    pub space: Space,
    pub job: Arc<Job>,
    pub order: Order,
    /// What goes before its columns' names, with the dot.
    pub prefix: String,
    /// The point of each trace, end to end.
    pub(super) ranks: Vec<usize>,
}

fn found(ranks: &[usize], axes: usize, trace: usize) -> Option<&[usize]> {
    Some(&ranks[trace * axes..][..axes]).filter(|point| point[0] != NEVER)
}

impl Projection {
    pub fn new(space: Space, job: Arc<Job>, order: &Order, span: Span) -> Result<Self> {
        let ranking =
            Ranking::new(&space, order).map_err(|problem| Diagnostic::error(span, problem))?;
        let steps = if order.weights.is_empty() {
            0
        } else {
            job.steps(MOST_STEPS, false)
        };
        let mut ranks = vec![0; job.batch.len() * space.axes.len()];
        let axes = space.axes.len();
        let search = |probe: &mut Probe, point: &mut [usize]| {
            ranking.project(probe, &space.axes, point, steps)
        };
        let exhausted = |_| too_much_work(span, &format!("{steps} steps for a trace"));

        let points = ranks.par_chunks_mut(axes).enumerate();
        job.each(points, search)
            .try_for_each(|outcome| outcome)
            .map_err(exhausted)?;

        let again = job.owing_to_the_end(|trace| found(&ranks, axes, trace))?;
        if !again.is_empty() {
            let points = ranks.par_chunks_mut(axes).enumerate();
            let points = points.filter(|(trace, _)| again.binary_search(trace).is_ok());
            let whole = job.under_whole()?;
            whole
                .each(points, search)
                .try_for_each(|outcome| outcome)
                .map_err(exhausted)?;
        }
        Ok(Self {
            space,
            job,
            order: order.clone(),
            prefix: String::new(),
            ranks,
        })
    }

    pub fn point(&self, trace: usize) -> &[usize] {
        &self.ranks[trace * self.space.axes.len()..][..self.space.axes.len()]
    }

    /// The point of a trace that has one.
    pub fn found(&self, trace: usize) -> Option<&[usize]> {
        found(&self.ranks, self.space.axes.len(), trace)
    }

    /// For each trace, a bit for each of up to 64 grid points at which it holds. Its own point settles
    /// most of them: all that are weaker hold, and none that the order puts before it.
    pub fn holds_at(&self, points: &[&[usize]]) -> Vec<u64> {
        let ranking = Ranking::new(&self.space, &self.order).ok();
        let is_first = !self.job.may_search_again();
        let sequence = ranking
            .filter(|ranking| is_first && ranking.costs.is_none())
            .map(|ranking| ranking.sequence);
        let settled = |trace: usize, point: &[usize]| {
            let Some(own) = self.found(trace) else {
                return is_first.then_some(false);
            };
            let first = sequence
                .iter()
                .flatten()
                .find(|axis| point[**axis] != own[**axis]);
            match first {
                Some(axis) if point[*axis] < own[*axis] => Some(false),
                _ => point
                    .iter()
                    .zip(own)
                    .all(|(point, own)| point >= own)
                    .then_some(true),
            }
        };
        let bits = |holds: &mut dyn FnMut(&[usize]) -> bool| {
            points
                .iter()
                .rev()
                .fold(0, |bits, point| bits << 1 | u64::from(holds(point)))
        };
        let mut all = vec![0; self.job.batch.len()];
        let open = all.par_iter_mut().enumerate().filter_map(|(trace, slot)| {
            let mut is_open = false;
            *slot = bits(&mut |point| {
                settled(trace, point).unwrap_or_else(|| std::mem::replace(&mut is_open, true))
            });
            is_open.then_some((trace, (trace, slot)))
        });
        let ask = |probe: &mut Probe, (trace, slot): (usize, &mut u64)| {
            *slot = bits(&mut |point| settled(trace, point).unwrap_or_else(|| probe.holds(point)));
        };
        self.job.each(open, ask).count();
        all
    }

    pub fn points(&self) -> impl Iterator<Item = &[usize]> + Clone {
        self.ranks.chunks(self.space.axes.len())
    }

    /// Signs that the order or a range hides what the traces do. Too few traces show nothing.
    pub fn warnings(&self, order: &Order, span: Span) -> Vec<Diagnostic> {
        const FEWEST: usize = 10;
        let found = self.points().filter(|point| point[0] != NEVER);
        let total = found.clone().count();
        let first = order
            .names
            .first()
            .and_then(|(name, _)| self.space.template.position(name))
            .unwrap_or(0);
        let warning = |(index, axis): (usize, &crate::engine::search::Axis)| {
            let (name, count) = (format!("{}{}", self.prefix, axis.name), |rank| {
                found.clone().filter(|point| point[index] == rank).count()
            });
            let some = found.clone().next()?[index];
            let (rank, piled) = [0, axis.weakest(), some]
                .map(|rank| (rank, count(rank)))
                .into_iter()
                .find(|(rank, piled)| {
                    *piled == total
                        || (2 * piled > total
                            && [0, axis.weakest()].contains(rank)
                            && axis.grid.len() > 2)
                })?;
            let value = shortest(axis.value(rank));
            let message = match piled == total {
                true => format!(
                    "`{name}` is {value} for all {total} traces, so it cannot tell them apart"
                ),
                false => format!(
                    "`{name}` piles up at {value}, an end of its range, for {piled} of {total} traces"
                ),
            };
            let hint = match self.space.axes.len() {
                1 => "widen its range, or take a finer step".to_string(),
                _ if index == first && order.weights.is_empty() => format!(
                    "`{}` is tightened first, with the others at their weakest; put it later in the order, or widen its range",
                    axis.name
                ),
                _ => "try another order or other weights, or widen its range".to_string(),
            };
            Some(Diagnostic::warning(span, message).hint(hint))
        };
        self.space
            .axes
            .iter()
            .enumerate()
            .filter(|(_, axis)| total >= FEWEST && axis.grid.len() > 1)
            .filter_map(warning)
            .collect()
    }
}

fn statuses<'a>(points: impl Iterator<Item = &'a [usize]>) -> Column {
    let keys = points.map(|point| match point.iter().max() {
        Some(&NEVER) => 0,
        Some(0) => 1,
        _ => 2,
    });
    Column::categories(keys, |key| {
        ["never", "always", "tight"][key as usize].into()
    })
}

/// The columns of some points of a space: a status if `with_status`, then each parameter.
pub fn columns<'a>(
    space: &Space,
    prefix: &str,
    points: impl Iterator<Item = &'a [usize]> + Clone,
    with_status: bool,
) -> Vec<(String, Column)> {
    let statuses = with_status.then(|| (format!("{prefix}status"), statuses(points.clone())));
    let parameters = space.axes.iter().enumerate().map(|(index, axis)| {
        let value = |point: &[usize]| {
            if point[index] == NEVER {
                f64::NAN
            } else {
                axis.value(point[index])
            }
        };
        let values = points.clone().map(value).collect();
        (
            format!("{prefix}{}", axis.name),
            Column::Rounded(values, axis.grid.decimals()),
        )
    });
    statuses.into_iter().chain(parameters).collect()
}

/// For each point, the names of the parameters that are at an end of their range, where a wider one
/// might have given another value.
pub fn at_end<'a>(
    space: &Space,
    prefix: &str,
    points: impl Iterator<Item = &'a [usize]>,
) -> (String, Column) {
    // A template has at most 16 parameters, so each gets a bit.
    let weakest = space.weakest();
    let sets = points.map(|point| {
        let at_end = point
            .iter()
            .zip(&weakest)
            .map(|(rank, last)| *rank == 0 || rank == last);
        at_end
            .rev()
            .fold(0, |set, is_at_end| set << 1 | u32::from(is_at_end))
    });

    let names = Column::categories(sets, |set| {
        let axes = space
            .axes
            .iter()
            .enumerate()
            .filter(|(index, _)| set >> index & 1 == 1);
        axes.map(|(_, axis)| axis.name.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    });
    (format!("{prefix}at_end"), names)
}

/// Says which grids a table's values are on.
pub fn with_grids<'a>(
    mut table: Table,
    spaces: impl IntoIterator<Item = (&'a str, &'a Space)>,
) -> Table {
    let axes = spaces.into_iter().flat_map(|(prefix, space)| {
        space
            .axes
            .iter()
            .map(move |axis| (format!("{prefix}{}", axis.name), axis))
    });
    let (mut texts, mut grids) = (Vec::new(), serde_json::Map::new());
    for (name, axis) in axes {
        let (grid, polarity) = (&axis.grid, axis.polarity.symbol());
        texts.push(format!("{polarity}{name} in {grid}"));
        grids.insert(name, json!({"low": grid.low(), "high": grid.high(), "step": grid.step(), "polarity": polarity}));
    }
    if !texts.is_empty() {
        let line = texts.join(", ");
        table.notes.extend(
            if line.len() > 110 { texts } else { vec![line] }
                .iter()
                .map(|text| format!("grid: {text}")),
        );
        table.extras.insert("grids".into(), grids.into());
    }
    table
}

#[derive(Clone)]
pub struct Points {
    pub traces: Traces,
    pub projections: Vec<Projection>,
}

impl Points {
    pub fn project(context: Context, traces: &Traces, searches: &[&Search]) -> Result<Self> {
        Self::of_each(traces, searches, |_, search| {
            let (space, job) = context.search(traces, &search.template)?;
            Projection::new(space, Arc::new(job), &search.order, search.span)
        })
    }

    /// Templates side by side put their names before their columns'.
    pub(super) fn of_each(
        traces: &Traces,
        searches: &[&Search],
        project: impl Fn(usize, &Search) -> Result<Projection>,
    ) -> Result<Self> {
        let project = |(index, search): (usize, &&Search)| {
            let name = search
                .alias
                .as_ref()
                .or((searches.len() > 1).then_some(&search.template.name));
            let prefix = name.map(|name| format!("{name}.")).unwrap_or_default();
            Ok(Projection {
                prefix,
                ..project(index, search)?
            })
        };
        Ok(Self {
            traces: traces.clone(),
            projections: searches
                .iter()
                .enumerate()
                .map(project)
                .collect::<Result<_>>()?,
        })
    }

    /// The number of traces that are too short to settle the verdict at their point.
    pub fn too_short(&self) -> Result<usize> {
        let mut traces = Vec::new();
        for each in &self.projections {
            traces.extend(each.job.too_short_at(|trace| each.found(trace))?);
        }
        traces.sort_unstable();
        traces.dedup();
        Ok(traces.len())
    }

    pub fn grids(&self) -> impl Iterator<Item = (&str, &Space)> {
        self.projections
            .iter()
            .map(|projection| (projection.prefix.as_str(), &projection.space))
    }

    pub fn table(&self) -> Table {
        let columns = self
            .projections
            .iter()
            .flat_map(|each| columns(&each.space, &each.prefix, each.points(), true));
        let ends = self
            .projections
            .iter()
            .map(|each| at_end(&each.space, &each.prefix, each.points()));
        with_grids(
            self.traces.table().with_all(columns).with_all(ends),
            self.grids(),
        )
    }
}

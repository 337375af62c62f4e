//! Asks a monitor about points of a grid.

use super::axis::{Axis, NEVER};
use super::executor::Direct;
use super::line::least_rank;
use super::oracle::{Known, Oracle};
use crate::base::context::{Cancelled, Context};
use crate::engine::monitor::Monitor;
use crate::logic::{Core, CoreTerm};

/// The ranks at which a bound's value is remembered.
const CACHED_RANKS: usize = 2048;

/// A monitor, and the point that its arguments are at.
pub struct Probe<'a> {
    pub monitor: Box<dyn Monitor<'a> + 'a>,
    context: &'a Context,
    axes: &'a [Axis],
    point: Vec<usize>,
    values: Vec<f64>,
    bounds: Vec<Bound<'a>>,
    /// For each axis, the bounds that depend on it.
    dependents: Vec<Vec<usize>>,
}

/// A bound that is computed from the parameters.
struct Bound<'a> {
    term: &'a CoreTerm,
    /// Empty unless it has just one parameter. Decimal arithmetic costs more than a probe, and each
    /// bisection starts with the same ranks.
    cache: Vec<Cached>,
}

#[derive(Clone, Copy)]
struct Cached {
    rank: usize,
    value: f64,
}

impl<'a> Bound<'a> {
    fn new(term: &'a CoreTerm, axes: usize) -> Self {
        let parameters = (0..axes).filter(|axis| term.mentions(*axis)).count();
        let slots = if parameters == 1 { CACHED_RANKS } else { 0 };
        let empty = Cached {
            rank: NEVER,
            value: 0.0,
        };
        Self {
            term,
            cache: vec![empty; slots],
        }
    }

    /// Its value at some parameters, of which one of its own has just moved to `rank`.
    fn value(&mut self, rank: usize, parameters: &[f64]) -> f64 {
        let Some(cached) = self.cache.get_mut(rank % CACHED_RANKS) else {
            return self.term.decimal_value(parameters);
        };

        if cached.rank != rank {
            let value = self.term.decimal_value(parameters);
            *cached = Cached { rank, value };
        }
        cached.value
    }
}

impl<'a> Probe<'a> {
    pub fn new(
        context: &'a Context,
        monitor: Box<dyn Monitor<'a> + 'a>,
        core: &'a Core,
        axes: &'a [Axis],
    ) -> Self {
        let terms = core.bounds();
        let bounds = terms.iter().map(|term| Bound::new(term, axes.len()));

        let mut dependents = Vec::new();
        for axis in 0..axes.len() {
            let own = (0..terms.len()).filter(|bound| terms[*bound].mentions(axis));
            dependents.push(own.collect());
        }

        Self {
            monitor,
            context,
            axes,
            // No point has this rank, so the first one sets every argument.
            point: vec![NEVER; axes.len()],
            values: vec![0.0; axes.len()],
            bounds: bounds.collect(),
            dependents,
        }
    }

    #[inline]
    fn set(&mut self, axis: usize, rank: usize) {
        // An argument that is left alone lets the engine keep all that depends on it.
        if self.point[axis] == rank {
            return;
        }

        self.point[axis] = rank;
        self.values[axis] = self.axes[axis].value(rank);
        self.monitor.set(axis, self.values[axis]);

        // The computed bounds are the arguments that follow the parameters.
        for &bound in &self.dependents[axis] {
            let value = self.bounds[bound].value(rank, &self.values);
            self.monitor.set(self.axes.len() + bound, value);
        }
    }

    fn move_to(&mut self, point: &[usize]) -> Result<(), Cancelled> {
        // Every step of every search comes by here, so none needs a checkpoint of its own.
        self.context.checkpoint()?;

        for (axis, rank) in point.iter().enumerate() {
            self.set(axis, *rank);
        }
        Ok(())
    }
}

/// Some parameters with one of them changed, and then the bounds that are computed from them.
fn arguments(parameters: &[f64], bounds: &[Bound], axis: usize, value: f64) -> Vec<f64> {
    let mut parameters = parameters.to_vec();
    parameters[axis] = value;

    let bounds = bounds.iter().map(|it| it.term.decimal_value(&parameters));
    parameters.iter().copied().chain(bounds).collect()
}

impl Oracle for Probe<'_> {
    type Error = Cancelled;

    fn holds(&mut self, point: &[usize]) -> Result<bool, Cancelled> {
        self.move_to(point)?;
        self.monitor.holds()
    }

    fn tighten(
        &mut self,
        point: &[usize],
        axis: usize,
        known: Known,
    ) -> Result<Option<usize>, Cancelled> {
        self.move_to(point)?;

        let executor = Direct::default();
        let axes = self.axes;
        let end = known.end(executor, point[axis] as i64);
        let own = self.monitor.least_rank(
            &|rank| arguments(&self.values, &self.bounds, axis, axes[axis].value(rank)),
            end as usize,
        )?;
        if let Some(rank) = own {
            return Ok((rank <= point[axis]).then_some(rank));
        }

        let limit = self.monitor.limit(axis);
        let rank = least_rank(executor, &axes[axis], limit, end, |rank| {
            self.set(axis, rank as usize);
            self.monitor.holds()
        })?;

        let rank = rank as usize;

        // The search gives its end, one past the point, if nothing holds.
        Ok((rank <= point[axis]).then_some(rank))
    }
}

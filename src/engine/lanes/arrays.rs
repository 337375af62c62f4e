//! Runs a circuit on one thread's arrays, and only as much of it as has changed.

use super::ahead::Ahead;
use super::bisection::Bisection;
use super::circuit::{CLOCK, Changes, Circuit, Operation, TRACES};
use super::lookup::{Fit, Lookup};
use super::loops::{Inputs, Known};
use super::row::{Aligned, Integer, LANES, Row, each};
use super::windows::Clock;
use crate::engine::plan::Id;

pub struct Arrays<'a, T> {
    circuit: &'a Circuit,
    schedule: &'a [Id],
    /// One for each gate, which is empty unless that is scheduled.
    arrays: Vec<Aligned<T>>,
    /// For each gate that measures a window which one axis moves.
    tables: Vec<Option<Table<T>>>,
    lookup: Option<Lookup>,
    /// Those of the last run.
    points: Vec<Row<i32>>,
    changes: Changes,
    stale: Stale,
}

/// What a run gives for each trace.
pub enum Goal<'g> {
    /// A mask of whether it holds.
    Verdicts,
    /// Where a bisection closes.
    Bisect(&'g mut Bisection),
    /// The least rank that holds, on the axis that can be looked up.
    LookUp,
}

/// The gates that must run again after some changes.
#[derive(Default)]
struct Stale {
    changes: Changes,
    gates: Vec<Id>,
}

/// A measure at each rank of an axis.
struct Table<T> {
    axis: usize,
    numbers: Vec<T>,
}

impl<T: Integer> Table<T> {
    fn of(operation: &Operation, clock: &Clock) -> Option<Self> {
        let Operation::Measure(window, measure) = operation else {
            return None;
        };
        let [axis] = Vec::from_iter(window.axes())[..] else {
            return None;
        };

        let views = (0..clock.ranks(window)).map(|rank| clock.view(window, |_| rank as i32));
        let numbers = views.map(|view| T::of(measure.of(view, window, clock)));
        Some(Self {
            axis,
            numbers: numbers.collect(),
        })
    }
}

fn lookup<T: Integer>(
    circuit: &Circuit,
    verdict: Id,
    tables: &[Option<Table<T>>],
) -> Option<Lookup> {
    let fit = Fit::of(circuit, verdict)?;
    let Table { axis, numbers } = tables[fit.offset].as_ref()?;
    if circuit.gates[fit.slack].depends_on & 1 << axis != 0 {
        return None;
    }
    Lookup::new(fit, *axis, numbers)
}

impl<'a, T: Integer> Arrays<'a, T> {
    pub fn new(circuit: &'a Circuit, schedule: &'a [Id], clock: &Clock) -> Self {
        let mut arrays = Vec::new();
        let mut tables = Vec::new();
        for (id, gate) in circuit.gates.iter().enumerate() {
            let is_scheduled = schedule.binary_search(&id).is_ok();
            let rows = if gate.operation.has_one_row() {
                1
            } else {
                clock.rows()
            };
            arrays.push(Aligned::zeros(if is_scheduled { rows * LANES } else { 0 }));
            tables.push(
                is_scheduled
                    .then(|| Table::of(&gate.operation, clock))
                    .flatten(),
            );
        }

        Self {
            circuit,
            schedule,
            arrays,
            lookup: lookup(circuit, schedule[schedule.len() - 1], &tables),
            tables,
            points: Vec::new(),
            changes: CLOCK,
            stale: Stale::default(),
        }
    }

    pub fn note_new_traces(&mut self) {
        self.changes |= TRACES;
    }

    pub fn can_look_up(&self, axis: usize) -> bool {
        self.lookup.as_ref().is_some_and(|it| it.axis == axis)
    }

    /// `points` have a row of ranks for each axis.
    #[inline(always)]
    pub fn run(
        &mut self,
        inputs: &Inputs<T>,
        points: &[Row<i32>],
        mut goal: Goal,
        ahead: &mut Ahead,
    ) -> Row<i32> {
        self.points.resize(points.len(), [-1; LANES]);
        for (axis, (last, ranks)) in self.points.iter_mut().zip(points).enumerate() {
            self.changes |= Changes::from(last != ranks) << axis;
            *last = *ranks;
        }

        loop {
            if let Goal::Bisect(bisection) = &goal {
                self.points[bisection.axis] = bisection.middle();
                self.changes |= 1 << bisection.axis;
            }

            let masks = self.update(inputs, ahead);
            let holds = each(|lane| masks[lane].into());
            match (&mut goal, &mut self.lookup) {
                (Goal::Bisect(bisection), _) => {
                    if bisection.is_closed_by(holds) {
                        return bisection.low;
                    }
                }
                (Goal::LookUp, Some(lookup)) => {
                    return lookup.least(self.arrays[lookup.fit.slack].rows()[0]);
                }
                _ => return holds,
            }
        }
    }

    #[inline(always)]
    fn update(&mut self, inputs: &Inputs<T>, ahead: &mut Ahead) -> Row<T> {
        let changes = std::mem::take(&mut self.changes);

        // The probes of one bisection all move the same axis.
        if changes != self.stale.changes {
            self.stale.changes = changes;
            self.stale.gates.clear();
            let gates = self
                .schedule
                .iter()
                .filter(|id| self.circuit.gates[**id].depends_on & changes != 0);
            self.stale.gates.extend(gates);
        }

        for &id in &self.stale.gates {
            let (known, rest) = self.arrays.split_at_mut(id);
            let out = rest[0].rows_mut();
            match &self.tables[id] {
                Some(Table { axis, numbers }) => {
                    let ranks = self.points[*axis];
                    out[0] = each(|lane| numbers[ranks[lane] as usize]);
                }
                None => {
                    let operation = &self.circuit.gates[id].operation;
                    if operation.passes() > 0 {
                        ahead.fetch();
                    }
                    Known(known).compute(operation, inputs, &self.points, out);
                }
            }
        }
        self.arrays[self.schedule[self.schedule.len() - 1]].rows()[0]
    }
}

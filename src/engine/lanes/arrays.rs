//! Runs a circuit on one thread's arrays, and only as much of it as has changed.

use super::ahead::Ahead;
use super::bisection::Bisection;
use super::circuit::{CLOCK, Changes, Circuit, Operation, TRACES};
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
    /// Those of the last run.
    points: Vec<Row<i32>>,
    changes: Changes,
    stale: Stale,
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
            tables,
            points: Vec::new(),
            changes: CLOCK,
            stale: Stale::default(),
        }
    }

    pub fn note_new_traces(&mut self) {
        self.changes |= TRACES;
    }

    /// A mask of the traces that hold at some points, which have a row of ranks for each axis. A bisection
    /// goes on from there, and is left closed.
    #[inline(always)]
    pub fn run(
        &mut self,
        inputs: &Inputs<T>,
        points: &[Row<i32>],
        mut bisection: Option<&mut Bisection>,
        ahead: &mut Ahead,
    ) -> Row<i32> {
        self.points.resize(points.len(), [-1; LANES]);
        for (axis, (last, ranks)) in self.points.iter_mut().zip(points).enumerate() {
            self.changes |= Changes::from(last != ranks) << axis;
            *last = *ranks;
        }

        loop {
            if let Some(bisection) = &bisection {
                self.points[bisection.axis] = bisection.middle();
                self.changes |= 1 << bisection.axis;
            }

            let masks = self.update(inputs, ahead);
            let holds = each(|lane| masks[lane].into());
            let Some(bisection) = &mut bisection else {
                return holds;
            };
            if bisection.is_closed_by(holds) {
                return holds;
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
                    ahead.fetch();
                    Known(known).compute(
                        &self.circuit.gates[id].operation,
                        inputs,
                        &self.points,
                        out,
                    );
                }
            }
        }
        self.arrays[self.schedule[self.schedule.len() - 1]].rows()[0]
    }
}

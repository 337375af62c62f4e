//! Some cores on the same inputs and axes, made ready for blocks of any clock.

use super::atoms::{Atom, Setting};
use super::circuit::{Circuit, Measure, Operation};
use super::formula::{Demand, Formula, Leaves};
use super::pieces;
use super::terms::{Change, Register};
use super::turning::turned;
use crate::engine::plan::Id;
use crate::engine::search::Axis;
use crate::logic::{Core, Extent, Leaf};

/// Each value of a bound is worked out ahead. So many always pay, and a few more for each trace.
const BOUND_VALUES: usize = 2048;
const BOUND_VALUES_PER_TRACE: usize = 4;

/// On longer traces a monitor does as well, since it skips what is not in demand. That takes longer to pay
/// where it must bisect or search again.
const MAX_ROWS: usize = 512;
const MAX_ROWS_IF_PROBED: usize = 4096;

pub struct Prepared {
    pub formula: Formula,
    pub time_axes: Vec<usize>,
    pub circuit: Circuit,
    /// The gates that its verdict needs, which is the last.
    pub schedule: Vec<Id>,
}

pub struct Lanes {
    pub(super) leaves: Leaves,
    /// The steps of terms that every trace needs.
    pub(super) steps: Vec<Register>,
    pub(super) cores: Vec<Prepared>,
    pub(super) horizon: f64,
    /// The rank after the weakest of the longest axis.
    pub(super) max_rank: usize,
}

impl Prepared {
    fn new(leaves: &mut Leaves, core: &Core, setting: &Setting, demand: Demand) -> Option<Self> {
        let formula = leaves.formula(core, setting, demand)?;
        let mut circuit = Circuit::new();
        let verdict = pieces::write(&mut circuit, &formula, leaves)?;
        Some(Self {
            time_axes: formula.time_axes(),
            schedule: circuit.schedule(verdict),
            formula,
            circuit,
        })
    }

    /// About how many passes over the rows it takes to move each time once.
    fn passes_per_probe(&self) -> usize {
        let times = self.time_axes.iter().fold(0, |all, axis| all | 1 << axis);
        let gates = self.schedule.iter().map(|id| &self.circuit.gates[*id]);
        gates
            .map(|gate| gate.operation.passes() * (gate.depends_on & times).count_ones() as usize)
            .sum()
    }
}

impl Lanes {
    /// A core may have each parameter twice. `None` if blocks cannot take some part of one.
    /// `inputs` are the values that each takes, in so many traces.
    pub fn new(cores: &[Core], axes: &[Axis], inputs: &[Extent], traces: usize) -> Option<Self> {
        let mut leaves = Leaves::new(BOUND_VALUES + BOUND_VALUES_PER_TRACE * traces);
        let mut prepared = Vec::new();
        for core in cores {
            if core.formula().has_line() || core.formula().is_spatial() {
                return None;
            }

            let setting = Setting {
                axes,
                extent: &|leaf| match leaf {
                    Leaf::Parameter(parameter) => core.parameters[parameter],
                    Leaf::Input(input) => inputs[input],
                },
            };
            let turned = turned(core.formula()).map(|formula| core.with_formula(formula));
            let ways = [(core, Demand::PushedDown), (core, Demand::AtTheTop)].into_iter();
            let ways = ways.chain(turned.iter().map(|core| (core, Demand::PushedDown)));
            let ways = ways
                .filter_map(|(core, demand)| Prepared::new(&mut leaves, core, &setting, demand));
            prepared.push(ways.min_by_key(Prepared::passes_per_probe)?);
        }

        let read = Vec::from_iter(leaves.atoms.iter().flat_map(Atom::reads).copied());
        Some(Self {
            steps: leaves.terms.steps_to(&read, Change::Trace),
            leaves,
            cores: prepared,
            horizon: cores.iter().map(Core::horizon).fold(0.0, f64::max),
            max_rank: axes.iter().map(|axis| axis.grid.len()).max()?,
        })
    }

    /// Whether some window is seen through by moving whole rows.
    pub(super) fn needs_even_clock(&self) -> bool {
        let mut gates = self.cores.iter().flat_map(|core| &core.circuit.gates);
        gates.any(|gate| matches!(gate.operation, Operation::Measure(_, Measure::RowsOfDelay)))
    }

    pub(super) fn max_rows(&self) -> usize {
        match &self.cores[..] {
            [only] if only.passes_per_probe() == 0 => MAX_ROWS,
            _ => MAX_ROWS_IF_PROBED,
        }
    }

    /// How many arrays a block has, at most.
    pub(super) fn arrays(&self) -> usize {
        let gates = self.cores.iter().map(|core| core.schedule.len());
        gates.sum::<usize>() + self.leaves.atoms.len()
    }
}

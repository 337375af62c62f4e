//! The keys of a new row.

use std::collections::HashMap;

use super::circuit::{Circuit, Content};
use crate::engine::operators::{Level, Operator, UntilStep};
use crate::engine::plan::{Id, Node};
use crate::engine::stream::inputs::Supply;
use crate::engine::stream::intake::Row;
use crate::engine::stream::key;
use crate::engine::stream::state::State;
use crate::ir::{Float, Int};

/// Gives a key for each column.
pub fn keys_of_row<'a>(
    stream: &State,
    circuit: &Circuit,
    state: Int<'a>,
    row: &Row<'a>,
) -> Vec<Int<'a>> {
    let mut nodes = Nodes {
        stream,
        circuit,
        state,
        atoms: atom_keys(stream, circuit, state, row),
        keys: HashMap::new(),
    };
    for id in &circuit.rowwise {
        let key = nodes.compute(*id);
        nodes.keys.insert(*id, key);
    }

    let columns = circuit.columns.iter();
    columns
        .map(|column| nodes.content(column.content))
        .collect()
}

fn atom_keys<'a>(stream: &State, circuit: &Circuit, state: Int<'a>, row: &Row<'a>) -> Vec<Int<'a>> {
    let mut keys = Vec::new();
    for sensor in &circuit.atoms {
        let Supply::Cells(sources) = &sensor.atom.operands.from else {
            unreachable!("a circuit reads only cells");
        };

        let values: Vec<Float> = sources.iter().map(|source| row.value(source)).collect();
        let key = stream.condition_key(state, sensor.atom, row.full.now * 2, &values);
        state.store(sensor.latest, key);
        keys.push(key);
    }
    keys
}

/// The nodes that change only with the rows, in one row.
struct Nodes<'n, 'a> {
    stream: &'n State<'n>,
    circuit: &'n Circuit<'n>,
    state: Int<'a>,
    atoms: Vec<Int<'a>>,
    keys: HashMap<Id, Int<'a>>,
}

impl<'a> Nodes<'_, 'a> {
    fn compute(&self, id: Id) -> Int<'a> {
        let graph = self.stream.graph;
        if let Some(leaf) = graph.leaves.get(&id) {
            return key::negated_if(self.atoms[leaf.atom], leaf.is_negated);
        }

        match &graph.plan[id] {
            Node::Constant(sense) => i64::top(self.state.code(), *sense),
            Node::Negation(input) => key::negated(self.keys[input]),
            Node::Apply(merge) if let Operator::Merge(sense) = merge.operator => {
                let [left, right] = self.sides(id);
                left.best(right, sense)
            }
            _ => self.step(id).value,
        }
    }

    fn content(&self, content: Content) -> Int<'a> {
        match content {
            Content::Node(id) => self.keys[&id],
            Content::Since(id, tap) => {
                // An open near end lies in a stretch, which makes its offset odd.
                let step = self.step(id);
                let offset = self.state.load_fixed(self.circuit.taps[tap].offset);
                (offset & 1).ne(0).choose(step.through, step.value)
            }
        }
    }

    /// Takes a `since` one row further.
    fn step(&self, id: Id) -> UntilStep<'a, i64> {
        let carry = self.circuit.carries[&id];
        let step = UntilStep::new(carry.sense, self.sides(id), self.state.load(carry.field));

        // A row ends in a stretch.
        self.state.store(carry.field, step.through);
        step
    }

    fn sides(&self, id: Id) -> [Int<'a>; 2] {
        let inputs = self.stream.graph.plan[id].inputs();
        [self.keys[&inputs[0]], self.keys[&inputs[1]]]
    }
}

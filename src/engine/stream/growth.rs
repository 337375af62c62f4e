//! Moves a stream into a state with more room, so that a watch need not know its rate beforehand.

use super::fused::Circuit;
use super::position::NEVER;
use super::staged::{Region, Stages};
use super::state::{Machinery, State};
use crate::engine::export::abi::Status;
use crate::ir::{Int, WORD};

/// `new` has been started with the same parameters and tick as `old`. It returns with an error if that
/// has less room.
pub fn carry_over<'a>(stream: &State, new: Int<'a>, old: Int<'a>) {
    let code = new.code();
    let header = stream.header;

    let mut sizes = vec![header.max_samples];
    if let Machinery::Staged(stages) = &stream.machinery {
        sizes.push(stages.max_verdicts);
        sizes.extend(regions(stages).map(|region| region.mask));
    }
    for field in sizes {
        code.return_if(new.load(field).lt(old.load(field)), Status::TooSmall);
    }

    // All the fixed fields are the old state's, but those that say where things lie.
    let mut placements = vec![header.max_samples, header.verdicts, header.early];
    match &stream.machinery {
        Machinery::Staged(stages) => {
            placements.extend([stages.recent.offset, stages.max_verdicts]);
            placements.extend(regions(stages).flat_map(|region| [region.offset, region.mask]));
        }
        Machinery::Fused(circuit) => placements.push(circuit.rows.fields.limit),
    }
    let values: Vec<Int> = placements.iter().map(|field| new.load(*field)).collect();
    copy(new, old, code.int(stream.fixed_bytes));
    for (field, value) in placements.into_iter().zip(values) {
        new.store(field, value);
    }

    match &stream.machinery {
        Machinery::Staged(stages) => carry_stages(stream, stages, new, old),
        Machinery::Fused(circuit) => carry_circuit(circuit, new, old),
    }
    if let Some(network) = &stream.early {
        code.when(old.load(header.early).ne(0), || {
            network.carry_over(new + new.load(header.early), old + old.load(header.early));
        });
    }
}

fn regions(stages: &Stages) -> impl Iterator<Item = Region> {
    let stages = stages.list.iter();
    stages.flat_map(|stage| std::iter::once(stage.ring.region).chain(stage.side_region()))
}

fn carry_stages<'a>(stream: &State, stages: &Stages, new: Int<'a>, old: Int<'a>) {
    let code = new.code();
    let recent = stages.recent;
    let [new_ticks, old_ticks] = [new, old].map(|state| Cycle {
        start: state + state.load(recent.offset),
        bytes: state.load(stream.header.max_samples) * i64::from(WORD),
    });
    widen(
        new_ticks,
        old_ticks,
        old.load(recent.turn) * i64::from(WORD),
    );

    // Pieces are counted without end, so each is in its place once the old region fills the new.
    for region in regions(stages) {
        let words = (new.load(region.mask) + 1) / i64::from(WORD);
        code.each(code.int(0), words, |word| {
            let byte = (word * i64::from(WORD)) & old.load(region.mask);
            let value = (old + old.load(region.offset) + byte).load(0);
            (new + new.load(region.offset)).at(word).store(0, value);
        });
    }
}

fn carry_circuit<'a>(circuit: &Circuit, new: Int<'a>, old: Int<'a>) {
    let rows = circuit.rows;
    let [new_rows, old_rows] = [new, old].map(|state| Cycle {
        start: state + rows.first(),
        bytes: state.load(rows.fields.limit) - rows.first(),
    });
    let free = old.load(rows.fields.free);
    widen(new_rows, old_rows, free - rows.first());

    let taps = circuit.taps.iter().map(|tap| tap.row);
    let splits = circuit.folds().map(|fold| fold.split);
    for field in taps.chain(splits).chain([rows.fields.last]) {
        let row = old.load(field);
        let moved = row + new_rows.bytes - old_rows.bytes;
        new.store(field, row.lt(free).choose(row, moved));
    }
}

/// Some memory that is written round and round.
#[derive(Clone, Copy)]
struct Cycle<'a> {
    start: Int<'a>,
    bytes: Int<'a>,
}

/// Copies a cycle into a longer one, with the new room at the byte that is to be written next. The
/// check of the rate then reads that room as samples from long ago.
fn widen<'a>(new: Cycle<'a>, old: Cycle<'a>, next: Int<'a>) {
    let code = next.code();
    let added = new.bytes - old.bytes;
    copy(new.start, old.start, next);
    copy(new.start + next + added, old.start + next, old.bytes - next);

    code.each(code.int(0), added / i64::from(WORD), |word| {
        (new.start + next).at(word).store(0, code.int(-NEVER));
    });
}

fn copy<'a>(to: Int<'a>, from: Int<'a>, bytes: Int<'a>) {
    let code = to.code();
    code.each(code.int(0), bytes / i64::from(WORD), |word| {
        to.at(word).store(0, from.at(word).load(0));
    });
}

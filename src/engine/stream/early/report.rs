//! Turns what the subject's sets have gained into stretches, and keeps the whole formula's truth.

use super::intervals::{FROM, Intervals, TO};
use super::network::{HEADER, Network};
use crate::engine::export::abi::{EarlyFields, StretchFields};
use crate::engine::stream::position::{Border, NEVER};
use crate::engine::stream::state::State;
use crate::ir::{Bool, Int};
use crate::logic::Quantifier;

/// Writes the stretches into the state, and fills in the caller's `stlc_early`.
pub fn report<'a>(
    stream: &State,
    network: &Network,
    state: Int<'a>,
    result: Int<'a>,
    has_ended: Bool<'a>,
) {
    let code = state.code();
    let base = state + state.load(stream.header.early);
    let stretches = base + network.fixed_bytes;
    let holding = network.list(base, network.fresh.holds);
    let failing = network.list(base, network.fresh.fails);

    // The two lists are merged. The first interval of each lies before all time.
    let count = holding.count() + failing.count() - 2;
    let next_holding = code.var(code.int(1));
    code.each(code.int(0), count, |index| {
        let next_failing = index + 2 - next_holding.get();
        let holds = start(holding, next_holding.get()).lt(start(failing, next_failing));
        let interval = holds.choose(holding.at(next_holding.get()), failing.at(next_failing));
        next_holding.advance(holds.bits());

        let range = [interval.load(FROM), interval.load(TO)];
        stretch(stream, state, range, holds).store(stretches + index * StretchFields::BYTES);
        count_for_answer(stream, state, range, holds);
    });
    holding.clear();
    failing.clear();

    let positions = state.load(stream.header.to) - state.load(stream.header.from);
    let is_overturned = base.load(HEADER.is_overturned).ne(0);
    let fields = EarlyFields {
        stretches,
        count,
        holds: as_under_always(stream, is_overturned.negated()),
        decided: is_overturned | base.load(HEADER.agreeing).ge(positions) | has_ended,
    };
    fields.store(result);
}

/// The start of an interval, or `NEVER` if the list has no more.
fn start<'a>(list: Intervals<'a>, index: Int<'a>) -> Int<'a> {
    let start = list.at(index.min(list.count() - 1)).load(FROM);
    index
        .lt(list.count())
        .choose(start, index.code().int(NEVER))
}

fn stretch<'a>(
    stream: &State,
    state: Int<'a>,
    range: [Int<'a>; 2],
    holds: Bool<'a>,
) -> StretchFields<'a> {
    let [from, to] = range.map(|position| Border::new(stream.clock, state, position));
    StretchFields {
        from: from.time,
        to: to.time,
        holds,
        from_open: from.is_after_instant,
        to_open: to.is_after_instant ^ 1,
    }
}

fn count_for_answer<'a>(stream: &State, state: Int<'a>, [from, to]: [Int<'a>; 2], holds: Bool<'a>) {
    let base = state + state.load(stream.header.early);
    let agrees = as_under_always(stream, holds).bits();

    // With no outer operator, only time 0 counts.
    let positions = (to.min(state.load(stream.header.to)) - from).max(0);
    base.store(
        HEADER.agreeing,
        base.load(HEADER.agreeing) + positions * agrees,
    );

    let overturns = positions.min(1) & (agrees ^ 1);
    base.store(
        HEADER.is_overturned,
        base.load(HEADER.is_overturned) | overturns,
    );
}

/// `F p` is `not G not p`. This is its own inverse.
fn as_under_always<'a>(stream: &State, holds: Bool<'a>) -> Bool<'a> {
    match stream.graph.quantifier() {
        Some(Quantifier::Exists) => holds.negated(),
        Some(Quantifier::ForAll) | None => holds,
    }
}

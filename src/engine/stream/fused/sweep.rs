//! Takes the taps over the positions that a call settles, and writes their verdicts.

use super::circuit::{Circuit, Edge, Tap};
use super::gates::Horizon;
use super::rows::END;
use super::values::keys_of_row;
use crate::engine::export::abi::VerdictFields;
use crate::engine::operators::Level;
use crate::engine::stream::answer::Outcome;
use crate::engine::stream::intake::Event;
use crate::engine::stream::key;
use crate::engine::stream::position::{Border, earliest};
use crate::engine::stream::state::State;
use crate::ir::{Int, Var};

/// Takes in a row or the end, and fills in the caller's update.
pub fn settle<'a>(
    stream: &State,
    circuit: &Circuit,
    state: Int<'a>,
    update: Int<'a>,
    event: Event<'_, 'a>,
) {
    let code = state.code();
    let (settled, horizon) = match event {
        Event::Row(row) => {
            let start = row.full.now * 2;
            let keys = keys_of_row(stream, circuit, state, row);
            circuit.rows.push(state, start, &keys);
            (start + 1 - state.load_fixed(circuit.lag), Horizon::Open)
        }
        Event::End => {
            let end = state.load(stream.header.end);
            let columns = circuit.columns.iter();
            let keys = columns.map(|it| i64::top(code, it.beyond.top_of(it.sense)));
            circuit.rows.push(state, end, &keys.collect::<Vec<_>>());
            (end, Horizon::Closed)
        }
    };

    // With no outer operator the answer is about time 0, and the verdicts are about every time.
    let stop = if stream.graph.outer.is_none() || stream.graph.is_about_all_time() {
        settled
    } else {
        settled.min(state.load_fixed(stream.header.to))
    };

    let sweep = Sweep::new(stream, circuit, state, horizon);
    sweep.run(stop);
    let outcome = Outcome {
        count: sweep.count.get(),
        least: state.load(stream.header.least),
        settled: settled.max(0),
    };
    stream.fill_update(state, update, outcome, event);
}

/// Its loop usually runs once, so all that lasts from call to call stays in the state meanwhile.
struct Sweep<'s, 'a> {
    stream: &'s State<'s>,
    circuit: &'s Circuit<'s>,
    state: Int<'a>,
    horizon: Horizon,
    /// The verdicts that are complete. The next has its start already.
    count: Var<'a, i64>,
}

impl<'s, 'a> Sweep<'s, 'a> {
    fn new(
        stream: &'s State<'s>,
        circuit: &'s Circuit<'s>,
        state: Int<'a>,
        horizon: Horizon,
    ) -> Self {
        let code = state.code();
        Self {
            stream,
            circuit,
            state,
            horizon,
            count: code.var(code.int(0)),
        }
    }

    fn run(&self, stop: Int<'a>) {
        let state = self.state;
        let code = state.code();
        let header = self.stream.header;
        let from_open = state.load(header.reported) & 1;
        VerdictFields::store_start(
            self.verdict(),
            state.load_float(header.reported_time),
            from_open,
        );

        // The position at which each tap leaves its row.
        let taps = self.circuit.taps.iter();
        let moves = taps.map(|tap| code.var(self.next_move(tap, state.load(tap.row))));
        let moves: Vec<Var<i64>> = moves.collect();
        code.while_(|| first(&moves).lt(stop), || self.step(&moves));

        code.when(state.load(header.reported).lt(stop), || {
            let border = self.extend(stop, state.load(self.circuit.key));
            state.store(header.reported_time, border.time);
            self.count.advance(1);
        });
    }

    /// Goes to the next position at which some taps move.
    fn step(&self, moves: &[Var<'a, i64>]) {
        let Self { circuit, state, .. } = *self;
        let position = first(moves);

        let old_key = state.load(circuit.key);
        let key = match self.horizon {
            Horizon::Open => self.move_taps(moves, position),
            // The last row lasts an instant, so an open edge leaves it and the one before at once.
            Horizon::Closed => {
                state.code().repeat(|| {
                    self.move_taps(moves, position);
                    first(moves).eq(position)
                });
                state.load(circuit.key)
            }
        };

        // Taps also move before the first position that gets a verdict.
        let reported = state.load(self.stream.header.reported);
        state.code().when(reported.lt(position), || {
            // The next verdict is begun either way, so that no branch depends on a value.
            let border = self.extend(position, old_key);
            let next = self.verdict() + VerdictFields::BYTES;
            VerdictFields::store_start(next, border.time, border.is_after_instant);
            self.count.advance(key.ne(old_key).bits());
        });
    }

    /// Takes each tap that moves at a position one row on, and gives the key that results.
    fn move_taps(&self, moves: &[Var<'a, i64>], position: Int<'a>) -> Int<'a> {
        let Self { circuit, state, .. } = *self;
        let mut old_rows = Vec::new();
        let mut rows = Vec::new();
        for (tap, next_move) in circuit.taps.iter().zip(moves) {
            let old = state.load(tap.row);
            let row = next_move
                .get()
                .eq(position)
                .choose(circuit.rows.next(state, old), old);
            state.store(tap.row, row);
            next_move.set(self.next_move(tap, row));
            old_rows.push(old);
            rows.push(row);
        }

        let key = circuit.subject_key(state, &old_rows, &rows, self.horizon);
        state.store(circuit.key, key);
        key
    }

    fn next_move(&self, tap: &Tap, row: Int<'a>) -> Int<'a> {
        let state = self.state;
        let mut end = (state + row).load(END);

        // Only the last row of all ends at an odd position, where an open bound makes a difference.
        if self.horizon == Horizon::Closed && tap.edge == Edge::Leaving {
            end = end & state.load_fixed(tap.mask);
        }
        // A fixed load would leave the loop, only to be spilled.
        if tap.reach.is_now() {
            end
        } else {
            end + state.load(tap.offset)
        }
    }

    /// The address of the verdict that is being written.
    fn verdict(&self) -> Int<'a> {
        let first = self.state + self.state.load_fixed(self.stream.header.verdicts);
        first + self.count.get() * VerdictFields::BYTES
    }

    /// Makes that verdict last until a position, and counts it for the answer.
    fn extend(&self, until: Int<'a>, key: Int<'a>) -> Border<'a> {
        let Self { stream, state, .. } = *self;
        let header = stream.header;
        let border = Border::new(stream.clock, state, until);
        VerdictFields::store_end(self.verdict(), border.time, border.is_after_instant ^ 1);
        VerdictFields::store_value(self.verdict(), key::robustness(key), key::holds(key));

        let old = state.load(header.least);
        let mut least = old.min(stream.as_under_always(key));
        if stream.graph.outer.is_none() {
            least = state.load(header.reported).eq(0).choose(least, old);
        }
        state.store(header.least, least);
        state.store(header.reported, until);
        border
    }
}

fn first<'a>(moves: &[Var<'a, i64>]) -> Int<'a> {
    earliest(moves.iter().map(Var::get))
}

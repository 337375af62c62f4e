//! Turns the newly settled pieces of the subject into verdicts, and keeps the formula's answer.

use super::advance::Event;
use super::key;
use super::ring::{NEVER, Reader, all_settled};
use super::segments::read_segments;
use super::state::State;
use crate::engine::export::abi::{UpdateFields, VerdictFields};
use crate::engine::kernels::PIECE;
use crate::ir::{Int, Sense, Var};
use crate::logic::Quantifier;

/// Writes the verdicts into the state, and fills in the caller's update.
pub fn report<'a>(stream: &State, state: Int<'a>, update: Int<'a>, event: Event) {
    let code = state.code();
    let header = stream.header;
    let from = state.load_fixed(header.from);
    let to = state.load_fixed(header.to);
    let body = [stream.body.verdict].into_iter();
    let settled = all_settled(
        state,
        &body.chain(stream.body.robustness).collect::<Vec<_>>(),
    );

    // With no outer operator the answer is about time 0, and the verdicts are about every time.
    let stop = match stream.graph.outer {
        Some(_) => settled.min(to),
        None => settled,
    };

    let progress = Progress::load(stream, state);
    code.rarely(progress.position.get().le(from), || {
        progress.skip_to(from, settled);
    });

    // They stay in the state, so the caller needs no array of its own.
    let verdicts = state + state.load_fixed(header.verdicts);
    let next_verdict = code.var(verdicts);
    let count = code.var(code.int(0));
    code.while_(
        || progress.position.get().lt(stop),
        || {
            progress.next_verdict(stop, to).store(next_verdict.get());
            next_verdict.advance(VerdictFields::BYTES);
            count.advance(1);
        },
    );
    // No verdict follows the outer interval, and a ring that is checked must not fill meanwhile.
    if stream.graph.outer.is_some() && stream.overflow().is_some() {
        code.rarely(progress.position.get().ge(to), || {
            progress.pass_over(settled)
        });
    }
    progress.store();

    // One failure decides a `G`. So does the end of its interval, or an interval that is empty.
    let least = progress.least.get();
    let decided = match event {
        Event::Row(_) => least.lt(0) | settled.ge(to) | from.ge(NEVER),
        Event::End => least.eq(least),
    };
    let answer = progress.as_under_always(least);
    let fields = UpdateFields {
        verdicts,
        count: count.get(),
        robustness: key::robustness(answer),
        holds: key::holds(answer),
        decided,
    };
    fields.store(update);
}

/// How far verdicts have been given.
struct Progress<'s, 'a> {
    stream: &'s State<'s>,
    state: Int<'a>,
    position: Var<'a, i64>,
    /// That position on the caller's clock.
    time: Var<'a, f64>,
    /// The subject's piece just before it.
    piece: Var<'a, i64>,
    least: Var<'a, i64>,
}

impl<'s, 'a> Progress<'s, 'a> {
    fn load(stream: &'s State<'s>, state: Int<'a>) -> Self {
        let code = state.code();
        Self {
            stream,
            state,
            position: code.var(state.load(stream.header.reported)),
            time: code.var(state.load_float(stream.header.reported_time)),
            piece: code.var(state.load(stream.body.verdict.cursor)),
            least: code.var(state.load(stream.header.least)),
        }
    }

    fn store(&self) {
        let header = self.stream.header;
        self.state.store(header.reported, self.position.get());
        self.state.store(header.reported_time, self.time.get());
        self.state
            .store(self.stream.body.verdict.cursor, self.piece.get());
        self.state.store(header.least, self.least.get());
    }

    fn next_start(&self) -> Int<'a> {
        self.stream
            .body
            .verdict
            .next_start(self.state, self.piece.get())
    }

    /// `F p` is `not G not p`, so only a least key need be kept. This is its own inverse.
    fn as_under_always(&self, key: Int<'a>) -> Int<'a> {
        let is_eventually = self.stream.graph.quantifier() == Some(Quantifier::Exists);
        key::negated_if(key, is_eventually)
    }

    /// Passes over what is settled before the outer interval starts, so that the ring can reuse it.
    fn skip_to(&self, from: Int<'a>, settled: Int<'a>) {
        self.position.set(from);
        self.time.set(self.stream.clock.time(self.state, from >> 1));
        self.pass_over(from.min(settled));
    }

    /// Moves on to the last pieces that start before a position, up to which all is settled.
    fn pass_over(&self, position: Int<'a>) {
        self.state.code().while_(
            || self.next_start().lt(position),
            || self.piece.advance(PIECE),
        );

        if let Some(reader) = self.stream.body.robustness {
            let piece = self.state.code().var(self.state.load(reader.cursor));
            reader.move_to(self.state, &piece, position - 1);
            self.state.store(reader.cursor, piece.get());
        }
    }

    /// The verdict from the current position to the end of its piece, or to `stop`. Only positions
    /// before `to` count for the answer.
    fn next_verdict(&self, stop: Int<'a>, to: Int<'a>) -> VerdictFields<'a> {
        let stream = self.stream;
        let position = self.position.get();

        // The last call may have stopped in the middle of a piece.
        let is_in_next_piece = self.next_start().le(position);
        self.piece.advance(is_in_next_piece.bits() * PIECE);
        let mut key = stream.body.verdict.value(self.state, self.piece.get());
        let mut until = self.next_start().min(stop);

        if let Some(reader) = stream.body.robustness {
            // With no outer operator, time 0 has a verdict to itself.
            until = position.lt(to).choose(until.min(to), until);
            key = self.with_robustness(key, reader, [position, until]);
        }

        let verdict = VerdictFields {
            from: self.time.get(),
            to: stream.clock.time(self.state, until >> 1),
            robustness: key::robustness(key),
            holds: key::holds(key),
            // An odd position is a stretch: it starts after its tick, and what ends before it is closed.
            from_open: position & 1,
            to_open: (until & 1) ^ 1,
        };
        self.position.set(until);
        self.time.set(verdict.to);

        let least = self.least.get().min(self.as_under_always(key));
        self.least.set(match stream.graph.outer {
            Some(_) => least,
            None => position.lt(to).choose(least, self.least.get()),
        });
        verdict
    }

    /// The key of a verdict with the least robustness at some positions, or under an outer `F` the
    /// greatest.
    fn with_robustness(&self, verdict: Int<'a>, reader: Reader, range: [Int<'a>; 2]) -> Int<'a> {
        let code = verdict.code();
        let sense = match self.stream.graph.quantifier() {
            Some(Quantifier::Exists) => Sense::Max,
            Some(Quantifier::ForAll) | None => Sense::Min,
        };

        let best = code.var(code.float(sense.bottom()));
        read_segments(self.state, &[reader], range, |parts| {
            best.set(best.get().best(parts[0].best(sense), sense));
        });

        // The rounding of a crossing may have left it on the wrong side of zero.
        let key = key::at_least_zero(best.get());
        key::holds(verdict).choose(key.max(0), key.min(-1))
    }
}

//! Turns the newly settled pieces of the subject into verdicts, and keeps the formula's answer.

use super::ring::Reader;
use super::segments::read_segments;
use super::stage::{Body, Stages};
use crate::engine::export::abi::VerdictFields;
use crate::engine::kernels::PIECE;
use crate::engine::stream::answer::Outcome;
use crate::engine::stream::intake::Event;
use crate::engine::stream::key;
use crate::engine::stream::state::State;
use crate::ir::{Int, Sense, Var};
use crate::logic::Quantifier;

/// Writes the verdicts into the state, and fills in the caller's update.
pub fn report<'a>(stream: &State, stages: &Stages, state: Int<'a>, update: Int<'a>, event: Event) {
    let code = state.code();
    let header = stream.header;
    let from = state.load_fixed(header.from);
    let to = state.load_fixed(header.to);
    let settled = stages.settled(state);

    // With no outer operator the answer is about time 0, and the verdicts are about every time.
    let stop = match stream.graph.outer {
        Some(_) => settled.min(to),
        None => settled,
    };

    let progress = Progress::load(stream, stages.body, state);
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
            if let Some(failure) = stream.overflow() {
                failure.end_if(state, count.get().ge(state.load_fixed(stages.max_verdicts)));
            }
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

    let outcome = Outcome {
        count: count.get(),
        least: progress.least.get(),
        settled,
    };
    stream.fill_update(state, update, outcome, event);
}

/// How far verdicts have been given.
struct Progress<'s, 'a> {
    stream: &'s State<'s>,
    body: Body,
    state: Int<'a>,
    position: Var<'a, i64>,
    /// That position on the caller's clock.
    time: Var<'a, f64>,
    /// The subject's piece just before it.
    piece: Var<'a, i64>,
    least: Var<'a, i64>,
}

impl<'s, 'a> Progress<'s, 'a> {
    fn load(stream: &'s State<'s>, body: Body, state: Int<'a>) -> Self {
        let code = state.code();
        Self {
            stream,
            body,
            state,
            position: code.var(state.load(stream.header.reported)),
            time: code.var(state.load_float(stream.header.reported_time)),
            piece: code.var(state.load(body.verdict.cursor)),
            least: code.var(state.load(stream.header.least)),
        }
    }

    fn store(&self) {
        let header = self.stream.header;
        self.state.store(header.reported, self.position.get());
        self.state.store(header.reported_time, self.time.get());
        self.state.store(self.body.verdict.cursor, self.piece.get());
        self.state.store(header.least, self.least.get());
    }

    fn next_start(&self) -> Int<'a> {
        self.body.verdict.next_start(self.state, self.piece.get())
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

        if let Some(reader) = self.body.robustness {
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
        let mut key = self.body.verdict.value(self.state, self.piece.get());
        let mut until = self.next_start().min(stop);

        if let Some(reader) = self.body.robustness {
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

        let least = self.least.get().min(stream.as_under_always(key));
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

//! The C function `early`, which brings the sets up to date with the last `push` or `finish`.

use super::intervals::{FROM, TO};
use super::network::{ELAPSED, Feed, Finding, HEADER, Rule, SetId};
use super::report::report;
use super::rules::{Growers, Range};
use crate::engine::export::abi::{Status, refuse_null};
use crate::engine::kernels::PIECE;
use crate::engine::stream::cuts::Beyond;
use crate::engine::stream::key;
use crate::engine::stream::position::NEVER;
use crate::engine::stream::staged::{Reader, Stages};
use crate::engine::stream::state::{ENDED, Machinery, OPEN, State};
use crate::ir::{Code, Int, Operand};
use crate::logic::Direction;

pub fn call<'a>(stream: &State, growers: &Growers, code: &'a Code) -> Int<'a> {
    let state = code.parameter(0).named("state");
    let result = code.parameter(1).named("result");
    let header = stream.header;
    refuse_null(code, [state, result]);

    let has_ended = state.load(header.phase).eq(ENDED);
    code.return_unless(
        has_ended | state.load(header.phase).eq(OPEN),
        Status::NotOpen,
    );
    code.return_if(state.load(header.early).eq(0), Status::TooSmall);
    let base = state + state.load(header.early);

    // An atom's pieces last only until the next sample.
    let calls = state.load(header.pushed) + has_ended.bits();
    code.return_if(calls.gt(base.load(HEADER.calls) + 1), Status::Skipped);
    base.store(HEADER.calls, calls);

    let update = Update {
        stream,
        growers,
        state,
        base,
        elapsed: [base.load(HEADER.end), state.load(header.end)],
    };
    code.rarely(update.elapsed[0].eq(0), || update.begin());
    update.take_news();
    code.rarely(has_ended, || update.end());

    report(stream, growers.network, state, result, has_ended);
    update.move_floor();
    Status::Ok.int(code)
}

struct Update<'u, 'a> {
    stream: &'u State<'u>,
    growers: &'u Growers<'u>,
    state: Int<'a>,
    /// The address of the part for early verdicts.
    base: Int<'a>,
    /// The positions since the last call.
    elapsed: Range<'a>,
}

impl<'a> Update<'_, 'a> {
    fn grow(&self, id: SetId, range: Range<'a>) {
        self.growers.grow(self.base, id, range);
    }

    /// Each erosion whose window looks one way, with its sight.
    fn erosions(&self, direction: Direction) -> impl Iterator<Item = (SetId, usize)> {
        let sets = self.growers.network.sets.iter().enumerate();
        sets.filter_map(move |(id, set)| match set.rule {
            Rule::Erosion(_, sight) if self.growers.direction(sight) == direction => {
                Some((id, sight))
            }
            _ => None,
        })
    }

    fn begin(&self) {
        let Self { state, base, .. } = *self;
        let header = self.stream.header;
        let zero = state.code().int(0);

        // With no outer operator, the verdicts are about every time.
        base.store(HEADER.from, state.load(header.from));
        base.store(
            HEADER.to,
            match self.stream.graph.outer {
                Some(_) => state.load(header.to),
                None => state.code().int(NEVER),
            },
        );

        // A window on the past sees nothing until it meets time 0.
        for (id, sight) in self.erosions(Direction::Past) {
            self.grow(id, [zero, self.growers.view(base, sight).seen_from(zero)]);
        }
    }

    fn take_news(&self) {
        if self.growers.network.can_grow(ELAPSED) {
            self.grow(ELAPSED, self.elapsed);
        }

        // An empty window sees nothing from anywhere. Its view alone moves a piece to later positions.
        for (id, sight) in self.erosions(Direction::Future) {
            let is_empty = self.growers.view(self.base, sight).start_offset.gt(0);
            self.base
                .code()
                .rarely(is_empty, || self.grow(id, self.elapsed));
        }

        for feed in &self.growers.network.feeds {
            match &self.stream.machinery {
                Machinery::Staged(stages) => self.read_ring(feed, stages),
                Machinery::Fused(circuit) => {
                    self.read_row(feed, self.state.load(circuit.atoms[feed.atom].latest))
                }
            }
        }
    }

    fn read_ring(&self, feed: &Feed, stages: &Stages) {
        let Self { state, base, .. } = *self;
        let code = state.code();
        let source = stages.of_atom(feed.atom);
        let reader = Reader {
            source,
            ring: stages.list[source].ring,
            is_negated: false,
            cursor: feed.cursor,
        };

        let settled = state.load(reader.ring.settled);
        code.while_(
            || base.load(feed.known).lt(settled),
            || {
                let from = base.load(feed.known);
                let piece = base.load(feed.cursor);
                let piece = piece + reader.next_start(state, piece).le(from).bits() * PIECE;
                let to = reader.next_start(state, piece).min(settled);

                base.store(feed.cursor, piece);
                base.store(feed.known, to);
                self.add_piece(feed, reader.value(state, piece), [from, to]);
            },
        );
    }

    /// The row before lasts up to the instant of the latest, which has `key`.
    fn read_row(&self, feed: &Feed, key: Int<'a>) {
        let code = key.code();
        let [from, to] = self.elapsed;
        let old_key = self.base.load(feed.cursor);
        self.base.store(feed.cursor, key);

        let start = code.var(from);
        code.when((key ^ old_key).lt(0), || {
            self.add_piece(feed, old_key, [from, to - 1]);
            start.set(to - 1);
        });
        self.add_piece(feed, key, [start.get(), to]);
    }

    fn add_piece(&self, feed: &Feed, key: Int<'a>, range: Range<'a>) {
        key.code().either(
            key::holds(key),
            || self.grow(feed.truths.holds, range),
            || self.grow(feed.truths.fails, range),
        );
    }

    /// Settles what has been waiting for later samples. By each set's turn, those that it reads are
    /// complete.
    fn end(&self) {
        let end = self.elapsed[1];
        for (id, set) in self.growers.network.sets.iter().enumerate() {
            match set.rule {
                Rule::Dilation(_, sight)
                    if self.finds_after_end(sight) == Some(Beyond::Witness) =>
                {
                    let view = self.growers.view(self.base, sight);
                    self.grow(id, [view.seen_from(end), end]);
                }
                Rule::Erosion(of, sight)
                    if self.finds_after_end(sight) == Some(Beyond::Nothing) =>
                {
                    let view = self.growers.view(self.base, sight);
                    self.grow(id, [view.seen_until(self.start_of_tail(of)), end]);
                }
                Rule::Spread(spread)
                    if spread.direction == Direction::Future
                        && spread.finding == Finding::Refutation =>
                {
                    self.grow(id, [self.start_of_tail(spread.path), end]);
                }
                _ => {}
            }
        }
    }

    /// `None` for a window on the past, which never looks there.
    fn finds_after_end(&self, sight: usize) -> Option<Beyond> {
        let sight = &self.growers.network.sights[sight];
        (sight.reach.direction() == Direction::Future).then_some(sight.beyond)
    }

    /// The first position from which a set has all that follow.
    fn start_of_tail(&self, id: SetId) -> Int<'a> {
        let end = self.elapsed[1];
        let last = self.growers.network.list(self.base, id).last();
        last.load(TO).ge(end).choose(last.load(FROM), end)
    }

    /// The subject is known wherever its robustness is, so the sets may forget what only that needed.
    fn move_floor(&self) {
        let Self { state, base, .. } = *self;
        let end = self.elapsed[1];
        let settled = match &self.stream.machinery {
            Machinery::Staged(stages) => stages.settled(state),
            Machinery::Fused(circuit) => end - state.load(circuit.lag),
        };

        base.store(HEADER.end, end);
        base.store(HEADER.from, base.load(HEADER.from).max(settled));
        base.store(HEADER.floor, (settled - base.load(HEADER.back)).max(0));
    }
}

//! Brings each stage up to date with a new row, or with the end of the stream.

use super::capacity::KEPT_BYTES;
use super::ring::{Reader, Writer, all_settled, read};
use super::segments::read_segments;
use super::stage::{Applying, Computation, Following, Stage, Stages, Work};
use super::terms::{read_rows, settled_rows};
use crate::engine::export::sampled::{self, Cell, Reading, Sink, Site, Source};
use crate::engine::export::values::Values;
use crate::engine::operators::linear::{LinearWorkings, uncrossed};
use crate::engine::operators::{self, Boundary, Change, Order, View, Workings};
use crate::engine::plan::Shape;
use crate::engine::stream::cuts::Beyond;
use crate::engine::stream::inputs::Supply;
use crate::engine::stream::intake::{Event, Row};
use crate::engine::stream::state::State;
use crate::ir::{Float, Int};

pub fn advance<'a>(stream: &State, stages: &Stages, state: Int<'a>, event: Event<'_, 'a>) {
    let end = state.load(stream.header.end);
    for (index, stage) in stages.list.iter().enumerate() {
        let overflow = stream.overflow();
        let check = overflow.and_then(|failure| stages.room_check(state, index, failure));
        let settled = stage.ring.writing(state, check, |sink| {
            let turn = Turn {
                stream,
                state,
                event,
                end,
                readers: &stage.readers,
                sink,
            };
            turn.take(stage)
        });

        // The stream may end with any sample, so nothing is settled beyond the latest.
        let settled = match event {
            Event::Row(_) => settled.min(end),
            Event::End => end,
        };
        state.store(stage.ring.settled, settled);
    }
}

/// One stage's turn. Each method reads what is new, and gives how far its signal is settled.
struct Turn<'t, 'a> {
    stream: &'t State<'t>,
    state: Int<'a>,
    event: Event<'t, 'a>,
    /// The position after the latest row's instant.
    end: Int<'a>,
    readers: &'t [Reader],
    sink: &'t Writer<'a>,
}

impl<'a> Turn<'_, 'a> {
    fn take(&self, stage: &Stage) -> Int<'a> {
        let state = self.state;
        match &stage.work {
            Work::Read(source, max_gap) => self.read_cells(source, *max_gap),
            Work::Follow(following) => self.follow(following),
            Work::Compute(computation) if computation.lines.is_empty() => self.compute(computation),
            Work::Compute(computation) => self.compute_lines(computation),

            Work::Constant(_) => self.end,
            Work::Apply(applying) => match applying.known {
                Some(known) => self.apply_to_lines(applying, known),
                None => self.apply(applying),
            },
            Work::Since(_, fields) => fields.advance(state, self.readers, self.sink),
            Work::LookAhead(_, fields) => {
                let answerable = fields.take_in(state, self.readers, self.stream.overflow());
                let settled = self.or_all(answerable);
                fields.answer(state, self.sink, state.load(stage.ring.settled), settled);
                settled
            }
            Work::SlopingUntil(_, fields) => {
                let failure = self.stream.overflow().expect("what slopes is checked");
                let settled = self.or_all(fields.take_in(state, self.readers, failure));
                fields.answer(state, self.sink, state.load(stage.ring.settled), settled);
                settled
            }
        }
    }

    /// Once the stream has ended, there is no more of the future to wait for.
    fn or_all(&self, answerable: Int<'a>) -> Int<'a> {
        match self.event {
            Event::Row(_) => answerable,
            Event::End => self.end,
        }
    }

    /// For a stage that changes only with the rows.
    fn with_row(&self, write: impl FnOnce(&Row<'a>)) -> Int<'a> {
        if let Event::Row(row) = self.event {
            write(row);
        }
        self.end
    }

    fn read_cells(&self, source: &Source, max_gap: Option<i32>) -> Int<'a> {
        let Self { state, sink, .. } = *self;
        let code = state.code();
        let Event::Row(row) = self.event else {
            self.close_source(source);
            return self.end;
        };

        let mut cell = row.cell(source);
        if let Source::Constant(term) = source {
            let arguments = self.stream.arguments.values(state);
            let value = Values::without_inputs(code, &arguments).of(term);
            cell = Cell { value, ..cell };
        }
        let max_gap = max_gap.map_or(code.int(0), |field| state.load_fixed(field));
        cell.write(source, max_gap, self.stream.clock.tick_length(state), sink);

        match source {
            // A signal that starts in time has no row until its first sample.
            Source::Samples(_) => {
                let settled = settled_rows(sink, self.end);
                sink.is_empty().choose(code.int(0), settled)
            }
            _ => self.end,
        }
    }

    /// A line is flat after its last sample.
    fn close_source(&self, source: &Source) {
        if matches!(source, Source::Samples(_)) && self.sink.shape() == Shape::Linear {
            self.sink.end_at(self.end >> 1);
        }
    }

    fn follow(&self, following: &Following) -> Int<'a> {
        let state = self.state;
        let follower = &following.follower;
        let site = Site {
            base: state,
            arguments: &self.stream.arguments.values(state),
            length: match following.length {
                Some(length) => state.load_fixed(length.field),
                None => state.code().int(0),
            },
            tick_length: self.stream.clock.tick_length(state),
            kept: &|row| {
                let kept = following.kept.expect("only a mean keeps its rows");
                kept.at(state, row * KEPT_BYTES)
            },
            sink: self.sink,
        };

        let settled = read_rows(state, self.readers, None, |row| follower.push(site, row));
        if let Event::End = self.event {
            follower.finish(site, self.end >> 1);
            return self.end;
        }
        settled_rows(self.sink, follower.settle(site, settled))
    }

    fn compute(&self, computation: &Computation) -> Int<'a> {
        match &computation.atom.operands.from {
            Supply::Cells(sources) => self.with_row(|row| {
                let values: Vec<Float> = sources.iter().map(|it| row.value(it)).collect();
                self.write_condition(computation, self.end - 1, &values);
            }),
            Supply::Rings(_) => read(self.state, self.readers, |start, bits| {
                let values: Vec<Float> = bits.iter().map(|bits| bits.bits_as_float()).collect();
                self.write_condition(computation, start, &values);
            }),
        }
    }

    fn write_condition(&self, computation: &Computation, start: Int<'a>, operands: &[Float<'a>]) {
        let key = self
            .stream
            .condition_key(self.state, computation.atom, start, operands);
        operators::Sink::write(self.sink, start, key);
    }

    fn compute_lines(&self, computation: &Computation) -> Int<'a> {
        let Self {
            stream,
            state,
            sink,
            ..
        } = *self;

        if let Supply::Cells(sources) = &computation.atom.operands.from {
            return self.with_row(|row| {
                let row = self.readings(computation, sources, row);
                stream.compute_lines(state, computation, sink, &row);
            });
        }

        // Row 0 is every operand's own, so the frontier cannot come before it.
        let (_, previous) = computation.lines[0];
        let latest: &dyn Fn() -> Int<'a> = &|| previous.get(state).tick;
        let frontier = computation.follows_frontier.then_some(latest);
        let settled = read_rows(state, self.readers, frontier, |row| {
            stream.compute_lines(state, computation, sink, row);
        });
        settled.min(latest() * 2 + 1)
    }

    /// A line approaches each of its samples, and a held signal the one before.
    fn readings(
        &self,
        computation: &Computation,
        sources: &[Source],
        row: &Row<'a>,
    ) -> sampled::Row<'a> {
        let mut operands = Vec::new();
        for (place, source) in sources.iter().enumerate() {
            let value = row.value(source);
            let mut before = value;
            if self.stream.graph.pipeline.shape_of(source) == Shape::Held {
                let last = computation.lasts.field(place);
                before = self.state.load_float(last);
                self.state.store(last, value);
            }

            operands.push(Reading {
                before,
                value,
                is_own: row.full.is_sample,
            });
        }
        sampled::Row {
            tick: row.full.now,
            operands,
        }
    }

    fn apply(&self, applying: &Applying) -> Int<'a> {
        let state = self.state;
        let operator = applying.operator;

        // It is read once and written back once, however many changes there are.
        let mut memory = Vec::new();
        for field in &applying.memory {
            memory.push(state.code().var(state.load(*field)));
        }
        let workings = Workings {
            sink: self.sink,
            memory: &memory,
            view: applying.view(state),
        };

        let settled = read(state, self.readers, |start, values| {
            let change = Change {
                start,
                boundary: Boundary::before(start),
                values,
            };
            operator.advance(&workings, &change);
        });
        if let Event::End = self.event {
            match applying.beyond {
                Beyond::Nothing => operator.finish(&workings, self.end),
                Beyond::Witness => operator.finish_with_witness(&workings, self.end),
            }
        }
        for (field, value) in applying.memory.iter().zip(&memory) {
            state.store(*field, value.get());
        }

        settled_through(workings.view, settled)
    }

    /// `known` is the field that holds how far it has read.
    fn apply_to_lines(&self, applying: &Applying, known: i32) -> Int<'a> {
        let state = self.state;
        let operator = applying.operator;

        let mut memory = Vec::new();
        for field in &applying.memory {
            memory.push(state.code().var(state.load_float(*field)));
        }
        let workings = LinearWorkings {
            sink: self.sink,
            memory: &memory,
            view: applying.view(state),
        };

        let settled = all_settled(state, self.readers);
        read_segments(state, self.readers, [state.load(known), settled], |parts| {
            uncrossed(parts, Order::Forward, |span| {
                operator.advance_linear(&workings, span);
            });
        });
        state.store(known, settled);

        if let Event::End = self.event {
            match applying.beyond {
                Beyond::Nothing => operator.finish_linear(&workings),
                Beyond::Witness => operator.finish_linear_with_witness(&workings, self.end),
            }
        }
        for (field, value) in applying.memory.iter().zip(&memory) {
            state.store(*field, value.get());
        }
        settled_through(workings.view, settled)
    }
}

/// A change that is yet to come can alter only what sees it.
fn settled_through<'a>(view: Option<View<'a>>, settled: Int<'a>) -> Int<'a> {
    match view {
        Some(view) => view.seen_from(settled).max(0),
        None => settled,
    }
}

//! Runs an until, which walks back from the future, on a stream, which arrives from the past.
//!
//! A step of an until is made of min and max alone. So all that a row does to the carry is to clamp it
//! between what the step makes of the bottom and of the top, and clamps compose. The rows between a
//! time and the latest that is known are a queue, and two stacks give their composition in constant
//! time on average.
//!
//! ```text
//! p          3         1         4
//! q          0        -5         2
//! clamp      0..3     -5..1      2..4
//! composed   1..1      1..1      2..4      with all to its right
//! ```

use super::ring::{Reader, Region, RoomCheck, Writer, read};
use crate::engine::export::layout::{Layout, record};
use crate::engine::operators::{Boundary, Level, Sink, UntilStep};
use crate::engine::stream::failure::Failure;
use crate::engine::stream::key::{BOTTOM, TOP};
use crate::engine::stream::position::NEVER;
use crate::ir::{Code, Int, Sense, WORD};

/// The fields that hold a `Clamp`.
#[derive(Clone, Copy)]
struct ClampFields {
    floor: i32,
    ceiling: i32,
}

impl ClampFields {
    const fn new(layout: &mut Layout) -> Self {
        Self {
            floor: layout.take(1),
            ceiling: layout.take(1),
        }
    }
}

/// What some rows do to the carry that follows them: `max(floor, min(ceiling, carry))`.
#[derive(Clone, Copy)]
struct Clamp<'a> {
    floor: Int<'a>,
    ceiling: Int<'a>,
}

impl<'a> Clamp<'a> {
    fn identity(code: &'a Code) -> Self {
        Self {
            floor: code.int(BOTTOM),
            ceiling: code.int(TOP),
        }
    }

    /// That of one row, as the row before it sees it.
    fn of_row(sense: Sense, boundary: Boundary<'a>, sides: [Int<'a>; 2]) -> Self {
        let [floor, ceiling] = [BOTTOM, TOP].map(|carry| {
            let step = UntilStep::new(sense, sides, sides[0].code().int(carry));
            boundary.choose(|| step.value, || step.through)
        });
        Self { floor, ceiling }
    }

    fn apply(self, carry: Int<'a>) -> Int<'a> {
        self.floor.max(self.ceiling.min(carry))
    }

    /// These rows followed by some later ones.
    fn then(self, later: Self) -> Self {
        Self {
            floor: self.apply(later.floor),
            ceiling: self.ceiling.min(later.ceiling),
        }
    }

    fn load(base: Int<'a>, fields: ClampFields) -> Self {
        Self {
            floor: base.load(fields.floor),
            ceiling: base.load(fields.ceiling),
        }
    }

    fn store(self, base: Int<'a>, fields: ClampFields) {
        base.store(fields.floor, self.floor);
        base.store(fields.ceiling, self.ceiling);
    }
}

/// The fields of one change of the two sides.
struct Row {
    start: i32,
    sides: [i32; 2],
    own: ClampFields,
    /// That of the later rows up to `Queue::split`.
    front: ClampFields,
}

const ROW: Row = {
    let layout = &mut Layout(0);
    Row {
        start: layout.take(1),
        sides: [layout.take(1), layout.take(1)],
        own: ClampFields::new(layout),
        front: ClampFields::new(layout),
    }
};

/// The size of a row, rounded up to a power of two.
pub const ROW_BYTES: i64 = 8 * WORD as i64;

record!(
    /// The interval, which `init` fills in.
    Ends {
        /// 1 if the near end is open, and else 0.
        is_open,
        /// The positions to each end.
        near,
        far,
    }
);

impl Ends {
    /// The first position whose near end, looking ahead, has reached another.
    pub fn seen_from<'a>(self, state: Int<'a>, position: Int<'a>) -> Int<'a> {
        // With an open end, an instant takes the value of the stretch after it.
        (position & (state.load_fixed(self.is_open) ^ -1)) - state.load_fixed(self.near)
    }

    pub fn value_at_near_end<'a>(self, state: Int<'a>, step: &UntilStep<'a, i64>) -> Int<'a> {
        // An open end meets the piece in a stretch, whatever the position.
        let is_open = state.load_fixed(self.is_open).ne(0);
        is_open.choose(step.through, step.value)
    }
}

record!(
    /// The rows that are not yet settled are `head..=tail`, counted in bytes. Those up to `split` are
    /// the front stack.
    Queue { head, split, tail }
);

/// The fields of a `plan::Trailing` that looks ahead.
#[derive(Clone, Copy)]
pub struct LookAheadState {
    pub sense: Sense,
    pub ends: Ends,
    pub rows: Region,
    queue: Queue,
    /// The clamp of all the rows after `split`.
    back: ClampFields,
}

impl LookAheadState {
    pub fn new(layout: &mut Layout, sense: Sense) -> Self {
        Self {
            sense,
            ends: Ends::new(layout),
            rows: Region::new(layout),
            queue: Queue::new(layout),
            back: ClampFields::new(layout),
        }
    }

    pub fn start(self, state: Int) {
        let code = state.code();
        // The head starts past the tail, since the queue is empty.
        state.store(self.queue.head, code.int(ROW_BYTES));
        Clamp::identity(code).store(state, self.back);
    }

    /// Queues what is new, and gives the position up to which enough of the future is known.
    pub fn take_in<'a>(
        self,
        state: Int<'a>,
        readers: &[Reader],
        failure: Option<Failure>,
    ) -> Int<'a> {
        let check = failure.map(|failure| self.room_check(state, failure));
        let known = read(state, readers, |start, keys| {
            // An earlier row meets this one at its start.
            let boundary = Boundary::after(start);
            self.enqueue(state, check, start, boundary, [keys[0], keys[1]]);
        });
        (known - state.load_fixed(self.ends.far)).max(0)
    }

    pub fn room_check(self, state: Int, failure: Failure) -> RoomCheck {
        RoomCheck {
            oldest: self.head(state),
            failure,
        }
    }

    pub fn enqueue<'a>(
        self,
        state: Int<'a>,
        check: Option<RoomCheck<'a>>,
        start: Int<'a>,
        boundary: Boundary<'a>,
        sides: [Int<'a>; 2],
    ) {
        let tail = self.tail(state) + ROW_BYTES;
        if let Some(check) = check {
            check.before_writing(state, self.rows, tail);
        }
        state.store(self.queue.tail, tail);

        let row = self.rows.at(state, tail);
        let own = Clamp::of_row(self.sense, boundary, sides);
        row.store(ROW.start, start);
        row.store(ROW.sides[0], sides[0]);
        row.store(ROW.sides[1], sides[1]);
        own.store(row, ROW.own);

        let back = Clamp::load(state, self.back).then(own);
        back.store(state, self.back);
    }

    pub fn head(self, state: Int) -> Int {
        state.load(self.queue.head)
    }

    pub fn set_head<'a>(self, state: Int<'a>, head: Int<'a>) {
        state.store(self.queue.head, head);
    }

    pub fn tail(self, state: Int) -> Int {
        state.load(self.queue.tail)
    }

    /// The start and the sides that a row was queued with.
    pub fn row<'a>(self, state: Int<'a>, row: Int<'a>) -> (Int<'a>, [Int<'a>; 2]) {
        let row = self.rows.at(state, row);
        (row.load(ROW.start), ROW.sides.map(|side| row.load(side)))
    }

    /// Writes the pieces of the positions `from..to`.
    pub fn answer<'a>(self, state: Int<'a>, sink: &Writer<'a>, from: Int<'a>, to: Int<'a>) {
        let code = state.code();
        let tail = self.tail(state);
        let head = code.var(self.head(state));
        let position = code.var(from);

        code.while_(
            || position.get().lt(to),
            || {
                code.while_(
                    || self.seen_until(state, head.get(), tail).le(position.get()),
                    || head.advance(ROW_BYTES),
                );
                self.bring_to_front(state, head.get(), tail);

                sink.write(position.get(), self.value(state, head.get()));
                position.set(self.seen_until(state, head.get(), tail));
            },
        );
        self.set_head(state, head.get());
    }

    /// The first position whose near end lies past a row.
    fn seen_until<'a>(self, state: Int<'a>, row: Int<'a>, tail: Int<'a>) -> Int<'a> {
        let next = self.rows.at(state, (row + ROW_BYTES).min(tail));
        let moved = self.ends.seen_from(state, next.load(ROW.start));
        row.lt(tail).choose(moved, state.code().int(NEVER))
    }

    pub fn bring_to_front<'a>(self, state: Int<'a>, head: Int<'a>, tail: Int<'a>) {
        // Each row is turned over once, which keeps the cost constant on average.
        state
            .code()
            .when(head.gt(state.load(self.queue.split)), || {
                self.turn_over(state, head, tail);
            });
    }

    /// Makes all the rows from `head` on the front stack.
    fn turn_over<'a>(self, state: Int<'a>, head: Int<'a>, tail: Int<'a>) {
        let code = state.code();
        Clamp::identity(code).store(self.rows.at(state, tail), ROW.front);

        let row = code.var(tail);
        code.while_(
            || row.get().gt(head),
            || {
                let later = self.rows.at(state, row.get());
                row.advance(-ROW_BYTES);
                let front = Clamp::load(later, ROW.own).then(Clamp::load(later, ROW.front));
                front.store(self.rows.at(state, row.get()), ROW.front);
            },
        );

        state.store(self.queue.split, tail);
        Clamp::identity(code).store(state, self.back);
    }

    /// What the rows after one of the front stack come to. What is not known yet has no witness.
    pub fn carry<'a>(self, state: Int<'a>, row: Int<'a>) -> Int<'a> {
        let beyond = i64::bottom(state.code(), self.sense);
        let after_front = Clamp::load(state, self.back).apply(beyond);
        Clamp::load(self.rows.at(state, row), ROW.front).apply(after_front)
    }

    /// The until at a row of the front stack.
    fn value<'a>(self, state: Int<'a>, row: Int<'a>) -> Int<'a> {
        let (_, sides) = self.row(state, row);
        let step = UntilStep::new(self.sense, sides, self.carry(state, row));
        self.ends.value_at_near_end(state, &step)
    }
}

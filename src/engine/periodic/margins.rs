//! The robustness: a ring of floats beside each register, filled in once a cell is sure to be settled.
//!
//! A run of cells is summed up by its best witness and the worst of its path, and the summaries of two
//! runs give that of both. So a window is a queue made of two stacks. Its *front*, up to the age
//! `split`, has the summary from each cell to there. Its *back* is one summary of the cells since.
//!
//! ```text
//! cells     3  1  4  1 | 2  5         the best of the window is max(4, 5)
//! front     4  4  4  1 |
//! back                 |    5
//! ```
//!
//! When the front runs out it is made anew from the whole window, so a cell costs a constant time on
//! average.

use super::bits::{State, cells_from, is_instant};
use super::cells::FOREVER;
use super::circuit::{Gate, Search};
use super::state::{Queue, Register, Ring};
use crate::ir::{Code, Float, Int, Sense, Var};
use crate::logic::Direction;

impl<'a> State<'_, 'a> {
    fn slot(self, ring: Ring, age: Int<'a>) -> Int<'a> {
        let index = self.get(ring.head) + age;
        let index = index.lt(ring.length).choose(index, index - ring.length);
        self.address + i64::from(ring.offset) + index * i64::from(self.monitor.real_bytes())
    }

    /// Makes each cell of a ring a period older.
    pub fn turn(self, ring: Ring) {
        let head = self.get(ring.head) - self.monitor.period;
        self.set(ring.head, head.lt(0).choose(head + ring.length, head));
    }

    /// As `add_sample`.
    pub fn add_margin(self, ring: Ring, margin: Float<'a>) {
        let code = self.code;
        let last = self.slot(ring, code.int(0)).load_float(0).named("last");
        self.turn(ring);

        code.each(code.int(1), code.int(self.monitor.period), |age| {
            self.slot(ring, age).store(0, last);
        });
        self.slot(ring, code.int(0)).store(0, margin);
    }

    pub fn margin(self, gate: &Gate, age: Int<'a>) -> Float<'a> {
        let (sides, sense) = match gate {
            Gate::True => return self.code.float(f64::INFINITY),
            Gate::Stored(register) => {
                let ring = self.monitor.registers[*register].margins;
                let ring = ring.expect("a monitor with a robustness has rings");
                return self.slot(ring, age).load_float(0);
            }
            Gate::Not(operand) => return self.margin(operand, age).negated(),
            Gate::And(sides) => (sides, Sense::Min),
            Gate::Or(sides) => (sides, Sense::Max),
        };
        let left = self.margin(&sides[0], age);
        left.best(self.margin(&sides[1], age), sense)
    }

    /// Visits, from old to new, the ages that have just reached a delay, or at the end all the rest.
    pub fn each_final_age(self, delay: i64, fresh: Int<'a>, visit: impl FnOnce(Int<'a>)) {
        let code = self.code;
        let youngest = fresh.eq(0).choose(code.int(0), code.int(delay));
        let age = code.var((fresh + delay).min(self.count()) - 1).named("age");

        code.while_(
            || age.get().ge(youngest),
            || {
                visit(age.get());
                age.advance(-1);
            },
        );
    }
}

/// Of a run of cells.
#[derive(Clone, Copy)]
struct Summary<'a> {
    best: Float<'a>,
    /// `None` if the search has no path.
    path: Option<Float<'a>>,
}

impl<'a> Summary<'a> {
    fn empty(code: &'a Code, search: &Search) -> Self {
        Self {
            best: code.float(f64::NEG_INFINITY),
            path: search.path.as_ref().map(|_| code.float(f64::INFINITY)),
        }
    }

    fn of_cell(state: State<'_, 'a>, search: &Search, age: Int<'a>) -> Self {
        let witness = state.margin(&search.witness, age);
        let path = search.path.as_ref().map(|path| state.margin(path, age));
        let best = path.map_or(witness, |path| {
            is_instant(age).choose(witness, witness.best(path, Sense::Min))
        });
        Self { best, path }
    }

    fn load(addresses: &[Int<'a>]) -> Self {
        Self {
            best: addresses[0].load_float(0),
            path: addresses.get(1).map(|address| address.load_float(0)),
        }
    }

    fn store(self, addresses: &[Int<'a>]) {
        let values = [self.best].into_iter().chain(self.path);
        for (address, value) in addresses.iter().zip(values) {
            address.store(0, value);
        }
    }

    /// Of this run and the one that follows it in time.
    fn then(self, newer: Self, direction: Direction) -> Self {
        let (nearer, farther) = match direction {
            Direction::Future => (self, newer),
            Direction::Past => (newer, self),
        };
        let beyond = nearer
            .path
            .map_or(farther.best, |path| farther.best.best(path, Sense::Min));
        let paths = nearer.path.zip(farther.path);

        Self {
            best: nearer.best.best(beyond, Sense::Max),
            path: paths.map(|(first, second)| first.best(second, Sense::Min)),
        }
    }
}

/// The queue of a search, in one function.
struct Window<'m, 'a> {
    state: State<'m, 'a>,
    search: &'m Search,
    queue: &'m Queue,
    /// The ages of the newest cell that has come in, and of the newest in the front.
    read: Var<'a, i64>,
    split: Var<'a, i64>,
}

fn back<'a>(state: State<'_, 'a>, queue: &Queue) -> Vec<Int<'a>> {
    let offsets = queue.back.iter();
    offsets.map(|it| state.address + i64::from(*it)).collect()
}

pub fn start(state: State, queue: &Queue, search: &Search) {
    state.set(queue.split, state.code.int(FOREVER));
    Summary::empty(state.code, search).store(&back(state, queue));
}

/// As `verdicts::advance`.
pub fn advance<'a>(state: State<'_, 'a>, register: &Register, search: &Search, fresh: Int<'a>) {
    let (Some(output), Some(queue)) = (register.margins, &register.queue) else {
        return;
    };
    let code = state.code;
    let count = state.count();
    let read = (state.get(queue.read) + fresh).min(count);
    let split = (state.get(queue.split) + fresh).min(FOREVER);
    let window = Window {
        state,
        search,
        queue,
        read: code.var(read).named("read"),
        split: code.var(split).named("split"),
    };

    state.each_final_age(register.source.delay(), fresh, |age| {
        let near = cells_from(age, search.reach.near);
        let far = search.reach.far.map(|far| cells_from(age, far));
        let far = far.unwrap_or(code.int(FOREVER));
        let (oldest, newest) = match search.direction {
            Direction::Future => (age - near, (age - far).max(0)),
            Direction::Past => ((age + far).min(count - 1), age + near),
        };

        let margin = code.var(code.float(f64::NEG_INFINITY)).named("margin");
        code.when(oldest.named("oldest").ge(newest.named("newest")), || {
            margin.set(window.best(oldest, newest));
        });
        if search.holds_if_cut {
            code.when(age.lt(far), || margin.set(code.float(f64::INFINITY)));
        }
        state.slot(output, age).store(0, margin.get());
    });

    state.set(queue.read, window.read.get());
    state.set(queue.split, window.split.get());
}

impl<'a> Window<'_, 'a> {
    /// Moves the window on to the cells between two ages, and gives its robustness.
    fn best(&self, oldest: Int<'a>, newest: Int<'a>) -> Float<'a> {
        let Self { state, search, .. } = *self;
        let back = back(state, self.queue);
        state.code.while_(
            || self.read.get().gt(newest),
            || {
                self.read.advance(-1);
                let cell = Summary::of_cell(state, search, self.read.get());
                Summary::load(&back)
                    .then(cell, search.direction)
                    .store(&back);
            },
        );
        if self.queue.front.is_empty() {
            return Summary::load(&back).best;
        }

        state.code.when(oldest.lt(self.split.get()), || {
            self.renew_front(oldest, newest, &back);
        });
        let front = Summary::load(&self.front(oldest));
        front.then(Summary::load(&back), search.direction).best
    }

    fn front(&self, age: Int<'a>) -> Vec<Int<'a>> {
        let rings = self.queue.front.iter();
        rings.map(|ring| self.state.slot(*ring, age)).collect()
    }

    /// The back's place holds the running summary meanwhile, and is left empty.
    fn renew_front(&self, oldest: Int<'a>, newest: Int<'a>, back: &[Int<'a>]) {
        let Self { state, search, .. } = *self;
        let empty = Summary::empty(state.code, search);
        empty.store(back);

        state.code.each(newest, oldest + 1, |age| {
            let cell = Summary::of_cell(state, search, age);
            let onward = cell.then(Summary::load(back), search.direction);
            onward.store(back);
            onward.store(&self.front(age));
        });
        empty.store(back);
        self.split.set(newest);
    }
}

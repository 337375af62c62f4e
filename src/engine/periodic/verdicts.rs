//! Brings the rails of a search up to date.
//!
//! Each rail is a pass of two-valued logic over the operands' cells, from old to new, with one integer
//! as its memory. That is saved while the cells are settled ones. The pass then goes on through those
//! that are not, and the next call does that part again.

use super::bits::{State, cells_from, is_instant};
use super::cells::{Distance, FOREVER};
use super::circuit::Search;
use super::state::{INT, Register};
use crate::ir::{Bool, Int, Var};
use crate::logic::Direction;

pub fn start(state: State, register: &Register, search: &Search) {
    if search.direction == Direction::Past {
        for rail in 0..register.bits.rails as i32 {
            state.set(register.cursors + INT * rail, state.code.int(FOREVER));
        }
    }
}

/// `fresh` cells have been added since the last call. None means that the trace has ended.
pub fn advance<'a>(state: State<'_, 'a>, register: &Register, search: &Search, fresh: Int<'a>) {
    let code = state.code;
    let count = state.count();
    let rail = code.var(code.int(0)).named("rail");

    code.repeat(|| {
        let pass = Pass {
            state,
            search,
            fresh,
            count,
            rail: rail.get(),
            output: state.rail(register.bits, rail.get()).named("output"),
            saved: (state.address + i64::from(register.cursors) + rail.get() * i64::from(INT))
                .named("saved"),
        };
        match search.direction {
            Direction::Future => pass.look_ahead(),
            Direction::Past => pass.look_back(register.source.delay()),
        }

        rail.advance(1);
        rail.get().lt(register.bits.rails)
    });
}

struct Pass<'m, 'a> {
    state: State<'m, 'a>,
    search: &'m Search,
    fresh: Int<'a>,
    count: Int<'a>,
    rail: Int<'a>,
    /// The addresses of the rail that it writes, and of its memory.
    output: Int<'a>,
    saved: Int<'a>,
}

/// What a search finds in one cell.
struct Finding<'a> {
    is_witness: Bool<'a>,
    /// Whether the path fails there, so that no witness beyond counts.
    is_blocked: Option<Bool<'a>>,
}

impl<'a> Pass<'_, 'a> {
    fn read(&self, age: Int<'a>) -> Finding<'a> {
        let is_witness = self.state.holds(&self.search.witness, self.rail, age);
        let Some(path) = &self.search.path else {
            return Finding {
                is_witness: is_witness.named("is_witness"),
                is_blocked: None,
            };
        };

        let is_open = self.state.holds(path, self.rail, age).named("is_open");
        Finding {
            is_witness: (is_witness & (is_open | is_instant(age))).named("is_witness"),
            is_blocked: Some(is_open.negated()),
        }
    }

    /// Visits each age that was not settled at the last call, and saves the memory at those that are now.
    fn each_age(&self, delay: i64, memory: &Var<'a, i64>, visit: impl FnOnce(Int<'a>)) {
        let code = self.state.code;
        let age = code
            .var((self.fresh + delay).min(self.count) - 1)
            .named("age");
        self.saved.store_c_int(0, memory.get());

        code.while_(
            || age.get().ge(0),
            || {
                visit(age.get());
                code.when(age.get().ge(delay), || {
                    self.saved.store_c_int(0, memory.get());
                });
                age.advance(-1);
            },
        );
    }

    /// The memory is the oldest cell that waits. A witness, or a path that is blocked, decides all
    /// whose window has begun. Any other cell decides only those whose window it ends.
    fn look_ahead(&self) {
        let code = self.state.code;
        let reach = self.search.reach;
        let far = reach.far.expect("a stream's subject has bounds");
        let aged = self.saved.load_c_int(0) + self.fresh;
        let waiting = code.var(aged.min(self.count - 1)).named("waiting");

        self.each_age(self.search.operand_delay, &waiting, |age| {
            let found = self.read(age);
            let decides = found
                .is_blocked
                .map_or(found.is_witness, |is_blocked| found.is_witness | is_blocked);
            let decided = decides.choose(youngest_at(age, reach.near), youngest_at(age, far));

            code.when(decided.named("decided").le(waiting.get()), || {
                let ages = [decided, waiting.get() + 1];
                self.state.fill(self.output, ages, found.is_witness.bits());
                waiting.set(decided - 1);
            });
        });

        code.when(self.fresh.eq(0), || {
            let truth = code.int(self.search.holds_if_cut.into());
            let ages = [code.int(0), waiting.get() + 1];
            self.state.fill(self.output, ages, truth);
        });
    }

    /// The memory is the age of the latest witness with an open path, or `FOREVER` if there is none.
    fn look_back(&self, delay: i64) {
        let code = self.state.code;
        let reach = self.search.reach;
        // With no far end only its presence matters, and it must not age away.
        let aged = match reach.far {
            Some(_) => (self.saved.load_c_int(0) + self.fresh).min(FOREVER),
            None => self.saved.load_c_int(0),
        };
        let latest = code.var(aged).named("latest");

        self.each_age(delay, &latest, |age| {
            let near_end = (age + cells_from(age, reach.near)).named("near_end");
            // An open end moves two cells at a time. To read a cell again does no harm.
            if reach.near.least() < reach.near.greatest() {
                self.note_witness(near_end + 1, &latest);
            }
            self.note_witness(near_end, &latest);

            let holds = match reach.far {
                Some(far) => latest.get().le(age + cells_from(age, far)),
                None => latest.get().lt(FOREVER),
            };
            self.state.fill(self.output, [age, age + 1], holds.bits());
        });
    }

    fn note_witness(&self, age: Int<'a>, latest: &Var<'a, i64>) {
        let code = self.state.code;
        code.when(age.lt(self.count), || {
            let found = self.read(age);
            if let Some(is_blocked) = found.is_blocked {
                code.when(is_blocked, || latest.set(code.int(FOREVER)));
            }
            code.when(found.is_witness, || latest.set(age));
        });
    }
}

/// The youngest cell from which a distance ahead leads no further than the cell of some age.
fn youngest_at(age: Int, distance: Distance) -> Int {
    let least = age + distance.least();
    match distance.from_instant - distance.from_stretch {
        0 => least,
        1.. => least | 1,
        _ => (least + 1) & -2,
    }
}

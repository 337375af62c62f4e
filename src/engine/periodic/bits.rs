//! Shift registers in generated code.
//!
//! A word that is loaded has its bit 31 in any higher bits too, and so has a mask. The code thus does
//! the same whether its integers have 32 bits or 64.

use super::cells::Distance;
use super::circuit::Gate;
use super::state::{BITS, Bits, COUNT, INT, Monitor, STATE};
use crate::ir::{Bool, Code, FunctionId, Int, Module, Type};

/// The numbers of the rails.
pub const SURELY: i64 = 0;
pub const POSSIBLY: i64 = 1;

/// The functions that all the registers of a monitor share.
#[derive(Clone, Copy)]
pub struct Helpers {
    low_bits: FunctionId,
    fill: FunctionId,
    shift: FunctionId,
}

impl Helpers {
    /// `period` is in cells.
    pub fn define(module: &mut Module, period: i64) -> Self {
        let low_bits = module.add("low_bits", &[Type::Int], Type::Int, |code| {
            let count = code.parameter(0).named("count");
            let some = (code.int(1) << count.max(0)) - 1;
            count.lt(BITS).choose(some, code.int(-1))
        });

        Self {
            low_bits,
            fill: module.add("fill", &[Type::Int; 4], Type::Int, |code| {
                fill(code, low_bits)
            }),
            shift: module.add("shift", &[Type::Int; 3], Type::Int, |code| {
                shift(code, period)
            }),
        }
    }
}

fn fill(code: &Code, low_bits: FunctionId) -> Int<'_> {
    let rail = code.parameter(0).named("rail");
    let from = code.parameter(1).named("from");
    let to = code.parameter(2).named("to");
    let truth = code.parameter(3).named("truth");

    code.each(word_of(from), word_of(to + (BITS - 1)), |index| {
        let first = (index * BITS).named("first");
        let mask = code.call(low_bits, &[to - first]) ^ code.call(low_bits, &[from - first]);
        let mask = mask.named("mask");

        let address = word_at(rail, index).named("address");
        let old = address.load_c_int(0).named("old");
        address.store_c_int(0, truth.ne(0).choose(old | mask, old & (mask ^ -1)));
    });
    code.int(0)
}

/// Makes each cell of a rail a period older. The new cells all get one truth.
fn shift(code: &Code, period: i64) -> Int<'_> {
    let rail = code.parameter(0).named("rail");
    let index = code.var(code.parameter(1).named("words")).named("i");
    let entering = code.int(0) - code.parameter(2).named("truth");

    let places = period % BITS;
    code.repeat(|| {
        index.advance(-1);
        let [high, low] = [0, 1].map(|back| {
            let source = index.get() - (period / BITS + back);
            let word = word_at(rail, source.max(0)).load_c_int(0);
            source.lt(0).choose(entering, word)
        });

        let carried = (low.named("low") >> ((BITS - places) % BITS)) & ((1 << places) - 1);
        word_at(rail, index.get()).store_c_int(0, (high.named("high") << places) | carried);
        index.get().gt(0)
    });
    code.int(0)
}

fn word_of(age: Int) -> Int {
    age >> i64::from(BITS.ilog2())
}

fn word_at<'a>(rail: Int<'a>, index: Int<'a>) -> Int<'a> {
    rail + index * i64::from(INT)
}

pub fn is_instant(age: Int) -> Bool {
    (age & 1).eq(0)
}

/// The distance as it is from the cell of some age.
pub fn cells_from(age: Int, distance: Distance) -> Int {
    let code = age.code();
    if distance.from_instant == distance.from_stretch {
        return code.int(distance.from_instant);
    }
    is_instant(age).choose(
        code.int(distance.from_instant),
        code.int(distance.from_stretch),
    )
}

/// The state of a monitor, in one of its functions.
#[derive(Clone, Copy)]
pub struct State<'m, 'a> {
    pub monitor: &'m Monitor,
    pub code: &'a Code,
    pub address: Int<'a>,
    helpers: Helpers,
}

impl<'m, 'a> State<'m, 'a> {
    /// Every function takes the state first.
    pub fn new(monitor: &'m Monitor, helpers: Helpers, code: &'a Code) -> Self {
        Self {
            monitor,
            code,
            address: code.parameter(0).named("state").pointing_to(&STATE),
            helpers,
        }
    }

    pub fn get(self, field: i32) -> Int<'a> {
        self.address.load_c_int(field)
    }

    pub fn set(self, field: i32, value: Int<'a>) {
        self.address.store_c_int(field, value);
    }

    pub fn count(self) -> Int<'a> {
        self.get(COUNT).named("count")
    }

    /// The address of a rail. A register that is always settled has one for both.
    pub fn rail(self, bits: Bits, rail: Int<'a>) -> Int<'a> {
        let first = self.address + i64::from(bits.offset);
        match bits.rails {
            1 => first,
            _ => first + rail * (bits.words * i64::from(INT)),
        }
    }

    pub fn stored_word(self, bits: Bits, rail: Int<'a>, index: Int<'a>) -> Int<'a> {
        word_at(self.rail(bits, rail), index).load_c_int(0)
    }

    /// 32 cells of one rail of a gate.
    pub fn word(self, gate: &Gate, rail: Int<'a>, index: Int<'a>) -> Int<'a> {
        match gate {
            Gate::True => self.code.int(-1),
            Gate::Stored(register) => {
                self.stored_word(self.monitor.registers[*register].bits, rail, index)
            }
            Gate::Not(operand) => self.word(operand, rail ^ 1, index) ^ -1,
            Gate::And(sides) => {
                self.word(&sides[0], rail, index) & self.word(&sides[1], rail, index)
            }
            Gate::Or(sides) => {
                self.word(&sides[0], rail, index) | self.word(&sides[1], rail, index)
            }
        }
    }

    pub fn holds(self, gate: &Gate, rail: Int<'a>, age: Int<'a>) -> Bool<'a> {
        let word = self.word(gate, rail, word_of(age));
        ((word >> (age & (BITS - 1))) & 1).ne(0)
    }

    /// The mask of the cells in a word that are younger than some age.
    pub fn younger_than(self, age: Int<'a>, index: Int<'a>) -> Int<'a> {
        self.code.call(self.helpers.low_bits, &[age - index * BITS])
    }

    /// Gives one truth, 0 or 1, to the cells of a rail from one age up to another.
    pub fn fill(self, rail: Int<'a>, [from, to]: [Int<'a>; 2], truth: Int<'a>) {
        self.code.call(self.helpers.fill, &[rail, from, to, truth]);
    }

    /// Adds a period in which nothing is known.
    pub fn add_unknown(self, bits: Bits) {
        for rail in (0..bits.rails).map(|rail| self.code.int(rail)) {
            let arguments = [self.rail(bits, rail), self.code.int(bits.words), rail];
            self.code.call(self.helpers.shift, &arguments);
        }
    }

    /// Adds a period in which the last truth holds on, up to an instant with a new one.
    pub fn add_sample(self, bits: Bits, truth: Int<'a>) {
        let code = self.code;
        let rail = self.rail(bits, code.int(SURELY));
        let last = self.get(bits.offset) & 1;
        code.call(self.helpers.shift, &[rail, code.int(bits.words), last]);
        self.set(bits.offset, (self.get(bits.offset) & -2) | truth);
    }
}

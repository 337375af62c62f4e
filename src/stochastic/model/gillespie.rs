//! Gillespie's direct method for one model, as a loop with its rates and updates written in.
//!
//! It does the arithmetic of `plain` in the same order, so both give the same runs. Which reaction
//! fires is a coin toss that no processor can predict, so the loop selects where it can, and does
//! not branch:
//!
//! ```text
//! S + I -> 2 I @ ki * S * I        sum0 = S >= 1 and I >= 1 ? ki * S * I : 0
//! I -> R @ kr * I                  sum1 = sum0 + (I >= 1 ? kr * I : 0)
//!                                  time += exponential / sum1
//!                                  first = uniform * sum1 < sum0
//!                                  S = first ? S - 1 : S
//!                                  I = first ? I + 1 : I - 1
//!                                  R = first ? R : R + 1
//! ```

use std::collections::{BTreeSet, HashMap};
use std::f64::consts::LN_2;
use std::mem::offset_of;

use super::network::{Model, Role};
use super::random::{
    EXPONENT_OF_SCALE, GAMMA, LAST_SHIFT, MANTISSA_BITS, ROUNDS, TABLE_BITS, UPPER_BITS, series,
};
use super::reaction::Reaction;
use super::state::{Recipe, Stop};
use crate::base::simd::TWO_TO_52;
use crate::engine::terms::arithmetic;
use crate::ir::{Bool, Code, Float, Int, Sense, WORD};
use crate::logic::{
    CoreFormula, CoreFormulaKind, CorePart, CoreTerm, CoreTermKind, Function, Literal, Part,
    Relation,
};

/// The most updates that are all computed, and chosen among with no branch.
const MAX_SELECTED: usize = 8;

/// What the loop shares with its caller. Every field is one word, and the first five are addresses.
#[repr(C)]
pub struct Frame {
    pub parameters: u64,
    pub counts: u64,
    pub logarithms: u64,
    pub ticks: u64,
    /// The address of each recorded column.
    pub columns: u64,
    /// The rows that are filled, of which there is at least one.
    pub rows: u64,
    /// The most events to take, from 1. There is room for as many rows.
    pub steps: u64,
    pub stream: u64,
    pub time: f64,
    pub tick: i64,
    pub ticks_per_unit: f64,
    pub end: i64,
}

macro_rules! field {
    ($name:ident) => {
        offset_of!(Frame, $name) as i32
    };
}

/// The offset of an item in an array of words.
fn item(index: usize) -> i32 {
    WORD * index as i32
}

/// Writes a function of a `Frame`, which takes events until it must stop, and gives the `Stop`.
pub fn write<'a>(code: &'a Code, recipe: &Recipe) -> Int<'a> {
    // The loop starts its sums from the first rate.
    if recipe.model.reactions.is_empty() {
        return code.int(Stop::Ended as i64);
    }

    let frame = code.parameter(0);
    let writer = Writer {
        code,
        frame,
        model: &recipe.model,
        invariants: invariants(frame, recipe),
    };
    code.repeat(|| {
        let tick = writer.step();
        writer.record(recipe, tick);

        // The loop pauses now and then, so that its caller can cancel it or make room.
        let left = frame.load(field!(steps)) - 1;
        frame.store(field!(steps), left);
        left.gt(0)
    });
    code.int(Stop::Paused as i64)
}

type Values<'a> = HashMap<CoreTerm, Float<'a>>;

/// Computes the terms that do not depend on the state, ahead of the loop.
fn invariants<'a>(frame: Int<'a>, recipe: &Recipe) -> Values<'a> {
    let model = &recipe.model;
    let ranges = model.species.iter().flat_map(|species| &species.range);
    let others = ranges.flatten().chain(&recipe.recorded);

    let none = Values::new();
    let mut terms = Terms::new(frame, &none);
    let reactions = model.reactions.iter().flat_map(Reaction::expressions);
    for part in reactions.chain(others.map(CoreTerm::as_part)) {
        terms.hoist(part);
    }
    terms.known
}

/// The terms of one state. A value is known only in the branch that computed it.
///
/// Unlike a monitor's terms, these keep every NaN and choose without a branch.
struct Terms<'t, 'a> {
    frame: Int<'a>,
    invariants: &'t Values<'a>,
    known: Values<'a>,
}

impl<'t, 'a> Terms<'t, 'a> {
    fn new(frame: Int<'a>, invariants: &'t Values<'a>) -> Self {
        Self {
            frame,
            invariants,
            known: Values::new(),
        }
    }

    /// Computes the largest parts of an expression that do not read the state.
    fn hoist(&mut self, part: CorePart) {
        let operands = part.operands();
        match part {
            // A bare number or parameter costs no more to load in the loop than to keep.
            Part::Term(term) if !term.has_signal() && !operands.is_empty() => {
                self.term(term);
            }
            _ => {
                for operand in operands {
                    self.hoist(operand);
                }
            }
        }
    }

    fn number(&self, value: f64) -> Float<'a> {
        self.frame.code().float(value)
    }

    fn term(&mut self, term: &CoreTerm) -> Float<'a> {
        if let Some(known) = self.invariants.get(term).or(self.known.get(term)) {
            return *known;
        }

        let value = self.compute(term);
        self.known.insert(term.clone(), value);
        value
    }

    fn compute(&mut self, term: &CoreTerm) -> Float<'a> {
        match term.kind() {
            CoreTermKind::Number(Literal(value)) => self.number(*value),
            CoreTermKind::Parameter(index) => {
                let parameters = self.frame.load_fixed(field!(parameters));
                parameters.load_fixed(item(*index)).bits_as_float()
            }
            CoreTermKind::Input(species) => {
                let counts = self.frame.load_fixed(field!(counts));
                counts.load_float(item(*species))
            }

            CoreTermKind::Unary(function, operand) => {
                arithmetic(*function, term, &[self.term(operand)])
            }
            CoreTermKind::Binary(function, left, right) => {
                let left = self.term(left);
                let right = self.term(right);
                let value = arithmetic(*function, term, &[left, right]);
                match function {
                    // No earlier pass has ruled NaN out here, so it must not be dropped.
                    Function::Min | Function::Max => right.is_nan().choose(right, value),
                    _ => value,
                }
            }
            CoreTermKind::If(choice) => {
                let mask = self.mask(&choice.condition);
                select(mask, self.term(&choice.then), self.term(&choice.otherwise))
            }
            CoreTermKind::Line(..) | CoreTermKind::Initial(_) | CoreTermKind::Final(_) => {
                self.number(f64::NAN)
            }
        }
    }

    /// A condition in every lane, for `select`.
    fn mask(&mut self, condition: &CoreFormula) -> Bool<'a> {
        let zero = self.number(0.0).splat();
        match condition.kind() {
            CoreFormulaKind::Compare(relation, left, right) => {
                let left = self.term(left).splat();
                let right = self.term(right).splat();
                match relation {
                    Relation::Greater => right.lt(left),
                    Relation::AtLeast => right.le(left),
                    Relation::Equal => left.eq(right),
                }
            }
            CoreFormulaKind::Not(operand) => self.mask(operand).negated(),
            CoreFormulaKind::And(left, right) => self.mask(left) & self.mask(right),
            CoreFormulaKind::Or(left, right) => self.mask(left) | self.mask(right),
            CoreFormulaKind::Flag(term) => self.term(term).splat().ne(zero),
            CoreFormulaKind::Truth(true) => zero.le(zero),
            // This is `false`, since a rate has no temporal operator.
            _ => zero.lt(zero),
        }
    }

    fn rate(&mut self, reaction: &Reaction) -> Float<'a> {
        let rate = self.term(&reaction.rate);
        match reaction.guard.kind() {
            CoreFormulaKind::Truth(true) => rate,
            _ => select(self.mask(&reaction.guard), rate, self.number(0.0)),
        }
    }

    /// A species' count after whichever of some reactions fires.
    fn count_after(&mut self, species: usize, draw: Draw<'_, 'a>) -> Float<'a> {
        // Where all of them do the same to this species, there is nothing to choose.
        let mut updates = draw.reactions.iter().map(|it| it.update_of(species));
        let first = updates.next().flatten();
        if updates.all(|update| update == first) {
            let unchanged = CoreTerm::input(species, Default::default());
            return self.term(first.unwrap_or(&unchanged));
        }

        let [earlier, later] = draw.halves().map(|half| self.count_after(species, half));
        let is_earlier = draw.target.splat().lt(draw.middle_sum().splat());
        select(is_earlier, earlier, later)
    }
}

/// A back end may make a branch of a choice between scalars, but not of one between vectors.
fn select<'a>(mask: Bool<'a>, then: Float<'a>, otherwise: Float<'a>) -> Float<'a> {
    mask.choose(then.splat(), otherwise.splat()).lane(0)
}

/// Some reactions, of which the first whose running sum is past the target fires.
#[derive(Clone, Copy)]
struct Draw<'t, 'a> {
    reactions: &'t [Reaction],
    sums: &'t [Float<'a>],
    target: Float<'a>,
}

impl<'a> Draw<'_, 'a> {
    fn halves(self) -> [Self; 2] {
        let count = self.reactions.len();
        [0..count / 2, count / 2..count].map(|half| Self {
            reactions: &self.reactions[half.clone()],
            sums: &self.sums[half],
            target: self.target,
        })
    }

    /// A target below this is in the first half.
    fn middle_sum(self) -> Float<'a> {
        self.sums[self.sums.len() / 2 - 1]
    }
}

struct Writer<'t, 'a> {
    code: &'a Code,
    frame: Int<'a>,
    model: &'t Model,
    invariants: Values<'a>,
}

impl<'a> Writer<'_, 'a> {
    fn terms(&self) -> Terms<'_, 'a> {
        Terms::new(self.frame, &self.invariants)
    }

    fn stop_unless(&self, condition: Bool<'a>, stop: Stop) {
        self.code.return_unless(condition, stop as i64);
    }

    /// Takes one event, and gives its tick. Nothing is stored until it is sure to be taken.
    fn step(&self) -> Int<'a> {
        let frame = self.frame;

        // The wait does not depend on the state, so the processor can work on it beside the rates.
        let stream = frame.load(field!(stream)) + GAMMA as i64;
        let exponential = self.exponential(mix(stream));
        let wait = exponential * frame.load_fixed(field!(ticks_per_unit)).bits_as_float();
        let sums = self.running_sums();
        let total = sums[sums.len() - 1];

        let time = frame.load_float(field!(time)) + wait / total;
        let end = frame.load_fixed(field!(end));
        self.stop_unless(time.le(end.to_float()), Stop::Ended);

        // Adding 2^52 leaves the nearest whole number in the low bits.
        let nearest = (time + TWO_TO_52).bits() - TWO_TO_52.to_bits() as i64;
        // An event whose tick is taken gets the next, so that no state is hidden.
        let tick = nearest.max(frame.load(field!(tick)) + 1);
        self.stop_unless(tick.le(end), Stop::Ended);

        let stream = stream + GAMMA as i64;
        let target = uniform(stream) * total;
        let stream = self.fill_scratch(stream, time);
        self.fire(Draw {
            reactions: &self.model.reactions,
            sums: &sums,
            target,
        });

        frame.store(field!(stream), stream);
        frame.store(field!(time), time);
        frame.store(field!(tick), tick);
        tick
    }

    /// `plain::fill_scratch`, which gives the stream after it.
    fn fill_scratch(&self, mut stream: Int<'a>, time: Float<'a>) -> Int<'a> {
        for (slot, role) in self.model.scratch() {
            let value = if role == Role::Time {
                time / self
                    .frame
                    .load_fixed(field!(ticks_per_unit))
                    .bits_as_float()
            } else {
                stream = stream + GAMMA as i64;
                uniform(stream)
            };
            self.frame
                .load_fixed(field!(counts))
                .store(item(slot), value);
        }
        stream
    }

    /// The running sums of the rates. The function stops unless all is well and some rate is not 0.
    fn running_sums(&self) -> Vec<Float<'a>> {
        let mut terms = self.terms();
        let mut total = terms.rate(&self.model.reactions[0]);
        let mut min_rate = total;
        let mut sums = vec![total];
        for reaction in &self.model.reactions[1..] {
            let rate = terms.rate(reaction);
            min_rate = min_rate.best(rate, Sense::Min);
            total = total + rate;
            sums.push(total);
        }

        // A rate that is NaN or infinite shows in the total.
        let code = self.code;
        self.stop_unless(code.float(0.0).le(min_rate), Stop::Faulted);
        self.stop_unless(total.lt(code.float(f64::INFINITY)), Stop::Faulted);
        self.stop_unless(code.float(0.0).lt(total), Stop::Ended);
        sums
    }

    fn fire(&self, draw: Draw<'_, 'a>) {
        let updates = draw.reactions.iter().flat_map(|it| &it.updates);

        // It branches until so few updates are left that computing them all costs less than a
        // branch that the processor guesses wrong.
        if draw.reactions.len() > 1 && updates.clone().count() > MAX_SELECTED {
            let [earlier, later] = draw.halves();
            let is_earlier = draw.target.lt(draw.middle_sum());
            self.code
                .either(is_earlier, || self.fire(earlier), || self.fire(later));
            return;
        }

        let changed: BTreeSet<usize> = updates.map(|update| update.species).collect();
        let mut terms = self.terms();
        let mut new_counts = Vec::new();
        for species in &changed {
            let count = terms.count_after(*species, draw);
            // A count with no range is kept from 0 by its guards, and needs no check.
            if let Some([low, high]) = &self.model.species[*species].range {
                let is_within = terms.term(low).le(count) & count.le(terms.term(high));
                self.stop_unless(is_within & count.floor().eq(count), Stop::Faulted);
            }
            new_counts.push(count);
        }

        // Every update reads the old state, so none is stored before the last is computed.
        for (species, count) in changed.into_iter().zip(new_counts) {
            let counts = self.frame.load_fixed(field!(counts));
            counts.store(item(species), count);
        }
    }

    fn record(&self, recipe: &Recipe, tick: Int<'a>) {
        let frame = self.frame;
        let mut terms = self.terms();
        let row = frame.load(field!(rows));

        // A row is always written, and is kept if it says something new. That takes no branch.
        let mut is_new = self.code.int(recipe.every_event.into());
        for (column, term) in recipe.recorded.iter().enumerate() {
            let columns = frame.load_fixed(field!(columns));
            let cell = columns.load_fixed(item(column)).at(row);
            let value = terms.term(term);
            if !recipe.every_event {
                is_new = is_new | value.ne(cell.load_float(-WORD)).bits();
            }
            cell.store(0, value);
        }

        frame.load_fixed(field!(ticks)).at(row).store(0, tick);
        frame.store(field!(rows), row + is_new);
    }

    /// `Stream::exponential`, given its bits.
    fn exponential(&self, random: Int<'a>) -> Float<'a> {
        let bits = ((random >> 1) | 1).to_float().bits();
        let index = (bits >> i64::from(MANTISSA_BITS - TABLE_BITS)) & ((1 << TABLE_BITS) - 1);

        // A row of the table is two words.
        let row_shift = i64::from((2 * WORD).ilog2());
        let row = self.frame.load_fixed(field!(logarithms)) + (index << row_shift);

        let mantissa = (bits << i64::from(UPPER_BITS)) >> i64::from(UPPER_BITS);
        let of_rest = series(from_one_to_two(mantissa) * row.load_float(0) - 1.0);
        let exponent = bits >> i64::from(MANTISSA_BITS);
        let halvings = (self.code.int(EXPONENT_OF_SCALE) - exponent).to_float();
        (halvings * LN_2 - row.load_float(WORD) - of_rest).abs()
    }
}

fn mix(mut bits: Int) -> Int {
    for round in ROUNDS {
        bits = (bits ^ (bits >> i64::from(round.shift))) * round.multiplier as i64;
    }
    bits ^ (bits >> i64::from(LAST_SHIFT))
}

fn uniform(stream: Int) -> Float {
    from_one_to_two(mix(stream) >> i64::from(UPPER_BITS)) - 1.0
}

fn from_one_to_two(mantissa: Int) -> Float {
    (mantissa | 1f64.to_bits() as i64).bits_as_float()
}

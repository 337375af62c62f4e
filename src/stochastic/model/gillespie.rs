//! Gillespie's direct method for one model, as a loop with its rates and updates written in.
//!
//! It does the arithmetic of `stochastic::plain` in the same order, so both give the same runs.

use std::collections::{BTreeSet, HashMap};
use std::mem::offset_of;

use super::random::{GAMMA, LAST_SHIFT, ROUNDS, TABLE_BITS, series};
use super::{Model, Reaction, Recipe, Stop};
use crate::engine::codegen::builder::{Bool, Code, Float, Int};
use crate::engine::codegen::plan::Sense;
use crate::engine::codegen::terms::arithmetic;
use crate::logic::{Expr, Function, Op, Relation};

/// The most updates that are all computed, and chosen among with no branch.
const MOST_SELECTED: usize = 8;

/// What the loop shares with its caller. Every field is eight bytes wide.
#[repr(C)]
pub struct Frame {
    pub parameters: usize,
    pub counts: usize,
    pub logarithms: usize,
    pub ticks: usize,
    /// The address of each recorded column.
    pub columns: usize,
    /// The rows that are filled, of which there is at least one.
    pub rows: usize,
    /// The most events to take, from 1. There is room for as many rows.
    pub steps: usize,
    pub stream: u64,
    pub time: f64,
    pub tick: i64,
    pub ticks_per_unit: f64,
    pub end: i64,
}

macro_rules! at {
    ($field:ident) => {
        offset_of!(Frame, $field) as i32
    };
}

/// The terms of one state. A value is known only in the branch that computed it.
struct Terms<'t, 'a> {
    code: &'a Code<'a>,
    /// The terms that do not depend on the state.
    fixed: &'t HashMap<Expr, Float<'a>>,
    known: HashMap<Expr, Float<'a>>,
}

impl<'a> Terms<'_, 'a> {
    fn hoist(&mut self, expr: &Expr) {
        match expr.op() {
            Op::Function(_) | Op::If if !expr.has_signal() => drop(self.term(expr)),
            _ => expr
                .operands()
                .iter()
                .for_each(|operand| self.hoist(operand)),
        }
    }

    fn term(&mut self, term: &Expr) -> Float<'a> {
        if let Some(known) = self.fixed.get(term).or(self.known.get(term)) {
            return *known;
        }
        let frame = self.code.parameter(0);
        let value = match *term.op() {
            Op::Parameter(index, _) => frame
                .load_fixed(at!(parameters))
                .load_fixed(8 * index as i32)
                .bits_as_float(),
            Op::Input(species) => frame.load_fixed(at!(counts)).load_float(8 * species as i32),
            Op::If => select(
                self.condition(&term[0]),
                self.term(&term[1]),
                self.term(&term[2]),
            ),
            Op::Function(function) => {
                let operands: Vec<Float> = term.operands().iter().map(|it| self.term(it)).collect();
                let value = arithmetic(self.code, function, term, &operands);
                match (function, &operands[..]) {
                    // No earlier pass has ruled NaN out here, so it must not be dropped.
                    (Function::Min | Function::Max, &[_, b]) => b.is_nan().choose(b, value),
                    _ => value,
                }
            }
            _ => self.code.float(term.value(&[])),
        };
        self.known.insert(term.clone(), value);
        value
    }

    /// As a mask, for `select`.
    fn condition(&mut self, condition: &Expr) -> Bool<'a> {
        let zero = self.code.float(0.0).splat();
        match *condition.op() {
            Op::Compare(relation) => {
                let (left, right) = (
                    self.term(&condition[0]).splat(),
                    self.term(&condition[1]).splat(),
                );
                match relation {
                    Relation::Greater => right.lt(left),
                    Relation::AtLeast => right.le(left),
                    Relation::Equal => left.eq(right),
                }
            }
            Op::Not => self.condition(&condition[0]).negated(),
            Op::And => self.condition(&condition[0]) & self.condition(&condition[1]),
            Op::Or => self.condition(&condition[0]) | self.condition(&condition[1]),
            Op::Implies => self.condition(&condition[0]).negated() | self.condition(&condition[1]),
            Op::Flag => self.term(&condition[0]).splat().ne(zero),
            Op::Truth(true) => zero.le(zero),
            _ => zero.lt(zero),
        }
    }

    fn rate(&mut self, reaction: &Reaction) -> Float<'a> {
        let rate = self.term(&reaction.rate);
        match reaction.guard.op() {
            Op::Truth(true) => rate,
            _ => select(self.condition(&reaction.guard), rate, self.code.float(0.0)),
        }
    }

    /// A species' count after the first reaction whose running sum is past the target.
    fn count_after(
        &mut self,
        species: usize,
        reactions: &[Reaction],
        sums: &[Float<'a>],
        target: Float<'a>,
    ) -> Float<'a> {
        let update = |index: usize| {
            reactions[index]
                .updates
                .iter()
                .find(|(it, _)| *it == species)
        };
        if (1..reactions.len()).all(|index| update(index) == update(0)) {
            let same = Expr::leaf(Op::Input(species), Default::default());
            return self.term(update(0).map_or(&same, |(_, new)| new));
        }
        let half = reactions.len() / 2;
        let first = self.count_after(species, &reactions[..half], &sums[..half], target);
        let second = self.count_after(species, &reactions[half..], &sums[half..], target);
        select(target.splat().lt(sums[half - 1].splat()), first, second)
    }
}

/// Cranelift makes a branch of a choice between scalars, but not of one between vectors.
fn select<'a>(mask: Bool<'a>, then: Float<'a>, otherwise: Float<'a>) -> Float<'a> {
    mask.choose(then.splat(), otherwise.splat()).lane(0)
}

struct Writer<'t, 'a> {
    code: &'a Code<'a>,
    frame: Int<'a>,
    model: &'t Model,
    fixed: HashMap<Expr, Float<'a>>,
}

/// Takes events until it must stop, and gives the `Stop`.
pub fn write<'a>(code: &'a Code<'a>, recipe: &Recipe) -> Int<'a> {
    let (frame, model) = (code.parameter(0), &*recipe.model);
    let mut writer = Writer {
        code,
        frame,
        model,
        fixed: HashMap::new(),
    };
    let mut terms = writer.terms();
    let ends = model
        .species
        .iter()
        .filter_map(|species| species.range.as_ref())
        .flatten();
    let expressions = model.reactions.iter().flat_map(Reaction::expressions);
    expressions
        .chain(ends)
        .chain(&recipe.recorded)
        .for_each(|expr| terms.hoist(expr));
    writer.fixed = terms.known;

    if model.reactions.is_empty() {
        return code.int(Stop::Ended as i64);
    }
    code.repeat(|| {
        writer.record(recipe, writer.step());
        let left = frame.load(at!(steps)) - 1;
        frame.store(at!(steps), left);
        left.gt(0)
    });
    code.int(Stop::Paused as i64)
}

impl<'a> Writer<'_, 'a> {
    fn terms(&self) -> Terms<'_, 'a> {
        Terms {
            code: self.code,
            fixed: &self.fixed,
            known: HashMap::new(),
        }
    }

    fn stop_unless(&self, condition: Bool<'a>, stop: Stop) {
        self.code.return_unless(condition, stop as i64);
    }

    /// One event. Nothing is stored until it is sure to be taken.
    fn step(&self) -> Int<'a> {
        const TWO_TO_52: f64 = (1u64 << 52) as f64;
        let (code, frame, mut terms) = (self.code, self.frame, self.terms());
        let stream = frame.load(at!(stream)) + GAMMA as i64;
        let wait =
            self.exponential(mix(stream)) * frame.load_fixed(at!(ticks_per_unit)).bits_as_float();
        let mut least = terms.rate(&self.model.reactions[0]);
        let mut sums = vec![least];
        for reaction in &self.model.reactions[1..] {
            let rate = terms.rate(reaction);
            least = least.best(rate, Sense::Min);
            sums.push(sums[sums.len() - 1] + rate);
        }
        // A rate that is NaN or infinite shows in the total.
        let total = sums[sums.len() - 1];
        self.stop_unless(code.float(0.0).le(least), Stop::Faulted);
        self.stop_unless(total.lt(code.float(f64::INFINITY)), Stop::Faulted);
        self.stop_unless(code.float(0.0).lt(total), Stop::Ended);

        let time = frame.load_float(at!(time)) + wait / total;
        let end = frame.load_fixed(at!(end));
        self.stop_unless(time.le(end.to_float()), Stop::Ended);
        // Adding 2^52 leaves the nearest whole number in the low bits.
        let nearest = (time + code.float(TWO_TO_52)).bits() - TWO_TO_52.to_bits() as i64;
        let tick = nearest.max(frame.load(at!(tick)) + 1);
        self.stop_unless(tick.le(end), Stop::Ended);

        let stream = stream + GAMMA as i64;
        let uniform = from_one_to_two(mix(stream) >> 12) - code.float(1.0);
        self.fire(&self.model.reactions, &sums, uniform * total);
        frame.store(at!(stream), stream);
        frame.store(at!(time), time);
        frame.store(at!(tick), tick);
        tick
    }

    /// Branches on the running sums until so few updates are left that computing them all costs
    /// less than a branch that the processor guesses wrong.
    fn fire(&self, reactions: &[Reaction], sums: &[Float<'a>], target: Float<'a>) {
        let changed = || {
            reactions
                .iter()
                .flat_map(|it| &it.updates)
                .map(|(species, _)| *species)
        };
        if reactions.len() > 1 && changed().count() > MOST_SELECTED {
            let half = reactions.len() / 2;
            return self.code.either(
                target.lt(sums[half - 1]),
                || self.fire(&reactions[..half], &sums[..half], target),
                || self.fire(&reactions[half..], &sums[half..], target),
            );
        }
        let (mut terms, mut counts) = (self.terms(), Vec::new());
        for species in &BTreeSet::from_iter(changed()) {
            let count = terms.count_after(*species, reactions, sums, target);
            if let Some([low, high]) = &self.model.species[*species].range {
                let within = terms.term(low).le(count) & count.le(terms.term(high));
                self.stop_unless(within & count.floor().eq(count), Stop::Faulted);
            }
            counts.push((*species, count));
        }
        for (species, count) in counts {
            self.frame
                .load_fixed(at!(counts))
                .store(8 * species as i32, count);
        }
    }

    /// A row is always written, and is kept if it says something new.
    fn record(&self, recipe: &Recipe, tick: Int<'a>) {
        let (frame, mut terms) = (self.frame, self.terms());
        let (rows, mut is_new) = (
            frame.load(at!(rows)),
            self.code.int(recipe.every_event.into()),
        );
        for (column, term) in recipe.recorded.iter().enumerate() {
            let cell = frame.load_fixed(at!(columns)).load_fixed(8 * column as i32) + (rows << 3);
            let value = terms.term(term);
            if !recipe.every_event {
                is_new = is_new | value.ne(cell.load_float(-8)).bits();
            }
            cell.store(0, value);
        }
        (frame.load_fixed(at!(ticks)) + (rows << 3)).store(0, tick);
        frame.store(at!(rows), rows + is_new);
    }

    fn exponential(&self, random: Int<'a>) -> Float<'a> {
        let code = self.code;
        let bits = (random >> 1 | 1).to_float().bits();
        let row = (bits >> i64::from(52 - TABLE_BITS)) & ((1 << TABLE_BITS) - 1);
        let row = self.frame.load_fixed(at!(logarithms)) + (row << 4);
        let rest = from_one_to_two(bits << 12 >> 12) * row.load_float(0) - code.float(1.0);
        let series = series(rest, |number| code.float(number));
        let halvings = (code.int(1023 + 63) - (bits >> 52)).to_float();
        (halvings * code.float(std::f64::consts::LN_2) - row.load_float(8) - series).abs()
    }
}

fn mix(bits: Int) -> Int {
    let mixed = ROUNDS.iter().fold(bits, |z, &(shift, by)| {
        (z ^ (z >> i64::from(shift))) * by as i64
    });
    mixed ^ (mixed >> i64::from(LAST_SHIFT))
}

fn from_one_to_two(mantissa: Int) -> Float {
    (mantissa | 1f64.to_bits() as i64).bits_as_float()
}

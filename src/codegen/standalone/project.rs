//! A trace's projection: the generated twin of `search/lex.rs` and `search/weighted.rs`.

use cranelift::module::{FuncId, Module};
use cranelift::prelude::types::I64;

use super::arithmetic::Wide;
use super::calls::{Doubles, HEADER, Workspace};
use super::formula::{Formula, call, internal};
use super::{Status, pass_on};
use crate::codegen::builder::{Bool, Float, Int};
use crate::codegen::link::{self, Callee, Linked};
use crate::codegen::plan::Solved;
use crate::codegen::steps::in_ticks;
use crate::decimal::nearest_f64;
use crate::logic::{Grid, Polarity};
use crate::monitor::Question;

/// A template's grids and an order on them. Rank 0 is the strongest value of an axis.
pub struct GridSearch {
    axes: Vec<Axis>,
    /// Every axis, the most important first.
    sequence: Vec<usize>,
    /// For a weighted order, the most boxes that it may try.
    steps: Option<usize>,
    /// The values of the parameters at which terms are checked for NaN.
    trials: Vec<Vec<f64>>,
}

struct Axis {
    grid: Grid,
    polarity: Polarity,
    /// The first value, the step and the last value, in the grid's units.
    units: [i64; 3],
    /// Of one unit, in a weighted order.
    cost: i64,
}

impl GridSearch {
    /// The most digits that a grid's values, or a sum of their weights, may have.
    pub const MOST_DIGITS: u32 = 18;

    /// `weighted` is the cost of a unit of each axis, and a limit on steps. `None` is too many digits.
    pub fn new(
        grids: Vec<(Grid, Polarity)>,
        sequence: Vec<usize>,
        weighted: Option<(&[i128], usize)>,
        trials: Vec<Vec<f64>>,
    ) -> Option<Self> {
        let narrow = |wide: i128| {
            (wide.unsigned_abs() < 10u128.pow(Self::MOST_DIGITS)).then_some(wide as i64)
        };
        let (mut axes, mut total) = (Vec::new(), 0);
        for (index, (grid, polarity)) in grids.into_iter().enumerate() {
            let [low, second, high] = [0, 1, grid.len() - 1].map(|index| grid.units(index));
            let units = [narrow(low)?, narrow(second - low)?, narrow(high)?];
            let cost = narrow(weighted.map_or(0, |(costs, _)| costs[index]))?;
            total = narrow(i128::from(total) + i128::from(cost) * (high - low))?;
            (grid.exponent().abs() <= 63)
                .then(|| axes.push(Axis { grid, polarity, units, cost }))?;
        }
        Some(Self { axes, sequence, steps: weighted.map(|(_, steps)| steps), trials })
    }
}

impl Axis {
    fn weakest(&self) -> i64 {
        self.grid.len() as i64 - 1
    }

    /// The index on the grid of a rank, and the rank of an index.
    fn index<'a>(&self, rank: Int<'a>) -> Int<'a> {
        if self.polarity == Polarity::Positive { rank } else { rank * -1 + self.weakest() }
    }

    fn units<'a>(&self, rank: Int<'a>) -> Int<'a> {
        let [low, step, high] = self.units;
        (self.index(rank) * step + low).min(high)
    }

    fn value<'a>(&self, rank: Int<'a>) -> Float<'a> {
        let (units, exponent) = (self.units(rank), self.grid.exponent());
        // Where both operands are exact, the one division rounds correctly.
        if (-22..=0).contains(&exponent) && self.units.iter().all(|units| units.abs() < 1 << 53) {
            return units.to_float() / nearest_f64(1, -exponent);
        }
        Wide::power_of_ten(rank.code().int(exponent.into())).of(units)
    }

    fn near<'a>(&self, value: Float<'a>) -> Int<'a> {
        let index = ((value - self.grid.low()) / self.grid.step()).to_int();
        self.index(index.max(0).min(self.weakest()))
    }

    /// What a rank costs beyond the strongest.
    fn cost<'a>(&self, rank: Int<'a>) -> Int<'a> {
        (self.units(rank) - self.units(rank.code().int(0)))
            * (self.cost * self.polarity.sign() as i64)
    }
}

pub struct Projector<'s> {
    search: &'s GridSearch,
    formula: &'s Formula,
    parameters: Doubles,
    /// The ranks that are being asked about, the best so far, and a stack of boxes.
    point: i32,
    best: i32,
    boxes: i32,
    /// Sets the parameters to the point.
    place: FuncId,
    /// Takes an axis and an end. Leaves the point at the least rank below that end that holds, or
    /// at the end itself, and gives that rank.
    tighten: FuncId,
}

impl<'s> Projector<'s> {
    pub fn define(
        module: &mut dyn Module,
        search: &'s GridSearch,
        formula: &'s Formula,
        workspace: &mut Workspace,
    ) -> Linked<Self> {
        let (axes, parameters) = (&search.axes, workspace.parameters);
        // A box is left waiting only when a side is halved.
        let depth = 2 + axes.iter().map(|axis| axis.grid.len().ilog2() as usize + 1).sum::<usize>();
        let [point, best, boxes] = [1, 1, 2 * depth].map(|n| workspace.layout.take(n * axes.len()));
        let place = internal(module, |base| {
            for (index, axis) in axes.iter().enumerate() {
                base.store(
                    parameters.field(index),
                    axis.value(base.load(point + 8 * index as i32)),
                );
            }
            call(formula.place, base)
        })?;
        let tighten = link::function(module, None, (&[I64; 3], I64), |code| {
            let [base, axis, end] = [0, 1, 2].map(|index| code.parameter(index));
            let guess = code.var(code.int(-1));
            call(place, base);
            for (index, each) in axes.iter().enumerate() {
                code.when(axis.eq(index as i64), || {
                    let Some((limit, Some(solved))) = formula.ask(base, Question::Limit(index))
                    else {
                        return;
                    };
                    let (scale, raising_helps) = (
                        base.load_float(HEADER.ticks_per_unit),
                        each.polarity == Polarity::Positive,
                    );
                    let (turn, exact) = match solved {
                        Solved::Threshold { factor, exact, .. } => {
                            (limit.bits_as_float() * factor, exact)
                        }
                        Solved::Reach { exact } => (limit.to_float() / scale, exact),
                    };
                    guess.set(each.near(turn).min(end - 1));
                    // An exact limit needs no probe, as in `Turn::admits`.
                    if exact {
                        let rank = gallop(guess.get(), end, |rank| {
                            let value = each.value(rank);
                            let (weak, strong) =
                                if raising_helps { (value, turn) } else { (turn, value) };
                            match solved {
                                Solved::Threshold { inclusive: true, .. } => strong.le(weak),
                                Solved::Threshold { .. } => strong.lt(weak),
                                Solved::Reach { .. } if raising_helps => {
                                    in_ticks(value, scale).ge(limit)
                                }
                                Solved::Reach { .. } => in_ticks(value, scale).lt(limit),
                            }
                        });
                        base.at(axis).store(point, rank);
                        code.return_if(rank.eq(rank), rank);
                    }
                });
            }
            let rank = gallop(guess.get(), end, |rank| {
                base.at(axis).store(point, rank);
                call(place, base);
                code.float(0.0).lt(formula.number(base, Question::Verdict))
            });
            base.at(axis).store(point, rank);
            rank
        })?;
        Ok(Self { search, formula, parameters, point, best, boxes, place, tighten })
    }

    fn ranks<'a>(&self, address: Int<'a>, offset: i32) -> Vec<Int<'a>> {
        (0..self.search.axes.len() as i32).map(|axis| address.load(offset + 8 * axis)).collect()
    }

    fn tighten<'a>(&self, base: Int<'a>, axis: Int<'a>, end: Int<'a>) -> Int<'a> {
        base.code().call(Callee::Written(self.tighten), &[base, axis, end])
    }

    /// Leaves the fit and the parameters in the caller's memory.
    pub fn write<'a>(&self, base: Int<'a>, [fit, values]: [Int<'a>; 2]) {
        const TIGHT: i64 = 0;
        const NEVER: i64 = 1;
        const ALWAYS: i64 = 2;
        let (code, GridSearch { axes, sequence, steps, trials }) = (base.code(), self.search);
        let weakest: Vec<Int> = axes.iter().map(|axis| code.int(axis.weakest())).collect();
        put(base, self.point, &weakest);
        [self.place, self.formula.load].into_iter().for_each(|step| pass_on(call(step, base)));
        for trial in trials {
            let trial: Vec<Int> = trial.iter().map(|value| code.float(*value).bits()).collect();
            put(base, self.parameters.offset, &trial);
            pass_on(call(self.formula.place, base));
            pass_on(call(self.formula.check, base));
        }

        let first = weakest[sequence[0]];
        let found = self.tighten(base, code.int(sequence[0] as i64), first + 1).le(first);
        code.when(found, || {
            for &axis in &sequence[1..] {
                self.tighten(base, code.int(axis as i64), weakest[axis]);
            }
            if let Some(steps) = steps {
                put(base, self.best, &self.ranks(base, self.point));
                self.improve(base, &weakest, *steps as i64);
                put(base, self.point, &self.ranks(base, self.best));
            }
            call(self.place, base);
        });
        let any =
            self.ranks(base, self.point).into_iter().fold(code.int(0), |any, rank| any | rank);
        let kind = any.eq(0).choose(code.int(ALWAYS), code.int(TIGHT));
        fit.store_c_int(0, found.choose(kind, code.int(NEVER)));
        for (index, value) in (0..).zip(self.parameters.values(base)) {
            values.store(8 * index, found.choose(value, code.float(f64::NAN)));
        }
    }

    fn precedes<'a>(&self, a: &[Int<'a>], b: &[Int<'a>]) -> Bool<'a> {
        let GridSearch { axes, sequence, .. } = self.search;
        let excess =
            (0..axes.len()).map(|axis| axes[axis].cost(a[axis]) - axes[axis].cost(b[axis]));
        let excess = excess.fold(a[0].code().int(0), |sum, part| sum + part);
        let by_lex = sequence.iter().map(|axis| a[*axis] - b[*axis]);
        by_lex.fold(excess, |order, next| order.eq(0).choose(next, order)).lt(0)
    }

    /// Branch and bound. A box is its strongest corner, then its weakest.
    fn improve<'a>(&self, base: Int<'a>, weakest: &[Int<'a>], most_steps: i64) {
        let (code, GridSearch { axes, sequence, .. }) = (base.code(), self.search);
        let (far, bottom) = (8 * axes.len() as i32, base + i64::from(self.boxes));
        let (size, steps) = (2 * i64::from(far), code.var(code.int(0)));
        let top = code.var(bottom);
        put(bottom, 0, &vec![code.int(0); axes.len()]);
        put(bottom, far, weakest);
        code.repeat(|| {
            steps.advance(1);
            code.return_if(steps.get().ge(most_steps), Status::TooMuchWork);
            let (corner, best) = (top.get(), self.ranks(base, self.best));
            let (low, high) = (self.ranks(corner, 0), self.ranks(corner, far));
            top.advance(-size);
            code.when(self.precedes(&low, &best), || {
                let (mut widest, mut width) = (code.int(0), code.int(-1));
                for &axis in sequence {
                    let cost = axes[axis].cost(high[axis]) - axes[axis].cost(low[axis]);
                    let own = cost * 2 + high[axis].gt(low[axis]).bits();
                    widest = own.gt(width).choose(code.int(axis as i64), widest);
                    width = width.max(own);
                }
                put(base, self.point, &high);
                let (side, end) = (corner.at(widest), corner.at(widest).load(far));
                let tightest = self.tighten(base, widest, end + 1);
                code.when(tightest.le(end), || {
                    let edge = self.ranks(base, self.point);
                    code.when(self.precedes(&edge, &best), || put(base, self.best, &edge));
                    let wide = (0..axes.len())
                        .map(|axis| (widest.ne(axis as i64) & low[axis].lt(high[axis])).bits());
                    code.when(wide.fold(code.int(0), |any, wide| any | wide).ne(0), || {
                        let start = side.load(0).max(tightest);
                        let middle = (start + end) >> 1;
                        // The upper half, if there is one, stays where this box was.
                        side.store(0, middle + 1);
                        top.set(corner + middle.lt(end).bits() * size);
                        put(top.get(), 0, &low);
                        put(top.get(), far, &high);
                        top.get().at(widest).store(0, start);
                        top.get().at(widest).store(far, middle);
                    });
                });
            });
            top.get().ge(bottom)
        });
    }
}

/// The least rank below `end` that holds, or `end`. It gallops from a guess, unless that is -1, until
/// it has passed the answer, and then bisects.
fn gallop<'a>(guess: Int<'a>, end: Int<'a>, holds: impl FnOnce(Int<'a>) -> Bool<'a>) -> Int<'a> {
    let code = end.code();
    let [low, high, step, next] =
        [code.int(0), end, code.int(1), guess].map(|start| code.var(start));
    code.while_(
        || low.get().lt(high.get()),
        || {
            let gallops = next.get().ge(low.get()) & next.get().lt(high.get());
            let rank = gallops.choose(next.get(), (low.get() + high.get()) >> 1);
            let holds = holds(rank);
            high.set(holds.choose(rank, high.get()));
            low.set(holds.choose(low.get(), rank + 1));
            let onward = holds.choose(rank - step.get(), rank + step.get());
            next.set(gallops.choose(onward, code.int(-1)));
            step.set(step.get() << 1);
        },
    );
    low.get()
}

fn put<'a>(address: Int<'a>, offset: i32, fields: &[Int<'a>]) {
    (0..).zip(fields).for_each(|(index, field)| address.store(offset + 8 * index, *field));
}

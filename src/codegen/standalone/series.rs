//! `shift`, `deriv` and `moving_average` over a whole trace: the generated twin of `batch/series.rs`.

use std::collections::HashMap;

use super::Status;
use super::arithmetic::Wide;
use super::average::{Average, ROW_FIELDS};
use super::calls::{HEADER, Workspace};
use super::values::{Values, duration};
use crate::codegen::builder::{Float, Int};
use crate::codegen::steps::in_ticks;
use crate::logic::{Core, Expr, Op};

/// Some ticks, and which they are.
#[derive(Clone)]
pub struct Ticks<'a> {
    pub address: Int<'a>,
    pub rows: Int<'a>,
    /// The trace's own ticks after each of these chains of shifts, all together.
    chains: Vec<Vec<Expr>>,
}

impl Ticks<'_> {
    /// The most rows for each sample of the trace.
    pub fn multiple(&self) -> i64 {
        self.chains.len().max(1) as i64
    }
}

pub struct Resampler<'w, 'a> {
    base: Int<'a>,
    workspace: &'w mut Workspace,
    parameters: &'w [Float<'a>],
    own: Ticks<'a>,
    known: HashMap<Expr, (Ticks<'a>, Int<'a>)>,
}

impl<'w, 'a> Resampler<'w, 'a> {
    pub fn new(
        base: Int<'a>,
        workspace: &'w mut Workspace,
        signals: &[Expr],
        parameters: &'w [Float<'a>],
    ) -> Self {
        let own = Ticks {
            address: base.load(HEADER.lanes),
            rows: base.load(HEADER.rows),
            chains: vec![Vec::new()],
        };
        let column = |(index, signal): (usize, &Expr)| {
            (signal.clone(), (own.clone(), base.load(workspace.signals + 8 * index as i32)))
        };
        let known = signals.iter().enumerate().map(column).collect();
        Self { base, workspace, parameters, own, known }
    }

    fn array(&mut self, multiple: i64) -> Int<'a> {
        self.workspace.array(self.base, multiple)
    }

    /// The values of some terms on the union of their clocks.
    pub fn align(&mut self, terms: &[Expr]) -> (Ticks<'a>, Vec<Int<'a>>) {
        let series: Vec<_> = terms.iter().map(|term| self.series(term)).collect();
        let start = Ticks { rows: self.base.code().int(1), chains: Vec::new(), ..self.own };
        let union = series.iter().fold(start, |all, (ticks, _)| self.union(all, ticks));
        let columns = series.iter().map(|(ticks, values)| self.hold(ticks, *values, &union));
        (union.clone(), columns.collect())
    }

    fn series(&mut self, term: &Expr) -> (Ticks<'a>, Int<'a>) {
        if let Some(known) = self.known.get(term) {
            return known.clone();
        }
        let series = match term.op() {
            Op::Shift => self.shift(term),
            Op::Deriv => self.deriv(term),
            Op::MovingAverage => self.moving_average(term),
            _ => self.pointwise(&Core::new(term, Vec::new())),
        };
        self.known.insert(term.clone(), series.clone());
        series
    }

    fn ticks_in(&self, length: &Expr) -> Int<'a> {
        let length = duration(self.base.code(), self.parameters, length);
        self.base.code().return_if(length.is_nan(), Status::Undefined);
        in_ticks(length, self.base.load_float(HEADER.ticks_per_unit))
    }

    fn tick_length(&self) -> Wide<'a> {
        Wide::power_of_ten(self.base.load(HEADER.exponent))
    }

    fn union(&mut self, a: Ticks<'a>, b: &Ticks<'a>) -> Ticks<'a> {
        let more = b.chains.iter().filter(|chain| !a.chains.contains(chain));
        let chains: Vec<Vec<Expr>> = a.chains.iter().chain(more).cloned().collect();
        if let Some(same) = [&a, b].into_iter().find(|each| each.chains.len() == chains.len()) {
            return same.clone();
        }
        let (code, address) = (self.base.code(), self.array(chains.len() as i64));
        let [rows, in_a, in_b] = [0; 3].map(|zero| code.var(code.int(zero)));
        code.repeat(|| {
            let next = [(&a, &in_a), (b, &in_b)].map(|(ticks, row)| {
                let tick = ticks.address.at(row.get().min(ticks.rows - 1)).load(0);
                row.get().lt(ticks.rows).choose(tick, code.int(i64::MAX))
            });
            let tick = next[0].min(next[1]);
            address.at(rows.get()).store(0, tick);
            rows.advance(1);
            in_a.advance(next[0].eq(tick).bits());
            in_b.advance(next[1].eq(tick).bits());
            in_a.get().lt(a.rows) | in_b.get().lt(b.rows)
        });
        Ticks { address, rows: rows.get(), chains }
    }

    /// Values on a clock that has all of their own ticks.
    fn hold(&mut self, own: &Ticks<'a>, values: Int<'a>, union: &Ticks<'a>) -> Int<'a> {
        if own.chains.len() == union.chains.len() {
            return values;
        }
        let (code, held) = (self.base.code(), self.array(union.multiple()));
        let source = code.var(code.int(0));
        code.each(code.int(0), union.rows, |row| {
            let next = (source.get() + 1).min(own.rows - 1);
            let reached = own.address.at(next).load(0).le(union.address.at(row).load(0));
            source.set(reached.choose(next, source.get()));
            held.at(row).store(0, values.at(source.get()).load(0));
        });
        held
    }

    fn pointwise(&mut self, term: &Core) -> (Ticks<'a>, Int<'a>) {
        let (ticks, columns) = self.align(&term.inputs);
        let out = self.array(ticks.multiple());
        each_row(&columns, ticks.rows, self.parameters, |row, values| {
            out.at(row).store(0, values.of(&term.formula))
        });
        (ticks, out)
    }

    fn shift(&mut self, term: &Expr) -> (Ticks<'a>, Int<'a>) {
        let (code, (ticks, values), by) =
            (self.base.code(), self.series(&term[0]), self.ticks_in(&term[1]));
        let [address, out] = [(); 2].map(|()| self.array(ticks.multiple()));
        let (end, last) = (self.own.address.at(self.own.rows - 1).load(0), code.var(code.int(0)));
        address.store(0, code.int(0));
        out.store(0, values.load(0));
        code.each(code.int(1), ticks.rows, |row| {
            let tick = (ticks.address.at(row).load(0) - by).max(0);
            code.when(tick.le(end), || {
                last.advance(tick.gt(0).bits());
                address.at(last.get()).store(0, tick);
                out.at(last.get()).store(0, values.at(row).load(0));
            });
        });
        let extended = |chain: &Vec<Expr>| [chain, &term.operands()[1..]].concat();
        let chains = ticks.chains.iter().map(extended).collect();
        (Ticks { address, rows: last.get() + 1, chains }, out)
    }

    fn deriv(&mut self, term: &Expr) -> (Ticks<'a>, Int<'a>) {
        let (code, (ticks, values)) = (self.base.code(), self.series(&term[0]));
        let (out, tick_length) = (self.array(ticks.multiple()), self.tick_length());
        out.store(8, code.float(0.0));
        code.each(code.int(1), ticks.rows, |row| {
            let (tick, value) = (ticks.address.at(row), values.at(row));
            let change = value.load_float(0) - value.load_float(-8);
            out.at(row).store(0, change / tick_length.of(tick.load(0) - tick.load(-8)));
        });
        out.store(0, out.load(8));
        (ticks, out)
    }

    fn moving_average(&mut self, term: &Expr) -> (Ticks<'a>, Int<'a>) {
        let (code, (ticks, values)) = (self.base.code(), self.series(&term[0]));
        let [out, kept] = [1, ROW_FIELDS].map(|fields| self.array(fields * ticks.multiple()));
        let window = (self.ticks_in(&term[1]), self.tick_length());
        let average = Average::new(&mut self.workspace.layout);
        average.start(self.base);
        code.each(code.int(0), ticks.rows, |row| {
            let sample = (ticks.address.at(row).load(0), values.at(row).load_float(0));
            let mean = average.push(self.base, |row| kept.at(row * ROW_FIELDS), window, sample);
            out.at(row).store(0, mean);
        });
        (ticks, out)
    }
}

/// Visits each row of some columns.
pub fn each_row<'a>(
    columns: &[Int<'a>],
    rows: Int<'a>,
    arguments: &[Float<'a>],
    visit: impl FnOnce(Int<'a>, Values<'_, 'a>),
) {
    let code = rows.code();
    let at = |row: Int<'a>| move |input: usize| columns[input].at(row).load_float(0);
    code.each(code.int(0), rows, |row| {
        let (now, first, last) = (&at(row), &at(code.int(0)), &at(rows - 1));
        visit(row, Values { code, arguments, now, first, last })
    });
}

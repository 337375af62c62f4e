//! What the arguments of `init` come to: the tick, each window in ticks, and where each ring lies.

use super::position::NEVER;
use super::sizer::{Area, Range, Sizer};
use super::staged::{self, Capacity};
use super::state::{Machinery, State};
use crate::engine::export::clock::ticks_per_unit;
use crate::engine::export::decimal::{Wide, decade};
use crate::engine::export::layout::max_bytes;
use crate::engine::export::values::duration;
use crate::engine::operators::Reach;
use crate::ir::{Bool, Float, Int, Sense};
use crate::logic::{Direction, FARTHEST};

pub struct Request<'a> {
    pub parameters: Vec<Float<'a>>,
    pub rate: Float<'a>,
    /// 0 asks for the usual one.
    pub tick: Float<'a>,
    /// The rows for which it can wait, if nothing bounds the wait.
    pub spare_rows: Float<'a>,
}

pub struct Dimensions<'a> {
    /// Whether the rate and the tick will do.
    pub is_valid: Bool<'a>,
    /// Whether no bound or length is NaN.
    pub is_defined: Bool<'a>,
    /// The tick is ten to this power.
    pub exponent: Int<'a>,
    pub main: Area<'a>,
    /// What early verdicts need besides, and whether any memory could hold both.
    pub early: Area<'a>,
    pub early_fits: Bool<'a>,
}

impl<'a> Dimensions<'a> {
    pub fn new(stream: &State, request: &Request<'a>) -> Self {
        let Request { rate, tick, .. } = *request;
        let code = rate.code();

        // The usual tick is a millionth of the shortest step, or the power of ten below that.
        let is_usual = tick.eq(code.float(0.0));
        let tick = is_usual.choose(code.float(1.000001e-6) / rate, tick);
        let exponent = decade(tick).min(0);
        let is_tick_valid =
            code.float(1e-30).le(tick) & (is_usual | Wide::power_of_ten(exponent).high.eq(tick));

        let ticks_per_unit = ticks_per_unit(exponent);
        let arguments = arguments(stream, request);
        let sizer = &mut Sizer::new(
            &arguments,
            stream.arguments,
            ticks_per_unit,
            stream.fixed_bytes,
        );
        let range = aim(sizer, stream);
        let window = range.ahead + range.back;

        // The factor makes up for rounding, and the sum for the samples at both ends.
        let limit = code.float(max_bytes(code.machine()));
        let samples = window.to_float() / ticks_per_unit * rate * 1.000001;
        let max_samples = samples.best(limit, Sense::Min).to_int() + 2;
        sizer.set(stream.header.window, window);
        sizer.set(stream.header.max_samples, max_samples);
        let atom_pieces = place(sizer, stream, request, max_samples, window);

        let main = sizer.next_area(stream.early.as_ref().map_or(0, |it| it.fixed_bytes));
        if let Some(network) = &stream.early {
            network.place(sizer, &atom_pieces, range.back);
        }
        let early = sizer.next_area(0);

        let fits = window.lt(FARTHEST) & main.rough_bytes.lt(limit);
        Self {
            is_valid: code.float(0.0).lt(rate) & is_tick_valid & fits,
            is_defined: sizer.is_defined(),
            exponent,
            early_fits: (main.rough_bytes + early.rough_bytes).lt(limit),
            main,
            early,
        }
    }
}

/// The parameters, and then the bounds that are computed from them.
fn arguments<'a>(stream: &State, request: &Request<'a>) -> Vec<Float<'a>> {
    let mut arguments = request.parameters.clone();
    for bound in stream.routine.formulas[0].bounds() {
        arguments.push(duration(request.rate.code(), &request.parameters, bound));
    }
    arguments
}

/// Sets every window and length, and gives how far the stream looks.
fn aim<'a>(sizer: &mut Sizer<'a>, stream: &State) -> Range<'a> {
    // With no outer operator, the answer is about time 0.
    let mut from = sizer.code.int(0);
    let mut to = sizer.code.int(1);
    if let Some(outer) = &stream.graph.outer {
        // They are the positions that see time 0 if they look back through the same interval.
        let view = sizer.view(&Reach::Interval(outer.interval.clone(), Direction::Past));
        from = view.seen_from(from).min(NEVER);
        to = view.seen_until(to).min(NEVER);
    }
    sizer.set(stream.header.from, from);
    sizer.set(stream.header.to, to);
    sizer.set(stream.header.reported, from);

    match &stream.machinery {
        Machinery::Staged(stages) => staged::aim(sizer, stages, stream.routine.cells),
        Machinery::Fused(circuit) => circuit.aim(sizer),
    }
}

/// Places all that grows with the rate, and gives the most pieces of each atom that can matter at once.
fn place<'a>(
    sizer: &mut Sizer<'a>,
    stream: &State,
    request: &Request<'a>,
    max_samples: Int<'a>,
    window: Int<'a>,
) -> Vec<Float<'a>> {
    let atoms = 0..stream.graph.atoms.len();
    match &stream.machinery {
        Machinery::Staged(stages) => {
            let waited = stream
                .waits
                .rows(stream.routine.cells, request.rate, request.spare_rows);
            let rooms = Capacity::new(stream, stages, max_samples, window, waited).rooms(sizer);
            staged::place(sizer, stream, stages, max_samples, &rooms);
            atoms
                .map(|atom| rooms[stages.of_atom(atom)].pieces)
                .collect()
        }
        Machinery::Fused(circuit) => {
            let rows = circuit.place(sizer, max_samples, stream.header.verdicts);
            atoms.map(|_| rows).collect()
        }
    }
}

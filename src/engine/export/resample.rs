//! A formula's inputs over a whole trace, on one clock.
//!
//! `sampled` defines the terms. This runs each of its nodes over the whole trace in turn, and gives it
//! arrays to write in.

use std::collections::HashMap;

use super::abi::Status;
use super::column::{SparseColumn, each_full_cell};
use super::decimal::Wide;
use super::routine::Routine;
use super::sampled::{
    Cell, Cursor, KEPT_WORDS, Node, NodeId, Origin, Pipeline, Sink, Site, Source, Step, Track,
    Walk, or_zero,
};
use super::series::{Link, Output, Series, TickSet, Ticks};
use super::values::{Values, written_duration};
use super::workspace::{HEADER, Workspace, last_tick};
use crate::engine::operators::in_ticks;
use crate::engine::plan::Shape;
use crate::ir::{Float, Int, WORD};
use crate::logic::{Core, Term, TermKind};

/// Several series on one clock.
pub struct Aligned<'a> {
    pub ticks: Ticks<'a>,
    pub columns: Vec<Int<'a>>,
}

/// The addresses of a series on a clock that others share.
#[derive(Clone, Copy)]
struct Columns<'a> {
    values: Int<'a>,
    /// What each row approaches at the next. The last row has none.
    approached: Int<'a>,
}

struct Resampler<'w, 'a> {
    base: Int<'a>,
    workspace: &'w mut Workspace,
    parameters: &'w [Float<'a>],
    pipeline: &'w Pipeline,
    /// The trace's ticks.
    own: Ticks<'a>,
    sparse: HashMap<usize, SparseColumn<'a>>,
    /// That of each node so far.
    series: Vec<Series<'a>>,
}

/// The values of a core's inputs on the union of their clocks.
pub fn resample<'a>(
    base: Int<'a>,
    workspace: &mut Workspace,
    routine: &Routine,
    core: &Core,
    parameters: &[Float<'a>],
) -> Aligned<'a> {
    let mut pipeline = Pipeline::new(core, &routine.signals, routine.cells);
    let inputs = core.inputs().iter();
    let ids: Vec<NodeId> = inputs.map(|input| pipeline.backfilled(input)).collect();

    let mut resampler = Resampler {
        base,
        workspace,
        parameters,
        pipeline: &pipeline,
        own: Ticks {
            address: base.load(HEADER.arrays),
            rows: base.load(HEADER.rows),
            sets: vec![TickSet::new()],
        },
        sparse: HashMap::new(),
        series: Vec::new(),
    };
    for (id, node) in pipeline.nodes.iter().enumerate() {
        let series = match &node.origin {
            Origin::Source(source) => resampler.read(id, source),
            Origin::Step(step, operands) => resampler.follow(id, step, operands),
        };
        resampler.series.push(series);
    }
    resampler.align(core.inputs(), &ids)
}

impl<'a> Resampler<'_, 'a> {
    fn read(&mut self, id: NodeId, source: &Source) -> Series<'a> {
        let code = self.base.code();
        let shape = self.pipeline.nodes[id].shape;
        let sparse = source.signal().and_then(|signal| self.sparse(signal));

        // The caller's own array will do.
        if let Source::Column(signal) = *source {
            let values = sparse.map_or_else(|| self.column(signal), |it| it.filled);
            return Series {
                ticks: self.own.clone(),
                values,
                befores: (shape == Shape::Linear).then(|| self.befores(signal)),
            };
        }

        let sets = match source {
            Source::Constant(_) => added_sets(id, 1).collect(),
            Source::Samples(_) => added_sets(id, 2).collect(),
            Source::Gaps(_) => added_sets(id, 1).chain([TickSet::new()]).collect(),
            _ => self.own.sets.clone(),
        };
        let output = self.output(sets, shape);

        let max_gap = code.float(self.pipeline.cells.max_gap().unwrap_or(f64::INFINITY));
        let max_gap = in_ticks(max_gap, self.base.load_float(HEADER.ticks_per_unit));
        let tick_length = self.tick_length();
        let write = |cell: Cell<'a>| cell.write(source, max_gap, tick_length, &output);

        match (source, sparse) {
            (Source::Constant(term), _) => {
                let value = Values::without_inputs(code, self.parameters).of(term);
                write(Cell::full(code.int(-1), code.int(0), value));
            }
            (Source::Samples(signal), Some(column)) if shape == Shape::Linear => {
                let befores = self.befores(*signal);
                column.each_cell(&self.own, |row, cell| {
                    let approached = befores.at(row).load_float(0);
                    write(Cell { approached, ..cell });
                });
            }
            (_, Some(column)) => column.each_cell(&self.own, |_, cell| write(cell)),
            (_, None) => each_full_cell(&self.own, None, |_, cell| write(cell)),
        }
        if shape == Shape::Linear {
            output.end_at(last_tick(self.base));
        }
        output.series()
    }

    /// The caller's samples of a signal.
    fn column(&self, signal: usize) -> Int<'a> {
        self.base
            .load(self.workspace.signals + WORD * signal as i32)
    }

    /// What a linear signal approaches at each of them.
    fn befores(&self, signal: usize) -> Int<'a> {
        self.base
            .load(self.workspace.befores + WORD * signal as i32)
    }

    /// `None` if no cell may be empty.
    fn sparse(&mut self, signal: usize) -> Option<SparseColumn<'a>> {
        self.pipeline.cells.max_gap()?;
        if !self.sparse.contains_key(&signal) {
            let filled = self.arrays(1);
            let column = SparseColumn::new(self.base, &self.own, self.column(signal), filled);
            self.sparse.insert(signal, column);
        }
        self.sparse.get(&signal).copied()
    }

    fn follow(&mut self, id: NodeId, step: &Step, operands: &[NodeId]) -> Series<'a> {
        let base = self.base;
        let code = base.code();
        let node = &self.pipeline.nodes[id];
        let operands: Vec<Series> = operands.iter().map(|it| self.series[*it].clone()).collect();

        let read = union_of_sets(operands.iter().map(|operand| &operand.ticks));
        let are_in_step = operands.iter().all(|it| it.ticks.sets.len() == read.len());
        let mut output = self.output(written_sets(id, node, step, read), node.shape);
        let arrays = output.sets.len() as i64;

        if step.rows_in_long_step().is_some() {
            // Room for many rows in every step would seldom be used, so there is one array for them.
            // A row is kept before it is written, so one place stays free.
            self.workspace.can_grow = true;
            let array_rows = base.load(HEADER.array_bytes) / i64::from(WORD);
            output.max_rows = Some(array_rows * arrays - 1);
        }
        let kept = step
            .keeps_window()
            .then(|| self.arrays(KEPT_WORDS * arrays));

        let site = Site {
            base,
            arguments: self.parameters,
            length: step.length().map_or(code.int(0), |it| self.ticks_in(it)),
            tick_length: self.tick_length(),
            kept: &|row| kept.expect("only a mean keeps rows").at(row * KEPT_WORDS),
            sink: &output,
        };
        let walk = Walk {
            cursors: operands.into_iter().map(cursor).collect(),
            are_in_step,
        };

        let end = last_tick(base);
        let follower = step.follower(&mut self.workspace.layout, node.shape, node.has_gaps);
        follower.start(base);
        walk.each_row(end + 1, |row| follower.push(site, row));
        follower.finish(site, end);
        output.series()
    }

    fn align(&mut self, inputs: &[Term], ids: &[NodeId]) -> Aligned<'a> {
        // A formula that reads no signal still needs one row.
        let mut ticks = Ticks {
            address: self.own.address,
            rows: self.base.code().int(1),
            sets: Vec::new(),
        };
        for id in ids {
            ticks = self.union(ticks, &self.series[*id].ticks.clone());
        }

        let mut known = HashMap::new();
        let mut columns = Vec::new();
        for (input, id) in inputs.iter().zip(ids) {
            let own = *known.entry(id).or_insert_with(|| self.on(*id, &ticks));
            columns.push(match input.kind() {
                TermKind::Approached(_) => own.approached,
                _ => own.values,
            });
        }
        Aligned { ticks, columns }
    }

    fn union(&mut self, first: Ticks<'a>, second: &Ticks<'a>) -> Ticks<'a> {
        let sets = union_of_sets([&first, second]);

        // A clock that has all of the other's sets has all of its ticks.
        if sets.len() == first.sets.len() {
            return first;
        }
        if sets.len() == second.sets.len() {
            return second.clone();
        }

        let address = self.arrays(sets.len() as i64);
        Ticks {
            address,
            rows: first.merge(second, address),
            sets,
        }
    }

    /// A node's values on a clock that has all of its ticks. The kernels get 0 where it is unknown.
    fn on(&mut self, id: NodeId, ticks: &Ticks<'a>) -> Columns<'a> {
        let code = self.base.code();
        let node = &self.pipeline.nodes[id];
        let series = self.series[id].clone();
        let as_it_is = Columns {
            values: series.values,
            approached: series.befores.unwrap_or(series.values) + i64::from(WORD),
        };

        // Sets that differ often come to the same ticks, as after a shift by a whole number of steps.
        let has_other_ticks = series.ticks.rows.ne(ticks.rows);
        let has_other_sets = series.ticks.sets.len() != ticks.sets.len();
        let needs_copy = match (&node.origin, node.shape) {
            (_, Shape::Held) if !node.has_gaps && !has_other_sets => return as_it_is,
            (_, Shape::Held) if !node.has_gaps => has_other_ticks,
            // No line leads to an infinity, and only a huge sample can be one.
            (Origin::Source(Source::Column(_)), Shape::Linear) => {
                has_other_ticks | self.base.load(HEADER.has_huge_samples).ne(0)
            }
            _ => code.int(0).eq(0),
        };

        let values = self.arrays(ticks.rows_per_sample());
        let befores = series.befores.map(|_| self.arrays(ticks.rows_per_sample()));
        code.when(needs_copy, || {
            let cursor = cursor(series);
            code.each(code.int(0), ticks.rows, |row| {
                let reading = cursor.move_to(ticks.at(row));
                values.at(row).store(0, or_zero(reading.value));
                if let Some(befores) = befores {
                    befores.at(row).store(0, or_zero(reading.before));
                }
            });
        });

        let approached = befores.unwrap_or(values) + i64::from(WORD);
        Columns {
            values: needs_copy.choose(values, as_it_is.values),
            approached: needs_copy.choose(approached, as_it_is.approached),
        }
    }

    fn arrays(&mut self, count: i64) -> Int<'a> {
        self.workspace.take_arrays(self.base, count)
    }

    fn output(&mut self, sets: Vec<TickSet>, shape: Shape) -> Output<'a> {
        let code = self.base.code();
        let arrays = sets.len() as i64;
        let output = Output {
            ticks: self.arrays(arrays),
            values: self.arrays(arrays),
            befores: (shape == Shape::Linear).then(|| self.arrays(arrays)),
            sets,
            rows: code.var(code.int(0)),
            max_rows: None,
        };
        output.start();
        output
    }

    fn ticks_in(&self, length: &Term) -> Int<'a> {
        let code = self.base.code();
        let length = written_duration(code, self.parameters, length);
        code.return_if(length.is_nan(), Status::Undefined);
        in_ticks(length, self.base.load_float(HEADER.ticks_per_unit))
    }

    fn tick_length(&self) -> Wide<'a> {
        Wide::power_of_ten(self.base.load(HEADER.exponent))
    }
}

fn cursor(series: Series<'_>) -> Cursor<'_, Series<'_>> {
    let before_the_first = series.values.code().int(-series.stride());
    Cursor::new(series, before_the_first)
}

fn union_of_sets<'t, 'a: 't>(clocks: impl IntoIterator<Item = &'t Ticks<'a>>) -> Vec<TickSet> {
    let mut sets = Vec::new();
    for set in clocks.into_iter().flat_map(|ticks| &ticks.sets) {
        if !sets.contains(set) {
            sets.push(set.clone());
        }
    }
    sets
}

fn added_sets(node: NodeId, count: i64) -> impl Iterator<Item = TickSet> {
    (0..count).map(move |index| vec![Link::Added { node, index }])
}

/// The sets of a step's ticks, given those that it reads.
fn written_sets(id: NodeId, node: &Node, step: &Step, mut sets: Vec<TickSet>) -> Vec<TickSet> {
    if let (Step::Shift(by), Shape::Held) = (step, node.shape) {
        for set in &mut sets {
            set.push(Link::Shift(by.clone()));
        }
        return sets;
    }

    let read = sets.len() as i64;
    let count = match step {
        Step::Initial | Step::Final => 1,
        // These add a row at each end at most, and an array has room for two.
        Step::Shift(_) | Step::Spanning | Step::Backfilled => read + 1,
        _ => read * step.rows_per_row(node.shape) + i64::from(step.rows_in_long_step().is_some()),
    };
    if !node.keeps_rows {
        sets.clear();
    }

    let added = count - sets.len() as i64;
    sets.extend(added_sets(id, added));
    sets
}

//! Fills in the state of a new stream.

use super::dimensions::Dimensions;
use super::key::TOP;
use super::ring::Writer;
use super::stage::{Applying, Stage, Work};
use super::state::{OPEN, State};
use crate::engine::export::layout::clear;
use crate::engine::export::sampled::{LATE, PUNCTUAL};
use crate::engine::operators::linear::LinearWorkings;
use crate::engine::operators::{Level, Sink};
use crate::engine::plan::Shape;
use crate::ir::{Int, WORD};

impl State<'_> {
    /// Sets the fixed fields. Only they are cleared, so memory that no sample reaches costs nothing.
    pub fn start_fields<'a>(&self, state: Int<'a>, dimensions: &Dimensions<'a>) {
        let code = state.code();
        clear(state, self.fixed_bytes);
        for setting in &dimensions.settings {
            state.store(setting.field, setting.value);
        }
        self.clock.start(state, dimensions.exponent);

        for (signal, held) in self.held.iter().enumerate() {
            // A stream cannot know that a signal will start in time, unless `foresee` is told so.
            state.store(held.tick, code.int(LATE));
            // An empty cell in the first row is then refused, as any NaN is.
            if self.graph.initials.contains(&signal) {
                state.store(held.value, code.float(f64::NAN));
            }
        }

        state.store(self.header.least, code.int(TOP));
        state.store(self.header.phase, code.int(OPEN));
    }

    /// Takes in what `watch` has seen of each signal's start: its first value or NaN, and whether
    /// that is late.
    pub fn foresee<'a>(&self, state: Int<'a>, pairs: Int<'a>) {
        let code = state.code();
        for (signal, held) in self.held[..self.routine.starts()].iter().enumerate() {
            let pair = 2 * WORD * signal as i32;
            let first = pairs.load_float(pair);
            code.when(first.is_nan().negated(), || state.store(held.value, first));

            let is_late = pairs.load_float(pair + WORD).ne(code.float(0.0));
            let tick = is_late.choose(code.int(LATE), code.int(PUNCTUAL));
            state.store(held.tick, tick);
        }
    }

    /// Rings take their places as fixed, so this cannot share a function with `start_fields`.
    pub fn start_stages(&self, state: Int) {
        for stage in &self.stages {
            start_stage(state, stage);
        }
    }
}

fn start_stage(state: Int, stage: &Stage) {
    let code = state.code();
    stage.ring.start(state);

    stage.ring.writing(state, None, |sink| match &stage.work {
        Work::Follow(following) => following.follower.start(state),
        Work::Compute(computation) => {
            for (_, previous) in &computation.lines {
                previous.start(state);
            }
        }

        Work::Constant(sense) => sink.write(code.int(0), i64::top(code, *sense)),
        Work::Apply(applying) => start_operator(state, applying, sink),
        Work::Since(_, fields) => fields.start(state, sink),
        Work::LookAhead(_, fields) => fields.start(state),
        Work::SlopingUntil(_, fields) => fields.queue.start(state),
        Work::Read(..) => {}
    });
}

fn start_operator<'a>(state: Int<'a>, applying: &Applying, sink: &Writer<'a>) {
    let code = state.code();
    let operator = applying.operator;
    let memory = applying.memory.iter().zip(operator.memory());

    if sink.ring.shape == Shape::Held {
        for (field, sense) in memory {
            state.store(*field, i64::bottom(code, sense));
        }
        return operator.start(sink);
    }

    for (field, sense) in memory {
        state.store(*field, f64::bottom(code, sense));
    }
    operator.start_linear(&LinearWorkings {
        sink,
        memory: &[],
        view: applying.view(state),
    });
}

//! Starts each stage of a new stream.

use super::ring::Writer;
use super::stage::{Applying, Stage, Stages, Work};
use crate::engine::operators::linear::LinearWorkings;
use crate::engine::operators::{Level, Sink};
use crate::engine::plan::Shape;
use crate::ir::Int;

pub fn start(stages: &Stages, state: Int) {
    for stage in &stages.list {
        start_stage(state, stage);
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

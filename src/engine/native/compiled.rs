//! What compiling leaves for every monitor of a program to share.

use super::prebuilt::Task;
use crate::engine::kernels::Frame;
use crate::engine::monitor::{Question, Request};
use crate::engine::plan::Answer;
use crate::logic::is_approached;

pub type Entry = unsafe extern "C" fn(*mut Frame) -> u64;
/// What `kernels::define_values` adds.
pub type Values = unsafe extern "C" fn(*const Frame, usize, usize, *mut f64) -> u64;

#[derive(Clone, Copy)]
pub struct CompiledAnswer {
    pub answer: Answer,
    pub entry: Entry,
}

/// The entry points about one core.
#[derive(Clone, Default)]
pub struct Answers {
    // A search asks these at every probe, so each has a place of its own.
    pub verdict: Option<CompiledAnswer>,
    pub robustness: Option<CompiledAnswer>,
    pub limits: Vec<Option<CompiledAnswer>>,
    pub over_time: Vec<CompiledAnswer>,
}

/// A plan's entry points, and the shape of the memory that they expect.
pub struct Compiled {
    pub cores: Vec<Answers>,
    /// Whether each input is the values that a line approaches.
    pub are_approached: Vec<bool>,
    pub arguments: usize,
    /// One for each node of the plan, if a prebuilt kernel computes it.
    pub tasks: Vec<Option<Task>>,
    /// The terms that those kernels read.
    pub terms: Vec<Values>,
    /// The nodes that generated kernels compute, in the workspace.
    pub generated_nodes: usize,
    pub has_lines: bool,
    /// Samples after this time are never read.
    pub horizon: f64,
}

impl Compiled {
    pub fn new(requests: &[Request], tasks: Vec<Option<Task>>) -> Self {
        let core = requests[0].core;
        let unanswered = Answers {
            limits: vec![None; core.parameters.len()],
            ..Answers::default()
        };

        Self {
            cores: vec![unanswered; requests.len()],
            are_approached: core.inputs().iter().map(is_approached).collect(),
            arguments: core.arguments(),
            tasks,
            terms: Vec::new(),
            generated_nodes: 0,
            has_lines: core.inputs().iter().any(is_approached),
            horizon: f64::INFINITY,
        }
    }

    pub fn add(&mut self, compiled: CompiledAnswer) {
        let answers = &mut self.cores[compiled.answer.core];
        match compiled.answer.question {
            Question::Verdict => answers.verdict = Some(compiled),
            Question::Robustness => answers.robustness = Some(compiled),
            Question::Limit(parameter) => answers.limits[parameter] = Some(compiled),
            Question::VerdictOverTime | Question::RobustnessOverTime => {
                answers.over_time.push(compiled);
            }
        }
    }
}

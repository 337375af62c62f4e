//! Spatial formulas, as jobs and searches see them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::evaluation::{Algorithms, Compiled, Evaluation};
use super::memo::Memo;
use super::operation::Signal;
use super::plan::Plan;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Result;
use crate::base::memory::locked;
use crate::data::batch::{Fields, Spot};
use crate::engine::monitor::{Monitor, Program, Question, Request, Step};
use crate::logic::{Core, Samples};

/// A search keeps no more signals than this, however much memory there is.
const MAX_MEMO_BYTES: usize = 512 << 20;

/// Makes a program for cores that have no spatial operator.
type Compile<'a> = &'a dyn Fn(&[Request]) -> Result<Box<dyn Program + Send>>;

pub struct SpatialProgram {
    compiled: Compiled,
    /// The node that answers each question, about each core by its number.
    roots: HashMap<(usize, Question), usize>,
    arguments: usize,
    /// One for each batch that is being asked about. A program may outlive many.
    memos: Mutex<Vec<(Weak<Fields>, Arc<Memo>)>>,
}

struct SpatialMonitor<'a> {
    program: &'a SpatialProgram,
    core: usize,
    arguments: Vec<f64>,
    place: usize,
    work: Option<Work<'a>>,
}

struct Work<'a> {
    evaluation: Evaluation<'a>,
    memo: Arc<Memo>,
}

impl SpatialProgram {
    pub fn new(
        context: &Context,
        requests: &[Request],
        algorithms: Algorithms,
        compile: Compile,
    ) -> Result<Self> {
        let mut plan = Plan::default();
        let mut roots = HashMap::new();
        for (number, request) in requests.iter().enumerate() {
            // No limit is solved for, so a search bisects.
            for &question in request
                .questions
                .iter()
                .filter(|it| !matches!(it, Question::Limit(_)))
            {
                roots.insert((number, question), plan.ask(request.core, question));
            }
        }

        let locals = compile(&plan.locals.iter().map(request).collect::<Vec<_>>())?;
        let stages = plan.stages.iter().map(|stage| compile(&[request(stage)]));
        Ok(Self {
            compiled: Compiled {
                context: context.clone(),
                algorithms,
                locals,
                stages: stages.collect::<Result<_>>()?,
                plan,
            },
            roots,
            arguments: requests[0].core.arguments(),
            memos: Mutex::default(),
        })
    }

    fn memo(&self, fields: &Arc<Fields>) -> Arc<Memo> {
        let mut memos = locked(&self.memos);
        memos.retain(|(owner, _)| owner.strong_count() > 0);

        let owner = Arc::downgrade(fields);
        if let Some((_, memo)) = memos.iter().find(|(each, _)| each.ptr_eq(&owner)) {
            return memo.clone();
        }
        let memo = Arc::<Memo>::default();
        memos.push((owner, memo.clone()));
        memo
    }
}

fn request((core, questions): &(Core, [Question; 1])) -> Request<'_> {
    Request { core, questions }
}

impl Program for SpatialProgram {
    fn monitor<'a>(&'a self) -> Box<dyn Monitor<'a> + 'a> {
        Box::new(SpatialMonitor {
            program: self,
            core: 0,
            arguments: vec![0.0; self.arguments],
            place: 0,
            work: None,
        })
    }
}

impl SpatialMonitor<'_> {
    fn signal(&mut self, question: Question) -> Result<Signal, Cancelled> {
        let root = self.program.roots[&(self.core, question)];
        let work = self
            .work
            .as_mut()
            .expect("the batch of a spatial formula has places");
        work.evaluation.arguments.clone_from(&self.arguments);

        if self.arguments.is_empty() {
            work.answer_all_asked(root)?;
        } else {
            let memory = self.program.compiled.context.memory();
            work.memo
                .limit_to(MAX_MEMO_BYTES.min(memory.available() / 4));
        }
        Ok(work
            .evaluation
            .signals(&work.memo, root, &[self.place])?
            .remove(0))
    }
}

impl Work<'_> {
    /// With no parameters, every row of a field wants the same. So all are answered when the first
    /// asks, and only the answers are kept.
    fn answer_all_asked(&mut self, root: usize) -> Result<(), Cancelled> {
        let slot = self.memo.slot(self.evaluation.key(root));
        let mut slot = locked(&slot);
        if !slot.signals.is_empty() {
            return Ok(());
        }

        let asked = self.evaluation.fields.asked(self.evaluation.field);
        let signals = self.evaluation.signals(&Memo::default(), root, asked)?;
        slot.signals.extend(asked.iter().copied().zip(signals));
        Ok(())
    }
}

impl<'a> Monitor<'a> for SpatialMonitor<'a> {
    /// It reads the samples of every place for itself.
    fn load(&mut self, _: &Samples<'a>) {}

    fn locate(&mut self, fields: &'a Arc<Fields>, spot: Spot) {
        self.work
            .take_if(|work| !std::ptr::eq(work.evaluation.fields, &**fields));
        let work = self.work.get_or_insert_with(|| Work {
            evaluation: Evaluation::new(&self.program.compiled, fields),
            memo: self.program.memo(fields),
        });

        work.evaluation.field = spot.field;
        self.place = spot.place;
    }

    fn select(&mut self, core: usize) {
        self.core = core;
    }

    fn set(&mut self, argument: usize, value: f64) {
        self.arguments[argument] = value;
    }

    fn holds(&mut self) -> Result<bool, Cancelled> {
        Ok(self.signal(Question::Verdict)?[0].value > 0.0)
    }

    fn robustness(&mut self) -> Result<f64, Cancelled> {
        // Adding 0 turns -0 into 0, which is what a table should show.
        Ok(self.signal(Question::Robustness)?[0].value + 0.0)
    }

    fn steps(&mut self, question: Question) -> Result<Vec<Step>, Cancelled> {
        Ok(self.signal(question)?.to_vec())
    }
}

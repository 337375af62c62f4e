//! Programs that are kept, for work that asks the same of one file after another.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::engine::Engine;
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::base::memory::locked;
use crate::engine::monitor::{Program, Question, Request};
use crate::logic::{CoreFormula, Term};

/// Each holds some pages of code. Files that differ in many ways must not add them without end.
const MAX_PROGRAMS: usize = 1000;

/// All the programs of one cache come from one engine, and have no parameters.
#[derive(Default)]
pub struct Programs(Mutex<HashMap<Key, Arc<dyn Program + Send>>>);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    inputs: Vec<Term>,
    requests: Vec<(CoreFormula, Vec<Question>)>,
}

impl Key {
    fn of(requests: &[Request]) -> Self {
        let asked = requests
            .iter()
            .map(|request| (request.core.formula().clone(), request.questions.to_vec()));
        Self {
            inputs: requests[0].core.inputs().to_vec(),
            requests: asked.collect(),
        }
    }
}

impl Programs {
    /// The program for one or more cores on the same inputs.
    pub fn get(
        &self,
        context: &Context,
        engine: Engine,
        requests: &[Request],
    ) -> Result<Arc<dyn Program + Send>> {
        let key = Key::of(requests);
        if let Some(known) = self.lock().get(&key) {
            return Ok(known.clone());
        }

        // The lock is not held meanwhile, so threads can compile different programs at once.
        let span = requests[0].core.source().span();
        let program = engine.program_of_all(context, requests, span)?;

        let mut programs = self.lock();
        if programs.len() >= MAX_PROGRAMS {
            programs.clear();
        }
        Ok(programs.entry(key).or_insert(program.into()).clone())
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, HashMap<Key, Arc<dyn Program + Send>>> {
        locked(&self.0)
    }
}

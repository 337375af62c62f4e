//! The choice between the two engines.

use std::sync::Arc;

use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::batch::Batch;
use crate::engine::monitor::{Program, Question, Request};
use crate::engine::native::{Native, Sweep};
use crate::engine::overlap::{Overlapping, Policy};
use crate::engine::reference::Reference;
use crate::engine::search::Axis;
use crate::engine::space::{Algorithms, SpatialProgram};
use crate::logic::Core;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Engine {
    /// Compile each formula to machine code
    Native,
    /// Evaluate each operator by its definition: slow, and plainly correct
    #[value(alias = "reference")]
    Interp,
}

impl Engine {
    /// Makes a core ready for some questions. `span` is where the formula was written.
    pub fn program(
        self,
        context: &Context,
        core: &Core,
        questions: &[Question],
        span: Span,
    ) -> Result<Box<dyn Program + Send>> {
        self.program_of_all(context, &[Request { core, questions }], span)
    }

    /// The same for the traces of one batch.
    pub fn program_for(
        self,
        batch: &Batch,
        core: &Core,
        questions: &[Question],
        span: Span,
    ) -> Result<Box<dyn Program + Send>> {
        let context = batch.context();
        let are_long = (0..batch.len()).all(|trace| batch.traces.size(trace) >= Sweep::MIN_ROWS);
        if self == Self::Native && are_long {
            let sweep = Sweep::compile(context, Request { core, questions });
            let sweep = sweep.map_err(|error| error.diagnostic(|reason| refusal(span, &reason)))?;
            if let Some(sweep) = sweep {
                return Ok(Box::new(sweep));
            }
        }
        self.program(context, core, questions, span)
    }

    /// One program for several cores on the same inputs. What they have in common is computed once.
    pub fn program_of_all(
        self,
        context: &Context,
        requests: &[Request],
        span: Span,
    ) -> Result<Box<dyn Program + Send>> {
        if requests.iter().any(|it| it.core.formula().is_spatial()) {
            let algorithms = match self {
                Self::Native => Algorithms::Fast,
                Self::Interp => Algorithms::Plain,
            };
            let program = SpatialProgram::new(context, requests, algorithms, &|parts| {
                self.program_of_all(context, parts, span)
            })?;
            return Ok(Box::new(program));
        }

        match self {
            Self::Interp => {
                let cores = requests.iter().map(|request| request.core.clone());
                Ok(Box::new(Reference::of_all(context, cores.collect())))
            }
            Self::Native => match Native::compile(context, requests) {
                Ok(program) => Ok(Box::new(program)),
                Err(error) => Err(error.diagnostic(|reason| refusal(span, &reason))),
            },
        }
    }

    /// This engine's program for some cores, made to share work if the traces are windows that overlap.
    pub fn shared(
        self,
        program: Arc<dyn Program + Send>,
        cores: &[&Core],
        axes: &[Axis],
        batch: &Batch,
    ) -> Arc<dyn Program + Send> {
        let horizon = cores.iter().map(|core| core.horizon()).fold(0.0, f64::max);
        let is_spatial = cores.iter().any(|core| core.formula().is_spatial());
        if self == Self::Interp || is_spatial || !batch.traces.overlap_much(horizon) {
            return program;
        }

        let context = batch.context();
        Arc::new(Overlapping::new(
            context,
            program,
            cores,
            axes,
            Policy::Thrifty,
        ))
    }
}

fn refusal(span: Span, reason: &str) -> Diagnostic {
    let message = format!("this formula cannot be compiled for this machine: {reason}");
    Diagnostic::error(span, message).hint("`--engine interp` needs no compiler")
}

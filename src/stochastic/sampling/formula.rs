//! A formula that is compiled once, and how it reads the recorded columns at some parameters.

use std::sync::OnceLock;

use super::online::Plan;
use crate::base::context::Cancelled;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::job::Runner;
use crate::engine::monitor::{Monitor, Program, Question};
use crate::logic::{Core, Extent, Formula, Leaf, Signal, Term, TermKind};
use crate::stochastic::model::Model;
use crate::stochastic::outcome::Outcome;

/// What is asked of each run.
#[derive(Clone, Copy, PartialEq)]
pub enum Asked {
    Verdict,
    VerdictAndRobustness,
}

impl Asked {
    fn questions(self) -> &'static [Question] {
        match self {
            Self::Verdict => &[Question::Verdict],
            Self::VerdictAndRobustness => &[Question::Verdict, Question::Robustness],
        }
    }

    fn questions_over_time(self) -> &'static [Question] {
        match self {
            Self::Verdict => &[Question::VerdictOverTime],
            Self::VerdictAndRobustness => {
                &[Question::VerdictOverTime, Question::RobustnessOverTime]
            }
        }
    }

    pub fn outcome(self, core: &Core, monitor: &mut dyn Monitor) -> Result<Outcome, Cancelled> {
        let robustness = match self {
            Self::Verdict => f64::NAN,
            Self::VerdictAndRobustness => monitor.robustness()?,
        };

        // The sign gives the verdict, which spares a pass. The rounding of a crossing could turn it.
        let holds = if robustness.abs() > 0.0 && !core.formula().slopes() {
            robustness > 0.0
        } else {
            monitor.holds()?
        };
        Ok(Outcome { holds, robustness })
    }
}

/// A signal that a formula reads, and the column that records it.
pub struct RecordedSignal {
    pub signal: Term,
    pub column: usize,
}

pub struct CompiledFormula {
    pub core: Core,
    pub program: Box<dyn Program + Send>,
    /// It is compiled only once some run is long.
    plan: OnceLock<Plan>,
    pub signals: Vec<RecordedSignal>,
}

/// A formula at one value of each axis.
pub struct Binding {
    /// Its parameters, and then its computed bounds.
    pub arguments: Vec<f64>,
    pub inputs: Inputs,
}

pub enum Inputs {
    /// The monitor reads these recorded columns as they lie.
    Columns(Vec<usize>),
    /// It can do so only once they are checked for NaN. This is the core with its arguments filled in.
    Checked(Vec<usize>, Core),
    /// The runs must be resampled as loaded traces are, for such a core.
    Prepared(Core),
}

impl Inputs {
    pub fn columns(&self) -> Option<&[usize]> {
        match self {
            Self::Columns(columns) | Self::Checked(columns, _) => Some(columns),
            Self::Prepared(_) => None,
        }
    }
}

impl CompiledFormula {
    pub fn new(
        runner: Runner,
        formula: &Formula,
        parameters: usize,
        signals: Vec<RecordedSignal>,
        asked: Asked,
    ) -> Result<Self> {
        formula.refuse_spatial(
            "but this model has no places",
            "repeat it over a graph, as in `spread(model, grid(8, 8))`",
        )?;

        // A caller may ask for values outside the ranges, so the plan assumes nothing of them.
        let core = Core::new(formula, vec![Extent::ANY; parameters]);
        // A latch is unknown until it is first set, however complete a run is.
        let core = with_gaps_of(&core, |input| !input.find_terms(is_latch).is_empty());
        Ok(Self {
            program: compile(runner, &core, asked)?,
            core,
            plan: OnceLock::new(),
            signals,
        })
    }

    /// Compiles it again, for runs on which any input may at times be unknown.
    pub fn allow_gaps(&mut self, runner: Runner, asked: Asked) -> Result<()> {
        self.core = with_gaps_of(&self.core, |_| true);
        self.program = compile(runner, &self.core, asked)?;
        Ok(())
    }

    /// What checks it on a run as that goes.
    pub fn plan(&self, runner: Runner, asked: Asked) -> Result<&Plan> {
        if let Some(plan) = self.plan.get() {
            return Ok(plan);
        }

        // Compiling shares its work among threads, so none may wait for another that is at it.
        let plan = Plan::new(runner, &self.core, asked.questions_over_time())?;
        Ok(self.plan.get_or_init(|| plan))
    }

    /// Whether it depends on the rows themselves, and not only on the values that they hold.
    pub fn depends_on_rows(&self) -> bool {
        let source = self.core.source();
        !source.find_terms(depends_on_rows).is_empty()
    }

    /// `arguments` has a number for each of its parameters.
    pub fn bind(&self, mut arguments: Vec<f64>, has_gaps: bool) -> Result<Binding> {
        for bound in self.core.bounds() {
            let length = bound.decimal_value(&arguments);
            if length.is_nan() {
                return Err(Diagnostic::error(bound.span(), "this bound is NaN"));
            }
            arguments.push(length);
        }

        // An input that is no bare signal, such as a shift, has no column.
        let columns = self.core.inputs().iter().map(|input| self.column_of(input));
        let inputs = match columns.collect::<Option<_>>().filter(|_| !has_gaps) {
            Some(columns) if !self.may_be_nan(&arguments) => Inputs::Columns(columns),
            Some(columns) => Inputs::Checked(columns, self.prepared(&arguments)),
            None => Inputs::Prepared(self.prepared(&arguments)),
        };
        Ok(Binding { arguments, inputs })
    }

    fn column_of(&self, term: &Term) -> Option<usize> {
        let recorded = self.signals.iter().find(|it| it.signal == *term)?;
        Some(recorded.column)
    }

    /// Whether some comparison could be NaN, at any counts that a run can reach.
    fn may_be_nan(&self, arguments: &[f64]) -> bool {
        // Counts start within the limit, and a run has too few events to take them this far.
        let counts = Extent::new(-10.0 * Model::MAX_COUNT, 10.0 * Model::MAX_COUNT);
        let comparisons = self.core.comparisons();
        let mut margins = comparisons.iter().filter_map(|it| it.margin());
        margins.any(|margin| {
            let extent = margin.extent(&|leaf| match leaf {
                Leaf::Parameter(index) => Extent::new(arguments[index], arguments[index]),
                Leaf::Input(_) => counts,
            });
            extent.may_be_nan
        })
    }

    fn prepared(&self, arguments: &[f64]) -> Core {
        let core = self.core.with_arguments(arguments);
        let inputs = core.inputs().iter();
        let inputs = inputs.map(|input| input.replace_terms(|term| self.by_number(term)));
        core.with_inputs(inputs.collect())
    }

    /// A signal that names its recorded column by number, since those columns have no names.
    fn by_number(&self, term: &Term) -> Option<Term> {
        let signal = Signal {
            name: term.as_signal()?.name.clone(),
            boolean: false,
            column_name: String::new(),
            column_number: Some(self.column_of(term)? + 1),
            word: None,
            interpolation: term.as_signal()?.interpolation,
        };
        Some(Term::signal(signal, term.span()))
    }
}

/// The core for runs on which some more of its inputs may at times be unknown.
fn with_gaps_of(core: &Core, may_be_unknown: impl Fn(&Term) -> bool) -> Core {
    let inputs = core.inputs();
    let unmarked = (0..inputs.len()).filter(|index| {
        let input = &inputs[*index];
        let is_companion = matches!(input.kind(), TermKind::Gaps(_) | TermKind::Approached(_));
        !is_companion && may_be_unknown(input) && !inputs.contains(&input.gaps())
    });
    core.with_gaps(unmarked)
}

fn is_latch(term: &Term) -> bool {
    matches!(term.kind(), TermKind::Latch { .. })
}

fn compile(runner: Runner, core: &Core, asked: Asked) -> Result<Box<dyn Program + Send>> {
    let span = core.source().span();
    let engine = runner.engine;
    engine.program(runner.context, core, asked.questions(), span)
}

/// Whether this operator reads when its operand was sampled.
pub fn depends_on_rows(term: &Term) -> bool {
    term.has_memory() || term.is_linear()
}

//! The C functions that take a whole trace.
//!
//! ```text
//!                    0      1        2        3           4          5       6           7
//! monitor, pending   times  signals  samples  parameters  workspace  size    result      result
//! project, classify  times  signals  samples  workspace   size       result  result
//! ```
//!
//! A call that fails writes no result.

use super::abi::{C_INT, Exported, Status, pass_on, read_doubles, refuse_null};
use super::formula::Formula;
use super::intake::{Intake, Trace};
use super::interface::Interface;
use super::layout::Doubles;
use super::project::{EndCheck, Projector};
use super::routine::Routine;
use super::unbounded::refuse_unbounded;
use super::workspace::{HEADER, Workspace};
use crate::engine::monitor::Question;
use crate::ir::Type::{Address, Size};
use crate::ir::{Code, Int, Module, Type, WORD};
use crate::logic::Core;

const WITH_PARAMETERS: &[Type] = &[
    Address, Address, Size, Address, Address, Size, Address, Address,
];
const WITHOUT_PARAMETERS: &[Type] = &[Address, Address, Size, Address, Size, Address, Address];

pub fn define(module: &mut Module, routine: &Routine) -> Vec<Exported> {
    let cores = Cores::new(routine);
    let signals = &routine.signals;
    let mut workspace = Workspace::new(signals, routine.parameters, cores.max_arguments(routine));
    let results = Doubles::new(&mut workspace.layout, 2 * routine.formulas.len());

    let formulas = define_formulas(module, routine, &mut workspace);
    let showings = cores.define_showings(module, routine, &mut workspace);
    let search = routine.search.as_ref();
    let projector =
        search.map(|search| Projector::define(module, search, &formulas[0], &mut workspace));
    let end_check = cores.define_end_check(module, routine, &showings, &mut workspace);

    // Only now is the size of the workspace known, which every call checks.
    let calls = Calls {
        routine,
        intake: Intake::define(module, routine, &workspace),
        workspace,
        results,
    };
    let mut interface = Interface::new(module, routine);

    interface.add("workspace_size", &[Size], Size, |code| {
        calls.workspace.size(code.parameter(0))
    });
    if routine.classifies {
        interface.add_call("classify", WITHOUT_PARAMETERS, |code| {
            calls.answer(calls.begin(code, 3), &formulas);
        });
    } else {
        interface.add_call("monitor", WITH_PARAMETERS, |code| {
            let call = calls.begin_with_parameters(code, &routine.formulas);
            calls.answer(call, &formulas);
        });
        interface.add_call("pending", WITH_PARAMETERS, |code| {
            let shown = cores.showings.iter().map(|claim| &claim.core);
            let call = calls.begin_with_parameters(code, shown.chain(&routine.formulas));
            pending(call, &formulas[0], &showings);
        });
    }

    if let Some(projector) = projector {
        interface.add_call("project", WITHOUT_PARAMETERS, |code| {
            let call = calls.begin(code, 3);
            projector.project(call.base, end_check.as_ref(), call.first, call.second);
        });
        interface.add_call("at_end", &[Address, Address], |code| {
            let values = code.parameter(0);
            let flags = code.parameter(1);
            refuse_null(code, [values, flags]);
            projector.mark_ends(values, flags);
        });
    }
    interface.functions
}

fn define_formulas(
    module: &mut Module,
    routine: &Routine,
    workspace: &mut Workspace,
) -> Vec<Formula> {
    // Only a search asks for limits, so other exports carry no code for them.
    let mut questions = vec![Question::Robustness, Question::Verdict];
    if routine.search.is_some() {
        questions.extend((0..routine.parameters).map(Question::Limit));
    }

    let cores = routine.formulas.iter();
    cores
        .map(|core| Formula::define(module, routine, core, &questions, workspace))
        .collect()
}

/// The cores that a routine needs besides its own.
struct Cores {
    /// One for each verdict that may be pending, with `true` first.
    showings: Vec<Claim>,
    /// The formula with its cuts apart, if a point may owe its place to the end of a trace.
    apart: Option<Core>,
}

/// The core that holds if the trace shows a verdict.
struct Claim {
    verdict: bool,
    core: Core,
}

/// A `Claim` that has been compiled.
struct Showing {
    verdict: bool,
    formula: Formula,
}

impl Cores {
    fn new(routine: &Routine) -> Self {
        let core = &routine.formulas[0];

        let mut showings = Vec::new();
        for verdict in [true, false] {
            // Clusters have no `pending` to call.
            if !routine.classifies && core.may_be_pending(verdict) {
                let core = core.showing(verdict);
                showings.push(Claim { verdict, core });
            }
        }

        let searches_again = routine.search.is_some() && !core.cutting_parameters().is_empty();
        Self {
            showings,
            apart: searches_again.then(|| core.with_cuts_apart()),
        }
    }

    fn max_arguments(&self, routine: &Routine) -> usize {
        let shown = self.showings.iter().map(|claim| &claim.core);
        let all = routine.formulas.iter().chain(shown).chain(&self.apart);
        all.map(Core::arguments).max().unwrap_or(0)
    }

    fn define_showings(
        &self,
        module: &mut Module,
        routine: &Routine,
        workspace: &mut Workspace,
    ) -> Vec<Showing> {
        let mut showings = Vec::new();
        for Claim { verdict, core } in &self.showings {
            // To show that the formula holds is to hold under `whole`, where the second search runs.
            let mut questions = vec![Question::Verdict];
            if *verdict && self.apart.is_some() {
                questions.extend((0..routine.parameters).map(Question::Limit));
            }

            showings.push(Showing {
                verdict: *verdict,
                formula: Formula::define(module, routine, core, &questions, workspace),
            });
        }
        showings
    }

    fn define_end_check<'s>(
        &self,
        module: &mut Module,
        routine: &'s Routine,
        showings: &'s [Showing],
        workspace: &mut Workspace,
    ) -> Option<EndCheck<'s>> {
        let apart = self.apart.as_ref()?;
        let search = routine.search.as_ref()?;
        let core = &routine.formulas[0];

        // A parameter counts as cutting only if `true` may be pending, so that showing is there.
        let under_whole = &showings[0].formula;
        Some(EndCheck {
            horizon: core.horizon(),
            axes: core.cutting_parameters(),
            apart: Formula::define(module, routine, apart, &[Question::Verdict], workspace),
            under_whole: Projector::define(module, search, under_whole, workspace),
        })
    }
}

/// A call whose arguments have been checked, and whose trace has been taken in.
#[derive(Clone, Copy)]
struct Call<'a> {
    base: Int<'a>,
    /// The addresses of its two results.
    first: Int<'a>,
    second: Int<'a>,
}

struct Calls<'r> {
    routine: &'r Routine,
    workspace: Workspace,
    intake: Intake,
    /// The verdict and the robustness of each formula, until all have been found.
    results: Doubles,
}

impl Calls<'_> {
    /// `lent` is the place of the workspace among the arguments.
    fn begin<'a>(&self, code: &'a Code, lent: usize) -> Call<'a> {
        let trace = Trace {
            times: code.parameter(0),
            columns: code.parameter(1),
            samples: code.parameter(2),
        };
        let memory = code.parameter(lent);
        let size = code.parameter(lent + 1);
        let first = code.parameter(lent + 2);
        let second = code.parameter(lent + 3);

        // An empty array may well be null, so having no samples is the fault to report.
        let signals = self.routine.signals.len() as i64;
        code.return_if(trace.samples.eq(0), Status::NoSamples);
        refuse_null(code, [trace.times, memory, first, second]);
        refuse_null(code, (signals > 0).then_some(trace.columns));
        code.each(code.int(0), code.int(signals), |signal| {
            refuse_null(code, [trace.columns.address_at(signal)]);
        });

        // A size beyond 2^63 is negative here, and is enough for anything.
        let needed = self.workspace.size(trace.samples);
        let is_too_small = needed.eq(0) | (size.ge(0) & size.lt(needed));
        code.return_if(is_too_small, Status::TooSmall);

        let base = self.workspace.start(memory, size, trace.samples);
        pass_on(self.intake.call(base, trace));
        Call {
            base,
            first,
            second,
        }
    }

    /// The same for a call that is given the parameters of some cores.
    fn begin_with_parameters<'a, 'c>(
        &self,
        code: &'a Code,
        cores: impl IntoIterator<Item = &'c Core>,
    ) -> Call<'a> {
        let parameters = read_doubles(code.parameter(3), self.routine.parameters);
        for core in cores {
            refuse_unbounded(code, core, &parameters);
        }

        let call = self.begin(code, 4);
        self.workspace.parameters.store(call.base, parameters);
        call
    }

    /// Leaves the verdict and the robustness of each formula in the caller's two arrays.
    fn answer(&self, call: Call, formulas: &[Formula]) {
        let base = call.base;
        let code = base.code();

        for (index, formula) in formulas.iter().enumerate() {
            formula.start(base);
            pass_on(formula.check(base));

            // Adding zero turns -0 into 0. The sign of any other robustness is the verdict, unless
            // crossings have been rounded to ticks.
            let zero = code.float(0.0);
            let robustness = code.var(formula.robustness(base) + 0.0);
            let verdict = code.var(robustness.get());
            if self.routine.formulas[index].formula().slopes() {
                verdict.set(formula.verdict(base));
                let agrees = zero.lt(verdict.get() * robustness.get());
                robustness.set(agrees.choose(robustness.get(), zero));
            } else {
                code.when(robustness.get().eq(zero), || {
                    verdict.set(formula.verdict(base))
                });
            }
            base.store(self.results.field(2 * index), verdict.get());
            base.store(self.results.field(2 * index + 1), robustness.get());
        }

        // Only now is it certain that the call works.
        pass_on(base.load(HEADER.fault));
        for (index, pair) in (0..).zip(self.results.values(base).chunks(2)) {
            let holds = code.float(0.0).lt(pair[0]);
            call.first.store_c_int(C_INT * index, holds.bits());
            call.second.store(WORD * index, pair[1]);
        }
    }
}

/// Leaves the verdict, and whether it is pending, in the caller's two `int`s.
fn pending(call: Call, formula: &Formula, showings: &[Showing]) {
    let base = call.base;
    let code = base.code();
    formula.start(base);
    pass_on(formula.check(base));
    let holds = formula.holds(base).bits();

    // A verdict with no showing is never pending.
    let is_pending = code.var(code.int(0));
    for showing in showings {
        code.when(holds.eq(i64::from(showing.verdict)), || {
            showing.formula.start(base);
            is_pending.set(showing.formula.holds(base).negated().bits());
        });
    }

    pass_on(base.load(HEADER.fault));
    call.first.store_c_int(0, holds);
    call.second.store_c_int(0, is_pending.get());
}

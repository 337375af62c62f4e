//! `infer`: the values in some ranges that best explain the observed verdicts of some formulas.

use super::caller::{Argument, Caller};
use super::columns::rounded;
use super::explorer::{Exploration, Explorer};
use super::observed::{Observed, Observer};
use super::options::{Property, RunOptions, Scales};
use super::priors::{self, NamedPrior};
use super::ranges::Measure;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted};
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::stochastic::model::Instance;
use crate::stochastic::outcome::Outcome;
use crate::stochastic::sampling::Recording;
use crate::stochastic::surface::{Estimated, Estimation, Marginal, Range, Row, Rows};

const POINTS_PER_RANGE: usize = 60;

/// How many more may be added until the likelihood is settled.
const EXTRA_POINTS: usize = 360;

#[derive(Clone, Debug)]
pub struct InferOptions {
    /// Each with the place where it was given.
    pub priors: Vec<(NamedPrior, Span)>,
    /// How observed traces were recorded. With none, that is told from their rows.
    pub recorded: Option<Recording>,
    /// With none, there are 60 for each range, and more if the likelihood needs them.
    pub points: Option<usize>,
    /// At each point.
    pub runs: usize,
    pub scales: Scales,
    pub run: RunOptions,
}

impl Default for InferOptions {
    fn default() -> Self {
        Self {
            priors: Vec::new(),
            recorded: None,
            points: None,
            runs: 200,
            scales: Scales::default(),
            run: RunOptions::default(),
        }
    }
}

pub struct Inference {
    /// In the order of the estimates.
    pub ranges: Vec<Range>,
    pub estimated: Estimated,
    pub observations: u64,
    /// Where the verdicts came from.
    note: String,
}

pub fn infer(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    properties: &[Property],
    observed: Observed,
    options: &InferOptions,
) -> Result<Inference> {
    check_formulas(caller, properties.len())?;
    let exploration = Exploration {
        instance,
        properties,
        argument: Argument::Formulas,
        measure: Measure::Verdicts,
        scales: &options.scales,
        run: options.run,
    };
    let mut explorer = Explorer::new(runner, caller, exploration)?;

    let observer = Observer {
        runner,
        caller,
        properties,
        recorded: options.recorded,
        duration: options.run.duration,
    };
    // Traces change how runs are observed, so this comes before any run.
    let evidence = observer.evidence(observed, &mut explorer.sampler)?;
    explorer.check_runs(options.runs)?;

    let ranges = &explorer.ranges;
    let estimation = plan(caller, options, ranges, &evidence.rows, properties.len())?;
    let mut visits = explorer.visits(estimation.points as u64 * estimation.runs, row_of)?;
    let estimated = estimation.run(runner.context, ranges, &mut visits);
    let estimated = estimated.map_err(|error| explorer.at_call(error))?;

    warn_of_fit(caller, &estimated, properties.len());
    // Until the likelihood is settled, a wide interval may only mean too few runs.
    if estimated.is_settled {
        for (range, marginal) in ranges.iter().zip(&estimated.marginals) {
            warn_of_marginal(caller, range, marginal);
        }
    }

    Ok(Inference {
        ranges: ranges.clone(),
        estimated,
        observations: evidence.rows.total(),
        note: evidence.note,
    })
}

fn check_formulas(caller: &dyn Caller, count: usize) -> Result<()> {
    let limit = Estimation::MAX_FORMULAS;
    if count > limit {
        let message = format!("these {count} formulas are past the limit of {limit}");
        return Err(caller.error(Argument::Formulas, message));
    }
    Ok(())
}

fn row_of(run: &[Outcome]) -> Rows {
    Row::of(run.iter().map(|outcome| outcome.holds)).into()
}

fn plan<'a>(
    caller: &dyn Caller,
    options: &InferOptions,
    ranges: &[Range],
    observed: &'a Rows,
    formulas: usize,
) -> Result<Estimation<'a>> {
    let priors = priors::assign(caller, &options.priors, ranges)?;
    let affordable = Estimation::affordable_points(observed, formulas);
    caller.check_count(Argument::Points, options.points, 6..=affordable)?;

    let default_points = (POINTS_PER_RANGE * ranges.len()).min(affordable);
    let default_max_points = (default_points + EXTRA_POINTS).min(affordable);
    // A number of points that the caller gives is never added to.
    Ok(Estimation {
        formulas,
        observed,
        priors,
        points: options.points.unwrap_or(default_points),
        max_points: options.points.unwrap_or(default_max_points),
        runs: options.runs as u64,
    })
}

/// Gives the gravest reason, if there is any, to distrust the result as a whole.
fn warn_of_fit(caller: &dyn Caller, estimated: &Estimated, formulas: usize) {
    let runs = estimated.runs;
    let observed = caller.span_of(Argument::Observed);

    if let Some(row) = estimated.unseen.first() {
        let verdicts: Vec<String> = (0..formulas).map(|it| row.holds(it).to_string()).collect();
        let verdicts = verdicts.join(", ");
        let message = format!("none of {runs} runs gave the observed `{verdicts}`");
        let hint = "the model may not explain these data; check the ranges and the formulas' order";
        caller.warn(Diagnostic::warning(observed, message).hint(hint));
    } else if !estimated.fits {
        let message = "even at the estimate, the model is very unlikely to give these observations";
        let hint =
            "the intervals assume that it fits; check the ranges, the formulas and any priors";
        caller.warn(Diagnostic::warning(observed, message).hint(hint));
    } else if !estimated.is_settled {
        let message = format!("after {runs} runs the likelihood is still uncertain");
        let hint = "the intervals allow for that; narrow the ranges, or raise `runs:`";
        caller.warn(Diagnostic::warning(caller.span(), message).hint(hint));
    }
}

fn warn_of_marginal(caller: &dyn Caller, range: &Range, marginal: &Marginal) {
    let name = &range.name;
    let span = caller.span_of(Argument::Model);

    // With no data at all, the interval would cover 95% of the range.
    let shown = range.as_shown();
    let covered = shown.place(marginal.high) - shown.place(marginal.low);
    if covered > 0.85 {
        let message = format!("the observations say little about `{name}`");
        caller.warn(Diagnostic::warning(span, message).hint("add formulas, or a prior"));
    } else if !(0.001..=0.999).contains(&range.place(marginal.estimate)) {
        let message = format!("`{name}` is likeliest at an end of its range");
        caller.warn(Diagnostic::warning(span, message).hint("it may lie beyond"));
    }
}

impl Inference {
    pub fn table(&self) -> Table {
        let Estimated {
            marginals,
            correlations,
            log_likelihood,
            runs,
            ..
        } = &self.estimated;
        let estimates = marginals.iter().map(|it| it.estimate).collect();
        let lows = marginals.iter().map(|it| it.low).collect();
        let highs = marginals.iter().map(|it| it.high).collect();
        let deviations = marginals.iter().map(|it| it.deviation).collect();

        let mut table = Table::default()
            .with(
                "parameter",
                Column::texts(self.ranges.iter().map(|it| &it.name)),
            )
            .with("estimate", Column::Numbers(estimates))
            .with("low", Column::Numbers(lows))
            .with("high", Column::Numbers(highs))
            .with("deviation", rounded(deviations));

        let observations = counted(self.observations as usize, "observation");
        let summary = format!("{observations}, {runs} runs, log likelihood {log_likelihood:.1}");
        table.notes = vec![summary, self.note.clone()];
        // A program gets as fields what a person gets in the notes.
        table.extras.extend([
            ("log_likelihood".into(), (*log_likelihood).into()),
            ("correlations".into(), correlations.clone().into()),
            ("runs".into(), (*runs).into()),
        ]);
        table
    }
}

//! `smooth`: the probability of a formula, or the mean of a term, over ranges of parameters.

use super::caller::{Argument, Caller};
use super::columns::{estimates_table, rounded, share_decimals};
use super::explorer::{Exploration, Explorer, MAX_RUNS_AT_A_POINT};
use super::objective::{MeanExplorer, Objective, Quantity};
use super::options::{Property, RunOptions, Scales};
use super::ranges::Measure;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::stochastic::model::Instance;
use crate::stochastic::surface::{
    Guidance, MAX_POINTS, MAX_RUNS, Range, Scale, Smoothing, Surface, Trials,
};

/// The first runs, where the caller leaves them open.
struct Defaults {
    /// For one range, and for more.
    points: [usize; 2],
    runs: usize,
    min_runs: usize,
}

const FOR_VERDICTS: Defaults = Defaults {
    points: [64, 256],
    runs: 10,
    min_runs: 1,
};

/// A mean's noise must be measured at each point, which takes more runs there.
const FOR_MEANS: Defaults = Defaults {
    points: [32, 144],
    runs: 30,
    min_runs: 2,
};

#[derive(Clone, Debug, Default)]
pub struct SmoothOptions {
    /// The first points: 64 for one range, and otherwise 256. For a mean, 32 and 144.
    pub points: Option<usize>,
    /// At each of those: 10, or 30 for a mean.
    pub runs: Option<usize>,
    /// The most runs in all. Further runs go where the band is widest.
    pub budget: Option<usize>,
    /// Half of the width of a band that is narrow enough.
    pub tolerance: Option<f64>,
    pub scales: Scales,
    pub run: RunOptions,
}

pub fn smooth(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    objective: Objective,
    options: &SmoothOptions,
) -> Result<Surface> {
    let surface = match objective {
        Objective::Formula(property) => of_formula(runner, caller, instance, property, options)?,
        Objective::Mean(quantity) => of_mean(runner, caller, instance, quantity, options)?,
    };

    // The budget may have run out first.
    if let Some(tolerance) = options.tolerance {
        let half_width = surface.max_half_width(runner.context)?;
        if half_width > tolerance {
            caller.warn(too_wide(caller, surface.runs(), half_width));
        }
    }
    Ok(surface)
}

fn of_formula(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    property: Property,
    options: &SmoothOptions,
) -> Result<Surface> {
    let exploration = Exploration {
        instance,
        properties: &[property],
        argument: Argument::Formula,
        measure: Measure::Verdicts,
        scales: &options.scales,
        run: options.run,
    };
    let explorer = Explorer::new(runner, caller, exploration)?;
    check_counts(caller, options, &FOR_VERDICTS)?;

    let smoothing = plan(caller, options, &explorer.ranges)?;
    let mut visits = explorer.visits(smoothing.budget, |run| Trials::of(run[0].holds))?;
    let surface = smoothing.run(runner.context, &explorer.ranges, &mut visits);
    let mut surface = surface.map_err(|error| explorer.at_call(error))?;
    surface.title = explorer.title();
    Ok(surface)
}

fn of_mean(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    quantity: &Quantity,
    options: &SmoothOptions,
) -> Result<Surface> {
    let means = MeanExplorer::new(
        runner,
        caller,
        instance,
        quantity,
        &options.scales,
        options.run,
    )?;
    let explorer = &means.explorer;
    check_counts(caller, options, &FOR_MEANS)?;

    let smoothing = shared(caller, options, explorer.ranges.len(), &FOR_MEANS)?;
    let mut visits = means.visits(smoothing.budget)?;
    let surface = smoothing.means(runner.context, &explorer.ranges, &mut visits);
    let mut surface = surface.map_err(|error| explorer.at_call(error))?;
    surface.title = means.title();
    Ok(surface)
}

fn check_counts(caller: &dyn Caller, options: &SmoothOptions, defaults: &Defaults) -> Result<()> {
    caller.check_count(Argument::Points, options.points, 2..=MAX_POINTS)?;
    caller.check_count(Argument::Budget, options.budget, 1..=MAX_RUNS as usize)?;
    caller.check_count(
        Argument::Runs,
        options.runs,
        defaults.min_runs..=MAX_RUNS_AT_A_POINT,
    )
}

/// Three decimals, or more to show two digits.
fn half_width_text(half_width: f64) -> String {
    format!("±{half_width:.*}", share_decimals(&[half_width]).min(12))
}

fn too_wide(caller: &dyn Caller, runs: u64, half_width: f64) -> Diagnostic {
    let half_width = half_width_text(half_width);
    let message = format!("after {runs} runs the band is still {half_width} at its widest");
    Diagnostic::warning(caller.span_of(Argument::Tolerance), message)
        .hint("raise `budget:`; half the width takes about four times the runs")
}

/// How the runs of a probability are shared between the first points and the adaptive rounds.
pub(super) fn plan(
    caller: &dyn Caller,
    options: &SmoothOptions,
    ranges: &[Range],
) -> Result<Smoothing> {
    // A log scale spreads the points thin over the top decade. Unless the caller chose it, adaptive
    // rounds make up for that, within the same number of runs.
    let has_automatic_log = ranges
        .iter()
        .any(|range| range.scale != Scale::Linear && !options.scales.log.contains(&range.name));

    let mut options = options.clone();
    if options.budget.is_none() && options.tolerance.is_none() && has_automatic_log {
        let per_point = options.runs.unwrap_or(FOR_VERDICTS.runs);
        let default_points = FOR_VERDICTS.points[usize::from(ranges.len() > 1)];
        options.budget = Some(*options.points.get_or_insert(default_points) * per_point);
        options.runs = Some((per_point / 3).max(1));
    }
    shared(caller, &options, ranges.len(), &FOR_VERDICTS)
}

fn shared(
    caller: &dyn Caller,
    options: &SmoothOptions,
    dimensions: usize,
    defaults: &Defaults,
) -> Result<Smoothing> {
    let SmoothOptions {
        points,
        runs,
        budget,
        ..
    } = *options;
    let default_points = defaults.points[usize::from(dimensions > 1)];

    // Most of a budget is kept for where the first runs leave the band wide. Those are spread thin
    // before they are spread on fewer points, so that a narrow feature is seen.
    let share = budget.map_or(usize::MAX, |budget| budget / 3);
    let affordable = share / points.unwrap_or(default_points);
    let runs = runs.unwrap_or(affordable.clamp(defaults.min_runs, defaults.runs));
    let points = points.unwrap_or((share / runs).clamp(2, default_points));

    let first = points as u64 * runs as u64;
    let budget = match (budget, options.tolerance) {
        (Some(budget), _) => budget as u64,
        // A tolerance alone may be out of reach, so it still gets a budget.
        (None, Some(_)) => 100 * first,
        (None, None) => first,
    };
    if budget < first {
        let message =
            format!("the first {first} runs, at {points} points, are already past this budget");
        let error = caller.error(Argument::Budget, message);
        return Err(error.hint("raise it, or lower `points` or `runs`"));
    }

    Ok(Smoothing {
        points,
        runs: runs as u64,
        budget: budget.min(MAX_RUNS).max(first),
        tolerance: options.tolerance.unwrap_or(0.0),
    })
}

impl Surface {
    /// A row for each point that was simulated.
    pub fn table(&self, context: &Context) -> Result<Table> {
        let observations = self.observations();
        let runs = observations.iter().map(|it| it.runs as usize);
        let means = observations.iter().map(|it| it.mean).collect();
        let observed = if self.is_probability() {
            Column::Shares(means)
        } else {
            rounded(means)
        };
        let facts = Table::default()
            .with("runs", Column::counts(runs))
            .with("observed", observed);
        let mut table = estimates_table(context, self, &self.points, facts)?;

        let runs = self.runs();
        let half_width = self.max_half_width(context)?;
        table.notes.push(format!(
            "{}: {runs} runs, and a 95% band of at most {}",
            self.title,
            half_width_text(half_width)
        ));
        table.extras.insert("runs".into(), runs.into());
        table.extras.insert("half_width".into(), half_width.into());

        if let Some(guidance) = self.guidance() {
            let note = match guidance {
                Guidance { weight: ..0.5, .. } => "the reduced model is of little help",
                Guidance {
                    has_ranks: true, ..
                } => "the reduced model guides it, by verdicts and robustness",
                Guidance { .. } => "the reduced model guides it, by verdicts",
            };
            table
                .notes
                .push(format!("{note} (weight {:.2})", guidance.weight));
            table
                .extras
                .insert("reduced_weight".into(), guidance.weight.into());
        }
        Ok(table)
    }
}

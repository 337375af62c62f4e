//! Built-ins that explore ranges of a model's parameters, by Gaussian processes.

use super::builtins::returns::{SURFACE, TABLE};
use super::builtins::{Builtin, Runtime, builtins};
use super::exploring::{Explorer, Measure, bounded};
use super::{inferring, tables};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, counted, listed};
use crate::base::table::{Column, Table};
use crate::language::check::Type::{
    Choice, Count, Index, Number, Positive, Properties, Property, RangedModel, Several, Share, Text,
};
use crate::language::check::{Call, Object, Type, Value};
use crate::stochastic::Outcome;
use crate::stochastic::surface::{
    self, MOST_POINTS, Moments, Optimization, Outcomes, Range, Scale, Smoothing, Surface, Tally,
};

const NAMES: Type = Several(&Text);
const PRIORS: Type = Several(&Type::Object(&[Object::Prior]));
const OBSERVED: Type = Type::Object(&[Object::Table, Object::Traces]);

builtins! {
    /// The probability of a formula over ranges of the model's or the formula's parameters, from some `runs`
    /// (10) at each of some `points` (64 for one range, else 256). With a `budget` of runs in all, or a `tolerance`
    /// for half of the band's width, further runs go where the band is widest. A range that spans decades is
    /// explored on a log scale; `log` and `linear` name the ranges that have that scale whatever their ends.
    "smooth"(model: RangedModel, formula: Property; points: Count, runs: Count, budget: Count, tolerance: Share, log: NAMES, linear: NAMES, duration: Positive, max_events: Count => 2e7, seed: Index => 0) -> SURFACE = smooth;
    /// A surface's `probability` and its 95% band at each row of a table, which has a column for each parameter.
    "predict"(surface: SURFACE, table: TABLE) -> TABLE = predict_rows;
    /// The same `at` one value of each parameter, or on an even grid of at most some `points`.
    "predict"(surface: SURFACE; at: Several(&Number), points: Count => 100) -> TABLE = predict;
    /// The values in some ranges with the greatest mean robustness, or with another `goal` the greatest probability,
    /// by GP-UCB. It makes some `evaluations` (30 for each range) of some `runs` each.
    "optimize"(model: RangedModel, formula: Property; goal: Choice(&["robustness", "probability"]) => "robustness", evaluations: Count, runs: Count => 100, log: NAMES, linear: NAMES, duration: Positive, max_events: Count => 2e7, seed: Index => 0) -> TABLE = optimize;
    /// The values in some ranges that best explain the observed verdicts of some formulas, with 95% intervals.
    /// `observed` is a table with a column of true and false for each formula, or traces to monitor. Runs are observed
    /// as the traces were `recorded`, which is told from their rows unless it is given. It makes some
    /// `runs` at each of some `points` (60 for each range, and more if the likelihood needs them).
    "infer"(model: RangedModel, formulas: Properties, observed: OBSERVED; priors: PRIORS, recorded: Choice(&["events", "samples"]), points: Count, runs: Count => 200, log: NAMES, linear: NAMES, duration: Positive, max_events: Count => 2e7, seed: Index => 0) -> TABLE = inferring::infer;
    /// What is believed of a parameter before `infer` sees the data.
    "prior"(parameter: Text, mean: Number, deviation: Positive; distribution: Choice(&["normal", "lognormal", "gamma"]) => "normal") -> PRIOR = inferring::prior;
}

fn tally(run: &[Outcome]) -> Tally {
    Tally {
        runs: 1,
        satisfied: run[0].holds.into(),
    }
}

fn outcomes(run: &[Outcome]) -> Outcomes {
    Outcomes {
        verdicts: tally(run),
        robustness: Moments::of(run[0].robustness),
    }
}

/// How a call's runs are shared between the first points and the adaptive mode.
fn smoothing(call: &Call, ranges: &[Range]) -> Result<Smoothing> {
    const USUAL_RUNS: usize = 10;

    let usual_points = if ranges.len() == 1 { 64 } else { 256 };
    let mut points = bounded(call, "points", 2..=MOST_POINTS)?;
    let tolerance = call.number("tolerance");
    let mut budget = bounded(call, "budget", 1..=surface::MOST_RUNS as usize)?;
    let mut runs = Explorer::runs(call)?;

    // A log scale spreads the points thin over the top decade. Unless the caller chose it, the
    // adaptive mode makes up for that, within the same number of runs.
    let is_bent = |range: &Range| {
        range.scale != Scale::Linear && !call.texts("log").any(|name| *name == range.name)
    };
    if budget.is_none() && tolerance.is_none() && ranges.iter().any(is_bent) {
        budget = Some(points.unwrap_or(usual_points) * runs.unwrap_or(USUAL_RUNS));
        runs = Some((runs.unwrap_or(USUAL_RUNS) / 3).max(1));
        points.get_or_insert(usual_points);
    }

    // Most of a budget is kept for where the first runs leave the band wide. Those are spread thin
    // before they are spread on fewer points, so that a narrow feature is seen.
    let share = budget.map_or(usize::MAX, |budget| budget / 3);
    let runs = runs.unwrap_or((share / points.unwrap_or(usual_points)).clamp(1, USUAL_RUNS));
    let points = points.unwrap_or((share / runs).clamp(2, usual_points));

    let runs = runs as u64;
    let first = points as u64 * runs;
    let usual_budget = if tolerance.is_some() {
        100 * first
    } else {
        first
    };
    let budget = budget.map_or(usual_budget, |budget| budget as u64);
    if budget < first {
        let message =
            format!("the first {first} runs, at {points} points, are already past this budget");
        return Err(Diagnostic::error(call.place("budget"), message)
            .hint("raise it, or lower `points` or `runs`"));
    }
    let budget = budget.min(surface::MOST_RUNS).max(first);
    Ok(Smoothing {
        points,
        runs,
        budget,
        tolerance: tolerance.unwrap_or(0.0),
    })
}

fn smooth(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let explorer = Explorer::new(runtime, call, "formula", Measure::Verdicts)?;
    let smoothing = smoothing(call, &explorer.ranges)?;
    let budget = smoothing.budget;
    let tolerance = call.number("tolerance");
    let surface = smoothing.run(&explorer.ranges, &mut explorer.sampler(budget, tally));
    let mut surface = surface.map_err(|error| explorer.placed(error))?;
    surface.title = explorer.title();
    if tolerance.is_some_and(|tolerance| surface.margin() > tolerance) {
        let margin = surface.margin();
        let message = format!("after {budget} runs the band is still ±{margin:.3} at its widest");
        let warning = Diagnostic::warning(call.place("tolerance"), message);
        runtime
            .warn(&warning.hint("raise `budget:`; half the width takes about four times the runs"));
    }
    Ok(surface.into())
}

/// An estimate with no more digits than it can mean.
pub fn rounded(estimate: f64) -> f64 {
    format!("{estimate:.4e}").parse().unwrap_or(estimate)
}

/// Some points, some `facts` about them, and the estimates there.
fn estimates(surface: &Surface, points: &[Vec<f64>], facts: Table) -> Table {
    let (estimates, leading) = (surface.predict(points), facts.columns.len() + 3);
    let (name, column): (_, fn(Vec<f64>) -> Column) = match surface.is_probability() {
        true => ("probability", Column::Shares),
        false => ("mean_robustness", |cells| {
            Column::Numbers(cells.into_iter().map(rounded).collect())
        }),
    };
    let cells = |of: fn(&surface::Estimate) -> f64| column(estimates.iter().map(of).collect());
    let parameter = |(index, range): (usize, &Range)| {
        (
            range.name.clone(),
            Column::Numbers(points.iter().map(|point| point[index]).collect()),
        )
    };
    // The parameters are added last, so that it is they that give way where names clash.
    let mut table = (facts.with(name, cells(|it| it.value)))
        .with("low", cells(|it| it.low))
        .with("high", cells(|it| it.high))
        .with_all(surface.ranges.iter().enumerate().map(parameter));
    table.columns.rotate_left(leading);
    table
}

/// A row for each point that was simulated.
pub fn table(surface: &Surface) -> Table {
    let (observed, margin) = (surface.observed(), surface.margin());
    let facts = Table::default()
        .with(
            "runs",
            Column::counts(observed.iter().map(|(runs, _)| *runs as usize)),
        )
        .with(
            "observed",
            Column::Shares(observed.iter().map(|(_, share)| *share).collect()),
        );
    let mut table = estimates(surface, &surface.points, facts);
    let (title, runs) = (&surface.title, surface.runs());
    table.notes.push(format!(
        "{title}: {runs} runs, and a 95% band of at most ±{margin:.3}"
    ));
    table.extras.extend([
        ("runs".into(), runs.into()),
        ("half_width".into(), margin.into()),
    ]);
    table
}

/// The estimates at some points that the argument `given` holds.
fn predicted(runtime: &Runtime, call: &Call, given: &str, points: &[Vec<f64>]) -> Result<Value> {
    let (surface, place) = (call.object::<Surface>("surface"), call.place(given));
    for (
        index,
        Range {
            name,
            low,
            high,
            scale,
            ..
        },
    ) in surface.ranges.iter().enumerate()
    {
        // A value that another program computed may miss an end by its last digits.
        let slack = (high - low) * 1e-9;
        let values = points.iter().map(|point| point[index]);
        let outside = Vec::from_iter(values.filter(|it| *it < low - slack || *it > high + slack));
        let ends = format!("[{}, {}]", shortest(*low), shortest(*high));
        if let Some(value) = points
            .iter()
            .map(|it| it[index])
            .find(|it| *scale == Scale::Log && *it <= 0.0)
        {
            let message = format!(
                "`{name}` is on a log scale, which has no {}",
                shortest(value)
            );
            return Err(Diagnostic::error(place, message).hint("smooth a range that holds it"));
        } else if let Some(value) = outside.first() {
            let (rows, value) = (counted(outside.len(), "row"), shortest(*value));
            let message = format!("`{name}` is outside {ends} in {rows}, first at {value}");
            let hint = "no run was made there, so the estimate is a guess; smooth a wider range";
            runtime.warn(&Diagnostic::warning(place, message).hint(hint));
        }
    }
    Ok(estimates(&surface, points, Table::default()).into())
}

fn predict_rows(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (surface, table) = (
        call.object::<Surface>("surface"),
        tables::argument(call, "table"),
    );
    let error = |message: String| Diagnostic::error(call.place("table"), message);
    let column = |Range { name, .. }: &Range| {
        let alike = table
            .columns
            .iter()
            .find(|it| it.0.trim().eq_ignore_ascii_case(name));
        let Some(column) = table.column(name).or(alike.map(|(_, column)| column)) else {
            let names = table.columns.iter().map(|(name, _)| name.as_str());
            let error = error(format!(
                "this table has no column for the parameter `{name}`"
            ));
            return Err(error.choices(name, "its columns are", names));
        };
        let cells = column.numbers();
        let cells = cells.ok_or_else(|| error(format!("`{name}` does not hold numbers")))?;
        match cells.iter().position(|cell| !cell.is_finite()) {
            Some(row) => Err(error(format!(
                "`{name}` is empty or infinite in row {row}, counted from 0"
            ))),
            None => Ok(cells),
        }
    };
    let columns: Vec<&[f64]> = surface.ranges.iter().map(column).collect::<Result<_>>()?;
    let point = |row: usize| columns.iter().map(|cells| cells[row]).collect();
    predicted(
        runtime,
        call,
        "table",
        &Vec::from_iter((0..table.len()).map(point)),
    )
}

fn predict(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let ranges = &Vec::from_iter(
        call.object::<Surface>("surface")
            .ranges
            .iter()
            .map(Range::as_shown),
    );
    let (at, corners) = (
        Vec::from_iter(call.numbers("at").copied()),
        1 << ranges.len(),
    );
    let count = bounded(call, "points", corners..=1_000_000)?;
    let error = |message: String| Err(Diagnostic::error(call.place("at"), message));
    let mut points = match at.len() {
        0 => {
            let side = surface::side(ranges.len(), call.count("points").max(corners));
            surface::grid(ranges.len(), side)
                .map(|at| surface::values(ranges, &at))
                .collect()
        }
        _ if count.is_some() => return error("give `at` or `points`, but not both".into()),
        given if given == ranges.len() => vec![at],
        given => {
            let names = listed(ranges.iter().map(|range| &range.name), "and");
            let given = counted(given, "number");
            return error(format!(
                "`at` needs a value for {names}, but this is {given}"
            ));
        }
    };
    // A range with few steps gives some points twice.
    points.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    points.dedup();
    predicted(runtime, call, "at", &points)
}

fn optimize(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    const MOST_EVALUATIONS: usize = 500;
    let by_robustness = call.text("goal") == "robustness";
    let measure = if by_robustness {
        Measure::Robustness
    } else {
        Measure::GuidedVerdicts
    };
    let explorer = Explorer::new(runtime, call, "formula", measure)?;
    let (ranges, runs) = (
        &explorer.ranges,
        Explorer::runs(call)?.unwrap_or(call.count("runs")) as u64,
    );
    let evaluations = bounded(call, "evaluations", 2..=MOST_EVALUATIONS)?;
    let evaluations = evaluations.unwrap_or(30 * ranges.len());
    let (search, total) = (
        Optimization { evaluations, runs },
        evaluations as u64 * runs,
    );
    let best = if by_robustness {
        search.robustness(
            ranges,
            &mut explorer.sampler(total, |run| Moments::of(run[0].robustness)),
        )
    } else {
        search.probability(ranges, &mut explorer.sampler(total, outcomes))
    };
    let mut best = best.map_err(|error| explorer.placed(error))?;
    best.surface.title = explorer.title();
    let observed = best.surface.observed();
    let is_flat = observed.iter().all(|(_, mean)| *mean == observed[0].1);
    if is_flat && !by_robustness && observed[0].1 == 0.0 {
        let message =
            format!("none of {total} runs satisfied the formula, so the best values are not known");
        let hint = match best.is_by_nearness {
            true => {
                "these came nearest, by robustness; raise `runs:` or `evaluations:`, or move the ranges"
            }
            false => {
                "robustness did not show the way; raise `runs:` or `evaluations:`, or move the ranges"
            }
        };
        runtime.warn(&Diagnostic::warning(call.span, message).hint(hint));
    } else if is_flat {
        let hint = match by_robustness {
            true => "the formula may not depend on these parameters",
            false => "`goal: \"robustness\"` can tell apart runs that all hold",
        };
        let warning = Diagnostic::warning(call.span, "every evaluation gave the same result");
        runtime.warn(&warning.hint(hint));
    } else {
        explorer.warn_of_ends(&best.values);
    }
    let facts = Table::default()
        .with("evaluations", Column::counts([evaluations]))
        .with("runs", Column::counts([total as usize]));
    let table = estimates(&best.surface, std::slice::from_ref(&best.values), facts);
    Ok(Table {
        origin: Some(std::sync::Arc::new(best)),
        ..table
    }
    .into())
}

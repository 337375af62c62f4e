//! `infer` and `prior`: observed verdicts in, and beliefs about parameters out.

use super::builtins::Runtime;
use super::exploring::{Explorer, bounded, position};
use super::surfaces::rounded;
use crate::batch::Traces;
use crate::check::{Call, Given, Value};
use crate::decimal::shortest;
use crate::diagnostic::{Diagnostic, Result, counted, listed};
use crate::surface::{Belief, Inference, Prior, Range, Rows, Seen};
use crate::table::{Column, Table};

/// A parameter's name, and what is believed of it.
pub struct NamedPrior(String, Prior);

pub fn prior(_: &mut Runtime, call: &Call) -> Result<Value> {
    let [mean, deviation] = ["mean", "deviation"].map(|name| call.number(name).unwrap_or(1.0));
    let prior = match call.choice("law") {
        Some(law @ ("lognormal" | "gamma")) if mean <= 0.0 => {
            let message = format!("a {law} law needs a mean above 0");
            return Err(Diagnostic::error(call.place("mean"), message));
        }
        Some("lognormal") => Prior::LogNormal(mean, deviation),
        Some("gamma") => Prior::Gamma(mean, deviation),
        _ => Prior::Normal(mean, deviation),
    };
    Ok(NamedPrior(call.text("parameter").into(), prior).into())
}

fn priors(call: &Call, ranges: &[Range]) -> Result<Vec<Option<Prior>>> {
    let names: Vec<&str> = ranges.iter().map(|range| range.name.as_str()).collect();
    let mut priors = vec![None; ranges.len()];
    for (given, span) in call.all("priors") {
        let Given::Object(object) = given else { continue };
        let Some(NamedPrior(name, prior)) = object.downcast_ref() else { continue };
        let index = position(call, "priors", name, &names)?;
        if priors[index].replace(*prior).is_some() {
            return Err(Diagnostic::error(span, format!("`{name}` has two priors")));
        } else if ranges[index].low <= 0.0 && !matches!(prior, Prior::Normal(..)) {
            let message =
                format!("this law has only values above 0, but `{name}` can be 0 or less");
            return Err(Diagnostic::error(span, message).hint("start its range above 0"));
        }
        let ends = [ranges[index].low, ranges[index].high];
        if !ends.iter().all(|end| prior.log_density(*end).abs() < 1e100) {
            let message = format!("this prior gives no weight to part of the range of `{name}`");
            return Err(Diagnostic::error(span, message).hint("check its mean and deviation"));
        }
    }
    Ok(priors)
}

/// Each cell as a verdict, or else as it reads in a message.
fn cells(column: &Column) -> Vec<Result<bool, String>> {
    let of_number = |cell: &f64| match *cell {
        0.0 | 1.0 => Ok(*cell == 1.0),
        _ if cell.is_nan() => Err("empty".into()),
        _ => Err(shortest(*cell)),
    };
    let of_text = |cell: &String| match cell.trim().to_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        "" => Err("empty".into()),
        _ => Err(format!("`{cell}`")),
    };
    match column {
        Column::Truths(cells) => cells.iter().copied().map(Ok).collect(),
        Column::Numbers(cells) | Column::Shares(cells) => cells.iter().map(of_number).collect(),
        Column::Texts(cells) => cells.iter().map(of_text).collect(),
        _ => Vec::new(),
    }
}

/// A table's columns of verdicts, in order. Any others, such as an id, are passed over.
fn verdicts(table: &Table, formulas: usize) -> Result<Vec<Vec<bool>>, String> {
    let is_typed = |column: &Column| matches!(column, Column::Truths(_));
    let has_typed = table.columns.iter().any(|(_, column)| is_typed(column));
    let columns = table.columns.iter().filter(|(_, column)| is_typed(column) == has_typed);
    let mut columns: Vec<_> = columns.map(|(name, column)| (name, cells(column))).collect();
    if columns.len() != formulas {
        columns.retain(|(_, cells)| 2 * cells.iter().flatten().count() > cells.len());
    }
    if columns.len() != formulas {
        let (given, found) = (counted(formulas, "formula"), counted(columns.len(), "column"));
        let names = listed(columns.iter().map(|(name, _)| name), "and");
        let names = if names.is_empty() { names } else { format!(": {names}") };
        return Err(format!("for {given}, this table has {found} of true and false{names}"));
    }
    let column = |(name, cells): (&String, Vec<Result<bool, String>>)| {
        let fault = |row, cell| format!("in row {row}, counted from 0, `{name}` is {cell}");
        cells.into_iter().enumerate().map(|(row, it)| it.map_err(|it| fault(row, it))).collect()
    };
    columns.into_iter().map(column).collect()
}

fn observed(runtime: &Runtime, call: &Call, formulas: usize) -> Result<Rows> {
    let error = |message: String| Diagnostic::error(call.place("observed"), message);
    let columns = match call.maybe::<Traces>("observed") {
        Some(_) if call.templates("formulas").any(|it| !it.parameters.is_empty()) => {
            let message = "traces have no verdicts of a formula whose parameters have ranges";
            return Err(error(message.into()).hint("give those parameters values"));
        }
        Some(traces) => (call.templates("formulas"))
            .map(|formula| runtime.context().verdicts(&traces, &formula.body))
            .collect::<Result<_>>()?,
        None => verdicts(&call.object("observed"), formulas).map_err(|fault| {
            error(fault).hint("each formula needs a column of true and false, or of 1 and 0")
        })?,
    };
    let mut rows = Rows::default();
    (0..columns[0].len()).for_each(|row| rows.add(Rows::of(columns.iter().map(|it| it[row]))));
    if rows.0.is_empty() { Err(error("there are no observations here".into())) } else { Ok(rows) }
}

pub fn infer(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (formulas, most) = (call.templates("formulas").count(), Inference::MOST_FORMULAS);
    if formulas > most {
        let message = format!("these {formulas} formulas are past the limit of {most}");
        return Err(Diagnostic::error(call.place("formulas"), message));
    }
    let explorer = Explorer::new(runtime, call, "formulas", false)?;
    let (ranges, runs) = (&explorer.ranges, Explorer::runs(call, 200)?);
    let (observed, priors) = (observed(runtime, call, formulas)?, priors(call, ranges)?);
    let mut inference = Inference { formulas, observed, priors, points: 0, most_points: 0, runs };
    let (most, usual) = (inference.affordable_points(), 60 * ranges.len());
    let points = bounded(call, "points", 6..=most)?;
    inference.points = points.unwrap_or(usual.min(most));
    inference.most_points = points.unwrap_or((usual + 360).min(most));
    let total = inference.points as u64 * runs;
    let mut sampler = explorer.sampler(total, |run| Rows::of(run.iter().map(|it| it.holds)));
    let inferred = inference.run(ranges, &mut sampler).map_err(|error| explorer.placed(error))?;
    let total = inferred.runs;

    if let Some(row) = inferred.unseen.first() {
        let verdicts = Vec::from_iter((0..formulas).map(|at| (row >> at & 1 == 1).to_string()));
        let message = format!("none of {total} runs gave the observed `{}`", verdicts.join(", "));
        let hint = "the model may not explain these data; check the ranges and the formulas' order";
        runtime.warn(&Diagnostic::warning(call.place("observed"), message).hint(hint));
    } else if !inferred.is_settled {
        let message = format!("after {total} runs the likelihood is still uncertain");
        let hint = "the intervals allow for that; narrow the ranges, use `log:`, or raise `runs:`";
        runtime.warn(&Diagnostic::warning(call.span, message).hint(hint));
    }
    for (range, belief) in ranges.iter().zip(&inferred.beliefs).filter(|_| inferred.is_settled) {
        let (name, [low, at, high]) =
            (&range.name, [belief.low, belief.estimate, belief.high].map(|it| range.place(it)));
        let (message, hint) = if high - low > 0.85 {
            (format!("the observations say little about `{name}`"), "add formulas, or a prior")
        } else if !(1e-3..=0.999).contains(&at) {
            (format!("`{name}` is likeliest at an end of its range"), "it may lie beyond")
        } else {
            continue;
        };
        runtime.warn(&Diagnostic::warning(call.place("model"), message).hint(hint));
    }

    let cells = |of: fn(&Belief) -> f64| Column::Numbers(inferred.beliefs.iter().map(of).collect());
    let mut table = Table::default()
        .with("parameter", Column::texts(ranges.iter().map(|range| &range.name)))
        .with("estimate", cells(|it| it.estimate))
        .with("low", cells(|it| it.low))
        .with("high", cells(|it| it.high))
        .with("deviation", cells(|it| rounded(it.deviation)));
    let observations = counted(inference.observed.0.values().sum::<u64>() as usize, "observation");
    let log_likelihood = inferred.log_likelihood;
    table.notes.push(format!("{observations}, {total} runs, log likelihood {log_likelihood:.1}"));
    table.extras.extend([
        ("log_likelihood".into(), log_likelihood.into()),
        ("correlations".into(), inferred.correlations.into()),
        ("runs".into(), total.into()),
    ]);
    Ok(table.into())
}

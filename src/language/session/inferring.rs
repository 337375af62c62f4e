//! `infer` and `prior`: observed verdicts in, and beliefs about parameters out.

use super::builtins::Runtime;
use super::exploring::{Explorer, Measure, bounded, position};
use super::surfaces::rounded;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted, listed};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::monitor::Question;
use crate::language::check::{Call, Given, Value};
use crate::logic::Expr;
use crate::stochastic::model::{Instance, check_bounded};
use crate::stochastic::surface::{Belief, Inference, Prior, Range, Rows, Seen};
use crate::stochastic::{Logs, Observation, Recording, Sampler};

/// A parameter's name, and what is believed of it.
pub struct NamedPrior(String, Prior);

pub fn prior(_: &mut Runtime, call: &Call) -> Result<Value> {
    let [mean, deviation] = ["mean", "deviation"].map(|name| call.settled(name));
    let prior = match call.text("distribution") {
        name @ ("lognormal" | "gamma") if mean <= 0.0 => {
            let message = format!("a {name} distribution needs a mean above 0");
            return Err(Diagnostic::error(call.place("mean"), message));
        }
        "lognormal" => Prior::LogNormal(mean, deviation),
        "gamma" => Prior::Gamma(mean, deviation),
        _ => Prior::Normal(mean, deviation),
    };
    Ok(NamedPrior(call.text("parameter").into(), prior).into())
}

fn priors(call: &Call, ranges: &[Range]) -> Result<Vec<Option<Prior>>> {
    let names: Vec<&str> = ranges.iter().map(|range| range.name.as_str()).collect();
    let mut priors = vec![None; ranges.len()];
    for (given, span) in call.all("priors") {
        let Given::Object(object) = given else {
            continue;
        };
        let Some(NamedPrior(name, prior)) = object.downcast_ref() else {
            continue;
        };
        let index = position(call, "priors", name, &names)?;
        if priors[index].replace(*prior).is_some() {
            return Err(Diagnostic::error(span, format!("`{name}` has two priors")));
        } else if ranges[index].low <= 0.0 && !matches!(prior, Prior::Normal(..)) {
            let message =
                format!("this distribution has only values above 0, but `{name}` can be 0 or less");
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
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" => Ok(false),
        "" => Err("empty".into()),
        _ => Err(format!("`{cell}`")),
    };
    match column {
        Column::Truths(cells) => cells.iter().copied().map(Ok).collect(),
        Column::Numbers(cells)
        | Column::Counts(cells)
        | Column::Shares(cells)
        | Column::Rounded(cells, _) => cells.iter().map(of_number).collect(),
        Column::Texts(cells) => cells.iter().map(of_text).collect(),
        _ => vec![Err("neither true nor false".into())],
    }
}

/// The column for each formula, given as it is written: the one of that name, or else the next of
/// the other columns of verdicts. Any others, such as an id, are passed over.
fn matched(table: &Table, formulas: &[&str]) -> Result<Vec<usize>, String> {
    let (name, column) = (
        |at: usize| &table.columns[at].0,
        |at: usize| &table.columns[at].1,
    );
    let all = || 0..table.columns.len();
    let named = |formula: &&str| {
        let loosely = || all().find(|at| name(*at).eq_ignore_ascii_case(formula));
        all().find(|at| name(*at) == formula).or_else(loosely)
    };
    let named: Vec<Option<usize>> = formulas.iter().map(named).collect();
    let wanted = named.iter().filter(|it| it.is_none()).count();
    let mut rest: Vec<usize> = all().filter(|at| !named.contains(&Some(*at))).collect();
    let is_typed = |at: &usize| matches!(column(*at), Column::Truths(_));
    if rest.iter().any(is_typed) {
        rest.retain(is_typed);
    }
    if rest.len() != wanted {
        rest.retain(|at| {
            let cells = cells(column(*at));
            2 * cells.iter().flatten().count() > cells.len()
        });
    }
    if wanted > 0 && rest.len() != wanted {
        let (given, found) = (counted(wanted, "formula"), counted(rest.len(), "column"));
        let given = if wanted < named.len() {
            given + " that no column is named for"
        } else {
            given
        };
        let names = listed(rest.iter().map(|at| name(*at)), "and");
        let names = if names.is_empty() {
            names
        } else {
            format!(": {names}")
        };
        return Err(format!(
            "for {given}, this table has {found} of true and false{names}"
        ));
    }
    let mut rest = rest.into_iter();
    Ok(named
        .into_iter()
        .filter_map(|named| named.or_else(|| rest.next()))
        .collect())
}

/// Each formula's verdicts in a table, and a note of where they came from.
fn tabled(table: &Table, formulas: &[&str]) -> Result<(Vec<Vec<bool>>, String), String> {
    let columns = Vec::from_iter(
        matched(table, formulas)?
            .iter()
            .map(|at| &table.columns[*at]),
    );
    let verdicts = |(name, column): &&(String, Column)| {
        let fault = |row, cell| format!("in row {row}, counted from 0, `{name}` is {cell}");
        let cells = cells(column);
        cells
            .into_iter()
            .enumerate()
            .map(|(row, it)| it.map_err(|it| fault(row, it)))
            .collect()
    };
    let names = listed(columns.iter().map(|(name, _)| name), "and");
    let order = if columns.len() > 1 {
        ", in the order of the formulas"
    } else {
        ""
    };
    let verdicts = columns
        .iter()
        .map(verdicts)
        .collect::<Result<_, String>>()?;
    Ok((verdicts, format!("verdicts from {names}{order}")))
}

/// Warns if a verdict on one of some traces, which the model's runs outlast, rests on its end.
/// A failure that a longer trace might undo misleads as much as such a success.
fn warn_if_cut(runtime: &Runtime, traces: &Traces, formula: &Expr, span: Span) -> Result<()> {
    let job = runtime.context().job(traces, formula, Question::Verdict)?;
    let cut = job
        .pending(&job.verdicts())?
        .into_iter()
        .filter(|pending| *pending)
        .count();
    if cut > 0 {
        let cut = counted(cut, "trace");
        let message = format!("the verdict of {cut} rests on a window that passes the trace's end");
        let hint =
            "such a trace stops at its last change; add a last row at the time when logging ended";
        runtime.warn(&Diagnostic::warning(span, message).hint(hint));
    }
    Ok(())
}

/// Fails unless the call or its formulas say how long a run lasts.
fn check_horizons(call: &Call) -> Result<()> {
    if call.number("duration").is_some() {
        return Ok(());
    }
    let mut formulas = call.templates("formulas").zip(call.all("formulas"));
    formulas.try_for_each(|(formula, (_, span))| check_bounded(&formula.body, span))
}

/// Each formula's verdicts, and a note of where they came from.
struct Observed {
    verdicts: Vec<Vec<bool>>,
    note: String,
}

impl Observed {
    fn of_table(runtime: &Runtime, call: &Call) -> Result<Self> {
        if call.choice("recorded").is_some() {
            let message = "`recorded` describes traces, but these observations are a table";
            return Err(Diagnostic::error(call.place("recorded"), message));
        }
        check_horizons(call)?;

        let spans = call.all("formulas").map(|(_, span)| span);
        let written =
            Vec::from_iter(spans.map(|span| runtime.sources.text(span).trim_matches('`')));
        let hint = "each formula needs a column of true and false, or of 1 and 0; \
                    a `let` with a column's name picks that column";
        let (verdicts, note) = tabled(&call.object("observed"), &written)
            .map_err(|fault| Diagnostic::error(call.place("observed"), fault).hint(hint))?;
        Ok(Self { verdicts, note })
    }

    /// Monitors the traces, and has the sampler observe its runs as they were observed.
    fn of_traces(
        runtime: &Runtime,
        call: &Call,
        traces: &Traces,
        sampler: &mut Sampler,
    ) -> Result<Self> {
        let place = call.place("observed");
        if call
            .templates("formulas")
            .any(|it| !it.parameters.is_empty())
        {
            let message = "traces have no verdicts of a formula whose parameters have ranges";
            return Err(Diagnostic::error(place, message).hint("give those parameters values"));
        }
        let mut verdicts = Vec::new();
        for formula in call.templates("formulas") {
            let job = runtime
                .context()
                .job(traces, &formula.body, Question::Verdict)?;
            verdicts.push(job.verdicts());
        }

        // What a reaction changes seldom depends on the parameters, so any values of them will do.
        let instance = call.object::<Instance>("model");
        let highs = Vec::from_iter(sampler.axes.iter().map(|axis| axis.high));
        let parameters = instance.values(&highs)?.parameters;
        let signals = sampler.signals();
        let logs = Logs::read(traces, &signals, &instance.model, &parameters)?;
        let recording = match call.choice("recorded") {
            Some("events") => Recording::Events,
            Some(_) => Recording::Samples,
            None => logs.recording(),
        };

        let stopped_early = logs.stopped_early(recording);
        match Observation::of(traces, &signals, recording, &stopped_early, place)? {
            Some(observation) => sampler.observe_as(observation)?,
            None => check_horizons(call)?,
        }
        if !stopped_early.is_empty() {
            let stopped = traces.subset(stopped_early);
            for (formula, (_, span)) in call.templates("formulas").zip(call.all("formulas")) {
                warn_if_cut(runtime, &stopped, &formula.body, span)?;
            }
        }

        let note = match recording {
            Recording::Events => "the traces are taken as logs of every event",
            Recording::Samples => "the runs are sampled at the times of the traces",
        };
        Ok(Self {
            verdicts,
            note: note.into(),
        })
    }

    fn rows(&self, place: Span) -> Result<Rows> {
        let mut rows = Rows::default();
        for row in 0..self.verdicts[0].len() {
            rows.add(Rows::of(self.verdicts.iter().map(|column| column[row])));
        }
        if rows.0.is_empty() {
            return Err(Diagnostic::error(place, "there are no observations here"));
        }
        Ok(rows)
    }
}

pub fn infer(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (formulas, most) = (call.templates("formulas").count(), Inference::MOST_FORMULAS);
    if formulas > most {
        let message = format!("these {formulas} formulas are past the limit of {most}");
        return Err(Diagnostic::error(call.place("formulas"), message));
    }
    let mut explorer = Explorer::new(runtime, call, "formulas", Measure::Verdicts)?;
    let observed = match call.maybe::<Traces>("observed") {
        Some(traces) => Observed::of_traces(runtime, call, &traces, &mut explorer.sampler)?,
        None => Observed::of_table(runtime, call)?,
    };
    let source = observed.note.clone();
    let observed = observed.rows(call.place("observed"))?;

    let (ranges, runs) = (
        &explorer.ranges,
        Explorer::runs(call)?.unwrap_or(call.count("runs")) as u64,
    );
    let priors = priors(call, ranges)?;
    let mut inference = Inference {
        formulas,
        observed,
        priors,
        points: 0,
        most_points: 0,
        runs,
    };
    let (most, usual) = (inference.affordable_points(), 60 * ranges.len());
    let points = bounded(call, "points", 6..=most)?;
    inference.points = points.unwrap_or(usual.min(most));
    inference.most_points = points.unwrap_or((usual + 360).min(most));
    let total = inference.points as u64 * runs;
    let mut sampler = explorer.sampler(total, |run| Rows::of(run.iter().map(|it| it.holds)));
    let inferred = inference
        .run(ranges, &mut sampler)
        .map_err(|error| explorer.placed(error))?;
    let total = inferred.runs;

    if let Some(row) = inferred.unseen.first() {
        let verdicts = Vec::from_iter((0..formulas).map(|at| (row >> at & 1 == 1).to_string()));
        let message = format!(
            "none of {total} runs gave the observed `{}`",
            verdicts.join(", ")
        );
        let hint = "the model may not explain these data; check the ranges and the formulas' order";
        runtime.warn(&Diagnostic::warning(call.place("observed"), message).hint(hint));
    } else if !inferred.fits {
        let message = "even at the estimate, the model is very unlikely to give these observations";
        let hint =
            "the intervals assume that it fits; check the ranges, the formulas and any priors";
        runtime.warn(&Diagnostic::warning(call.place("observed"), message).hint(hint));
    } else if !inferred.is_settled {
        let message = format!("after {total} runs the likelihood is still uncertain");
        let hint = "the intervals allow for that; narrow the ranges, or raise `runs:`";
        runtime.warn(&Diagnostic::warning(call.span, message).hint(hint));
    }
    for (range, belief) in ranges
        .iter()
        .zip(&inferred.beliefs)
        .filter(|_| inferred.is_settled)
    {
        let name = &range.name;
        let at = range.place(belief.estimate);
        let [low, high] = [belief.low, belief.high].map(|it| range.as_shown().place(it));
        let (message, hint) = if high - low > 0.85 {
            (
                format!("the observations say little about `{name}`"),
                "add formulas, or a prior",
            )
        } else if !(1e-3..=0.999).contains(&at) {
            (
                format!("`{name}` is likeliest at an end of its range"),
                "it may lie beyond",
            )
        } else {
            continue;
        };
        runtime.warn(&Diagnostic::warning(call.place("model"), message).hint(hint));
    }

    let cells = |of: fn(&Belief) -> f64| Column::Numbers(inferred.beliefs.iter().map(of).collect());
    let mut table = Table::default()
        .with(
            "parameter",
            Column::texts(ranges.iter().map(|range| &range.name)),
        )
        .with("estimate", cells(|it| it.estimate))
        .with("low", cells(|it| it.low))
        .with("high", cells(|it| it.high))
        .with("deviation", cells(|it| rounded(it.deviation)));
    let observations = counted(
        inference.observed.0.values().sum::<u64>() as usize,
        "observation",
    );
    let log_likelihood = inferred.log_likelihood;
    table.notes.push(format!(
        "{observations}, {total} runs, log likelihood {log_likelihood:.1}"
    ));
    table.notes.push(source);
    table.extras.extend([
        ("log_likelihood".into(), log_likelihood.into()),
        ("correlations".into(), inferred.correlations.into()),
        ("runs".into(), total.into()),
    ]);
    Ok(table.into())
}

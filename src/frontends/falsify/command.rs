//! Runs the search, and says what it found.

use std::time::Instant;

use serde_json::{Map, Value};

use super::arguments::FalsifyArguments;
use super::simulator::Simulator;
use crate::base::diagnostic::{Diagnostic, Result, Severity};
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::frontends::terminal::Terminal;
use crate::language::{Printed, Reporter, Session};
use crate::mining::falsification::{Falsifier, Input};

/// A counterexample is a `Severity::Failure`, as a failed test is.
pub fn falsify(
    session: &mut Session,
    terminal: &mut Terminal,
    arguments: &FalsifyArguments,
) -> Result<(), Severity> {
    let start = Instant::now();
    let requirements = session.formula_or_requirements(arguments.formula.as_deref(), terminal)?;
    let sources = session.sources();
    let runner = Runner::new(session.context(), session.engine()).with_sources(sources);

    let inputs = &arguments.inputs;
    let falsifier = Falsifier::new(requirements, inputs, arguments.budget, arguments.seed);
    let mut falsifier = terminal.report(falsifier, sources)?;
    let simulator = terminal.report(Simulator::new(&arguments.command, inputs), sources)?;

    terminal.busy(true);
    let searched = search(runner, terminal, &mut falsifier, &simulator, arguments);
    terminal.busy(false);
    let table = searched.and_then(|()| outcome(&falsifier, &simulator, inputs));
    let table = terminal.report(table, sources)?;

    for shortfall in falsifier.shortfalls() {
        terminal.diagnostic(&warning(shortfall), sources);
    }
    let seconds = start.elapsed().as_secs_f64();
    let title = arguments.formula.as_deref().unwrap_or("every requirement");
    let printed = terminal.result(title, &Printed::Table(table.into()), seconds);
    let printed = printed.map_err(|error| Diagnostic::unplaced(error.to_string()));
    terminal.report(printed, sources)?;

    match falsifier.has_found() {
        true => Err(Severity::Failure),
        false => Ok(()),
    }
}

fn search(
    runner: Runner,
    terminal: &mut Terminal,
    falsifier: &mut Falsifier,
    simulator: &Simulator,
    arguments: &FalsifyArguments,
) -> Result<()> {
    let options = arguments.load_options();
    let mut has_warned = false;

    while let Some(attempt) = falsifier.attempt() {
        let limit = arguments.timeout.unwrap_or(falsifier.time_limit());
        let command = quoted(&simulator.command_line(&attempt.values));
        let finished = simulator
            .start(&attempt.values)?
            .finish(runner.context, limit);
        let trace = finished.and_then(|()| simulator.trace(runner.context, &options));

        // If the cause is a mistake, a slow simulator should not have to repeat it first.
        if let Some(reason) = &falsifier.record(runner, attempt, trace)?.error
            && !has_warned
        {
            let warning = warning(format!(
                "a simulation failed, and the search goes on: {reason}"
            ));
            terminal.diagnostic(
                &warning.hint(format!("it was {command}")),
                &Default::default(),
            );
            has_warned = true;
        }
        terminal.progress(falsifier.trials().len(), arguments.budget);
    }
    Ok(())
}

fn outcome(falsifier: &Falsifier, simulator: &Simulator, inputs: &[Input]) -> Result<Table> {
    let trials = falsifier.trials();
    let best = &trials[falsifier.best()?];
    let errors = trials
        .iter()
        .filter_map(|trial| trial.finding.error.as_ref());
    let robustness = best.finding.robustness().into_iter().collect();
    let requirement = best.finding.margin.iter().map(|it| it.requirement.as_str());

    let mut table = Table::default()
        .with("found", Column::Truths(vec![falsifier.has_found()]))
        .with("robustness", Column::Numbers(robustness))
        .with("simulations", Column::counts([trials.len()]))
        .with("errors", Column::counts([errors.count()]))
        .with("requirement", Column::texts(requirement));

    let command = simulator.command_line(&best.values);
    let lead = match falsifier.has_found() {
        true => "It is broken by",
        false => "It came nearest to breaking with",
    };
    table.notes.push(format!("{lead}: {}", quoted(&command)));
    table
        .extras
        .insert("point".into(), point(inputs, &best.values));
    table.extras.insert("command".into(), command.into());
    Ok(table)
}

fn point(inputs: &[Input], values: &[f64]) -> Value {
    let mut point = Map::new();
    let mut values = values.iter().copied();
    for input in inputs {
        let own = match input.pieces {
            1 => values.next().into(),
            pieces => values.by_ref().take(pieces).collect(),
        };
        point.insert(input.name.clone(), own);
    }
    point.into()
}

/// Text that a shell reads back as the same words.
fn quoted(words: &[String]) -> String {
    // Only a zero byte cannot be quoted, and no argument can hold one.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

fn warning(message: String) -> Diagnostic {
    Diagnostic {
        severity: Severity::Warning,
        ..Diagnostic::unplaced(message)
    }
}

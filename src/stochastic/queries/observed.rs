//! The observations that `infer` explains: verdicts in a table, or those of some traces.

use super::caller::{Argument, Caller};
use super::options::Property;
use super::verdict_table::{self, Verdicts};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::engine::monitor::Question;
use crate::stochastic::model::check_bounded;
use crate::stochastic::sampling::{Logs, Observation, Recording, Sampler};
use crate::stochastic::surface::{Row, Rows, Summary};

#[derive(Clone, Copy)]
pub enum Observed<'a> {
    /// A column of true and false for each formula.
    Table(&'a Table),
    Traces(&'a Traces),
}

/// How often each row of verdicts was observed, and a note of where they came from.
pub struct Evidence {
    pub rows: Rows,
    pub note: String,
}

pub struct Observer<'a> {
    pub runner: Runner<'a>,
    pub caller: &'a dyn Caller,
    pub properties: &'a [Property<'a>],
    /// How traces were recorded, if the caller says.
    pub recorded: Option<Recording>,
    pub duration: Option<f64>,
}

impl Observer<'_> {
    /// Given traces, the sampler from now on observes its runs as those were observed.
    pub fn evidence(&self, observed: Observed, sampler: &mut Sampler) -> Result<Evidence> {
        let Verdicts { columns, note } = match observed {
            Observed::Table(table) => self.read(table)?,
            Observed::Traces(traces) => self.monitor(traces, sampler)?,
        };

        let count = columns.first().map_or(0, Vec::len);
        if count == 0 {
            let message = "there are no observations here";
            return Err(self.caller.error(Argument::Observed, message));
        }
        let mut rows = Rows::default();
        for row in 0..count {
            rows.merge(Row::of(columns.iter().map(|column| column[row])).into());
        }
        Ok(Evidence { rows, note })
    }

    fn read(&self, table: &Table) -> Result<Verdicts> {
        if self.recorded.is_some() {
            let message = "`recorded` describes traces, but these observations are a table";
            return Err(self.caller.error(Argument::Recorded, message));
        }
        self.check_horizons()?;

        // A column whose name is no identifier is picked by a name in backticks.
        let texts = self.properties.iter().map(|it| it.text.trim_matches('`'));
        let names: Vec<&str> = texts.collect();
        verdict_table::read(table, &names).map_err(|fault| {
            self.caller.error(Argument::Observed, fault).hint(
                "each formula needs a column of true and false, or of 1 and 0; \
                 a `let` with a column's name picks that column",
            )
        })
    }

    fn monitor(&self, traces: &Traces, sampler: &mut Sampler) -> Result<Verdicts> {
        let templates = self.properties.iter().map(|it| it.template);
        if templates.clone().any(|it| !it.parameters.is_empty()) {
            let message = "traces have no verdicts of a formula whose parameters have ranges";
            let error = self.caller.error(Argument::Observed, message);
            return Err(error.hint("give those parameters values"));
        }
        let mut columns = Vec::new();
        for template in templates {
            let job = self
                .runner
                .job(traces, template.body(), Question::Verdict)?;
            columns.push(job.verdicts()?);
        }

        let note = match self.observe_like(traces, sampler)? {
            Recording::Events => "the traces are taken as logs of every event",
            Recording::Samples => "the runs are sampled at the times of the traces",
        };
        Ok(Verdicts {
            columns,
            note: note.into(),
        })
    }

    /// Has a sampler observe its runs as some traces were, and says how that is.
    fn observe_like(&self, traces: &Traces, sampler: &mut Sampler) -> Result<Recording> {
        let context = self.runner.context;
        let logs = read_logs(context, traces, sampler)?;
        let recording = self.recorded.unwrap_or_else(|| logs.recording());
        let stopped_early = logs.stopped_early(recording);

        let signals = sampler.signals();
        let span = self.caller.span_of(Argument::Observed);
        match Observation::of(context, traces, &signals, recording, &stopped_early, span)? {
            Some(observation) => sampler.observe_as(observation)?,
            // No trace says how long a run lasts.
            None => self.check_horizons()?,
        }

        if !stopped_early.is_empty() {
            let stopped = traces.subset(stopped_early);
            for property in self.properties {
                self.warn_if_cut(&stopped, property)?;
            }
        }
        Ok(recording)
    }

    /// Fails unless the caller or the formulas say how long a run lasts.
    fn check_horizons(&self) -> Result<()> {
        if self.duration.is_none() {
            for property in self.properties {
                check_bounded(property.template.body(), property.span)?;
            }
        }
        Ok(())
    }

    /// Warns if a verdict on one of some traces, which the model's runs outlast, rests on its end.
    fn warn_if_cut(&self, traces: &Traces, property: &Property) -> Result<()> {
        // A failure that a longer trace might undo misleads as much as such a success.
        let formula = property.template.body();
        let job = self.runner.job(traces, formula, Question::Verdict)?;
        let pending = job.pending(&job.verdicts()?)?;
        let count = pending.into_iter().filter(|pending| *pending).count();
        if count == 0 {
            return Ok(());
        }

        let cut = counted(count, "trace");
        let message = format!("the verdict of {cut} rests on a window that passes the trace's end");
        let hint =
            "such a trace stops at its last change; add a last row at the time when logging ended";
        let warning = Diagnostic::warning(property.span, message);
        self.caller.warn(warning.hint(hint));
        Ok(())
    }
}

fn read_logs(context: &Context, traces: &Traces, sampler: &Sampler) -> Result<Logs> {
    // What a reaction changes seldom depends on the parameters, so any values of them will do.
    let highs: Vec<f64> = sampler.axes.iter().map(|axis| axis.high).collect();
    let parameters = sampler.instance.values(&highs)?.parameters;

    let model = &sampler.instance.model;
    if model.places.is_some() {
        let message = format!(
            "traces cannot stand for the runs of `{}`, which has places",
            model.name
        );
        return Err(
            Diagnostic::unplaced(message).hint("give a table of verdicts, with a row for each run")
        );
    }
    Logs::read(context, traces, &sampler.signals(), model, &parameters)
}

//! A model and some formulas, compiled once, and their outcomes on any run at any parameters.

use std::ops::Range;

use super::logs::Recording;
use super::observation::{Observation, Repeats};
use super::run::{Limits, Simulator, in_blocks};
use super::simulate::{Recorded, traces_of};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::batch::{Batch, Traces};
use crate::engine::job::Context;
use crate::engine::monitor::{Monitor, Program, Question};
use crate::engine::search::check_defined;
use crate::logic::{self, Core, Expr, Extent, Function, Op, Samples, Template, Tick};
use crate::stochastic::model::{Clock, Instance, Model, Paths, Recipe, Setup, reach, unbounded};

/// A parameter of the model or of a formula that has a range in place of a value.
#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub low: f64,
    pub high: f64,
    /// Whether its values are rounded to whole numbers, as for PRISM's `const int`.
    pub whole: bool,
    pub span: Span,
}

/// What one formula says of one run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub holds: bool,
    /// NaN unless it was asked for.
    pub robustness: f64,
}

struct Property {
    core: Core,
    program: Box<dyn Program + Send>,
    /// The axis of each of its parameters.
    axes: Vec<usize>,
    /// Each signal that it reads, and the column that records it.
    signals: Vec<(Expr, usize)>,
}

pub struct Sampler<'a> {
    context: Context<'a>,
    instance: Instance,
    limits: Limits,
    with_robustness: bool,
    simulator: Simulator,
    properties: Vec<Property>,
    /// With one, the formulas see each run as an observed trace was seen, and not every event.
    observation: Option<Observation>,
    /// The model's ranges as declared, then the formulas'. Formulas share the axis of a name.
    pub axes: Vec<Axis>,
}

/// A sampler at one value of each axis.
pub struct Point<'a> {
    sampler: &'a Sampler<'a>,
    setup: Setup,
    readings: Vec<Reading>,
}

/// What a thread uses again from run to run.
struct Buffers {
    counts: Vec<f64>,
    /// One run, before it is sampled.
    events: Paths,
    paths: Paths,
}

/// How one property reads the runs of a point.
struct Reading {
    arguments: Vec<f64>,
    /// The core with its arguments filled in, if it must be resampled or checked for NaN as loaded
    /// traces are. Otherwise the monitor reads the recorded columns as they lie.
    prepared: Option<Core>,
    columns: Vec<usize>,
}

fn axis(name: &str, range: logic::Range, whole: bool, span: Span) -> Result<Axis> {
    let (low, high) = range
        .ends
        .ok_or_else(|| Diagnostic::error(span, format!("`{name}` has no range")))?;
    Ok(Axis {
        name: name.into(),
        low,
        high,
        whole,
        span,
    })
}

/// The axis of a formula's parameter. The first `of_model` axes are the model's.
fn share(axes: &mut Vec<Axis>, of_model: usize, parameter: &logic::Parameter) -> Result<usize> {
    let own = axis(&parameter.name, parameter.range, false, parameter.span)?;
    let Some(index) = axes.iter().position(|axis| axis.name == own.name) else {
        axes.push(own);
        return Ok(axes.len() - 1);
    };
    if index >= of_model && (axes[index].low, axes[index].high) == (own.low, own.high) {
        return Ok(index);
    }
    let error = Diagnostic::error(own.span, format!("`{}` has two ranges", own.name));
    Err(error
        .label(axes[index].span, "the first is here")
        .hint("rename one of the parameters"))
}

fn compile(
    context: Context,
    core: &Core,
    with_robustness: bool,
) -> Result<Box<dyn Program + Send>> {
    let questions = [Question::Verdict, Question::Robustness];
    context.engine.program(
        core,
        &questions[..1 + usize::from(with_robustness)],
        core.source.span(),
    )
}

impl<'a> Sampler<'a> {
    /// A formula is a template with no parameters.
    pub fn new(
        context: Context<'a>,
        instance: &Instance,
        formulas: &[&Template],
        limits: Limits,
        with_robustness: bool,
    ) -> Result<Self> {
        let ranges = instance
            .ranges()
            .map(|(it, range, span)| axis(&it.name, range, it.whole, span));
        let mut axes: Vec<Axis> = ranges.collect::<Result<_>>()?;
        let (model, of_model) = (&instance.model, axes.len());
        let (available, mut recorded, mut properties) = (model.signals(), Vec::new(), Vec::new());
        for Template {
            parameters, body, ..
        } in formulas
        {
            let own = parameters
                .iter()
                .map(|parameter| share(&mut axes, of_model, parameter));
            let own: Vec<usize> = own.collect::<Result<_>>()?;
            let mut signals = Vec::new();
            for expr in body.find(|part| matches!(part.op(), Op::Signal(_))) {
                let Op::Signal(signal) = expr.op() else {
                    continue;
                };
                let term = &available[model.find(signal, expr.span())?].2;
                if !recorded.contains(term) {
                    recorded.push(term.clone());
                }
                signals.extend(
                    recorded
                        .iter()
                        .position(|it| it == term)
                        .map(|it| (expr.clone(), it)),
                );
            }
            // A caller may ask for values outside the ranges, so the plan assumes nothing of them.
            let core = Core::new(body, vec![Extent::ANY; own.len()]);
            let program = compile(context, &core, with_robustness)?;
            properties.push(Property {
                core,
                program,
                axes: own,
                signals,
            });
        }
        // These depend on the rows, and so must see those that `simulate` would give.
        let on_rows = |part: &Expr| matches!(part.op(), Op::Deriv | Op::MovingAverage | Op::Age);
        let every_event = properties
            .iter()
            .any(|it| !it.core.source.find(on_rows).is_empty());
        let recipe = Recipe {
            model: model.clone(),
            recorded,
            every_event,
        };
        let simulator = Simulator::new(context.engine, recipe, limits)?;
        Ok(Self {
            context,
            instance: instance.clone(),
            limits,
            with_robustness,
            simulator,
            properties,
            observation: None,
            axes,
        })
    }

    /// A signal for each recorded column.
    pub fn signals(&self) -> Vec<Expr> {
        let mut signals = Vec::from_iter(self.properties.iter().flat_map(|it| &it.signals));
        signals.sort_by_key(|(_, column)| *column);
        signals.dedup_by_key(|(_, column)| *column);
        signals
            .into_iter()
            .map(|(signal, _)| signal.clone())
            .collect()
    }

    /// From here on, runs last as long as some observed traces, and are sampled as those were.
    pub fn observe_as(&mut self, observation: Observation) -> Result<()> {
        if observation.has_gaps {
            for property in &mut self.properties {
                property.core = property.core.with_gaps(0..property.core.inputs.len());
                property.program = compile(self.context, &property.core, self.with_robustness)?;
            }
        }

        self.limits.duration = Some(observation.clock.time(observation.clock.end));
        self.observation = Some(observation);
        Ok(())
    }

    fn traces_of(&self, clock: Clock, paths: &Paths, runs: &[Recorded]) -> Traces {
        let names = vec![String::new(); paths.columns.len()];
        let max_gap = self
            .observation
            .as_ref()
            .map_or(f64::INFINITY, |it| it.max_gap);
        let traces = traces_of(
            "",
            names,
            clock,
            max_gap,
            runs.iter().map(|run| (run, paths)),
        );
        match &self.observation {
            Some(observation) if observation.recording == Recording::Samples => traces,
            _ => traces.of_every_event(),
        }
    }

    fn has_gaps(&self) -> bool {
        self.observation
            .as_ref()
            .is_some_and(|observation| observation.has_gaps)
    }

    /// Whether the formulas can depend on rows that change nothing, or that lie past their horizon.
    fn needs_every_row(&self) -> bool {
        self.simulator.recipe.every_event || self.has_gaps()
    }

    /// `values` has a number for each axis.
    pub fn at(&self, values: &[f64]) -> Result<Point<'_>> {
        let named = self
            .axes
            .iter()
            .zip(values)
            .map(|(axis, value)| format!("{} = {}", axis.name, shortest(*value)));
        let named = named.collect::<Vec<_>>().join(", ");
        let context = if named.is_empty() {
            named
        } else {
            format!(", with {named}")
        };
        let in_context = |error: Diagnostic| Diagnostic {
            message: error.message + &context,
            ..error
        };
        let readings = self
            .properties
            .iter()
            .map(|it| it.reading(values, self.has_gaps()));
        let readings: Vec<Reading> = readings.collect::<Result<_>>().map_err(in_context)?;
        let (values, clock) = (self.instance.values(values), self.clock(&readings));
        let setup = Setup {
            values: values.map_err(in_context)?,
            clock: clock.map_err(in_context)?,
            context,
        };
        Ok(Point {
            sampler: self,
            setup,
            readings,
        })
    }

    fn clock(&self, readings: &[Reading]) -> Result<Clock> {
        let farthest = |measure: &dyn Fn(f64) -> f64| {
            let of = |(property, reading): (&Property, &Reading)| {
                reach(&property.core.source, &|bound| {
                    measure(bound.decimal_value(&reading.arguments))
                })
            };
            self.properties
                .iter()
                .zip(readings)
                .map(of)
                .fold(0.0, f64::max)
        };
        let duration = self
            .limits
            .duration
            .unwrap_or_else(|| farthest(&|length| length));
        if duration.is_infinite() {
            return Err(unbounded(self.limits.span));
        }
        let clock = Clock::new(duration, self.limits.span)?;
        // Each bound is rounded to ticks on its own, as a monitor rounds it.
        let needed = farthest(&|length| clock.ticks(length) as f64) as i64;
        let end = match self.limits.duration {
            Some(_) if self.needs_every_row() => clock.end,
            Some(_) => clock.end.min(needed),
            None => needed,
        };
        Ok(Clock { end, ..clock })
    }
}

impl Property {
    fn reading(&self, values: &[f64], has_gaps: bool) -> Result<Reading> {
        let mut arguments: Vec<f64> = self.axes.iter().map(|axis| values[*axis]).collect();
        for bound in &self.core.bounds {
            match bound.decimal_value(&arguments) {
                length if length.is_nan() => {
                    return Err(Diagnostic::error(bound.span(), "this bound is NaN"));
                }
                length => arguments.push(length),
            }
        }
        let column = |input: &Expr| {
            self.signals
                .iter()
                .find(|(it, _)| it == input)
                .map(|(_, column)| *column)
        };
        let columns: Vec<usize> = self.core.inputs.iter().filter_map(column).collect();
        let leaf = |op: &Op| match op {
            Op::Parameter(index, _) => Extent::new(arguments[*index], arguments[*index]),
            _ => Extent::new(-10.0 * Model::MOST_COUNT, 10.0 * Model::MOST_COUNT),
        };
        let may_be_nan = |atom: &&Expr| {
            Extent::of(
                &atom[0].join(Op::Function(Function::Subtract), &atom[1]),
                &leaf,
            )
            .may_be_nan
        };
        let is_plain = !has_gaps
            && columns.len() == self.core.inputs.len()
            && !self.core.comparisons().iter().any(may_be_nan);
        let fill = |expr: &Expr| {
            expr.substitute(&|index, place| Expr::number(arguments[index], place.span()))
        };
        let prepared = (!is_plain).then(|| Core {
            formula: fill(&self.core.formula),
            inputs: self
                .core
                .inputs
                .iter()
                .map(|input| self.on_columns(&fill(input)))
                .collect(),
            parameters: Vec::new(),
            bounds: Vec::new(),
            source: fill(&self.core.source),
        });
        Ok(Reading {
            arguments,
            prepared,
            columns,
        })
    }

    /// A term whose signals name the recorded columns by their numbers.
    fn on_columns(&self, term: &Expr) -> Expr {
        match (
            term.op(),
            self.signals.iter().find(|(signal, _)| signal == term),
        ) {
            (Op::Signal(signal), Some((_, column))) => {
                let (name, column_number) = (signal.name.clone(), Some(column + 1));
                let signal = logic::Signal {
                    word: None,
                    name,
                    boolean: false,
                    column_name: String::new(),
                    column_number,
                };
                Expr::leaf(Op::Signal(signal.into()), term.span())
            }
            _ => term.map(|operand| self.on_columns(operand)),
        }
    }
}

impl Point<'_> {
    /// Each formula's outcome on the first of some runs, then on the second, and so on. A run
    /// depends only on the seed, its index and the parameters.
    pub fn outcomes(&self, seed: u64, runs: Range<u64>) -> Result<Vec<Outcome>> {
        let columns = self.sampler.simulator.recipe.recorded.len();
        let buffers = || Buffers {
            counts: Vec::new(),
            events: Paths::new(columns),
            paths: Paths::new(columns),
        };
        Ok(in_blocks(runs, buffers, |buffers, runs| {
            self.block(seed, runs, buffers)
        })?
        .concat())
    }

    /// Makes a run, and adds to the buffers' paths the rows that the formulas see.
    fn record(&self, seed: u64, index: u64, buffers: &mut Buffers) -> Result<Recorded> {
        let Buffers {
            counts,
            events,
            paths,
        } = buffers;
        let simulator = &self.sampler.simulator;
        let Some(observation) = &self.sampler.observation else {
            let rows = simulator.run(&self.setup, (seed, index), counts, paths, |_| {})?;
            return Ok(Recorded {
                index,
                rows,
                end: self.setup.clock.end,
            });
        };

        events.rows = 0;
        simulator.run(&self.setup, (seed, index), counts, events, |_| {})?;

        let schedule = observation.schedule(index);
        let end = schedule.end.min(self.setup.clock.end);
        let repeats = if self.sampler.needs_every_row() {
            Repeats::Keep
        } else {
            Repeats::Skip
        };
        Ok(Recorded {
            index,
            rows: schedule.observe(events, end, repeats, paths),
            end,
        })
    }

    /// Runs are checked a few at a time, while their rows are still in cache, and then dropped.
    fn block(&self, seed: u64, runs: Range<u64>, buffers: &mut Buffers) -> Result<Vec<Outcome>> {
        const ROWS_IN_CACHE: usize = 8192;
        let (mut outcomes, mut held) = (Vec::new(), Vec::new());
        buffers.paths.rows = 0;
        for run in runs.clone() {
            let recorded = self.record(seed, run, buffers);
            let paths = &mut buffers.paths;
            // A fault in the formula on an earlier run comes first, however the runs are grouped.
            let recorded = recorded
                .or_else(|error| self.check(paths, &held, &mut outcomes).and(Err(error)))?;
            held.push(recorded);
            if paths.rows >= ROWS_IN_CACHE || run + 1 == runs.end {
                self.check(paths, &held, &mut outcomes)?;
                held.clear();
                paths.rows = 0;
            }
        }
        Ok(outcomes)
    }

    fn check(&self, paths: &Paths, runs: &[Recorded], outcomes: &mut Vec<Outcome>) -> Result<()> {
        let exponent = self.setup.clock.exponent;
        let first = outcomes.len();
        let batches = self.batches(paths, runs).map_err(|error| {
            // The error is that of the earliest run, which a batch of several need not give.
            runs.chunks(1)
                .find_map(|run| self.batches(paths, run).err())
                .unwrap_or(error)
        })?;
        outcomes.resize(first + runs.len() * self.readings.len(), Outcome::default());
        for (index, (property, reading)) in self
            .sampler
            .properties
            .iter()
            .zip(&self.readings)
            .enumerate()
        {
            let (mut monitor, mut samples) = (
                property.program.monitor(),
                Samples {
                    tick: Tick::decimal(exponent),
                    ..Samples::default()
                },
            );
            reading
                .arguments
                .iter()
                .enumerate()
                .for_each(|(argument, value)| monitor.set(argument, *value));
            for (place, Recorded { rows, end, .. }) in runs.iter().enumerate() {
                if let Some(batch) = &batches[index] {
                    batch.view(place, &mut samples);
                } else {
                    samples.ticks = &paths.ticks[rows.clone()];
                    samples.end = *end;
                    samples.columns.clear();
                    samples.columns.extend(
                        reading
                            .columns
                            .iter()
                            .map(|column| &paths.columns[*column][rows.clone()]),
                    );
                }
                monitor.load(&samples);
                outcomes[first + place * self.readings.len() + index] = self.outcome(&mut *monitor);
            }
        }
        Ok(())
    }

    /// The inputs of each property that cannot read the recorded columns as they lie.
    fn batches(&self, paths: &Paths, runs: &[Recorded]) -> Result<Vec<Option<Batch>>> {
        let mut traces = None;
        let mut batch = |core: &Core| {
            let traces =
                traces.get_or_insert_with(|| self.sampler.traces_of(self.setup.clock, paths, runs));
            let batch = Batch::new(traces, &core.inputs)?;
            check_defined(&batch, core, &[], self.sampler.context.sources).map(|()| batch)
        };
        let prepared = self
            .readings
            .iter()
            .map(|it| it.prepared.as_ref().filter(|_| !runs.is_empty()));
        let batches: Result<_> = prepared
            .map(|core| core.map(&mut batch).transpose())
            .collect();
        batches.map_err(|error| Diagnostic {
            message: error.message + &self.setup.context,
            ..error
        })
    }

    fn outcome(&self, monitor: &mut dyn Monitor) -> Outcome {
        let robustness = if self.sampler.with_robustness {
            monitor.robustness()
        } else {
            f64::NAN
        };
        let holds = if robustness.abs() > 0.0 {
            robustness > 0.0
        } else {
            monitor.holds()
        };
        Outcome { holds, robustness }
    }
}

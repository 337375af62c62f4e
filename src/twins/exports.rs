//! Exported and streamed monitors against a script's answers on the same rows.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::random::{Random, text};
use crate::batch::Traces;
use crate::check::{Search, Value};
use crate::codegen::standalone::{Loaded, Status, Verdict};
use crate::diagnostic::Sources;
use crate::export::Export;
use crate::job::{Context, Engine};
use crate::logic::{Core, Expr, Function, Op, Order, Signal, Template};
use crate::monitor::Question;
use crate::search::{NEVER, Ranking};
use crate::traces::{self, LoadOptions};

const NAMES: [&str; 3] = ["x", "y", "b"];

/// One trace, as a C caller has it and as `load` reads it.
struct Rows {
    /// Thousandths since the first row.
    ticks: Vec<i64>,
    times: Vec<f64>,
    columns: [Vec<f64>; 3],
    traces: Traces,
}

impl Rows {
    fn new(random: &mut Random, most: usize, repeats: bool) -> Self {
        let (trace, epoch) =
            (random.trace(most), random.pick(&[0, 0, 700, -3210, 1_700_000_000_123]));
        let (mut ticks, columns) = (trace.ticks, trace.columns);
        for row in 1..ticks.len() {
            if repeats && random.below(12) == 0 {
                ticks[row] = ticks[row - 1];
            }
        }
        let times: Vec<f64> = ticks.iter().map(|tick| (tick + epoch) as f64 / 1000.0).collect();
        let [x, y, b] = &columns;
        let lines = (0..times.len())
            .map(|row| format!("{},{},{},{}\n", times[row], x[row], y[row], b[row]));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(
            folder.path().join("rows.csv"),
            "t,x,y,b\n".to_string() + &lines.collect::<String>(),
        )
        .unwrap();
        let dataset = traces::load(folder.path(), "rows.csv", &LoadOptions::default()).unwrap();
        Self { ticks, times, columns, traces: Traces::new(dataset, HashMap::new()) }
    }

    fn columns_of(&self, export: &Export) -> Vec<&[f64]> {
        let column = |name| &self.columns[NAMES.iter().position(|each| *each == name).unwrap()][..];
        export.signals().map(|signal| column(&signal.name)).collect()
    }

    /// The position of a time, in half thousandths.
    fn position(&self, time: f64, later: bool) -> i64 {
        ((time - self.times[0]) * 1000.0).round() as i64 * 2 + i64::from(later)
    }
}

fn resampled(random: &mut Random, term: Expr, depth: usize) -> Expr {
    if depth == 0 {
        return term;
    }
    let term = resampled(random, term, depth - 1);
    let length = |value| Expr::number(value, Default::default());
    match random.below(4) {
        0 => term.join(Op::Shift, &length(random.pick(&[-0.33, -0.1, 0.0, 0.05, 0.1, 1.0]))),
        1 => term.under(Op::Deriv),
        2 => term.join(Op::MovingAverage, &length(random.pick(&[0.001, 0.1, 0.25, 2.0]))),
        _ => term.join(Op::Function(Function::Max), &term.join(Op::Shift, &length(0.15))),
    }
}

/// A formula whose signals go by name, some of them under `shift`, `deriv` or `moving_average`.
fn dressed(random: &mut Random, formula: &Expr) -> Expr {
    fn visit(expr: &Expr, leaf: &mut dyn FnMut(Signal) -> Expr) -> Expr {
        match expr.op() {
            Op::Signal(signal) => leaf(Signal { column_number: None, ..Signal::clone(signal) }),
            _ => expr.map(|operand| visit(operand, leaf)),
        }
    }
    let resamples = random.below(3) == 0;
    visit(formula, &mut |signal| {
        let depth = if resamples && !signal.boolean { random.below(3) } else { 0 };
        resampled(random, Expr::leaf(Op::Signal(signal.into()), Default::default()), depth)
    })
}

fn compiled(value: &Value) -> (Export, Loaded) {
    let export = Export::new("twin", "shape", Default::default(), value).unwrap();
    let loaded = Loaded::new(&export.routine).unwrap();
    (export, loaded)
}

fn plainly(sources: &Sources) -> Context<'_> {
    Context { engine: Engine::Interp, sources }
}

/// The verdict and the robustness that a script gets.
fn answer(rows: &Rows, formula: &Expr) -> Result<(bool, f64), Status> {
    let job = plainly(&Sources::default()).job(&rows.traces, formula, Question::Robustness);
    let job = job.map_err(|_| Status::Undefined)?;
    let answers =
        job.each(job.traces(), |probe, _| (probe.monitor.holds(), probe.monitor.robustness()));
    Ok(answers.collect::<Vec<_>>()[0])
}

fn exported(
    rows: &Rows,
    (export, loaded): &(Export, Loaded),
    parameters: &[f64],
) -> Result<(bool, f64), Status> {
    let (holds, robustness) =
        loaded.on_trace(&rows.times, &rows.columns_of(export), Some(parameters))?;
    Ok((holds == 1, robustness[0]))
}

/// The last answer of a stream, and each verdict with the tick of the sample that brought it.
type Streamed = ((bool, f64), Vec<(Verdict, Option<usize>)>);

/// Streams at about the least rate that the rows allow, so that the rings are nearly full.
fn streamed(
    rows: &Rows,
    (export, loaded): &(Export, Loaded),
    parameters: &[f64],
    tick: f64,
) -> Result<Streamed, Status> {
    let columns = rows.columns_of(export);
    let at_rate = |rate| {
        let (mut stream, mut verdicts, mut decided) =
            (loaded.stream(parameters, rate, tick)?, Vec::new(), None);
        for (row, time) in rows.times.iter().enumerate() {
            let sample: Vec<f64> = columns.iter().map(|column| column[row]).collect();
            let (update, news) = stream.step(Some((*time, &sample)))?;
            verdicts.extend(news.iter().map(|verdict| (*verdict, Some(row))));
            decided = decided.or((update.decided == 1).then_some(update.holds));
        }
        let (update, news) = stream.step(None)?;
        verdicts.extend(news.iter().map(|verdict| (*verdict, None)));
        assert!(decided.is_none_or(|holds| holds == update.holds), "a decided verdict changed");
        Ok(((update.holds == 1, update.robustness), verdicts))
    };
    let mut attempts = [0.1, 3.0, 6.0, 10.0, 20.0, 60.0, 1000.0].into_iter().map(at_rate);
    attempts.find(|attempt| !matches!(attempt, Err(Status::TooFast))).expect("no rows are closer")
}

/// Holds each verdict to the timeline of the stream's subject, and to its deadline.
fn check_verdicts(rows: &Rows, export: &Export, verdicts: &[(Verdict, Option<usize>)], case: &str) {
    let (whole, graph) = (&export.routine.formulas[0], export.routine.stream.as_ref().unwrap());
    let core = Core { formula: graph.subject.clone(), ..whole.clone() };
    let horizon = (Export::horizon(&core, &core.formula) * 1000.0).round() as i64;
    let batch = Arc::new(crate::batch::Batch::new(&rows.traces, &core.inputs).unwrap());
    let questions = [Question::VerdictOverTime, Question::RobustnessOverTime];
    let job = plainly(&Sources::default()).part(core, batch, &questions).unwrap();
    let steps =
        job.each(job.traces(), |probe, _| questions.map(|question| probe.monitor.steps(question)));
    let [truth, margins] = steps.collect::<Vec<_>>().remove(0);
    let thousandth = 10i64.saturating_pow((-3 - rows.traces.clock(0).tick.exponent).max(0) as u32);
    let coarse = |start: i64| (start >> 1) / thousandth * 2 + (start & 1);

    let differentiates =
        whole.inputs.iter().any(|input| !input.find(|e| *e.op() == Op::Deriv).is_empty());
    let mut reached = graph.quantifier().is_none().then_some(0);
    for (verdict, row) in verdicts {
        let from = rows.position(verdict.from, verdict.from_open == 1);
        let until = rows.position(verdict.to, verdict.to_open == 0);
        assert!(
            from < until && reached.is_none_or(|reached| reached == from),
            "{verdict:?} is out of place, {case}"
        );
        reached = Some(until);
        let truth_value = if verdict.holds == 1 { f64::INFINITY } else { f64::NEG_INFINITY };
        for (steps, value) in [(&truth, truth_value), (&margins, verdict.robustness)] {
            let first = steps.partition_point(|step| coarse(step.start) <= from) - 1;
            let mut inside = steps[first..].iter().take_while(|step| coarse(step.start) < until);
            assert!(inside.all(|step| step.value == value), "{verdict:?} is wrong, {case}");
        }
        // The row before must have been too early for it. A `deriv` first needs the second sample of
        // its operand, which no shift and gap here can put later than 1.7.
        let before = row.unwrap_or(rows.ticks.len()).checked_sub(1);
        if let Some(before) = before.filter(|before| !differentiates || rows.ticks[*before] >= 1700)
        {
            assert!(2 * rows.ticks[before] < from + 2 * horizon, "{verdict:?} is late, {case}");
        }
    }
    let end = 2 * rows.ticks[rows.ticks.len() - 1] + 1;
    assert!(graph.quantifier().is_some() || reached == Some(end), "verdicts are missing, {case}");
}

fn formulas_agree(mut random: Random, deepest: usize, most_rows: usize) -> bool {
    let depth = 1 + random.below(deepest);
    let formula = random.formula(depth);
    let formula = if random.below(2) == 0 { random.later(formula) } else { formula };
    let formula = dressed(&mut random, &formula);
    let program = compiled(&Value::Formula(formula.clone()));
    for repeats in [true, false, false, false] {
        let rows = Rows::new(&mut random, most_rows, repeats);
        let case = format!(
            "seed {}: {} on {:?}, {:?}",
            random.seed,
            text(&formula),
            rows.times,
            rows.columns
        );
        let expected = answer(&rows, &formula);
        assert_eq!(exported(&rows, &program, &[]), expected, "{case}");
        if !repeats && program.0.routine.stream.is_some() {
            let outcome = streamed(&rows, &program, &[], random.pick(&[0.0, 0.001, 1e-9]));
            assert_eq!(
                outcome.as_ref().map(|(answer, _)| *answer),
                expected.as_ref().copied(),
                "streamed, {case}"
            );
            outcome
                .iter()
                .for_each(|(_, verdicts)| check_verdicts(&rows, &program.0, verdicts, &case));
        }
    }
    program.0.routine.stream.is_some()
}

#[test]
fn deep_formulas_export_and_stream_their_answers() {
    let streams = super::cases(150).map(|random| formulas_agree(random, 4, 14));
    assert!(streams.filter(|streams| *streams).count() > 60);
}

#[test]
fn long_streams_go_round_their_rings() {
    let streams = super::cases(40).map(|random| formulas_agree(random, 3, 300));
    assert!(streams.filter(|streams| *streams).count() > 15);
}

fn templates_agree(mut random: Random) {
    let Some(space) = super::searches::space(&mut random) else { return };
    let template = Template { body: dressed(&mut random, &space.template.body), ..space.template };
    let mut names: Vec<_> =
        space.axes.iter().map(|axis| (axis.name.clone(), Default::default())).collect();
    names.rotate_left(random.below(space.axes.len()));
    let weighted = if random.below(2) == 0 { names.len() } else { 0 };
    let order =
        Order { weights: (0..weighted).map(|_| random.pick(&[0.2, 1.0, 3.0])).collect(), names };
    let program = compiled(&Value::Search(Search {
        template: template.clone().into(),
        order: order.clone(),
        alias: None,
        span: Default::default(),
    }));
    let (export, loaded) = &program;
    for _ in 0..4 {
        let rows = Rows::new(&mut random, 12, false);
        let case = format!(
            "seed {}: {} by {order:?} on {:?}, {:?}",
            random.seed,
            text(&template.body),
            rows.times,
            rows.columns
        );
        let point: Vec<f64> =
            space.axes.iter().map(|axis| axis.value(random.below(axis.weakest() + 1))).collect();
        let expected = answer(&rows, &template.instance(&point));
        assert_eq!(exported(&rows, &program, &point), expected, "at {point:?}, {case}");
        if export.routine.stream.is_some() {
            let outcome = streamed(&rows, &program, &point, 0.001).map(|(answer, _)| answer);
            assert_eq!(outcome, expected, "streamed at {point:?}, {case}");
        }

        let found = loaded.on_trace(&rows.times, &rows.columns_of(export), None);
        let Ok((space, job)) = plainly(&Sources::default()).search(&rows.traces, &template) else {
            assert_eq!(found, Err(Status::Undefined), "{case}");
            continue;
        };
        let (ranking, mut ranks) = (Ranking::new(&space, &order).unwrap(), space.weakest());
        let searches = job.each(rayon::iter::once((0, &mut ranks)), |probe, ranks| {
            ranking.project(probe, &space.axes, ranks, 10_000).is_ok()
        });
        assert!(searches.all(|ended| ended));
        let (fit, values) = found.unwrap();
        if ranks[0] == NEVER {
            assert!(fit == 1 && values.iter().all(|value| value.is_nan()), "{case}");
        } else {
            let always = ranks.iter().all(|rank| *rank == 0);
            let expected: Vec<f64> =
                space.axes.iter().zip(ranks).map(|(axis, rank)| axis.value(rank)).collect();
            assert_eq!((fit, values), (2 * i32::from(always), expected), "{case}");
        }
    }
}

#[test]
fn templates_export_their_projections() {
    super::cases(150).for_each(templates_agree);
}

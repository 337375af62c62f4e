//! `monitor`, `pending` and the stream of a formula with no parameters.

use super::compiled::Compiled;
use super::inputs::{with_ages, with_resampling};
use super::rows::{Rows, Times};
use crate::engine::export::Cells;
use crate::engine::monitor::Question;
use crate::logic::{Formula, Relation};
use crate::ship::Exportable;
use crate::twins::cases;
use crate::twins::random::{Random, named_signal, number};

#[test]
fn deep_formulas_export_and_stream_their_answers() {
    let streams = cases(150).map(|random| agree(random, 4, 14));
    assert!(streams.filter(|streams| *streams).count() > 60);
}

#[test]
fn long_streams_go_round_their_rings() {
    let streams = cases(40).map(|random| agree(random, 3, 300));
    assert!(streams.filter(|streams| *streams).count() > 15);
}

/// Gives whether the formula had a stream.
fn agree(mut random: Random, max_depth: usize, max_rows: usize) -> bool {
    let depth = 1 + random.below(max_depth);
    let mut formula = random.formula(depth);
    if random.below(2) == 0 {
        formula = random.later(formula);
    }
    let formula = with_resampling(&mut random, &formula);
    let compiled = compile(&formula, Cells::Full);

    for times in [Times::SomeRepeated]
        .into_iter()
        .chain([Times::Distinct; 3])
    {
        let rows = Rows::new(&mut random, max_rows, times);
        let case = rows.case(&random, &formula);
        let expected = rows.answer(&formula);
        assert_eq!(compiled.answer(&rows, &[]), expected, "{case}");
        check_pending(&rows, &formula, &compiled, &case);

        // A stream refuses a time that stands still.
        if times == Times::Distinct && compiled.has_stream() {
            // The answer must not depend on the tick: the default, the coarsest that fits, or a fine one.
            let tick = random.pick(&[0.0, compiled.coarsest_tick(), 1e-9]);
            let outcome = compiled.stream(&rows, &[], tick);
            let answer = outcome.as_ref().map(|streamed| &streamed.answer);
            assert_eq!(answer, expected.as_ref(), "streamed, {case}");

            if let Ok(streamed) = outcome {
                compiled.check_verdicts(&rows, &streamed, &case);
            }
        }
    }
    compiled.has_stream()
}

#[test]
fn empty_cells_and_ages_are_read_as_a_script_reads_them() {
    let streams: usize = cases(150).map(agree_on_empty_cells).sum();
    assert!(streams > 100);
}

/// Gives the number of traces that were streamed.
fn agree_on_empty_cells(mut random: Random) -> usize {
    let depth = 1 + random.below(3);
    let formula = random.formula(depth);
    let formula = random.later(formula);
    let formula = with_ages(&mut random, &formula);

    let max_gap = random.pick(&[None, Some(0.1), Some(0.25), Some(f64::INFINITY)]);
    let cells = max_gap.map_or(Cells::Full, |max_gap| Cells::Sparse { max_gap });
    let compiled = compile(&formula, cells);

    let mut streams = 0;
    for _ in 0..4 {
        let rows = match max_gap {
            Some(max_gap) => Rows::sparse(&mut random, 14, Times::Distinct, max_gap),
            None => Rows::new(&mut random, 14, Times::Distinct),
        };
        let case = format!("{}, with {max_gap:?}", rows.case(&random, &formula));
        let expected = rows.answer(&formula);
        let found = compiled.answer(&rows, &[]);
        match (found, expected) {
            // The two engines may round a point of a line differently.
            (Ok(found), Ok(expected)) if compiled.core().formula().slopes() => {
                assert!(found.is_within(1e-12, expected), "{found:?}, {case}");
            }
            _ => assert_eq!(found, expected, "{case}"),
        }
        check_pending(&rows, &formula, &compiled, &case);

        // A stream cannot know that a signal which is yet to start will do so in time.
        if compiled.has_stream() && rows.start_whole(&formula) {
            let found = compiled.stream(&rows, &[], 1e-9).unwrap().answer;

            // Where an age crosses another line is rounded to a tick.
            let is_near = found.is_within(1e-8, expected.unwrap());
            assert!(is_near, "streamed {found:?}, {case}");
            streams += 1;
        }
    }
    streams
}

pub fn compile(formula: &Formula, cells: Cells) -> Compiled {
    Compiled::new(&Exportable::Formula(formula.clone()), cells)
}

/// Holds `pending` to the script, where that has an answer.
pub fn check_pending(rows: &Rows, formula: &Formula, compiled: &Compiled, case: &str) {
    let runner = rows.runner(formula);
    let Ok(job) = runner.job(&rows.traces, formula, Question::Verdict) else {
        return;
    };
    let verdicts = job.verdicts().unwrap();
    let pending = job.pending(&verdicts).unwrap();

    let columns = compiled.columns(rows);
    let found = compiled.loaded.pending(&rows.times, &columns, &[]).unwrap();
    assert_eq!(found.first, i32::from(verdicts[0]), "{case}");
    assert_eq!(found.second, i32::from(pending[0]), "pending, {case}");
}

#[test]
fn a_stream_outlives_its_program_and_moves_to_another_thread() {
    let formula = named_signal(0).compare(Relation::Greater, &number(1.0));
    let compiled = compile(&formula, Cells::Full);
    let mut stream = compiled.loaded.stream(&[], 10.0, 0.0).unwrap();
    drop(compiled);

    let worker = std::thread::spawn(move || stream.push(0.0, &[3.5]).unwrap().robustness);
    assert_eq!(worker.join().unwrap(), 2.5);
}

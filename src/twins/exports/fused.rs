//! Streams that must give the very same updates: a circuit and stages, a state that grows and one that is
//! large from the start, and clocks near zero and far from it.

use super::coarse;
use super::formulas::compile;
use crate::base::context::Context;
use crate::engine::export::{Cells, Loaded, Status, Stream, Stretch, Update, Verdict};
use crate::logic::{Interval, Quantifier, Relation};
use crate::twins::cases;
use crate::twins::random::{Random, named_signal, number, text};

/// All that one call tells.
#[derive(Debug, PartialEq)]
struct Told {
    verdicts: Vec<Verdict>,
    holds: bool,
    robustness: f64,
    decided: bool,
    early: Vec<Stretch>,
}

impl Told {
    fn of_update(update: Update) -> Self {
        Self {
            verdicts: update.verdicts().collect(),
            holds: update.holds,
            robustness: update.robustness,
            decided: update.decided,
            early: Vec::new(),
        }
    }
}

/// Pushes a sample, or with `None` ends the stream.
fn tell(stream: &mut Stream, sample: Option<&coarse::Sample>) -> Result<Told, Status> {
    let update = match sample {
        Some(sample) => stream.push(sample.time, &sample.values)?,
        None => stream.finish()?,
    };
    let mut told = Told::of_update(update);
    told.early.extend(stream.early()?.stretches());
    Ok(told)
}

#[test]
fn a_circuit_tells_what_stages_do() {
    let mut circuits = 0;
    for mut random in cases(80) {
        let formula = coarse::formula(&mut random, 1);
        let mut compiled = compile(&formula, Cells::Full);
        compiled.export.routine.stream.as_mut().unwrap().may_fuse = false;
        let staged = Loaded::new(&Context::default(), &compiled.export.routine).unwrap();

        let both = [&compiled.loaded, &staged];
        let [own_size, staged_size] = both.map(|loaded| loaded.state_size(&[], 1.0, 1.0));
        circuits += usize::from(own_size != staged_size);

        // At the lower rate, some samples are refused.
        for rate in [1.0, 1.0, 1.0, 0.5] {
            let tick = random.pick(&[1.0, 0.0]);
            let mut streams = both.map(|loaded| loaded.early_stream(&[], rate, tick).unwrap());
            let samples = coarse::samples(&mut random, 200);

            for sample in samples.iter().map(Some).chain([None]) {
                let [found, expected] = streams.each_mut().map(|stream| tell(stream, sample));
                assert_eq!(found, expected, "seed {}: {}", random.seed, text(&formula));
            }
        }
    }
    assert!(circuits > 70, "only {circuits} formulas had a circuit");
}

#[test]
fn a_stream_goes_on_in_a_larger_state_or_a_copy() {
    let mut growths = 0;
    for mut random in cases(40) {
        let depth = 1 + random.below(2);
        let formula = coarse::formula(&mut random, depth);
        let loaded = compile(&formula, Cells::Watched { max_gap: None }).loaded;

        // They come ever faster, so the rings have gone round before they grow.
        let mut samples = coarse::samples(&mut random, 300);
        for sample in &mut samples {
            sample.time = (sample.time.sqrt() * 2e4).round() / 1e3;
        }
        let starts = [f64::NAN, 0.0, f64::NAN, 0.0];
        let mut rate = 0.01;
        let mut growing = loaded.early_stream(&starts, rate, 1e-3).unwrap();
        let mut large = loaded.early_stream(&starts, 100.0, 1e-3).unwrap();

        for sample in samples.iter().map(Some).chain([None]) {
            let mut found = tell(&mut growing, sample);
            while found == Err(Status::TooFast) {
                rate *= 1.5;
                growing.grow(&starts, rate, 1e-3, 0).unwrap();
                growing = growing.clone();
                found = tell(&mut growing, sample);
                growths += 1;
            }
            assert_eq!(
                found,
                tell(&mut large, sample),
                "seed {}: {}",
                random.seed,
                text(&formula)
            );
        }
    }
    assert!(growths > 100);
}

#[test]
fn far_times_count_the_same_ticks_however_they_are_read() {
    let formula = named_signal(0).compare(Relation::Greater, &number(0.0));
    let lasts = formula.within(
        Quantifier::Exists,
        Interval::closed(number(0.0), number(0.25)),
    );
    let loaded = compile(&lasts, Cells::Full).loaded;

    // One passes a power of ten, and one stops being near zero. Some times have too many digits to be short.
    for first in [999_999_990i64, 1_700_000_000, 4_999_990] {
        let mut random = Random::new(first as u64);
        let mut streams = [0; 2].map(|_| loaded.stream(&[], 100.0, 1e-8).unwrap());
        let mut micros = 0;

        for _ in 0..200 {
            let value = [random.pick(&[-1.0, -1.0, 1.0])];
            let [near, far] = &mut streams;
            let near = near.push(micros as f64 / 1e6, &value).unwrap();
            let far = far
                .push((first * 1_000_000 + micros) as f64 / 1e6, &value)
                .unwrap();

            assert_eq!(shapes(far), shapes(near), "{micros} after {first}");
            micros += random.pick(&[125_000, 250_000, 250_001, 249_999]);
        }
    }
}

/// A tick that is out by one would change these, where a window's edge meets a sample.
fn shapes(update: Update) -> Vec<[bool; 3]> {
    let verdicts = update.verdicts();
    verdicts
        .map(|it| [it.holds, it.from_open, it.to_open])
        .collect()
}

//! Logs that are made up here, with no format between.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::base::context::Context;
use crate::base::decimal::Decimal;
use crate::data::error::Result;
use crate::data::options::{ColumnKind, ColumnRef, LoadOptions, LoadRequest, Repeats};
use crate::data::samples::{Jump, LoadedFile};
use crate::data::time::instants::Instants;
use crate::data::time::timeline::Alignment;

/// Each channel is on a clock of its own.
struct Made {
    times: Vec<Times>,
    values: Vec<Vec<f64>>,
    decoded: Arc<AtomicUsize>,
}

impl Decoder for Made {
    fn times(&self, clock: usize) -> Result<Times> {
        Ok(self.times[clock].clone())
    }

    fn values(&self, channel: usize) -> Result<Values> {
        self.decoded.fetch_add(1, Relaxed);
        Ok(Values::Numbers(self.values[channel].clone()))
    }

    fn bytes(&self) -> usize {
        0
    }
}

struct Log {
    file: LoadedFile,
    decoded: Arc<AtomicUsize>,
}

/// A channel is named `group/name`, and its values count its records from 1.
fn log(channels: &[(&str, Times)], options: &LoadOptions) -> Result<Log> {
    let decoded = Arc::new(AtomicUsize::new(0));
    let mut catalog = Catalog::default();
    let mut made = Made {
        times: Vec::new(),
        values: Vec::new(),
        decoded: decoded.clone(),
    };
    for (clock, (path, times)) in channels.iter().enumerate() {
        let (group, name) = path.split_once('/').unwrap_or(("", path));
        catalog.clocks.push(times.len());
        catalog.channels.push(Channel {
            group: group.into(),
            name: name.into(),
            clock: Some(clock),
            ..Channel::default()
        });
        made.times.push(times.clone());
        made.values
            .push((1..=times.len()).map(|it| it as f64).collect());
    }

    let request = LoadRequest::new(&Context::default(), "log", options)?;
    let file = load("log", catalog, Box::new(made), &request)?;
    Ok(Log { file, decoded })
}

fn floats(times: &[f64]) -> Times {
    Times::Floats(times.into())
}

impl Log {
    /// `time:value` pairs, or else the error and its hint.
    fn show(&self, name: &str) -> String {
        let column = ColumnRef::Name(name.into());
        let block = match self.file.columns.block(&column, &ColumnKind::Real.into()) {
            Ok(block) => block,
            Err(error) => return format!("{} ({})", error.message, error.hint.unwrap_or_default()),
        };

        let tick = self.file.traces[0].timeline.clock.tick;
        let samples = block.own_samples[0].ticks.iter().zip(&*block.values);
        let pairs = samples.map(|(ticks, value)| format!("{}:{value}", tick.time(*ticks)));
        pairs.collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn each_channel_keeps_its_own_times_from_the_first_of_all() {
    let slow = Times::Integers {
        counts: vec![1_700_000_000_000_000_001, 1_700_000_000_900_000_000],
        exponent: -9,
    };
    let even = Times::Even {
        start: Decimal::new(1_700_000_000, 0),
        step: Decimal::new(25, -2),
        count: 3,
    };
    let late = floats(&[1_700_000_000.1, 1_700_000_000.3]);
    let channels = [("slow", slow), ("even", even), ("late", late)];
    let log = log(&channels, &LoadOptions::default()).unwrap();

    assert_eq!(log.decoded.load(Relaxed), 0);
    assert_eq!(log.show("slow"), "0.000000001:1 0.9:2");
    assert_eq!(log.show("even"), "0:1 0.25:2 0.5:3");
    assert_eq!(log.show("late"), "0.1:1 0.3:2");
    assert_eq!(log.file.traces[0].timeline.len(), 4);
}

#[test]
fn a_name_is_qualified_where_it_must_be_and_a_wrong_one_gets_the_nearest() {
    let names = ["engine/rpm", "engine/speed", "wheel/speed", "wheel/speed"];
    let log = log(
        &names.map(|it| (it, floats(&[0.0]))),
        &LoadOptions::default(),
    )
    .unwrap();

    let listed = ["rpm", "engine.speed", "wheel.speed", "wheel.speed#2"];
    assert_eq!(log.file.columns.names(), listed);
    assert_eq!(log.show("Engine.RPM"), "0:1");
    assert_eq!(
        log.show("speed"),
        "log: 3 channels are named `speed` (choose `engine.speed`, `wheel.speed` or `wheel.speed#2`)"
    );
    assert_eq!(
        log.show("rmp"),
        "log: there is no channel `rmp` (did you mean `rpm`?)"
    );
}

#[test]
fn records_are_sorted_and_an_event_keeps_both_sides() {
    let log = log(
        &[("x", floats(&[0.0, 5.0, 5.0, 9.0, 7.0]))],
        &LoadOptions::default(),
    )
    .unwrap();
    assert_eq!(log.show("x"), "0:1 5:3 7:5 9:4");

    let block = log
        .file
        .columns
        .block(&ColumnRef::Number(1), &ColumnKind::Real.into());
    let jump = Jump {
        sample: 1,
        from: 2.0,
    };
    assert_eq!(block.unwrap().own_samples[0].jumps, [jump]);
}

#[test]
fn a_clock_that_starts_again_is_not_woven_into_one_run() {
    let channels = [
        ("twice", floats(&[0.0, 1.0, 2.0, 3.0, 0.5, 1.5, 2.5])),
        ("once", floats(&[0.0, 3.0])),
        ("never", Times::Absent { count: 2 }),
    ];
    let log = log(&channels, &LoadOptions::default()).unwrap();
    assert!(
        log.show("twice")
            .contains("`twice` steps back from t = 3 to 0.5")
    );
    assert!(log.show("never").contains("`never` has no times"));
    assert_eq!(log.show("once"), "0:1 3:2");
}

#[test]
fn the_end_of_a_buffer_that_was_never_filled_is_left_out() {
    let counts = Times::Integers {
        counts: vec![100, 101, 0],
        exponent: 0,
    };
    let channels = [
        ("zeros", floats(&[100.0, 102.0, 0.0, 0.0])),
        ("blanks", floats(&[100.0, 103.0, f64::NAN])),
        ("counts", counts),
    ];
    let unfilled = log(&channels, &LoadOptions::default()).unwrap();
    assert_eq!(unfilled.show("zeros"), "0:1 2:2");
    assert_eq!(unfilled.show("blanks"), "0:1 3:2");
    assert_eq!(unfilled.show("counts"), "0:1 1:2");
    assert!(
        unfilled.file.columns.warnings()[0]
            .message
            .contains("4 samples")
    );

    let to_zero = [
        ("rising", floats(&[-2.0, -1.0, 0.0])),
        ("falling", floats(&[2.0, 1.0, 0.0])),
    ];
    let whole = log(&to_zero, &LoadOptions::default()).unwrap();
    assert_eq!(whole.show("rising"), "0:1 1:2 2:3");
    assert_eq!(whole.show("falling"), "2:3 3:2 4:1");
    assert!(whole.file.columns.warnings().is_empty());
}

#[test]
fn a_coarse_clock_needs_repeats_and_a_missing_one_needs_dt() {
    let coarse = [("x", floats(&[0.0, 0.0, 1.0, 1.0, 2.0, 2.0]))];
    let mut options = LoadOptions::default();
    assert!(
        log(&coarse, &options)
            .unwrap()
            .show("x")
            .contains("`repeats: \"spread\"`")
    );
    options.repeats = Some(Repeats::Spread);
    assert_eq!(
        log(&coarse, &options).unwrap().show("x"),
        "0:1 0.5:2 1:3 1.5:4 2:5 2.5:6"
    );

    let untimed = [("x", Times::Absent { count: 2 })];
    assert!(
        log(&untimed, &options)
            .err()
            .unwrap()
            .hint
            .unwrap()
            .contains("`dt:`")
    );
    options.dt = Some(0.5);
    options.time_scale = Some(3.0);
    assert_eq!(log(&untimed, &options).unwrap().show("x"), "0:1 1.5:2");
}

#[test]
fn a_time_in_single_precision_stands_for_its_short_decimal() {
    assert_eq!(
        [0.0, 0.1, 1234.567, -2e-5].map(widened),
        [0.0, 0.1, 1234.567, -2e-5]
    );
}

#[test]
fn the_ticks_of_floats_agree_with_those_of_a_table() {
    let mut random = Random::seed_from_u64(7);
    for _ in 0..500 {
        let rate = [1000.0, 8.0, 30.0, 0.01][random.random_range(0..4)];
        let start = if rate == 30.0 {
            0.0
        } else {
            [0.0, -3.0, 1.7e9][random.random_range(0..3)]
        };
        let rows = 0..random.random_range(2..40);
        let times: Vec<f64> = rows
            .map(|row| (start * rate + f64::from(row)) / rate)
            .collect();

        let decimals: Vec<_> = times
            .iter()
            .filter_map(|it| Decimal::from_f64(*it))
            .collect();
        let plain = Alignment::new(&Instants::of(&decimals), Decimal::new(1, 0), 0.0).timeline;
        let log = log(&[("x", floats(&times))], &LoadOptions::default()).unwrap();
        let fast = &log.file.traces[0].timeline;

        let rows = fast.clock.ticks.iter().zip(&*plain.clock.ticks);
        for (own, other) in rows {
            assert_eq!(
                fast.clock.tick.time(*own),
                plain.clock.tick.time(*other),
                "{times:?}"
            );
        }
        assert_eq!((fast.len(), fast.origin), (plain.len(), plain.origin));
    }
}

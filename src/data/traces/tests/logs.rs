//! MDF, ULog and MCAP files. The scripts beside the fixtures wrote them, and what each holds.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::Value;

use super::*;
use crate::logic::TimeUnit;

/// Each with the file that says what it holds.
const LOGS: [(&str, &str); 12] = [
    ("library.mdf", "library.mdf"),
    ("unsorted.mdf", "unsorted.mdf"),
    ("library.mf4", "library.mf4"),
    ("unsorted.mf4", "unsorted.mf4"),
    ("unfinalised.mf4", "unsorted.mf4"),
    ("listed.mf4", "listed.mf4"),
    ("columns.mf4", "columns.mf4"),
    ("flight.ulg", "flight.ulg"),
    ("zstd.mcap", "zstd.mcap"),
    ("lz4.mcap", "zstd.mcap"),
    ("unpacked.mcap", "zstd.mcap"),
    ("unchunked.mcap", "zstd.mcap"),
];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new("tests/fixtures/logs").join(name)).unwrap()
}

fn open(folder: &TempDir, name: &str, bytes: &[u8]) -> Result<Dataset, DataError> {
    std::fs::write(folder.path().join(name), bytes).unwrap();
    load_in(folder.path(), name, &LoadOptions::default())
}

/// The time and the value of each sample.
fn samples(
    data: &Dataset,
    name: &str,
    reading: impl Into<Reading>,
) -> Result<Vec<(f64, f64)>, DataError> {
    let column = data.column(&ColumnRef::Name(name.into()), reading)?;
    let clock = data.clock(0);
    let ticks = column.ticks(0, clock);

    // Every test that looks at a channel also checks what all engines rely on.
    assert_eq!(ticks.len(), column.values(0).len());
    assert!(clock.ticks[0] == 0 && clock.ticks.is_sorted_by(|a, b| a < b));
    assert!(ticks.is_sorted_by(|a, b| a < b) && ticks.last() <= clock.ticks.last());

    let times = ticks.iter().map(|tick| clock.tick.time(*tick));
    let samples = times.zip(column.values(0).iter().copied());
    Ok(samples.filter(|(_, value)| !value.is_nan()).collect())
}

fn numbers(data: &Dataset, name: &str) -> Vec<(f64, f64)> {
    samples(data, name, ColumnKind::Real).unwrap()
}

fn assert_holds(data: &Dataset, name: &str, expected: &[(f64, Value)]) {
    if expected[0].1.is_number() {
        let found = numbers(data, name);
        assert_eq!(found.len(), expected.len(), "{name}");
        for ((time, value), (own_time, own)) in expected.iter().zip(found) {
            let is_near = (value.as_f64().unwrap() - own).abs() <= 1e-14 * own.abs();
            assert!(
                *time == own_time && is_near,
                "{name} is {own} at {own_time}, not {value} at {time}"
            );
        }
        return;
    }

    for (_, word) in expected {
        let found = samples(data, name, Reading::Word(word.as_str().unwrap().into())).unwrap();
        let found = found
            .iter()
            .filter(|(_, value)| *value == 1.0)
            .map(|(time, _)| time);
        let times = expected
            .iter()
            .filter(|(_, it)| it == word)
            .map(|(time, _)| time);
        assert!(found.eq(times), "{name} == {word}");
    }
}

#[test]
fn every_channel_holds_what_was_written_whether_or_not_its_file_is_packed() {
    let folder = folder(&[]);
    for (name, expected) in LOGS {
        let expected: BTreeMap<String, Vec<(f64, Value)>> =
            serde_json::from_slice(&fixture(&format!("{expected}.json"))).unwrap();
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packed.write_all(&fixture(name)).unwrap();

        for (file, bytes) in [(name, fixture(name)), ("log.gz", packed.finish().unwrap())] {
            let data = open(&folder, file, &bytes).unwrap();
            for (channel, samples) in &expected {
                assert_holds(&data, channel, samples);
            }
            let warnings = warnings(&data, &LoadOptions::default());
            assert_eq!(
                warnings.len(),
                usize::from(name == "unfinalised.mf4"),
                "{warnings:?}"
            );
        }
    }
}

#[test]
fn completion_gives_the_names_that_a_load_does() {
    for (name, _) in LOGS {
        let path = format!("tests/fixtures/logs/{name}");
        let data = load_in(Path::new(""), &path, &LoadOptions::default()).unwrap();
        assert_eq!(
            column_names(&Context::default(), Path::new(""), &path),
            data.column_names()
        );
    }
}

#[test]
fn an_mdf_channel_has_its_unit_and_the_numbers_behind_its_words() {
    let folder = folder(&[]);
    let data = open(&folder, "a.mf4", &fixture("library.mf4")).unwrap();
    assert_eq!(data.unit(&column("f8")).as_deref(), Some("m/s"));
    assert_eq!(numbers(&data, "gear")[3], (0.875, 5.0));
    assert_eq!(numbers(&data, "wheel.linear"), [(0.0, 3.0), (1.5, 4.0)]);
    assert_says(
        samples(&data, "linear", ColumnKind::Real),
        &["a.mf4", "`engine.linear` or `wheel.linear`"],
    );
    assert_says(
        samples(&data, "state", ColumnKind::Real),
        &["a.mf4", "== \"idle\""],
    );
    assert_says(
        samples(&data, "u1", ColumnKind::Bool),
        &["a.mf4", "more than 0 and 1"],
    );
}

#[test]
fn an_mdf_file_counts_time_in_the_unit_of_its_masters() {
    let mut bytes = fixture("library.mf4");
    let seconds = b"##TX\0\0\0\0\x20\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0s\0";
    for start in Vec::from_iter(memchr::memmem::find_iter(&bytes, seconds)) {
        bytes[start + 24..start + 26].copy_from_slice(b"ms");
    }

    let data = open(&folder(&[]), "a.mf4", &bytes).unwrap();
    assert_eq!(data.timescale(0), Some(TimeUnit::Millisecond.into()));
}

#[test]
fn a_channel_must_have_one_unit_in_all_the_files() {
    let mut other = fixture("library.mf4");
    for start in Vec::from_iter(memchr::memmem::find_iter(&other, "m/s")) {
        other[start..start + 3].copy_from_slice(b"mph");
    }

    let folder = folder(&[]);
    open(&folder, "a.mf4", &fixture("library.mf4")).unwrap();
    open(&folder, "b.mf4", &other).unwrap();
    let data = load_in(folder.path(), "*.mf4", &LoadOptions::default()).unwrap();
    assert_says(
        samples(&data, "f8", ColumnKind::Real),
        &["b.mf4", "`mph` here, but in `m/s` in a.mf4"],
    );
}

#[test]
fn a_ulog_file_has_parameters_and_texts() {
    let folder = folder(&[]);
    let data = open(&folder, "a.ulg", &fixture("flight.ulg")).unwrap();
    assert_eq!(numbers(&data, "GAIN"), [(0.0, 0.5)]);
    assert_eq!(numbers(&data, "parameters.MODE"), [(0.0, 3.0), (0.01, 4.0)]);
    assert_eq!(
        numbers(&data, "gyro_1.rate[1]"),
        numbers(&data, "gyro[1].rate[1]")
    );
    assert_holds(
        &data,
        "plan.name",
        &[
            (0.0, "home".into()),
            (0.01, "go".into()),
            (0.02, "home".into()),
        ],
    );
}

#[test]
fn a_ulog_sample_from_long_before_the_log_counts_from_its_start() {
    // The first message of `plan`, whose id is 0, is dated 40 s earlier.
    let mut bytes = fixture("flight.ulg");
    let message = [&b"D\0\0"[..], &50_000_000u64.to_le_bytes()].concat();
    let start = memchr::memmem::find(&bytes, &message).unwrap() + 3;
    bytes[start..start + 8].copy_from_slice(&10_000_000u64.to_le_bytes());

    let folder = folder(&[]);
    let data = open(&folder, "a.ulg", &bytes).unwrap();
    assert_eq!(
        numbers(&data, "plan.done"),
        [(0.0, 0.0), (0.009999, 0.0), (0.019999, 1.0)]
    );
}

#[test]
fn a_topic_gives_the_lengths_of_its_arrays_or_says_why_it_cannot_be_read() {
    let folder = folder(&[]);
    let data = open(&folder, "a.mcap", &fixture("zstd.mcap")).unwrap();
    assert_eq!(
        numbers(&data, "little.parts.length")[..3],
        [(0.0, 0.0), (0.1, 1.0), (0.2, 2.0)]
    );
    assert_says(
        samples(&data, "/proto.x", ColumnKind::Real),
        &["a.mcap", "`/proto`", "`protobuf`"],
    );
}

#[test]
fn a_file_that_is_cut_short_gives_the_start_of_each_channel_and_says_so() {
    let folder = folder(&[]);
    for (name, channel) in [
        ("unsorted.mdf", "polynomial"),
        ("unsorted.mf4", "big"),
        ("unfinalised.mf4", "half"),
        ("flight.ulg", "gyro.rate[0]"),
        ("lz4.mcap", "/little.speed"),
        ("unpacked.mcap", "/little.speed"),
        ("unchunked.mcap", "/little.speed"),
    ] {
        let bytes = fixture(name);
        let whole = numbers(&open(&folder, name, &bytes).unwrap(), channel);

        let mut partial = 0;
        let mut unannounced = 0;
        for length in (bytes.len() / 3..bytes.len()).step_by(7) {
            let Ok(data) = open(&folder, name, &bytes[..length]) else {
                continue;
            };
            let found = samples(&data, channel, ColumnKind::Real).unwrap_or_default();
            // The times may all move, if the cut has taken the log's earliest sample.
            let mut pairs = found.iter().zip(&whole);
            assert!(
                pairs.all(|(own, other)| own.1 == other.1),
                "{name} at {length}"
            );
            partial += usize::from((1..whole.len()).contains(&found.len()));

            let warnings = warnings(&data, &LoadOptions::default());
            unannounced += usize::from(!warnings.iter().any(|it| it.message.contains("cut short")));
        }

        // A ULog file has no mark at its end, so a cut between two messages cannot be seen.
        assert!(partial > 5, "{name}");
        assert!(
            unannounced == 0 || (name == "flight.ulg" && unannounced < partial / 4),
            "{name}"
        );
    }
}

#[test]
fn a_merge_leaves_each_channel_its_own_times() {
    let folder = folder(&[("t.csv", "t,x\n1,7\n4,8\n")]);
    let log = open(&folder, "a.mf4", &fixture("library.mf4")).unwrap();
    let table = load_in(folder.path(), "t.csv", &LoadOptions::default()).unwrap();

    let merged = merge(Arc::new(table), Arc::new(log)).unwrap();
    assert_eq!(numbers(&merged, "x"), [(0.0, 7.0), (3.0, 8.0)]);
    assert_eq!(numbers(&merged, "group1.linear"), [(0.5, 3.0), (2.0, 4.0)]);
    assert_eq!(merged.unit(&column("f8")).as_deref(), Some("m/s"));
}

/// Overwrites a few bytes, most often with what makes a count or an address extreme.
fn damage(bytes: &mut Vec<u8>, random: &mut Random) {
    let from = random.random_range(0..bytes.len());
    let to = bytes
        .len()
        .min(from + [1, 1, 2, 4, 8].choose(random).unwrap());
    let other = random.random_range(0..=bytes.len() - (to - from));
    match random.random_range(0..20) {
        0 => bytes.truncate(from + 1),
        1..6 => bytes.copy_within(other..other + to - from, from),
        6..12 => bytes[from..to].fill(*[0, 0x7F, 0xFF].choose(random).unwrap()),
        _ => bytes[from] ^= 1 << random.random_range(0..8),
    }
}

#[test]
fn damaged_logs_load_soundly_or_are_refused() {
    let rounds: usize = std::env::var("STLC_ROUNDS").map_or(1, |it| it.parse().unwrap());
    let mut random = Random::seed_from_u64(5);
    let folder = folder(&[]);
    let mut refused = 0;

    for (name, _) in LOGS.iter().cycle().take(1800 * rounds) {
        let mut bytes = fixture(name);
        for _ in 0..random.random_range(1..6) {
            damage(&mut bytes, &mut random);
        }

        match open(&folder, name, &bytes) {
            Ok(data) => {
                // A channel may be refused, but `samples` asserts that any other fits its clock.
                for channel in data.column_names().sample(&mut random, 12) {
                    let _ = samples(&data, channel, ColumnKind::Real);
                }
            }
            Err(error) => {
                assert!(error.message.starts_with(name), "{error:?}");
                refused += 1;
            }
        }
    }
    assert!(
        (200 * rounds..1600 * rounds).contains(&refused),
        "{refused} were refused"
    );
}

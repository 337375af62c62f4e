//! Each shortcut of a stream's reader, against the plain way to do the same.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::{Value, json};

use super::json::{each_member, is_object};
use super::lines::LineDecoder;
use crate::data::cells::number::Notation;
use crate::data::time::minute::Minute;
use crate::data::time::parse::parse;

fn text_of(pieces: &[&str], max_count: usize, random: &mut Random) -> String {
    let count = random.random_range(1..=max_count);
    (0..count)
        .map(|_| *pieces.choose(random).unwrap())
        .collect()
}

#[test]
fn lines_do_not_depend_on_where_the_bytes_are_cut() {
    let random = &mut Random::seed_from_u64(2);
    for round in 0..300 {
        let text = text_of(&["1,é", "€", "\n", "\r\n", "\r"], 12, random);
        let marked = format!("\u{feff}{text}");
        let bytes = match round % 3 {
            0 => text.as_bytes().to_vec(),
            1 => marked.into_bytes(),
            _ => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        };

        let mut decoder = LineDecoder::new(None);
        let chunks = bytes.chunks(random.random_range(1..6));
        let lines: String = chunks.map(|chunk| decoder.take(chunk)).collect();

        let mut expected = text.replace("\r\n", "\n").replace('\r', "\n");
        if !expected.ends_with('\n') {
            expected.push('\n');
        }
        assert_eq!(lines + &decoder.finish(), expected);
    }
}

#[test]
fn a_time_in_the_last_minute_is_what_the_calendar_makes_of_it() {
    let random = &mut Random::seed_from_u64(3);
    let starts = ["2024-05-01T10:07:", "31.01.2024 23:59:", "25:00:", "-1:30:"];
    let seconds = [
        "00",
        "07",
        "59.999999999",
        "07.25",
        "60",
        "7",
        "07.",
        "07,5",
    ];
    let mut compared = 0;

    for _ in 0..2000 {
        let start = starts.choose(random).unwrap();
        let [first, second] = [(); 2].map(|()| {
            let end = ["", "", "Z", "+02:00"].choose(random).unwrap();
            format!("{start}{}{end}", seconds.choose(random).unwrap())
        });

        let known = parse(&first, Notation::POINTS).ok();
        let minute = known.and_then(|known| Minute::of(&first, known.value));
        if let Some(time) = minute.and_then(|minute| minute.read(&second)) {
            let expected = parse(&second, Notation::POINTS).unwrap().value;
            assert_eq!(time, expected, "{second} after {first}");
            compared += 1;
        }
    }
    assert!(compared > 80);
}

/// A value, whose leaves are added to `leaves` with their names and their text.
fn random_value(name: &str, leaves: &mut Vec<[String; 2]>, random: &mut Random) -> Value {
    let count = random.random_range(0..4);
    let text = text_of(&["a", "\"", "\\", "é", "\n", "}", ","], 3, random);
    let number = f64::from(random.random_range(-99..99)) / 8.0;

    let (value, cell) = match random.random_range(0..6) {
        0 if name.len() < 12 => {
            let items = (0..count).map(|it| random_value(&format!("{name}[{it}]"), leaves, random));
            return items.collect();
        }
        1 if name.len() < 12 => {
            let keys = (0..count).map(|index| format!("{text}{index}"));
            let members = keys.map(|key| {
                let value = random_value(&format!("{name}.{key}"), leaves, random);
                (key, value)
            });
            return members.collect();
        }
        2 => (json!(text), text),
        3 => (Value::Null, String::new()),
        4 => (json!(true), "true".into()),
        _ => (json!(number), json!(number).to_string()),
    };
    leaves.push([name.into(), cell]);
    value
}

#[test]
fn the_members_of_an_object_are_those_that_serde_wrote() {
    let random = &mut Random::seed_from_u64(4);
    for _ in 0..500 {
        let mut expected = Vec::new();
        let object = json!({"top": random_value("top", &mut expected, random)});
        let line = format!("{object:#}").replace('\n', " ");

        let mut found = Vec::new();
        each_member(&line, &mut String::new(), &mut |name, cell| {
            found.push([name.to_string(), cell.into_owned()]);
        })
        .unwrap();
        assert_eq!(found, expected);

        let cut = line.floor_char_boundary(random.random_range(0..line.len()));
        assert!(!is_object(&line[..cut]));
    }
}

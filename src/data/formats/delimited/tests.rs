//! The scan against its plain twin, on random text.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::{open, plain, scan};
use crate::base::context::Context;
use crate::data::files::TextFile;
use crate::data::options::{ColumnRef, Format, LoadOptions, Missing};
use crate::data::table::parsed::{ParsedColumn, ParsedColumns};

const ODD_CELLS: [&str; 28] = [
    "",
    " ",
    "-",
    ".",
    "-0",
    "+1",
    ".5",
    "5.",
    " 7 ",
    "1e3",
    "1e",
    "1e999",
    "1,156",
    "1.156",
    "1.234,5",
    "NaN",
    "inf",
    "true",
    "é",
    "#7",
    "# c",
    "%",
    "1e-320",
    "2024-01-01",
    "1:00:00",
    "9007199254740993",
    "123456789012345678901234567890123456789",
    "\u{2212}1",
];

/// A table with the columns `run`, `t`, `x` and `y`, and perhaps some odd cells and rows.
pub fn random_file(random: &mut Random) -> String {
    let separator = *[",", ";", "\t"].choose(random).unwrap();
    let mark = if separator != "," && random.random() {
        ","
    } else {
        "."
    };
    let oddness = *[0.0, 0.02, 0.2].choose(random).unwrap();
    let header = ["run", "t", "x", "y\n"].join(separator);

    let mut text = header.clone();
    for _ in 0..random.random_range(1..20) {
        // A logger that starts again repeats its header.
        if random.random_bool(0.02) {
            text += &header;
        }
        let width = if random.random_bool(oddness) {
            random.random_range(0..6)
        } else {
            4
        };
        let cells: Vec<String> = (0..width)
            .map(|column| random_cell(random, column, mark, oddness))
            .collect();
        text += &cells.join(separator);
        text += ["\n", "\n", "\r\n", "\r"].choose(random).unwrap();
    }
    text
}

fn random_cell(random: &mut Random, column: usize, mark: &str, oddness: f64) -> String {
    if random.random_bool(oddness) {
        return ODD_CELLS.choose(random).unwrap().to_string();
    }
    // Few ids, of two lengths, so that they repeat and the scan must tell them apart.
    if column == 0 {
        return random.random_range(9..12).to_string();
    }

    // Up to 22 digits, which is past what the scan reads by itself.
    let size = 10f64.powi(random.random_range(0..12));
    let value = random.random_range(-size..size);
    let decimals = random.random_range(0..12);
    format!("{value:.decimals$}").replace('.', mark)
}

fn some_options() -> [LoadOptions; 3] {
    let with_ids = LoadOptions {
        id: vec![ColumnRef::Name("run".into())],
        ..LoadOptions::default()
    };

    let with_labels = LoadOptions {
        label: Some(ColumnRef::Name("y".into())),
        format: Format {
            missing: Missing::new(vec!["é".into(), "-".into()]),
            ..Format::default()
        },
        ..LoadOptions::default()
    };

    let evenly_spaced = LoadOptions {
        dt: Some(1.0),
        ..LoadOptions::default()
    };
    [with_ids, with_labels, evenly_spaced]
}

/// As text, in which NaN is equal to itself and -0 differs from 0.
fn contents(parsed: ParsedColumns) -> String {
    let columns: Vec<String> = parsed.columns.iter().map(describe).collect();
    format!("{} {columns:?}", parsed.rows)
}

fn describe(column: &ParsedColumn) -> String {
    match column {
        ParsedColumn::Numbers {
            values,
            has_truth_words,
        } => format!("{values:?} {has_truth_words}"),
        ParsedColumn::Times { times, form, .. } => {
            format!("{:?} {form:?}", Vec::from_iter(times.iter()))
        }
        ParsedColumn::Words { words, .. } => format!("{:?} {:?}", words.texts, words.runs),
        ParsedColumn::Unread => "unread".into(),
    }
}

#[test]
fn the_scan_agrees_with_the_csv_crate() {
    let mut random = Random::seed_from_u64(1);
    let all_options = some_options();
    let mut compared = 0;
    for _ in 0..2000 {
        let text = random_file(&mut random);
        let options = all_options.choose(&mut random).unwrap();
        let file = TextFile {
            name: "t.csv".into(),
            text: text.clone().into(),
        };
        let Some(table) = open::prepare(&Context::default(), file, options)
            .ok()
            .filter(scan::can_read)
        else {
            continue;
        };

        // The scan must give up just where the plain pass fails.
        let fast = scan::read(&table, 0, random.random_range(1..5)).map(contents);
        assert_eq!(fast, plain::read(&table).ok().map(contents), "{text:?}");
        compared += usize::from(fast.is_some());
    }

    assert!(compared > 1000, "only {compared} files were read");
}

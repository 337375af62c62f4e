//! The scan against its plain twin, on random text.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::scan::{self, Plan, Threads};
use super::table::DelimitedTable;
use super::{open, plain};
use crate::base::context::Context;
use crate::data::files::TextFile;
use crate::data::options::{ColumnKind, ColumnRef, Format, LoadOptions, Missing};
use crate::data::table::parsed::{ParsedColumn, ParsedColumns};
use crate::data::table::raw::RawTable;
use crate::data::table::summary::ColumnSummary;
use crate::data::table::words::WordKind;
use crate::data::time::times::Times;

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
            summary,
        } => {
            let expected = ColumnSummary {
                is_real: !has_truth_words,
                ..ColumnSummary::of(values)
            };
            assert!(summary.is_none_or(|summary| summary == expected));
            format!("{:?} {has_truth_words}", &values[..])
        }
        ParsedColumn::Times { times, form, .. } => {
            let scale = match times {
                Times::Scaled { exponent, .. } => Some(exponent),
                _ => None,
            };
            format!("{:?} {form:?} {scale:?}", Vec::from_iter(times.iter()))
        }
        ParsedColumn::Words { words, .. } => {
            format!("{:?} {:?}", words.texts, Vec::from_iter(words.runs()))
        }
        ParsedColumn::Deferred | ParsedColumn::Unread => "unread".into(),
    }
}

const QUOTED_CELLS: [&str; 9] = [
    "\"\"",
    "\" 9 \"",
    "\"a,;\t\"",
    "\"a\"\"b\"",
    "\"1\"5",
    "\"5\"\"\"",
    "\"run\"",
    "\"1e-3\" ",
    "\"# c\"",
];

/// A table of the same columns, as one program would write it, with now and then an odd line.
fn tidy_file(random: &mut Random) -> String {
    let separator = *[",", ";", "\t"].choose(random).unwrap();
    let line_end = *["\n", "\r\n", ",\n"].choose(random).unwrap();
    let quote = *["", "", "\"", " "].choose(random).unwrap();
    let prefix = *["", "run", "run_", "a name of more than sixteen bytes "]
        .choose(random)
        .unwrap();
    let times = random.random_range(0..6);
    let header = ["run", "t", "x", "y"].join(separator);

    let mut lines = vec![header.clone()];
    for row in 0..random.random_range(1..40) {
        let value = random.random_range(-9.0..9.0);
        let mut cells = [
            format!("{prefix}{}", 8 + row / 7),
            time_cell(times, row),
            format!("{value}"),
            format!("{value:.3e}"),
        ]
        .map(|cell| format!("{quote}{cell}{quote}"));

        match random.random_range(0..60) {
            0 => lines.push(["", "# c", &header].choose(random).unwrap().to_string()),
            1..5 => {
                cells[random.random_range(0..4)] = QUOTED_CELLS.choose(random).unwrap().to_string()
            }
            _ => {}
        }
        lines.push(cells.join(separator));
    }
    lines.join(&line_end.replace(',', separator))
}

fn time_cell(kind: u32, row: u32) -> String {
    match kind {
        0 => format!("{:.6}", f64::from(row) / 8.0 - 1.0),
        1 => format!("{}", f64::from(row) * 0.1),
        2 => format!("{:e}", 1.7f64.powi(row as i32 * 3) as f32),
        3 => format!(
            "2024-02-{} 23:59:{:02}.{row}+01:00",
            28 + row / 20,
            20 + row
        ),
        4 => format!("31.01.2024 10:{:02}:{:02}", row / 9, row % 9),
        _ => format!("{row} ms"),
    }
}

fn table_of(text: &str, options: &LoadOptions) -> Option<DelimitedTable> {
    let file = TextFile {
        name: "t.csv".into(),
        text: text.into(),
    };
    open::prepare(&Context::default(), file, options).ok()
}

fn empty_columns(table: &DelimitedTable) -> Vec<ParsedColumn> {
    (0..table.width())
        .map(|column| table.empty_column(column))
        .collect()
}

/// A table of 60 columns, with now and then a line that is short, long or no row.
fn wide_file(random: &mut Random) -> String {
    let names = (1..60).map(|column| format!(",c{column}"));
    let header = format!("t{}", String::from_iter(names));

    let mut lines = vec![header.clone()];
    for row in 0..random.random_range(1..12) {
        let width = match random.random_range(0..40) {
            0 => random.random_range(1..60),
            1 => 59 + 2 * (row % 2),
            _ => 60,
        };
        let mut line = row.to_string();
        for column in 1..width {
            let size = random.random::<u32>() >> random.random_range(0..32);
            line += &match random.random_range(0..50) {
                _ if column >= 60 => ",".into(),
                0 => ",".into(),
                1 => format!(",\"{size}\""),
                _ => format!(",{size}"),
            };
        }
        lines.push(line);
        if random.random_bool(0.03) {
            lines.push(["", "# c", &header].choose(random).unwrap().to_string());
        }
    }
    lines.join(["\n", "\r\n"].choose(random).unwrap())
}

#[test]
fn the_scan_of_a_few_columns_agrees_with_the_csv_crate() {
    let mut random = Random::seed_from_u64(7);
    for _ in 0..300 {
        let text = wide_file(&mut random);
        let signals = (0..2).map(|_| ColumnRef::Number(random.random_range(2..=60)));
        let options = LoadOptions {
            signals: signals.collect(),
            ..LoadOptions::default()
        };
        let table = table_of(&text, &options).unwrap();

        let plan = Plan {
            block_bytes: random.random_range(1..3000),
            piece_bytes: 1 << 20,
            threads: Threads::One,
        };
        let fast = scan::read(&table, empty_columns(&table), plan).map(contents);
        let plain = plain::read(&table, empty_columns(&table)).ok();
        assert_eq!(fast, plain.map(contents), "{text:?}");
    }
}

#[test]
fn the_scan_agrees_with_the_csv_crate() {
    let mut random = Random::seed_from_u64(1);
    let all_options = some_options();
    let mut compared = 0;
    for round in 0..2000 {
        let text = [random_file, tidy_file][round % 2](&mut random);
        let options = all_options.choose(&mut random).unwrap();
        let Some(table) = table_of(&text, options).filter(scan::can_read) else {
            continue;
        };

        // By the wrong separator, quotes lie within cells, and the scan declines.
        if table.width() < 4 && text.contains('"') {
            continue;
        }

        // Small blocks and pieces put their ends in every kind of place.
        let plan = Plan {
            block_bytes: random.random_range(1..600),
            piece_bytes: random.random_range(20..2000),
            threads: Threads::All,
        };
        let fast = scan::read(&table, empty_columns(&table), plan).map(contents);
        let plain = plain::read(&table, empty_columns(&table)).ok();

        // The scan must give up just where the plain pass fails, or finds no rows.
        assert_eq!(
            fast,
            plain.filter(|it| it.rows > 0).map(contents),
            "{text:?}"
        );
        compared += usize::from(fast.is_some());
    }

    assert!(compared > 1000, "only {compared} files were read");
}

#[test]
fn quotes_that_the_scan_cannot_follow_are_left_to_the_csv_crate() {
    for note in ["\"two\nlines\"", "5\" disk", " \"a\""] {
        let table = table_of(
            &format!("t,note,x\n0,{note},1\n1,{note},2\n"),
            &LoadOptions::default(),
        )
        .unwrap();
        let plan = Plan::new(&table, Threads::All);
        assert!(scan::read(&table, empty_columns(&table), plan).is_none());

        let parsed = open::first_pass(table).unwrap().parsed;
        assert_eq!(parsed.columns[2].plain_numbers(), Some(&[1.0, 2.0][..]));
    }
}

#[test]
fn a_deferred_column_is_what_the_first_pass_would_have_made_it() {
    let mut random = Random::seed_from_u64(2);
    let all = LoadOptions::default();
    let only_x = LoadOptions {
        signals: vec![ColumnRef::Name("X".into())],
        ..LoadOptions::default()
    };

    let mut compared = 0;
    for _ in 0..200 {
        let text = random_file(&mut random);
        let [eager, lazy] =
            [&all, &only_x].map(|options| open::first_pass(table_of(&text, options)?).ok());
        assert_eq!(eager.is_some(), lazy.is_some());
        let Some((eager, lazy)) = eager.zip(lazy) else {
            continue;
        };

        let deferred = lazy.parsed.deferred();
        let later = lazy.raw.parse_numbers(&deferred).unwrap();
        for &column in &deferred {
            assert_eq!(
                describe(&later[column]),
                describe(&eager.parsed.columns[column])
            );
        }
        compared += usize::from(deferred == [0, 3]);
    }

    assert!(compared > 80, "only {compared} files were read");
}

#[test]
fn a_wide_table_gives_the_same_cells_and_places_from_its_copy() {
    let names: Vec<String> = (0..20).map(|column| format!("c{column}")).collect();
    let text = format!(
        "t,{}\n0,{}\n\n# c\n1,\"a,b\",-\n2,x\n",
        names.join(","),
        ["7"; 20].join(",")
    );
    let options = LoadOptions {
        format: Format {
            missing: Missing::new(vec!["-".into()]),
            ..Format::default()
        },
        ..LoadOptions::default()
    };
    let table = table_of(&text, &options).unwrap();

    // The first round is read from the text, and the last from the copy.
    for _ in 0..4 {
        let words = table.words(1, WordKind::Text).unwrap();
        assert_eq!(words.texts, ["7", "a,b", "x"]);
        assert_eq!(table.words(2, WordKind::Text).unwrap().texts, ["7", ""]);

        let error = table.numbers(1, ColumnKind::Real).unwrap_err().message;
        assert!(error.starts_with("t.csv:5: `a,b`"), "{error}");
    }
    assert!(table.cache.is_due(table.width(), table.body().len()));
}

//! The fast paths against their plain twins, on random input.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::super::clock::{Instants, Timeline};
use super::super::columns::{Cells, Columns};
use super::super::files::TextFile;
use super::*;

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

fn random_file(random: &mut Random) -> String {
    let separator = *[",", ";", "\t"].choose(random).unwrap();
    let mark = if separator != "," && random.random() {
        ","
    } else {
        "."
    };
    let oddness = *[0.0, 0.02, 0.2].choose(random).unwrap();
    let mut text = ["run", "t", "x", "y\n"].join(separator);
    let header = text.clone();
    for _ in 0..random.random_range(1..20) {
        if random.random_bool(0.02) {
            text += &header;
        }
        let width = if random.random_bool(oddness) {
            random.random_range(0..6)
        } else {
            4
        };
        let cell = |column| match column {
            _ if random.random_bool(oddness) => ODD_CELLS.choose(random).unwrap().to_string(),
            0 => random.random_range(9..12).to_string(),
            _ => {
                let size = 10f64.powi(random.random_range(0..12));
                let (value, decimals) =
                    (random.random_range(-size..size), random.random_range(0..12));
                format!("{value:.decimals$}").replace('.', mark)
            }
        };
        text += &(0..width).map(cell).collect::<Vec<_>>().join(separator);
        text += ["\n", "\n", "\r\n", "\r"].choose(random).unwrap();
    }
    text
}

fn contents(columns: Columns) -> String {
    let describe = |cells: &Cells| match cells {
        Cells::Numbers {
            values,
            has_truth_words,
        } => format!("{values:?} {has_truth_words}"),
        Cells::Times { times, form, .. } => {
            format!(
                "{:?} {form:?}",
                Vec::from_iter((0..times.len()).map(|row| times.get(row)))
            )
        }
        Cells::Keys { keys, .. } => format!("{:?} {:?}", keys.texts, keys.runs),
        Cells::Other => "other".into(),
    };
    format!(
        "{} {:?}",
        columns.rows,
        Vec::from_iter(columns.cells.iter().map(describe))
    )
}

#[test]
fn the_scan_agrees_with_the_csv_crate() {
    let (mut random, mut compared) = (Random::seed_from_u64(1), 0);
    for _ in 0..2000 {
        let text = random_file(&mut random);
        let settings = options(
            ["id=run", "label=y missing=é,-", "dt=1"]
                .choose(&mut random)
                .unwrap(),
        );
        let file = TextFile {
            name: "t.csv".into(),
            text: text.clone(),
        };
        let Ok(sheet) = sheet::Sheet::new(file, &settings) else {
            continue;
        };
        if !scan::can_read(&sheet) {
            continue;
        }
        let fast = scan::read(&sheet, 0, random.random_range(1..5)).map(contents);
        assert_eq!(fast, Columns::read(&sheet).ok().map(contents), "{text:?}");
        compared += usize::from(fast.is_some());
    }
    assert!(compared > 1000, "only {compared} files were read");
}

#[test]
fn a_clock_that_needs_no_rounding_agrees_with_the_general_one() {
    let (mut random, mut compared) = (Random::seed_from_u64(2), 0);
    for _ in 0..2000 {
        let stride = 10i64.pow(random.random_range(0..15));
        let mut times = vec![random.random_range(-(1i64 << 60)..1 << 60)];
        for _ in 0..random.random_range(0..6) {
            times.push(times[times.len() - 1] + random.random_range(1..=stride));
        }
        let unit = Decimal::new(random.random_range(1..30), random.random_range(-12..4));
        let Some(short) = Timeline::without_rounding(&times, unit, None) else {
            continue;
        };
        let instants = Instants {
            units: times.iter().map(|&time| time.into()).collect(),
            exponent: 0,
        };
        let (general, _) = Timeline::of_unsorted(&instants, unit, 0.0);
        assert_eq!(format!("{:?}", short.clock), format!("{:?}", general.clock));
        assert!(short.times().eq(general.times()));
        compared += 1;
    }
    assert!(compared > 1000, "only {compared} clocks were compared");
}

#[test]
fn a_clock_of_floats_agrees_with_that_of_their_decimals() {
    let (mut random, mut compared) = (Random::seed_from_u64(4), 0);
    for _ in 0..3000 {
        let step = f64::from(random.random_range(1..50)) / 10f64.powi(random.random_range(0..9));
        let start = *[0.0, -3.0, 0.7, 1.7e9].choose(&mut random).unwrap();
        let times: Vec<f64> = (0..random.random_range(1..40))
            .map(|row| start + f64::from(row) * step)
            .collect();
        let unit = Decimal::new(random.random_range(1..4), random.random_range(-6..2));
        let Some(short) = Timeline::of_floats(&times, unit, None) else {
            continue;
        };
        let decimals: Vec<_> = times
            .iter()
            .map(|time| Decimal::from_f64(*time).unwrap())
            .collect();
        let (general, _) = Timeline::of_unsorted(&Instants::of(&decimals), unit, 0.0);
        assert_eq!(
            format!("{:?}", short.clock),
            format!("{:?}", general.clock),
            "{times:?}"
        );
        compared += 1;
    }
    assert!(compared > 1000, "only {compared} clocks were compared");
}

#[test]
fn damaged_files_load_soundly_or_are_refused() {
    const SCRAPS: [&str; 12] = [
        "\"", ",", ";", "\t", " ", "\n", ":", "\u{feff}", "e300", "e-300", "sep=", "@data\n",
    ];
    let (mut random, folder) = (Random::seed_from_u64(3), folder(&[]));
    for _ in 0..1500 {
        let mut text = random_file(&mut random);
        for _ in 0..random.random_range(0..4) {
            let [from, to] =
                [(); 2].map(|()| text.floor_char_boundary(random.random_range(0..=text.len())));
            let end = if random.random_bool(0.3) {
                from.max(to)
            } else {
                from
            };
            text.replace_range(from..end, SCRAPS.choose(&mut random).unwrap());
        }
        let name = *["t.csv", "t.csv", "t.tsv", "t.ts"]
            .choose(&mut random)
            .unwrap();
        let settings = [
            "",
            "id=1",
            "time=2 time_scale=0.016666666666666666",
            "dt=1e-300",
            "repeats=spread",
            "layout=readings name=1 value=3",
        ];
        std::fs::write(folder.path().join(name), &text).unwrap();
        let _ = read_table(folder.path(), name, &Format::default());
        if let Ok(data) = load(
            folder.path(),
            name,
            &options(settings.choose(&mut random).unwrap()),
        ) {
            let data = std::sync::Arc::new(data);
            let twice = merge(data.clone(), data.clone()).unwrap();
            let _ = (
                show_as(&data, "3", ColumnKind::Real),
                show_as(&twice, "1", ColumnKind::Real),
            );
        }
    }
}

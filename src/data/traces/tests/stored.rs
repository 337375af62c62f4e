//! A file in the store against the same file in memory, on random files.

use std::fmt::Write as _;
use std::io::Write as _;

use flate2::Compression;
use flate2::write::GzEncoder;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::base::context::Limits;
use crate::data::formats::random_file;

const WORDS: [&str; 4] = ["P", "D", "", "\"in, \"\"R\"\"\nnow\""];

fn with_memory(bytes: u64) -> Context {
    Context::new(Limits {
        memory: Some(bytes),
        ..Limits::default()
    })
}

/// All that a query can learn of some columns in the traces of a dataset in memory.
fn contents(data: &Dataset, columns: &[&str]) -> Vec<String> {
    let mut traces = Vec::new();
    for trace in 0..data.len() {
        let start = data.file_time(trace, 0);
        let name = (data.name(trace), data.label(trace), data.timescale(trace));
        let mut text = format!("{name:?} {start} {:?}", data.clock(trace));

        for name in columns {
            let word = Reading::Word("D".into());
            for reading in [ColumnKind::Real.into(), ColumnKind::Bool.into(), word] {
                let is_real = reading == ColumnKind::Real.into();
                _ = match data.column(&column(name), reading) {
                    Ok(it) => {
                        let jumps = is_real.then(|| it.jumps(trace));
                        let summary = (it.range(), it.has_gaps(), it.is_bool());
                        write!(text, "\n{:?} {jumps:?} {summary:?}", it.values(trace))
                    }
                    Err(error) => write!(text, "\n{error:?}"),
                };
            }
        }
        traces.push(text);
    }
    traces
}

/// Checks that a file gives the same under a limit on memory, and returns it if it was stored.
#[track_caller]
fn compare(
    folder: &Path,
    name: &str,
    settings: &str,
    columns: &[&str],
    memory: u64,
) -> Option<Dataset> {
    let mut options = options(settings);
    // Any other column is then decoded only when it is asked for.
    if settings.contains("label") {
        options.signals.push(column("t"));
    }
    let held = load_in(folder, name, &options).map(|data| contents(&data, columns));
    let stored = load(&with_memory(memory), folder, name, &options);

    let found = stored.as_ref().map(|data| {
        if !data.is_on_disk() {
            return contents(data, columns);
        }
        let all = Vec::from_iter(0..data.len());
        let groups = all.chunks(3).map(|traces| data.reread(traces).unwrap());
        groups
            .flat_map(|it| contents(&it.dataset, columns))
            .collect()
    });
    let text = String::from_utf8_lossy(&std::fs::read(folder.join(name)).unwrap()).into_owned();
    assert_eq!(
        format!("{found:?}"),
        format!("{held:?}"),
        "{settings}\n{text}"
    );
    stored.ok().filter(Dataset::is_on_disk)
}

fn time(style: usize, row: usize) -> String {
    match style {
        0 => row.to_string(),
        // Floats show their noise, and a thirtieth has no decimal.
        1 => (row as f64 * 0.1).to_string(),
        2 => (row as f64 / 30.0).to_string(),
        3 => (row * row + row % 3).to_string(),
        // A finer step first shows late.
        4 if row > 150 => format!("{row}.125"),
        4 => row.to_string(),
        5 => format!("2024-03-01 10:{:02}:{:02}", row / 60, row % 60),
        _ => (1_700_000_000_000_000_000 + row * 1_000_003).to_string(),
    }
}

/// The rows of one trace, of which a few may repeat an instant or swap places.
fn random_trace(random: &mut Random, run: usize, style: usize) -> Vec<String> {
    let count = *[1, 2, 7, 7, 40, 230].choose(random).unwrap();
    let untidiness = *[0.0, 0.0, 0.01].choose(random).unwrap();

    let mut rows: Vec<String> = Vec::new();
    for row in 0..count {
        let is_repeated = random.random_bool(untidiness);
        for _ in 0..1 + usize::from(is_repeated) {
            let x = match random.random_range(0..2000) {
                0 => "oops".into(),
                1..20 => String::new(),
                _ => (f64::from(random.random_range(-999..999)) / 8.0).to_string(),
            };
            let gear = WORDS[random.random_range(0..if row > 200 { 4 } else { 3 })];
            let time = time(style, row);
            rows.push(format!(
                "{},{},{time},{x},{gear},c{}",
                run / 2,
                run % 2,
                run % 3
            ));
        }
        if row > 4 && !is_repeated && random.random_bool(untidiness) {
            let last = rows.len() - 1;
            rows.swap(last - 1, last);
        }
    }
    rows
}

/// Its traces follow each other, take turns, or one comes back.
fn random_log(random: &mut Random) -> String {
    let style = random.random_range(0..7);
    let runs = 0..random.random_range(1..6);
    let mut traces = Vec::from_iter(runs.map(|run| random_trace(random, run, style)));

    let turns = traces.iter().enumerate();
    let mut turns = Vec::from_iter(turns.flat_map(|(run, rows)| vec![run; rows.len()]));
    match random.random_range(0..3) {
        0 => turns.shuffle(random),
        1 => turns.rotate_left(1),
        _ => {}
    }

    let line_end = *["\n", "\r\n"].choose(random).unwrap();
    let mut text = format!("# a title{line_end}day,run,t,x,gear,class{line_end}");
    for run in turns {
        text += &traces[run].remove(0);
        text += line_end;
    }
    text
}

/// In two members, so that its end does not tell its size.
fn packed(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for half in text.as_bytes().chunks(text.len() / 2 + 1) {
        let mut encoder = GzEncoder::new(&mut bytes, Compression::fast());
        encoder.write_all(half).unwrap();
        encoder.finish().unwrap();
    }
    bytes
}

#[test]
fn a_stored_log_has_the_traces_of_one_in_memory() {
    const SETTINGS: [&str; 4] = [
        "id=day id=run",
        "id=day id=run label=class time_scale=0.5",
        "id=day id=run repeats=spread missing=0.125",
        "id=day dt=0.25",
    ];

    let mut random = Random::seed_from_u64(1);
    let mut stored = 0;
    for round in 0..100 {
        let text = random_log(&mut random);
        let folder = folder(&[("t.csv", &text)]);
        std::fs::write(folder.path().join("t.gz"), packed(&text)).unwrap();

        let name = if round % 5 == 0 { "t.gz" } else { "t.csv" };
        let settings = SETTINGS.choose(&mut random).unwrap();
        let data = compare(folder.path(), name, settings, &["x", "gear"], 100);
        stored += usize::from(data.is_some());
    }
    assert!(stored > 80, "only {stored} files were stored");
}

#[test]
fn a_stored_file_has_the_faults_of_one_in_memory() {
    let mut random = Random::seed_from_u64(2);
    for _ in 0..100 {
        let folder = folder(&[("t.csv", &random_file(&mut random))]);
        let settings = ["id=run", "id=run dt=1", "label=y"].choose(&mut random);
        compare(folder.path(), "t.csv", settings.unwrap(), &["x", "y"], 1);
    }
}

#[test]
fn a_stored_parquet_file_has_the_traces_of_one_in_memory() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let columns = ["x", "b", "half", "gear", "list", "nothing"];
    for time in ["t", "single", "decimal", "stamp", "clock", "written"] {
        let settings = format!("id=run time={time}");
        assert!(compare(&folder, "types.parquet", &settings, &columns, 1).is_some());
    }
}

#[test]
fn a_fault_far_down_a_stored_file_is_named_by_its_line() {
    let rows = |run: &str| Vec::from_iter((0..400).map(|row| format!("{run},{row},1.5 V,on\n")));
    let header = "run,t,x,class\n";
    for fault in [
        "b,399,1.5 mV,on",
        "b,400,1.5 V,off",
        ",400,1.5 V,on",
        "b,10:00:00,1.5 V,on",
        "b,400,1.5 V,on,extra",
        "b,399,1.5 V,on\nb,398,1.5 V,on",
        "b,400,\"1.5 V,on\nb,401,1.5 V,on",
        "total,400,1.5 V,on",
    ] {
        let turns = rows("a").into_iter().zip(rows("b"));
        let body: String = turns.map(|(a, b)| a + &b).collect();
        let folder = folder(&[("t.csv", &format!("{header}{body}{fault}\n"))]);
        compare(folder.path(), "t.csv", "id=run label=class", &["x"], 100);
    }
}

#[test]
fn a_fault_in_the_times_of_a_long_trace_is_that_of_the_whole() {
    let is_refused_alike = |times: Vec<usize>| {
        let rows = times
            .iter()
            .enumerate()
            .map(|(row, t)| format!("{t},{row}\n"));
        let folder = folder(&[("t.csv", &format!("t,x\n{}", String::from_iter(rows)))]);
        compare(folder.path(), "t.csv", "", &["x"], 2000).is_none()
    };

    // The clock starts again, from the start or from the middle, or one row comes back.
    assert!(is_refused_alike((0..600).chain(0..600).collect()));
    assert!(is_refused_alike((0..600).chain(300..900).collect()));
    assert!(is_refused_alike(
        (0..600).chain([200]).chain(600..900).collect()
    ));

    // Repeats are counted over the whole trace, however they are spread.
    assert!(is_refused_alike(
        (0..900).map(|row| row - row / 5).collect()
    ));
    assert!(is_refused_alike(
        (0..4000).map(|row| row - row / 39).collect()
    ));
    assert!(!is_refused_alike(
        (0..900).map(|row| row - row.min(60) / 2).collect()
    ));
}

#[test]
fn a_wide_file_has_the_columns_of_one_in_memory() {
    let names = Vec::from_iter((0..200).map(|column| format!("c{column}")));
    let mut text = format!("t,{}\n", names.join(","));
    for row in 0..70 {
        let cells = (0..names.len()).map(|column| match column % 4 {
            0 | 1 => (row * column).to_string(),
            2 => WORDS[(row + column) % 3].into(),
            // These have too many words to be read ahead.
            _ if row == 69 => "D".into(),
            _ => format!("note {row}"),
        });
        text += &format!("{row},{}\n", Vec::from_iter(cells).join(","));
    }

    let folder = folder(&[("t.csv", &text)]);
    let columns = Vec::from_iter(names.iter().step_by(13).map(String::as_str));
    for settings in ["", "missing=P"] {
        assert!(compare(folder.path(), "t.csv", settings, &columns, 100_000).is_some());
    }
}

#[test]
fn any_rows_of_a_long_trace_can_be_read() {
    for style in 0..7 {
        let rows = (0..500).map(|row| format!("{},{row}\n", time(style, row)));
        let folder = folder(&[("t.csv", &format!("t,x\n{}", rows.collect::<String>()))]);
        let stored = compare(folder.path(), "t.csv", "", &["x"], 2000).unwrap();
        let held = load_in(folder.path(), "t.csv", &options("")).unwrap();
        let ticks = &held.clock(0).ticks;

        let part = stored.read_rows(0, &[0..1, 300..302]).unwrap();
        let values = part.column(&column("x"), ColumnKind::Real).unwrap();
        assert!(stored.is_long(0));
        assert_eq!(values.values(0), [0.0, 300.0, 301.0]);
        assert_eq!(part.clock(0).ticks[..], [0, ticks[300], ticks[301]]);
        assert_eq!(stored.tick_at(0, 300).unwrap(), ticks[300]);
    }
}

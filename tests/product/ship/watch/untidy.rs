//! Rows as loggers write them, good and bad, and requirements on them.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::{Value, json};

use super::watch;
use crate::assert_has;
use crate::project::{Project, json_lines, rows};

const POSITIVE: &str = "signal x: real\nlet p = G x > 0\nexport p\n";

/// The times of the violations, and then the exit status.
fn violations(options: &[&str], rows: &str) -> (Value, i32) {
    let outcome = watch(POSITIVE, &[&["--json"], options].concat(), rows);
    let events = json_lines(&outcome.out).into_iter();
    let violations = events.filter(|event| event["event"] == "violation");
    let times = violations.map(|event| event["time"].clone());
    (times.collect(), outcome.status)
}

#[test]
fn each_way_to_write_a_log_is_read() {
    let cases: [(&[&str], &str); 15] = [
        (&[], "t,x\r0,1 V\r1,1 V\r2,-1 V\r"),
        (&[], "t,x\n0 s,1\n1 s,1\n2 s,-1\n"),
        (&[], "t,x\n0,1\n\u{feff}t,x\n1,1\nx,t\n-1,2\nt,x\n3,-1\n"),
        (
            &[],
            "\"t\",\"x\",\"note\"\n0,\"1\",\"a, \"\"b\"\"\nc\"\n1,1,5\" pipe\n2,-1,\n",
        ),
        (&[], "t,x\n0,1\n2,-1\n1,1\n3,-1\n"),
        (&[], "t,x\n0,1\n1,-1\n1,1\n1,\n2,-1\n3,-1\n4,-1\n"),
        (&["--repeats", "spread"], "t,x\n0,1\n0,1\n0,-1\n3,-1\n"),
        (&["--missing", "-999"], "t,x\n0,1\n1,-999\n2,-1\n"),
        (
            &[],
            "Date,Time,x\n2024-01-31,23:59:59,1\n2024-02-01,00:00:01,-1\n",
        ),
        (&[], "date,x\n20240131235959,1\n20240201000001,-1\n"),
        (&["--time-format", "%M:%S"], "t,x\n10:59,1\n11:01,-1\n"),
        (
            &["--name", "k", "--value", "v"],
            "t,k,v\n0,x,1\n1,door,open\n2,x,-1\n",
        ),
        (
            &[],
            "{\"t\": 0}\n{\"x\": 1, \"t\": 1, \"more\": {\"x\": -1}}\n\n{\"t\": 2, \"x\": -1e0}",
        ),
        (
            &["--time", "at.s"],
            "{\"at\": {\"s\": 0}, \"x\": null}\n{\"at\": {\"s\": 2}, \"x\": \"-1\"}\n{\"at\": {\"s\": 2.5}, \"x\": -1}\n",
        ),
        (&["--dt", "1"], "{\"x\": 1}\n{}\n{\"x\": -1}\n"),
    ];
    for (options, rows) in cases {
        assert_eq!(violations(options, rows), (json!([2.0]), 1), "{rows}");
    }
}

#[test]
fn a_comma_may_first_appear_long_after_the_header() {
    let whole_numbers: String = (0..1100).map(|time| format!("{time};1\n")).collect();
    let rows = format!("t;x\n{whole_numbers}1100;-1,125\n");
    assert_has!(
        watch(POSITIVE, &[], &rows).out,
        "fails, with robustness -1.125"
    );
}

#[test]
fn a_member_that_never_comes_gets_a_warning() {
    let rows = (0..200).map(|time| format!("{{\"t\": {time}, \"xx\": 1}}\n"));
    let outcome = watch(POSITIVE, &[], &rows.collect::<String>());
    assert_has!(outcome.err, "`x` has had no value in the first 100 samples");
    assert_eq!(outcome.status, 2);
}

#[test]
fn a_bad_row_is_named_and_the_rest_go_on() {
    let long = format!("4,{}", "1".repeat(2 << 20));
    let cases = [
        ("4,oops", "`oops`"),
        ("4,1 V", "same unit"),
        ("4,1,1", "3 cells"),
        ("4,\"1", "never closed"),
        ("soon,1", "`--time-format \"%d"),
        (",1", "no time"),
        ("0.5,-1", "not after"),
        ("9e36,-1", "far ahead"),
        (&long, "past the limit"),
    ];
    let later: String = (6..20).map(|time| format!("{time},1\n")).collect();

    for (bad, problem) in cases {
        let rows = format!("t,x\n0,1\n1,1\n2,1\n{bad}\n5,-1\n{later}");
        let outcome = watch(POSITIVE, &[], &rows);
        assert_eq!(outcome.status, 2);
        assert_has!(outcome.err, "<stdin>:5", problem, "skipped 1 bad row");
        assert!(
            outcome.out.starts_with("p: violated at t = 5,"),
            "{problem}"
        );
    }

    let first_is_bad = "t,x\n0,oops\n1,1\n2,-1\n";
    assert_eq!(violations(&[], first_is_bad), (json!([2.0]), 2));
    let cut_short = "{\"t\": 0, \"x\": 1}\n{\"t\": 1, \"x\"\n[]\n{\"t\": 2, \"x\": -1}\n";
    assert_eq!(violations(&[], cut_short), (json!([2.0]), 2));
    assert_eq!(
        violations(&["--dt", "1"], "x\n1\n?!\n-1\n"),
        (json!([2.0]), 2)
    );
}

#[test]
fn a_flood_of_bad_rows_is_counted_and_not_shown() {
    let rows = format!("t,x\n0,1\n{}", "1,oops\n".repeat(2500));
    let outcome = watch(POSITIVE, &["--json"], &rows);
    assert_eq!(outcome.err.matches("`oops`").count(), 12);

    let last = json_lines(&outcome.out).pop().unwrap();
    assert_eq!(last, json!({"event": "bad_rows", "count": 2500}));
}

#[test]
fn a_clock_that_is_coarser_than_the_rows_is_an_error() {
    let rows = "t,x\n0,-1\n0,1\n1,-1\n1,1\n2,-1\n2,1\n";
    let outcome = watch(POSITIVE, &[], rows);
    assert_eq!(outcome.status, 2);
    assert_has!(outcome.err, "<stdin>:2", "--repeats spread");
    assert_eq!(violations(&["--repeats", "last"], rows), (json!([]), 0));
}

#[test]
fn a_clock_that_starts_again_starts_a_run() {
    let outcome = watch(POSITIVE, &[], "t,x\n5,1\n6,2\n7,3\n0,4\n1,-1\n2,-2\n");
    assert_eq!(
        outcome.out,
        "p: holds, with robustness 1\n\
         [run 2] the clock starts again in line 5\n\
         [run 2] p: violated at t = 1, with robustness -1 (certain at t = 1)\n\
         [run 2] p: fails, with robustness -2\n"
    );
    assert_eq!(outcome.status, 1);
}

#[test]
fn a_formula_goes_on_after_a_term_that_is_nan() {
    let script = "signal x: real\nlet p = G sqrt(x) < 2\nlet q = G x < 9\nexport p, q\n";
    let outcome = watch(script, &[], "t,x\n0,1\n1,-1\n2,1\n3,5\n");
    assert_has!(
        outcome.out,
        "p: violated at t = 3",
        "p: error: ",
        "q: holds"
    );
    assert_has!(outcome.err, "<stdin>:3", "NaN", "no answer for `p`");
    assert_eq!(outcome.status, 2);
}

#[test]
fn a_silent_signal_and_a_silent_id_are_reported() {
    let rows = "id,t,x\na,0,1\nb,0,1\na,1,\na,2,\na,3,\na,4,1\nb,5,1\n";
    let outcome = watch(POSITIVE, &["--id", "id", "--max-gap", "1.5"], rows);
    assert_has!(
        outcome.out,
        "[a] `x` is silent from t = 1.5 (last sample at t = 0)\n",
        "[a] `x` is back at t = 4\n",
        "[b] is silent from t = 1.5 (last sample at t = 0)\n",
        "[b] is back at t = 5\n",
        "[a] p: holds, with robustness 1 (pending)\n"
    );
    assert_eq!(outcome.status, 0);
}

#[test]
fn past_the_limit_of_ids_the_longest_silent_is_ended() {
    let rows = "id,t,x\na,0,1\n\u{1b}b,0,2\na,1,1\nc,0,3\na,2,-1\n";
    let outcome = watch(POSITIVE, &["--id", "id", "--max-ids", "2"], rows);
    assert!(
        outcome
            .out
            .starts_with("[ b] p: holds, with robustness 2\n")
    );
    assert_has!(outcome.out, "[a] p: fails", "[c] p: holds");
    assert_has!(outcome.err, "--max-ids");
}

#[test]
fn requirements_need_no_export_and_show_their_text() {
    let script = "signal x: real\n## It stays low.\nrequirement low = G x < 3\n\
        requirement calm = G (x > 9 -> x < 20)\nrequirement ends = G F x > 0\n";
    let rows = "t,x\n0,1\n1,4\n";

    let outcome = watch(script, &[], rows);
    assert_eq!(
        outcome.out,
        "low: violated at t = 1, with robustness -1 (certain at t = 1): It stays low.\n\
         low: fail, with robustness -1\ncalm: vacuous: `x > 9` never held\n"
    );
    assert_has!(outcome.err, "`ends` is not watched", "no answer for `ends`");
    assert_eq!(outcome.status, 2);

    assert_eq!(watch(script, &["--only", "low"], rows).status, 1);
    assert_eq!(watch(script, &["--only", "calm"], rows).status, 0);
    assert_eq!(
        watch(script, &["--only", "calm", "--strict"], rows).status,
        1
    );
    assert_has!(watch(script, &["--only", "lwo"], rows).err, "`low`");
}

#[test]
fn windows_grow_with_rows_that_come_faster() {
    let script = "signal x: real\nlet p = G F[0, 1] x > 0\nexport p\n";
    let times = (0..4).map(f64::from);
    let times = times.chain((1..3000).map(|step| 3.0 + f64::from(step) / 1024.0));
    let rows: String = times.map(|t| format!("{t},{}\n", 10.0 - t)).collect();

    let outcome = watch(script, &[], &format!("t,x\n{rows}"));
    assert_eq!(outcome.out, "p: holds, with robustness 5.07129\n");
}

const REQUIREMENTS: [&str; 12] = [
    "G (x > 0 -> F[0, 3] y > 0)",
    "G (x > 1 and y > 1 -> G[0, 2] (y < -1 -> x > 0))",
    "G[2, 30] (x < 2 or once[0, 2] y > 0)",
    "G[0, 500] x > -3",
    "F[0, 12] (x > 1 and G[0, 2] y < 1)",
    "F x + y > 3",
    "G (rise(x > 0) -> (y >= -1) U[0, 4] (y > 0))",
    "G (mode == \"on\" -> x > -2)",
    "G age(y) < 5",
    "G deriv(y) < 3",
    "G (v > 0.25 -> F[0, 2] v < 0.25)",
    "G (x > 0 -> v < 1.75)",
];

/// The cells `id`, `t`, `x`, `y`, `v` and `mode` of each row. The ids are interleaved.
fn untidy_cells(random: &mut Random) -> Vec<[String; 6]> {
    let mut all = Vec::new();
    for id in 0..10 {
        let mut time = random.random_range(0..50);
        let mut own = Vec::new();
        for row in 0..[2, 6, 40][id % 3] {
            let [x, y, v] = [(); 3].map(|()| match random.random_range(-2..4) {
                3 if row > 0 => String::new(),
                value => format!("{}.5", value.min(2)),
            });
            let mode = ["off", "on", ""][random.random_range(0..2 + usize::from(row > 0))];
            own.push([format!("u{id}"), time.to_string(), x, y, v, mode.into()]);
            time += [0, 1, 1, 1, 1, 2, 4].choose(random).unwrap();
        }

        // One row comes late, unless that would reorder the rows of an instant.
        if own.len() > 20 && own[8..12].windows(2).all(|pair| pair[0][1] != pair[1][1]) {
            own.swap(9, 10);
        }
        all.extend(own.into_iter().enumerate());
    }

    all.sort_by_key(|(position, _)| *position);
    all.into_iter().map(|(_, cells)| cells).collect()
}

fn as_table(rows: &[[String; 6]], separator: &str, random: &mut Random) -> String {
    let header = ["id", "Time [s]", "x", "y", "v", "mode"].join(separator);
    let mut text = format!("\u{feff}# rig 4\r\n{header}\r\n");

    for cells in rows {
        let mut cells = cells.clone();
        if !cells[2].is_empty() {
            cells[2] += " V";
        }
        if cells[3].is_empty() {
            cells[3] = ["", "NaN", "n/a"].choose(random).unwrap().to_string();
        }
        cells[0] = format!("\"{}\"", cells[0]);

        let mark = if separator == ";" { "," } else { "." };
        text += &(cells.join(separator).replace('.', mark) + "\r\n");
        match random.random_range(0..30) {
            0 => text += "\r\n# a remark\r\n",
            1 => text += &format!("{header}\r\n"),
            _ => {}
        }
    }
    text
}

fn as_objects(rows: &[[String; 6]]) -> String {
    let lines = rows.iter().map(|[id, t, x, y, v, mode]| {
        let numbers = [("x", x), ("y", y), ("v", v)].into_iter();
        let filled = numbers.filter(|(_, cell)| !cell.is_empty());
        let members: String = filled
            .map(|(key, cell)| format!(", \"{key}\": {cell}"))
            .collect();
        format!("{{\"id\": \"{id}\", \"t\": {t}, \"mode\": \"{mode}\"{members}}}\n")
    });
    lines.collect()
}

/// The robustness has four decimals, since a crossing is rounded to a tick.
fn finding(row: &Value) -> Value {
    let robustness = row["robustness"]
        .as_f64()
        .map(|it| (it * 1e4).round() + 0.0);
    let robustness = robustness.map_or(row["robustness"].clone(), Value::from);
    let message = row["message"].as_str().unwrap_or("");
    json!([
        row["outcome"],
        robustness,
        row["violations"].as_f64(),
        message
    ])
}

#[test]
fn the_outcomes_are_those_of_load_and_test() {
    let mut script = String::from("signal x, y: real\nsignal v: linear\nsignal mode: text\n");
    for (index, formula) in REQUIREMENTS.iter().enumerate() {
        script += &format!("requirement r{index} = {formula}\n");
    }
    let rounds = std::env::var("STLC_ROUNDS").map_or(1, |it| it.parse().unwrap());
    let mut outcomes = Vec::new();

    for seed in 0..4 * rounds {
        let random = &mut Random::seed_from_u64(seed);
        let cells = untidy_cells(random);
        let table = as_table(&cells, [",", ";", "\t"][seed as usize % 3], random);
        let max_gap = ["inf", "2.5"][seed as usize % 2];

        let load = format!("load(\"rows.csv\", id: \"id\", repeats: \"last\", max_gap: {max_gap})");
        let project = Project::new(&[("rows.csv", &table)]);
        let tested =
            project.results_with(&format!("{script}test({load})"), &["--engine", "interp"]);

        let input = if seed % 4 == 3 {
            as_objects(&cells)
        } else {
            table
        };
        let options = [
            "--json",
            "--id",
            "id",
            "--repeats",
            "last",
            "--max-gap",
            max_gap,
        ];
        let watched = watch(&script, &options, &input);
        let mut answers = json_lines(&watched.out);
        answers.retain(|event| event["event"] == "answer");
        assert_eq!(answers.len(), rows(&tested[0]).len(), "{}", watched.err);

        for (answer, row) in answers.iter().zip(rows(&tested[0])) {
            assert_eq!(answer["id"], row["trace"]);
            assert_eq!(finding(answer), finding(row), "seed {seed}: {row}");
            outcomes.push(row["outcome"].clone());
        }
    }

    for outcome in ["pass", "fail", "vacuous", "inconclusive"] {
        assert!(outcomes.contains(&json!(outcome)), "{outcome}");
    }
}

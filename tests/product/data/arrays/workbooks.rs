use super::{Fixture, fixture, without_last};
use crate::assert_has;

const BENCH: &str = "\"Bench 3, morning\",,,,\n,,,,\nrun,t,x,on,gear\n,s,m/s,,\n\
    a,0,1.25,FALSE,P\na,0.5,,TRUE,\"D, \"\"low\"\"\"\na,1,1e-7,TRUE,D\nb,0,4,FALSE,P\nb,2,-9,TRUE,R\n";

fn printed(file: &Fixture, options: &str) -> String {
    let name = &file.name;
    let script = format!(
        "signal x: real\nsignal on: bool\nsignal gear: text\n\
         let log = load({name:?}, id: \"run\"{options})\nsummary(log)\n\
         monitor(log, G (on and gear != \"R\" -> x > 1))\ntable({name:?}{options})"
    );
    let outcome = file.project.run(&script, &[]);
    assert_eq!(outcome.status, 0, "{name}: {}", outcome.err);

    // Echoed queries and notes name the file.
    let lines = outcome.out.lines().filter(|line| !line.contains(name));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn every_kind_of_workbook_gives_what_its_csv_does() {
    let csv = Fixture::holding("bench.csv", BENCH.as_bytes());
    for options in ["", ", header: 3, skip: 2, missing: \"-9\""] {
        let expected = printed(&csv, options);
        for name in ["bench.xlsx", "bench.xls", "bench.xlsb", "bench.ods"] {
            let options = format!("{options}, sheet: \"data\"");
            assert_eq!(printed(&fixture(name), &options), expected, "{name}");
        }
    }
}

#[test]
fn a_sheet_is_chosen_only_if_no_other_could_be_meant() {
    // Notes, an empty sheet and a hidden one are passed over.
    let bench = fixture("bench.xlsx").with("id: \"run\"");
    assert_eq!(bench.run("log").unwrap().table.len(), 2);
    assert_has!(
        bench.project.error("table(\"bench.xlsx\")"),
        "`Notes`, `Data`"
    );

    let sheets = fixture("sheets.xlsx");
    assert_has!(sheets.refusal("x"), "`Dates`, `Other`", "sheet: \"Dates\"");
    let second = sheets.with("sheet: 2");
    assert_eq!(second.samples("x"), "0:0");
    let third = second.with("sheet: 3");
    assert_has!(third.refusal("x"), "no sheet `3`", "`Dates`, `Other`");

    let text = Fixture::holding("t.xls", b"t\tx\n0\t1\n1\t2\n");
    assert_eq!(text.samples("x"), "0:1 1:2");
    assert_has!(text.with("sheet: 1").refusal("x"), "no workbook");
}

#[test]
fn dates_times_of_day_and_durations_count_seconds() {
    for time in [
        "\"stamp\"",
        "[\"day\", \"clock\"]",
        "\"elapsed\"",
        "\"stamp\", time_format: \"%d/%m/%Y %H:%M\"",
    ] {
        let file = fixture("sheets.xlsx").with(&format!("sheet: 1, time: {time}"));
        assert_eq!(file.samples("x"), "0:1 2:9", "{time}");
    }
}

#[test]
fn an_error_cell_is_reported_with_its_sheet_and_row() {
    let file = fixture("sheets.xlsx").with("sheet: 1, time: 1");
    assert_has!(file.refusal("broken"), "sheets.xlsx[Dates]:3", "#DIV/0!");
}

#[test]
fn a_workbook_that_is_cut_or_swells_is_refused() {
    assert_has!(without_last("bench.xlsx", 100).refusal("x"), "cut short");
    assert_has!(
        fixture("vast.ods").refusal("x"),
        "limit for a file of this size"
    );
}

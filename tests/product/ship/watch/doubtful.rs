//! Rows that could hide a violation, and must not end in success.

use super::watch;
use crate::assert_has;

const LOW: &str = "signal x: real\nrequirement c = G x < 10\n";
const RESPONDS: &str = "signal x, y: real\nrequirement c = G (x > 0 -> F[0, 2] y > 0)\n";

/// Rows at some times, of which one has a request that is never answered.
fn unanswered(prefix: &str, times: &str, request: &str) -> String {
    let times = times.split(' ');
    let rows = times.map(|time| format!("{prefix}{time},{},0\n", u8::from(time == request)));
    format!("t,x,y\n{}", rows.collect::<String>())
}

#[test]
fn late_rows_are_no_restart() {
    for (prefix, times) in [
        ("", "00 01 02 03 07 08 04 05 06 09 10 11"),
        ("", "00 04 05 06 07 08 01 02 03 09 10 11"),
        ("", "00 01 02 03 04 05 06 07 08 04 05 06 09 10"),
        ("2024-05-01T10:00:", "00 01 02 03 07 08 04 05 06 09 10 11"),
        ("2024-05-01T10:00:", "05 06 07 08 00 01 02 09 10"),
        ("17000000", "05 06 07 08 00 01 02 09 10"),
    ] {
        let outcome = watch(RESPONDS, &[], &unanswered(prefix, times, "07"));
        assert_has!(outcome.out, "c: fail");
        assert_has!(outcome.err, "skipped 3 bad rows");
        assert_eq!(outcome.status, 2, "{times}");
    }
}

#[test]
fn a_second_run_may_start_a_little_later_than_the_first() {
    let outcome = watch(LOW, &[], "t,x\n0,1\n1,1\n2,1\n3,1\n0.5,1\n1.5,1\n2.5,1\n");
    assert_has!(outcome.out, "starts again in line 6");
    assert_eq!(outcome.status, 0);
}

#[test]
fn midnight_is_an_error_and_the_next_day_is_watched() {
    for evening in ["23:59:57 23:59:58 23:59:59", "23:59:59"] {
        let times = format!("{evening} 00:00:00 00:00:01 00:00:02 00:00:03");
        let outcome = watch(RESPONDS, &[], &unanswered("", &times, "23:59:59"));
        assert_has!(outcome.err, "past midnight", "their date");
        assert_eq!(outcome.status, 2);

        let outcome = watch(RESPONDS, &[], &unanswered("", &times, "00:00:01"));
        assert_has!(outcome.out, "[run 2] c: fail");
    }
}

#[test]
fn an_object_or_an_array_is_no_value() {
    let word = "signal x: text\nrequirement c = G x != \"12\"\n";
    for script in [LOW, word] {
        for value in ["{\"value\": 12}", "[12]", "[]"] {
            let rows = format!("{{\"t\": 0, \"x\": 1}}\n{{\"t\": 1, \"x\": {value}}}\n");
            let outcome = watch(script, &[], &rows);
            assert_has!(outcome.err, "<stdin>:2", "skipped 1 bad row");
            assert_eq!(outcome.status, 2);
        }
    }

    let unwatched =
        "{\"t\": 0, \"x\": 1, \"z\": 1}\n{\"t\": 1, \"x\": 1, \"x.raw\": 2, \"z\": [1]}\n";
    assert_eq!(watch(LOW, &[], unwatched).status, 0);
}

#[test]
fn a_member_is_found_among_keys_that_change() {
    let rows =
        "{\"t\": 0, \"x\": 1}\n{\"a\": 0, \"t\": 1, \"x\": 1}\n{\"x\": 12, \"b\": 0, \"t\": 2}\n";
    assert_has!(watch(LOW, &[], rows).out, "violated at t = 2");
}

#[test]
fn a_long_start_of_bad_rows_does_not_end_the_watch() {
    let warming: String = (0..1100).map(|time| format!("{time},warming\n")).collect();
    let outcome = watch(LOW, &[], &format!("t,x\n{warming}5000,12\n"));
    assert_has!(outcome.out, "violated at t = 5000");
    assert_has!(outcome.err, "skipped 1", "bad rows");
    assert_eq!(outcome.status, 2);
}

#[test]
fn ids_that_give_one_name_are_not_merged() {
    let rows = "a,b,t,x\nu/v,w,0,12\nu,v/w,0,1\nu/v,w,1,1\n";
    let outcome = watch(LOW, &["--id", "a", "--id", "b"], rows);
    assert_has!(outcome.out, "[u/v/w] c: fail");
    assert_has!(outcome.err, "<stdin>:3", "same name", "skipped 1 bad row");
    assert_eq!(outcome.status, 2);
}

#[test]
fn a_row_that_returns_to_an_instant_erases_nothing() {
    let outcome = watch(LOW, &[], "t,x\n0,1\n1,1\n2,1\n3,12\n2.5,1\n3,1\n4,1\n");
    assert_has!(outcome.out, "violated at t = 3");
    assert_has!(outcome.err, "<stdin>:7", "returns to an instant");
    assert_eq!(outcome.status, 2);
}

#[test]
fn a_watch_ends_with_its_answers_at_the_limit_of_memory() {
    let rows: String = (0..400).map(|id| format!("u{id},0,1\n")).collect();
    let options = ["--id", "id", "--memory", "1MB"];
    let outcome = watch(LOW, &options, &format!("id,t,x\n{rows}"));
    assert_has!(outcome.out, "[u0] c: pass");
    assert!(!outcome.out.contains("[u399]"));
    assert_has!(outcome.err, "limit of memory", "--max-ids");
    assert_eq!(outcome.status, 2);
}

use super::{fixture, without_last};
use crate::assert_has;

const X: &str = "0:1 0.5:4 1:9 1.5:16";

#[test]
fn a_dataset_takes_the_times_of_its_group() {
    let file = fixture("groups.h5");
    for name in ["run.x", "/run/x", "run/x"] {
        assert_eq!(file.samples(name), X);
    }
    assert_eq!(file.samples("acc[1]"), "0:2 0.5:8 1:18 1.5:32");
    assert_eq!(file.samples("slow.x"), "0.75:7 1.25:8");
    assert_eq!(file.samples("mass"), "0:2.5");
    assert_has!(file.refusal("x"), "run.x", "slow.x");

    let listed = file.listed();
    for row in ["run.x real m", "on bool", "mode text"] {
        assert!(listed.contains(&row.into()), "{listed:?}");
    }
}

#[test]
fn attributes_give_even_times_and_scales() {
    let file = fixture("groups.h5");
    assert_eq!(file.samples("force"), "0.5:1 0.75:4 1:9");
    assert_eq!(file.samples("left"), "0:1 0.1:4 0.2:9");
    assert_eq!(file.samples("packed"), "0:11 1:13 1.5:14");
    assert_has!(file.refusal("profile"), "no times");
}

#[test]
fn texts_and_enumerations_are_words() {
    let file = fixture("groups.h5");
    assert_eq!(file.is_word("mode", "run"), "0:0 1:1");
    assert_eq!(file.is_word("gear", "D"), "0:0 1:1");
    assert_eq!(file.samples("gear"), "0:0 1:3");
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let file = fixture("groups.h5");
    assert_has!(file.refusal("szip"), "SZIP", "h5repack");
    assert_has!(file.refusal("vast"), "far more than the file holds");
    assert_has!(fixture("circle.h5").refusal("t"), "circle");
}

#[test]
fn a_table_has_a_channel_for_each_column() {
    let file = fixture("tables.h5");
    assert_eq!(file.samples("log.at.v"), X);
    assert_eq!(file.samples("q[1]"), "0:2 0.5:8 1:18 1.5:32");
    assert_eq!(file.is_word("state", "run"), "0:0 0.5:1");
    assert_eq!(file.samples("speed"), X);
    assert!(file.listed().contains(&"speed real m/s".into()));
}

#[test]
fn times_are_matched_by_name_and_never_guessed_between() {
    let file = fixture("clocks.h5");
    assert_eq!(file.samples("x1"), X);
    assert_eq!(file.samples("x2"), "1:1 1.5:4 2:9 2.5:16");
    assert_has!(file.refusal("other"), "`pairs.t1`", "`pairs.t2`");

    // These are temperatures, though they rise.
    for name in ["heat.T", "t_oil", "p_oil"] {
        assert_eq!(file.samples(name), X);
    }
    assert_eq!(file.with("time: \"t1\"").samples("other"), X);
}

#[test]
fn pandas_and_netcdf_keep_their_names_and_times() {
    let file = fixture("pandas.h5");
    for key in ["fixed", "table"] {
        assert_eq!(
            file.samples(&format!("{key}.y")),
            "0:-1 0.5:-4 1:-9 1.5:-16"
        );
        assert_eq!(file.samples(&format!("{key}.count")), "0:1 0.5:2 1:3 1.5:4");
    }
    assert_eq!(fixture("weather.nc").samples("rain[1]"), "0:2 1:8 2:18");
}

#[test]
fn a_file_that_is_cut_short_gives_the_rows_before_the_cut() {
    let file = without_last("long.h5", 97 * 8 - 3);
    assert_eq!(file.samples("x"), "0:0 1:1 2:2");
    assert_has!(file.warnings(), "cut short");
}

#[test]
fn a_file_that_its_logger_never_closed_is_read() {
    assert_eq!(fixture("live.h5").samples("x"), X);
}

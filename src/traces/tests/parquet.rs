//! `tests/fixtures/parquet.py` writes the file that these read.

use super::*;

const FILE: &[u8] = include_bytes!("../../../tests/fixtures/types.parquet");

fn opened(bytes: &[u8], settings: &str) -> (TempDir, Result<Dataset, DataError>) {
    let folder = folder(&[]);
    std::fs::write(folder.path().join("t.parquet"), bytes).unwrap();
    let data = load(folder.path(), "t.parquet", &options(settings));
    (folder, data)
}

#[test]
fn every_type_of_time_gives_the_same_clock() {
    for time in ["t", "single", "decimal", "stamp", "clock", "written"] {
        let (_folder, data) = opened(FILE, &format!("id=run time={time}"));
        let data = data.unwrap();
        assert_eq!(trace_names(&data), ["a", "b"]);
        assert_eq!(show(&data, "x"), "0:1.5 0.1:_ 0.3:-2 | 0:_ 0.2:7", "{time}");
    }
}

#[test]
fn every_type_of_number_is_a_signal() {
    let (_folder, data) = opened(FILE, "id=run");
    let data = data.unwrap();
    assert_eq!(show(&data, "unsigned"), "0:0 0.1:1 0.3:4000000000 | 0:3 0.2:4");
    assert_eq!(show(&data, "half"), "0:0.5 0.1:1 0.3:2 | 0:3 0.2:4");
    assert_eq!(show(&data, "pose.y"), "0:0 0.1:-1 0.3:-2 | 0:-3 0.2:-4");
    assert_eq!(show_as(&data, "b", ColumnKind::Bool).unwrap(), "0:1 0.1:0 0.3:_ | 0:1 0.2:1");
    let drives = data.column(&column("gear"), Reading::Word("D".into())).unwrap();
    assert_eq!(format!("{:?}", drives.values(0)), "[0.0, NaN, 1.0]");
    assert_says(show_as(&data, "gear", ColumnKind::Real), &["t.parquet, row 1:", "`P`"]);
    assert_says(show_as(&data, "list", ColumnKind::Real), &["t.parquet:", "lists"]);
}

#[test]
fn a_column_is_read_only_when_it_is_needed() {
    let (folder, data) = opened(FILE, "id=run");
    let data = data.unwrap();
    let x = show(&data, "x");
    std::fs::write(folder.path().join("t.parquet"), &FILE[1..]).unwrap();
    assert_eq!(show(&data, "x"), x);
    assert_says(show_as(&data, "half", ColumnKind::Real), &["t.parquet:", "has changed"]);
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    assert_says(opened(&FILE[..FILE.len() / 2], "").1, &["t.parquet:", "cut off"]);
    for place in (0..FILE.len()).step_by(13) {
        let mut bytes = FILE.to_vec();
        bytes[place] ^= 0x5a;
        let (_folder, data) = opened(&bytes, "id=1 time=2");
        if let Err(error) = data.and_then(|data| show_as(&data, "x", ColumnKind::Real)) {
            assert!(error.message.starts_with("t.parquet"), "{error:?}");
        }
    }
}

#[test]
fn a_page_that_claims_gigabytes_is_refused() {
    // The first page's unpacked size, and the number of values in its dictionary.
    for place in [7, 12] {
        let bytes = [&FILE[..place], b"\xfe\xff\xff\xff\x07", &FILE[place + 1..]].concat();
        assert_says(opened(&bytes, "id=run").1, &["t.parquet:", "header of a page is damaged"]);
    }
}

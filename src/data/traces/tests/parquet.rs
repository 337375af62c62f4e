//! `tests/fixtures/parquet.py` writes the files that these read.

use super::*;

const FILE: &[u8] = include_bytes!("../../../../tests/fixtures/types.parquet");

const ARROW: &[u8] = include_bytes!("../../../../tests/fixtures/arrow.parquet");

fn fixtures() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// A pandas frame with the columns `a` and `b`, and some kind of index.
fn indexed(kind: &str, settings: &str) -> Result<Dataset, DataError> {
    load_in(
        &fixtures(),
        &format!("index_{kind}.parquet"),
        &options(settings),
    )
}

fn opened(bytes: &[u8], settings: &str) -> (TempDir, Result<Dataset, DataError>) {
    let folder = folder(&[]);
    std::fs::write(folder.path().join("t.parquet"), bytes).unwrap();
    let data = load_in(folder.path(), "t.parquet", &options(settings));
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
    assert_eq!(
        show(&data, "unsigned"),
        "0:0 0.1:1 0.3:4000000000 | 0:3 0.2:4"
    );
    assert_eq!(show(&data, "half"), "0:0.5 0.1:1 0.3:2 | 0:3 0.2:4");
    assert_eq!(show(&data, "pose.y"), "0:0 0.1:-1 0.3:-2 | 0:-3 0.2:-4");
    assert_eq!(
        show_as(&data, "b", ColumnKind::Bool).unwrap(),
        "0:1 0.1:0 0.3:_ | 0:1 0.2:1"
    );

    let drives = data
        .column(&column("gear"), Reading::Word("D".into()))
        .unwrap();
    assert_eq!(format!("{:?}", drives.values(0)), "[0.0, NaN, 1.0]");
    assert_says(
        show_as(&data, "gear", ColumnKind::Real),
        &["t.parquet, row 1:", "`P`"],
    );
    assert_says(
        show_as(&data, "list", ColumnKind::Real),
        &["t.parquet:", "lists"],
    );
}

#[test]
fn a_column_is_read_only_when_it_is_needed() {
    let (folder, data) = opened(FILE, "id=run");
    let data = data.unwrap();
    let x = show(&data, "x");

    // What has been read outlasts the file, and what has not must not come from another.
    std::fs::write(folder.path().join("t.parquet"), &FILE[1..]).unwrap();
    assert_eq!(show(&data, "x"), x);
    assert_says(
        show_as(&data, "half", ColumnKind::Real),
        &["t.parquet:", "has changed"],
    );
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    assert_says(
        opened(&FILE[..FILE.len() / 2], "").1,
        &["t.parquet:", "cut off"],
    );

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
        // These five bytes are 2^30 - 1 in Thrift's compact form.
        let bytes = [&FILE[..place], b"\xfe\xff\xff\xff\x07", &FILE[place + 1..]].concat();
        assert_says(
            opened(&bytes, "id=run").1,
            &["t.parquet:", "header of a page is damaged"],
        );

        // With no time column, the damaged one is the first to be read.
        assert_says(
            opened(&bytes, "id=run dt=1").1,
            &["t.parquet:", "header of a page is damaged"],
        );
    }
}

/// A panic that was caught gives a vaguer message than this.
#[test]
fn damage_that_would_panic_the_decoder_is_found_first() {
    let damages = [
        // The first dictionary claims a second word.
        (12, 0x04),
        // The page after it claims to be of the other version.
        (26, 0x00),
    ];

    for (place, byte) in damages {
        let mut bytes = FILE.to_vec();
        bytes[place] = byte;
        assert_says(
            opened(&bytes, "id=run time=t").1,
            &["t.parquet:", "header of a page is damaged"],
        );
    }
}

#[test]
fn a_duration_counts_in_seconds() {
    for time in ["s", "ms", "us", "ns", "lap.time"] {
        let (_folder, data) = opened(ARROW, &format!("time={time}"));
        let data = data.unwrap();
        assert_eq!(show(&data, "lap.number"), "0:7 2:7 3:7", "{time}");
        assert_eq!(show(&data, "ns"), "0:0 2:2 3:3", "{time}");
    }
}

#[test]
fn a_mark_for_no_value_is_rounded_as_its_column_is() {
    let (_folder, data) = opened(ARROW, "time=tenths missing=-999.9,1e-60");
    let data = data.unwrap();
    for signal in ["single", "half", "decimal"] {
        assert_eq!(show(&data, signal), "0:1 0.1:_ 0.3:0", "{signal}");
    }
}

#[test]
fn a_damaged_arrow_schema_is_read_or_refused() {
    let start = memchr::memmem::find(ARROW, b"ARROW:schema").unwrap();
    for place in (start..ARROW.len()).step_by(3) {
        let mut bytes = ARROW.to_vec();
        // This is a digit of base64, so the damage reaches the FlatBuffer.
        bytes[place] = b'/';
        match opened(&bytes, "dt=1").1 {
            Ok(data) => assert_eq!(data.len(), 1),
            Err(error) => assert!(error.message.starts_with("t.parquet"), "{error:?}"),
        }
    }
}

#[test]
fn a_pandas_index_is_no_trace_and_no_sample() {
    for kind in ["filtered", "dates", "named", "range"] {
        assert_eq!(
            trace_names(&indexed(kind, "layout=columns dt=1").unwrap()),
            ["a", "b"]
        );
        let by_row = indexed(kind, "layout=rows").unwrap();
        assert_eq!(show(&by_row, "x"), "0:1 1:6 | 0:2 1:5 | 0:3 1:4", "{kind}");
    }
    assert_eq!(
        trace_names(&indexed("range", "layout=rows id=step").unwrap()),
        ["10", "12", "14"]
    );

    let table = table_in(&fixtures(), "index_filtered.parquet").unwrap();
    assert_eq!(
        table
            .columns
            .iter()
            .map(|(name, _)| name)
            .collect::<Vec<_>>(),
        ["a", "b"]
    );
}

#[test]
fn a_pandas_index_is_the_time_unless_it_numbers_the_rows() {
    for (kind, settings, expected) in [
        ("dates", "", "0:1 2:2 3:3"),
        ("dates", "layout=columns", "0:1 2:2 3:3 | 0:6 2:5 3:4"),
        ("named", "layout=columns", "0:1 2:2 3:3 | 0:6 2:5 3:4"),
        ("range", "time=step", "0:1 2:2 4:3"),
    ] {
        assert_eq!(
            show(&indexed(kind, settings).unwrap(), "a"),
            expected,
            "{kind}"
        );
    }
    assert_says(
        indexed("filtered", "layout=columns"),
        &["index_filtered.parquet", "time"],
    );
}

#[test]
fn a_header_that_runs_on_into_its_page_is_refused_with_no_panic() {
    // With its end lost, the page's bytes are read as fields, and one of them changes its kind.
    let mut bytes = FILE.to_vec();
    bytes[1567] = 0x89;
    let (_folder, data) = opened(&bytes, "id=run time=t");
    assert_says(
        show_as(&data.unwrap(), "b", ColumnKind::Bool),
        &["t.parquet:", "header of a page is damaged"],
    );
}

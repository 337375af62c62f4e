//! Files that are damaged, or are no tables at all.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::data::formats::random_file;

const SCRAPS: [&str; 12] = [
    "\"", ",", ";", "\t", " ", "\n", ":", "\u{feff}", "e300", "e-300", "sep=", "@data\n",
];
const SETTINGS: [&str; 6] = [
    "",
    "id=1",
    "time=2 time_scale=0.016666666666666666",
    "dt=1e-300",
    "repeats=spread",
    "layout=readings name=1 value=3",
];

/// Inserts a scrap somewhere, perhaps in place of some of the text.
fn damage(text: &mut String, random: &mut Random) {
    let from = text.floor_char_boundary(random.random_range(0..=text.len()));
    let to = text.floor_char_boundary(random.random_range(0..=text.len()));
    let end = if random.random_bool(0.3) {
        from.max(to)
    } else {
        from
    };
    text.replace_range(from..end, SCRAPS.choose(random).unwrap());
}

#[test]
fn damaged_files_load_soundly_or_are_refused() {
    let mut random = Random::seed_from_u64(3);
    let folder = folder(&[]);
    for _ in 0..1500 {
        let mut text = random_file(&mut random);
        for _ in 0..random.random_range(0..4) {
            damage(&mut text, &mut random);
        }
        let name = *["t.csv", "t.csv", "t.tsv", "t.ts"]
            .choose(&mut random)
            .unwrap();
        std::fs::write(folder.path().join(name), &text).unwrap();

        if let Err(error) = table_in(folder.path(), name) {
            assert!(error.message.starts_with(name), "{error:?}");
        }
        let settings = options(SETTINGS.choose(&mut random).unwrap());
        let Ok(data) = load_in(folder.path(), name, &settings).map(Arc::new) else {
            continue;
        };

        // A column may be refused, but `show_as` asserts that any other fits its clocks.
        let twice = merge(data.clone(), data.clone()).unwrap();
        let _ = show_as(&data, "3", ColumnKind::Real);
        let _ = show_as(&twice, "1", ColumnKind::Real);
    }
}

#[test]
fn a_binary_file_is_called_one() {
    let starts: [(&[u8], &str); 5] = [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not a text file"),
        (&[0; 1000], "not a text file"),
        // These have a reader of their own.
        (b"PK\x03\x04\x14\0\0\0\x08\0", "cut short"),
        (
            b"\x89HDF\r\n\x1a\n\0\0\0\0\0\x08\x08\0",
            "HDF5 file cannot be read",
        ),
        (
            b"MDF     4.10    \0\0\0\0##HD\0\0\0\0\n1,2\n",
            "no MDF header",
        ),
    ];
    let folder = folder(&[]);
    for (bytes, words) in starts {
        std::fs::write(folder.path().join("t.bin"), bytes).unwrap();
        for settings in ["", "dt=1"] {
            let data = load_in(folder.path(), "t.bin", &options(settings));
            assert_says(data, &["t.bin:", words]);
        }
    }

    for (bytes, words) in &starts[..3] {
        std::fs::write(folder.path().join("t.bin"), bytes).unwrap();
        assert_says(table_in(folder.path(), "t.bin"), &["t.bin:", words]);
    }
}

#[test]
fn a_stray_nul_in_a_title_or_a_remark_does_no_harm() {
    let text = "Logger 2\0\nt,x,note\n0,1,a\n1,2,b\n2,3,c\0\n";
    assert_eq!(show(&csv(text, ""), "x"), "0:1 1:2 2:3");
}

//! A damaged file gives samples or an error, and never a panic, a hang or a vast allocation.

use std::io::{Cursor, Read, Write};
use std::{env, fs};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use stlc::{Limits, Session};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::bytes_of;
use crate::project::{Project, in_repository};

fn damage(random: &mut Random, bytes: &mut Vec<u8>) {
    // The lengths and offsets that are likeliest to overflow.
    const PATCHES: [&[u8]; 6] = [
        &[0; 4],
        &[0xff; 4],
        &[0xff; 8],
        &[0xff, 0xff, 0xff, 0x7f],
        &[0, 0, 0, 0x10],
        b"99999999",
    ];

    for _ in 0..random.random_range(1..4) {
        // Most of an HDF5 file is padding, so a few tries go to finding something else.
        let mut places = (0..8).map(|_| random.random_range(0..bytes.len().max(1)));
        let Some(place) = places.find(|place| bytes.get(*place).is_some_and(|it| *it != 0)) else {
            continue;
        };

        match random.random_range(0..8) {
            0 => bytes.truncate(place),
            1..3 => bytes[place] = random.random(),
            3..5 => bytes[place] ^= 1 << random.random_range(0..8),
            _ => _ = (&mut bytes[place..]).write(PATCHES.choose(random).unwrap()),
        }
    }
}

/// Damages one part and packs it again, since a checksum would stop any other damage at the door.
fn damage_within(random: &mut Random, bytes: &[u8]) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let chosen = random.random_range(0..archive.len());
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).unwrap();
        let mut contents = Vec::new();
        part.read_to_end(&mut contents).unwrap();
        if index == chosen {
            damage(random, &mut contents);
        }

        let name = part.name().unwrap();
        writer
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(&contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let rounds: u64 = env::var("STLC_ROUNDS").map_or(1, |it| it.parse().unwrap());
    let project = Project::new(&[]);
    let mut session = Session::with_limits(Limits::default().threads(1)).unwrap();
    let mut loaded = 0;
    let mut refused = 0;

    for entry in fs::read_dir(in_repository("tests/fixtures/arrays")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".py") || name.starts_with(['.', '_']) {
            continue;
        }
        let options = match name.as_str() {
            "v4.mat" => ", time: 1",
            "sheets.xlsx" => ", time: 1, sheet: 1",
            _ if name.starts_with("bench") => ", id: 1",
            _ => "",
        };
        project.write("s.stlc", &format!("summary(load({name:?}{options}))"));

        for seed in 0..40 * rounds {
            let mut random = Random::seed_from_u64(seed);
            let mut bytes = bytes_of(&name);
            if bytes.starts_with(b"PK") && seed % 4 != 0 {
                bytes = damage_within(&mut random, &bytes);
            } else {
                damage(&mut random, &mut bytes);
            }
            fs::write(project.path(&name), bytes).unwrap();

            // Shown only if the test fails.
            println!("{name}, seed {seed}");
            match session.run_file(project.path("s.stlc")) {
                Ok(_) => loaded += 1,
                Err(error) => {
                    assert!(error.message().contains(&name), "{}", error.report());
                    refused += 1;
                }
            }
        }
    }
    assert!(loaded > 100 && refused > 100, "{loaded} and {refused}");
}

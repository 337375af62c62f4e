//! Each vector step against its plain twin. The whole scan meets its own in `delimited::tests`.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::batch::{Batch, Style};
use super::cells::{BATCH, Cells, MARGIN};
use super::delimiters::{AllCells, Delimiters, Portable};
use super::floats;
use super::numerals::{Exponents, Numeral, Numerals, UNREAD};

const ANY_STYLE: Style = Style {
    is_padded: true,
    exponents: Exponents::Possible,
};

/// Calls `check` with some cells as one column.
fn as_column(texts: &[String], check: impl FnOnce(Cells)) {
    let text = [&"9".repeat(MARGIN), texts.join("\n").as_str()].concat();
    let mut delimiters = Delimiters::default();
    delimiters.find(&text.as_bytes()[MARGIN..], b';').unwrap();
    check(Cells {
        text: text.as_bytes(),
        starts: delimiters.starts(),
        stride: 1,
        count: texts.len(),
    });
}

/// A float as some program prints it. Kinds below 3 have no exponent.
fn printed_float(random: &mut Random, kind: u32) -> String {
    let moderate = random.random_range(-1.0..1.0) * 10f64.powi(random.random_range(-2..7));
    let any = moderate * 10f64.powi(random.random_range(-200..200));
    let digits = random.random_range(0..19);
    match kind {
        0 => format!("{:.*}", digits % 5, moderate % 1000.0),
        1 => format!("{:.*}", digits % 9, moderate),
        2 => format!("{moderate}"),
        3 => format!("{any:e}"),
        _ => format!("{any:+.digits$E}"),
    }
}

/// Halfway between two floats, or a last digit away from that.
fn near_tie(random: &mut Random) -> String {
    let tie = (random.random_range(1u64 << 53..1 << 54) | 1) << random.random_range(0..5);
    let decimals = random.random_range(0..3);
    let size = tie * 5u64.pow(decimals) + random.random_range(0..3) - 1;
    format!("{size}e-{decimals}")
}

fn damaged(random: &mut Random, mut cell: String) -> String {
    for _ in 0..random.random_range(0..3) {
        let at = cell.floor_char_boundary(random.random_range(0..=cell.len()));
        match random.random_range(0..4) {
            0 => cell.truncate(at),
            1 => cell = cell.split_off(at),
            _ => cell.insert(
                at,
                *['0', '9', '.', ',', '-', '+', 'e', 'E', '/', ':', 'é']
                    .choose(random)
                    .unwrap(),
            ),
        }
    }
    cell
}

#[test]
fn vectors_read_the_numerals_that_a_loop_over_digits_reads() {
    let mut random = Random::seed_from_u64(1);
    let mut batch = Batch::default();
    for round in 0..300 {
        let mark = *b".,".choose(&mut random).unwrap();
        let kind = round % 5;
        let count = random.random_range(1..=BATCH);
        let texts: Vec<String> = (0..count)
            .map(|_| {
                let cell = printed_float(&mut random, kind);
                damaged(
                    &mut random,
                    cell.replace('.', &char::from(mark).to_string()),
                )
            })
            .collect();

        let style = if kind < 3 {
            Style::default()
        } else {
            ANY_STYLE
        };
        as_column(&texts, |cells| _ = batch.read_as(cells, style, mark));
        for (lane, text) in texts.iter().enumerate() {
            let fast = Some(batch.numerals.get(lane)).filter(|it| it.exponent != UNREAD);
            let plain = Numeral::of(text.as_bytes(), mark);

            // Vectors may leave what is very long, and an exponent that was not sought.
            let may_leave =
                text.len() > 19 || (text.contains(['e', 'E']) && (kind < 3 || text.len() > 8));
            assert!(
                fast == plain || (fast.is_none() && may_leave),
                "{text}: {fast:?}"
            );
        }
    }
}

#[test]
fn floats_are_those_that_the_standard_library_parses() {
    let mut random = Random::seed_from_u64(2);
    let mut batch = Batch::default();
    let mut one_by_one = Numerals::default();
    for round in 0..300 {
        let kind = round % 6;
        let texts: Vec<String> = (0..BATCH)
            .map(|_| match kind {
                5 => near_tie(&mut random),
                _ => printed_float(&mut random, kind),
            })
            .collect();
        as_column(&texts, |cells| {
            batch.read(cells, &mut Style::default(), b'.')
        });
        one_by_one.read_each(texts.iter().map(String::as_bytes), b'.');

        for numerals in [&batch.numerals, &one_by_one] {
            let mut values = [0.0; BATCH];
            let unread = floats::round(numerals, &mut values);
            // The fast way may decline, and must not pass by always doing so.
            assert!(unread < if kind == 5 { BATCH / 2 } else { 8 }, "{texts:?}");

            for (text, value) in texts.iter().zip(values).filter(|(_, it)| !it.is_nan()) {
                assert_eq!(
                    value.to_bits(),
                    text.parse::<f64>().unwrap().to_bits(),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn delimiters_are_the_same_with_and_without_avx2() {
    const PARTS: [&str; 8] = ["1", "22.5", "é", ",", ",", "\n", "\r\n", ",\"a,\"\"b\","];

    let mut random = Random::seed_from_u64(3);
    let mut fast = Delimiters::default();
    let mut portable = Delimiters::default();
    for _ in 0..500 {
        let parts = (0..random.random_range(0..100)).map(|_| *PARTS.choose(&mut random).unwrap());
        let text: String = parts.collect();

        fast.find(text.as_bytes(), b',').unwrap();
        portable
            .find_with(Portable, text.as_bytes(), b',', AllCells)
            .unwrap();
        assert_eq!(fast.starts(), portable.starts(), "{text:?}");
        assert_eq!(fast.line_ends, portable.line_ends, "{text:?}");
    }
}

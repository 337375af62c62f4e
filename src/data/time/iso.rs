//! The fast twin of `parse` for the usual forms of ISO 8601, such as `2024-01-31T12:00:00.25+01:00`.

use jiff::civil::Date;

use super::digits::POWERS_OF_TEN;
use super::parse::{Form, SECOND, since_1970};

/// `digits × 10^place` seconds since 1970.
pub struct Stamp {
    pub digits: i64,
    pub place: i32,
    pub form: Form,
}

#[derive(Default)]
pub struct IsoReader {
    /// The last date that was read, and its start in seconds. Many rows in turn have the same.
    known: Option<([u8; 10], i64)>,
}

impl IsoReader {
    /// `None` for any other form, and for a leap second.
    #[inline]
    pub fn read(&mut self, cell: &[u8]) -> Option<Stamp> {
        let (date, rest) = cell.split_first_chunk()?;
        let mut digits = match self.known {
            Some((known, start)) if known == *date => start,
            _ => self.known.insert((*date, start_of(date)?)).1,
        };
        let mut place = 0i32;

        let mut rest = match *rest {
            [] => rest,
            [b'T' | b' ', h1, h2, b':', m1, m2, ..] => {
                digits += 3600 * below(24, h1, h2)? + 60 * below(60, m1, m2)?;
                &rest[6..]
            }
            _ => return None,
        };

        let mut fraction = 0;
        if let [b':', s1, s2, after @ ..] = rest {
            digits += below(60, *s1, *s2)?;
            rest = after;
            if let [b'.', after @ ..] = rest {
                rest = after;
                while let [digit @ b'0'..=b'9', after @ ..] = rest
                    && place > -9
                {
                    fraction = 10 * fraction + i64::from(digit - b'0');
                    place -= 1;
                    rest = after;
                }
                (place < 0).then_some(())?;
            }
        }

        let form = if rest.is_empty() {
            Form::Local
        } else {
            digits -= offset(rest)?;
            Form::Zoned
        };
        let whole = digits.checked_mul(POWERS_OF_TEN[place.unsigned_abs() as usize])?;
        Some(Stamp {
            digits: whole.checked_add(fraction)?,
            place,
            form,
        })
    }
}

/// In seconds since 1970.
fn start_of(date: &[u8; 10]) -> Option<i64> {
    let [c1, c2, y1, y2, b'-', m1, m2, b'-', d1, d2] = *date else {
        return None;
    };
    let year = 100 * below(100, c1, c2)? + below(100, y1, y2)?;
    let month = below(13, m1, m2)?;
    let day = below(32, d1, d2)?;

    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    Some((since_1970(date.into()) / SECOND) as i64)
}

/// In seconds east of UTC.
#[inline]
fn offset(text: &[u8]) -> Option<i64> {
    let (sign, size) = match *text {
        [b'Z'] => return Some(0),
        [sign, h1, h2] => (sign, 3600 * below(24, h1, h2)?),
        [sign, h1, h2, m1, m2] | [sign, h1, h2, b':', m1, m2] => {
            (sign, 3600 * below(24, h1, h2)? + 60 * below(60, m1, m2)?)
        }
        _ => return None,
    };
    match sign {
        b'+' => Some(size),
        b'-' => Some(-size),
        _ => None,
    }
}

/// The number that two digits make, if it is below a limit.
#[inline]
fn below(limit: i64, tens: u8, ones: u8) -> Option<i64> {
    let tens = i64::from(tens.wrapping_sub(b'0'));
    let ones = i64::from(ones.wrapping_sub(b'0'));
    (ones < 10 && 10 * tens + ones < limit).then_some(10 * tens + ones)
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;
    use crate::base::decimal::Decimal;
    use crate::data::cells::number::Notation;
    use crate::data::time::parse;

    const PARTS: [&[&str]; 5] = [
        &[
            "2024-02-29",
            "1969-12-31",
            "0000-01-01",
            "9999-12-31",
            "2023-02-28",
        ],
        &["T00:00", " 23:59", "T12:34", " 09:10"],
        &["", ":00", ":59", ":07", ":31"],
        &[
            "",
            "",
            ".5",
            ".250",
            ".000001",
            ".123456789",
            ".1234567891",
            ".",
        ],
        &["", "", "Z", "+01:00", "-0930", "-00:00", "+23", "Z[UTC]"],
    ];

    #[test]
    fn what_is_read_quickly_is_what_jiff_reads() {
        let mut random = Random::seed_from_u64(1);
        let mut reader = IsoReader::default();
        let mut compared = 0;
        for _ in 0..20_000 {
            let parts = PARTS.map(|choices| *choices.choose(&mut random).unwrap());
            let mut cell = parts[..random.random_range(1..9).min(5)]
                .concat()
                .into_bytes();
            if random.random() {
                let index = random.random_range(0..cell.len());
                cell[index] = *b"0123456789:-+ TZ./".choose(&mut random).unwrap();
            }

            let Some(stamp) = reader.read(&cell) else {
                continue;
            };
            let cell = String::from_utf8(cell).unwrap();
            let plain = parse::parse(&cell, Notation::POINTS).ok();
            assert_eq!(
                Some((Decimal::new(stamp.digits.into(), stamp.place), stamp.form)),
                plain.map(|time| (time.value, time.form)),
                "{cell}"
            );
            compared += 1;
        }

        assert!(compared > 5000, "only {compared} times were compared");
    }
}

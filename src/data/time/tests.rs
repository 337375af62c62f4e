//! Each fast way to make a clock, against the general one.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::digits::{parse_exactly, rounded};
use super::instants::Instants;
use super::rounding::Rounder;
use super::timeline::{Alignment, Timeline};
use super::times::Times;
use crate::base::decimal::Decimal;
use crate::logic::FLOAT_NOISE;

#[test]
fn a_clock_that_needs_no_rounding_agrees_with_the_general_one() {
    let mut random = Random::seed_from_u64(2);
    let mut compared = 0;
    for _ in 0..2000 {
        let stride = 10i64.pow(random.random_range(0..15));
        let mut times = vec![random.random_range(-(1i64 << 60)..1 << 60)];
        for _ in 0..random.random_range(0..6) {
            times.push(times[times.len() - 1] + random.random_range(1..=stride));
        }
        let unit = Decimal::new(random.random_range(1..30), random.random_range(-12..4));
        let Some(fast) = Timeline::without_rounding(&times, unit, None) else {
            continue;
        };

        let instants = Instants {
            units: times.iter().map(|&time| time.into()).collect(),
            exponent: 0,
        };
        let general = Alignment::new(&instants, unit, 0.0).timeline;
        assert_eq!(format!("{:?}", fast.clock), format!("{:?}", general.clock));
        assert!(fast.times().eq(general.times()));
        compared += 1;
    }

    // The fast way may decline, and must not pass by always doing so.
    assert!(compared > 1000, "only {compared} clocks were compared");
}

#[test]
fn a_clock_of_floats_agrees_with_that_of_their_decimals() {
    let mut random = Random::seed_from_u64(4);
    let mut compared = 0;
    for _ in 0..3000 {
        let step = f64::from(random.random_range(1..50)) / 10f64.powi(random.random_range(0..9));
        let start = *[0.0, -3.0, 0.7, 1.7e9].choose(&mut random).unwrap();
        let times: Vec<f64> = (0..random.random_range(1..40))
            .map(|row| start + f64::from(row) * step)
            .collect();
        let unit = Decimal::new(random.random_range(1..4), random.random_range(-6..2));
        let Some(fast) = Timeline::of_floats(&times, unit, None) else {
            continue;
        };

        let decimals: Vec<_> = times
            .iter()
            .map(|time| Decimal::from_f64(*time).unwrap())
            .collect();
        let general = Alignment::new(&Instants::of(&decimals), unit, 0.0).timeline;
        assert_eq!(
            format!("{:?}", fast.clock),
            format!("{:?}", general.clock),
            "{times:?}"
        );
        compared += 1;
    }

    assert!(compared > 1000, "only {compared} clocks were compared");
}

#[test]
fn a_clock_of_long_times_agrees_with_the_general_one() {
    let mut random = Random::seed_from_u64(5);
    let mut compared = 0;
    for _ in 0..3000 {
        let rate = *[100.0, 30.0, 7.0, 1e5, 0.013].choose(&mut random).unwrap();
        let start = *[0.0, 0.0, -3.0, 0.7, 1e-9].choose(&mut random).unwrap();
        let mut count = 0.0;
        let mut decimals = Vec::new();
        for _ in 0..random.random_range(1..30) {
            let time: f64 = start + count * (1.0 / rate);
            let text = [format!("{time}"), format!("{time:.18e}")];
            decimals.extend(parse_exactly(&text[usize::from(start < 0.0)]));
            count += match random.random_range(0..60) {
                0 => *[0.0, -1.0, 1e-9, 1e14].choose(&mut random).unwrap(),
                1..6 => 10f64.powi(random.random_range(1..7)),
                _ => 1.0,
            };
        }

        let mut times = Times::with_capacity(0);
        decimals.iter().for_each(|time| times.push(*time));
        assert!(times.iter().eq(decimals.iter().copied()));

        let unit = Decimal::new(random.random_range(1..4), random.random_range(-6..2));
        let Times::Unscaled(times) = times else {
            continue;
        };
        let (exponent, units) = times.in_one_unit(0..decimals.len()).unwrap();
        let Some(fast) = Timeline::of_rising(units, exponent, unit) else {
            continue;
        };

        let general = Alignment::new(&Instants::of(&decimals), unit, FLOAT_NOISE);
        assert!(general.is_one_to_one());
        let general = general.timeline;
        assert_eq!(format!("{:?}", fast.clock), format!("{:?}", general.clock));
        assert!(fast.times().eq(general.times()), "{decimals:?}");
        compared += 1;
    }

    assert!(compared > 500, "only {compared} clocks were compared");
}

#[test]
fn rounding_by_floats_agrees_with_division() {
    let mut random = Random::seed_from_u64(6);
    for places in -3..22 {
        let rounder = Rounder::new(places);
        let power = 10i128.pow(places.max(0) as u32);
        for _ in 0..500 {
            let whole = random.random_range(0..10i128.pow(14)) >> random.random_range(0..47);
            let number = whole * power + power / 2 + random.random_range(-2..3);
            let number = number.max(0);
            assert_eq!(i128::from(rounder.apply(number)), rounded(number, places));
        }
    }
}

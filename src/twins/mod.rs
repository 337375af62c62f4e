//! Seeded property tests of each fast path against its plain twin.
//!
//! `STLC_ROUNDS=100 cargo test twins` runs a hundred times as many cases.

#[cfg(test)]
mod campaign;
pub mod engines;
#[cfg(test)]
mod evidence;
#[cfg(test)]
mod exports;
#[cfg(test)]
mod lanes;
#[cfg(test)]
mod linear;
#[cfg(test)]
mod long;
#[cfg(test)]
mod models;
#[cfg(test)]
mod overlap;
mod random;
pub mod searches;
#[cfg(test)]
mod space;
#[cfg(test)]
mod sweep;
mod trace;

pub use random::Random;

/// One generator for each case. A failure prints its seed, from which the case can be made again.
#[cfg(test)]
fn cases(count: u64) -> impl Iterator<Item = Random> {
    let rounds = std::env::var("STLC_ROUNDS")
        .ok()
        .and_then(|rounds| rounds.parse().ok())
        .unwrap_or(1);
    (0..count * rounds).map(Random::new)
}

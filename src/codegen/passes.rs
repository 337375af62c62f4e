//! The optional passes. `STLC_WITHOUT=demand,thinning` turns some off, to measure what they are worth.

use std::sync::LazyLock;

#[derive(Clone, Copy, Debug)]
pub enum Pass {
    Demand,
    Hoisting,
    Horizon,
    Sliding,
    Solving,
    Sweeping,
    Thinning,
}

impl Pass {
    pub fn is_on(self) -> bool {
        use Pass::*;
        static WITHOUT: LazyLock<[bool; 7]> = LazyLock::new(|| {
            let names = std::env::var("STLC_WITHOUT").unwrap_or_default();
            [Demand, Hoisting, Horizon, Sliding, Solving, Sweeping, Thinning]
                .map(|pass| names.contains(&format!("{pass:?}").to_lowercase()))
        });
        !WITHOUT[self as usize]
    }
}

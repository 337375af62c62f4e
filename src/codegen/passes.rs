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
        static WITHOUT: LazyLock<String> =
            LazyLock::new(|| std::env::var("STLC_WITHOUT").unwrap_or_default());
        WITHOUT.is_empty() || !WITHOUT.contains(&format!("{self:?}").to_lowercase())
    }
}

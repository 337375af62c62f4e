//! The optional passes. In a build with the feature `ablation`, `STLC_WITHOUT=demand,thinning` turns
//! some off, to measure what they are worth.

#[derive(Clone, Copy, Debug)]
pub enum Pass {
    Demand,
    Doubling,
    Hoisting,
    Horizon,
    Sliding,
    Solving,
    Sweeping,
    Thinning,
}

impl Pass {
    #[cfg(not(feature = "ablation"))]
    pub fn is_on(self) -> bool {
        true
    }

    #[cfg(feature = "ablation")]
    pub fn is_on(self) -> bool {
        use std::sync::LazyLock;

        static WITHOUT: LazyLock<String> =
            LazyLock::new(|| std::env::var("STLC_WITHOUT").unwrap_or_default());
        WITHOUT.is_empty() || !WITHOUT.contains(&format!("{self:?}").to_lowercase())
    }
}

//! The memory that a monitor in this process writes its pieces into.

use std::ops::Range;

use memmap2::MmapMut;

/// It is never cleared, so pages that no piece reaches cost nothing.
#[derive(Default)]
pub struct Workspace {
    /// Only its capacity is used.
    heap: Vec<u128>,
    pages: Option<MmapMut>,
}

impl Workspace {
    /// On a trace of this many rows, faults on small pages can take as long as the kernels.
    const LONG: usize = 200_000;

    /// Drops what it had, and gives the addresses of at least so many new bytes.
    pub fn renew(&mut self, bytes: usize, rows: usize) -> Range<usize> {
        *self = Self::default();
        self.pages = (rows >= Self::LONG)
            .then(|| MmapMut::map_anon(bytes).ok())
            .flatten();
        let start = if let Some(pages) = &mut self.pages {
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
            pages.as_mut_ptr().expose_provenance()
        } else {
            self.heap.reserve_exact(bytes.div_ceil(16));
            self.heap.as_mut_ptr().expose_provenance()
        };
        start..start + bytes
    }
}

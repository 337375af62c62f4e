//! The signals that have been worked out, which every thread can use.
//!
//! A search asks about one place at a time, but neighbours try the same values of its parameters and
//! read the same places.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::operation::Signal;
use crate::base::memory::locked;
use crate::engine::monitor::Step;

/// What a signal takes beside its steps.
const SIGNAL_BYTES: usize = 96;

#[derive(Default)]
pub struct Memo {
    slots: Mutex<FxHashMap<Key, Arc<Mutex<Slot>>>>,
    bytes: AtomicUsize,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    pub field: usize,
    pub node: usize,
    /// The bits of the arguments that the node depends on.
    pub arguments: Vec<u64>,
}

/// What is known of one node. It is locked while more is worked out, so that is done only once.
#[derive(Default)]
pub struct Slot {
    /// By place.
    pub signals: FxHashMap<usize, Signal>,
    /// How many places have been read for it so far.
    pub places_read: usize,
}

impl Memo {
    pub fn slot(&self, key: Key) -> Arc<Mutex<Slot>> {
        locked(&self.slots).entry(key).or_default().clone()
    }

    pub fn keep(&self, slot: &mut Slot, places: &[usize], signals: Vec<Vec<Step>>) {
        let bytes = signals
            .iter()
            .map(|steps| SIGNAL_BYTES + steps.capacity() * size_of::<Step>());
        self.bytes.fetch_add(bytes.sum(), Relaxed);

        let signals = signals.into_iter().map(Arc::new);
        slot.signals.extend(places.iter().copied().zip(signals));
    }

    /// Forgets everything if it has grown too large.
    pub fn limit_to(&self, max_bytes: usize) {
        if self.bytes.load(Relaxed) > max_bytes {
            self.bytes.store(0, Relaxed);
            locked(&self.slots).clear();
        }
    }
}

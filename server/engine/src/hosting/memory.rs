//! Bounds the memory that all hosts' assets and long messages take together.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

const MAX_SHARED_BYTES: usize = 512 << 20;
/// A claim of this size is always granted, so that no one can keep a small game out.
const OWN_BYTES: usize = 1 << 20;
pub const OUT_OF_MEMORY: &str =
    "the server is at its limit of 512 MiB for all hosted games' assets; use smaller ones";

#[derive(Default)]
pub struct SharedMemory(Arc<AtomicUsize>);

/// Some of the shared memory. Dropping the claim gives it back.
pub struct MemoryClaim {
    total: Arc<AtomicUsize>,
    bytes: usize,
}

impl SharedMemory {
    pub fn claim(&self) -> MemoryClaim {
        MemoryClaim { total: self.0.clone(), bytes: 0 }
    }
}

impl MemoryClaim {
    /// Changes the size of the claim. Returns false, and changes nothing, if that much is not free.
    pub fn resize(&mut self, bytes: usize) -> bool {
        let is_sure = bytes <= OWN_BYTES.max(self.bytes);
        let resized = |total: usize| {
            Some(total - self.bytes + bytes).filter(|&it| is_sure || it <= MAX_SHARED_BYTES)
        };
        let fits = self.total.fetch_update(Relaxed, Relaxed, resized).is_ok();
        self.bytes = if fits { bytes } else { self.bytes };
        fits
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for MemoryClaim {
    fn drop(&mut self) {
        self.resize(0);
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_SHARED_BYTES, OWN_BYTES, SharedMemory};

    #[test]
    fn a_hog_keeps_out_only_large_claims_and_only_while_it_lasts() {
        let memory = SharedMemory::default();
        let (mut hog, mut other) = (memory.claim(), memory.claim());
        assert!(hog.resize(MAX_SHARED_BYTES));
        assert!(other.resize(OWN_BYTES));
        assert!(!other.resize(OWN_BYTES + 1));
        drop(hog);
        assert!(other.resize(MAX_SHARED_BYTES));
    }
}

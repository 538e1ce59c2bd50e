//! Keeps two edits of the store from overwriting each other.

use std::sync::{Arc, Mutex};

use labcade_storage::store::{Log, Store, StoreError};
use labcade_support::lock;

/// The lock for a change that is computed from what is stored. It covers every node of a cluster.
pub(crate) struct EditLock {
    local: Mutex<()>,
    store: Arc<Store>,
}

impl EditLock {
    pub fn new(store: &Arc<Store>) -> Self {
        Self { local: Mutex::default(), store: store.clone() }
    }

    /// Waits for the lock. Hold the guard from before the first read until after the commit.
    pub fn acquire(&self) -> Result<impl Sized, StoreError> {
        let local = lock(&self.local);
        Ok((self.store.log().map(Log::lock_edits).transpose()?, local))
    }
}

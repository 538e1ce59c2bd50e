//! Keeps two edits of the store from overwriting each other.

use std::sync::Mutex;

use crate::{cluster::AllRooms, store::StoreError, sync::lock};

/// The lock for a change that is computed from what is stored. It covers every node of a cluster.
pub(crate) struct EditLock {
    local: Mutex<()>,
    rooms: AllRooms,
}

impl EditLock {
    pub fn new(rooms: &AllRooms) -> Self {
        Self { local: Mutex::default(), rooms: rooms.clone() }
    }

    /// Waits for the lock. Hold the guard from before the first read until after the commit.
    pub fn acquire(&self) -> Result<impl Sized, StoreError> {
        let local = lock(&self.local);
        Ok((self.rooms.node().map(|node| node.take_turn()).transpose()?, local))
    }
}

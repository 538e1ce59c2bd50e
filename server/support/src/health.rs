//! Tracks which kinds of data are not being saved, and why.

use std::{
    collections::BTreeMap,
    fmt::Display,
    sync::{Arc, Mutex},
};

use crate::lock;

/// The latest failure to save each kind of data, such as "replays". Clones share the list.
#[derive(Clone, Default)]
pub struct StorageHealth(Arc<Mutex<BTreeMap<&'static str, String>>>);

impl StorageHealth {
    /// Records the outcome of an attempt to save data of this `kind`, and returns its value.
    /// Only a change is logged, so a full disk does not also flood the log.
    pub fn note<T>(&self, kind: &'static str, attempt: Result<T, impl Display>) -> Option<T> {
        match attempt {
            Ok(value) => {
                if lock(&self.0).remove(kind).is_some() {
                    tracing::info!("{kind} are being saved again");
                }
                Some(value)
            }
            Err(cause) => {
                let message = format!("{kind} are not being saved: {cause}");
                if lock(&self.0).insert(kind, message.clone()).as_ref() != Some(&message) {
                    tracing::error!("{message}; play goes on");
                }
                None
            }
        }
    }

    /// Records a fault that lasts until the server is started again. It is logged once.
    pub fn report(&self, kind: &'static str, message: &str) {
        lock(&self.0).entry(kind).or_insert_with(|| {
            tracing::error!("{message}");
            message.into()
        });
    }

    /// Returns true if the last attempt to save data of this kind failed.
    pub fn is_failing(&self, kind: &str) -> bool {
        lock(&self.0).contains_key(kind)
    }

    /// Returns a sentence for each kind of data that is not being saved.
    pub fn list(&self) -> Vec<String> {
        lock(&self.0).values().cloned().collect()
    }
}

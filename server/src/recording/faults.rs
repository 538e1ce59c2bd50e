//! What is not being saved, and why.

use std::{
    collections::BTreeMap,
    fmt::Display,
    sync::{Arc, Mutex},
};

use crate::sync::lock;

/// The present fault of each kind of thing that is kept.
#[derive(Clone, Default)]
pub struct Faults(Arc<Mutex<BTreeMap<&'static str, String>>>);

impl Faults {
    /// Notes how an attempt to save `what` went, logging only a change.
    pub fn note<T>(&self, what: &'static str, attempt: Result<T, impl Display>) -> Option<T> {
        match attempt {
            Ok(value) => {
                if lock(&self.0).remove(what).is_some() {
                    tracing::info!("{what} are being saved again");
                }
                Some(value)
            }
            Err(cause) => {
                let message = format!("{what} are not being saved: {cause}");
                if lock(&self.0).insert(what, message.clone()).as_ref() != Some(&message) {
                    tracing::error!("{message}; play goes on");
                }
                None
            }
        }
    }

    pub fn list(&self) -> Vec<String> {
        lock(&self.0).values().cloned().collect()
    }
}

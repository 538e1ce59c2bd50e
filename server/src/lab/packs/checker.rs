//! Runs checks one at a time from a bounded queue, off the threads that tick and serve.

use std::sync::Arc;

use axum::http::StatusCode;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use crate::lab::Problem;

/// Each upload takes a place for each MiB of it, so this bounds both their number and their
/// memory, and still lets a whole class save at once.
const PLACES: usize = 256;

pub struct Checker {
    places: Arc<Semaphore>,
    turn: Arc<Mutex<()>>,
}

/// A place in the queue.
pub struct Ticket {
    _places: OwnedSemaphorePermit,
    turn: Arc<Mutex<()>>,
}

impl Default for Checker {
    fn default() -> Self {
        Self { places: Arc::new(Semaphore::new(PLACES)), turn: Arc::default() }
    }
}

impl Checker {
    /// Joins the queue with an upload of this size, before it is received.
    pub fn queue(&self, bytes: usize) -> Result<Ticket, Problem> {
        let places = u32::try_from(1 + (bytes >> 20)).unwrap_or(u32::MAX);
        let places = self.places.clone().try_acquire_many_owned(places).map_err(|_| {
            let message = "the queue of checks is at its limit of 256; try again in a moment";
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, "server-full", message)
        })?;
        Ok(Ticket { _places: places, turn: self.turn.clone() })
    }
}

impl Ticket {
    /// Waits its turn and runs the job, which keeps the turn even if its sender goes away.
    pub async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let turn = self.turn.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _held = (self, turn);
            job()
        });
        done.await.map_err(|_| Problem::internal("the check failed; nothing was changed"))?
    }
}

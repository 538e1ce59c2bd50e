//! Runs checks one at a time from a bounded queue, off the threads that tick and serve.

use std::sync::Arc;

use labcade_match::Refusal;
use labcade_shared::message::ErrorCode;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use crate::LabError;

/// An upload takes one permit, and one more for each MiB. This bounds both the number of uploads
/// and their memory, and still lets a whole class save at once.
const PERMITS: usize = 256;

/// The queue in which uploads wait to be checked.
pub struct CheckQueue {
    permits: Arc<Semaphore>,
    running: Arc<Mutex<()>>,
}

/// A place in the [`CheckQueue`], which is given up when it is dropped.
pub struct QueuePlace {
    _permits: OwnedSemaphorePermit,
    running: Arc<Mutex<()>>,
}

impl Default for CheckQueue {
    fn default() -> Self {
        Self { permits: Arc::new(Semaphore::new(PERMITS)), running: Arc::default() }
    }
}

impl CheckQueue {
    /// Reserves a place for an upload of this size. Call it before the upload is received.
    ///
    /// # Errors
    /// The refusal's code is `server-full` if the queue has no room.
    pub fn reserve(&self, bytes: usize) -> Result<QueuePlace, Refusal> {
        let count = u32::try_from(1 + (bytes >> 20)).unwrap_or(u32::MAX);
        let permits = self.permits.clone().try_acquire_many_owned(count).map_err(|_| {
            let message = "the queue of checks is at its limit of 256; try again in a moment";
            Refusal::new(ErrorCode::ServerFull, message)
        })?;
        Ok(QueuePlace { _permits: permits, running: self.running.clone() })
    }
}

impl QueuePlace {
    /// Waits for the earlier jobs, and then runs this one on a thread that may block. The next job
    /// waits for this one to end, even if this future is dropped.
    pub async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce() -> Result<T, LabError> + Send + 'static,
    ) -> Result<T, LabError> {
        let running = self.running.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _held = (self, running);
            job()
        });
        done.await.map_err(|_| LabError::internal("the check failed; nothing was changed"))?
    }
}

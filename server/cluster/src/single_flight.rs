//! Shares one run of some work among all who ask for it at about the same time. Each caller gets
//! the outcome of a run that began after they asked, so it is fresh.

use tokio::sync::{mpsc, oneshot};

/// The callers' end.
pub struct SingleFlight<T>(mpsc::UnboundedSender<oneshot::Sender<T>>);

/// The end that belongs to the task that does the work.
pub struct Requests<T>(mpsc::UnboundedReceiver<oneshot::Sender<T>>);

/// The callers who wait for one run.
pub struct Waiters<T>(Vec<oneshot::Sender<T>>);

pub fn channel<T>() -> (SingleFlight<T>, Requests<T>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    (SingleFlight(sender), Requests(receiver))
}

impl<T> SingleFlight<T> {
    /// Asks for a run. The caller need not await its outcome.
    pub fn request(&self) -> oneshot::Receiver<T> {
        let (reply, outcome) = oneshot::channel();
        let _ = self.0.send(reply);
        outcome
    }
}

impl<T> Requests<T> {
    /// Waits until someone asks, and returns all who have.
    pub async fn next(&mut self) -> Waiters<T> {
        let mut replies = Vec::new();
        if self.0.recv_many(&mut replies, usize::MAX).await == 0 {
            std::future::pending::<()>().await;
        }
        Waiters(replies)
    }
}

impl<T: Clone> Waiters<T> {
    pub fn answer(self, outcome: &T) {
        for reply in self.0 {
            let _ = reply.send(outcome.clone());
        }
    }
}

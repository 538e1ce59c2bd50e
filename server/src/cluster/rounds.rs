//! Work that many ask for at once. Each gets the outcome of a round that began after they asked, so
//! it is fresh, and a crowd costs no more than one.

use tokio::sync::{mpsc, oneshot};

pub struct Rounds<T>(mpsc::UnboundedSender<oneshot::Sender<T>>);

/// The worker's end.
pub struct Askers<T>(mpsc::UnboundedReceiver<oneshot::Sender<T>>);

/// Those who wait for one round.
pub struct Round<T>(Vec<oneshot::Sender<T>>);

pub fn channel<T>() -> (Rounds<T>, Askers<T>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    (Rounds(sender), Askers(receiver))
}

impl<T> Rounds<T> {
    /// Asks for a round, whose outcome need not be awaited.
    pub fn ask(&self) -> oneshot::Receiver<T> {
        let (reply, outcome) = oneshot::channel();
        let _ = self.0.send(reply);
        outcome
    }
}

impl<T> Askers<T> {
    /// Waits until someone asks.
    pub async fn next_round(&mut self) -> Round<T> {
        let mut replies = Vec::new();
        if self.0.recv_many(&mut replies, usize::MAX).await == 0 {
            std::future::pending::<()>().await;
        }
        Round(replies)
    }
}

impl<T: Clone> Round<T> {
    pub fn answer(self, outcome: &T) {
        self.0.into_iter().for_each(|reply| drop(reply.send(outcome.clone())));
    }
}

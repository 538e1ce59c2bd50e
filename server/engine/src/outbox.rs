//! Hands results and saves to the authority, and tries again until it has stored them.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use labcade_game_api::play::Save;
use labcade_match::{FinishedMatch, SaveKey};
use labcade_support::{StorageHealth, lock, timeout};
use tokio::{
    runtime::Handle,
    sync::{Semaphore, watch},
    task::spawn_blocking,
    time::sleep,
};

use crate::{Authority, EngineHandle, handle::Message};

/// A contest can end hundreds of matches at once, and results that are stored together share a flush.
const RESULTS_AT_ONCE: usize = 12;
const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// The results and saves that are on their way to the store. Clones share them.
#[derive(Clone)]
pub struct Outbox(Arc<Shared>);

struct Shared {
    authority: Arc<dyn Authority>,
    engine: EngineHandle,
    health: StorageHealth,
    runtime: Handle,
    result_permits: Semaphore,
    /// One task stores these, oldest first, so a later save always wins.
    unsaved: Mutex<Vec<(SaveKey, Save)>>,
    /// Each task that is still at work holds a receiver of this channel.
    working: watch::Sender<()>,
}

impl Outbox {
    /// Makes an empty outbox, whose tasks run on `runtime`.
    pub fn new(
        authority: Arc<dyn Authority>,
        engine: EngineHandle,
        health: StorageHealth,
        runtime: Handle,
    ) -> Self {
        Self(Arc::new(Shared {
            authority,
            engine,
            health,
            runtime,
            result_permits: Semaphore::new(RESULTS_AT_ONCE),
            unsaved: Mutex::default(),
            working: watch::Sender::default(),
        }))
    }

    /// Stores a result, and then has the engine send the `result` message.
    pub fn store_result(&self, finished: FinishedMatch) {
        let (shared, working) = (self.0.clone(), self.0.working.subscribe());
        self.0.runtime.spawn(async move {
            let _permit = shared.result_permits.acquire().await;
            let (result, finished) = (finished.message(), Arc::new(finished));
            retry(&shared, "results", move |shared| shared.authority.record(&finished)).await;
            shared.engine.send(Message::ResultStored(result));
            drop(working);
        });
    }

    /// Waits until everything is stored.
    pub async fn finish(&self) {
        self.0.working.closed().await;
    }

    pub(crate) fn store_save(&self, key: SaveKey, save: Save) {
        let mut unsaved = lock(&self.0.unsaved);
        let is_idle = unsaved.is_empty();
        // The first in the queue may already be on its way to the store, so it is never replaced.
        let replaced = unsaved.iter().rposition(|(its, old)| *its == key && old.name == save.name);
        if let Some(index @ 1..) = replaced {
            unsaved.remove(index);
        }
        unsaved.push((key, save));
        if is_idle {
            self.0.runtime.spawn(store_saves(self.0.clone(), self.0.working.subscribe()));
        }
    }

    pub(crate) fn has_stored_all_saves(&self) -> bool {
        lock(&self.0.unsaved).is_empty()
    }

    /// Returns a player's saves, including those that are not stored yet. This call blocks.
    pub(crate) fn saves(&self, key: &SaveKey) -> Vec<Save> {
        let unsaved = lock(&self.0.unsaved).clone();
        let mut saves = self.0.authority.saves(key);
        for (_, save) in unsaved.into_iter().filter(|(its, _)| its == key) {
            saves.retain(|old| old.name != save.name);
            saves.push(save);
        }
        saves
    }
}

async fn store_saves(shared: Arc<Shared>, _working: watch::Receiver<()>) {
    loop {
        retry(&shared, "saves", |shared| {
            let first = lock(&shared.unsaved).first().cloned();
            first.map_or(Ok(()), |(key, save)| shared.authority.keep_save(&key, &save))
        })
        .await;
        let mut unsaved = lock(&shared.unsaved);
        unsaved.remove(0);
        if unsaved.is_empty() {
            return;
        }
    }
}

/// Repeats `attempt` until it succeeds. Meanwhile the dashboard shows why it fails.
async fn retry(
    shared: &Arc<Shared>,
    kind: &'static str,
    attempt: impl Fn(&Shared) -> Result<(), String> + Clone + Send + 'static,
) {
    loop {
        let (owned, attempt) = (shared.clone(), attempt.clone());
        let outcome = spawn_blocking(move || attempt(&owned)).await;
        let outcome = outcome.unwrap_or_else(|error| Err(error.to_string()));
        if shared.health.note(kind, outcome).is_some() {
            return;
        }
        sleep(timeout(RETRY_PAUSE)).await;
    }
}

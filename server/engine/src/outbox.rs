//! Hands results and saves to the authority, and tries again until it has stored them.

use std::{
    collections::HashMap,
    pin::pin,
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
/// A class that saves at once shares a flush or two.
const SAVES_AT_ONCE: usize = 64;
const RETRY_PAUSE: Duration = Duration::from_secs(2);
/// After this long, a result is put in the log, and its players are told that it waits.
const DELAY_TO_REPORT: Duration = Duration::from_secs(3);

/// The results and saves that are on their way to the store. Clones share them.
#[derive(Clone)]
pub struct Outbox(Arc<Shared>);

struct Shared {
    authority: Arc<dyn Authority>,
    engine: EngineHandle,
    health: StorageHealth,
    runtime: Handle,
    result_permits: Semaphore,
    /// The results that are not stored yet, by the ids of their matches.
    unstored: Mutex<HashMap<String, Arc<FinishedMatch>>>,
    save_permits: Semaphore,
    /// Each player's saves. One task for each player stores them, oldest first, so a later save
    /// always wins, and no one waits for anyone else's.
    unsaved: Mutex<HashMap<String, Vec<(SaveKey, Save)>>>,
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
            unstored: Mutex::default(),
            save_permits: Semaphore::new(SAVES_AT_ONCE),
            unsaved: Mutex::default(),
            working: watch::Sender::default(),
        }))
    }

    /// Stores a result, and then has the engine send the `result` message.
    pub fn store_result(&self, finished: FinishedMatch) {
        let (shared, working) = (self.0.clone(), self.0.working.subscribe());
        let (id, finished) = (finished.facts.id.clone(), Arc::new(finished));
        lock(&shared.unstored).insert(id.clone(), finished.clone());
        self.0.runtime.spawn(async move {
            let mut storing = pin!(async {
                let (_permit, finished) = (shared.result_permits.acquire().await, finished.clone());
                retry(&shared, "results", move |shared| shared.authority.record(&finished)).await;
            });
            if tokio::time::timeout(DELAY_TO_REPORT, &mut storing).await.is_err() {
                tracing::warn!("this result is not stored yet: {finished}");
                shared.engine.send(Message::ResultDelayed(id.clone()));
                storing.await;
            }
            lock(&shared.unstored).remove(&id);
            shared.engine.send(Message::ResultStored(finished.message()));
            drop(working);
        });
    }

    /// Lists the results that are not stored yet, oldest first.
    pub fn unstored_results(&self) -> Vec<Arc<FinishedMatch>> {
        let mut results: Vec<_> = lock(&self.0.unstored).values().cloned().collect();
        results.sort_by_key(|finished| finished.finished_at);
        results
    }

    /// Waits until everything is stored.
    pub async fn finish(&self) {
        self.0.working.closed().await;
    }

    pub(crate) fn store_save(&self, key: SaveKey, save: Save) {
        let (mut unsaved, player) = (lock(&self.0.unsaved), key.player_id.clone());
        let unsaved = unsaved.entry(player.clone()).or_default();
        let is_idle = unsaved.is_empty();
        // The first in the queue may already be on its way to the store, so it is never replaced.
        let replaced = unsaved.iter().rposition(|(its, old)| *its == key && old.name == save.name);
        if let Some(index @ 1..) = replaced {
            unsaved.remove(index);
        }
        unsaved.push((key, save));
        if is_idle {
            self.0.runtime.spawn(store_saves(self.0.clone(), player, self.0.working.subscribe()));
        }
    }

    /// Returns true unless a save is still on its way to the store.
    pub fn has_stored_all_saves(&self) -> bool {
        lock(&self.0.unsaved).is_empty()
    }

    pub(crate) fn has_stored_saves_of(&self, player_id: &str) -> bool {
        !lock(&self.0.unsaved).contains_key(player_id)
    }

    /// Returns a player's saves, including those that are not stored yet. This call blocks.
    pub(crate) fn saves(&self, key: &SaveKey) -> Vec<Save> {
        let unsaved = lock(&self.0.unsaved).get(&key.player_id).cloned().unwrap_or_default();
        let mut saves = self.0.authority.saves(key);
        for (_, save) in unsaved.into_iter().filter(|(its, _)| its == key) {
            saves.retain(|old| old.name != save.name);
            saves.push(save);
        }
        saves
    }
}

async fn store_saves(shared: Arc<Shared>, player: String, _working: watch::Receiver<()>) {
    loop {
        let (permit, id) = (shared.save_permits.acquire().await, player.clone());
        retry(&shared, "saves", move |shared| {
            let first = lock(&shared.unsaved).get(&id).and_then(|queue| queue.first().cloned());
            first.map_or(Ok(()), |(key, save)| shared.authority.keep_save(&key, &save))
        })
        .await;
        drop(permit);
        let mut unsaved = lock(&shared.unsaved);
        match unsaved.get_mut(&player).filter(|queue| queue.len() > 1) {
            Some(queue) => drop(queue.remove(0)),
            None => return drop(unsaved.remove(&player)),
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

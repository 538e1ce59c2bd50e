//! Hands results and saves to the authority, again and again until it has stored them.

use std::{
    fs::File,
    sync::{Arc, Mutex},
    time::Duration,
};

use labcade_games::play::Save;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, watch},
    task::spawn_blocking,
    time::sleep,
};

use super::{Faults, Replays};
use crate::{
    authority::{Authority, FinishedMatch, Shelf},
    engine::Rooms,
    sync::lock,
};

/// A heat ends hundreds of matches at once. Those stored together share the disk's flushes.
const RESULTS_AT_ONCE: usize = 12;
const RETRY_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Clerk(Arc<Shared>);

struct Shared {
    authority: Arc<dyn Authority>,
    replays: Replays,
    rooms: Rooms,
    faults: Faults,
    runtime: Handle,
    turns: Semaphore,
    /// Oldest first. One task at a time stores them, so a later save always wins.
    unsaved: Mutex<Vec<(Shelf, Save)>>,
    /// Each task that is still at work holds a receiver.
    working: watch::Sender<()>,
}

impl Clerk {
    pub fn new(
        authority: Arc<dyn Authority>,
        replays: Replays,
        rooms: Rooms,
        runtime: Handle,
    ) -> Self {
        Self(Arc::new(Shared {
            authority,
            faults: replays.faults().clone(),
            replays,
            rooms,
            runtime,
            turns: Semaphore::new(RESULTS_AT_ONCE),
            unsaved: Mutex::default(),
            working: watch::Sender::default(),
        }))
    }

    /// Stores a result, and then tells its room.
    pub fn record(&self, finished: FinishedMatch) {
        let (shared, working) = (self.0.clone(), self.0.working.subscribe());
        let finished = Arc::new(finished);
        self.0.runtime.spawn(async move {
            let _turn = shared.turns.acquire().await;
            let stored = finished.clone();
            persist(&shared, "results", move |shared| {
                // The result links to the replay, so that is on the disk first.
                let _ = File::open(shared.replays.path(&stored.facts.id)).map(|it| it.sync_data());
                shared.authority.record(&stored)
            })
            .await;
            shared.rooms.result_stored(finished.message());
            drop(working);
        });
    }

    pub fn keep_save(&self, shelf: Shelf, save: Save) {
        let mut unsaved = lock(&self.0.unsaved);
        let is_idle = unsaved.is_empty();
        // The first may be on its way to the store already.
        let replaced = unsaved.iter().rposition(|(on, old)| *on == shelf && old.name == save.name);
        if let Some(index @ 1..) = replaced {
            unsaved.remove(index);
        }
        unsaved.push((shelf, save));
        if is_idle {
            self.0.runtime.spawn(store_saves(self.0.clone(), self.0.working.subscribe()));
        }
    }

    pub fn has_stored_saves(&self) -> bool {
        lock(&self.0.unsaved).is_empty()
    }

    /// A player's saves, those not yet stored included. It blocks.
    pub fn saves(&self, shelf: &Shelf) -> Vec<Save> {
        let unsaved = lock(&self.0.unsaved).clone();
        let mut saves = self.0.authority.saves(shelf);
        for (_, save) in unsaved.into_iter().filter(|(on, _)| on == shelf) {
            saves.retain(|old| old.name != save.name);
            saves.push(save);
        }
        saves
    }

    /// Waits until all is stored.
    pub async fn finish(&self) {
        self.0.working.closed().await;
    }
}

async fn store_saves(shared: Arc<Shared>, _working: watch::Receiver<()>) {
    loop {
        persist(&shared, "saves", |shared| {
            let first = lock(&shared.unsaved).first().cloned();
            first.map_or(Ok(()), |(shelf, save)| shared.authority.keep_save(&shelf, &save))
        })
        .await;
        let mut unsaved = lock(&shared.unsaved);
        unsaved.remove(0);
        if unsaved.is_empty() {
            return;
        }
    }
}

async fn persist(
    shared: &Arc<Shared>,
    what: &'static str,
    attempt: impl Fn(&Shared) -> Result<(), String> + Clone + Send + 'static,
) {
    loop {
        let (owned, attempt) = (shared.clone(), attempt.clone());
        let outcome = spawn_blocking(move || attempt(&owned)).await;
        let outcome = outcome.unwrap_or_else(|error| Err(error.to_string()));
        if shared.faults.note(what, outcome).is_some() {
            return;
        }
        sleep(RETRY_PAUSE).await;
    }
}

//! The answers that a page can subscribe to, and how to tell cheaply that one may have changed.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::Duration,
};

use labcade_lab::{Lab, lists::OpenRooms};
use tokio::{sync::Mutex, task::spawn_blocking, time::Instant};

const ROOMS_MAX_AGE: Duration = Duration::from_millis(250);
const LEVELS_MAX_AGE: Duration = Duration::from_secs(2);

/// What an answer is made from, besides the store's snapshot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Lab,
    Games,
    Rooms,
    Replays,
    Results,
    Contests,
    Coursework,
    /// The overview shows clocks and load, so it always differs.
    Overview,
}

/// If two stamps of a topic are equal, its answers have not changed between them.
pub type Stamp = [u64; 3];

/// What all subscribers share, so that it is read once however many they are.
#[derive(Default)]
pub struct Sources {
    rooms: Recent<Arc<OpenRooms>>,
    levels: Recent<String>,
    hasher: RandomState,
}

/// A value that is read again once it is too old, with when it was read and how often it changed.
struct Recent<T>(Mutex<Option<(T, Instant, u64)>>);

impl Topic {
    /// Returns the topic of a path such as `api/rooms`, if it can be subscribed to.
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.split('/').collect::<Vec<_>>()[..] {
            ["api", "lab"] => Self::Lab,
            ["api", "games" | "student-games"] | ["api", "admin", "offers" | "packs"] => {
                Self::Games
            }
            ["api", "rooms"] => Self::Rooms,
            ["api", "replays"] => Self::Replays,
            ["api", "leaderboard"] | ["api", "admin", "results"] => Self::Results,
            ["api", "contests"] | ["api", "contests", _] => Self::Contests,
            ["api", "admin", "contests"] => Self::Contests,
            ["api", "coursework"] | ["api", "admin", "staff" | "ledger"] => Self::Coursework,
            ["api", "admin", "contests", _]
            | ["api", "admin", "contests", _, "marks" | "forfeits"] => Self::Coursework,
            ["api", "admin", "contests", _, "players", _] => Self::Coursework,
            ["api", "admin", "overview"] => Self::Overview,
            _ => return None,
        })
    }

    /// Returns the least time between two answers to one subscriber. It grows with their number,
    /// which bounds the work for them all, up to a delay that a large class can still live with.
    pub fn pace(self, subscribers: u32) -> Duration {
        let (each, least) = match self {
            Self::Lab | Self::Rooms | Self::Contests | Self::Coursework => (10, 250),
            Self::Games | Self::Replays | Self::Results => (30, 500),
            Self::Overview => (0, 1_000),
        };
        Duration::from_millis(u64::from(subscribers.min(200) * each).max(least))
    }
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone + PartialEq> Recent<T> {
    async fn get(&self, max_age: Duration, read: impl Future<Output = T>) -> (T, u64) {
        let mut last = self.0.lock().await;
        if let Some((value, _, changes)) = last.as_ref().filter(|(_, at, _)| at.elapsed() < max_age)
        {
            return (value.clone(), *changes);
        }
        let (at, value) = (Instant::now(), read.await);
        let changes =
            last.as_ref().map_or(0, |(old, _, changes)| changes + u64::from(*old != value));
        *last = Some((value.clone(), at, changes));
        (value, changes)
    }
}

impl Sources {
    /// Returns the open rooms, with a count of their changes. A `fresh` list is read after the call.
    pub async fn rooms(&self, lab: &Lab, fresh: bool) -> (Arc<OpenRooms>, u64) {
        let max_age = if fresh { Duration::ZERO } else { ROOMS_MAX_AGE };
        self.rooms
            .get(max_age, async { Arc::new(OpenRooms::new(lab.rooms.listings().await)) })
            .await
    }

    pub async fn stamp(&self, topic: Topic, lab: &Arc<Lab>) -> Stamp {
        let store = lab.generations();
        let (first, second) = match topic {
            Topic::Lab => (self.hasher.hash_one(lab.rooms.announcement()), 0),
            Topic::Games => (self.level_changes(lab).await, 0),
            Topic::Rooms => (self.rooms(lab, false).await.1, 0),
            Topic::Replays | Topic::Results => (lab.replays.generation(), store.results),
            Topic::Contests => (lab.contests.revision(), store.attempts),
            Topic::Coursework => (lab.contests.revision(), store.attempts + store.coursework),
            Topic::Overview => (rand::random(), 0),
        };
        [store.snapshot, first, second]
    }

    /// Nothing tells the server of an edit under `--levels`, so it looks.
    async fn level_changes(&self, lab: &Arc<Lab>) -> u64 {
        let catalog = lab.catalog.clone();
        let list = move || serde_json::to_string(&catalog.listings()).unwrap_or_default();
        self.levels
            .get(LEVELS_MAX_AGE, async { spawn_blocking(list).await.unwrap_or_default() })
            .await
            .1
    }
}

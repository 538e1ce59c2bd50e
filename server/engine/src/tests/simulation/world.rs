//! Moves an engine, its users and the network between them forward in time together.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    time::{Duration, Instant},
};

use labcade_shared::{Name, Tick, scene::Scene};
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::Value;

use super::user::User;
use crate::{
    Engine, Protocol, clock,
    tests::{
        fixture::Fixture,
        network::{Link, spend},
    },
};

/// How often users read their sockets.
const USER_STEP: Duration = Duration::from_millis(20);
const WAKE_COST: Duration = Duration::from_micros(20);

/// Users who want to be in one room.
pub struct Group {
    pub join: Value,
    pub room: Option<String>,
}

/// What a run went through.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub connections: u32,
    pub resumes: u32,
    pub results: u32,
    pub compared_scenes: u64,
    /// Ticks that readers spent too far behind to be sent scenes.
    pub binary_ticks_behind: u32,
    pub json_ticks_behind: u32,
    pub worst_lateness: Duration,
}

/// What all users share.
pub struct Shared {
    pub rng: StdRng,
    pub groups: Vec<Group>,
    pub stats: Stats,
    /// A digest of each tick of each match, as its room had it.
    history: HashMap<(Name, Tick), u64>,
}

impl Shared {
    /// A lockstep room can play several ticks in one wake, so a few are not known.
    pub fn compare(&mut self, scene: &Scene) {
        if let Some(&known) = self.history.get(&(scene.match_id.clone(), scene.tick)) {
            assert!(digest(scene) == known, "tick {} was decoded wrongly", scene.tick);
            self.stats.compared_scenes += 1;
        }
    }
}

/// Hashes the parts of a scene that stay the same while its tick stands still.
fn digest(scene: &Scene) -> u64 {
    let mut hasher = DefaultHasher::new();
    scene.grid.tiles().hash(&mut hasher);
    scene.entities.iter().for_each(|it| (it.id, it.x.at, it.y.at).hash(&mut hasher));
    hasher.finish()
}

pub struct World {
    pub fixture: Fixture,
    pub users: Vec<User>,
    pub shared: Shared,
    /// The links that the server still holds.
    pub links: Vec<Link>,
    users_step_at: Instant,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let fixture = Fixture::new();
        let (groups, stats, history) = Default::default();
        let shared = Shared { rng: StdRng::seed_from_u64(seed), groups, stats, history };
        Self { fixture, users: Vec::new(), shared, links: Vec::new(), users_step_at: clock::now() }
    }

    pub fn engine(&self) -> &Engine {
        &self.fixture.tick_loop.engine
    }

    /// Makes a connection with a random delay and buffer size.
    pub fn connect(&mut self, protocol: Protocol) -> Link {
        let rng = &mut self.shared.rng;
        let delay = Duration::from_millis(rng.random_range(1..150));
        let capacity = rng.random_range(protocol.buffer_bytes() / 8..=protocol.buffer_bytes());
        let link = self.fixture.connect(protocol, delay, capacity);
        self.shared.stats.connections += 1;
        self.links.push(link.clone());
        link
    }

    pub fn pass(&mut self, time: Duration) {
        let end = clock::now() + time;
        while clock::now() < end {
            if clock::now() >= self.users_step_at {
                self.users_step_at += USER_STEP;
                self.step_users();
            }
            self.wake_engine();
            let until_users = self.users_step_at.saturating_duration_since(clock::now());
            spend(self.fixture.tick_loop.longest_wait().min(until_users));
        }
    }

    fn step_users(&mut self) {
        self.links.retain(|link| link.connection().is_some());
        for index in 0..self.users.len() {
            if self.users[index].wants_to_connect() {
                let link = self.connect(self.users[index].protocol);
                self.users[index].connect(link, &self.shared);
            }
            self.users[index].step(&mut self.shared);
        }
    }

    fn wake_engine(&mut self) {
        spend(WAKE_COST);
        let (now, mut may_ask) = (clock::now(), true);
        self.links.iter().for_each(|link| link.deliver(now, &mut may_ask));
        let (tick, due) = (self.engine().now, self.fixture.tick_loop.scheduler.due());
        let pause = self.fixture.tick_loop.work();
        if self.engine().now > tick {
            self.note_tick(clock::now() - due);
        }
        self.fixture.wait_for_other_threads();
        for (_, running) in self.fixture.tick_loop.engine.rooms.local() {
            let scene = running.state.scene();
            let moment = (scene.match_id.clone(), scene.tick);
            self.shared.history.entry(moment).or_insert_with(|| digest(scene));
        }
        spend(pause);
    }

    fn note_tick(&mut self, ended_after: Duration) {
        assert_eq!(
            self.engine().tick_counters.late,
            0,
            "a tick ended {ended_after:?} after it was due"
        );
        let stats = &mut self.shared.stats;
        stats.worst_lateness = stats.worst_lateness.max(ended_after);
        for connection in
            self.fixture.tick_loop.engine.connections.open().filter(|it| it.socket.is_behind())
        {
            match connection.protocol() {
                Protocol::Binary => stats.binary_ticks_behind += 1,
                Protocol::Json => stats.json_ticks_behind += 1,
            }
        }
    }
}

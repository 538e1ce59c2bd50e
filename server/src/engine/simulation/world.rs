//! An engine, its users and the network between them, moved on together.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    net::{Ipv4Addr, SocketAddr},
    time::{Duration, Instant},
};

use labcade_shared::{Name, Tick, scene::Scene};
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::Value;

use super::{
    network::{Cable, ServerEnd, spend},
    user::User,
};
use crate::engine::{Engine, Pace, Protocol, clock};

/// How often users read their sockets.
const USER_STEP: Duration = Duration::from_millis(20);
const WAKE_COST: Duration = Duration::from_micros(20);
/// In real time, for the threads that decide joins and store results.
const DESK_PATIENCE: Duration = Duration::from_secs(60);

/// Users who want to be in one room.
pub struct Party {
    pub join: Value,
    pub room: Option<String>,
}

/// What a run went through.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tally {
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
pub struct Commons {
    pub dice: StdRng,
    pub parties: Vec<Party>,
    pub tally: Tally,
    /// A digest of each tick of each match, as its room had it.
    history: HashMap<(Name, Tick), u64>,
}

impl Commons {
    /// A lockstep room can play several ticks in one wake, so a few are not known.
    pub fn compare(&mut self, scene: &Scene) {
        if let Some(&known) = self.history.get(&(scene.match_id.clone(), scene.tick)) {
            assert!(digest(scene) == known, "tick {} was decoded wrongly", scene.tick);
            self.tally.compared_scenes += 1;
        }
    }
}

/// Of what stays the same while a tick stands still.
fn digest(scene: &Scene) -> u64 {
    let mut hasher = DefaultHasher::new();
    scene.grid.tiles().hash(&mut hasher);
    scene.entities.iter().for_each(|it| (it.id, it.x.at, it.y.at).hash(&mut hasher));
    hasher.finish()
}

pub struct World<'a> {
    pub engine: &'a mut Engine,
    pub users: Vec<User>,
    pub commons: Commons,
    /// Those that the server holds.
    pub cables: Vec<Cable>,
    users_step_at: Instant,
}

impl<'a> World<'a> {
    pub fn new(engine: &'a mut Engine, seed: u64) -> Self {
        (engine.pace, engine.now, engine.has_commands) = (Pace::new(clock::now()), 0, false);
        (engine.strain, engine.naps) = (crate::engine::Strain::new(), Default::default());
        let (parties, tally, history) = Default::default();
        let commons = Commons { dice: StdRng::seed_from_u64(seed), parties, tally, history };
        Self { engine, users: Vec::new(), commons, cables: Vec::new(), users_step_at: clock::now() }
    }

    /// A new connection, with its handshake done.
    pub fn plug(&mut self, protocol: Protocol) -> Cable {
        let dice = &mut self.commons.dice;
        let delay = Duration::from_millis(dice.random_range(1..150));
        let capacity = dice.random_range(protocol.buffer_bytes() / 8..=protocol.buffer_bytes());
        let cable = Cable::new(delay, capacity);
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        self.engine.connect(
            Box::new(ServerEnd(cable.clone())),
            address,
            Vec::new(),
            Some(protocol),
        );
        self.commons.tally.connections += 1;
        self.cables.push(cable.clone());
        cable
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
            spend(self.engine.longest_wait().min(until_users));
        }
    }

    fn step_users(&mut self) {
        self.cables.retain(|cable| cable.slot().is_some());
        for index in 0..self.users.len() {
            if self.users[index].wants_to_dial() {
                let cable = self.plug(self.users[index].protocol);
                self.users[index].dial(cable, &self.commons);
            }
            self.users[index].step(&mut self.commons);
        }
    }

    fn wake_engine(&mut self) {
        spend(WAKE_COST);
        let (now, mut may_ask) = (clock::now(), true);
        let events = Vec::from_iter(self.cables.iter().filter_map(|it| it.poll(now, &mut may_ask)));
        let (tick, due) = (self.engine.now, self.engine.pace.due());
        let nap = self.engine.wake(events.into_iter());
        if self.engine.now > tick {
            self.note_tick(clock::now() - due);
        }
        self.await_other_threads();
        for (_, table) in &self.engine.tables {
            let scene = table.live.room.scene();
            let moment = (scene.match_id.clone(), scene.tick);
            self.commons.history.entry(moment).or_insert_with(|| digest(scene));
        }
        spend(nap);
    }

    fn note_tick(&mut self, ended_after: Duration) {
        assert_eq!(self.engine.pace.late_ticks, 0, "a tick ended {ended_after:?} after it was due");
        let tally = &mut self.commons.tally;
        tally.worst_lateness = tally.worst_lateness.max(ended_after);
        for (_, connection) in self.engine.connections.iter().filter(|(_, it)| it.link.behind) {
            match connection.link.protocol {
                Protocol::Binary => tally.binary_ticks_behind += 1,
                Protocol::Json => tally.json_ticks_behind += 1,
            }
        }
    }

    /// Their work takes no simulated time, so that a seed always gives the same run.
    fn await_other_threads(&mut self) {
        let engine = &mut *self.engine;
        while engine.connections.iter().any(|(_, connection)| connection.asking)
            || engine.tables.iter().any(|(_, table)| table.restarting)
            || !engine.awaiting_result.is_empty()
        {
            engine.services.journal.flush();
            engine.inlet.commands.recv_timeout(DESK_PATIENCE).unwrap()(engine);
        }
    }
}

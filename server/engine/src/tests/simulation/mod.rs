//! Runs many users against the engine on a bad network. `LABCADE_SEEDS` is how many seeds to try,
//! and `LABCADE_SEED` the first.

mod user;
mod world;

use std::{
    collections::BTreeSet,
    io::Write,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    time::Duration,
};

use rand::{Rng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::network::ClientEnd;
use crate::{Protocol, Room, clock, connection::Role};
use Fault::{Delay, HalfOpen, Leave, Partition, Reset, Stall};
use user::{User, UserKind};
use world::{Group, Stats, World};

const SECOND: Duration = Duration::from_secs(1);
/// This is longer than the 30 s after which the server gives up on a silent socket.
const LONGEST_FAULT: Duration = Duration::from_secs(35);
/// With small buffers and a second's delay, a JSON reader is many seconds behind a busy room. And a
/// room whose match has ended can close just then, which sends its users to another.
const TIME_TO_SETTLE: Duration = Duration::from_secs(15);
const SEAT_HOLD: Duration =
    Duration::from_secs(labcade_match::SEAT_HOLD / labcade_match::seconds(1));
const FOR_EVER: Duration = Duration::from_secs(1_000_000);

#[derive(Clone, Copy)]
enum Fault {
    Delay,
    Partition,
    Stall,
    Reset,
    Leave,
    /// The server never hears that the client has gone.
    HalfOpen,
}

const FAULTS: [Fault; 6] = [Delay, Partition, Stall, Reset, Leave, HalfOpen];

/// Lists each group's join, and how many seats it fills.
fn joins() -> [(Value, usize); 6] {
    [
        (json!({"game": "arena", "options": {"duration": "40"}}), 2),
        (json!({"game": "demolition", "seats": 2, "options": {"mode": "versus"}}), 2),
        (
            json!({"game": "demolition", "seats": 2, "options": {"mode": "coop", "clock": "lockstep"}}),
            2,
        ),
        (json!({"game": "frogger"}), 1),
        (json!({"game": "runner"}), 1),
        (json!({"game": "arena", "options": {"bot1": "hard"}}), 1),
    ]
}

/// Runs a scenario, and names its seed if it fails.
fn simulate(seed: u64, scenario: impl FnOnce(&mut World)) -> Stats {
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut world = World::new(seed);
        scenario(&mut world);
        world.shared.stats
    }));
    outcome.unwrap_or_else(|panic| {
        eprintln!("LABCADE_SEED={seed} repeats this");
        resume_unwind(panic)
    })
}

impl World {
    fn add_users(&mut self) {
        let rng = &mut self.shared.rng;
        for (group, (mut join, seats)) in joins().into_iter().enumerate() {
            join["seed"] = json!(rng.random::<u32>());
            self.shared.groups.push(Group { join, room: None });
            let players = [UserKind::Opener, UserKind::Guest].into_iter().take(seats);
            for kind in players.chain([UserKind::Spectator; 3]) {
                let protocol = if rng.random_bool(0.2) { Protocol::Json } else { Protocol::Binary };
                let silence_timeout = if rng.random_bool(0.5) { 4 * SECOND } else { FOR_EVER };
                self.users.push(User::new(group, kind, protocol, silence_timeout));
            }
        }
        self.pass(3 * SECOND);
    }

    /// Injects faults for this long, all of which are over [`LONGEST_FAULT`] later.
    fn inject_random_faults(&mut self, length: Duration) {
        let end = clock::now() + length;
        while clock::now() < end {
            let rng = &mut self.shared.rng;
            let pause = rng.random_range(Duration::ZERO..SECOND);
            let (user, fault) =
                (rng.random_range(0..self.users.len()), *FAULTS.choose(rng).unwrap());
            match rng.random_range(0..40) {
                0 => self.flood(),
                1..4 => self.inject_everywhere(fault),
                _ => self.inject(user, fault),
            }
            self.pass(pause);
        }
    }

    /// An access point fails, or a proxy restarts.
    fn inject_everywhere(&mut self, fault: Fault) {
        (0..self.users.len()).for_each(|user| self.inject(user, fault));
    }

    fn inject(&mut self, user: usize, fault: Fault) {
        let (user, rng) = (&mut self.users[user], &mut self.shared.rng);
        let Some(link) = user.session.as_ref().map(|session| session.link().clone()) else {
            return;
        };
        let end = clock::now() + rng.random_range(Duration::ZERO..LONGEST_FAULT);
        user.acts_at = clock::now();
        match fault {
            Delay => link.state().delay = rng.random_range(Duration::ZERO..SECOND),
            Partition => link.state().cut_until = end,
            Stall => user.stalled_until = end,
            Reset => user.session = None,
            Leave => user.leave(),
            HalfOpen => (link.state().cut_until, user.session) = (clock::now() + FOR_EVER, None),
        }
    }

    /// Strangers send all they can: empty fragments of a message that never ends, or pings.
    fn flood(&mut self) {
        let frame = |first_byte: u8| [first_byte, 0x80, 0, 0, 0, 0];
        for stranger in 0..30 {
            let bytes = match stranger {
                0 => [&frame(0x01)[..], &frame(0x00).repeat(50_000)].concat(),
                1..25 => [&frame(0x01)[..], &frame(0x00).repeat(1_500)].concat(),
                _ => frame(0x89).repeat(1_000),
            };
            let link = self.connect(Protocol::Json);
            link.state().delay = Duration::ZERO;
            ClientEnd(link).write_all(&bytes).unwrap();
        }
    }

    /// A seat whose `welcome` or `leave` was lost is held like any other, and can keep someone out.
    fn wait_for_held_seats(&mut self) {
        let deadline = clock::now() + SEAT_HOLD;
        let is_in = |user: &User| user.session.as_ref().is_some_and(|it| it.welcome.is_some());
        while clock::now() < deadline && !self.users.iter().all(is_in) {
            self.pass(SECOND);
        }
    }

    fn is_settled(&self, user: &User) -> bool {
        user.session.as_ref().is_some_and(|session| {
            let room = session.welcome.as_ref().and_then(|it| self.engine().rooms.find(&it.room));
            room.and_then(Room::running).is_some_and(|it| session.shows(it.state.scene()))
        })
    }

    /// Everyone is back in a room and sees its scene, and the server has no one else.
    fn assert_converged(&mut self) {
        self.fixture.engine().pause_all(true);
        let deadline = clock::now() + TIME_TO_SETTLE;
        self.pass(3 * SECOND);
        while clock::now() < deadline && !self.users.iter().all(|user| self.is_settled(user)) {
            self.pass(SECOND / 2);
        }
        let mut seats = BTreeSet::new();
        for user in &self.users {
            let welcomed = user.session.as_ref().and_then(|it| Some((it, it.welcome.as_ref()?)));
            let (session, welcome) =
                welcomed.unwrap_or_else(|| panic!("a user is shut out: {}", user.last_refusal));
            let room = self.engine().rooms.find(&welcome.room).unwrap();
            let (room, scene) = (room.id, room.running().unwrap().state.scene());
            assert!(session.shows(scene), "a user's scene is not the server's");
            let role =
                self.engine().connections.get(session.link().connection().unwrap()).unwrap().role;
            let seated = welcome.seat.map(|seat| Role::Player { room, seat });
            assert_eq!(role, seated.unwrap_or(Role::Spectator { room, every: 0 }));
            assert!(welcome.seat.is_none_or(|seat| seats.insert((room, seat))), "a seat is shared");
        }
        let present = self.engine().rooms.local().flat_map(|(room, running)| {
            (0..4).filter(|&seat| running.state.is_connected(seat)).map(move |seat| (room.id, seat))
        });
        assert_eq!(BTreeSet::from_iter(present), seats, "a seat has a player who is not there");
        let load = self.engine().load();
        let counts = [load.connections, load.players + load.spectators];
        assert_eq!(counts, [self.users.len(); 2], "a connection has leaked");
        self.fixture.engine().pause_all(false);
    }

    /// Everyone goes, one way or another, and in time nothing is left of them.
    fn assert_nothing_is_left(&mut self) {
        for user in 0..self.users.len() {
            let way = *[Reset, Leave, HalfOpen].choose(&mut self.shared.rng).unwrap();
            self.inject(user, way);
        }
        self.users.clear();
        self.pass(LONGEST_FAULT + SEAT_HOLD);
        let engine = self.engine();
        let left =
            [engine.rooms.iter().count(), engine.rooms.code_count(), engine.connections.count()];
        assert_eq!(left, [0; 3], "rooms, codes or connections have leaked");
        assert_eq!(
            [
                engine.connections.unread.len(),
                self.fixture.tick_loop.reader.deferred.len(),
                self.links.len()
            ],
            [0; 3]
        );
    }
}

#[test]
fn on_a_bad_network_everyone_converges_no_seat_leaks_and_no_tick_is_late() {
    let number = |name| std::env::var(name).map_or(1, |value| value.parse::<u64>().unwrap());
    for seed in (number("LABCADE_SEED")..).take(number("LABCADE_SEEDS") as usize) {
        let stats = simulate(seed, |world| {
            world.add_users();
            world.flood();
            for fault in [HalfOpen, Reset, Partition] {
                world.inject_everywhere(fault);
                world.inject_random_faults(15 * SECOND);
            }
            world.pass(LONGEST_FAULT + 5 * SECOND);
            world.wait_for_held_seats();
            world.assert_converged();
            world.assert_nothing_is_left();
        });
        println!("seed {seed}: {stats:?}");
        assert!(stats.resumes > 0 && stats.compared_scenes > 10_000, "too little was tried");
    }
}

#[test]
fn readers_who_stall_until_they_miss_scenes_catch_up_on_the_same_socket() {
    let stats = simulate(1, |world| {
        world.add_users();
        world.assert_converged();
        let connections = world.shared.stats.connections;
        world.users.iter_mut().for_each(|user| user.stalled_until = clock::now() + 50 * SECOND);
        world.pass(51 * SECOND);
        world.assert_converged();
        assert_eq!(world.shared.stats.connections, connections);
    });
    assert!(stats.binary_ticks_behind > 0 && stats.json_ticks_behind > 0, "{stats:?}");
}

#[test]
fn a_seed_always_gives_the_same_run() {
    let scenario = |world: &mut World| {
        world.add_users();
        world.inject_random_faults(10 * SECOND);
    };
    assert_eq!(simulate(2, scenario), simulate(2, scenario));
}

//! The real engine on a bad network, with a simulated clock. `LABCADE_SEEDS` is how many seeds to
//! try, and `LABCADE_SEED` the first.

mod network;
mod user;
mod world;

use std::{
    collections::BTreeSet,
    io::Write,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    time::{Duration, Instant},
};

use rand::{Rng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::{Protocol, clock, connection::Role};
use crate::{Server, Settings};
use Mishap::{Delay, HalfOpen, Leave, Partition, Reset, Stall};
use network::ClientEnd;
use user::{Part, User};
use world::{Party, Tally, World};

const SECOND: Duration = Duration::from_secs(1);
/// Past the 30 s after which the server gives up on a silent socket.
const LONGEST_MISHAP: Duration = Duration::from_secs(35);
/// With small buffers and a second's delay, a JSON reader is many seconds behind a busy room. And a
/// room whose match has ended can close just then, which sends its users to another.
const TIME_TO_SETTLE: Duration = Duration::from_secs(15);
const SEAT_HOLD: Duration = Duration::from_secs(120);
const FOR_EVER: Duration = Duration::from_secs(1_000_000);

#[derive(Clone, Copy)]
enum Mishap {
    Delay,
    Partition,
    Stall,
    Reset,
    Leave,
    /// The server never hears that the client has gone.
    HalfOpen,
}

const MISHAPS: [Mishap; 6] = [Delay, Partition, Stall, Reset, Leave, HalfOpen];

/// Each party's join, and how many seats it fills.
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

/// Runs a story on the thread of a real server's engine, in place of its loop.
fn simulate(seed: u64, story: impl FnOnce(&mut World) + Send + 'static) -> Tally {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(Settings::local(data.path())).unwrap();
    let outcome = server.rooms().request(move |engine| {
        clock::SIMULATED.set(Some(Instant::now()));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut world = World::new(engine, seed);
            story(&mut world);
            world.commons.tally
        }));
        clock::SIMULATED.set(None);
        engine.stopping = true;
        outcome
    });
    outcome.blocking_recv().unwrap().unwrap_or_else(|panic| {
        eprintln!("LABCADE_SEED={seed} repeats this");
        resume_unwind(panic)
    })
}

impl World<'_> {
    fn gather(&mut self) {
        let dice = &mut self.commons.dice;
        for (party, (mut join, seats)) in joins().into_iter().enumerate() {
            join["seed"] = json!(dice.random::<u32>());
            self.commons.parties.push(Party { join, room: None });
            let players = [Part::Opener, Part::Guest].into_iter().take(seats);
            for part in players.chain([Part::Spectator; 3]) {
                let protocol =
                    if dice.random_bool(0.2) { Protocol::Json } else { Protocol::Binary };
                let patience = if dice.random_bool(0.5) { 4 * SECOND } else { FOR_EVER };
                self.users.push(User::new(party, part, protocol, patience));
            }
        }
        self.pass(3 * SECOND);
    }

    /// Mishaps for this long, all of which are over [`LONGEST_MISHAP`] later.
    fn storm(&mut self, length: Duration) {
        let end = clock::now() + length;
        while clock::now() < end {
            let dice = &mut self.commons.dice;
            let pause = dice.random_range(Duration::ZERO..SECOND);
            let (user, mishap) =
                (dice.random_range(0..self.users.len()), *MISHAPS.choose(dice).unwrap());
            match dice.random_range(0..40) {
                0 => self.flood(),
                1..4 => self.befall_everyone(mishap),
                _ => self.befall(user, mishap),
            }
            self.pass(pause);
        }
    }

    /// An access point fails, or a proxy restarts.
    fn befall_everyone(&mut self, mishap: Mishap) {
        (0..self.users.len()).for_each(|user| self.befall(user, mishap));
    }

    fn befall(&mut self, user: usize, mishap: Mishap) {
        let (user, dice) = (&mut self.users[user], &mut self.commons.dice);
        let Some(cable) = user.visit.as_ref().map(|visit| visit.cable().clone()) else { return };
        let end = clock::now() + dice.random_range(Duration::ZERO..LONGEST_MISHAP);
        user.acts_at = clock::now();
        match mishap {
            Delay => cable.state().delay = dice.random_range(Duration::ZERO..SECOND),
            Partition => cable.state().cut_until = end,
            Stall => user.stalled_until = end,
            Reset => user.visit = None,
            Leave => user.leave(),
            HalfOpen => (cable.state().cut_until, user.visit) = (clock::now() + FOR_EVER, None),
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
            let cable = self.plug(Protocol::Json);
            cable.state().delay = Duration::ZERO;
            ClientEnd(cable).write_all(&bytes).unwrap();
        }
    }

    /// A seat whose `welcome` or `leave` was lost is held like any other, and can keep someone out.
    fn outwait_held_seats(&mut self) {
        let deadline = clock::now() + SEAT_HOLD;
        let is_in = |user: &User| user.visit.as_ref().is_some_and(|it| it.welcome.is_some());
        while clock::now() < deadline && !self.users.iter().all(is_in) {
            self.pass(SECOND);
        }
    }

    fn is_settled(&self, user: &User) -> bool {
        user.visit.as_ref().is_some_and(|visit| {
            let table = visit.welcome.as_ref().and_then(|it| self.engine.key_of(&it.room).ok());
            table.is_some_and(|table| visit.shows(self.engine.tables[table].live.room.scene()))
        })
    }

    /// Everyone is back in a room and sees its scene, and the server has no one else.
    fn assert_converged(&mut self) {
        self.engine.pause_all(true);
        let deadline = clock::now() + TIME_TO_SETTLE;
        self.pass(3 * SECOND);
        while clock::now() < deadline && !self.users.iter().all(|user| self.is_settled(user)) {
            self.pass(SECOND / 2);
        }
        let mut seats = BTreeSet::new();
        for user in &self.users {
            let welcomed = user.visit.as_ref().and_then(|it| Some((it, it.welcome.as_ref()?)));
            let (visit, welcome) =
                welcomed.unwrap_or_else(|| panic!("a user is shut out: {}", user.last_refusal));
            let table = self.engine.key_of(&welcome.room).unwrap();
            let scene = self.engine.tables[table].live.room.scene();
            assert!(visit.shows(scene), "a user's scene is not the server's");
            let role = self.engine.connections[visit.cable().slot().unwrap()].role;
            let seated = welcome.seat.map(|seat| Role::Player { table, seat });
            assert_eq!(role, seated.unwrap_or(Role::Spectator { table }));
            assert!(
                welcome.seat.is_none_or(|seat| seats.insert((table, seat))),
                "a seat is shared"
            );
        }
        let present = self.engine.tables.iter().flat_map(|(key, table)| {
            (0..4).filter(|&seat| table.live.room.is_present(seat)).map(move |seat| (key, seat))
        });
        assert_eq!(BTreeSet::from_iter(present), seats, "a seat has a player who is not there");
        let load = self.engine.load();
        let counts = [load.connections, load.players + load.spectators];
        assert_eq!(counts, [self.users.len(); 2], "a connection has leaked");
        self.engine.pause_all(false);
    }

    /// Everyone goes, one way or another, and in time nothing is left of them.
    fn assert_nothing_is_left(&mut self) {
        for user in 0..self.users.len() {
            let way = *[Reset, Leave, HalfOpen].choose(&mut self.commons.dice).unwrap();
            self.befall(user, way);
        }
        self.users.clear();
        self.pass(LONGEST_MISHAP + SEAT_HOLD);
        let engine = &self.engine;
        let left = [engine.tables.len(), engine.by_code.len(), engine.connections.len()];
        assert_eq!(left, [0; 3], "rooms, codes or connections have leaked");
        assert_eq!([engine.unread.len(), engine.deferred.len(), self.cables.len()], [0; 3]);
    }
}

#[test]
fn on_a_bad_network_everyone_converges_no_seat_leaks_and_no_tick_is_late() {
    let number = |name| std::env::var(name).map_or(1, |value| value.parse::<u64>().unwrap());
    for seed in (number("LABCADE_SEED")..).take(number("LABCADE_SEEDS") as usize) {
        let tally = simulate(seed, |world| {
            world.gather();
            world.flood();
            for mishap in [HalfOpen, Reset, Partition] {
                world.befall_everyone(mishap);
                world.storm(15 * SECOND);
            }
            world.pass(LONGEST_MISHAP + 5 * SECOND);
            world.outwait_held_seats();
            world.assert_converged();
            world.assert_nothing_is_left();
        });
        println!("seed {seed}: {tally:?}");
        assert!(tally.resumes > 0 && tally.compared_scenes > 10_000, "too little was tried");
    }
}

#[test]
fn readers_who_stall_until_they_miss_scenes_catch_up_on_the_same_socket() {
    let tally = simulate(1, |world| {
        world.gather();
        world.assert_converged();
        let connections = world.commons.tally.connections;
        world.users.iter_mut().for_each(|user| user.stalled_until = clock::now() + 50 * SECOND);
        world.pass(51 * SECOND);
        world.assert_converged();
        assert_eq!(world.commons.tally.connections, connections);
    });
    assert!(tally.binary_ticks_behind > 0 && tally.json_ticks_behind > 0, "{tally:?}");
}

#[test]
fn a_seed_always_gives_the_same_run() {
    let story = |world: &mut World| {
        world.gather();
        world.storm(10 * SECOND);
    };
    assert_eq!(simulate(2, story), simulate(2, story));
}

//! These tests feed events and ticks to small matches by hand.

mod holds;
mod inputs;
mod phases;
mod seats;

use labcade_game_api::{
    pack::{Pack, PackFiles},
    play::{Action, Request, Setup},
};
use labcade_games::find_game;
use labcade_shared::{Seat, Tick, message::Timing, scene::Phase};

use super::{Clock, MatchState, phase::COUNTDOWN};
use crate::{Change, Event, Holder, Identity, RoomOptions};

/// The goal is six steps to the right.
const CORRIDOR: &str = "WWWWWWWWW\nWP     GW\nWWWWWWWWW\n";
const DUEL: &str = "WWWWWWWWW\nW1     2W\nW       W\nWWWWWWWWW\n";

fn room(options: &[(&str, &str)], room_options: RoomOptions) -> MatchState {
    let map = if options.contains(&("mode", "versus")) { DUEL } else { CORRIDOR };
    let (pack, report) =
        Pack::load(find_game("demolition").unwrap(), PackFiles::single("m.txt", map));
    let pack = pack.unwrap_or_else(|| panic!("{report:?}"));
    let options = options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let setup = Setup::new(&pack, Request { options, ..Request::default() }).unwrap();
    MatchState::new(&pack, &setup, room_options).unwrap()
}

fn identity(name: &str) -> Identity {
    Identity { id: format!("id-{name}"), name: name.into() }
}

/// Ada, playing alone.
fn solo(room_options: RoomOptions) -> MatchState {
    let mut room = room(&[], room_options);
    room.join("Ada");
    room
}

/// Ada and Bo, on the first tick of play.
fn pair(room_options: RoomOptions) -> MatchState {
    let mut room = room(&[("mode", "coop")], room_options);
    room.join("Ada");
    room.join("Bo");
    room.pass(COUNTDOWN);
    room
}

impl MatchState {
    fn join(&mut self, name: &str) -> Option<Seat> {
        let holder = Holder {
            identity: identity(name),
            token_hash: format!("hash-{name}"),
            sealed_secret: Vec::new(),
        };
        let seat = self.seat_for(&holder.identity.id)?;
        self.handle(&Event::Take { seat, holder, json: false, saves: Vec::new() });
        Some(seat)
    }

    fn pass(&mut self, ticks: Clock) {
        for _ in 0..ticks {
            self.tick();
        }
    }

    fn edge(&mut self, seat: Seat, key: &str, down: bool, timing: Timing) -> Change {
        self.handle(&Event::Input { seat, action: Action::Key { key: key.into(), down }, timing })
    }

    fn press(&mut self, seat: Seat, key: &str) {
        self.edge(seat, key, true, Timing::default());
    }

    fn tap(&mut self, seat: Seat, key: &str) {
        self.press(seat, key);
        self.edge(seat, key, false, Timing::default());
    }

    fn win(&mut self) {
        (0..6).for_each(|_| self.tap(0, "right"));
        self.tick();
        assert!(self.is_over());
    }

    fn state(&self) -> (Phase, Tick) {
        (self.scene().phase, self.scene().tick)
    }

    /// How many cells seat 0 has gone to the right.
    fn steps(&self) -> i32 {
        self.scene().avatar(0).unwrap().x.pixel() / 32 - 1
    }
}

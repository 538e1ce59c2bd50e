//! The description of a match that is about to be opened.

use std::time::Duration;

use labcade_game_api::{
    pack::Pack,
    play::{Controller, Request, Setup},
};
use labcade_shared::{
    Seat, Tick,
    message::{ErrorCode, Join, Options},
};
use serde::{Deserialize, Serialize};

use crate::{Identity, JoinFlags, Speed};

/// A match to be played.
#[derive(Clone)]
pub struct Plan {
    /// The pack's name in lists, saves and results.
    pub pack_name: String,
    /// The pack.
    pub pack: Pack,
    /// The seed, options and seats.
    pub setup: Setup,
    /// How the room behaves.
    pub terms: RoomOptions,
    /// The lab's note of the match's contest and uploads. The engine keeps it in the journal, returns
    /// it in [`MatchFacts`](crate::MatchFacts), and never reads it.
    pub tag: Option<String>,
}

impl Plan {
    /// Plans the match that a join asks for, in an ordinary room. A seat in `fighters` overrides
    /// the option `botN` for that seat, and the options `clock` and `speed` go to the room.
    ///
    /// # Errors
    /// Returns `bad-option`, with the cause.
    pub fn new(
        pack_name: &str,
        pack: Pack,
        join: &Join,
        fighters: Vec<(Seat, Controller)>,
    ) -> Result<Self, Refusal> {
        let refuse = |message| Refusal::new(ErrorCode::BadOption, message);
        let mut join = join.clone();
        JoinFlags::default().write_to(&mut join);
        let mut options = join.options;
        let lockstep = take_lockstep_option(&mut options).map_err(refuse)?;
        let speed = Speed::take_option(&pack, &mut options).map_err(refuse)?.unwrap_or(Speed::FULL);
        if lockstep && speed != Speed::FULL {
            return Err(refuse("in lockstep the steps set the speed, and not an option".into()));
        }
        for (seat, _) in &fighters {
            options.retain(|name, _| !name.trim().eq_ignore_ascii_case(&format!("bot{seat}")));
        }
        // A seed of 32 bits survives JavaScript and spreadsheets.
        let seed = join.seed.unwrap_or_else(|| rand::random::<u32>().into());
        let mut setup = Setup::new(&pack, Request { seed, options, seats: join.seats, fighters })
            .map_err(|error| refuse(error.0))?;
        speed.write_to(&mut setup).map_err(refuse)?;
        let terms = RoomOptions { lockstep, ..RoomOptions::default() };
        Ok(Self { pack_name: pack_name.into(), pack, setup, terms, tag: None })
    }
}

/// Removes the option `clock`, which belongs to the room and not to the game. Returns true if it
/// asked for lockstep.
///
/// # Errors
/// Returns a message if the value is neither `realtime` nor `lockstep`.
pub fn take_lockstep_option(options: &mut Options) -> Result<bool, String> {
    let name = options.keys().find(|name| name.trim().eq_ignore_ascii_case("clock")).cloned();
    let value = name.and_then(|name| options.remove(&name));
    match value.map(|value| value.trim().to_lowercase()).as_deref() {
        None | Some("realtime") => Ok(false),
        Some("lockstep") => Ok(true),
        Some(other) => Err(format!("the option clock is realtime or lockstep, not {other:?}")),
    }
}

/// The ways in which a room differs from an ordinary one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoomOptions {
    /// A tick is played when every seat has sent `step`.
    pub lockstep: bool,
    /// A lone player cannot pause, and play goes on while they are away.
    pub no_pause: bool,
    /// The key `restart` does nothing.
    pub no_restart: bool,
    /// The match waits for [`Event::Start`](crate::Event::Start), whether or not the room is full.
    pub shared_start: bool,
    /// Seats that only these players can take. Such a room stays open until its match ends.
    pub reserved: Vec<(Seat, Identity)>,
    /// The match ends after this tick.
    pub time_limit: Option<Tick>,
}

/// The reason why a client's request is turned down.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// The reason, for programs.
    pub code: ErrorCode,
    /// The reason, for people.
    pub message: String,
    /// How long the answer is held back, to slow down someone who guesses codes.
    pub delay: Duration,
}

impl Refusal {
    /// Makes a refusal that is sent at once.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), delay: Duration::ZERO }
    }
}

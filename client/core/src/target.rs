//! What a user has asked to play or see.

use labcade_shared::{Tick, message::Options};

/// What a [`Viewer`](crate::Viewer) is to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// Opens a room.
    Play(NewMatch),
    /// Takes a free seat.
    Join {
        /// The room's code.
        room: String,
    },
    /// Takes a seat back.
    Resume {
        /// From the seat's welcome.
        token: String,
    },
    /// Spectates.
    Watch {
        /// The room's code.
        room: String,
    },
    /// Spectates whichever match a player is in.
    Follow {
        /// Their name, or a part of it.
        name: String,
    },
    /// Plays a replay that the server has.
    Replay {
        /// The match's id.
        id: String,
        /// Where to start.
        tick: Tick,
    },
    /// Plays the bytes of a replay file, with no server.
    ReplayFile(Vec<u8>),
}

/// How to open a room.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewMatch {
    /// The game's id.
    pub game: String,
    /// The pack; else the game's default.
    pub pack: Option<String>,
    /// The match's options.
    pub options: Options,
    /// The number of seats; else the fewest that will do.
    pub seats: Option<u32>,
    /// The seed; else a random one.
    pub seed: Option<u64>,
    /// Whether a second player on this keyboard takes a seat too.
    pub shared_keyboard: bool,
    /// A program to send in first, which then plays seat 0.
    pub fighter: Option<Fighter>,
}

/// A user's program that plays a seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fighter {
    /// The name that it plays under.
    pub name: String,
    /// Its file's bytes.
    pub text: Vec<u8>,
}

//! What a user has asked to play or see.

use labcade_shared::{Tick, message::Options};

/// The option under which a [`NewMatch`] notes that it is quick. It is not sent as an option.
pub(crate) const QUICK_OPTION: &str = "quick";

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
    /// Takes a seat back after a reload or a restart.
    Resume {
        /// The token from the seat's welcome.
        token: String,
    },
    /// Watches a room.
    Watch {
        /// The room's code.
        room: String,
    },
    /// Watches whichever match a player is in.
    Follow {
        /// The player's name, or a part of it.
        name: String,
    },
    /// Plays a replay that the server has.
    Replay {
        /// The match's id.
        id: String,
        /// The tick to start at.
        tick: Tick,
    },
    /// Plays the bytes of a replay file, with no server.
    ReplayFile(Vec<u8>),
}

/// How to open a room.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewMatch {
    /// The game's id. With a fighter it may be empty, which means the first game in the server's
    /// list that takes fighters.
    pub game: String,
    /// The pack's name. The default is the game's default pack.
    pub pack: Option<String>,
    /// The match's options.
    pub options: Options,
    /// The number of seats. The default is the fewest that the mode needs.
    pub seats: Option<u32>,
    /// The seed. The default is a random one.
    pub seed: Option<u64>,
    /// Whether a second player on this keyboard takes a seat too.
    pub shared_keyboard: bool,
    /// A program to upload first, which then plays seat 0.
    pub fighter: Option<Fighter>,
}

impl NewMatch {
    /// Makes this a quick match, which meets whoever is waiting for the same match.
    #[must_use]
    pub fn quick(mut self) -> Self {
        self.options.insert(QUICK_OPTION.into(), String::new());
        self
    }
}

/// A user's program that plays a seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fighter {
    /// The name that the fighter plays under.
    pub name: String,
    /// The bytes of the fighter's file.
    pub text: Vec<u8>,
}

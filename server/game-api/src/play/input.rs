//! The inputs that a match receives.

use labcade_shared::{Name, Seat, Tick};
use serde::{Deserialize, Serialize};

/// Something that a seat does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The seat that acts.
    #[serde(default)]
    pub seat: Seat,
    /// What the seat does.
    #[serde(flatten)]
    pub action: Action,
}

impl Input {
    /// Makes a key edge: a key going down or coming up.
    pub fn key(seat: Seat, key: &str, down: bool) -> Self {
        Self { seat, action: Action::Key { key: key.into(), down } }
    }

    /// Makes the two edges of a key going down and up again.
    pub fn tap(seat: Seat, key: &str) -> [Self; 2] {
        [Self::key(seat, key, true), Self::key(seat, key, false)]
    }
}

/// The kinds of input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Action {
    /// A key going down or coming up.
    Key {
        /// The game's name for the key.
        key: Name,
        /// Whether the key went down.
        down: bool,
    },
    /// A typed line.
    Command {
        /// The text of the line.
        text: String,
    },
    /// A pointer's button going down or coming up.
    Pointer {
        /// The distance from the left, in world pixels.
        x: i32,
        /// The distance from the top, in world pixels.
        y: i32,
        /// Whether the button went down.
        down: bool,
    },
    /// All that a seat's player has saved in this pack. The server sends this when the seat is
    /// taken, so that the match can answer `restore` on the same tick.
    Saves {
        /// The saves, oldest first.
        saves: Vec<Save>,
    },
}

/// A saved game, which the server keeps without reading it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Save {
    /// The name that the player gave the save.
    pub name: String,
    /// The saved state, in the game's own versioned format.
    pub data: String,
}

/// A line that `solve` prints and `simulate` reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimedInput {
    /// The tick that the input applies on, from 1.
    pub tick: Tick,
    /// The input.
    #[serde(flatten)]
    pub input: Input,
}

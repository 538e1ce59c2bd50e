//! What a match is fed.

use labcade_shared::{Name, Seat, Tick};
use serde::{Deserialize, Serialize};

/// Something that a seat does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Who does it.
    #[serde(default)]
    pub seat: Seat,
    /// What they do.
    #[serde(flatten)]
    pub action: Action,
}

impl Input {
    /// A key edge.
    pub fn key(seat: Seat, key: &str, down: bool) -> Self {
        Self { seat, action: Action::Key { key: key.into(), down } }
    }

    /// A key going down and up again.
    pub fn tap(seat: Seat, key: &str) -> [Self; 2] {
        [Self::key(seat, key, true), Self::key(seat, key, false)]
    }
}

/// The kinds of input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Action {
    /// A key edge.
    Key {
        /// The game's name for the key.
        key: Name,
        /// Whether it went down.
        down: bool,
    },
    /// A typed line.
    Command {
        /// The line.
        text: String,
    },
    /// A pointer button's edge.
    Pointer {
        /// In world pixels.
        x: i32,
        /// In world pixels.
        y: i32,
        /// Whether it went down.
        down: bool,
    },
    /// From the server, when a seat is taken: all that its player has saved in this pack. A match
    /// holds them so that a restore is answered on its own tick.
    Saves {
        /// The saves, oldest first.
        saves: Vec<Save>,
    },
}

/// A saved game, which the server keeps without reading it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Save {
    /// The player's name for it.
    pub name: String,
    /// The game's own versioned text.
    pub data: String,
}

/// A line that `solve` prints and `simulate` reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimedInput {
    /// The tick that it applies on, from 1.
    pub tick: Tick,
    /// The input.
    #[serde(flatten)]
    pub input: Input,
}

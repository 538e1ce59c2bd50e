//! Things that happen on one tick.

use crate::{Name, Seat};

/// Something that happened on a tick. Clients play the game's sound named as its kind, and the
/// sprite `fx.KIND` at its place, where those exist.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// What happened.
    pub kind: Name,
    /// The seat that the event happened to.
    pub seat: Option<Seat>,
    /// The event's centre, in world pixels.
    pub at: Option<(i32, i32)>,
    /// A more specific kind for programs, such as the cause of a death. Clients prefer the sound
    /// `KIND.CODE` to `KIND`.
    pub code: Name,
    /// A description for people.
    pub text: Name,
}

impl Event {
    /// The kind for a lost life, in every game. Scrubbers mark it, and the wall's director scores
    /// it.
    pub const DEATH: &str = "death";
    /// The kind for a completed level or round, in every game. Scrubbers mark it.
    pub const LEVEL: &str = "level";

    /// Creates an event with only a kind.
    pub fn new(kind: impl Into<Name>) -> Self {
        Self { kind: kind.into(), ..Self::default() }
    }

    /// Sets the seat that the event happened to.
    #[must_use]
    pub fn to(self, seat: Seat) -> Self {
        Self { seat: Some(seat), ..self }
    }

    /// Sets where the event happened.
    #[must_use]
    pub fn at(self, x: i32, y: i32) -> Self {
        Self { at: Some((x, y)), ..self }
    }

    /// Sets the event's code.
    #[must_use]
    pub fn coded(self, code: impl Into<Name>) -> Self {
        Self { code: code.into(), ..self }
    }
}

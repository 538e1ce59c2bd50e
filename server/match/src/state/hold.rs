//! The pauses that a lone player can ask for: before the first press, and at deaths and levels.

use labcade_game_api::play::Action;
use labcade_shared::{message::RESTART_KEY, scene::Event};

use super::Clock;

/// This is long enough to see what hit and read one line about it.
pub const DEATH_REST: Clock = 90;
/// This is long enough to read a level's tally.
pub const LEVEL_REST: Clock = 150;

/// Why a match stands still for its player. A rest lasts until the clock that it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    Start,
    Death(Clock),
    Level(Clock),
}

impl Hold {
    /// Returns the rest that a tick's events call for.
    pub fn after(events: &[Event], now: Clock) -> Option<Self> {
        let has = |kind| events.iter().any(|event| event.kind == kind);
        if has(Event::LEVEL) {
            Some(Self::Level(now + LEVEL_REST))
        } else {
            has(Event::DEATH).then_some(Self::Death(now + DEATH_REST))
        }
    }

    /// Returns the first clock at which a rest is over.
    pub fn deadline(self) -> Option<Clock> {
        match self {
            Self::Start => None,
            Self::Death(last) | Self::Level(last) => Some(last + 1),
        }
    }

    pub fn has_run_out(self, now: Clock) -> bool {
        self.deadline().is_some_and(|deadline| deadline <= now)
    }

    /// Keys do not end a rest, since a player is still pressing them when they die. A typed line
    /// or a click does, since it would otherwise be lost.
    pub fn is_ended_by(self, action: &Action) -> bool {
        match action {
            Action::Key { key, down } => self == Self::Start && *down && key != RESTART_KEY,
            Action::Pointer { down, .. } => *down,
            Action::Command { .. } => true,
            Action::Saves { .. } => false,
        }
    }

    /// Returns the value of `hud.hold`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Death(_) => "death",
            Self::Level(_) => "level",
        }
    }
}

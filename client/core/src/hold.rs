//! Reads why a room stands still for its lone player.

use labcade_shared::scene::{Phase, Scene, Value};

/// A pause that the room makes by itself, for a client that has asked for holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hold {
    /// The match waits for its player's first press.
    Start,
    /// The match rests after a death or a level.
    Rest,
}

impl Hold {
    /// Returns a scene's hold. There is none if the match is paused for another reason too.
    pub fn of(scene: &Scene) -> Option<Self> {
        match scene.hud.shared.get("hold").filter(|_| scene.phase == Phase::Paused)? {
            Value::Text(why) if why == "start" => Some(Self::Start),
            Value::Text(_) => Some(Self::Rest),
            _ => None,
        }
    }
}

/// Returns whether a person has paused the match, or its player is away.
pub fn is_paused(scene: &Scene) -> bool {
    scene.phase == Phase::Paused && Hold::of(scene).is_none()
}

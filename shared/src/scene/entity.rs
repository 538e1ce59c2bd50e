//! Everything in a scene that is not a tile.

use serde::{Deserialize, Serialize};

use super::{Axis, Rect};
use crate::{Name, Seat, Tick};

/// Stable for an entity's life. Small ids cost fewer bytes.
pub type EntityId = u32;

/// A thing in the world. Build one with [`Entity::new`] and struct update syntax.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entity {
    /// Unique in its scene.
    pub id: EntityId,
    /// What it is, by the game's page; also its sprite, unless [`Look::sprite`] names another.
    pub kind: Name,
    /// The seat that steers or owns it.
    pub seat: Option<Seat>,
    /// The left edge.
    pub x: Axis,
    /// The top edge.
    pub y: Axis,
    /// The width in pixels.
    pub w: i32,
    /// The height in pixels.
    pub h: i32,
    /// The way it faces.
    pub facing: Facing,
    /// What it is doing, such as `walk`.
    pub state: Name,
    /// Gives its frame on any tick.
    pub animation: Animation,
    /// How it is drawn.
    pub look: Look,
    /// Changes when it jumps to a new place, as on a respawn, so that it does not slide there.
    pub warp: u8,
    /// What players call it; shown when the pointer is over it.
    pub name: Name,
    /// Words drawn on it.
    pub text: Name,
    /// Whether the pointer can carry it.
    pub draggable: bool,
    /// Whether predicted bodies collide with it.
    pub solid: bool,
    /// Lines for the inspector. A line that has been seen before costs a byte or two.
    pub debug: Vec<Name>,
    /// Present if its seat's client may predict it.
    pub body: Option<Body>,
}

impl Entity {
    /// At rest in a box of world pixels.
    pub fn new(id: EntityId, kind: impl Into<Name>, place: Rect) -> Self {
        Self {
            id,
            kind: kind.into(),
            x: Axis::pixels(place.x),
            y: Axis::pixels(place.y),
            w: place.w,
            h: place.h,
            ..Self::default()
        }
    }

    /// Its box in whole world pixels.
    pub fn rect(&self) -> Rect {
        Rect::new(self.x.pixel(), self.y.pixel(), self.w, self.h)
    }

    /// The name that its sprite is looked up by.
    pub fn sprite(&self) -> &Name {
        if self.look.sprite.is_empty() { &self.kind } else { &self.look.sprite }
    }
}

/// The way an entity faces on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Facing {
    #[default]
    Down,
    Up,
    Left,
    Right,
}

impl Facing {
    /// The word for it in scenes, sprite names and keys.
    pub fn name(self) -> &'static str {
        match self {
            Self::Down => "down",
            Self::Up => "up",
            Self::Left => "left",
            Self::Right => "right",
        }
    }

    /// The facing that a word names.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Down, Self::Up, Self::Left, Self::Right].into_iter().find(|way| way.name() == name)
    }

    /// One step this way, as (x, y) with y downward.
    pub fn step(self) -> (i32, i32) {
        match self {
            Self::Down => (0, 1),
            Self::Up => (0, -1),
            Self::Left => (-1, 0),
            Self::Right => (1, 0),
        }
    }
}

/// An entity's frame as a function of the tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Animation {
    /// The tick on which it began.
    pub since: Tick,
    /// How long each frame shows. With 0, the last frame always shows.
    pub ticks_per_frame: u16,
    /// How many frames there are.
    pub frames: u8,
    /// Whether it starts again, or stays on its last frame.
    pub looped: bool,
}

impl Animation {
    /// Runs for ever.
    pub fn looping(since: Tick, frames: u8, ticks_per_frame: u16) -> Self {
        Self { since, ticks_per_frame, frames, looped: true }
    }

    /// Runs once and stays on its last frame.
    pub fn once(since: Tick, frames: u8, ticks_per_frame: u16) -> Self {
        Self { since, ticks_per_frame, frames, looped: false }
    }

    /// Always shows one frame.
    pub fn still(frame: u8) -> Self {
        Self::once(0, frame.saturating_add(1), 0)
    }

    /// The frame on a tick, from 0.
    pub fn frame(self, tick: Tick) -> u8 {
        let frames = u32::from(self.frames.max(1));
        let frame = match tick.saturating_sub(self.since).checked_div(self.ticks_per_frame.into()) {
            Some(shown) if self.looped => shown % frames,
            Some(shown) => shown.min(frames - 1),
            None => frames - 1,
        };
        frame as u8
    }
}

/// How an entity is drawn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// A sprite to use in place of the kind's. `#HASH` names a picture of the pack.
    pub sprite: Name,
    /// Higher layers are drawn later; within one, lower on the screen is later.
    pub layer: i8,
    /// Ticks over which a sudden step glides. With 0, each tick's motion is interpolated.
    pub glide: u8,
    /// Whose views show it.
    pub audience: Audience,
    /// Whether it flickers, as while protected.
    pub blinking: bool,
}

/// Whose views show an entity that belongs to a seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Audience {
    /// Every view.
    #[default]
    All,
    /// Only its own seat's view.
    Owner,
    /// Its own seat's view; the others see it faintly.
    GhostToOthers,
}

/// What a client needs, beside an entity's axes, to predict it exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    /// The name of its [`Model`](crate::movement::Model).
    pub model: Name,
    /// The model's own numbers. Only those that change are sent, so hold deadlines as ticks
    /// rather than counting down.
    pub state: Vec<i32>,
}

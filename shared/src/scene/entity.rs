//! Defines entities, which are everything in a scene that is not a tile.

use serde::{Deserialize, Serialize};

use super::{Axis, Rect};
use crate::{Name, Seat, Tick};

/// An entity's id, which stays the same for its whole life. Small ids cost fewer bytes.
pub type EntityId = u32;

/// A thing in the world. Build one with [`Entity::new`] and struct update syntax.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entity {
    /// The entity's id, which is unique in the scene.
    pub id: EntityId,
    /// The kind of entity, as the game's documentation names it. This is also the sprite's name,
    /// unless [`Look::sprite`] names another.
    pub kind: Name,
    /// The seat that steers or owns the entity.
    pub seat: Option<Seat>,
    /// The left edge.
    pub x: Axis,
    /// The top edge.
    pub y: Axis,
    /// The width in pixels.
    pub w: i32,
    /// The height in pixels.
    pub h: i32,
    /// The way that the entity faces.
    pub facing: Facing,
    /// What the entity is doing, such as `walk`.
    pub state: Name,
    /// The animation that gives the sprite's frame on any tick.
    pub animation: Animation,
    /// How the entity is drawn.
    pub look: Look,
    /// A counter that changes when the entity is teleported, as on a respawn, so that clients do
    /// not slide it to the new place.
    pub warp: u8,
    /// The name that players see when the pointer is over the entity.
    pub name: Name,
    /// The text that is drawn on the entity.
    pub text: Name,
    /// Whether the pointer can drag the entity.
    pub draggable: bool,
    /// Whether predicted bodies collide with the entity.
    pub solid: bool,
    /// The lines that the inspector shows. A line that has been sent before costs a byte or two.
    pub debug: Vec<Name>,
    /// The state for prediction, if the seat's client may predict the entity.
    pub body: Option<Body>,
}

impl Entity {
    /// Creates an entity at rest in a box of world pixels.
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

    /// Returns the entity's box in whole world pixels.
    pub fn rect(&self) -> Rect {
        Rect::new(self.x.pixel(), self.y.pixel(), self.w, self.h)
    }

    /// Returns the name of the entity's sprite.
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
    /// Returns the word for this facing in scenes, sprite names and keys.
    pub fn name(self) -> &'static str {
        match self {
            Self::Down => "down",
            Self::Up => "up",
            Self::Left => "left",
            Self::Right => "right",
        }
    }

    /// Returns the facing that a word names.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Down, Self::Up, Self::Left, Self::Right].into_iter().find(|way| way.name() == name)
    }

    /// Returns one step in this direction, as (x, y) with y downward.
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
    /// The tick on which the animation began.
    pub since: Tick,
    /// How long each frame shows. With 0, the last frame always shows.
    pub ticks_per_frame: u16,
    /// How many frames there are.
    pub frames: u8,
    /// Whether the animation repeats, rather than staying on the last frame.
    pub looped: bool,
}

impl Animation {
    /// Creates an animation that repeats for ever.
    pub fn looping(since: Tick, frames: u8, ticks_per_frame: u16) -> Self {
        Self { since, ticks_per_frame, frames, looped: true }
    }

    /// Creates an animation that runs once and stays on its last frame.
    pub fn once(since: Tick, frames: u8, ticks_per_frame: u16) -> Self {
        Self { since, ticks_per_frame, frames, looped: false }
    }

    /// Creates an animation that always shows one frame.
    pub fn still(frame: u8) -> Self {
        Self::once(0, frame.saturating_add(1), 0)
    }

    /// Returns the frame to show on a tick, counted from 0.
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
    /// The drawing order. Higher layers are drawn later, and within a layer, entities lower on the
    /// screen are drawn later.
    pub layer: i8,
    /// The ticks over which a sudden step glides. With 0, each tick's motion is interpolated.
    pub glide: u8,
    /// Whose views show the entity.
    pub audience: Audience,
    /// Whether the entity flickers, as a protected player does.
    pub blinking: bool,
}

/// Whose views show an entity that belongs to a seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Audience {
    /// Every view shows the entity.
    #[default]
    All,
    /// Only the owning seat's view shows the entity.
    Owner,
    /// The owning seat's view shows the entity, and the others show it faintly.
    GhostToOthers,
}

/// What a client needs, beside an entity's axes, to predict it exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    /// The name of the [`Model`](crate::movement::Model) that moves the body.
    pub model: Name,
    /// The model's own numbers. Only those that change are sent, so hold deadlines as ticks
    /// rather than counting down.
    pub state: Vec<i32>,
}

//! Defines the scene, which is all that a client needs to show one tick of any game.
//!
//! Both ends of a connection call [`Scene::advance`] once a tick, and only what then differs is
//! sent. If a game states its velocities, animations and counters accurately, they cost no bytes.
//! If it does not, it is still shown correctly.

mod camera;
mod entity;
mod event;
mod grid;
mod hud;
mod json;
mod log;
mod motion;
mod names;
mod notes;
mod stage;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use camera::Camera;
pub use entity::{Animation, Audience, Body, Entity, EntityId, Facing, Look};
pub use event::Event;
pub use grid::Grid;
pub use hud::{Counter, Hud, Value, Values};
pub use log::Log;
pub use motion::{Axis, Rect, SUBPIXELS, Span};
pub use notes::{Death, Tally};
pub use stage::{Align, Rgb, Stage, Whose, Widget, WidgetStyle};

use crate::{Name, Seat, Tick};

/// The most entities that a room may hold.
pub const MAX_ENTITIES: usize = 2_000;

/// One tick of a match, the same for every player and spectator.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scene {
    /// The match's id, which a restart changes.
    pub match_id: Name,
    /// The game's id, which is also the name of its sprite sheet and sounds.
    pub game: Name,
    /// The number of ticks played. The count stands still outside [`Phase::Playing`].
    pub tick: Tick,
    /// The match's phase.
    pub phase: Phase,
    /// The seconds left in [`Phase::Countdown`], or else 0.
    pub countdown: u8,
    /// The level, counted from 0.
    pub level: u32,
    /// A counter that changes when everything jumps, as on a reset, so that clients slide nothing
    /// into place.
    pub cut: u8,
    /// How to lay the scene out. Reuse the same `Arc` while the stage is unchanged, which makes
    /// comparing it free.
    pub stage: Arc<Stage>,
    /// The tiles.
    pub grid: Grid,
    /// Everything that is not a tile, in rising order of id.
    pub entities: Vec<Entity>,
    /// Lives, time, score and the like.
    pub hud: Hud,
    /// Each seat's camera. With none, the whole grid is shown.
    pub views: Vec<Camera>,
    /// What happened on this tick.
    pub events: Vec<Event>,
    /// The last lines of text.
    pub log: Log,
    /// The text over the picture, such as an end screen, a round's winner or a score's breakdown.
    pub banner: Option<Banner>,
    /// Who has each seat.
    pub players: Vec<Player>,
    /// The sprites that the pack replaces, each with its picture's hash.
    pub replaced_sprites: Arc<Vec<(Name, Name)>>,
}

/// The state of play in a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Seats are still free.
    Waiting,
    /// Play is about to start or go on.
    Countdown,
    /// Ticks are being played.
    #[default]
    Playing,
    /// Play is paused.
    Paused,
    /// The players won.
    Won,
    /// The players lost.
    Lost,
    /// Seats competed, and `hud.winner` says which won.
    Ended,
}

impl Phase {
    /// Returns whether the match is finished.
    pub fn is_over(self) -> bool {
        matches!(self, Self::Won | Self::Lost | Self::Ended)
    }
}

/// Text that is shown over the picture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Banner {
    /// The large line, such as `YOU WIN`.
    pub title: Name,
    /// The smaller lines under the title.
    pub lines: Vec<Name>,
}

/// The holder of a seat, as spectators see them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Player {
    /// The player's name, which is empty while the seat is free.
    pub name: Name,
    /// Whether the player is connected. This is false while the seat is free, or held for someone
    /// who is away.
    pub present: bool,
    /// Bit `n` is set if key `n` of [`Stage::keys`] was down at any time in this tick.
    pub keys: u16,
    /// The last numbered input that was applied.
    pub ack: Option<Ack>,
}

/// Tells a predicting client which of its inputs a scene includes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ack {
    /// The input's `seq`.
    pub seq: u32,
    /// The tick on which the input was applied.
    pub tick: Tick,
}

impl Scene {
    /// Advances to the next tick, assuming that every motion and counter simply continues.
    pub fn advance(&mut self) {
        self.advance_at_rest();
        for entity in &mut self.entities {
            entity.x.advance();
            entity.y.advance();
        }
        self.views.iter_mut().for_each(Camera::advance);
    }

    /// Does what [`Scene::advance`] does for a scene in which no entity or camera is moving,
    /// without visiting them.
    pub fn advance_at_rest(&mut self) {
        self.tick = self.tick.wrapping_add(1);
        self.events.clear();
        self.hud.advance();
    }

    /// Returns the entity with this id.
    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        let index = self.entities.binary_search_by_key(&id, |entity| entity.id);
        self.entities.get(index.ok()?)
    }

    /// Returns every entity of one kind.
    pub fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Entity> {
        self.entities.iter().filter(move |entity| entity.kind == kind)
    }

    /// Returns the entity of kind `player` that a seat steers.
    pub fn avatar(&self, seat: Seat) -> Option<&Entity> {
        self.all("player").find(|entity| entity.seat == Some(seat))
    }

    /// Returns the part of the world that a seat sees, in world pixels.
    pub fn view(&self, seat: Seat) -> Rect {
        let camera = self.views.get(usize::from(seat)).or(self.views.first());
        camera.map_or_else(|| self.grid.bounds(), |camera| camera.rect(self))
    }

    /// Returns the hashes of the pack's pictures that the scene uses. A hash may come twice.
    pub fn picture_hashes(&self) -> impl Iterator<Item = &str> {
        let stage = &self.stage;
        let sprites = (stage.backdrops.iter().map(|(sprite, _)| sprite))
            .chain(stage.tiles.iter().map(|(_, sprite)| sprite))
            .chain(stage.widgets.iter().map(|widget| &widget.icon))
            .chain(self.entities.iter().map(|entity| &entity.look.sprite));
        let replacements = self.replaced_sprites.iter().map(|(_, it)| it.trim_start_matches('#'));
        sprites.filter_map(|sprite| sprite.strip_prefix('#')).chain(replacements)
    }

    /// Returns the names of the keys that a seat has down.
    pub fn keys_down(&self, seat: Seat) -> impl Iterator<Item = &Name> {
        let down = self.players.get(usize::from(seat)).map_or(0, |player| player.keys);
        let keys = self.stage.keys.iter().zip(0..u16::BITS);
        keys.filter(move |(_, bit)| down >> bit & 1 == 1).map(|(key, _)| key)
    }
}

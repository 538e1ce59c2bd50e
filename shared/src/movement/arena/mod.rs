//! Moves the arena's players. The rules step an [`Avatar`], and a client steps the same state,
//! which it reads from a scene.

mod avatar;
mod keys;
mod terrain;
mod wire;

pub use avatar::{
    Avatar, DASH_COOLDOWN, GRAVITY, Intent, PLAYER_SIZE, TOP_SPEED, at_speed, renew_speed_effect,
};
pub use keys::{KEY_NAMES, Key, Keys};
pub use terrain::{BLOCK, CELL, Hull, PhysicsBody, PlatformBody, Terrain, Vector};
pub use wire::{PLATFORM_SPEED, PlatformSchedule};

use super::{KeyEdge, Model};
#[allow(deprecated)]
pub use crate::compat::{Deck, Mass, Shuttle, renew_pace};
use crate::{
    Tick,
    scene::{Camera, Entity, Scene},
};

/// Predicts a seat that runs the shipped `Player` automaton with the default keys.
pub(super) struct PlayerModel;

impl Model for PlayerModel {
    fn name(&self) -> &'static str {
        wire::PLAYER_MODEL
    }

    fn predict(&self, me: &mut Entity, _camera: &mut Camera, world: &Scene, edges: &[KeyEdge]) {
        let Some(mut avatar) = Avatar::read(me) else { return };
        let solids = world.entities.iter().filter(|entity| entity.solid);
        let decks: Vec<_> = solids.map(|entity| PlatformBody::read(entity, world.tick)).collect();
        let terrain = Terrain { grid: &world.grid, decks: &decks };
        let down = avatar.held.apply(edges.iter().map(|edge| (edge.key.as_str(), edge.down)));
        let intent = shipped_intent(&mut avatar, down, world.tick);
        avatar.step(intent, terrain, world.tick);
        avatar.draw(me, terrain, world.tick);
        me.body = Some(avatar.body());
    }

    fn reads(&self, entity: &Entity) -> bool {
        entity.solid
    }
}

/// Returns what the shipped `Player` automaton would decide. The arena's prediction test checks
/// that the two agree.
fn shipped_intent(avatar: &mut Avatar, down: Keys, tick: Tick) -> Intent {
    let pointing = down.pointing();
    if down.has(Key::Dash) && tick >= avatar.dash_ready {
        let way = if pointing == (0, 0) { avatar.facing.step() } else { pointing };
        return Intent { dash: Some(way), ..Intent::default() };
    }
    if (down.has(Key::Pop) && avatar.use_ability(0, tick))
        || (down.has(Key::Wizz) && avatar.use_ability(1, tick))
    {
        return avatar.intent;
    }
    let (run, jump) = (pointing.0, down.has(Key::Jump));
    let drop = run == 0 && !jump && down.has(Key::Down) && !down.has(Key::Shoot);
    Intent { run, jump, drop, dash: None }
}

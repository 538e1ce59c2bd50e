//! Movement that the server steps and clients predict, written once.

pub mod arena;
pub mod runner;

use crate::{
    Name,
    scene::{Camera, Entity, Scene},
};

/// A key going down or up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyEdge {
    /// The game's name for the key.
    pub key: Name,
    /// Whether it went down.
    pub down: bool,
}

/// How a kind of body moves. All of its state, held keys included, is in the entity's axes and
/// [`Body`](crate::scene::Body), so a client can start from any scene.
pub trait Model: Sync {
    /// The name that bodies know it by.
    fn name(&self) -> &'static str;

    /// Moves `me` and its seat's `camera` from the tick before `world.tick` to `world.tick`,
    /// applying `edges` first. `world` has already advanced; its own copy of `me` is stale. The
    /// values may come from an untrusted file, and must not cause a panic or a long loop.
    fn predict(&self, me: &mut Entity, camera: &mut Camera, world: &Scene, edges: &[KeyEdge]);
}

/// Every model.
const MODELS: &[&dyn Model] = &[&runner::Running, &arena::PlayerModel];

/// The model of that name. A client that does not know one simply does not predict.
pub fn model(name: &str) -> Option<&'static dyn Model> {
    MODELS.iter().copied().find(|model| model.name() == name)
}

//! Holds the movement code that both the server and predicting clients run.

pub mod arena;
pub mod demolition;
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
    /// Whether the key went down.
    pub down: bool,
}

/// Moves one kind of body. All of a body's state, held keys included, is in its entity's axes and
/// [`Body`](crate::scene::Body), so a client can start predicting from any scene.
pub trait Model: Sync {
    /// Returns the name by which a [`Body`](crate::scene::Body) refers to this model.
    fn name(&self) -> &'static str;

    /// Moves `me` and its seat's `camera` from the tick before `world.tick` to `world.tick`,
    /// applying `edges` first. `world` has already advanced, and its own copy of `me` is stale. The
    /// values may come from an untrusted file, and must not cause a panic or a long loop.
    fn predict(&self, me: &mut Entity, camera: &mut Camera, world: &Scene, edges: &[KeyEdge]);

    /// Returns whether [`Model::predict`] looks at this entity. The rest may be left out of its
    /// `world`, which makes predicting in a crowd cheap.
    fn reads(&self, _entity: &Entity) -> bool {
        true
    }
}

/// Every model that clients can predict with.
const MODELS: &[&dyn Model] =
    &[&runner::RunnerModel, &arena::PlayerModel, &demolition::WalkerModel];

/// Returns the model with this name. A client does not predict a body whose model it lacks.
pub fn model(name: &str) -> Option<&'static dyn Model> {
    MODELS.iter().copied().find(|model| model.name() == name)
}

//! Keeps the world as it was at a death, for games that start the level again on that very tick.

use labcade_shared::{
    Tick,
    scene::{Event, Scene},
    timeline::{Frame, is_cut},
};

/// A connection that is well never leaves out more ticks than this.
const MAX_QUIET_TICKS: Tick = 30;

/// The world as it would have been on the tick of a death, had the level not started again.
#[derive(Default)]
pub(super) struct DeathScene(Option<Scene>);

impl DeathScene {
    /// Looks at a scene that has arrived, and at the one before it.
    pub fn observe(&mut self, before: Option<&Scene>, scene: &Scene) {
        self.0.take_if(|it| it.tick != scene.tick || it.match_id != scene.match_id);
        let is_death = scene.events.iter().any(|event| event.kind == Event::DEATH);
        let Some(before) = before.filter(|_| is_death && scene.players.len() == 1) else { return };
        let warp = |scene: &Scene| scene.avatar(0).map(|avatar| avatar.warp);
        let is_reset = is_cut(before, scene) || warp(before) != warp(scene);
        let ticks = scene.tick.saturating_sub(before.tick);
        if is_reset && before.match_id == scene.match_id && (1..=MAX_QUIET_TICKS).contains(&ticks) {
            let world = self.0.insert(before.clone());
            (0..ticks).for_each(|_| world.advance());
        }
    }

    /// Puts that world in a frame that has reached the death. The HUD and the events stay.
    pub fn apply(&self, frame: &mut Frame) {
        let Some(world) = self.0.as_ref().filter(|it| it.tick <= frame.scene.tick) else { return };
        let Frame { scene, places, view, .. } = Frame::exact(world.clone(), frame.seat);
        (frame.places, frame.view) = (places, view);
        let shown = &mut frame.scene;
        (shown.entities, shown.grid, shown.views) = (scene.entities, scene.grid, scene.views);
    }
}

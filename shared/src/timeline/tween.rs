//! Interpolates the motion between one scene and the next.

use std::sync::Arc;

use super::{Frame, Point, frame::camera};
use crate::{
    Seat,
    scene::{Camera, Entity, EntityId, MAX_ENTITIES, Scene},
};

/// A tick's motion may differ from the stated velocity by this many pixels and still be drawn as a
/// slide. No game moves anything by three cells in a tick, so more is an unmarked teleport.
const MAX_SLIDE_ERROR: f32 = 96.0;

/// Takes scenes one after another, and produces frames for the times between them.
///
/// A scene's tiles, HUD and states show as soon as it does, while its entities take one tick to
/// arrive from where they were. Times are in ticks, on any clock that only runs forward.
#[derive(Clone, Debug, Default)]
pub struct Tween {
    scene: Option<Arc<Scene>>,
    since: f64,
    /// How far each entity moves during this tick.
    moves: Vec<Point>,
    /// How far each camera moves during this tick.
    pans: Vec<Point>,
    glides: Vec<Glide>,
    /// For each seat, the keys of every scene since the last frame. Without these, a tap that lasts
    /// one tick could be missed.
    keys: Vec<u16>,
}

/// A sudden step that is spread over some ticks. Steps in quick succession add up.
#[derive(Clone, Debug)]
struct Glide {
    entity: EntityId,
    /// The entity's index in the scene that is being shown.
    index: usize,
    step: Point,
    since: f64,
    ticks: f64,
}

impl Tween {
    /// Returns the scene that is being shown.
    pub fn scene(&self) -> Option<&Scene> {
        self.scene.as_deref()
    }

    /// Shows a scene from `time` on, with nothing sliding into place.
    pub fn jump(&mut self, scene: Scene, time: f64) {
        self.jump_shared(scene.into(), time);
    }

    pub(super) fn jump_shared(&mut self, scene: Arc<Scene>, time: f64) {
        *self = Self { scene: Some(scene), since: time, ..Self::default() };
    }

    /// Shows the next tick's scene, or a newer version of this tick's, from `time` on. Any other
    /// scene is shown with a jump.
    pub fn show(&mut self, scene: Scene, time: f64) {
        self.show_shared(scene.into(), time);
    }

    pub(super) fn show_shared(&mut self, scene: Arc<Scene>, time: f64) {
        let follows = |old: &Arc<Scene>| {
            !is_cut(old, &scene) && matches!(scene.tick.checked_sub(old.tick), Some(0 | 1))
        };
        let Some(old) = self.scene.take().filter(follows) else {
            return self.jump_shared(scene, time);
        };
        let stepped = scene.tick != old.tick;

        self.note_keys(&scene);
        let old_moves =
            std::mem::replace(&mut self.moves, Vec::with_capacity(scene.entities.len()));
        self.glides.retain_mut(|glide| {
            let warp = old.entities.get(glide.index).map(|before| before.warp);
            let found = find(&scene, glide.entity, glide.index);
            let Some((index, new)) = found else { return false };
            glide.index = index;
            time < glide.since + glide.ticks && warp == Some(new.warp)
        });
        let mut likely = 0;
        for (index, new) in scene.entities.iter().enumerate() {
            let found = find(&old, new.id, likely).inspect(|(found, _)| likely = found + 1);
            let motion = found.filter(|(_, it)| it.warp == new.warp).map(|(old_index, before)| {
                let motion = self.follow(before, new, index, stepped, time);
                if stepped { motion } else { old_moves.get(old_index).copied().unwrap_or_default() }
            });
            self.moves.push(motion.unwrap_or_default());
        }
        if stepped {
            self.since = time;
            self.pans = old.views.iter().zip(&scene.views).map(|(a, b)| pan(a, b)).collect();
        }
        self.scene = Some(scene);
    }

    /// Shows a next tick on which everything simply continues, without copying the scene.
    pub(super) fn advance(&mut self, time: f64) {
        let Some(mut shared) = self.scene.take() else { return };
        let scene = Arc::make_mut(&mut shared);
        let old_views = scene.views.clone();
        let mut entities = std::mem::take(&mut scene.entities);
        scene.advance();
        self.moves.clear();
        self.moves.extend(entities.iter_mut().map(advance_entity));
        scene.entities = entities;
        self.pans = old_views.iter().zip(&scene.views).map(|(a, b)| pan(a, b)).collect();
        self.glides.retain(|glide| time < glide.since + glide.ticks);
        self.since = time;
        self.note_keys(scene);
        self.scene = Some(shared);
    }

    fn note_keys(&mut self, scene: &Scene) {
        self.keys.resize(scene.players.len(), 0);
        self.keys.iter_mut().zip(&scene.players).for_each(|(keys, player)| *keys |= player.keys);
    }

    /// Returns the frame to draw at `time`. It has no events, but has the keys of any tick that was
    /// skipped.
    pub fn frame(&mut self, time: f64, seat: Seat) -> Option<Frame> {
        let mut frame = Frame::exact(self.scene()?.clone(), seat);
        for (player, keys) in frame.scene.players.iter_mut().zip(self.keys.drain(..)) {
            player.keys |= keys;
        }
        let arrived = (time - self.since).clamp(0.0, 1.0);
        let behind = arrived as f32 - 1.0;
        frame.time += arrived;
        for (place, motion) in frame.places.iter_mut().zip(&self.moves) {
            *place = place.plus(*motion, behind);
        }
        for glide in &self.glides {
            let left = 1.0 - ((time - glide.since) / glide.ticks).clamp(0.0, 1.0) as f32;
            if let Some(place) = frame.places.get_mut(glide.index) {
                // The glide is fast at first, so that a key press shows at once.
                *place = place.plus(glide.step, -left * left);
            }
        }
        if matches!(camera(&frame.scene, seat), Some(Camera::Window { .. })) {
            let pan = self.pans.get(usize::from(seat)).or(self.pans.first());
            frame.view.shift(pan.copied().unwrap_or_default(), behind);
        }
        Some(frame)
    }

    /// Starts a glide if one is due, and returns the motion that is left to interpolate.
    fn follow(
        &mut self,
        before: &Entity,
        new: &Entity,
        index: usize,
        stepped: bool,
        time: f64,
    ) -> Point {
        let (mut x, mut y) = (before.x, before.y);
        if stepped {
            x.advance();
            y.advance();
        }
        let error = Point::from_subpixels(x.distance_to(new.x.at), y.distance_to(new.y.at));
        let travel = Point::travel(before, new);
        if new.look.glide == 0 {
            return if error != Point::default() && error.length() > MAX_SLIDE_ERROR {
                Point::default()
            } else {
                travel
            };
        }
        if error != Point::default() && self.glides.len() < MAX_ENTITIES {
            let ticks = new.look.glide.into();
            self.glides.push(Glide { entity: new.id, index, step: error, since: time, ticks });
        }
        travel.plus(error, -1.0)
    }
}

/// Returns whether everything jumps between two scenes.
pub fn is_cut(old: &Scene, new: &Scene) -> bool {
    old.cut != new.cut || old.level != new.level || old.match_id != new.match_id
}

/// Moves an entity on by one tick, and returns how far it went.
pub fn advance_entity(entity: &mut Entity) -> Point {
    let (x, y) = (entity.x, entity.y);
    entity.x.advance();
    entity.y.advance();
    Point::from_subpixels(x.distance_to(entity.x.at), y.distance_to(entity.y.at))
}

/// Finds an entity and its index. Trying the `likely` index first saves most of the searches.
fn find(scene: &Scene, id: EntityId, likely: usize) -> Option<(usize, &Entity)> {
    let index = match scene.entities.get(likely) {
        Some(entity) if entity.id == id => likely,
        _ => scene.entities.binary_search_by_key(&id, |entity| entity.id).ok()?,
    };
    Some((index, scene.entities.get(index)?))
}

/// Returns how far a window camera has moved in one tick, or zero if it jumped.
pub fn pan(old: &Camera, new: &Camera) -> Point {
    let (Camera::Window { x, y, .. }, Camera::Window { x: to_x, y: to_y, .. }) = (old, new) else {
        return Point::default();
    };
    let travel = Point::from_subpixels(x.distance_to(to_x.at), y.distance_to(to_y.at));
    if travel.length() > MAX_SLIDE_ERROR { Point::default() } else { travel }
}

//! Interpolates the motion between one scene and the next.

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
    scene: Option<Scene>,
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
    step: Point,
    since: f64,
    ticks: f64,
}

impl Tween {
    /// Returns the scene that is being shown.
    pub fn scene(&self) -> Option<&Scene> {
        self.scene.as_ref()
    }

    /// Shows a scene from `time` on, with nothing sliding into place.
    pub fn jump(&mut self, scene: Scene, time: f64) {
        *self = Self { scene: Some(scene), since: time, ..Self::default() };
    }

    /// Shows the next tick's scene, or a newer version of this tick's, from `time` on. Any other
    /// scene is shown with a jump.
    pub fn show(&mut self, scene: Scene, time: f64) {
        let follows = |old: &Scene| {
            !is_cut(old, &scene) && matches!(scene.tick.checked_sub(old.tick), Some(0 | 1))
        };
        let Some(old) = self.scene.take().filter(follows) else { return self.jump(scene, time) };
        let stepped = scene.tick != old.tick;

        self.keys.resize(scene.players.len(), 0);
        self.keys.iter_mut().zip(&scene.players).for_each(|(keys, player)| *keys |= player.keys);
        let old_moves = std::mem::take(&mut self.moves);
        self.glides.retain(|glide| {
            time < glide.since + glide.ticks
                && scene.entity(glide.entity).is_some_and(|new| earlier(&old, new).is_some())
        });
        for new in &scene.entities {
            let motion = earlier(&old, new).map(|(index, before)| {
                let motion = self.follow(before, new, stepped, time);
                if stepped { motion } else { old_moves.get(index).copied().unwrap_or_default() }
            });
            self.moves.push(motion.unwrap_or_default());
        }
        if stepped {
            self.since = time;
            self.pans = old.views.iter().zip(&scene.views).map(|(a, b)| pan(a, b)).collect();
        }
        self.scene = Some(scene);
    }

    /// Returns the frame to draw at `time`. It has no events, but has the keys of any tick that was
    /// skipped.
    pub fn frame(&mut self, time: f64, seat: Seat) -> Option<Frame> {
        let mut frame = Frame::exact(self.scene.clone()?, seat);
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
            let index = frame.scene.entities.binary_search_by_key(&glide.entity, |it| it.id);
            if let Some(place) = index.ok().and_then(|index| frame.places.get_mut(index)) {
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
    fn follow(&mut self, before: &Entity, new: &Entity, stepped: bool, time: f64) -> Point {
        let (mut x, mut y) = (before.x, before.y);
        if stepped {
            x.advance();
            y.advance();
        }
        let error = Point::from_subpixels(x.distance_to(new.x.at), y.distance_to(new.y.at));
        let travel = Point::travel(before, new);
        if new.look.glide == 0 {
            return if error.length() > MAX_SLIDE_ERROR { Point::default() } else { travel };
        }
        if error != Point::default() && self.glides.len() < MAX_ENTITIES {
            let ticks = new.look.glide.into();
            self.glides.push(Glide { entity: new.id, step: error, since: time, ticks });
        }
        travel.plus(error, -1.0)
    }
}

/// Returns whether everything jumps between two scenes.
pub fn is_cut(old: &Scene, new: &Scene) -> bool {
    old.cut != new.cut || old.level != new.level || old.match_id != new.match_id
}

/// Finds the same entity in an earlier scene, with its index, unless it has been teleported since.
fn earlier<'a>(old: &'a Scene, new: &Entity) -> Option<(usize, &'a Entity)> {
    let index = old.entities.binary_search_by_key(&new.id, |entity| entity.id).ok()?;
    let before = old.entities.get(index)?;
    (before.warp == new.warp).then_some((index, before))
}

/// Returns how far a window camera has moved in one tick, or zero if it jumped.
pub fn pan(old: &Camera, new: &Camera) -> Point {
    let (Camera::Window { x, y, .. }, Camera::Window { x: to_x, y: to_y, .. }) = (old, new) else {
        return Point::default();
    };
    let travel = Point::from_subpixels(x.distance_to(to_x.at), y.distance_to(to_y.at));
    if travel.length() > MAX_SLIDE_ERROR { Point::default() } else { travel }
}

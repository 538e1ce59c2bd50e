//! Eases a camera that follows the players.

use super::{Area, Frame, Seconds, frame::camera};
use crate::{Name, scene::Camera};

/// The view closes about two thirds of its distance in this time. That is long enough to hide the
/// bob of a jump, and short enough that a dash stays inside the camera's margin.
const EASING: Seconds = 0.15;

/// Smooths the motion of a [`Camera::Between`], and leaves other cameras alone.
#[derive(Clone, Debug, Default)]
pub struct CameraSmoother {
    last: Option<(CutKey, Area)>,
}

/// A scene's match, level and cut. The view jumps when any of them changes.
type CutKey = (Name, u32, u8);

impl CameraSmoother {
    /// Sets a frame's view. `elapsed` is the match time since the last frame.
    pub fn apply(&mut self, frame: &mut Frame, elapsed: Seconds) {
        let scene = &frame.scene;
        let last = self.last.take();
        let Some(camera @ Camera::Between { .. }) = camera(scene, frame.seat) else { return };
        let goal = Area::from(camera.rect(scene));
        let cut_key = (scene.match_id.clone(), scene.level, scene.cut);
        frame.view = goal;
        if let Some((_, from)) = last.filter(|(last_cut_key, _)| *last_cut_key == cut_key) {
            let left = (-elapsed.max(0.0) / EASING).exp() as f32;
            let mut behind = from.x - goal.x;
            let width = scene.grid.bounds().w as f32;
            if scene.stage.wraps && width > 0.0 {
                behind -= (behind / width).round() * width;
            }
            frame.view.x += behind * left;
            frame.view.y += (from.y - goal.y) * left;
            frame.view.w += (from.w - goal.w) * left;
            frame.view.h += (from.h - goal.h) * left;
        }
        self.last = Some((cut_key, frame.view));
    }
}

//! Eases a camera that follows the players.

use super::{Area, Frame, Seconds, frame::camera};
use crate::{Name, scene::Camera};

/// The time in which the view closes about two thirds of its distance: long enough to hide the
/// bob of a jump, short enough that a dash stays inside the camera's margin.
const EASING: Seconds = 0.15;

/// Smooths [`Camera::Between`]; other cameras pass through.
#[derive(Clone, Debug, Default)]
pub struct Lens {
    last: Option<(Shot, Area)>,
}

/// The match, level and cut. The view jumps when one changes.
type Shot = (Name, u32, u8);

impl Lens {
    /// Sets a frame's view, `elapsed` of the match's time after the last frame.
    pub fn aim(&mut self, frame: &mut Frame, elapsed: Seconds) {
        let scene = &frame.scene;
        let last = self.last.take();
        let Some(camera @ Camera::Between { .. }) = camera(scene, frame.seat) else { return };
        let goal = Area::from(camera.rect(scene));
        let shot = (scene.match_id.clone(), scene.level, scene.cut);
        frame.view = goal;
        if let Some((_, from)) = last.filter(|(last_shot, _)| *last_shot == shot) {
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
        self.last = Some((shot, frame.view));
    }
}

//! Describes the part of the world that a seat sees.

use serde::{Deserialize, Serialize};

use super::{Axis, EntityId, Rect, SUBPIXELS, Scene};

/// A seat's camera. Its rectangle is fitted into [`Stage::field`](super::Stage::field).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Camera {
    /// A window on the world, still or scrolling.
    Window {
        /// The window's left edge.
        x: Axis,
        /// The window's top edge.
        y: Axis,
        /// The window's width in pixels.
        w: i32,
        /// The window's height in pixels.
        h: i32,
    },
    /// A view that centres between two entities, by the shorter way round, and zooms to hold both.
    /// Clients work it out from the entities' places and ease towards it, so it costs no bytes.
    Between {
        /// The entities to keep in view.
        targets: [EntityId; 2],
        /// The pixels to keep clear between each target's centre and the view's sides. Half as many
        /// are kept above and below.
        margin: u16,
        /// The view's width in pixels when zoomed in furthest.
        min_width: u16,
    },
}

impl Default for Camera {
    fn default() -> Self {
        Self::fixed(Rect::default())
    }
}

impl Camera {
    /// Returns a window that stands still.
    pub fn fixed(rect: Rect) -> Self {
        Self::Window { x: Axis::pixels(rect.x), y: Axis::pixels(rect.y), w: rect.w, h: rect.h }
    }

    /// Returns the part of a scene that the camera shows, in world pixels. In a world that wraps,
    /// the rectangle may cross the seam.
    pub fn rect(&self, scene: &Scene) -> Rect {
        match *self {
            Self::Window { x, y, w, h } => Rect::new(x.pixel(), y.pixel(), w, h),
            Self::Between { targets, margin, min_width } => {
                between(scene, targets, margin.into(), min_width.into())
                    .unwrap_or_else(|| scene.grid.bounds())
            }
        }
    }

    pub(super) fn advance(&mut self) {
        if let Self::Window { x, y, .. } = self {
            x.advance();
            y.advance();
        }
    }
}

fn between(scene: &Scene, targets: [EntityId; 2], margin: i64, min_width: i64) -> Option<Rect> {
    let [first, second] = targets.map(|id| scene.entity(id));
    let (first, second) = (first.or(second)?, second.or(first)?);
    let dx = i64::from(first.x.distance_to(second.x.at) / SUBPIXELS);
    let dy = i64::from(second.y.pixel()) - i64::from(first.y.pixel());
    let field = scene.stage.field;
    let (across, down) = (i64::from(field.w.max(1)), i64::from(field.h.max(1)));
    let widest = i64::from(i32::MAX);
    let w = min_width.max(dx.abs() + 2 * margin).max((dy.abs() + margin) * across / down);
    let w = w.min(widest);
    let h = (w * down / across).min(widest);
    let x = i64::from(first.x.pixel()) + (i64::from(first.w) + dx - w) / 2;
    let y = i64::from(first.y.pixel()) + (i64::from(first.h) + dy - h) / 2;
    // Nothing is shown below the ground: spare height goes to the sky.
    let y = y.min(i64::from(scene.grid.bounds().h) - h);
    Some(Rect::new(x as i32, y as i32, w as i32, h as i32))
}

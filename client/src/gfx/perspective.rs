//! The 3-D view's camera.

use macroquad::prelude::{Rect, Vec2, vec2};

use super::{contain, painter::corners};

/// How far the camera leans from straight down, in radians.
const LEAN: f32 = 0.7;
/// The camera's distance from the board's middle, in lengths of the board's longer side.
const DISTANCE: f32 = 1.9;

/// A camera that looks at a board in perspective, from above its near edge.
pub struct PerspectiveCamera {
    ground: Rect,
    turn: Vec2,
    /// The sine and cosine of [`LEAN`].
    lean: (f32, f32),
    distance: f32,
    origin: Vec2,
    zoom: f32,
}

impl PerspectiveCamera {
    /// Creates a camera that fits `ground` into a rectangle of device pixels. The ground is turned
    /// by `turn` radians, and everything between the two `heights` fits too.
    pub fn new(ground: Rect, heights: [f32; 2], turn: f32, screen: Rect) -> Self {
        let (turn, lean) = (Vec2::from_angle(turn), LEAN.sin_cos());
        let distance = DISTANCE * ground.size().max_element().max(1.0);
        let raw = Self { ground, turn, lean, distance, origin: Vec2::ZERO, zoom: 1.0 };
        let points = heights.map(|height| corners(ground).map(|at| raw.project(at, height)));
        let extreme = |pick: fn(Vec2, Vec2) -> Vec2| {
            points.into_iter().flatten().reduce(pick).unwrap_or_default()
        };
        let (least, size) = (extreme(Vec2::min), extreme(Vec2::max) - extreme(Vec2::min));
        let place = contain(screen, size);
        let zoom = place.w / size.x.max(1.0);
        Self { origin: place.point() - least * zoom, zoom, ..raw }
    }

    /// Returns the part of the world that the camera shows.
    pub fn ground(&self) -> Rect {
        self.ground
    }

    /// Returns the device pixels in a world pixel at the board's middle.
    pub fn scale(&self) -> f32 {
        self.zoom
    }

    /// Returns where a point of the world, at a height above the ground, is in device pixels.
    #[inline]
    pub fn project(&self, point: Vec2, height: f32) -> Vec2 {
        let flat = self.turn.rotate(point - self.ground.center());
        let ((sin, cos), distance) = (self.lean, self.distance);
        let depth = (distance - flat.y * sin - height * cos).max(distance / 8.0);
        self.origin + vec2(flat.x, flat.y * cos - height * sin) * (distance / depth * self.zoom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_board_fits_with_its_near_edge_wider_and_tall_things_higher() {
        let (ground, screen) =
            (Rect::new(0.0, 0.0, 960.0, 832.0), Rect::new(10.0, 20.0, 480.0, 400.0));
        let camera = PerspectiveCamera::new(ground, [0.0, 64.0], 0.0, screen);
        let [far_left, far_right, near_right, near_left] =
            corners(ground).map(|at| camera.project(at, 0.0));
        assert!(near_right.x - near_left.x > far_right.x - far_left.x);
        assert!(near_left.x > screen.x - 0.1 && near_right.x < screen.right() + 0.1);
        assert!((screen.y..far_left.y).contains(&camera.project(ground.point(), 64.0).y));
    }
}

//! Draws in a coordinate system with its own origin, scale and clipping bounds.

use labcade_art::Library;
use macroquad::prelude::{Color, Rect, Vec2, vec2};

use super::{Art, Gfx, PerspectiveCamera, Region, colour};

/// Draws in its own units, and never outside its bounds. Clicks are mapped through the same
/// painter.
#[derive(Clone, Copy)]
pub struct Painter<'a> {
    pub(super) gfx: &'a Gfx,
    /// The device pixel at the painter's (0, 0).
    origin: Vec2,
    /// The device pixels in one of the painter's units.
    scale: f32,
    bounds: Rect,
    /// In the 3-D view, the camera and the height above the ground.
    camera: Option<(&'a PerspectiveCamera, f32)>,
}

impl<'a> Painter<'a> {
    pub(super) fn new(gfx: &'a Gfx, size: Vec2) -> Self {
        let bounds = Rect::new(0.0, 0.0, size.x, size.y);
        Self { gfx, origin: Vec2::ZERO, scale: 1.0, bounds, camera: None }
    }

    /// Returns the area that the painter can draw on.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// Returns the device pixels in one of the painter's units.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// Returns whether to leave out shaking, flashing and idle motion.
    pub fn reduces_motion(&self) -> bool {
        self.gfx.reduces_motion.get()
    }

    /// Returns the built-in sprites.
    pub fn sprites(&self) -> &'a Library<Art> {
        &self.gfx.sprites
    }

    /// Returns a painter for the same area, in units that are `factor` times as large.
    pub fn scaled(&self, factor: f32) -> Self {
        let bounds = rect_at(self.bounds.point() / factor, self.bounds.size() / factor);
        Self { scale: self.scale * factor, bounds, ..*self }
    }

    /// Returns a painter with the same units that is clipped to a rectangle.
    pub fn clipped(&self, to: Rect) -> Self {
        Self { bounds: self.bounds.intersect(to).unwrap_or_default(), ..*self }
    }

    /// Returns a painter that maps `source` onto `place`, centred and as large as fits.
    pub fn viewport(&self, source: Rect, place: Rect) -> Self {
        let place = contain(place, source.size());
        let zoom = place.w / source.w.max(1.0);
        let visible = self.clipped(place).bounds;
        let corner = source.point() + (visible.point() - place.point()) / zoom;
        let scale = self.scale * zoom;
        let origin = (self.local_to_screen(place.point()).round() - source.point() * scale).round();
        Self { origin, scale, bounds: rect_at(corner, visible.size() / zoom), ..*self }
    }

    /// Returns a painter that draws on a level plane of the 3-D view, in world pixels.
    pub fn at_height(&self, camera: &'a PerspectiveCamera, height: f32) -> Self {
        let (bounds, scale) = (camera.ground(), camera.scale());
        Self { camera: Some((camera, height)), bounds, scale, ..*self }
    }

    /// Converts a point from the painter's units to device pixels.
    pub fn local_to_screen(&self, point: Vec2) -> Vec2 {
        match self.camera {
            Some((camera, height)) => camera.project(point, height),
            None => self.origin + point * self.scale,
        }
    }

    /// Converts a rectangle from the painter's units to device pixels.
    pub fn screen_rect(&self, rect: Rect) -> Rect {
        rect_at(self.local_to_screen(rect.point()), rect.size() * self.scale)
    }

    /// Converts a point from device pixels to the painter's units.
    pub fn screen_to_local(&self, pixel: Vec2) -> Vec2 {
        (pixel - self.origin) / self.scale
    }

    /// Converts a rectangle from device pixels to the painter's units.
    pub fn local_rect(&self, pixels: Rect) -> Rect {
        rect_at(self.screen_to_local(pixels.point()), pixels.size() / self.scale)
    }

    pub(super) fn blit(&self, region: &Region, mut texels: Rect, mut place: Rect, tint: Color) {
        let bounds = self.bounds;
        let is_inside = (place.x >= bounds.x)
            & (place.y >= bounds.y)
            & (place.right() <= bounds.right())
            & (place.bottom() <= bounds.bottom());
        if !is_inside {
            let Some(seen) = bounds.intersect(place) else { return };
            let density = texels.size() / place.size();
            let corner = texels.point() + (seen.point() - place.point()) * density;
            (texels, place) = (rect_at(corner, seen.size() * density), seen);
        }
        if !(place.w > 0.0 && place.h > 0.0) {
            return;
        }
        let [top_left, top_right, bottom_right, bottom_left] = corners(place);
        let corners = match self.camera {
            Some((camera, height)) => {
                let project = |point| camera.project(point, height);
                [project(top_left), project(top_right), project(bottom_right), project(bottom_left)]
            }
            None => {
                // Whole device pixels keep text sharp and leave no cracks between tiles.
                let from = snap(self.origin + top_left * self.scale);
                let to = snap(self.origin + bottom_right * self.scale);
                if from.x == to.x || from.y == to.y {
                    return;
                }
                [from, vec2(to.x, from.y), to, vec2(from.x, to.y)]
            }
        };
        self.gfx.batch.borrow_mut().push(region, texels, corners, tint);
    }

    pub fn fill(&self, rect: Rect, colour: Color) {
        self.blit(&self.gfx.white, self.gfx.white.texels, rect, colour);
    }

    /// Draws a border just inside a rectangle.
    pub fn outline(&self, rect: Rect, thickness: f32, colour: Color) {
        let side = Rect::new(rect.x, rect.y + thickness, thickness, rect.h - 2.0 * thickness);
        self.fill(Rect { h: thickness, ..rect }, colour);
        self.fill(Rect { y: rect.bottom() - thickness, h: thickness, ..rect }, colour);
        self.fill(side, colour);
        self.fill(Rect { x: rect.right() - thickness, ..side }, colour);
    }

    /// Fills a rectangle, leaving out its corners.
    pub fn fill_rounded(&self, rect: Rect, colour: Color) {
        let edge = Rect::new(rect.x + 2.0, rect.y, rect.w - 4.0, 2.0);
        self.fill(edge, colour);
        self.fill(inset(rect, 0.0, 2.0), colour);
        self.fill(Rect { y: rect.bottom() - 2.0, ..edge }, colour);
    }

    /// Draws a framed box as a background for other things.
    pub fn panel(&self, rect: Rect) {
        self.fill_rounded(inset(rect, -2.0, -2.0), colour::INK);
        self.fill_rounded(rect, colour::IRON);
        self.fill_rounded(inset(rect, 2.0, 2.0), colour::NIGHT);
    }

    /// Draws a game's sprite, if there is one, inside a box.
    pub fn icon(&self, game: &str, name: &str, place: Rect, time: f64) {
        if let Some(art) = self.sprites().get(game, name) {
            art.draw_inside(self, place, time, colour::UNTINTED);
        }
    }
}

/// Rounds to a whole pixel so that a half, give or take a float's error, always goes the same way.
fn snap(pixel: Vec2) -> Vec2 {
    // A cast rounds down on the screen's side of 0, and `floor` is a library call on older CPUs.
    (pixel + 0.51).as_ivec2().as_vec2()
}

fn rect_at(corner: Vec2, size: Vec2) -> Rect {
    Rect::new(corner.x, corner.y, size.x, size.y)
}

/// Returns a rectangle's corners, clockwise from the top left.
pub(super) fn corners(rect: Rect) -> [Vec2; 4] {
    let (right, bottom) = (rect.right(), rect.bottom());
    [vec2(rect.x, rect.y), vec2(right, rect.y), vec2(right, bottom), vec2(rect.x, bottom)]
}

/// Returns a rectangle with margins taken off its sides, and off its top and bottom.
pub fn inset(rect: Rect, sides: f32, ends: f32) -> Rect {
    Rect::new(rect.x + sides, rect.y + ends, rect.w - 2.0 * sides, rect.h - 2.0 * ends)
}

/// Returns a rectangle of this size in the middle of another.
pub fn centred(outer: Rect, size: Vec2) -> Rect {
    rect_at(outer.center() - size / 2.0, size)
}

/// Returns the largest rectangle of a shape that fits in another, centred.
pub fn contain(outer: Rect, shape: Vec2) -> Rect {
    let shape = shape.max(Vec2::ONE);
    centred(outer, shape * (outer.size() / shape).min_element())
}

/// Returns the scale at which one size fits in another. It is a whole number, unless that would
/// waste a lot of room.
pub fn fit_scale(inner: Vec2, outer: Vec2) -> f32 {
    const LEAST_SHARE: f32 = 0.85;
    let exact = (outer / inner.max(Vec2::ONE)).min_element().max(0.01);
    if exact.floor() >= exact * LEAST_SHARE { exact.floor() } else { exact }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_is_whole_unless_that_wastes_much_room() {
        let scale = |side| fit_scale(Vec2::splat(480.0), vec2(1920.0, side));
        assert_eq!([240.0, 480.0, 540.0, 720.0, 1080.0].map(scale), [0.5, 1.0, 1.0, 1.5, 2.0]);
    }
}

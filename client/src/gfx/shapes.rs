//! Draws lines, ellipses and polygons, by cutting them into convex pieces.

use std::f32::consts::TAU;

use macroquad::prelude::{Color, Rect, Vec2, vec2};

use super::Painter;

/// The fewest and the most corners of an ellipse.
const ELLIPSE_CORNERS: [f32; 2] = [12.0, 96.0];

impl Painter<'_> {
    /// Draws a line with square ends. It is at least one device pixel wide.
    pub fn line(&self, from: Vec2, to: Vec2, width: f32, colour: Color) {
        let along = (to - from).normalize_or(Vec2::X) * self.visible_width(width) / 2.0;
        let (from, to, across) = (from - along, to + along, along.perp());
        self.fill_convex(&[from - across, to - across, to + across, from + across], colour);
    }

    /// Draws an edge that is centred on a rectangle's sides.
    pub fn stroke_rect(&self, place: Rect, width: f32, colour: Color) {
        let width = self.visible_width(width);
        self.outline(super::inset(place, -width / 2.0, -width / 2.0), width, colour);
    }

    pub fn fill_ellipse(&self, place: Rect, colour: Color) {
        let corners = self.turns(place).map(|way| place.center() + way * place.size() / 2.0);
        self.fill_convex(&corners.collect::<Vec<_>>(), colour);
    }

    pub fn stroke_ellipse(&self, place: Rect, width: f32, colour: Color) {
        let (radius, half) = (place.size() / 2.0, self.visible_width(width) / 2.0);
        let (inner, outer) = ((radius - half).max(Vec2::ZERO), radius + half);
        let ways: Vec<_> = self.turns(place).collect();
        for (from, to) in edges(&ways) {
            let piece = [from * inner, from * outer, to * outer, to * inner];
            self.fill_convex(&piece.map(|corner| place.center() + corner), colour);
        }
    }

    /// Fills a polygon, which may be concave.
    pub fn fill_polygon(&self, corners: &[Vec2], colour: Color) {
        trapezoids(corners).iter().for_each(|piece| self.fill_convex(piece, colour));
    }

    pub fn stroke_polygon(&self, corners: &[Vec2], width: f32, colour: Color) {
        edges(corners).for_each(|(from, to)| self.line(from, to, width, colour));
    }

    fn visible_width(&self, width: f32) -> f32 {
        width.max(self.scale().recip())
    }

    /// Returns the directions of enough corners for an ellipse to look round.
    fn turns(&self, place: Rect) -> impl Iterator<Item = Vec2> + use<> {
        let [fewest, most] = ELLIPSE_CORNERS;
        let pixels = place.size().abs().max_element() * self.scale();
        let count = (pixels.sqrt().ceil() * 4.0).clamp(fewest, most);
        (0..count as usize).map(move |corner| Vec2::from_angle(TAU * corner as f32 / count))
    }

    fn fill_convex(&self, corners: &[Vec2], colour: Color) {
        let mut corners = clip(corners, self.bounds());
        corners.iter_mut().for_each(|corner| *corner = self.local_to_screen(*corner));
        let (white, mut batch) = (&self.gfx.white, self.gfx.batch.borrow_mut());
        // Each quad is two triangles of a fan.
        for at in (1..corners.len().saturating_sub(1)).step_by(2) {
            let last = corners[(at + 2).min(corners.len() - 1)];
            batch.push(
                white,
                white.texels,
                [corners[0], corners[at], corners[at + 1], last],
                colour,
            );
        }
    }
}

fn edges(corners: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> + Clone {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// Returns the part of a convex polygon that is in a rectangle, by Sutherland and Hodgman's method.
fn clip(corners: &[Vec2], to: Rect) -> Vec<Vec2> {
    let sides =
        [(Vec2::X, to.x), (Vec2::Y, to.y), (-Vec2::X, -to.right()), (-Vec2::Y, -to.bottom())];
    sides.into_iter().fold(corners.to_vec(), |corners, (inward, start)| {
        let depth = |corner: Vec2| corner.dot(inward) - start;
        if corners.iter().all(|&corner| depth(corner) >= 0.0) {
            return corners;
        }
        let kept = edges(&corners).flat_map(|(from, to)| {
            let crosses = (depth(from) < 0.0) != (depth(to) < 0.0);
            let crossing = || from.lerp(to, depth(from) / (depth(from) - depth(to)));
            [(depth(from) >= 0.0).then_some(from), crosses.then(crossing)]
        });
        kept.flatten().collect()
    })
}

/// Cuts a polygon into trapezoids, at the height of each of its corners.
fn trapezoids(corners: &[Vec2]) -> Vec<[Vec2; 4]> {
    let mut heights: Vec<f32> = corners.iter().map(|corner| corner.y).collect();
    heights.sort_by(f32::total_cmp);
    heights.dedup();
    let mut pieces = Vec::new();
    for (&top, &bottom) in heights.iter().zip(heights.iter().skip(1)) {
        let crossing =
            edges(corners).filter(|(a, b)| a.y.min(b.y) <= top && a.y.max(b.y) >= bottom);
        let ends = |(a, b): (Vec2, Vec2)| {
            [top, bottom].map(|y| vec2(a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), y))
        };
        let mut sides: Vec<_> = crossing.map(ends).collect();
        sides.sort_by(|a, b| (a[0].x + a[1].x).total_cmp(&(b[0].x + b[1].x)));
        let pairs = sides.as_chunks::<2>().0.iter();
        pieces.extend(pairs.map(|[left, right]| [left[0], right[0], right[1], left[1]]));
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(corners: &[Vec2]) -> f32 {
        edges(corners).map(|(from, to)| from.perp_dot(to)).sum::<f32>().abs() / 2.0
    }

    #[test]
    fn a_concave_polygon_is_covered_exactly() {
        let arrow = [vec2(0.0, 0.0), vec2(4.0, 4.0), vec2(8.0, 0.0), vec2(4.0, 8.0)];
        assert_eq!(trapezoids(&arrow).iter().map(|piece| area(piece)).sum::<f32>(), 16.0);
    }

    #[test]
    fn nothing_is_drawn_outside_the_bounds() {
        let triangle = [vec2(-4.0, 0.0), vec2(4.0, 0.0), vec2(4.0, 8.0)];
        assert_eq!(area(&clip(&triangle, Rect::new(0.0, 0.0, 2.0, 100.0))), 10.0);
        assert_eq!(clip(&triangle, Rect::new(10.0, 0.0, 2.0, 2.0)), []);
    }
}

//! The geometry of Tiled's objects, in whole pixels.

/// A position or size in Tiled's pixels.
pub type Point = (i64, i64);

/// Sines and cosines are fractions of this.
const ONE: i64 = 1 << 16;

/// The edge of an object.
#[derive(Clone, Debug)]
pub struct Outline {
    pub points: Vec<Point>,
    /// Whether it encloses an area, and is not just a line.
    pub closed: bool,
}

impl Outline {
    pub fn rectangle((w, h): Point) -> Self {
        Self { points: vec![(0, 0), (w, 0), (w, h), (0, h)], closed: true }
    }

    pub fn ellipse((w, h): Point) -> Self {
        let along = |size: i64, degrees| divide(size * (ONE + sine(degrees)), 2 * ONE);
        let points = (0..360).step_by(30).map(|angle| (along(w, angle + 90), along(h, angle)));
        Self { points: points.collect(), closed: true }
    }

    pub fn moved(mut self, by: Point) -> Self {
        self.points.iter_mut().for_each(|(x, y)| (*x, *y) = (*x + by.0, *y + by.1));
        self
    }

    /// Turns the outline clockwise about the origin.
    pub fn turned(mut self, degrees: i64) -> Self {
        let (sin, cos) = (sine(degrees), sine(degrees + 90));
        for (x, y) in &mut self.points {
            (*x, *y) = (divide(*x * cos - *y * sin, ONE), divide(*x * sin + *y * cos, ONE));
        }
        self
    }

    /// Returns the top left corner and the size of the box around the outline.
    pub fn bounds(&self) -> (Point, Point) {
        let first = self.points.first().copied().unwrap_or_default();
        let least = self.points.iter().fold(first, |a, b| (a.0.min(b.0), a.1.min(b.1)));
        let most = self.points.iter().fold(first, |a, b| (a.0.max(b.0), a.1.max(b.1)));
        (least, (most.0 - least.0, most.1 - least.1))
    }

    /// Returns true if the outline is an upright rectangle, a straight line or a point.
    pub fn fills_its_bounds(&self) -> bool {
        self.points.len() <= 4 && self.closed && self.edges().all(|(a, b)| a.0 == b.0 || a.1 == b.1)
            || matches!(self.bounds().1, (0, _) | (_, 0))
    }

    /// Returns true if the outline, or the area within it, meets the box between two corners.
    pub fn meets(&self, least: Point, most: Point) -> bool {
        let corners = [least, (most.0, least.1), most, (least.0, most.1)];
        let crosses = |(a, b): (Point, Point)| {
            let sides = corners.map(|corner| side(a, b, corner));
            (a.0.max(b.0) >= least.0 && a.0.min(b.0) <= most.0)
                && (a.1.max(b.1) >= least.1 && a.1.min(b.1) <= most.1)
                && !(sides == [1; 4] || sides == [-1; 4])
        };
        let passes_on_the_right = |&(a, b): &(Point, Point)| {
            (a.1 > least.1) != (b.1 > least.1) && (side(a, b, least) > 0) == (b.1 > a.1)
        };
        self.edges().any(crosses)
            || self.closed && self.edges().filter(passes_on_the_right).count() % 2 == 1
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        let closing = self.points.first().filter(|_| self.closed);
        self.points.iter().copied().zip(self.points.iter().skip(1).chain(closing).copied())
    }
}

/// Divides, and rounds to the nearest whole number.
pub fn divide(number: i64, by: i64) -> i64 {
    (number + by / 2).div_euclid(by)
}

/// Tells which side of the line from `a` to `b` a point is on, as 1, 0 or -1.
fn side(a: Point, b: Point, point: Point) -> i128 {
    let from_a = |to: Point| (i128::from(to.0 - a.0), i128::from(to.1 - a.1));
    let (line, point) = (from_a(b), from_a(point));
    (line.0 * point.1 - line.1 * point.0).signum()
}

/// This is Bhaskara's formula, which is exact at right angles and within 0.2 % elsewhere.
fn sine(degrees: i64) -> i64 {
    let angle = degrees.rem_euclid(180);
    let product = angle * (180 - angle);
    let size = 4 * product * ONE / (40_500 - product);
    if degrees.rem_euclid(360) < 180 { size } else { -size }
}

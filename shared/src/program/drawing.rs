//! Packs the way that a program's entity is drawn into the entity's body.
//!
//! A body's numbers are sent only when they change, so a fading colour costs a few bytes and leaves
//! the codec's dictionary alone. No client predicts a body whose model it does not know.

use serde::{Deserialize, Serialize};

use super::Colour;
use crate::{
    Name,
    scene::{Align, Body, Entity},
};

const MODEL: &str = "drawing";
/// The numbers before the points: the rank, the flags, three colours, the stroke and the count.
const FIXED_NUMBERS: usize = 10;
const SHAPES: [Option<Shape>; 5] =
    [None, Some(Shape::Rect), Some(Shape::Ellipse), Some(Shape::Line), Some(Shape::Polygon)];
const ALIGNS: [Option<Align>; 4] =
    [None, Some(Align::Left), Some(Align::Centre), Some(Align::Right)];
const ALIGN_SHIFT: u32 = 3;
const FLIP: i32 = 1 << 5;

/// The outline of an entity that has no sprite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// The entity's box.
    #[serde(alias = "rectangle", alias = "square")]
    Rect,
    /// The ellipse that fits the box.
    #[serde(alias = "circle", alias = "oval")]
    Ellipse,
    /// A line from (x, y) to (x + w, y + h).
    Line,
    /// The polygon through [`Drawing::points`].
    Polygon,
}

/// How a program's entity is drawn, beside its sprite and its text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Drawing {
    /// Entities are drawn in rising order of rank, and then of id.
    pub rank: i32,
    /// The shape that the program named.
    pub shape: Option<Shape>,
    /// The colour of the shape, or else of the text.
    pub colour: Option<Colour>,
    /// The colour that the sprite's own are multiplied by.
    pub tint: Option<Colour>,
    /// The colour of the shape's edge.
    pub outline: Option<Colour>,
    /// The width of the edge or the line in sub-pixels, or 0 for the default.
    pub stroke: i32,
    /// Whether the sprite is mirrored left to right.
    pub flip: bool,
    /// Which part of the text is at the entity's x.
    pub align: Option<Align>,
    /// A polygon's corners, in sub-pixels from the entity's place.
    pub points: Vec<[i32; 2]>,
}

impl Drawing {
    /// The most corners of a polygon.
    pub const MAX_POINTS: usize = 16;

    /// Reads an entity's drawing. An entity of a built-in game has the default one.
    pub fn of(entity: &Entity) -> Self {
        let numbers = numbers(entity);
        let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
        let colour = |index| Colour::unpack(number(index), number(index + 1));
        let flags = number(1);
        let point = |index| [0, 1].map(|axis| number(FIXED_NUMBERS + 2 * index + axis));
        Self {
            rank: number(0),
            shape: SHAPES.get(flags as usize % (1 << ALIGN_SHIFT)).copied().flatten(),
            align: ALIGNS[(flags >> ALIGN_SHIFT) as usize % ALIGNS.len()],
            flip: flags & FLIP != 0,
            colour: colour(2),
            tint: colour(4),
            outline: colour(6),
            stroke: number(8),
            points: (0..(number(9) as usize).min(Self::MAX_POINTS)).map(point).collect(),
        }
    }

    /// Returns the rank of an entity's drawing, without reading the rest.
    pub fn rank_of(entity: &Entity) -> i32 {
        numbers(entity).first().copied().unwrap_or(0)
    }

    /// Returns the body that carries this drawing. The default drawing needs none.
    pub fn to_body(&self) -> Option<Body> {
        let shape = SHAPES.iter().position(|it| *it == self.shape).unwrap_or(0) as i32;
        let align = ALIGNS.iter().position(|it| *it == self.align).unwrap_or(0) as i32;
        let flags = shape | align << ALIGN_SHIFT | if self.flip { FLIP } else { 0 };
        let [colour, tint, outline] = [self.colour, self.tint, self.outline].map(Colour::pack);
        let pairs =
            [[self.rank, flags], colour, tint, outline, [self.stroke, self.points.len() as i32]];
        let fixed = pairs.as_flattened();
        let used = fixed.iter().rposition(|&number| number != 0)?;
        let state = [&fixed[..=used], self.points.as_flattened()].concat();
        Some(Body { model: Name::new_static(MODEL), state })
    }

    /// Returns the shape to draw for an entity. A colour alone means a rectangle.
    pub fn shape_for(&self, entity: &Entity) -> Option<Shape> {
        let is_plain = entity.look.sprite.is_empty() && entity.text.is_empty();
        let has_colour = self.colour.is_some() || self.outline.is_some();
        self.shape.or((is_plain && has_colour).then_some(Shape::Rect))
    }
}

fn numbers(entity: &Entity) -> &[i32] {
    entity.body.as_ref().filter(|body| body.model == MODEL).map_or(&[], |body| &body.state)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drawing_is_read_back_from_its_body() {
        let full = Drawing {
            rank: 3,
            shape: Some(Shape::Polygon),
            colour: Colour::parse("#123"),
            tint: Colour::parse("transparent"),
            outline: Colour::parse("red"),
            stroke: 480,
            flip: true,
            align: Some(Align::Right),
            points: vec![[0, -1], [5, 6], [0, 0]],
        };
        for drawing in [full, Drawing { flip: true, ..Drawing::default() }, Drawing::default()] {
            let entity = Entity { body: drawing.to_body(), ..Entity::default() };
            assert_eq!(Drawing::of(&entity), drawing);
        }
        assert_eq!(Drawing::default().to_body(), None);
    }
}

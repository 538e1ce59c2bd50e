//! Draws a sprite or a picture, fitting it to a box in the way that its style asks.

use labcade_art::{Fit, Picture, Style};
use macroquad::prelude::{Color, Rect, Vec2, vec2};

use super::{Painter, Region, centred, contain, fit_scale};

/// More repeats than this along one side would be too small to see.
const MAX_REPEATS: usize = 256;
/// In a box of fewer device pixels than this each way, a sprite's borders and repeats cannot be told
/// from the whole sprite stretched, which takes one quad.
const MIN_SLICED_PIXELS: f32 = 24.0;
/// A standing figure may be this many times as high as its box, as Bomb Guy is in his cell.
const MAX_STANDING_HEIGHT: f32 = 1.5;

/// How a program's entity shows its art.
#[derive(Clone, Copy)]
pub struct Scaling {
    pub keeps_shape: bool,
    pub flip: bool,
    pub tint: Color,
}

/// A built-in sprite or a pack's picture.
#[derive(Clone)]
pub struct Art {
    frames: Vec<Region>,
    size: Vec2,
    pub style: Style,
    /// Whether this is a PNG or JPEG. Those have no size in the world, so they take the size of
    /// their box.
    takes_box_size: bool,
}

impl Art {
    pub(super) fn new(frames: Vec<Region>, size: Vec2, style: Style) -> Self {
        Self { frames, size, style, takes_box_size: false }
    }

    /// Sends a pack's picture to the graphics card.
    pub fn upload(picture: Picture) -> Self {
        let upload = |mut rgba: Vec<u8>| {
            for [colour @ .., alpha] in rgba.as_chunks_mut::<4>().0 {
                if *alpha < u8::MAX {
                    *colour = colour.map(|part| (u16::from(part) * u16::from(*alpha) / 255) as u8);
                }
            }
            Region::upload(picture.width as usize, &rgba)
        };
        Self {
            frames: picture.frames.into_iter().map(upload).collect(),
            size: vec2(picture.width as f32, picture.height as f32),
            takes_box_size: picture.style.is_none(),
            style: picture.style.unwrap_or(Style { fit: Fit::Centre, ..Style::default() }),
        }
    }

    /// Returns this picture as a replacement for a built-in sprite. A PNG or JPEG takes the
    /// original's style.
    pub fn replacing(&self, original: Option<&Self>) -> Self {
        let mut art = self.clone();
        if let Some(original) = original.filter(|_| self.takes_box_size) {
            art.style = original.style.clone();
            if matches!(art.style.fit, Fit::Tile | Fit::Slice(_)) {
                art.style.fit = Fit::Stretch;
            }
        }
        art
    }

    /// Returns the art's own size in world pixels.
    pub fn size(&self) -> Vec2 {
        self.size * f32::from(self.style.scale)
    }

    /// Returns the frame to show after this many ticks, at the art's own rate.
    pub fn frame_at(&self, ticks: f64) -> usize {
        (ticks / f64::from(self.style.rate)) as usize
    }

    /// Returns how many ticks the animation takes to play once.
    pub fn ticks(&self) -> f64 {
        self.frames.len() as f64 * f64::from(self.style.rate)
    }

    /// Draws a frame stretched to cover a box exactly.
    pub fn stretch(&self, painter: &Painter, place: Rect, frame: usize, tint: Color) {
        let region = self.region(frame);
        painter.blit(region, region.texels, place, tint);
    }

    fn region(&self, frame: usize) -> &Region {
        match &self.frames[..] {
            [only] => only,
            frames => &frames[frame % frames.len()],
        }
    }

    /// Draws the art as an icon, keeping its shape and as large as fits.
    pub fn draw_inside(&self, painter: &Painter, place: Rect, ticks: f64, tint: Color) {
        let zoom = fit_scale(self.size, place.size());
        self.stretch(painter, centred(place, self.size * zoom), self.frame_at(ticks), tint);
    }

    /// Draws the art for an entity's box, according to its style's fit.
    pub fn draw(&self, painter: &Painter, place: Rect, frame: usize, tint: Color) {
        let place = match (self.style.fit, self.takes_box_size) {
            (Fit::Feet, false) => standing(place, self.size()),
            (Fit::Feet, true) => standing(place, self.size * place.w / self.size.x),
            (Fit::Centre, false) => centred(place, self.size()),
            (Fit::Centre, true) => contain(place, self.size),
            (Fit::Stretch, _) => place,
            (Fit::Tile, _) => return self.repeat(painter, place, frame, tint, [0; 4]),
            (Fit::Slice(borders), _) => return self.repeat(painter, place, frame, tint, borders),
        };
        self.stretch(painter, place, frame, tint);
    }

    /// Draws the art for a program's entity, whose box says how large it is. With `keeps_shape`, a
    /// figure is scaled evenly. Anything else fills the box.
    pub fn draw_scaled(&self, painter: &Painter, place: Rect, frame: usize, how: Scaling) {
        let zoom = place.size() / self.size;
        let place = match self.style.fit {
            Fit::Tile | Fit::Slice(_) if !how.flip => {
                return self.draw(painter, place, frame, how.tint);
            }
            Fit::Feet if how.keeps_shape => {
                standing(place, self.size * zoom.x.min(zoom.y * MAX_STANDING_HEIGHT))
            }
            Fit::Centre if how.keeps_shape => contain(place, self.size),
            _ => place,
        };
        let region = self.region(frame);
        let mirrored = Rect { x: region.texels.right(), w: -region.texels.w, ..region.texels };
        painter.blit(region, if how.flip { mirrored } else { region.texels }, place, how.tint);
    }

    fn repeat(&self, painter: &Painter, place: Rect, frame: usize, tint: Color, borders: [u16; 4]) {
        if place.size() == self.size() || place.w.max(place.h) * painter.scale() < MIN_SLICED_PIXELS
        {
            return self.stretch(painter, place, frame, tint);
        }
        let region = self.region(frame);
        let [left, top, right, bottom] = borders.map(f32::from);
        let scale = f32::from(self.style.scale);
        let seen = painter.bounds().offset(-place.point());
        let across = SliceAxis { texels: self.size.x, first: left, last: right, scale };
        let down = SliceAxis { texels: self.size.y, first: top, last: bottom, scale };
        down.pieces(place.h, seen.y, seen.bottom(), |row| {
            across.pieces(place.w, seen.x, seen.right(), |column| {
                let texels = Rect::new(column.texel, row.texel, column.texels, row.texels);
                let piece = Rect::new(column.at, row.at, column.length, row.length);
                let texels = texels.offset(region.texels.point());
                painter.blit(region, texels, piece.offset(place.point()), tint);
            });
        });
    }
}

fn standing(place: Rect, size: Vec2) -> Rect {
    Rect { y: place.bottom() - size.y, ..centred(place, size) }
}

/// One axis of a sliced sprite: its length and its two borders, in texels.
struct SliceAxis {
    texels: f32,
    first: f32,
    last: f32,
    scale: f32,
}

/// A run of texels, and where in the box it goes.
struct SlicePiece {
    texel: f32,
    texels: f32,
    at: f32,
    length: f32,
}

impl SliceAxis {
    /// Calls `each` with the pieces that cover `length`, leaving out repeats that are not between
    /// `seen_from` and `seen_to`.
    fn pieces(&self, length: f32, seen_from: f32, seen_to: f32, mut each: impl FnMut(SlicePiece)) {
        let mut give = |piece: SlicePiece| {
            if piece.length > 0.0 {
                each(piece);
            }
        };
        let squeeze = (length / ((self.first + self.last) * self.scale).max(1.0)).min(1.0);
        let (first, last) = (self.first * self.scale * squeeze, self.last * self.scale * squeeze);
        let piece =
            |texel, at, length| SlicePiece { texel, texels: length / self.scale, at, length };
        give(piece(0.0, 0.0, first));
        let period = (self.texels - self.first - self.last) * self.scale;
        let end = length - last;
        if period <= self.scale {
            // Stretching a middle of one texel looks the same as repeating it.
            give(SlicePiece {
                texels: 1.0,
                ..piece(self.first.min(self.texels - 1.0), first, end - first)
            });
        } else {
            let skipped = ((seen_from - first) / period) as u32 as f32;
            let starts = (0..MAX_REPEATS).map(|count| first + (skipped + count as f32) * period);
            let starts = starts.take_while(|&at| at < end.min(seen_to));
            starts.for_each(|at| give(piece(self.first, at, period.min(end - at))));
        }
        give(piece(self.texels - last / self.scale, end, last));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cover(length: f32, seen_from: f32, seen_to: f32) -> Vec<[f32; 3]> {
        let side = SliceAxis { texels: 10.0, first: 2.0, last: 3.0, scale: 2.0 };
        let mut pieces = Vec::new();
        side.pieces(length, seen_from, seen_to, |it| pieces.push([it.texel, it.at, it.length]));
        pieces
    }

    #[test]
    fn borders_are_kept_and_the_middle_repeats() {
        let expected = [[0.0, 0.0, 4.0], [2.0, 4.0, 10.0], [2.0, 14.0, 4.0], [7.0, 18.0, 6.0]];
        assert_eq!(cover(24.0, 0.0, 100.0), expected);
    }

    #[test]
    fn a_box_too_small_for_the_borders_shares_them() {
        assert_eq!(cover(5.0, 0.0, 100.0), [[0.0, 0.0, 2.0], [8.5, 2.0, 3.0]]);
    }

    #[test]
    fn only_the_repeats_in_view_are_drawn() {
        assert_eq!(cover(1e6, 5005.0, 5010.0)[1..3], [[2.0, 5004.0, 10.0], [7.0, 999_994.0, 6.0]]);
    }
}

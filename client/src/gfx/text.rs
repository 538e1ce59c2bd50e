//! Draws text in a square monospace font.

use labcade_shared::scene::Align;
use macroquad::{
    miniquad::window,
    prelude::{Color, Rect, Vec2, draw_text, vec2},
};

use super::{Painter, atlas::GLYPH_SIDE, colour, system_font::MAX_RUN};

/// Returns how wide some text is.
pub fn width_of(text: &str, size: f32) -> f32 {
    text.chars().count() as f32 * size
}

/// The height of a key's cap.
pub const CAP_HEIGHT: f32 = 14.0;

/// Returns how wide the cap of a key is.
pub fn cap_width(text: &str) -> f32 {
    width_of(text, 8.0) + 7.0
}

/// Returns how many characters fit in a width.
pub fn columns(width: f32, size: f32) -> usize {
    (width / size + 0.01) as usize
}

/// Breaks text into lines at spaces, or inside a word that is too long. Spaces within a line are
/// kept, since they may line up a map or a table.
pub fn wrap(text: &str, columns: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    for mut rest in text.split('\n').map(str::trim_end) {
        while let Some((limit, next)) = rest.char_indices().nth(columns.max(1)) {
            let space = rest[..limit + next.len_utf8()].rfind(' ').filter(|&at| at > 0);
            let (line, after) = rest.split_at(space.unwrap_or(limit));
            lines.push(line.trim_end());
            rest = after.trim_start();
        }
        lines.push(rest);
    }
    lines
}

/// Returns the start of some text that the pixel font lacks. The spaces inside it are included, so
/// that words which run from right to left keep their order.
fn foreign_run(text: &str, is_in_font: impl Fn(char) -> bool) -> &str {
    let run = text.chars().take(MAX_RUN).take_while(|&it| it == ' ' || !is_in_font(it));
    text[..run.map(char::len_utf8).sum()].trim_end()
}

impl Painter<'_> {
    /// Draws one line from its top left corner. Each character is `size` wide and high.
    pub fn text(&self, text: &str, at: Vec2, size: f32, colour: Color) {
        self.condensed(text, at, Vec2::splat(size), colour);
    }

    /// Does what [`Self::text`] does, with characters of any width and height.
    pub fn condensed(&self, text: &str, at: Vec2, size: Vec2, colour: Color) {
        let glyphs = &self.gfx.glyphs;
        let mut drawn_to = 0;
        for (column, (start, character)) in text.char_indices().enumerate() {
            if character.is_whitespace() || start < drawn_to {
                continue;
            }
            let cell = Rect::new(at.x + column as f32 * size.x, at.y, size.x, size.y);
            if cell.x > self.bounds().right() {
                return;
            }
            match (glyphs.get(&character), &self.gfx.system_font) {
                (Some(glyph), _) => self.blit(glyph, glyph.texels, cell, colour),
                (None, Some(font)) => {
                    let run = foreign_run(&text[start..], |it| glyphs.contains_key(&it));
                    font.draw(self, run, cell.point(), size, colour);
                    drawn_to = start + run.len();
                }
                (None, None) => match glyphs.get(&'?') {
                    Some(glyph) => self.blit(glyph, glyph.texels, cell, colour),
                    None => self.draw_fallback_glyph(character, cell, colour),
                },
            }
        }
    }

    /// Draws a character in macroquad's own font, which is narrow and has only Latin-1.
    fn draw_fallback_glyph(&self, character: char, cell: Rect, colour: Color) {
        let character = match character {
            '←' | '◀' => '<',
            '→' | '▶' => '>',
            '↑' => '^',
            '↓' => 'v',
            '•' | '★' => '*',
            '…' => '~',
            _ => character,
        };
        if self.bounds().contains(cell.center()) {
            self.gfx.batch.borrow_mut().flush();
            let baseline = self.local_to_screen(vec2(cell.x, cell.bottom())) / window::dpi_scale();
            let size = 2.0 * cell.h * self.scale() / window::dpi_scale();
            draw_text(character.to_string(), baseline.x, baseline.y, size, colour);
        }
    }

    /// Draws one line with a shadow, centred vertically in a box and cut short if it is too long.
    pub fn label(&self, text: &str, place: Rect, align: Align, size: f32, colour: Color) {
        let room = columns(place.w, size);
        let cut: String;
        let text = if text.chars().count() > room {
            cut = text.chars().take(room.saturating_sub(1)).chain(['…']).collect();
            &cut
        } else {
            text
        };
        let spare = place.w - width_of(text, size);
        let indent = match align {
            Align::Left => 0.0,
            Align::Centre => spare / 2.0,
            Align::Right => spare,
        };
        let at = vec2(place.x + indent, place.center().y - size / 2.0).floor();
        self.shadowed(text, at, size, colour);
    }

    /// Draws one line with a shadow. Dark text gets no shadow.
    pub fn shadowed(&self, text: &str, at: Vec2, size: f32, colour: Color) {
        if colour.r.max(colour.g).max(colour.b) > 0.5 {
            self.text(text, at + size / GLYPH_SIDE as f32, size, colour::INK.with_alpha(colour.a));
        }
        self.text(text, at, size, colour);
    }

    /// Draws one line with a dark outline, so that it can be read on any picture.
    pub fn outlined(&self, text: &str, at: Vec2, size: f32, colour: Color) {
        let outline = colour::INK.with_alpha(colour.a);
        for way in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y, Vec2::ONE] {
            self.text(text, at + way * size / GLYPH_SIDE as f32, size, outline);
        }
        self.text(text, at, size, colour);
    }

    /// Draws a key's cap from its top left corner, with small text. Returns its width.
    pub fn key_cap(&self, text: &str, at: Vec2) -> f32 {
        let cap = Rect::new(at.x, at.y, cap_width(text), CAP_HEIGHT);
        self.fill_rounded(cap, colour::STEEL);
        self.fill_rounded(Rect { h: CAP_HEIGHT - 2.0, ..cap }, colour::WHITE);
        self.text(text, at + vec2(4.0, 2.0), 8.0, colour::INK);
        cap.w
    }

    /// Returns the box that [`Self::tooltip`] would draw.
    pub fn tooltip_place(&self, lines: &[&str], foot: Vec2) -> Rect {
        let widest = lines.iter().map(|line| width_of(line, 8.0)).fold(0.0, f32::max);
        let size = vec2(widest + 7.0, lines.len() as f32 * 10.0 + 4.0);
        let (first, room) = (self.bounds().point(), self.bounds().size());
        let at = (foot - vec2(size.x / 2.0, size.y)).min(first + room - size).max(first).floor();
        Rect::new(at.x, at.y, size.x, size.y)
    }

    /// Draws small lines in a dark box whose bottom centre is at `foot`, or as near to it as the
    /// bounds allow.
    pub fn tooltip(&self, lines: &[&str], foot: Vec2, colour: Color) {
        let place = self.tooltip_place(lines, foot);
        let at = place.point();
        self.fill_rounded(place, colour::INK.with_alpha(0.92));
        for (row, line) in lines.iter().enumerate() {
            self.text(line, at + vec2(4.0, 3.0 + row as f32 * 10.0), 8.0, colour);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{foreign_run, wrap};

    #[test]
    fn a_name_in_another_script_is_drawn_whole() {
        assert_eq!(foreign_run("ليلى حسن WINS", |it| it.is_ascii()), "ليلى حسن");
    }

    #[test]
    fn text_breaks_at_spaces_or_inside_a_long_word() {
        assert_eq!(wrap("a rusty old lever", 7), ["a rusty", "old", "lever"]);
        assert_eq!(wrap("éééééé é", 4), ["éééé", "éé é"]);
        assert_eq!(wrap("  A--B\n\n  |", 8), ["  A--B", "", "  |"]);
        assert_eq!(wrap("ab", 0), ["a", "b"]);
    }
}

//! Lays out a band of text across the picture.

use labcade_shared::scene::Align;
use macroquad::prelude::{Color, Rect};

use crate::gfx::{Painter, colour, columns, inset, width_of, wrap};

const PADDING: f32 = 8.0;

/// Where a card lies in the picture.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    /// The card is in the middle, and the rest of the picture is dimmed.
    Middle,
    Top,
    Bottom,
    /// The card is as near the middle as it can be, while it keeps off what is between two heights.
    Avoiding(f32, f32),
}

pub struct Card {
    pub title: String,
    pub accent: Color,
    /// The main lines, which are large if there is room. They may be the rows of a table.
    pub lines: Vec<String>,
    /// The small lines under those.
    pub notes: Vec<(String, Color)>,
    /// The height to leave at the bottom, for the caller to draw in.
    pub footer_height: f32,
    pub anchor: Anchor,
}

/// A line of a card, as it is drawn.
struct Row {
    text: String,
    size: f32,
    colour: Color,
}

impl Row {
    fn height(&self) -> f32 {
        self.size + (self.size / 2.0).min(12.0)
    }
}

impl Card {
    pub fn new(title: impl Into<String>, accent: Color, anchor: Anchor) -> Self {
        let title = title.into();
        Self { title, accent, lines: Vec::new(), notes: Vec::new(), footer_height: 0.0, anchor }
    }

    /// Returns the width that a card's contents have in an area.
    pub fn inner_width(area: Rect) -> f32 {
        area.w - if area.w < 320.0 { 8.0 } else { 32.0 }
    }

    /// Draws the card across an area, and returns its footer's place.
    pub fn draw(&self, painter: &Painter, area: Rect) -> Rect {
        let width = Self::inner_width(area);
        let height_of = |rows: &[Row]| {
            rows.iter().map(Row::height).sum::<f32>() + self.footer_height + 2.0 * PADDING
        };
        let share = if self.anchor == Anchor::Middle { 0.7 } else { 0.3 };
        let mut rows = self.rows(width, true);
        if height_of(&rows) > area.h * share {
            rows = self.rows(width, false);
        }
        while height_of(&rows) > area.h && rows.pop().is_some() {}
        let height = height_of(&rows);
        let gap = ((area.h - height) / 2.0).floor();
        let y = match self.anchor {
            Anchor::Middle => area.y + gap,
            Anchor::Top => area.y + gap.min(PADDING),
            Anchor::Bottom => area.bottom() - height - gap.min(PADDING),
            Anchor::Avoiding(top, bottom) if top - area.y > area.bottom() - bottom => {
                (area.y + gap).min(top - height).max(area.y).floor()
            }
            Anchor::Avoiding(_, bottom) => {
                (area.y + gap).max(bottom).min(area.bottom() - height).floor()
            }
        };
        let band = Rect { y, h: height, ..area };
        if self.anchor == Anchor::Middle {
            painter.fill(area, colour::INK.with_alpha(0.4));
        }
        painter.fill(band, colour::INK.with_alpha(0.9));
        for y in [band.y - 2.0, band.bottom()] {
            painter.fill(Rect { y, h: 2.0, ..band }, self.accent);
        }
        let mut line = Rect { h: 0.0, ..inset(band, (area.w - width) / 2.0, PADDING) };
        for row in rows {
            line = Rect { y: line.bottom(), h: row.height(), ..line };
            painter.label(&row.text, line, Align::Centre, row.size, row.colour);
        }
        Rect { y: line.bottom(), h: self.footer_height, ..line }
    }

    fn rows(&self, width: f32, is_large: bool) -> Vec<Row> {
        let fits = |text: &str, size: f32| width_of(text, size) <= width;
        let largest = if is_large && self.anchor == Anchor::Middle { 0 } else { 2 };
        let sizes = [32.0, 24.0, 16.0].into_iter().skip(largest);
        let title_size = sizes.into_iter().find(|&size| fits(&self.title, size)).unwrap_or(8.0);
        let is_large = is_large && title_size > 16.0 && self.lines.iter().all(|it| fits(it, 16.0));
        let mut rows = Vec::new();
        let mut add = |text: &str, size: f32, colour| {
            // A table's row that is too wide loses its padding before it wraps.
            let squeezed = text.split_whitespace().collect::<Vec<_>>().join(" ");
            let lines =
                balance(if fits(text, size) { text } else { &squeezed }, columns(width, size));
            rows.extend(lines.into_iter().map(|it| Row { text: it.into(), size, colour }));
        };
        if !self.title.is_empty() {
            add(&self.title, title_size, self.accent);
        }
        for line in &self.lines {
            add(line, if is_large { 16.0 } else { 8.0 }, colour::WHITE);
        }
        self.notes.iter().for_each(|(note, colour)| add(note, 8.0, *colour));
        rows
    }
}

/// Wraps text into lines of about the same length, so that no word stands alone under a long line.
fn balance(text: &str, columns: usize) -> Vec<&str> {
    let lines = wrap(text, columns);
    let longest_word = text.split(' ').map(|word| word.chars().count()).max().unwrap_or(0);
    let least = longest_word.max(text.chars().count() / lines.len());
    (least..columns).map(|it| wrap(text, it)).find(|it| it.len() == lines.len()).unwrap_or(lines)
}

#[cfg(test)]
mod tests {
    #[test]
    fn wrapped_lines_are_of_about_one_length() {
        assert_eq!(super::balance("Be the last one to win.", 20), ["Be the last", "one to win."]);
        assert_eq!(super::balance("TIME     12", 20), ["TIME     12"]);
    }
}

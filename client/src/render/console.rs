//! Draws the scrolling log and the command line.

use labcade_client_core::{Frame, LineEditor, LogLine, Seconds, prompt_words};
use labcade_shared::{program::is_program, scene::Widget};
use macroquad::prelude::{Color, Rect, vec2};

use super::{rect, widgets::text_size};
use crate::gfx::{Painter, colour, columns, width_of, wrap};

const LINE_HEIGHT: f32 = 13.0;
/// The room at the right of the log for its scroll bar.
const GUTTER: f32 = 6.0;

/// Draws the log's last lines, or those `scroll` lines before them, and keeps `scroll` in range.
pub fn draw_log(painter: &Painter, widget: &Widget, frame: &Frame, scroll: &mut usize) {
    let place = rect(widget.place);
    let mut lines = Vec::new();
    let log = frame.scene.log.lines().map(|line| LogLine::of(line));
    let latest = log.clone().rposition(|line| matches!(line, LogLine::Command(_))).unwrap_or(0);
    for (index, line) in log.enumerate() {
        let (colour, is_heading) = match line {
            LogLine::Title(_) => (colour::ORANGE, true),
            LogLine::Heading(_) => (colour::SKY, true),
            LogLine::Command(_) => (colour::GOLD, false),
            LogLine::Text(_) => (colour::rgb(widget.colour), false),
        };
        let colour = colour.with_alpha(if index < latest { 0.6 } else { 1.0 });
        let wrapped = wrap(line.text(), columns(place.w - GUTTER, 8.0));
        lines.extend(wrapped.into_iter().map(|it| (it, colour, is_heading)));
    }
    let rows = columns(place.h + LINE_HEIGHT - 8.0, LINE_HEIGHT).max(1);
    let hidden = lines.len().saturating_sub(rows);
    *scroll = hidden.min(*scroll);
    let first = hidden - *scroll;
    for (row, &(line, colour, is_heading)) in lines[first..].iter().take(rows).enumerate() {
        let at = place.point() + vec2(0.0, row as f32 * LINE_HEIGHT);
        painter.text(line, at, 8.0, colour);
        if is_heading {
            let left = at.x + width_of(line, 8.0) + 6.0;
            let rule = Rect::new(left, at.y + 3.0, place.right() - GUTTER - left, 1.0);
            painter.fill(rule, colour.with_alpha(colour.a / 2.0));
        }
    }
    if hidden > 0 {
        let track = Rect { x: place.right() - 3.0, w: 3.0, ..place };
        let each = track.h / lines.len() as f32;
        painter.fill(track, colour::SLATE);
        painter.fill(
            Rect { y: track.y + first as f32 * each, h: rows as f32 * each, ..track },
            colour::STEEL,
        );
    }
}

/// Draws the command line, with the rest of a word that Tab would complete.
pub fn draw_prompt(
    painter: &Painter,
    widget: &Widget,
    frame: &Frame,
    line: Option<&LineEditor>,
    now: Seconds,
) {
    let Some(line) = line else { return };
    let (place, colour) = (rect(widget.place), colour::rgb(widget.colour));
    let size = text_size(place);
    let top = (place.center().y - size / 2.0).floor();
    painter.text(">", vec2(place.x, top), size, colour::GOLD);
    let place = Rect::new(place.x + 2.0 * size, top, place.w - 2.0 * size, size);
    let mut completed = LineEditor::default();
    completed.set_text(line.text());
    completed.complete(prompt_words(frame));
    let hint = match completed.text().strip_prefix(line.text()) {
        _ if line.text().is_empty() && is_program(&frame.scene) => " Type a command",
        _ if line.text().is_empty() => " Type a command, or help",
        rest => rest.unwrap_or_default(),
    };
    let after = place.point() + vec2(width_of(line.text(), size), 0.0);
    painter.clipped(place).text(hint, after, size, colour::IRON);
    draw_line(painter, place, line, colour, now);
}

/// Draws a line that is being edited, as high as its box and scrolled to keep the cursor in it.
pub fn draw_line(painter: &Painter, place: Rect, line: &LineEditor, colour: Color, now: Seconds) {
    let size = place.h;
    let room = columns(place.w, size).max(1);
    let skipped = (line.cursor() + 1).saturating_sub(room);
    let shown: String = line.text().chars().skip(skipped).take(room).collect();
    painter.text(&shown, place.point(), size, colour);
    if now.fract() < 0.6 {
        let left = place.x + (line.cursor() - skipped) as f32 * size;
        painter.fill(Rect::new(left, place.y - 1.0, 2.0, size + 2.0), colour::GOLD);
    }
}

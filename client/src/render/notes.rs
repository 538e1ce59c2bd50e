//! Draws the notes and marks that bots have left in a replay.

use labcade_client_core::{BotNote, Frame, Viewer, note_line};
use macroquad::prelude::{Rect, vec2};

use super::world::copies;
use crate::gfx::{Painter, colour, columns, width_of, wrap};

const MARK_OPACITY: f32 = 0.3;
const LINE_HEIGHT: f32 = 11.0;
const MARGIN: f32 = 4.0;
const MAX_COLUMNS: usize = 64;

/// Draws each note's boxes in the world. `world` and `stage` cover the same field.
pub fn draw_marks(frame: &Frame, notes: &[&BotNote], world: &Painter, stage: &Painter) {
    for note in notes {
        let of_seat = colour::of_seat(&frame.scene.stage, note.seat);
        for mark in &note.marks {
            let edge = mark.colour.map_or(of_seat, colour::chosen);
            let place = Rect::new(mark.x as f32, mark.y as f32, mark.w as f32, mark.h as f32);
            for place in copies(&frame.scene, place, world.bounds()) {
                world.fill(place, edge.with_alpha(edge.a * MARK_OPACITY));
                world.outline(place, 2.0 * stage.scale() / world.scale(), edge);
            }
        }
    }
}

/// Draws the notes' text in the bottom left corner of the painter's bounds, and returns it.
pub fn draw_notes(painter: &Painter, viewer: &Viewer) -> Vec<String> {
    let Some(Frame { scene, .. }) = viewer.frame() else { return Vec::new() };
    let (mut said, mut colours) = (Vec::new(), Vec::new());
    for note in viewer.bot_notes() {
        said.push(note_line(scene, note));
        colours.push(colour::of_seat(&scene.stage, note.seat));
    }
    if said.is_empty() && viewer.has_bot_notes() {
        said.push(format!("No note at tick {}", scene.tick));
        colours.push(colour::SILVER);
    }
    let bounds = painter.bounds();
    let room = columns(bounds.w - 6.0 * MARGIN, 8.0).min(MAX_COLUMNS);
    let mut bottom = (bounds.bottom() - MARGIN).floor();
    for (text, &edge) in said.iter().zip(&colours).rev() {
        let lines = wrap(text, room);
        let widest = lines.iter().map(|line| width_of(line, 8.0)).fold(0.0, f32::max);
        let height = lines.len() as f32 * LINE_HEIGHT + MARGIN + 1.0;
        let place = Rect::new(bounds.x + MARGIN, bottom - height, widest + 3.0 * MARGIN, height);
        painter.fill(place, colour::INK.with_alpha(0.92));
        painter.fill(Rect { w: 3.0, ..place }, edge);
        for (row, line) in lines.iter().enumerate() {
            let at = place.point() + vec2(2.0 * MARGIN, MARGIN + row as f32 * LINE_HEIGHT);
            painter.text(line, at, 8.0, colour::WHITE);
        }
        bottom = place.y - 2.0;
    }
    said
}

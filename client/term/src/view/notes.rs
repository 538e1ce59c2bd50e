//! Draws the notes and marks that bots have left in a replay.

use labcade_client_core::{Area, Viewer, note_line};
use labcade_shared::program::Colour;
use ratatui::{
    Frame,
    layout::Rect,
    style::{Style, Stylize},
    widgets::{Clear, Paragraph},
};

use super::projection::Projection;
use crate::{
    colour::{AQUA, NIGHT, STEEL, rgb},
    widgets::{cells, wrap},
};

/// Draws the notes at the bottom of an area, and their marks on the world if that is shown.
pub fn draw_notes(frame: &mut Frame<'_>, area: Rect, world: Option<&Projection>, viewer: &Viewer) {
    let Some(scene) = viewer.frame().map(|match_frame| &match_frame.scene) else { return };
    let notes = viewer.bot_notes();
    for (mark, world) in
        notes.iter().flat_map(|note| &note.marks).filter_map(|it| Some((it, world?)))
    {
        let place = Area { x: mark.x as f32, y: mark.y as f32, w: mark.w as f32, h: mark.h as f32 };
        let (columns, rows) = world.cells(place);
        let [left, right, top, bottom] = [columns.start, columns.end, rows.start, rows.end]
            .map(|at| at.clamp(0, i16::MAX.into()) as u16);
        let screen = world.screen;
        let place = Rect::new(screen.x + left, screen.y + top, right - left, bottom - top);
        let paper = mark.colour.map(Colour::rgb).map_or(AQUA, rgb);
        frame
            .buffer_mut()
            .set_style(place.intersection(screen), Style::new().bg(paper).underlined());
    }
    let mut lines: Vec<_> =
        notes.iter().flat_map(|note| wrap(&note_line(scene, note), area.width, AQUA)).collect();
    if lines.is_empty() {
        let has_any = viewer.has_bot_notes();
        let none = if has_any { "No note at this tick" } else { "No bot's notes are here to read" };
        lines.push(none.fg(STEEL).into());
    }
    let height = cells(lines.len()).min(area.height / 2);
    let place = Rect { y: area.bottom() - height, height, ..area };
    frame.render_widget(Clear, place);
    frame.render_widget(Paragraph::new(lines).bg(NIGHT), place);
}

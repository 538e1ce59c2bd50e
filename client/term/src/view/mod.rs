//! Draws a match of any game, from its scene and its sprites' glyphs.

mod field;
mod help;
mod hud;
mod overlay;
mod projection;
mod text_game;

use labcade_art::{Library, Sprite};
use labcade_client_core::{Frame as MatchFrame, LineEditor};
use labcade_shared::scene::WidgetStyle;
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Text,
};

pub use self::{
    help::Help,
    overlay::{draw_card, draw_footer, draw_header},
};
use crate::widgets::cells;

pub type Sprites = Library<Sprite>;

/// The most rows that the HUD takes from a world that can be scaled to fit.
const MAX_HUD_ROWS: u16 = 5;

/// Draws a scene as text if it has a log, or else as a world of glyphs.
pub fn draw_scene(
    frame: &mut Frame<'_>,
    area: Rect,
    match_frame: &MatchFrame,
    command: Option<&LineEditor>,
    log_scroll: &mut usize,
    sprites: &Sprites,
) {
    let widgets = &match_frame.scene.stage.widgets;
    match widgets.iter().find(|widget| widget.style == WidgetStyle::Log) {
        Some(log) => {
            text_game::TextGame { match_frame, log, command }.draw(frame, area, sprites, log_scroll)
        }
        None => draw_world(frame, area, match_frame, sprites),
    }
}

/// Returns the HUD as one line of text.
pub fn hud_sentence(match_frame: &MatchFrame, sprites: &Sprites) -> String {
    let widgets = match_frame.scene.stage.widgets.iter();
    let lines = hud::lines(match_frame, widgets, sprites, u16::MAX, 1);
    lines.iter().map(|line| line.to_string().replace("  ", ", ").to_lowercase() + ".").collect()
}

fn draw_world(frame: &mut Frame<'_>, area: Rect, match_frame: &MatchFrame, sprites: &Sprites) {
    let spare = match projection::board_rows(match_frame) {
        Some(rows) => area.height.saturating_sub(rows),
        None => area.height / 4,
    };
    let widgets = match_frame.scene.stage.widgets.iter();
    let lines = hud::lines(match_frame, widgets, sprites, area.width, spare.clamp(1, MAX_HUD_ROWS));
    let rows = [Constraint::Length(cells(lines.len())), Constraint::Fill(1)];
    let [top, world] = Layout::vertical(rows).areas(area);
    frame.render_widget(Text::from(lines).centered(), top);
    field::draw(frame.buffer_mut(), world, match_frame, sprites);
}

//! Draws a match of any game, from its scene and its sprites' glyphs.

mod field;
mod half_blocks;
mod help;
mod hud;
mod notes;
mod overlay;
mod program;
mod projection;
mod text_game;
mod thumbnails;

use labcade_art::{Library, Sprite};
use labcade_client_core::{Frame as MatchFrame, LineEditor};
use labcade_shared::{program::is_program, scene::WidgetStyle};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Text,
};

pub use self::{
    help::Help,
    notes::draw_notes,
    overlay::{draw_card, draw_footer, draw_header},
};
use self::{projection::Projection, thumbnails::Thumbnails};
use crate::widgets::cells;

pub type Sprites = Library<Sprite>;

/// The most rows that the HUD takes from a world that can be scaled to fit.
const MAX_HUD_ROWS: u16 = 5;
/// The rows of log under a program's world.
const PROGRAM_LOG_ROWS: u16 = 3;

/// Draws one match, and holds what must be remembered from frame to frame.
#[derive(Default)]
pub struct MatchView {
    /// How many of the log's newest lines are scrolled out of sight.
    pub log_scroll: usize,
    pub thumbnails: Thumbnails,
    /// Where the world was last drawn.
    pub projection: Option<Projection>,
}

impl MatchView {
    /// Draws a scene as text if it has a log, or else as a world. A program's game may have both.
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        mut area: Rect,
        match_frame: &MatchFrame,
        command: Option<&LineEditor>,
        sprites: &Sprites,
    ) {
        let scene = &match_frame.scene;
        self.projection = None;
        if let Some(log) = scene.stage.widgets.iter().find(|it| it.style == WidgetStyle::Log) {
            let text_game = text_game::TextGame { match_frame, log, command };
            if !is_program(scene) || scene.entities.is_empty() && scene.grid.cols() == 0 {
                return text_game.draw(frame, area, sprites, &mut self.log_scroll);
            }
            let rows = PROGRAM_LOG_ROWS + u16::from(command.is_some());
            let console;
            [area, console] =
                Layout::vertical([Constraint::Fill(1), Constraint::Length(rows)]).areas(area);
            text_game.draw_console(frame, console, &mut self.log_scroll);
        }
        let projection =
            field::project(draw_hud(frame, area, match_frame, sprites), match_frame, sprites);
        if projection.screen.is_empty() {
            return;
        }
        if is_program(scene) {
            program::draw(frame.buffer_mut(), &projection, match_frame, sprites, &self.thumbnails);
        } else {
            field::draw(frame.buffer_mut(), &projection, match_frame, sprites);
        }
        self.projection = Some(projection);
    }
}

/// Returns the HUD as one line of text.
pub fn hud_sentence(match_frame: &MatchFrame, sprites: &Sprites) -> String {
    let widgets = match_frame.scene.stage.widgets.iter();
    let lines = hud::lines(match_frame, widgets, sprites, u16::MAX, 1);
    lines.iter().map(|line| line.to_string().replace("  ", ", ").to_lowercase() + ".").collect()
}

/// Draws the HUD at the top of an area, and returns the rest.
fn draw_hud(
    frame: &mut Frame<'_>,
    area: Rect,
    match_frame: &MatchFrame,
    sprites: &Sprites,
) -> Rect {
    let spare = match projection::board_rows(match_frame) {
        Some(rows) => area.height.saturating_sub(rows),
        None => area.height / 4,
    };
    let widgets = match_frame.scene.stage.widgets.iter();
    let lines = hud::lines(match_frame, widgets, sprites, area.width, spare.clamp(1, MAX_HUD_ROWS));
    let rows = [Constraint::Length(cells(lines.len())), Constraint::Fill(1)];
    let [top, world] = Layout::vertical(rows).areas(area);
    frame.render_widget(Text::from(lines).centered(), top);
    world
}

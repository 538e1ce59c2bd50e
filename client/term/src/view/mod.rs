//! Draws a match of any game, from its scene and its sprites' glyphs.

mod field;
mod help;
mod hud;
mod overlay;
mod projection;
mod story;

use labcade_art::{Library, Sprite};
use labcade_client_core::Frame as Picture;
use labcade_shared::scene::WidgetStyle;
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Text,
};

use crate::{screen::MatchScreen, widgets::cells};

pub type Sprites = Library<Sprite>;

/// The most rows that the HUD takes from a world that can be scaled to fit.
const MAX_HUD_ROWS: u16 = 5;

impl MatchScreen {
    pub fn draw(&mut self, frame: &mut Frame<'_>, sprites: &Sprites) {
        let rows = [Constraint::Fill(1), Constraint::Length(1)];
        let [body, foot] = Layout::vertical(rows).areas(frame.area());
        if self.help.is_some() {
            return self.draw_help(frame, body, foot, sprites);
        }
        if let Some(picture) = self.viewer.frame() {
            let widgets = &picture.scene.stage.widgets;
            if let Some(log) = widgets.iter().find(|widget| widget.style == WidgetStyle::Log) {
                let command = self.is_typing().then_some(&self.command);
                let page = story::Page { picture, log, command };
                page.draw(frame, body, sprites, &mut self.log_scroll);
            } else {
                draw_world(frame, body, picture, sprites);
            }
        }
        self.draw_card(frame, body);
        self.draw_foot(frame, foot);
    }
}

fn draw_world(frame: &mut Frame<'_>, area: Rect, picture: &Picture, sprites: &Sprites) {
    let spare = match projection::board_rows(picture) {
        Some(rows) => area.height.saturating_sub(rows),
        None => area.height / 4,
    };
    let widgets = picture.scene.stage.widgets.iter();
    let lines = hud::lines(picture, widgets, sprites, area.width, spare.clamp(1, MAX_HUD_ROWS));
    let rows = [Constraint::Length(cells(lines.len())), Constraint::Fill(1)];
    let [top, world] = Layout::vertical(rows).areas(area);
    frame.render_widget(Text::from(lines).centered(), top);
    field::draw(frame.buffer_mut(), world, picture, sprites);
}

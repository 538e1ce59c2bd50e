//! Says what is happening: the connection, notices and passing messages.

use labcade_client_core::Status;
use labcade_shared::scene::Align;
use macroquad::prelude::{Color, Rect, vec2};

use super::{Action, Panel, Session};
use crate::{
    app::Context,
    gfx::{Pen, colour, columns, inset, width_of, wrap},
    ui::{self, LINE_HEIGHT, SIDE},
};

impl Session {
    pub(super) fn draw_status(&mut self, pen: &Pen, picture: Rect, cx: &Context) {
        let status = self.viewer.status();
        let words = status.message().unwrap_or_default();
        let has_picture = self.viewer.frame().is_some();
        if !has_picture {
            ui::sky(pen, cx);
        }
        let mut top = picture.y + 8.0;
        match &status {
            Status::Ended(_) if matches!(self.panel, Some(Panel::Code(_))) => {}
            Status::Ended(_) => {
                let height = wrap(words, columns(384.0, 8.0)).len().min(20) as f32 * LINE_HEIGHT;
                let title = if has_picture { "DISCONNECTED" } else { "SORRY" };
                let place = ui::dialog(pen, title, vec2(384.0, height + 40.0), "Enter: lobby");
                ui::paragraph(
                    pen,
                    words,
                    Rect { h: height, ..place },
                    Align::Centre,
                    colour::WHITE,
                );
                let button = Rect::new(place.center().x - 80.0, place.bottom() - 24.0, 160.0, 24.0);
                self.buttons.button(pen, cx, button, "To the lobby", colour::GOLD, Action::Leave);
            }
            _ if !has_picture => {
                let middle = pen.bounds().center().floor();
                ui::logo(pen, middle - vec2(168.0, 72.0), 48.0);
                let place = Rect::new(middle.x - 208.0, middle.y + 8.0, 416.0, 96.0);
                let words = format!("{words}\n\nEsc: lobby");
                ui::paragraph(pen, &words, place, Align::Centre, colour::SILVER);
            }
            Status::Live => {}
            _ => top += strip(pen, words, top, colour::RED) + 6.0,
        }
        if let Some(notice) = self.viewer.notice() {
            strip(pen, notice, top, colour::GOLD);
        }
    }

    pub(super) fn draw_toast(&self, pen: &Pen, picture: Rect, cx: &Context) {
        let (words, until) = &self.toast;
        if cx.now < *until {
            // In a corner, since players often start at the bottom middle.
            let (pen, foot) =
                (pen.clipped(inset(picture, 4.0, 4.0)), picture.point() + picture.size());
            pen.tag(&wrap(words, columns(SIDE - 32.0, 8.0)), foot, colour::WHITE);
        }
    }
}

/// Draws a message in a box that hangs from `top`, and gives its height.
fn strip(pen: &Pen, words: &str, top: f32, edge: Color) -> f32 {
    let lines = wrap(words, columns(SIDE - 48.0, 8.0));
    let width = lines.iter().map(|line| width_of(line, 8.0)).fold(0.0, f32::max) + 24.0;
    let height = lines.len() as f32 * LINE_HEIGHT + 16.0;
    let place = Rect::new((pen.bounds().center().x - width / 2.0).floor(), top, width, height);
    pen.plate(place, edge);
    pen.plate(inset(place, 2.0, 2.0), colour::INK);
    ui::paragraph(pen, words, inset(place, 12.0, 8.0), Align::Centre, colour::WHITE);
    height
}

//! Draws the connection's status, the server's notices and the client's own brief messages.

use labcade_client_core::{Seconds, Status, Viewer};
use labcade_shared::scene::Align;
use macroquad::prelude::{Color, Rect, vec2};

use super::Action;
use crate::{
    app::Context,
    gfx::{Painter, colour, columns, inset, width_of, wrap},
    ui::{self, Buttons, LINE_HEIGHT, SIDE},
};

/// How long a toast shows.
const TOAST_TIME: Seconds = 3.0;
/// A message's text is made smaller if it would cover more than this share of the window's height.
const MESSAGE_SHARE: f32 = 0.2;

/// Draws the status and any notice. The dialog that asks for a code shows the refusal itself.
pub fn draw(
    painter: &Painter,
    picture: Rect,
    viewer: &Viewer,
    is_asking_for_code: bool,
    buttons: &mut Buttons<Action>,
    cx: &Context,
) {
    let status = viewer.status();
    let message = status.message().unwrap_or_default();
    let has_picture = viewer.frame().is_some();
    if !has_picture {
        ui::sky(painter, cx);
    }
    let mut top = picture.y + 8.0;
    match &status {
        Status::Ended(_) if is_asking_for_code => {}
        Status::Ended(_) => {
            let painter = &ui::dialog_painter(painter);
            let width = ui::dialog_width(painter, 384.0);
            let height = ui::paragraph_height(message, width).min(20.0 * LINE_HEIGHT);
            let fault = if has_picture { "DISCONNECTED" } else { "SORRY" };
            let title = viewer.walkover().unwrap_or(fault);
            let place = ui::dialog(
                painter,
                cx,
                title,
                vec2(width, height + 40.0),
                cx.key_hint("Enter: lobby"),
            );
            cx.description.borrow_mut().lines.push(message.into());
            ui::paragraph(
                painter,
                message,
                Rect { h: place.h - 36.0, ..place },
                Align::Centre,
                colour::WHITE,
            );
            let button = Rect::new(place.center().x - 80.0, place.bottom() - 26.0, 160.0, 26.0);
            buttons.button(painter, cx, button, "To the lobby", colour::GOLD, Action::Leave);
        }
        _ if viewer.question().is_some() => {}
        _ if !has_picture => {
            let middle = painter.bounds().center().floor();
            let width = ui::dialog_width(painter, 416.0);
            let size = if width < 336.0 { 24.0 } else { 48.0 };
            ui::logo(painter, middle - vec2(3.5 * size, 24.0 + size), size);
            let place = Rect::new(middle.x - width / 2.0, middle.y + 8.0, width, 96.0);
            let message = format!("{message}\n\n{}", cx.key_hint("Esc: lobby"));
            ui::paragraph(painter, &message, place, Align::Centre, colour::SILVER);
        }
        Status::Live => {}
        _ => top += draw_message_box(painter, message, top, colour::RED) + 6.0,
    }
    if let Some(notice) = viewer.notice() {
        cx.description.borrow_mut().lines.push(notice.into());
        draw_message_box(painter, notice, top, colour::GOLD);
    }
}

/// A brief message from the client, which disappears by itself.
#[derive(Default)]
pub struct Toast {
    text: String,
    until: Seconds,
}

impl Toast {
    pub fn new(text: &str, now: Seconds) -> Self {
        Self { text: text.into(), until: now + TOAST_TIME }
    }

    pub fn draw(&self, painter: &Painter, picture: Rect, now: Seconds) {
        if now < self.until {
            // The toast goes in a corner, since players often start at the bottom middle.
            let (painter, foot) =
                (painter.clipped(inset(picture, 4.0, 4.0)), picture.point() + picture.size());
            let room = columns(picture.w.min(SIDE) - 32.0, 8.0);
            painter.tooltip(&wrap(&self.text, room), foot, colour::WHITE);
        }
    }
}

/// Draws a message in a box whose top edge is at `top`, and returns the box's height.
fn draw_message_box(menus: &Painter, message: &str, top: f32, edge: Color) -> f32 {
    let room = |painter: &Painter| painter.bounds().w.min(SIDE) - 32.0;
    let painter = ui::legible(menus, |it| {
        ui::paragraph_height(message, room(it)) + 16.0 <= it.bounds().h * MESSAGE_SHARE
    });
    let painter = if painter.scale() < menus.scale() { menus } else { &painter };
    let zoom = painter.scale() / menus.scale();
    let top = (top / zoom).floor();
    let lines = wrap(message, columns(room(painter), 8.0));
    let width = lines.iter().map(|line| width_of(line, 8.0)).fold(0.0, f32::max) + 24.0;
    let height = lines.len() as f32 * LINE_HEIGHT + 16.0;
    let place = Rect::new((painter.bounds().center().x - width / 2.0).floor(), top, width, height);
    painter.fill_rounded(place, edge);
    painter.fill_rounded(inset(place, 2.0, 2.0), colour::INK);
    ui::paragraph(painter, message, inset(place, 12.0, 8.0), Align::Centre, colour::WHITE);
    height * zoom
}

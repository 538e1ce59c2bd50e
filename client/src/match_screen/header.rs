//! Draws the strips above the picture: the instructor's announcement, and the match's contest.

use labcade_client_core::Viewer;
use labcade_shared::scene::Align;
use macroquad::prelude::Rect;

use super::Action;
use crate::{
    app::Context,
    gfx::{Painter, colour, inset, width_of},
    ui::{self, Buttons},
};

/// The height of the contest's strip.
pub const LABEL_HEIGHT: f32 = 16.0;
/// An announcement's text is made smaller if it would take more than this share of the height.
const ANNOUNCEMENT_SHARE: f32 = 0.3;
const MARGIN: f32 = 6.0;
/// The width of the column that dismisses an announcement.
const CLOSE_WIDTH: f32 = 32.0;

/// Draws the strips from the top of the window, and returns the y at which they end.
pub fn draw(menus: &Painter, viewer: &Viewer, buttons: &mut Buttons<Action>, cx: &Context) -> f32 {
    let mut top = 0.0;
    if let Some(text) = viewer.announcement() {
        top = draw_announcement(menus, text, buttons, cx);
    }
    if let Some(label) = viewer.contest_label() {
        let painter = ui::legible(menus, |it| {
            it.bounds().h >= 20.0 * LABEL_HEIGHT && width_of(&label, 8.0) <= it.bounds().w
        });
        let zoom = painter.scale() / menus.scale();
        let strip = Rect { y: top / zoom, h: LABEL_HEIGHT, ..painter.bounds() };
        painter.fill(strip, colour::NAVY);
        painter.label(&label, strip, Align::Centre, 8.0, colour::WHITE);
        top += LABEL_HEIGHT * zoom;
    }
    top
}

fn draw_announcement(
    menus: &Painter,
    text: &str,
    buttons: &mut Buttons<Action>,
    cx: &Context,
) -> f32 {
    let target = |painter: &Painter| {
        if cx.is_touch { ui::TOUCH_TARGET * menus.scale() / painter.scale() } else { 0.0 }
    };
    let close_width = |painter: &Painter| target(painter).max(CLOSE_WIDTH);
    let width = |painter: &Painter| painter.bounds().w - close_width(painter) - 2.0 * MARGIN;
    let height = |painter: &Painter| ui::paragraph_height(text, width(painter)) + 2.0 * MARGIN;
    let painter = ui::legible(menus, |it| height(it) <= it.bounds().h * ANNOUNCEMENT_SHARE);
    let strip = Rect { h: height(&painter).max(target(&painter)), ..painter.bounds() };
    painter.fill(strip, colour::GOLD);
    let words = Rect { w: width(&painter), ..inset(strip, MARGIN, MARGIN) };
    ui::paragraph(&painter, text, words, Align::Left, colour::INK);

    let close =
        Rect { x: strip.right() - close_width(&painter), w: close_width(&painter), ..strip };
    let is_hovered = buttons.area(&painter, cx, close, Action::DismissAnnouncement);
    painter.fill(close, colour::ORANGE.with_alpha(if is_hovered { 1.0 } else { 0.5 }));
    painter.label("×", close, Align::Centre, 16.0, colour::INK);
    strip.h * painter.scale() / menus.scale()
}

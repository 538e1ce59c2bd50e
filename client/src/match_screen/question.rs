//! Asks a player whether to spend an attempt at an assignment.

use labcade_client_core::Question;
use labcade_shared::scene::Align;
use macroquad::prelude::{Rect, vec2};

use super::Action;
use crate::{
    app::Context,
    gfx::{Painter, colour},
    input::Input,
    ui::{self, Buttons},
};

const GAP: f32 = 12.0;
/// This is tall enough for a thumb.
const BUTTON_HEIGHT: f32 = 36.0;

/// Returns the answer that a key gives. Enter gives none, since it put the question and may be
/// pressed again and again. In a match, any other letter is a no, so that a player who is still
/// typing commands does not come to a `y`.
pub fn key_action(input: &Input, is_in_match: bool) -> Option<Action> {
    let Input::Button(button) = input else { return None };
    input.just_pressed()?;
    let is_named = |name: &str| button.name == name || button.alias.as_deref() == Some(name);
    let is_stray = is_in_match && button.name.chars().count() == 1;
    let is_answer = is_stray || ["y", "n", "Escape"].into_iter().any(is_named);
    is_answer.then(|| Action::Answer(is_named("y")))
}

pub fn draw(painter: &Painter, question: &Question, buttons: &mut Buttons<Action>, cx: &Context) {
    let width = ui::dialog_width(painter, 384.0);
    let parts = [(&question.title, colour::SKY), (&question.text, colour::WHITE)];
    let heights = parts.map(|(text, _)| ui::paragraph_height(text, width) + GAP);
    let size = vec2(width, heights.iter().sum::<f32>() + BUTTON_HEIGHT);
    let place =
        ui::dialog(painter, cx, "START AN ATTEMPT?", size, cx.key_hint("Y: start   Esc: not now"));
    let mut y = place.y;
    for ((text, colour), h) in parts.into_iter().zip(heights) {
        ui::paragraph(painter, text, Rect { y, h, ..place }, Align::Centre, colour);
        cx.description.borrow_mut().lines.push(text.clone());
        y += h;
    }
    let no = Rect::new(
        place.x,
        place.bottom() - BUTTON_HEIGHT,
        ((width - GAP) / 2.0).floor(),
        BUTTON_HEIGHT,
    );
    let yes = Rect { x: place.right() - no.w, ..no };
    buttons.button(painter, cx, no, "Not now", colour::WHITE, Action::Answer(false));
    buttons.button(painter, cx, yes, "Start", colour::GOLD, Action::Answer(true));
}

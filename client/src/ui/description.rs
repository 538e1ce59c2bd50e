//! Puts into words what is drawn over a match, for the page's screen reader and touch controls.

use labcade_shared::Name;
use macroquad::{miniquad::window, prelude::Rect};
use serde::Serialize;

use crate::gfx::Painter;

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Description {
    pub lines: Vec<String>,
    /// Each button's label, and its left, top, width and height in points.
    buttons: Vec<(String, [f32; 4])>,
    /// Each key that does something in this match, with a word for what it does.
    pub keys: Vec<(Name, Name)>,
    /// Whether a dialog covers the match.
    has_dialog: bool,
}

impl Description {
    pub fn add_button(&mut self, painter: &Painter, place: Rect, label: &str) {
        let Rect { x, y, w, h } = painter.screen_rect(place);
        self.buttons.push((label.into(), [x, y, w, h].map(|it| it / window::dpi_scale())));
    }

    /// Forgets all that a dialog covers.
    pub fn open_dialog(&mut self, title: &str) {
        (self.lines, self.buttons, self.has_dialog) = (vec![title.into()], Vec::new(), true);
    }
}

//! Tells a tap from a drag that scrolls.

use macroquad::miniquad::window;

use crate::{app::Context, input::Input};

/// How far the pointer goes, in points, before a press becomes a drag.
const SLOP: f32 = 10.0;

pub enum Gesture {
    /// The pointer's button came up near where it went down.
    Tap,
    /// The pointer has been dragged this many device pixels further down.
    Scroll(f32),
}

#[derive(Default)]
pub struct Drag {
    /// The y up to which a held pointer's motion has been reported.
    held_at: Option<f32>,
    is_scrolling: bool,
}

impl Drag {
    pub fn is_held(&self) -> bool {
        self.held_at.is_some()
    }

    pub fn handle(&mut self, input: &Input, cx: &Context) -> Option<Gesture> {
        match input {
            Input::Button(button) if button.name == "MouseLeft" => {
                let was_tap = self.is_held() && !self.is_scrolling && !button.down;
                *self = Self { held_at: button.down.then_some(cx.pointer.y), is_scrolling: false };
                was_tap.then_some(Gesture::Tap)
            }
            Input::Pointer(at) => {
                let distance = at.y - self.held_at?;
                self.is_scrolling |= distance.abs() > SLOP * window::dpi_scale();
                self.is_scrolling.then(|| {
                    self.held_at = Some(at.y);
                    Gesture::Scroll(distance)
                })
            }
            _ => None,
        }
    }
}

//! Hides the differences between a native window and a browser page.

#[cfg(not(target_arch = "wasm32"))]
mod joystick;
#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(target_arch = "wasm32")]
mod web;

use labcade_client_core::{Seconds, Viewer};
use macroquad::prelude::Vec2;

#[cfg(not(target_arch = "wasm32"))]
pub use native::{RASTERISER, main, open_window, prefers_reduced_motion};
#[cfg(target_arch = "wasm32")]
pub use web::{RASTERISER, main, prefers_reduced_motion};

use crate::{input::Input, ui::Description};

/// What a window or a page does for the client.
pub trait Platform {
    /// Puts text, such as a link, on the clipboard.
    fn copy(&mut self, text: &str);

    /// Returns the text on the clipboard.
    fn paste(&mut self) -> Option<String> {
        None
    }

    /// Goes to the platform's own lobby. Returns false if the platform has none.
    fn go_to_lobby(&mut self) -> bool {
        false
    }

    /// Returns whether the platform itself asks before it opens an assignment.
    fn asks_before_attempt(&self) -> bool {
        false
    }

    /// Returns the next input that did not come through the canvas, such as a touch control's.
    fn poll_input(&mut self) -> Option<Input> {
        None
    }

    /// Returns whether the user has a finger for a pointer, and may have no keyboard.
    fn is_touch(&self) -> bool {
        false
    }

    /// Gives a new viewer whatever the platform has kept of its room.
    fn restore(&mut self, _viewer: &mut Viewer, _now: Seconds) {}

    /// Tells the platform, on each frame, what the menus and cards say and offer.
    fn describe(&mut self, _description: Description) {}

    /// Tells the platform, on each frame, about the match on screen and the line being typed.
    fn observe(&mut self, _viewer: &Viewer, _line: &str) {}

    /// Tells the platform, on each frame, the size that would show everything unscaled.
    fn fit_window(&mut self, _size: Vec2) {}

    /// Returns whether sounds can be played.
    fn has_sound(&self) -> bool {
        true
    }

    /// Tells the platform that a frame has been drawn.
    fn end_frame(&mut self) {}
}

//! Hides the differences between a native window and a browser page.

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(target_arch = "wasm32")]
mod web;

use labcade_client_core::Viewer;
use macroquad::prelude::Vec2;

#[cfg(not(target_arch = "wasm32"))]
pub use native::{main, open_window};
#[cfg(target_arch = "wasm32")]
pub use web::main;

use crate::input::Input;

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

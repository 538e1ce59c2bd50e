//! The seam between the client and what it runs on.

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

    /// The text on the clipboard.
    fn paste(&mut self) -> Option<String> {
        None
    }

    /// Goes to a lobby of the platform's own, or says that it has none.
    fn go_to_lobby(&mut self) -> bool {
        false
    }

    /// Input that does not come through the canvas, such as that of touch controls.
    fn poll_input(&mut self) -> Option<Input> {
        None
    }

    /// Is told on each frame of the match on screen and of the line being typed.
    fn observe(&mut self, _viewer: &Viewer, _line: &str) {}

    /// Is told on each frame of the size that would show everything unscaled.
    fn fit_window(&mut self, _size: Vec2) {}

    /// Whether sounds can be played.
    fn has_sound(&self) -> bool {
        true
    }

    /// Is called when a frame has been drawn.
    fn end_frame(&mut self) {}
}

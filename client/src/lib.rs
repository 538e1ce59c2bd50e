//! Labcade's client for the window and the browser.
//!
//! `labcade-client-core` holds the connection, prediction and playback. This crate draws what it
//! yields and feeds it input; `platform` holds all that differs between a window and a page.

mod app;
mod audio;
#[cfg(not(target_arch = "wasm32"))]
mod compat;
#[cfg(not(target_arch = "wasm32"))]
mod embedded_match;
mod gfx;
mod input;
mod lobby;
mod match_screen;
mod platform;
mod preferences;
mod render;
mod ui;
#[cfg(any(target_arch = "wasm32", test))]
#[cfg_attr(test, allow(dead_code, reason = "only the browser shows it; its tests run natively"))]
mod wall;

#[cfg(not(target_arch = "wasm32"))]
#[allow(deprecated)]
pub use compat::Driven;
pub use platform::main;
#[cfg(not(target_arch = "wasm32"))]
pub use {app::window, embedded_match::EmbeddedMatch, platform::open_window};

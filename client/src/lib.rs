//! Labcade's client for the window and the browser.
//!
//! `labcade-client-core` holds the connection, prediction and playback. This crate draws what it
//! yields and feeds it input; `platform` holds all that differs between a window and a page.

mod app;
mod audio;
#[cfg(not(target_arch = "wasm32"))]
mod driven;
mod gfx;
mod input;
mod lobby;
mod platform;
mod render;
mod session;
mod ui;
#[cfg(any(target_arch = "wasm32", test))]
#[cfg_attr(test, allow(dead_code, reason = "only the browser shows it; its tests run natively"))]
mod wall;

pub use platform::main;
#[cfg(not(target_arch = "wasm32"))]
pub use {app::window, driven::Driven, platform::open_window};

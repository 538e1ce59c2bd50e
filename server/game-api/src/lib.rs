//! What a game is, apart from any particular one.
//!
//! A [`game::Game`] loads [`pack::PackFiles`] into a [`pack::Pack`]. A pack and a [`play::Setup`]
//! start a [`play::Run`], which is stepped once a tick and gives a scene. This crate has no I/O,
//! clock or float, so the same inputs always give the same scenes.

#![deny(clippy::float_arithmetic)]

mod compat;
pub mod editor;
pub mod game;
pub mod pack;
pub mod play;

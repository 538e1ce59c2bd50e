//! This crate holds what Labcade's server and clients agree on. It does no I/O, and the only game
//! rules in it are the movement that clients predict.
//!
//! A game draws a [`scene::Scene`] on every tick, and everything else works on scenes.

pub mod address;
pub mod codec;
mod compat;
pub mod message;
pub mod movement;
pub mod program;
pub mod replay;
pub mod scene;
pub mod text;
pub mod timeline;

/// A short string that clones without allocating. Literals convert with `.into()`.
pub type Name = smol_str::SmolStr;

/// A count of played ticks.
pub type Tick = u32;

/// A player's position in a match, counted from 0.
pub type Seat = u8;

/// The simulation's fixed rate.
pub const TICKS_PER_SECOND: Tick = 60;

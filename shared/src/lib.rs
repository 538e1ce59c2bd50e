//! What Labcade's server and clients agree on. Nothing here does I/O or knows a game's rules.
//!
//! A game draws a [`scene::Scene`] on every tick, and all else works on scenes.

pub mod codec;
pub mod message;
pub mod movement;
pub mod replay;
pub mod scene;
pub mod timeline;

/// A short string that clones without allocating. Literals convert with `.into()`.
pub type Name = smol_str::SmolStr;

/// A count of played ticks.
pub type Tick = u32;

/// A place in a match, counted from 0.
pub type Seat = u8;

/// The simulation's fixed rate.
pub const TICKS_PER_SECOND: Tick = 60;

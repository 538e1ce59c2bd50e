//! Turns the lines that a user's game program writes into scenes. `docs/programs.md` describes the
//! lines. Nothing here does I/O.
//!
//! A [`Reader`] parses and checks each line, which is the slow part and can be done on any thread.
//! [`pack`] makes the frames of a [`FrameSource`] playable, so that rooms, `simulate` and replays
//! treat a program as they do a built-in game.

mod assets;
mod bindings;
mod entities;
mod fault;
mod fields;
mod frame;
mod game_line;
mod hud;
mod layout;
mod motion;
mod pack;
mod reader;
mod requests;
mod rules;

pub use assets::{Assets, MAX_ASSET_BYTES, built_in_sprites};
pub use fault::Fault;
pub use frame::Frame;
pub use game_line::{GameLine, MAX_SEATS};
pub use labcade_shared::program::GAME_ID;
pub use pack::{FrameSource, GAME, pack};
pub use reader::{Crash, Line, Reader};
pub use requests::{start_line, tick_line};

/// The most bytes in any line but an asset's.
pub const MAX_FRAME_BYTES: usize = 256 << 10;
/// The most bytes in an asset's line, which leaves room for Base64 with line breaks.
pub const MAX_LINE_BYTES: usize = MAX_ASSET_BYTES / 2 * 3;

//! This crate holds what every Labcade client shares. A front end only draws and passes on input.
//!
//! A front end makes one [`Client`], then shows a [`Lobby`] or a [`Viewer`]. On each frame it
//! passes on the input, calls `update` with the time, and draws. Nothing here reads a clock or
//! blocks: sockets and HTTP are behind [`Transport`], which the module `native` implements outside
//! the browser.

mod bot_note;
mod client;
mod compat;
mod control;
mod director;
mod gamepad;
mod hold;
mod http;
mod key_guide;
mod keyboard;
mod line_editor;
mod lobby;
mod log_line;
#[cfg(not(target_arch = "wasm32"))]
pub mod native;
mod pictures;
mod playback;
mod predict;
mod presence;
pub mod program;
mod search;
mod session;
mod settings;
mod shared_keyboard;
mod target;
mod time_text;
mod transport;
mod viewer;

pub use bot_note::note_line;
pub use client::Client;
#[allow(deprecated)]
pub use compat::drama;
pub use control::{Control, Scrubber};
pub use director::{Director, Stakes, excitement, stakes};
pub use gamepad::PadButton;
pub use hold::{Hold, is_paused};
pub use key_guide::{KeyHint, key_guide};
pub use labcade_shared::{
    address::{Address, AddressError},
    replay::{BotNote, Mark, MarkKind},
    timeline::{Area, Frame, Point, Seconds},
};
pub use line_editor::{Edit, LineEditor, prompt_words};
pub use lobby::{Choice, ContestListing, Lobby, LobbyStatus};
pub use log_line::LogLine;
pub use presence::{presence_lines, wants_rematch};
pub use search::matches_search;
pub use session::Status;
pub use settings::{Bindings, Settings};
pub use target::{Fighter, NewMatch, Target};
pub use time_text::{clock, duration};
pub use transport::{Fetch, NoStorage, Request, Response, Socket, SocketEvent, Storage, Transport};
pub use viewer::{Moments, NetStats, NetSwitches, Question, Viewer};

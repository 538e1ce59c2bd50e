//! Plays students' programs, with or without a sandbox.
//!
//! [`bots`] plays a match in lockstep, with bot programs in any of its seats. [`host`] lets a game
//! program rule a room on a server. Both block, and neither prints anything.

pub mod bots;
pub mod host;

//! The client core against the real rules, on a simulated network and clock.
#![allow(clippy::unwrap_used, reason = "a panic fails the test")]

mod director;
mod flags;
mod hour;
mod line;
mod lobby;
mod memory;
mod moving;
mod network;
mod prediction;
mod server;
mod session;
mod settings;
mod watching;

//! Tests the client core against the real rules, on a simulated network and clock.
#![allow(clippy::unwrap_used, reason = "a panic fails the test")]

mod contests;
mod director;
mod flags;
mod hour;
mod line_editor;
mod lobby;
mod memory;
mod network;
mod notices;
mod outages;
mod prediction;
mod server;
mod session;
mod settings;
mod watching;

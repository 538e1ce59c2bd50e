//! The `labcade-server` program, used as clients and scripts use it.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod batches;
mod bot;
mod commands;
mod corpus;
mod http;
mod levels;
mod load;
mod play;
#[allow(dead_code, reason = "the survival tests share it")]
mod program;
mod recovery;
mod replays;
mod socket;

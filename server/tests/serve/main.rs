//! The `labcade-server` program, used as clients and scripts use it.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod commands;
mod corpus;
mod http;
mod levels;
mod limits;
mod play;
mod program;
mod recovery;
mod replays;
mod socket;

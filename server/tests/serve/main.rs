//! Uses the `labcade-server` program as clients and scripts do.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod batches;
mod bot;
mod commands;
mod corpus;
mod grade;
mod host_command;
mod hosted;
mod http;
mod levels;
mod load;
mod play;
mod recovery;
mod replays;
mod rooms;
mod shared_start;
mod simulate;

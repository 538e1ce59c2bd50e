//! Runs a lab through the real program.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod access;
mod classes;
#[cfg(unix)]
mod cluster;
mod contests;
mod control;
mod disk;
mod packs;
mod results;
mod whole_lab;

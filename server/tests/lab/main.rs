//! Runs a lab through the real program.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod access;
mod classes;
#[cfg(unix)]
mod cluster;
mod contests;
mod control;
mod coursework;
mod damage;
mod disk;
mod drafts;
mod hosting;
mod names;
mod packs;
mod previews;
mod privacy;
mod results;
mod term;
mod updates;
mod viewers;
mod whole_lab;

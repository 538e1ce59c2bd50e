//! Labcade's server, and the commands that check and play levels without one.

pub mod authority;
pub mod cli;
mod files;
pub mod report;
pub mod store;

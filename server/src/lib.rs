//! Labcade's server, and the commands that check and play levels without one.
//!
//! [`Server::start`] runs one. Its [`engine`] ticks every room on one thread; the
//! [`authority`] decides who may play and keeps results; [`recording`] keeps replays and the
//! journal from which matches are recovered.

pub mod authority;
pub mod catalog;
pub mod cli;
mod cluster;
pub mod engine;
mod files;
#[doc(hidden)]
pub mod fuzzing;
mod ids;
mod json;
pub mod lab;
mod load;
mod net;
pub mod recording;
pub mod report;
mod room;
mod routes;
mod serve;
mod settings;
pub mod store;
mod sync;

pub use serve::{Server, StartError};
pub use settings::Settings;

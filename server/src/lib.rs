//! Labcade's server: its command line, its HTTP routes, and the wiring of its other crates.
//!
//! [`Server::start`] runs one. `docs/architecture.md` shows how the crates fit together.

pub mod cli;
mod cluster;
mod compat;
#[doc(hidden)]
pub mod fuzzing;
mod load;
mod routes;
mod serve;
mod settings;
mod starters;
mod worker;

pub use compat::{authority, catalog, engine, lab, recording, report, store};
pub use serve::{Server, StartError};
pub use settings::Settings;

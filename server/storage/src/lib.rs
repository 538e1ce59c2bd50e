//! Everything that the server keeps on disk, or reads from it.
//!
//! The tick loop only hands data over. A match's end then passes through three stages in turn, so
//! that a crash between any two of them loses nothing that a client has been told:
//!
//! ```text
//! journal (written, synced) -> replay (finished) -> store (result) -> `result` message
//! ```

pub mod catalog;
mod compat;
pub mod disk;
pub mod files;
pub mod formula;
pub mod headless;
pub mod journal;
pub mod recovery;
pub mod replays;
pub mod report;
pub mod store;

/// The file that marks a data folder as a copy of a cluster's data.
pub const CLUSTER_FILE: &str = "cluster.json";

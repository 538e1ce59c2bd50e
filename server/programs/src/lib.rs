//! Finds, builds, starts and sandboxes students' programs, each in a process of its own.
//!
//! [`Program::find`] tells what a path holds, and [`Program::build`] makes it [`Built`]. That starts
//! as a [`Process`], which exchanges lines, or as a [`GameProgram`], which plays as a pack.

#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has the sandbox"))]

mod built;
mod cleanup;
mod error;
pub mod files;
mod game;
mod java;
pub mod kits;
mod launch;
mod log;
mod process;
mod processing;
mod program;
mod python;
mod recording;
mod runtime;
mod sandbox;
mod sources;
mod supervisor;
mod workspace;

pub use built::Built;
pub use cleanup::{Scratch, stop_all};
pub use error::{BuildError, Cause, Stopped};
pub use game::{GameProcess, GameProgram};
pub use java::expand_classpath;
pub use process::{HANG, Process};
pub use processing::sketch_libraries;
pub use program::Program;
pub use recording::Recording;
pub use sandbox::{Limits, Sandbox};
pub use sources::Sources;
pub use workspace::Isolation;

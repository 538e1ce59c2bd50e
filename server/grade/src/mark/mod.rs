//! Marks one submission.

mod crash;
mod pack;
mod program;
mod verdict;

use std::path::{Path, PathBuf};

use labcade_programs::Isolation;
pub(crate) use pack::example_pack;

use crate::{Checklist, ChecklistError, Marked, checklist::Target};

/// How programs are built and run.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How far each program is kept from the machine. None ever runs in its own folder.
    pub isolation: Isolation,
    /// Jars for programs in Java.
    pub classpath: Vec<PathBuf>,
}

impl Settings {
    pub(crate) fn apart(&self) -> Isolation {
        match &self.isolation {
            Isolation::InPlace => Isolation::Copied,
            other => other.clone(),
        }
    }
}

/// Why marking cannot go on, through no fault of the submission: this machine lacks something, or
/// a run has shown a fault in the checklist.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub String);

impl From<ChecklistError> for Unavailable {
    fn from(error: ChecklistError) -> Self {
        Self(error.to_string())
    }
}

/// Marks the program or pack at a path.
///
/// # Errors
/// Whatever a submission does gives a [`Marked`]. An error is the machine's or the checklist's.
pub fn mark(
    checklist: &Checklist,
    path: &Path,
    settings: &Settings,
) -> Result<Marked, Unavailable> {
    match &checklist.target {
        Target::Packs(game) => pack::mark(checklist, *game, path),
        Target::Programs(programs) => program::mark(checklist, programs, path, settings),
    }
}

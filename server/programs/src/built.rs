//! A program that is ready to start.

use std::{sync::Arc, time::Duration};

use crate::{
    HANG, Process, Stopped,
    launch::Launch,
    workspace::{Place, Workspace},
};

/// A program that can be started any number of times. Clones share its build products, which are
/// removed when the last clone and the last process have gone.
#[derive(Clone, Debug)]
pub struct Built {
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) launch: Launch,
    pub(crate) place: Place,
    pub(crate) is_sketch: bool,
    pub(crate) patience: Duration,
    pub(crate) echo: Option<fn(&str)>,
}

impl Built {
    pub(crate) fn new(workspace: Workspace, launch: Launch, place: Place, is_sketch: bool) -> Self {
        let launch = launch.env("LABCADE_PROGRAM", "stdio");
        Self {
            workspace: Arc::new(workspace),
            launch,
            place,
            is_sketch,
            patience: HANG,
            echo: None,
        }
    }

    /// Returns true for a Processing sketch, which runs through the adapter.
    pub fn is_sketch(&self) -> bool {
        self.is_sketch
    }

    /// Adds a variable to the environment of its processes.
    #[must_use]
    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.launch = self.launch.env(name, value);
        self
    }

    /// Sets how long its processes may take to answer, in place of [`HANG`].
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Has each line of its processes' logs passed to a function as it is written.
    #[must_use]
    pub fn with_echo(self, echo: fn(&str)) -> Self {
        Self { echo: Some(echo), ..self }
    }

    /// Starts a process.
    ///
    /// # Errors
    /// Fails if the process cannot be made.
    pub fn spawn(&self) -> Result<Process, Stopped> {
        Process::start(self)
    }
}

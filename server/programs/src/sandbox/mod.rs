//! Runs other people's programs under bubblewrap: unprivileged, with no network, seeing only their
//! own files and their runtime, and within limits.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod monitor;
#[cfg(target_os = "linux")]
mod privileges;
#[cfg(target_os = "linux")]
mod seccomp;

use std::{
    io,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

pub(crate) use monitor::Monitor;

use crate::{
    Cause, Isolation, files,
    launch::Launch,
    runtime,
    supervisor::Supervisor,
    workspace::{Place, Workspace},
};

/// Where a sandboxed process finds the copy of its files.
pub(crate) const PROGRAM_FOLDER: &str = "/tmp/program";

/// What one process may use, together with all that it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The memory in use. A JVM's heap is 256 MiB of this at most.
    pub memory_bytes: u64,
    /// The processes and threads, of which a JVM has about 15.
    pub processes: u64,
    /// The size of the files that it writes, which are held in memory and go when it ends.
    pub disk_bytes: u64,
    /// The size of its log.
    pub output_bytes: u64,
    /// The time on a core, for each process.
    pub cpu_time: Duration,
    /// The time from its start. This is generous, as it passes faster on a busy machine.
    pub wall_time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_bytes: 512 << 20,
            processes: 64,
            disk_bytes: 64 << 20,
            output_bytes: 64 << 20,
            cpu_time: Duration::from_secs(120),
            wall_time: Duration::from_secs(900),
        }
    }
}

/// A sandbox that has been seen to work on this machine.
#[derive(Clone, Debug)]
pub struct Sandbox {
    /// The limits of each process that is started in it.
    pub limits: Limits,
    bwrap: PathBuf,
    /// Whether bubblewrap can cap a folder's size, as it can from version 0.7.
    has_size: bool,
}

impl Sandbox {
    /// Finds bubblewrap, and tries it.
    ///
    /// # Errors
    /// The message says why there is no sandbox, and how to get one.
    pub fn find() -> Result<Self, String> {
        if !cfg!(target_os = "linux") {
            return Err("the sandbox needs Linux".into());
        }
        let bwrap = runtime::which("bwrap")
            .ok_or("the sandbox needs bubblewrap; on Debian or Ubuntu, apt install bubblewrap")?;
        let help = Command::new(&bwrap).arg("--help").output();
        let has_size = help.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains("--size"));
        let sandbox = Self { limits: Limits::default(), bwrap, has_size };
        sandbox.try_out().map(|()| sandbox).map_err(|error| {
            format!(
                "bubblewrap cannot make a sandbox here, as in most containers and wherever user \
                namespaces are off ({error})"
            )
        })
    }

    fn try_out(&self) -> io::Result<()> {
        let workspace = Workspace::new(&Isolation::Sandboxed(self.clone()))?;
        let files = workspace.path().join("files");
        files::create_folder(&files)?;
        let place = Place::Copy { files, bytes: 0, folder: String::new() };
        let (mut trial, ..) =
            Supervisor::start(&workspace, &Launch::default().arg("true"), &place, None)?;
        match trial.finish(Duration::from_secs(60)) {
            Some(Cause::Exited(0)) => Ok(()),
            _ => Err(io::Error::other(trial.log.tail().replace('\n', "; "))),
        }
    }

    /// Makes the command that runs `launch` in a new sandbox, and the monitor of that sandbox.
    pub(crate) fn command(
        &self,
        workspace: &Path,
        launch: &Launch,
        place: &Place,
    ) -> io::Result<(Command, Monitor)> {
        #[cfg(target_os = "linux")]
        return bubblewrap::command(self, workspace, launch, place);
        #[cfg(not(target_os = "linux"))]
        Err(io::Error::other(format!("no sandbox for {launch:?} in {place:?} of {workspace:?}")))
    }
}

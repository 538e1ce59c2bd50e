//! Remembers every running program and temporary folder, so that Ctrl-C leaves none behind.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
    process::{Child, Command},
    sync::{Mutex, MutexGuard, PoisonError},
};

static LIVE: Mutex<Live> = Mutex::new(Live { groups: BTreeSet::new(), folders: BTreeSet::new() });

struct Live {
    groups: BTreeSet<u32>,
    folders: BTreeSet<PathBuf>,
}

/// Locks a mutex whose data stays valid even if another thread has panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every program, removes every temporary folder, and exits with this status. No other thread
/// can see a program end meanwhile, so none takes that for the program's own crash.
pub fn stop_all(status: i32) -> ! {
    let live = lock(&LIVE);
    live.groups.iter().copied().for_each(kill_group);
    for folder in &live.folders {
        let _ = fs::remove_dir_all(folder);
    }
    std::process::exit(status)
}

/// A private temporary folder, which is removed when this is dropped or by [`stop_all`].
#[derive(Debug)]
pub struct Scratch(PathBuf);

impl Scratch {
    /// Makes an empty folder.
    ///
    /// # Errors
    /// Fails if the system's temporary folder cannot be written.
    pub fn new() -> io::Result<Self> {
        let mut live = lock(&LIVE);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = std::path::absolute(builder.prefix("labcade-").tempdir()?.keep())?;
        live.folders.insert(path.clone());
        Ok(Self(path))
    }

    /// Returns the folder's absolute path.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
        lock(&LIVE).folders.remove(&self.0);
    }
}

/// A child that leads a process group of its own. Dropping it ends the whole group.
pub(crate) struct Group(pub Child);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut live = lock(&LIVE);
        let child = command.spawn()?;
        live.groups.insert(child.id());
        Ok(Self(child))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_group(self.0.id());
        let _ = self.0.kill();
        let _ = self.0.wait();
        lock(&LIVE).groups.remove(&self.0.id());
    }
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    if let Ok(group) = libc::pid_t::try_from(leader) {
        // SAFETY: the call takes no pointers, and the group is one that this process made.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
}

#[cfg(not(unix))]
fn kill_group(_: u32) {}

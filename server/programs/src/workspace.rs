//! The temporary folder in which a program is built, which is all of the disk that a sandbox shows.

use std::{
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::{
    Sandbox, Scratch,
    files::{self, Quota},
};

/// How far a program is kept from the rest of the machine.
#[derive(Clone, Debug)]
pub enum Isolation {
    /// One's own program runs in its own folder, with the user's environment.
    InPlace,
    /// Each process runs in a fresh copy of its files, but can do all that the user can.
    Copied,
    /// Each process runs in a fresh copy of its files, and so does the compiler, in a sandbox.
    Sandboxed(Sandbox),
}

/// Where a process runs, and what it may change.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// It runs in a folder outside any sandbox, or in a writable folder of the workspace.
    Folder(PathBuf),
    /// It runs in a fresh copy of a folder of the workspace.
    Copy {
        /// The folder to copy.
        files: PathBuf,
        /// The size of its files.
        bytes: u64,
        /// The working folder, within the copy.
        folder: String,
    },
}

/// A program's build products, and copies of all else that it reads.
#[derive(Debug)]
pub(crate) struct Workspace {
    /// This folder is private, so the one inside it can be open to the sandbox's user.
    _scratch: Scratch,
    path: PathBuf,
    isolation: Isolation,
    imports: AtomicUsize,
}

impl Workspace {
    pub fn new(isolation: &Isolation) -> io::Result<Self> {
        let scratch = Scratch::new()?;
        let path = scratch.path().join("build");
        files::create_folder(&path)?;
        let imports = AtomicUsize::new(0);
        Ok(Self { _scratch: scratch, path, isolation: isolation.clone(), imports })
    }

    /// Returns the folder's path, which is the same in the sandbox, where it is read-only.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn isolation(&self) -> &Isolation {
        &self.isolation
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        match &self.isolation {
            Isolation::Sandboxed(sandbox) => Some(sandbox),
            Isolation::InPlace | Isolation::Copied => None,
        }
    }

    /// Returns a path at which the program can read a file or folder, copying it if need be.
    pub fn import(&self, path: &Path) -> io::Result<PathBuf> {
        if self.sandbox().is_none() || path.starts_with(&self.path) {
            return std::path::absolute(path);
        }
        let number = self.imports.fetch_add(1, Ordering::Relaxed);
        let copy =
            self.path.join(format!("lib/{number}")).join(path.file_name().unwrap_or_default());
        files::copy_all(path, &copy, Quota::PROGRAM)?;
        Ok(copy)
    }

    /// Imports each entry of a class path.
    pub fn import_all(&self, paths: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
        paths.iter().map(|path| self.import(path)).collect()
    }
}

//! A command line that has yet to be given a working folder and a sandbox.

use std::ffi::{OsStr, OsString};

use crate::runtime::Runtime;

/// What to run. Paths into a workspace are the same inside the sandbox as outside.
#[derive(Clone, Debug, Default)]
pub(crate) struct Launch {
    /// The command and its arguments.
    pub argv: Vec<OsString>,
    /// Additions to the environment.
    pub env: Vec<(OsString, OsString)>,
    /// The runtimes that the sandbox shows.
    pub runtimes: Vec<&'static Runtime>,
}

impl Launch {
    /// Starts the command line of a runtime's main program.
    pub fn of(runtime: &'static Runtime) -> Self {
        Self { runtimes: vec![runtime], ..Self::default() }.arg(&runtime.command)
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.argv.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().to_owned()));
        self
    }
}

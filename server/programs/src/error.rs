//! Why a program could not be built, or stopped running.

use std::{fmt, io, time::Duration};

/// Why a path did not give a program that can be started.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    /// The path holds no program, or its files cannot be read.
    #[error("{0}")]
    NoProgram(String),
    /// The sources do not compile. The text has the compiler's first errors, on several lines.
    #[error("{0}")]
    Compile(String),
    /// This machine lacks something, which is not the author's fault. The text says what to do.
    #[error("{0}")]
    Unavailable(String),
}

impl From<io::Error> for BuildError {
    fn from(error: io::Error) -> Self {
        Self::Unavailable(format!("cannot prepare the program's files: {error}"))
    }
}

/// Why a running program gave no answer. Its process has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stopped {
    /// What happened, which displays as one line.
    pub cause: Cause,
    /// The last lines of its standard error.
    pub log: String,
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.cause)?;
        if !self.log.is_empty() {
            write!(f, "\nIts log ends:")?;
        }
        self.log.lines().try_for_each(|line| write!(f, "\n    {line}"))
    }
}

impl std::error::Error for Stopped {}

/// What stopped a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// Its process could not be made.
    #[error("the program cannot be started: {0}")]
    NotStarted(String),
    /// It ended by itself.
    #[error("the program exited with status {0}")]
    Exited(i32),
    /// A signal ended it.
    #[error("the program was ended by signal {0}")]
    Signalled(i32),
    /// It closed its standard output, and went on running.
    #[error("the program closed its standard output")]
    ClosedOutput,
    /// It reported an exception.
    #[error("the program crashed{}: {message}", place(.file.as_deref(), *.line))]
    Crashed {
        /// The exception's text.
        message: String,
        /// The source file that raised it.
        file: Option<String>,
        /// The line in that file, from 1.
        line: Option<u32>,
    },
    /// It gave no answer for this long.
    #[error("the program hangs: it gave no answer for {} s", .0.as_secs_f32())]
    Hang(Duration),
    /// It is a bot, and has used all of its time for the match.
    #[error("the program used up its time bank")]
    TimeBank,
    /// It sent a line that breaks the protocol.
    #[error("the program sent a bad line: {0}")]
    BadLine(String),
    /// It went over the sandbox's limit of this many bytes of memory.
    #[error("the program ran out of memory; the limit is {} MiB", .0 >> 20)]
    Memory(u64),
    /// It went over the sandbox's limit of this many processes and threads.
    #[error("the program started too many processes or threads; the limit is {0}")]
    Processes(u64),
    /// It went over the sandbox's limit of this many bytes in files.
    #[error("the program wrote too much to files; the limit is {} MiB", .0 >> 20)]
    Disk(u64),
    /// It went over the limit of this many bytes of log.
    #[error("the program printed too much; the limit is {} MiB", .0 >> 20)]
    Output(u64),
    /// It went over the sandbox's limit of time.
    #[error("the program ran for too long; the limit is {} s", .0.as_secs())]
    Time(Duration),
}

fn place(file: Option<&str>, line: Option<u32>) -> String {
    match (file, line) {
        (Some(file), Some(line)) => format!(" at {file}:{line}"),
        (Some(file), None) => format!(" in {file}"),
        (None, _) => String::new(),
    }
}

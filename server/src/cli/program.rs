//! What the commands that run one's own program share: its arguments, its build and its messages.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use labcade_game_api::pack::has_extension;
use labcade_programs::{BuildError, Built, Cause, Isolation, Program, Stopped};
use labcade_storage::report::printable;

use super::{Failure, print_stderr};

/// The ways of naming a game program.
#[derive(clap::Args, Clone)]
pub struct ProgramArgs {
    /// A game program: a .py, .java or .jar file, or a folder or zip
    #[arg(long = "program", value_name = "PATH", conflicts_with = "command")]
    pub(super) program: Option<PathBuf>,
    /// Jars, or folders of them, for Java programs; may be repeated
    #[arg(long, value_name = "PATH")]
    pub(super) classpath: Vec<PathBuf>,
    /// A command that runs a game program
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl ProgramArgs {
    pub(super) fn is_given(&self) -> bool {
        self.program.is_some() || !self.command.is_empty()
    }

    /// Builds the game program.
    pub(super) fn build(&self) -> Result<Built, Failure> {
        match &self.program {
            Some(path) => build(path, &self.classpath),
            None => ready(
                Program::command(self.command.clone(), &self.classpath),
                Path::new("the command"),
            ),
        }
    }

    /// Lists the files and folders that the program's author may edit.
    pub(super) fn sources(&self) -> Vec<PathBuf> {
        let named = self.command.iter().map(PathBuf::from).filter(|path| path.is_file());
        self.program.iter().cloned().chain(named).collect()
    }
}

/// Returns true if a path's name shows that it is a program, and so no pack.
pub(super) fn is_source(path: &Path) -> bool {
    ["py", "java", "jar"].iter().any(|it| has_extension(&path.to_string_lossy(), it))
}

/// Builds the program at a path, to run in its own folder with its log on standard error.
pub(super) fn build(path: &Path, classpath: &[PathBuf]) -> Result<Built, Failure> {
    ready(Program::find(path, classpath), path)
}

fn ready(program: Result<Program, BuildError>, name: &Path) -> Result<Built, Failure> {
    let built = program.and_then(|program| program.build(&Isolation::InPlace));
    built.map(|built| built.with_echo(|line| print_stderr(&printable(line)))).map_err(|error| {
        let name = name.display();
        print_error(&match error {
            BuildError::NoProgram(cause) => format!("{name}: {cause}"),
            BuildError::Compile(errors) => format!("{name} does not compile:\n{errors}"),
            BuildError::Unavailable(advice) => advice,
        })
    })
}

/// Explains why a game program sent no `game` line.
pub(super) fn not_started(Stopped { cause, .. }: &Stopped) -> String {
    let hint = match cause {
        Cause::Hang(_) | Cause::Exited(0) => {
            ". A game must first print its \"game\" line, and flush it; is this a bot, or is its \
            call of run missing?"
        }
        _ => "",
    };
    format!("before tick 0: {cause}{hint}")
}

/// Prints an error that may have several lines.
pub(super) fn print_error(message: &str) -> Failure {
    format!("error: {message}").lines().for_each(|line| print_stderr(&printable(line)));
    Failure::AlreadyReported
}

//! The command line of `labcade-server`: its subcommands, error messages and exit statuses.

mod allocator;
mod backup;
mod check;
mod findings;
mod grade;
mod host;
mod inputs;
mod load;
mod new;
mod play;
mod program;
mod replay;
mod serve;
mod signals;
mod simulate;
mod window;
mod worker;

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};
use labcade_game_api::game::Game;
use labcade_games::find_game;
use labcade_storage::report::{game_ids, printable};

/// An arcade server for teaching labs.
#[derive(Parser)]
#[command(name = "labcade-server", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::ServeArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Serve games, which is what happens with no command
    Serve(serve::ServeArgs),
    /// Validate packs or single level files
    Check(check::CheckArgs),
    /// Play a pack or a game program with no clock or network, printing each tick's scene
    Simulate(simulate::SimulateArgs),
    /// Let your own game program rule a room on a server
    Host(host::HostArgs),
    /// Mark students' programs or packs against a checklist
    Grade(grade::GradeArgs),
    /// Write the zip with which Gradescope marks against a checklist
    Autograder(grade::AutograderArgs),
    /// Take jobs from a server: mark hand-ins, play bots' bouts and host handed-in games
    Worker(worker::WorkerArgs),
    /// Print input lines that win under `simulate`
    Solve(play::SolveArgs),
    /// Print every tick's scene of a replay
    Replay(replay::ReplayArgs),
    /// Try a server with simulated users, to learn whether it will hold a class
    Load(load::LoadArgs),
    /// Write a small valid pack, or a first game or bot, to start from
    New(new::NewArgs),
    /// Copy the data folder, even of a running server
    Backup(backup::BackupArgs),
}

/// Why a command stopped.
enum Failure {
    /// A file was bad or the job failed, and this message says why. The exit status is 1.
    Job(String),
    /// The command failed, and has already printed why. The exit status is 1.
    AlreadyReported,
    /// The arguments were wrong. The exit status is 2.
    Usage(String),
    /// Standard output cannot be written.
    Output(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli: Cli = labcade_cli::parse();
    let mut out = BufWriter::new(io::stdout());
    let outcome = match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(serve) => serve::run(serve, &mut out),
        Command::Worker(worker) => worker.run(&mut out),
        Command::Replay(replay) => replay.run(&mut out),
        Command::Check(check) => check.run(&mut out),
        Command::Simulate(simulate) => simulate.run(&mut out),
        Command::Host(host) => host.run(&mut out),
        Command::Grade(grade) => grade.run(&mut out),
        Command::Autograder(autograder) => autograder.run(&mut out),
        Command::Solve(solve) => solve.run(&mut out),
        Command::Load(load) => load.run(&mut out),
        Command::New(new) => new.run(&mut out),
        Command::Backup(backup) => backup.run(&mut out),
    };
    let flushed = out.flush().map_err(Failure::Output);
    let (status, message) = match outcome.and(flushed) {
        Ok(()) => return ExitCode::SUCCESS,
        // A reader such as `head` closes the pipe once it has enough, which is not a failure.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::AlreadyReported) => return ExitCode::FAILURE,
        Err(Failure::Output(error)) => (1, format!("cannot write the output: {error}")),
        Err(Failure::Job(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    print_stderr(&format!("error: {}", printable(&message)));
    ExitCode::from(status)
}

/// Writes a line to standard error. Unlike `eprintln!`, this does not panic if that is closed.
fn print_stderr(message: &str) {
    let _ = writeln!(io::stderr(), "{message}");
}

fn parse_game(id: &str) -> Result<&'static dyn Game, String> {
    find_game(&id.trim().to_lowercase()).ok_or_else(|| format!("the games are {}", game_ids()))
}

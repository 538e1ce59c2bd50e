//! The `worker` command, which takes jobs from a server until it is stopped.

use std::{
    fs,
    io::{self, Write},
    num::NonZero,
    path::PathBuf,
    thread,
};

use labcade_game_api::pack::decode_text;
use labcade_programs::Sandbox;
use labcade_shared::address::Link;

use super::{Failure, host::parse_link, print_stderr, serve::start_log, signals};
use crate::worker::{self, WorkerSettings};

/// Each game has a process, which for Java takes about 100 MiB.
const DEFAULT_GAMES: usize = 12;

#[derive(clap::Args)]
pub struct WorkerArgs {
    /// The server: HOST:PORT or https://HOST/PATH
    #[arg(value_name = "URL", value_parser = parse_link)]
    url: Link,
    /// A file with a worker's token, which the dashboard makes under Staff
    #[arg(long, value_name = "FILE")]
    token_file: PathBuf,
    /// How many submissions or bouts to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// How many handed-in games to host at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GAMES)]
    games: usize,
    /// Jars, or folders of them, for Java programs; may be repeated
    #[arg(long, env = "LABCADE_CLASSPATH", value_name = "PATH")]
    classpath: Vec<PathBuf>,
    /// Exit when standard input closes
    #[arg(long, hide = true)]
    until_input_ends: bool,
}

impl WorkerArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let Self { url, token_file, jobs, games, classpath, until_input_ends } = self;
        let file = token_file.display();
        let token = fs::read(&token_file)
            .map_err(|error| Failure::Job(format!("cannot read {file}: {error}")))?;
        let token = decode_text(&token).trim().to_owned();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Failure::Job(format!(
                "{file} must hold a worker's token, and nothing else"
            )));
        }
        let sandbox = Sandbox::find()
            .map_err(|cause| Failure::Job(format!("a worker needs the sandbox: {cause}")))?;
        start_log();
        signals::end_programs_on_signal(|| {})?;
        if until_input_ends {
            thread::spawn(|| {
                let _ = io::copy(&mut io::stdin(), &mut io::sink());
                labcade_programs::stop_all(0)
            });
        }
        let jobs = jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let server = url.address().clone();
        writeln!(out, "taking jobs from {server}, {jobs} at a time")?;
        out.flush()?;
        let refusal =
            worker::run(WorkerSettings { server, token, jobs, games, classpath }, sandbox);
        print_stderr(&format!("error: the server refuses this worker: {refusal}"));
        labcade_programs::stop_all(1)
    }
}

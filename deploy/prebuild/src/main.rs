//! `make` runs this at the top of the sources, to put the embedded files under `target/`.

use std::{env, process::ExitCode};

use labcade_prebuild::{Result, build_browser_client, fetch_npm_files};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}, then run make again.");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let sources = env::current_dir()?;
    let out = sources.join("target");
    match env::args().nth(1).as_deref() {
        Some("npm-files") => fetch_npm_files(&out),
        Some("browser-client") => build_browser_client(&sources, &out),
        _ => Err("Name the job, which is npm-files or browser-client".into()),
    }
}

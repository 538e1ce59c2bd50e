//! The `replay` command, which prints the scenes of a replay file.

use std::{fs::File, io::Write, path::PathBuf};

use labcade_shared::replay::Replay;
use labcade_storage::files::take_within;

use super::{Failure, print_stderr};

/// This is enough for hundreds of hours of play.
const MAX_REPLAY_BYTES: usize = 512 << 20;

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// A replay, from the data folder or from /api/replays/ID
    file: PathBuf,
}

impl ReplayArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let failure = |cause: &dyn std::fmt::Display| {
            Failure::Job(format!("{}: {cause}", self.file.display()))
        };
        let bytes = File::open(&self.file).and_then(|file| take_within(file, MAX_REPLAY_BYTES));
        let bytes = bytes.map_err(|error| failure(&error))?;
        let bytes = bytes.ok_or_else(|| failure(&"the file is over the limit of 512 MiB"))?;
        let replay = Replay::open(bytes).map_err(|error| failure(&error))?;
        let mut written = Ok(());
        let played = replay.for_each_tick(|scene| {
            if written.is_ok() {
                written = writeln!(out, "{}", scene.to_json());
            }
        });
        written?;
        played.map_err(|error| failure(&error))?;
        if replay.summary().is_none() {
            print_stderr(&format!(
                "this replay stops at tick {}, before its match's end",
                replay.ticks()
            ));
        }
        Ok(())
    }
}

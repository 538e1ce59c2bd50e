//! The `backup` command, which copies the data folder.

use std::{io::Write, path::PathBuf};

use super::Failure;
use crate::Settings;

#[derive(clap::Args)]
pub struct BackupArgs {
    /// A new folder for the copy, which a server can use as its --data
    #[arg(value_name = "TO")]
    to: PathBuf,
    /// The server's data folder [default: the user's data folder]
    #[arg(long, env = "LABCADE_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
}

impl BackupArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let data = Settings { data: self.data, ..Settings::local("") }.data_folder();
        let replays = labcade_lab::backup(&data, &self.to).map_err(Failure::Job)?;
        Ok(writeln!(out, "backed up to {} (replays: {replays})", self.to.display())?)
    }
}

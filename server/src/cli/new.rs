//! The `new` command, which writes a game's template pack.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use labcade_game_api::game::Game;

use super::{Failure, parse_game};

#[derive(clap::Args)]
pub struct NewArgs {
    /// The game's id
    #[arg(value_parser = parse_game)]
    game: &'static dyn Game,
    /// The folder to write; to be served, it is LEVELS/GAME/PACK
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl NewArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let template = self.game.template().iter();
        let files: Vec<_> = template.map(|(name, text)| (self.folder.join(name), text)).collect();
        if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(Failure::Job(format!("{} exists, so nothing was written", path.display())));
        }
        for (path, text) in &files {
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .and_then(|()| File::create_new(path)?.write_all(text.as_bytes()))
                .map_err(|error| Failure::Job(format!("{}: {error}", path.display())))?;
        }
        for (path, _) in &files {
            writeln!(out, "wrote {}", path.display())?;
        }
        Ok(())
    }
}

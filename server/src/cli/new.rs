//! The `new` command, which writes a game's template pack, a first program with its kit, or a
//! shipped checklist.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use labcade_game_api::game::Game;
use labcade_grade::Checklist;

use super::{Failure, parse_game};
use crate::starters::{self, STARTERS, Starter};

#[derive(clap::Args)]
pub struct NewArgs {
    /// A game's id for a pack; python-game, python-bot, java-game or java-bot for a program; or
    /// NAME-checklist for a shipped checklist
    #[arg(value_name = "GAME", value_parser = parse_template)]
    template: Template,
    /// The folder to write; for a pack to be served, it is LEVELS/GAME/PACK
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

#[derive(Clone)]
enum Template {
    Pack(&'static dyn Game),
    Program(&'static Starter),
    Checklist(Vec<starters::File>),
}

fn parse_template(id: &str) -> Result<Template, String> {
    if let Some(starter) = STARTERS.iter().find(|it| it.id.eq_ignore_ascii_case(id.trim())) {
        return Ok(Template::Program(starter));
    }
    let checklist = id.trim().to_lowercase();
    if let Some(files) = checklist.strip_suffix("-checklist").and_then(Checklist::shipped_files) {
        return Ok(Template::Checklist(files));
    }
    let checklists = Vec::from_iter(Checklist::shipped().map(|name| format!("{name}-checklist")));
    let programs = STARTERS.each_ref().map(|starter| starter.id).join(", ");
    parse_game(id).map(Template::Pack).map_err(|games| {
        format!("{games}; programs are {programs}; checklists are {}", checklists.join(", "))
    })
}

impl NewArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        match &self.template {
            Template::Pack(game) => {
                let files = game.template().iter().map(|&(name, text)| (name.into(), text));
                self.write_and_list(&Vec::from_iter(files), out)
            }
            Template::Checklist(files) => self.write_and_list(files, out),
            Template::Program(starter) => self.write_program(starter, out),
        }
    }

    fn write_and_list(
        &self,
        files: &[starters::File],
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        self.write(files)?;
        for (name, _) in files {
            writeln!(out, "wrote {}", self.folder.join(name).display())?;
        }
        Ok(())
    }

    fn write_program(&self, starter: &Starter, out: &mut impl Write) -> Result<(), Failure> {
        // A game and a bot can share a folder, and so one copy of the kit.
        let is_there = |(name, text): &starters::File| {
            fs::read_to_string(self.folder.join(name)).is_ok_and(|found| found == *text)
        };
        let kit = starter.kit().filter(|file| !is_there(file));
        let files = Vec::from_iter([starter.source()].into_iter().chain(kit));
        self.write(&files)?;
        let source = self.folder.join(starter.source().0);
        writeln!(out, "wrote {}, with the kit beside it in labcade/", source.display())?;
        writeln!(out, "to run it from that folder: {}", starter.command)?;
        Ok(())
    }

    /// Writes all of the files, or none if any exists.
    fn write(&self, files: &[starters::File]) -> Result<(), Failure> {
        let files = Vec::from_iter(files.iter().map(|(name, text)| (self.folder.join(name), text)));
        if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(Failure::Job(format!("{} exists, so nothing was written", path.display())));
        }
        for (path, text) in &files {
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .and_then(|()| File::create_new(path)?.write_all(text.as_bytes()))
                .map_err(|error| Failure::Job(format!("{}: {error}", path.display())))?;
        }
        Ok(())
    }
}

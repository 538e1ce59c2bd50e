//! The `solve` command, and the loading of a pack, which `simulate` shares.

use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
};

use labcade_game_api::{
    game::{Game, Info},
    pack::{Finding, Pack, PackFiles, Report},
    play::{Controller, Request, Setup},
};
use labcade_games::{
    find_game,
    pack::{shipped, shipped_files},
};
use labcade_match::{Speed, take_lockstep_option};
use labcade_shared::Seat;
use labcade_storage::files::{LocalPack, Symlinks, list_folder, read_files, read_single};

use super::{Failure, findings, parse_game};

/// The arguments that decide a match, apart from its pack and inputs.
#[derive(clap::Args)]
pub(super) struct MatchArgs {
    /// The seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The number of seats [default: the fewest that the mode needs]
    #[arg(long, value_name = "N")]
    seats: Option<u32>,
    /// One of the game's options; may be repeated
    #[arg(long = "option", value_name = "K=V", value_parser = parse_option)]
    options: Vec<(String, String)>,
    /// The game; otherwise it is told from the content
    #[arg(long, value_name = "ID", value_parser = parse_game)]
    game: Option<&'static dyn Game>,
}

#[derive(clap::Args)]
pub struct SolveArgs {
    /// A pack's folder, one level file, or GAME/PACK for a shipped pack
    path: PathBuf,
    #[command(flatten)]
    match_args: MatchArgs,
}

impl SolveArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let (pack, request) = self.match_args.load(&self.path, &[])?;
        let setup = Setup::new(&pack, request).map_err(|error| Failure::Usage(error.0))?;
        for input in pack.levels.solve(&setup).map_err(Failure::Job)? {
            writeln!(out, "{}", serde_json::to_string(&input).map_err(std::io::Error::from)?)?;
        }
        Ok(())
    }
}

impl MatchArgs {
    pub(super) fn request(&self) -> Request {
        let options = self.options.iter().cloned().collect();
        Request { seed: self.seed, options, seats: self.seats, fighters: Vec::new() }
    }

    /// Loads the pack and the fighters.
    pub(super) fn load(
        &self,
        path: &Path,
        fighters: &[(Seat, PathBuf)],
    ) -> Result<(Pack, Request), Failure> {
        let loaded = match shipped_pack(path)? {
            Some((game, files)) => {
                let (pack, report) = Pack::load(game, files.clone());
                LocalPack { game, files, pack, report, paths: BTreeMap::new() }
            }
            None => {
                LocalPack::load(path, self.game).map_err(|finding| print_finding(path, &finding))?
            }
        };
        let Some(pack) = loaded.pack else {
            if loaded.report.is_ok() {
                let path = path.display();
                return Err(Failure::Job(format!("{path} is valid, but is not a level to play")));
            }
            findings::print_all(path, &loaded.report, &loaded.files, &loaded.paths);
            return Err(Failure::AlreadyReported);
        };
        let fighters =
            fighters.iter().map(|(seat, path)| Ok((*seat, load_fighter(pack.game, path)?)));
        let mut request =
            Request { fighters: fighters.collect::<Result<_, Failure>>()?, ..self.request() };
        // The options `clock` and `speed` belong to a room, so they are only checked.
        take_lockstep_option(&mut request.options).map_err(Failure::Usage)?;
        Speed::take_option(&pack, &mut request.options).map_err(Failure::Usage)?;
        Ok((pack, request))
    }
}

/// Reads a pack's files for a game program, which may have formats of its own.
pub(super) fn read_pack_files(path: &Path) -> Result<PackFiles, Failure> {
    if let Some((_, files)) = shipped_pack(path)? {
        return Ok(files);
    }
    let files = match LocalPack::load(path, None) {
        Ok(loaded) => Ok(loaded.files),
        Err(_) if path.is_dir() => {
            list_folder(path, Symlinks::Follow).and_then(|it| read_files(&it))
        }
        Err(_) => read_single(path),
    };
    files.map_err(|finding| print_finding(path, &finding))
}

/// Finds the shipped pack that `GAME/PACK` or `GAME` names, unless the disk has that path.
fn shipped_pack(path: &Path) -> Result<Option<(&'static dyn Game, PackFiles)>, Failure> {
    let name = path.to_string_lossy().to_lowercase().replace('\\', "/");
    let (game, pack) = name.split_once('/').unwrap_or((&name, ""));
    let Some(game) = find_game(game).filter(|_| !path.exists()) else { return Ok(None) };
    let Info { id, default_pack, .. } = game.info();
    let pack = Some(pack.trim_end_matches('/')).filter(|it| !it.is_empty()).unwrap_or(default_pack);
    let files = shipped_files(id, pack).ok_or_else(|| {
        let (path, packs) =
            (path.display(), Vec::from_iter(shipped(id).map(|(name, _)| name)).join(", "));
        Failure::Job(format!(
            "{path}: there is no such file or folder, and the shipped packs of {id} are {packs}"
        ))
    })?;
    Ok(Some((game, files)))
}

fn load_fighter(game: &dyn Game, path: &Path) -> Result<Controller, Failure> {
    let files = read_single(path).map_err(|finding| print_finding(path, &finding))?;
    let mut report = Report::default();
    game.check_fighter(&files, &mut report);
    let entry = files.entry.clone().unwrap_or_default();
    if !report.is_ok() {
        findings::print_all(path, &report, &files, &BTreeMap::new());
        return Err(Failure::AlreadyReported);
    }
    Ok(Controller::Fighter {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        source: files.text(&entry).map_err(|finding| print_finding(path, &finding))?,
    })
}

fn print_finding(path: &Path, finding: &Finding) -> Failure {
    findings::print_one(path, finding);
    Failure::AlreadyReported
}

pub(super) fn parse_option(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

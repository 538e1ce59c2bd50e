//! `simulate` and `solve`.

use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
};

use labcade_games::{
    game::Game,
    pack::{Finding, Pack, Report},
    play::{Controller, Request, Run, Setup},
};
use labcade_shared::{Seat, Tick, message::Options};

use super::{Failure, findings, inputs, parse_game};
use crate::{
    authority::take_clock,
    files::{Named, read_single},
};

/// What decides a match, beside its inputs.
#[derive(clap::Args)]
struct Match {
    /// A pack's folder, or one level file
    path: PathBuf,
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
pub struct Simulate {
    #[command(flatten)]
    r#match: Match,
    /// The most ticks to play, 60 to the second
    #[arg(long, value_name = "N")]
    ticks: Tick,
    /// A file of input lines, or - for standard input
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// An automaton file that plays a seat; may be repeated
    #[arg(long = "fighter", value_name = "SEAT=FILE", value_parser = parse_fighter)]
    fighters: Vec<(Seat, PathBuf)>,
}

#[derive(clap::Args)]
pub struct Solve {
    #[command(flatten)]
    r#match: Match,
}

impl Simulate {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let (pack, setup) = self.r#match.prepare(&self.fighters)?;
        let read = |path| inputs::read(path, pack.game.info(), setup.seat_count());
        let inputs = self.inputs.as_deref().map(read).transpose().map_err(Failure::Job)?;
        let mut inputs = inputs.into_iter().flatten().peekable();
        let mut run = Run::start(&pack, &setup).map_err(|error| Failure::Job(error.0))?;
        run.scene_mut().match_id = "simulation".into();
        loop {
            writeln!(out, "{}", run.scene().to_json())?;
            let played = run.scene().tick;
            if played >= self.ticks || run.is_over() {
                return Ok(());
            }
            let due = std::iter::from_fn(|| inputs.next_if(|timed| timed.tick == played + 1));
            run.step(&due.map(|timed| timed.input).collect::<Vec<_>>());
        }
    }
}

impl Solve {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let (pack, setup) = self.r#match.prepare(&[])?;
        for input in pack.levels.solve(&setup).map_err(Failure::Job)? {
            writeln!(out, "{}", serde_json::to_string(&input).map_err(std::io::Error::from)?)?;
        }
        Ok(())
    }
}

impl Match {
    fn prepare(&self, fighters: &[(Seat, PathBuf)]) -> Result<(Pack, Setup), Failure> {
        let named = Named::load(&self.path, self.game).map_err(|it| shown(&self.path, &it))?;
        let Some(pack) = named.pack else {
            if named.report.is_ok() {
                let path = self.path.display();
                return Err(Failure::Job(format!("{path} is valid, but is not a level to play")));
            }
            findings::show(&self.path, &named.report, &named.source, &named.paths);
            return Err(Failure::Shown);
        };
        let fighters = fighters.iter().map(|(seat, path)| Ok((*seat, fighter(pack.game, path)?)));
        let fighters = fighters.collect::<Result<_, Failure>>()?;
        let mut options: Options = self.options.iter().cloned().collect();
        take_clock(&mut options).map_err(Failure::Usage)?;
        let request = Request { seed: self.seed, options, seats: self.seats, fighters };
        let setup = Setup::new(&pack, request).map_err(|error| Failure::Usage(error.0))?;
        Ok((pack, setup))
    }
}

fn fighter(game: &dyn Game, path: &Path) -> Result<Controller, Failure> {
    let source = read_single(path).map_err(|finding| shown(path, &finding))?;
    let mut report = Report::default();
    game.check_fighter(&source, &mut report);
    let entry = source.entry.clone().unwrap_or_default();
    if !report.is_ok() {
        findings::show(path, &report, &source, &BTreeMap::new());
        return Err(Failure::Shown);
    }
    Ok(Controller::Fighter {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        source: source.text(&entry).map_err(|finding| shown(path, &finding))?,
    })
}

fn shown(path: &Path, finding: &Finding) -> Failure {
    findings::show_alone(path, finding);
    Failure::Shown
}

pub(super) fn parse_option(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

fn parse_fighter(text: &str) -> Result<(Seat, PathBuf), &'static str> {
    let parts = text.split_once('=');
    let fighter = parts.and_then(|(seat, file)| Some((seat.trim().parse().ok()?, file.into())));
    fighter.ok_or("write it as SEAT=FILE, with seats counted from 0")
}

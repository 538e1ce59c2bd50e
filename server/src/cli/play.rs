//! The `simulate` and `solve` commands, which play a pack with no clock or network.

use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
};

use labcade_game_api::{
    game::Game,
    pack::{Finding, Pack, Report},
    play::{Controller, Request, Run, Setup, TimedInput},
};
use labcade_match::{Speed, take_lockstep_option};
use labcade_shared::{Seat, Tick, message::Options};
use labcade_storage::files::{LocalPack, read_single};

use super::{Failure, findings, inputs, parse_game};

/// The arguments that decide a match, apart from its inputs.
#[derive(clap::Args)]
struct MatchArgs {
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
pub struct SimulateArgs {
    #[command(flatten)]
    match_args: MatchArgs,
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
pub struct SolveArgs {
    #[command(flatten)]
    match_args: MatchArgs,
}

impl SimulateArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let (pack, setup) = self.match_args.load(&self.fighters)?;
        let read = |path| inputs::read(path, &pack, setup.seat_count());
        let inputs = self.inputs.as_deref().map(read).transpose().map_err(Failure::Job)?;
        let mut run = Run::start(&pack, &setup).map_err(|error| Failure::Job(error.0))?;
        run.scene_mut().match_id = "simulation".into();
        print_scenes(run, inputs.unwrap_or_default(), self.ticks, out)
    }
}

/// Prints the scene of tick 0 and of each tick after it, until `last_tick`, the match's end or a
/// step that fails. `inputs` must be in order of tick.
fn print_scenes(
    mut run: Run,
    inputs: Vec<TimedInput>,
    last_tick: Tick,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let mut inputs = inputs.into_iter().peekable();
    loop {
        writeln!(out, "{}", run.scene().to_json())?;
        if run.scene().tick >= last_tick || run.is_over() {
            return Ok(());
        }
        let tick = run.scene().tick + 1;
        let due = std::iter::from_fn(|| inputs.next_if(|timed| timed.tick == tick));
        run.try_step(&due.map(|timed| timed.input).collect::<Vec<_>>())
            .map_err(|cause| Failure::Job(format!("the match failed on tick {tick}: {cause}")))?;
    }
}

impl SolveArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let (pack, setup) = self.match_args.load(&[])?;
        for input in pack.levels.solve(&setup).map_err(Failure::Job)? {
            writeln!(out, "{}", serde_json::to_string(&input).map_err(std::io::Error::from)?)?;
        }
        Ok(())
    }
}

impl MatchArgs {
    /// Loads the pack and the fighters, and checks the seats and options against the pack.
    fn load(&self, fighters: &[(Seat, PathBuf)]) -> Result<(Pack, Setup), Failure> {
        let loaded = LocalPack::load(&self.path, self.game)
            .map_err(|finding| print_finding(&self.path, &finding))?;
        let Some(pack) = loaded.pack else {
            if loaded.report.is_ok() {
                let path = self.path.display();
                return Err(Failure::Job(format!("{path} is valid, but is not a level to play")));
            }
            findings::print_all(&self.path, &loaded.report, &loaded.files, &loaded.paths);
            return Err(Failure::AlreadyReported);
        };
        let fighters =
            fighters.iter().map(|(seat, path)| Ok((*seat, load_fighter(pack.game, path)?)));
        let fighters = fighters.collect::<Result<_, Failure>>()?;
        let mut options: Options = self.options.iter().cloned().collect();
        // The options `clock` and `speed` belong to a room, so they are only checked.
        take_lockstep_option(&mut options).map_err(Failure::Usage)?;
        Speed::take_option(&pack, &mut options).map_err(Failure::Usage)?;
        let request = Request { seed: self.seed, options, seats: self.seats, fighters };
        let setup = Setup::new(&pack, request).map_err(|error| Failure::Usage(error.0))?;
        Ok((pack, setup))
    }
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

fn parse_fighter(text: &str) -> Result<(Seat, PathBuf), &'static str> {
    let parts = text.split_once('=');
    let fighter = parts.and_then(|(seat, file)| Some((seat.trim().parse().ok()?, file.into())));
    fighter.ok_or("write it as SEAT=FILE, with seats counted from 0")
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use labcade_games::{
        GAMES,
        game::{LoadedPack, Match},
        pack::Pack,
        play::{Input, Request, Run, Setup, SetupError, StepError},
    };
    use labcade_shared::{
        Seat, Tick,
        scene::{Event, Scene},
    };

    use super::{Failure, print_scenes};

    struct FailsOnTickThree;

    impl LoadedPack for FailsOnTickThree {
        fn start(&self, _: &Setup) -> Result<Box<dyn Match>, SetupError> {
            Ok(Box::new(Self))
        }
    }

    impl Match for FailsOnTickThree {
        fn try_step(
            &mut self,
            tick: Tick,
            _: &[Input],
            _: &mut Vec<Event>,
        ) -> Result<(), StepError> {
            if tick < 3 { Ok(()) } else { Err(StepError("out of fuel".into())) }
        }

        fn step(&mut self, _: Tick, _: &[Input], _: &mut Vec<Event>) {}

        fn draw(&self, _: &mut Scene) {}

        fn score(&self, _: Seat) -> i64 {
            0
        }

        fn call_time(&mut self) {}
    }

    #[test]
    fn a_step_that_fails_ends_simulate_with_its_cause_after_the_scenes_before_it() {
        let pack = Pack {
            game: GAMES[0],
            source: Arc::default(),
            levels: Arc::new(FailsOnTickThree),
            replaced_sprites: Arc::default(),
        };
        let run = Run::start(&pack, &Setup::new(&pack, Request::default()).unwrap()).unwrap();
        let mut out = Vec::new();
        let Err(Failure::Job(message)) = print_scenes(run, Vec::new(), 10, &mut out) else {
            panic!("the failure was not reported as a failed job");
        };
        assert_eq!(message, "the match failed on tick 3: out of fuel");
        assert_eq!(String::from_utf8(out).unwrap().lines().count(), 3);
    }
}

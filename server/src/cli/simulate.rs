//! The `simulate` command, which plays a pack or a game program with no clock or network.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use labcade_game_api::{
    pack::Pack,
    play::{Request, Setup, TimedInput},
};
use labcade_match::take_lockstep_option;
use labcade_play::bots::{Bot, BotMatch, Played, TimeBank};
use labcade_programs::GameProgram;
use labcade_shared::{
    Seat, Tick,
    message::{MAX_NAME_CHARS, Options},
    replay::Header,
    text::normalize_name,
};
use labcade_storage::report::printable;
use labcade_support::unix_time;
use serde_json::{Value, json};

use super::{
    Failure, inputs,
    play::{self, MatchArgs},
    print_stderr,
    program::{self, ProgramArgs, print_error},
    signals,
};

const MATCH_ID: &str = "simulation";

#[derive(clap::Args)]
pub struct SimulateArgs {
    /// A pack's folder, one level file, or GAME/PACK for a shipped pack. A game program gets its
    /// text files
    #[arg(required_unless_present_any = ["program", "command"])]
    path: Option<PathBuf>,
    #[command(flatten)]
    match_args: MatchArgs,
    /// The most ticks to play, 60 to the second
    #[arg(long, value_name = "N")]
    ticks: Tick,
    /// A file of input lines, or - for standard input
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// An automaton file that plays a seat; may be repeated
    #[arg(long = "fighter", value_name = "SEAT=FILE", value_parser = parse_seat)]
    fighters: Vec<(Seat, PathBuf)>,
    /// A bot program that plays a seat; may be repeated
    #[arg(long = "bot", value_name = "SEAT=PATH", value_parser = parse_seat)]
    bots: Vec<(Seat, PathBuf)>,
    /// The seconds that each bot may think in all, and those that a tick adds, such as 10+0.02
    #[arg(long, value_name = "S[+S]", value_parser = parse_time_bank, requires = "bots")]
    time_bank: Option<TimeBank>,
    /// Print only the result
    #[arg(long)]
    result: bool,
    /// Save the replay, with the bots' notes
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    #[command(flatten)]
    program: ProgramArgs,
}

impl SimulateArgs {
    pub(super) fn run(mut self, out: &mut impl Write) -> Result<(), Failure> {
        if !self.program.is_given() {
            self.program.program = self.path.take_if(|path| program::is_source(path));
        }
        if self.program.is_given() || !self.bots.is_empty() {
            signals::end_programs_on_signal(|| ())?;
        }
        if !self.program.is_given() {
            let path = self.path.as_deref().unwrap_or(Path::new("."));
            let (pack, request) = self.match_args.load(path, &self.fighters)?;
            return self.play(&pack, &self.setup(&pack, request)?, None, out);
        }
        if !self.fighters.is_empty() {
            return Err(Failure::Usage("a game program takes --bot, and no fighters".into()));
        }
        let files = self.path.as_deref().map(play::read_pack_files).transpose()?;
        let game = GameProgram::start(&self.program.build()?)
            .map_err(|stopped| Failure::Job(program::not_started(&stopped)))?;
        let pack = game.pack(files.unwrap_or_default());
        // A program declares no options, so it gets whichever are given.
        let mut request = self.match_args.request();
        let mut options: Options = std::mem::take(&mut request.options);
        take_lockstep_option(&mut options).map_err(Failure::Usage)?;
        let setup = Setup { options, ..self.setup(&pack, request)? };
        let outcome = self.play(&pack, &setup, Some(&game), out);
        game.close();
        outcome
    }

    /// Checks the request. Unless it gives the number of seats, there are enough for the bots.
    fn setup(&self, pack: &Pack, request: Request) -> Result<Setup, Failure> {
        let check = |request| Setup::new(pack, request).map_err(|error| Failure::Usage(error.0));
        let setup = check(request.clone())?;
        let last = self.bots.iter().map(|(seat, _)| *seat).max();
        match last.filter(|last| *last >= setup.seat_count()) {
            Some(last) => {
                check(Request { seats: request.seats.or(Some(u32::from(last) + 1)), ..request })
            }
            None => Ok(setup),
        }
    }

    fn play(
        &self,
        pack: &Pack,
        setup: &Setup,
        game: Option<&GameProgram>,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        let read = |path| inputs::read(path, pack, setup.seat_count());
        let inputs = self.inputs.as_deref().map(read).transpose().map_err(Failure::Job)?;
        let bots = self.bots.iter().map(|(seat, path)| {
            let program = program::build(path, &self.program.classpath)?;
            Ok(Bot { seat: *seat, name: name_of(path), program, time_bank: self.time_bank })
        });
        let bots = bots.collect::<Result<Vec<_>, Failure>>()?;
        Bot::check_seats(&bots, setup).map_err(|error| Failure::Usage(error.0))?;
        let name = game.map(|game| game.game().title.to_string());
        let name = name.or(self.path.as_deref().map(name_of)).unwrap_or_default();
        let header = Header {
            id: MATCH_ID.into(),
            pack: name,
            started_at: unix_time(),
            ..Header::default()
        };
        let mut playing = BotMatch::start(pack, setup, &bots, header, self.replay.is_some())
            .map_err(|error| match game {
                Some(_) => Failure::Job(format!("the match failed on tick 0: {error}")),
                None => Failure::Job(error.0),
            })?;

        let outcome = play_ticks(&mut playing, inputs.unwrap_or_default(), self.ticks, |playing| {
            for warning in game.iter().flat_map(|game| game.take_warnings()) {
                print_stderr(&format!("warning: {}", printable(&warning)));
            }
            if self.result { Ok(()) } else { writeln!(out, "{}", playing.scene().to_json()) }
        });
        let played = playing.finish(game.map(|game| game.assets().all()).unwrap_or_default());
        if let Some((path, replay)) = self.replay.as_ref().zip(played.replay.as_ref()) {
            let failure = |error| Failure::Job(format!("{}: {error}", path.display()));
            fs::write(path, replay).map_err(failure)?;
        }
        if self.result {
            writeln!(out, "{}", self.result_line(&played))?;
        }
        let forfeits = played.forfeits.iter().map(|forfeit| print_error(&forfeit.to_string()));
        outcome.and(Vec::from_iter(forfeits).pop().map_or(Ok(()), Err))
    }

    fn result_line(&self, played: &Played) -> Value {
        let mut seats = json!(played.seats);
        for forfeit in &played.forfeits {
            seats[usize::from(forfeit.seat)]["forfeit"] = forfeit.stopped.cause.to_string().into();
        }
        let replay = self.replay.as_deref().map(Path::to_string_lossy).unwrap_or_default();
        json!({"type": "result", "match": MATCH_ID, "replay": replay, "ticks": played.ticks, "seats": seats})
    }
}

/// Shows the scene of tick 0 and of each tick after it, until `last_tick`, the match's end or a
/// step that fails. `inputs` must be in order of tick.
fn play_ticks(
    playing: &mut BotMatch,
    inputs: Vec<TimedInput>,
    last_tick: Tick,
    mut show: impl FnMut(&BotMatch) -> io::Result<()>,
) -> Result<(), Failure> {
    let mut inputs = inputs.into_iter().peekable();
    show(playing)?;
    while playing.scene().tick < last_tick && !playing.is_over() {
        let tick = playing.scene().tick + 1;
        let due = std::iter::from_fn(|| inputs.next_if(|timed| timed.tick == tick));
        playing
            .step(due.map(|timed| timed.input).collect())
            .map_err(|cause| Failure::Job(format!("the match failed on tick {tick}: {cause}")))?;
        // A forfeit can end the match without a tick.
        if playing.scene().tick == tick {
            show(playing)?;
        }
    }
    Ok(())
}

/// Names a bot or a pack after its file or folder.
fn name_of(path: &Path) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let name = normalize_name(&path.file_stem().unwrap_or_default().to_string_lossy());
    name.chars().take(MAX_NAME_CHARS).collect()
}

fn parse_seat(text: &str) -> Result<(Seat, PathBuf), &'static str> {
    let parts = text.split_once('=');
    let player = parts.and_then(|(seat, file)| Some((seat.trim().parse().ok()?, file.into())));
    player.ok_or("write it as SEAT=FILE, with seats counted from 0")
}

fn parse_time_bank(text: &str) -> Result<TimeBank, &'static str> {
    let (initial, increment) = text.split_once('+').unwrap_or((text, "0"));
    let seconds = |text: &str| {
        let seconds = text.trim().parse().ok().filter(|it| (0.0..=86_400.0).contains(it));
        seconds.map(Duration::from_secs_f64).ok_or("write it in seconds, as 10 or 10+0.02")
    };
    Ok(TimeBank { initial: seconds(initial)?, increment: seconds(increment)? })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use labcade_games::{
        GAMES,
        game::{LoadedPack, Match},
        pack::Pack,
        play::{Input, Request, Setup, SetupError, StepError},
    };
    use labcade_shared::{
        Seat, Tick,
        scene::{Event, Scene},
    };

    use super::{BotMatch, Failure, play_ticks};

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
        let setup = Setup::new(&pack, Request::default()).unwrap();
        let mut playing = BotMatch::start(&pack, &setup, &[], Default::default(), false).unwrap();
        let mut shown = Vec::new();
        let show = |playing: &BotMatch| {
            shown.push(playing.scene().tick);
            Ok(())
        };
        let Err(Failure::Job(message)) = play_ticks(&mut playing, Vec::new(), 10, show) else {
            panic!("the failure was not reported as a failed job");
        };
        assert_eq!(message, "the match failed on tick 3: out of fuel");
        assert_eq!(shown, [0, 1, 2]);
    }
}

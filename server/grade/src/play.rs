//! Starts a run of a built-in game or a program, and keeps its scenes and its replay.

use std::collections::BTreeMap;

use labcade_game_api::{
    game::Game,
    pack::{Pack, PackFiles},
    play::{Action, Controller, Input, Request, Run, Setup},
};
use labcade_programs::{Built, GameProgram, Recording, Stopped};
use labcade_shared::{message::Outcome, replay::Header};
use serde_json::json;

use crate::{
    checklist::Case,
    script::{Subject, Trace},
    sketch::Reading,
};

/// A replay goes on for this long after its check is decided, to show what came next.
pub const EPILOGUE_TICKS: usize = 30;
/// The most memory that the scenes of one run may take.
const MAX_TRACE_BYTES: usize = 64 << 20;
/// The most bytes of ticks in one replay, since a submission's replays are all in memory at once.
const MAX_REPLAY_BYTES: usize = 8 << 20;
/// The most bytes of a program's pictures and sounds in one replay, since each replay has a copy.
const MAX_ASSET_BYTES: usize = 4 << 20;

/// Something that plays one run after another.
pub enum Player {
    BuiltIn(&'static dyn Game),
    Program {
        built: Box<Built>,
        /// Whether its drawing is read as Demolition Man.
        is_read: bool,
        process: Option<Box<GameProgram>>,
        /// Why the last process never sent its `game` line.
        failure: Option<Stopped>,
    },
}

impl Player {
    pub fn program(built: &Built, reads_sketches: bool) -> Self {
        let is_read = reads_sketches && built.is_sketch();
        Self::Program { built: Box::new(built.clone()), is_read, process: None, failure: None }
    }

    /// Ends the program's process, and with it its sandbox. The next run gets new ones.
    pub fn end_process(&mut self) {
        if let Self::Program { process, .. } = self {
            *process = None;
        }
    }

    /// Returns true if the next run will share its process with an earlier one.
    pub fn has_process(&self) -> bool {
        matches!(self, Self::Program { process: Some(it), .. } if it.stopped().is_none())
    }

    /// Returns why the program stopped in the last run, if it did.
    pub fn stopped(&self) -> Option<Stopped> {
        match self {
            Self::BuiltIn(_) => None,
            Self::Program { process: Some(process), .. } => process.stopped(),
            Self::Program { failure, .. } => failure.clone(),
        }
    }

    /// Starts a run of a case, on these files.
    pub fn start(&mut self, case: &Case, files: PackFiles) -> Result<Playing, String> {
        match self {
            Self::BuiltIn(game) => {
                let (pack, report) = Pack::load(*game, files);
                let fault = || report.errors.first().map(ToString::to_string).unwrap_or_default();
                let pack = pack.ok_or_else(fault)?;
                let (seed, options, seats) =
                    (case.seed, case.options.clone(), case.seats.map(u32::from));
                let setup =
                    Setup::new(&pack, Request { seed, options, seats, ..Request::default() });
                Playing::start(pack, &setup.map_err(|error| error.0)?, None, None)
            }
            Self::Program { built, is_read, process, failure } => {
                let program = match process.take().filter(|it| it.stopped().is_none()) {
                    Some(program) => program,
                    None => Box::new(
                        GameProgram::start(built)
                            .map_err(|stopped| failure.insert(stopped).cause.to_string())?,
                    ),
                };
                let program = &**process.insert(program);
                let range = &program.game().seats;
                let seats = case.seats.unwrap_or(*range.start());
                if !range.contains(&seats) {
                    let (fewest, most) = (range.start(), range.end());
                    return Err(format!("the game has {fewest} to {most} seats, not {seats}"));
                }
                let seats = vec![Controller::Person; seats.into()];
                let setup = Setup { seed: case.seed, options: case.options.clone(), seats };
                let reading = is_read.then(|| Reading::new(&files));
                let pack = program.pack_with(move |setup| start_line(setup, &files));
                Playing::start(pack, &setup, reading, Some(program.clone()))
            }
        }
    }
}

/// Returns the `start` message. Unlike a room's, it keeps the line ends that a variant has chosen.
fn start_line(setup: &Setup, files: &PackFiles) -> String {
    let texts = files.files().filter_map(|(name, bytes)| Some((name, str::from_utf8(bytes).ok()?)));
    let files: BTreeMap<_, _> = texts.filter(|(_, text)| !text.contains('\0')).collect();
    let (seed, seats, options) = (setup.seed, setup.seat_count(), &setup.options);
    json!({"type": "start", "seed": seed, "seats": seats, "options": options, "files": files})
        .to_string()
}

/// A run that has shown its first scene.
pub struct Playing {
    pack: Pack,
    run: Run,
    reading: Option<Reading>,
    program: Option<GameProgram>,
    trace: Trace,
    recording: Recording,
}

impl Playing {
    fn start(
        pack: Pack,
        setup: &Setup,
        reading: Option<Reading>,
        program: Option<GameProgram>,
    ) -> Result<Self, String> {
        let run = Run::start(&pack, setup).map_err(|error| error.0)?;
        let (game, name) = (pack.game.info().id.into(), pack.info().title.to_string());
        let header = Header { game, pack: name, controls: pack.controls(), ..Header::default() };
        let recording = Recording::new(&header, run.scene());
        let mut playing = Self { pack, run, reading, program, trace: Trace::default(), recording };
        playing.note_scene();
        Ok(playing)
    }

    fn note_scene(&mut self) {
        let read = self.reading.as_mut().map(|reading| reading.read(self.run.scene()));
        let results = self.run.results(Outcome::Abandoned);
        let scores: Vec<_> = results.iter().map(|seat| seat.score).collect();
        self.trace.push(read.as_ref().unwrap_or(self.run.scene()), &scores);
    }

    /// Gives an input the game's own name for its key.
    fn translate(&self, input: &Input) -> Result<Input, String> {
        let seats = self.run.scene().players.len();
        if usize::from(input.seat) >= seats {
            return Err(format!("there is no seat {}; the run has {seats}, from 0", input.seat));
        }
        let Action::Key { key, down } = &input.action else { return Ok(input.clone()) };
        let key = if self.reading.is_some() { Reading::key(key) } else { key };
        let keys = self.run.keys();
        let known = keys.iter().find(|known| known.eq_ignore_ascii_case(key));
        let missing = || format!("the game has no key `{key}`; its keys are: {}", keys.join(", "));
        known.map(|key| Input::key(input.seat, key, *down)).ok_or_else(missing)
    }

    /// Returns what a check can read of the run, and its replay file.
    pub fn finish(self) -> (Trace, Vec<u8>) {
        let mut room = MAX_ASSET_BYTES;
        let mut assets = self.program.map(|program| program.assets().all()).unwrap_or_default();
        assets.retain(|(_, bytes)| room.checked_sub(bytes.len()).map(|left| room = left).is_some());
        assets.extend(self.pack.pictures().map(|(hash, bytes)| (hash, bytes.clone())));
        (self.trace, self.recording.finish(assets, self.run.results(Outcome::Abandoned)))
    }
}

impl Subject for Playing {
    fn trace(&self) -> &Trace {
        &self.trace
    }

    fn is_over(&self) -> bool {
        self.run.is_over()
    }

    fn play(&mut self, inputs: &[Input]) -> Result<(), String> {
        if self.trace.bytes() > MAX_TRACE_BYTES
            || self.recording.recorded_bytes() > MAX_REPLAY_BYTES
        {
            return Err("the program's scenes are too large to keep".into());
        }
        let inputs: Result<Vec<_>, _> = inputs.iter().map(|input| self.translate(input)).collect();
        self.run.try_step(&inputs?).map_err(|error| error.0)?;
        self.recording.record(self.run.scene());
        self.note_scene();
        Ok(())
    }
}

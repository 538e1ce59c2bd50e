//! Talks to a game program, and presents it as a pack.

use std::sync::{Arc, Mutex};

use labcade_frames::{
    Assets, Crash, Frame, FrameSource, GameLine, Line, Reader, start_line, tick_line,
};
use labcade_game_api::{
    pack::{Pack, PackFiles},
    play::{Input, Setup, SetupError, StepError},
};
use labcade_shared::Tick;

use crate::{Built, Cause, Process, Stopped, cleanup::lock};

/// One process of a game program, which has sent its `game` line.
pub struct GameProcess {
    process: Process,
    reader: Reader,
    game: GameLine,
    game_line: String,
}

impl GameProcess {
    /// Starts a process, and waits for its `game` line.
    ///
    /// # Errors
    /// Fails if the program stops first, or sends any other line.
    pub fn start(built: &Built) -> Result<Self, Stopped> {
        let (mut process, mut reader) = (built.spawn()?, Reader::default());
        match read(&mut process, &mut reader)? {
            (Line::Game(game), game_line) => Ok(Self { process, reader, game, game_line }),
            _ => Err(process.stop(Cause::BadLine("the first must be its \"game\" line".into()))),
        }
    }

    /// Returns the `game` line as the program wrote it.
    pub fn game_line(&self) -> &str {
        &self.game_line
    }

    /// Sends a `start` or `tick` message, and returns the frame that answers it, both parsed and as
    /// it was written. `asset` gets each `asset` line that comes first.
    ///
    /// # Errors
    /// Fails if the program crashes, hangs or sends a bad line. Its process has then ended.
    pub fn answer(
        &mut self,
        message: &str,
        mut asset: impl FnMut(String),
    ) -> Result<(Frame, String), Stopped> {
        self.process.send(message);
        loop {
            match read(&mut self.process, &mut self.reader)? {
                (Line::Frame(frame), line) => return Ok((frame, line)),
                (Line::Asset, line) => asset(line),
                _ => {
                    return Err(self.process.stop(Cause::BadLine("a second \"game\" line".into())));
                }
            }
        }
    }

    /// Returns what the author should be told since the last call. None of it stops the game.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.reader.take_warnings()
    }

    /// Gives the program a moment to end by itself, so that its log is whole.
    pub fn close(&mut self) {
        self.process.close();
    }
}

/// Reads a line that is neither faulty nor a crash.
fn read(process: &mut Process, reader: &mut Reader) -> Result<(Line, String), Stopped> {
    let text = process.receive()?;
    match reader.read(&text) {
        Ok(Line::Error(crash)) => Err(process.stop(crash.into())),
        Ok(line) => Ok((line, text)),
        Err(fault) => Err(process.stop(Cause::BadLine(fault.to_string()))),
    }
}

impl From<Crash> for Cause {
    fn from(Crash { message, file, line }: Crash) -> Self {
        Self::Crashed { message, file, line }
    }
}

/// A game program that plays one match after another. If its process stops, the next match gets a
/// new one. The process ends when this, its packs and their matches have all been dropped.
#[derive(Clone)]
pub struct GameProgram {
    built: Built,
    game: GameLine,
    current: Arc<Mutex<GameProcess>>,
}

impl GameProgram {
    /// Starts a process, and waits for its `game` line.
    ///
    /// # Errors
    /// Fails if the program stops first, or sends any other line.
    pub fn start(built: &Built) -> Result<Self, Stopped> {
        let process = GameProcess::start(built)?;
        let game = process.game.clone();
        Ok(Self { built: built.clone(), game, current: Arc::new(Mutex::new(process)) })
    }

    /// Returns the game's title, keys and seats.
    pub fn game(&self) -> &GameLine {
        &self.game
    }

    /// Returns a pack whose matches the program rules, with these files in each `start`. Starting a
    /// match ends the one before. An error has the text of the [`Cause`], on one line.
    pub fn pack(&self, files: PackFiles) -> Pack {
        self.pack_with(move |setup| start_line(setup, &files))
    }

    /// Does what [`GameProgram::pack`] does, with `start` messages that the caller writes.
    pub fn pack_with(&self, start: impl Fn(&Setup) -> String + Send + Sync + 'static) -> Pack {
        let program = self.clone();
        labcade_frames::pack(&self.game, move |setup| {
            let frame =
                program.begin(&start(setup)).map_err(|it| SetupError(it.cause.to_string()))?;
            Ok((frame, Box::new(program.clone())))
        })
    }

    fn begin(&self, start: &str) -> Result<Frame, Stopped> {
        let mut current = lock(&self.current);
        if current.process.stopped().is_some() || current.process.has_ended() {
            *current = GameProcess::start(&self.built)?;
        }
        Ok(current.answer(start, drop)?.0)
    }

    /// Returns the pictures and sounds of the latest process.
    pub fn assets(&self) -> Assets {
        lock(&self.current).reader.assets()
    }

    /// Returns why the latest process stopped, if it has.
    pub fn stopped(&self) -> Option<Stopped> {
        lock(&self.current).process.stopped().cloned()
    }

    /// Returns the last lines of the latest process's standard error.
    pub fn log(&self) -> String {
        lock(&self.current).process.log()
    }

    /// Returns what the author should be told since the last call. None of it stops the game.
    pub fn take_warnings(&self) -> Vec<String> {
        lock(&self.current).take_warnings()
    }

    /// Gives the latest process a moment to end by itself, so that its log is whole.
    pub fn close(&self) {
        lock(&self.current).close();
    }
}

impl FrameSource for GameProgram {
    fn tick(&mut self, tick: Tick, inputs: &[Input]) -> Result<Frame, StepError> {
        let answer = lock(&self.current).answer(&tick_line(tick, inputs), drop);
        answer.map(|(frame, _)| frame).map_err(|stopped| StepError(stopped.cause.to_string()))
    }
}

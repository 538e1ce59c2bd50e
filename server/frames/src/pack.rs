//! Presents a program as a pack of the game `program`.

use std::sync::Arc;

use labcade_game_api::{
    game::{Game, Info, Likeness, LoadedPack, Match, Mode},
    pack::{Pack, PackFiles, PackInfo, PackMode, Report},
    play::{Input, Setup, SetupError, StepError},
};
use labcade_shared::{Name, Tick, message::Controls};

use crate::{Frame, GAME_ID, GameLine, MAX_SEATS, rules::ProgramMatch};

/// Answers the ticks of one match.
pub trait FrameSource: Send {
    /// Returns the frame for a tick, counted from 1.
    ///
    /// # Errors
    /// Fails if the program has crashed, hung or sent a bad line. The match then stops.
    fn tick(&mut self, tick: Tick, inputs: &[Input]) -> Result<Frame, StepError>;
}

/// The game of every program's pack. It loads no files.
pub static GAME: &dyn Game = &ProgramGame;

/// Returns a playable pack. `start` begins a match, and gives the frame of its tick 0.
pub fn pack(
    game: &GameLine,
    start: impl Fn(&Setup) -> Result<(Frame, Box<dyn FrameSource>), SetupError> + Send + Sync + 'static,
) -> Pack {
    let levels = Arc::new(ProgramPack { game: Arc::new(game.clone()), start });
    Pack { game: GAME, source: Arc::default(), levels, replaced_sprites: Arc::default() }
}

struct ProgramGame;

impl Game for ProgramGame {
    fn info(&self) -> &'static Info {
        &Info {
            id: GAME_ID,
            title: "Program",
            blurb: "A game that someone's own program rules.",
            default_pack: "",
            keys: &[],
            options: &[],
            modes: &[Mode { name: "", seats: 1..=MAX_SEATS, bots: false }],
            bots: &[],
        }
    }

    fn controls(&self) -> Controls {
        Controls::default()
    }

    fn recognises(&self, _: &PackFiles) -> Likeness {
        Likeness::None
    }

    fn load(&self, _: &PackFiles, report: &mut Report) -> Option<Arc<dyn LoadedPack>> {
        report.error("syntax", "", None, "a program's game can be played only while it runs");
        None
    }

    fn template(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
}

struct ProgramPack<F> {
    game: Arc<GameLine>,
    start: F,
}

impl<F> LoadedPack for ProgramPack<F>
where
    F: Fn(&Setup) -> Result<(Frame, Box<dyn FrameSource>), SetupError> + Send + Sync,
{
    fn info(&self, _: &dyn Game) -> PackInfo {
        let mut info = PackInfo::default();
        info.title = self.game.title.clone();
        info.keys = self.game.keys.clone();
        info.modes =
            vec![PackMode { name: Name::default(), seats: self.game.seats.clone(), bots: false }];
        info
    }

    fn controls(&self, _: &dyn Game) -> Controls {
        self.game.controls.clone()
    }

    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError> {
        let (frame, source) = (self.start)(setup)?;
        Ok(Box::new(ProgramMatch::new(self.game.clone(), setup.seat_count(), frame, source)))
    }
}

//! The verdict on a pack, as `check --json` and uploads give it, and wording that several
//! messages share.

use labcade_game_api::{
    game::Game,
    pack::{Finding, Pack, PackFiles, Report},
};
use labcade_games::{GAMES, pack::guess_game};

use serde::Serialize;

/// The outcome of checking one pack or file. It serialises as a line of `check --json`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verdict {
    /// The file or folder, as the user named it.
    pub path: String,
    /// Whether there is no error.
    pub ok: bool,
    /// The game's id, if it was given or could be recognised.
    pub game: Option<&'static str>,
    /// The errors, warnings and summary.
    #[serde(flatten)]
    pub report: Report,
}

impl Verdict {
    /// Makes the verdict that a report implies.
    pub fn new(path: &str, game: Option<&'static str>, report: Report) -> Self {
        Self { path: path.into(), ok: report.is_ok(), game, report }
    }

    /// Makes the verdict on files that could not be read at all.
    pub fn failed(path: &str, game: Option<&'static str>, finding: Finding) -> Self {
        Self::new(path, game, Report { errors: vec![finding], ..Report::default() })
    }

    /// Loads files and runs their searches. The game is recognised from the content if none is
    /// given. A pack is returned only if there is no error.
    pub fn of(
        path: &str,
        game: Option<&'static dyn Game>,
        files: PackFiles,
    ) -> (Option<Pack>, Self) {
        let Some(game) = game.or_else(|| guess_game(&files)) else {
            return (None, Self::failed(path, None, unknown_game(path)));
        };
        let (pack, report) = Pack::check(game, files);
        (pack, Self::new(path, Some(game.info().id), report))
    }
}

/// Makes the finding for a file that no game recognises.
pub(crate) fn unknown_game(file: &str) -> Finding {
    let message = format!("this does not look like a level of any game ({})", game_ids());
    Finding::new("unknown-game", file, None, message)
}

/// Lists every game's id, with commas between, for a message.
pub fn game_ids() -> String {
    GAMES.iter().map(|game| game.info().id).collect::<Vec<_>>().join(", ")
}

/// Replaces the control characters in a user's text, so that no terminal or log acts on them.
pub fn printable(text: &str) -> String {
    let plain = |c: char| match c {
        '\t' => ' ',
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(plain).collect()
}

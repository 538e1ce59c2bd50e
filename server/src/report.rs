//! What `check` says of a pack, for programs.

use labcade_games::{
    GAMES,
    game::{Game, Info},
    pack::{Finding, Pack, Report, Source, guess_game},
};
use serde::Serialize;

/// A line of `check --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// The file or folder, as it was named.
    pub path: String,
    /// Whether there is no error.
    pub ok: bool,
    /// The game's id, if it could be told.
    pub game: Option<&'static str>,
    /// The errors, warnings and summary.
    #[serde(flatten)]
    pub report: Report,
}

impl Verdict {
    /// Wraps a report.
    pub fn new(path: &str, game: Option<&'static str>, report: Report) -> Self {
        Self { path: path.into(), ok: report.is_ok(), game, report }
    }

    /// The verdict on files that could not be read at all.
    pub fn failed(path: &str, game: Option<&'static str>, finding: Finding) -> Self {
        Self::new(path, game, Report { errors: vec![finding], ..Report::default() })
    }

    /// Loads files and runs their searches, telling the game from the content if none is given.
    pub fn of(path: &str, game: Option<&'static dyn Game>, source: Source) -> (Option<Pack>, Self) {
        let Some(game) = game.or_else(|| guess_game(&source)) else {
            return (None, Self::failed(path, None, unknown_game(path)));
        };
        let (pack, report) = Pack::check(game, source);
        (pack, Self::new(path, Some(game.info().id), report))
    }
}

pub(crate) fn unknown_game(file: &str) -> Finding {
    let message = format!("this does not look like a level of any game ({})", game_ids());
    Finding::new("unknown-game", file, None, message)
}

pub(crate) fn game_ids() -> String {
    GAMES.iter().map(|game| game.info().id).collect::<Vec<_>>().join(", ")
}

/// Users' text with nothing in it that a terminal or a log would act on.
pub(crate) fn printable(text: &str) -> String {
    let plain = |c: char| match c {
        '\t' => ' ',
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(plain).collect()
}

pub(crate) fn no_such_key(info: &Info, key: &str) -> String {
    let keys = if info.keys.is_empty() { "none".into() } else { info.keys.join(", ") };
    format!("{} has no key \"{key:.32}\"; it has {keys}", info.id)
}

//! From users' files to a playable pack.

pub mod json;
mod pictures;
mod report;
mod shipped;
mod source;
mod text;

use std::sync::Arc;

use labcade_shared::Name;

pub use pictures::{content_hash, is_picture, picture_size};
pub use report::{Finding, Report, nearest};
pub use shipped::{shipped, shipped_source};
pub use source::{Source, file_name, has_extension, natural_order, tidy_path};
pub use text::decode_text;

use crate::{
    GAMES,
    game::{Game, Levels, Likeness},
};

/// The most bytes in a level or automaton file.
pub const MAX_FILE_BYTES: usize = 1 << 20;
/// The most bytes in a pack, unpacked.
pub const MAX_PACK_BYTES: usize = 32 << 20;
/// The most files in a pack.
pub const MAX_PACK_FILES: usize = 2_000;
/// The deepest nesting in any file.
pub const MAX_NESTING: usize = 64;

/// A loaded pack. It never changes, and clones share it, so a room holds its own.
#[derive(Clone)]
pub struct Pack {
    /// Its game.
    pub game: &'static dyn Game,
    /// The files that it was read from.
    pub source: Arc<Source>,
    /// Its levels.
    pub levels: Arc<dyn Levels>,
    /// The sprites that it replaces, each with its picture's hash.
    pub replaced_sprites: Arc<Vec<(Name, Name)>>,
}

impl Pack {
    /// Reads a pack quickly, with no search. There is a pack if the report has no error.
    pub fn load(game: &'static dyn Game, source: Source) -> (Option<Self>, Report) {
        let mut report = Report::default();
        let levels = game.load(&source, &mut report);
        let replaced_sprites = Arc::new(pictures::replaced_sprites(&source, &mut report));
        let source = Arc::new(source);
        let levels = levels.filter(|_| report.is_ok());
        (levels.map(|levels| Self { game, source, levels, replaced_sprites }), report)
    }

    /// Reads a pack and runs its searches, as `check` does.
    pub fn check(game: &'static dyn Game, source: Source) -> (Option<Self>, Report) {
        let (pack, mut report) = Self::load(game, source);
        if let Some(pack) = &pack {
            pack.levels.examine(&mut report);
        }
        (pack.filter(|_| report.is_ok()), report)
    }

    /// Every picture in the pack, with its hash.
    pub fn pictures(&self) -> impl Iterator<Item = (Name, &Arc<[u8]>)> {
        let pictures = self.source.files().filter(|(name, _)| is_picture(name));
        pictures.map(|(_, bytes)| (content_hash(bytes), bytes))
    }
}

/// The game whose files these most look like; the earlier in [`GAMES`] on a tie.
pub fn guess_game(source: &Source) -> Option<&'static dyn Game> {
    let likenesses = GAMES.iter().rev().map(|game| (game.recognises(source), *game));
    let (likeness, game) = likenesses.max_by_key(|(likeness, _)| *likeness)?;
    (likeness > Likeness::None).then_some(game)
}

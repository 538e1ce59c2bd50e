//! Turns users' files into a playable pack, and reports their faults.

mod files;
mod info;
pub mod json;
mod json_fault;
mod pictures;
mod report;
mod text;

use std::sync::Arc;

use labcade_shared::{Name, message::Controls};

pub use files::{
    PackFiles, comparable_path, file_name, folder_of, has_extension, natural_order, normalize_path,
    path_rank,
};
pub use info::{MAX_KEYS, PackInfo, PackMode, PackOption};
pub(crate) use pictures::replaced_sprites;
pub use pictures::{content_hash, is_picture, picture_size};
pub use report::{Finding, Report, closest_name, short_list};
pub use text::{decode_text, normalize_text};

#[allow(deprecated)]
pub use crate::compat::{Source, nearest, tidy_path};
use crate::game::{Game, LoadedPack};

/// The most bytes in a level or automaton file.
pub const MAX_FILE_BYTES: usize = 1 << 20;
/// The most bytes in a pack, unpacked.
pub const MAX_PACK_BYTES: usize = 32 << 20;
/// The most files in a pack.
pub const MAX_PACK_FILES: usize = 2_000;
/// The deepest nesting in any file.
pub const MAX_NESTING: usize = 64;

/// A playable pack. It never changes and is cheap to clone, so each room holds its own.
#[derive(Clone)]
pub struct Pack {
    /// The game that plays the pack.
    pub game: &'static dyn Game,
    /// The files that the pack was read from.
    pub source: Arc<PackFiles>,
    /// The pack's content, as the game has parsed it.
    pub levels: Arc<dyn LoadedPack>,
    /// The names of the sprites that the pack replaces, each with its picture's hash.
    pub replaced_sprites: Arc<Vec<(Name, Name)>>,
}

impl Pack {
    /// Reads a pack quickly, without running any search. Returns a pack only if the report has no
    /// error.
    pub fn load(game: &'static dyn Game, source: PackFiles) -> (Option<Self>, Report) {
        let mut report = Report::default();
        let levels = game.load(&source, &mut report);
        let replaced_sprites = Arc::new(pictures::replaced_sprites(&source, &mut report));
        let source = Arc::new(source);
        let levels = levels.filter(|_| report.is_ok());
        (levels.map(|levels| Self { game, source, levels, replaced_sprites }), report)
    }

    /// Reads a pack and runs its searches, as `check` does.
    pub fn check(game: &'static dyn Game, source: PackFiles) -> (Option<Self>, Report) {
        let (pack, mut report) = Self::load(game, source);
        if let Some(pack) = &pack {
            pack.levels.examine(&mut report);
        }
        (pack.filter(|_| report.is_ok()), report)
    }

    /// Returns the keys, seats, options and bots that the pack is played with. This allocates, so
    /// code that runs on every tick or input uses [`Run::keys`](crate::play::Run::keys).
    pub fn info(&self) -> PackInfo {
        self.levels.info(self.game)
    }

    /// Returns the pack's key bindings, help and legend.
    pub fn controls(&self) -> Controls {
        self.levels.controls(self.game)
    }

    /// Lists every picture in the pack, with its hash.
    pub fn pictures(&self) -> impl Iterator<Item = (Name, &Arc<[u8]>)> {
        let pictures = self.source.files().filter(|(name, _)| is_picture(name));
        pictures.map(|(_, bytes)| (content_hash(bytes), bytes))
    }
}

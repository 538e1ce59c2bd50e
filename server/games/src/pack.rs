//! Adds to the API's `pack` module all that depends on the list of games: the packs that are built
//! into the server, and telling which game some files are for.

use include_dir::{Dir, DirEntry, include_dir};
pub use labcade_game_api::pack::*;

#[allow(deprecated)]
pub use crate::compat::shipped_source;
use crate::{
    GAMES,
    game::{Game, Likeness},
};

static LEVELS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../levels");

/// Lists the names and files of a game's shipped packs.
pub fn shipped(game: &str) -> impl Iterator<Item = (&'static str, PackFiles)> {
    LEVELS.get_dir(game).into_iter().flat_map(Dir::dirs).filter_map(|pack| {
        let mut files = PackFiles::default();
        add_folder(pack, pack, &mut files);
        Some((pack.path().file_name()?.to_str()?, files))
    })
}

/// Returns the files of one shipped pack.
pub fn shipped_files(game: &str, pack: &str) -> Option<PackFiles> {
    shipped(game).find(|(name, _)| *name == pack).map(|(_, files)| files)
}

fn add_folder(pack: &Dir<'_>, folder: &Dir<'_>, files: &mut PackFiles) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => add_folder(pack, inner, files),
            DirEntry::File(file) => {
                let name = file.path().strip_prefix(pack.path()).unwrap_or(file.path());
                files.insert(&name.to_string_lossy(), file.contents());
            }
        }
    }
}

/// Finds the game that these files most look like. A tie goes to the earlier in [`GAMES`].
pub fn guess_game(files: &PackFiles) -> Option<&'static dyn Game> {
    let likenesses = GAMES.iter().rev().map(|game| (game.recognises(files), *game));
    let (likeness, game) = likenesses.max_by_key(|(likeness, _)| *likeness)?;
    (likeness > Likeness::None).then_some(game)
}

/// Returns true if the path has the extension of a level file, in any game. A level that was given
/// to the wrong game is then reported as faulty, and not passed over in silence.
pub fn is_level_file(path: &str) -> bool {
    let mut extensions = GAMES.iter().flat_map(|game| game.capabilities().level_extensions);
    extensions.any(|extension| has_extension(path, extension))
}

/// Returns true if the path has the extension of a fighter's file, in any game.
pub fn is_fighter_file(path: &str) -> bool {
    let mut extensions = GAMES.iter().filter_map(|game| game.capabilities().fighter_extension);
    extensions.any(|extension| has_extension(path, extension))
}

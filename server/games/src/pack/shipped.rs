//! The packs that are built into the server.

use include_dir::{Dir, DirEntry, include_dir};

use super::Source;

static LEVELS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../levels");

/// The names and files of a game's shipped packs.
pub fn shipped(game: &str) -> impl Iterator<Item = (&'static str, Source)> {
    LEVELS.get_dir(game).into_iter().flat_map(Dir::dirs).filter_map(|pack| {
        let mut source = Source::default();
        gather(pack, pack, &mut source);
        Some((pack.path().file_name()?.to_str()?, source))
    })
}

/// The files of one shipped pack.
pub fn shipped_source(game: &str, pack: &str) -> Option<Source> {
    shipped(game).find(|(name, _)| *name == pack).map(|(_, source)| source)
}

fn gather(pack: &Dir<'_>, folder: &Dir<'_>, source: &mut Source) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => gather(pack, inner, source),
            DirEntry::File(file) => {
                let name = file.path().strip_prefix(pack.path()).unwrap_or(file.path());
                source.insert(&name.to_string_lossy(), file.contents());
            }
        }
    }
}

//! Finds the art for a name, among the pack's pictures and the built-in sprites.

use std::{collections::BTreeMap, sync::Arc};

use labcade_art::{Library, Picture};
use labcade_shared::{Name, scene::Scene};

use crate::gfx::Art;

/// The most pixels of a pack that are kept: 256 MiB of graphics memory.
const MAX_PIXELS: usize = 64 << 20;

/// The pictures that came with a match's pack.
#[derive(Default)]
pub struct Pictures {
    by_hash: BTreeMap<Name, Art>,
    pixels: usize,
    replacements: Library<Art>,
    /// What `replacements` was made from.
    replaced: Arc<Vec<(Name, Name)>>,
}

impl Pictures {
    /// Decodes pictures. One that is broken, or past the limit, is drawn as a labelled box.
    pub fn add(&mut self, arrived: Vec<(Name, Vec<u8>)>) {
        for (hash, bytes) in arrived {
            let Ok(picture) = Picture::decode(&bytes) else { continue };
            let pixels = picture.frames.iter().map(|frame| frame.len() / 4).sum::<usize>();
            if self.pixels + pixels <= MAX_PIXELS {
                self.pixels += pixels;
                self.by_hash.insert(hash, Art::upload(picture));
                (self.replaced, self.replacements) = Default::default();
            }
        }
    }

    /// Follows the scene's list of replaced sprites.
    pub fn replace_sprites(&mut self, built_in: &Library<Art>, scene: &Scene) {
        if self.replaced == scene.replaced_sprites {
            return;
        }
        self.replaced = scene.replaced_sprites.clone();
        self.replacements = Library::default();
        for (name, hash) in self.replaced.iter() {
            if let Some(picture) = self.by_hash.get(hash.trim_start_matches('#')) {
                let original = built_in.iter().find(|&(sheet, known, _)| {
                    let rest = known.strip_prefix(name.as_str());
                    sheet == scene.game
                        && rest.is_some_and(|it| it.is_empty() || it.starts_with('.'))
                });
                let art = picture.replacing(original.map(|(_, _, art)| art));
                self.replacements.insert(&scene.game, name, art);
            }
        }
    }

    pub fn sheet<'a>(&'a self, built_in: &'a Library<Art>, scene: &'a Scene) -> Sheet<'a> {
        Sheet { pictures: self, built_in, game: &scene.game }
    }
}

/// All the art that one scene can name.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pictures: &'a Pictures,
    built_in: &'a Library<Art>,
    game: &'a str,
}

impl<'a> Sheet<'a> {
    /// The art for `#HASH`, or for a sprite's name with the usual fallbacks.
    pub fn find(self, name: &str, state: &str, facing: &str) -> Option<&'a Art> {
        if let Some(hash) = name.strip_prefix('#') {
            return self.pictures.by_hash.get(hash);
        }
        let libraries = [&self.pictures.replacements, self.built_in];
        libraries.into_iter().find_map(|library| library.find(self.game, name, state, facing))
    }

    pub fn get(self, name: &str) -> Option<&'a Art> {
        self.find(name, "", "")
    }
}

//! Finds the art for a name, among the pack's pictures and the built-in sprites.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use labcade_art::{Library, Picture};
use labcade_client_core::program::{picture_hashes, pictures_in_use};
use labcade_shared::{
    Name,
    program::{GAME_ID, built_in_name, find_picture, is_program},
    scene::{Entity, Scene},
};

use crate::gfx::Art;

/// Past this many pixels, 64 MiB of graphics memory, pictures that are out of sight are unloaded.
const KEPT_PIXELS: usize = 16 << 20;
/// Past this many pixels, a scene's further pictures are drawn as labelled boxes.
const MAX_PIXELS: usize = 4 * KEPT_PIXELS;

/// The pictures that came with a match's pack.
#[derive(Default)]
pub struct Pictures {
    files: BTreeMap<Name, Vec<u8>>,
    /// The decoded pictures by hash, each with its number of pixels.
    loaded: BTreeMap<Name, (Art, usize)>,
    replacements: Library<Art>,
    /// The list that `replacements` was built from.
    replaced: Arc<Vec<(Name, Name)>>,
}

impl Pictures {
    /// Keeps the pictures that have arrived, and drops those that a program no longer lists.
    pub fn add(&mut self, scene: &Scene, arrived: Vec<(Name, Vec<u8>)>) {
        self.files.extend(arrived);
        if is_program(scene) {
            let listed: BTreeSet<&str> = picture_hashes(scene).collect();
            self.files.retain(|hash, _| listed.contains(hash.as_str()));
            self.loaded.retain(|hash, _| listed.contains(hash.as_str()));
        }
    }

    /// Loads the pictures that a scene names. A broken one is drawn as a labelled box.
    pub fn prepare(&mut self, built_in: &Library<Art>, scene: &Scene) {
        let backdrops = scene.stage.backdrops.iter().map(|(name, _)| name);
        let tiles = scene.stage.tiles.iter().map(|(_, name)| name);
        let names = scene.entities.iter().map(Entity::sprite).chain(backdrops).chain(tiles);
        let replacing = scene.replaced_sprites.iter().map(|(_, hash)| hash.as_str());
        let named: BTreeSet<&str> = if is_program(scene) {
            pictures_in_use(scene).collect()
        } else {
            names.filter_map(|it| it.strip_prefix('#')).chain(replacing).collect()
        };
        if self.pixels() > KEPT_PIXELS {
            self.loaded.retain(|hash, _| named.contains(hash.as_str()));
        }
        for hash in named {
            if !self.loaded.contains_key(hash) && self.pixels() < MAX_PIXELS {
                self.load(hash);
            }
        }
        self.replace_sprites(built_in, scene);
    }

    fn pixels(&self) -> usize {
        self.loaded.values().map(|(_, pixels)| pixels).sum()
    }

    fn load(&mut self, hash: &str) {
        match self.files.get(hash).map(|bytes| Picture::decode(bytes)) {
            None => {}
            Some(Err(_)) => drop(self.files.remove(hash)),
            Some(Ok(picture)) => {
                let pixels = picture.frames.iter().map(|frame| frame.len() / 4).sum();
                self.loaded.insert(hash.into(), (Art::upload(picture), pixels));
                (self.replaced, self.replacements) = Default::default();
            }
        }
    }

    /// Rebuilds `replacements` if the scene's list of replaced sprites has changed.
    fn replace_sprites(&mut self, built_in: &Library<Art>, scene: &Scene) {
        if is_program(scene) || self.replaced == scene.replaced_sprites {
            return;
        }
        self.replaced = scene.replaced_sprites.clone();
        self.replacements = Library::default();
        for (name, hash) in self.replaced.iter() {
            if let Some((picture, _)) = self.loaded.get(hash) {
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
        Sheet { pictures: self, built_in, game: &scene.game, assets: &scene.replaced_sprites }
    }
}

/// All the art that one scene can name.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pictures: &'a Pictures,
    built_in: &'a Library<Art>,
    game: &'a str,
    /// The program's own pictures and sounds, if the game is a program's.
    assets: &'a [(Name, Name)],
}

impl<'a> Sheet<'a> {
    /// Returns the art for `#HASH`, or for a sprite's name with the usual fallbacks.
    pub fn find(self, name: &str, state: &str, facing: &str) -> Option<&'a Art> {
        if self.game == GAME_ID {
            if let Some(hash) = find_picture(self.assets, name) {
                return self.pictures.loaded.get(hash).map(|(art, _)| art);
            }
            let (sheet, name) = built_in_name(name)?;
            return self.built_in.find(sheet, name, state, facing);
        }
        if let Some(hash) = name.strip_prefix('#') {
            return self.pictures.loaded.get(hash).map(|(art, _)| art);
        }
        let libraries = [&self.pictures.replacements, self.built_in];
        libraries.into_iter().find_map(|library| library.find(self.game, name, state, facing))
    }

    /// Returns whether a name is that of a program's own picture, which may still be on its way.
    pub fn is_own(self, name: &str) -> bool {
        find_picture(self.assets, name).is_some()
    }

    pub fn get(self, name: &str) -> Option<&'a Art> {
        self.find(name, "", "")
    }
}

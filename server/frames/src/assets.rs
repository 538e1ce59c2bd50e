//! Checks and keeps the pictures and sounds that a program supplies.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, PoisonError, RwLock},
};

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, general_purpose::PAD},
};
use labcade_art::{check_wav, is_wav};
use labcade_game_api::pack::{MAX_PACK_BYTES, MAX_PACK_FILES, content_hash, picture_size};
use labcade_shared::{
    Name,
    program::{SOUND_EXTENSION, asset_key, find_picture},
};

use crate::{
    Fault,
    fields::{did_you_mean, grouped},
};

/// The most bytes in one picture or sound.
pub const MAX_ASSET_BYTES: usize = 8 << 20;

/// Each built-in sprite's name and its size in world pixels, sorted by name.
const BUILT_IN: &[(&str, [i32; 2])] = include!(concat!(env!("OUT_DIR"), "/sprites.rs"));

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Each asset's key with its hash, sorted, as a scene carries them.
pub(crate) type AssetList = Arc<Vec<(Name, Name)>>;

/// Lists the built-in sprites, as `GAME/SPRITE`, each with its width and height.
pub fn built_in_sprites() -> impl Iterator<Item = (&'static str, [i32; 2])> {
    BUILT_IN.iter().copied()
}

/// A program's pictures and sounds, by hash. Clones share them, and see those that arrive later.
#[derive(Clone, Debug, Default)]
pub struct Assets(Arc<RwLock<Vec<Asset>>>);

/// A hash and its bytes.
type Asset = (Name, Arc<[u8]>);

impl Assets {
    /// Returns the bytes that have this hash.
    pub fn get(&self, hash: &str) -> Option<Arc<[u8]>> {
        let assets = self.0.read().unwrap_or_else(PoisonError::into_inner);
        assets.iter().find(|(known, _)| known == hash).map(|(_, bytes)| bytes.clone())
    }

    /// Returns each hash with its bytes, in order of arrival. A replay needs a `picture_chunk` for
    /// each.
    pub fn all(&self) -> Vec<Asset> {
        self.after(0)
    }

    /// Does what [`Assets::all`] does, without the first `count`.
    pub fn after(&self, count: usize) -> Vec<Asset> {
        let assets = self.0.read().unwrap_or_else(PoisonError::into_inner);
        assets.get(count..).unwrap_or_default().to_vec()
    }

    fn push(&self, asset: Asset) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).push(asset);
    }
}

/// The assets of one `game` line, by name.
#[derive(Default)]
pub(crate) struct Catalog {
    pub assets: Assets,
    list: AssetList,
    /// Each hash's size in world pixels, or `None` for a sound.
    sizes: BTreeMap<Name, Option<[i32; 2]>>,
    bytes: usize,
    /// The answers of [`Catalog::sprite_size`] since the last asset came.
    found: HashMap<Name, Option<[i32; 2]>>,
}

impl Catalog {
    /// Adds an asset, or gives its name new content.
    pub fn add(&mut self, name: &str, data: &str) -> Result<(), Fault> {
        let fault = |message: &str| Fault::new("data", format!("{name}: {message}"));
        let mut key = asset_key(name);
        if key.is_empty() {
            return Err(Fault::new("name", "an asset needs a name"));
        }
        let data: Vec<u8> = data.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
        let bytes = BASE64.decode(data).map_err(|_| fault("this is not Base64"))?;
        if bytes.len() > MAX_ASSET_BYTES {
            return Err(fault("the asset is over the limit of 8 MiB"));
        }
        let is_sound = is_wav(&bytes);
        if key.ends_with(SOUND_EXTENSION) && !is_sound {
            return Err(fault("this is not a WAV file"));
        } else if is_sound && !key.ends_with(SOUND_EXTENSION) {
            key.push_str(SOUND_EXTENSION);
        }
        let hash = content_hash(&bytes);
        let place = self.list.binary_search_by(|(known, _)| known.as_str().cmp(&key));
        let is_new = !self.sizes.contains_key(&hash);
        if (place.is_err() && self.list.len() == MAX_PACK_FILES)
            || (is_new && self.sizes.len() == MAX_PACK_FILES)
        {
            return Err(fault(&format!("a game has at most {} assets", grouped(MAX_PACK_FILES))));
        }
        if is_new {
            if self.bytes + bytes.len() > MAX_PACK_BYTES {
                return Err(fault("the game's assets are over the limit of 32 MiB"));
            }
            self.sizes.insert(hash.clone(), check(&bytes).map_err(|message| fault(&message))?);
            self.bytes += bytes.len();
            self.assets.push((hash.clone(), bytes.into()));
        }
        match place {
            Ok(index) if self.list[index].1 == hash => return Ok(()),
            Ok(index) => Arc::make_mut(&mut self.list)[index].1 = hash,
            Err(index) => Arc::make_mut(&mut self.list).insert(index, (key.into(), hash)),
        }
        self.found.clear();
        Ok(())
    }

    pub fn list(&self) -> AssetList {
        self.list.clone()
    }

    /// Returns the size of the program's picture of this name, or else of the built-in sprite.
    pub fn sprite_size(&mut self, name: &Name) -> Option<[i32; 2]> {
        if let Some(size) = self.found.get(name) {
            return *size;
        }
        let own = find_picture(&self.list, name).and_then(|hash| *self.sizes.get(hash)?);
        let size = own.or_else(|| {
            let index = BUILT_IN.binary_search_by_key(&name.as_str(), |(known, _)| known).ok()?;
            Some(BUILT_IN[index].1)
        });
        if self.found.len() == 2 * MAX_PACK_FILES {
            self.found.clear();
        }
        self.found.insert(name.clone(), size);
        size
    }

    /// Words the warning for a sprite that does not exist.
    pub fn unknown_sprite(&self, name: &str) -> String {
        let pictures = self.list.iter().map(|(key, _)| key.as_str());
        let pictures = pictures.filter(|key| !key.ends_with(SOUND_EXTENSION));
        let own = pictures.flat_map(|key| [key, key.rsplit_once('.').map_or(key, |it| it.0)]);
        let built_in = || built_in_sprites().map(|(known, _)| known);
        let mut hint = did_you_mean(name, own.chain(built_in()));
        let in_a_game = built_in().find(|it| it.split_once('/').is_some_and(|it| it.1 == name));
        if let Some(known) = in_a_game.filter(|_| hint.is_empty()) {
            hint = did_you_mean(known, [known]);
        }
        format!("there is no sprite {name:?}, so it is drawn as a box{hint}")
    }
}

/// Returns a picture's size, or `None` for a sound.
fn check(bytes: &[u8]) -> Result<Option<[i32; 2]>, String> {
    if is_wav(bytes) {
        return check_wav(bytes).map(|_| None);
    }
    // The content says what the asset is, since its name may have no extension.
    let is_binary = bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8");
    let size = picture_size(if is_binary { "asset.png" } else { "asset.sprite" }, bytes);
    size.map(|size| Some(size.into())).map_err(|finding| match finding.line {
        Some(line) => format!("line {line}: {}", finding.message),
        None => finding.message,
    })
}

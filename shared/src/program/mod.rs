//! Says how the scenes of a user's own program carry what the built-in games have no need of.
//!
//! | What | Travels as |
//! | --- | --- |
//! | an entity's shape, colours and place in the drawing order | a [`Drawing`] in its body |
//! | its sprite | the name that the program wrote: an asset's, or `GAME/SPRITE` |
//! | the program's pictures and sounds | [`Scene::replaced_sprites`], sorted by [`asset_key`] |
//! | a tile of one colour | a [`Tile`]'s name in the stage |
//! | a fraction in the HUD | a counter whose divisor is [`DECIMAL_DIVISOR`] |
//!
//! The codec and the replay format therefore know nothing of programs.

mod colour;
mod drawing;

pub use colour::Colour;
pub use drawing::{Drawing, Shape};

use crate::{
    Name,
    scene::{Entity, Scene, Value},
};

/// The game's id in the scenes of every program.
pub const GAME_ID: &str = "program";

/// The units in 1 of a HUD's fraction. Both thousandths and sixtieths are exact.
pub const DECIMAL_DIVISOR: u16 = 6_000;

/// A HUD value whose name starts with this is for clients to draw, and JSON scenes leave it out.
pub const HIDDEN_VALUE_PREFIX: char = '@';

/// The end of every sound's key, and of no picture's.
pub const SOUND_EXTENSION: &str = ".wav";
const PICTURE_EXTENSIONS: [&str; 5] = ["", ".png", ".jpg", ".jpeg", ".sprite"];

/// Returns the form in which assets' names are compared, so that letter case and the kind of slash
/// make no difference.
pub fn asset_key(name: &str) -> String {
    let key = name.trim().to_lowercase().replace('\\', "/");
    key.trim_start_matches("./").trim_start_matches('/').into()
}

/// Finds a picture's hash in a sorted list of assets. The name's extension may be left out.
pub fn find_picture<'a>(assets: &'a [(Name, Name)], name: &str) -> Option<&'a Name> {
    let key = Some(asset_key(name)).filter(|key| !key.ends_with(SOUND_EXTENSION))?;
    PICTURE_EXTENSIONS.iter().find_map(|extension| find(assets, &format!("{key}{extension}")))
}

/// Finds a sound's hash in a sorted list of assets. The name's extension may be left out.
pub fn find_sound<'a>(assets: &'a [(Name, Name)], name: &str) -> Option<&'a Name> {
    let key = asset_key(name);
    find(assets, &format!("{}{SOUND_EXTENSION}", key.trim_end_matches(SOUND_EXTENSION)))
}

fn find<'a>(assets: &'a [(Name, Name)], key: &str) -> Option<&'a Name> {
    let index = assets.binary_search_by(|(known, _)| known.as_str().cmp(key)).ok()?;
    assets.get(index).map(|(_, hash)| hash)
}

/// Splits the name of a built-in sprite or sound, `GAME/NAME`, into its sheet and its name there.
pub fn built_in_name(name: &str) -> Option<(&str, &str)> {
    name.split_once('/')
}

/// How a tile of a program's grid is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile<'a> {
    /// The tile is this sprite.
    Sprite(&'a str),
    /// The tile is filled with a colour that the program chose.
    Flat(Colour),
    /// The program did not say, so the tile is a block in a colour that Labcade chose.
    Block(Colour),
}

impl<'a> Tile<'a> {
    const FLAT: &'static str = "flat:";
    const BLOCK: &'static str = "block:";

    /// Reads a name from [`Stage::tiles`](crate::scene::Stage::tiles).
    pub fn named(name: &'a str) -> Self {
        let colour = |prefix| Colour::parse(name.strip_prefix(prefix)?);
        let plain = colour(Self::FLAT).map(Self::Flat).or(colour(Self::BLOCK).map(Self::Block));
        plain.unwrap_or(Self::Sprite(name))
    }

    /// Returns the name to put in the stage.
    pub fn name(self) -> Name {
        match self {
            Self::Sprite(name) => name.into(),
            Self::Flat(colour) => format!("{}{colour}", Self::FLAT).into(),
            Self::Block(colour) => format!("{}{colour}", Self::BLOCK).into(),
        }
    }
}

/// Returns the name of the shared HUD value that holds a seat's entry in `scores`. A scene has it
/// only if the program's own HUD has no `score`.
pub fn score_name(seat: usize) -> Name {
    smol_str::format_smolstr!("{HIDDEN_VALUE_PREFIX}{seat}")
}

/// Returns whether a user's program made a scene.
pub fn is_program(scene: &Scene) -> bool {
    scene.game == GAME_ID
}

/// Returns a program's entities in the order that it listed them, which is the drawing order.
pub fn listed_entities(scene: &Scene) -> Vec<&Entity> {
    let mut entities: Vec<_> = scene.entities.iter().collect();
    entities.sort_by_key(|entity| Drawing::rank_of(entity));
    entities
}

/// Returns the fraction that a HUD value holds, to three places, if it is one.
pub fn decimal(value: &Value) -> Option<f64> {
    let Value::Counter(counter) = value else { return None };
    let thousandths = (f64::from(counter.units) / f64::from(DECIMAL_DIVISOR / 1_000)).round();
    (counter.divisor == DECIMAL_DIVISOR).then_some(thousandths / 1e3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_asset_is_found_in_any_case_with_or_without_its_extension() {
        let assets = [("eat.png", "1"), ("eat.wav", "2"), ("wall/solid.jpg", "3")];
        let assets = assets.map(|(name, hash)| (name.into(), hash.into()));
        let picture = |name| find_picture(&assets, name).map(Name::as_str);
        let names = ["Eat", "eat.PNG", r".\Wall\solid", "eat.wav", "solid"];
        assert_eq!(names.map(picture), [Some("1"), Some("1"), Some("3"), None, None]);
        let sound = |name| find_sound(&assets, name).map(Name::as_str);
        assert_eq!(["eat", "EAT.wav", "eat.png"].map(sound), [Some("2"), Some("2"), None]);
    }

    #[test]
    fn a_tile_is_read_back_from_its_name() {
        let red = Colour::parse("red").unwrap();
        for tile in [Tile::Sprite("demolition/wall"), Tile::Flat(red), Tile::Block(red)] {
            assert_eq!(Tile::named(&tile.name()), tile);
        }
    }
}

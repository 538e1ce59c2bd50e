//! The keys, seats and options that one pack is played with.

use std::ops::RangeInclusive;

use labcade_shared::{Name, Seat};

use crate::game::Info;

/// The most keys that a pack can have, since a scene has one bit for each.
pub const MAX_KEYS: usize = u16::BITS as usize;

/// How a pack is played. Most packs take this from their game's [`Info`], with `From`. The data is
/// owned, so a pack may also work it out as it loads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackInfo {
    /// The title of the game that the pack plays.
    pub title: Name,
    /// The names of the keys, at most [`MAX_KEYS`].
    pub keys: Vec<Name>,
    /// The options that a match may be given.
    pub options: Vec<PackOption>,
    /// The ways to play. Without an option `mode`, there is one, named `""`.
    pub modes: Vec<PackMode>,
    /// The names of the built-in players, the default first.
    pub bots: Vec<Name>,
}

/// One option of a pack. Its name and values are in lower case, as requests are made to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackOption {
    /// The option's name.
    pub name: Name,
    /// The allowed values, the default first.
    pub values: Vec<Name>,
    /// The whole numbers that are allowed as well as `values`.
    pub numbers: Option<RangeInclusive<u32>>,
}

/// One way to play a pack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackMode {
    /// The value of the option `mode` that chooses this way.
    pub name: Name,
    /// The fewest and the most seats.
    pub seats: RangeInclusive<Seat>,
    /// Whether bots and fighters can take seats.
    pub bots: bool,
}

impl From<&Info> for PackInfo {
    fn from(game: &Info) -> Self {
        let names = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        let options = game.options.iter().map(|option| PackOption {
            name: option.name.into(),
            values: names(option.values),
            numbers: option.numbers.clone(),
        });
        let modes = game.modes.iter().map(|mode| PackMode {
            name: mode.name.into(),
            seats: mode.seats.clone(),
            bots: mode.bots,
        });
        Self {
            title: game.title.into(),
            keys: names(game.keys),
            options: options.collect(),
            modes: modes.collect(),
            bots: names(game.bots),
        }
    }
}

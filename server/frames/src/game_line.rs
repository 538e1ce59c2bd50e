//! Reads the `game` line, with which a program introduces itself.

use std::{collections::BTreeMap, ops::RangeInclusive};

use labcade_game_api::pack::MAX_KEYS;
use labcade_shared::{Name, Seat, message::Controls, text::normalize_line};
use serde::Deserialize;

use crate::{
    Fault, bindings,
    fault::parse,
    fields::{Lines, List, Paint, Text, Whole},
    layout::{Size, Tiles, World},
};

/// The most seats that a program may have.
pub const MAX_SEATS: Seat = 8;

type KeyName = Text<32>;

/// What a program says about its game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameLine {
    /// The name that people see. It is printable, and not empty.
    pub title: Name,
    /// The names of the keys.
    pub keys: Vec<Name>,
    /// The fewest and the most seats.
    pub seats: RangeInclusive<Seat>,
    /// The buttons of each key, and the help.
    pub controls: Controls,
    pub(crate) world: World,
}

#[derive(Deserialize)]
struct Written {
    title: Text<64>,
    keys: Option<List<KeyName, MAX_KEYS>>,
    seats: Option<List<Whole<1, { MAX_SEATS as u32 }>, 2>>,
    help: Option<Lines<16>>,
    bindings: Option<BTreeMap<Name, Lines<8>>>,
    pointer: Option<bool>,
    typing: Option<bool>,
    size: Option<Size>,
    background: Option<Paint>,
    tiles: Option<Tiles>,
}

impl GameLine {
    pub(crate) fn parse(line: &str) -> Result<Self, Fault> {
        let Written {
            title,
            keys,
            seats,
            help,
            bindings,
            pointer,
            typing,
            size,
            background,
            tiles,
        } = parse(line)?;
        let title = Name::from(normalize_line(&title.0));
        if title.is_empty() {
            return Err(Fault::new("title", "a game needs a title"));
        }
        let keys: Vec<Name> = keys.unwrap_or_default().0.into_iter().map(|key| key.0).collect();
        for (index, key) in keys.iter().enumerate() {
            if key.is_empty() || keys[..index].contains(key) {
                return Err(Fault::new(
                    format!("keys[{index}]"),
                    "each key needs a name of its own",
                ));
            }
        }
        let seats = seats.unwrap_or_default().0;
        let [fewest, most] =
            [seats.first(), seats.last()].map(|it| it.map_or(1, |it| it.0 as Seat));
        if fewest > most {
            return Err(Fault::new("seats", "the fewest seats come first, and then the most"));
        }
        let chosen = bindings.into_iter().flatten().map(|(key, buttons)| (key, buttons.0));
        let controls = Controls {
            bindings: bindings::complete(&keys, chosen.collect())?,
            typing: typing.unwrap_or(false),
            pointer: pointer.unwrap_or(false),
            help: help.unwrap_or_default().0.iter().map(Name::to_string).collect(),
            ..Controls::default()
        };
        let world = World::new(size, background, tiles);
        Ok(Self { title, keys, seats: fewest..=most, controls, world })
    }
}

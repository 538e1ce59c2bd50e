//! Tells what layers and objects are for, from what their author called them.

use crate::arena::map::{SPAWN, SPOT, TRAP};

pub const PLATFORM: u8 = b'-';

const CLASSES: [(&str, u8); 5] =
    [("spawn", SPAWN), ("pickup", SPOT), ("trap", TRAP), ("spike", TRAP), ("platform", PLATFORM)];
/// These may stand beside a class, as in `Player spawn point`.
const QUALIFIERS: &str = "player p point spot moving vertical horizontal";

const COLLISION_WORDS: &str = "collision collide collider collidable solid";
const GROUND_WORDS: &str = "block ground floor wall platform terrain level main obstacle \
    sol mur plateforme suelo pared plataforma boden wand";
const SCENERY_WORDS: &str = "background backdrop back bg sky cloud parallax decor deco \
    decoration detail scenery prop tree water shadow shading light overlay draft old backup \
    fond ciel nuage décor fondo cielo nube hintergrund himmel wolken";

/// What a layer is for, from the least to the most likely to be the blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Scenery,
    Unknown,
    Ground,
    /// Authors often hide such a layer, since it covers their art.
    Collision,
}

impl Purpose {
    pub fn of(name: &str) -> Self {
        let words = words(name);
        let lists = [
            (SCENERY_WORDS, Self::Scenery),
            (COLLISION_WORDS, Self::Collision),
            (GROUND_WORDS, Self::Ground),
        ];
        let found = lists.into_iter().find(|(list, _)| words.iter().any(|it| is_in(list, it)));
        found.map_or(Self::Unknown, |(_, purpose)| purpose)
    }
}

/// Returns what a class or a name stands for on the map.
pub fn symbol(name: &str) -> Option<u8> {
    let mut words = words(name);
    words.retain(|word| !is_in(QUALIFIERS, word));
    let joined = words.concat();
    CLASSES.into_iter().find(|(class, _)| is_in(class, &joined)).map(|(_, symbol)| symbol)
}

/// Returns true for a name such as `noCollision`.
pub fn is_negative(name: &str) -> bool {
    words(name).iter().any(|word| is_in("no non not ignore disable", word))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word || word.strip_suffix('s') == Some(known))
}

/// Splits `farClouds_2` into `far` and `clouds`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

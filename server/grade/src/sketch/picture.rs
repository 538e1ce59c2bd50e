//! Tells what a picture is of, from its folder and name.

use labcade_shared::scene::Facing;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walker {
    Player,
    Red,
    Yellow,
}

impl Walker {
    pub fn kind(self) -> &'static str {
        ["player", "red", "yellow"][self as usize]
    }

    /// Returns the letter of its start in a map.
    pub fn letter(self) -> u8 {
        b"PRY"[self as usize]
    }
}

/// One of the course's pictures. Frames are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picture {
    Tile(u8),
    Walker(Walker, Facing, u8),
    Bomb(u8),
    /// Fire, with its `state`.
    Fire(&'static str),
    LivesIcon,
    ClockIcon,
}

impl Picture {
    /// Reads a kind such as `red_enemy/red_left2`. Students move and rename pictures, so this goes
    /// by the words in the name, and then by those in the folder.
    pub fn named(kind: &str) -> Option<Self> {
        // Nearly all that is drawn is one of these.
        match kind {
            "wall/solid" => return Some(Self::Tile(b'W')),
            "empty/empty" => return Some(Self::Tile(b' ')),
            _ => {}
        }
        let name = kind.rsplit('/').next().unwrap_or(kind);
        let digits = &name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
        let frame = digits.parse::<u8>().unwrap_or(0).saturating_sub(1);
        let facing = [Facing::Up, Facing::Left, Facing::Right]
            .into_iter()
            .find(|it| name.contains(it.name()));
        let walker = |walker| Self::Walker(walker, facing.unwrap_or_default(), frame);
        let fire = match facing {
            Some(Facing::Left | Facing::Right) => "horizontal",
            _ if name.contains("hor") => "horizontal",
            _ if ["ver", "top", "bottom", "up", "down"].iter().any(|it| name.contains(it)) => {
                "vertical"
            }
            _ => "centre",
        };
        let is_icon = kind.contains("icon");
        let meanings: [(&[&str], Self); 11] = [
            (&["clock", "time"], Self::ClockIcon),
            (&["icon", "lives", "heart"], Self::LivesIcon),
            (&["explosion", "fire", "cent", "horizontal", "vertical", "end_"], Self::Fire(fire)),
            (&["broken", "brick"], Self::Tile(b'B')),
            (&["solid", "wall"], Self::Tile(b'W')),
            (&["empty", "floor"], Self::Tile(b' ')),
            (&["goal"], Self::Tile(b'G')),
            (&["player", "guy"], if is_icon { Self::LivesIcon } else { walker(Walker::Player) }),
            (&["yellow"], walker(Walker::Yellow)),
            (&["red"], walker(Walker::Red)),
            (&["bomb"], Self::Bomb(frame)),
        ];
        let meaning = |text: &str| {
            meanings.iter().find(|(words, _)| words.iter().any(|word| text.contains(word)))
        };
        meaning(name).or_else(|| meaning(kind)).map(|&(_, picture)| picture)
    }

    pub fn tile(self) -> Option<u8> {
        if let Self::Tile(tile) = self { Some(tile) } else { None }
    }

    pub fn is_icon(self) -> bool {
        matches!(self, Self::LivesIcon | Self::ClockIcon)
    }
}

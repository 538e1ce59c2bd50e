//! GAL's vocabulary.

use labcade_shared::Name;

/// A condition, other than `Key`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    True,
    MyDir,
    Cell,
    Closest,
    GotPower,
    GotStuff,
    Got,
}

pub const PREDICATES: &[(&str, Predicate)] = &[
    ("True", Predicate::True),
    ("MyDir", Predicate::MyDir),
    ("Cell", Predicate::Cell),
    ("Closest", Predicate::Closest),
    ("GotPower", Predicate::GotPower),
    ("GotStuff", Predicate::GotStuff),
    ("Got", Predicate::Got),
];

/// An action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Move,
    Jump,
    Turn,
    Hit,
    Protect,
    Pick,
    Throw,
    Store,
    Get,
    Egg,
    Explode,
    Kamikaze,
    Power,
    Rest,
    Wait,
    Add,
    Pop,
    Wizz,
    Seek,
}

pub const VERBS: &[(&str, Verb)] = &[
    ("Move", Verb::Move),
    ("Jump", Verb::Jump),
    ("Turn", Verb::Turn),
    ("Hit", Verb::Hit),
    ("Protect", Verb::Protect),
    ("Pick", Verb::Pick),
    ("Throw", Verb::Throw),
    ("Store", Verb::Store),
    ("Get", Verb::Get),
    ("Egg", Verb::Egg),
    ("Explode", Verb::Explode),
    ("Kamikaze", Verb::Kamikaze),
    ("Power", Verb::Power),
    ("Rest", Verb::Rest),
    ("Wait", Verb::Wait),
    ("Add", Verb::Add),
    ("Pop", Verb::Pop),
    ("Wizz", Verb::Wizz),
    ("Seek", Verb::Seek),
];

/// One of eight absolute directions, in eighths of a turn clockwise from the top of the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compass(u8);

impl Compass {
    pub const N: Self = Self(0);
    pub const E: Self = Self(2);
    pub const S: Self = Self(4);
    pub const W: Self = Self(6);
    /// Every direction. Diagonals come first, so that a variable takes the most exact one that
    /// fits.
    pub const ALL: [Self; 8] =
        [Self(1), Self(3), Self(5), Self(7), Self::E, Self::W, Self::N, Self::S];
    const STEPS: [(i32, i32); 8] =
        [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

    /// Returns one step in this direction, with y downward.
    pub fn step(self) -> (i32, i32) {
        Self::STEPS[usize::from(self.0)]
    }

    /// Returns the direction nearest to that of an offset, unless the offset is zero.
    pub fn towards((x, y): (i32, i32)) -> Option<Self> {
        // 12 / 29 is the tangent of a sixteenth of a turn.
        let part = |this: i32, other: i32| {
            let counts = i64::from(this).abs() * 29 > i64::from(other).abs() * 12;
            if counts { this.signum() } else { 0 }
        };
        Self::ALL.into_iter().find(|way| way.step() == (part(x, y), part(y, x)))
    }

    /// Turns clockwise by some eighths of a turn.
    pub fn turned(self, eighths: u8) -> Self {
        Self((self.0 + eighths) % 8)
    }

    /// Returns true if something in this direction also counts as lying in `way`. North-west counts
    /// as both north and west.
    pub fn satisfies(self, way: Self) -> bool {
        self == way || (self.0 % 2 == 1 && (self.turned(1) == way || self.turned(7) == way))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Absolute(Compass),
    /// Eighths of a turn clockwise from the entity's heading.
    Relative(u8),
    Here,
}

impl Direction {
    pub const AHEAD: Self = Self::Relative(0);
    pub const RIGHT: Self = Self::Relative(2);
    pub const BEHIND: Self = Self::Relative(4);

    /// Returns the absolute direction for an entity with this heading. `Here` has none.
    pub fn resolve(self, heading: Compass) -> Option<Compass> {
        match self {
            Self::Absolute(way) => Some(way),
            Self::Relative(eighths) => Some(heading.turned(eighths)),
            Self::Here => None,
        }
    }
}

/// Every direction, after its spellings.
pub const DIRECTIONS: &[(&str, Direction)] = &[
    ("N North", Direction::Absolute(Compass::N)),
    ("S South", Direction::Absolute(Compass::S)),
    ("E East", Direction::Absolute(Compass::E)),
    ("W West", Direction::Absolute(Compass::W)),
    ("NE", Direction::Absolute(Compass(1))),
    ("SE", Direction::Absolute(Compass(3))),
    ("SW", Direction::Absolute(Compass(5))),
    ("NW", Direction::Absolute(Compass(7))),
    ("F Forward", Direction::AHEAD),
    ("R Right", Direction::RIGHT),
    ("B BackWard", Direction::BEHIND),
    ("L Left", Direction::Relative(6)),
    ("H Here", Direction::Here),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Adversary,
    Clue,
    Danger,
    Gate,
    Jumpable,
    Moveable,
    Obstacle,
    Pickable,
    Team,
    Void,
    OwnPlayer,
    OtherPlayer,
    Icon,
    Killable,
    Util,
    Power,
    Stuff,
    /// `Q`, `X`, `Y` and `Z`, which name an entity's four counters.
    Counter(u8),
}

pub const CATEGORIES: &[(&str, Category)] = &[
    ("A Adversary", Category::Adversary),
    ("C Clue", Category::Clue),
    ("D Danger", Category::Danger),
    ("G Gate", Category::Gate),
    ("J Jumpable", Category::Jumpable),
    ("M Moveable", Category::Moveable),
    ("O Obstacle", Category::Obstacle),
    ("P Pickable", Category::Pickable),
    ("T Team", Category::Team),
    ("V Void", Category::Void),
    ("@ PlayerT", Category::OwnPlayer),
    ("# PlayerA", Category::OtherPlayer),
    ("I Icon", Category::Icon),
    ("K Killable", Category::Killable),
    ("U Util", Category::Util),
    ("Power", Category::Power),
    ("Stuff", Category::Stuff),
    ("Q Qube", Category::Counter(0)),
    ("X Xics", Category::Counter(1)),
    ("Y Ygre", Category::Counter(2)),
    ("Z Zedd", Category::Counter(3)),
];

/// The keys that are not letters or numbers. Each row has a key's spellings, and then its standard
/// one.
pub const NAMED_KEYS: &[(&str, &str)] = &[
    ("SPACE", "SPACE"),
    ("ENTER", "ENTER"),
    ("FU", "FU"),
    ("FD", "FD"),
    ("FL", "FL"),
    ("FR", "FR"),
    ("LBP LeftButtonPressed", "LBP"),
    ("LBR LeftButtonReleased", "LBR"),
    ("MBP MidButtonPressed", "MBP"),
    ("MBR MidButtonReleased", "MBR"),
    ("RBP RightButtonPressed", "RBP"),
    ("RBR RightButtonReleaded", "RBR"),
    ("WLU WheelUp", "WLU"),
    ("WLD WheelDown", "WLD"),
];

/// The only words that cannot name an automaton or a state.
pub const RESERVED: [&str; 6] = ["SPACE", "ENTER", "FU", "FD", "FL", "FR"];

/// A GAL key, in its standard spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GalKey(Name);

impl GalKey {
    /// Parses a lower-case letter, a whole number or a named key.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let is_letter = matches!(text.as_bytes(), [b'a'..=b'z']);
        let spelling = if is_number || is_letter { text } else { look_up(NAMED_KEYS, text)? };
        Some(Self(spelling.into()))
    }
}

/// Looks up a word in one of the tables.
pub fn look_up<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    let row = table.iter().find(|(spellings, _)| spellings.split(' ').any(|known| known == word));
    row.map(|&(_, meaning)| meaning)
}

/// Lists every spelling in one of the tables.
pub fn spellings<T>(table: &'static [(&str, T)]) -> impl Iterator<Item = &'static str> {
    table.iter().flat_map(|(spellings, _)| spellings.split(' '))
}

//! A world as its files describe it. Nothing here changes in play.

use std::collections::{BTreeMap, BTreeSet};

use labcade_shared::Name;

/// An index of [`World::pages`].
pub type PageId = usize;
/// An index of [`World::shapes`].
pub type ShapeId = usize;
/// An index of [`World::shapes_by_name`]. A rule refers to a shape by this, since shapes may share a
/// name.
pub type NameId = usize;

pub const CLICK: &str = "click";
pub const DROP: &str = "drop";
pub const ENTER: &str = "enter";
pub const LOOK: &str = "look";
pub const TAKE: &str = "take";
pub const USE: &str = "use";

#[derive(Debug, Default)]
pub struct World {
    pub title: Name,
    pub premise: Vec<TextLine>,
    /// What can be looked at on every page.
    pub sights: Vec<Sight>,
    /// Rules for verbs that are typed alone, on any page.
    pub rules: Vec<Rule>,
    pub start: PageId,
    pub end: PageId,
    pub end_origin: Origin,
    pub pages: Vec<Page>,
    pub shapes: Vec<Shape>,
    /// The shapes of each name, in order of home page. Only scenery has more than one.
    pub shapes_by_name: Vec<Vec<ShapeId>>,
    pub page_by_name: BTreeMap<String, PageId>,
    pub name_ids: BTreeMap<String, NameId>,
    /// The lookup key of every shape's name.
    pub lookup_keys: BTreeSet<String>,
    /// Every verb that a shape's rule names.
    pub shape_verbs: BTreeSet<Name>,
    /// Every verb that a rule of a page or of the world names.
    pub bare_verbs: BTreeSet<Name>,
}

/// Where something was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub file: Name,
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct Page {
    pub name: Name,
    pub origin: Origin,
    pub text: Vec<TextLine>,
    pub image: Option<Image>,
    pub sights: Vec<Sight>,
    /// The exits, indexed by [`Direction`]. A door replaces the exit in its direction.
    pub exits: [Option<PageId>; 4],
    pub doors: Vec<ShapeId>,
    pub rules: Vec<Rule>,
}

#[derive(Debug, Default)]
pub struct Shape {
    pub name: Name,
    pub name_id: NameId,
    pub lookup_key: String,
    /// The name's words, for a player who types it loosely.
    pub plain_words: Vec<String>,
    /// The shape's line in a page's list, or else in its own file.
    pub origin: Origin,
    pub text: Vec<TextLine>,
    pub image: Option<Image>,
    pub takeable: bool,
    pub states: Vec<(Name, Option<Image>)>,
    pub rules: Vec<Rule>,
    /// The page that lists the shape.
    pub home: Option<PageId>,
    pub starts_hidden: bool,
    /// The shape's top left corner on its home page.
    pub spot: Option<Point>,
    pub door: Option<(Direction, PageId)>,
}

impl Shape {
    pub fn state_name(&self, state: usize) -> Name {
        self.states.get(state).map(|(name, _)| name.clone()).unwrap_or_default()
    }

    pub fn image_in(&self, state: usize) -> Option<&Image> {
        self.states.get(state).and_then(|(_, image)| image.as_ref()).or(self.image.as_ref())
    }
}

/// A position or size in world pixels, across and down.
pub type Point = (i32, i32);

#[derive(Clone, Debug)]
pub struct Image {
    /// The picture's name in a scene, which is `#HASH`.
    pub sprite: Name,
    pub size: Point,
}

/// A line that is shown while its conditions hold.
#[derive(Debug)]
pub struct TextLine {
    pub conditions: Vec<Condition>,
    pub text: String,
}

/// A part of a picture, which can be looked at and nothing more.
#[derive(Debug)]
pub struct Sight {
    /// The lookup key of each of its names.
    pub names: Vec<String>,
    pub line: TextLine,
}

#[derive(Debug)]
pub struct Rule {
    pub origin: Origin,
    pub verb: Name,
    /// The second shape of the command.
    pub object: Option<NameId>,
    pub conditions: Vec<Condition>,
    pub effects: Vec<Effect>,
}

impl Rule {
    /// Returns true if the rule does more than make words and sounds.
    pub fn changes_things(&self) -> bool {
        self.effects.iter().any(|effect| !matches!(effect, Effect::Say(_) | Effect::Sound(_)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub negated: bool,
    pub test: Test,
    pub name: NameId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Has,
    Here,
    Shown,
    State(usize),
}

#[derive(Debug)]
pub enum Effect {
    Say(String),
    Sound(Name),
    Show(NameId),
    Hide(NameId),
    State(NameId, usize),
    Move(NameId, Place),
    Goto(PageId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// The place of a shape that no page lists, until a rule moves it.
    Nowhere,
    Held,
    Page(PageId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    North,
    South,
    East,
    West,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::North, Self::South, Self::East, Self::West];

    pub fn name(self) -> &'static str {
        ["north", "south", "east", "west"][self as usize]
    }

    /// Parses a direction's name, or its first letter.
    pub fn named(word: &str) -> Option<Self> {
        let fits = |name: &str| super::words::is_one_of(word, &[name, &name[..1]]);
        Self::ALL.into_iter().find(|direction| fits(direction.name()))
    }
}

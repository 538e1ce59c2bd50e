//! How a game shows and changes its levels in the editor, so that the editor's page knows no game.
//!
//! Every place is in world pixels. An editor keeps no state: it is given the files each time, and
//! answers an [`Edit`] with their new texts.

use std::collections::BTreeMap;

use labcade_shared::{
    Name,
    message::Options,
    scene::{Rect, Scene},
};
use serde::{Deserialize, Serialize};

use crate::{
    pack::{PackFiles, Report},
    play::Request,
};

/// The most areas in one stroke.
pub const MAX_AREAS: usize = 2_048;
/// No part of an edit is further from the origin than this, so sums of places cannot overflow.
pub const MAX_DISTANCE: i32 = 2_000_000;

/// A game's part of the editor. `level` is always one of [`LevelEditor::levels`].
pub trait LevelEditor: Sync {
    /// Lists the files that can each be shown as a picture.
    fn levels(&self, files: &PackFiles) -> Vec<String>;

    /// Chooses the level to show while the file in view is not one.
    fn opening_level(&self, files: &PackFiles) -> Option<String> {
        self.levels(files).into_iter().next()
    }

    /// Draws a level and describes its palette. A level with errors is drawn as far as it can be,
    /// since one that is half painted has them. Returns `None` if nothing can be made of it.
    fn view(&self, files: &PackFiles, level: &str) -> Option<LevelView>;

    /// Works out an edit, and keeps all the rest of the text as it was typed.
    ///
    /// # Errors
    /// The message tells the author why this cannot be done here.
    fn apply(&self, files: &PackFiles, level: &str, edit: &Edit) -> Result<Edited, String>;

    /// Returns what to play in order to try this level.
    fn trial(&self, files: &PackFiles, level: &str) -> Trial {
        let mut files = files.clone();
        files.entry = Some(level.into());
        Trial { files, options: Options::new() }
    }

    /// Searches for a way to win. It is called only if [`LevelView::can_solve`] is set.
    fn solve(&self, _files: &PackFiles, _level: &str) -> Solution {
        Solution::unknown("This game has no solver.")
    }
}

/// A pack and the options to play it with.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The pack's files.
    pub files: PackFiles,
    /// The options, which may give seats to bots.
    pub options: Options,
}

impl Trial {
    /// Returns the request for a match with these options.
    pub fn request(&self) -> Request {
        Request { options: self.options.clone(), ..Request::default() }
    }
}

/// A level as the editor shows it.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LevelView {
    /// The whole level. Its stage's field is the part of the world that the backdrops cover.
    #[serde(skip)]
    pub scene: Scene,
    /// The level's box.
    #[cfg_attr(feature = "typescript", ts(as = "Area"))]
    pub bounds: Rect,
    /// The side of a cell, or 0 if the level has no cells.
    pub cell: i32,
    /// Whether each cell is one character of the file, in the same column.
    pub cells_are_characters: bool,
    /// How many lines of the file lie above the first row of such cells.
    pub title_lines: u32,
    /// The palette. Without any tool, the level can only be looked at.
    pub tools: Vec<Tool>,
    /// What can be selected, from back to front.
    pub items: Vec<Item>,
    /// The level's own settings.
    pub fields: Vec<Field>,
    /// The pack's levels, if they are places that lead to each other.
    pub map: Vec<MapPlace>,
    /// Whether [`LevelEditor::solve`] has something to say.
    pub can_solve: bool,
    /// A sentence for the author, which may be empty.
    pub note: String,
}

/// The form of a [`Rect`] in the pages' types.
#[cfg(feature = "typescript")]
#[derive(ts_rs::TS)]
#[allow(dead_code, reason = "only its form is used")]
struct Area {
    x: i32,
    y: i32,
    w: i32,
    h: i32,
}

/// One entry of a palette.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Tool {
    /// The tool's name in an [`Edit`].
    pub id: String,
    /// The name that people see.
    pub label: String,
    /// The heading that the tool is listed under.
    pub group: &'static str,
    /// The sprite that stands for the tool, which may be empty.
    #[cfg_attr(feature = "typescript", ts(as = "String"))]
    pub sprite: Name,
    /// A character or two to write on the sprite, which may be none.
    pub badge: &'static str,
    /// The width and height of what the tool paints.
    pub size: (i32, i32),
    /// The steps in which its top left corner moves, across and down. With 0, it stays at the
    /// level's edge.
    pub snap: (i32, i32),
    /// Whether a drag paints all along its way. Otherwise it carries one thing to where it ends.
    pub repeats: bool,
}

/// A part of a level that can be selected and removed.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Item {
    /// The item's name in an [`Edit`]. It holds only until the text changes.
    pub id: String,
    /// The name that people see.
    pub label: String,
    /// A few characters to write beside the item, such as its speed.
    pub badge: String,
    /// The item's box.
    #[cfg_attr(feature = "typescript", ts(as = "Area"))]
    pub place: Rect,
    /// The line of the level's file that describes the item, from 1.
    pub line: u32,
    /// The item's settings.
    pub fields: Vec<Field>,
}

/// A setting of a level or an item.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Field {
    /// The setting's name in an [`Edit`].
    pub id: &'static str,
    /// The name that people see.
    pub label: &'static str,
    /// Its value, and the values that it may take.
    pub value: FieldValue,
}

/// The kinds of setting.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum FieldValue {
    Number { number: i32, min: i32, max: i32, step: i32 },
    Flag { on: bool },
    Choice { chosen: String, choices: Vec<String> },
}

impl Field {
    /// Makes a setting that is a whole number.
    pub fn number(
        id: &'static str,
        label: &'static str,
        number: i32,
        [min, max, step]: [i32; 3],
    ) -> Self {
        Self { id, label, value: FieldValue::Number { number, min, max, step } }
    }

    /// Makes a setting that is `true` or `false`.
    pub fn flag(id: &'static str, label: &'static str, on: bool) -> Self {
        Self { id, label, value: FieldValue::Flag { on } }
    }

    /// Makes a setting that is one of some words.
    pub fn choice(id: &'static str, label: &'static str, chosen: &str, choices: &[&str]) -> Self {
        let choices = choices.iter().map(|&choice| choice.into()).collect();
        Self { id, label, value: FieldValue::Choice { chosen: chosen.into(), choices } }
    }

    /// Returns true if the setting can take this value.
    pub fn accepts(&self, value: &str) -> bool {
        match &self.value {
            FieldValue::Number { min, max, .. } => value
                .parse::<i32>()
                .is_ok_and(|it| (*min..=*max).contains(&it) && it.to_string() == value),
            FieldValue::Flag { .. } => matches!(value, "true" | "false"),
            FieldValue::Choice { choices, .. } => choices.iter().any(|choice| choice == value),
        }
    }
}

/// One level on the map of a pack.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct MapPlace {
    /// The level's file.
    pub file: String,
    /// The name that people see.
    pub label: String,
    /// A word such as `start`, which may be empty.
    pub badge: &'static str,
    /// The level's column and row on the map.
    pub cell: (i32, i32),
    /// The levels that this one leads to, each with whether the way is open from the start.
    pub links: Vec<(usize, bool)>,
    /// Where a new level could go beside this one.
    pub slots: Vec<MapSlot>,
}

/// A free cell of the map, with the setting that puts a new level there.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct MapSlot {
    /// What a button for the slot says.
    pub label: String,
    /// The column and row.
    pub cell: (i32, i32),
    /// The id of one of the level's settings.
    pub field: &'static str,
    /// The value to give that setting.
    pub value: &'static str,
}

/// What an author does to the picture.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Edit {
    /// Paints each area with a tool, in order.
    Paint { tool: String, areas: Vec<Rect> },
    /// Removes what is in the areas.
    Erase { areas: Vec<Rect> },
    /// Moves an item's top left corner as near to a point as it can go.
    Move { item: String, x: i32, y: i32 },
    /// Removes an item.
    Remove { item: String },
    /// Changes a setting of an item or, without one, of the level.
    Set { item: Option<String>, field: String, value: String },
}

impl Edit {
    /// Checks that the edit is within the limits, and names only what this view has. An editor is
    /// given no other.
    ///
    /// # Errors
    /// The message says what is wrong.
    pub fn check(&self, view: &LevelView) -> Result<(), String> {
        let is_near = |number: i32| (-MAX_DISTANCE..=MAX_DISTANCE).contains(&number);
        let is_sound =
            |it: &Rect| [it.x, it.y, it.w, it.h].into_iter().all(is_near) && it.w.min(it.h) > 0;
        let item = |id: &String| {
            view.items.iter().find(|it| it.id == *id).ok_or("That is no longer there.")
        };
        let fault = match self {
            _ if view.tools.is_empty() => "This level cannot be painted.",
            Self::Paint { tool, .. } if view.tools.iter().all(|it| it.id != *tool) => {
                "This level has no such tool."
            }
            Self::Paint { areas, .. } | Self::Erase { areas } if areas.len() > MAX_AREAS => {
                "That stroke is too long. Let go, and begin another."
            }
            Self::Paint { areas, .. } | Self::Erase { areas }
                if areas.is_empty() || !areas.iter().all(is_sound) =>
            {
                "That is off the level."
            }
            Self::Move { x, y, .. } if !is_near(*x) || !is_near(*y) => "That is off the level.",
            Self::Paint { .. } | Self::Erase { .. } => return Ok(()),
            Self::Move { item: id, .. } | Self::Remove { item: id } => {
                return Ok(item(id).map(drop)?);
            }
            Self::Set { item: id, field, value } => {
                let fields =
                    id.as_ref().map(item).transpose()?.map_or(&view.fields, |it| &it.fields);
                if fields.iter().any(|it| it.id == field && it.accepts(value)) {
                    return Ok(());
                }
                "That setting cannot have that value."
            }
        };
        Err(fault.into())
    }
}

/// The outcome of an [`Edit`].
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Edited {
    /// The new text of each file that the edit changes or adds.
    pub texts: BTreeMap<String, String>,
    /// The id, in the new text, of the item that was placed, moved or changed.
    pub selected: Option<String>,
}

impl Edited {
    /// Makes the outcome of an edit to one file.
    pub fn file(path: &str, text: String, selected: Option<String>) -> Self {
        Self { texts: [(path.into(), text)].into(), selected }
    }
}

/// What a solver found.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Solution {
    /// Whether a way to win was found.
    pub wins: bool,
    /// A sentence for the author.
    pub message: String,
    /// The way of the player's middle, as lines of points. A new line starts wherever it jumps.
    pub trails: Vec<Vec<(i32, i32)>>,
    /// The places past which the search did not get.
    #[cfg_attr(feature = "typescript", ts(as = "Vec<Area>"))]
    pub stuck: Vec<Rect>,
    /// The commands that win, each with the file of the level in which it is given.
    pub steps: Vec<(String, String)>,
    /// The files of the levels that no player can reach.
    pub unreached: Vec<String>,
}

impl Solution {
    /// Makes the answer of a search that has only words to show.
    pub fn unknown(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

/// Lists the sprites that a pack replaces, as a scene names them, whatever errors it has.
pub fn replaced_sprites(files: &PackFiles) -> Vec<(Name, Name)> {
    crate::pack::replaced_sprites(files, &mut Report::default())
}

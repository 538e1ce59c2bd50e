//! The values that a check measures.

use std::{fmt, sync::Arc};

use labcade_shared::{Name, scene::Grid};
use labcade_storage::report::printable;

/// A message shows this many items of a list.
const MAX_ITEMS_SHOWN: usize = 8;
/// A message shows this many characters of a text, which may be a student's.
const MAX_CHARS_SHOWN: usize = 300;

/// A value. Every operation on values is total, so that no scene can make a check itself fail: one
/// that makes no sense gives [`Value::None`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    #[default]
    None,
    Flag(bool),
    Number(i64),
    Text(Name),
    Cell(Cell),
    List(Arc<[Value]>),
    Entity(Arc<Entity>),
    Record(Arc<[(Name, Value)]>),
}

/// A cell of the grid, or the step from one cell to another. Cells sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub row: i64,
    pub col: i64,
}

impl Cell {
    /// Names the way that a step along a row or a column goes.
    pub fn direction(self) -> Value {
        match (self.col.signum(), self.row.signum()) {
            (1, 0) => Value::text("right"),
            (-1, 0) => Value::text("left"),
            (0, 1) => Value::text("down"),
            (0, -1) => Value::text("up"),
            _ => Value::None,
        }
    }

    /// Returns the tile on this cell.
    pub fn tile(self, grid: &Grid) -> Value {
        let place = self.col.try_into().ok().zip(self.row.try_into().ok());
        Value::tile(place.and_then(|(col, row)| grid.get(col, row)))
    }
}

/// What a check can read of an entity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entity {
    /// The cell that holds the entity's centre.
    pub cell: Cell,
    pub kind: Name,
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
    pub facing: &'static str,
    pub frame: u8,
    pub state: Name,
    pub name: Name,
    pub text: Name,
    pub seat: Option<u8>,
    pub tile: Option<u8>,
}

impl Entity {
    pub const FIELDS: [&str; 15] = [
        "cell", "col", "row", "kind", "x", "y", "w", "h", "facing", "frame", "state", "name",
        "text", "seat", "tile",
    ];

    fn field(&self, name: &str) -> Option<Value> {
        Some(match name {
            "cell" => Value::Cell(self.cell),
            "kind" => Value::Text(self.kind.clone()),
            "x" => Value::Number(self.x.into()),
            "y" => Value::Number(self.y.into()),
            "w" => Value::Number(self.w.into()),
            "h" => Value::Number(self.h.into()),
            "facing" => Value::text(self.facing),
            "frame" => Value::Number(self.frame.into()),
            "state" => Value::Text(self.state.clone()),
            "name" => Value::Text(self.name.clone()),
            "text" => Value::Text(self.text.clone()),
            "seat" => self.seat.map(i64::from).into(),
            "tile" => Value::tile(self.tile),
            _ => return Value::Cell(self.cell).own_field(name),
        })
    }
}

impl Value {
    pub const LIST_FIELDS: [&str; 4] = ["count", "cells", "first", "last"];

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn tile(tile: Option<u8>) -> Self {
        tile.map_or(Self::None, |tile| Self::text(char::from(tile).encode_utf8(&mut [0; 4])))
    }

    pub fn count(count: usize) -> Self {
        i64::try_from(count).ok().into()
    }

    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Record(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// Makes a sorted list without repeats.
    pub fn set(items: impl IntoIterator<Item = Self>) -> Self {
        let mut items: Vec<_> = items.into_iter().collect();
        items.sort();
        items.dedup();
        Self::List(items.into())
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Flag(true)
    }

    pub fn number(&self) -> Option<i64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn cell(&self) -> Option<Cell> {
        match self {
            Self::Cell(cell) => Some(*cell),
            Self::Entity(entity) => Some(entity.cell),
            Self::List(items) => items.first()?.cell(),
            _ => None,
        }
    }

    /// Returns a list's items. Nothing has no items, and any other value is its own only item.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            Self::None => &[],
            other => std::slice::from_ref(other),
        }
    }

    /// Returns a field of an entity, cell or record, if it has one of that name.
    pub fn own_field(&self, name: &str) -> Option<Self> {
        match (self, name) {
            (Self::Entity(entity), _) => entity.field(name),
            (Self::Cell(cell), "col") => Some(Self::Number(cell.col)),
            (Self::Cell(cell), "row") => Some(Self::Number(cell.row)),
            (Self::Record(fields), _) => {
                fields.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone())
            }
            _ => None,
        }
    }

    /// Returns a field. A list has its own few, and otherwise those of its first item.
    pub fn field(&self, name: &str) -> Self {
        let items = self.items();
        self.own_field(name).unwrap_or_else(|| match name {
            "count" => Self::count(items.len()),
            "cells" => Self::set(items.iter().filter_map(Self::cell).map(Self::Cell)),
            "first" => items.first().cloned().unwrap_or_default(),
            "last" => items.last().cloned().unwrap_or_default(),
            _ => items.first().and_then(|first| first.own_field(name)).unwrap_or_default(),
        })
    }

    /// Returns true if two values are the same, but for numbers that differ by up to `tolerance`.
    pub fn is_near(&self, other: &Self, tolerance: u64) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.abs_diff(*b) <= tolerance,
            (Self::Cell(a), Self::Cell(b)) => {
                a.col.abs_diff(b.col).max(a.row.abs_diff(b.row)) <= tolerance
            }
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.is_near(b, tolerance))
            }
            _ => self == other,
        }
    }
}

impl From<Option<i64>> for Value {
    fn from(number: Option<i64>) -> Self {
        number.map_or(Self::None, Self::Number)
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::None,
            Json::Bool(flag) => Self::Flag(*flag),
            Json::Number(number) => number.as_i64().into(),
            Json::String(text) => Self::text(text),
            Json::Array(items) => items.iter().map(Self::from).collect(),
            Json::Object(fields) => {
                Self::record(fields.iter().map(|(name, value)| (name.as_str(), value.into())))
            }
        }
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

/// Shows a value in a message.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("nothing"),
            Self::List(items) if items.is_empty() => f.write_str("none"),
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) if text.trim().is_empty() => write!(f, "{text:?}"),
            Self::Text(text) => write!(f, "{:.MAX_CHARS_SHOWN$}", printable(text)),
            Self::Cell(Cell { col, row }) => write!(f, "({col}, {row})"),
            Self::Entity(it) => write!(f, "{} at {}", printable(&it.kind), Self::Cell(it.cell)),
            Self::List(items) => write_list(f, items.iter().map(Self::to_string)),
            Self::Record(fields) => {
                write_list(f, fields.iter().map(|(name, it)| format!("{} {it}", printable(name))))
            }
        }
    }
}

fn write_list(
    f: &mut fmt::Formatter<'_>,
    items: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    let more = items.len().saturating_sub(MAX_ITEMS_SHOWN);
    f.write_str(&items.take(MAX_ITEMS_SHOWN).collect::<Vec<_>>().join(", "))?;
    if more > 0 { write!(f, " and {more} more") } else { Ok(()) }
}

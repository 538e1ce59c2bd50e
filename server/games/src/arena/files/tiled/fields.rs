//! Reads the fields of Tiled's files. In XML, numbers and flags are strings too.

use super::{
    names::{self, Purpose},
    outline::Point,
};
use crate::pack::json::Node;

/// No coordinate is further out than this, so arithmetic on them cannot overflow.
const FAR: i64 = 1 << 24;
/// The most characters of a name that are read.
const MAX_NAME: usize = 64;

pub fn text<'n>(node: &'n Node, field: &str) -> &'n str {
    node.get(field).and_then(Node::text).unwrap_or_default()
}

pub fn name(node: &Node, field: &str) -> String {
    text(node, field).chars().take(MAX_NAME).collect()
}

pub fn list<'n>(node: &'n Node, field: &str) -> &'n [Node] {
    node.get(field).and_then(Node::items).unwrap_or_default()
}

/// Rounds a number. Anything else in its place counts as far off the map.
pub fn number(node: &Node, field: &str) -> Option<i64> {
    Some(node.get(field)?.scaled(1).map_or(FAR, |number| number.clamp(-FAR, FAR)))
}

pub fn point(node: &Node, x: &str, y: &str) -> Point {
    (number(node, x).unwrap_or(0), number(node, y).unwrap_or(0))
}

/// Returns a width and a height. One that is missing or negative is 0.
pub fn size(node: &Node) -> (usize, usize) {
    let side = |field| node.get(field).and_then(Node::integer).and_then(|it| it.try_into().ok());
    (side("width").unwrap_or(0), side("height").unwrap_or(0))
}

pub fn flag(node: &Node, field: &str) -> Option<bool> {
    let node = node.get(field)?;
    let spelt = || node.text()?.to_lowercase().parse().ok();
    node.boolean().or_else(spelt).or_else(|| Some(node.integer()? != 0))
}

/// Tells whether a layer or a tile collides, if it has a property that says so.
pub fn collides(node: &Node) -> Option<bool> {
    list(node, "properties").iter().find_map(|property| {
        let name = name(property, "name");
        let value = flag(property, "value").filter(|_| Purpose::of(&name) == Purpose::Collision)?;
        Some(value != names::is_negative(&name))
    })
}

/// Returns an object's or a tile's class, which most versions of Tiled call its type.
pub fn class(node: &Node) -> String {
    name(node, if text(node, "class").is_empty() { "type" } else { "class" })
}

//! Works out what an object is and where Tiled draws it, from its own fields, its template and its
//! tile.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    fields::{class, collides, flag, list, name, number, point, text},
    names,
    outline::{Outline, Point, divide},
    tile_data::{Gid, gid},
};
use crate::pack::json::Node;

/// A longer outline is thinned to this many points, which is plenty at the size of a cell.
const MAX_POINTS: usize = 128;

/// All of a tileset that matters to an arena, which is not its pictures.
pub struct Tileset {
    tile_size: Point,
    /// The point of a tile object that its position names, in halves of its size from the top left.
    anchor: Point,
    offset: Point,
    /// The class of each tile that has one, and what it stands for.
    classes: BTreeMap<Gid, (String, Option<u8>)>,
    /// Whether each tile collides, where a property says so.
    collides: BTreeMap<Gid, bool>,
    /// The size of each tile that has a picture of its own.
    sizes: BTreeMap<Gid, Point>,
    /// Whether Tiled shrinks the tiles in a layer to the map's grid.
    fits_grid: bool,
}

impl Tileset {
    pub fn read(node: &Node) -> Self {
        let alignment = text(node, "objectalignment").to_lowercase();
        let along = |first: &str, last: &str| {
            if alignment.contains(first) { 0 } else { 1 + i64::from(alignment.contains(last)) }
        };
        let tiles = || {
            list(node, "tiles")
                .iter()
                .filter_map(|tile| Some((gid(tile.get("id")?.integer()?), tile)))
        };
        let size = |tile: &Node| {
            let side = |own, whole| number(tile, own).or_else(|| number(tile, whole));
            side("width", "imagewidth").zip(side("height", "imageheight"))
        };
        let classes = tiles().filter_map(|(id, tile)| {
            let class = Some(class(tile)).filter(|class| !class.is_empty())?;
            let symbol = names::symbol(&class);
            Some((id, (class, symbol)))
        });
        Self {
            collides: tiles().filter_map(|(id, tile)| Some((id, collides(tile)?))).collect(),
            sizes: tiles().filter_map(|(id, tile)| Some((id, size(tile)?))).collect(),
            fits_grid: text(node, "tilerendersize") == "grid",
            tile_size: point(node, "tilewidth", "tileheight"),
            anchor: match alignment.as_str() {
                "" | "unspecified" => (0, 2),
                _ => (along("left", "right"), along("top", "bottom")),
            },
            offset: node.get("tileoffset").map_or((0, 0), |offset| point(offset, "x", "y")),
            classes: classes.collect(),
        }
    }
}

/// A map's or a template's tilesets, each by the number of its first tile.
pub type Tilesets = BTreeMap<Gid, Rc<Tileset>>;

/// One tile of a tileset.
#[derive(Clone)]
pub struct Tile(Rc<Tileset>, Gid);

impl Tile {
    pub fn find(tilesets: &Tilesets, gid: Gid) -> Option<Self> {
        let (first, tileset) = tilesets.range(..=gid).next_back()?;
        Some(Self(tileset.clone(), gid - first))
    }

    /// Returns what the tile's class stands for.
    pub fn symbol(&self) -> Option<u8> {
        self.0.classes.get(&self.1)?.1
    }

    pub fn collides(&self) -> Option<bool> {
        self.0.collides.get(&self.1).copied()
    }

    /// Returns the size at which a tile layer draws the tile, if that covers several cells.
    pub fn size_beyond(&self, cell: Point) -> Option<Point> {
        let (w, h) = self.0.sizes.get(&self.1).copied().unwrap_or(self.0.tile_size);
        let is_larger = divide(w, cell.0) > 1 || divide(h, cell.1) > 1;
        (is_larger && !self.0.fits_grid).then_some((w, h))
    }

    fn class(&self) -> &str {
        self.0.classes.get(&self.1).map_or("", |(class, _)| class)
    }
}

#[derive(Clone, Default)]
enum Shape {
    #[default]
    Rectangle,
    Ellipse,
    Points(Rc<Outline>),
}

/// An object of a map or a template.
#[derive(Clone, Default)]
pub struct Object {
    pub id: i64,
    pub line: u32,
    pub name: String,
    pub hidden: bool,
    class: String,
    position: Point,
    size: Point,
    degrees: i64,
    tile: Option<Tile>,
    shape: Shape,
}

impl Object {
    /// Reads an object. What it does not state comes from `template`.
    pub fn read(node: &Node, template: &Self, tilesets: &Tilesets) -> Self {
        let or_template =
            |own: String, other: &str| if own.is_empty() { other.to_owned() } else { own };
        let points = |field, closed| {
            let points = node.get(field)?.items()?;
            let kept = points.iter().step_by(points.len().div_ceil(MAX_POINTS).max(1));
            let points = kept.map(|it| point(it, "x", "y")).collect();
            Some(Shape::Points(Rc::new(Outline { points, closed })))
        };
        let ellipse = node.get("ellipse").filter(|it| it.boolean() != Some(false));
        let tile = node.get("gid").and_then(|it| Tile::find(tilesets, gid(it.integer()?)));
        Self {
            id: number(node, "id").unwrap_or(0),
            line: node.line,
            name: or_template(name(node, "name"), &template.name),
            hidden: flag(node, "visible").map_or(template.hidden, |visible| !visible),
            class: or_template(class(node), &template.class),
            position: point(node, "x", "y"),
            size: (
                number(node, "width").unwrap_or(template.size.0),
                number(node, "height").unwrap_or(template.size.1),
            ),
            degrees: number(node, "rotation").unwrap_or(template.degrees),
            tile: tile.or_else(|| template.tile.clone()),
            shape: (points("polygon", true).or_else(|| points("polyline", false)))
                .or(ellipse.map(|_| Shape::Ellipse))
                .unwrap_or_else(|| template.shape.clone()),
        }
    }

    /// Returns the object's class, or else its tile's. It is empty if neither has one.
    pub fn class(&self) -> &str {
        let inherited = self.tile.as_ref().filter(|_| self.class.is_empty());
        inherited.map_or(&self.class, Tile::class)
    }

    /// Returns the object's edge, within its layer.
    pub fn outline(&self) -> Outline {
        let upright = match (&self.tile, &self.shape) {
            (Some(Tile(tileset, _)), _) => {
                let (w, h) = if self.size == (0, 0) { tileset.tile_size } else { self.size };
                let corner = (-w * tileset.anchor.0 / 2, -h * tileset.anchor.1 / 2);
                Outline::rectangle((w, h)).moved(corner).moved(tileset.offset)
            }
            (None, Shape::Rectangle) => Outline::rectangle(self.size),
            (None, Shape::Ellipse) => Outline::ellipse(self.size),
            (None, Shape::Points(outline)) => Outline::clone(outline),
        };
        upright.turned(self.degrees).moved(self.position)
    }
}

//! Reads a Tiled map, with the tilesets and templates that it names, into a flat list of layers.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    fields::{collides, flag, list, name, point, size, text},
    names::{self, PLATFORM, Purpose},
    objects::{Object, Tile, Tileset, Tilesets},
    outline::Point,
    tile_data::{self, Gid, gid},
    xml,
};
use crate::{
    arena::map::{self, Cell},
    pack::{
        Finding, MAX_FILE_BYTES, PackFiles, Report,
        json::{self, Node},
    },
};

/// The most bytes in a map together with the tilesets and templates that it names.
const MAX_READ_BYTES: usize = 4 * MAX_FILE_BYTES;
const MAX_TILESETS: usize = 256;
/// The most tile layers that are unpacked, since a few bytes can fill a whole one.
const MAX_TILE_LAYERS: usize = 32;

pub struct Document {
    /// The size in cells. Tiles may lie outside it.
    pub size: Cell,
    pub tile_size: Point,
    /// The layers that are not groups, from back to front.
    pub layers: Vec<Layer>,
}

/// A layer, with what it takes from the groups around it.
#[derive(Clone)]
pub struct Layer {
    pub name: String,
    pub line: u32,
    pub offset: Point,
    pub hidden: bool,
    pub purpose: Purpose,
    pub content: Content,
    /// How many of its tiles are left out because they do not collide.
    pub passable: usize,
    /// The size of its first tile that Tiled draws over several cells.
    pub large_tile: Option<Point>,
}

#[derive(Clone)]
pub enum Content {
    /// The plain tiles, and what each of the others stands for.
    Tiles {
        plain: Vec<(Cell, Gid)>,
        symbols: Vec<(Cell, u8)>,
    },
    /// Each object, and what it stands for.
    Objects(Vec<(Object, Option<u8>)>),
    Picture,
}

pub fn read(source: &PackFiles, file: &str, report: &mut Report) -> Result<Document, Finding> {
    let mut files = Files { source, map: file, bytes_read: 0, tilesets: BTreeMap::new() };
    let root = files.parse(file)?;
    if source.text(file)?.trim_start().starts_with('{') {
        root.warn_of_duplicates(file, report);
    }
    let fault = |code, message: String| Finding::new(code, file, Some(root.line), message);
    let orientation = name(&root, "orientation").to_lowercase();
    if orientation.is_empty() {
        let cause = match name(&root, "type").to_lowercase().as_str() {
            kind @ ("tileset" | "template") => format!("it is a {kind}, which a map may name"),
            _ => "it has no orientation".into(),
        };
        return Err(fault("syntax", format!("this is not a Tiled map: {cause}")));
    }
    if orientation != "orthogonal" {
        let message = format!(
            "this map is {orientation}, but an arena is orthogonal, so its tiles are laid out as \
             squares"
        );
        report.add_warning(fault("orientation", message));
    }
    let (cols, rows) = size(&root);
    map::blank(file, cols, rows).map_err(|it| fault(it.code, it.message))?;
    let (width, height) = point(&root, "tilewidth", "tileheight");
    let cell = (width.max(1), height.max(1));
    // On an isometric map, Tiled measures both of an object's coordinates in tile heights.
    let width = if orientation == "isometric" { height } else { width };
    let mut reader = LayerReader {
        tilesets: files.tilesets(file, list(&root, "tilesets"))?,
        files,
        report,
        cell,
        infinite: flag(&root, "infinite") == Some(true),
        templates: BTreeMap::new(),
        tile_layers: 0,
        layers: Vec::new(),
    };
    let top = Layer {
        name: String::new(),
        line: root.line,
        offset: (0, 0),
        hidden: false,
        purpose: Purpose::Unknown,
        content: Content::Picture,
        passable: 0,
        large_tile: None,
    };
    reader.add_layers(&root, &top)?;
    let tile_size = (width.max(1), height.max(1));
    Ok(Document { size: (cols as i32, rows as i32), tile_size, layers: reader.layers })
}

/// Reads the map and the files that it names, in either of Tiled's formats.
struct Files<'a> {
    source: &'a PackFiles,
    map: &'a str,
    bytes_read: usize,
    /// The tilesets that have been read, by file.
    tilesets: BTreeMap<&'a str, Rc<Tileset>>,
}

impl<'a> Files<'a> {
    fn find(&self, from: &str, node: &Node, wanted: &str) -> Result<&'a str, Finding> {
        let found = self.source.find(from, wanted).or_else(|| self.source.find(self.map, wanted));
        found.ok_or_else(|| Finding::missing_file(from, Some(node.line), wanted))
    }

    fn parse(&mut self, file: &str) -> Result<Node, Finding> {
        let text = self.source.text(file)?;
        self.bytes_read += text.len();
        if self.bytes_read > MAX_READ_BYTES {
            let message = "with its tilesets and templates, the map is over the limit of 4 MiB";
            return Err(Finding::new("too-large", self.map, None, message));
        }
        if text.trim_start().starts_with('{') {
            json::parse(file, &text)
        } else {
            xml::parse(file, &text)
        }
    }

    fn tilesets(&mut self, from: &str, nodes: &[Node]) -> Result<Tilesets, Finding> {
        if let Some(extra) = nodes.get(MAX_TILESETS) {
            let message = format!("the limit is {MAX_TILESETS} tilesets");
            return Err(Finding::new("too-large", from, Some(extra.line), message));
        }
        let first_gid = |node: &Node| node.get("firstgid").and_then(Node::integer).map_or(1, gid);
        nodes.iter().map(|node| Ok((first_gid(node), self.tileset(from, node)?))).collect()
    }

    fn tileset(&mut self, from: &str, node: &Node) -> Result<Rc<Tileset>, Finding> {
        let wanted = text(node, "source");
        if wanted.is_empty() {
            return Ok(Rc::new(Tileset::read(node)));
        }
        let file = self.find(from, node, wanted)?;
        if let Some(known) = self.tilesets.get(file) {
            return Ok(known.clone());
        }
        let tileset = Rc::new(Tileset::read(&self.parse(file)?));
        self.tilesets.insert(file, tileset.clone());
        Ok(tileset)
    }

    fn template(&mut self, file: &str) -> Result<Object, Finding> {
        let root = self.parse(file)?;
        let tilesets =
            self.tilesets(file, root.get("tileset").map_or(&[], std::slice::from_ref))?;
        let no_object = || Finding::new("syntax", file, None, "this template has no object");
        Ok(Object::read(root.get("object").ok_or_else(no_object)?, &Object::default(), &tilesets))
    }
}

struct LayerReader<'a> {
    files: Files<'a>,
    report: &'a mut Report,
    /// The size of the map's cells.
    cell: Point,
    infinite: bool,
    tilesets: Tilesets,
    /// The templates that have been read, by file.
    templates: BTreeMap<&'a str, Object>,
    tile_layers: usize,
    layers: Vec<Layer>,
}

impl LayerReader<'_> {
    fn add_layers(&mut self, parent: &Node, group: &Layer) -> Result<(), Finding> {
        for node in list(parent, "layers") {
            let offset = point(node, "offsetx", "offsety");
            let mut layer = Layer {
                name: name(node, "name"),
                line: node.line,
                offset: (group.offset.0 + offset.0, group.offset.1 + offset.1),
                hidden: group.hidden || flag(node, "visible") == Some(false),
                purpose: purpose(node, group.purpose),
                content: Content::Picture,
                passable: 0,
                large_tile: None,
            };
            // A layer named Platforms is far more often plain ground than things that move.
            let symbol = names::symbol(&name(node, "class")).or_else(|| names::symbol(&layer.name));
            let symbol = symbol.filter(|&symbol| symbol != PLATFORM);
            layer.content = match text(node, "type").to_lowercase().as_str() {
                "group" => {
                    self.add_layers(node, &layer)?;
                    continue;
                }
                "objectgroup" => self.objects(node, symbol)?,
                "tilelayer" => match self.tiles(node, symbol, &mut layer) {
                    Ok(tiles) => tiles,
                    Err(fault) if self.tile_layers == 1 => return Err(fault),
                    Err(fault) => {
                        let message =
                            format!("the layer {:?} is ignored: {}", layer.name, fault.message);
                        self.report.add_warning(Finding { code: "ignored", message, ..fault });
                        continue;
                    }
                },
                _ => Content::Picture,
            };
            self.layers.push(layer);
        }
        Ok(())
    }

    fn tiles(
        &mut self,
        node: &Node,
        of_layer: Option<u8>,
        layer: &mut Layer,
    ) -> Result<Content, Finding> {
        self.tile_layers += 1;
        if self.tile_layers > MAX_TILE_LAYERS {
            let message = format!("the limit is {MAX_TILE_LAYERS} tile layers");
            return Err(Finding::new("too-large", self.files.map, Some(layer.line), message));
        }
        let (mut marks, mut symbols) = (Vec::new(), Vec::new());
        for (cell, gid) in tile_data::read(self.files.map, node, self.infinite)? {
            let tile = Tile::find(&self.tilesets, gid);
            let (own, collides) =
                tile.as_ref().map_or((None, None), |it| (it.symbol(), it.collides()));
            match own.filter(|&symbol| symbol != PLATFORM).or(of_layer) {
                Some(symbol) => symbols.push((cell, symbol)),
                None if collides == Some(false) => {
                    layer.passable += 1;
                    continue;
                }
                None => marks.push((cell, gid, collides.is_some())),
            }
            layer.large_tile = layer.large_tile.or_else(|| tile?.size_beyond(self.cell));
        }
        // An author who marks only the tiles that collide means that the others do not.
        let needs_mark = layer.passable == 0
            && layer.purpose != Purpose::Collision
            && marks.iter().any(|&(.., is_marked)| is_marked);
        let solid = marks.iter().filter(|&&(.., is_marked)| is_marked || !needs_mark);
        let plain: Vec<_> = solid.map(|&(cell, gid, _)| (cell, gid)).collect();
        layer.passable += marks.len() - plain.len();
        Ok(Content::Tiles { plain, symbols })
    }

    fn objects(&mut self, layer: &Node, of_layer: Option<u8>) -> Result<Content, Finding> {
        let (mut objects, blank) = (Vec::new(), Object::default());
        for node in list(layer, "objects") {
            let template = match text(node, "template") {
                "" => &blank,
                wanted => {
                    let file = self.files.find(self.files.map, node, wanted)?;
                    if !self.templates.contains_key(file) {
                        self.templates.insert(file, self.files.template(file)?);
                    }
                    &self.templates[file]
                }
            };
            let object = Object::read(node, template, &self.tilesets);
            let symbol = match object.class() {
                "" => names::symbol(&object.name).or(of_layer),
                class => names::symbol(class),
            };
            objects.push((object, symbol));
        }
        Ok(Content::Objects(objects))
    }
}

/// Tells what a layer is for from its properties, its class, its name and the way it is drawn.
fn purpose(layer: &Node, of_group: Purpose) -> Purpose {
    let is_changed = |field| layer.get(field).is_some_and(|it| it.scaled(100) != Some(100));
    let named = ["class", "name"].map(|field| Purpose::of(&name(layer, field)));
    let named = named.into_iter().find(|purpose| *purpose != Purpose::Unknown);
    match (collides(layer), named) {
        (Some(true), _) | (None, Some(Purpose::Collision)) => Purpose::Collision,
        (Some(false), _) => Purpose::Scenery,
        _ if of_group == Purpose::Scenery => Purpose::Scenery,
        _ if is_changed("parallaxx") || is_changed("parallaxy") => Purpose::Scenery,
        (None, Some(named)) => named,
        (None, None) if is_changed("opacity") => Purpose::Scenery,
        (None, None) => of_group,
    }
}

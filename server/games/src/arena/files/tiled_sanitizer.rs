//! Makes a Tiled file safe for the `tiled` crate, which trusts the sizes, depths and compressed
//! data that it is given. The file is rewritten with only the parts that an arena uses, each within
//! a limit, and with its tiles unpacked.

use std::io::Read;

use base64::Engine;
use xml::{
    ParserConfig, attribute::OwnedAttribute, common::Position, escape::escape_str_attribute,
    reader::XmlEvent,
};

use crate::{
    arena::map::{self, MAX_CELLS},
    pack::{Finding, MAX_NESTING},
};

/// The attributes that are kept, on any element.
const KEPT_ATTRIBUTES: [&str; 19] = [
    "version",
    "orientation",
    "width",
    "height",
    "tilewidth",
    "tileheight",
    "infinite",
    "firstgid",
    "source",
    "id",
    "gid",
    "name",
    "type",
    "class",
    "x",
    "y",
    "offsetx",
    "offsety",
    "template",
];
/// A tileset's picture is never used, so every tileset is given the same harmless sizes.
const TILESET_SIZES: &str = r#" tilewidth="1" tileheight="1" tilecount="0" columns="1""#;
/// The most characters in an attribute's value, which is enough for a path.
const MAX_VALUE: usize = 256;
const MAX_TILESETS: usize = 256;
/// The chunks of an infinite map overhang its edges, so they may hold more cells than it does.
const MAX_CHUNK_CELLS: usize = 2 * MAX_CELLS;
/// How far from the origin a chunk may be, in cells.
const MAX_CHUNK_OFFSET: u32 = 1 << 20;

/// Returns the safe form of a map, tileset or template.
pub fn sanitize(file: &str, text: &str) -> Result<String, Finding> {
    // The text is already decoded, so its declaration may name the wrong encoding.
    let config = ParserConfig::new().cdata_to_characters(true);
    let config = config.override_encoding(Some(xml::Encoding::Utf8));
    let config = config.ignore_invalid_encoding_declarations(true);
    let mut reader = config.create_reader(text.as_bytes());
    let mut sanitizer = Sanitizer { file, cells_left: MAX_CHUNK_CELLS, ..Sanitizer::default() };
    if let Some(offset) = text.find("<!ENTITY") {
        sanitizer.line = text[..offset].matches('\n').count() as u32 + 1;
        return Err(sanitizer.fault("a map may not define XML entities"));
    }
    loop {
        let event = reader.next();
        sanitizer.line = reader.position().row as u32 + 1;
        match event {
            Ok(XmlEvent::StartElement { name, attributes, .. }) => {
                sanitizer.open(name.local_name, &attributes)?;
            }
            Ok(XmlEvent::Characters(text)) if sanitizer.skipping == 0 => {
                sanitizer.text.push_str(&text)
            }
            Ok(XmlEvent::EndElement { .. }) => sanitizer.close()?,
            Ok(XmlEvent::EndDocument) => return Ok(sanitizer.output),
            Ok(_) => {}
            Err(error) => {
                sanitizer.line = error.position().row as u32 + 1;
                return Err(
                    sanitizer.fault(&format!("this is not valid XML: {:.200}", error.msg()))
                );
            }
        }
    }
}

#[derive(Default)]
struct Sanitizer<'a> {
    file: &'a str,
    line: u32,
    output: String,
    /// The open elements that are kept.
    path: Vec<String>,
    /// How many open elements are being left out.
    skipping: usize,
    tilesets: usize,
    has_layer: bool,
    infinite: bool,
    /// How the open layer's tiles are written.
    encoding: String,
    compression: String,
    /// The text of the open layer or chunk.
    text: String,
    /// The number of tiles that the open layer or chunk should hold.
    cells: usize,
    cells_left: usize,
}

impl Sanitizer<'_> {
    fn fault(&self, message: &str) -> Finding {
        Finding::new("syntax", self.file, Some(self.line), message)
    }

    fn too_large(&self, message: String) -> Finding {
        Finding::new("too-large", self.file, Some(self.line), message)
    }

    fn open(&mut self, name: String, attributes: &[OwnedAttribute]) -> Result<(), Finding> {
        if self.path.len() + self.skipping >= MAX_NESTING {
            return Err(self.fault(&format!("nesting is past the limit of {MAX_NESTING}")));
        }
        let value = |key: &str| {
            let found = attributes.iter().find(|attribute| attribute.name.local_name == key);
            found.map(|attribute| attribute.value.trim())
        };
        let parent = self.path.last().map_or("", String::as_str);
        if (self.skipping, name.as_str()) == (0, "tile") && matches!(parent, "data" | "chunk") {
            self.text.extend([value("gid").unwrap_or("0"), ","]);
        }
        let kept = match (parent, name.as_str()) {
            ("map" | "group", "layer") => !self.has_layer,
            ("data", "chunk") => self.infinite,
            ("", "map" | "tileset" | "template")
            | ("map" | "template", "tileset")
            | ("map" | "group", "group" | "objectgroup")
            | ("objectgroup" | "template", "object")
            | ("tileset", "tile")
            | ("layer", "data") => true,
            _ => false,
        };
        if self.skipping > 0 || !kept {
            self.skipping += 1;
            return Ok(());
        }
        let has_sizes = name == "tileset" && (parent.is_empty() || value("source").is_none());
        // A template that named another could name itself.
        let in_template = parent == "template";
        self.check_sizes(&name, &value)?;
        self.output.extend(["<", &name, if has_sizes { TILESET_SIZES } else { "" }]);
        for key in KEPT_ATTRIBUTES {
            let dropped = (name == "tileset" && key.starts_with("tile"))
                || (in_template && key == "template");
            if let Some(value) = value(key).filter(|_| !dropped) {
                let value = format!("{value:.MAX_VALUE$}");
                self.output.extend([" ", key, "=\"", &escape_str_attribute(&value), "\""]);
            }
        }
        self.output.push_str(if name == "data" { r#" encoding="csv">"# } else { ">" });
        self.text.clear();
        self.path.push(name);
        Ok(())
    }

    /// Records what an element says about the tiles to come, and refuses sizes that are too large.
    fn check_sizes<'v>(
        &mut self,
        name: &str,
        value: &impl Fn(&str) -> Option<&'v str>,
    ) -> Result<(), Finding> {
        let size = |key| value(key).and_then(|size| size.parse().ok()).unwrap_or(0_usize);
        let (cols, rows) = (size("width"), size("height"));
        match name {
            "map" | "layer" => {
                map::blank(self.file, cols, rows)
                    .map_err(|fault| Finding { line: Some(self.line), ..fault })?;
                self.infinite |= name == "map" && value("infinite") == Some("1");
                self.has_layer |= name == "layer";
                self.cells = cols * rows;
            }
            "chunk" => {
                let offset = |key| value(key).and_then(|at| at.parse().ok()).unwrap_or(0_i32);
                let farthest = offset("x").unsigned_abs().max(offset("y").unsigned_abs());
                self.cells = cols.saturating_mul(rows);
                if farthest > MAX_CHUNK_OFFSET || cols.max(rows) > MAX_CELLS {
                    return Err(self.too_large("this chunk is far outside the map".into()));
                }
            }
            "data" => {
                self.encoding = value("encoding").unwrap_or_default().into();
                self.compression = value("compression").unwrap_or_default().into();
            }
            "tileset" if self.tilesets == MAX_TILESETS => {
                return Err(self.too_large(format!("the limit is {MAX_TILESETS} tilesets")));
            }
            "tileset" => self.tilesets += 1,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Finding> {
        if self.skipping > 0 {
            self.skipping -= 1;
            return Ok(());
        }
        let name = self.path.pop().unwrap_or_default();
        if name == if self.infinite { "chunk" } else { "data" } {
            let over = || self.too_large(format!("the limit is {MAX_CHUNK_CELLS} tiles in chunks"));
            // The `tiled` crate allocates 16 by 16 tiles for even the smallest chunk.
            self.cells_left = self.cells_left.checked_sub(self.cells.max(256)).ok_or_else(over)?;
            let tiles = self.tiles().map_err(|cause| self.fault(&cause))?;
            self.output.push_str(&tiles.iter().map(u32::to_string).collect::<Vec<_>>().join(","));
        }
        self.output.extend(["</", &name, ">"]);
        Ok(())
    }

    fn tiles(&self) -> Result<Vec<u32>, String> {
        let tiles: Vec<u32> = match self.encoding.as_str() {
            "base64" => {
                let bytes =
                    self.unpack().map_err(|cause| format!("cannot unpack the tiles: {cause}"))?;
                bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
            }
            "csv" | "" => {
                let cells = self.text.split(',').map(str::trim).filter(|cell| !cell.is_empty());
                let number = |cell: &str| {
                    cell.parse().map_err(|_| format!("{:?} is not a tile", format!("{cell:.20}")))
                };
                cells.map(number).collect::<Result<_, _>>()?
            }
            other => return Err(format!("the encoding is csv or base64, not {other:.20}")),
        };
        if tiles.len() != self.cells {
            let wrong = if tiles.len() > self.cells { "more" } else { "fewer" };
            return Err(format!("the layer's size is {} tiles, but it holds {wrong}", self.cells));
        }
        Ok(tiles)
    }

    /// Decodes and decompresses a layer. It stops one tile past the layer's size, however much more
    /// there is.
    fn unpack(&self) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let text: String = self.text.split_whitespace().collect();
        let packed = base64::engine::general_purpose::STANDARD.decode(text)?;
        let packed = packed.as_slice();
        let reader: Box<dyn Read> = match self.compression.as_str() {
            "" => Box::new(packed),
            "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
            "gzip" => Box::new(flate2::bufread::GzDecoder::new(packed)),
            "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed)?),
            other => Err(format!("the compression is zlib, gzip or zstd, not {other:.20}"))?,
        };
        let mut bytes = Vec::new();
        reader.take(((self.cells + 1) * size_of::<u32>()) as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

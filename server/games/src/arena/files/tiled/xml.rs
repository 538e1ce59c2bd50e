//! Reads Tiled's XML into the shape of Tiled's JSON, so that one reader serves both formats.

use std::collections::BTreeMap;

use xml::{ParserConfig, common::Position, reader::XmlEvent};

use crate::pack::{
    Finding, MAX_NESTING,
    json::{Json, Node},
};

/// Parses a map, tileset or template. Every attribute becomes a string.
pub fn parse(file: &str, text: &str) -> Result<Node, Finding> {
    let line_at = |offset: usize| text[..offset].matches('\n').count() as u32 + 1;
    let fault = |line, message: String| Finding::new("syntax", file, Some(line), message);
    if let Some(offset) = text.find("<!ENTITY") {
        return Err(fault(line_at(offset), "a map may not define XML entities".into()));
    }
    // The text is already decoded, so its declaration may name the wrong encoding.
    let config = ParserConfig::new().cdata_to_characters(true);
    let config = config.override_encoding(Some(xml::Encoding::Utf8));
    let config = config.ignore_invalid_encoding_declarations(true);
    let body = text.trim_start();
    let first_line = line_at(text.len() - body.len());
    let mut reader = config.create_reader(body.as_bytes());
    let mut open = Vec::<Element>::new();
    loop {
        let event = reader.next().map_err(|error| {
            let line = first_line + error.position().row as u32;
            fault(line, format!("this is not valid XML: {:.200}", error.msg()))
        })?;
        let line = first_line + reader.position().row as u32;
        match event {
            XmlEvent::StartElement { .. } if open.len() == MAX_NESTING => {
                return Err(fault(line, format!("nesting is past the limit of {MAX_NESTING}")));
            }
            XmlEvent::StartElement { name, attributes, .. } => {
                let name = name.local_name.to_lowercase();
                let mut element = Element { name, line, ..Element::default() };
                attributes.into_iter().for_each(|it| element.set(&it.name.local_name, it.value));
                open.push(element);
            }
            XmlEvent::Characters(text) => {
                if let Some(element) = open.last_mut() {
                    element.text.push_str(&text);
                }
            }
            XmlEvent::EndElement { .. } => match (open.pop(), open.last_mut()) {
                (Some(child), Some(parent)) => parent.add(child),
                (Some(mut root), None) => {
                    root.set("type", root.name.clone());
                    return Ok(root.into_node());
                }
                (None, _) => {}
            },
            XmlEvent::EndDocument => return Err(fault(line, "the file is empty".into())),
            _ => {}
        }
    }
}

#[derive(Default)]
struct Element {
    name: String,
    line: u32,
    fields: Vec<(String, Node)>,
    lists: BTreeMap<&'static str, Vec<Node>>,
    text: String,
}

impl Element {
    fn set(&mut self, name: &str, text: String) {
        self.fields.push((name.into(), Node { line: self.line, value: Json::String(text) }));
    }

    fn push(&mut self, list: &'static str, child: Self) {
        self.lists.entry(list).or_default().push(child.into_node());
    }

    /// Puts a child where Tiled's JSON has it. One that no arena uses is dropped.
    fn add(&mut self, mut child: Self) {
        let name = std::mem::take(&mut child.name);
        match (self.name.as_str(), name.as_str()) {
            ("data" | "chunk", "tile") => {
                let tile = child.into_node();
                self.text.extend([tile.get("gid").and_then(Node::text).unwrap_or("0"), ","]);
            }
            (_, "data" | "chunk") => {
                let text = std::mem::take(&mut child.text);
                child.set("data", text);
                if name == "chunk" { self.push("chunks", child) } else { self.merge(child) }
            }
            (_, "properties") => self.merge(child),
            (_, "layer" | "objectgroup" | "imagelayer" | "group") => {
                child.set("type", if name == "layer" { "tilelayer".into() } else { name });
                self.push("layers", child);
            }
            ("template", "object" | "tileset") | (_, "ellipse" | "tileoffset") => {
                self.fields.push((name, child.into_node()));
            }
            ("tile", "image") => {
                let image = child.into_node();
                for side in ["width", "height"] {
                    self.fields
                        .extend(image.get(side).map(|it| (format!("image{side}"), it.clone())));
                }
            }
            (_, "object") => self.push("objects", child),
            (_, "tileset") => self.push("tilesets", child),
            (_, "tile") => self.push("tiles", child),
            (_, "property") => self.push("properties", child),
            (_, "polygon" | "polyline") => {
                let (line, child) = (child.line, child.into_node());
                let text = child.get("points").and_then(Node::text).unwrap_or_default();
                let points = text.split_whitespace().filter_map(|pair| {
                    let (x, y) = pair.split_once(',')?;
                    let mut point = Self { line, ..Self::default() };
                    point.set("x", x.into());
                    point.set("y", y.into());
                    Some(point.into_node())
                });
                self.fields.push((name, Node { line, value: Json::Array(points.collect()) }));
            }
            _ => {}
        }
    }

    fn merge(&mut self, child: Self) {
        self.fields.extend(child.fields);
        self.lists.extend(child.lists);
    }

    fn into_node(self) -> Node {
        let Self { line, mut fields, lists, .. } = self;
        let list =
            |(name, items): (&str, _)| (name.into(), Node { line, value: Json::Array(items) });
        fields.extend(lists.into_iter().map(list));
        Node { line, value: Json::Object(fields) }
    }
}

//! Reads maps made in Tiled. Each tile becomes one cell, whatever its size.

use std::{io, path::Path};

use labcade_shared::{movement::arena::BLOCK, scene::Grid};
use tiled::{Layer, LayerType, Loader, Object, ObjectShape, ResourceReader, TileLayer};

use super::tiled_sanitizer::sanitize;
use crate::{
    arena::map::{self, AIR, Cell, Map, PlatformPlacement, SPAWN, SPOT, TRAP},
    pack::{Finding, MAX_FILE_BYTES, PackFiles, Report},
};

/// The most bytes in a map together with the tilesets and templates that it names.
const MAX_READ_BYTES: usize = 4 * MAX_FILE_BYTES;
/// The most objects with a class. Each costs time, since a trap may cover the whole map.
const MAX_OBJECTS: usize = 2_000;
/// How many spawn points are chosen for a map that has none.
const CHOSEN_SPAWNS: usize = 8;

pub fn read(source: &PackFiles, file: &str, report: &mut Report) -> Option<Map> {
    let tmx = report.ok_or_report(parse(source, file))?;
    let mut layers = Vec::new();
    flatten(tmx.layers().collect(), (0, 0), &mut layers);
    let tiles = layers.iter().find_map(|(layer, _)| layer.as_tile_layer());
    let (grid, origin) = report.ok_or_report(blocks(file, &tmx, tiles))?;
    let tile_size = (tmx.tile_width.max(1).into(), tmx.tile_height.max(1).into());
    let mut builder = MapBuilder { grid, origin, tile_size, placements: Vec::new() };

    let groups =
        layers.iter().filter_map(|(layer, offset)| Some((layer.as_object_layer()?, *offset)));
    let objects = groups.flat_map(|(group, offset)| group.objects().map(move |it| (it, offset)));
    let with_class =
        objects.filter_map(|(object, offset)| Some((tile_of(&object)?, object, offset)));
    for (count, (tile, object, offset)) in with_class.enumerate() {
        if count == MAX_OBJECTS {
            report.error("too-large", file, None, format!("the limit is {MAX_OBJECTS} objects"));
            return None;
        }
        if builder.place(tile, &object, offset).is_none() {
            let message =
                format!("object {} is off the map or buried, and is left out", object.id());
            report.warn("misplaced", file, None, message);
        }
    }
    if map::cells_of(&builder.grid, SPAWN).is_empty() {
        builder.choose_spawns();
        let message = "there are no objects of class spawn, so players start on free floor";
        report.warn("no-spawn", file, None, message);
    }
    Map::new(file, builder.grid, &builder.placements, report)
}

fn parse(source: &PackFiles, file: &str) -> Result<tiled::Map, Finding> {
    let mut loader =
        Loader::with_reader(PackReader { source, map: file, bytes_read: 0, fault: None });
    loader.load_tmx_map(MAP_PATH).map_err(|error| {
        let message = format!("this is not a Tiled map: {:.200}", error.to_string());
        loader.reader_mut().fault.take().unwrap_or(Finding::new("syntax", file, None, message))
    })
}

/// The path by which the `tiled` crate knows the map. It has no folder, so the paths that the crate
/// asks for are relative to the map.
const MAP_PATH: &str = "\0";

/// Gives the `tiled` crate sanitized files from the pack, and keeps the reason for any refusal.
struct PackReader<'a> {
    source: &'a PackFiles,
    map: &'a str,
    bytes_read: usize,
    fault: Option<Finding>,
}

impl PackReader<'_> {
    fn sanitized(&mut self, wanted: &str) -> Result<String, Finding> {
        let found =
            if wanted == MAP_PATH { Some(self.map) } else { self.source.find(self.map, wanted) };
        let file = found.ok_or_else(|| Finding::missing_file(self.map, None, wanted))?;
        let text = self.source.text(file)?;
        self.bytes_read += text.len();
        if self.bytes_read > MAX_READ_BYTES {
            let message = "with its tilesets and templates, the map is over the limit of 4 MiB";
            return Err(Finding::new("too-large", self.map, None, message));
        }
        sanitize(file, text.trim_start_matches(' '))
    }
}

impl ResourceReader for PackReader<'_> {
    type Resource = io::Cursor<String>;
    type Error = io::Error;

    fn read_from(&mut self, path: &Path) -> io::Result<Self::Resource> {
        self.sanitized(&path.to_string_lossy()).map(io::Cursor::new).map_err(|fault| {
            self.fault = Some(fault);
            io::ErrorKind::InvalidData.into()
        })
    }
}

/// A position or size in Tiled's pixels.
type Point = (i64, i64);

/// Rounds Tiled's coordinates. No other code in the games handles a float.
fn round_point(x: f32, y: f32) -> Point {
    ((x.round() as i32).into(), (y.round() as i32).into())
}

/// Takes layers out of their groups, each with its offset.
fn flatten<'m>(layers: Vec<Layer<'m>>, above: Point, into: &mut Vec<(Layer<'m>, Point)>) {
    for layer in layers {
        let own = round_point(layer.offset_x, layer.offset_y);
        let offset = (above.0 + own.0, above.1 + own.1);
        match layer.layer_type() {
            LayerType::Group(group) => flatten(group.layers().collect(), offset, into),
            _ => into.push((layer, offset)),
        }
    }
}

/// Returns the grid of blocks, and the Tiled cell at its top left. An infinite map may extend left
/// of or above Tiled's origin.
fn blocks(
    file: &str,
    tmx: &tiled::Map,
    layer: Option<TileLayer<'_>>,
) -> Result<(Grid, Cell), Finding> {
    let square = |(cols, rows): (u32, u32)| {
        (0..rows as i32).flat_map(move |row| (0..cols as i32).map(move |col| (col, row)))
    };
    let filled: Vec<Cell> = match layer {
        Some(TileLayer::Finite(layer)) => square((tmx.width, tmx.height))
            .filter(|&(col, row)| layer.get_tile_data(col, row).is_some())
            .collect(),
        Some(TileLayer::Infinite(layer)) => {
            let (w, h) = (tiled::ChunkData::WIDTH, tiled::ChunkData::HEIGHT);
            let cells = layer.chunk_data().flat_map(|((x, y), _)| {
                square((w, h)).map(move |(col, row)| (x * w as i32 + col, y * h as i32 + row))
            });
            cells.filter(|&(col, row)| layer.get_tile_data(col, row).is_some()).collect()
        }
        None => Vec::new(),
    };
    let origin = filled.iter().fold((0, 0), |min, cell| (cell.0.min(min.0), cell.1.min(min.1)));
    let size = (tmx.width as i32, tmx.height as i32);
    let end = filled.iter().fold(size, |max, cell| (max.0.max(cell.0 + 1), max.1.max(cell.1 + 1)));
    let mut grid = map::blank(file, (end.0 - origin.0) as usize, (end.1 - origin.1) as usize)?;
    for (col, row) in filled {
        grid.set(col - origin.0, row - origin.1, BLOCK);
    }
    Ok((grid, origin))
}

const PLATFORM: u8 = b'-';

/// Tells what an object stands for, by its class, its tile's class or its name.
fn tile_of(object: &Object<'_>) -> Option<u8> {
    let inherited = object.get_tile().and_then(|tile| tile.get_tile()?.user_type.clone());
    let names = [&object.user_type, &inherited.unwrap_or_default(), &object.name];
    match names.into_iter().find(|name| !name.is_empty())?.to_lowercase().as_str() {
        "spawn" => Some(SPAWN),
        "pickup" => Some(SPOT),
        "trap" => Some(TRAP),
        "platform" => Some(PLATFORM),
        _ => None,
    }
}

struct MapBuilder {
    grid: Grid,
    origin: Cell,
    tile_size: Point,
    placements: Vec<PlatformPlacement>,
}

impl MapBuilder {
    fn cell(&self, (x, y): Point) -> Cell {
        let along = |at: i64, size: i64, origin: i32| {
            (at.div_euclid(size) - i64::from(origin)).clamp(-1, i16::MAX.into()) as i32
        };
        (along(x, self.tile_size.0, self.origin.0), along(y, self.tile_size.1, self.origin.1))
    }

    fn place(&mut self, tile: u8, object: &Object<'_>, offset: Point) -> Option<()> {
        let (w, h) = match object.shape {
            ObjectShape::Rect { width, height } => round_point(width, height),
            _ => (0, 0),
        };
        let (x, y) = round_point(object.x, object.y);
        // An object that shows a tile is placed by its bottom edge.
        let (x, y) = (x + offset.0, y + offset.1 - if object.get_tile().is_some() { h } else { 0 });
        // The box is shrunk by half a cell at each edge, so that one drawn a little off the grid
        // still covers the right cells.
        let inset = (w.min(self.tile_size.0) / 2, h.min(self.tile_size.1) / 2);
        let first = self.cell((x + inset.0, y + inset.1));
        let last = self.cell((x + w - inset.0 - 1, y + h - inset.1 - 1));
        let last = (last.0.min(self.grid.cols() - 1).max(first.0), last.1.max(first.1));
        let is_air = |grid: &Grid, (col, row): Cell| grid.get(col, row) == Some(AIR);
        match tile {
            PLATFORM => {
                self.grid.get(first.0, first.1).filter(|&tile| tile != BLOCK)?;
                let vertical = h > w || object.name.to_lowercase().contains("vertical");
                self.placements.push(PlatformPlacement {
                    cell: first,
                    cells_wide: last.0 - first.0 + 1,
                    vertical,
                });
            }
            TRAP => {
                let rows = first.1..=last.1.min(self.grid.rows() - 1);
                let covered = rows.flat_map(|row| (first.0..=last.0).map(move |col| (col, row)));
                let free: Vec<_> = covered.filter(|&cell| is_air(&self.grid, cell)).collect();
                free.first()?;
                free.into_iter().for_each(|(col, row)| self.grid.set(col, row, TRAP));
            }
            _ => {
                // A point that is snapped to the floor lies in the block, so look upward.
                let (col, bottom) = self.cell((x + w / 2, y + h / 2));
                self.grid.get(col, bottom - i32::from(bottom == self.grid.rows()))?;
                let row = (0..=bottom).rev().find(|&row| is_air(&self.grid, (col, row)))?;
                self.grid.set(col, row, tile);
            }
        }
        Some(())
    }

    /// Spreads spawn points over the floor, avoiding cramped places where there is a choice.
    fn choose_spawns(&mut self) {
        let grid = &self.grid;
        let is_floor = |&(col, row): &Cell| {
            grid.get(col, row) == Some(AIR) && grid.get(col, row + 1) == Some(BLOCK)
        };
        let floor: Vec<_> = map::cells(grid).filter(is_floor).collect();
        let has_headroom = |&(col, row): &Cell| grid.get(col, row - 1) != Some(BLOCK);
        let roomy: Vec<_> = floor.iter().copied().filter(has_headroom).collect();
        let places = if roomy.len() >= 2 { roomy } else { floor };
        for (col, row) in places.iter().step_by(places.len().div_ceil(CHOSEN_SPAWNS).max(1)) {
            self.grid.set(*col, *row, SPAWN);
        }
    }
}

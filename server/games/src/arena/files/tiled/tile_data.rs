//! Unpacks the tiles of a layer, within limits.

use std::io::Read;

use base64::Engine;

use super::fields::{list, point, size, text};
use crate::{
    arena::map::{self, Cell, MAX_CELLS},
    pack::{Finding, json::Node},
};

/// The chunks of an infinite map overhang its edges, so they may hold more cells than it does.
const MAX_CHUNK_CELLS: usize = 2 * MAX_CELLS;
/// How far from the origin a chunk may be, in cells.
const MAX_CHUNK_OFFSET: i64 = 1 << 20;

/// A tile's number among all the map's tilesets.
pub type Gid = u32;

/// Clears the bits of a number that say how its tile is flipped.
pub fn gid(number: i64) -> Gid {
    number as Gid & 0x0fff_ffff
}

/// Lists the cells of a layer that hold a tile.
pub fn read(file: &str, layer: &Node, infinite: bool) -> Result<Vec<(Cell, Gid)>, Finding> {
    let parts = if infinite { list(layer, "chunks") } else { std::slice::from_ref(layer) };
    let format = ["encoding", "compression"].map(|field| text(layer, field).to_lowercase());
    let (mut filled, mut cells_left) = (Vec::new(), MAX_CHUNK_CELLS);
    for part in parts {
        let Some(data) = part.get("data") else { continue };
        let fault = |code, message: String| Finding::new(code, file, Some(data.line), message);
        let (cols, rows) = size(part);
        let (left, top) = if infinite { point(part, "x", "y") } else { (0, 0) };
        if !infinite {
            map::blank(file, cols, rows).map_err(|it| fault(it.code, it.message))?;
        } else if left.abs().max(top.abs()) > MAX_CHUNK_OFFSET {
            return Err(fault("too-large", "this chunk is far outside the map".into()));
        }
        let cells = cols.saturating_mul(rows);
        cells_left = cells_left.checked_sub(cells).ok_or_else(|| {
            fault("too-large", format!("the limit is {MAX_CHUNK_CELLS} tiles in chunks"))
        })?;
        let numbers = numbers(data, &format, cells).map_err(|cause| fault("syntax", cause))?;
        let cell = |at: usize| (left as i32 + (at % cols) as i32, top as i32 + (at / cols) as i32);
        let tiles = numbers.into_iter().map(gid).enumerate().filter(|(_, gid)| *gid != 0);
        filled.extend(tiles.map(|(at, gid)| (cell(at), gid)));
    }
    Ok(filled)
}

fn numbers(data: &Node, format: &[String; 2], cells: usize) -> Result<Vec<i64>, String> {
    let text = data.text().unwrap_or_default();
    let numbers: Vec<i64> = match (data.items(), format[0].as_str()) {
        (Some(items), _) => {
            let number =
                |item: &Node| item.integer().ok_or_else(|| format!("{item} is not a tile"));
            items.iter().map(number).collect::<Result<_, _>>()?
        }
        (None, "base64") => {
            let bytes = unpack(text, &format[1], cells)
                .map_err(|cause| format!("cannot unpack the tiles: {cause}"))?;
            bytes.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes).into()).collect()
        }
        (None, "csv" | "") => {
            let items = text.split([',', '\n']).map(str::trim).filter(|item| !item.is_empty());
            let number = |item: &str| {
                item.parse().map_err(|_| format!("{:?} is not a tile", format!("{item:.20}")))
            };
            items.map(number).collect::<Result<_, _>>()?
        }
        (None, other) => return Err(format!("the encoding is csv or base64, not {other:.20}")),
    };
    if numbers.len() != cells {
        let wrong = if numbers.len() > cells { "more" } else { "fewer" };
        return Err(format!("the layer's size is {cells} tiles, but it holds {wrong}"));
    }
    Ok(numbers)
}

/// Decodes and decompresses tiles. It stops one tile past `cells`, however much more there is.
fn unpack(
    text: &str,
    compression: &str,
    cells: usize,
) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let text: String = text.split_whitespace().collect();
    let packed = base64::engine::general_purpose::STANDARD.decode(text)?;
    let packed = packed.as_slice();
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(packed)),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed)?),
        other => Err(format!("the compression is zlib, gzip or zstd, not {other:.20}"))?,
    };
    let mut bytes = Vec::new();
    reader.take(((cells + 1) * size_of::<u32>()) as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

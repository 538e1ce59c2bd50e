//! Chooses the layer that a map's author means as its blocks.

use std::collections::BTreeMap;

use labcade_shared::movement::arena::BLOCK;

use super::{
    MAX_OBJECTS,
    builder::MapBuilder,
    document::{Content, Document, Layer},
    names::Purpose,
    outline::Outline,
    tile_data::Gid,
};
use crate::{
    arena::map::{self, Cell},
    pack::Finding,
};

/// The most object layers that are tried as the ground.
const MAX_OBJECT_LAYERS: usize = 4;

/// A layer, laid out as the map's blocks.
pub struct Ground<'a> {
    pub layer: &'a Layer,
    pub builder: MapBuilder,
    /// Whether the layer filled the map, and its commonest tile was taken as air.
    pub has_backdrop: bool,
}

/// How likely a layer is to be the ground. Each field matters more than all those below it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    has_floor: bool,
    is_collision: bool,
    is_shown: bool,
    purpose: Purpose,
    has_no_backdrop: bool,
    support: u32,
    floor: usize,
}

/// Returns the likeliest layer, or the frontmost of several that are as likely. An object layer is
/// the ground only if it is named so and no tile layer will do.
pub fn choose<'a>(
    file: &str,
    document: &'a Document,
    spawns: &[Outline],
) -> Result<Option<Ground<'a>>, Finding> {
    let (mut ranked, mut fault) = (Vec::new(), None);
    for layer in &document.layers {
        match Ground::of_tiles(file, document, layer) {
            Ok(ground) => ranked.extend(ground.map(|ground| (ground.rank(spawns), ground))),
            Err(too_large) if layer.purpose > Purpose::Unknown && ranked.is_empty() => {
                return Err(too_large);
            }
            Err(too_large) => fault = fault.or(Some(too_large)),
        }
    }
    if !ranked.iter().any(|(rank, _)| rank.has_floor && rank.purpose > Purpose::Scenery) {
        let named = document.layers.iter().filter(|layer| layer.purpose > Purpose::Unknown);
        let grounds = named.filter_map(|layer| Ground::of_objects(file, document, layer));
        ranked.extend(grounds.take(MAX_OBJECT_LAYERS).map(|it| (it.rank(spawns), it)));
    }
    match ranked.into_iter().max_by(|a, b| a.0.cmp(&b.0)) {
        Some((_, ground)) => Ok(Some(ground)),
        None => fault.map_or(Ok(None), Err),
    }
}

impl<'a> Ground<'a> {
    fn of_tiles(
        file: &str,
        document: &Document,
        layer: &'a Layer,
    ) -> Result<Option<Self>, Finding> {
        let Content::Tiles { plain, symbols } = &layer.content else { return Ok(None) };
        if plain.is_empty() {
            return Ok(None);
        }
        let is_full = plain.len() + symbols.len() == (document.size.0 * document.size.1) as usize;
        let backdrop = is_full.then(|| backdrop(plain)).flatten();
        let blocks = plain.iter().filter(|(_, gid)| Some(*gid) != backdrop);
        let blocks: Vec<_> = blocks.map(|(cell, _)| *cell).collect();
        let builder = MapBuilder::new(file, document, &blocks, layer.offset)?;
        Ok(Some(Self { layer, builder, has_backdrop: backdrop.is_some() }))
    }

    fn of_objects(file: &str, document: &Document, layer: &'a Layer) -> Option<Self> {
        let Content::Objects(objects) = &layer.content else { return None };
        let plain = objects.iter().filter(|(it, symbol)| symbol.is_none() && !it.hidden);
        plain.clone().next()?;
        let mut builder = MapBuilder::new(file, document, &[], (0, 0)).ok()?;
        for (object, _) in plain.take(MAX_OBJECTS) {
            builder.fill(&object.outline().moved(layer.offset), BLOCK);
        }
        Some(Self { layer, builder, has_backdrop: false })
    }

    fn rank(&self, spawns: &[Outline]) -> Rank {
        let floor = self.builder.floor().len();
        Rank {
            has_floor: floor > 0,
            is_collision: self.layer.purpose == Purpose::Collision,
            is_shown: !self.layer.hidden,
            purpose: self.layer.purpose,
            has_no_backdrop: !self.has_backdrop,
            support: spawns.iter().map(|spawn| self.builder.support(spawn)).sum(),
            floor,
        }
    }

    pub fn fills_the_map(&self) -> bool {
        let grid = &self.builder.grid;
        map::cells_of(grid, BLOCK).len() == map::cells(grid).count()
    }
}

/// Finds the tile that makes up most of a layer, but not all of it, as a painted sky does.
fn backdrop(tiles: &[(Cell, Gid)]) -> Option<Gid> {
    let mut counts = BTreeMap::<Gid, usize>::new();
    tiles.iter().for_each(|(_, gid)| *counts.entry(*gid).or_default() += 1);
    let is_most = |&(_, count): &(Gid, usize)| count * 2 > tiles.len() && count < tiles.len();
    counts.into_iter().find(is_most).map(|(gid, _)| gid)
}

//! Chooses the layers that a map's author means as its blocks.

use std::{
    collections::{BTreeMap, BTreeSet},
    ptr,
};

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

/// One or more layers, laid out as the map's blocks.
pub struct Ground<'a> {
    /// The likeliest layer.
    pub layer: &'a Layer,
    /// The layers that were added to it.
    joined: Vec<&'a Layer>,
    pub builder: MapBuilder,
    pub backdrop: Option<Backdrop>,
}

/// Which tile was taken as air, in a layer that fills the map.
#[derive(Clone, Copy)]
pub enum Backdrop {
    Commonest,
    AtSpawns,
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

/// Returns the likeliest layer, or the frontmost of several that are as likely, joined with the
/// others that are named for the same purpose. An object layer counts only if it is named for
/// collisions, or is named as ground and no tile layer will do.
pub fn choose<'a>(
    file: &str,
    document: &'a Document,
    spawns: &[Outline],
) -> Result<Option<Ground<'a>>, Finding> {
    let (mut ranked, mut fault) = (Vec::new(), None);
    for layer in &document.layers {
        match Ground::of_tiles(file, document, layer, spawns) {
            Ok(ground) => ranked.extend(ground.map(|ground| (ground.rank(spawns), ground))),
            Err(too_large) if layer.purpose > Purpose::Unknown && ranked.is_empty() => {
                return Err(too_large);
            }
            Err(too_large) => fault = fault.or(Some(too_large)),
        }
    }
    let usable =
        ranked.iter().filter(|(rank, _)| rank.has_floor && rank.purpose > Purpose::Scenery);
    let best = usable.clone().map(|(rank, _)| rank.purpose).max();
    let tiles_support = usable.clone().any(|(rank, _)| rank.support > 0);
    let named = document.layers.iter().filter(|layer| match best {
        None => layer.purpose > Purpose::Unknown,
        Some(_) => layer.purpose == Purpose::Collision,
    });
    let grounds = named.filter_map(|layer| Ground::of_objects(file, document, layer));
    let grounds = grounds.take(MAX_OBJECT_LAYERS).map(|it| (it.rank(spawns), it));
    let mut objects: Vec<_> = grounds.collect();
    // Collision shapes that hold up no spawn point are only a few extras, such as slopes.
    if tiles_support && objects.iter().all(|(rank, _)| rank.support == 0) {
        objects.clear();
    }
    ranked.extend(objects);
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    let Some((_, mut ground)) = ranked.pop() else { return fault.map_or(Ok(None), Err) };
    for (_, other) in ranked.iter().rev() {
        ground.join(other, file, document, spawns);
    }
    Ok(Some(ground))
}

impl<'a> Ground<'a> {
    fn of_tiles(
        file: &str,
        document: &Document,
        layer: &'a Layer,
        spawns: &[Outline],
    ) -> Result<Option<Self>, Finding> {
        let Content::Tiles { plain, symbols } = &layer.content else { return Ok(None) };
        if plain.is_empty() {
            return Ok(None);
        }
        let is_full = plain.len() + symbols.len() == (document.size.0 * document.size.1) as usize;
        let cells = spawns.iter().map(|spawn| {
            let ((x, y), (w, h)) = spawn.bounds();
            // A point that is snapped to the floor lies in the block.
            let (x, y) = (x + w / 2 - layer.offset.0, y + (h - 1).div_euclid(2) - layer.offset.1);
            (x.div_euclid(document.tile_size.0) as i32, y.div_euclid(document.tile_size.1) as i32)
        });
        let (air, backdrop) = is_full.then(|| backdrop(plain, &cells.collect())).flatten().unzip();
        let blocks = plain.iter().filter(|(_, gid)| Some(*gid) != air);
        let blocks: Vec<_> = blocks.map(|(cell, _)| *cell).collect();
        let builder = MapBuilder::new(file, document, &blocks, layer.offset)?;
        Ok(Some(Self { layer, joined: Vec::new(), builder, backdrop }))
    }

    fn of_objects(file: &str, document: &Document, layer: &'a Layer) -> Option<Self> {
        let Content::Objects(objects) = &layer.content else { return None };
        let plain = objects.iter().filter(|(it, symbol)| symbol.is_none() && !it.hidden);
        plain.clone().next()?;
        let mut builder = MapBuilder::new(file, document, &[], (0, 0)).ok()?;
        for (object, _) in plain.take(MAX_OBJECTS) {
            builder.fill(&object.outline().moved(layer.offset), BLOCK);
        }
        Some(Self { layer, joined: Vec::new(), builder, backdrop: None })
    }

    /// Adds the blocks of a layer with the same purpose, unless they leave the players no room.
    fn join(&mut self, other: &Self, file: &str, document: &Document, spawns: &[Outline]) {
        let (own, layer) = (self.layer, other.layer);
        let is_shown = !layer.hidden || (own.hidden && own.purpose == Purpose::Collision);
        if own.purpose <= Purpose::Unknown || layer.purpose != own.purpose || !is_shown {
            return;
        }
        let Ok(joined) = self.builder.joined(&other.builder, file, document) else { return };
        let buried = |it: &MapBuilder| spawns.iter().filter(|spawn| it.buries(spawn)).count();
        let support = |it: &MapBuilder| spawns.iter().map(|spawn| it.support(spawn)).sum::<u32>();
        // A layer that fills the map is only a picture, unless the spawn points need it.
        let is_picture = other.backdrop.is_some() && support(&joined) <= support(&self.builder);
        if !is_picture && !joined.floor().is_empty() && buried(&joined) <= buried(&self.builder) {
            self.builder = joined;
            self.joined.push(layer);
            self.backdrop = self.backdrop.or(other.backdrop);
        }
    }

    pub fn uses(&self, layer: &Layer) -> bool {
        self.joined.iter().chain([&self.layer]).any(|used| ptr::eq(*used, layer))
    }

    fn rank(&self, spawns: &[Outline]) -> Rank {
        let floor = self.builder.floor().len();
        Rank {
            has_floor: floor > 0,
            is_collision: self.layer.purpose == Purpose::Collision,
            is_shown: !self.layer.hidden,
            purpose: self.layer.purpose,
            has_no_backdrop: self.backdrop.is_none(),
            support: spawns.iter().map(|spawn| self.builder.support(spawn)).sum(),
            floor,
        }
    }

    pub fn fills_the_map(&self) -> bool {
        let grid = &self.builder.grid;
        map::cells_of(grid, BLOCK).len() == map::cells(grid).count()
    }
}

/// Finds the tile that is air in a full layer. That is the one that the spawn points stand in, as in
/// a cave, or else one that makes up most of the layer but not all of it, as a painted sky does.
fn backdrop(tiles: &[(Cell, Gid)], spawns: &BTreeSet<Cell>) -> Option<(Gid, Backdrop)> {
    let all = || tiles.iter().map(|&(_, gid)| gid);
    let commonest = majority(all()).filter(|&most| all().any(|gid| gid != most));
    let by_cell: BTreeMap<_, _> = tiles.iter().copied().collect();
    // A spawn point that is sunk into the ground has no headroom, and no rock below it.
    let stands_in = |&(col, row): &Cell| {
        let at = |row: i32| by_cell.get(&(col, row)).copied();
        let own = at(row)?;
        let mut below = (row + 1..).map_while(at).filter(|&gid| gid != own).peekable();
        below.peek()?;
        (at(row - 1) == Some(own) || below.any(|gid| Some(gid) == commonest)).then_some(own)
    };
    // A tile that is found only at the spawn points is a door or a marker.
    let is_widespread = |&air: &Gid| all().filter(|&gid| gid == air).count() > 2 * spawns.len();
    match majority(spawns.iter().filter_map(stands_in)).filter(is_widespread) {
        Some(air) if Some(air) != commonest => Some((air, Backdrop::AtSpawns)),
        _ => Some((commonest?, Backdrop::Commonest)),
    }
}

/// Finds the tile that makes up more than half of some tiles.
fn majority(tiles: impl Iterator<Item = Gid>) -> Option<Gid> {
    let mut counts = BTreeMap::<Gid, usize>::new();
    tiles.for_each(|gid| *counts.entry(gid).or_default() += 1);
    let total: usize = counts.values().sum();
    counts.into_iter().find(|&(_, count)| count * 2 > total).map(|(gid, _)| gid)
}

//! Reads maps made in Tiled, as XML or JSON, and says what it leaves out of them.

mod builder;
mod document;
mod fields;
mod ground;
mod names;
mod objects;
mod outline;
mod tile_data;
mod xml;

use std::collections::BTreeSet;

use self::{
    builder::MapBuilder,
    document::{Content, Document, Layer},
    ground::{Backdrop, Ground},
    objects::Object,
    outline::Outline,
};
use crate::{
    arena::map::{self, Map, SPAWN},
    pack::{PackFiles, Report, short_list},
};

/// The most objects with a class. Each costs time, since a trap may cover the whole map.
const MAX_OBJECTS: usize = 2_000;

/// An object that stands for something in an arena.
struct Fixture<'a> {
    symbol: u8,
    object: &'a Object,
    layer: &'a Layer,
}

impl Fixture<'_> {
    fn is_hidden(&self) -> bool {
        self.object.hidden || self.layer.hidden
    }

    fn outline(&self) -> Outline {
        self.object.outline().moved(self.layer.offset)
    }
}

pub fn read(source: &PackFiles, file: &str, report: &mut Report) -> Option<Map> {
    let document = document::read(source, file, report);
    let document = report.ok_or_report(document)?;
    let mut fixtures = fixtures(&document);
    if fixtures.len() > MAX_OBJECTS {
        report.error("too-large", file, None, format!("the limit is {MAX_OBJECTS} objects"));
        return None;
    }
    let spawn_objects = fixtures.iter().filter(|it| it.symbol == SPAWN).count();
    leave_out_hidden(file, &mut fixtures, report);
    let spawns = fixtures.iter().filter(|it| it.symbol == SPAWN).map(Fixture::outline);
    let spawns: Vec<_> = spawns.chain(painted_spawns(&document)).take(MAX_OBJECTS).collect();
    let ground = report.ok_or_report(ground::choose(file, &document, &spawns))?;
    if let Some(Ground { layer, .. }) = ground.as_ref().filter(|it| it.fills_the_map()) {
        let message = format!(
            "the layer {:?} fills the map, so the players have no room; an arena is seen from the \
             side, and needs a layer of blocks with air between them",
            layer.name
        );
        report.error("no-spawn", file, Some(layer.line), message);
        return None;
    }
    explain_layers(file, &document, ground.as_ref(), report);
    let is_used = |layer| ground.as_ref().is_some_and(|ground| ground.uses(layer));
    let used: Vec<_> = document.layers.iter().map(is_used).collect();
    let mut builder = match ground {
        Some(ground) => ground.builder,
        None => report.ok_or_report(MapBuilder::new(file, &document, &[], (0, 0)))?,
    };
    for (layer, is_ground) in document.layers.iter().zip(used) {
        match &layer.content {
            Content::Tiles { symbols, .. } if is_ground || !layer.hidden => {
                if is_ground || !symbols.is_empty() {
                    warn_of_tiles(file, layer, report);
                }
                let mut place = |(cell, symbol)| builder.place_tile(symbol, cell, layer.offset);
                if symbols.iter().filter_map(|&tile| place(tile)).count() < symbols.len() {
                    let name = &layer.name;
                    let message = format!("tiles of {name:?} that are buried are left out");
                    report.warn("misplaced", file, Some(layer.line), message);
                }
            }
            Content::Objects(objects) if !is_ground => warn_of_plain(file, layer, objects, report),
            _ => {}
        }
    }
    for fixture @ Fixture { symbol, object, .. } in &fixtures {
        if builder.place(*symbol, fixture.outline(), &object.name).is_none() {
            let message = format!("object {} is off the map or buried, and is left out", object.id);
            report.warn("misplaced", file, Some(object.line), message);
        }
    }
    // An author who placed just one spawn point is asked for the second.
    let placed = map::cells_of(&builder.grid, SPAWN).len();
    if placed == 0 || (placed == 1 && spawn_objects != 1) {
        builder.choose_spawns();
        let cause = match spawn_objects {
            0 => "there are no objects of class spawn",
            _ => "fewer than two objects of class spawn can be used",
        };
        report.warn("no-spawn", file, None, format!("{cause}, so players start on free floor"));
    }
    Map::new(file, builder.grid, &builder.placements, report)
}

fn fixtures(document: &Document) -> Vec<Fixture<'_>> {
    let mut fixtures = Vec::new();
    for layer in &document.layers {
        let Content::Objects(objects) = &layer.content else { continue };
        for (object, symbol) in objects {
            fixtures.extend(symbol.map(|symbol| Fixture { symbol, object, layer }));
        }
    }
    fixtures
}

/// Lists the outlines of the spawn points that are tiles.
fn painted_spawns(document: &Document) -> impl Iterator<Item = Outline> {
    let (w, h) = document.tile_size;
    document.layers.iter().filter(|layer| !layer.hidden).flat_map(move |layer| {
        let symbols = match &layer.content {
            Content::Tiles { symbols, .. } => &symbols[..],
            _ => &[],
        };
        symbols.iter().filter(|it| it.1 == SPAWN).map(move |&((col, row), _)| {
            let corner = (i64::from(col) * w, i64::from(row) * h);
            Outline::rectangle((w, h)).moved(corner).moved(layer.offset)
        })
    })
}

/// Warns of a layer's tiles that the arena does not show as Tiled does.
fn warn_of_tiles(file: &str, layer: &Layer, report: &mut Report) {
    let (name, line) = (&layer.name, Some(layer.line));
    if layer.passable > 0 {
        let count = layer.passable;
        let message =
            format!("tiles of {name:?} that do not collide are left out ({count} in all)");
        report.warn("ignored", file, line, message);
    }
    if let Some((w, h)) = layer.large_tile {
        let message = format!(
            "the layer {name:?} has a tile of {w} by {h} pixels, which becomes only its bottom left \
             cell; paint it with tiles of the map's size"
        );
        report.warn("large-tile", file, line, message);
    }
}

/// Hidden spawn points are kept if none is shown, since a map cannot do without them.
fn leave_out_hidden(file: &str, fixtures: &mut Vec<Fixture<'_>>, report: &mut Report) {
    let shows_spawns = fixtures.iter().any(|it| it.symbol == SPAWN && !it.is_hidden());
    fixtures.retain(|it| {
        let is_kept = !it.is_hidden() || (it.symbol == SPAWN && !shows_spawns);
        if !is_kept {
            let message = format!("object {} is hidden in Tiled, and is left out", it.object.id);
            report.warn("ignored", file, Some(it.object.line), message);
        }
        is_kept
    });
}

/// Names the layers that are the blocks and those that are ignored, unless there was no choice.
fn explain_layers(file: &str, document: &Document, ground: Option<&Ground>, report: &mut Report) {
    let is_ignored = |layer: &&Layer| match &layer.content {
        _ if ground.is_some_and(|ground| ground.uses(layer)) => false,
        Content::Tiles { plain, symbols } => {
            layer.hidden || !plain.is_empty() || symbols.is_empty()
        }
        Content::Objects(_) => false,
        Content::Picture => true,
    };
    let describe = |layer: &Layer| match (&layer.content, layer.hidden) {
        (Content::Picture, _) => format!("{:?} (a picture)", layer.name),
        (_, true) => format!("{:?} (hidden)", layer.name),
        (Content::Objects(_), _) => format!("{:?} (objects)", layer.name),
        (Content::Tiles { .. }, _) => format!("{:?}", layer.name),
    };
    let used = document.layers.iter().filter(|layer| ground.is_some_and(|it| it.uses(layer)));
    let used: Vec<_> = used.map(describe).collect();
    let mut message = match &used[..] {
        [] => "no layer has blocks".into(),
        [only] => format!("the layer {only} is the blocks"),
        several => format!("the layers {} are the blocks", short_list(several)),
    };
    if let Some(backdrop) = ground.and_then(|ground| ground.backdrop) {
        let full = if used.len() == 1 { "it" } else { "one" };
        let air = match backdrop {
            Backdrop::Commonest => "its commonest tile",
            Backdrop::AtSpawns => "its tile at the spawn points",
        };
        message += &format!(", and since {full} fills the map, {air} is air");
    }
    let ignored: Vec<_> = document.layers.iter().filter(is_ignored).map(describe).collect();
    let is_plain = ground.is_some_and(|Ground { layer, backdrop, .. }| {
        used.len() == 1
            && backdrop.is_none()
            && !layer.hidden
            && matches!(layer.content, Content::Tiles { .. })
    });
    if !ignored.is_empty() {
        let verb = if ignored.len() == 1 { "is" } else { "are" };
        message += &format!(
            "; {} {verb} ignored. To use another layer, name it Collision",
            short_list(&ignored)
        );
    } else if is_plain {
        return;
    }
    report.warn("layers", file, ground.map(|ground| ground.layer.line), message);
}

/// Warns of a layer's objects that stand for nothing in an arena.
fn warn_of_plain(file: &str, layer: &Layer, objects: &[(Object, Option<u8>)], report: &mut Report) {
    let plain: Vec<_> = objects.iter().filter(|it| it.1.is_none()).map(|it| &it.0).collect();
    let Some(first) = plain.first() else { return };
    let labels = plain.iter().map(|it| if it.class().is_empty() { &it.name } else { it.class() });
    let labels: BTreeSet<&str> = labels.filter(|label| !label.is_empty()).collect();
    let labels: Vec<_> = labels.into_iter().map(|label| format!("{label:?}")).collect();
    let message = format!(
        "the layer {:?} has {} ignored{}; only the classes spawn, pickup, trap and platform are used",
        layer.name,
        if plain.len() == 1 {
            "1 object that is".into()
        } else {
            format!("{} objects that are", plain.len())
        },
        if labels.is_empty() { String::new() } else { format!(" ({})", short_list(&labels)) },
    );
    report.warn("ignored", file, Some(first.line), message);
}

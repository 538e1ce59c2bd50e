//! What is drawn over the world to explain it: names, outlines and the inspector.

use labcade_client_core::Frame;
use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{EntityId, Phase},
};
use macroquad::prelude::{Rect, Vec2, vec2};

use super::{
    area,
    world::{Thing, copies, things},
};
use crate::gfx::{Pen, colour, width_of, wrap};

/// How long into a match a player sees who is who. Spectators always do.
const NAMES_TICKS: Tick = 3 * TICKS_PER_SECOND;
const NAME_CHARS: usize = 10;
const INSPECTOR_COLUMNS: usize = 36;

/// Draws the players' names and the server's outlines. `world` and `stage` cover the same field.
pub fn draw(frame: &Frame, own: Option<Seat>, world: &Pen, stage: &Pen) {
    for &outline in &frame.outlines {
        for place in copies(&frame.scene, area(outline), world.bounds()) {
            world.outline(place, 2.0 * stage.scale() / world.scale(), colour::LIME);
        }
    }
    let scene = &frame.scene;
    let is_starting = scene.tick < NAMES_TICKS || scene.phase == Phase::Countdown;
    if scene.players.len() < 2 || own.is_some() && !is_starting {
        return;
    }
    for thing in in_view(frame, world).filter(|thing| thing.entity.kind == "player") {
        let Some(seat) = thing.entity.seat else { continue };
        let name = scene.players.get(usize::from(seat)).map_or("", |player| &player.name);
        let name: String =
            if own == Some(seat) { "YOU" } else { name }.chars().take(NAME_CHARS).collect();
        let at = above(&thing, world, stage) - vec2(width_of(&name, 8.0) / 2.0, 20.0);
        stage.outlined(&name, at.round(), 8.0, colour::of_seat(&scene.stage, seat));
    }
}

/// Shows what drives each entity: all of it for players and for the one under the pointer, and the
/// first line for the rest, as far as there is room.
pub fn inspect(frame: &Frame, hovered: Option<EntityId>, world: &Pen, stage: &Pen) {
    let mut things: Vec<Thing> =
        in_view(frame, world).filter(|it| !it.entity.debug.is_empty()).collect();
    things.sort_by_key(|it| (Some(it.entity.id) != hovered, it.entity.kind != "player"));
    if things.is_empty() {
        let foot = vec2(stage.bounds().center().x, stage.bounds().bottom() - 8.0);
        stage.tag(&["Nothing in view has an automaton"], foot, colour::SILVER);
    }
    let mut taken: Vec<Rect> = Vec::new();
    for thing in things {
        let entity = thing.entity;
        let is_hovered = Some(entity.id) == hovered;
        let is_whole = is_hovered || entity.kind == "player";
        let colour = if is_hovered {
            colour::GOLD
        } else {
            entity.seat.map_or(colour::SILVER, |seat| colour::of_seat(&frame.scene.stage, seat))
        };
        world.outline(thing.place, stage.scale() / world.scale(), colour);
        let shown = entity.debug.iter().take(if is_whole { usize::MAX } else { 1 });
        let lines: Vec<&str> = shown.flat_map(|line| wrap(line, INSPECTOR_COLUMNS)).collect();
        let mut plate = stage.tag_place(&lines, above(&thing, world, stage) - vec2(0.0, 22.0));
        if is_whole && let Some(other) = taken.iter().find(|other| other.overlaps(&plate)) {
            let under = stage.under(world.on_screen(vec2(0.0, thing.place.bottom()))).y;
            plate.y = other.bottom().max(under) + 2.0;
        }
        if is_whole || !taken.iter().any(|other| other.overlaps(&plate)) {
            stage.tag(&lines, vec2(plate.center().x, plate.bottom()), colour);
            taken.push(plate);
        }
    }
}

fn in_view<'a>(frame: &'a Frame, world: &Pen) -> impl Iterator<Item = Thing<'a>> {
    let seen = world.bounds();
    things(frame, seen).into_iter().filter(move |thing| thing.place.overlaps(&seen))
}

/// The middle of a thing's top edge, in stage pixels.
fn above(thing: &Thing, world: &Pen, stage: &Pen) -> Vec2 {
    stage.under(world.on_screen(vec2(thing.place.center().x, thing.place.y)))
}

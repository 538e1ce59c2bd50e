//! Draws names, outlines and the inspector over the world.

use labcade_client_core::{Frame, Viewer, program::character};
use labcade_shared::{
    Seat,
    scene::{Entity, EntityId},
};
use macroquad::prelude::{Rect, Vec2, vec2};

use super::{
    area,
    world::{PlacedEntity, copies, placed_where},
};
use crate::gfx::{Painter, colour, width_of, wrap};

const NAME_CHARS: usize = 12;
const INSPECTOR_COLUMNS: usize = 36;

/// Draws the players' names and the server's outlines. `world` and `stage` cover the same field.
/// A player sees the others' names at the start of a round, and a spectator always does.
pub fn draw(frame: &Frame, viewer: &Viewer, world: &Painter, stage: &Painter) {
    for &outline in &frame.outlines {
        for place in copies(&frame.scene, area(outline), world.bounds()) {
            world.outline(place, 2.0 * stage.scale() / world.scale(), colour::LIME);
        }
    }
    let scene = &frame.scene;
    let own = viewer.local_seats();
    if scene.players.len() < 2 || !own.is_empty() && !viewer.moments().is_round_starting() {
        return;
    }
    let seats = (0..=Seat::MAX).take(scene.players.len());
    let characters: Vec<_> = seats.filter_map(|seat| Some(character(frame, seat)?.0.id)).collect();
    for placed in in_view(frame, world, |entity| characters.contains(&entity.id)) {
        let Some(seat) = placed.entity.seat.filter(|seat| !own.contains(seat)) else { continue };
        let name = scene.players.get(usize::from(seat)).map_or("", |player| &player.name);
        let name: String = name.chars().take(NAME_CHARS).collect();
        let at = above(&placed, world, stage) - vec2(width_of(&name, 8.0) / 2.0, 20.0);
        stage.outlined(&name, at.round(), 8.0, colour::of_seat(&scene.stage, seat));
    }
}

/// Draws each entity's `debug` lines. Players and the entity under the pointer show all their
/// lines. The rest show their first line, if there is room.
pub fn inspect(
    frame: &Frame,
    viewer: &Viewer,
    hovered: Option<EntityId>,
    world: &Painter,
    stage: &Painter,
) {
    let mut entities: Vec<PlacedEntity> =
        in_view(frame, world, |entity| !entity.debug.is_empty()).collect();
    entities.sort_by_key(|it| (Some(it.entity.id) != hovered, it.entity.kind != "player"));
    if entities.is_empty() && !viewer.has_bot_notes() {
        let foot = vec2(stage.bounds().center().x, stage.bounds().bottom() - 8.0);
        let lacks = if viewer.program_title().is_some() { "debug lines" } else { "an automaton" };
        stage.tooltip(&[&format!("Nothing in view has {lacks}")], foot, colour::SILVER);
    }
    let mut taken: Vec<Rect> = Vec::new();
    for placed in entities {
        let entity = placed.entity;
        let is_hovered = Some(entity.id) == hovered;
        let is_whole = is_hovered || entity.kind == "player";
        let colour = if is_hovered {
            colour::GOLD
        } else {
            entity.seat.map_or(colour::SILVER, |seat| colour::of_seat(&frame.scene.stage, seat))
        };
        world.outline(placed.place, stage.scale() / world.scale(), colour);
        let shown = entity.debug.iter().take(if is_whole { usize::MAX } else { 1 });
        let lines: Vec<&str> = shown.flat_map(|line| wrap(line, INSPECTOR_COLUMNS)).collect();
        let mut tooltip =
            stage.tooltip_place(&lines, above(&placed, world, stage) - vec2(0.0, 22.0));
        if is_whole && let Some(other) = taken.iter().find(|other| other.overlaps(&tooltip)) {
            let under =
                stage.screen_to_local(world.local_to_screen(vec2(0.0, placed.place.bottom()))).y;
            tooltip.y = other.bottom().max(under) + 2.0;
        }
        if is_whole || !taken.iter().any(|other| other.overlaps(&tooltip)) {
            stage.tooltip(&lines, vec2(tooltip.center().x, tooltip.bottom()), colour);
            taken.push(tooltip);
        }
    }
}

fn in_view<'a>(
    frame: &'a Frame,
    world: &Painter,
    is_wanted: impl Fn(&Entity) -> bool,
) -> impl Iterator<Item = PlacedEntity<'a>> {
    let seen = world.bounds();
    placed_where(frame, seen, is_wanted)
        .into_iter()
        .filter(move |placed| placed.place.overlaps(&seen))
}

/// Returns the middle of an entity's top edge, in stage pixels.
fn above(placed: &PlacedEntity, world: &Painter, stage: &Painter) -> Vec2 {
    stage.screen_to_local(world.local_to_screen(vec2(placed.place.center().x, placed.place.y)))
}

//! Draws the runners, the ground and the things near each view.

use std::{collections::BTreeSet, ops::Range};

use labcade_shared::{
    Name, Seat, TICKS_PER_SECOND, Tick,
    movement::runner::{Column, VIEW_HEIGHT, VIEW_WIDTH},
    scene::{
        Animation, Audience, Camera, Entity, EntityId, Facing, Look, Rect, Rgb, SUBPIXELS, Scene,
    },
};

use super::{
    race::Race,
    racer::{LIVES, Racer, Status},
    thing::{Kind, Thing},
};

/// How many pixels past the view's right edge are sent. That covers half a second of prediction at
/// the greatest speed.
const AHEAD: i32 = 288;
/// How many pixels past the view's left edge are kept, since a picture is wider than its box.
const BEHIND: i32 = 32;
/// The flag's entity id. Players have the ids below it. The ground's columns come after it, and
/// then the things.
const FLAG_ID: EntityId = 9;
const FLAG_SIZE: (i32, i32) = (32, 112);
/// A runner flickers for this long before invincibility ends.
const WARNING_TICKS: Tick = 3 * TICKS_PER_SECOND / 2;
/// Each racer's sprite and its colour. The first four match the colours of clients' name tags.
pub const RACER_SPRITES: [(&str, Rgb); 8] = [
    ("player-blue", [0x92, 0xcc, 0xff]),
    ("", [0xf5, 0x8a, 0x24]),
    ("player-teal", [0x2b, 0xb5, 0xad]),
    ("player-pink", [0xff, 0xa8, 0xc8]),
    ("player-violet", [0x80, 0x48, 0xc4]),
    ("player-yellow", [0xff, 0xf0, 0x8a]),
    ("player-lime", [0xa4, 0xde, 0x5c]),
    ("player-white", [0xf6, 0xf7, 0xfb]),
];

pub fn world(race: &Race, scene: &mut Scene) {
    scene.stage = race.stage.clone();
    scene.level = race.level_index;
    scene.phase = race.phase;
    let restarts = race.solo().map_or(0, restarts);
    scene.cut = (race.level_index as u8).wrapping_add(restarts);
    scene.views.clear();

    let mut columns = BTreeSet::new();
    let mut spikes = BTreeSet::new();
    for racer in &race.racers {
        let watched = watched(race, racer);
        scene.views.push(camera(watched));
        if racer.levels_finished >= race.level_index {
            let player = player(race, racer, scene);
            scene.entities.push(player);
        }
        let span = span(watched);
        columns.extend(race.level.column_indices(span.clone()));
        for (index, thing) in race.level.things_near(span.clone()) {
            let rect = thing.rect(&watched.mover);
            let is_near = rect.x + rect.w > span.start && rect.x < span.end;
            // Spikes neither move nor vanish, so one entity serves every racer.
            let is_shared = thing.kind == Kind::Spikes || race.solo().is_some();
            let is_drawn = thing.kind == Kind::Spikes && is_near && !spikes.insert(index);
            if is_near && !is_drawn && !watched.attempt.taken.contains(&index) {
                let owner = (!is_shared).then_some(racer.seat);
                scene.entities.push(thing_entity(race, watched, index, thing, owner));
            }
        }
    }
    for (index, column) in
        columns.into_iter().filter_map(|it| Some((it, race.level.ground.get(it)?)))
    {
        ground(race, index, *column, &mut scene.entities);
    }
}

/// Returns the racer that a seat's view follows. That is its own, unless it ran out of lives on an
/// earlier level.
pub fn watched<'a>(race: &'a Race, racer: &'a Racer) -> &'a Racer {
    let is_here = |racer: &&Racer| racer.levels_finished >= race.level_index;
    Some(racer).filter(is_here).or_else(|| race.racers.iter().find(is_here)).unwrap_or(racer)
}

fn restarts(racer: &Racer) -> u8 {
    LIVES - racer.lives.max(1)
}

fn span(racer: &Racer) -> Range<i32> {
    let left = racer.mover.scroll / SUBPIXELS;
    left - BEHIND..left + VIEW_WIDTH + AHEAD
}

fn camera(racer: &Racer) -> Camera {
    if racer.status == Status::Out {
        Camera::fixed(Rect::new(racer.mover.scroll / SUBPIXELS, 0, VIEW_WIDTH, VIEW_HEIGHT))
    } else {
        racer.mover.camera()
    }
}

fn player(race: &Race, racer: &Racer, scene: &Scene) -> Entity {
    let shielded = racer.invincible_until.saturating_sub(scene.tick);
    let sprite = match race.solo() {
        _ if shielded > 0 => "player-star",
        Some(_) => "",
        None => RACER_SPRITES[usize::from(racer.seat) % RACER_SPRITES.len()].0,
    };
    let mut entity = Entity {
        seat: Some(racer.seat),
        facing: Facing::Right,
        animation: Animation::looping(0, 6, 4),
        look: Look {
            sprite: Name::new_static(sprite),
            layer: 3,
            audience: Audience::GhostToOthers,
            blinking: (1..WARNING_TICKS).contains(&shielded),
            ..Look::default()
        },
        warp: (race.level_index as u8).wrapping_add(restarts(racer)),
        ..Entity::new(EntityId::from(racer.seat) + 1, "player", racer.mover.rect())
    };
    if racer.status == Status::Out {
        entity.state = "dead".into();
    } else {
        racer.mover.write(&mut entity);
    }
    entity
}

fn ground(race: &Race, index: usize, column: Column, entities: &mut Vec<Entity>) {
    let [left, right, top] = [column.left, column.right, column.top].map(|it| it / SUBPIXELS);
    let is_run_out = index + 1 == race.level.ground.len();
    let (kind, sprite) = if is_run_out { ("run-out", "block") } else { ("block", "") };
    let place = Rect::new(left, top, right - left, VIEW_HEIGHT - top);
    entities.push(Entity {
        state: race.level.theme.into(),
        solid: true,
        look: Look { sprite: sprite.into(), ..Look::default() },
        ..Entity::new(FLAG_ID + 1 + index as EntityId, kind, place)
    });
    if is_run_out {
        let (w, h) = FLAG_SIZE;
        entities.push(Entity {
            animation: Animation::looping(0, 4, 8),
            look: Look { layer: 1, ..Look::default() },
            ..Entity::new(FLAG_ID, "flag", Rect::new(left, top - h, w, h))
        });
    }
}

fn thing_entity(
    race: &Race,
    racer: &Racer,
    index: usize,
    thing: &Thing,
    owner: Option<Seat>,
) -> Entity {
    let slot = index * race.racers.len() + usize::from(owner.unwrap_or(0));
    let id = FLAG_ID + 1 + (race.level.ground.len() + slot) as EntityId;
    let mut entity = Entity::new(id, thing.kind.name(), thing.rect(&racer.mover));
    if racer.status != Status::Out {
        (entity.x, entity.y) = thing.axes(&racer.mover);
    }
    entity.seat = owner;
    entity.look.layer = if thing.kind.is_hazard() { 2 } else { 1 };
    entity.look.audience = if owner.is_some() { Audience::Owner } else { Audience::All };
    entity.animation = match thing.kind {
        Kind::Hopper => Animation::still((entity.y.pixel() < thing.home.y).into()),
        _ => Animation::looping(0, 4, 7),
    };
    if thing.kind.is_hazard() {
        entity.state = race.level.theme.into();
        entity.facing = if entity.x.velocity > 0 { Facing::Right } else { Facing::Left };
    }
    entity
}

//! A match's scene. Lanes are given as velocities that wrap, so traffic costs no bytes.

use std::sync::Arc;

use labcade_shared::{
    Name, Seat, Tick,
    scene::{
        Animation, Axis, Banner, Counter, Entity, EntityId, Facing, Look, Phase, SUBPIXELS, Scene,
        Span, Values,
    },
};

use super::{
    board::{CELL, CELL_PIXELS, Lane, Mood, Role, TURN, Thing},
    frog::Cause,
    outing::{Outing, Racer},
    stage::FROGS,
};

/// Lower ids are the seats'.
const FIRST_THING_ID: EntityId = 5;
const HOP_GLIDE_TICKS: u8 = 6;
const FROG_LAYER: i8 = 2;
const RIDER_LAYER: i8 = 1;
/// The sprites of vehicles one cell long, two cells long and longer; each lane takes the next.
const VEHICLES: [[&str; 3]; 3] =
    [["buggy1", "buggy2", "buggy3"], ["car1", "car2", "car3"], ["vehicle", "trailer2", "trailer1"]];

pub fn cause_code(cause: Cause) -> &'static str {
    match cause {
        Cause::RunOver => "run-over",
        Cause::Drowned => "drowned",
        Cause::Eaten => "eaten",
        Cause::SweptAway => "swept-away",
        Cause::Crashed => "crashed",
        Cause::Overstayed => "overstayed",
    }
}

pub fn outing(outing: &Outing, scene: &mut Scene) {
    if !Arc::ptr_eq(&scene.stage, &outing.scenery.stage) {
        scene.stage = outing.scenery.stage.clone();
    }
    scene.grid.clone_from(&outing.scenery.grid);
    scene.level = outing.index as u32;
    scene.cut = outing.index as u8;
    for (racer, seat) in outing.racers.iter().zip(0..) {
        let is_gone =
            racer.lives == 0 && racer.death.is_some_and(|(_, at)| scene.tick >= at + TURN);
        scene.entities.extend((!is_gone).then(|| frog(outing, racer, seat)));
    }
    let mut rider_id = FIRST_THING_ID + outing.claims.len() as EntityId;
    for (thing, lane, number) in outing.board().things() {
        let entity = self::thing(outing, thing, lane, number);
        if thing.girl && outing.claims[thing.index].is_none() {
            scene.entities.push(Entity {
                id: rider_id,
                kind: Name::new_static("girl"),
                x: across(outing, thing, lane, CELL),
                w: CELL_PIXELS,
                look: Look { layer: RIDER_LAYER, ..entity.look.clone() },
                ..entity.clone()
            });
        }
        rider_id += EntityId::from(thing.girl);
        scene.entities.push(entity);
    }
    hud(outing, scene);
    if outing.phase.is_over() {
        scene.phase = outing.phase;
        scene.banner = Some(banner(outing, scene));
    }
}

fn down(outing: &Outing, lane: i32) -> Axis {
    Axis::pixels((outing.board().lanes.len() as i32 - 1 - lane) * CELL_PIXELS)
}

/// The left edge of something `width` wide that has a thing's centre.
fn across(outing: &Outing, thing: &Thing, lane: &Lane, width: i32) -> Axis {
    let (board, time) = (outing.board(), outing.time);
    let velocity = if outing.style.by_turns { 0 } else { lane.velocity + thing.crawl(time).1 };
    let span = board.span();
    Axis {
        wrap: (lane.velocity != 0).then_some(Span { start: span.start - width / 2, ..span }),
        ..Axis::moving(board.centre(lane, thing, time) - width / 2, velocity)
    }
}

fn frog(outing: &Outing, racer: &Racer, seat: Seat) -> Entity {
    let own = FROGS.get(usize::from(seat)).filter(|_| seat > 0).map_or("", |(sprite, _)| sprite);
    let (state, sprite, animation) = match racer.death {
        Some((cause, _)) if outing.style.by_turns => {
            ("dying", cause_code(cause), Animation::still(1))
        }
        Some((cause, at)) => ("dying", cause_code(cause), Animation::once(at, 4, 10)),
        None if outing.style.by_turns || racer.hopped == 0 => ("alive", own, Animation::still(2)),
        None => ("alive", own, Animation::once(racer.hopped, 3, 4)),
    };
    let is_carried = !outing.style.by_turns && racer.death.is_none();
    let velocity = if is_carried { racer.frog.drift(outing.board()) } else { 0 };
    let sprite = Name::new_static(sprite);
    Entity {
        id: EntityId::from(seat) + 1,
        kind: Name::new_static("player"),
        seat: Some(seat),
        x: Axis::moving(racer.frog.middle - CELL / 2, velocity),
        y: down(outing, racer.frog.lane),
        w: CELL_PIXELS,
        h: CELL_PIXELS,
        facing: if racer.frog.north { Facing::Up } else { Facing::Down },
        state: Name::new_static(state),
        animation,
        look: Look { sprite, layer: FROG_LAYER, glide: HOP_GLIDE_TICKS, ..Look::default() },
        warp: racer.warp,
        ..Entity::default()
    }
}

fn thing(outing: &Outing, thing: &Thing, lane: &Lane, number: i32) -> Entity {
    let holder = outing.claims[thing.index].filter(|_| thing.role == Role::Home);
    let state = match (thing.role, thing.mood(outing.time)) {
        _ if holder.is_some() => "taken",
        (_, Mood::Warning) => "warning",
        (Role::Turtles, Mood::Danger) => "under",
        (Role::Alligator, Mood::Danger) => "open",
        (Role::Home, Mood::Danger) => "visited",
        _ => "",
    };
    let cells = ((thing.width + CELL / 2) / CELL) as usize;
    let sprite = match (thing.kind, holder) {
        ("vehicle", _) => VEHICLES[cells.clamp(1, 3) - 1][(number as usize + cells) % 3],
        ("alligator", _) if cells < 2 => "jaws",
        (_, Some(seat @ 1..=3)) => ["exit2", "exit3", "exit4"][usize::from(seat - 1)],
        _ => "",
    };
    let heading = if thing.patrol > 0 { thing.crawl(outing.time).1 } else { lane.velocity };
    let is_alive = !matches!(thing.role, Role::Vehicle | Role::Log | Role::Gap);
    // By turns a scene must stand still between presses.
    let is_animated = (is_alive || thing.girl) && !outing.style.by_turns;
    Entity {
        id: FIRST_THING_ID + thing.index as EntityId,
        kind: Name::new_static(thing.kind),
        x: across(outing, thing, lane, thing.width),
        y: down(outing, number),
        w: thing.width / SUBPIXELS,
        h: CELL_PIXELS,
        facing: if heading < 0 { Facing::Left } else { Facing::Right },
        state: Name::new_static(state),
        animation: if is_animated { Animation::looping(0, 2, 15) } else { Animation::default() },
        look: Look {
            sprite: Name::new_static(sprite),
            layer: if thing.role == Role::Snake { RIDER_LAYER } else { 0 },
            glide: if outing.style.by_turns { HOP_GLIDE_TICKS } else { 0 },
            ..Look::default()
        },
        ..Entity::default()
    }
}

fn hud(outing: &Outing, scene: &mut Scene) {
    let running = i32::from(!outing.style.by_turns);
    let own = |hud: &mut Values, racer: &Racer| {
        let countdown = |left: Tick| Counter { per_tick: -running, ..Counter::seconds_left(left) };
        let grace = racer.frog.grace.filter(|_| racer.death.is_none());
        hud.set("lives", racer.lives).set("score", racer.score);
        hud.set("boulevard", grace.map(countdown));
    };
    if let [racer] = &outing.racers[..] {
        own(&mut scene.hud.shared, racer);
    } else {
        scene.hud.seats.resize_with(outing.racers.len(), Values::default);
        for ((hud, racer), seat) in scene.hud.seats.iter_mut().zip(&outing.racers).zip(0..) {
            own(hud, racer);
            hud.set("homes", outing.homes_of(seat) as i64);
        }
        scene.hud.shared.set("winner", outing.leader().filter(|_| outing.phase.is_over()));
    }
    let units = i32::try_from(outing.elapsed).unwrap_or(i32::MAX);
    let turn = Counter { units, per_tick: running, divisor: TURN as u16, round_up: false };
    scene.hud.shared.set("homes", outing.holders().flatten().count() as i64).set("turn", turn);
}

fn banner(outing: &Outing, scene: &Scene) -> Banner {
    let title = match outing.phase {
        Phase::Won => "YOU WIN",
        Phase::Lost => "GAME OVER",
        _ if outing.leader().is_some() => "WINNER",
        _ => "DRAW",
    };
    let mut standing: Vec<_> = outing.racers.iter().zip(&scene.players).collect();
    standing.sort_by_key(|(racer, _)| -racer.score);
    let lines = standing.iter().map(|(racer, player)| {
        let who = if outing.phase == Phase::Ended { player.name.as_str() } else { "Score" };
        format!("{who} {}", racer.score).into()
    });
    Banner { title: title.into(), lines: lines.collect() }
}

//! Draws a match as a scene. Objects are given with velocities and a range to wrap in, so traffic
//! costs no bytes.

use std::sync::Arc;

use labcade_shared::{
    Name, Seat, Tick,
    scene::{
        Animation, Axis, Banner, Counter, Entity, EntityId, Facing, Look, Phase, SUBPIXELS, Scene,
        Span, Values,
    },
};

use super::{
    board::{CELL, CELL_PIXELS, CyclePhase, Lane, Object, Role, TURN},
    frog::Cause,
    gameplay::{FroggerMatch, Player},
    stage::FROGS,
};

/// The first entity id for a board's objects. Lower ids belong to the frogs.
const FIRST_OBJECT_ID: EntityId = 5;
const HOP_GLIDE_TICKS: u8 = 6;
const FROG_LAYER: i8 = 2;
const RIDER_LAYER: i8 = 1;
/// The sprites of vehicles that are one cell long, two cells long and longer. Each lane uses the
/// next sprite of its row.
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
        Cause::TimedOut => "timed-out",
    }
}

/// Returns the words for a death: a few for its victim, and a line for a feed.
pub fn cause_words(cause: Cause) -> (&'static str, &'static str) {
    match cause {
        Cause::RunOver => ("Run over", "{victim} was run over"),
        Cause::Drowned => ("Drowned", "{victim} drowned"),
        Cause::Eaten => ("Eaten", "{victim} was eaten"),
        Cause::SweptAway => ("Carried off the board", "{victim} was swept away"),
        Cause::Crashed => ("Missed a free home", "{victim} missed a free home"),
        Cause::Overstayed => ("Too long on the boulevard", "{victim} lingered on the boulevard"),
        Cause::TimedOut => ("Out of time", "{victim} ran out of time"),
    }
}

pub fn draw_match(game: &FroggerMatch, scene: &mut Scene) {
    if !Arc::ptr_eq(&scene.stage, &game.scenery.stage) {
        scene.stage = game.scenery.stage.clone();
    }
    scene.grid.clone_from(&game.scenery.grid);
    scene.level = game.index as u32;
    scene.cut = game.index as u8;
    for (player, seat) in game.players.iter().zip(0..) {
        let is_gone =
            player.lives == 0 && player.death.is_some_and(|(_, at)| scene.tick >= at + TURN);
        scene.entities.extend((!is_gone).then(|| frog(game, player, seat)));
    }
    let mut rider_id = FIRST_OBJECT_ID + game.claims.len() as EntityId;
    for (object, lane, number) in game.board().objects() {
        let entity = self::object(game, object, lane, number);
        if object.girl && game.claims[object.index].is_none() {
            scene.entities.push(Entity {
                id: rider_id,
                kind: Name::new_static("girl"),
                x: x_axis(game, object, lane, CELL),
                w: CELL_PIXELS,
                look: Look { layer: RIDER_LAYER, ..entity.look.clone() },
                ..entity.clone()
            });
        }
        rider_id += EntityId::from(object.girl);
        scene.entities.push(entity);
    }
    hud(game, scene);
    if game.phase.is_over() {
        scene.phase = game.phase;
        scene.banner = Some(banner(game, scene));
    }
}

fn y_axis(game: &FroggerMatch, lane: i32) -> Axis {
    Axis::pixels((game.board().lanes.len() as i32 - 1 - lane) * CELL_PIXELS)
}

/// Returns the motion of the left edge of something `width` wide that shares an object's centre.
fn x_axis(game: &FroggerMatch, object: &Object, lane: &Lane, width: i32) -> Axis {
    let (board, time) = (game.board(), game.time);
    let velocity = if game.settings.by_turns { 0 } else { lane.velocity + object.crawl(time).1 };
    let span = board.span();
    Axis {
        wrap: (lane.velocity != 0).then_some(Span { start: span.start - width / 2, ..span }),
        ..Axis::moving(board.centre(lane, object, time) - width / 2, velocity)
    }
}

fn frog(game: &FroggerMatch, player: &Player, seat: Seat) -> Entity {
    let own = FROGS.get(usize::from(seat)).filter(|_| seat > 0).map_or("", |(sprite, _)| sprite);
    let (state, sprite, animation) = match player.death {
        Some((cause, _)) if game.settings.by_turns => {
            ("dying", cause_code(cause), Animation::still(1))
        }
        Some((cause, at)) => ("dying", cause_code(cause), Animation::once(at, 4, 10)),
        None if game.settings.by_turns || player.hopped_at == 0 => {
            ("alive", own, Animation::still(2))
        }
        None => ("alive", own, Animation::once(player.hopped_at, 3, 4)),
    };
    let is_carried = !game.settings.by_turns && player.death.is_none();
    let velocity = if is_carried { player.frog.drift(game.board()) } else { 0 };
    let sprite = Name::new_static(sprite);
    Entity {
        id: EntityId::from(seat) + 1,
        kind: Name::new_static("player"),
        seat: Some(seat),
        x: Axis::moving(player.frog.middle - CELL / 2, velocity),
        y: y_axis(game, player.frog.lane),
        w: CELL_PIXELS,
        h: CELL_PIXELS,
        facing: if player.frog.north { Facing::Up } else { Facing::Down },
        state: Name::new_static(state),
        animation,
        look: Look { sprite, layer: FROG_LAYER, glide: HOP_GLIDE_TICKS, ..Look::default() },
        warp: player.warp,
        ..Entity::default()
    }
}

fn object(game: &FroggerMatch, object: &Object, lane: &Lane, number: i32) -> Entity {
    let holder = game.claims[object.index].filter(|_| object.role == Role::Home);
    let state = match (object.role, object.cycle_phase(game.time)) {
        _ if holder.is_some() => "taken",
        (_, CyclePhase::Warning) => "warning",
        (Role::Turtles, CyclePhase::Danger) => "under",
        (Role::Alligator, CyclePhase::Danger) => "open",
        (Role::Home, CyclePhase::Danger) => "visited",
        _ => "",
    };
    let cells = ((object.width + CELL / 2) / CELL) as usize;
    let sprite = match (object.kind, holder) {
        ("vehicle", _) => VEHICLES[cells.clamp(1, 3) - 1][(number as usize + cells) % 3],
        ("alligator", _) if object.deadly && cells < 2 => "deadly-jaws",
        ("alligator", _) if object.deadly => "deadly-alligator",
        ("alligator", _) if cells < 2 => "jaws",
        (_, Some(seat @ 1..=3)) => ["exit2", "exit3", "exit4"][usize::from(seat - 1)],
        _ => "",
    };
    let heading = if object.patrol > 0 { object.crawl(game.time).1 } else { lane.velocity };
    let is_alive = !matches!(object.role, Role::Vehicle | Role::Log | Role::Gap);
    // In the mode `turns`, a scene must stand still between presses.
    let is_animated = (is_alive || object.girl) && !game.settings.by_turns;
    Entity {
        id: FIRST_OBJECT_ID + object.index as EntityId,
        kind: Name::new_static(object.kind),
        x: x_axis(game, object, lane, object.width),
        y: y_axis(game, number),
        w: object.width / SUBPIXELS,
        h: CELL_PIXELS,
        facing: if heading < 0 { Facing::Left } else { Facing::Right },
        state: Name::new_static(state),
        animation: if is_animated { Animation::looping(0, 2, 15) } else { Animation::default() },
        look: Look {
            sprite: Name::new_static(sprite),
            layer: if object.role == Role::Snake { RIDER_LAYER } else { 0 },
            glide: if game.settings.by_turns { HOP_GLIDE_TICKS } else { 0 },
            ..Look::default()
        },
        ..Entity::default()
    }
}

fn hud(game: &FroggerMatch, scene: &mut Scene) {
    let running = i32::from(!game.settings.by_turns);
    let own = |hud: &mut Values, player: &Player| {
        let countdown = |left: Tick| Counter { per_tick: -running, ..Counter::seconds_left(left) };
        let boulevard_ticks = player.frog.boulevard_ticks.filter(|_| player.death.is_none());
        hud.set("lives", player.lives).set("score", player.score);
        hud.set("boulevard", boulevard_ticks.map(countdown));
        if let Some(left) = player.frog.clock {
            let per_tick = if player.death.is_some() { 0 } else { -1 };
            hud.set("clock", Counter { per_tick, ..Counter::seconds_left(left) });
            hud.set("leaps", player.frog.leaps);
        }
    };
    if let [player] = &game.players[..] {
        own(&mut scene.hud.shared, player);
    } else {
        scene.hud.seats.resize_with(game.players.len(), Values::default);
        for ((hud, player), seat) in scene.hud.seats.iter_mut().zip(&game.players).zip(0..) {
            own(hud, player);
            hud.set("homes", game.homes_of(seat) as i64);
        }
        scene.hud.shared.set("winner", game.leader().filter(|_| game.phase.is_over()));
    }
    let units = i32::try_from(game.elapsed).unwrap_or(i32::MAX);
    let turn = Counter { units, per_tick: running, divisor: TURN as u16, round_up: false };
    scene.hud.shared.set("homes", game.holders().flatten().count() as i64).set("turn", turn);
    if game.board().clock.is_some() {
        scene.hud.shared.set("board", game.index as i64 + 1).set("lap", game.lap() as i64);
    }
}

fn banner(game: &FroggerMatch, scene: &Scene) -> Banner {
    let title = match game.phase {
        Phase::Won => "YOU WIN",
        Phase::Lost => "GAME OVER",
        _ if game.leader().is_some() => "WINNER",
        _ => "DRAW",
    };
    let mut standing: Vec<_> = game.players.iter().zip(&scene.players).collect();
    standing.sort_by_key(|(player, _)| -player.score);
    let lines = standing.iter().map(|(player, shown)| {
        let who = if game.phase == Phase::Ended { shown.name.as_str() } else { "Score" };
        format!("{who} {}", player.score).into()
    });
    Banner { title: title.into(), lines: lines.collect() }
}

//! Draws a duel as a scene. Anything that changes steadily is given with its rate, so that it costs
//! no bytes on later ticks.

use labcade_shared::{
    Name, Seat, Tick,
    movement::arena::{DASH_COOLDOWN, GRAVITY, Hull, PhysicsBody, TOP_SPEED, Vector},
    scene::{
        Animation, Banner, Camera, Counter, Entity, EntityId, Facing, Look, Phase, Scene, Values,
    },
};

use super::{Duel, SEATS, shots::Shot, units::Unit, world::player_id};
use crate::arena::{
    gal::{Compass, Interpreter},
    roles::Role,
};

const CAMERA: Camera = Camera::Between { targets: [1, 2], margin: 208, min_width: 720 };

/// The players' sprites, indexed by character, seat and the gun's pose.
const PLAYER_SPRITES: [[[&str; 5]; 2]; 2] = [
    [
        ["engineer0.n", "engineer0.ne", "engineer0", "engineer0.se", "engineer0.s"],
        ["engineer1.n", "engineer1.ne", "engineer1", "engineer1.se", "engineer1.s"],
    ],
    [
        ["wrangler0.n", "wrangler0.ne", "wrangler0", "wrangler0.se", "wrangler0.s"],
        ["wrangler1.n", "wrangler1.ne", "wrangler1", "wrangler1.se", "wrangler1.s"],
    ],
];

/// Returns the sprite for a role, in its seat's colour.
fn seat_sprite(role: Role, seat: Seat) -> Name {
    let sprites = match role {
        Role::Missile => ["missile0", "missile1"],
        Role::Turret => ["turret0", "turret1"],
        Role::Raptor => ["raptor0", "raptor1"],
        _ => ["bullet0", "bullet1"],
    };
    Name::new_static(sprites[usize::from(seat)])
}

/// Returns the index of the pose for a direction: up, diagonally up, level, diagonally down or
/// down. Sprites are mirrored to point left.
fn pose(way: Compass) -> usize {
    let (x, y) = way.step();
    (2 + y * (2 - x.abs())) as usize
}

fn pose_name(way: Compass) -> Name {
    Name::new_static(["up", "rising", "level", "sinking", "down"][pose(way)])
}

fn side(way: Compass) -> Option<Facing> {
    [(-1, Facing::Left), (1, Facing::Right)]
        .into_iter()
        .find(|it| it.0 == way.step().0)
        .map(|it| it.1)
}

/// Makes a percentage that clients fill by themselves, and that is full on the tick `ready`.
fn charge(tick: Tick, ready: Tick, cooldown: Tick) -> Counter {
    let left = ready.saturating_sub(tick);
    let (units, per_tick) = (cooldown.saturating_sub(left) as i32 * 100, i32::from(left > 0) * 100);
    Counter { units, per_tick, divisor: cooldown as u16, round_up: false }
}

impl Duel {
    pub(super) fn draw_scene(&self, scene: &mut Scene) {
        let world = &self.world;
        if scene.views.is_empty() {
            (scene.stage, scene.grid) = (self.stage.clone(), world.ground.grid.clone());
            scene.views = vec![CAMERA; SEATS.len()];
            scene.hud.seats = vec![Values::default(); SEATS.len()];
        }
        scene.entities.extend(SEATS.map(|seat| self.player_entity(seat)));
        scene.entities.extend(world.units.iter().map(|unit| self.unit_entity(unit)));
        scene.entities.extend(world.shots.iter().map(|shot| self.shot_entity(shot)));
        scene.entities.extend(world.platforms.iter().map(|platform| Entity {
            solid: true,
            body: self.platforms_predictable.then(|| platform.shuttle.body()),
            debug: self.inspect(Role::Platform, None, &platform.interpreter).into(),
            ..self.entity(platform.id, Role::Platform, platform.deck.hull, platform.deck.moved)
        }));
        scene.entities.extend(world.spots.iter().filter_map(|spot| {
            let (id, pickup) = spot.pickup?;
            Some(Entity {
                state: Name::new_static(pickup.name()),
                animation: Animation::looping(0, 4, 12),
                debug: self.inspect(Role::PickupSpot, None, &spot.interpreter).into(),
                ..self.entity(id, Role::PickupSpot, spot.hull, (0, 0))
            })
        }));
        self.draw_hud(scene);
        if self.over {
            (scene.phase, scene.banner) = (Phase::Ended, Some(self.banner(scene)));
        }
    }

    fn inspect(&self, role: Role, seat: Option<Seat>, interpreter: &Interpreter) -> [Name; 2] {
        let is_private = matches!(role, Role::Player | Role::Gun)
            && seat.is_some_and(|seat| self.runner.by_role.private[usize::from(seat)]);
        interpreter.describe(self.runner.by_role.get(role, seat), is_private)
    }

    fn entity(&self, id: EntityId, role: Role, hull: Hull, velocity: Vector) -> Entity {
        let mut entity = Entity { id, kind: Name::new_static(role.kind()), ..Entity::default() };
        let mass = PhysicsBody { hull, velocity, ..PhysicsBody::default() };
        mass.draw(&mut entity, self.world.ground.terrain(), (0, 0));
        entity
    }

    fn player_entity(&self, seat: Seat) -> Entity {
        let (player, tick) = (self.world.player(seat), self.world.tick);
        let mut entity =
            self.entity(player_id(seat), Role::Player, player.avatar.mass.hull, (0, 0));
        let aim = if player.is_alive() { player.gun_pose(tick) } else { Compass::E };
        let sprite = PLAYER_SPRITES[player.character as usize][usize::from(seat)][pose(aim)];
        let blinking = player.is_alive() && player.is_invulnerable(tick);
        entity.look =
            Look { sprite: Name::new_static(sprite), layer: 2, blinking, ..Look::default() };
        entity.seat = Some(seat);
        let interpreters =
            [(Role::Player, &player.interpreter), (Role::Gun, &player.gun.interpreter)];
        entity.debug = interpreters
            .map(|(role, interpreter)| self.inspect(role, Some(seat), interpreter))
            .concat();
        if !player.is_alive() {
            let (facing, warp) = (player.avatar.facing, player.avatar.mass.warp);
            return Entity { state: Name::new_static("dead"), facing, warp, ..entity };
        }
        player.avatar.draw(&mut entity, self.world.ground.terrain(), tick);
        if self.predictable[usize::from(seat)] {
            entity.body = Some(player.avatar.body());
        } else if aim != player.aim() {
            // An automaton can shoot behind its player, who is then drawn facing that way.
            entity.facing = side(aim).unwrap_or(entity.facing);
        }
        entity
    }

    fn unit_entity(&self, unit: &Unit) -> Entity {
        let mut entity = self.entity(unit.id, unit.role, unit.mass.hull, (0, 0));
        let fall =
            if unit.mass.grounded { 0 } else { GRAVITY.min(TOP_SPEED - unit.mass.velocity.1) };
        unit.mass.draw(&mut entity, self.world.ground.terrain(), (0, fall));
        let (sprite, blinking) =
            (seat_sprite(unit.role, unit.seat), unit.is_low_on_health(self.world.tick));
        Entity {
            seat: Some(unit.seat),
            facing: unit.facing,
            state: if unit.role == Role::Turret {
                pose_name(unit.heading)
            } else {
                Name::new_static("run")
            },
            animation: Animation::looping(0, 4, 4),
            look: Look { sprite, layer: 1, blinking, ..Look::default() },
            debug: self.inspect(unit.role, Some(unit.seat), &unit.interpreter).into(),
            ..entity
        }
    }

    fn shot_entity(&self, shot: &Shot) -> Entity {
        let mut entity = Entity {
            seat: Some(shot.seat),
            facing: side(shot.heading()).unwrap_or(match shot.heading() {
                Compass::N => Facing::Up,
                _ => Facing::Down,
            }),
            look: Look { sprite: seat_sprite(shot.role, shot.seat), layer: 1, ..Look::default() },
            debug: self.inspect(shot.role, Some(shot.seat), &shot.interpreter).into(),
            ..self.entity(shot.id, shot.role, shot.hull, shot.velocity)
        };
        if shot.role == Role::Missile {
            (entity.state, entity.animation) =
                (pose_name(shot.heading()), Animation::looping(0, 2, 3));
        }
        entity
    }

    fn draw_hud(&self, scene: &mut Scene) {
        let tick = self.world.tick;
        (scene.hud.shared)
            .set("time", Counter::seconds_left(self.full_time.saturating_sub(tick)))
            .set("sudden_death", self.is_sudden_death())
            .set("winner", self.leader().filter(|_| self.over));
        for (values, seat) in scene.hud.seats.iter_mut().zip(SEATS) {
            let player = self.world.player(seat);
            let avatar = &player.avatar;
            let ability = |which: usize| {
                charge(tick, avatar.ability_ready[which], avatar.ability_cooldown[which])
            };
            values
                .set("health", player.health)
                .set("kills", self.world.player(1 - seat).deaths)
                .set("deaths", player.deaths)
                .set("bullets", player.gun.bullets)
                .set("magazines", player.gun.magazines)
                .set("reloading", player.gun.reload_done_at.is_some() && player.is_alive())
                .set("effects", player.effects.names(tick))
                .set("character", Name::new_static(player.character.name()))
                .set("pop_charge", ability(0))
                .set("wizz_charge", ability(1))
                .set("dash_charge", charge(tick, avatar.dash_ready, DASH_COOLDOWN));
        }
    }

    fn banner(&self, scene: &Scene) -> Banner {
        let name =
            |seat: Seat| scene.players.get(usize::from(seat)).map_or("", |it| it.name.as_str());
        let kills =
            |seat: Seat| format!("{}: {}", name(seat), self.world.player(1 - seat).deaths).into();
        let title =
            self.leader().map_or("DRAW".into(), |seat| format!("{} WINS", name(seat)).into());
        Banner { title, lines: SEATS.map(kills).into() }
    }
}

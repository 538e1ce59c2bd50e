//! Players: their lives, their legs and their two abilities.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    movement::arena::{Avatar, CELL, Hull, Intent, Keys, Mass, PLAYER_SIZE, Vector},
    scene::{Event, Facing, SUBPIXELS},
};
use rand::Rng as _;

use super::{
    Duel,
    effects::{Effects, Pickup},
    gun::Gun,
    sight::{REACH, Viewer},
    world::{Ground, World, event_at, player_id},
};
use crate::arena::{
    cast::Role,
    gal::{Category, Compass, Direction, Mind, Terms, Verb},
    map::{Cell, TRAP},
};

pub const FULL_HEALTH: i32 = 100;
const FLASK_HEALTH: i32 = 40;
const DEAD_TICKS: Tick = TICKS_PER_SECOND;
const PROTECTED_TICKS: Tick = 3 * TICKS_PER_SECOND / 2;
/// Spikes fill the lower half of their cell, and a toe over its edge is forgiven.
const SPIKE_HEIGHT: i32 = CELL / 2;
const SPIKE_MARGIN: i32 = 5 * SUBPIXELS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Character {
    Engineer,
    Wrangler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    Turret,
    Missile,
    Raptor,
    Flask,
}

impl Character {
    pub fn named(name: &str) -> Self {
        if name == Self::Wrangler.name() { Self::Wrangler } else { Self::Engineer }
    }

    pub fn name(self) -> &'static str {
        ["engineer", "wrangler"][self as usize]
    }

    /// What `Pop` and `Wizz` do.
    pub fn abilities(self) -> [Ability; 2] {
        [[Ability::Turret, Ability::Missile], [Ability::Raptor, Ability::Flask]][self as usize]
    }
}

impl Ability {
    pub fn name(self) -> &'static str {
        ["turret", "missile", "raptor", "flask"][self as usize]
    }

    fn cooldown(self) -> Tick {
        TICKS_PER_SECOND * [15, 10, 10, 12][self as usize]
    }
}

pub struct Player {
    pub character: Character,
    pub avatar: Avatar,
    /// What its automaton's directions are relative to.
    pub heading: Compass,
    /// The keys that count as down on this tick.
    pub keys: Keys,
    pub moved: Vector,
    pub mind: Mind,
    pub gun: Gun,
    pub health: i32,
    pub effects: Effects,
    pub deaths: u32,
    /// While it is dead, when it returns.
    returns: Option<Tick>,
    protected_until: Tick,
}

impl Player {
    pub fn new(character: Character, (col, row): Cell, ground: &Ground) -> Self {
        let (w, h) = PLAYER_SIZE;
        let hull = Hull { x: col * CELL + (CELL - w) / 2, y: (row + 1) * CELL - h, w, h };
        let (terrain, sole) = (ground.terrain(), hull.shifted(0, 1));
        let grounded = terrain.blocks(sole)
            || ground.decks.iter().any(|deck| terrain.overlap(deck.hull, sole));
        let avatar = Avatar {
            mass: Mass { hull, grounded, ..Mass::default() },
            facing: Facing::Right,
            leapt: !grounded,
            ability_cooldown: character.abilities().map(Ability::cooldown),
            ..Avatar::default()
        };
        Self {
            character,
            avatar,
            heading: Compass::E,
            keys: Keys::default(),
            moved: (0, 0),
            mind: Mind::default(),
            gun: Gun::new(0),
            health: FULL_HEALTH,
            effects: Effects::default(),
            deaths: 0,
            returns: None,
            protected_until: 0,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.returns.is_none()
    }

    /// Whether only a trap can hurt it.
    pub fn is_guarded(&self, tick: Tick) -> bool {
        tick < self.protected_until || self.effects.has(Pickup::Shield, tick)
    }

    /// The way that its keys point, or else its heading.
    pub fn aim(&self) -> Compass {
        Compass::towards(self.keys.pointing()).unwrap_or(self.heading)
    }

    /// A dash cannot be steered.
    fn run_towards(&mut self, step: i32, tick: Tick) {
        if !self.avatar.is_dashing(tick) {
            self.face(step);
        }
    }

    fn face(&mut self, step: i32) {
        self.heading = Compass::towards((step, 0)).unwrap_or(self.heading);
    }
}

impl World {
    pub fn kill(&mut self, seat: Seat, cause: &'static str) {
        let returns = Some(self.tick + DEAD_TICKS);
        let player = self.player_mut(seat);
        (player.health, player.effects, player.returns) = (0, Effects::default(), returns);
        player.deaths += 1;
        let mass = &mut player.avatar.mass;
        (mass.velocity, mass.carry) = ((0, 0), (0, 0));
        let hull = mass.hull;
        self.events.push(event_at(Event::DEATH, hull).to(seat).coded(cause));
    }

    fn use_ability(&mut self, seat: Seat, which: usize, terms: Terms) -> bool {
        let tick = self.tick;
        let player = self.player_mut(seat);
        if !player.avatar.use_ability(which, tick) {
            return false;
        }
        let (ability, hull) = (player.character.abilities()[which], player.avatar.mass.hull);
        let way = terms.way(player.aim()).unwrap_or(player.heading);
        let side = if way.step().0 == 0 { player.avatar.facing.step().0 } else { way.step().0 };
        match ability {
            Ability::Flask => player.health = (player.health + FLASK_HEALTH).min(FULL_HEALTH),
            Ability::Missile => self.launch_missile(seat, hull, way),
            Ability::Turret => self.deploy(Role::Turret, seat, hull, side),
            Ability::Raptor => self.deploy(Role::Raptor, seat, hull, side),
        }
        self.events.push(event_at(ability.name(), hull).to(seat));
        true
    }

    fn touches_spikes(&self, hull: Hull) -> bool {
        // Shifting the box up, instead of the spikes down, leaves a test of whole cells.
        let (x, w) = (hull.x + SPIKE_MARGIN, hull.w - 2 * SPIKE_MARGIN);
        let exposed = Hull { x, w, y: hull.y, h: hull.h - (CELL - SPIKE_HEIGHT) };
        self.ground.terrain().covers(exposed, TRAP)
    }
}

impl Duel {
    pub(super) fn step_player(&mut self, seat: Seat) {
        let player = self.world.player(seat);
        if let Some(returns) = player.returns {
            if self.world.tick >= returns {
                self.respawn(seat);
            }
            return;
        }
        let (id, before) = (player_id(seat), player.avatar.mass);
        let me = Viewer::new(Role::Player, Some(seat), id, before.hull, player.heading);
        let (mind, firing) = self.think(me, player.mind);
        let intent = self.carry_out(seat, &firing.orders);

        let world = &mut self.world;
        let player = &mut world.players[usize::from(seat)];
        player.mind = mind;
        if player.avatar.step(intent, world.ground.terrain(), world.tick) {
            world.events.push(Event::new("jump").to(seat));
        }
        let after = player.avatar.mass;
        world.player_mut(seat).moved =
            world.displacement(before.hull, after.hull, before.warp != after.warp);
        world.collect(seat, after.hull);
        if firing.ends {
            world.kill(seat, "automaton");
        } else if world.touches_spikes(after.hull) {
            world.kill(seat, "trap");
        }
    }

    /// Does what needs no legs, and says what the legs are to do.
    fn carry_out(&mut self, seat: Seat, orders: &[(Verb, Terms)]) -> Intent {
        let (world, mut intent, mut hands_busy) = (&mut self.world, None::<Intent>, false);
        for &(verb, terms) in orders {
            let player = &mut world.players[usize::from(seat)];
            let hull = player.avatar.mass.hull;
            match verb {
                Verb::Move => {
                    let (x, y) = terms.way(player.heading).map_or((0, 0), Compass::step);
                    let intent = intent.get_or_insert_default();
                    intent.run = if x == 0 { intent.run } else { x };
                    (intent.jump, intent.drop) = (intent.jump || y < 0, intent.drop || y > 0);
                    player.run_towards(x, world.tick);
                }
                Verb::Jump if world.tick >= player.avatar.dash_ready => {
                    let Some(way) = terms.way(player.aim()) else { continue };
                    player.face(way.step().0);
                    if intent.get_or_insert_default().dash.replace(way.step()).is_none() {
                        world.events.push(event_at("dash", hull).to(seat));
                    }
                }
                Verb::Turn => {
                    let turn = terms.direction.unwrap_or(Direction::RIGHT);
                    player.heading = turn.resolve(player.heading).unwrap_or(player.heading);
                    player.avatar.face(player.heading.step().0);
                }
                Verb::Pick if matches!(terms.category, None | Some(Category::Pickable)) => {
                    hands_busy |= world.collect(seat, hull.grown(REACH));
                }
                Verb::Pop => hands_busy |= world.use_ability(seat, 0, terms),
                Verb::Wizz => hands_busy |= world.use_ability(seat, 1, terms),
                _ => {}
            }
        }
        let player = &mut world.players[usize::from(seat)];
        // A step that is spent on the hands must not cut a jump short, so the legs carry on.
        if intent.is_none() && hands_busy {
            player.run_towards(player.avatar.intent.run, world.tick);
            return player.avatar.intent;
        }
        intent.unwrap_or_default()
    }

    fn respawn(&mut self, seat: Seat) {
        let spawn = self.spawns[self.rng.random_range(0..self.spawns.len() as u32) as usize];
        let (old, tick) = (self.world.player(seat), self.world.tick);
        let mut new = Player::new(old.character, spawn, &self.world.ground);
        (new.deaths, new.keys, new.protected_until) =
            (old.deaths, old.keys, tick + PROTECTED_TICKS);
        (new.mind, new.gun) = (Mind::born(tick), Gun::new(tick));
        // Dying is no way round a cooldown.
        (new.avatar.held, new.avatar.ability_ready) = (old.avatar.held, old.avatar.ability_ready);
        new.avatar.mass.warp = old.avatar.mass.warp.wrapping_add(1);
        self.world.events.push(event_at("spawn", new.avatar.mass.hull).to(seat));
        *self.world.player_mut(seat) = new;
    }
}

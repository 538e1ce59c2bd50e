//! A player's movement, two abilities, death and respawning.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    movement::arena::{Avatar, Intent, Keys, PhysicsBody, Vector},
    scene::{Death, Event, Facing},
};
use rand::Rng as _;

use super::{
    AutomatonRunner,
    effects::{Effects, Pickup},
    gun::Gun,
    seek::{Errand, Seeker},
    sensors::{Observer, REACH, Sensors},
    world::{Ground, World, event_at, player_id},
};
use crate::{
    arena::{
        gal::{BoundArguments, Category, Compass, Direction, Interpreter, Verb},
        map::{Cell, standing_in, touches_spikes},
        roles::Role,
        routes::Routes,
    },
    play::Rng,
};

pub const FULL_HEALTH: i32 = 100;
const FLASK_HEALTH: i32 = 40;
const DEAD_TICKS: Tick = TICKS_PER_SECOND;
const PROTECTED_TICKS: Tick = 3 * TICKS_PER_SECOND / 2;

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

    /// Returns the abilities that `Pop` and `Wizz` use.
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
    /// The direction that the automaton's relative directions start from.
    pub heading: Compass,
    /// The keys that count as down on this tick.
    pub keys: Keys,
    pub moved: Vector,
    pub interpreter: Interpreter,
    seeker: Seeker,
    pub gun: Gun,
    pub health: i32,
    pub effects: Effects,
    pub deaths: u32,
    /// The tick on which a dead player respawns, or `None` for a living one.
    respawns_at: Option<Tick>,
    protected_until: Tick,
}

impl Player {
    pub fn new(character: Character, cell: Cell, ground: &Ground) -> Self {
        let hull = standing_in(cell);
        let (terrain, sole) = (ground.terrain(), hull.shifted(0, 1));
        let grounded = terrain.blocks(sole)
            || ground.decks.iter().any(|deck| terrain.overlap(deck.hull, sole));
        let avatar = Avatar {
            mass: PhysicsBody { hull, grounded, ..PhysicsBody::default() },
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
            interpreter: Interpreter::default(),
            seeker: Seeker::default(),
            gun: Gun::new(0),
            health: FULL_HEALTH,
            effects: Effects::default(),
            deaths: 0,
            respawns_at: None,
            protected_until: 0,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.respawns_at.is_none()
    }

    /// Returns true if only a trap can hurt the player.
    pub fn is_invulnerable(&self, tick: Tick) -> bool {
        tick < self.protected_until || self.effects.has(Pickup::Shield, tick)
    }

    /// Returns the direction that the player's keys point in, or else the player's heading.
    pub fn aim(&self) -> Compass {
        Compass::towards(self.keys.pointing()).unwrap_or(self.heading)
    }

    /// Turns the player to face a run, except during a dash, which cannot be steered.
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
        let respawns_at = Some(self.tick + DEAD_TICKS);
        let player = self.player_mut(seat);
        (player.health, player.effects, player.respawns_at) = (0, Effects::default(), respawns_at);
        player.deaths += 1;
        let mass = &mut player.avatar.mass;
        (mass.velocity, mass.carry) = ((0, 0), (0, 0));
        let hull = mass.hull;
        self.events.push(event_at(Event::DEATH, hull).to(seat).coded(cause));
        let rival = Some(1 - seat);
        let (by, words, line) = match cause {
            "bullet" => (rival, "Shot", "{killer} shot {victim}"),
            "missile" => (rival, "Hit by a missile", "{killer} hit {victim} with a missile"),
            "raptor" => (rival, "Caught by a raptor", "{killer} set a raptor on {victim}"),
            "trap" => (None, "Spiked", "{victim} hit the spikes"),
            _ => (None, "Your automaton ended", "The automaton of {victim} ended"),
        };
        self.events.extend(Death::notes(seat, by, words, line));
    }

    fn use_ability(&mut self, seat: Seat, which: usize, args: BoundArguments) -> bool {
        let tick = self.tick;
        let player = self.player_mut(seat);
        if !player.avatar.use_ability(which, tick) {
            return false;
        }
        let (ability, hull) = (player.character.abilities()[which], player.avatar.mass.hull);
        let way = args.way(player.aim()).unwrap_or(player.heading);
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

    /// Returns the movement that `Seek` asks for.
    fn seek(&mut self, me: Observer, args: BoundArguments, runner: &mut AutomatonRunner) -> Intent {
        let sensors = Sensors { world: self, by_role: &runner.by_role, me };
        let target = args.category.and_then(|category| sensors.nearest(category));
        let jumps = args.way(me.heading).is_some_and(|way| way.step().1 < 0);
        let ground =
            (self.ground.terrain(), self.routes.get_or_init(|| Routes::new(&self.ground.grid)));
        let Player { seeker, avatar, .. } = &mut self.players[usize::from(me.seat.unwrap_or(0))];
        seeker.steer(Errand { args, target, jumps }, *avatar, ground, self.tick, &mut runner.rng)
    }

    pub fn step_player(&mut self, seat: Seat, runner: &mut AutomatonRunner) {
        let player = self.player(seat);
        if let Some(respawns_at) = player.respawns_at {
            if self.tick >= respawns_at {
                self.respawn(seat, &mut runner.rng);
            }
            return;
        }
        let (id, before) = (player_id(seat), player.avatar.mass);
        let me = Observer::new(Role::Player, Some(seat), id, before.hull, player.heading);
        let (interpreter, decision) = runner.step(self, me, player.interpreter);
        let mut intent = self.perform_actions(seat, &decision.actions);
        if let Some(&(_, args)) = decision.actions.iter().rfind(|(verb, _)| *verb == Verb::Seek) {
            intent = Intent { dash: intent.dash, ..self.seek(me, args, runner) };
            let tick = self.tick;
            self.player_mut(seat).run_towards(intent.run, tick);
        }

        let player = &mut self.players[usize::from(seat)];
        player.interpreter = interpreter;
        if player.avatar.step(intent, self.ground.terrain(), self.tick) {
            self.events.push(Event::new("jump").to(seat));
        }
        let after = player.avatar.mass;
        self.player_mut(seat).moved =
            self.displacement(before.hull, after.hull, before.warp != after.warp);
        self.collect(seat, after.hull);
        if decision.ends {
            self.kill(seat, "automaton");
        } else if touches_spikes(self.ground.terrain(), after.hull) {
            self.kill(seat, "trap");
        }
    }

    /// Performs the actions that are not movement, and returns the movement that the rest ask for.
    fn perform_actions(&mut self, seat: Seat, actions: &[(Verb, BoundArguments)]) -> Intent {
        let (mut intent, mut used_ability_or_pickup) = (None::<Intent>, false);
        for &(verb, args) in actions {
            let player = &mut self.players[usize::from(seat)];
            let hull = player.avatar.mass.hull;
            match verb {
                Verb::Move => {
                    let (x, y) = args.way(player.heading).map_or((0, 0), Compass::step);
                    let intent = intent.get_or_insert_default();
                    intent.run = if x == 0 { intent.run } else { x };
                    (intent.jump, intent.drop) = (intent.jump || y < 0, intent.drop || y > 0);
                    player.run_towards(x, self.tick);
                }
                Verb::Jump if self.tick >= player.avatar.dash_ready => {
                    let Some(way) = args.way(player.aim()) else { continue };
                    player.face(way.step().0);
                    if intent.get_or_insert_default().dash.replace(way.step()).is_none() {
                        self.events.push(event_at("dash", hull).to(seat));
                    }
                }
                Verb::Turn => {
                    let turn = args.direction.unwrap_or(Direction::RIGHT);
                    player.heading = turn.resolve(player.heading).unwrap_or(player.heading);
                    player.avatar.face(player.heading.step().0);
                }
                Verb::Pick if matches!(args.category, None | Some(Category::Pickable)) => {
                    used_ability_or_pickup |= self.collect(seat, hull.grown(REACH));
                }
                Verb::Pop => used_ability_or_pickup |= self.use_ability(seat, 0, args),
                Verb::Wizz => used_ability_or_pickup |= self.use_ability(seat, 1, args),
                _ => {}
            }
        }
        let player = &mut self.players[usize::from(seat)];
        // A step spent on an ability or a pickup must not cut a jump short, so the last movement
        // continues.
        if intent.is_none() && used_ability_or_pickup {
            player.run_towards(player.avatar.intent.run, self.tick);
            return player.avatar.intent;
        }
        intent.unwrap_or_default()
    }

    fn respawn(&mut self, seat: Seat, rng: &mut Rng) {
        let spawn = self.spawns[rng.random_range(0..self.spawns.len() as u32) as usize];
        let (old, tick) = (self.player(seat), self.tick);
        let mut new = Player::new(old.character, spawn, &self.ground);
        (new.deaths, new.keys, new.protected_until) =
            (old.deaths, old.keys, tick + PROTECTED_TICKS);
        (new.interpreter, new.gun) = (Interpreter::starting_at(tick), Gun::new(tick));
        // Cooldowns carry over, so that dying does not skip them.
        (new.avatar.held, new.avatar.ability_ready) = (old.avatar.held, old.avatar.ability_ready);
        new.avatar.mass.warp = old.avatar.mass.warp.wrapping_add(1);
        self.events.push(event_at("spawn", new.avatar.mass.hull).to(seat));
        *self.player_mut(seat) = new;
    }
}

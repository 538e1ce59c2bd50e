//! Everything in a match that automata sense and act on, and how harm is done.

use labcade_shared::{
    Seat, Tick,
    movement::arena::{Deck, Hull, Terrain, Vector},
    scene::{EntityId, Event, Grid, SUBPIXELS},
};

use super::{
    SEATS,
    effects::Pickup,
    fixtures::{Platform, Spot},
    player::{Character, Player},
    shots::Shot,
    units::Unit,
};
use crate::arena::{gal::Category, map::Map};

/// More than any health, even when halved.
pub const LETHAL: i32 = 1_000;

/// What bodies stand on and bump into.
pub struct Ground {
    pub grid: Grid,
    pub decks: Vec<Deck>,
}

impl Ground {
    pub fn terrain(&self) -> Terrain<'_> {
        Terrain { grid: &self.grid, decks: &self.decks }
    }
}

/// Cooldowns and lifetimes bound the shots and units, whatever their automata do.
pub struct World {
    pub tick: Tick,
    pub ground: Ground,
    pub players: [Player; 2],
    pub platforms: Vec<Platform>,
    pub spots: Vec<Spot>,
    pub units: Vec<Unit>,
    pub shots: Vec<Shot>,
    pub events: Vec<Event>,
    last_id: EntityId,
}

/// Something that can be hurt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Victim {
    Player(Seat),
    Unit(EntityId),
}

impl Victim {
    /// Whether an action that is limited to `category` may be aimed at it by its enemy.
    pub fn is(self, category: Option<Category>) -> bool {
        match category {
            None | Some(Category::Adversary | Category::Killable) => true,
            Some(Category::OtherPlayer) => matches!(self, Self::Player(_)),
            Some(_) => false,
        }
    }
}

/// A victim, where it is and how it got there on this tick.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub victim: Victim,
    pub hull: Hull,
    pub moved: Vector,
}

pub fn player_id(seat: Seat) -> EntityId {
    EntityId::from(seat) + 1
}

/// An event at the middle of a box.
pub fn event_at(kind: &'static str, hull: Hull) -> Event {
    let (x, y) = hull.centre();
    Event::new(kind).at(x.div_euclid(SUBPIXELS), y.div_euclid(SUBPIXELS))
}

impl World {
    pub fn new(map: &Map, characters: [Character; 2]) -> Self {
        let first_id = player_id(1) + 1;
        let platforms = map.platforms.iter().zip(first_id..);
        let platforms: Vec<_> =
            platforms.map(|(&(hull, shuttle), id)| Platform::new(id, hull, shuttle)).collect();
        let decks = platforms.iter().map(|platform| platform.deck).collect();
        let ground = Ground { grid: map.grid.clone(), decks };
        Self {
            tick: 0,
            players: [0, 1].map(|seat| Player::new(characters[seat], map.spawns[seat], &ground)),
            ground,
            last_id: player_id(1) + platforms.len() as EntityId,
            platforms,
            spots: map.spots.iter().copied().map(Spot::new).collect(),
            units: Vec::new(),
            shots: Vec::new(),
            events: Vec::new(),
        }
    }

    pub fn player(&self, seat: Seat) -> &Player {
        &self.players[usize::from(seat)]
    }

    pub fn player_mut(&mut self, seat: Seat) -> &mut Player {
        &mut self.players[usize::from(seat)]
    }

    pub fn new_id(&mut self) -> EntityId {
        self.last_id += 1;
        self.last_id
    }

    /// The living players and units that are against a seat; with none, all of them.
    pub fn foes(&self, of: Option<Seat>) -> impl Iterator<Item = Target> + Clone {
        let against = move |seat: Seat| of != Some(seat);
        let seats =
            SEATS.into_iter().filter(move |&seat| against(seat) && self.player(seat).is_alive());
        let players = seats.map(|seat| {
            let Player { avatar, moved, .. } = self.player(seat);
            Target { victim: Victim::Player(seat), hull: avatar.mass.hull, moved: *moved }
        });
        let units = self.units.iter().filter(move |unit| against(unit.seat) && !unit.gone);
        players.chain(units.map(|unit| Target {
            victim: Victim::Unit(unit.id),
            hull: unit.mass.hull,
            moved: unit.moved,
        }))
    }

    /// Does damage for `attacker`, by the effects that are on both sides now.
    pub fn hurt(&mut self, victim: Victim, attacker: Seat, damage: i32, cause: &'static str) {
        let tick = self.tick;
        let factor = |player: &Player, effect| 1 + i32::from(player.effects.has(effect, tick));
        let attacker = self.player(attacker);
        let damage = damage * factor(attacker, Pickup::Damage) / factor(attacker, Pickup::Weak);
        match victim {
            Victim::Player(seat) if self.player(seat).is_alive() => {
                let player = self.player_mut(seat);
                let (hull, guarded) = (player.avatar.mass.hull, player.is_guarded(tick));
                if !guarded {
                    player.health -= damage * factor(player, Pickup::Vulnerable);
                }
                if player.health <= 0 {
                    self.kill(seat, cause);
                } else {
                    self.events
                        .push(event_at(if guarded { "block" } else { "hit" }, hull).to(seat));
                }
            }
            Victim::Player(_) => {}
            Victim::Unit(id) => {
                if let Some(unit) = self.units.iter_mut().find(|unit| unit.id == id) {
                    unit.wear(damage);
                    self.events.push(event_at("spark", unit.mass.hull));
                }
            }
        }
    }

    /// How far a body went on this tick; nowhere if it came back at the top.
    pub fn displacement(&self, before: Hull, after: Hull, warped: bool) -> Vector {
        if warped { (0, 0) } else { self.ground.terrain().offset(before, after) }
    }
}

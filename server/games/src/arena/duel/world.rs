//! Holds everything in a duel that automata sense and act on, and applies damage.

use std::sync::{Arc, OnceLock};

use labcade_shared::{
    Seat, Tick,
    movement::arena::{Hull, PlatformBody, Terrain, Vector},
    scene::{EntityId, Event, Grid, SUBPIXELS},
};

use super::{
    SEATS,
    effects::Pickup,
    fixtures::{PickupSpot, Platform},
    player::{Character, Player},
    shots::Shot,
    units::Unit,
};
use crate::arena::{
    gal::Category,
    map::{Cell, Map},
    routes::Routes,
};

/// An amount of damage that exceeds any health, even when it is halved.
pub const LETHAL: i32 = 1_000;

/// The blocks and platforms that bodies stand on and bump into.
pub struct Ground {
    pub grid: Grid,
    pub decks: Vec<PlatformBody>,
}

impl Ground {
    pub fn terrain(&self) -> Terrain<'_> {
        Terrain { grid: &self.grid, decks: &self.decks }
    }
}

/// The state of a duel. Cooldowns and lifetimes limit the number of shots and units, whatever their
/// automata do.
pub struct World {
    pub tick: Tick,
    pub ground: Ground,
    pub routes: Arc<OnceLock<Routes>>,
    pub spawns: Vec<Cell>,
    pub players: [Player; 2],
    pub platforms: Vec<Platform>,
    pub spots: Vec<PickupSpot>,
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
    /// Returns true if an enemy's action that is limited to `category` may hit this victim.
    pub fn is(self, category: Option<Category>) -> bool {
        match category {
            None | Some(Category::Adversary | Category::Killable) => true,
            Some(Category::OtherPlayer) => matches!(self, Self::Player(_)),
            Some(_) => false,
        }
    }
}

/// A possible victim, with its box and how far it moved on this tick.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub victim: Victim,
    pub hull: Hull,
    pub moved: Vector,
}

pub fn player_id(seat: Seat) -> EntityId {
    EntityId::from(seat) + 1
}

/// Makes an event at the middle of a box.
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
            routes: map.routes.clone(),
            spawns: map.spawns.clone(),
            last_id: player_id(1) + platforms.len() as EntityId,
            platforms,
            spots: map.spots.iter().copied().map(PickupSpot::new).collect(),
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

    /// Lists the living players and units that oppose a seat. With no seat, it lists them all.
    pub fn enemies(&self, of: Option<Seat>) -> impl Iterator<Item = Target> + Clone {
        let against = move |seat: Seat| of != Some(seat);
        let seats =
            SEATS.into_iter().filter(move |&seat| against(seat) && self.player(seat).is_alive());
        let players = seats.map(|seat| {
            let Player { avatar, moved, .. } = self.player(seat);
            Target { victim: Victim::Player(seat), hull: avatar.mass.hull, moved: *moved }
        });
        let units = self.units.iter().filter(move |unit| against(unit.seat) && !unit.removed);
        players.chain(units.map(|unit| Target {
            victim: Victim::Unit(unit.id),
            hull: unit.mass.hull,
            moved: unit.moved,
        }))
    }

    /// Damages a victim, allowing for the effects that are on it and on `attacker`.
    pub fn hurt(&mut self, victim: Victim, attacker: Seat, damage: i32, cause: &'static str) {
        let tick = self.tick;
        let factor = |player: &Player, effect| 1 + i32::from(player.effects.has(effect, tick));
        let attacker = self.player(attacker);
        let damage = damage * factor(attacker, Pickup::Damage) / factor(attacker, Pickup::Weak);
        match victim {
            Victim::Player(seat) if self.player(seat).is_alive() => {
                let player = self.player_mut(seat);
                let (hull, invulnerable) = (player.avatar.mass.hull, player.is_invulnerable(tick));
                if !invulnerable {
                    player.health -= damage * factor(player, Pickup::Vulnerable);
                }
                if player.health <= 0 {
                    self.kill(seat, cause);
                } else {
                    self.events
                        .push(event_at(if invulnerable { "block" } else { "hit" }, hull).to(seat));
                }
            }
            Victim::Player(_) => {}
            Victim::Unit(id) => {
                if let Some(unit) = self.units.iter_mut().find(|unit| unit.id == id) {
                    unit.take_damage(damage);
                    self.events.push(event_at("spark", unit.mass.hull));
                }
            }
        }
    }

    /// Returns how far a body moved on this tick. Falling out and coming back at the top counts as
    /// no move.
    pub fn displacement(&self, before: Hull, after: Hull, warped: bool) -> Vector {
        if warped { (0, 0) } else { self.ground.terrain().offset(before, after) }
    }
}

//! Evaluates GAL's conditions against the arena.

use labcade_shared::{
    Seat,
    movement::arena::{BLOCK, CELL, Hull, Terrain, Vector},
    scene::{EntityId, SUBPIXELS},
};

use super::{
    player::{Character, Player},
    shots::{BULLET_SIZE, Contact},
    units::TURRET_ZONE,
    world::{Victim, World, player_id},
};
use crate::arena::{
    gal::{BoundArguments, Category, Compass, Environment, GalKey, Predicate},
    map::TRAP,
    roles::{AutomataByRole, Role},
};

/// How far a player's "next cell" extends, and how far `Pick` reaches.
pub const REACH: i32 = CELL;
/// How far the "next cell" extends for raptors and platforms, which act only on what they touch.
const TOUCH: i32 = 2 * SUBPIXELS;
/// The longest range that a condition can ask for, in pixels.
const MAX_RANGE: i32 = 1024;
/// `Closest`, and `Cell` with `H` and a range, look for tiles only this many cells away.
const TILE_SEARCH_CELLS: i32 = 3;

/// The entity whose automaton is being evaluated.
#[derive(Clone, Copy)]
pub struct Observer {
    pub role: Role,
    pub seat: Option<Seat>,
    pub id: EntityId,
    /// The entity's index in the world's list of its kind.
    pub index: usize,
    pub hull: Hull,
    pub heading: Compass,
}

impl Observer {
    pub fn new(role: Role, seat: Option<Seat>, id: EntityId, hull: Hull, heading: Compass) -> Self {
        Self { role, seat, id, index: 0, hull, heading }
    }
}

fn square((x, y): Vector) -> i64 {
    i64::from(x).pow(2) + i64::from(y).pow(2)
}

/// Returns true if an offset is no longer than `range`.
pub fn within(offset: Vector, range: i32) -> bool {
    square(offset) <= square((range, 0))
}

/// Returns true if a tile is in a category. `None` means any category but `Void`.
fn tile_is(tile: u8, category: Option<Category>) -> bool {
    match category {
        None => matches!(tile, BLOCK | TRAP),
        Some(Category::Obstacle | Category::Jumpable) => tile == BLOCK,
        Some(Category::Danger) => tile == TRAP,
        Some(_) => false,
    }
}

pub struct Sensors<'a> {
    pub world: &'a World,
    pub by_role: &'a AutomataByRole,
    pub me: Observer,
}

impl Environment for Sensors<'_> {
    fn key(&self, key: Option<&GalKey>) -> bool {
        let down = |seat: usize| {
            let mut bound = self.by_role.keys[seat].iter().enumerate();
            let held = self.world.players[seat].keys.0;
            bound.any(|(bit, ours)| held >> bit & 1 == 1 && (key.is_none() || key == ours.as_ref()))
        };
        self.me.seat.map_or_else(|| down(0) || down(1), |seat| down(seat.into()))
    }

    fn holds(&self, predicate: Predicate, args: BoundArguments) -> bool {
        let way = args.way(self.me.heading);
        let range = args.number.map(|pixels| pixels.clamp(0, MAX_RANGE) * SUBPIXELS);
        let is_void = args.category == Some(Category::Void);
        match predicate {
            Predicate::True => true,
            Predicate::MyDir => way == Some(self.me.heading),
            Predicate::Cell | Predicate::Closest if is_void => !self.cell(way, None, range),
            Predicate::Cell => self.cell(way, args.category, range),
            Predicate::Closest => self.closest(way, args.category, range),
            Predicate::GotPower => self.readiness().0,
            Predicate::GotStuff => self.readiness().1,
            Predicate::Got => self.amount(args.category) >= args.number.unwrap_or(1),
        }
    }
}

impl Sensors<'_> {
    fn terrain(&self) -> Terrain<'_> {
        self.world.ground.terrain()
    }

    /// Returns the box of the nearest entity in a category.
    pub fn nearest(&self, category: Category) -> Option<Hull> {
        let distance = |hull: &Hull| square(self.terrain().offset(self.me.hull, *hull));
        let mut nearest = None;
        self.any_entity(Some(category), |hull| {
            nearest = nearest.into_iter().chain([hull]).min_by_key(distance);
            false
        });
        nearest
    }

    /// Returns the values of `GotPower` and `GotStuff`, in that order.
    fn readiness(&self) -> (bool, bool) {
        let (world, index, tick) = (self.world, self.me.index, self.world.tick);
        let Player { avatar, gun, .. } = world.player(self.me.seat.unwrap_or(0));
        match self.me.role {
            Role::Player => (tick >= avatar.ability_ready[1], tick >= avatar.ability_ready[0]),
            Role::Gun => (gun.can_reload(), gun.can_fire(tick)),
            Role::Bullet | Role::Missile => (tick < world.shots[index].expires, false),
            Role::Turret => {
                (world.units[index].health(tick) > 0, tick >= world.units[index].next_shot)
            }
            Role::Raptor => (world.units[index].health(tick) > 0, false),
            Role::Platform => (world.platforms[index].travel > 0, false),
            Role::PickupSpot => {
                (world.spots[index].is_ready(tick), world.spots[index].pickup.is_some())
            }
        }
    }

    /// Returns the amount that `Got` compares with its number.
    fn amount(&self, category: Option<Category>) -> i32 {
        let (Some(seat), Some(category)) = (self.me.seat, category) else { return 0 };
        let (owner, tick) = (self.world.player(seat), self.world.tick);
        let is_unit = matches!(self.me.role, Role::Turret | Role::Raptor);
        let unit = self.world.units.get(self.me.index).filter(|_| is_unit);
        match category {
            Category::Killable => unit.map_or(owner.health, |unit| unit.health(tick) as i32),
            Category::Gate => unit.map_or(owner.avatar.mass, |unit| unit.mass).grounded.into(),
            Category::OwnPlayer => owner.health,
            Category::Adversary | Category::OtherPlayer => self.world.player(1 - seat).health,
            Category::Moveable => owner.gun.bullets.into(),
            Category::Util => owner.gun.magazines.into(),
            Category::Jumpable => (tick >= owner.avatar.dash_ready).into(),
            Category::Icon => (owner.character == Character::Engineer).into(),
            _ => 0,
        }
    }

    /// Returns true if `test` holds for any other entity in a category.
    fn any_entity(&self, category: Option<Category>, mut test: impl FnMut(Hull) -> bool) -> bool {
        use Category::{
            Adversary, Danger, Jumpable, Killable, Moveable, OtherPlayer, OwnPlayer, Pickable, Team,
        };
        let (world, me) = (self.world, self.me);
        let wanted =
            |any_of: &[Category]| category.is_none_or(|category| any_of.contains(&category));
        let is_enemy = |seat: Seat| me.seat != Some(seat);
        let mut check = |id: EntityId, hull: Hull| id != me.id && test(hull);
        let mut players = world.players.iter().zip(0..).filter(|&(player, seat)| {
            let is = if is_enemy(seat) {
                &[Adversary, Killable, OtherPlayer][..]
            } else {
                &[Team, OwnPlayer]
            };
            player.is_alive() && wanted(is)
        });
        let mut units = world.units.iter().filter(|unit| match (is_enemy(unit.seat), unit.role) {
            _ if unit.removed => false,
            (false, _) => wanted(&[Team]),
            (true, Role::Raptor) => wanted(&[Adversary, Killable, Danger]),
            (true, _) => wanted(&[Adversary, Killable]),
        });
        let mut shots = world.shots.iter().filter(|shot| {
            is_enemy(shot.seat)
                && (wanted(&[Moveable]) || (shot.role == Role::Missile && wanted(&[Danger])))
        });
        let mut pickups = world.spots.iter().filter_map(|spot| Some((spot.pickup?.0, spot.hull)));
        players.any(|(player, seat)| check(player_id(seat), player.avatar.mass.hull))
            || units.any(|unit| check(unit.id, unit.mass.hull))
            || (wanted(&[Moveable, Danger]) && shots.any(|shot| check(shot.id, shot.hull)))
            || (wanted(&[Pickable]) && pickups.any(|(id, hull)| check(id, hull)))
            || (wanted(&[Jumpable]) && world.platforms.iter().any(|it| check(it.id, it.deck.hull)))
    }

    /// Lists the boxes of the tiles in a category that are near the observer.
    fn near_tiles(&self, category: Option<Category>) -> impl Iterator<Item = Hull> {
        let has_tiles = tile_is(BLOCK, category) || tile_is(TRAP, category);
        let around = move |at: i32| {
            let cell = at.div_euclid(CELL);
            (cell - TILE_SEARCH_CELLS..=cell + TILE_SEARCH_CELLS).filter(move |_| has_tiles)
        };
        let (x, y) = self.me.hull.centre();
        let cells = around(y).flat_map(move |row| around(x).map(move |col| (col, row)));
        let cells =
            cells.filter(move |&(col, row)| tile_is(self.terrain().tile(col, row), category));
        cells.map(|(col, row)| Hull { x: col * CELL, y: row * CELL, w: CELL, h: CELL })
    }

    fn cell(&self, way: Option<Compass>, category: Option<Category>, range: Option<i32>) -> bool {
        let (me, terrain) = (self.me, self.terrain());
        let zone = range.or((me.role == Role::Turret).then_some(TURRET_ZONE));
        match (way, zone) {
            (None, None) => self.has_met(category) || self.region_holds(me.hull, category),
            (None, Some(range)) => {
                let near = |hull| within(terrain.offset(me.hull, hull), range);
                self.any_entity(category, near) || self.near_tiles(category).any(near)
            }
            (Some(way), Some(range)) => self.in_line(way.step(), category, range),
            (Some(way), None) => {
                let needs_contact = matches!(me.role, Role::Raptor | Role::Platform);
                let reach = if needs_contact { TOUCH } else { REACH };
                let beside = |step: i32, at: i32, size: i32| match step {
                    0 => (at, size),
                    1 => (at + size, reach),
                    _ => (at - reach, reach),
                };
                let (x, w) = beside(way.step().0, me.hull.x, me.hull.w);
                let (y, h) = beside(way.step().1, me.hull.y, me.hull.h);
                self.region_holds(Hull { x, y, w, h }, category)
            }
        }
    }

    /// Returns true if the observer is a shot whose last move was stopped by something in a
    /// category.
    fn has_met(&self, category: Option<Category>) -> bool {
        let is_shot = matches!(self.me.role, Role::Bullet | Role::Missile);
        match self.world.shots.get(self.me.index).filter(|_| is_shot).and_then(|shot| shot.contact)
        {
            Some(Contact::Wall) => tile_is(BLOCK, category),
            Some(Contact::Enemy(victim)) => Victim::is(victim, category),
            None => false,
        }
    }

    fn region_holds(&self, region: Hull, category: Option<Category>) -> bool {
        let terrain = self.terrain();
        [BLOCK, TRAP]
            .into_iter()
            .any(|tile| tile_is(tile, category) && terrain.covers(region, tile))
            || self.any_entity(category, |hull| terrain.overlap(region, hull))
    }

    /// Returns true if a bullet fired this way would meet something in a category within `range` of
    /// the observer's edge, supposing that nothing moved.
    fn in_line(&self, (dx, dy): Vector, category: Option<Category>, range: i32) -> bool {
        let (me, terrain) = (self.me.hull, self.terrain());
        let limit = range + if dx == 0 { me.h } else { me.w } / 2;
        let mut nearest = None::<i32>;
        self.any_entity(category, |hull| {
            let (x, y) = terrain.offset(me, hull);
            let half = ((hull.w + BULLET_SIZE) / 2, (hull.h + BULLET_SIZE) / 2);
            // The map wraps, so what is behind is also ahead, by the long way round.
            let x = if x * dx < -half.0 { x + dx * terrain.span().length } else { x };
            let crossing = |step: i32, to: i32, half: i32| match step {
                0 if to.abs() < half => (0, limit),
                0 => (1, 0),
                _ => (to * step - half, to * step + half),
            };
            let (across, down) = (crossing(dx, x, half.0), crossing(dy, y, half.1));
            let enters = across.0.max(down.0).max(0);
            if enters <= across.1.min(down.1).min(nearest.unwrap_or(limit)) {
                nearest = Some(enters);
            }
            false
        });
        if nearest.is_none() && !tile_is(BLOCK, category) && !tile_is(TRAP, category) {
            return false;
        }
        let (end, (x, y)) = (nearest.unwrap_or(limit), me.centre());
        let tile_at = |far: i32| {
            terrain.tile((x + dx * far).div_euclid(CELL), (y + dy * far).div_euclid(CELL))
        };
        let mut tiles = (0..end).step_by(CELL as usize / 2).chain([end]).map(tile_at);
        let met = tiles.find(|&tile| tile == BLOCK || tile_is(tile, category));
        met.map_or(nearest.is_some(), |tile| tile_is(tile, category))
    }

    /// Evaluates `Closest`. All things that are tied for nearest count, and the direction `H` holds
    /// if one of them overlaps the observer.
    fn closest(
        &self,
        way: Option<Compass>,
        category: Option<Category>,
        range: Option<i32>,
    ) -> bool {
        let (me, terrain) = (self.me.hull, self.terrain());
        let (mut best, mut holds) = (range.map_or(i64::MAX, |range| square((range, 0))), false);
        let mut consider = |hull: Hull| {
            let offset = terrain.offset(me, hull);
            if square(offset) <= best {
                let lies_there = way.map_or_else(
                    || terrain.overlap(me, hull),
                    |way| Compass::towards(offset).is_some_and(|bearing| bearing.satisfies(way)),
                );
                (best, holds) = (square(offset), lies_there || (holds && square(offset) == best));
            }
            false
        };
        self.any_entity(category, &mut consider);
        self.near_tiles(category).any(consider);
        holds
    }
}

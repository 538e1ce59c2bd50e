//! Moves the players of Demolition Man's battle. They walk along the rows and columns of a grid,
//! and count as being on the cell that holds their middle. Lengths are in sub-pixels.

use super::{KeyEdge, Model};
use crate::{
    Name, Tick,
    scene::{Animation, Axis, Body, Camera, Entity, Facing, Grid, SUBPIXELS, Scene},
};

/// A cell's side.
pub const CELL: i32 = 32 * SUBPIXELS;
/// The most times that a walker's speed can be raised.
pub const MAX_BOOSTS: u8 = 4;

const MODEL: &str = "demolition";
/// Without a boost, a cell takes 15 ticks.
const BASE_SPEED: i32 = CELL / 15;
/// With every boost, a cell takes under 10 ticks, which a person can still steer.
const SPEED_PER_BOOST: i32 = 72;
/// A boost begins this long after its pickup, so that a client hears of it before it has predicted
/// that far.
const BOOST_DELAY: Tick = 18;
/// A walker who pushes at a wall slides round its corner once they are this far towards it.
const CORNER_REACH: i32 = 6 * SUBPIXELS;
/// This position is beyond any map, and far from overflow.
const MAX_POSITION: i32 = 1 << 24;
const WAYS: [Facing; 4] = [Facing::Down, Facing::Up, Facing::Left, Facing::Right];

/// A column and a row.
pub type Place = (i32, i32);

/// Returns whether a walker may enter a cell, leaving bombs aside. A rider keeps to the grid's
/// outermost cells, and anyone else to its floor.
pub fn is_walkable(grid: &Grid, (col, row): Place, rides: bool) -> bool {
    let is_outermost = col == 0 || row == 0 || col == grid.cols() - 1 || row == grid.rows() - 1;
    grid.get(col, row).is_some_and(|tile| if rides { is_outermost } else { !b"WB".contains(&tile) })
}

/// The state that decides a player's movement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Walker {
    /// The top left corner of a box of one cell.
    at: (i32, i32),
    /// The last tick's motion.
    moved: (i32, i32),
    facing: Facing,
    /// The directions that are held, the newest first.
    held: [Option<Facing>; 4],
    /// The direction of a tap, which walks on to the middle of the next cell.
    tapped: Option<Facing>,
    boosts: u8,
    /// The tick on which the last boost begins.
    boosted_at: Tick,
    /// The first tick on which the walker may move.
    starts_at: Tick,
    rides: bool,
}

impl Walker {
    /// Puts the walker on a cell with no boosts, to move from the tick `starts_at`. Keys stay held.
    pub fn restart(&mut self, (col, row): Place, rides: bool, starts_at: Tick) {
        let at = (col * CELL, row * CELL);
        *self = Self { at, held: self.held, starts_at, rides, ..Self::default() };
    }

    /// Returns the cell that holds the walker's middle.
    pub fn place(&self) -> Place {
        ((self.at.0 + CELL / 2).div_euclid(CELL), (self.at.1 + CELL / 2).div_euclid(CELL))
    }

    /// Returns the walker's middle in world pixels.
    pub fn centre(&self) -> (i32, i32) {
        ((self.at.0 + CELL / 2) / SUBPIXELS, (self.at.1 + CELL / 2) / SUBPIXELS)
    }

    /// Returns whether the walker rides round the edge of the grid.
    pub fn rides(&self) -> bool {
        self.rides
    }

    /// Returns whether the walker is still on the way after a tap.
    pub fn is_finishing_tap(&self) -> bool {
        self.tapped.is_some()
    }

    /// Returns how many times the speed has been raised.
    pub fn boosts(&self) -> u8 {
        self.boosts
    }

    /// Raises the speed, unless it is at its cap.
    pub fn boost(&mut self, tick: Tick) {
        if self.boosts < MAX_BOOSTS {
            (self.boosts, self.boosted_at) = (self.boosts + 1, tick + BOOST_DELAY);
        }
    }

    /// Returns the distance that the walker covers on a tick.
    pub fn speed(&self, tick: Tick) -> i32 {
        let boosts = self.boosts.saturating_sub((tick < self.boosted_at).into());
        BASE_SPEED + SPEED_PER_BOOST * i32::from(boosts)
    }

    /// Applies a tick's key edges. A direction that goes down and up within the tick is a tap,
    /// which is all that a terminal can send.
    pub fn press<'a>(&mut self, edges: impl IntoIterator<Item = (&'a str, bool)>) {
        let mut pressed = None;
        for (key, down) in edges {
            let Some(way) = Facing::named(key) else { continue };
            if down && self.held.contains(&Some(way)) {
                continue;
            }
            let others = self.held.into_iter().flatten().filter(|held| *held != way);
            let mut held = down.then_some(way).into_iter().chain(others);
            self.held = [(); 4].map(|()| held.next());
            if down {
                (pressed, self.tapped) = (Some(way), None);
            } else if pressed == Some(way) {
                self.tapped = pressed;
            }
        }
    }

    /// Plays one tick. Of two held directions the newer is taken wherever it is open, so a turn can
    /// be pressed early.
    pub fn step(&mut self, tick: Tick, is_open: impl Fn(Place) -> bool) {
        let tapped = self.tapped.take();
        self.moved = (0, 0);
        let Some(wanted) = tapped.or(self.held[0]).filter(|_| tick >= self.starts_at) else {
            return;
        };
        let crosses = |way: &Facing| (way.step().0 == 0) != (wanted.step().0 == 0);
        let mut ways = [wanted].into_iter().chain(self.held.into_iter().flatten().find(crosses));
        let speed = self.speed(tick);
        let found =
            ways.find_map(|way| Some((way, self.stride(way, speed, tapped.is_some(), &is_open)?)));
        (self.facing, self.moved) = found.unwrap_or((wanted, (0, 0)));
        self.at = (self.at.0 + self.moved.0, self.at.1 + self.moved.1);
        let (x, y) = wanted.step();
        let has_arrived = self.at.0 % CELL == 0
            && self.at.1 % CELL == 0
            && self.moved.0 * x + self.moved.1 * y > 0;
        self.tapped = tapped.filter(|way| found.is_some_and(|it| it.0 == *way) && !has_arrived);
    }

    /// Returns one tick's motion in a direction, if any is possible. The walker first slides into
    /// line with the row or column that they are to follow.
    fn stride(
        &self,
        way: Facing,
        speed: i32,
        stops_in_middle: bool,
        is_open: impl Fn(Place) -> bool,
    ) -> Option<(i32, i32)> {
        let ((col, row), (x, y)) = (self.place(), way.step());
        let off = (self.at.0 - col * CELL, self.at.1 - row * CELL);
        let (past, aside) = (off.0 * x + off.1 * y, off.0 * y.abs() + off.1 * x.abs());
        let vector =
            |ahead: i32, aside: i32| (x * ahead + y.abs() * aside, y * ahead + x.abs() * aside);
        let is_open = |ahead, aside| {
            let (cols, rows) = vector(ahead, aside);
            is_open((col + cols, row + rows))
        };
        let side = aside.signum();
        // Only the cells ahead are tested, so a player can always leave the bomb that they stand on.
        let (slide, room) = if is_open(1, 0) {
            (-aside, if past < 0 && stops_in_middle { -past } else { CELL - past })
        } else if aside.abs() >= CORNER_REACH && is_open(0, side) && is_open(1, side) {
            (side * CELL - aside, speed)
        } else {
            (0, (-past).max(0))
        };
        let slide = slide.clamp(-speed, speed);
        Some(vector(room.min(speed - slide.abs()), slide)).filter(|moved| *moved != (0, 0))
    }

    /// Gives an entity the walker's place, motion and pose.
    pub fn draw(&self, entity: &mut Entity) {
        entity.x = Axis::moving(self.at.0, self.moved.0);
        entity.y = Axis::moving(self.at.1, self.moved.1);
        let is_walking = self.moved != (0, 0);
        entity.state = Name::new_static(if is_walking { "walk" } else { "idle" });
        entity.animation =
            if is_walking { Animation::looping(0, 4, 6) } else { Animation::still(0) };
        entity.facing = self.facing;
    }

    /// Returns the state that [`Walker::draw`] leaves out, for a client to predict from.
    pub fn body(&self) -> Body {
        let code = |way: &Option<Facing>| {
            WAYS.iter().position(|known| Some(*known) == *way).map_or(0, |index| index as i32 + 1)
        };
        let ways = self.held.iter().rev().chain([&self.tapped]);
        let state = vec![
            ways.fold(0, |bits, way| bits << 3 | code(way)),
            self.boosts.into(),
            self.boosted_at.cast_signed(),
            self.starts_at.cast_signed(),
            self.rides.into(),
        ];
        Body { model: Name::new_static(MODEL), state }
    }

    /// Reads a walker back. The entity may come from a damaged replay, so its numbers are clamped.
    fn read(entity: &Entity) -> Option<Self> {
        let &[ways, boosts, boosted_at, starts_at, rides] =
            entity.body.as_ref()?.state.first_chunk()?;
        let way =
            |index: i32| WAYS.get(usize::try_from((ways >> (3 * index) & 7) - 1).ok()?).copied();
        let clamp = |axis: Axis| axis.at.clamp(-MAX_POSITION, MAX_POSITION);
        Some(Self {
            at: (clamp(entity.x), clamp(entity.y)),
            moved: (0, 0),
            facing: entity.facing,
            held: [1, 2, 3, 4].map(way),
            tapped: way(0),
            boosts: boosts.clamp(0, MAX_BOOSTS.into()) as u8,
            boosted_at: boosted_at.cast_unsigned(),
            starts_at: starts_at.cast_unsigned(),
            rides: rides != 0,
        })
    }
}

/// Predicts a player or a rider. The scene's solid entities are the bombs.
pub(super) struct WalkerModel;

impl Model for WalkerModel {
    fn name(&self) -> &'static str {
        MODEL
    }

    fn predict(&self, me: &mut Entity, _camera: &mut Camera, world: &Scene, edges: &[KeyEdge]) {
        let Some(mut walker) = Walker::read(me) else { return };
        let has_bomb = |place| {
            let mut bombs = world.entities.iter().filter(|entity| entity.solid);
            bombs.any(|bomb| (bomb.x.at / CELL, bomb.y.at / CELL) == place)
        };
        let rides = walker.rides;
        walker.press(edges.iter().map(|edge| (edge.key.as_str(), edge.down)));
        walker.step(world.tick, |place| {
            is_walkable(&world.grid, place, rides) && (rides || !has_bomb(place))
        });
        walker.draw(me);
        me.body = Some(walker.body());
    }
}

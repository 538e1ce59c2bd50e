//! One seat's player in a battle, alive on the field or riding round its edge.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    movement::demolition::{Walker, is_walkable},
    scene::{Event, Grid},
};

use super::field::{Field, Power};
use crate::demolition::{
    board::event_at,
    cause::Cause,
    map::{Cell, SOLID},
};

const FIRST_RANGE: u8 = 2;
const MAX_RANGE: u8 = 8;
const MAX_BOMBS: u8 = 6;
/// A new rider waits this long before they can move or throw.
const BOARDING_TICKS: Tick = TICKS_PER_SECOND;
/// Fire does no harm for this long to a rider who returns, since they return into it.
const SHIELD_TICKS: Tick = 3 * TICKS_PER_SECOND / 2;

#[derive(Clone, Copy, Default)]
pub struct Bomber {
    pub seat: Seat,
    pub walker: Walker,
    /// How many bombs may be lit at once.
    pub bombs: u8,
    pub range: u8,
    /// The first tick on which a bomb may be lit or thrown.
    pub armed_at: Tick,
    /// The first tick on which fire is deadly.
    pub shielded_until: Tick,
    /// Whether this rider has thrown a bomb. A bomb that was lit in life earns no return.
    pub has_thrown: bool,
}

impl Bomber {
    pub fn new(seat: Seat) -> Self {
        Self { seat, ..Self::default() }
    }

    pub fn cell(&self) -> Cell {
        self.walker.place().into()
    }

    pub fn is_alive(&self) -> bool {
        !self.walker.rides()
    }

    /// Puts the player on a cell with no items, to play from the tick `starts_at`.
    pub fn enter(&mut self, cell: Cell, starts_at: Tick) {
        self.walker.restart(cell.into(), false, starts_at);
        let (walker, fresh) = (self.walker, Self::new(self.seat));
        *self = Self { walker, bombs: 1, range: FIRST_RANGE, armed_at: starts_at, ..fresh };
    }

    /// Brings a rider back onto the field.
    pub fn revive(&mut self, cell: Cell, tick: Tick) {
        self.enter(cell, tick);
        self.shielded_until = tick + SHIELD_TICKS;
    }

    /// Makes the player a rider, on the nearest cell of the edge.
    pub fn knock_out(&mut self, grid: &Grid, tick: Tick) {
        let here @ Cell { col, row } = self.cell();
        let edges = [(col, 0), (col, grid.rows() - 1), (0, row), (grid.cols() - 1, row)];
        let nearest = edges.into_iter().min_by_key(|edge| here.steps_to((*edge).into()));
        self.armed_at = tick + BOARDING_TICKS;
        self.walker.restart(nearest.unwrap_or_default(), true, self.armed_at);
        (self.bombs, self.range) = (1, FIRST_RANGE);
    }

    pub fn has_bomb(&self, field: &Field, tick: Tick) -> bool {
        tick >= self.armed_at && field.bombs_of(self.seat) < self.bombs.into()
    }

    /// Lights a bomb, or as a rider throws one, if there is one to spare.
    pub fn bomb(&mut self, field: &mut Field, tick: Tick, events: &mut Vec<Event>) {
        if !self.has_bomb(field, tick) {
            return;
        }
        let (kind, is_done) = match self.is_alive() {
            true => ("bomb", field.light(self.seat, self.cell(), self.range)),
            false => ("throw", field.throw(self.seat, self.cell())),
        };
        self.has_thrown |= is_done && !self.is_alive();
        events.extend(is_done.then(|| Event::new(kind)));
    }

    pub fn walk(&mut self, field: &Field, tick: Tick) {
        let rides = self.walker.rides();
        self.walker.step(tick, |place| match rides {
            true => is_walkable(&field.grid, place, true),
            false => field.is_open(place.into()),
        });
    }

    /// Takes the item that the player stands on.
    pub fn collect(&mut self, field: &mut Field, tick: Tick, events: &mut Vec<Event>) {
        let Some(power) = self.is_alive().then(|| field.take_item(self.cell())).flatten() else {
            return;
        };
        match power {
            Power::Bomb => self.bombs = (self.bombs + 1).min(MAX_BOMBS),
            Power::Range => self.range = (self.range + 1).min(MAX_RANGE),
            Power::Speed => self.walker.boost(tick),
        }
        events.push(event_at("pickup", self.cell()).to(self.seat).coded(power.name()));
    }

    /// Returns what kills the player on this tick, if anything does.
    pub fn death_cause(&self, field: &Field, tick: Tick) -> Option<Cause> {
        let cell = Some(self.cell()).filter(|_| self.is_alive())?;
        if field.grid.get(cell.col, cell.row) == Some(SOLID) {
            return Some(Cause::Crushed);
        }
        let flame = field.flames.iter().find(|flame| flame.cell == cell)?;
        (tick >= self.shielded_until).then_some(Cause::Fire(flame.owner))
    }
}

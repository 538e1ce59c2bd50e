//! Plays a battle's bombs, fire and items. Nothing here knows where the players are.

use labcade_shared::{
    Seat, Tick,
    movement::demolition::is_walkable,
    scene::{EntityId, Event, Facing, Grid},
};
use rand::Rng as _;

use crate::{
    demolition::{
        board::{FIRE_TICKS, FUSE_TICKS, Flame, blast_within, event_at},
        map::{BROKEN, Cell, EMPTY},
    },
    play::Rng,
};

/// Fire sets a bomb off after this long, so that a chain is seen to ripple.
const CHAIN_TICKS: Tick = 4;
/// The ticks for which a rider's bomb is in the air.
pub const LOB_TICKS: Tick = 32;
/// A rider's bomb flies at least this many cells.
const LOB_CELLS: usize = 3;
/// The range of a rider's bomb.
const LOB_RANGE: u8 = 2;
/// One brick in this many hides an item.
const BRICKS_PER_ITEM: u32 = 2;
/// Lower ids belong to the players, the riders and their aims.
const FIRST_FREE_ID: EntityId = 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    Bomb,
    Range,
    Speed,
}

impl Power {
    /// Speed is the rarest, since it has the lowest cap.
    const DROPS: [Self; 5] = [Self::Bomb, Self::Bomb, Self::Range, Self::Range, Self::Speed];

    pub fn name(self) -> &'static str {
        ["bomb", "range", "speed"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Item {
    pub id: EntityId,
    pub cell: Cell,
    pub power: Power,
    /// The age at which the fire that uncovered the item goes out. Until then it cannot burn.
    pub shown_at: Tick,
}

#[derive(Clone, Copy)]
pub struct Bomb {
    pub id: EntityId,
    pub owner: Seat,
    pub cell: Cell,
    /// How many cells its fire reaches each way.
    pub range: u8,
    pub lit_at: Tick,
    /// The age at which it explodes, which fire brings forward.
    pub due: Tick,
}

/// A rider's bomb in the air.
#[derive(Clone, Copy)]
pub struct Lob {
    pub id: EntityId,
    pub owner: Seat,
    pub from: Cell,
    pub to: Cell,
    pub thrown_at: Tick,
}

/// The cells that one bomb sets on fire, each with the direction that the fire spread in.
pub type Blast = Vec<(Cell, Option<Facing>)>;

#[derive(Clone)]
pub struct Field {
    pub grid: Grid,
    pub age: Tick,
    pub bombs: Vec<Bomb>,
    pub lobs: Vec<Lob>,
    pub flames: Vec<Flame>,
    pub items: Vec<Item>,
    next_id: EntityId,
}

impl Field {
    pub fn new(grid: Grid) -> Self {
        let (bombs, lobs, flames, items) = Default::default();
        Self { grid, age: 0, bombs, lobs, flames, items, next_id: FIRST_FREE_ID }
    }

    /// Returns true for floor that has no bomb on it.
    pub fn is_open(&self, cell: Cell) -> bool {
        is_walkable(&self.grid, cell.into(), false) && self.bombs.iter().all(|it| it.cell != cell)
    }

    /// Counts a seat's bombs that are lit or in the air.
    pub fn bombs_of(&self, seat: Seat) -> usize {
        let owners =
            self.bombs.iter().map(|it| it.owner).chain(self.lobs.iter().map(|it| it.owner));
        owners.filter(|owner| *owner == seat).count()
    }

    /// Lights a bomb, and returns true, if the cell is open.
    pub fn light(&mut self, owner: Seat, cell: Cell, range: u8) -> bool {
        let is_open = self.is_open(cell);
        if is_open {
            let (id, lit_at) = (self.new_id(), self.age);
            self.bombs.push(Bomb { id, owner, cell, range, lit_at, due: lit_at + FUSE_TICKS });
        }
        is_open
    }

    /// Returns where a bomb would land that is thrown inward from a cell of the edge.
    pub fn landing(&self, from: Cell) -> Option<Cell> {
        let inward = |at: i32, count: i32| i32::from(at == 0) - i32::from(at == count - 1);
        let (cols, rows) = (self.grid.cols(), self.grid.rows());
        let (across, down) = (inward(from.col, cols), inward(from.row, rows));
        let line = (0..cols.max(rows))
            .map(|far| Cell { col: from.col + across * far, row: from.row + down * far });
        line.skip(LOB_CELLS).find(|cell| self.is_open(*cell))
    }

    /// Throws a bomb from a cell of the edge, and returns true, if it has somewhere to land.
    pub fn throw(&mut self, owner: Seat, from: Cell) -> bool {
        let Some(to) = self.landing(from) else { return false };
        let id = self.new_id();
        self.lobs.push(Lob { id, owner, from, to, thrown_at: self.age });
        true
    }

    /// Removes the item on a cell, and returns its power.
    pub fn take_item(&mut self, cell: Cell) -> Option<Power> {
        let index = self.items.iter().position(|it| it.cell == cell && it.shown_at <= self.age)?;
        Some(self.items.remove(index).power)
    }

    /// Removes all that lies on a cell.
    pub fn clear(&mut self, cell: Cell) {
        self.bombs.retain(|bomb| bomb.cell != cell);
        self.items.retain(|item| item.cell != cell);
    }

    /// Ages the field, and puts out fire whose last tick has passed.
    pub fn begin_tick(&mut self) {
        self.age += 1;
        self.flames.retain(|flame| self.age < flame.exploded_at + FIRE_TICKS);
    }

    /// Lands the thrown bombs, and sets off those that are due.
    pub fn finish_tick(&mut self, rng: &mut Rng, events: &mut Vec<Event>) {
        let age = self.age;
        let landed = self.lobs.extract_if(.., |lob| lob.thrown_at + LOB_TICKS <= age);
        for lob in landed.collect::<Vec<_>>() {
            events.extend(self.light(lob.owner, lob.to, LOB_RANGE).then(|| Event::new("bomb")));
        }
        for bomb in &mut self.bombs {
            if self.flames.iter().any(|flame| flame.cell == bomb.cell) {
                bomb.due = bomb.due.min(age + CHAIN_TICKS);
            }
        }
        for (bomb, blast) in detonate(&mut self.bombs, &self.grid, age) {
            events.push(event_at("explosion", bomb.cell));
            for (cell, direction) in blast {
                let id = self.new_id();
                self.flames.push(Flame {
                    id,
                    owner: bomb.owner,
                    cell,
                    direction,
                    exploded_at: age,
                });
                self.items.retain(|item| item.cell != cell || item.shown_at > age);
                if self.grid.get(cell.col, cell.row) == Some(BROKEN) {
                    self.crumble(cell, rng);
                    events.push(event_at("crumble", cell));
                }
            }
        }
    }

    /// Lists the blasts to come, chains included, with the age of each, if no more bombs are lit.
    pub fn coming_blasts(&self) -> Vec<(Tick, Blast)> {
        let (mut bombs, mut grid, mut blasts) = (self.bombs.clone(), self.grid.clone(), Vec::new());
        while let Some(age) = bombs.iter().map(|bomb| bomb.due).min() {
            for (_, blast) in detonate(&mut bombs, &grid, age) {
                blast.iter().for_each(|(cell, _)| grid.set(cell.col, cell.row, EMPTY));
                blasts.push((age, blast));
            }
        }
        blasts
    }

    fn crumble(&mut self, cell: Cell, rng: &mut Rng) {
        self.grid.set(cell.col, cell.row, EMPTY);
        let roll = rng.random_range(0..Power::DROPS.len() as u32 * BRICKS_PER_ITEM);
        if let Some(&power) = Power::DROPS.get(roll as usize) {
            let id = self.new_id();
            self.items.push(Item { id, cell, power, shown_at: self.age + FIRE_TICKS });
        }
    }

    fn new_id(&mut self) -> EntityId {
        self.next_id += 1;
        self.next_id - 1
    }
}

/// Removes the bombs that are due, returns them with their blasts, and shortens the fuses of the
/// bombs that those reach.
fn detonate(bombs: &mut Vec<Bomb>, walls: &Grid, age: Tick) -> Vec<(Bomb, Blast)> {
    let due = bombs.extract_if(.., |bomb| bomb.due <= age);
    let blasts: Vec<_> =
        due.map(|it| (it, blast_within(walls, it.cell, it.range.into()))).collect();
    for bomb in bombs {
        if blasts.iter().flat_map(|(_, blast)| blast).any(|(cell, _)| *cell == bomb.cell) {
            bomb.due = bomb.due.min(age + CHAIN_TICKS);
        }
    }
    blasts
}

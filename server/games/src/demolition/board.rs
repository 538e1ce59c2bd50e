//! One level in play: the rules that every mode shares.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{EntityId, Event, Facing, Grid},
};
use rand::Rng as _;

use super::map::{BROKEN, Breed, Cell, EMPTY, Map, SOLID, WAYS};
use crate::play::{Action, Input, Rng};

/// Ticks between the steps of enemies.
pub const MARCH_TICKS: Tick = TICKS_PER_SECOND;
/// Ticks from placing a bomb to its blast.
pub const FUSE_TICKS: Tick = 120;
/// Ticks for which fire shows and harms.
pub const FIRE_TICKS: Tick = 30;
/// Cells that fire reaches each way.
const BLAST_REACH: usize = 2;
/// Lower ids are the seats'.
const FIRST_FREE_ID: EntityId = 5;

/// What a key asks of Bomb Guy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    Step(Facing),
    Bomb,
}

impl Press {
    pub fn of(input: &Input) -> Option<Self> {
        let Action::Key { key, down: true } = &input.action else { return None };
        Facing::named(key).map(Self::Step).or((key == "bomb").then_some(Self::Bomb))
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::Step(way) => way.name(),
            Self::Bomb => "bomb",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Hero {
    pub seat: Seat,
    pub cell: Cell,
    pub facing: Facing,
}

#[derive(Clone, Debug)]
pub struct Enemy {
    pub id: EntityId,
    pub breed: Breed,
    pub cell: Cell,
    pub facing: Facing,
}

#[derive(Clone, Debug)]
pub struct Bomb {
    pub id: EntityId,
    pub owner: Seat,
    pub cell: Cell,
    /// The level's age at the end of the tick on which it was placed.
    pub lit: Tick,
}

#[derive(Clone, Debug)]
pub struct Flame {
    pub id: EntityId,
    pub cell: Cell,
    /// The way it spread; none at the bomb's own cell.
    pub way: Option<Facing>,
    /// The level's age when it burst.
    pub burst: Tick,
}

/// A tick is [`Board::begin_tick`], any presses, then [`Board::finish_tick`].
#[derive(Clone, Debug)]
pub struct Board {
    pub grid: Grid,
    pub age: Tick,
    /// Those who are alive.
    pub heroes: Vec<Hero>,
    pub enemies: Vec<Enemy>,
    /// Oldest first.
    pub bombs: Vec<Bomb>,
    pub flames: Vec<Flame>,
    next_id: EntityId,
}

impl Board {
    /// Seats share the map's start if it has only one.
    pub fn new(map: &Map, seats: Seat) -> Self {
        let facing = Facing::Down;
        let heroes = (0..seats).zip(map.starts.iter().cycle());
        let enemies = map.enemies.iter().zip(FIRST_FREE_ID..);
        Self {
            grid: map.grid.clone(),
            age: 0,
            heroes: heroes.map(|(seat, &cell)| Hero { seat, cell, facing }).collect(),
            enemies: enemies
                .map(|(&(breed, cell), id)| Enemy { id, breed, cell, facing })
                .collect(),
            bombs: Vec::new(),
            flames: Vec::new(),
            next_id: FIRST_FREE_ID + map.enemies.len() as EntityId,
        }
    }

    /// Beyond the grid, all is solid.
    pub fn tile(&self, cell: Cell) -> u8 {
        self.grid.get(cell.col, cell.row).unwrap_or(SOLID)
    }

    pub fn is_free(&self, cell: Cell) -> bool {
        !matches!(self.tile(cell), SOLID | BROKEN)
    }

    /// Puts out fire whose last tick has passed, before anyone can step into it.
    pub fn begin_tick(&mut self) {
        let age = self.age + 1;
        self.flames.retain(|flame| age < flame.burst + FIRE_TICKS);
    }

    /// Applies a press, and gives the cell that it stepped onto, if any.
    pub fn press(&mut self, seat: Seat, press: Press, events: &mut Vec<Event>) -> Option<Cell> {
        let index = self.heroes.iter().position(|hero| hero.seat == seat)?;
        let cell = self.heroes[index].cell;
        match press {
            Press::Step(facing) => {
                let cell = Some(cell.towards(facing)).filter(|next| self.is_free(*next))?;
                self.heroes[index] = Hero { seat, cell, facing };
                Some(cell)
            }
            Press::Bomb => {
                let id = self.new_id();
                self.bombs.push(Bomb { id, owner: seat, cell, lit: self.age + 1 });
                events.push(Event::new("bomb"));
                None
            }
        }
    }

    /// Ages the level, moves enemies, sets off bombs and removes the enemies in fire.
    pub fn finish_tick(&mut self, rng: &mut Rng, events: &mut Vec<Event>) {
        self.age += 1;
        if self.age.is_multiple_of(MARCH_TICKS) {
            self.march(rng);
        }
        self.explode(events);
        if !self.flames.is_empty() {
            let burnt = |enemy: &mut Enemy| self.flames.iter().any(|it| it.cell == enemy.cell);
            let removed = self.enemies.extract_if(.., burnt);
            events.extend(removed.map(|enemy| event_at("defeat", enemy.cell)));
        }
    }

    /// The age at which it next changes by itself.
    pub fn next_change(&self) -> Tick {
        let blasts = self.bombs.iter().map(|bomb| bomb.lit + FUSE_TICKS);
        let ashes = self.flames.iter().map(|flame| flame.burst + FIRE_TICKS);
        blasts.chain(ashes).fold((self.age + 1).next_multiple_of(MARCH_TICKS), Tick::min)
    }

    /// What would cost a life on this cell now.
    pub fn harm(&self, cell: Cell) -> Option<&'static str> {
        if self.flames.iter().any(|flame| flame.cell == cell) {
            Some("fire")
        } else if self.enemies.iter().any(|enemy| enemy.cell == cell) {
            Some("enemy")
        } else {
            (self.tile(cell) == SOLID).then_some("crushed")
        }
    }

    /// The ways that an enemy may take on its next step.
    pub fn choices(&self, breed: Breed, cell: Cell, facing: Facing) -> Vec<Facing> {
        let clockwise = WAYS.into_iter().cycle().skip_while(|way| *way != facing).take(WAYS.len());
        let mut free: Vec<_> = clockwise.filter(|way| self.is_free(cell.towards(*way))).collect();
        if breed == Breed::Yellow || free.first() == Some(&facing) {
            free.truncate(1);
        }
        free
    }

    fn march(&mut self, rng: &mut Rng) {
        for index in 0..self.enemies.len() {
            let Enemy { breed, cell, facing, .. } = self.enemies[index];
            let way = match self.choices(breed, cell, facing)[..] {
                [] => continue,
                [only] => only,
                ref ways => ways[rng.random_range(0..ways.len() as u32) as usize],
            };
            self.enemies[index].facing = way;
            self.enemies[index].cell = cell.towards(way);
        }
    }

    fn explode(&mut self, events: &mut Vec<Event>) {
        let due = self.bombs.partition_point(|bomb| bomb.lit + FUSE_TICKS <= self.age);
        if due == 0 {
            return;
        }
        let walls_before = self.grid.clone();
        for bomb in self.bombs.drain(..due).collect::<Vec<_>>() {
            events.push(event_at("explosion", bomb.cell));
            for (cell, way) in blast(&walls_before, bomb.cell) {
                let id = self.new_id();
                self.flames.push(Flame { id, cell, way, burst: self.age });
                if self.tile(cell) == BROKEN {
                    self.grid.set(cell.col, cell.row, EMPTY);
                    events.push(event_at("crumble", cell));
                }
            }
        }
    }

    fn new_id(&mut self) -> EntityId {
        self.next_id = self.next_id.wrapping_add(1);
        self.next_id.wrapping_sub(1)
    }
}

/// The cells that a bomb's fire covers, each with the way it spread.
pub fn blast(walls: &Grid, centre: Cell) -> Vec<(Cell, Option<Facing>)> {
    let mut cells = vec![(centre, None)];
    for way in WAYS {
        let mut cell = centre;
        for _ in 0..BLAST_REACH {
            cell = cell.towards(way);
            let tile = walls.get(cell.col, cell.row).unwrap_or(SOLID);
            if tile != SOLID {
                cells.push((cell, Some(way)));
            }
            if matches!(tile, SOLID | BROKEN) {
                break;
            }
        }
    }
    cells
}

pub fn event_at(kind: &'static str, cell: Cell) -> Event {
    let (x, y) = cell.centre();
    Event::new(kind).at(x, y)
}

//! Plays one level, by the rules that every mode shares.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{EntityId, Event, Facing, Grid},
};
use rand::Rng as _;

use super::{
    cause::Cause,
    map::{BROKEN, Cell, DIRECTIONS, EMPTY, EnemyKind, Map, SOLID},
};
use crate::play::{Action, Input, Rng};

/// The ticks between one step of the enemies and the next.
pub const ENEMY_STEP_TICKS: Tick = TICKS_PER_SECOND;
/// The ticks from placing a bomb to its explosion.
pub const FUSE_TICKS: Tick = 120;
/// The ticks for which fire is shown and is deadly.
pub const FIRE_TICKS: Tick = 30;
/// How many cells fire reaches in each direction.
const BLAST_REACH: usize = 2;
/// The first entity id for enemies, bombs and fire. Lower ids belong to the players.
const FIRST_FREE_ID: EntityId = 5;

/// What a key press asks a player to do.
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
            Self::Step(direction) => direction.name(),
            Self::Bomb => "bomb",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Player {
    pub seat: Seat,
    pub cell: Cell,
    pub facing: Facing,
}

#[derive(Clone, Debug)]
pub struct Enemy {
    pub id: EntityId,
    pub kind: EnemyKind,
    pub cell: Cell,
    pub facing: Facing,
}

#[derive(Clone, Debug)]
pub struct Bomb {
    pub id: EntityId,
    pub owner: Seat,
    pub cell: Cell,
    /// The level's age at the end of the tick on which it was placed.
    pub lit_at: Tick,
}

#[derive(Clone, Debug)]
pub struct Flame {
    pub id: EntityId,
    pub owner: Seat,
    pub cell: Cell,
    /// The direction that the flame spread in, or `None` at the bomb's own cell.
    pub direction: Option<Facing>,
    /// The level's age when the bomb exploded.
    pub exploded_at: Tick,
}

/// One level in play. A tick is [`Board::begin_tick`], then any presses, then
/// [`Board::finish_tick`].
#[derive(Clone, Debug)]
pub struct Board {
    pub grid: Grid,
    pub age: Tick,
    /// The players who are alive.
    pub players: Vec<Player>,
    pub enemies: Vec<Enemy>,
    /// The bombs that are lit, oldest first.
    pub bombs: Vec<Bomb>,
    pub flames: Vec<Flame>,
    next_id: EntityId,
}

impl Board {
    /// Starts a level. All seats start on the same cell if the map has only one start.
    pub fn new(map: &Map, seats: Seat) -> Self {
        let facing = Facing::Down;
        let players = (0..seats).zip(map.starts.iter().cycle());
        let enemies = map.enemies.iter().zip(FIRST_FREE_ID..);
        Self {
            grid: map.grid.clone(),
            age: 0,
            players: players.map(|(seat, &cell)| Player { seat, cell, facing }).collect(),
            enemies: enemies.map(|(&(kind, cell), id)| Enemy { id, kind, cell, facing }).collect(),
            bombs: Vec::new(),
            flames: Vec::new(),
            next_id: FIRST_FREE_ID + map.enemies.len() as EntityId,
        }
    }

    /// Returns a cell's tile. Every cell beyond the grid is solid.
    pub fn tile(&self, cell: Cell) -> u8 {
        self.grid.get(cell.col, cell.row).unwrap_or(SOLID)
    }

    pub fn is_free(&self, cell: Cell) -> bool {
        !matches!(self.tile(cell), SOLID | BROKEN)
    }

    /// Puts out fire whose last tick has passed, before anyone can step into it.
    pub fn begin_tick(&mut self) {
        let age = self.age + 1;
        self.flames.retain(|flame| age < flame.exploded_at + FIRE_TICKS);
    }

    /// Applies a press, and returns the cell that the player stepped onto, if any.
    pub fn press(&mut self, seat: Seat, press: Press, events: &mut Vec<Event>) -> Option<Cell> {
        let index = self.players.iter().position(|player| player.seat == seat)?;
        let cell = self.players[index].cell;
        match press {
            Press::Step(facing) => {
                let cell = Some(cell.towards(facing)).filter(|next| self.is_free(*next))?;
                self.players[index] = Player { seat, cell, facing };
                Some(cell)
            }
            Press::Bomb => {
                let id = self.new_id();
                self.bombs.push(Bomb { id, owner: seat, cell, lit_at: self.age + 1 });
                events.push(Event::new("bomb"));
                None
            }
        }
    }

    /// Ages the level, moves enemies, sets off bombs and removes the enemies in fire.
    pub fn finish_tick(&mut self, rng: &mut Rng, events: &mut Vec<Event>) {
        self.age += 1;
        if self.age.is_multiple_of(ENEMY_STEP_TICKS) {
            self.move_enemies(rng);
        }
        self.explode(events);
        if !self.flames.is_empty() {
            let burnt = |enemy: &mut Enemy| self.flames.iter().any(|it| it.cell == enemy.cell);
            let removed = self.enemies.extract_if(.., burnt);
            events.extend(removed.map(|enemy| event_at("defeat", enemy.cell)));
        }
    }

    /// Returns the age at which the level next changes without a press.
    pub fn next_change(&self) -> Tick {
        let blasts = self.bombs.iter().map(|bomb| bomb.lit_at + FUSE_TICKS);
        let fire_ends = self.flames.iter().map(|flame| flame.exploded_at + FIRE_TICKS);
        blasts.chain(fire_ends).fold((self.age + 1).next_multiple_of(ENEMY_STEP_TICKS), Tick::min)
    }

    /// Returns the cause of death for a player who is on this cell, if it is deadly.
    pub fn death_cause(&self, cell: Cell) -> Option<Cause> {
        if let Some(flame) = self.flames.iter().find(|flame| flame.cell == cell) {
            Some(Cause::Fire(flame.owner))
        } else if let Some(enemy) = self.enemies.iter().find(|enemy| enemy.cell == cell) {
            Some(Cause::Enemy(enemy.kind))
        } else {
            (self.tile(cell) == SOLID).then_some(Cause::Crushed)
        }
    }

    /// Lists the directions that an enemy may take on its next step.
    pub fn choices(&self, kind: EnemyKind, cell: Cell, facing: Facing) -> Vec<Facing> {
        let clockwise = DIRECTIONS
            .into_iter()
            .cycle()
            .skip_while(|direction| *direction != facing)
            .take(DIRECTIONS.len());
        let mut free: Vec<_> =
            clockwise.filter(|direction| self.is_free(cell.towards(*direction))).collect();
        if kind == EnemyKind::Yellow || free.first() == Some(&facing) {
            free.truncate(1);
        }
        free
    }

    fn move_enemies(&mut self, rng: &mut Rng) {
        for index in 0..self.enemies.len() {
            let Enemy { kind, cell, facing, .. } = self.enemies[index];
            let direction = match self.choices(kind, cell, facing)[..] {
                [] => continue,
                [only] => only,
                ref directions => directions[rng.random_range(0..directions.len() as u32) as usize],
            };
            self.enemies[index].facing = direction;
            self.enemies[index].cell = cell.towards(direction);
        }
    }

    fn explode(&mut self, events: &mut Vec<Event>) {
        let due = self.bombs.partition_point(|bomb| bomb.lit_at + FUSE_TICKS <= self.age);
        if due == 0 {
            return;
        }
        let walls_before = self.grid.clone();
        for bomb in self.bombs.drain(..due).collect::<Vec<_>>() {
            events.push(event_at("explosion", bomb.cell));
            for (cell, direction) in blast(&walls_before, bomb.cell) {
                let id = self.new_id();
                self.flames.push(Flame {
                    id,
                    owner: bomb.owner,
                    cell,
                    direction,
                    exploded_at: self.age,
                });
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

/// Lists the cells that a bomb's fire covers, each with the direction that the fire spread in.
pub fn blast(walls: &Grid, centre: Cell) -> Vec<(Cell, Option<Facing>)> {
    blast_within(walls, centre, BLAST_REACH)
}

/// Does what [`blast`] does, for fire that reaches this many cells each way.
pub fn blast_within(walls: &Grid, centre: Cell, reach: usize) -> Vec<(Cell, Option<Facing>)> {
    let mut cells = vec![(centre, None)];
    for direction in DIRECTIONS {
        let mut cell = centre;
        for _ in 0..reach {
            cell = cell.towards(direction);
            let tile = walls.get(cell.col, cell.row).unwrap_or(SOLID);
            if tile != SOLID {
                cells.push((cell, Some(direction)));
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

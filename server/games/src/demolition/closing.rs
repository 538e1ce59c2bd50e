//! The walls that close in at the end of a round.

use labcade_shared::{
    TICKS_PER_SECOND, Tick,
    scene::{Animation, Entity, EntityId, Event, Grid, Scene},
};

use super::{
    draw,
    map::{Cell, SOLID},
};

/// The length of a round's last part, during which every cell is walled up.
pub const CLOSING_TICKS: Tick = 30 * TICKS_PER_SECOND;
/// How long a cell is marked before its wall lands.
const WARNING_TICKS: Tick = 60;
/// The first entity id for warning marks. It is past any id that a round's bombs and fire reach in
/// real play.
const FIRST_WARNING_ID: EntityId = 1 << 20;

/// A closing wall that has not yet landed.
#[derive(Clone, Copy)]
pub struct ClosingWall {
    pub age: Tick,
    pub cell: Cell,
}

#[derive(Default)]
pub struct Closing {
    /// The walls still to land, with the next one last.
    pub walls: Vec<ClosingWall>,
    /// The age at which the alarm sounds.
    alarm: Tick,
}

impl Closing {
    /// Plans when each cell is walled up. Walls land ring by ring from the corners, and mirrored
    /// cells go together so that no start is favoured. The final wall lands at the age `end`.
    pub fn new(grid: &Grid, end: Tick) -> Self {
        let (cols, rows) = (grid.cols(), grid.rows());
        let depth = |cell: &Cell| {
            let across = cell.col.min(cols - 1 - cell.col);
            let down = cell.row.min(rows - 1 - cell.row);
            std::cmp::Reverse((across.min(down), across + down, across))
        };
        let cells = (0..rows).flat_map(|row| (0..cols).map(move |col| Cell { row, col }));
        let mut open: Vec<_> = cells.filter(|it| grid.get(it.col, it.row) != Some(SOLID)).collect();
        open.sort_by_key(depth);
        let groups: Vec<_> = open.chunk_by(|a, b| depth(a) == depth(b)).collect();
        let span = CLOSING_TICKS - WARNING_TICKS;
        let timed = groups.iter().zip(0..).flat_map(|(group, from_last): (_, Tick)| {
            let age = end - span * from_last / groups.len() as Tick;
            group.iter().map(move |&cell| ClosingWall { age, cell })
        });
        Self { walls: timed.collect(), alarm: end - CLOSING_TICKS }
    }

    /// Walls up the cells that are due, and returns them.
    pub fn step(&mut self, age: Tick, grid: &mut Grid, events: &mut Vec<Event>) -> Vec<Cell> {
        if age == self.alarm {
            events.push(Event::new("alarm"));
        }
        let due = std::iter::from_fn(|| self.walls.pop_if(|wall| wall.age <= age));
        let cells: Vec<_> = due.map(|wall| wall.cell).collect();
        cells.iter().for_each(|cell| grid.set(cell.col, cell.row, SOLID));
        events.extend((!cells.is_empty()).then(|| Event::new("slam")));
        cells
    }

    /// Returns the cells that are walled up last, if any wall lands by this age.
    pub fn refuge(&self, age: Tick) -> Option<Vec<Cell>> {
        self.walls.last().filter(|next| next.age <= age)?;
        let last = self.walls.chunk_by(|a, b| a.age == b.age).next()?;
        Some(last.iter().map(|wall| wall.cell).collect())
    }

    /// Marks the cells whose walls are about to land.
    pub fn draw(&self, age: Tick, scene: &mut Scene) {
        let started = scene.tick.saturating_sub(age);
        let walls = self.walls.iter().enumerate().rev();
        let imminent = walls.take_while(|(_, wall)| wall.age <= age + WARNING_TICKS);
        scene.entities.extend(imminent.map(|(index, wall)| Entity {
            animation: Animation::once(started + wall.age - WARNING_TICKS, 4, 15),
            ..draw::on_cell(FIRST_WARNING_ID + index as EntityId, "warning", wall.cell)
        }));
    }
}

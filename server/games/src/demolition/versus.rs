//! The mode `versus`, in which the last player alive wins each round.

use std::sync::{Arc, LazyLock};

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{Animation, Banner, Counter, Entity, EntityId, Event, Phase, Scene, Stage},
};

use super::{
    INFO,
    board::{Board, Press},
    bot::{Bot, Skill},
    draw, load,
    map::{Cell, Map, SOLID},
};
use crate::{
    game::Match,
    pack::{Report, shipped_files},
    play::{Controller, Input, Rng, Setup, SetupError},
};

const ROUNDS_TO_WIN: u8 = 3;
/// After this many drawn rounds the standings decide the match, so that idle seats cannot play for
/// ever.
const MAX_DRAWN_ROUNDS: u8 = 3;
pub const ROUND_TICKS: Tick = 75 * TICKS_PER_SECOND;
/// The length of a round's last part, during which every cell is walled up.
pub const CLOSING_TICKS: Tick = 30 * TICKS_PER_SECOND;
/// How long a cell is marked before its wall lands.
const WARNING_TICKS: Tick = 60;
/// The pause between rounds, which is long enough to read who won.
pub const BREAK_TICKS: Tick = 75;
/// The first entity id for warning marks. It is past any id that a round's bombs and fire reach in
/// real play.
const FIRST_WARNING_ID: EntityId = 1 << 20;

static SHIPPED_MAPS: LazyLock<Vec<Arc<Map>>> = LazyLock::new(|| {
    let source = shipped_files(INFO.id, INFO.default_pack).unwrap_or_default();
    load::read(&source, &mut Report::default()).unwrap_or_default().versus
});

/// A closing wall that has not yet landed.
#[derive(Clone, Copy)]
pub struct ClosingWall {
    pub age: Tick,
    pub cell: Cell,
}

pub struct Versus {
    maps: Vec<Arc<Map>>,
    stage: Arc<Stage>,
    rng: Rng,
    /// Each seat's bot, or `None` if a person plays it.
    bots: Vec<Option<Bot>>,
    wins: Vec<u8>,
    drawn_rounds: u8,
    round: u8,
    board: Board,
    /// The walls still to land, with the next one last.
    closing_walls: Vec<ClosingWall>,
    /// The round's age when it was decided, and its winner.
    decided: Option<(Tick, Option<Seat>)>,
    over: bool,
}

impl Versus {
    /// Starts a match on the pack's maps that have enough starts, or else on the shipped ones.
    pub fn new(own_maps: &[Arc<Map>], setup: &Setup) -> Result<Self, SetupError> {
        let seats = setup.seat_count();
        let mut maps = own_maps.to_vec();
        maps.retain(|map| map.starts.len() >= seats.into());
        if maps.is_empty() {
            maps.clone_from(&SHIPPED_MAPS);
        }
        let first = maps.first().ok_or_else(|| SetupError("there is no versus map".into()))?;
        let board = Board::new(first, seats);
        let bots = setup.seats.iter().zip(0..).map(|(controller, seat)| match controller {
            Controller::Person => Ok(None),
            Controller::Bot(name) => Ok(Some(Bot::new(seat, Skill::named(name), setup.seed))),
            Controller::Fighter { .. } => Err(SetupError("demolition takes no fighters".into())),
        });
        Ok(Self {
            maps,
            stage: draw::versus_stage(seats),
            rng: setup.rng(),
            bots: bots.collect::<Result<_, _>>()?,
            wins: vec![0; seats.into()],
            drawn_rounds: 0,
            round: 0,
            closing_walls: closing_walls(&board),
            board,
            decided: None,
            over: false,
        })
    }

    fn next_round(&mut self) {
        self.round += 1;
        let map = &self.maps[usize::from(self.round) % self.maps.len()];
        self.board = Board::new(map, self.wins.len() as Seat);
        self.closing_walls = closing_walls(&self.board);
        self.decided = None;
    }

    fn press(&mut self, seat: Seat, press: Press, events: &mut Vec<Event>) {
        if self.board.press(seat, press, events).is_some() {
            self.remove_dead(events);
        }
    }

    fn remove_dead(&mut self, events: &mut Vec<Event>) {
        for index in (0..self.board.players.len()).rev() {
            if let Some(cause) = self.board.death_cause(self.board.players[index].cell) {
                let player = self.board.players.remove(index);
                cause.report(player.seat, player.cell.centre(), events);
            }
        }
    }

    fn close_in(&mut self, events: &mut Vec<Event>) {
        let age = self.board.age;
        if age == ROUND_TICKS - CLOSING_TICKS {
            events.push(Event::new("alarm"));
        }
        if self.closing_walls.last().is_some_and(|wall| wall.age <= age) {
            events.push(Event::new("slam"));
        }
        while let Some(ClosingWall { cell, .. }) = self.closing_walls.pop_if(|wall| wall.age <= age)
        {
            self.board.grid.set(cell.col, cell.row, SOLID);
            self.board.enemies.retain(|enemy| enemy.cell != cell);
            self.board.bombs.retain(|bomb| bomb.cell != cell);
        }
    }

    fn decide_round(&mut self, events: &mut Vec<Event>) {
        let winner = self.board.players.first().map(|player| player.seat);
        match winner {
            Some(seat) => self.wins[usize::from(seat)] += 1,
            None => self.drawn_rounds += 1,
        }
        self.decided = Some((self.board.age, winner));
        self.board.bombs.clear();
        self.closing_walls.clear();
        self.over = self.wins.contains(&ROUNDS_TO_WIN) || self.drawn_rounds == MAX_DRAWN_ROUNDS;
        events.push(Event { seat: winner, ..Event::new(Event::LEVEL) });
        if self.over {
            events.push(Event::new("win"));
        }
    }

    /// Returns the seat that has won the most rounds, unless there is a tie.
    fn leader(&self) -> Option<Seat> {
        let most = self.wins.iter().max()?;
        let mut leaders = self.wins.iter().zip(0..).filter(|(wins, _)| *wins == most);
        leaders.next().filter(|_| leaders.next().is_none()).map(|(_, seat)| seat)
    }

    fn banner(&self, scene: &Scene) -> Option<Banner> {
        let name = |seat: Seat| scene.players.get(usize::from(seat)).map(|player| &player.name);
        let (title, line) = if self.over {
            match self.leader().and_then(name) {
                Some(name) => ("WINNER".into(), name.clone()),
                None => ("DRAW".into(), "No one is ahead".into()),
            }
        } else {
            let winner = self.decided?.1.and_then(name).map_or("No one", |name| name);
            (format!("ROUND {}", self.round + 1).into(), format!("{winner} takes it").into())
        };
        let standing: Vec<_> = self.wins.iter().map(u8::to_string).collect();
        Some(Banner { title, lines: vec![line, standing.join(" - ").into()] })
    }
}

impl Match for Versus {
    fn step(&mut self, _tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        self.board.begin_tick();
        if let Some((decided, _)) = self.decided {
            self.board.age += 1;
            if self.board.age == decided + BREAK_TICKS {
                self.next_round();
            }
            return;
        }
        for input in inputs {
            let is_person = matches!(self.bots.get(usize::from(input.seat)), Some(None));
            if let Some(press) = Press::of(input).filter(|_| is_person) {
                self.press(input.seat, press, events);
            }
        }
        for seat in 0..self.bots.len() {
            let plan =
                self.bots[seat].as_mut().map(|bot| bot.fight(&self.board, &self.closing_walls));
            for press in plan.into_iter().flatten() {
                self.press(seat as Seat, press, events);
            }
        }
        self.board.finish_tick(&mut self.rng, events);
        self.close_in(events);
        self.remove_dead(events);
        if self.board.players.len() <= 1 {
            self.decide_round(events);
        }
    }

    fn draw(&self, scene: &mut Scene) {
        draw::board(&self.board, &self.stage, scene);
        let age = self.board.age;
        let started = scene.tick.saturating_sub(age);
        let closing_walls = self.closing_walls.iter().enumerate().rev();
        let imminent = closing_walls.take_while(|(_, wall)| wall.age <= age + WARNING_TICKS);
        scene.entities.extend(imminent.map(|(index, wall)| Entity {
            animation: Animation::once(started + wall.age - WARNING_TICKS, 4, 15),
            ..draw::on_cell(FIRST_WARNING_ID + index as EntityId, "warning", wall.cell)
        }));
        scene.level = self.round.into();
        scene.cut = self.round;

        let left = ROUND_TICKS - self.decided.map_or(age, |(decided, _)| decided);
        let per_tick = if self.decided.is_some() { 0 } else { -1 };
        let hud = &mut scene.hud.shared;
        hud.set("time", Counter { per_tick, ..Counter::seconds_left(left) });
        hud.set("round", self.round + 1).set("sudden_death", left <= CLOSING_TICKS);
        hud.set("winner", self.over.then(|| self.leader()).flatten());
        scene.hud.seats.resize_with(self.wins.len(), Default::default);
        for ((hud, wins), seat) in scene.hud.seats.iter_mut().zip(&self.wins).zip(0..) {
            let alive = self.board.players.iter().any(|player| player.seat == seat);
            hud.set("score", *wins).set("alive", alive);
        }
        scene.banner = self.banner(scene);
        if self.over {
            scene.phase = Phase::Ended;
        }
    }

    fn score(&self, seat: Seat) -> i64 {
        self.wins.get(usize::from(seat)).copied().unwrap_or(0).into()
    }

    fn call_time(&mut self) {
        self.over = true;
    }
}

/// Plans when each cell is walled up, with the earliest last. Walls land ring by ring from the
/// corners, and mirrored cells go together so that no start is favoured. The final wall lands as
/// the round's time runs out.
fn closing_walls(board: &Board) -> Vec<ClosingWall> {
    let (cols, rows) = (board.grid.cols(), board.grid.rows());
    let depth = |cell: &Cell| {
        let (across, down) = (cell.col.min(cols - 1 - cell.col), cell.row.min(rows - 1 - cell.row));
        std::cmp::Reverse((across.min(down), across + down, across))
    };
    let cells = (0..rows).flat_map(|row| (0..cols).map(move |col| Cell { row, col }));
    let mut open: Vec<_> = cells.filter(|cell| board.tile(*cell) != SOLID).collect();
    open.sort_by_key(depth);
    let groups: Vec<_> = open.chunk_by(|a, b| depth(a) == depth(b)).collect();
    let span = CLOSING_TICKS - WARNING_TICKS;
    let timed = groups.iter().zip(0..).flat_map(|(group, from_last): (_, Tick)| {
        let age = ROUND_TICKS - span * from_last / groups.len() as Tick;
        group.iter().map(move |&cell| ClosingWall { age, cell })
    });
    timed.collect()
}

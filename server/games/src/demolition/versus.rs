//! `versus`: rounds that the last one alive takes.

use std::sync::{Arc, LazyLock};

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{Animation, Banner, Counter, Entity, EntityId, Event, Phase, Scene, Stage},
};

use super::{
    INFO,
    board::{Board, Press, event_at},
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
/// After this many drawn rounds the standing decides, so that idle seats cannot play for ever.
const MAX_DRAWN_ROUNDS: u8 = 3;
pub const ROUND_TICKS: Tick = 75 * TICKS_PER_SECOND;
/// The end of a round, over which every cell is walled up.
pub const CLOSING_TICKS: Tick = 30 * TICKS_PER_SECOND;
/// How long a cell is marked before its wall lands.
const WARNING_TICKS: Tick = 60;
/// Long enough to read who took the round.
pub const BREAK_TICKS: Tick = 75;
/// Past any id that a round's bombs and fire reach in real play.
const FIRST_WARNING_ID: EntityId = 1 << 20;

static SHIPPED_MAPS: LazyLock<Vec<Arc<Map>>> = LazyLock::new(|| {
    let source = shipped_files(INFO.id, INFO.default_pack).unwrap_or_default();
    load::read(&source, &mut Report::default()).unwrap_or_default().versus
});

/// A wall that is yet to land.
#[derive(Clone, Copy)]
pub struct Fall {
    pub age: Tick,
    pub cell: Cell,
}

pub struct Versus {
    maps: Vec<Arc<Map>>,
    stage: Arc<Stage>,
    rng: Rng,
    /// For each seat, unless a person plays it.
    bots: Vec<Option<Bot>>,
    wins: Vec<u8>,
    drawn_rounds: u8,
    round: u8,
    board: Board,
    /// Soonest last.
    falls: Vec<Fall>,
    /// The round's age when it was decided, and who took it.
    decided: Option<(Tick, Option<Seat>)>,
    over: bool,
}

impl Versus {
    /// Plays the pack's maps that have enough starts, or else the shipped ones.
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
            falls: falls(&board),
            board,
            decided: None,
            over: false,
        })
    }

    fn next_round(&mut self) {
        self.round += 1;
        let map = &self.maps[usize::from(self.round) % self.maps.len()];
        self.board = Board::new(map, self.wins.len() as Seat);
        self.falls = falls(&self.board);
        self.decided = None;
    }

    fn press(&mut self, seat: Seat, press: Press, events: &mut Vec<Event>) {
        if self.board.press(seat, press, events).is_some() {
            self.remove_harmed(events);
        }
    }

    fn remove_harmed(&mut self, events: &mut Vec<Event>) {
        for index in (0..self.board.heroes.len()).rev() {
            if let Some(cause) = self.board.harm(self.board.heroes[index].cell) {
                let hero = self.board.heroes.remove(index);
                events.push(event_at(Event::DEATH, hero.cell).to(hero.seat).coded(cause));
            }
        }
    }

    fn close_in(&mut self, events: &mut Vec<Event>) {
        let age = self.board.age;
        if age == ROUND_TICKS - CLOSING_TICKS {
            events.push(Event::new("alarm"));
        }
        if self.falls.last().is_some_and(|fall| fall.age <= age) {
            events.push(Event::new("slam"));
        }
        while let Some(Fall { cell, .. }) = self.falls.pop_if(|fall| fall.age <= age) {
            self.board.grid.set(cell.col, cell.row, SOLID);
            self.board.enemies.retain(|enemy| enemy.cell != cell);
            self.board.bombs.retain(|bomb| bomb.cell != cell);
        }
    }

    fn decide_round(&mut self, events: &mut Vec<Event>) {
        let taker = self.board.heroes.first().map(|hero| hero.seat);
        match taker {
            Some(seat) => self.wins[usize::from(seat)] += 1,
            None => self.drawn_rounds += 1,
        }
        self.decided = Some((self.board.age, taker));
        self.board.bombs.clear();
        self.falls.clear();
        self.over = self.wins.contains(&ROUNDS_TO_WIN) || self.drawn_rounds == MAX_DRAWN_ROUNDS;
        events.push(Event { seat: taker, ..Event::new(Event::LEVEL) });
        if self.over {
            events.push(Event::new("win"));
        }
    }

    /// The seat with the most rounds, unless that is shared.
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
            let taker = self.decided?.1.and_then(name).map_or("No one", |name| name);
            (format!("ROUND {}", self.round + 1).into(), format!("{taker} takes it").into())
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
            let plan = self.bots[seat].as_mut().map(|bot| bot.fight(&self.board, &self.falls));
            for press in plan.into_iter().flatten() {
                self.press(seat as Seat, press, events);
            }
        }
        self.board.finish_tick(&mut self.rng, events);
        self.close_in(events);
        self.remove_harmed(events);
        if self.board.heroes.len() <= 1 {
            self.decide_round(events);
        }
    }

    fn draw(&self, scene: &mut Scene) {
        draw::board(&self.board, &self.stage, scene);
        let age = self.board.age;
        let started = scene.tick.saturating_sub(age);
        let falls = self.falls.iter().enumerate().rev();
        let imminent = falls.take_while(|(_, fall)| fall.age <= age + WARNING_TICKS);
        scene.entities.extend(imminent.map(|(index, fall)| Entity {
            animation: Animation::once(started + fall.age - WARNING_TICKS, 4, 15),
            ..draw::on_cell(FIRST_WARNING_ID + index as EntityId, "warning", fall.cell)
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
            let alive = self.board.heroes.iter().any(|hero| hero.seat == seat);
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

/// When each cell is walled up, soonest last: ring by ring from the corners, with mirrored cells
/// together so that no start is favoured. The last lands as the round's time runs out.
fn falls(board: &Board) -> Vec<Fall> {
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
        group.iter().map(move |&cell| Fall { age, cell })
    });
    timed.collect()
}

//! Plays a match, with its boards, lives, homes and scores, for one frog or a race.

use std::sync::Arc;

use labcade_shared::{
    Seat, Tick,
    scene::{Death, Event, Phase, SUBPIXELS, Scene, Tally},
};

use super::{
    arcade::LAPS,
    board::{Board, CELL, CELL_PIXELS, TURN},
    draw,
    frog::{Cause, Fate, Frog, Key, World},
    stage::Scenery,
};
use crate::{
    game::Match,
    play::{Action, Input},
};

const LIVES: u8 = 3;
const POINTS_PER_LANE: i64 = 10;
const POINTS_PER_HOME: i64 = 50;
const POINTS_FOR_GIRL: i64 = 200;
const POINTS_PER_BOARD: i64 = 1_000;
/// A board's par is this many turns for each home. Each turn under par earns a bonus.
const PAR_TURNS_PER_HOME: i64 = 30;
const POINTS_PER_SPARE_TURN: i64 = 10;

/// The mode, difficulty and number of seats of a match.
#[derive(Clone, Copy)]
pub struct MatchSettings {
    pub by_turns: bool,
    pub difficulty: &'static str,
    pub seats: Seat,
}

/// One seat's frog, lives and score.
pub struct Player {
    pub frog: Frog,
    pub lives: u8,
    pub score: i64,
    /// How the frog died, and on which tick.
    pub death: Option<(Cause, Tick)>,
    /// The tick of the frog's last hop.
    pub hopped_at: Tick,
    /// A count of the seat's frogs, so that clients do not slide a new one from where the last one
    /// was.
    pub warp: u8,
    furthest_lane: i32,
}

pub struct FroggerMatch {
    /// The boards to play. There is at least one.
    boards: Vec<Arc<Board>>,
    pub settings: MatchSettings,
    pub index: usize,
    pub scenery: Scenery,
    /// How many ticks the world has moved on this board.
    pub time: Tick,
    /// How many ticks the world has moved on all boards.
    pub elapsed: Tick,
    pub claims: Vec<Option<Seat>>,
    pub players: Vec<Player>,
    pub phase: Phase,
    tick: Tick,
}

impl FroggerMatch {
    /// Starts a match. Returns `None` if there is no board.
    pub fn new(boards: Vec<Arc<Board>>, settings: MatchSettings) -> Option<Self> {
        let first = boards.first()?;
        let player = |_| Player {
            frog: Frog::at_start(first),
            lives: first.lives.unwrap_or(LIVES),
            score: 0,
            death: None,
            hopped_at: 0,
            warp: 0,
            furthest_lane: first.start.1,
        };
        Some(Self {
            settings,
            index: 0,
            scenery: Scenery::new(first, settings),
            time: 0,
            elapsed: 0,
            claims: vec![None; first.objects().count()],
            players: (0..settings.seats).map(player).collect(),
            phase: Phase::Playing,
            tick: 0,
            boards,
        })
    }

    pub fn board(&self) -> &Board {
        &self.boards[self.index]
    }

    /// Returns the current lap of the mode `arcade`, counted from 1.
    pub fn lap(&self) -> usize {
        self.index * LAPS / self.boards.len() + 1
    }

    pub fn world(&self) -> World<'_> {
        let usual_jump = match self.settings.difficulty {
            "easy" => 4,
            "hard" => 2,
            _ => 3,
        };
        let board = self.board();
        World { board, jump: board.jump.unwrap_or(usual_jump), claims: &self.claims }
    }

    /// Lists the seat that has filled each home of this board, if any.
    pub fn holders(&self) -> impl Iterator<Item = Option<Seat>> {
        self.board().homes().map(|(home, ..)| self.claims[home.index])
    }

    pub fn homes_of(&self, seat: Seat) -> usize {
        self.holders().filter(|holder| *holder == Some(seat)).count()
    }

    /// Returns the seat with the highest score, unless there is a tie.
    pub fn leader(&self) -> Option<Seat> {
        let best = self.players.iter().map(|player| player.score).max()?;
        let mut leaders = self.players.iter().zip(0..).filter(|(player, _)| player.score == best);
        leaders.next().filter(|_| leaders.next().is_none()).map(|(_, seat)| seat)
    }

    fn player(&mut self, seat: Seat) -> &mut Player {
        &mut self.players[usize::from(seat)]
    }

    fn next_frog(&mut self, seat: Seat) {
        let frog = Frog::at_start(self.board());
        let player = self.player(seat);
        if player.lives > 0 {
            let warp = player.warp.wrapping_add(1);
            *player = Player {
                frog,
                death: None,
                hopped_at: 0,
                warp,
                furthest_lane: frog.lane,
                ..*player
            };
        }
    }

    fn advance_time(&mut self, ticks: Tick) {
        self.time += ticks;
        self.elapsed += ticks;
    }

    fn press(&mut self, seat: Seat, key: Key, events: &mut Vec<Event>) {
        let Player { frog: before, death, .. } = *self.player(seat);
        if death.is_some() {
            if self.settings.by_turns {
                self.next_frog(seat);
            }
            return;
        }
        if !before.obeys(key) {
            return;
        }
        let mut frog = before;
        let fate = if self.settings.by_turns {
            let fate = self.world().turn(&mut frog, key, self.time);
            self.advance_time(TURN);
            fate
        } else {
            self.world().hop(&mut frog, key, self.time)
        };
        if key != Key::Wait {
            self.player(seat).hopped_at = self.tick;
            let leapt = (frog.lane - before.lane).abs() > 1;
            events.push(Event::new(if leapt { "jump" } else { "hop" }));
        }
        self.apply_fate(seat, frog, fate, events);
    }

    /// Moves the world and every living frog by one tick.
    fn move_world(&mut self, events: &mut Vec<Event>) {
        let (board, time) = (self.index, self.time);
        self.advance_time(1);
        for seat in 0..self.settings.seats {
            let Player { mut frog, death, .. } = *self.player(seat);
            if death.is_none() && self.is_playing_board(board) {
                let fate = self.world().tick(&mut frog, time);
                self.apply_fate(seat, frog, fate, events);
            }
        }
    }

    fn is_playing_board(&self, board: usize) -> bool {
        self.index == board && self.phase == Phase::Playing
    }

    fn apply_fate(&mut self, seat: Seat, mut frog: Frog, fate: Fate, events: &mut Vec<Event>) {
        let (tick, board) = (self.tick, self.board());
        let row = board.lanes.len() as i32 - 1 - frog.lane;
        if matches!(fate, Fate::Dead(_)) {
            frog.middle = frog.middle.clamp(CELL / 2, board.cols * CELL - CELL / 2);
        }
        let place = (frog.middle / SUBPIXELS, row * CELL_PIXELS + CELL_PIXELS / 2);
        let event = |kind: &str| Event::new(kind).to(seat).at(place.0, place.1);
        let girl = self.world().girl_met(frog, self.time);
        let player = self.player(seat);
        player.frog = frog;
        if let Fate::Dead(cause) = fate {
            player.death = Some((cause, tick));
            player.lives -= 1;
            events.push(event(Event::DEATH).coded(draw::cause_code(cause)));
            let (words, line) = draw::cause_words(cause);
            events.extend(Death::notes(seat, None, words, line));
            if self.players.iter().all(|player| player.lives == 0) {
                self.end(Phase::Lost, events);
            }
            return;
        }
        player.score += POINTS_PER_LANE * i64::from((frog.lane - player.furthest_lane).max(0));
        player.furthest_lane = player.furthest_lane.max(frog.lane);
        if let Some(log) = girl {
            player.score += POINTS_FOR_GIRL;
            self.claims[log] = Some(seat);
            events.push(event("girl"));
        }
        if let Fate::Home(home) = fate {
            let spare_turns = i64::from(frog.clock.unwrap_or(0) / TURN);
            self.player(seat).score += POINTS_PER_HOME + POINTS_PER_SPARE_TURN * spare_turns;
            self.claims[home] = Some(seat);
            events.push(event("home"));
            if self.holders().all(|holder| holder.is_some()) {
                self.complete_board(events);
            } else {
                self.next_frog(seat);
            }
        }
    }

    /// Scores a board and starts the next. In a race, the board's points go to whoever filled the
    /// most homes, so waiting to take the last one gains nothing.
    fn complete_board(&mut self, events: &mut Vec<Event>) {
        let par = PAR_TURNS_PER_HOME * self.holders().count() as i64;
        let bonus = POINTS_PER_SPARE_TURN * (par - i64::from(self.time / TURN)).max(0);
        let most = (0..self.settings.seats).map(|seat| self.homes_of(seat)).max();
        for seat in 0..self.settings.seats {
            if Some(self.homes_of(seat)) == most {
                self.player(seat).score += POINTS_PER_BOARD + bonus;
            }
        }
        events.push(Event::new(Event::LEVEL));
        let label = if self.settings.seats > 1 { "Most homes" } else { "Every home filled" };
        let time = format!("Time: {} s", self.time / TURN).into();
        let rows = vec![(label.into(), POINTS_PER_BOARD), (time, bonus)];
        events.extend(
            Tally { title: format!("BOARD {} CLEAR", self.index + 1).into(), rows }.notes(),
        );
        if self.index + 1 == self.boards.len() {
            return self.end(Phase::Won, events);
        }
        self.index += 1;
        self.time = 0;
        self.claims = vec![None; self.board().objects().count()];
        self.scenery = Scenery::new(self.board(), self.settings);
        let lives = self.board().lives;
        for player in self.players.iter_mut().filter(|player| player.lives > 0) {
            player.lives = lives.unwrap_or(player.lives);
        }
        (0..self.settings.seats).for_each(|seat| self.next_frog(seat));
    }

    fn end(&mut self, solo_phase: Phase, events: &mut Vec<Event>) {
        self.phase = if self.settings.seats > 1 { Phase::Ended } else { solo_phase };
        events.push(Event::new(if self.phase == Phase::Lost { "lose" } else { "win" }));
    }
}

impl Match for FroggerMatch {
    fn step(&mut self, tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        self.tick = tick;
        let (board, by_turns) = (self.index, self.settings.by_turns);
        for seat in 0..self.settings.seats {
            if !by_turns && self.player(seat).death.is_some_and(|(_, died)| tick == died + TURN) {
                self.next_frog(seat);
            }
        }
        for input in inputs {
            let Action::Key { key, down: true } = &input.action else { continue };
            let key = Key::ALL.into_iter().find(|known| known.name() == key);
            if let Some(key) = key.filter(|_| self.phase == Phase::Playing) {
                self.press(input.seat, key, events);
            }
        }
        if !by_turns && self.is_playing_board(board) {
            self.move_world(events);
        }
    }

    fn draw(&self, scene: &mut Scene) {
        draw::draw_match(self, scene);
    }

    fn waits_for_input(&self) -> bool {
        self.settings.by_turns
    }

    fn score(&self, seat: Seat) -> i64 {
        self.players.get(usize::from(seat)).map_or(0, |player| player.score)
    }

    fn call_time(&mut self) {
        self.end(Phase::Lost, &mut Vec::new());
    }
}

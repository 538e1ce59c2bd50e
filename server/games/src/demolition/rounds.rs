//! Keeps the standings of a match of rounds, as `versus` and `battle` play them.

use labcade_shared::{
    Seat, Tick,
    scene::{Banner, Counter, Event, Phase, Scene},
};

use super::closing::CLOSING_TICKS;
use crate::play::{Controller, Setup, SetupError};

const ROUNDS_TO_WIN: u8 = 3;
/// After this many drawn rounds the standings decide the match, so that idle seats cannot play for
/// ever.
const MAX_DRAWN_ROUNDS: u8 = 3;

/// Makes each seat's bot from its name. A person's seat has none.
pub fn seat_bots<T>(
    setup: &Setup,
    make: impl Fn(Seat, &str) -> T,
) -> Result<Vec<Option<T>>, SetupError> {
    let bots = setup.seats.iter().zip(0..).map(|(controller, seat)| match controller {
        Controller::Person => Ok(None),
        Controller::Bot(name) => Ok(Some(make(seat, name))),
        Controller::Fighter { .. } => Err(SetupError("demolition takes no fighters".into())),
    });
    bots.collect()
}

pub struct Rounds {
    wins: Vec<u8>,
    drawn: u8,
    /// The current round, counted from 0.
    pub number: u8,
    /// The round's age when it was decided, and its winner.
    pub decided: Option<(Tick, Option<Seat>)>,
    pub over: bool,
}

impl Rounds {
    pub fn new(seats: Seat) -> Self {
        Self { wins: vec![0; seats.into()], drawn: 0, number: 0, decided: None, over: false }
    }

    pub fn score(&self, seat: Seat) -> i64 {
        self.wins.get(usize::from(seat)).copied().unwrap_or(0).into()
    }

    pub fn start_next(&mut self) {
        self.number += 1;
        self.decided = None;
    }

    pub fn decide(&mut self, age: Tick, winner: Option<Seat>, events: &mut Vec<Event>) {
        match winner {
            Some(seat) => self.wins[usize::from(seat)] += 1,
            None => self.drawn += 1,
        }
        self.decided = Some((age, winner));
        self.over = self.wins.contains(&ROUNDS_TO_WIN) || self.drawn == MAX_DRAWN_ROUNDS;
        events.push(Event { seat: winner, ..Event::new(Event::LEVEL) });
        if self.over {
            events.push(Event::new("win"));
        }
    }

    /// Draws the clock, the standings and the banner of a round that ends at the age `end`.
    pub fn draw(&self, age: Tick, end: Tick, is_alive: impl Fn(Seat) -> bool, scene: &mut Scene) {
        scene.level = self.number.into();
        scene.cut = self.number;
        let left = end.saturating_sub(self.decided.map_or(age, |(decided, _)| decided));
        let per_tick = if self.decided.is_some() { 0 } else { -1 };
        let hud = &mut scene.hud.shared;
        hud.set("time", Counter { per_tick, ..Counter::seconds_left(left) });
        hud.set("round", self.number + 1).set("sudden_death", left <= CLOSING_TICKS);
        hud.set("winner", self.over.then(|| self.leader()).flatten());
        scene.hud.seats.resize_with(self.wins.len(), Default::default);
        for ((hud, wins), seat) in scene.hud.seats.iter_mut().zip(&self.wins).zip(0..) {
            hud.set("score", *wins).set("alive", is_alive(seat));
        }
        scene.banner = self.banner(scene);
        if self.over {
            scene.phase = Phase::Ended;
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
            (format!("ROUND {}", self.number + 1).into(), format!("{winner} takes it").into())
        };
        let standing: Vec<_> = self.wins.iter().map(u8::to_string).collect();
        Some(Banner { title, lines: vec![line, standing.join(" - ").into()] })
    }
}

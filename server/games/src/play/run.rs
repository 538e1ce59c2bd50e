//! A match and its scene, with the handling of keys that every game shares.

use labcade_shared::{
    Seat,
    message::{Outcome, SeatResult},
    scene::{MAX_ENTITIES, Player, Scene},
};

use super::{Action, Controller, Input, Save, Setup, SetupError};
use crate::{
    game::{Match, outcome},
    pack::Pack,
};

/// A match being played, one tick at a time.
pub struct Run {
    rules: Box<dyn Match>,
    keys: &'static [&'static str],
    scene: Scene,
    /// For each seat, a bit for each key that is down.
    held: Vec<u16>,
    accepted: Vec<Input>,
    at_rest: bool,
}

impl Run {
    /// Starts a match and draws its tick 0.
    ///
    /// # Errors
    /// If the pack cannot be played that way.
    pub fn start(pack: &Pack, setup: &Setup) -> Result<Self, SetupError> {
        let info = pack.game.info();
        let players = setup.seats.iter().zip(1..).map(|(controller, number)| Player {
            name: match controller {
                Controller::Person => format!("Player {number}").into(),
                Controller::Bot(name) => format!("{name} bot").into(),
                Controller::Fighter { name, .. } => name.into(),
            },
            present: true,
            ..Player::default()
        });
        let mut run = Self {
            rules: pack.levels.start(setup)?,
            keys: info.keys,
            scene: Scene {
                game: info.id.into(),
                players: players.collect(),
                replaced_sprites: pack.replaced_sprites.clone(),
                ..Scene::default()
            },
            held: vec![0; setup.seats.len()],
            accepted: Vec::new(),
            at_rest: false,
        };
        run.draw();
        Ok(run)
    }

    /// Plays one tick, unless the match is over. Unknown seats and keys, and an edge that repeats
    /// the last one of its key, are ignored.
    pub fn step(&mut self, inputs: &[Input]) {
        if self.is_over() {
            return;
        }
        for (player, held) in self.scene.players.iter_mut().zip(&self.held) {
            player.keys = *held;
        }
        self.accepted.clear();
        for input in inputs {
            if self.admit(input).is_some() {
                self.accepted.push(input.clone());
            }
        }
        self.scene.events.clear();
        self.rules.step(self.scene.tick + 1, &self.accepted, &mut self.scene.events);
        self.at_rest = self.rules.is_at_rest();
        if self.at_rest {
            self.scene.advance_at_rest();
        } else {
            self.scene.tick += 1;
            self.draw();
        }
    }

    /// Whether the last tick only counted time and noted the players' keys.
    pub fn is_at_rest(&self) -> bool {
        self.at_rest
    }

    /// Ends the match now, by its standing.
    pub fn call_time(&mut self) {
        if !self.is_over() {
            self.rules.call_time();
            self.scene.events.clear();
            self.draw();
        }
    }

    /// The current scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// For a room to set its own parts: the match's id, the phases outside play, and the players.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Whether the match has ended.
    pub fn is_over(&self) -> bool {
        self.scene.phase.is_over()
    }

    /// The edges that let go of every key that a seat holds.
    pub fn releases(&self, seat: Seat) -> Vec<Input> {
        let held = self.held.get(usize::from(seat)).copied().unwrap_or(0);
        let keys = self.keys.iter().zip(0..u16::BITS).filter(|(_, bit)| held >> bit & 1 == 1);
        keys.map(|(key, _)| Input::key(seat, key, false)).collect()
    }

    /// Each seat's result as things stand; before the end, the outcome is `unfinished`.
    pub fn results(&self, unfinished: Outcome) -> Vec<SeatResult> {
        let result = |(player, seat): (&Player, Seat)| SeatResult {
            name: player.name.to_string(),
            score: self.rules.score(seat),
            outcome: outcome(&self.scene, seat).unwrap_or(unfinished),
        };
        self.scene.players.iter().zip(0..).map(result).collect()
    }

    /// Saves that players have made since the last call.
    pub fn take_saves(&mut self) -> Vec<(Seat, Save)> {
        self.rules.take_saves()
    }

    fn admit(&mut self, input: &Input) -> Option<()> {
        let seat = usize::from(input.seat);
        let held = self.held.get_mut(seat)?;
        if let Action::Key { key, down } = &input.action {
            let bit = 1 << self.keys.iter().position(|known| known == key)?;
            if (*held & bit != 0) == *down {
                return None;
            }
            *held ^= bit;
            self.scene.players.get_mut(seat)?.keys |= *held;
            if !down && !self.accepted.contains(&Input::key(input.seat, key, true)) {
                self.scene.players.get_mut(seat)?.keys &= !bit;
            }
        }
        Some(())
    }

    fn draw(&mut self) {
        self.at_rest = false;
        self.scene.entities.clear();
        self.rules.draw(&mut self.scene);
        self.scene.entities.sort_unstable_by_key(|entity| entity.id);
        self.scene.entities.truncate(MAX_ENTITIES);
    }
}

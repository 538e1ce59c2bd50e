//! Drives a match, and handles keys in the same way for every game.

use std::mem;

use labcade_shared::{
    Name, Seat,
    message::{Outcome, SeatResult},
    scene::{Event, MAX_ENTITIES, Player, Scene},
};

use super::{Action, Controller, Input, Save, Setup, SetupError};
use crate::{
    game::{Match, outcome},
    pack::{MAX_KEYS, Pack},
};

/// Why a match's rules could not play a tick. The match cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StepError(pub String);

/// A match being played one tick at a time, with its current scene.
pub struct Run {
    rules: Box<dyn Match>,
    keys: Vec<Name>,
    scene: Scene,
    seats: Vec<SeatKeys>,
    /// The inputs that the rules get on this tick.
    accepted: Vec<Input>,
    /// The events of this tick, which reach the scene only if the step succeeds.
    events: Vec<Event>,
    at_rest: bool,
    failure: Option<StepError>,
}

/// One seat's keys, with a bit for each.
#[derive(Clone, Copy, Default)]
struct SeatKeys {
    /// The keys that are down.
    held: u16,
    /// The keys that went down on this tick. The scene shows them too, so that a tap is seen.
    pressed: u16,
}

impl Run {
    /// Starts a match and draws its tick 0.
    ///
    /// # Errors
    /// Fails if the pack cannot be played that way.
    pub fn start(pack: &Pack, setup: &Setup) -> Result<Self, SetupError> {
        let keys = pack.info().keys;
        if keys.len() > MAX_KEYS {
            return Err(SetupError(format!("the pack is over the limit of {MAX_KEYS} keys")));
        }
        let players = (0..setup.seats.len()).map(|seat| Player {
            name: seat_name(&setup.seats, seat),
            present: true,
            ..Player::default()
        });
        let mut run = Self {
            rules: pack.levels.start(setup)?,
            keys,
            scene: Scene {
                game: pack.game.info().id.into(),
                players: players.collect(),
                replaced_sprites: pack.replaced_sprites.clone(),
                ..Scene::default()
            },
            seats: vec![SeatKeys::default(); setup.seats.len()],
            accepted: Vec::new(),
            events: Vec::new(),
            at_rest: false,
            failure: None,
        };
        run.draw();
        Ok(run)
    }

    /// Plays one tick as [`Run::try_step`] does, but leaves any error for [`Run::failure`].
    pub fn step(&mut self, inputs: &[Input]) {
        if self.is_over() {
            return;
        }
        self.accept(inputs);
        self.events.clear();
        let is_idle = self.accepted.is_empty() && self.rules.waits_for_input();
        let stepped = if is_idle {
            Ok(())
        } else {
            self.rules.try_step(self.scene.tick + 1, &self.accepted, &mut self.events)
        };
        if let Err(error) = stepped {
            self.failure = Some(error);
            self.at_rest = false;
            return;
        }
        mem::swap(&mut self.scene.events, &mut self.events);
        for (player, keys) in self.scene.players.iter_mut().zip(&self.seats) {
            player.keys = keys.held | keys.pressed;
        }
        self.at_rest = is_idle || self.rules.is_at_rest();
        if self.at_rest {
            self.scene.advance_at_rest();
        } else {
            self.scene.tick += 1;
            self.draw();
        }
    }

    /// Plays one tick, unless the match is over. Unknown seats and keys are ignored, and so is an
    /// edge that repeats the last one of its key.
    ///
    /// # Errors
    /// Fails if the rules failed on this tick or an earlier one. The scene stays as it was after
    /// the last tick that succeeded.
    pub fn try_step(&mut self, inputs: &[Input]) -> Result<(), StepError> {
        self.step(inputs);
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Returns the error that stopped the match, if a step has failed.
    pub fn failure(&self) -> Option<&StepError> {
        self.failure.as_ref()
    }

    /// Returns the names of the pack's keys, in the order of their bits in a scene.
    pub fn keys(&self) -> &[Name] {
        &self.keys
    }

    /// Returns true if the last tick changed only the time and the players' keys.
    pub fn is_at_rest(&self) -> bool {
        self.at_rest
    }

    /// Returns true if a step without input would change nothing in the scene but the tick. That
    /// is not so while the scene still shows the last tick's events or taps.
    pub fn waits_for_input(&self) -> bool {
        self.rules.waits_for_input()
            && self.scene.events.is_empty()
            && self.seats.iter().all(|keys| keys.pressed & !keys.held == 0)
    }

    /// Ends the match early, with the result that the current standings give.
    pub fn call_time(&mut self) {
        if !self.is_over() {
            self.rules.call_time();
            self.scene.events.clear();
            self.draw();
        }
    }

    /// Returns the current scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Lets a room set its own parts of the scene: the match's id, the players, and the phases
    /// outside play.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Returns true if the match has ended, or if a step has failed. A failure does not change the
    /// scene's phase.
    pub fn is_over(&self) -> bool {
        self.scene.phase.is_over() || self.failure.is_some()
    }

    /// Returns the edges that release every key that a seat holds.
    pub fn releases(&self, seat: Seat) -> Vec<Input> {
        let held = self.seats.get(usize::from(seat)).map_or(0, |keys| keys.held);
        let keys = self.keys.iter().zip(0..u16::BITS).filter(|(_, bit)| held >> bit & 1 == 1);
        keys.map(|(key, _)| Input::key(seat, key, false)).collect()
    }

    /// Returns each seat's current result. The outcome is `unfinished` unless the match has been
    /// played to its end.
    pub fn results(&self, unfinished: Outcome) -> Vec<SeatResult> {
        let result = |(player, seat): (&Player, Seat)| SeatResult {
            name: player.name.to_string(),
            score: self.rules.score(seat),
            outcome: outcome(&self.scene, seat).unwrap_or(unfinished),
        };
        self.scene.players.iter().zip(0..).map(result).collect()
    }

    /// Returns the saves that players have made since the last call.
    pub fn take_saves(&mut self) -> Vec<(Seat, Save)> {
        self.rules.take_saves()
    }

    /// Puts the valid inputs in `accepted`, and updates each seat's keys.
    fn accept(&mut self, inputs: &[Input]) {
        self.accepted.clear();
        for keys in &mut self.seats {
            keys.pressed = 0;
        }
        for input in inputs {
            let Some(keys) = self.seats.get_mut(usize::from(input.seat)) else { continue };
            if let Action::Key { key, down } = &input.action {
                let Some(index) = self.keys.iter().position(|known| known == key) else { continue };
                let bit = 1 << index;
                if (keys.held & bit != 0) == *down {
                    continue;
                }
                keys.held ^= bit;
                keys.pressed |= keys.held & bit;
            }
            self.accepted.push(input.clone());
        }
    }

    fn draw(&mut self) {
        self.at_rest = false;
        self.scene.entities.clear();
        self.rules.draw(&mut self.scene);
        self.scene.entities.sort_unstable_by_key(|entity| entity.id);
        self.scene.entities.truncate(MAX_ENTITIES);
    }
}

/// Returns the name that a seat starts with. A second bot of one kind is numbered.
fn seat_name(seats: &[Controller], seat: usize) -> Name {
    match &seats[seat] {
        Controller::Person => format!("Player {}", seat + 1).into(),
        bot @ Controller::Bot(name) => match seats[..seat].iter().filter(|it| *it == bot).count() {
            0 => format!("{name} bot").into(),
            earlier => format!("{name} bot {}", earlier + 1).into(),
        },
        Controller::Fighter { name, .. } => name.into(),
    }
}

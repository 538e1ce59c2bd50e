//! One match with its seats: a state machine fed events and ticks, with no socket, clock or disk.
//!
//! The same events at the same [`Room::clock`] give the same scenes, so a journal of them is all
//! that recovery needs.

mod event;
mod inbox;
mod phase;
mod seats;
#[cfg(test)]
mod tests;

use labcade_games::{
    pack::Pack,
    play::{Action, Input, Run, Save, Setup, SetupError},
};
use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    message::{Outcome, PAUSE_KEY, RESTART_KEY, Timing},
    scene::{Ack, Phase, Scene},
};

pub use event::{Change, Event, Holder};
pub use inbox::MAX_WAITING_INPUTS;
use phase::Flow;
use seats::Place;

use crate::authority::{Standing, Terms};

/// A room's own time, in ticks. Unlike a scene's tick it never stands still.
pub type Clock = u64;

/// `count` seconds on a [`Clock`].
pub const fn seconds(count: Clock) -> Clock {
    count * TICKS_PER_SECOND as Clock
}

/// Wi-Fi drops are routine in a lab, so a seat waits for its holder.
pub const SEAT_HOLD: Clock = seconds(120);

/// A match and who plays it.
pub struct Room {
    run: Run,
    keys: &'static [&'static str],
    terms: Terms,
    places: Vec<Place>,
    flow: Flow,
    clock: Clock,
    /// Everyone who has or had a seat here, or has one reserved.
    player_ids: Vec<String>,
    applied: Vec<Input>,
}

impl Room {
    /// A room with every person's seat free.
    pub fn new(pack: &Pack, setup: &Setup, terms: Terms) -> Result<Self, SetupError> {
        let mut room = Self {
            run: Run::start(pack, setup)?,
            keys: pack.game.info().keys,
            places: Place::all(setup, &terms)?,
            flow: Flow::new(setup.seats.len() > 1 || terms.shared_start),
            clock: 0,
            player_ids: terms.reserved.iter().map(|(_, player)| player.id.clone()).collect(),
            applied: Vec::new(),
            terms,
        };
        room.settle();
        Ok(room)
    }

    /// Takes in one event. One for a seat that is in no state for it does nothing.
    pub fn handle(&mut self, event: &Event) -> Change {
        let was_over = self.is_over();
        match event {
            Event::Input { seat, action, timing } => {
                if !self.take_input(*seat, action, *timing) {
                    return Change::None;
                }
            }
            Event::Take { seat, holder, json, saves } => self.take(*seat, holder, *json, saves),
            Event::Return { seat, json } => self.with_place(*seat, |place| place.arrive(*json)),
            Event::Drop { seat } => {
                let until = self.clock + SEAT_HOLD;
                self.with_place(*seat, |place| place.hold_until(until));
            }
            Event::Leave { seat } => self.with_place(*seat, Place::free),
            Event::Rename { seat, name } => self.with_place(*seat, |place| place.rename(name)),
            Event::Freeze { frozen } => self.flow.frozen = *frozen,
            Event::Start => self.flow.started = true,
            Event::CallTime => self.run.call_time(),
            Event::Stall { stalled } => {
                self.flow.stalled = *stalled;
                self.flow.regroup(self.clock);
            }
            Event::Recover => {
                let until = self.clock + SEAT_HOLD;
                self.places.iter_mut().for_each(|place| place.hold_until(until));
                self.flow.regroup(self.clock);
            }
        }
        let change = self.settle();
        if self.is_over() == was_over { change } else { Change::Still }
    }

    /// A sixtieth of a second passes.
    pub fn tick(&mut self) -> Change {
        self.clock += 1;
        let mut seat_freed = false;
        for place in &mut self.places {
            seat_freed |= place.expire(self.clock);
        }
        if self.is_flowing() {
            if seat_freed {
                self.show_players();
            }
            return self.play();
        }
        if self.scene().phase == Phase::Countdown {
            self.flow.count_down();
        }
        self.settle()
    }

    /// In lockstep, notes that a seat is ready, and says whether that was awaited.
    pub fn mark_ready(&mut self, seat: Seat) -> bool {
        let awaits = self.is_lockstep() && self.scene().phase == Phase::Playing;
        let Some(place) = self.places.get_mut(usize::from(seat)) else { return false };
        !std::mem::replace(&mut place.ready, true) && awaits
    }

    /// Whether a lockstep tick is due: every player who is here is ready, and there is one.
    pub fn all_ready(&self) -> bool {
        let mut present = self.places.iter().filter(|place| place.is_present()).peekable();
        self.is_lockstep()
            && self.scene().phase == Phase::Playing
            && present.peek().is_some()
            && present.all(|place| place.ready)
    }

    /// Plays one tick now, if the match is in play.
    pub fn play(&mut self) -> Change {
        if self.scene().phase != Phase::Playing {
            return Change::None;
        }
        let tick = self.scene().tick + 1;
        self.applied.clear();
        let players = &mut self.run.scene_mut().players;
        for ((place, player), seat) in self.places.iter_mut().zip(players).zip(0..) {
            place.ready = false;
            if let Some(seq) = place.inbox.take_due(tick, seat, &mut self.applied) {
                player.ack = Some(Ack { seq, tick });
            }
        }
        self.run.step(&self.applied);
        if self.terms.time_limit.is_some_and(|limit| tick >= limit) {
            self.run.call_time();
        }
        Change::Played
    }

    pub fn scene(&self) -> &Scene {
        self.run.scene()
    }

    /// Whether the tick last played changed only counters and players.
    pub fn is_at_rest(&self) -> bool {
        self.run.is_at_rest()
    }

    /// Names the match in its scenes.
    pub fn set_match_id(&mut self, id: &str) {
        self.run.scene_mut().match_id = id.into();
    }

    pub fn clock(&self) -> Clock {
        self.clock
    }

    pub fn is_over(&self) -> bool {
        self.run.is_over()
    }

    /// Whether the instructor has paused it.
    pub fn is_frozen(&self) -> bool {
        self.flow.frozen
    }

    /// Whether the server has paused it, and so sends it no ticks.
    pub fn is_stalled(&self) -> bool {
        self.flow.stalled
    }

    /// Bots send no steps, so a room of them runs in real time whatever its terms.
    pub fn is_lockstep(&self) -> bool {
        self.terms.lockstep && self.has_people()
    }

    /// The inputs of the tick last played.
    pub fn applied(&self) -> &[Input] {
        &self.applied
    }

    pub fn player_ids(&self) -> &[String] {
        &self.player_ids
    }

    /// Saves that players have made since the last call.
    pub fn take_saves(&mut self) -> Vec<(Seat, Save)> {
        self.run.take_saves()
    }

    /// How each seat stands; before the end, its outcome is `unfinished`.
    pub fn standings(&self, unfinished: Outcome) -> Vec<Standing> {
        let results = self.run.results(unfinished);
        self.places.iter().zip(results).map(|(place, result)| place.standing(result)).collect()
    }

    /// The standings, with no score, of a match whose rules can no longer be asked.
    pub fn interrupted_standings(&self) -> Vec<Standing> {
        let players = self.places.iter().zip(&self.scene().players);
        players.map(|(place, player)| place.interrupted(&player.name)).collect()
    }

    /// A digest of what the rules have made, by which recovery knows that it has made the same.
    pub fn checksum(&self) -> u32 {
        let scene = self.scene();
        let mut sum = crc32fast::Hasher::new();
        sum.update(&scene.level.to_le_bytes());
        sum.update(scene.grid.tiles());
        for entity in &scene.entities {
            sum.update(entity.kind.as_bytes());
            sum.update(&entity.x.at.to_le_bytes());
            sum.update(&entity.y.at.to_le_bytes());
        }
        for result in self.run.results(Outcome::Abandoned) {
            sum.update(&result.score.to_le_bytes());
        }
        sum.finalize()
    }

    /// Whether ticks are played as time passes.
    fn is_flowing(&self) -> bool {
        self.scene().phase == Phase::Playing && !self.is_lockstep()
    }

    /// Says whether the input was one for the room itself, which may change the phase.
    fn take_input(&mut self, seat: Seat, action: &Action, timing: Timing) -> bool {
        let (phase, next_tick): (Phase, Tick) = (self.scene().phase, self.scene().tick + 1);
        let may_pause = self.may_pause();
        let place = self.places.get_mut(usize::from(seat)).filter(|place| place.is_present());
        let Some(place) = place else { return false };
        if let Action::Key { key, down } = action {
            let is_known = is_key(self.keys, key);
            if !is_known || !place.inbox.note_edge(key, *down) {
                place.inbox.skip(timing);
                return false;
            }
            if key == PAUSE_KEY || key == RESTART_KEY {
                place.inbox.skip(timing);
                place.wants_restart |= *down && key == RESTART_KEY && phase.is_over();
                self.flow.paused ^= *down && key == PAUSE_KEY && may_pause;
                return true;
            }
        }
        if phase == Phase::Playing {
            place.inbox.push(action.clone(), timing, next_tick);
        } else {
            place.inbox.push_at_standstill(action, timing);
        }
        false
    }
}

/// Whether a key is one of a game's, or the room's own.
pub fn is_key(keys: &[&str], key: &str) -> bool {
    keys.contains(&key) || key == PAUSE_KEY || key == RESTART_KEY
}

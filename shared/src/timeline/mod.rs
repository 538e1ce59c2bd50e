//! Turns scenes that arrive unevenly into frames that move evenly.
//!
//! A [`Timeline`] draws a little behind the server, by as much as arrivals jitter. Quiet ticks
//! send nothing, so it runs on by [`Scene::advance`] until it hears otherwise. A [`Tween`] moves
//! entities between ticks, and a [`Lens`] eases the camera; replays use those two alone.

mod clock;
mod frame;
mod lens;
#[cfg(test)]
mod tests;
mod tween;

use std::collections::VecDeque;

use clock::Clock;
pub use clock::Slew;
pub use frame::{Area, Frame, Point};
pub use lens::Lens;
pub use tween::{Tween, is_cut, pan};

use crate::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{Event, Phase, Scene},
};

/// A time on any clock that only runs forward, or a length of time.
pub type Seconds = f64;

/// A time in ticks.
pub fn in_ticks(seconds: Seconds) -> f64 {
    seconds * f64::from(TICKS_PER_SECOND)
}

/// Scenes that may wait to be shown. With more, no one is drawing, and the oldest are dropped.
const MAX_WAITING: usize = 120;
/// Events that one frame may bring.
const MAX_EVENTS: usize = 512;
/// Ticks to run on past the last scene: two heartbeats' worth. Then the picture stands still.
const MAX_RUN_ON: Tick = 30;
/// Ticks of delay beyond the jitter that has been seen, for timers that are a little late.
const MARGIN: f64 = 0.125;
/// A tick that is still the newest after this many ticks' time belongs to a room in lockstep.
const STANDSTILL: f64 = 8.0;
/// Ticks' time for which such a room's scenes are then shown as they come.
const LOCKSTEP_MEMORY: f64 = 300.0;

/// How a server sends scenes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Feed {
    /// Each one at once, as to a player.
    #[default]
    Immediate,
    /// Six ticks at a time, as to a spectator.
    Batched,
}

/// The scenes of a live match, on their way to the screen.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    feed: Feed,
    clock: Clock,
    /// The last scene that was pushed, once it has left `waiting`.
    taken: Option<Scene>,
    /// The events that any version of the newest tick has had.
    heard: Vec<Event>,
    /// The newest tick and the time when it first arrived, while playing.
    last_arrival: Option<(Tick, f64)>,
    lockstep_until: Option<f64>,
    /// Each holds only events that have not been heard before.
    waiting: VecDeque<Scene>,
    overflowed: bool,
    /// The tick of the last scene that was taken from `waiting`.
    known_tick: Tick,
    tween: Tween,
    events: Vec<Event>,
    time: f64,
    delay: f64,
}

impl Timeline {
    /// An empty timeline.
    pub fn new(feed: Feed) -> Self {
        Self { feed, ..Self::default() }
    }

    /// Adds the next scene from the decoder. Its tick may repeat or go back; the later one holds.
    pub fn push(&mut self, scene: &Scene) {
        let last = self.newest();
        let last = last.filter(|last| last.match_id == scene.match_id && last.tick <= scene.tick);
        let last = last.map(|last| (last.tick, last.phase));
        if last.is_none_or(|(tick, _)| tick != scene.tick) {
            self.heard.clear();
        }
        let mut scene = scene.clone();
        scene.events.retain(|event| !self.heard.contains(event));
        self.heard.extend(scene.events.iter().cloned());
        self.heard.truncate(MAX_EVENTS);

        if last.is_some_and(|(_, phase)| phase == Phase::Playing || scene.phase != Phase::Playing) {
            if self.waiting.len() == MAX_WAITING {
                self.waiting.pop_front();
                self.overflowed = true;
            }
            self.waiting.push_back(scene);
        } else {
            self.start_afresh(scene);
        }
    }

    /// Says when the scenes that were pushed since the last call came off the network.
    pub fn arrived(&mut self, at: Seconds) {
        let playing = self.newest().filter(|it| it.phase == Phase::Playing);
        let Some(newest) = playing.map(|scene| scene.tick) else { return };
        let time = in_ticks(at);
        match self.last_arrival {
            Some((tick, since)) if tick == newest => {
                if time - since > STANDSTILL {
                    self.lockstep_until = Some(time + LOCKSTEP_MEMORY);
                }
            }
            _ => {
                self.last_arrival = Some((newest, time));
                self.clock.record(time, newest.into());
            }
        }
    }

    /// Forgets the server's clock, as after a new connection.
    pub fn resync(&mut self) {
        self.clock.reset();
        self.last_arrival = None;
    }

    /// The last scene that was pushed, less events that an earlier version of its tick had.
    pub fn newest(&self) -> Option<&Scene> {
        self.waiting.back().or(self.taken.as_ref())
    }

    /// The time in ticks, less the tick that would arrive then with the network at its best. There
    /// is none unless the room follows a clock.
    pub fn least_lag(&self) -> Option<f64> {
        self.clock.least_lag().filter(|_| self.lockstep_until.is_none())
    }

    /// How far the last frame was behind the network at its best.
    pub fn delay(&self) -> Seconds {
        self.delay / in_ticks(1.0)
    }

    /// What to draw at `now`, through a seat's camera.
    pub fn frame(&mut self, now: Seconds, seat: Seat) -> Option<Frame> {
        self.time = in_ticks(now);
        self.lockstep_until = self.lockstep_until.filter(|until| self.time < *until);
        let allowance = MARGIN + if self.feed == Feed::Batched { 6.0 } else { 0.0 };
        let lag = self.clock.drawing_lag(self.time, allowance);
        let lag = lag.filter(|_| self.lockstep_until.is_none());
        self.delay = lag.zip(self.least_lag()).map_or(0.0, |(lag, least)| (lag - least).max(0.0));
        self.take_due(lag);
        if let Some(lag) = lag {
            self.run_on(lag);
        }
        let frame = self.tween.frame(self.time, seat)?;
        Some(Frame { events: self.take_events(), ..frame })
    }

    /// The newest scene as it is, with no delay and no smoothing.
    pub fn raw_frame(&mut self, now: Seconds, seat: Seat) -> Option<Frame> {
        self.time = in_ticks(now);
        self.delay = 0.0;
        self.take_due(None);
        let frame = Frame::exact(self.newest()?.clone(), seat);
        Some(Frame { events: self.take_events(), ..frame })
    }

    /// Starts from a scene whose tick has no bearing on the clock so far.
    fn start_afresh(&mut self, mut scene: Scene) {
        for skipped in self.waiting.drain(..) {
            self.events.extend(skipped.events);
        }
        self.taken = Some(scene.clone());
        self.events.append(&mut scene.events);
        self.events.truncate(MAX_EVENTS);
        self.resync();
        self.known_tick = scene.tick;
        self.tween.jump(scene, self.time);
    }

    /// Shows each waiting scene whose time has come; with no lag, all of them.
    fn take_due(&mut self, lag: Option<f64>) {
        let now = self.time;
        let due = |scene: &Scene| lag.map_or(now, |lag| f64::from(scene.tick) + lag);
        let mut overtaken = None;
        while let Some(mut scene) = self.waiting.pop_front_if(|scene| due(scene) <= now) {
            if self.waiting.is_empty() {
                self.taken = Some(scene.clone());
            }
            self.events.append(&mut scene.events);
            self.known_tick = scene.tick;
            if self.tween.scene().is_some_and(|shown| scene.tick <= shown.tick) {
                overtaken = Some(scene);
            } else {
                overtaken = None;
                let since = due(&scene);
                self.tween.show(scene, since);
            }
        }
        // The picture has run on past this scene, so bring it up to date rather than going back.
        if let Some(mut scene) = overtaken {
            let shown = self.tween.scene().map_or(0, |shown| shown.tick);
            let until = shown.min(scene.tick.saturating_add(MAX_RUN_ON));
            while lag.is_some() && scene.phase == Phase::Playing && scene.tick < until {
                scene.advance();
            }
            self.tween.show(scene, now);
        }
    }

    fn run_on(&mut self, lag: f64) {
        while let Some(shown) = self.tween.scene() {
            let since = f64::from(shown.tick) + 1.0 + lag;
            let trusted = shown.tick < self.known_tick.saturating_add(MAX_RUN_ON);
            if shown.phase != Phase::Playing || since > self.time || !trusted {
                break;
            }
            let mut next = shown.clone();
            next.advance();
            self.tween.show(next, since);
        }
    }

    /// A tab that was hidden should not play all that it missed.
    fn take_events(&mut self) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.events);
        events.truncate(if std::mem::take(&mut self.overflowed) { 0 } else { MAX_EVENTS });
        events
    }
}

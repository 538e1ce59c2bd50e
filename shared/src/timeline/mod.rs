//! Turns scenes that arrive unevenly into frames that move evenly.
//!
//! A [`Timeline`] draws a little behind the server, by as much as arrivals jitter. The server sends
//! nothing on quiet ticks, so the timeline extrapolates with [`Scene::advance`] until the next
//! scene comes. A [`Tween`] moves entities between ticks, and a [`CameraSmoother`] eases the
//! camera. Replays use only those two.

mod camera_smoother;
mod clock;
mod frame;
#[cfg(test)]
mod tests;
mod tween;

use std::{collections::VecDeque, sync::Arc};

pub use camera_smoother::CameraSmoother;
use clock::ServerClock;
pub use clock::Slew;
pub use frame::{Area, Frame, Point};
pub use tween::{Tween, advance_entity, is_cut, pan};

#[allow(deprecated)]
pub use crate::compat::Lens;
use crate::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{Event, Phase, Scene},
};

/// A time on any clock that only runs forward, or a length of time.
pub type Seconds = f64;

/// Converts seconds to ticks.
pub fn in_ticks(seconds: Seconds) -> f64 {
    seconds * f64::from(TICKS_PER_SECOND)
}

/// The most scenes that may wait to be shown. More means that nothing is drawing, so the oldest are
/// dropped.
const MAX_WAITING: usize = 120;
/// The most events that one frame may bring.
const MAX_EVENTS: usize = 512;
/// The most ticks to extrapolate past the last scene, which is two heartbeats. After that the
/// picture stands still.
const MAX_EXTRAPOLATED_TICKS: Tick = 30;
/// The delay is this many ticks longer than the measured jitter, to allow for late timers.
const MARGIN: f64 = 0.125;
/// If the same tick keeps arriving for this many ticks' time, the room is in lockstep.
const LOCKSTEP_DETECTION_TICKS: f64 = 8.0;
/// A room that was seen in lockstep has its scenes shown as they come for this many ticks' time.
const LOCKSTEP_HOLD_TICKS: f64 = 300.0;

/// How a server sends scenes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Feed {
    /// The server sends each scene at once, as it does to a player.
    #[default]
    Immediate,
    /// The server sends six ticks at a time, as it does to a spectator.
    Batched,
}

/// Buffers the scenes of a live match, and turns them into frames.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    feed: Feed,
    clock: ServerClock,
    /// The last scene that was pushed, once it has left `waiting`.
    taken: Option<Arc<Scene>>,
    /// The events that any version of the newest tick has had.
    newest_tick_events: Vec<Event>,
    /// The newest tick and the time when it first arrived, while playing.
    last_arrival: Option<(Tick, f64)>,
    lockstep_until: Option<f64>,
    /// The scenes that are not yet due. Each holds only the events that no earlier scene had.
    waiting: VecDeque<Arc<Scene>>,
    overflowed: bool,
    /// The tick of the last scene that was taken from `waiting`.
    known_tick: Tick,
    tween: Tween,
    events: Vec<Event>,
    time: f64,
    delay: f64,
}

impl Timeline {
    /// Creates an empty timeline.
    pub fn new(feed: Feed) -> Self {
        Self { feed, ..Self::default() }
    }

    /// Adds the next scene from the decoder. If its tick repeats or goes back, it replaces what was
    /// known. Ticks on which everything simply continued may be left out.
    pub fn push(&mut self, scene: &Scene) {
        let last = self.newest();
        let last = last.filter(|last| last.match_id == scene.match_id && last.tick <= scene.tick);
        let last = last.map(|last| (last.tick, last.phase));
        if last.is_none_or(|(tick, _)| tick != scene.tick) {
            self.newest_tick_events.clear();
        }
        let mut scene = scene.clone();
        scene.events.retain(|event| !self.newest_tick_events.contains(event));
        self.newest_tick_events.extend(scene.events.iter().cloned());
        self.newest_tick_events.truncate(MAX_EVENTS);

        if last.is_some_and(|(_, phase)| phase == Phase::Playing || scene.phase != Phase::Playing) {
            if self.waiting.len() == MAX_WAITING {
                self.waiting.pop_front();
                self.overflowed = true;
            }
            self.waiting.push_back(scene.into());
        } else {
            self.restart(scene.into());
        }
    }

    /// Records the time at which the scenes pushed since the last call came off the network.
    pub fn arrived(&mut self, at: Seconds) {
        let playing = self.newest().filter(|it| it.phase == Phase::Playing);
        let Some(newest) = playing.map(|scene| scene.tick) else { return };
        let time = in_ticks(at);
        match self.last_arrival {
            Some((tick, since)) if tick == newest => {
                if time - since > LOCKSTEP_DETECTION_TICKS {
                    self.lockstep_until = Some(time + LOCKSTEP_HOLD_TICKS);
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

    /// Returns the last scene that was pushed, without the events that an earlier version of its
    /// tick had.
    pub fn newest(&self) -> Option<&Scene> {
        self.waiting.back().or(self.taken.as_ref()).map(Arc::as_ref)
    }

    /// Returns the local time in ticks, minus the tick that would arrive then with the network at
    /// its best. Returns `None` unless the room is running in real time.
    pub fn least_lag(&self) -> Option<f64> {
        self.clock.least_lag().filter(|_| self.lockstep_until.is_none())
    }

    /// Returns how far the last frame was behind the network at its best.
    pub fn delay(&self) -> Seconds {
        self.delay / in_ticks(1.0)
    }

    /// Returns the frame to draw at `now`, through a seat's camera.
    pub fn frame(&mut self, now: Seconds, seat: Seat) -> Option<Frame> {
        self.time = in_ticks(now);
        self.lockstep_until = self.lockstep_until.filter(|until| self.time < *until);
        let allowance = MARGIN + if self.feed == Feed::Batched { 6.0 } else { 0.0 };
        let lag = self.clock.drawing_lag(self.time, allowance);
        let lag = lag.filter(|_| self.lockstep_until.is_none());
        self.delay = lag.zip(self.least_lag()).map_or(0.0, |(lag, least)| (lag - least).max(0.0));
        self.take_due(lag);
        if let Some(lag) = lag {
            self.extrapolate(lag);
        }
        let mut frame = self.tween.frame(self.time, seat)?;
        frame.scene.events.clear();
        Some(Frame { events: self.take_events(), ..frame })
    }

    /// Returns the newest scene as it is, with no delay and no smoothing.
    pub fn raw_frame(&mut self, now: Seconds, seat: Seat) -> Option<Frame> {
        self.time = in_ticks(now);
        self.delay = 0.0;
        self.take_due(None);
        let frame = Frame::exact(self.newest()?.clone(), seat);
        Some(Frame { events: self.take_events(), ..frame })
    }

    /// Starts again from a scene whose tick is unrelated to the clock so far.
    fn restart(&mut self, scene: Arc<Scene>) {
        for skipped in self.waiting.drain(..) {
            self.events.extend_from_slice(&skipped.events);
        }
        self.taken = Some(scene.clone());
        self.events.extend_from_slice(&scene.events);
        self.events.truncate(MAX_EVENTS);
        self.resync();
        self.known_tick = scene.tick;
        self.tween.jump_shared(scene, self.time);
    }

    /// Shows each waiting scene whose time has come, or all of them if there is no lag.
    fn take_due(&mut self, lag: Option<f64>) {
        let now = self.time;
        let due = |scene: &Scene| lag.map_or(now, |lag| f64::from(scene.tick) + lag);
        let mut overtaken = None;
        while let Some(scene) = self.waiting.pop_front_if(|scene| due(scene) <= now) {
            if self.waiting.is_empty() {
                self.taken = Some(scene.clone());
            }
            self.events.extend_from_slice(&scene.events);
            self.known_tick = scene.tick;
            if self.tween.scene().is_some_and(|shown| scene.tick <= shown.tick) {
                overtaken = Some(scene);
            } else {
                if let Some(earlier) = overtaken.take() {
                    self.catch_up(earlier, lag);
                }
                let since = due(&scene);
                self.fill_gap_before(scene.tick, since);
                self.tween.show_shared(scene, since);
            }
        }
        if let Some(scene) = overtaken {
            self.catch_up(scene, lag);
        }
    }

    /// Shows a scene that the picture has been extrapolated past. The scene is advanced to match,
    /// rather than the picture going back.
    fn catch_up(&mut self, mut scene: Arc<Scene>, lag: Option<f64>) {
        let shown = self.tween.scene().map_or(0, |shown| shown.tick);
        let until = shown.min(scene.tick.saturating_add(MAX_EXTRAPOLATED_TICKS));
        while lag.is_some() && scene.phase == Phase::Playing && scene.tick < until {
            Arc::make_mut(&mut scene).advance();
        }
        self.tween.show_shared(scene, self.time);
    }

    /// Plays the quiet ticks before one that is due at `since`, so that it comes without a jump.
    fn fill_gap_before(&mut self, tick: Tick, since: f64) {
        let gap = self.tween.scene().map_or(0, |shown| tick.saturating_sub(shown.tick));
        if gap <= MAX_EXTRAPOLATED_TICKS {
            (1..gap).rev().for_each(|before| self.tween.advance(since - f64::from(before)));
        }
    }

    fn extrapolate(&mut self, lag: f64) {
        while let Some(shown) = self.tween.scene() {
            let since = f64::from(shown.tick) + 1.0 + lag;
            let trusted = shown.tick < self.known_tick.saturating_add(MAX_EXTRAPOLATED_TICKS);
            if shown.phase != Phase::Playing || since > self.time || !trusted {
                break;
            }
            self.tween.advance(since);
        }
    }

    /// Takes the pending events. After an overflow it drops them, so that a tab that was hidden
    /// does not play every sound that it missed.
    fn take_events(&mut self) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.events);
        events.truncate(if std::mem::take(&mut self.overflowed) { 0 } else { MAX_EVENTS });
        events
    }
}

//! Plays a replay, which may be that of a match that is still running.

use labcade_shared::{
    Seat, Tick,
    replay::{Mark, Replay},
    scene::{Event, Scene},
    timeline::{Frame, Seconds, Tween, in_ticks},
};

use crate::{
    Client,
    http::{Pending, escape},
    session::sentence,
};

/// The speeds on offer.
const SPEEDS: [f32; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
const NORMAL_SPEED: usize = 2;
/// A longer gap between frames means that no one was watching, and is not played through.
const MAX_FRAME: Seconds = 0.25;
/// A running match's replay is fetched again when it has this much left to play.
const LOOKAHEAD: Seconds = 1.0;
/// The least time between two such fetches.
const REFETCH: Seconds = 1.0;

pub(crate) struct Playback {
    /// The server that has the replay, unless it came from a file.
    server: Option<Client>,
    id: String,
    replay: Option<Replay>,
    download: Option<Pending>,
    downloaded_at: Seconds,
    failure: Option<String>,
    /// The furthest tick that the match is known to have reached.
    reached: Tick,
    /// Decoded scenes near the position.
    nearby: Vec<Scene>,
    position: Tick,
    /// Whether the position's scene has yet to be shown.
    seeking: bool,
    paused: bool,
    speed: usize,
    /// In ticks. It runs on while paused, so that glides come to rest.
    clock: f64,
    shown_since: f64,
    updated_at: Seconds,
    tween: Tween,
    events: Vec<Event>,
}

impl Playback {
    pub fn from_server(client: &Client, id: &str, position: Tick, now: Seconds) -> Self {
        let mut playback =
            Self { server: Some(client.clone()), id: id.into(), position, ..Self::empty(now) };
        playback.fetch(now);
        playback
    }

    pub fn from_file(bytes: Vec<u8>, now: Seconds) -> Self {
        let mut playback = Self::empty(now);
        playback.load(bytes);
        playback
    }

    fn empty(now: Seconds) -> Self {
        Self {
            server: None,
            id: String::new(),
            replay: None,
            download: None,
            downloaded_at: now,
            failure: None,
            reached: 0,
            nearby: Vec::new(),
            position: 0,
            seeking: true,
            paused: false,
            speed: NORMAL_SPEED,
            clock: 0.0,
            shown_since: 0.0,
            updated_at: now,
            tween: Tween::default(),
            events: Vec::new(),
        }
    }

    /// The match's id, if the replay is on the server.
    pub fn id(&self) -> Option<&str> {
        self.server.as_ref().map(|_| self.id.as_str())
    }

    pub fn replay(&self) -> Option<&Replay> {
        self.replay.as_ref()
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub fn position(&self) -> Tick {
        self.position
    }

    pub fn length(&self) -> Tick {
        self.reached.max(self.replay.as_ref().map_or(0, Replay::ticks))
    }

    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.replay.iter().flat_map(Replay::marks)
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn speed(&self) -> f32 {
        SPEEDS[self.speed]
    }

    /// Says how far the match has got by now.
    pub fn extend_to(&mut self, tick: Tick) {
        self.reached = tick;
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    pub fn change_speed(&mut self, steps: isize) {
        self.speed = self.speed.saturating_add_signed(steps).min(SPEEDS.len() - 1);
    }

    pub fn seek(&mut self, tick: Tick) {
        self.position = tick.min(self.length());
        self.seeking = true;
    }

    /// Plays on to `now`. There is no frame until the replay has come.
    pub fn frame(&mut self, now: Seconds, seat: Seat) -> Option<Frame> {
        self.keep_supplied(now);
        let elapsed = (now - std::mem::replace(&mut self.updated_at, now)).clamp(0.0, MAX_FRAME);
        self.clock += in_ticks(elapsed) * if self.paused { 1.0 } else { self.speed().into() };
        if self.seeking && self.replay.is_some() {
            self.position = self.position.min(self.length());
            if let Some(scene) = self.scene(self.position) {
                self.seeking = false;
                self.shown_since = self.clock;
                self.tween.jump(scene, self.clock);
            }
        }
        while self.clock - self.shown_since >= 1.0 {
            let next = self.position.checked_add(1).filter(|_| !self.paused && !self.seeking);
            let Some(mut scene) = next.and_then(|tick| self.scene(tick)) else {
                self.shown_since = self.clock - 1.0;
                break;
            };
            self.position = scene.tick.max(self.position + 1);
            self.shown_since += 1.0;
            self.events.append(&mut scene.events);
            self.tween.show(scene, self.shown_since);
        }
        let frame = self.tween.frame(self.clock, seat)?;
        Some(Frame { events: std::mem::take(&mut self.events), ..frame })
    }

    /// The scene of a tick, or of the next that was recorded.
    fn scene(&mut self, tick: Tick) -> Option<Scene> {
        let replay = self.replay.as_ref().filter(|replay| tick <= replay.ticks())?;
        if self.failure.is_none() && !self.nearby.iter().any(|scene| scene.tick == tick) {
            match replay.scenes_around(tick) {
                Ok(scenes) => self.nearby = scenes,
                Err(error) => self.failure = Some(sentence(&error.to_string())),
            }
        }
        self.nearby.iter().find(|scene| scene.tick >= tick).cloned()
    }

    fn keep_supplied(&mut self, now: Seconds) {
        match Pending::take(&mut self.download) {
            Some(Ok(bytes)) => self.load(bytes),
            Some(Err(failure)) if self.replay.is_none() => {
                self.failure = Some(sentence(&format!("cannot get the replay: {failure}")));
            }
            _ => {}
        }
        let Some(have) = self.replay.as_ref().map(Replay::ticks) else { return };
        let ahead = if self.paused { 0.0 } else { in_ticks(LOOKAHEAD) * f64::from(self.speed()) };
        let wanted = self.position.saturating_add(ahead as Tick).min(self.reached);
        if wanted > have && self.download.is_none() && now - self.downloaded_at >= REFETCH {
            self.fetch(now);
        }
    }

    fn fetch(&mut self, now: Seconds) {
        let route = format!("api/replays/{}", escape(&self.id));
        self.download = self.server.as_ref().map(|client| client.get(&route));
        self.downloaded_at = now;
    }

    fn load(&mut self, bytes: Vec<u8>) {
        match Replay::open(bytes) {
            Ok(replay) => self.replay = Some(replay),
            Err(error) => self.failure = Some(sentence(&error.to_string())),
        }
        self.nearby.clear();
    }
}

//! Plays a replay, which may be that of a match that is still running.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    replay::{BotNote, Mark, Replay},
    scene::{Event, Scene},
    timeline::{Frame, Seconds, Tween, in_ticks},
};

use crate::{
    Client, Control,
    http::{PendingRequest, escape},
    session::{Backlog, sentence},
};

/// The speeds on offer.
const SPEEDS: [f32; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
const NORMAL_SPEED: usize = 2;
/// A longer gap between frames means that no one was watching, so playback advances by only this
/// much.
const MAX_FRAME: Seconds = 0.25;
/// A running match's replay is fetched again when it has this much left to play.
const LOOKAHEAD: Seconds = 1.0;
/// The least time between two fetches of a running match's replay.
const REFETCH: Seconds = 1.0;

/// Going to a mark lands this long before it, to show what led up to it.
const MARK_LEAD_IN: Tick = 2 * TICKS_PER_SECOND;
/// Going back skips a mark whose lead-in began this recently, so that pressing twice goes further.
const JUST_PASSED: Tick = TICKS_PER_SECOND;
/// A rewind that has played to within this many ticks of the present has caught up.
const CAUGHT_UP: Tick = 20;
/// Fast forward needs a wider margin, because it can get no closer than the last download.
const CAUGHT_UP_FAST: Tick = TICKS_PER_SECOND;
/// A bot's note stays for this long, so that it can be read while the replay plays.
const NOTE_TICKS: Tick = TICKS_PER_SECOND;
/// More notes than this would not fit on a screen.
const MAX_NOTES: usize = 16;

pub(crate) struct Playback {
    /// The server that has the replay, unless it came from a file.
    server: Option<Client>,
    id: String,
    replay: Option<Replay>,
    /// The replay's notes, in order of tick.
    notes: Vec<BotNote>,
    download: Option<PendingRequest>,
    downloaded_at: Seconds,
    failure: Option<String>,
    /// The furthest tick that the match is known to have reached.
    reached: Tick,
    /// The marks that have come over the socket since the replay was fetched.
    later_marks: Vec<Mark>,
    /// The decoded scenes near the position.
    nearby: Vec<Scene>,
    position: Tick,
    /// Whether the position's scene has yet to be shown.
    seeking: bool,
    paused: bool,
    speed: usize,
    /// The playback clock, in ticks. It keeps running during a pause, so that glides come to rest.
    clock: f64,
    shown_since: f64,
    updated_at: Seconds,
    tween: Tween,
    events: Vec<Event>,
    /// A control that needs the marks, and is waiting for the replay to load.
    deferred: Option<Control>,
}

impl Playback {
    pub fn from_server(client: &Client, id: &str, position: Tick, now: Seconds) -> Self {
        let mut playback =
            Self { server: Some(client.clone()), id: id.into(), position, ..Self::empty(now) };
        playback.fetch(now);
        playback
    }

    /// Starts to rewind a running match from a scene. An earlier rewind's replay is used again.
    pub fn rewind(client: &Client, from: &Scene, earlier: Option<Self>, now: Seconds) -> Self {
        let (server, id) = (Some(client.clone()), from.match_id.to_string());
        let earlier = earlier.filter(|it| it.id == id);
        let (replay, notes) = earlier.map(|it| (it.replay, it.notes)).unwrap_or_default();
        let (position, reached) = (from.tick, from.tick);
        let mut playback =
            Self { server, id, replay, notes, position, reached, ..Self::empty(now) };
        if playback.replay.is_none() {
            playback.fetch(now);
        }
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
            notes: Vec::new(),
            download: None,
            downloaded_at: now,
            failure: None,
            reached: 0,
            later_marks: Vec::new(),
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
            deferred: None,
        }
    }

    /// Returns the match's id, if the replay is on the server.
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
        self.replay.iter().flat_map(Replay::marks).chain(&self.later_marks)
    }

    pub fn has_notes(&self) -> bool {
        !self.notes.is_empty()
    }

    /// Returns each seat's notes of the last tick on which it left any, in order of seat.
    pub fn notes_at(&self, tick: Tick) -> Vec<&BotNote> {
        let earlier = &self.notes[..self.notes.partition_point(|note| note.tick <= tick)];
        let mut last_ticks = [None; 1 << Seat::BITS];
        let recent = earlier.iter().rev().take_while(|note| tick - note.tick < NOTE_TICKS);
        let mut notes: Vec<_> = recent
            .filter(|note| {
                *last_ticks[usize::from(note.seat)].get_or_insert(note.tick) == note.tick
            })
            .take(MAX_NOTES)
            .collect();
        notes.reverse();
        notes.sort_by_key(|note| note.seat);
        notes
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn speed(&self) -> f32 {
        SPEEDS[self.speed]
    }

    /// Records how far the running match has got.
    pub fn extend_to(&mut self, tick: Tick) {
        self.reached = tick;
    }

    /// Returns whether a rewind has played its way back to the present.
    pub fn has_caught_up(&self) -> bool {
        let margin = if self.speed() > 1.0 { CAUGHT_UP_FAST } else { CAUGHT_UP };
        let is_near = self.length().saturating_sub(self.position) <= margin;
        is_near && !self.paused && self.speed() >= 1.0 && self.deferred.is_none()
    }

    /// Pauses if the last tick has been reached.
    pub fn pause_at_end(&mut self) {
        self.paused |= self.replay.is_some() && self.position >= self.length();
    }

    /// Goes back to the start if playback is paused on the last tick.
    pub fn restart_if_finished(&mut self) {
        if self.paused && self.position == self.length() {
            self.seek(0);
        }
    }

    /// Pauses, seeks or changes the speed. Controls that are not about time are ignored.
    pub fn control(&mut self, control: Control) {
        let here = self.position;
        self.deferred = None;
        match control {
            Control::TogglePause => self.paused = !self.paused,
            Control::Seek(tick) => self.seek(tick),
            Control::Skip(ticks) => self.seek(here.saturating_add_signed(ticks)),
            Control::Step(ticks) => {
                self.paused = true;
                self.seek(here.saturating_add_signed(ticks));
            }
            Control::Faster => self.change_speed(1),
            Control::Slower => self.change_speed(-1),
            Control::NextMark | Control::PreviousMark if self.replay.is_none() => {
                self.deferred = Some(control);
            }
            Control::NextMark => {
                let next = self.lead_ins().find(|&tick| tick > here);
                self.seek(next.unwrap_or(Tick::MAX));
            }
            Control::PreviousMark => {
                let earlier =
                    self.lead_ins().filter(|tick| tick.saturating_add(JUST_PASSED) < here);
                self.seek(earlier.last().unwrap_or(0));
            }
            Control::Live
            | Control::NextMatch
            | Control::PreviousMatch
            | Control::NextCamera
            | Control::Camera(_) => {}
        }
    }

    /// Takes the control that was waiting for the replay, once the replay has loaded.
    pub fn take_deferred(&mut self) -> Option<Control> {
        self.deferred.take_if(|_| self.replay.is_some())
    }

    fn lead_ins(&self) -> impl Iterator<Item = Tick> {
        self.marks().map(|mark| mark.tick.saturating_sub(MARK_LEAD_IN))
    }

    fn change_speed(&mut self, steps: isize) {
        self.speed = self.speed.saturating_add_signed(steps).min(SPEEDS.len() - 1);
    }

    fn seek(&mut self, tick: Tick) {
        self.position = tick.min(self.length());
        self.seeking = true;
    }

    /// Advances to `now`, and returns the frame to draw. There is none until the replay has loaded.
    pub fn frame(&mut self, now: Seconds, seat: Seat, backlog: Option<&Backlog>) -> Option<Frame> {
        self.take_download();
        let have = self.replay.as_ref()?.ticks();
        let backlog = backlog.filter(|backlog| backlog.continues(&self.id, have));
        let marks = backlog.into_iter().flat_map(Backlog::marks);
        self.later_marks = marks.filter(|mark| mark.tick > have).copied().collect();
        if backlog.is_none() {
            self.fetch_ahead_of(have, now);
        }
        let elapsed = (now - std::mem::replace(&mut self.updated_at, now)).clamp(0.0, MAX_FRAME);
        self.clock += in_ticks(elapsed) * if self.paused { 1.0 } else { self.speed().into() };
        if self.seeking {
            self.position = self.position.min(self.length());
            if let Some(scene) = self.scene(self.position, backlog) {
                self.seeking = false;
                self.shown_since = self.clock;
                self.tween.jump(scene, self.clock);
            }
        }
        while self.clock - self.shown_since >= 1.0 {
            let next = self.position.checked_add(1).filter(|_| !self.paused && !self.seeking);
            let Some(mut scene) = next.and_then(|tick| self.scene(tick, backlog)) else {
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

    /// Returns the scene of a tick, or of the next tick that was recorded.
    fn scene(&mut self, tick: Tick, backlog: Option<&Backlog>) -> Option<Scene> {
        let replay = self.replay.as_ref()?;
        if self.failure.is_none() && !self.nearby.iter().any(|scene| scene.tick == tick) {
            if tick > replay.ticks() {
                self.nearby = backlog.filter(|_| tick <= self.reached)?.scenes_around(tick);
            } else {
                match replay.scenes_around(tick) {
                    Ok(scenes) => self.nearby = scenes,
                    Err(error) => self.failure = Some(sentence(&error.to_string())),
                }
            }
        }
        self.nearby.iter().find(|scene| scene.tick >= tick).cloned()
    }

    fn take_download(&mut self) {
        match PendingRequest::take(&mut self.download) {
            Some(Ok(bytes)) => self.load(bytes),
            Some(Err(failure)) if self.replay.is_none() => {
                self.failure = Some(sentence(&format!("cannot get the replay: {failure}")));
            }
            _ => {}
        }
    }

    /// Fetches the replay again if playback will soon need more than the ticks that it has.
    fn fetch_ahead_of(&mut self, have: Tick, now: Seconds) {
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
            Ok(replay) => (self.notes, self.replay) = (replay.notes(), Some(replay)),
            Err(error) => self.failure = Some(sentence(&error.to_string())),
        }
        self.nearby.clear();
    }
}

//! Runs a live match: its sessions, input, timeline and prediction.

use labcade_shared::{
    Seat,
    message::{ClientMessage, MatchResult, Timing, Welcome},
    movement::KeyEdge,
    program::is_program,
    scene::Phase,
    timeline::{Area, Feed, Frame, Point, Seconds, Timeline},
};

use super::{NetStats, NetSwitches, announcement::News, death_scene::DeathScene};
use crate::{
    Bindings, Client, Hold, PadButton, Status,
    gamepad::pad_bindings,
    keyboard::Keyboard,
    predict::{Latency, Predictor},
    program::bindings_name,
    session::{Backlog, EntryRequest, Impairment, Session, SessionEvent},
    shared_keyboard::SharedKeyboard,
};

/// Prediction allows for this share of recent round trips. An edge that is slower costs one
/// correction.
const ROUND_TRIPS_COVERED: f64 = 0.95;

/// One person at this client.
struct LocalPlayer {
    session: Session,
    keyboard: Keyboard,
}

impl LocalPlayer {
    fn new(client: &Client, entry: EntryRequest, now: Seconds) -> Self {
        Self { session: Session::new(client, entry, now), keyboard: Keyboard::default() }
    }

    fn seat(&self) -> Option<Seat> {
        self.session.welcome()?.seat
    }

    /// Sends a message if this player has a seat.
    fn send(&mut self, message: &ClientMessage, now: Seconds) {
        if self.seat().is_some() {
            self.session.send(message, now);
        }
    }

    fn tap(&mut self, key: &str, now: Seconds) {
        for down in [true, false] {
            self.send(
                &ClientMessage::Key { key: key.into(), down, timing: Timing::default() },
                now,
            );
        }
    }
}

pub(super) struct LiveMatch {
    client: Client,
    /// The user, then anyone who shares the keyboard. Only the user's scenes are used.
    players: Vec<LocalPlayer>,
    pub shares_keyboard: bool,
    pub shared_keyboard: SharedKeyboard,
    pub timeline: Timeline,
    /// The share of real time at which the room plays. The timeline and the predictor run on a
    /// clock that is slowed by as much.
    speed: f64,
    pub result: Option<MatchResult>,
    /// What has been heard about the announcement since this was last emptied.
    pub news: Vec<News>,
    predictor: Predictor,
    death_scene: DeathScene,
}

impl LiveMatch {
    pub fn new(client: &Client, entry: EntryRequest, now: Seconds) -> Self {
        Self {
            client: client.clone(),
            players: vec![LocalPlayer::new(client, entry, now)],
            shares_keyboard: false,
            shared_keyboard: SharedKeyboard::default(),
            timeline: Timeline::default(),
            speed: 1.0,
            result: None,
            news: Vec::new(),
            predictor: Predictor::default(),
            death_scene: DeathScene::default(),
        }
    }

    pub fn session(&self) -> &Session {
        &self.players[0].session
    }

    pub fn welcome(&self) -> Option<&Welcome> {
        self.session().welcome()
    }

    pub fn seat(&self) -> Option<Seat> {
        self.welcome()?.seat
    }

    pub fn seats(&self) -> Vec<Seat> {
        self.players.iter().filter_map(LocalPlayer::seat).collect()
    }

    pub fn second_token(&self) -> Option<&str> {
        self.players.get(1)?.session.welcome()?.token.as_deref()
    }

    pub fn resume_second_player(&mut self, token: &str, now: Seconds) {
        self.shares_keyboard = true;
        self.players.truncate(1);
        self.players.push(LocalPlayer::new(&self.client, EntryRequest::Resume(token.into()), now));
    }

    /// Keeps the records that arrive from now on, for a rewind.
    pub fn start_backlog(&mut self) {
        self.players[0].session.backlog.get_or_insert_with(Backlog::default);
    }

    /// Returns the bindings of each player at this keyboard.
    pub fn layouts(&self) -> Vec<Bindings> {
        match self.welcome().filter(|it| it.seat.is_some()) {
            Some(welcome) if self.shares_keyboard => {
                self.shared_keyboard.layouts(&self.client, welcome)
            }
            Some(welcome) => vec![self.client.bindings(&bindings_name(welcome), &welcome.controls)],
            None => Vec::new(),
        }
    }

    /// Returns the status of the first local player who is not connected, or else [`Status::Live`].
    pub fn status(&self) -> Status {
        let mut statuses = self.players.iter().map(|local| local.session.status());
        statuses.find(|status| *status != Status::Live).unwrap_or(Status::Live)
    }

    /// Handles what the server has sent, and returns the last notice in it.
    pub fn poll(&mut self, switches: NetSwitches, now: Seconds) -> Option<String> {
        let mut notice = None;
        for (index, LocalPlayer { session, keyboard }) in self.players.iter_mut().enumerate() {
            session.impairment =
                Impairment { delay: switches.added_delay, jitter: switches.added_jitter };
            session.pings_often = self.predictor.is_predicting();
            session.update(now, &mut |event| match event {
                SessionEvent::Lost => {
                    keyboard.release_all();
                    self.predictor.stop();
                    self.news.push(News::Lost);
                }
                // The new game may not have the keys that are down.
                SessionEvent::NewGame => drop(keyboard.release_all()),
                SessionEvent::Notice(text) => notice = Some(text),
                _ if index > 0 => {}
                SessionEvent::Announcement(text) => self.news.push(News::Text(text)),
                SessionEvent::Welcome(Welcome { seat, .. }) => {
                    self.news.push(News::Welcomed);
                    if self.timeline.newest().is_some() {
                        self.timeline.resync();
                    } else {
                        let feed = if seat.is_some() { Feed::Immediate } else { Feed::Batched };
                        self.timeline = Timeline::new(feed);
                    }
                }
                SessionEvent::Scene(scene) => {
                    // A program may give a value of its own this name.
                    let percent = scene.hud.shared.number("speed_percent");
                    let percent = percent.filter(|_| !is_program(scene)).unwrap_or(100);
                    self.speed = percent.clamp(1, 100) as f64 / 100.0;
                    self.death_scene.observe(self.timeline.newest(), scene);
                    self.timeline.push(scene);
                }
                SessionEvent::Arrived(at) => self.timeline.arrived(at * self.speed),
                SessionEvent::Result(result) => self.result = Some(result),
            });
        }
        self.seat_second_player(now).or(notice)
    }

    pub fn frame(&mut self, camera: Seat, switches: NetSwitches, now: Seconds) -> Option<Frame> {
        let now = now * self.speed;
        let mut frame = if switches.interpolation {
            self.timeline.frame(now, camera)?
        } else {
            self.timeline.raw_frame(now, camera)?
        };
        let newest = self.timeline.newest()?;
        let seats = self.seats();
        match self.latency().filter(|_| switches.prediction) {
            Some(latency) => self.predictor.apply(&mut frame, newest, &seats, latency, now),
            None => self.predictor.stop(),
        }
        // The hold shows a tick after the death, and a player who asked for it knows that it will.
        let expects_hold = self.client.asks_for_holds && newest.phase == Phase::Playing;
        if Hold::of(newest).is_some() || expects_hold && !seats.is_empty() {
            self.death_scene.apply(&mut frame);
        }
        if switches.outline {
            let boxes = newest.all("player").map(|it| Area::at(Point::of(it), it.w, it.h));
            frame.outlines = boxes.collect();
        }
        Some(frame)
    }

    /// Sends the key edges of a button. Returns true if the button is bound to a key.
    pub fn button(&mut self, button: &str, down: bool, now: Seconds) -> bool {
        let mut bound = false;
        for (local, layout) in self.layouts().iter().enumerate() {
            for (key, _) in layout.iter().filter(|(_, names)| names.iter().any(|it| it == button)) {
                bound = true;
                if down {
                    self.press(local, |keyboard| keyboard.press(button, key), now);
                }
            }
            if !down {
                self.press(local, |keyboard| keyboard.release(button), now);
            }
        }
        bound
    }

    /// Sends an edge of one of the user's keys, as if the key had a button of its own.
    pub fn key(&mut self, key: &str, down: bool, now: Seconds) {
        let button = format!("key {key}");
        let change = |keyboard: &mut Keyboard| {
            if down { keyboard.press(&button, key) } else { keyboard.release(&button) }
        };
        self.press(0, change, now);
    }

    /// Sends the key edge of a gamepad's button. On a shared keyboard, the second pad is the second
    /// player's.
    pub fn pad(&mut self, pad: usize, button: PadButton, down: bool, now: Seconds) {
        let local = pad % self.players.len();
        let (Some(welcome), Some(scene), Some(seat)) =
            (self.welcome(), self.timeline.newest(), self.players[local].seat())
        else {
            return;
        };
        let bindings = pad_bindings(welcome, &scene.stage, seat);
        let Some((_, key)) = bindings.iter().find(|(bound, _)| *bound == button) else { return };
        let name = format!("pad {pad} {}", button.name());
        let change = |keyboard: &mut Keyboard| {
            if down { keyboard.press(&name, key) } else { keyboard.release(&name) }
        };
        self.press(local, change, now);
    }

    pub fn release_all(&mut self, now: Seconds) {
        for local in 0..self.players.len() {
            self.press(local, Keyboard::release_all, now);
        }
    }

    /// Sends a message from the user, unless the user is a spectator.
    pub fn send(&mut self, message: &ClientMessage, now: Seconds) {
        self.players[0].send(message, now);
    }

    /// Presses and releases one of the room's own keys for the user.
    pub fn tap(&mut self, key: &str, now: Seconds) {
        self.players[0].tap(key, now);
    }

    /// Presses and releases one of the room's own keys for everyone at this keyboard.
    pub fn tap_for_all(&mut self, key: &str, now: Seconds) {
        for player in &mut self.players {
            player.tap(key, now);
        }
    }

    pub fn leave(&mut self, now: Seconds) {
        for player in &mut self.players {
            player.session.leave(now);
        }
    }

    /// Changes the buttons that a local player holds, and sends the resulting edges.
    fn press(
        &mut self,
        local: usize,
        change: impl FnOnce(&mut Keyboard) -> Vec<KeyEdge>,
        now: Seconds,
    ) {
        let Some(local) = self.players.get_mut(local).filter(|it| it.session.is_joined()) else {
            return;
        };
        let Some(seat) = local.seat() else { return };
        for edge in change(&mut local.keyboard) {
            let timing = self.predictor.stamp(seat, &edge, now * self.speed);
            local.session.send(&ClientMessage::Key { key: edge.key, down: edge.down, timing }, now);
        }
    }

    pub fn stats(&self) -> NetStats {
        let stats = &self.session().stats;
        NetStats {
            round_trip: stats.round_trip(0.5),
            jitter: stats.jitter(),
            buffer: self.timeline.delay() / self.speed,
            bytes_per_second: stats.bytes_per_second(),
            corrections: self.predictor.corrections,
            last_correction: self.predictor.last_correction,
            predicting: self.predictor.is_predicting(),
        }
    }

    fn latency(&self) -> Option<Latency> {
        let round_trip = self.session().stats.round_trip(ROUND_TRIPS_COVERED)? * self.speed;
        let all_joined = self.players.iter().all(|local| local.session.is_joined());
        Some(Latency { least: self.timeline.least_lag().filter(|_| all_joined)?, round_trip })
    }

    /// Opens the second player's session once the room is known. Returns a notice if the game has
    /// no keys for a second player.
    fn seat_second_player(&mut self, now: Seconds) -> Option<String> {
        let welcome = self.welcome().filter(|_| self.shares_keyboard && self.players.len() == 1)?;
        if welcome.controls.shared_keyboard.len() < 2 {
            self.shares_keyboard = false;
            return Some("This game has no keys for a second player on one keyboard.".into());
        }
        let entry = EntryRequest::JoinAsSecondPlayer(welcome.room.clone());
        self.players.push(LocalPlayer::new(&self.client, entry, now));
        None
    }
}

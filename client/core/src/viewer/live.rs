//! A match as it happens: its sessions, timeline and prediction.

use labcade_shared::{
    Seat,
    message::{ClientMessage, MatchResult, Welcome},
    movement::KeyEdge,
    timeline::{Area, Feed, Frame, Point, Seconds, Timeline},
};

use super::{NetStats, NetSwitches};
use crate::{
    Client, Status,
    keyboard::Keyboard,
    predict::{Lags, Predictor},
    session::{Goal, Heard, Impairment, Session},
};

/// Prediction allows for this share of recent round trips. A slower edge costs one correction.
const ROUND_TRIPS_COVERED: f64 = 0.95;

/// One person at this client.
pub(super) struct Local {
    pub session: Session,
    pub keyboard: Keyboard,
}

impl Local {
    fn new(client: &Client, goal: Goal, now: Seconds) -> Self {
        Self { session: Session::new(client, goal, now), keyboard: Keyboard::default() }
    }

    pub fn seat(&self) -> Option<Seat> {
        self.session.welcome()?.seat
    }
}

pub(super) struct Live {
    client: Client,
    /// The user, then anyone who shares the keyboard. Only the user's scenes are used.
    pub locals: Vec<Local>,
    pub shares_keyboard: bool,
    pub timeline: Timeline,
    pub result: Option<MatchResult>,
    predictor: Predictor,
}

impl Live {
    pub fn new(client: &Client, goal: Goal, now: Seconds) -> Self {
        Self {
            client: client.clone(),
            locals: vec![Local::new(client, goal, now)],
            shares_keyboard: false,
            timeline: Timeline::default(),
            result: None,
            predictor: Predictor::default(),
        }
    }

    pub fn session(&self) -> &Session {
        &self.locals[0].session
    }

    pub fn welcome(&self) -> Option<&Welcome> {
        self.session().welcome()
    }

    pub fn seat(&self) -> Option<Seat> {
        self.welcome()?.seat
    }

    /// The first trouble that anyone at this client has.
    pub fn status(&self) -> Status {
        let mut statuses = self.locals.iter().map(|local| local.session.status());
        statuses.find(|status| *status != Status::Live).unwrap_or(Status::Live)
    }

    /// Takes in what the server has sent, and returns the last notice in it.
    pub fn listen(&mut self, switches: NetSwitches, now: Seconds) -> Option<String> {
        let mut notice = None;
        for (index, Local { session, keyboard }) in self.locals.iter_mut().enumerate() {
            session.impairment =
                Impairment { delay: switches.added_delay, jitter: switches.added_jitter };
            session.pings_eagerly = self.predictor.is_predicting();
            session.update(now, &mut |heard| match heard {
                Heard::Lost => {
                    keyboard.release_all();
                    self.predictor.stop();
                }
                Heard::Notice(text) => notice = Some(text),
                _ if index > 0 => {}
                Heard::Welcome(_) if self.timeline.newest().is_some() => self.timeline.resync(),
                Heard::Welcome(Welcome { seat, .. }) => {
                    let feed = if seat.is_some() { Feed::Immediate } else { Feed::Batched };
                    self.timeline = Timeline::new(feed);
                }
                Heard::Scene(scene) => self.timeline.push(scene),
                Heard::Arrived(at) => self.timeline.arrived(at),
                Heard::Result(result) => self.result = Some(result),
            });
        }
        self.seat_guest(now).or(notice)
    }

    pub fn frame(&mut self, camera: Seat, switches: NetSwitches, now: Seconds) -> Option<Frame> {
        let mut frame = if switches.interpolation {
            self.timeline.frame(now, camera)?
        } else {
            self.timeline.raw_frame(now, camera)?
        };
        let newest = self.timeline.newest()?;
        let seats: Vec<_> = self.locals.iter().filter_map(Local::seat).collect();
        match self.lags().filter(|_| switches.prediction) {
            Some(lags) => self.predictor.apply(&mut frame, newest, &seats, lags, now),
            None => self.predictor.stop(),
        }
        if switches.outline {
            let boxes = newest.all("player").map(|it| Area::at(Point::of(it), it.w, it.h));
            frame.outlines = boxes.collect();
        }
        Some(frame)
    }

    /// Changes what a local player holds, and sends the edges that this makes.
    pub fn press(
        &mut self,
        local: usize,
        change: impl FnOnce(&mut Keyboard) -> Vec<KeyEdge>,
        now: Seconds,
    ) {
        let Some(local) = self.locals.get_mut(local).filter(|it| it.session.is_in()) else {
            return;
        };
        let Some(seat) = local.seat() else { return };
        for edge in change(&mut local.keyboard) {
            let timing = self.predictor.stamp(seat, &edge, now);
            local.session.send(&ClientMessage::Key { key: edge.key, down: edge.down, timing }, now);
        }
    }

    pub fn stats(&self) -> NetStats {
        let pulse = &self.session().pulse;
        NetStats {
            round_trip: pulse.round_trip(0.5),
            jitter: pulse.jitter(),
            buffer: self.timeline.delay(),
            bytes_per_second: pulse.bytes_per_second(),
            corrections: self.predictor.corrections,
            last_correction: self.predictor.last_correction,
            predicting: self.predictor.is_predicting(),
        }
    }

    fn lags(&self) -> Option<Lags> {
        let round_trip = self.session().pulse.round_trip(ROUND_TRIPS_COVERED)?;
        let all_in = self.locals.iter().all(|local| local.session.is_in());
        Some(Lags { least: self.timeline.least_lag().filter(|_| all_in)?, round_trip })
    }

    /// Opens the second player's socket once the room is known, or says why there can be none.
    fn seat_guest(&mut self, now: Seconds) -> Option<String> {
        let welcome = self.welcome().filter(|_| self.shares_keyboard && self.locals.len() == 1)?;
        if welcome.controls.shared_keyboard.len() < 2 {
            self.shares_keyboard = false;
            return Some("This game has no keys for a second player on one keyboard.".into());
        }
        let goal = Goal::JoinAsGuest(welcome.room.clone());
        self.locals.push(Local::new(&self.client, goal, now));
        None
    }
}

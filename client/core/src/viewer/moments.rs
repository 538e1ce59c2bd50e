//! Keeps a match's deaths, tallies and starts on screen for long enough to be read.

use std::collections::VecDeque;

use labcade_shared::{
    Name, Seat,
    scene::{Death, Phase, Tally},
    timeline::{Frame, Seconds},
};

use crate::Hold;

/// A death and a tally show for as long as a room with holds rests.
const DEATH_TIME: Seconds = 1.5;
const TALLY_TIME: Seconds = 2.5;
const ROUND_START_TIME: Seconds = 2.0;
const FEED_TIME: Seconds = 5.0;
const MAX_FEED_LINES: usize = 4;
/// A step back of more ticks than this is a seek. Prediction steps back by fewer.
const SEEK_TICKS: u32 = 60;

/// What has just happened in a match. Times are the front end's, since a held room plays no ticks.
#[derive(Debug, Default)]
pub struct Moments {
    now: Seconds,
    match_id: Name,
    tick: u32,
    /// The level and the cut of the last frame.
    round: (u32, u8),
    round_began_at: Option<Seconds>,
    death: Option<(Death, Seconds)>,
    tally: Option<(Tally, Seconds)>,
    feed: VecDeque<(String, Seconds)>,
}

impl Moments {
    /// Reads a frame's events. Only the deaths of the `own` seats are dwelt on.
    pub(super) fn update(&mut self, frame: &Frame, own: &[Seat], now: Seconds) {
        let scene = &frame.scene;
        let round = (scene.level, scene.cut);
        if self.match_id != scene.match_id || self.tick > scene.tick.saturating_add(SEEK_TICKS) {
            *self = Self { match_id: scene.match_id.clone(), round, ..Self::default() };
        }
        (self.now, self.tick) = (now, scene.tick);
        let is_waiting = scene.tick == 0 && scene.phase != Phase::Playing;
        let is_held = Hold::of(scene).is_some() && self.is_round_starting();
        if std::mem::replace(&mut self.round, round) != round || is_waiting || is_held {
            self.round_began_at = Some(now);
        }
        for death in Death::all(&frame.events) {
            if scene.players.len() > 1 {
                self.feed.push_back((death.feed(&scene.players), now));
            }
            if own.contains(&death.seat) {
                self.death = Some((death, now));
            }
        }
        if let Some(tally) = Tally::of(&frame.events) {
            self.tally = Some((tally, now));
        }
        self.feed.drain(..self.feed.len().saturating_sub(MAX_FEED_LINES));
        self.feed.retain(|(_, since)| now - since < FEED_TIME);
        if !scene.phase.is_over() {
            self.death.take_if(|(_, since)| now - *since >= DEATH_TIME);
        }
        self.tally.take_if(|(_, since)| now - *since >= TALLY_TIME);
    }

    /// Returns the viewed player's latest death and its age, for as long as it is to be shown.
    pub fn death(&self) -> Option<(&Death, Seconds)> {
        let death = self.death.as_ref().map(|(death, since)| (death, self.now - since));
        death.filter(|(_, age)| *age < DEATH_TIME)
    }

    /// Returns the death with which the match ended, for its end screen.
    pub fn last_death(&self) -> Option<&Death> {
        self.death.as_ref().map(|(death, _)| death)
    }

    /// Returns the tally of the level that has just ended.
    pub fn tally(&self) -> Option<&Tally> {
        self.tally.as_ref().map(|(tally, _)| tally)
    }

    /// Returns who has lately beaten whom, and how, oldest first. A match of one seat has no feed.
    pub fn feed(&self) -> impl Iterator<Item = &str> {
        self.feed.iter().map(|(line, _)| line.as_str())
    }

    /// Returns whether a match, a level or a round is about to begin, or has only just begun.
    pub fn is_round_starting(&self) -> bool {
        self.round_began_at.is_some_and(|since| self.now - since < ROUND_START_TIME)
    }
}

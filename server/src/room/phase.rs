//! When a match waits, counts down, pauses and plays.

use labcade_shared::scene::Phase;

use super::{Change, Clock, Room, seats::Place, seconds};

pub const COUNTDOWN: Clock = seconds(3);
/// How long after a crash a match waits for all its players, if it can go on without some.
/// Clients try again every few seconds.
pub const REGROUP: Clock = seconds(10);

/// The reasons for standing still.
#[derive(Default)]
pub struct Flow {
    /// Paused by the instructor.
    pub frozen: bool,
    /// Paused by the server.
    pub stalled: bool,
    /// Paused by a lone player.
    pub paused: bool,
    /// The signal for a shared start has come.
    pub started: bool,
    /// Play has begun, so the room never again waits to be full.
    begun: bool,
    countdown_length: Clock,
    countdown_left: Clock,
    regroup_until: Option<Clock>,
}

impl Flow {
    pub fn new(counts_down: bool) -> Self {
        let length = if counts_down { COUNTDOWN } else { 0 };
        Self { countdown_length: length, countdown_left: length, ..Self::default() }
    }

    fn is_held_up(&self) -> bool {
        self.frozen || self.stalled || self.paused || self.regroup_until.is_some()
    }

    pub fn count_down(&mut self) {
        self.countdown_left = self.countdown_left.saturating_sub(1);
    }

    pub fn regroup(&mut self, now: Clock) {
        self.regroup_until = Some(now + REGROUP);
        (self.countdown_length, self.countdown_left) = (COUNTDOWN, COUNTDOWN);
    }
}

impl Room {
    /// Brings the scene's phase and players up to date.
    pub(super) fn settle(&mut self) -> Change {
        let players_changed = self.show_players();
        let phase = if self.is_over() { self.scene().phase } else { self.next_phase() };
        let seconds_left = self.flow.countdown_left.div_ceil(seconds(1)) as u8;
        let countdown = if phase == Phase::Countdown { seconds_left } else { 0 };
        let goes_on = self.is_flowing() && phase == Phase::Playing;
        let scene = self.run.scene_mut();
        let phase_changed = (scene.phase, scene.countdown) != (phase, countdown);
        if goes_on || !(phase_changed || players_changed) {
            return Change::None;
        }
        (scene.phase, scene.countdown) = (phase, countdown);
        Change::Still
    }

    /// Says whether anything differed.
    pub(super) fn show_players(&mut self) -> bool {
        let mut changed = false;
        let players = self.places.iter().zip(&mut self.run.scene_mut().players);
        for (place, player) in players.filter(|(place, _)| !place.is_bot) {
            if (player.name.as_str(), player.present) != (place.shown_name(), place.is_present()) {
                (player.name, player.present) = (place.shown_name().into(), place.is_present());
                changed = true;
            }
        }
        changed
    }

    /// Only someone who plays alone, or against bots, can pause.
    pub(super) fn may_pause(&self) -> bool {
        !self.terms.no_pause && self.people().count() == 1
    }

    /// Whether no one holds a seat, and no match is being kept going for someone who might come.
    pub fn is_deserted(&self) -> bool {
        !self.people().any(Place::is_held) && (self.terms.reserved.is_empty() || self.is_over())
    }

    fn next_phase(&mut self) -> Phase {
        let attended = self.people().any(Place::is_present) || !self.has_people();
        let all_back = self.people().all(|place| place.is_present() || !place.is_held());
        let goes_on_alone = self.terms.no_pause || !self.terms.reserved.is_empty();
        let can_begin = if self.terms.shared_start {
            self.flow.started
        } else {
            attended && self.people().all(Place::is_held)
        };
        let player_is_away = self.may_pause() && !attended;
        let (now, flow) = (self.clock, &mut self.flow);
        flow.regroup_until
            .take_if(|until| all_back || (now >= *until && (attended || goes_on_alone)));
        if !flow.begun && !can_begin {
            flow.countdown_left = flow.countdown_length;
            Phase::Waiting
        } else if flow.is_held_up() || player_is_away {
            Phase::Paused
        } else if flow.countdown_left > 0 {
            Phase::Countdown
        } else {
            flow.begun = true;
            Phase::Playing
        }
    }

    fn people(&self) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(|place| !place.is_bot)
    }
}

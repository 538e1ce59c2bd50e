//! Decides when a match waits, counts down, pauses and plays.

use labcade_shared::scene::Phase;

use super::{Clock, hold::Hold, seconds};

pub const COUNTDOWN: Clock = seconds(3);
/// After a crash, a match waits this long for all its players before it goes on without some.
/// Clients try to reconnect every few seconds.
pub const RECONNECT_WAIT: Clock = seconds(10);

/// The reasons that a match can have for standing still.
#[derive(Default)]
pub struct PhaseControl {
    /// The instructor has paused the match.
    pub frozen: bool,
    /// The server has stopped the match.
    pub stalled: bool,
    /// The program that rules a hosted match is silent or disconnected.
    pub host_is_away: bool,
    /// A lone player has paused the match.
    pub paused: bool,
    /// The match waits for its lone player's first press, or rests.
    pub hold: Option<Hold>,
    /// The signal for a shared start has come.
    pub started: bool,
    /// Once play has begun, the match never again waits for its room to fill.
    has_begun: bool,
    countdown_length: Clock,
    countdown_left: Clock,
    reconnect_deadline: Option<Clock>,
}

/// What the seats allow at this moment.
pub struct Attendance {
    /// The match has all that it needs to begin.
    pub can_begin: bool,
    /// Everyone who holds a seat is connected.
    pub all_connected: bool,
    /// Someone is connected, or the match is one that goes on with no one there.
    pub can_go_on: bool,
    /// The match's only player is disconnected, and the room allows that to pause it.
    pub lone_player_is_away: bool,
}

impl PhaseControl {
    pub fn new(counts_down: bool) -> Self {
        let length = if counts_down { COUNTDOWN } else { 0 };
        Self { countdown_length: length, countdown_left: length, ..Self::default() }
    }

    /// Gives a match that has not begun a countdown, even if it has one seat.
    pub fn add_countdown(&mut self) {
        if !self.has_begun {
            (self.countdown_length, self.countdown_left) = (COUNTDOWN, COUNTDOWN);
        }
    }

    pub fn count_down(&mut self) {
        self.countdown_left = self.countdown_left.saturating_sub(1);
    }

    pub fn countdown_seconds(&self) -> u8 {
        self.countdown_left.div_ceil(seconds(1)) as u8
    }

    /// Pauses the match while its players reconnect, and gives them a countdown afterwards.
    pub fn wait_for_reconnection(&mut self, now: Clock) {
        self.reconnect_deadline = Some(now + RECONNECT_WAIT);
        (self.countdown_length, self.countdown_left) = (COUNTDOWN, COUNTDOWN);
    }

    /// Returns the hold, unless something else has paused the match too.
    pub fn lone_hold(&self) -> Option<Hold> {
        self.hold.filter(|_| !self.is_paused())
    }

    /// Ends the hold because its player has acted. They are ready, so no countdown follows.
    pub fn release_hold(&mut self) {
        (self.hold, self.countdown_left) = (None, 0);
    }

    /// Lists the clocks at which the phase may change with no event.
    pub fn deadlines(&self) -> impl Iterator<Item = Clock> {
        self.reconnect_deadline.into_iter().chain(self.hold.and_then(Hold::deadline))
    }

    /// Works out the phase of a match that is not over.
    pub fn next_phase(&mut self, now: Clock, seats: &Attendance) -> Phase {
        self.reconnect_deadline
            .take_if(|deadline| seats.all_connected || (now >= *deadline && seats.can_go_on));
        self.hold.take_if(|hold| hold.has_run_out(now));
        if !self.has_begun && !seats.can_begin {
            self.countdown_left = self.countdown_length;
            Phase::Waiting
        } else if self.is_paused() || self.hold.is_some() || seats.lone_player_is_away {
            // A player who drops out before their first press is away, and not still to come.
            self.has_begun |= self.hold.is_some();
            Phase::Paused
        } else if self.countdown_left > 0 {
            Phase::Countdown
        } else {
            self.has_begun = true;
            Phase::Playing
        }
    }

    fn is_paused(&self) -> bool {
        self.frozen
            || self.stalled
            || self.host_is_away
            || self.paused
            || self.reconnect_deadline.is_some()
    }
}

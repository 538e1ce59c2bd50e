//! What a spectator does: rewind, seek, and choose a camera.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    replay::Mark,
    scene::Scene,
    timeline::{Frame, Seconds},
};

use super::Viewer;
use crate::playback::Playback;

/// Going to a mark lands this long before it, to show what led there.
const RUN_UP: Tick = 2 * TICKS_PER_SECOND;
/// Going back skips a mark's run-up that began this recently, so that pressing twice goes further.
const JUST_PASSED: Tick = TICKS_PER_SECOND;
/// A rewind that has played to within this many ticks of the match goes live.
const CAUGHT_UP: Tick = 20;
/// The same in fast forward, which can get no closer than the replay's last download.
const CAUGHT_UP_FAST: Tick = TICKS_PER_SECOND;

/// What a spectator can ask for. In a live match, all that leave the present start a rewind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// Stops or goes on. At a replay's end, starts it again.
    TogglePause,
    /// Goes to a tick.
    Seek(Tick),
    /// Goes forward or back by some ticks.
    Skip(i32),
    /// The same, and pauses there.
    Step(i32),
    /// Doubles the speed, up to 8.
    Faster,
    /// Halves it, down to a quarter.
    Slower,
    /// Goes to just before the next death or level.
    NextMark,
    /// Goes to just before the last one.
    PreviousMark,
    /// Returns to the present.
    Live,
    /// Goes to the server's next room, or next replay.
    NextMatch,
    /// Goes to the one before.
    PreviousMatch,
    /// Looks through the next seat's camera.
    NextCamera,
    /// Looks through this seat's.
    Camera(Seat),
}

/// Where a spectator is in a match.
#[derive(Clone, Debug, PartialEq)]
pub struct Scrubber {
    /// The tick on show.
    pub tick: Tick,
    /// The match's length so far.
    pub ticks: Tick,
    /// Whether it is stopped.
    pub paused: bool,
    /// How many times as fast as real time it plays.
    pub speed: f32,
    /// Whether it shows the present.
    pub live: bool,
    /// Whether there is a present to return to.
    pub running: bool,
    /// Deaths and levels. A live match has them once it has been rewound.
    pub marks: Vec<Mark>,
}

impl Viewer {
    /// Does what a spectator asks. A player's match is left alone.
    pub fn control(&mut self, control: Control, now: Seconds) {
        if self.seat().is_some() {
            return;
        }
        let seats = self.frame.as_ref().map_or(1, |frame| frame.scene.players.len().max(1));
        match control {
            Control::NextMatch => self.browse(1),
            Control::PreviousMatch => self.browse(-1),
            Control::NextCamera => self.camera = ((usize::from(self.camera) + 1) % seats) as Seat,
            Control::Camera(seat) if usize::from(seat) < seats => self.camera = seat,
            Control::Camera(_) => {}
            Control::Live if self.live.is_some() => self.playback = None,
            Control::Live => {}
            Control::Faster | Control::NextMark | Control::Skip(0..) if self.playback.is_none() => {
            }
            _ => self.steer(control, now),
        }
    }

    /// Where the spectator is; none for a player, or before the first frame.
    pub fn scrubber(&self) -> Option<Scrubber> {
        let tick = self.frame.as_ref().filter(|_| self.seat().is_none())?.scene.tick;
        let playback = self.playback.as_ref();
        Some(Scrubber {
            tick: playback.map_or(tick, Playback::position),
            ticks: playback.map_or(tick, Playback::length),
            paused: playback.is_some_and(Playback::is_paused),
            speed: playback.map_or(1.0, Playback::speed),
            live: playback.is_none(),
            running: self.live.is_some(),
            marks: playback.into_iter().flat_map(Playback::marks).copied().collect(),
        })
    }

    /// Plays on in a replay or a rewind, and ends a rewind that has caught up or failed.
    pub(super) fn play_back(&mut self, now: Seconds) -> Option<Frame> {
        let playback = self.playback.as_mut()?;
        let present = self.live.as_ref().and_then(|live| live.timeline.newest());
        let same_match = |scene: &&Scene| playback.id() == Some(&scene.match_id);
        if let Some(scene) = present.filter(same_match) {
            playback.extend_to(scene.tick);
        }
        let frame = playback.frame(now, self.camera);
        let loaded = playback.replay().is_some();
        if let Some(control) = self.put_off.take_if(|_| loaded) {
            self.steer(control, now);
            return None;
        }
        let left = playback.length().saturating_sub(playback.position());
        let near = if playback.speed() > 1.0 { CAUGHT_UP_FAST } else { CAUGHT_UP };
        if self.live.is_none() {
            if loaded && left == 0 {
                playback.set_paused(true);
            }
        } else if let Some(failure) = playback.failure().map(String::from) {
            self.playback = None;
            self.announce(failure);
        } else if !playback.is_paused() && playback.speed() >= 1.0 && left <= near {
            self.playback.take_if(|_| self.put_off.is_none());
        }
        frame
    }

    fn steer(&mut self, control: Control, now: Seconds) {
        if let (None, Some(Frame { scene, .. })) = (&self.playback, &self.frame) {
            let mut rewind = Playback::from_server(&self.client, &scene.match_id, scene.tick, now);
            rewind.extend_to(scene.tick);
            self.playback = Some(rewind);
        }
        let Some(playback) = &mut self.playback else { return };
        let here = playback.position();
        let run_ups: Vec<_> = playback.marks().map(|it| it.tick.saturating_sub(RUN_UP)).collect();
        self.put_off = None;
        match control {
            Control::TogglePause => {
                if self.live.is_none() && playback.is_paused() && here == playback.length() {
                    playback.seek(0);
                }
                playback.set_paused(!playback.is_paused());
            }
            Control::Seek(tick) => playback.seek(tick),
            Control::Skip(ticks) => playback.seek(here.saturating_add_signed(ticks)),
            Control::Step(ticks) => {
                playback.set_paused(true);
                playback.seek(here.saturating_add_signed(ticks));
            }
            Control::Faster => playback.change_speed(1),
            Control::Slower => playback.change_speed(-1),
            _ if playback.replay().is_none() => self.put_off = Some(control),
            Control::NextMark => {
                playback.seek(run_ups.into_iter().find(|&tick| tick > here).unwrap_or(Tick::MAX));
            }
            _ => {
                let earlier = |tick: &Tick| tick.saturating_add(JUST_PASSED) < here;
                playback.seek(run_ups.into_iter().rfind(earlier).unwrap_or(0));
            }
        }
    }
}

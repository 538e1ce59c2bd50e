//! Defines what a spectator can ask for, and where in a match the spectator is.

use labcade_shared::{Seat, Tick, replay::Mark};

/// What a spectator can ask for. In a live match, any control that leaves the present starts a
/// rewind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// Pauses or resumes. At a replay's end, it starts the replay again.
    TogglePause,
    /// Goes to a tick.
    Seek(Tick),
    /// Goes forward or back by some ticks.
    Skip(i32),
    /// Goes forward or back by some ticks, and pauses there.
    Step(i32),
    /// Doubles the speed, up to 8.
    Faster,
    /// Halves the speed, down to a quarter.
    Slower,
    /// Goes to just before the next death or level.
    NextMark,
    /// Goes to just before the previous death or level.
    PreviousMark,
    /// Returns to the present.
    Live,
    /// Goes to the server's next room, or next replay.
    NextMatch,
    /// Goes to the server's previous room, or previous replay.
    PreviousMatch,
    /// Looks through the next seat's camera.
    NextCamera,
    /// Looks through this seat's camera.
    Camera(Seat),
}

/// Where a spectator is in a match.
#[derive(Clone, Debug, PartialEq)]
pub struct Scrubber {
    /// The tick that is shown.
    pub tick: Tick,
    /// The match's length so far.
    pub ticks: Tick,
    /// Whether playback is paused.
    pub paused: bool,
    /// The playback speed, as a multiple of real time.
    pub speed: f32,
    /// Whether the spectator is seeing the present.
    pub live: bool,
    /// Whether there is a present to return to.
    pub running: bool,
    /// The marks for deaths and levels. A live match has them only once it has been rewound.
    pub marks: Vec<Mark>,
}

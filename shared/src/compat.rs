//! Keeps older names compiling. Each is re-exported at the path where it was defined.

use crate::{
    Tick,
    codec::Encoder,
    movement::{
        arena::{PhysicsBody, PlatformBody, PlatformSchedule, renew_speed_effect},
        runner::RunnerState,
    },
    timeline::{CameraSmoother, Frame, Seconds},
};

/// An older name of [`CameraSmoother`].
#[deprecated(note = "use `CameraSmoother`")]
pub type Lens = CameraSmoother;

impl CameraSmoother {
    /// An older name of [`CameraSmoother::apply`].
    #[deprecated(note = "use `apply`")]
    pub fn aim(&mut self, frame: &mut Frame, elapsed: Seconds) {
        self.apply(frame, elapsed);
    }
}

/// An older name of [`PlatformBody`].
#[deprecated(note = "use `PlatformBody`")]
pub type Deck = PlatformBody;

/// An older name of [`PhysicsBody`].
#[deprecated(note = "use `PhysicsBody`")]
pub type Mass = PhysicsBody;

/// An older name of [`PlatformSchedule`].
#[deprecated(note = "use `PlatformSchedule`")]
pub type Shuttle = PlatformSchedule;

/// An older name of [`RunnerState`].
#[deprecated(note = "use `RunnerState`")]
pub type Mover = RunnerState;

/// An older name of [`renew_speed_effect`].
#[deprecated(note = "use `renew_speed_effect`")]
pub fn renew_pace(until: Tick, tick: Tick) -> Tick {
    renew_speed_effect(until, tick)
}

impl Encoder {
    /// An older name of [`Encoder::has_unsent_ticks`].
    #[deprecated(note = "use `has_unsent_ticks`")]
    pub fn has_untold_ticks(&self) -> bool {
        self.has_unsent_ticks()
    }
}

//! Keeps older names compiling. Each is re-exported at the path where it was defined.

use crate::timeline::{CameraSmoother, Frame, Seconds};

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

//! The ticks of a hosted match that its program has been asked for, and that have not been played.

use std::collections::VecDeque;

use labcade_game_api::play::Input;

/// This covers a round trip of about 115 ms. With a slower host, the match slows down.
pub const MAX_TICKS_IN_FLIGHT: usize = 8;

/// All that the seats do on one tick.
#[derive(Default)]
pub struct TickInputs {
    pub inputs: Vec<Input>,
    /// For each seat, the last `seq` among its inputs.
    pub last_seqs: Vec<Option<u32>>,
}

#[derive(Default)]
pub struct Pipeline {
    /// The oldest tick is first.
    pub in_flight: VecDeque<TickInputs>,
    /// The program has failed, so the match was cut short.
    pub has_stopped: bool,
}

//! One match, from the [`Plan`] that opens it to the [`FinishedMatch`] that it leaves. This crate
//! has no sockets, disk, clock or floats.
//!
//! [`MatchState`] is the state machine: it takes [`Event`]s and ticks, and makes scenes.
//! [`RunningMatch`] adds the encoder and the replay's recorder. The [`journal`] holds every event,
//! so that a match can be simulated again after a crash.

#![deny(clippy::float_arithmetic)]

mod bundle;
mod event;
mod header;
pub mod ids;
mod join_flags;
pub mod journal;
mod plan;
mod result;
mod running;
mod speed;
mod state;

pub use bundle::{Bundle, BundleCache, PackChunks};
pub use event::{Change, Event, Holder};
pub use header::{JoinRequest, MatchContext, MatchHeader};
pub use join_flags::JoinFlags;
pub use plan::{Plan, Refusal, RoomOptions, take_lockstep_option};
pub use result::{FinishedMatch, Identity, MatchFacts, SaveKey, Standing};
pub use running::{MAX_NOTE_BYTES_PER_SEGMENT, MatchEnd, ReplaySegment, ReplaySink, RunningMatch};
pub use speed::Speed;
pub use state::{
    Clock, MAX_TICKS_IN_FLIGHT, MAX_WAITING_INPUTS, MatchState, SEAT_HOLD, StepOutcome, seconds,
};

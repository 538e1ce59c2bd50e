//! What passes between a hosted room, on the tick loop, and its host's session.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use labcade_frames::{Frame, FrameSource};
use labcade_game_api::play::{Input, StepError};
use labcade_match::RunningMatch;
use labcade_shared::{Tick, message::MatchResult};
use labcade_support::lock;
use tokio::sync::mpsc;

/// The frames of one match that have arrived and have not been played. Clones share them, and are
/// equal, so a queue also names its match.
#[derive(Clone, Default)]
pub struct FrameQueue(Arc<Mutex<VecDeque<Frame>>>);

/// A room's end of the link.
pub struct HostLink {
    /// The frames of the room's present match.
    pub frames: FrameQueue,
    pub session: mpsc::UnboundedSender<RoomNews>,
}

/// What a room tells its host's session.
pub enum RoomNews {
    /// This match needs the frame of this tick.
    Tick(FrameQueue, Tick, Vec<Input>),
    /// This match is over, and the room wants another.
    Rematch(FrameQueue),
    /// A match's result is stored.
    Result(MatchResult),
    /// The room has closed, for this reason.
    Closed(String),
}

/// What a host's session tells its room.
pub enum HostNews {
    /// The program has answered a `start`, so this match takes the place of the last.
    Started(Box<RunningMatch>, FrameQueue),
    /// The program has fallen silent or lost its connection, or is back.
    Away(bool),
    /// The program has crashed, or has sent something wrong.
    Stopped,
    /// The program has given up the room.
    Left,
    /// The program has been away for too long.
    Vanished,
}

impl FrameQueue {
    pub fn push(&self, frame: Frame) {
        lock(&self.0).push_back(frame);
    }

    pub fn pop(&self) -> Option<Frame> {
        lock(&self.0).pop_front()
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }
}

impl PartialEq for FrameQueue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The program had the inputs when the tick was requested, and a tick is played only once its frame
/// is here.
impl FrameSource for FrameQueue {
    fn tick(&mut self, tick: Tick, _inputs: &[Input]) -> Result<Frame, StepError> {
        self.pop().ok_or_else(|| StepError(format!("tick {tick} has no frame")))
    }
}

impl HostLink {
    pub fn send(&self, news: RoomNews) {
        let _ = self.session.send(news);
    }
}

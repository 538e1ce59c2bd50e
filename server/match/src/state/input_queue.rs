//! One seat's inputs, which wait in order for their tick.

use std::collections::VecDeque;

use labcade_game_api::play::{Action, Input};
use labcade_shared::{
    Name, Seat, Tick,
    message::{MAX_EARLY_TICKS, Timing},
};

use super::is_room_key;

/// The most inputs that a seat may have waiting. The rate limit keeps a real-time seat far below
/// this, so only a lockstep seat that never steps can reach it.
pub const MAX_WAITING_INPUTS: usize = 1_024;

#[derive(Default)]
pub struct InputQueue {
    waiting: VecDeque<QueuedInput>,
    /// The keys whose last edge was down.
    held_keys: Vec<Name>,
}

struct QueuedInput {
    /// An input that had no effect has no action, but its `seq` is still acknowledged.
    action: Option<Action>,
    seq: Option<u32>,
    due: Tick,
    came_outside_play: bool,
}

impl InputQueue {
    /// Records a key's edge. Returns false if it repeats that key's last edge.
    pub fn note_edge(&mut self, key: &Name, down: bool) -> bool {
        match (self.held_keys.iter().position(|held| held == key), down) {
            (None, true) => self.held_keys.push(key.clone()),
            (Some(index), false) => drop(self.held_keys.remove(index)),
            _ => return false,
        }
        true
    }

    /// Queues an input that came during play.
    pub fn push(&mut self, action: Action, timing: Timing, next_tick: Tick) {
        let due = timing.tick.filter(|due| due.saturating_sub(next_tick) <= MAX_EARLY_TICKS);
        let (action, seq, due) = (Some(action), timing.seq, due.unwrap_or(0));
        self.waiting.push_back(QueuedInput { action, seq, due, came_outside_play: false });
    }

    /// Queues an input that came outside play. Only the state of the keys carries over: a key that
    /// is held through the countdown is down on the first tick, and a tap during a pause is lost.
    pub fn push_outside_play(&mut self, action: &Action, timing: Timing) {
        if let Action::Key { key, down } = action {
            let press = Some(Action::Key { key: key.clone(), down: true });
            let is_press = |it: &QueuedInput| it.came_outside_play && it.action == press;
            match self.waiting.iter().position(is_press) {
                Some(index) if !down => drop(self.waiting.remove(index)),
                _ => self.push_for_next_tick(action.clone(), true),
            }
        }
        self.acknowledge(timing);
    }

    /// Acknowledges an input that has no effect.
    pub fn acknowledge(&mut self, Timing { seq, .. }: Timing) {
        if seq.is_some() {
            self.waiting.retain(|waiting| waiting.action.is_some());
            let input = QueuedInput { action: None, seq, due: 0, came_outside_play: false };
            self.waiting.push_back(input);
        }
    }

    /// Queues a player's saves for the game, in place of any that were meant for an earlier holder.
    pub fn replace_saves(&mut self, saves: Action) {
        self.waiting.retain(|waiting| !matches!(waiting.action, Some(Action::Saves { .. })));
        self.push_for_next_tick(saves, false);
    }

    /// Handles the end of a connection. What it sent applies on the next tick, and then its keys
    /// come up. Its sequence numbers are dropped, since the next connection has its own.
    pub fn release_keys(&mut self) {
        self.waiting.retain(|waiting| waiting.action.is_some());
        for waiting in &mut self.waiting {
            (waiting.due, waiting.seq) = (0, None);
        }
        for key in std::mem::take(&mut self.held_keys) {
            if !is_room_key(&key) {
                self.push_outside_play(&Action::Key { key, down: false }, Timing::default());
            }
        }
    }

    /// Moves the inputs that apply on `tick` to `out`, and returns the last `seq` among them.
    pub fn take_due(&mut self, tick: Tick, seat: Seat, out: &mut Vec<Input>) -> Option<u32> {
        let mut last_seq = None;
        while let Some(waiting) = self.waiting.pop_front_if(|waiting| waiting.due <= tick) {
            last_seq = waiting.seq.or(last_seq);
            out.extend(waiting.action.map(|action| Input { seat, action }));
        }
        last_seq
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.waiting.len() >= MAX_WAITING_INPUTS
    }

    fn push_for_next_tick(&mut self, action: Action, came_outside_play: bool) {
        let action = Some(action);
        self.waiting.push_back(QueuedInput { action, seq: None, due: 0, came_outside_play });
    }
}

//! One seat's inputs, waiting in order for their tick.

use std::collections::VecDeque;

use labcade_games::play::{Action, Input};
use labcade_shared::{
    Name, Seat, Tick,
    message::{MAX_EARLY_TICKS, Timing},
};

/// More than the rate limit lets pile up in real time. Only a lockstep seat that never steps gets
/// here.
pub const MAX_WAITING_INPUTS: usize = 1_024;

#[derive(Default)]
pub struct Inbox {
    waiting: VecDeque<Waiting>,
    /// The keys whose last edge was down.
    down: Vec<Name>,
}

struct Waiting {
    /// None for an input that had no effect but is still acknowledged.
    action: Option<Action>,
    seq: Option<u32>,
    due: Tick,
    /// It came outside play.
    at_standstill: bool,
}

impl Inbox {
    /// Notes a key's edge, unless it repeats the last one.
    pub fn note_edge(&mut self, key: &Name, down: bool) -> bool {
        match (self.down.iter().position(|held| held == key), down) {
            (None, true) => self.down.push(key.clone()),
            (Some(index), false) => drop(self.down.remove(index)),
            _ => return false,
        }
        true
    }

    /// Queues an input during play.
    pub fn push(&mut self, action: Action, timing: Timing, next_tick: Tick) {
        let due = timing.tick.filter(|due| due.saturating_sub(next_tick) <= MAX_EARLY_TICKS);
        let (action, due) = (Some(action), due.unwrap_or(0));
        self.waiting.push_back(Waiting { action, seq: timing.seq, due, at_standstill: false });
    }

    /// Outside play only the state of the keys carries over: a key held through the countdown is
    /// down on the first tick, and one tapped during a pause does nothing.
    pub fn push_at_standstill(&mut self, action: &Action, timing: Timing) {
        if let Action::Key { key, down } = action {
            let press = Some(Action::Key { key: key.clone(), down: true });
            let undone = self.waiting.iter().position(|it| it.at_standstill && it.action == press);
            match undone {
                Some(index) if !down => drop(self.waiting.remove(index)),
                _ => self.push_now(action.clone(), true),
            }
        }
        self.skip(timing);
    }

    /// Acknowledges an input that has no effect.
    pub fn skip(&mut self, timing: Timing) {
        if timing.seq.is_some() {
            self.waiting.retain(|waiting| waiting.action.is_some());
            let seq = timing.seq;
            self.waiting.push_back(Waiting { action: None, seq, due: 0, at_standstill: false });
        }
    }

    /// Queues something from the server for the next tick.
    pub fn push_now(&mut self, action: Action, at_standstill: bool) {
        self.waiting.push_back(Waiting { action: Some(action), seq: None, due: 0, at_standstill });
    }

    /// The connection is gone: what it sent applies at once, and then its keys come up. Its
    /// numbering means nothing to the next connection.
    pub fn release(&mut self) {
        self.waiting.retain(|waiting| waiting.action.is_some());
        for waiting in &mut self.waiting {
            (waiting.due, waiting.seq) = (0, None);
        }
        for key in std::mem::take(&mut self.down) {
            if super::is_key(&[], &key) {
                continue;
            }
            self.push_at_standstill(&Action::Key { key, down: false }, Timing::default());
        }
    }

    /// Moves the inputs that apply on `tick` to `out`, and gives the last `seq` among them.
    pub fn take_due(&mut self, tick: Tick, seat: Seat, out: &mut Vec<Input>) -> Option<u32> {
        let mut last_seq = None;
        while let Some(waiting) = self.waiting.pop_front_if(|waiting| waiting.due <= tick) {
            last_seq = waiting.seq.or(last_seq);
            out.extend(waiting.action.map(|action| Input { seat, action }));
        }
        last_seq
    }

    /// Drops saves that were meant for an earlier holder.
    pub fn forget_saves(&mut self) {
        self.waiting.retain(|waiting| !matches!(waiting.action, Some(Action::Saves { .. })));
    }

    pub fn is_full(&self) -> bool {
        self.waiting.len() >= MAX_WAITING_INPUTS
    }
}

//! Makes up a simulated player's inputs, and times the server's answers to them.

use std::{
    collections::VecDeque,
    ops::Range,
    time::{Duration, Instant},
};

use labcade_shared::{
    Name, Seat,
    message::{ClientMessage, RESTART_KEY, Timing, Welcome},
    scene::{Phase, Scene},
};
use rand::seq::IndexedRandom;

use super::stats::Measurements;

/// A hold and a gap average 250 ms together, which makes four presses a second.
const HOLD_MS: Range<u64> = 50..150;
const GAP_MS: Range<u64> = 50..250;
const TYPING_MS: Range<u64> = 1_000..3_000;
/// A player types these lines if the pack has no keys.
const TYPED_LINES: [&str; 7] = ["look", "inventory", "north", "south", "east", "west", "take all"];
const MOVE_KEYS: [&str; 4] = ["up", "down", "left", "right"];
/// A key that moves is chosen this many times as often as any other. People mostly move, and
/// attacking as often would end a match every few seconds.
const MOVE_WEIGHT: u32 = 8;

pub struct InputGenerator {
    seat: Seat,
    /// The pack's keys, as the server's welcome lists them.
    keys: Vec<Name>,
    held_key: Option<Name>,
    /// The sequence number of the last input that was timed.
    seq: u32,
    /// The inputs that no scene has acknowledged yet, each with the time that it was sent.
    unanswered: VecDeque<(u32, Instant)>,
}

impl InputGenerator {
    /// Returns `None` if the welcome is a spectator's.
    pub fn new(welcome: &Welcome) -> Option<Self> {
        let (seat, keys) = (welcome.seat?, welcome.keys.clone());
        Some(Self { seat, keys, held_key: None, seq: 0, unanswered: VecDeque::new() })
    }

    /// Returns the input to send now, if any, and how long to wait before the next.
    pub fn next_input(
        &mut self,
        phase: Phase,
        measured: &mut Measurements,
    ) -> (Option<ClientMessage>, Duration) {
        let weight = |key: &Name| if MOVE_KEYS.contains(&&**key) { MOVE_WEIGHT } else { 1 };
        let (key, down) = match self.held_key.take() {
            Some(key) => (Some(key), false),
            None if phase.is_over() => (Some(RESTART_KEY.into()), true),
            None if phase != Phase::Playing => return (None, random_wait(GAP_MS)),
            None => (self.keys.choose_weighted(&mut rand::rng(), weight).ok().cloned(), true),
        };
        let mut timing = Timing::default();
        if phase == Phase::Playing && key.as_deref() != Some(RESTART_KEY) {
            self.seq += 1;
            timing.seq = Some(self.seq);
            self.unanswered.push_back((self.seq, Instant::now()));
            measured.inputs += 1;
        }
        let Some(key) = key else {
            let text = TYPED_LINES.choose(&mut rand::rng()).copied().unwrap_or_default().into();
            return (Some(ClientMessage::Command { text, timing }), random_wait(TYPING_MS));
        };
        self.held_key = down.then(|| key.clone());
        let wait = random_wait(if down { HOLD_MS } else { GAP_MS });
        (Some(ClientMessage::Key { key, down, timing }), wait)
    }

    /// Records the delay of each input that this scene is the first to acknowledge.
    pub fn handle_scene(&mut self, scene: &Scene, now: Instant, measured: &mut Measurements) {
        let ack = scene.players.get(usize::from(self.seat)).and_then(|player| player.ack);
        let applied = ack.map_or(0, |ack| ack.seq);
        while let Some((_, sent)) = self.unanswered.pop_front_if(|(seq, _)| *seq <= applied) {
            measured.key_delay.add(now - sent);
        }
        // No tick is played outside this phase, so the remaining inputs will never be acknowledged.
        if scene.phase != Phase::Playing {
            self.unanswered.clear();
        }
    }
}

fn random_wait(milliseconds: Range<u64>) -> Duration {
    Duration::from_millis(rand::random_range(milliseconds))
}

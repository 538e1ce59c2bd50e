//! What a simulated player presses, and how long the answers take.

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

use super::Tally;

/// With the gap, four presses a second.
const HOLD_MS: Range<u64> = 50..150;
const GAP_MS: Range<u64> = 50..250;
const TYPING_MS: Range<u64> = 1_000..3_000;
const LINES: [&str; 7] = ["look", "inventory", "north", "south", "east", "west", "take all"];
const MOVES: [&str; 4] = ["up", "down", "left", "right"];
/// People mostly move. Dropping bombs as often would end a match every few seconds.
const MOVE_WEIGHT: u32 = 8;

pub struct Hands {
    seat: Seat,
    keys: Vec<Name>,
    held: Option<Name>,
    seq: u32,
    unanswered: VecDeque<(u32, Instant)>,
}

impl Hands {
    /// None for a spectator.
    pub fn new(welcome: &Welcome) -> Option<Self> {
        let (seat, keys) = (welcome.seat?, welcome.keys.clone());
        Some(Self { seat, keys, held: None, seq: 0, unanswered: VecDeque::new() })
    }

    /// The next input, and how long to wait after it.
    pub fn act(&mut self, phase: Phase, tally: &mut Tally) -> (Option<ClientMessage>, Duration) {
        let weight = |key: &Name| if MOVES.contains(&&**key) { MOVE_WEIGHT } else { 1 };
        let (key, down) = match self.held.take() {
            Some(key) => (Some(key), false),
            None if phase.is_over() => (Some(RESTART_KEY.into()), true),
            None if phase != Phase::Playing => return (None, some_time(GAP_MS)),
            None => (self.keys.choose_weighted(&mut rand::rng(), weight).ok().cloned(), true),
        };
        let mut timing = Timing::default();
        if phase == Phase::Playing && key.as_deref() != Some(RESTART_KEY) {
            self.seq += 1;
            timing.seq = Some(self.seq);
            self.unanswered.push_back((self.seq, Instant::now()));
            tally.inputs += 1;
        }
        let Some(key) = key else {
            let text = LINES.choose(&mut rand::rng()).copied().unwrap_or_default().into();
            return (Some(ClientMessage::Command { text, timing }), some_time(TYPING_MS));
        };
        self.held = down.then(|| key.clone());
        let wait = some_time(if down { HOLD_MS } else { GAP_MS });
        (Some(ClientMessage::Key { key, down, timing }), wait)
    }

    /// Times the inputs that this scene is the first to include.
    pub fn see(&mut self, scene: &Scene, now: Instant, tally: &mut Tally) {
        let ack = scene.players.get(usize::from(self.seat)).and_then(|player| player.ack);
        let applied = ack.map_or(0, |ack| ack.seq);
        while let Some((_, sent)) = self.unanswered.pop_front_if(|(seq, _)| *seq <= applied) {
            tally.key_delay.add(now - sent);
        }
        // No tick will apply the rest.
        if scene.phase != Phase::Playing {
            self.unanswered.clear();
        }
    }
}

fn some_time(milliseconds: Range<u64>) -> Duration {
    Duration::from_millis(rand::random_range(milliseconds))
}

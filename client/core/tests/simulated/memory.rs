//! Tests that the heap does not grow over an hour's ticks.

use labcade_client_core::{Seconds, Target, Viewer};

use crate::{
    hour::{ROUNDS, Screen, play_round},
    network::{Simulation, play},
};

/// Some growth is expected, because queues keep their largest size and the simulated network keeps
/// a record of each socket. A leak of one byte a tick, or of one scene a match, is many times this.
const SLACK_BYTES: i64 = 16 << 10;

impl Screen for Viewer {
    fn viewer(&mut self) -> &mut Viewer {
        self
    }

    fn show(&mut self, now: Seconds) {
        self.update(now);
        self.take_pictures();
    }
}

#[test]
fn a_player_and_a_spectator_hold_no_more_after_an_hour() {
    let sim = Simulation::new(0.02, 0.005, 1);
    let mut player = sim.view(&sim.client("Ada"), Target::Play(play("arena", &[("bot1", "easy")])));
    let mut spectator = sim.view(&sim.client("Bo"), Target::Watch { room: "R0".into() });
    play_round(&sim, 0, &mut player, &mut spectator);
    let heap = allocation_counter::measure(|| {
        (1..=ROUNDS).for_each(|round| play_round(&sim, round, &mut player, &mut spectator));
    });
    println!("{} bytes more, of {} that came and went", heap.bytes_current, heap.bytes_total);
    assert!(player.net_stats().predicting);
    assert!(heap.bytes_current < SLACK_BYTES);
}

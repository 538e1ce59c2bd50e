//! Simulates an hour of a player and a spectator, in rounds that each leave the fake server as it
//! was.

use labcade_client_core::{Control, Seconds, Viewer};
use labcade_shared::{TICKS_PER_SECOND, Tick};

use crate::network::{Simulation, TICK, is_live, scene};

pub const ROUND_TICKS: Tick = 60 * TICKS_PER_SECOND;
pub const ROUNDS: u32 = 60;

/// A viewer, with whatever a front end keeps beside it.
pub trait Screen {
    fn viewer(&mut self) -> &mut Viewer;
    fn show(&mut self, now: Seconds);
}

/// Taps the game's keys in turn, ten edges a second.
pub fn tap_keys(viewer: &mut Viewer, tick: Tick, now: Seconds) {
    let Some(frame) = viewer.frame().filter(|_| tick.is_multiple_of(6)) else { return };
    let keys = &frame.scene.stage.keys;
    if let Some(key) = keys.get(tick as usize / 12 % keys.len().max(1)).cloned() {
        viewer.key(&key, tick.is_multiple_of(12), now);
    }
}

/// Plays a minute with a notice, a rewind and a restart. Every tenth round also loses the
/// connection.
pub fn play_round(
    sim: &Simulation,
    round: u32,
    player: &mut impl Screen,
    spectator: &mut impl Screen,
) {
    for tick in 0..ROUND_TICKS {
        match tick {
            100 => sim.broadcast(r#"{"type":"notice","text":"Five minutes left"}"#),
            600 => spectator.viewer().control(Control::Skip(-300), sim.now()),
            900 => spectator.viewer().control(Control::Live, sim.now()),
            1_000 if round.is_multiple_of(10) => sim.cut_all(),
            3_400 => sim.server().rooms[0].start_at(&format!("round{round:02}"), 0),
            _ => {}
        }
        tap_keys(player.viewer(), tick, sim.now());
        sim.advance(TICK);
        player.show(sim.now());
        spectator.show(sim.now());
    }
    for viewer in [player.viewer(), spectator.viewer()] {
        assert!(is_live(viewer) && scene(viewer).match_id == format!("round{round:02}"));
    }
    let mut server = sim.server();
    (server.received, server.requests) = Default::default();
}

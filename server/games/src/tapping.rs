//! For tests of games that are played by tapping keys.

use labcade_shared::{TICKS_PER_SECOND, Tick, codec::Encoder, scene::Scene};
use proptest::test_runner::{Config, RngSeed};
use rand::Rng;

use crate::{
    pack::Pack,
    play::{Input, Run, Setup, TimedInput},
};

/// A quick property test that tries the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Every seat taps random keys, about five times a second.
pub fn random_taps(pack: &Pack, setup: &Setup, ticks: Tick) -> Vec<TimedInput> {
    let (keys, mut dice) = (pack.game.info().keys, setup.dice());
    let mut inputs = Vec::new();
    for tick in 1..=ticks {
        for seat in 0..setup.seat_count() {
            let key = keys.get(dice.random_range(0..keys.len() as u32 * 12) as usize);
            let edges = key.into_iter().flat_map(|key| Input::tap(seat, key));
            inputs.extend(edges.map(|input| TimedInput { tick, input }));
        }
    }
    inputs
}

/// Every scene from tick 0 to `ticks` or the end of the match.
pub fn scenes(pack: &Pack, setup: &Setup, mut inputs: &[TimedInput], ticks: Tick) -> Vec<Scene> {
    let mut run = Run::start(pack, setup).unwrap();
    let mut scenes = vec![run.scene().clone()];
    while run.scene().tick < ticks && !run.is_over() {
        let due = inputs.partition_point(|timed| timed.tick <= run.scene().tick + 1);
        let now = inputs.split_off(..due).unwrap();
        run.step(&now.iter().map(|timed| timed.input.clone()).collect::<Vec<_>>());
        scenes.push(run.scene().clone());
    }
    scenes
}

/// Bytes a second after the keyframe, with a WebSocket header for each batch of six ticks.
pub fn spectator_rate(scenes: &[Scene]) -> usize {
    let mut encoder = Encoder::new(&scenes[0]);
    let batch_bytes = |batch: &[Scene]| {
        let mut frame = Vec::new();
        for scene in batch {
            encoder.encode(scene, &mut frame);
        }
        if frame.is_empty() { 0 } else { frame.len() + 2 }
    };
    let bytes: usize = scenes[1..].chunks(6).map(batch_bytes).sum();
    bytes * TICKS_PER_SECOND as usize / scenes.len()
}

//! Helpers for testing the games that are played by tapping keys.

use std::{fs, path::Path};

use labcade_art::{Library, bundle_sprites, parse_sounds};
use labcade_shared::{TICKS_PER_SECOND, Tick, codec::Encoder, scene::Scene};
use proptest::test_runner::{Config, RngSeed};
use rand::Rng as _;

use crate::{
    pack::Pack,
    play::{Input, Run, Setup, TimedInput},
};

/// Configures a quick property test that tries the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Makes every seat tap random keys, about five times a second.
pub fn random_taps(pack: &Pack, setup: &Setup, ticks: Tick) -> Vec<TimedInput> {
    let (keys, mut rng) = (pack.game.info().keys, setup.rng());
    let mut inputs = Vec::new();
    for tick in 1..=ticks {
        for seat in 0..setup.seat_count() {
            let key = keys.get(rng.random_range(0..keys.len() as u32 * 12) as usize);
            let edges = key.into_iter().flat_map(|key| Input::tap(seat, key));
            inputs.extend(edges.map(|input| TimedInput { tick, input }));
        }
    }
    inputs
}

/// Returns every scene from tick 0 to `ticks` or the end of the match.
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

/// Measures a spectator's bytes a second after the keyframe, as the server sends them. Each
/// WebSocket frame accounts for six ticks.
pub fn spectator_rate(scenes: &[Scene]) -> usize {
    let mut encoder = Encoder::new(&scenes[0]);
    let batch_bytes = |batch: &[Scene]| {
        let mut frame = Vec::new();
        for scene in batch {
            encoder.encode(scene, &mut frame);
        }
        if encoder.has_unsent_ticks() {
            encoder.write_heartbeat(&mut frame);
        }
        frame.len() + if frame.len() < 126 { 2 } else { 4 }
    };
    let bytes: usize = scenes[1..].chunks(6).map(batch_bytes).sum();
    bytes * TICKS_PER_SECOND as usize / scenes.len()
}

/// Checks that everything in these scenes and in the game's legend has a sprite with a terminal
/// glyph, and that every event has a sound.
pub fn assert_art_is_complete(pack: &Pack, scenes: &[Scene]) {
    let game = pack.game.info().id;
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets");
    let sprites = Library::sprites(&bundle_sprites(&assets.join("sprites")).unwrap()).unwrap();
    let sounds = fs::read_to_string(assets.join(format!("sounds/{game}.sound"))).unwrap();
    let sounds = parse_sounds(game, &sounds).unwrap();
    let assert_shown = |name: &str, state: &str, facing: &str| {
        let sprite = sprites.find(game, name, state, facing);
        assert!(sprite.is_some_and(|it| it.style.glyph.is_some()), "{name}.{state}.{facing}");
    };
    let stage = &scenes[0].stage;
    stage.tiles.iter().for_each(|(_, name)| assert_shown(name, "", ""));
    pack.game.controls().legend.iter().for_each(|(name, _)| assert_shown(name, "", ""));
    for icon in stage.widgets.iter().map(|widget| &widget.icon).filter(|icon| !icon.is_empty()) {
        assert!(sprites.get(game, icon).is_some(), "{icon}");
    }
    for scene in scenes {
        scene.entities.iter().for_each(|it| assert_shown(it.sprite(), &it.state, it.facing.name()));
        for event in scene.events.iter().filter(|event| !event.is_note()) {
            assert!(sounds.iter().any(|sound| sound.name == event.kind), "{}", event.kind);
        }
    }
}

//! Tests that clients get exact prediction, in few bytes.

use labcade_shared::{
    codec::{Decoder, Encoder, assert_round_trip},
    movement::{KeyEdge, model},
    scene::Axis,
};
use rand::{Rng as _, SeedableRng};

use super::*;
use crate::{
    play::{Action, Rng},
    tapping::spectator_rate,
};

/// The ticks predicted, which is more than a round trip with 100 ms of delay each way.
const LEAD: usize = 15;

/// Plays the shipped pack to a win.
fn winning_run(seats: Seat, difficulty: &str) -> (Vec<Scene>, Vec<TimedInput>) {
    let trail = trail();
    let options = [("difficulty", difficulty)];
    let alone = trail.levels.solve(&setup(&trail, 0, None, &options)).unwrap();
    let copy = |line: &TimedInput, seat| TimedInput {
        input: Input { seat, ..line.input.clone() },
        ..*line
    };
    let script: Vec<_> =
        alone.iter().flat_map(|line| (0..seats).map(|seat| copy(line, seat))).collect();
    let run = Run::start(&trail, &setup(&trail, 0, Some(seats.into()), &options)).unwrap();
    (scenes(run, &script, 20_000), script)
}

/// Plays two seats that press both keys at random, among walls, ledges and power-ups.
fn random_run(seed: u64) -> (Vec<Scene>, Vec<TimedInput>) {
    let blocks = [(500, 64), (200, 112), (40, 0), (300, 48), (64, 96)].repeat(4);
    let course = level(
        &blocks,
        &[("double-jump", 400, 20), ("double-jump", 3000, 20), ("hopper", 900, 200)],
    );
    let mut rng = Rng::seed_from_u64(seed);
    let mut script = Vec::new();
    for tick in 1..1_000 {
        while rng.random_ratio(1, 3) {
            let key = if rng.random_ratio(1, 4) { "fast" } else { "jump" };
            script.push(TimedInput {
                tick,
                input: Input::key(rng.random_range(0..2), key, rng.random()),
            });
        }
    }
    let run = Run::start(&course, &setup(&course, 0, Some(2), &[])).unwrap();
    (scenes(run, &script, 1_000), script)
}

fn decoded(scenes: &[Scene]) -> Vec<Scene> {
    let mut encoder = Encoder::new(&scenes[0]);
    let mut bytes = encoder.keyframe();
    for scene in &scenes[1..] {
        encoder.encode(scene, &mut bytes);
    }
    encoder.heartbeat(&mut bytes);
    let mut decoded = Vec::new();
    Decoder::default().decode(&bytes, |scene| decoded.push(scene.clone())).unwrap();
    decoded.dedup_by_key(|scene| scene.tick);
    decoded
}

/// Predicts from every decoded scene up to a restart, and counts the ticks compared.
fn assert_predicted((truth, script): (Vec<Scene>, Vec<TimedInput>), seat: Seat) -> usize {
    let mut edges = vec![Vec::new(); truth.len()];
    for TimedInput { tick, input } in script.into_iter().filter(|line| line.input.seat == seat) {
        if let (Action::Key { key, down }, Some(due)) = (input.action, edges.get_mut(tick as usize))
        {
            due.push(KeyEdge { key, down });
        }
    }
    let mut compared = 0;
    for mut world in decoded(&truth) {
        let mut me = world.avatar(seat).unwrap().clone();
        let mut camera = world.views[usize::from(seat)];
        for real in truth.iter().skip(world.tick as usize + 1).take(LEAD) {
            let really = real.avatar(seat).unwrap();
            let Some(body) = really.body.as_ref().filter(|_| really.warp == me.warp) else { break };
            world.advance();
            model(&body.model).unwrap().predict(
                &mut me,
                &mut camera,
                &world,
                &edges[real.tick as usize],
            );
            assert_eq!(
                (me.x, me.y, &me.state, camera),
                (really.x, really.y, &really.state, real.views[usize::from(seat)]),
                "tick {}",
                real.tick
            );
            compared += 1;
        }
    }
    compared
}

#[test]
fn fifteen_ticks_of_prediction_give_the_servers_exact_position_and_camera() {
    assert!(assert_predicted(winning_run(1, "hard"), 0) > 4_000 * LEAD);
    for seed in 0..4 {
        assert!(assert_predicted(random_run(seed), 1) > 300 * LEAD);
    }
}

#[test]
fn prediction_survives_any_numbers_in_a_scene() {
    for extreme in [i32::MIN, -1, i32::MAX] {
        let mut world = TestMatch::new(&flat(&[("double-jump", 300, 0)])).scene().clone();
        let axis = Axis::moving(extreme, extreme);
        for entity in &mut world.entities {
            (entity.x, entity.y, entity.w, entity.h) = (axis, axis, extreme, extreme);
        }
        world.tick = extreme.cast_unsigned();
        let (mut me, mut camera) = (world.entities[0].clone(), world.views[0]);
        me.body.as_mut().unwrap().state.fill(extreme);
        let press = [false, true].map(|down| KeyEdge { key: "jump".into(), down });
        model("runner").unwrap().predict(&mut me, &mut camera, &world, &press);
        assert_ne!(me, world.entities[0]);
    }
}

#[test]
fn random_play_is_deterministic_and_survives_the_codec() {
    let (scenes, _) = random_run(9);
    assert!(scenes == random_run(9).0);
    assert_round_trip(&scenes);
}

#[test]
fn following_another_racer_costs_those_who_were_left_behind_nothing() {
    let (_, script) = winning_run(1, "normal");
    let run = Run::start(&trail(), &setup(&trail(), 0, Some(8), &[])).unwrap();
    let rate = spectator_rate(&scenes(run, &script, 20_000));
    assert!(rate < 400, "{rate}");
}

#[test]
fn a_spectator_gets_under_400_bytes_a_second_or_600_of_a_race_of_eight() {
    for (seats, difficulty) in [(1, "normal"), (1, "hard"), (4, "normal"), (8, "normal")] {
        let rate = spectator_rate(&winning_run(seats, difficulty).0);
        println!("{seats} on {difficulty}: {rate} bytes a second");
        assert!(rate < if seats < 8 { 400 } else { 600 }, "{seats} on {difficulty}: {rate}");
    }
}

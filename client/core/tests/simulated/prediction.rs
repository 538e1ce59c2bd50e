//! Tests prediction. With `--nocapture`, these tests print the figures in `docs/netcode.md`.

use labcade_client_core::{NetSwitches, NewMatch, Point, Target, Viewer};
use labcade_games::play::Action;
use labcade_shared::{message::Join, scene::Phase};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::{
    network::{Simulation, TICK, play, scene},
    server::pack_and_setup,
};

fn own_place(viewer: &Viewer) -> Point {
    let mut entities = viewer.frame().unwrap().entities();
    entities.find(|(it, _)| it.kind == "player" && it.seat == viewer.seat()).unwrap().1
}

fn arena(sim: &Simulation, new: NewMatch) -> Viewer {
    let mut viewer = sim.view(&sim.client("Ada"), Target::Play(new));
    sim.run(1.0, &mut [&mut viewer]);
    viewer
}

/// Returns how many frames a key takes to move the player from standing still.
fn frames_to_move(sim: &Simulation, viewer: &mut Viewer, key: &str) -> u32 {
    let before = own_place(viewer);
    viewer.key(key, true, sim.now());
    (sim.until(viewer, |viewer| own_place(viewer) != before) / TICK).round() as u32
}

struct Tally {
    edges: u32,
    corrections: Vec<f32>,
}

/// Presses and releases keys at random, about eight times a second, between frames.
fn press_at_random(
    sim: &Simulation,
    viewer: &mut Viewer,
    keys: &[&str],
    seconds: u32,
    seed: u64,
) -> Tally {
    let mut rng = Pcg32::seed_from_u64(seed);
    let mut held = vec![false; keys.len()];
    let mut tally = Tally { edges: 0, corrections: Vec::new() };
    for _ in 0..seconds * 60 {
        let part = rng.random_range(0.0..TICK);
        sim.advance(part);
        if rng.random_ratio(8, 60) && viewer.net_stats().predicting {
            let key = rng.random_range(0..keys.len());
            held[key] ^= true;
            viewer.key(keys[key], held[key], sim.now());
            tally.edges += 1;
        }
        sim.advance(TICK - part);
        let before = viewer.net_stats().corrections;
        viewer.update(sim.now());
        let stats = viewer.net_stats();
        tally.corrections.extend((stats.corrections > before).then_some(stats.last_correction));
    }
    tally
}

#[test]
fn a_runner_100_ms_away_wins_by_what_the_screen_shows_with_no_correction() {
    let new = NewMatch { seed: Some(5), ..play("runner", &[("mode", "random")]) };
    let (game, options) = (Some(new.game.clone()), new.options.clone());
    let (pack, setup) =
        pack_and_setup(&Join { game, options, seed: new.seed, ..Join::default() }, None);
    let mut solution = pack.levels.solve(&setup).unwrap().into_iter().peekable();
    let edges = solution.len();

    let sim = Simulation::new(0.1, 0.0, 1);
    let mut viewer = Viewer::new(&sim.client("Ada"), Target::Play(new), sim.now());
    sim.until(&mut viewer, |viewer| viewer.net_stats().predicting);
    while !scene(&viewer).phase.is_over() {
        while let Some(timed) = solution.next_if(|timed| timed.tick <= scene(&viewer).tick) {
            let Action::Key { key, down } = timed.input.action else { unreachable!() };
            viewer.key(&key, down, sim.now());
        }
        sim.advance(TICK / 2.0);
        viewer.update(sim.now());
    }
    println!("runner, solved: {edges} edges, {:?}", viewer.net_stats());
    assert!(edges > 10);
    assert_eq!((scene(&viewer).phase, viewer.net_stats().corrections), (Phase::Won, 0));
}

#[test]
fn a_runner_100_ms_away_needs_no_correction_under_random_keys() {
    let mut edges = 0;
    for seed in 0..5 {
        let sim = Simulation::new(0.1, 0.0, seed);
        let new = NewMatch { seed: Some(seed), ..play("runner", &[("mode", "endless")]) };
        let mut viewer = sim.view(&sim.client("Ada"), Target::Play(new));
        let tally = press_at_random(&sim, &mut viewer, &["jump", "jump", "fast"], 20, seed);
        assert_eq!(tally.corrections, [0.0_f32; 0], "seed {seed}");
        edges += tally.edges;
    }
    println!("runner, random keys: {edges} edges");
    assert!(edges > 200);
}

#[test]
fn ones_own_move_shows_on_the_next_frame_only_with_prediction() {
    for (seed, key) in (0..7).zip(["left", "right", "jump"].into_iter().cycle()) {
        let sim = Simulation::new(0.075, 0.02, seed);
        assert_eq!(frames_to_move(&sim, &mut arena(&sim, play("arena", &[])), key), 1);
    }
    let sim = Simulation::new(0.075, 0.02, 0);
    let mut viewer = arena(&sim, play("arena", &[]));
    viewer.set_net_switches(NetSwitches { prediction: false, ..NetSwitches::default() });
    sim.run(TICK, &mut [&mut viewer]);
    let frames = frames_to_move(&sim, &mut viewer, "right");
    println!("arena, unpredicted: {frames} frames");
    assert!(frames >= 7);
}

#[test]
fn in_the_arena_with_delay_and_jitter_corrections_are_under_4_pixels() {
    let (mut edges, mut corrections) = (0, Vec::new());
    for seed in 0..8 {
        let sim = Simulation::new(0.075, 0.02, seed);
        let mut viewer = arena(&sim, NewMatch { seed: Some(seed), ..play("arena", &[]) });
        let keys = ["left", "right", "up", "down", "jump", "dash"];
        let tally = press_at_random(&sim, &mut viewer, &keys, 30, seed);
        edges += tally.edges;
        corrections.extend(tally.corrections);
    }
    println!("arena: {edges} edges, corrections {corrections:?}");
    assert!(edges > 1_500);
    assert!(corrections.iter().filter(|size| **size >= 4.0).count() * 100 <= corrections.len());
}

#[test]
fn an_edge_that_comes_late_is_corrected_smoothly_to_where_the_server_has_it() {
    let sim = Simulation::new(0.05, 0.0, 0);
    let mut viewer = arena(&sim, play("arena", &[]));
    sim.net().delay = 0.15;
    viewer.key("jump", true, sim.now());
    sim.net().delay = 0.05;
    let mut largest_step = 0.0_f32;
    for frame in 0..120 {
        if frame == 20 {
            viewer.key("jump", false, sim.now());
        }
        let before = own_place(&viewer);
        sim.run(TICK, &mut [&mut viewer]);
        largest_step = largest_step.max(own_place(&viewer).plus(before, -1.0).length());
    }
    assert!(viewer.net_stats().corrections > 0);
    assert!(largest_step < 16.0, "{largest_step}");
    let truth = Point::of(sim.server().rooms[0].run.scene().avatar(0).unwrap());
    let drawn = own_place(&viewer);
    assert!(drawn.plus(truth, -1.0).length() < 0.01, "{drawn:?} for {truth:?}");
}

#[test]
fn the_panel_measures_added_delay_and_outlines_the_servers_place() {
    let sim = Simulation::lan();
    let mut viewer = arena(&sim, play("arena", &[]));
    let clean = viewer.net_stats();
    assert!(clean.round_trip.unwrap() < 0.003 && clean.buffer < 0.004, "{clean:?}");
    let (added_delay, added_jitter) = (0.1, 0.04);
    let switches = NetSwitches { added_delay, added_jitter, outline: true, ..Default::default() };
    viewer.set_net_switches(switches);
    sim.run(8.0, &mut [&mut viewer]);
    let stats = viewer.net_stats();
    assert!((0.22..0.28).contains(&stats.round_trip.unwrap()), "{stats:?}");
    assert!(stats.jitter > 0.005 && stats.buffer > 0.02 && stats.bytes_per_second > 0, "{stats:?}");

    viewer.key("jump", true, sim.now());
    sim.run(5.0 * TICK, &mut [&mut viewer]);
    assert!(viewer.frame().unwrap().outlines[0].y > own_place(&viewer).y + 10.0);
}

#[test]
fn a_slowed_match_is_predicted_at_its_own_pace() {
    let sim = Simulation::new(0.05, 0.0, 1);
    let mut viewer = Viewer::new(&sim.client("Ada"), Target::Play(play("arena", &[])), sim.now());
    sim.until(&mut viewer, |_| !sim.server().rooms.is_empty());
    sim.server().rooms[0].speed = 50;
    sim.run(6.0, &mut [&mut viewer]);
    let before = viewer.frame().unwrap().time;
    let tally = press_at_random(&sim, &mut viewer, &["left", "right"], 4, 1);
    assert!((viewer.frame().unwrap().time - before - 120.0).abs() < 1.0);
    assert!(tally.edges > 10 && tally.corrections.is_empty(), "{:?}", tally.corrections);
}

#[test]
fn a_held_death_shows_where_it_happened_although_the_level_has_started_again() {
    let sim = Simulation::lan();
    let mut viewer = sim.view(&sim.client("Ada").with_holds(), Target::Play(play("runner", &[])));
    let x_on_server = || sim.server().rooms[0].run.scene().avatar(0).unwrap().x.pixel();
    let mut furthest = 0;
    while x_on_server() >= furthest {
        furthest = x_on_server();
        sim.run(TICK, &mut [&mut viewer]);
    }
    sim.server().rooms[0].pause(None);
    sim.server().rooms[0].run.scene_mut().hud.shared.set("hold", "death");
    sim.run(1.0, &mut [&mut viewer]);
    assert!(viewer.moments().death().is_some() && viewer.pause_banner().is_none());
    assert!((own_place(&viewer).x - furthest as f32).abs() < 8.0 && furthest > x_on_server() + 100);
}

#[test]
fn a_battle_answers_a_key_at_once_and_walking_is_never_corrected() {
    let sim = Simulation::new(0.075, 0.0, 1);
    let mut viewer = arena(&sim, play("demolition", &[("mode", "battle")]));
    assert!(frames_to_move(&sim, &mut viewer, "right") <= 2);
    viewer.key("right", false, sim.now());
    let tally = press_at_random(&sim, &mut viewer, &["left", "right", "up", "down"], 8, 1);
    assert!(tally.edges > 30 && tally.corrections.is_empty(), "{:?}", tally.corrections);
}

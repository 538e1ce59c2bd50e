//! Measures the window client's own work for a frame, and its heap over an hour's ticks, and prints
//! both as Markdown tables.
//!
//! It runs the real screen against the real rules, on the simulated network and clock of the core's
//! tests. An argument keeps the rows whose names hold it. With `LABCADE_PICTURES=DIR`, each row's
//! last frame is saved there.
#![allow(clippy::unwrap_used, reason = "a panic fails the benchmark")]

#[path = "../../core/tests/simulated/hour.rs"]
mod hour;
#[path = "../../core/tests/simulated/network.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod network;
mod scenes;
#[path = "../../core/tests/simulated/server.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod server;

use std::env;

use cpu_time::ThreadTime;
use hour::{ROUNDS, Screen, play_round, tap_keys};
use labcade::EmbeddedMatch;
use labcade_client_core::{Control, Seconds, Target, Viewer};
use macroquad::prelude::{BLACK, clear_background, get_internal_gl, get_screen_data, next_frame};
use network::{Simulation, TICK, play, scene};
use scenes::{Case, View};

const FRAMES: u32 = 1_200;
/// The first frames are not timed, because they connect, and fetch and decode pictures.
const FIRST_FRAMES: u32 = 60;
/// The network's delay in each direction. Prediction has more ticks to simulate on a slow network.
const DELAY: Seconds = 0.05;
/// The hour draws one frame in this many. Drawing keeps nothing but textures and buffers, and
/// drawing every frame would take minutes.
const DRAWN_ONE_IN: u32 = 20;

fn main() {
    let wanted = env::args().nth(1).unwrap_or_default();
    let mut window = labcade::window();
    (window.window_width, window.window_height) = (1920, 1080);
    labcade::open_window(window, async move {
        println!("| Scene | Entities | Update, mean | Draw, mean | Frame, 99 % | Frame, longest |");
        println!("| --- | --- | --- | --- | --- | --- |");
        for case in scenes::all().into_iter().filter(|case| case.name.contains(&wanted)) {
            next_frame().await;
            time_frames(case);
        }
        println!(
            "\n| An hour's ticks | Heap, after a minute | Growth since | Textures made since |"
        );
        println!("| --- | --- | --- | --- |");
        for game in labcade_games::GAMES.iter().map(|game| game.info().id) {
            if format!("hour of {game}").contains(&wanted) {
                measure_heap_over_an_hour(game);
            }
        }
    });
}

fn time_frames(case: Case) {
    let sim = Simulation::new(DELAY, DELAY / 10.0, 1);
    let mut screen = open(&sim, &case);
    let (mut times, mut entities) = (Vec::new(), 0);
    for number in 0..FIRST_FRAMES + FRAMES {
        discard_draw_calls();
        if sim.server().rooms.first().is_some_and(|it| it.run.is_over())
            && case.view != View::Replay
        {
            sim.server().rooms[0].start_at(&format!("m{number}"), 0);
        }
        tap_keys(screen.viewer(), number, sim.now());
        sim.advance(TICK);
        let start = ThreadTime::now();
        screen.update(sim.now());
        let updated = start.elapsed();
        screen.draw();
        let whole = start.elapsed();
        if number >= FIRST_FRAMES {
            times.push([updated, whole - updated, whole].map(|time| time.as_secs_f64() * 1e3));
            entities = entities.max(scene(screen.viewer()).entities.len());
        }
    }
    if let Ok(folder) = env::var("LABCADE_PICTURES") {
        get_screen_data().export_png(&format!("{folder}/{}.png", case.name));
    }
    discard_draw_calls();
    times.sort_by(|a, b| a[2].total_cmp(&b[2]));
    let [update, draw] =
        [0, 1].map(|part| times.iter().map(|it| it[part]).sum::<f64>() / f64::from(FRAMES));
    let [most, longest] = [times.len() * 99 / 100, times.len() - 1].map(|rank| times[rank][2]);
    let name = case.name;
    println!(
        "| {name} | {entities} | {update:.2} ms | {draw:.2} ms | {most:.2} ms | {longest:.2} ms |"
    );
}

fn open(sim: &Simulation, case: &Case) -> EmbeddedMatch {
    sim.server().source.clone_from(&case.source);
    let mut target = Target::Play(case.game.clone());
    if matches!(case.view, View::Spectator | View::Replay) {
        sim.view(&sim.client("Bo"), target);
        target = Target::Watch { room: "R0".into() };
    }
    if case.view == View::Replay {
        sim.advance(8.0 * f64::from(FIRST_FRAMES + FRAMES) * TICK);
        target = Target::ReplayFile(sim.server().rooms[0].replay());
    }
    let mut screen =
        EmbeddedMatch::new(sim.client("Ada"), target, case.view == View::Player3d, sim.now());
    for _ in (0..3).filter(|_| case.view == View::Replay) {
        screen.viewer().control(Control::Faster, sim.now());
    }
    screen
}

/// Throws away the frame's draw calls, because rasterising is the graphics card's work, and is slow
/// without one.
fn discard_draw_calls() {
    clear_background(BLACK);
    // SAFETY: this is macroquad's thread, and nothing else holds its context.
    unsafe { get_internal_gl() }.flush();
}

struct RarelyDrawn(EmbeddedMatch, u32);

impl Screen for RarelyDrawn {
    fn viewer(&mut self) -> &mut Viewer {
        self.0.viewer()
    }

    fn show(&mut self, now: Seconds) {
        self.0.update(now);
        self.1 += 1;
        if self.1.is_multiple_of(DRAWN_ONE_IN) {
            self.0.draw();
            discard_draw_calls();
        }
    }
}

fn measure_heap_over_an_hour(game: &str) {
    let sim = Simulation::new(0.02, 0.005, 1);
    let mut screens = Vec::new();
    let first = allocation_counter::measure(|| {
        for target in [Target::Play(play(game, &[])), Target::Watch { room: "R0".into() }] {
            let mut screen =
                RarelyDrawn(EmbeddedMatch::new(sim.client("Ada"), target, false, sim.now()), 0);
            sim.run(1.0, &mut [screen.viewer()]);
            screens.push(screen);
        }
        let [player, spectator] = &mut screens[..] else { return };
        play_round(&sim, 0, player, spectator);
    });
    let [player, spectator] = &mut screens[..] else { return };
    let textures = macroquad::telemetry::textures_count();
    let hour = allocation_counter::measure(|| {
        (1..=ROUNDS).for_each(|round| play_round(&sim, round, player, spectator));
    });
    let textures = macroquad::telemetry::textures_count().saturating_sub(textures);
    let [held, grown] = [first, hour].map(|heap| heap.bytes_current as f64 / 1024.0);
    println!("| {game} | {held:.0} KiB | {grown:+.1} KiB | {textures} |");
}

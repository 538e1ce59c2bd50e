use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::scene::{Axis, Camera, Entity, Grid, Player, Rect, SUBPIXELS, Span, Stage};

const TICK: Seconds = 1.0 / 60.0;

/// Returns a scene with one car, which drives two pixels a tick from 0.
fn road(tick: Tick) -> Scene {
    let x = Axis::moving(tick as i32 * 2 * SUBPIXELS, 2 * SUBPIXELS);
    let car = Entity { x, ..Entity::new(1, "car", Rect::new(0, 0, 8, 8)) };
    Scene { tick, entities: vec![car], ..Scene::default() }
}

/// Returns a scene with one frog, which sits at `x` and glides for four ticks.
fn pond(tick: Tick, x: i32) -> Scene {
    let mut frog = Entity::new(1, "frog", Rect::new(x, 0, 8, 8));
    frog.look.glide = 4;
    Scene { tick, entities: vec![frog], ..Scene::default() }
}

fn with_event(mut scene: Scene, kind: &str) -> Scene {
    scene.events.push(Event::new(kind));
    scene
}

/// Delivers scenes at their times while drawing at `rate` frames a second, for `ticks`.
fn draw_frames(
    timeline: &mut Timeline,
    deliveries: impl IntoIterator<Item = (Seconds, Scene)>,
    rate: u32,
    ticks: u32,
) -> Vec<Frame> {
    let mut deliveries = deliveries.into_iter().peekable();
    let times = (0..ticks * rate / 60).map(|frame| f64::from(frame) / f64::from(rate) + TICK / 2.0);
    let frames = times.filter_map(|now| {
        while let Some((at, scene)) = deliveries.next_if(|(at, _)| *at <= now) {
            timeline.push(&scene);
            if deliveries.peek().is_none_or(|(next, _)| *next > at) {
                timeline.arrived(at);
            }
        }
        timeline.frame(now, 0)
    });
    frames.collect()
}

fn on_time(scenes: impl IntoIterator<Item = Scene>) -> impl Iterator<Item = (Seconds, Scene)> {
    in_batches(1, scenes)
}

fn in_batches(
    size: Tick,
    scenes: impl IntoIterator<Item = Scene>,
) -> impl Iterator<Item = (Seconds, Scene)> {
    let sent = move |scene: &Scene| f64::from(scene.tick.next_multiple_of(size)) * TICK;
    scenes.into_iter().map(move |scene| (sent(&scene), scene))
}

fn steps(frames: &[Frame]) -> impl Iterator<Item = f32> {
    frames.windows(2).map(|pair| pair[1].places[0].x - pair[0].places[0].x)
}

fn kinds(frames: &[Frame]) -> Vec<&str> {
    frames.iter().flat_map(|frame| &frame.events).map(|event| event.kind.as_str()).collect()
}

/// Returns the first entity's x at each of some times after `new` follows `old`.
fn between<const N: usize>(old: Scene, new: Scene, times: [f64; N]) -> [f32; N] {
    let mut tween = Tween::default();
    tween.show(old, -1.0);
    tween.show(new, 0.0);
    times.map(|time| tween.frame(time, 0).unwrap().places[0].x)
}

#[test]
fn on_a_clean_network_a_player_sees_each_tick_on_the_first_frame_after_it_arrives() {
    let mut timeline = Timeline::new(Feed::Immediate);
    let scenes = (0..120).map(|tick| pond(tick, tick as i32));
    let frames = draw_frames(&mut timeline, on_time(scenes), 60, 120);
    assert!(frames.iter().zip(0..).all(|(frame, x)| frame.scene.entities[0].x.pixel() == x));
    assert!(timeline.delay() < 0.003);
}

#[test]
fn the_delay_grows_to_cover_jitter_and_shrinks_when_it_ends() {
    // Every fourth scene is three ticks late, and holds up those behind it.
    let jittery = |until: Tick| {
        (0..900).map(move |tick| {
            let late = if tick < until { 3 - tick % 4 } else { 0 };
            (f64::from(tick + late) * TICK + f64::from(tick) * 1e-9, road(tick))
        })
    };
    let delay_after = |until| {
        let mut timeline = Timeline::default();
        draw_frames(&mut timeline, jittery(until), 60, 900);
        in_ticks(timeline.delay())
    };
    assert!((3.0..3.5).contains(&delay_after(900)));
    assert!(delay_after(400) < 0.5);
}

#[test]
fn motion_is_even_between_heartbeats() {
    let frames = draw_frames(&mut Timeline::default(), in_batches(15, (0..120).map(road)), 60, 110);
    assert!(steps(&frames[2..]).all(|step| (step - 2.0).abs() < 0.01));
}

#[test]
fn a_spectator_sees_every_tick_of_a_batch_in_turn() {
    let scenes = (0..120).map(|tick| pond(tick, tick as i32));
    let frames = draw_frames(&mut Timeline::new(Feed::Batched), in_batches(6, scenes), 60, 120);
    let seen: Vec<_> = frames[6..].iter().map(|it| it.scene.entities[0].x.pixel()).collect();
    assert_eq!(seen, (0..114).collect::<Vec<_>>());
}

#[test]
fn the_picture_stands_still_once_heartbeats_stop() {
    let frames = draw_frames(&mut Timeline::default(), on_time((0..=10).map(road)), 60, 200);
    assert_eq!(frames.last().unwrap().scene.tick, 10 + MAX_EXTRAPOLATED_TICKS);
}

#[test]
fn the_frame_rate_does_not_change_what_is_where() {
    let hops = || on_time((0..60).map(|tick| pond(tick, tick as i32 / 3 * 32)));
    let slow = draw_frames(&mut Timeline::default(), hops(), 12, 60);
    let fast = draw_frames(&mut Timeline::default(), hops(), 144, 60);
    for (slow, fast) in slow.iter().zip(fast.iter().step_by(12)) {
        assert!((slow.places[0].x - fast.places[0].x).abs() < 0.01);
    }
}

#[test]
fn a_step_glides_and_then_rests_on_its_cell() {
    assert_eq!(between(pond(0, 0), pond(1, 32), [0.0, 2.0, 4.0, 9.0]), [0.0, 24.0, 32.0, 32.0]);
}

#[test]
fn a_warp_a_cut_a_level_and_a_new_match_all_jump() {
    let changes: [fn(&mut Scene); 4] = [
        |scene| scene.entities[0].warp = 1,
        |scene| scene.cut = 1,
        |scene| scene.level = 1,
        |scene| scene.match_id = "next".into(),
    ];
    for change in changes {
        let mut new = pond(1, 32);
        change(&mut new);
        assert_eq!(between(pond(0, 0), new, [0.0]), [32.0]);
    }
}

#[test]
fn a_tap_on_a_tick_that_no_frame_shows_is_in_the_next_frame() {
    let tapped = |tick| {
        let player = Player { keys: u16::from(tick == 7), ..Player::default() };
        Scene { players: vec![player], ..road(tick) }
    };
    let frames = draw_frames(&mut Timeline::default(), on_time((0..20).map(tapped)), 12, 20);
    let keys: Vec<_> = frames.iter().map(|frame| frame.scene.players[0].keys).collect();
    assert_eq!(keys, [0, 0, 1, 0]);
}

#[test]
fn a_wrap_never_slides_across_the_board() {
    let mut old = road(49);
    old.entities[0].x.wrap = Some(Span { start: 0, length: 100 * SUBPIXELS });
    let mut new = old.clone();
    new.advance();
    assert_eq!(between(old, new, [0.0, 0.5, 1.0]), [-2.0, -1.0, 0.0]);
}

#[test]
fn an_event_fires_once_even_if_it_is_late_or_its_tick_repeats() {
    let splash = with_event(road(20), "splash");
    let paused = Scene { phase: Phase::Paused, ..splash.clone() };
    let late = [(28.0, splash), (29.0, paused.clone()), (40.0, with_event(paused, "bell"))];
    let deliveries = on_time((0..20).map(road)).chain(late.map(|(at, scene)| (at * TICK, scene)));
    let frames = draw_frames(&mut Timeline::default(), deliveries, 60, 60);
    assert_eq!(kinds(&frames), ["splash", "bell"]);
    assert_eq!(frames.last().unwrap().scene.tick, 20);
}

#[test]
fn a_late_scene_glides_from_where_the_picture_was() {
    let late = [(25.0 * TICK, pond(20, 32))];
    let deliveries = on_time((0..20).map(|tick| pond(tick, 0))).chain(late);
    let frames = draw_frames(&mut Timeline::default(), deliveries, 60, 40);
    assert!(steps(&frames).all(|step| (0.0..16.0).contains(&step)));
    assert_eq!(frames.last().unwrap().places[0].x, 32.0);
}

#[test]
fn after_a_recovery_the_picture_goes_back_and_plays_on() {
    let again = (50..100).map(|tick| (f64::from(tick + 50) * TICK, road(tick)));
    let frames =
        draw_frames(&mut Timeline::default(), on_time((0..100).map(road)).chain(again), 60, 150);
    assert_eq!([frames[99].scene.tick, frames[100].scene.tick], [99, 50]);
    assert_eq!(frames[149].scene.tick, 99);
}

#[test]
fn a_server_that_slips_is_soon_followed() {
    let slipped = (60..200).map(|tick| (f64::from(tick + 90) * TICK, road(tick)));
    let frames =
        draw_frames(&mut Timeline::default(), on_time((0..60).map(road)).chain(slipped), 60, 220);
    assert_eq!(frames[219].scene.tick, 129);
}

#[test]
fn a_room_in_lockstep_is_not_extrapolated() {
    let waits = (1..8).map(|beat| (f64::from(beat * 15) * TICK, road(5)));
    let frames =
        draw_frames(&mut Timeline::default(), on_time((0..=5).map(road)).chain(waits), 60, 120);
    assert!(frames[20..].iter().all(|frame| frame.scene.tick == 5));
}

#[test]
fn a_hidden_tab_keeps_little_and_returns_to_live_in_silence() {
    let mut timeline = Timeline::default();
    draw_frames(&mut timeline, on_time((0..10).map(road)), 60, 10);
    for (at, scene) in on_time((10..=3600).map(|tick| with_event(road(tick), "horn"))) {
        timeline.push(&scene);
        timeline.arrived(at);
    }
    assert_eq!(timeline.waiting.len(), MAX_WAITING);
    let frame = timeline.frame(3600.5 * TICK, 0).unwrap();
    assert_eq!((frame.scene.tick, frame.events.len()), (3600, 0));
}

#[test]
fn a_following_camera_eases_the_short_way_round_at_any_frame_rate() {
    let duel = |x| {
        let stage = Stage { wraps: true, field: Rect::new(0, 0, 100, 100), ..Stage::default() };
        let scene = Scene {
            stage: Arc::new(stage),
            grid: Grid::new(100, 10, vec![b' '; 20]),
            views: vec![Camera::Between { targets: [1, 1], margin: 10, min_width: 100 }],
            ..pond(0, x)
        };
        Frame::exact(scene, 0)
    };
    let behind_after = |frames: u32| {
        let (mut smoother, mut frame) = (CameraSmoother::default(), duel(10));
        smoother.apply(&mut duel(990), 0.0);
        (0..frames).for_each(|_| smoother.apply(&mut frame, 0.1 / f64::from(frames)));
        duel(10).view.x - frame.view.x
    };
    assert!((5.0..15.0).contains(&behind_after(3)));
    assert!((behind_after(3) - behind_after(15)).abs() < 0.01);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn under_any_jitter_events_fire_once_and_in_order(
        delays in prop::collection::vec(0.0..0.4, 100),
        rate in 20u32..200,
    ) {
        let mut last = 0.0;
        let deliveries = delays.iter().zip(0..).map(|(delay, tick): (&f64, Tick)| {
            last = f64::max(last, f64::from(tick) * TICK + delay);
            (last, with_event(road(tick), &tick.to_string()))
        });
        let frames = draw_frames(&mut Timeline::default(), deliveries, rate, 160);
        prop_assert_eq!(kinds(&frames), (0..100).map(|n| n.to_string()).collect::<Vec<_>>());
        prop_assert!(frames.is_sorted_by_key(|frame| frame.scene.tick));
    }

    #[test]
    fn any_ticks_in_any_order_are_survived(ticks in prop::collection::vec(any::<Tick>(), 20)) {
        let ticks = ticks.into_iter().chain([Tick::MAX - 1, Tick::MAX]).zip(0..);
        let deliveries = ticks.map(|(tick, at)| (f64::from(at) * TICK, pond(tick, tick as i32)));
        let frames = draw_frames(&mut Timeline::default(), deliveries, 60, 90);
        prop_assert_eq!(frames.last().unwrap().scene.tick, Tick::MAX);
    }
}

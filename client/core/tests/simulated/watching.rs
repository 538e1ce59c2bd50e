//! Tests spectating, rewinding and replays.

use std::sync::Arc;

use labcade_client_core::{Control, MarkKind, NewMatch, Status, Target, Viewer};
use labcade_shared::{Tick, replay::Replay, scene::Event};

use crate::network::{Simulation, TICK, play, scene};

/// Opens a room, whose match goes on by itself.
fn open(sim: &Simulation, name: &str, game: &str) {
    sim.view(&sim.client(name), Target::Play(play(game, &[])));
}

fn watch(sim: &Simulation, room: &str) -> Viewer {
    sim.view(&sim.client("Cy"), Target::Watch { room: room.into() })
}

/// Applies a control, and returns the tick that is shown some time later.
fn after(sim: &Simulation, viewer: &mut Viewer, control: Control, time: f64) -> Tick {
    viewer.control(control, sim.now());
    sim.run(time, &mut [viewer]);
    scene(viewer).tick
}

/// Returns the replay of a runner who loses three lives by pressing nothing.
fn lost_run(sim: &Simulation) -> Vec<u8> {
    open(sim, "Ada", "runner");
    while !sim.server().rooms[0].run.is_over() {
        sim.advance(1.0);
    }
    sim.server().rooms[0].replay()
}

fn room(viewer: &Viewer) -> &str {
    &viewer.welcome().unwrap().room
}

#[test]
fn a_spectator_sees_the_servers_own_scenes_and_each_event_once() {
    let sim = Simulation::new(0.02, 0.01, 2);
    sim.view(&sim.client("Ada"), Target::Play(play("arena", &[("bots", "2")])));
    let mut viewer = watch(&sim, "r0");
    let first = scene(&viewer).tick;
    let mut frames = Vec::new();
    for _ in 0..600 {
        sim.run(TICK, &mut [&mut viewer]);
        frames.push(viewer.frame().unwrap().clone());
    }
    let mut truth = Vec::new();
    let replay = Replay::open(sim.server().rooms[0].replay()).unwrap();
    replay.for_each_tick(|scene| truth.push(scene.clone())).unwrap();
    let shown = &truth[first as usize + 1..=scene(&viewer).tick as usize];
    let events: Vec<_> = shown.iter().flat_map(|scene| &scene.events).collect();
    assert!(events.len() > 10);
    assert!(frames.iter().flat_map(|frame| &frame.events).eq(events));
    assert!(frames.iter().all(|it| it.scene.entities == truth[it.scene.tick as usize].entities));
}

#[test]
fn a_spectator_can_pause_go_back_play_on_past_the_download_and_return_to_live() {
    let sim = Simulation::lan();
    open(&sim, "Ada", "demolition");
    sim.advance(10.0);
    let mut viewer = watch(&sim, "R0");
    let paused_on = scene(&viewer).tick;
    assert_eq!(after(&sim, &mut viewer, Control::TogglePause, 3.0), paused_on);
    assert_eq!(after(&sim, &mut viewer, Control::Seek(600), 0.1), 600);
    assert_eq!(viewer.link().unwrap(), "http://lab.test:7878/replay/m0#t=600");
    assert!((1079..=1080).contains(&after(&sim, &mut viewer, Control::TogglePause, 8.0)));
    assert!(!viewer.scrubber().unwrap().live);

    let present = after(&sim, &mut viewer, Control::Live, TICK);
    assert!(sim.server().rooms[0].run.scene().tick - present <= 12);
    after(&sim, &mut viewer, Control::Skip(-300), 0.1);
    after(&sim, &mut viewer, Control::Faster, 10.0);
    assert!(viewer.scrubber().unwrap().live, "catching up ends the rewind");
    assert_eq!(sim.server().requests.len(), 1, "the socket has brought all that came later");
}

#[test]
fn a_rewind_that_cannot_be_fetched_says_so_and_stays_live() {
    let sim = Simulation::lan();
    open(&sim, "Ada", "demolition");
    sim.server().route("api/replays/m0", 404, r#"{"message":"it is not being recorded"}"#);
    let mut viewer = watch(&sim, "R0");
    after(&sim, &mut viewer, Control::Skip(-60), 0.1);
    assert_eq!(viewer.notice(), Some("Cannot get the replay: it is not being recorded."));
    assert!(viewer.scrubber().unwrap().live);
}

#[test]
fn a_replay_plays_at_each_speed_steps_and_stops_at_its_end() {
    let sim = Simulation::lan();
    let mut viewer = sim.view(&sim.client(""), Target::ReplayFile(lost_run(&sim)));
    (0..9).for_each(|_| viewer.control(Control::Slower, sim.now()));
    for ticks in [15, 30, 60, 120, 240, 480, 480] {
        after(&sim, &mut viewer, Control::Seek(0), TICK);
        sim.run(1.0, &mut [&mut viewer]);
        assert!(scene(&viewer).tick.abs_diff(ticks) <= 1, "{} for {ticks}", scene(&viewer).tick);
        viewer.control(Control::Faster, sim.now());
    }
    viewer.control(Control::Seek(299), sim.now());
    assert_eq!(after(&sim, &mut viewer, Control::Step(1), 0.5), 300);
    assert_eq!(after(&sim, &mut viewer, Control::Step(-1), 0.5), 299);
    let last = after(&sim, &mut viewer, Control::TogglePause, 10.0);
    let scrubber = viewer.scrubber().unwrap();
    assert!(scene(&viewer).phase.is_over() && scrubber.paused && scrubber.ticks == last);
    assert_eq!(after(&sim, &mut viewer, Control::TogglePause, TICK), 0);
}

#[test]
fn going_to_a_mark_shows_what_led_to_it() {
    let sim = Simulation::lan();
    lost_run(&sim);
    let mut viewer = sim.view(&sim.client(""), Target::Replay { id: "m0".into(), tick: 0 });
    let marks = viewer.scrubber().unwrap().marks;
    assert_eq!(marks.iter().map(|mark| mark.kind).collect::<Vec<_>>(), [MarkKind::Death; 3]);
    let first = after(&sim, &mut viewer, Control::NextMark, TICK);
    assert_eq!(after(&sim, &mut viewer, Control::NextMark, TICK), marks[1].tick - 120);
    assert_eq!(after(&sim, &mut viewer, Control::PreviousMark, TICK), first);
    let dies = |it: &Viewer| it.frame().unwrap().events.iter().any(|it| it.kind == Event::DEATH);
    assert!((1.95..2.05).contains(&sim.until(&mut viewer, dies)));
}

#[test]
fn a_file_that_is_not_a_replay_ends_with_a_message() {
    let sim = Simulation::lan();
    let viewer = sim.view(&sim.client(""), Target::ReplayFile(b"name,score\nAda,10\n".into()));
    assert_eq!(viewer.status(), Status::Ended("This is not a Labcade replay.".into()));
}

#[test]
fn next_and_previous_go_round_the_rooms() {
    let sim = Simulation::lan();
    ["Ada", "Bo", "Di"].into_iter().for_each(|name| open(&sim, name, "demolition"));
    let mut viewer = watch(&sim, "R0");
    for (control, expected) in [(Control::PreviousMatch, "R2"), (Control::NextMatch, "R0")] {
        after(&sim, &mut viewer, control, 0.2);
        assert_eq!(room(&viewer), expected);
    }
}

#[test]
fn a_follower_waits_for_the_player_and_goes_with_them_from_match_to_match() {
    let sim = Simulation::lan();
    let mut viewer = sim.view(&sim.client("Cy"), Target::Follow { name: "ada".into() });
    assert_eq!(viewer.status(), Status::Connecting("Waiting for ada to play...".into()));
    open(&sim, "Sadat", "demolition");
    open(&sim, "Ada L", "demolition");
    sim.run(2.5, &mut [&mut viewer]);
    assert_eq!((room(&viewer), viewer.following()), ("R1", Some("Ada L")));

    sim.server().rooms[1].closed = true;
    sim.view(&sim.client("Bo"), Target::Play(NewMatch { seats: Some(2), ..play("runner", &[]) }));
    sim.view(&sim.client("Ada L"), Target::Join { room: "R2".into() });
    sim.run(2.5, &mut [&mut viewer]);
    assert_eq!((room(&viewer), viewer.frame().unwrap().seat), ("R2", 1));
    after(&sim, &mut viewer, Control::NextCamera, 0.1);
    assert_eq!(viewer.frame().unwrap().seat, 0);
}

#[test]
fn a_picture_is_asked_for_until_it_comes_and_is_handed_over_once() {
    let sim = Simulation::lan();
    open(&sim, "Ada", "demolition");
    let replaced = Arc::new(vec![("wall".into(), "abc".into())]);
    sim.server().rooms[0].run.scene_mut().replaced_sprites = replaced;
    let mut viewer = watch(&sim, "R0");
    let mut pictures = Vec::new();
    for frame in 0..900 {
        if frame == 60 {
            sim.server().route("api/assets/abc", 200, "PNG");
        }
        sim.run(TICK, &mut [&mut viewer]);
        pictures.extend(viewer.take_pictures());
    }
    assert_eq!(pictures, [("abc".into(), b"PNG".into())]);
    assert_eq!(sim.server().requests.len(), 2);
}

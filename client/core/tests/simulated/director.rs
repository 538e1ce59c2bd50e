//! Tests the wall's director.

use labcade_client_core::{Director, Frame, stakes};
use labcade_shared::scene::{Event, Phase, Scene};

fn with(name: &'static str, value: i32) -> Frame {
    let mut scene = Scene::default();
    scene.hud.shared.set(name, value);
    Frame::exact(scene, 0)
}

/// Returns which of the rooms `A` and `B` is featured after each second.
fn featured_rooms(seconds: u32, frames: impl Fn(u32) -> [Frame; 2]) -> String {
    let mut director = Director::default();
    let each = (0..seconds).map(|second| {
        for (room, frame) in ["A", "B"].into_iter().zip(frames(second)) {
            director.observe(room, &frame, second.into());
        }
        director.featured(second.into()).unwrap_or("-").to_owned()
    });
    each.collect()
}

#[test]
fn stakes_rise_as_lives_and_time_run_out() {
    let rising = [with("lives", 3), with("lives", 1), with("time", 5)].map(|it| stakes(&it.scene));
    assert!(rising.is_sorted_by(|first, second| first.points < second.points));
    assert_eq!(rising.map(|it| it.reason), [None, Some("LAST LIFE"), Some("TIME IS RUNNING OUT")]);
}

#[test]
fn a_match_is_featured_for_eight_seconds_before_a_better_one_takes_over() {
    let frames = |second| [with("lives", 1), with("time", if second < 2 { 99 } else { 1 })];
    assert_eq!(featured_rooms(10, frames), "AAAAAAAABB");
}

#[test]
fn equal_matches_take_turns_and_a_death_breaks_a_tie() {
    let frames = |second| {
        let events = Vec::from_iter((second == 0).then(|| Event::new(Event::DEATH)));
        [Frame { events, ..with("lives", 3) }, with("lives", 3)]
    };
    assert_eq!(featured_rooms(36, frames), "A".repeat(16) + &"B".repeat(16) + "AAAA");
}

#[test]
fn an_end_screen_shows_for_a_while_and_then_no_one_is_featured() {
    let frames = |second| {
        let mut frames = [with("lives", 1), with("lives", 1)];
        frames[0].scene.phase = if second == 0 { Phase::Playing } else { Phase::Lost };
        frames[1].scene.phase = Phase::Paused;
        frames
    };
    assert_eq!(featured_rooms(7, frames), "AAAAA--");
}

use labcade_shared::scene::{Audience, Phase};

use super::*;

fn winner(play: &mut TestMatch) -> Option<i64> {
    assert_eq!(play.finish().scene().phase, Phase::Ended);
    play.scene().hud.shared.number("winner")
}

#[test]
fn each_racer_has_their_own_scroll_and_treasure_and_the_quickest_wins() {
    let mut play = TestMatch::with(&level(&[(1200, 64)], &[("coin", 480, 0)]), 8, &[]);
    let scene = play.key(5, "fast", true).ticks(50).scene();
    assert_eq!([scene.view(0).x, scene.view(5).x], [200, 300]);
    assert_eq!([0, 5].map(|seat| scene.hud.seats[seat].number("treasure")), [Some(0), Some(1)]);
    assert!(scene.all("player").all(|it| it.look.audience == Audience::GhostToOthers));
    let coins: Vec<_> = scene.all("coin").filter_map(|coin| coin.seat).collect();
    assert_eq!(coins, [0, 1, 2, 3, 4, 6, 7]);
    assert_eq!(winner(&mut play), Some(5));
    assert_eq!(play.scene().banner.as_ref().unwrap().title, "Player 6 WINS");
}

#[test]
fn equal_runs_are_a_draw_unless_treasure_separates_them() {
    let course = level(&[(900, 64)], &[("coin", 290, 90)]);
    assert_eq!(winner(&mut TestMatch::with(&course, 2, &[])), None);
    assert_eq!(winner(TestMatch::with(&course, 2, &[]).key(1, "jump", true)), Some(1));
}

#[test]
fn if_nobody_finishes_whoever_got_furthest_wins() {
    let mut play = TestMatch::with(&flat(&[("spikes", 600, 0), ("spikes", 1200, 0)]), 2, &[]);
    assert_eq!(winner(play.run_to(530).key(1, "jump", true)), Some(1));
    assert_eq!(play.count(Event::DEATH), 6);
}

#[test]
fn the_next_level_waits_for_all_and_a_racer_who_is_out_watches_it() {
    let texts = [file(&[(800, 64)], &[("spikes", 600, 0)]), file(&[(800, 64)], &[("gem", 700, 0)])];
    let two = pack("runner", PackFiles::folder([("a.json", &texts[0]), ("b.json", &texts[1])]));
    let mut play = TestMatch::with(&two, 2, &[]);
    assert_eq!(play.run_to(530).hold_jump().ticks(200).scene().level, 0);
    let scene = play.until(|play| play.scene().level == 1).ticks(10).scene();
    assert_eq!((scene.all("player").count(), scene.view(1).x), (1, 40));
    assert_eq!(scene.all("gem").filter_map(|gem| gem.seat).collect::<Vec<_>>(), [0, 1]);
    assert_eq!(winner(&mut play), Some(0));
}

#[test]
fn calling_time_ends_a_race_by_its_standing_and_loses_a_solo_run() {
    let mut race = TestMatch::with(&flat(&[]), 2, &[]);
    race.key(1, "fast", true).ticks(10).run.call_time();
    assert_eq!(winner(&mut race), Some(1));
    let mut alone = TestMatch::new(&flat(&[]));
    alone.run.call_time();
    assert_eq!(alone.scene().phase, Phase::Lost);
}

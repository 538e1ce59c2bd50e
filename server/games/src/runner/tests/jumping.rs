use labcade_shared::scene::Phase;

use super::*;

#[test]
fn the_difficulty_sets_the_scroll_and_fast_adds_half() {
    for (difficulty, speed) in DIFFICULTIES {
        let mut play = TestMatch::with(&flat(&[]), 1, &[("difficulty", difficulty)]);
        assert_eq!(play.scene().view(0), Rect::new(0, 0, 640, 360));
        assert_eq!(play.ticks(20).hud("scroll"), Some((20 * speed).into()));
        assert_eq!(play.key(0, "fast", true).ticks(20).hud("scroll"), Some((50 * speed).into()));
        assert_eq!(play.key(0, "fast", false).ticks(10).me().x, 192 + 60 * speed);
    }
}

/// Returns the runner's height above the ground on each tick of the jump that is about to start.
fn arc(play: &mut TestMatch) -> Vec<i32> {
    let heights = std::iter::repeat_with(|| STANDING_Y - play.ticks(1).me().y);
    heights.take_while(|&height| height > 0).collect()
}

#[test]
fn a_jump_is_higher_the_longer_it_is_held_and_gravity_accelerates() {
    let mut play = TestMatch::new(&flat(&[]));
    let tap = arc(play.tap());
    let brief = arc(play.hold_jump().ticks(6).key(0, "jump", false));
    let held = arc(play.hold_jump());
    assert_eq!([&tap, &brief, &held].map(|arc| *arc.iter().max().unwrap()), [67, 86, 107]);
    assert!(held[23] - held[25] < held[29] - held[31] && held[29] - held[31] < held[35] - held[37]);
    // Keeping the key down does not jump again.
    assert_eq!(play.ticks(30).count("jump"), 3);
}

#[test]
fn a_press_counts_up_to_five_ticks_before_landing() {
    let airtime = arc(TestMatch::new(&flat(&[])).tap()).len() as Tick + 1;
    for (early, jumps) in [(5, 2), (6, 1)] {
        let mut play = TestMatch::new(&flat(&[]));
        play.tap().ticks(airtime - early).tap().ticks(20);
        assert_eq!(play.count("jump"), jumps, "{early} ticks early");
    }
}

#[test]
fn a_press_counts_up_to_five_ticks_after_a_ledge() {
    for (late, jumps) in [(5, 1), (6, 0)] {
        let mut play = TestMatch::new(&level(&[(400, 64), (600, 0), (400, 64)], &[]));
        play.until(|play| play.me().y > STANDING_Y || play.me().x >= 400);
        assert_eq!(play.ticks(late - 1).tap().ticks(1).count("jump"), jumps, "{late} ticks late");
    }
}

#[test]
fn even_a_tap_clears_a_pit_of_96_and_a_step_of_64_at_every_difficulty() {
    for (difficulty, _) in DIFFICULTIES {
        let options = [("difficulty", difficulty)];
        let mut pit = TestMatch::with(&level(&[(600, 64), (96, 0), (400, 64)], &[]), 1, &options);
        let mut step = TestMatch::with(&level(&[(600, 64), (400, 128)], &[]), 1, &options);
        for play in [pit.run_to(594), step.run_to(576)] {
            assert_eq!(play.tap().finish().deaths(), [""; 0], "{difficulty}");
        }
    }
}

#[test]
fn no_jump_clears_a_pit_of_640() {
    let cliff = level(&[(600, 300), (640, 0), (400, 1)], &[]);
    let mut play = TestMatch::with(&cliff, 1, &[("difficulty", "hard")]);
    play.key(0, "fast", true).run_to(600).ticks(4).hold_jump().ticks(80);
    assert_eq!((play.count("jump"), play.deaths()), (1, vec!["pit"]));
}

#[test]
fn a_lost_life_restarts_the_level_and_the_third_loses_the_match() {
    let mut play = TestMatch::new(&level(&[(600, 64), (200, 0), (400, 64)], &[("coin", 300, 0)]));
    assert_eq!(play.run_to(400).hud("treasure"), Some(1));
    play.until(|play| play.hud("lives") == Some(2));
    assert_eq!((play.me().x, play.me().y, play.scene().all("coin").count()), (192, STANDING_Y, 1));
    assert_eq!(["scroll", "elapsed", "treasure"].map(|name| play.hud(name)), [Some(0); 3]);
    assert_eq!(play.finish().deaths(), ["pit"; 3]);
    assert_eq!((play.scene().phase, play.hud("lives")), (Phase::Lost, Some(0)));
}

#[test]
fn a_wall_pushes_the_runner_and_kills_only_off_the_screen() {
    // The runner does not pass through even the thinnest wall.
    let mut play = TestMatch::new(&level(&[(600, 64), (1, 400), (400, 64)], &[]));
    play.until(|play| play.hud("scroll") == Some(596));
    assert_eq!((play.me().x + play.me().w, play.hud("lives")), (600, Some(3)));
    assert_eq!(play.ticks(1).deaths(), ["wall"]);
}

#[test]
fn once_over_a_wall_the_runner_catches_up_with_the_scroll() {
    let mut play = TestMatch::new(&level(&[(600, 64), (2000, 128)], &[]));
    let across = |play: &TestMatch| play.me().x - play.scene().view(0).x;
    assert_eq!(across(play.run_to(576).ticks(20)), 112);
    assert_eq!(across(play.hold_jump().ticks(150)), 192);
    assert_eq!(play.hud("lives"), Some(3));
}

#[test]
fn the_finish_shows_a_score_that_time_treasure_and_lives_each_raise() {
    let course = level(&[(1392, 64)], &[("gem", 400, 100), ("spikes", 800, 0)]);
    let finish = |play: &mut TestMatch, fast| {
        play.run_to(740).hold_jump().key(0, "fast", fast).finish();
        assert_eq!(play.scene().phase, Phase::Won);
        ["time_points", "treasure_points", "lives_points", "score"].map(|it| play.hud(it).unwrap())
    };
    let mut plain = TestMatch::new(&course);
    assert_eq!(finish(&mut plain, false), [396, 0, 1500, 1896]);
    assert_eq!((plain.scene().tick, plain.hud("elapsed")), (300, Some(50)));
    let lines = &plain.scene().banner.as_ref().unwrap().lines;
    assert_eq!(lines[0].split_whitespace().collect::<Vec<_>>(), ["TIME", "5.0s", "396"]);

    assert_eq!(finish(&mut TestMatch::new(&course), true), [450, 0, 1500, 1950]);
    assert_eq!(
        finish(TestMatch::new(&course).run_to(330).hold_jump(), false),
        [396, 250, 1500, 2146]
    );
    let mut second_try = TestMatch::new(&course);
    second_try.until(|play| play.hud("lives") == Some(2));
    assert_eq!(finish(&mut second_try, false), [396, 0, 1000, 1396]);
}

#[test]
fn a_pack_is_played_in_name_order_keeping_treasure_and_held_keys() {
    let text = |length| file(&[(length, 64)], &[("coin", 300, 0)]);
    let two = pack("runner", PackFiles::folder([("10.json", text(900)), ("9.json", text(600))]));
    let mut play = TestMatch::new(&two);
    play.run_to(600).key(0, "fast", true).ticks(30);
    assert_eq!((play.me().x, play.scene().level, play.count(Event::LEVEL)), (600, 0, 1));
    assert!(play.scene().banner.is_some());
    play.until(|play| play.scene().level == 1);
    assert_eq!((play.ticks(10).hud("scroll"), &play.scene().banner), (Some(60), &None));
    assert_eq!((play.finish().me().x, play.hud("treasure")), (900, Some(2)));
}

use super::*;

#[test]
fn touching_any_hazard_costs_a_life_and_invincibility_passes_through() {
    for kind in ["spikes", "walker", "hopper", "chaser"] {
        assert_eq!(TestMatch::new(&flat(&[(kind, 900, 0)])).ticks(190).deaths(), [kind]);
        let shielded = flat(&[("invincible", 300, 0), (kind, 900, 0)]);
        assert_eq!(TestMatch::new(&shielded).finish().deaths(), [""; 0]);
    }
}

#[test]
fn invincibility_shows_its_time_runs_out_and_does_not_bridge_pits() {
    let mut play = TestMatch::new(&flat(&[("invincible", 300, 0), ("spikes", 2400, 0)]));
    assert_eq!(play.hud("invincible"), None);
    assert_eq!(play.run_to(290).hud("invincible"), Some(8));
    assert_eq!(play.ticks(420).hud("invincible"), Some(1));
    assert_eq!(play.ticks(60).hud("invincible"), None);
    assert_eq!(play.ticks(60).deaths(), ["spikes"]);

    let pit = level(&[(600, 64), (200, 0), (400, 64)], &[("invincible", 300, 0)]);
    assert_eq!(TestMatch::new(&pit).ticks(150).deaths(), ["pit"]);
}

#[test]
fn only_the_double_jump_allows_a_jump_in_the_air_and_only_one() {
    let air_jumps = |play: &mut TestMatch| {
        play.events.clear();
        play.hold_jump().ticks(10).hold_jump().ticks(10).hold_jump().ticks(60).count("air-jump")
    };
    let mut play = TestMatch::new(&flat(&[("double-jump", 600, 0)]));
    assert_eq!(air_jumps(&mut play), 0);
    assert_eq!(play.run_to(600).hud("double_jump"), Some(8));
    assert_eq!([air_jumps(&mut play), air_jumps(&mut play)], [1, 1]);
    assert_eq!(air_jumps(play.until(|play| play.hud("double_jump").is_none())), 0);
}

#[test]
fn treasure_lies_at_its_lift_above_the_ground_and_is_taken_once() {
    let things = [("coin", 300, 8), ("gem", 400, 0), ("coin", 500, 48), ("gem", 620, 48)];
    let mut play = TestMatch::new(&level(&[(600, 64), (96, 0), (400, 64)], &things));
    let bottoms = |kind| play.scene().all(kind).map(|it| it.rect().y + it.h).collect::<Vec<_>>();
    assert_eq!((bottoms("coin"), bottoms("gem")), (vec![288, 248], vec![296, 312]));
    assert_eq!(play.run_to(560).hud("treasure"), Some(6));
    assert_eq!((play.scene().all("coin").count(), play.hud("score")), (1, Some(300)));
}

/// Returns an enemy's box and the runner's on each tick, while the runner passes through it.
fn track(kind: &str) -> Vec<(Rect, Rect)> {
    let mut play = TestMatch::new(&flat(&[("invincible", 300, 0), (kind, 800, 0)]));
    let boxes = (0..200).map_while(|_| {
        let runner = play.ticks(1).me();
        play.scene().all(kind).next().map(|enemy| (enemy.rect(), runner))
    });
    boxes.collect()
}

#[test]
fn a_walker_stands_a_hopper_hops_and_a_chaser_charges_then_follows() {
    assert!(track("walker").iter().all(|(it, _)| (it.x, it.y) == (800, 270)));

    let hopper = track("hopper");
    assert!(hopper.iter().all(|(it, _)| it.x == 800 && it.y <= 270));
    assert_eq!(hopper.iter().map(|(it, _)| it.y).min(), Some(270 - 87));

    let chaser = track("chaser");
    let turn = (0..chaser.len()).min_by_key(|&tick| chaser[tick].0.x).unwrap();
    let (at_turn, runner) = chaser[turn];
    assert!(at_turn.x < 700 && runner.x > at_turn.x);
    assert!(chaser.last().unwrap().0.x > at_turn.x + 100);
}

#[test]
fn a_chaser_keeps_to_its_block_and_catches_a_runner_held_up_by_a_wall() {
    let mut play = TestMatch::new(&level(&[(860, 64), (400, 32)], &[("chaser", 900, 0)]));
    assert_eq!(play.ticks(140).scene().all("chaser").next().unwrap().rect().x, 860);

    let mut play = TestMatch::new(&level(&[(900, 64), (400, 300)], &[("chaser", 800, 0)]));
    play.run_to(600).hold_jump().run_to(876).ticks(50);
    assert_eq!(play.deaths(), ["chaser"]);
}

#[test]
fn an_airborne_hopper_can_be_run_under_at_any_pace() {
    let text = r#"{"blocks":[{"width":1200,"height":64}],
                   "things":[{"kind":"hopper","x":777,"airborne":true}]}"#;
    let course = pack("runner", PackFiles::single("level.json", text));
    for ((difficulty, _), fast) in DIFFICULTIES.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut play = TestMatch::with(&course, 1, &[("difficulty", difficulty)]);
        assert_eq!(play.key(0, "fast", fast).finish().deaths(), [""; 0]);
    }
}

#[test]
fn only_what_is_near_the_view_is_in_the_scene() {
    let mut play =
        TestMatch::new(&level(&[(300, 64), (1700, 32), (900, 16)], &[("spikes", 2500, 0)]));
    let seen = |play: &TestMatch| -> Vec<_> {
        play.scene().entities.iter().map(|it| format!("{} {}", it.kind, it.rect().x)).collect()
    };
    assert_eq!(seen(&play), ["player 192", "block 0", "block 300"]);
    assert_eq!(seen(play.run_to(1800)), ["player 1800", "block 300", "block 2000", "spikes 2500"]);
}

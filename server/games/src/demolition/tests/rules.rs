//! Tests each rule of `solo` and `coop`.

use std::collections::BTreeSet;

use labcade_shared::scene::{Facing, Phase};

use super::{TestMatch, campaign, levels};
use crate::{
    play::{Input, Run},
    testing,
};

const HALL: &str = "WWWWWWWWWW/WP      GW/WWWWWWWWWW";
const GOAL_NEXT_TO_START: &str = "WWWW/WPGW/WWWW";

#[test]
fn each_press_moves_one_cell_and_a_held_key_only_one() {
    let mut game = TestMatch::map(HALL);
    assert_eq!(game.tap("right right right").cells("player"), [(4, 1)]);
    game.0.step(&[Input::key(0, "left", true)]);
    assert_eq!(game.until(100).cells("player"), [(3, 1)]);
}

/// A player faces the direction of the last move, so a press into a wall does not turn them.
#[test]
fn walls_of_both_kinds_stop_a_player() {
    let mut game = TestMatch::map("WWWWWW/WP BGW/WWWWWW");
    assert_eq!(game.tap("left").scene().entities[0].facing, Facing::Down);
    assert_eq!(game.tap("right right up").cells("player"), [(2, 1)]);
    assert_eq!(game.scene().entities[0].facing, Facing::Right);
}

#[test]
fn walks_and_fuses_animate_by_the_tick() {
    let mut game = TestMatch::map(HALL);
    game.tap("bomb right right right");
    for tick in 1..=120 {
        let scene = game.until(tick).scene();
        let frame = |kind| u32::from(scene.all(kind).next().unwrap().animation.frame(tick));
        assert_eq!((frame("player"), frame("bomb")), (tick / 12 % 4, (tick - 1) / 15));
    }
}

/// An enemy starts facing down, and turns and moves in the same tick.
#[test]
fn yellow_steps_once_a_second_and_turns_clockwise() {
    let mut game = TestMatch::map("WWWWWWW/W  WPGW/W YWWWW/WWWW");
    assert_eq!(game.until(59).cells("yellow"), [(2, 2)]);
    let path: Vec<_> = (1..=4).map(|second| game.until(second * 60).cells("yellow")[0]).collect();
    assert_eq!(path, [(1, 2), (1, 1), (2, 1), (2, 2)]);
}

#[test]
fn red_goes_straight_while_it_can_and_then_takes_any_free_way() {
    let pack = levels(&["WWWWWWWW/W R WPGW/W   WWWW/WWWWW"], 180, 3);
    let turn = |seed| {
        let mut game = TestMatch::start(&pack, seed, &[]);
        assert_eq!(game.until(60).cells("red"), [(2, 2)]);
        game.until(120).cells("red")[0]
    };
    assert_eq!((0..30).map(turn).collect::<BTreeSet<_>>(), [(1, 2), (2, 1), (3, 2)].into());
}

/// The edge of the grid stops an enemy that is outside the border.
#[test]
fn an_enemy_with_no_free_way_stays_as_it_is() {
    let mut game = TestMatch::map("RWWWWW/WPGBYW/WWWWWW");
    game.until(120);
    assert_eq!((game.cells("red"), game.cells("yellow")), (vec![(0, 0)], vec![(4, 1)]));
    assert!(game.scene().entities.iter().all(|it| it.facing == Facing::Down));
}

#[test]
fn enemies_pass_over_goals_bombs_and_each_other() {
    let mut game = TestMatch::map("WWWWWWW/WYYG PW/WWWWWWW");
    assert_eq!(game.until(120).cells("yellow"), [(3, 1), (2, 1)]);
    game.tap("left bomb right");
    assert_eq!(game.until(180).cells("yellow"), [(4, 1), (3, 1)]);
}

#[test]
fn fire_shows_from_120_to_149_ticks_after_the_bomb() {
    let mut game = TestMatch::map(HALL);
    game.until(9).tap("bomb right right right");
    let mut counts = |tick| (game.until(tick).cells("bomb").len(), game.cells("fire").len());
    assert_eq!([129, 130, 159, 160].map(&mut counts), [(1, 0), (0, 3), (0, 3), (0, 0)]);
}

/// Fire stops before a solid wall, burns a brick wall and stops there, and leaves a goal as it was.
#[test]
fn fire_reaches_two_cells_each_way() {
    let mut game = TestMatch::map("WWWWWWWW/WBBP G W/WWW  WWW/WWWWWWWW");
    game.tap("bomb down right").until(121);
    let states = game.scene().all("fire").map(|it| it.state.as_str());
    let fire: BTreeSet<_> = game.cells("fire").into_iter().zip(states).collect();
    let across = [2, 4, 5].map(|col| ((col, 1), "horizontal"));
    assert_eq!(
        fire,
        [((3, 1), "centre"), ((3, 2), "vertical")].into_iter().chain(across).collect()
    );
    assert_eq!(game.row(1), "WB   G W");
}

#[test]
fn bombs_of_one_tick_see_the_same_walls_and_later_ones_see_the_gap() {
    let rows = "WWWWWWWWW/WBBP   GW/WWWWWWWWW";
    let mut together = TestMatch::map(rows);
    together.tap("bomb bomb right right right").until(121);
    assert_eq!((together.row(1), together.cells("fire").len()), ("WB     GW", 8));
    let mut apart = TestMatch::map(rows);
    assert_eq!(apart.tap("bomb").tap("bomb right right right").until(122).row(1), "W      GW");
}

#[test]
fn fire_does_not_set_off_another_bomb() {
    let mut game = TestMatch::map(HALL);
    game.tap("bomb right").until(50).tap("bomb right right right");
    assert_eq!(game.until(170).cells("bomb"), [(2, 1)]);
}

/// Presses come before blasts, and fire is gone before the presses of the tick after its last.
#[test]
fn fire_harms_on_exactly_its_own_ticks() {
    let lives_after = |tick: u32, keys| {
        TestMatch::map(HALL).tap("bomb right right right").until(tick - 1).tap(keys).hud("lives")
    };
    assert_eq!([121, 122, 150, 151].map(|tick| lives_after(tick, "left right")), [3, 2, 2, 3]);
    assert_eq!(lives_after(121, "left"), 2);
}

#[test]
fn an_enemy_that_walks_into_fire_is_removed() {
    let mut game = TestMatch::map("WWWWWWWWWWWW/WY    P   GW/WWWWWWWWWWWW");
    game.until(49).tap("bomb right right right");
    assert_eq!(game.until(179).cells("yellow"), [(3, 1)]);
    assert_eq!(game.until(180).cells("yellow"), []);
}

#[test]
fn an_enemy_costs_a_life_whoever_steps() {
    let rows = "WWWWWW/WPY GW/WWWWWW";
    assert_eq!(TestMatch::map(rows).tap("right").hud("lives"), 2);
    let mut game = TestMatch::map(rows);
    assert_eq!((game.until(59).hud("lives"), game.until(60).hud("lives")), (3, 2));
}

/// The rest of that tick's presses are dropped.
#[test]
fn losing_a_life_resets_walls_enemies_clock_and_bombs_at_once() {
    let mut game = TestMatch::map("WWWWWWWWWWWW/WBP       YW/WWWWWWWWWWGW/WWWWWWWWWWWW");
    game.tap("bomb right right right").until(130);
    assert_eq!((game.row(1), game.hud("time")), ("W          W", 178));
    game.tap("bomb left right right");
    assert_eq!((game.row(1), game.hud("time"), game.hud("lives")), ("WB         W", 180, 2));
    assert_eq!((game.cells("player"), game.scene().entities.len()), (vec![(2, 1)], 2));
    assert_eq!(game.until(190).cells("yellow"), [(10, 1)]);
    assert_eq!(game.until(191).cells("yellow"), [(10, 2)]);
}

#[test]
fn the_last_life_loses_the_match() {
    let mut game = TestMatch::start(&levels(&[HALL], 180, 1), 0, &[]);
    let scene = game.tap("bomb").until(999).scene();
    assert_eq!((scene.tick, scene.phase), (121, Phase::Lost));
    assert_eq!(scene.banner.as_ref().unwrap().title, "GAME OVER");
    assert_eq!(game.hud("lives"), 0);
}

/// A goal on the last tick still counts, since presses come first.
#[test]
fn time_is_rounded_up_and_running_out_loses() {
    let pack = levels(&[GOAL_NEXT_TO_START], 2, 3);
    let mut game = TestMatch::start(&pack, 0, &[]);
    assert_eq!([0, 59, 60, 119, 120].map(|tick| game.until(tick).hud("time")), [2, 2, 1, 1, 0]);
    assert_eq!((game.scene().phase, game.hud("lives")), (Phase::Lost, 3));
    assert_eq!(TestMatch::start(&pack, 0, &[]).until(119).tap("right").scene().phase, Phase::Won);
}

#[test]
fn the_longest_time_counts_down_too() {
    let mut game = TestMatch::start(&levels(&[GOAL_NEXT_TO_START], u32::MAX, u32::MAX), 0, &[]);
    assert_eq!(game.until(60).hud("time"), i64::from(u32::MAX) - 1);
    assert_eq!(game.tap("right").scene().phase, Phase::Won);
}

#[test]
fn a_goal_starts_the_next_level_and_the_last_one_wins() {
    let mut game =
        TestMatch::start(&levels(&[GOAL_NEXT_TO_START, GOAL_NEXT_TO_START], 10, 2), 0, &[]);
    game.until(60).tap("right right");
    assert_eq!((game.scene().level, game.hud("score"), game.hud("time")), (1, 90, 10));
    assert_eq!(game.tap("right").scene().phase, Phase::Won);
    assert_eq!((game.scene().level, game.hud("score")), (1, 90 + 100 + 2 * 500));
}

#[test]
fn only_enemies_removed_since_the_last_reset_score() {
    let mut game = TestMatch::map("WWWWWWWW/WYBP  GW/WWW WWWW/WW  W/WWWWW");
    let kill = |game: &mut TestMatch| {
        let start = game.scene().tick;
        game.tap("bomb").tap("bomb down down left").until(start + 152);
        assert_eq!(game.cells("yellow"), []);
    };
    kill(&mut game);
    game.tap("bomb").until(273);
    assert_eq!((game.hud("lives"), game.hud("score")), (2, 0));
    kill(&mut game);
    assert_eq!(game.tap("right up up right right right").hud("score"), 1780 + 100 + 1000);
}

#[test]
fn in_coop_anyones_death_resets_and_anyones_goal_completes() {
    let mut game =
        TestMatch::start(&levels(&["WWWWWW/WYP GW/WWWWWW"], 9, 3), 0, &[("mode", "coop")]);
    assert_eq!(game.tap("right").cells("player"), [(3, 1), (2, 1)]);
    assert_eq!(game.tap_as(1, "left").cells("player"), [(2, 1), (2, 1)]);
    assert_eq!(game.hud("lives"), 2);
    assert_ne!(game.scene().entities[0].sprite(), game.scene().entities[1].sprite());
    assert_eq!(game.tap_as(1, "right right").scene().phase, Phase::Won);
}

/// The solver makes four moves a second, and loses no life.
#[test]
fn the_campaign_can_be_won_at_a_persons_pace() {
    let pack = campaign();
    for seed in 0..3 {
        let setup = testing::setup(&pack, seed, None, &[]);
        let inputs = pack.levels.solve(&setup).unwrap();
        assert!(inputs.windows(2).all(|it| !(2..15).contains(&(it[1].tick - it[0].tick))));
        let mut game = TestMatch(Run::start(&pack, &setup).unwrap());
        testing::play(&mut game.0, &inputs, 0);
        assert_eq!((game.scene().phase, game.scene().level), (Phase::Won, 5));
        assert_eq!(game.hud("lives"), 3);
    }
}

#[test]
fn solve_tells_a_shut_goal_from_a_search_that_ran_out() {
    let failure = |rows, time| {
        let pack = levels(&[GOAL_NEXT_TO_START, rows], time, 3);
        pack.levels.solve(&testing::setup(&pack, 0, None, &[])).unwrap_err()
    };
    assert!(failure("WWWWW/WPWGW/WWWWW", 9).starts_with("level 2 cannot be won"));
    assert!(failure("WWWWW/WPBGW/WWWWW", 1).starts_with("search-limit: got as far as level 2"));
}

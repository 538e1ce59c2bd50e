//! Tests the rules one press at a time.

use labcade_shared::scene::{Facing, Phase};
use serde_json::{Value, json};

use super::{TURNS, TestMatch, at, board, grass, lane, pack, with};

fn fate(lane: Value, keys: &str) -> String {
    TestMatch::turns(&[lane, grass()]).tap(keys).fate().into()
}

fn road(speed: i32, position: i32) -> Value {
    lane("road", speed, json!([at("vehicle", position)]))
}

#[test]
fn nothing_moves_between_presses() {
    let mut game = TestMatch::turns(&[road(64, 0), lane("water", 64, json!([at("turtles", 0)]))]);
    let before = game.scene().to_timeless_json();
    assert_eq!(game.idle(200).scene().to_timeless_json(), before);
    assert_eq!((game.tap("wait").first("vehicle").rect().x, game.hud("turn")), (64, Some(1)));
    for _ in 0..2 {
        let entities = |game: &TestMatch| {
            serde_json::from_str::<Value>(&game.scene().to_json()).unwrap()["entities"].take()
        };
        assert_eq!(entities(game.tap("up")), entities(game.idle(100)));
    }
}

#[test]
fn speeds_and_positions_round_to_whole_cells_and_a_slow_lane_still_moves() {
    let car = json!([{"type": "vehicle", "length": 1, "position": 2.7}]);
    let after = |speed| {
        TestMatch::turns(&[lane("road", speed, car.clone())]).tap("wait").first("vehicle").rect().x
    };
    assert_eq!([0, 5, -5, 80, 100, -150].map(after), [3, 4, 2, 4, 5, 1].map(|col| col * 64));
}

#[test]
fn a_hop_off_the_board_only_takes_a_turn() {
    let mut game = TestMatch::turns(&[]);
    game.tap("jump down left left left left left left");
    assert_eq!((game.place(), game.hud("turn"), game.fate()), ((0, 0), Some(8), "alive"));
}

/// A hop sideways does not turn the frog.
#[test]
fn a_jump_goes_the_way_it_faces_over_everything_by_difficulty_or_the_board() {
    let water = lane("water", 0, json!([]));
    let meadow = board(&[water, grass(), grass(), grass(), grass()]);
    let reach = |board: &Value, difficulty| {
        let options = [TURNS, ("difficulty", difficulty)];
        TestMatch::start(&pack(std::slice::from_ref(board)), 1, &options).tap("left jump").place()
    };
    assert_eq!(["easy", "normal", "hard"].map(|it| reach(&meadow, it)), [(4, 4), (4, 3), (4, 2)]);
    assert_eq!(reach(&with(meadow.clone(), json!({"jump": 5})), "hard"), (4, 5));
    let mut game = TestMatch::start(&pack(&[meadow]), 1, &[TURNS]);
    assert_eq!(game.tap("jump up down jump").place(), (5, 0));
    assert_eq!(game.first("player").facing, Facing::Down);
}

#[test]
fn a_frog_that_changes_lane_is_judged_where_things_end_up() {
    assert_eq!(fate(road(192, 2), "up"), "run-over");
    assert_eq!(fate(road(192, 3), "up"), "alive");
    assert_eq!(fate(road(192, 5), "up"), "alive");
    assert_eq!(fate(road(64, 3), "up up"), "alive");
}

#[test]
fn a_frog_that_stays_in_its_lane_is_hit_by_whatever_passes_over_it() {
    assert_eq!(fate(road(192, 0), "up wait"), "run-over");
    assert_eq!(fate(road(64, 3), "up left"), "run-over");
    assert_eq!(fate(road(64, 3), "up right"), "alive");
    assert_eq!(fate(road(64, 5), "up right"), "alive");
    // This vehicle wraps in mid-turn, and ends short of the frog.
    assert_eq!(fate(road(320, 7), "up wait"), "alive");
}

#[test]
fn a_log_carries_the_frog_until_it_steps_off_or_leaves_the_board() {
    let river = lane("water", 128, json!([at("log3", 3)]));
    let mut game = TestMatch::turns(&[river.clone(), grass()]);
    assert_eq!([game.tap("up").place(), game.tap("wait").place()], [(5, 1), (7, 1)]);
    assert_eq!([game.tap("left").place(), game.tap("up").place()], [(8, 1), (8, 2)]);
    assert_eq!(fate(river.clone(), "up left left"), "drowned");
    assert_eq!(fate(river.clone(), "wait up"), "drowned");
    assert_eq!(fate(river, "up wait wait wait"), "swept-away");
}

#[test]
fn turtles_dive_after_a_warning_unless_told_not_to() {
    let turtles = |dive| lane("water", 0, json!([with(at("turtles", 5), json!({"dive": dive}))]));
    let mut game = TestMatch::turns(&[turtles(json!({"every": 4, "for": 1}))]);
    assert_eq!(game.tap("up").first("turtles").state, "");
    assert_eq!(game.tap("wait").first("turtles").state, "warning");
    assert_eq!(game.fate(), "alive");
    assert_eq!(game.tap("wait").fate(), "drowned");
    assert_eq!(fate(turtles(json!(false)), "up wait wait wait wait wait wait"), "alive");
}

#[test]
fn an_alligator_is_safe_but_for_its_head_while_the_mouth_is_open() {
    let alligator = |speed, position| {
        let more = json!({"length": 3, "mouth": {"every": 3, "for": 1}});
        lane("water", speed, json!([with(at("alligator", position), more)]))
    };
    assert_eq!(fate(alligator(64, 3), "up"), "alive");
    assert_eq!(fate(alligator(64, 3), "up wait"), "eaten");
    assert_eq!(fate(alligator(64, 4), "up wait"), "alive");
    assert_eq!(fate(alligator(-64, 7), "up wait"), "eaten");
    assert_eq!(fate(alligator(-64, 5), "up wait"), "alive");
}

#[test]
fn a_snake_patrols_to_and_fro_and_kills() {
    let lair = lane("boulevard", 0, json!([with(at("snake", 3), json!({"patrol": 2}))]));
    let mut game = TestMatch::turns(std::slice::from_ref(&lair));
    assert_eq!([(); 5].map(|()| game.tap("wait").first("snake").rect().x / 64), [4, 5, 4, 3, 4]);
    assert_eq!(fate(lair, "up wait"), "eaten");
    assert_eq!(fate(lane("water", 64, json!([at("log5", 4), at("snake", 4)])), "up"), "eaten");
}

#[test]
fn the_girl_frog_gives_her_bonus_once() {
    let log = with(at("log3", 5), json!({"girl": true}));
    let mut game = TestMatch::turns(&[lane("water", 64, json!([log]))]);
    assert_eq!((game.tap("up").hud("score"), game.first("girl").rect().x), (Some(10), 6 * 64));
    assert_eq!(game.tap("right wait").hud("score"), Some(210));
    assert_eq!(game.scene().all("girl").count(), 0);
}

#[test]
fn the_boulevard_counts_down_and_then_kills() {
    let mut game = TestMatch::turns(&[json!({"type": "boulevard", "limit": 3})]);
    let counts =
        ["up", "left", "down", "up", "wait", "wait"].map(|it| game.tap(it).hud("boulevard"));
    assert_eq!(counts, [Some(3), Some(2), None, Some(3), Some(2), Some(1)]);
    assert_eq!(game.tap("wait").fate(), "overstayed");
}

#[test]
fn the_hedge_a_taken_home_and_a_visited_home_kill_and_a_gap_does_not() {
    let visited = with(at("exit", 6), json!({"visit": {"every": 4, "for": 2}}));
    let hedge = || lane("hedge", 0, json!([at("open", 4), at("exit", 5), visited]));
    assert_eq!(fate(hedge(), "left left up"), "crashed");
    assert_eq!(fate(hedge(), "up up"), "crashed");
    assert_eq!(fate(hedge(), "right up"), "eaten");
    assert_eq!(fate(hedge(), "right wait wait up"), "alive");
    assert_eq!(TestMatch::turns(&[hedge(), grass()]).tap("left up up").place(), (4, 2));
}

#[test]
fn the_press_after_a_death_only_starts_the_next_frog_and_three_deaths_lose() {
    let mut game = TestMatch::turns(&[lane("water", 64, json!([at("log1", 0)]))]);
    assert_eq!(game.tap("up").idle(200).fate(), "drowned");
    assert_eq!((game.tap("up").place(), game.fate()), ((5, 0), "alive"));
    assert_eq!((game.hud("lives"), game.hud("turn")), (Some(2), Some(1)));
    assert_eq!(game.first("log1").rect().x, 64);
    assert_eq!(game.tap("up up up").scene().phase, Phase::Lost);
}

#[test]
fn lanes_homes_boards_and_time_score_and_the_last_board_wins() {
    let mut game = TestMatch::start(&pack(&[board(&[grass()]), board(&[])]), 1, &[TURNS]);
    assert_eq!(game.tap("up down up").hud("score"), Some(10));
    game.tap("up");
    assert_eq!((game.hud("score"), game.hud("homes"), game.place()), (Some(70), Some(1), (5, 0)));
    game.tap("right up up");
    let bonus = 10 * (2 * 30 - 7);
    assert_eq!((game.hud("score"), game.hud("homes")), (Some(140 + 1000 + bonus), Some(0)));
    assert_eq!((game.scene().level, game.scene().phase), (1, Phase::Playing));
    assert_eq!((game.tap("up right up").scene().phase, game.hud("homes")), (Phase::Won, Some(2)));
}

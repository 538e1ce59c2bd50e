use labcade_shared::scene::Facing;

use super::*;

/// A player's top edge when standing in `flat`.
const STANDING: i32 = 7 * 32 + 2;

fn highest(duel: &mut TestDuel, ticks: u32) -> i32 {
    STANDING - duel.watch(ticks, |duel| duel.at(0).1).into_iter().min().unwrap()
}

#[test]
fn seats_start_at_the_spawn_points_in_reading_order_facing_right() {
    let duel = TestDuel::on("..S\nS.#\n#..");
    assert_eq!((duel.at(0), duel.at(1)), ((70, 2), (6, 34)));
    assert_eq!(duel.player(1).facing, Facing::Right);
    assert!(!duel.player(0).look.blinking);
    assert_eq!(duel.hud(0, "pop_charge"), 100);
}

#[test]
fn a_run_shows_at_once_gains_speed_to_a_cap_and_passes_through_the_opponent() {
    let mut duel = TestDuel::on(&flat());
    let speeds = duel.hold(0, "right").watch(90, |duel| duel.player(0).x.velocity);
    assert_eq!((speeds[0], speeds[3], speeds[7], speeds[89]), (240, 600, 1080, 1080));
    assert!(duel.at(0).0 > duel.at(1).0 + 32);
}

#[test]
fn a_run_stops_and_turns_within_four_ticks() {
    let mut duel = TestDuel::on(&flat());
    assert_eq!(
        duel.hold(0, "right").wait(20).release(0, "right").until(|it| it.player(0).x.velocity == 0),
        4
    );
    duel.hold(0, "right").wait(20).release(0, "right").hold(0, "left");
    assert_eq!(duel.until(|duel| duel.player(0).x.velocity < 0), 4);
}

#[test]
fn a_tapped_jump_clears_one_cell_and_a_held_one_three() {
    let height = |held| {
        let mut duel = TestDuel::on(&flat());
        highest(duel.hold(0, "jump").wait(held).release(0, "jump"), 40)
    };
    assert_eq!([1, 8, 20].map(|held| height(held) / 32), [1, 2, 3]);
    assert!(highest(TestDuel::on(&flat()).tap(0, "jump"), 30) > 32);
}

#[test]
fn a_jump_works_just_after_a_ledge_and_just_before_landing() {
    let after_ledge = |late| {
        let mut duel = TestDuel::on("S.......S\n#.......#\n.\n.\n.\n.");
        duel.hold(0, "right").until(|duel| duel.player(0).state == "fall");
        duel.wait(late).tap(0, "jump").player(0).state == "jump"
    };
    assert_eq!([5, 6].map(after_ledge), [true, false]);

    let airtime = TestDuel::on(&flat()).tap(0, "jump").until(|duel| duel.player(0).state == "idle");
    let before_landing = |early| {
        let mut duel = TestDuel::on(&flat());
        duel.tap(0, "jump").wait(airtime - early).tap(0, "jump").wait(early).player(0).state
            == "jump"
    };
    assert_eq!([6, 7].map(before_landing), [true, false]);
}

#[test]
fn the_dash_goes_in_eight_held_directions_and_has_a_cooldown() {
    let ways = [("up", 0, -1), ("up right", 1, -1), ("right", 1, 0), ("down right", 1, 1)];
    let others = [("down", 0, 1), ("down left", -1, 1), ("left", -1, 0), ("up left", -1, -1)];
    let in_the_air = format!("{}........S.......S\n{}", ".\n".repeat(6), ".\n".repeat(9));
    for (keys, x, y) in ways.into_iter().chain(others) {
        let mut duel = TestDuel::on(&in_the_air);
        let (from, to) = (duel.at(0), duel.hold(0, keys).tap(0, "dash").wait(9).at(0));
        assert_eq!(((to.0 - from.0) / 80, (to.1 - from.1) / 80), (x, y), "{keys}");
    }
    let mut duel = TestDuel::on(&flat());
    let dashing = duel.hold(0, "dash").watch(70, |duel| duel.player(0).state == "dash");
    assert_eq!(dashing, [vec![true; 10], vec![false; 50], vec![true; 10]].concat());
}

#[test]
fn the_map_wraps_and_what_falls_out_comes_back_under_the_roof() {
    let mut duel = TestDuel::on(&floor("S    S"));
    assert!(duel.hold(0, "left").wait(10).at(0).0 > 58 * 32);
    let mut duel = TestDuel::on("###\n...\nS.S\n..#");
    duel.until(|duel| duel.player(0).warp == 1);
    assert_eq!((duel.at(0), duel.hud(0, "deaths")), ((6, 32), 0));
}

#[test]
fn platforms_carry_their_riders_there_and_back_and_can_be_dropped_through() {
    for (symbol, along) in [("-", (1, 0)), ("|", (0, 1))] {
        let map =
            format!("{}.....S.....S\n.....{symbol}.....#\n{}", ".\n".repeat(4), ".\n".repeat(5));
        let mut duel = TestDuel::on(&map);
        let places = duel.watch(400, |duel| (duel.at(0), duel.first("platform").rect()));
        assert!(places.iter().all(|((x, y), deck)| (x - deck.x, y - deck.y) == (6, -30)));
        let track = places.iter().map(|((x, y), _)| x * along.0 + y * along.1);
        assert_eq!(track.clone().max().unwrap() - track.min().unwrap(), 6 * 32);
        assert_eq!(duel.hold(0, "down").wait(5).player(0).state, "fall");
    }
}

#[test]
fn spikes_kill_and_the_dead_return_protected_with_full_supplies() {
    let mut duel = TestDuel::on(&floor("  S ^      S"));
    duel.tap(0, "shoot").hold(0, "right").until(|duel| duel.hud(0, "deaths") == 1);
    assert_eq!((duel.hud(0, "health"), duel.hud(1, "kills")), (0, 1));
    assert_eq!(duel.scene().events.iter().rfind(|it| !it.is_note()).unwrap().code, "trap");
    assert_eq!(duel.release(0, "right").until(|duel| duel.hud(0, "health") == 100), 60);
    assert_eq!((duel.hud(0, "bullets"), duel.hud(0, "magazines")), (12, 3));
    assert_eq!(duel.until(|duel| !duel.player(0).look.blinking), 90);
}

#[test]
fn the_camera_holds_both_players_by_the_shorter_way_round() {
    let mut duel = TestDuel::on(&floor(&format!(" S{}S", " ".repeat(56))));
    let view = duel.scene().view(0);
    assert_eq!(view.x + view.w / 2, 0);
    let apart = duel.hold(0, "right").wait(150).scene().view(0);
    assert!(apart.w > view.w && apart.contains(duel.at(0).0, duel.at(0).1));
}

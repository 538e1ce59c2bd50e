//! Tests the action `Seek`, and the built-in bots that use it.

use labcade_shared::movement::arena::CELL;

use super::*;
use crate::{
    arena::map::{SPAWN, SPOT, cells_of},
    pack::shipped,
};

fn seeker(map: &str, action: &str) -> TestDuel {
    let gal = format!("Seeker(Go) {{ * (Go) | True ? {action} :(Go) }}");
    TestDuel::of(&custom(map, &gal, r#""behaviour":{"player0":"Seeker"}"#), 0, &[])
}

fn has_met(duel: &TestDuel) -> bool {
    let (first, second) = (duel.player(0), duel.player(1));
    first.x.distance_to(second.x.at).abs() < CELL && first.y.at == second.y.at
}

#[track_caller]
fn assert_arrives(duel: &mut TestDuel) {
    duel.until(has_met);
    assert_eq!(duel.hud(0, "deaths"), 0);
}

#[test]
fn a_seeker_gets_from_every_spawn_point_to_every_other_and_every_pickup_of_each_shipped_map() {
    for (name, _) in shipped("arena") {
        let grid = TestDuel::of(&testing::shipped_pack("arena", name), 0, &[]).scene().grid.clone();
        let (spawns, spots) = (cells_of(&grid, SPAWN), cells_of(&grid, SPOT));
        for (from, to) in
            spawns.iter().flat_map(|a| spawns.iter().chain(&spots).map(move |b| (a, b)))
        {
            if from == to {
                continue;
            }
            let mut map = grid.clone();
            spawns.iter().chain(&spots).for_each(|&(col, row)| map.set(col, row, b' '));
            [from, to].iter().for_each(|&&(col, row)| map.set(col, row, SPAWN));
            let text = map.lines().collect::<Vec<_>>().join("\n").replace(' ', ".");
            // Seats start in reading order, so the seeker is whichever starts at `from`.
            let seat = u8::from((from.1, from.0) > (to.1, to.0));
            let behaviour = format!(r#""behaviour":{{"player{seat}":"Seeker"}}"#);
            let pack = custom(&text, "Seeker(Go) { * (Go) | True ? Seek(#) :(Go) }", &behaviour);
            let mut duel = TestDuel::of(&pack, 0, &[]);
            assert!((0..900).any(|_| has_met(duel.wait(1))), "{name}: {from:?} to {to:?}");
            assert_eq!(duel.hud(seat, "deaths"), 0);
        }
    }
}

#[test]
fn a_seeker_leaps_spikes_and_goes_the_long_way_round_those_that_are_too_wide() {
    assert_arrives(&mut seeker(&floor("  S  ^^   ^^^   S"), "Seek(#)"));
    assert_arrives(&mut seeker(&floor("  S ^^^^^^^^^^ S"), "Seek(#)"));
}

#[test]
fn on_a_map_too_large_for_routes_a_seeker_still_heads_for_its_goal() {
    let floors = format!("{0}\n.\n{0}\n", "#".repeat(250));
    let map = format!("{}  S  ^^   #   S\n{floors}", ".\n".repeat(7));
    assert_arrives(&mut seeker(&map, "Seek(#)"));
}

#[test]
fn without_a_goal_a_seeker_stands_or_jumps_on_the_spot() {
    for (action, rise) in [("Seek", 0), ("Seek(P)", 0), ("Seek(N)", 3)] {
        let mut duel = seeker(&flat(), action);
        let (x, y) = duel.at(0);
        let places = duel.watch(100, |duel| duel.at(0));
        assert!(places.iter().all(|place| place.0 == x));
        assert_eq!(places.iter().map(|place| (y - place.1) / 32).max(), Some(rise), "{action}");
    }
}

#[test]
fn easy_beats_an_idle_player_on_every_map_as_either_character_and_never_dies() {
    for (name, _) in shipped("arena") {
        for character in ["engineer", "wrangler"] {
            let options = [("bot1", "easy"), ("character1", character), ("duration", "60")];
            let mut duel = TestDuel::of(&testing::shipped_pack("arena", name), 0, &options);
            duel.wait(60 * 60);
            assert!(duel.hud(1, "kills") > 0 && duel.hud(1, "deaths") == 0, "{name} {character}");
        }
    }
}

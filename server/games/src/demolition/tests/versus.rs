//! Tests rounds, closing walls and bots.

use labcade_shared::scene::Phase;

use super::{TestMatch, campaign, levels};
use crate::{
    demolition::{
        closing::CLOSING_TICKS,
        versus::{BREAK_TICKS, ROUND_TICKS},
    },
    pack::{PackFiles, shipped_files},
    testing,
};

const VERSUS: (&str, &str) = ("mode", "versus");
/// The longest match has nine rounds that are won and two that are drawn.
const LONGEST_MATCH: u32 = 11 * (ROUND_TICKS + BREAK_TICKS);

fn winner(game: &TestMatch) -> Option<i64> {
    assert_eq!(game.scene().phase, Phase::Ended);
    game.scene().hud.shared.number("winner")
}

#[test]
fn the_shipped_maps_are_the_same_from_every_corner() {
    let source = shipped_files("demolition", "campaign").unwrap();
    let maps: Vec<_> = source.files().filter(|(name, _)| name.starts_with("versus/")).collect();
    assert_eq!(maps.len(), 3);
    for (name, _) in maps {
        let text = source.text(name).unwrap().replace(['1', '2', '3', '4'], "P");
        assert!(text.lines().eq(text.lines().rev()), "{name}");
        assert!(text.lines().all(|row| row.chars().eq(row.chars().rev())), "{name}");
    }
}

/// This pack has no versus maps, so the shipped ones are played in turn.
#[test]
fn the_last_one_alive_takes_the_round_and_three_rounds_win() {
    let mut game = TestMatch::start(&levels(&["WWWW/WPGW/WWWW"], 9, 1), 0, &[VERSUS]);
    let mut grids = Vec::new();
    for round in 0..3 {
        let start = round * (121 + BREAK_TICKS);
        assert_eq!(game.until(start).cells("player"), [(1, 1), (13, 11)]);
        assert!(!grids.contains(&game.scene().grid));
        grids.push(game.scene().grid.clone());
        assert_eq!(game.tap("bomb").until(start + 121).cells("player"), [(13, 11)]);
        assert_eq!(game.scene().hud.seats[1].number("score"), Some(i64::from(round) + 1));
    }
    assert_eq!(winner(&game), Some(1));
}

#[test]
fn a_single_versus_map_plays_as_versus_and_stepping_into_fire_ends_a_seat() {
    let map = "WWWWWWWW\nW1    2W\nWWWWWWWW";
    let mut game =
        TestMatch::start(&testing::pack("demolition", PackFiles::single("m", map)), 0, &[]);
    game.tap("bomb right right right").until(125).tap_as(1, "left left left right");
    assert_eq!(game.cells("player"), [(4, 1)]);
    game.0.call_time();
    assert_eq!(winner(&game), Some(0));
}

#[test]
fn walls_close_in_after_a_warning_so_idle_seats_draw() {
    let mut game = TestMatch::start(&campaign(), 0, &[VERSUS]);
    assert_eq!(game.until(ROUND_TICKS - CLOSING_TICKS).cells("warning"), []);
    assert!(game.until(ROUND_TICKS - CLOSING_TICKS + 60).cells("warning").contains(&(1, 1)));
    assert_eq!(game.cells("player").len(), 2);
    assert_eq!(game.until(ROUND_TICKS - CLOSING_TICKS + 120).cells("player"), []);
    game.until(LONGEST_MATCH);
    assert!(game.0.is_over());
}

#[test]
fn even_the_rookie_beats_an_idle_seat_and_keys_do_not_steer_a_bot() {
    let mut game = TestMatch::start(&campaign(), 0, &[VERSUS, ("bot1", "rookie")]);
    assert_eq!(game.tap_as(1, "bomb").cells("bomb"), []);
    assert_eq!(winner(game.until(LONGEST_MATCH)), Some(1));
}

#[test]
fn the_hunter_beats_the_rookie() {
    let options = [VERSUS, ("bot0", "rookie"), ("bot1", "hunter")];
    let pack = campaign();
    let won = |seed: &u64| winner(TestMatch::start(&pack, *seed, &options).until(LONGEST_MATCH));
    assert!((0..6).filter(|seed| won(seed) == Some(1)).count() >= 5);
}

#[test]
fn four_bots_play_to_an_end() {
    let mut game = TestMatch::start(&campaign(), 0, &[VERSUS, ("bots", "4")]);
    game.until(LONGEST_MATCH);
    assert_eq!(game.scene().phase, Phase::Ended);
    assert!(game.scene().hud.seats.iter().any(|seat| seat.number("score") > Some(0)));
}

/// An idle rival lights no bomb, so any death before the walls close in is the bot's own doing.
#[test]
fn the_hunter_keeps_clear_of_its_own_bombs() {
    let pack = campaign();
    let lost_rounds = |seed| {
        let mut game = TestMatch::start(&pack, seed, &[VERSUS, ("bot1", "hunter")]);
        game.until(LONGEST_MATCH).scene().level + 1 - 3
    };
    assert_eq!((0..20).map(lost_rounds).sum::<u32>(), 0);
}

#[test]
fn a_person_who_is_out_waits_half_a_minute_at_most() {
    for seed in 0..6 {
        let mut game = TestMatch::start(&campaign(), seed, &[VERSUS, ("bots", "3")]);
        assert_eq!(game.tap("bomb").until(121).cells("player").len(), 3);
        assert!(game.until(121 + 30 * 60).scene().level > 0, "seed {seed}");
    }
}

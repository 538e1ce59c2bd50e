//! Tests what each game says that it can do.

mod notes;
mod repositories;

use crate::{
    GAMES, find_game,
    pack::{PackFiles, is_fighter_file, is_level_file},
    play::Run,
    testing::{pack, setup, shipped_pack},
};

#[test]
fn every_game_that_has_duels_can_start_one() {
    let mut duelling = Vec::new();
    for game in GAMES {
        let Some(options) = game.capabilities().duel_options else { continue };
        let pack = shipped_pack(game.info().id, game.info().default_pack);
        let with_bots = [options, &[("bots", "2")]].concat();
        assert!(Run::start(&pack, &setup(&pack, 1, Some(2), &with_bots)).is_ok());
        duelling.push(game.info().id);
    }
    assert_eq!(duelling, ["demolition", "arena"]);
}

#[test]
fn only_the_adventure_has_saves_and_needs_a_whole_folder() {
    for game in GAMES {
        let (capabilities, is_adventure) = (game.capabilities(), game.info().id == "adventure");
        assert_eq!(capabilities.saves, is_adventure);
        assert_eq!(capabilities.folder_main_file, is_adventure.then_some("world.txt"));
    }
}

#[test]
fn levels_and_fighters_are_told_by_their_extensions() {
    let paths = ["a.txt", "a.JSON", "a.tmx", "a.Gal", "a.png", "txt"];
    assert_eq!(paths.map(is_level_file), [true, true, true, false, false, false]);
    assert_eq!(paths.map(is_fighter_file), [false, false, false, true, false, false]);
    for game in GAMES {
        let takes_fighters = game.capabilities().fighter_extension.is_some();
        assert_eq!(takes_fighters, game.fighter_template().is_some());
    }
}

#[test]
fn a_nameless_upload_gets_the_extension_that_its_content_suggests() {
    for game in GAMES.iter().filter(|game| game.capabilities().folder_main_file.is_none()) {
        for (path, text) in game.template() {
            assert_eq!(game.guess_extension(text), path.rsplit_once('.').unwrap().1);
        }
    }
    assert_eq!(find_game("arena").unwrap().guess_extension("\n<?xml?><map/>"), "tmx");
}

#[test]
fn only_the_arena_limits_a_contests_match_and_leaves_two_minutes_for_sudden_death() {
    for game in GAMES {
        let id = game.info().id;
        let pack = pack(id, PackFiles::folder(game.template().iter().copied()));
        let limit = |options| game.default_time_limit(&setup(&pack, 1, None, options));
        assert_eq!(limit(&[]), (id == "arena").then_some(330));
        if id == "arena" {
            assert_eq!(limit(&[("duration", "40")]), Some(160));
        }
    }
}

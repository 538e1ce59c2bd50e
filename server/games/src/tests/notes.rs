//! Tests the words that every game gives its clients, and when a game waits for input.

use labcade_shared::scene::{Death, Scene, Tally};

use crate::{
    GAMES,
    pack::PackFiles,
    play::{Input, Run},
    testing::{pack, play, setup, shipped_pack},
};

fn default_run(game: &str, options: &[(&str, &str)]) -> Run {
    let pack = shipped_pack(game, crate::find_game(game).unwrap().info().default_pack);
    Run::start(&pack, &setup(&pack, 1, None, options)).unwrap()
}

fn first_death(run: &mut Run) -> Death {
    let step = |_| {
        run.step(&[]);
        Death::all(&run.scene().events).pop()
    };
    (0..20_000).find_map(step).expect("no one died")
}

#[test]
fn every_mode_states_its_goal() {
    for info in GAMES.iter().map(|game| game.info()) {
        for mode in info.modes {
            let options = [("mode", mode.name)];
            let run = default_run(info.id, if mode.name.is_empty() { &[] } else { &options });
            assert!(run.scene().stage.goal().is_some(), "{} {}", info.id, mode.name);
        }
    }
}

#[test]
fn the_arena_names_each_seats_abilities_and_the_key_of_each_meter() {
    let run = default_run("arena", &[]);
    let stage = &run.scene().stage;
    assert_eq!([0, 1].map(|seat| stage.key_action(seat, "pop")), ["turret", "raptor"]);
    let keys: Vec<_> = stage.widgets.iter().filter_map(|it| stage.meter_key(it)).collect();
    assert_eq!(keys, ["shoot", "reload", "pop", "wizz", "dash"].repeat(2));
}

#[test]
fn a_death_says_its_cause_and_who_dealt_it() {
    let mut run = default_run("demolition", &[]);
    run.step(&Input::tap(0, "bomb"));
    assert_eq!(first_death(&mut run).cause, "Caught by your own bomb");
    assert!(run.scene().events.iter().any(|it| it.is_note() && it.code == "fire"));
    assert!(!run.scene().to_json().contains("note"));

    let mut run = default_run("runner", &[]);
    assert!(first_death(&mut run).feed(&run.scene().players).contains("Player 1"));

    let floor = format!(".\n S    S\n{}\n", "#".repeat(40));
    let flat = pack("arena", PackFiles::single("map.txt", floor));
    let mut run = Run::start(&flat, &setup(&flat, 0, None, &[])).unwrap();
    run.step(&[Input::key(0, "shoot", true)]);
    assert_eq!(first_death(&mut run).feed(&run.scene().players), "Player 1 shot Player 2");
}

#[test]
fn a_levels_tally_adds_up_to_its_score() {
    let corridor = pack("demolition", PackFiles::single("a.txt", "WWWW\nWPGW\nWWWW\n"));
    let mut run = Run::start(&corridor, &setup(&corridor, 0, None, &[])).unwrap();
    run.step(&Input::tap(0, "right"));
    let total: i64 = Tally::of(&run.scene().events).unwrap().rows.iter().map(|it| it.1).sum();
    assert_eq!(Some(total), run.scene().hud.shared.number("score"));

    let classic = shipped_pack("frogger", "classic");
    let turns = setup(&classic, 0, None, &[("mode", "turns")]);
    let mut run = Run::start(&classic, &turns).unwrap();
    play(&mut run, &classic.levels.solve(&turns).unwrap(), 0);
    assert_eq!(Tally::of(&run.scene().events).unwrap().title, "BOARD 1 CLEAR");
}

#[test]
fn bots_of_one_kind_have_different_names() {
    let run = default_run("demolition", &[("mode", "versus"), ("bots", "3")]);
    let names: Vec<_> = run.scene().players.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["Player 1", "hunter bot", "hunter bot 2", "hunter bot 3"]);
}

#[test]
fn only_games_of_turns_wait_for_input_and_then_only_the_tick_changes() {
    assert!(!default_run("frogger", &[]).waits_for_input());
    assert!(default_run("adventure", &[]).waits_for_input());
    let mut run = default_run("frogger", &[("mode", "turns")]);
    run.step(&Input::tap(0, "left"));
    assert!(!run.waits_for_input(), "the scene still shows the hop");
    run.step(&[]);
    let before = run.scene().clone();
    assert!(run.waits_for_input());
    play(&mut run, &[], 90);
    assert_eq!(Scene { tick: before.tick + 90, ..before }, *run.scene());
}

use std::fs;

use super::*;
use crate::{
    arena::roles::DEFAULT_GAL,
    play::{Controller, Request, Setup},
};

fn fighter(pack: &Pack, source: &str) -> Result<TestDuel, String> {
    let fighters = vec![(0, Controller::Fighter { name: "mine".into(), source: source.into() })];
    let setup = Setup::new(pack, Request { fighters, ..Request::default() }).unwrap();
    let run = Run::start(pack, &setup).map_err(|error| error.to_string())?;
    Ok(TestDuel { run, pending: Vec::new() })
}

fn map_pack(map: &str) -> Pack {
    testing::pack("arena", PackFiles::single("map.txt", map))
}

#[test]
fn changing_one_transition_changes_play_and_ends_prediction() {
    let play = |gal: &str| {
        let mut duel =
            TestDuel::of(&custom(&flat(), gal, r#""behaviour":{"player":"Player"}"#), 0, &[]);
        let player = duel.hold(0, "right").wait(9).player(0);
        (player.x.velocity.signum(), player.body.is_some())
    };
    assert_eq!(play(&DEFAULT_GAL.replace("  ", " ")), (1, true));
    assert_eq!(play(&DEFAULT_GAL.replace("? Move(E)", "? Move(W)")), (-1, false));
}

#[test]
fn keys_are_bound_seat_by_seat_and_two_may_share_a_gal_key() {
    let gal = "P(S){*(S) Key(z) ? Move(N) :(S)}";
    let fields = r#""behaviour":{"player":"P"},"keys":[{"up":"z","jump":"Z"},{"dash":"z"}]"#;
    let jumps = |seat, key| {
        TestDuel::of(&custom(&flat(), gal, fields), 0, &[]).tap(seat, key).player(seat).state
            == "jump"
    };
    assert!(jumps(0, "up") && jumps(0, "jump") && jumps(1, "dash") && !jumps(1, "jump"));
}

#[test]
fn a_fighter_replaces_one_seats_player_and_gun_and_nothing_else() {
    let source = "Player(S){*(S) Got(K, 77) ? Wait :(S)}\nGun(S){*(S) Closest(#, d) ? Pop(d) :(S)}\
                  Bullet(S){*(S) True ? Move(100) :(S)}";
    let mut duel = fighter(&map_pack(&flat()), source).unwrap();
    assert_eq!(duel.wait(2).first("bullet").x.velocity, 14 * 240);
    assert_eq!(duel.hold(1, "right").wait(2).player(1).state, "run");
    // Spectators see the fighter's actions, but not the conditions, which are its author's work.
    let seen = ["Player (S)", "line 1: ? Wait :(S)", "Gun (S)", "line 2: ? Pop(d) :(S)"];
    assert_eq!(duel.player(0).debug, seen);
    assert!(duel.player(1).debug[1].ends_with(": Key(FR) & !Key(FL) ? Move(E) :(Ready)"));
    assert!(fighter(&map_pack(&flat()), "Gun(S){*(S)}").err().unwrap().contains("Player"));
    assert!(fighter(&map_pack(&flat()), "\nPlayer(").err().unwrap().starts_with("mine:2:"));
}

#[test]
fn conditions_sense_the_arena() {
    let pack = map_pack(&floor("  ? #S ^       S  #"));
    let holds = |condition: &str| {
        let source = format!("Player(S){{*(S) Got(C, 20) & ({condition}) ? :(Yes)}}");
        fighter(&pack, &source).unwrap().wait(20).player(0).debug[0] == "Player (Yes)"
    };
    let true_ones = [
        "MyDir(E)",
        "MyDir(_)",
        "Cell(B, O)",
        "Cell(S, J)",
        "Cell(N, V)",
        "Cell(F, D, 64)",
        "Cell(E, #, 300)",
        "Cell(H, A, 320)",
        "Cell(H, O, 40)",
        "Closest(A)",
        "Closest(W, P)",
        "Closest(D, E)",
        "Got(G)",
        "Got(J)",
        "Got(I)",
        "Got(K, 100)",
        "Got(#, 100)",
        "Got(M, 12)",
        "Got(U, 3)",
        "Got(Power)",
        "Got(Stuff)",
    ];
    let false_ones = [
        "MyDir(B)",
        "Cell(F, O)",
        "Cell(F, D)",
        "Cell(S, V)",
        "Cell(E, #, 280)",
        "Cell(W, P, 999)",
        "Cell(H, A, 319)",
        "Cell(H, @)",
        "Closest(A, N)",
        "Closest(A, E, 100)",
        "Closest(M, _)",
        "Got(U, 4)",
        "Got(X)",
        "Got",
    ];
    assert_eq!(true_ones.into_iter().find(|condition| !holds(condition)), None);
    assert_eq!(false_ones.into_iter().find(|condition| holds(condition)), None);
}

#[test]
fn a_diagonal_target_is_closest_in_both_neighbouring_directions() {
    let pack = map_pack("S.......\n#.......\n..S.....\n########");
    let holds = |way: &&str| {
        let source = format!("Player(S){{*(S) Closest(A, {way}) ? :(Yes)}}");
        fighter(&pack, &source).unwrap().wait(1).player(0).debug[0] == "Player (Yes)"
    };
    let ways = ["N", "NE", "E", "SE", "S", "SW", "W", "NW", "H"];
    assert_eq!(ways.into_iter().filter(holds).collect::<Vec<_>>(), ["E", "SE", "S"]);
}

#[test]
fn ending_an_automaton_destroys_its_entity() {
    let fields = r#""behaviour":{"player0":"End","gun1":"End","platform":"End"}"#;
    let mut duel =
        TestDuel::of(&custom(&floor("S S -"), "End(S){*(S) True ? :()}", fields), 0, &[]);
    duel.wait(1).tap(1, "shoot");
    assert_eq!((duel.hud(1, "kills"), duel.count("bullet"), duel.count("platform")), (1, 0, 0));
}

/// Runs an automaton on each of these kinds with random keys, and checks that the entities stay
/// few.
fn assert_bounded(gal: &str, name: &str, kinds: &[&str]) {
    let parts: Vec<_> = kinds.iter().map(|kind| format!(r#""{kind}":"{name}""#)).collect();
    let fields = format!(r#""behaviour":{{{}}}"#, parts.join(","));
    let mut duel = TestDuel::of(&custom(&floor(" S ? - S |  ^#"), gal, &fields), 0, &[]);
    let mut rng = rand::SeedableRng::seed_from_u64(1);
    duel.hold(0, "pop wizz shoot").hold(1, "pop shoot");
    for _ in 0..600 {
        duel.pending.extend(random_edges(&mut rng, 10));
        assert!(duel.wait(1).scene().entities.len() < 60, "{name}");
    }
}

const OTHER_KINDS: [&str; 8] =
    ["player1", "gun1", "bullet", "missile", "turret", "raptor", "platform", "pickup"];

#[test]
fn an_automaton_that_does_everything_at_once_leaves_entities_bounded() {
    let acts = "Egg;Pop(_);Wizz(_);Move(_,2147483647);Jump(_);Turn;Pick;Hit;Add(X,2147483647)";
    let gal = format!(
        "All(S){{*(S) Cell(d,c,-9)&Closest(e,d)?{acts}:(S) | True?{acts}/Turn(B);Move:(S)}}"
    );
    assert_bounded(&gal, "All", &OTHER_KINDS);
}

#[test]
fn a_crowded_map_cuts_the_effort_of_a_step_but_leaves_enough_for_the_shipped_automata() {
    let crowded = map_pack(&format!("{}{}", format!("{}\n", "-?".repeat(16)).repeat(16), flat()));
    let late = format!("Player(S){{*(S){} True ? Move :(S)}}", "Cell(N, M) ? :(S)".repeat(100));
    let runs = |pack| fighter(pack, &late).unwrap().wait(2).player(0).state == "run";
    assert_eq!([&map_pack(&flat()), &crowded].map(runs), [true, false]);

    let mut duel = TestDuel::of(&crowded, 0, &[]);
    assert_eq!(duel.tap(0, "shoot").wait(40).hud(1, "health"), 90);
    assert_eq!((duel.first("platform").x.velocity, duel.count("pickup")), (240, 256));
    duel.tap(1, "left").tap(1, "pop").until(|duel| duel.hud(0, "deaths") == 1);
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn every_automaton_of_the_corpus_runs_on_every_kind() {
    for (path, row) in testing::corpus("gal").into_iter().filter(|(_, row)| row["verdict"] == "ok")
    {
        let gal = crate::pack::decode_text(&fs::read(path).unwrap());
        for name in row["names"].split(',') {
            assert_bounded(&gal, name, &OTHER_KINDS);
        }
    }
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn the_original_games_file_plays_with_its_keys() {
    let mut rows = testing::corpus("gal").into_iter();
    let Some((path, _)) = rows.find(|(_, row)| row["file"] == "noahkohrs/default.gal") else {
        return;
    };
    let fields = r#""behaviour":{"player0":"Player1","player1":"Player2","gun0":"Weapon1",
        "gun1":"Weapon2","bullet":"Bullet","missile":"Rocket","turret":"Turret",
        "platform":"MovingHorizontalPlatform","pickup":"MalusBlock"},
        "keys":[{"left":"q","right":"d","jump":"z","down":"s","dash":"x","pop":"g","wizz":"t"},
        {"left":"k","right":"m","jump":"o","up":"o","down":"l","dash":"n","pop":"FD","wizz":"FL",
         "shoot":"FR","reload":"FU"}]"#;
    let pack = custom(&floor("?  - S         S"), &fs::read_to_string(path).unwrap(), fields);
    let start = || TestDuel::of(&pack, 0, &[]);
    for seat in 0..2 {
        assert_eq!(start().hold(seat, "left").wait(20).player(seat).x.velocity, -1080);
        assert_eq!(start().tap(seat, "jump").player(seat).state, "jump");
        assert_eq!(start().tap(seat, "dash").wait(1).player(seat).state, "dash");
        assert_eq!(
            start().tap(seat, "shoot").tap(seat, "reload").wait(60).hud(seat, "magazines"),
            2
        );
    }
    assert!(start().tap(0, "pop").wait(60).hud(1, "health") < 100);
    assert_eq!(start().tap(0, "wizz").wait(60).hud(1, "deaths"), 1);
    assert_eq!(start().tap(1, "pop").count("raptor"), 1);
    assert_eq!(start().tap(0, "shoot").wait(30).tap(1, "wizz").hud(1, "health"), 100);
    assert!(
        ["slow", "weak", "vulnerable", "ammo"].contains(&&*start().wait(30).first("pickup").state)
    );
}

#[test]
fn the_hard_fighter_beats_the_easy_one_from_either_seat() {
    for (name, _) in crate::pack::shipped("arena") {
        let pack = testing::shipped_pack("arena", name);
        let kills = |options: &[(&str, &str)]| {
            let mut duel = TestDuel::of(&pack, 3, options);
            duel.wait(210 * 60);
            (duel.hud(0, "kills"), duel.hud(1, "kills"))
        };
        let (hard, easy) = kills(&[("bot0", "hard"), ("bot1", "easy")]);
        assert!(hard > easy, "{name}");
        let (easy, hard) = kills(&[("bot0", "easy"), ("bot1", "hard")]);
        assert!(hard > easy, "{name}");
    }
}

#[test]
fn the_manuals_first_fighter_is_clean_and_wins_on_open_ground() {
    let manual = include_str!("../../../../../docs/gal.md");
    let source = manual.split("```").nth(1).unwrap().trim_start_matches("text");
    let report = Pack::check(&crate::arena::Arena, PackFiles::single("mine.gal", source)).1;
    assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    let mut duel = fighter(&map_pack(&floor("S    #              S")), source).unwrap();
    duel.until(|duel| duel.hud(0, "kills") == 1);
}

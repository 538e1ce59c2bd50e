use labcade_shared::{codec, scene::Scene};
use rand::{Rng as _, SeedableRng};

use super::*;
use crate::play::Rng;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.random_range(0..choices.len() as u32) as usize]
}

fn random_action(rng: &mut Rng) -> Action {
    let words = [
        "take", "drop", "use", "pull", "look", "s", "n", "undo", "save", "restore", "oil", "oil",
        "lever", "key", "on", "the", "chest", "puddle", "\"", "é\u{1b}", ".", "", "", "",
    ];
    if rng.random_ratio(1, 2) {
        let (x, y) = (rng.random_range(-9..650), rng.random_range(-9..440));
        return Action::Pointer { x, y, down: rng.random() };
    }
    let line: Vec<_> = (0..rng.random_range(0..5)).map(|_| pick(rng, &words)).collect();
    Action::Command { text: line.join(" ") }
}

fn random_play(seed: u64) -> Vec<Scene> {
    let (mut rng, mut game) = (Rng::seed_from_u64(seed), TestMatch::new(TIDE));
    let mut scenes = vec![game.0.scene().clone()];
    while scenes.len() < 400 && !game.is_won() {
        let action = random_action(&mut rng);
        let is_command = matches!(action, Action::Command { .. });
        let reply = game.send(0, action);
        assert!(!is_command || !reply.is_empty(), "every command has a reply");
        assert!(!game.0.scene().log.lines().any(|line| line.contains(char::is_control)));
        scenes.push(game.0.scene().clone());
    }
    scenes
}

#[test]
fn random_play_is_deterministic_and_survives_the_codec() {
    for seed in 0..8 {
        let scenes = random_play(seed);
        assert_eq!(scenes, random_play(seed));
        codec::assert_round_trip(scenes);
    }
}

#[test]
fn scrambled_files_never_panic() {
    let parts: Vec<_> = TIDE.split(['|', '\n', ' ']).filter(|part| *part != "==").collect();
    let mut rng = Rng::seed_from_u64(1);
    for _ in 0..300 {
        let mut files = files(TIDE);
        let index = rng.random_range(0..files.len() as u32) as usize;
        for _ in 0..rng.random_range(1..8) {
            let gap = pick(&mut rng, &["\n", " ", "\"", "[", "é", ":"]);
            files[index].1 += &format!("{gap}{}", pick(&mut rng, &parts));
        }
        let (pack, report) = Pack::check(&Adventure, PackFiles::folder(files));
        assert!(report.errors.iter().all(|error| error.line.is_some()), "{report:?}");
        assert!(pack.is_none_or(|pack| solve_and_play(&pack) == Ok(true)));
    }
}

const THINGS: [&str; 3] = ["X", "Y", "Z"];

fn random_world(rng: &mut Rng) -> String {
    let rule = |rng: &mut Rng, heads: &[&str]| {
        let mut lines = format!("#On {}|", pick(rng, heads));
        for _ in 0..rng.random_range(0..3) {
            let test = pick(rng, &["has $", "has $", "here $", "shown $", "state $ on"]);
            let test = test.replace('$', pick(rng, &THINGS));
            lines += &format!("if {}{test}|", pick(rng, &["", "", "not "]));
        }
        let actions = [
            "show $",
            "hide $",
            "state $ on",
            "move $ 1",
            "move $ possessions",
            "goto 3",
            "say Hm.",
        ];
        lines + &pick(rng, &actions).replace('$', pick(rng, &THINGS)) + "|"
    };
    let mut world = format!(
        "== world.txt\n#Start|1|#End|3\n== pages/3.txt\n#PageNumber|3|#PageName|Three
== pages/1.txt\n#PageNumber|1|#PageName|One|#East|2|#Shapes|X|Y {}
== pages/2.txt\n#PageNumber|2|#PageName|Two|#West|1|#Shapes|Z {}|{}",
        pick(rng, &["", "hide"]),
        pick(rng, &["", "3 e hide"]),
        rule(rng, &["enter", "sing"]),
    );
    for name in THINGS {
        let takeable = pick(rng, &["yes", "yes", "no"]);
        world += &format!(
            "\n== shapes/{name}.txt\n#ShapeName|{name}|#Takeable|{takeable}|#States|off|on|"
        );
        for _ in 0..rng.random_range(0..3) {
            world += &rule(rng, &["poke", "poke", "take", "drop", "use Z"]);
        }
    }
    world
}

/// Finds out whether any commands win, by trying every command in every state.
fn can_be_won(pack: &Pack) -> bool {
    let verbs = ["poke $", "take $", "drop $", "use $ on Z"];
    let commands = verbs.iter().flat_map(|verb| THINGS.map(|name| verb.replace('$', name)));
    let commands: Vec<_> = commands.chain(["e", "w", "sing"].map(String::from)).collect();
    let mut game = TestMatch::of(pack, 1);
    let snapshot = |game: &mut TestMatch| {
        game.say("save");
        let mut save = game.0.take_saves().remove(0).1;
        // Arrival numbers grow for ever and no rule can read them, so they are set to zero.
        save.data =
            save.data.split("\"arrival\":").enumerate().fold(String::new(), |all, (n, part)| {
                if n == 0 {
                    part.into()
                } else {
                    format!("{all}\"arrival\":0{}", part.trim_start_matches(char::is_numeric))
                }
            });
        save
    };
    let (mut open, mut seen) = (vec![snapshot(&mut game)], std::collections::BTreeSet::new());
    while let Some(save) = open.pop() {
        for command in &commands {
            game.send(0, Action::Saves { saves: vec![save.clone()] });
            game.say("restore");
            game.say(command);
            if game.is_won() {
                return true;
            }
            open.extend(Some(snapshot(&mut game)).filter(|next| seen.insert(next.data.clone())));
        }
    }
    false
}

#[test]
fn the_search_agrees_with_trying_everything() {
    let (mut rng, mut verdicts) = (Rng::seed_from_u64(2), [0, 0]);
    for _ in 0..120 {
        let world = random_world(&mut rng);
        let pack = testing::pack("adventure", source(&world));
        let winnable = can_be_won(&pack);
        assert_eq!(check(&world).is_ok(), winnable, "{world}");
        assert_eq!(solve_and_play(&pack).ok(), winnable.then_some(true), "{world}");
        verdicts[usize::from(winnable)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count >= 20), "{verdicts:?}");
}

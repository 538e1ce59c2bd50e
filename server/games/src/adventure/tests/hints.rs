//! Tests `hint`.

use rand::{SeedableRng, seq::IndexedRandom};

use super::*;
use crate::{game::Game, pack::shipped, play::Rng};

/// Does what each hint says until the story ends, and returns how many hints that took.
#[track_caller]
fn follow_hints(game: &mut TestMatch) -> usize {
    let step = |_: &usize| {
        let hint = game.say("hint");
        game.play(hint.strip_prefix("ok: Try: ").unwrap_or_else(|| panic!("{hint}")));
        game.is_won()
    };
    (1..200).find(step).expect("the hints lead nowhere")
}

#[test]
fn a_hint_is_the_next_step_from_wherever_the_players_are() {
    let mut game = TestMatch::new(TIDE);
    assert_eq!(game.say("hint"), "ok: Try: take Oil");
    assert_eq!(game.say("Hint!"), "ok: Try: take Oil");
    game.click("Oil");
    assert_eq!(game.say("hint"), "ok: Try: pull Lever");
    game.play("undo;south");
    assert_eq!(game.say("hint"), "ok: Try: north");
    assert_eq!(follow_hints(&mut game), 4);
}

#[test]
fn hints_win_each_shipped_world_from_its_start_and_after_any_wandering() {
    for (name, _) in shipped("adventure") {
        let pack = testing::shipped_pack("adventure", name);
        let solution = pack.levels.solve(&testing::setup(&pack, 0, None, &[])).unwrap();
        let hints = follow_hints(&mut TestMatch::of(&pack, 1));
        println!("{name}: {hints} hints, and {} commands from solve", solution.len());
        assert!(hints <= solution.len() * 3 / 2);
        let mut rng = Rng::seed_from_u64(1);
        for played in (0..solution.len() - 1).step_by(3) {
            let mut game = TestMatch::of(&pack, 1);
            testing::play(&mut game.0, &solution[..played], 0);
            for _ in 0..8 {
                let held = game.hud("possessions");
                let drop = format!("drop {}", held.split(',').next().unwrap());
                game.say(["n", "s", "e", "w", &drop].choose(&mut rng).unwrap());
            }
            follow_hints(&mut game);
        }
    }
}

#[test]
fn a_hint_says_when_the_story_can_no_longer_be_won() {
    let spill = "== shapes/oil.txt\n#ShapeName|Oil|#Takeable|yes|#On spill|hide Oil";
    let mut game = TestMatch::new(&format!("{TIDE}{spill}"));
    game.play("hint;spill oil");
    assert_reply(game.say("hint"), "cannot", "undo");
}

#[test]
fn a_worlds_own_hint_comes_first() {
    let own = "== world.txt\n#Start|1|#End|Harbour|#On hint|say Think oily.";
    assert_eq!(TestMatch::new(&format!("{TIDE}{own}")).say("hint"), "ok: Think oily.");
}

#[test]
fn there_are_no_hints_in_a_contest() {
    let pack = testing::pack("adventure", source(TIDE));
    let mut setup = testing::setup(&pack, 0, None, &[]);
    let added = Adventure.capabilities().contest_options;
    setup.options.extend(added.iter().map(|&(name, value)| (name.into(), value.into())));
    assert_reply(TestMatch(Run::start(&pack, &setup).unwrap()).say("hint"), "cannot", "contest");
}

#[test]
fn a_flood_of_hints_is_put_off_until_time_has_passed() {
    let mut game = TestMatch::of(&testing::shipped_pack("adventure", "bunnies"), 1);
    let hint = Input { seat: 0, action: Action::Command { text: "hint".into() } };
    game.0.step(&vec![hint; 5_000]);
    assert_eq!(game.0.scene().events.last().unwrap().code, "cannot");
    testing::play(&mut game.0, &[], 600);
    assert_reply(game.say("hint"), "ok", "Try: ");
}

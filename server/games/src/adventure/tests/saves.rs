use super::*;
use crate::play::Save;

const PROGRESS: &str = "take oil; pull lever; s; use oil on puddle; take brass key; drop oil";
const VERSION_1: &str = include_str!("save-v1.json");

fn game_with(world: &str, data: &str) -> TestMatch {
    let mut game = TestMatch::new(world);
    game.send(0, Action::Saves { saves: vec![Save { name: "old".into(), data: data.into() }] });
    game
}

#[test]
fn a_save_handed_to_the_server_restores_the_same_scene_in_a_new_match() {
    let mut game = TestMatch::new(TIDE);
    game.play(PROGRESS);
    game.drag(game.middle("Oil"), (222, 111));
    game.play("save My Game");
    let saves: Vec<_> = game.0.take_saves().into_iter().map(|(_, save)| save).collect();
    assert_eq!((saves.len(), game.0.take_saves().len()), (1, 0));

    let mut later = TestMatch::new(TIDE);
    later.send(0, Action::Saves { saves });
    later.play("s; take iron key; restore my game.");
    assert_eq!(later.screen(), game.screen());
    assert_eq!(later.say("map"), game.say("map"));
    assert_eq!(later.say("n"), game.say("n"));
}

#[test]
fn the_first_version_of_the_format_is_read() {
    let (mut played, mut restored) = (TestMatch::new(TIDE), game_with(TIDE, VERSION_1));
    played.play(PROGRESS);
    restored.play("restore old");
    assert_eq!(restored.screen(), played.screen());
}

#[test]
fn without_a_server_a_save_lasts_for_the_match_and_a_restore_can_be_undone() {
    let mut game = TestMatch::new(TIDE);
    assert_reply(game.say("restore"), "cannot", "no saves");
    game.play("save; take oil; restore");
    assert_eq!(game.hud("possessions"), "");
    assert_reply(game.say("restore other"), "cannot", "You have: default");
    game.play("undo");
    assert_eq!(game.hud("possessions"), "Oil");
}

#[test]
fn an_edited_world_restores_what_is_left_and_says_what_is_not() {
    let edited =
        TIDE.replace("|Store|", "|Larder|").replace("down", "low").replace("Hatch", "Flap");
    let mut game = game_with(&edited, VERSION_1);
    let gone = "the page Store, the shape Hatch, the shape Puddle or the state down of Lever";
    assert_reply(game.say("restore old"), "ok", gone);
    assert_eq!([game.hud("page"), game.hud("possessions")], ["The Cellar", "Brass Key"]);
}

#[test]
fn a_save_that_cannot_be_read_changes_nothing() {
    for (data, cause) in [(&VERSION_1[..60], "damaged"), (r#"{"version":2}"#, "another version")] {
        let mut game = game_with(TIDE, data);
        game.play("take oil");
        assert_reply(game.say("restore old"), "cannot", cause);
        assert_eq!(game.hud("possessions"), "Oil");
    }
}

#[test]
fn saves_are_each_players_own_and_limited() {
    let mut game = TestMatch::of(&testing::pack("adventure", source(TIDE)), 2);
    assert_reply(game.say(&format!("save {}", "x".repeat(33))), "cannot", "32");
    (0..20).for_each(|n| game.play(&format!("save {n}")));
    assert_reply(game.say("save more"), "cannot", "limit is 20");
    game.play("save 7");
    assert_eq!(game.0.take_saves().len(), 20);
    assert_reply(game.say_as(1, "restore 7"), "cannot", "no saves");
}

use super::*;

#[test]
fn a_match_opens_with_the_premise_and_the_start_page() {
    let game = TestMatch::new(TIDE);
    let log: Vec<_> = game.0.scene().log.lines().collect();
    assert_eq!(log[..4], ["** Low Tide **", "The premise.", "== The Cellar ==", "Water drips."]);
    assert_eq!([game.hud("page"), game.hud("exits")], ["The Cellar", "south"]);
    let lever = game.shape("Lever").unwrap();
    assert_eq!((lever.rect().x, lever.rect().y, lever.state.as_str()), (120, 80, "up"));
}

#[test]
fn look_tells_how_things_are_now() {
    let mut game = TestMatch::new(TIDE);
    let before = "Water drips.\nSomething gleams.\nYou see: Lever, Oil and Puddle.\nExits: south.";
    assert_reply(game.say("look"), "ok", before);
    game.play("take oil; pull lever");
    let after = "Gears grind.\nYou see: Lever, Hatch and Puddle.\nExits: north and south.";
    assert_reply(game.say("l"), "ok", &format!("Water drips.\n{after}"));
    assert_eq!(game.say("look at the lever"), "ok: A rusty lever.");
}

#[test]
fn case_spaces_punctuation_and_small_words_make_no_difference() {
    for line in
        ["take brass key", "  TAKE  the Brass   KEY!? ", "take a \"brass key\".", "get brass"]
    {
        let mut game = TestMatch::new(TIDE);
        game.play("Go South.");
        assert_eq!(game.say(line), "ok: Taken: Brass Key.");
    }
}

#[test]
fn a_missing_shape_an_unknown_verb_and_scenery_get_different_replies() {
    let mut game = TestMatch::new(TIDE);
    assert_reply(game.say("take the Gerbil"), "not-found", "no Gerbil here");
    assert_reply(game.say("hop"), "unknown-command", "\"hop\"");
    assert_reply(game.say(" "), "unknown-command", "help");
    assert_reply(game.say("take puddle"), "cannot", "cannot carry");
    assert_reply(game.say("drop oil"), "cannot", "not carrying");
    assert_reply(game.say("pull oil"), "cannot", "nothing happens");
    assert_reply(game.say("use oil"), "cannot", "second thing");
    assert_reply(game.say("use oil on gerbil"), "not-found", "no gerbil here");
    assert_reply(game.say("use gerbil on oil"), "not-found", "no gerbil here");
    assert_reply(game.say("e"), "cannot", "Try south");
    assert_reply(game.say("go up"), "cannot", "Which way");
}

#[test]
fn a_hidden_shape_is_not_drawn_listed_completed_or_found_and_a_hidden_door_is_shut() {
    let mut game = TestMatch::new(TIDE);
    assert!(!game.screen().contains("Hatch"));
    assert_reply(game.say("look hatch"), "not-found", "hatch");
    assert_reply(game.say("north"), "cannot", "north");
    assert_eq!(game.drag((310, 30), (310, 30)), "");
    game.play("take oil; pull lever");
    assert!(game.hud("words").contains("Hatch"));
    game.play("go through the hatch");
    assert!(game.is_won());
}

#[test]
fn shapes_are_carried_and_left_anywhere() {
    let mut game = TestMatch::new(TIDE);
    assert_eq!(game.say("i"), "ok: You are carrying nothing.");
    game.play("s; pick up iron key; n; take oil");
    assert_eq!(game.hud("possessions"), "Iron Key,Oil");
    assert_reply(game.say("take oil"), "cannot", "already");
    game.play("s; drop oil; n");
    assert_eq!(game.say("inventory"), "ok: You are carrying: Iron Key.");
    assert!(game.shape("Oil").is_none());
    assert_reply(game.say("s"), "ok", "Chest and Oil.");
}

#[test]
fn a_bare_verb_asks_and_the_next_line_answers_unless_it_is_a_command() {
    let mut game = TestMatch::new(TIDE);
    assert_reply(game.say("take"), "which", "What");
    assert_eq!(game.say("the oil"), "ok: Taken: Oil.");
    assert_reply(game.say("oil"), "unknown-command", "oil");
    game.say("drop");
    assert_reply(game.say("gerbil"), "not-found", "gerbil");
    game.say("take");
    assert_reply(game.say("s"), "ok", "Store");
    assert_reply(game.say("take key"), "which", "Brass Key or Iron Key");
    assert_eq!(game.say("brass"), "ok: Taken: Brass Key.");
    assert_reply(game.say("use brass key on"), "which", "Brass Key");
    game.play("on the chest");
    assert_eq!(game.hud("possessions"), "Oil,Brass Key,Coin");
}

#[test]
fn a_name_may_hold_the_words_that_commands_use() {
    let mut game = TestMatch::new(&format!(
        "{TIDE}== pages/store.txt
#PageNumber|2|#PageName|Store|#Shapes|\"Note to Self\"|\"The Man at Arms\"|A|\"Café\"|Chest|Coin|#North|1
== shapes/note.txt
#ShapeName|Note to Self|#On give \"The Man at Arms\"|say Thanks.|#On save|say Kept."
    ));
    game.play("s; look a; look CAFÉ");
    assert_eq!(game.say("give note to self to man at arms"), "ok: Thanks.");
    assert_eq!(game.say("give the note the man"), "ok: Thanks.");
    assert_eq!(game.say("save note to self"), "ok: Kept.");
    assert_reply(game.say("save one"), "ok", "Saved");
    game.play("n");
    assert_reply(game.say("look note to self"), "not-found", "no note to self here");
}

#[test]
fn undo_takes_back_each_turn_that_changed_something() {
    let mut game = TestMatch::new(TIDE);
    let mut screens = Vec::new();
    for command in ["take oil", "pull lever", "s", "use brass key on chest"] {
        screens.push(game.screen());
        game.play(command);
        game.play("look; help");
    }
    for screen in screens.into_iter().rev() {
        game.play("undo");
        assert_eq!(game.screen(), screen);
    }
    assert_reply(game.say("undo"), "cannot", "nothing");
}

#[test]
fn the_map_names_only_the_pages_visited() {
    let mut game = TestMatch::new(TIDE);
    assert_reply(game.say("map"), "ok", "* The Cellar: S ?");
    game.play("take oil; pull lever; s");
    assert_reply(game.say("map"), "ok", "* Store: N The Cellar\n- The Cellar: N ?, S Store");
}

#[test]
fn seats_share_a_world_and_possessions_but_not_questions() {
    let mut game = TestMatch::of(&testing::pack("adventure", source(TIDE)), 2);
    game.say_as(0, "take");
    assert_reply(game.say_as(1, "oil"), "unknown-command", "oil");
    game.say_as(0, "oil");
    assert_reply(game.say_as(1, "pull lever"), "ok", "grinds");
    assert!(game.0.scene().log.lines().any(|line| line == "> P2: pull lever"));
}

#[test]
fn ending_the_match_early_loses_with_a_score_for_the_pages_found() {
    let mut game = TestMatch::new(TIDE);
    game.play("s");
    game.0.call_time();
    assert_eq!(game.0.scene().phase, Phase::Lost);
    assert_eq!(game.0.results(labcade_shared::message::Outcome::Lost)[0].score, 20);
}

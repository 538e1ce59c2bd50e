//! Tests that ordinary typing is understood.

use super::*;

const SHED: &str = r#"
== world.txt
#Start|Shed|#End|Road
== pages/shed.txt
#PageName|Shed|#North|Yard|#Sights|Château: It is far away.
#Shapes|Lamp|Rope|Épée|"Old Brass Key"|Fire-fly|"Miller's Cap"|"Salt and Pepper"|Bench|Ghost hide
== pages/yard.txt
#PageName|Yard|#South|Shed|#North|Road
== pages/road.txt
#PageName|Road
== shapes/1.txt
#ShapeName|Lamp|#Takeable|yes|#On use Bench|say Lit.|#On give Bench|say Lamp given.
== shapes/2.txt
#ShapeName|Rope|#Takeable|yes|#On give Bench|say Rope given.
== shapes/3.txt
#ShapeName|Épée|#Takeable|yes
== shapes/4.txt
#ShapeName|Old Brass Key|#Takeable|yes
== shapes/5.txt
#ShapeName|Fire-fly|#Takeable|yes
== shapes/6.txt
#ShapeName|Miller's Cap|#Takeable|yes
== shapes/7.txt
#ShapeName|Salt and Pepper|#Takeable|yes
== shapes/8.txt
#ShapeName|Ghost|#Takeable|yes
"#;

#[test]
fn each_way_of_asking_takes_the_right_things() {
    let all = "Lamp,Rope,Épée,Old Brass Key,Fire-fly,Miller's Cap,Salt and Pepper";
    let cases = [
        ("take all", all),
        ("Get everything!", all),
        ("pick it all up", all),
        ("take;all", all),
        ("take all;drop all but the rope and lamp", "Lamp,Rope"),
        ("take all;drop everything", ""),
        ("look lamp;take it", "Lamp"),
        ("x lamp and rope;pick them up", "Lamp,Rope"),
        ("take lamp and rope", "Lamp,Rope"),
        ("take lamp, rope", "Lamp,Rope"),
        ("take rope,lamp, and the key", "Rope,Lamp,Old Brass Key"),
        ("take lamp and salt and pepper", "Lamp,Salt and Pepper"),
        ("take lamp rope", "Lamp,Rope"),
        ("take the lamp the old brass key and rope epee", "Lamp,Old Brass Key,Rope,Épée"),
        ("take all;drop all but lamp rope", "Lamp,Rope"),
        ("i want to take the lamp", "Lamp"),
        ("I\u{2019}d like to pick up the lamp and I take the rope", "Lamp,Rope"),
        ("take lamp rope;leave the lamp here", "Rope"),
        ("pick lamp up", "Lamp"),
        ("please pick up the lamp from the bench", "Lamp"),
        ("take lamp and rope;put down lamp", "Rope"),
        ("take lamp and rope;put my rope down", "Lamp"),
        ("take epee", "Épée"),
        ("take e\u{301}pe\u{301}e", "Épée"),
        ("take fire fly", "Fire-fly"),
        ("take firefly", "Fire-fly"),
        ("take millers cap", "Miller's Cap"),
        ("take miller\u{2019}s cap", "Miller's Cap"),
        ("take miller cap", "Miller's Cap"),
        ("take old key", "Old Brass Key"),
        ("take lamp then take rope. drop it", "Lamp"),
        ("take lamp, take rope and undo", "Lamp"),
    ];
    for (lines, held) in cases {
        let mut game = TestMatch::new(SHED);
        let replies: Vec<_> = lines.split(';').map(|line| game.say(line)).collect();
        assert_eq!(game.hud("possessions"), held, "{lines}: {replies:?}");
        assert!(replies.last().unwrap().starts_with("ok: "), "{lines}: {replies:?}");
    }
}

#[test]
fn looking_around_describes_the_page() {
    let mut game = TestMatch::new(SHED);
    let page = game.say("look");
    for line in ["look around", "Look about.", "l round", "examine the room", "Where am I?"] {
        assert_eq!(game.say(line), page, "{line}");
    }
    assert_eq!(game.say("look at the chateau"), "ok: It is far away.");
}

#[test]
fn a_pronoun_is_the_seats_own_last_shape_while_that_is_at_hand() {
    let mut game = TestMatch::of(&testing::pack("adventure", source(SHED)), 2);
    assert_reply(game.say("take it"), "which", "What do you want to take?");
    game.play("look lamp");
    game.say_as(1, "look rope");
    assert_eq!(game.say("put it on the bench"), "ok: Lit.");
    game.play("n");
    assert_reply(game.say("take it"), "not-found", "no Lamp here");
}

#[test]
fn a_list_has_one_reply_and_one_undo_and_says_what_it_could_not_do() {
    let mut game = TestMatch::new(SHED);
    assert_reply(game.say("drop all"), "cannot", "nothing to drop");
    assert_reply(game.say("take all but the gerbil"), "not-found", "gerbil");
    assert_reply(game.say("use all"), "cannot", "one thing at a time");
    assert_reply(game.say("take ghost and gerbil"), "not-found", "no gerbil");
    assert_eq!(game.hud("possessions"), "");
    assert_reply(game.say("take lamp, ghost and rope"), "ok", "Lamp.\nYou see no ghost");
    assert_eq!(game.say("give lamp and rope to bench"), "ok: Lamp given.\nRope given.");
    game.play("undo");
    assert_eq!(game.hud("possessions"), "");
}

#[test]
fn a_line_of_commands_stops_at_a_failure_at_the_end_and_at_its_limit() {
    let mut game = TestMatch::new(SHED);
    assert_reply(game.say("take gerbil and go north"), "not-found", "gerbil");
    assert_reply(game.say(&"n. s. ".repeat(9)), "ok", "enough for one line");
    assert_eq!(game.hud("page"), "Shed");
    game.play("n, n, s");
    assert!(game.is_won());
}

#[test]
fn a_worlds_own_names_and_verbs_come_first() {
    let mut game = TestMatch::new(&format!(
        "{SHED}== shapes/8.txt\n#ShapeName|Ghost\n== pages/yard.txt\n#PageName|Yard|#Shapes|All|Lock|Cle|Clé
== shapes/lock.txt\n#ShapeName|Lock|#On pick|say Click."
    ));
    game.play("pick lamp up; n");
    assert_eq!(game.say("pick lock"), "ok: Click.");
    assert_reply(game.say("look all"), "ok", "All: nothing special");
    assert_reply(game.say("look cle"), "ok", "Cle: nothing special");
}

#[test]
fn other_words_for_going_and_looking_are_understood() {
    let mut game = TestMatch::new(SHED);
    assert_eq!(game.say("exits"), "ok: Exits: north.");
    assert_eq!(game.say("read the lamp"), game.say("look lamp"));
    assert_reply(game.say("i"), "ok", "carrying nothing");
    assert_reply(game.say("move the bench"), "unknown-command", "move");
    assert_reply(game.say("leave the room"), "which", "Which way");
    assert_reply(game.say("go back"), "cannot", "Which way");
    for line in ["head north", "move north", "run n", "I go to the north"] {
        game.play(line);
        assert_eq!(game.hud("page"), "Yard", "{line}");
        game.play("go back");
        assert_eq!(game.hud("page"), "Shed", "{line}");
    }
}

#[test]
fn going_back_needs_an_exit() {
    let mut game = TestMatch::new(&format!("{SHED}== pages/yard.txt\n#PageName|Yard|#North|Road"));
    game.play("n");
    assert_reply(game.say("back"), "cannot", "no way back");
}

#[test]
fn again_repeats_the_seats_own_last_command() {
    let mut game = TestMatch::of(&testing::pack("adventure", source(SHED)), 2);
    game.play("take rope, use lamp on bench");
    assert_reply(game.say_as(1, "again"), "cannot", "nothing to do again");
    assert_eq!([game.say("again"), game.say("g")], ["ok: Lit."; 2]);
    game.say("take");
    game.play("lamp;undo;n. again");
    assert!(game.is_won());
}

#[test]
fn a_worlds_own_meaning_of_an_everyday_word_comes_first() {
    let mut game = TestMatch::new(&format!(
        "{SHED}== world.txt\n#Start|Shed|#End|Road|#On again|say Echo.|#On exits|say None.
== shapes/1.txt\n#ShapeName|Lamp|#On read|say Words.|#On move|say Moved.|#On leave|say Bye.
#On take Rope|say Hooked."
    ));
    let lines =
        ["again", "exits", "read lamp", "i want to move it", "leave lamp", "take lamp rope"];
    let replies = ["Echo.", "None.", "Words.", "Moved.", "Bye.", "Hooked."];
    assert_eq!(lines.map(|line| game.say(line)), replies.map(|text| format!("ok: {text}")));
    game.play("move north");
    assert_eq!(game.hud("page"), "Yard");
}

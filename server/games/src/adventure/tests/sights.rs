//! Tests the parts of a picture that can only be looked at.

use super::*;
use crate::{adventure::load, pack::shipped};

const SIGHTS: &str = "== pages/more.txt
#PageName|Attic|#Shapes|Trunk|#Sights|[if here Trunk] rafters, Roof Beam: Dusty.|trunk: Never said.
|key: A rusty one.|#South|1
== world.txt
#Start|Attic|#End|Harbour|#Sights|me: Damp.|rafters: Elsewhere.";

#[test]
fn a_sight_can_be_looked_at_by_any_of_its_names_and_nothing_more() {
    let mut game = TestMatch::new(&format!("{TIDE}{SIGHTS}"));
    let before = game.screen();
    for command in ["look rafters", "x the rafter", "look at ROOF beams", "look old rafters"] {
        assert_eq!(game.say(command), "ok: Dusty.");
    }
    assert_reply(game.say("take rafters"), "cannot", "rafters");
    assert_reply(game.say("use trunk on rafters"), "cannot", "rafters");
    assert_reply(game.say("look trunk"), "ok", "nothing special");
    assert_reply(game.say("look brass key"), "not-found", "brass key");
    assert_eq!(game.screen(), before);
    game.play("south");
    assert_eq!([game.say("look me"), game.say("look rafters")], ["ok: Damp.", "ok: Elsewhere."]);
    assert_reply(game.say("look roof beam"), "not-found", "roof beam");
}

#[test]
fn a_sight_needs_names_and_a_text() {
    for line in ["rafters", "rafters:", ": Dusty."] {
        let report = check(&format!("{TIDE}== pages/more.txt\n#PageName|Attic|#Sights|{line}"));
        assert_eq!((report.errors[0].code, report.errors[0].line), ("syntax", Some(4)));
    }
}

#[test]
fn every_shipped_page_that_can_be_stood_on_has_sights_and_the_first_rooms_answer() {
    for (_, source) in shipped("adventure") {
        let world = load::world(&source, &mut Report::default()).unwrap();
        for (id, page) in world.pages.iter().enumerate() {
            assert!(id == world.end || page.sights.len() >= 5, "{}", page.name);
        }
    }
    let mut game = TestMatch::of(&testing::shipped_pack("adventure", "bunnies"), 1);
    game.play("look bed;look table;look teapot;look granny;look books;look lamp;look rug");
}

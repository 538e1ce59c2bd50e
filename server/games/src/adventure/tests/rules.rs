use super::*;

/// Makes a world of pages 1 to 3 in a row from west to east, with more files or fields added.
pub fn row(more: &str) -> String {
    format!(
        "== world.txt\n#Start|1|#End|3
== pages/1.txt\n#PageNumber|1|#PageName|One|#East|2
== pages/2.txt\n#PageNumber|2|#PageName|Two|#West|1|#East|3
== pages/3.txt\n#PageNumber|3|#PageName|Three
{more}"
    )
}

#[test]
fn the_first_rule_whose_conditions_hold_runs() {
    let mut game = TestMatch::new(TIDE);
    assert_eq!(game.say("pull lever"), "ok: It is rusted solid.");
    game.play("take oil");
    assert_eq!(game.say("pull the lever with oil"), "ok: A hatch grinds open.");
    assert_eq!(game.shape("Lever").unwrap().state, "down");
    assert!(game.0.scene().events.iter().any(|it| it.kind == "sound" && it.code == "creak"));
}

#[test]
fn use_works_one_way_round_and_wherever_the_shape_is() {
    let mut game = TestMatch::new(TIDE);
    assert_reply(game.say("use puddle on oil"), "cannot", "nothing");
    assert_reply(game.say("use oil with puddle"), "ok", "rainbow");
}

#[test]
fn scenery_that_recurs_means_the_one_on_this_page() {
    let mut game = TestMatch::new(TIDE);
    game.play("take oil; s; use oil on puddle");
    assert!(game.shape("Puddle").is_none());
    game.play("n");
    assert!(game.shape("Puddle").is_some());
}

#[test]
fn a_rule_runs_in_place_of_the_built_in_action() {
    let mut game = TestMatch::new(&row(
        "== pages/1.txt\n#PageNumber|1|#PageName|One|#East|2|#Shapes|Coal|Tongs
#On e|if not has Coal|say Too cold.|#On look|if has Coal|say Glare.
== shapes/coal.txt\n#ShapeName|Coal|#Takeable|yes|#On take|if not has Tongs|say Hot!
#On drop|move Coal Two|#On look|say Red.
== shapes/tongs.txt\n#ShapeName|Tongs|#Takeable|yes",
    ));
    assert_eq!(game.say("take coal"), "ok: Hot!");
    assert_eq!(game.click("Coal"), "ok: Hot!");
    assert_eq!(game.say("look coal"), "ok: Red.");
    assert_eq!(game.say("go east"), "ok: Too cold.");
    game.play("take tongs; take coal");
    assert_eq!(game.say("look"), "ok: Glare.");
    game.play("e; w; drop coal");
    assert!(game.shape("Coal").is_none());
}

#[test]
fn a_page_has_rules_for_entering_and_for_words_said_alone() {
    let mut game = TestMatch::new(&row("== world.txt\n#Start|1|#End|3|#On sing|say La.
== pages/2.txt\n#PageNumber|2|#PageName|Two|#West|1|#Shapes|Bat hide|#On enter|show Bat|say Flap.
#On sing|say Echo.|#On xyzzy|goto Three|goto One"));
    assert_eq!(game.say("sing"), "ok: La.");
    assert_reply(game.say("xyzzy"), "cannot", "nothing");
    assert_reply(game.say("e"), "ok", "You see: Bat.\nExits: west.\nFlap.");
    assert_reply(game.say("enter"), "which", "What");
    assert!(!game.hud("words").contains("xyzzy"));
    assert_eq!(game.say("sing"), "ok: Echo.");
    game.play("xyzzy");
    assert!(game.is_won(), "no later goto takes the win back");
}

/// Makes a world whose first page leads into a chain of `links` pages. Entering each of those runs
/// `goto` to the next, `times` times.
fn goto_chain(links: usize, times: usize) -> String {
    let link = |n: usize| {
        let rule = format!("goto {}|", n + 1).repeat(times);
        format!("== pages/{n}.txt\n#PageNumber|{n}|#PageName|P{n}|#On enter|{rule}\n")
    };
    format!(
        "== world.txt\n#Start|1|#End|Out\n== pages/1.txt\n#PageNumber|1|#PageName|Top|#South|2
{}== pages/last.txt\n#PageNumber|{}|#PageName|Bottom|#South|Out\n== pages/out.txt\n#PageName|Out",
        (2..links + 2).map(link).collect::<String>(),
        links + 2
    )
}

#[test]
fn rules_that_set_each_other_off_stop_at_a_depth_of_64() {
    assert_reply(TestMatch::new(&goto_chain(64, 1)).say("s"), "ok", "Bottom");
    assert_reply(TestMatch::new(&goto_chain(65, 1)).say("s"), "cannot", "depth of 64");
    // Two `goto`s at each of 60 levels would never finish.
    assert_reply(TestMatch::new(&goto_chain(60, 2)).say("s"), "cannot", "each other");
}

#[test]
fn a_loop_of_rules_is_named_by_check_and_in_play_and_can_be_undone() {
    let world = row("== pages/1.txt\n#PageNumber|1|#PageName|One|#East|2|#South|Pit
== pages/pit.txt\n#PageName|Pit|#On enter|goto Pit");
    let report = check(&world);
    let warning = &report.warnings[0];
    assert_eq!(
        (warning.code, &*warning.file, warning.line),
        ("rule-loop", "pages/pit.txt", Some(3))
    );
    let mut game = TestMatch::new(&world);
    assert_reply(game.say("s"), "cannot", "pages/pit.txt line 3");
    game.play("undo; e; e");
    assert!(game.is_won());
}

use super::{rules::row, *};
use crate::adventure::layout::{PAGE, POSSESSIONS};

const IN_POSSESSIONS: (i32, i32) = (320, 392);

#[test]
fn a_click_takes_drops_looks_or_goes_through() {
    let mut game = TestMatch::new(TIDE);
    assert_eq!(game.click("Lever"), "ok: A rusty lever.");
    assert_eq!(game.click("Oil"), "ok: Taken: Oil.");
    assert!(POSSESSIONS.contains(game.middle("Oil").0, game.middle("Oil").1));
    game.play("pull lever");
    assert_eq!(game.click("Oil"), "ok: Dropped: Oil.");
    game.click("Hatch");
    assert!(game.is_won());
}

#[test]
fn a_click_rule_comes_first_and_works_in_the_possessions_area() {
    let mut game = TestMatch::new(&format!(
        "{TIDE}== shapes/oil.txt\n#ShapeName|Oil|#Takeable|yes|#On click|say Slosh."
    ));
    assert_eq!(game.click("Oil"), "ok: Slosh.");
    game.drag(game.middle("Oil"), IN_POSSESSIONS);
    assert_eq!(game.click("Oil"), "ok: Slosh.");
    assert_eq!(game.hud("possessions"), "Oil");
}

#[test]
fn a_drag_takes_drops_where_it_ends_slides_or_uses() {
    let mut game = TestMatch::new(TIDE);
    assert_eq!(game.drag(game.middle("Oil"), IN_POSSESSIONS), "ok: Taken: Oil.");
    assert_eq!(game.drag(game.middle("Oil"), (500, 100)), "ok: Dropped: Oil.");
    assert_eq!(game.middle("Oil"), (500, 100));
    assert_eq!(game.drag((500, 100), (300, 200)), "");
    assert_eq!(game.middle("Oil"), (300, 200));
    assert_eq!(game.drag((300, 200), (i32::MIN, i32::MAX)), "");
    assert_reply(game.drag((300, 200), game.middle("Lever")), "cannot", "Oil on Lever");
    assert_reply(game.drag((300, 200), game.middle("Puddle")), "ok", "rainbow");
}

#[test]
fn scenery_does_not_drag() {
    let mut game = TestMatch::new(TIDE);
    let before = game.screen();
    assert_eq!(game.drag(game.middle("Lever"), (500, 100)), "");
    assert_reply(game.drag(game.middle("Lever"), IN_POSSESSIONS), "cannot", "carry");
    assert_eq!(game.screen(), before);
}

#[test]
fn a_shape_that_is_left_behind_in_mid_drag_is_let_go() {
    let mut game = TestMatch::new(TIDE);
    let (x, y) = game.middle("Oil");
    game.send(0, Action::Pointer { x, y, down: true });
    game.play("s");
    assert_eq!(game.send(0, Action::Pointer { x, y, down: false }), "");
}

#[test]
fn an_open_exit_has_a_button() {
    use labcade_shared::scene::WidgetStyle::Inset;
    let mut game = TestMatch::new(TIDE);
    let widgets = game.0.scene().stage.widgets.iter();
    let insets =
        widgets.filter_map(|it| if let Inset { world } = it.style { Some(world) } else { None });
    let [_, south] = insets.collect::<Vec<_>>()[..] else { panic!("one exit is open") };
    assert_reply(game.drag((south.x, south.y), (south.x + 9, south.y)), "ok", "Store");
}

#[test]
fn each_of_many_shapes_can_be_clicked_on_the_page_and_in_the_possessions_area() {
    let names: Vec<_> = (0..40).map(|n| format!("Pebble{n}")).collect();
    let file = |name| format!("\n== shapes/{name}.txt\n#ShapeName|{name}|#Takeable|yes");
    let mut game = TestMatch::new(&row(&format!(
        "== pages/1.txt\n#PageNumber|1|#PageName|One|#Shapes|Rock at 30,330|Far at 9000,-5|{}{}",
        names.join("|"),
        names.iter().map(file).collect::<String>()
    )));
    assert!(PAGE.contains(game.middle("Far").0, game.middle("Far").1));
    assert_reply(game.click("Rock"), "ok", "Rock");
    for verb in ["Taken", "Dropped"] {
        for name in &names {
            assert_eq!(game.click(name), format!("ok: {verb}: {name}."));
        }
    }
}

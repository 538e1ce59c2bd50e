use super::{rules::row, *};

fn findings(world: &str) -> Vec<String> {
    let report = check(world);
    let all = report.errors.iter().chain(&report.warnings);
    all.map(|it| format!("{} {}:{}", it.code, it.file, it.line.unwrap())).collect()
}

fn solved(world: &str) -> Result<bool, String> {
    solve_and_play(&testing::pack("adventure", source(world)))
}

/// Makes the row of three pages, with these shapes and a hidden door to the end on the middle one.
fn row_with_door(shapes: &str, more: &str) -> String {
    row(&format!(
        "== pages/2.txt\n#PageNumber|2|#PageName|Two|#West|1|#Shapes|Gate 3 e hide|{shapes}\n{more}"
    ))
}

const LOCKED_OUT: [&str; 3] =
    ["unwinnable world.txt:4", "unreachable pages/3.txt:4", "never-shown pages/2.txt:8"];

#[test]
fn the_walkthrough_is_a_shortest_one() {
    let pack = testing::pack("adventure", source(TIDE));
    let inputs = pack.levels.solve(&testing::setup(&pack, 0, None, &[])).unwrap();
    assert_eq!(inputs.len(), 3);
    assert_eq!(solved(TIDE), Ok(true));
}

#[test]
fn a_page_with_no_way_in_and_shapes_that_never_show_are_warnings() {
    let world = format!(
        "{TIDE}== pages/x.txt\n#PageName|Attic|#Shapes|Moth hide\n== shapes/x.txt\n#ShapeName|Ghost"
    );
    let expected =
        ["unreachable pages/x.txt:2", "never-shown shapes/x.txt:2", "never-shown pages/x.txt:4"];
    assert_eq!(findings(&world), expected);
}

#[test]
fn a_key_behind_its_own_door_makes_a_world_unwinnable() {
    let world = row_with_door(
        "Lock",
        "== pages/3.txt\n#PageNumber|3|#PageName|Three|#Shapes|Pin
== shapes/pin.txt\n#ShapeName|Pin|#Takeable|yes|#On use Lock|show Gate",
    );
    assert_eq!(findings(&world), LOCKED_OUT);
    assert!(solved(&world).unwrap_err().ends_with("one can reach 2 of 3 pages: One and Two"));
}

#[test]
fn a_coin_that_must_be_spent_twice_makes_a_world_unwinnable() {
    let world = row_with_door(
        "Coin|Slot",
        "== shapes/coin.txt\n#ShapeName|Coin|#Takeable|yes
== shapes/slot.txt\n#ShapeName|Slot|#States|empty|half
#On feed|if has Coin|if state Slot half|show Gate|#On feed|if has Coin|hide Coin|state Slot half",
    );
    assert_eq!(findings(&world), LOCKED_OUT);
}

#[test]
fn a_win_that_needs_something_put_down_is_found() {
    // In the first case the weight must lie on the plate's page. In the second it must be dropped,
    // since holding it blocks the second rule.
    for rules in [
        "#On push|if here Weight|show Gate",
        "#On push|if has Weight|say No.|#On push|if state Plate on|show Gate",
    ] {
        let world = row_with_door(
            "Plate",
            &format!(
                "== pages/1.txt\n#PageNumber|1|#PageName|One|#East|2|#Shapes|Weight
== shapes/weight.txt\n#ShapeName|Weight|#Takeable|yes|#On use Plate|state Plate on
== shapes/plate.txt\n#ShapeName|Plate|#States|off|on|{rules}"
            ),
        );
        assert_eq!(findings(&world), [""; 0]);
        assert_eq!(solved(&world), Ok(true));
    }
}

#[test]
fn a_search_that_hits_its_bound_says_so_and_claims_nothing() {
    // The world has thirty switches that all matter, and a rule that needs the first to be both on
    // and off.
    let switch = |n| {
        format!(
            "== shapes/s{n}.txt\n#ShapeName|S{n}|#States|off|on|#On flip|if state S{n} off|state S{n} on
#On kick|if state S0 on|if state S0 off|show Gate\n"
        )
    };
    let names: Vec<_> = (0..30).map(|n| format!("S{n}")).collect();
    let world = row_with_door(&names.join("|"), &(0..30).map(switch).collect::<String>());
    assert_eq!(findings(&world), ["search-limit world.txt:4"]);
}

/// Makes a corridor in which each page has a vase, and a crank that opens its door.
fn corridor(pages: usize) -> String {
    let page = |n: usize| {
        let back = if n == 1 { "-1".into() } else { (n - 1).to_string() };
        format!(
            "== pages/{n}.txt\n#PageNumber|{n}|#PageName|Hall {n}|#West|{back}
#Shapes|Gate {} e hide|Vase|#On crank|show Gate\n",
            n + 1
        )
    };
    format!(
        "== world.txt\n#Start|1|#End|{pages}\n{}== pages/end.txt\n#PageNumber|{pages}|#PageName|Out",
        (1..pages).map(page).collect::<String>()
    )
}

#[test]
fn a_thousand_pages_with_a_puzzle_each_are_checked_solved_saved_and_mapped() {
    let (pack, report) = Pack::check(&Adventure, source(&corridor(1_000)));
    assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    let pack = pack.unwrap();
    assert_eq!(solve_and_play(&pack), Ok(true));
    let mut game = TestMatch::of(&pack, 1);
    (0..998).for_each(|_| game.play("crank; e"));
    game.play("save; w; restore; map; crank; e");
    assert!(game.is_won());
}

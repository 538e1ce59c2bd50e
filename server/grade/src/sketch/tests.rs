//! The reading of drawings, and the checklist's verdicts on our own sketch and its copies.

mod copies;

use labcade_shared::scene::{Camera, Facing, Look};

use super::*;

/// A picture's kind or a text, with its place.
type Drawn<'a> = (&'a str, i32, i32);

fn reading() -> Reading {
    let config = r#"{"levels": [{"path": "a.txt", "time": 9}], "lives": 2}"#;
    Reading::new(&PackFiles::folder([("config.json", config), ("a.txt", "WWW\nW Y\nWPW")]))
}

fn drawing(things: &[Drawn<'_>]) -> Scene {
    let entity = |(&(name, x, y), id): (&Drawn<'_>, u32)| {
        if name.contains('/') {
            let is_walker = name.contains("_enemy") || name.starts_with("player/");
            let place = Rect::new(x, y, 32, if is_walker { 48 } else { 32 });
            let look = Look { sprite: name.into(), ..Look::default() };
            Entity { look, ..Entity::new(id, name, place) }
        } else {
            Entity { text: name.into(), ..Entity::new(id, "text", Rect::new(x, y, 40, 20)) }
        }
    };
    let views = vec![Camera::fixed(Rect::new(0, 0, 480, 480))];
    Scene { entities: things.iter().zip(1..).map(entity).collect(), views, ..Scene::default() }
}

fn cells(scene: &Scene) -> Vec<(&str, i32, i32)> {
    let places = scene.entities.iter().map(|it| (it.kind.as_str(), it.rect()));
    places.map(|(kind, place)| (kind, place.x / CELL, place.y / CELL)).collect()
}

#[test]
fn pictures_are_told_by_name_wherever_they_are_kept() {
    for (kind, picture) in [
        ("solid/solid", Picture::Tile(b'W')),
        ("wall/broken", Picture::Tile(b'B')),
        ("images/brokenwall", Picture::Tile(b'B')),
        ("player/player3", Picture::Walker(Walker::Player, Facing::Down, 2)),
        ("red_enemy/red_up1", Picture::Walker(Walker::Red, Facing::Up, 0)),
        ("yellow/left4", Picture::Walker(Walker::Yellow, Facing::Left, 3)),
        ("bomb/bomb", Picture::Bomb(0)),
        ("bomb/bomb8", Picture::Bomb(7)),
        ("bomb/centre", Picture::Fire("centre")),
        ("explosion/end_left", Picture::Fire("horizontal")),
        ("explosion/end_bottom", Picture::Fire("vertical")),
        ("icons/player", Picture::LivesIcon),
        ("icons/clock", Picture::ClockIcon),
    ] {
        assert_eq!(Picture::named(kind), Some(picture), "{kind}");
    }
    assert_eq!(Picture::named("rect"), None);
}

#[test]
fn a_walker_is_in_its_cell_however_far_it_is_raised() {
    for raise in -4..=36 {
        let mut reading = reading();
        let mut read = |row: i32| {
            let player = ("player/player1", 32, 64 + 32 * row - raise);
            reading.read(&drawing(&[("yellow_enemy/yellow_down1", 64, 96 - raise), player]))
        };
        assert_eq!(cells(&read(2)), [("player", 1, 2), ("yellow", 2, 1)], "{raise}");
        assert_eq!(cells(&read(1))[0], ("player", 1, 1), "{raise}");
    }
}

#[test]
fn a_walker_that_starts_on_the_wrong_row_is_not_excused() {
    let scene = reading().read(&drawing(&[("player/player1", 32, 96 - 16)]));
    assert_eq!(cells(&scene), [("player", 1, 1)]);
}

#[test]
fn a_bomb_is_in_its_cell_whether_or_not_it_is_raised_with_bomb_guy() {
    for y in [128, 128 - 24] {
        let scene = reading().read(&drawing(&[("bomb/bomb1", 32, y), ("player/player1", 32, 104)]));
        assert_eq!(cells(&scene), [("player", 1, 2), ("bomb", 1, 2)]);
    }
}

#[test]
fn the_last_tile_on_a_cell_counts() {
    let tiles = [("empty/empty", 32, 64), ("goal/goal", 32, 64), ("broken/broken", 0, 96)];
    let grid = reading().read(&drawing(&tiles)).grid;
    assert_eq!([grid.get(0, 0), grid.get(1, 0), grid.get(0, 1)], b" GB".map(Some));
}

#[test]
fn numbers_are_told_by_icon_label_or_side() {
    let (clock, lives) = (("icons/clock", 100, 16), ("icons/player", 250, 16));
    let cases: [(&[Drawn<'_>], _); 7] = [
        (&[clock, ("90", 140, 20), lives, ("3", 290, 20)], [Some(3), Some(90)]),
        (&[clock, ("1:30", 140, 20), lives], [None, Some(90)]),
        (&[clock, (" 89.2", 140, 20), ("-1", 140, 20)], [None, Some(-1)]),
        (&[("Time: 89.2", 10, 20), ("Lives", 300, 20), ("x3", 350, 20)], [Some(3), Some(90)]),
        (&[("3", 100, 20), ("90", 300, 20), ("Score 7", 400, 20)], [Some(3), Some(90)]),
        (&[clock, lives, ("3", 290, 20), ("250", 430, 20)], [Some(3), None]),
        (&[("3", 100, 200)], [None, None]),
    ];
    for (things, expected) in cases {
        let hud = reading().read(&drawing(things)).hud.shared;
        assert_eq!([hud.number("lives"), hud.number("time")], expected, "{things:?}");
    }
}

#[test]
fn a_number_may_flicker_but_not_go() {
    let mut reading = reading();
    reading.read(&drawing(&[("90", 300, 20)]));
    let time = |tick| reading.read(&Scene { tick, ..drawing(&[]) }).hud.shared.number("time");
    assert_eq!([1, 2, 3].map(time), [Some(90), Some(90), None]);
}

#[test]
fn an_end_screen_is_told_by_its_words_or_by_the_map_having_gone() {
    let (wall, caption) = (("wall/solid", 0, 64), ("Reach the goal to win", 0, 400));
    let cases: [(&[Drawn<'_>], _); 7] = [
        (&[wall, caption], Phase::Playing),
        (&[("screens/finish", 0, 0)], Phase::Ended),
        (&[], Phase::Playing),
        (&[("YOU WIN!", 100, 240)], Phase::Won),
        (&[("Game", 100, 200), ("Over", 100, 240), caption], Phase::Lost),
        (&[wall, ("YOU LOSE", 100, 240)], Phase::Lost),
        (&[("Kaboom", 100, 240)], Phase::Ended),
    ];
    for (things, phase) in cases {
        let mut reading = reading();
        reading.read(&drawing(&[wall, caption]));
        assert_eq!(reading.read(&drawing(things)).phase, phase, "{things:?}");
    }
}

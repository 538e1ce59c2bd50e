//! What a frame means.

use labcade_frames::{Line, Reader, start_line, tick_line};
use labcade_game_api::{
    pack::PackFiles,
    play::{Controller, Input, Setup},
};
use labcade_shared::{
    program::{Tile, find_picture, listed_entities},
    scene::{Rect, Scene, WidgetStyle},
};
use serde_json::{Value, json};

use super::{DOT, as_json, play, reader};

#[test]
fn json_gives_back_what_the_program_wrote() {
    let entities = json!([
        {"id": 1, "kind": "head", "x": 16, "y": -3, "w": 8, "h": 9, "colour": "#3c3", "seat": 1},
        {"id": 2, "kind": "a", "x": 0, "y": 0, "w": -5, "h": 7, "shape": "line", "stroke": 1.5},
        {"id": 3, "kind": "b", "x": 1, "y": 2, "shape": "polygon", "outline": "red",
         "points": [[0, 0], [4, 0.25], [2, -3]]},
        {"id": 4, "kind": "c", "x": 1, "y": 2, "sprite": "demolition/player", "tint": "#FF000080",
         "flip": true, "facing": "left", "frame": 3, "state": "walk", "debug": ["d"]},
        {"id": 5, "kind": "d", "x": 1, "y": 2, "text": "Hi", "align": "centre", "colour": "gold"},
    ]);
    let hud = json!({"score": -10, "time": 1.25, "ok": true, "who": "me", "seats": [{"a": 1}, {}]});
    let frame = json!({
        "cell": 16, "grid": ["####", "#  #"], "entities": entities, "hud": hud, "level": 2,
        "log": ["one"], "banner": {"title": "Go", "lines": ["now"]},
        "events": [{"kind": "note", "x": 1, "y": 2}],
    });
    let scene = as_json(&play([frame.clone()])[0]);
    for (field, written) in frame.as_object().unwrap().iter().filter(|it| it.0 != "entities") {
        assert_eq!(&scene[field], written, "{field}");
    }
    for (index, entity) in entities.as_array().unwrap().iter().enumerate() {
        for (field, written) in entity.as_object().unwrap() {
            assert_eq!(&scene["entities"][index][field], written, "{field} of {index}");
        }
    }
    assert_eq!((&scene["game"], &scene["phase"]), (&json!("program"), &json!("playing")));
}

#[test]
fn what_a_frame_leaves_out_stays_except_events() {
    let at = |x: i32| json!([{"kind": "a", "x": x, "y": 0}]);
    let scenes = play([
        json!({"entities": at(0), "grid": ["#"], "banner": "Ready", "hud": {"n": 1}}),
        json!({"entities": at(2), "hud": {"n": 2}}),
        json!({"entities": at(4), "hud": {"n": 3}, "events": [{"kind": "eat"}]}),
        json!({}),
        json!({}),
        json!({"banner": null}),
    ]);
    let mut expected = Scene { events: Vec::new(), ..scenes[2].clone() }.to_timeless_json();
    assert_eq!(scenes[2].events.len(), 1);
    assert_eq!([scenes[3].to_timeless_json(), scenes[4].to_timeless_json()], [&*expected; 2]);
    expected = expected.replace(r#""banner":{"title":"Ready","lines":[]},"#, "");
    assert_eq!(scenes[5].to_timeless_json(), expected);
}

#[test]
fn entities_without_ids_are_matched_by_kind_and_order_and_drawn_as_listed() {
    let frame = |kinds: &str| {
        let entities =
            kinds.chars().zip(0..).map(|(kind, x)| json!({"kind": kind, "x": x, "y": 0}));
        json!({"entities": entities.collect::<Value>()})
    };
    let scenes = play(["aab", "baa", "cbaaa", "a"].map(frame));
    let ids = |scene| listed_entities(scene).iter().map(|it| it.id).collect::<Vec<_>>();
    let ids: Vec<_> = scenes.iter().map(ids).collect();
    assert_eq!(ids, [&[1, 2, 3][..], &[3, 1, 2], &[4, 3, 1, 2, 5], &[1]]);
}

#[test]
fn a_programs_own_id_is_never_given_to_another_entity() {
    let plain = json!({"kind": "a", "x": 0, "y": 0});
    let own = json!({"id": 1, "kind": "b", "x": 0, "y": 0});
    let scenes = play([json!({"entities": [plain]}), json!({"entities": [plain, own]})]);
    let entities = scenes[1].entities.iter().map(|it| (it.id, it.kind.as_str()));
    assert_eq!(entities.collect::<Vec<_>>(), [(1, "b"), (1_000_000, "a")]);
}

#[test]
fn a_size_defaults_to_the_pictures_then_the_cells_and_an_asset_may_come_late() {
    let entities = json!([
        {"kind": "a", "x": 0, "y": 0, "sprite": "Dot"},
        {"kind": "b", "x": 0, "y": 0, "sprite": "dot.sprite", "w": 12},
        {"kind": "c", "x": 0, "y": 0, "sprite": "demolition/wall"},
        {"kind": "d", "x": 0, "y": 0},
    ]);
    let scenes = play([
        json!({"entities": entities}),
        json!({"type": "asset", "name": "dot.sprite", "data": DOT}),
        json!({"entities": entities, "cell": 20}),
    ]);
    let sizes = |scene: &Scene| scene.entities.iter().map(|it| [it.w, it.h]).collect::<Vec<_>>();
    assert_eq!(sizes(&scenes[0]), [[16, 16], [12, 16], [32, 32], [16, 16]]);
    assert_eq!(sizes(&scenes[1]), [[6, 3], [12, 6], [32, 32], [20, 20]]);
    let hashes = scenes.iter().map(|it| find_picture(&it.replaced_sprites, "Dot").is_some());
    assert_eq!(hashes.collect::<Vec<_>>(), [false, true]);
}

#[test]
fn assets_are_shared_as_they_come_until_the_next_game_line() {
    let mut reader = reader();
    let assets = reader.assets();
    for name in ["a", "b"] {
        reader.read(&json!({"type": "asset", "name": name, "data": DOT}).to_string()).unwrap();
    }
    let [(hash, bytes)] = &assets.all()[..] else { panic!("equal bytes are kept once") };
    assert_eq!(assets.get(hash).as_ref(), Some(bytes));
    reader.read("\u{feff}{\"type\":\"game\",\"title\":\"Again\"}\r\n").unwrap();
    assert_eq!((reader.assets().all().len(), assets.all().len()), (0, 1));
}

#[test]
fn an_unknown_sprite_is_reported_once_with_a_suggestion() {
    let mut reader = reader();
    reader.read(&json!({"type": "asset", "name": "head.png", "data": DOT}).to_string()).unwrap();
    let entities = ["haed", "demolition/playr", "bomb", "head"]
        .map(|sprite| json!({"kind": "a", "x": 0, "y": 0, "sprite": sprite}));
    for _ in 0..2 {
        reader.read(&json!({"type": "frame", "entities": entities}).to_string()).unwrap();
    }
    let warnings = reader.take_warnings();
    let hints: Vec<_> = warnings.iter().map(|it| it.rsplit('"').nth(1).unwrap()).collect();
    assert_eq!(hints, ["head", "demolition/player", "demolition/bomb"]);
}

#[test]
fn the_highest_score_wins_unless_the_hud_names_a_winner() {
    let winner = |scores: [i32; 2], hud: Value| {
        let scenes = play([json!({}), json!({"phase": "ended", "scores": scores, "hud": hud})]);
        as_json(&scenes[1])["hud"].clone()
    };
    assert_eq!(winner([1, 2], json!({})), json!({"winner": 1}));
    assert_eq!(winner([2, 2], json!({})), json!({"winner": null}));
    assert_eq!(winner([1, 2], json!({"winner": 0})), json!({"winner": 0}));
}

#[test]
fn the_world_is_its_size_or_else_the_grids_and_unlisted_tiles_are_blocks() {
    let grid =
        json!({"cell": 10, "grid": ["#~. x"], "tiles": {"~": "#36c", "x": "demolition/wall"}});
    let scenes = play([json!({}), grid, json!({"size": [3000, 100]})]);
    let views: Vec<_> = scenes.iter().map(|scene| scene.view(0)).collect();
    assert_eq!(views, [(640, 480), (50, 10), (3000, 100)].map(|(w, h)| Rect::new(0, 0, w, h)));
    let tiles: Vec<_> = scenes[1].stage.tiles.iter().map(|it| (it.0, Tile::named(&it.1))).collect();
    let [('#', Tile::Block(_)), ('x', Tile::Sprite("demolition/wall")), ('~', Tile::Flat(_))] =
        tiles[..]
    else {
        panic!("{tiles:?}")
    };
}

#[test]
fn control_characters_become_spaces() {
    let text = "a\u{1b}[2J\u{9b}\u{202e}b";
    let frame = json!({
        "grid": [text], "log": [text], "banner": text, "hud": {text: text, "list": [text]},
        "events": [{"kind": text, "code": text, "text": text}],
        "entities": [{"kind": text, "x": 0, "y": 0, "state": text, "name": text, "text": text,
                      "sprite": text, "debug": [text]}],
    });
    let shown = format!("{:?}", play([frame])[0]);
    assert!(shown.contains("a [2J  b") && !shown.contains("\\u{"), "{shown}");
}

#[test]
fn keys_get_buttons_that_no_other_key_has() {
    let line = json!({"type": "game", "title": " My\tgame ", "bindings": {"jump": ["SPACE"]},
                      "keys": ["fire", "up", "down", "W", "jump", "enter"]});
    let Ok(Line::Game(game)) = Reader::default().read(&line.to_string()) else { panic!("a game") };
    let expected = json!({"fire": ["x"], "up": ["Up"], "down": ["Down", "s"], "W": ["w"],
                          "jump": ["Space"], "enter": ["Enter"]});
    assert_eq!(
        (json!(game.controls.bindings), &*game.title, game.seats),
        (expected, "My game", 1..=1)
    );
}

#[test]
fn requests_are_as_the_protocol_gives_them() {
    let setup = Setup { seed: 1, options: Default::default(), seats: vec![Controller::Person; 2] };
    let files = PackFiles::folder([("level1.txt", "W"), ("a.png", "x")]);
    let start = r#"{"type":"start","seed":1,"seats":2,"options":{},"files":{"level1.txt":"W"}}"#;
    assert_eq!(start_line(&setup, &files), start);
    let tick =
        r#"{"type":"tick","tick":1,"inputs":[{"seat":0,"type":"key","key":"up","down":true}]}"#;
    assert_eq!(tick_line(1, &[Input::key(0, "up", true)]), tick);
}

#[test]
fn a_log_fills_the_stage_until_there_is_something_to_draw() {
    let dot = json!([{"kind": "dot", "x": 0, "y": 0}]);
    let scenes = play([json!({"log": "Hello"}), json!({"entities": dot}), json!({"entities": []})]);
    let covers_field = |scene: &Scene| {
        let log = scene.stage.widgets.iter().find(|it| it.style == WidgetStyle::Log).unwrap();
        scene.stage.field.contains(log.place.x, log.place.y)
    };
    assert_eq!(Vec::from_iter(scenes.iter().map(covers_field)), [true, false, false]);
}

//! Tests the editor's picture of an unsaved level, and playing that level.

use labcade_harness::Server;
use serde_json::{Value, json};

const MAP: &str = "WWWWWW\nWP G W\nWWWWWW\n";

fn draft(map: &str, edit: Value) -> String {
    json!({"files": {"notes.md": "Mine.", "map.txt": map}, "edit": edit}).to_string()
}

#[test]
fn an_edit_comes_back_as_text_and_a_wild_one_is_refused() {
    let lab = Server::start_lab();
    let [author] = lab.enrol(["Student A"]);
    let send = |edit| {
        lab.as_player(&author, "POST /api/packs/demolition/preview", draft(MAP, edit)).ok().json()
    };
    let cell = json!({"x": 64, "y": 32, "w": 32, "h": 32});
    let painted = send(json!({"kind": "paint", "tool": "B", "areas": [cell]}));
    assert_eq!(painted["level"], "map.txt");
    assert_eq!(painted["edited"]["texts"], json!({"map.txt": "WWWWWW\nWPBG W\nWWWWWW\n"}));
    assert_ne!(painted["scene"], send(Value::Null)["scene"]);
    for wild in [
        json!({"kind": "paint", "tool": "X", "areas": [cell]}),
        json!({"kind": "erase", "areas": vec![&cell; 3_000]}),
        json!({"kind": "erase", "areas": [{"x": i32::MAX, "y": 0, "w": i32::MAX, "h": 1}]}),
        json!({"kind": "move", "item": "9,9", "x": 0, "y": 0}),
        json!({"kind": "set", "field": "rows", "value": "2000000000"}),
    ] {
        let answer = send(wild);
        assert!(answer["refusal"].is_string() && answer["edited"].is_null(), "{answer}");
    }
}

#[test]
fn only_its_author_plays_or_sees_a_trial_and_it_saves_no_pack() {
    let lab = Server::start_lab();
    let [author, other] = lab.enrol(["Student A", "Student B"]);
    let offer = |map: &str| {
        lab.as_player(&author, "POST /api/packs/demolition/trial", draft(map, Value::Null))
    };
    let refused = offer(&MAP.replace('G', " "));
    assert_eq!(refused.status, 422);
    assert!(refused.json().to_string().contains("there is no goal"));

    let pack = offer(MAP).ok().json()["pack"].take();
    let mut playing = lab.join(json!({"player": author, "pack": pack}));
    assert_eq!(playing.message("scene")["grid"][1], "W  G W");
    assert_eq!(lab.join(json!({"player": other, "pack": pack})).answer_code(), "no-such-pack");
    assert_eq!(lab.get_as(&author, "/api/rooms")[0]["pack"], "(draft)");
    assert_eq!(lab.get_as(&other, "/api/rooms"), json!([]));
    assert_eq!(lab.get_as(&author, "/api/packs"), json!([]));
}

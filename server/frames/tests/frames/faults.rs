//! Lines that are refused, and the largest that are not.

use labcade_frames::Reader;
use serde_json::{Value, json};

use super::{play, reader};

#[test]
fn a_fault_names_its_field_and_is_safe_to_print() {
    let entity = |fields: &str| format!(r#""entities":[{{"kind":"a","x":0,"y":0,{fields}}}]"#);
    let crowd = json!(vec![json!({"kind": "a", "x": 0, "y": 0}); 2_001]);
    for (fields, field, words) in [
        (r#""entities":[{"kind":"a","x":"1","y":0}]"#.into(), "entities[0].x", "a number"),
        (r#""entities":[{"kind":"a","x":NaN,"y":0}]"#.into(), "entities[0].x", "not JSON"),
        (r#""entities":[{"kind":"a","x":1e30,"y":0}]"#.into(), "entities[0].x", "out of range"),
        (r#""entities":[{"kind":"a","y":0}]"#.into(), "entities[0]", "missing field \"x\""),
        (r#""entities":[7]"#.into(), "entities[0]", "an object"),
        (format!(r#""entities":{crowd}"#), "entities", "2,000"),
        (entity(r#""color":"gren""#), "entities[0].color", "did you mean \"green\""),
        (entity(r#""shape":"\u001b[2J""#), "entities[0].shape", "ellipse"),
        (entity(r#""shape":"polygon""#), "entities[0].points", "at least 3"),
        (entity(r#""seat":8"#), "entities[0].seat", "0 to 7"),
        (entity(&format!(r#""text":"{}""#, "é".repeat(1_001))), "entities[0].text", "1,000"),
        (entity(r#""id":1},{"kind":"b","x":0,"y":0,"id":1"#), "entities[1].id", "also has"),
        (r#""phase":"paused""#.into(), "phase", "playing"),
        (r#""hud":{"a":{}}"#.into(), "hud.a", "a number"),
        (r#""views":[{"x":0,"y":0,"w":0,"h":1}]"#.into(), "views[0]", "at least 1"),
        (r#""tiles":{"ab":"red"}"#.into(), "tiles", "one ASCII"),
        (format!(r#""grid":["{}"{}]"#, "#".repeat(600), r#","""#.repeat(600)), "grid", "600 x 601"),
        (format!(r#""other":"{}""#, "x".repeat(256 << 10)), "", "256 KiB"),
    ] {
        let fault = reader().read(&format!(r#"{{"type":"frame",{fields}}}"#)).unwrap_err();
        assert_eq!(fault.field, field, "{fault}");
        assert!(
            fault.message.contains(words) && !fault.message.contains(char::is_control),
            "{fault}"
        );
    }
}

#[test]
fn other_lines_are_checked_too() {
    for (line, start) in [
        ("hello", "this is not JSON"),
        (r#"{"type":"fram"}"#, "type: \"fram\" is not"),
        (r#"{"type":"game"}"#, "missing field \"title\""),
        (r#"{"type":"game","title":"a","seats":[3,2]}"#, "seats: "),
        (r#"{"type":"game","title":"a","keys":["a","a"]}"#, "keys[1]: "),
        (r#"{"type":"game","title":"a","keys":["a"],"bindings":{"a":["Spce"]}}"#, "bindings.a: "),
        (r#"{"type":"asset","name":"a.png","data":"?"}"#, "data: a.png: this is not Base64"),
        (r#"{"type":"asset","name":"a.png","data":"AAAA"}"#, "data: a.png: this is not a PNG"),
        (r#"{"type":"asset","name":"a.wav","data":"AAAA"}"#, "data: a.wav: this is not a WAV"),
    ] {
        let fault = reader().read(line).unwrap_err().to_string();
        assert!(fault.starts_with(start), "{fault}");
    }
    assert_eq!(Reader::default().read(r#"{"type":"frame"}"#).unwrap_err().field, "type");
}

#[test]
fn the_fullest_frames_and_the_farthest_jumps_still_decode() {
    let heavy =
        json!({"kind": "a", "x": 0, "y": 0, "points": vec![[1, 1]; 16], "debug": vec![""; 16]});
    let light = |x: i32| json!({"kind": "a", "x": x, "y": -x, "w": x, "h": -x});
    let mixed: Value = (0..570).flat_map(|_| [heavy.clone(), light(0)]).collect();
    let crowd = |x| json!({"entities": vec![light(x); 2_000]});
    let frames = [json!({"entities": mixed}), crowd(i32::MAX), crowd(-i32::MAX), crowd(i32::MAX)];
    assert_eq!(play(frames)[3].entities[0].x.pixel(), 4_000_000);
}

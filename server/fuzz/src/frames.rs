//! Fuzzes a game program's lines, from the server's reader to a client's screen.

use std::vec;

use labcade_client_core::SocketEvent;
use labcade_frames::{Frame, FrameSource, GameLine, Line, Reader, pack};
use labcade_games::play::{Input, Request, Run, Setup, StepError};
use labcade_shared::{
    Tick,
    codec::assert_round_trip,
    message::{Outcome, ServerMessage},
    scene::Scene,
    text::printable,
};
use serde_json::{Value, json};

use crate::{Target, client::FuzzedClient, streams::records};

/// A text sprite and a WAV file of four samples, in Base64.
const SPRITE: &str = "c3ByaXRlIGRvdApzY2FsZSAzCmZyYW1lCmt3Cg==";
const SOUND: &str = "UklGRigAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQQAAACA/4AA";
/// The ticks that are played after the last frame, on which everything comes to rest.
const IDLE_TICKS: usize = 2;

/// The lines that a game program writes. A line with a fault is skipped, so that one bad mutation
/// does not hide the rest.
pub struct Frames;

impl Target for Frames {
    fn seeds(&self) -> Vec<Vec<u8>> {
        let ball = |tick: i32| {
            let entities = json!([{"kind": "ball", "x": f64::from(tick) * 1.5, "y": tick * tick}]);
            json!({"type": "frame", "entities": entities, "hud": {"time": 60 - tick}})
        };
        let game = json!({"type": "game", "title": "Ball"});
        let crash = json!({"type": "error", "message": "oops", "file": "main.py", "line": 3});
        let programs = [
            [game.clone()].into_iter().chain((0..6).map(ball)).collect(),
            every_field(),
            vec![game.clone(), ball(0), crash, game, ball(1)],
        ];
        let text = |lines: Vec<Value>| {
            lines.iter().flat_map(|it| format!("{it}\n").into_bytes()).collect()
        };
        programs.map(text).into()
    }

    fn run(&self, input: &[u8]) -> bool {
        let (mut reader, mut frames, mut has_fault) = (Reader::default(), Vec::new(), false);
        for line in String::from_utf8_lossy(input).lines() {
            match reader.read(line) {
                Ok(Line::Game(_)) => frames.clear(),
                Ok(Line::Frame(frame)) => frames.push(frame),
                Ok(Line::Asset) => {}
                Ok(Line::Error(crash)) => assert_printable(&crash.to_string()),
                Err(fault) => {
                    assert_printable(&fault.to_string());
                    has_fault = true;
                }
            }
            reader.take_warnings().iter().for_each(|warning| assert_printable(warning));
        }
        let Some(game) = reader.game() else { return false };
        let scenes = play(game, frames);
        assert_round_trip(&scenes);
        scenes.iter().for_each(assert_scene_is_printable);

        let mut client = FuzzedClient::new(labcade_client_core::Target::Watch { room: "A".into() });
        let welcome = serde_json::to_string(&ServerMessage::Welcome(Box::default()));
        client.receive(SocketEvent::Text(welcome.unwrap_or_default()));
        let mut is_shown = false;
        for record in records(&scenes) {
            client.receive(SocketEvent::Binary(record));
            is_shown |= client.frame();
        }
        is_shown && !has_fault
    }
}

struct Script(vec::IntoIter<Frame>);

impl FrameSource for Script {
    fn tick(&mut self, _: Tick, _: &[Input]) -> Result<Frame, StepError> {
        Ok(self.0.next().unwrap_or_default())
    }
}

/// Plays checked frames with every seat taken. Nothing that the reader took may fail here.
fn play(game: &GameLine, frames: Vec<Frame>) -> Vec<Scene> {
    let ticks = frames.len() + IDLE_TICKS;
    let pack = pack(game, move |_| {
        let mut frames = frames.clone().into_iter();
        Ok((frames.next().unwrap_or_default(), Box::new(Script(frames))))
    });
    let request = Request { seats: Some((*game.seats.end()).into()), ..Request::default() };
    let setup = Setup::new(&pack, request).expect("the game has so many seats");
    let mut run = Run::start(&pack, &setup).expect("a checked frame starts a match");
    let mut scenes = vec![run.scene().clone()];
    while scenes.len() <= ticks && !run.is_over() {
        run.try_step(&[]).expect("a checked frame can be played");
        scenes.push(run.scene().clone());
    }
    run.results(Outcome::Abandoned);
    scenes
}

fn assert_printable(text: &str) {
    assert_eq!(printable(text), text);
}

/// Checks every text of a scene but its grid, whose tiles no screen prints.
fn assert_scene_is_printable(scene: &Scene) {
    let mut scene: Value = serde_json::from_str(&scene.to_json()).expect("a scene is JSON");
    scene["grid"] = Value::Null;
    let mut unchecked = vec![&scene];
    while let Some(value) = unchecked.pop() {
        match value {
            Value::String(text) => assert_printable(text),
            Value::Array(items) => unchecked.extend(items),
            Value::Object(fields) => {
                fields.keys().for_each(|name| assert_printable(name));
                unchecked.extend(fields.values());
            }
            _ => {}
        }
    }
}

/// Returns the lines of a program that uses every field.
fn every_field() -> Vec<Value> {
    let entities = |x: i32| {
        json!([
            {"id": 7, "kind": "player", "x": x, "y": 0, "seat": 1, "sprite": "demolition/player",
                "facing": "left", "state": "walk", "frame": 2, "name": "Bo", "debug": ["idle"]},
            {"kind": "dot", "x": 4, "y": x, "h": 12, "tint": "#f008", "flip": true, "draggable": true},
            {"kind": "ship", "x": 9, "y": 9, "points": [[0, 0], [8, 4], [0, 8]], "outline": "red"},
            {"kind": "ray", "x": 9, "y": 9, "w": -5, "h": 3, "shape": "line", "stroke": 1.5},
            {"kind": "sign", "x": 0, "y": 0, "text": "Go\u{1b}", "align": "centre", "colour": "#3c3"},
        ])
    };
    vec![
        json!({"type": "game", "title": "All", "keys": ["up", "fire"], "seats": [1, 2],
            "help": ["Win."], "bindings": {"fire": ["Space"]}, "pointer": true, "typing": true,
            "size": [320, 240], "background": "navy", "tiles": {"#": "dot", "~": "#00f"}}),
        json!({"type": "asset", "name": "dot.sprite", "data": SPRITE}),
        json!({"type": "asset", "name": "beep.wav", "data": SOUND}),
        json!({"type": "frame", "cell": 16, "grid": ["#~x", "# "], "entities": entities(0),
            "hud": {"time": 1.5, "bag": ["key"], "on": true, "seats": [{"lives": 3}, {"lives": 2}]},
            "views": [{"x": 0, "y": 0, "w": 64, "h": 48}], "log": ["Hello"], "banner": "Ready\nSet"}),
        json!({"type": "frame", "entities": entities(3), "banner": null, "level": 1,
            "events": [{"kind": "death", "seat": 0, "x": 1, "y": 2, "code": "fall", "text": "Fell"}]}),
        json!({"type": "frame", "entities": entities(6), "phase": "ended", "scores": [10, -1],
            "banner": {"title": "End", "lines": ["Bye"]}}),
    ]
}

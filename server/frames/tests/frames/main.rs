//! Plays written frames as a room does, and checks the scenes and their cost.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod bytes;
mod faults;
mod scenes;

use std::vec;

use labcade_frames::{Frame, FrameSource, Line, Reader, pack};
use labcade_game_api::play::{Input, Request, Run, Setup, StepError};
use labcade_shared::{
    Tick,
    codec::{Encoder, assert_round_trip},
    scene::Scene,
};
use serde_json::{Value, json};

/// A text sprite of 6 x 3 pixels, in Base64.
const DOT: &str = "c3ByaXRlIGRvdApzY2FsZSAzCmZyYW1lCmt3Cg==";

struct Script(vec::IntoIter<Frame>);

impl FrameSource for Script {
    fn tick(&mut self, _: Tick, _: &[Input]) -> Result<Frame, StepError> {
        Ok(self.0.next().unwrap_or_default())
    }
}

/// Returns a reader that has had a `game` line for two seats.
fn reader() -> Reader {
    let mut reader = Reader::default();
    reader.read(r#"{"type":"game","title":"Test","keys":["up"],"seats":[2,2]}"#).unwrap();
    reader
}

/// Plays some lines, which are frames unless they have a type, and returns each tick's scene.
fn play(lines: impl IntoIterator<Item = Value>) -> Vec<Scene> {
    let mut reader = reader();
    let mut frames = Vec::new();
    for mut line in lines {
        line.as_object_mut().unwrap().entry("type").or_insert(json!("frame"));
        if let Line::Frame(frame) = reader.read(&line.to_string()).unwrap() {
            frames.push(frame);
        }
    }
    let ticks = frames.len() - 1;
    let pack = pack(reader.game().unwrap(), move |_| {
        let mut frames = frames.clone().into_iter();
        Ok((frames.next().unwrap(), Box::new(Script(frames))))
    });
    let mut run = Run::start(&pack, &Setup::new(&pack, Request::default()).unwrap()).unwrap();
    let mut scenes = vec![run.scene().clone()];
    let mut encoder = Encoder::new(run.scene());
    for _ in 0..ticks {
        run.try_step(&[]).unwrap();
        // This checks the claim that a tick was at rest.
        match run.is_at_rest() {
            true => encoder.encode_at_rest(run.scene(), &mut Vec::new()),
            false => drop(encoder.encode(run.scene(), &mut Vec::new())),
        }
        scenes.push(run.scene().clone());
    }
    assert_round_trip(&scenes);
    scenes
}

fn as_json(scene: &Scene) -> Value {
    serde_json::from_str(&scene.to_json()).unwrap()
}

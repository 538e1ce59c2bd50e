mod arcade;
mod files;
mod properties;
mod real_time;
mod solving;
mod turns;

use labcade_shared::scene::{Entity, Scene};
use serde_json::{Value, json};

use crate::{
    pack::{Pack, PackFiles},
    play::{Input, Run},
    testing,
};

const TURNS: (&str, &str) = ("mode", "turns");

/// Makes a board of eleven columns: grass with the start in column 5, then these lanes, then homes
/// in columns 5 and 6.
fn board(lanes: &[Value]) -> Value {
    let homes = lane("hedge", 0, json!([at("exit", 5), at("exit", 6)]));
    let lanes = [&[grass()], lanes, &[homes]].concat();
    json!({"size": [11, lanes.len()], "start": [5, 0], "offscreen": 2, "lanes": lanes})
}

fn lane(ground: &str, speed: i32, objects: Value) -> Value {
    json!({"type": ground, "speed": speed, "objects": objects})
}

fn grass() -> Value {
    json!({"type": "grass"})
}

fn at(kind: &str, position: i32) -> Value {
    json!({"type": kind, "position": position, "length": 1})
}

/// Adds more fields to an object.
fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn pack(boards: &[Value]) -> Pack {
    let files = boards.iter().enumerate().map(|(n, it)| (format!("{n}.json"), it.to_string()));
    testing::pack("frogger", PackFiles::folder(files))
}

fn classic() -> Pack {
    testing::shipped_pack("frogger", "classic")
}

/// A match that a test steps one tick at a time.
struct TestMatch(Run);

impl TestMatch {
    fn start(pack: &Pack, seats: u32, options: &[(&str, &str)]) -> Self {
        Self(Run::start(pack, &testing::setup(pack, 0, Some(seats), options)).unwrap())
    }

    fn turns(lanes: &[Value]) -> Self {
        Self::start(&pack(&[board(lanes)]), 1, &[TURNS])
    }

    fn real_time(lanes: &[Value]) -> Self {
        Self::start(&pack(&[board(lanes)]), 1, &[])
    }

    /// Taps each key on a tick of its own.
    fn tap(&mut self, keys: &str) -> &mut Self {
        self.tap_as(0, keys)
    }

    fn tap_as(&mut self, seat: u8, keys: &str) -> &mut Self {
        keys.split(' ').for_each(|key| self.0.step(&Input::tap(seat, key)));
        self
    }

    fn idle(&mut self, ticks: u32) -> &mut Self {
        (0..ticks).for_each(|_| self.0.step(&[]));
        self
    }

    fn scene(&self) -> &Scene {
        self.0.scene()
    }

    fn first<'a>(&'a self, kind: &'a str) -> &'a Entity {
        self.scene().all(kind).next().unwrap()
    }

    /// Returns the frog's column and lane.
    fn place(&self) -> (i32, i32) {
        let frog = self.first("player").rect();
        (frog.x / 64, self.scene().grid.rows() - 1 - frog.y / 64)
    }

    /// Returns `alive`, or the cause of death that a dying frog shows.
    fn fate(&self) -> &str {
        let frog = self.first("player");
        if frog.state == "dying" { frog.sprite() } else { &frog.state }
    }

    fn hud(&self, name: &str) -> Option<i64> {
        self.scene().hud.shared.number(name)
    }
}

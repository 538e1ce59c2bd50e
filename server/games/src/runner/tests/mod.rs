//! Tests each rule of the runner, through [`Run`] as a room would.

mod art;
mod files;
mod jumping;
mod racing;
mod searching;
mod things;
mod wire;

use labcade_shared::{
    Seat, Tick,
    scene::{Event, Rect, Scene},
};
use serde_json::json;

use crate::{
    pack::{Pack, PackFiles, Report},
    play::{Input, Run, TimedInput},
    testing::{pack, setup, shipped_pack},
};

const DIFFICULTIES: [(&str, i32); 3] = [("easy", 3), ("normal", 4), ("hard", 6)];
/// The top of a runner who stands on a block of height 64.
const STANDING_Y: i32 = 260;

/// Writes a level file, from each block's width and height and each thing's kind, x and lift.
fn file(blocks: &[(i32, i32)], things: &[(&str, i32, i32)]) -> String {
    let blocks: Vec<_> = blocks.iter().map(|(w, h)| json!({"width": w, "height": h})).collect();
    let thing = |&(kind, x, lift): &(&str, i32, i32)| json!({"kind": kind, "x": x, "lift": lift});
    json!({"blocks": blocks, "things": things.iter().map(thing).collect::<Vec<_>>()}).to_string()
}

fn level(blocks: &[(i32, i32)], things: &[(&str, i32, i32)]) -> Pack {
    pack("runner", PackFiles::single("level.json", file(blocks, things)))
}

fn flat(things: &[(&str, i32, i32)]) -> Pack {
    level(&[(4000, 64)], things)
}

fn trail() -> Pack {
    shipped_pack("runner", "trail")
}

fn check(text: &str) -> Report {
    Pack::check(&super::Runner, PackFiles::single("level.json", text)).1
}

/// Returns every scene of a match from tick 0, up to its end or `ticks`.
fn scenes(mut run: Run, script: &[TimedInput], ticks: Tick) -> Vec<Scene> {
    let mut scenes = vec![run.scene().clone()];
    for tick in 1..=ticks {
        let due = script.iter().filter(|line| line.tick == tick);
        run.step(&due.map(|line| line.input.clone()).collect::<Vec<_>>());
        scenes.push(run.scene().clone());
        if run.is_over() {
            break;
        }
    }
    scenes
}

/// A match and the inputs for its next tick.
struct TestMatch {
    run: Run,
    inputs: Vec<Input>,
    events: Vec<Event>,
}

impl TestMatch {
    fn new(pack: &Pack) -> Self {
        Self::with(pack, 1, &[])
    }

    fn with(pack: &Pack, seats: u32, options: &[(&str, &str)]) -> Self {
        let run = Run::start(pack, &setup(pack, 0, Some(seats), options)).unwrap();
        Self { run, inputs: Vec::new(), events: Vec::new() }
    }

    fn key(&mut self, seat: Seat, key: &str, down: bool) -> &mut Self {
        self.inputs.push(Input::key(seat, key, down));
        self
    }

    /// Presses `jump` afresh, and holds it from then on.
    fn hold_jump(&mut self) -> &mut Self {
        self.key(0, "jump", false).key(0, "jump", true)
    }

    fn tap(&mut self) -> &mut Self {
        self.hold_jump().key(0, "jump", false)
    }

    fn ticks(&mut self, ticks: Tick) -> &mut Self {
        for _ in 0..ticks {
            if !self.run.is_over() {
                self.run.step(&std::mem::take(&mut self.inputs));
                self.events.extend_from_slice(&self.run.scene().events);
            }
        }
        self
    }

    fn until(&mut self, done: impl Fn(&Self) -> bool) -> &mut Self {
        for _ in 0..20_000 {
            if done(self) {
                return self;
            }
            self.ticks(1);
        }
        panic!("it never happened: {}", self.scene().to_json());
    }

    fn run_to(&mut self, x: i32) -> &mut Self {
        self.until(|play| play.me().x >= x)
    }

    fn finish(&mut self) -> &mut Self {
        self.until(|play| play.run.is_over())
    }

    fn scene(&self) -> &Scene {
        self.run.scene()
    }

    fn me(&self) -> Rect {
        self.scene().avatar(0).unwrap().rect()
    }

    fn hud(&self, name: &str) -> Option<i64> {
        self.scene().hud.for_seat(0, name)?.number()
    }

    fn count(&self, kind: &str) -> usize {
        self.events.iter().filter(|event| event.kind == kind).count()
    }

    fn deaths(&self) -> Vec<&str> {
        let deaths = self.events.iter().filter(|event| event.kind == Event::DEATH);
        deaths.map(|event| event.code.as_str()).collect()
    }
}

//! Tests the arena's rules by pressing keys and reading scenes.

mod automata;
mod fighting;
mod files;
mod moving;
mod properties;
mod seeking;
mod tiled;

use labcade_shared::{
    Seat,
    scene::{Entity, Scene, Value},
};
use rand::Rng as _;

use crate::{
    pack::{Pack, PackFiles},
    play::{Input, Rng, Run},
    testing,
};

/// Makes a map with sixty columns of floor under eight rows of air, and the seats ten cells apart.
fn flat() -> String {
    floor("     S         S")
}

/// Makes a wide map whose lowest row of air starts with `row`.
fn floor(row: &str) -> String {
    format!("{}{row}\n{}\n", ".\n".repeat(7), "#".repeat(60))
}

/// Makes a pack from a map, automata and the other fields of its `arena.json`.
fn custom(map: &str, gal: &str, fields: &str) -> Pack {
    let config = format!(r#"{{"map":"map.txt","automata":"a.gal",{fields}}}"#);
    let files = [("arena.json", config.as_str()), ("map.txt", map), ("a.gal", gal)];
    testing::pack("arena", PackFiles::folder(files))
}

/// Makes one tick's random key edges for both seats.
fn random_edges(rng: &mut Rng, one_in: u32) -> Vec<Input> {
    let keys = super::INFO.keys;
    let mut inputs = Vec::new();
    for seat in 0..2 {
        while rng.random_ratio(1, one_in) {
            let key = keys[rng.random_range(0..keys.len() as u32) as usize];
            inputs.push(Input::key(seat, key, rng.random()));
        }
    }
    inputs
}

struct TestDuel {
    run: Run,
    pending: Vec<Input>,
}

impl TestDuel {
    fn of(pack: &Pack, seed: u64, options: &[(&str, &str)]) -> Self {
        let run = Run::start(pack, &testing::setup(pack, seed, None, options)).unwrap();
        Self { run, pending: Vec::new() }
    }

    fn on(map: &str) -> Self {
        Self::with(map, &[])
    }

    fn with(map: &str, options: &[(&str, &str)]) -> Self {
        Self::of(&testing::pack("arena", PackFiles::single("map.txt", map)), 0, options)
    }

    fn keys(&mut self, seat: Seat, keys: &str, down: bool) -> &mut Self {
        self.pending.extend(keys.split(' ').map(|key| Input::key(seat, key, down)));
        self
    }

    fn hold(&mut self, seat: Seat, keys: &str) -> &mut Self {
        self.keys(seat, keys, true)
    }

    fn release(&mut self, seat: Seat, keys: &str) -> &mut Self {
        self.keys(seat, keys, false)
    }

    /// Presses and releases keys within one tick, and plays that tick.
    fn tap(&mut self, seat: Seat, keys: &str) -> &mut Self {
        self.hold(seat, keys).release(seat, keys).wait(1)
    }

    fn wait(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.run.step(&std::mem::take(&mut self.pending));
        }
        self
    }

    /// Plays until a condition holds, and returns how many ticks that took.
    #[track_caller]
    fn until(&mut self, condition: impl Fn(&Self) -> bool) -> u32 {
        (1..=2_000).find(|_| condition(self.wait(1))).expect("it never happened")
    }

    /// Plays some ticks, and returns a value from after each.
    fn watch<T>(&mut self, ticks: u32, value: impl Fn(&Self) -> T) -> Vec<T> {
        (0..ticks).map(|_| value(self.wait(1))).collect()
    }

    fn scene(&self) -> &Scene {
        self.run.scene()
    }

    fn player(&self, seat: Seat) -> &Entity {
        self.scene().avatar(seat).unwrap()
    }

    fn at(&self, seat: Seat) -> (i32, i32) {
        (self.player(seat).x.pixel(), self.player(seat).y.pixel())
    }

    #[track_caller]
    fn first(&self, kind: &'static str) -> &Entity {
        self.scene().all(kind).next().unwrap()
    }

    fn count(&self, kind: &str) -> usize {
        self.scene().all(kind).count()
    }

    fn hud(&self, seat: Seat, name: &str) -> i64 {
        self.scene().hud.for_seat(seat, name).unwrap().number().unwrap()
    }

    fn has_effect(&self, seat: Seat, effect: &str) -> bool {
        let effects = self.scene().hud.for_seat(seat, "effects");
        matches!(effects, Some(Value::List(names)) if names.iter().any(|name| name == effect))
    }
}

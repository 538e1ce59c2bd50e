mod battle;
mod files;
mod properties;
mod rules;
mod versus;

use labcade_shared::scene::Scene;

use crate::{
    pack::{Pack, PackFiles},
    play::{Input, Run},
    testing,
};

/// A match that a test steps one tick at a time.
struct TestMatch(Run);

impl TestMatch {
    /// Starts one map with the default time and lives. A `/` ends a row.
    fn map(rows: &str) -> Self {
        Self::start(&levels(&[rows], 180, 3), 0, &[])
    }

    fn start(pack: &Pack, seed: u64, options: &[(&str, &str)]) -> Self {
        Self(Run::start(pack, &testing::setup(pack, seed, None, options)).unwrap())
    }

    /// Plays one tick in which seat 0 taps these keys.
    fn tap(&mut self, keys: &str) -> &mut Self {
        self.tap_as(0, keys)
    }

    fn tap_as(&mut self, seat: u8, keys: &str) -> &mut Self {
        self.0.step(&keys.split(' ').flat_map(|key| Input::tap(seat, key)).collect::<Vec<_>>());
        self
    }

    fn until(&mut self, tick: u32) -> &mut Self {
        while self.scene().tick < tick && !self.0.is_over() {
            self.0.step(&[]);
        }
        self
    }

    fn scene(&self) -> &Scene {
        self.0.scene()
    }

    /// Lists the column and row of each entity of a kind.
    fn cells(&self, kind: &str) -> Vec<(i32, i32)> {
        self.scene().all(kind).map(|it| (it.rect().x / 32, it.rect().y / 32)).collect()
    }

    fn hud(&self, name: &str) -> i64 {
        self.scene().hud.shared.number(name).unwrap()
    }

    fn row(&self, row: usize) -> &str {
        self.scene().grid.lines().nth(row).unwrap()
    }
}

fn levels(maps: &[&str], time: u32, lives: u32) -> Pack {
    let mut source = PackFiles::default();
    let mut listed = Vec::new();
    for (index, rows) in maps.iter().enumerate() {
        source.insert(&format!("{index}.txt"), rows.replace('/', "\n").as_bytes());
        listed.push(serde_json::json!({"path": format!("{index}.txt"), "time": time}));
    }
    let config = serde_json::json!({"levels": listed, "lives": lives});
    source.insert("config.json", config.to_string().as_bytes());
    testing::pack("demolition", source)
}

fn campaign() -> Pack {
    testing::shipped_pack("demolition", "campaign")
}

//! Records matches under Labcade's rules, so that Colyseus can send the same changes.

use std::{fs, ops::Range, path::PathBuf};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::json;

use crate::{Result, Work, machine::output, rivals::Rivals};

const LEVELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../levels");
/// The same flags give the same duel under `simulate` and under `load`.
pub const DUEL: [&str; 3] = ["--seed=1", "--option=bot0=hard", "--option=bot1=hard"];
pub const DUEL_PACK: &str = "foundry";
/// The trace is a minute of people playing, and each room starts at its own place in it.
const DEMOLITION_TICKS: usize = 3_600;
/// Keys are pressed as `labcade-server load` presses them: four a second, and one in 33 is a bomb.
pub const HOLD_MS: Range<u64> = 50..150;
pub const GAP_MS: Range<u64> = 50..250;

pub fn some_key(rng: &mut impl Rng) -> &'static str {
    ["up", "down", "left", "right", "bomb"][rng.random_range(0..33) / 8]
}

impl Rivals<'_> {
    pub fn trace(&self, work: Work) -> PathBuf {
        self.bench.scratch.path().join(if matches!(work, Work::Duel(_)) {
            "duel"
        } else {
            "demolition"
        })
    }

    pub fn write_traces(&self) -> Result<()> {
        let simulate = |pack: &str, ticks: usize| {
            let mut command = self.bench.labcade();
            command.args(["simulate", &format!("{LEVELS}/{pack}"), &format!("--ticks={ticks}")]);
            command
        };
        // The trace is half a minute longer than the measurement, so that the crowd has time to
        // arrive.
        let seconds = (self.bench.flags.rounds * self.bench.flags.seconds + 30) as usize;
        let duel = output(simulate(&format!("arena/{DUEL_PACK}"), seconds * 60).args(DUEL))?;
        fs::write(self.trace(Work::Duel(1)), duel)?;

        let (mut rng, mut scenes) = (Pcg32::seed_from_u64(1), String::new());
        let inputs = self.bench.scratch.path().join("inputs");
        while let ticks @ 1.. = DEMOLITION_TICKS.saturating_sub(scenes.lines().count()) {
            fs::write(&inputs, presses(&mut rng))?;
            scenes += &output(simulate("demolition/campaign", ticks).arg("--inputs").arg(&inputs))?;
        }
        Ok(fs::write(self.trace(Work::Demolition(1)), scenes)?)
    }
}

fn presses(rng: &mut Pcg32) -> String {
    let (mut lines, mut ms) = (String::new(), 0);
    while ms * 60 / 1_000 < DEMOLITION_TICKS as u64 {
        let key = some_key(rng);
        for (down, wait) in [(true, GAP_MS), (false, HOLD_MS)] {
            ms += rng.random_range(wait);
            let edge = json!({"type": "key", "key": key, "down": down, "tick": ms * 60 / 1_000});
            lines += &format!("{edge}\n");
        }
    }
    lines
}

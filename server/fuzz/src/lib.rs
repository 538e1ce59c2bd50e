//! Defines what each fuzz target does with an input, and the inputs that it starts from. `run.sh`
//! runs them under cargo-fuzz. Built in the usual way, a target runs the files that it is given.

mod bundle;
mod client;
mod compat;
mod frames;
mod packs;
mod pictures;
mod play;
mod rooms;
mod streams;
mod uploads;

use std::{env, fs, path::PathBuf};

#[allow(deprecated)]
pub use compat::sow;
pub use frames::Frames;
pub use packs::Packs;
pub use pictures::Pictures;
pub use rooms::{Journals, Messages};
pub use streams::{Deltas, Replays};
pub use uploads::{Rosters, Zips};

/// One kind of input.
pub trait Target {
    /// Returns valid inputs to start from.
    fn seeds(&self) -> Vec<Vec<u8>>;

    /// Uses any bytes as the product would, and says whether they were taken. A panic is a finding.
    fn run(&self, input: &[u8]) -> bool;
}

/// Writes a target's seeds into the folder that `LABCADE_SEEDS` names, if it is set.
pub fn write_seeds(target: &impl Target) {
    let Some(folder) = env::var_os("LABCADE_SEEDS").map(PathBuf::from) else { return };
    for (number, seed) in target.seeds().iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).expect("a seed cannot be written");
    }
}

/// Runs the files named on the command line.
pub fn run_files(target: &impl Target) -> std::io::Result<()> {
    for file in env::args().skip(1) {
        println!("{file}: {}", if target.run(&fs::read(&file)?) { "taken" } else { "refused" });
    }
    Ok(())
}

/// Makes a program of a [`Target`].
#[macro_export]
macro_rules! target {
    ($target:expr) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(init: $crate::write_seeds(&$target), |input: &[u8]| {
            $crate::Target::run(&$target, input);
        });

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            $crate::run_files(&$target)
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A target whose seeds are refused would fuzz only the first check.
    fn assert_accepts_its_seeds(target: &impl Target) {
        let seeds = target.seeds();
        assert!(seeds.iter().take(3).all(|seed| target.run(seed)) && !seeds.is_empty());
        assert!(!target.run(b"\xff\x00 nothing of the kind"));
    }

    #[test]
    fn each_game_plays_its_seeds() {
        for game in labcade_games::GAMES {
            assert_accepts_its_seeds(&Packs(game.info().id));
        }
    }

    #[test]
    fn rooms_take_their_seeds() {
        assert_accepts_its_seeds(&Messages);
        assert_accepts_its_seeds(&Journals);
        assert_accepts_its_seeds(&Frames);
    }

    #[test]
    fn clients_show_their_seeds() {
        assert_accepts_its_seeds(&Deltas);
        assert_accepts_its_seeds(&Replays);
    }

    #[test]
    fn uploads_take_their_seeds() {
        assert_accepts_its_seeds(&Zips);
        assert_accepts_its_seeds(&Rosters);
        assert_accepts_its_seeds(&Pictures);
    }
}

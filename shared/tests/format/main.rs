//! Tests the binary stream and the replay file.
#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod codec;
mod replay;
mod scenes;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Returns a committed file's bytes. With `LABCADE_BLESS` set, a missing file is first written from
/// `fresh`.
fn fixture(name: &str, fresh: &[u8]) -> Vec<u8> {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    if std::env::var_os("LABCADE_BLESS").is_some() && !path.exists() {
        std::fs::write(&path, fresh).unwrap();
    }
    std::fs::read(path).unwrap()
}

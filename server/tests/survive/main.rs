//! The real server through kills, churn, overload and each of its limits. `docs/robustness.md` says
//! what is tried. With `LABCADE_FULL=1` each test runs at its full size.

// The server's memory and descriptors are read from `/proc`.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod crowd;
mod gauges;
mod handshakes;
mod kills;
mod limits;
mod overload;
mod packs;
#[allow(dead_code, reason = "the serving tests share it")]
#[path = "../serve/program.rs"]
mod program;
mod raw;
mod soak;
#[allow(dead_code, reason = "the serving tests share it")]
#[path = "../serve/socket.rs"]
mod socket;
mod witness;

/// The size for `make test`, or that for `make survive`.
fn size<T>(small: T, full: T) -> T {
    if std::env::var_os("LABCADE_FULL").is_some_and(|it| it != "0") { full } else { small }
}

fn seed() -> u64 {
    std::env::var("LABCADE_SEED").map_or(1, |seed| seed.parse().unwrap())
}

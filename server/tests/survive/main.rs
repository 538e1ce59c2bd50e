//! Puts the real server through kills, churn, overload and its limits. `docs/robustness.md` says
//! what is tried. With `LABCADE_FULL=1` each test runs at its full size.

// The server's memory and descriptors are read from `/proc`.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod control;
mod crowd;
mod deadline;
mod handshakes;
mod kills;
mod limits;
mod overload;
mod packs;
mod shares;
mod soak;

/// Chooses the size for `make test`, or the size for `make survive`.
fn size<T>(small: T, full: T) -> T {
    if std::env::var_os("LABCADE_FULL").is_some_and(|it| it != "0") { full } else { small }
}

fn seed() -> u64 {
    std::env::var("LABCADE_SEED").map_or(1, |seed| seed.parse().unwrap())
}

//! A program written against the latest release. It uses each public item under its released path,
//! with its released fields, variants and signature, so a change that would break such a program
//! breaks this build. None of it ever runs.
//!
//! Add lines when a release adds items. Never change or remove one.

#![allow(deprecated, dead_code, unused_imports, unused_must_use, clippy::all)]

use std::{
    collections::{BTreeMap, HashMap},
    fmt::{Debug, Display},
    hash::Hash,
    net::{IpAddr, SocketAddr},
    ops::RangeInclusive,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
    time::Duration,
};

use labcade_art as art;
use labcade_cli as cli;
use labcade_client_core as client_core;
use labcade_fuzz as fuzz;
use labcade_games as games;
use labcade_server as server;
use labcade_shared as shared;
use serde::Serialize;

/// Compiles only if the type has these traits.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {{
        fn check<T: $($bounds)+>() {}
        check::<$type>();
    }};
}

mod crates;

/// Stands for a value of any type.
fn any<T>() -> T {
    unreachable!("this crate is only compiled")
}

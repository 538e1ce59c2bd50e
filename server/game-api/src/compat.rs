//! Deprecated names, kept so that programs written with them still compile.

pub use crate::game::LoadedPack as Levels;
use crate::{
    pack::{Finding, PackFiles, Report, closest_name, json::Node, normalize_path},
    play::{Rng, Setup},
};

/// Another name for [`PackFiles`].
#[deprecated = "use `PackFiles`"]
pub type Source = PackFiles;

/// Another name for [`Rng`].
#[deprecated = "use `Rng`"]
pub type Dice = Rng;

/// Calls [`normalize_path`].
#[deprecated = "use `normalize_path`"]
pub fn tidy_path(path: &str) -> String {
    normalize_path(path)
}

/// Calls [`closest_name`].
#[deprecated = "use `closest_name`"]
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest_name(name, known)
}

impl Setup {
    /// Calls [`Setup::rng`].
    #[deprecated = "use `rng`"]
    pub fn dice(&self) -> Rng {
        self.rng()
    }
}

impl Report {
    /// Calls [`Report::ok_or_report`].
    #[deprecated = "use `ok_or_report`"]
    pub fn note<T>(&mut self, result: Result<T, Finding>) -> Option<T> {
        self.ok_or_report(result)
    }
}

impl Node {
    /// Calls [`Node::boolean`].
    #[deprecated = "use `boolean`"]
    pub fn flag(&self) -> Option<bool> {
        self.boolean()
    }

    /// Calls [`Node::integer`].
    #[deprecated = "use `integer`"]
    pub fn whole(&self) -> Option<i64> {
        self.integer()
    }
}

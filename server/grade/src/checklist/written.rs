//! A checklist as its TOML is written.

use std::collections::BTreeMap;

use labcade_shared::Seat;
use serde::Deserialize;
use toml::Spanned;

/// A text, with its place in the file.
pub type Text = Spanned<String>;
/// The texts of files, by their names.
pub type Files = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checklist {
    pub version: Option<Spanned<u32>>,
    pub title: Option<String>,
    pub packs: Option<Text>,
    pub model: Option<Text>,
    pub show_model: Option<bool>,
    pub sketches: Option<Text>,
    #[serde(default)]
    pub kinds: Vec<Text>,
    pub press: Option<Spanned<[u32; 2]>>,
    pub level: Option<Text>,
    #[serde(default)]
    pub files: Files,
    #[serde(default)]
    pub levels: BTreeMap<String, Files>,
    #[serde(default)]
    pub variant: Vec<Variant>,
    #[serde(default)]
    pub define: BTreeMap<String, Text>,
    #[serde(default)]
    pub routines: BTreeMap<String, Text>,
    pub probe: Option<Spanned<Case>>,
    #[serde(default)]
    pub check: Vec<Check>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    pub name: String,
    pub replace: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub id: Text,
    pub name: Option<String>,
    pub points: Option<u16>,
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub only_sketches: bool,
    #[serde(default)]
    pub needs: Vec<Text>,
    #[serde(default)]
    pub case: Vec<Spanned<Case>>,
    // These repeat a case's fields, since serde's `flatten` loses places and unknown fields.
    pub level: Option<Text>,
    #[serde(default)]
    pub files: Files,
    pub seed: Option<u64>,
    pub seats: Option<Seat>,
    #[serde(default)]
    pub options: BTreeMap<String, toml::Value>,
    pub steps: Option<Text>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub level: Option<Text>,
    pub files: Files,
    pub seed: Option<u64>,
    pub seats: Option<Seat>,
    pub options: BTreeMap<String, toml::Value>,
    pub steps: Option<Text>,
    pub fallback: bool,
}

impl Check {
    /// Fills in what a case leaves to its check.
    pub fn complete(&self, case: Case) -> Case {
        Case {
            level: case.level.or_else(|| self.level.clone()),
            files: self.files.clone().into_iter().chain(case.files).collect(),
            seed: case.seed.or(self.seed),
            seats: case.seats.or(self.seats),
            options: self.options.clone().into_iter().chain(case.options).collect(),
            steps: case.steps.or_else(|| self.steps.clone()),
            fallback: case.fallback,
        }
    }
}

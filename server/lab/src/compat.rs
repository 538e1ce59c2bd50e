//! The lab's methods in release 0.1.0.

#![allow(missing_docs, reason = "each note names the item to use")]

use labcade_engine::Viewer;
use labcade_game_api::play::Controller;
use labcade_match::{Plan, Refusal};
use labcade_shared::message::Join;

use labcade_storage::store::{MatchTag, StoreSnapshot, contests::AttemptId};
use serde::{Deserialize, Serialize};

use super::{Lab, visibility::shows_to};

#[deprecated = "use `MatchTag`, which has all of a tag's fields"]
pub type Tag = FirstTag;

/// The fields that a match's tag had in release 0.1.0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct FirstTag {
    pub edition: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uploads: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contest: Option<AttemptId>,
}

impl FirstTag {
    pub fn parse(text: Option<&str>) -> Self {
        let MatchTag { edition, uploads, contest, .. } = MatchTag::parse(text);
        Self { edition, uploads, contest }
    }

    pub fn text(&self) -> String {
        serde_json::json!(self).to_string()
    }

    pub fn shows_to(&self, viewer: &Viewer, snapshot: &StoreSnapshot) -> bool {
        shows_to(&MatchTag::parse(Some(&self.text())), viewer, snapshot)
    }
}

impl Lab {
    #[deprecated = "use `lab.accounts.lab_code()`"]
    pub fn lab_code(&self) -> Option<String> {
        self.accounts.lab_code()
    }

    #[deprecated = "use `lab.links.addresses()`"]
    pub fn addresses(&self) -> Vec<String> {
        self.links.addresses()
    }

    #[deprecated = "use `lab.links.address()`"]
    pub fn address(&self) -> String {
        self.links.address()
    }

    #[deprecated = "use `lab.links.lobby_link()`"]
    pub fn join_link(&self) -> String {
        self.links.lobby_link()
    }

    #[deprecated = "use `lab.links.banner()`"]
    pub fn banner(&self, on_terminal: bool) -> String {
        self.links.banner(on_terminal)
    }

    #[deprecated = "use `lab.offers.plan()`"]
    pub fn plan(&self, viewer: &Viewer, join: &Join) -> Result<Plan, Refusal> {
        self.offers.plan(viewer, join)
    }

    #[deprecated = "use `lab.offers.fighter()`"]
    pub fn fighter(&self, name: &str, version: &str) -> Result<Controller, Refusal> {
        self.offers.fighter(name, version)
    }
}

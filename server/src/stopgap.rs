//! An authority that stores nothing, until the lab takes its place.

use std::{net::IpAddr, sync::Arc};

use labcade_games::play::Save;
use labcade_shared::message::{ErrorCode, GameListing, Join};

use crate::{authority::*, catalog::Catalog, ids};

pub struct Stopgap(pub Arc<Catalog>, pub Option<String>);

impl Stopgap {
    fn check(&self, code: &Option<String>) -> Result<(), Refusal> {
        let is_right = self.1.is_none() || self.1 == *code;
        is_right.then_some(()).ok_or_else(|| Refusal::new(ErrorCode::BadCode, "wrong lab code"))
    }
}

impl Authority for Stopgap {
    fn viewer(&self, credentials: &Credentials) -> Result<Viewer, Refusal> {
        self.check(&credentials.code).map(|()| Viewer::Anyone)
    }
    fn admit(&self, join: &Join, _: IpAddr) -> Result<Admitted, Refusal> {
        self.check(&join.code)?;
        let secret = join.player.clone().unwrap_or_else(|| ids::token("guest"));
        let name = join.name.clone().unwrap_or_else(|| "Guest".into());
        Ok(Admitted { identity: Identity { id: ids::token_hash(&secret), name }, secret })
    }
    fn place(&self, _: &Identity, join: &Join) -> Result<Placement, Refusal> {
        let (name, pack) = self.0.pack(join.game.as_deref().unwrap_or(""), join.pack.as_deref())?;
        Ok(Placement::Open(Box::new(Plan::new(&name, pack, join, Vec::new())?)))
    }
    fn may_see(&self, _: &Viewer, _: &MatchFacts) -> bool {
        true
    }
    fn offer(&self, _: &Viewer, _: &mut Vec<GameListing>) {}
    fn record(&self, _: &FinishedMatch) -> Result<(), String> {
        Ok(())
    }
    fn saves(&self, _: &Shelf) -> Vec<Save> {
        Vec::new()
    }
    fn keep_save(&self, _: &Shelf, _: &Save) -> Result<(), String> {
        Ok(())
    }
    fn protects_replay(&self, _: &MatchFacts) -> bool {
        false
    }
}

//! Deprecated names, which keep older programs compiling.

#![allow(missing_docs, reason = "each note names the item to use")]

use std::sync::Arc;

use labcade_match::{FinishedMatch, Plan, Refusal};
use labcade_shared::scene::Scene;

use crate::{
    headless,
    replays::Replays,
    store::{
        Store, StoreError, StoreSnapshot,
        contests::{AttemptId, AttemptResult, Contest, ContestResults, REMOVED_NAME, SeatScore},
    },
};

#[deprecated = "use `StoreSnapshot`"]
pub type Directory = StoreSnapshot;
#[deprecated = "use `AttemptId`"]
pub type Ticket = AttemptId;
#[deprecated = "use `AttemptResult`"]
pub type Play = AttemptResult;
#[deprecated = "use `SeatScore`"]
pub type Mark = SeatScore;
#[deprecated = "use `ContestResults`"]
pub type Ledger = ContestResults;
#[deprecated = "use `REMOVED_NAME`"]
pub const GONE: &str = REMOVED_NAME;

impl Store {
    #[deprecated = "use `Store::snapshot`"]
    pub fn directory(&self) -> Arc<StoreSnapshot> {
        self.snapshot()
    }

    #[deprecated = "use `Store::contest_results`"]
    pub fn ledger(&self, contest: &Contest, others: &[&str]) -> Result<ContestResults, StoreError> {
        self.contest_results(contest, others)
    }
}

impl Replays {
    #[deprecated = "use `headless::play`"]
    pub fn play_out(
        &self,
        plan: &Plan,
        stop: impl FnMut(&Scene) -> bool,
    ) -> Result<FinishedMatch, Refusal> {
        headless::play(plan, self, stop)
    }
}

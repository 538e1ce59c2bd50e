//! The store's names in release 0.1.0.

#![allow(missing_docs, reason = "each note names the item to use")]

use std::sync::Arc;

use super::{
    Store, StoreError, StoreSnapshot,
    contests::{AttemptId, AttemptResult, Contest, ContestResults, REMOVED_NAME, SeatScore},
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

//! Storing results, and listing and exporting them.

use std::sync::Arc;

use labcade_match::FinishedMatch;
use labcade_storage::{
    replays::Replays,
    store::{Change, MatchTag, ResultRow, Store, StoreError},
};
use serde::Serialize;

use super::{
    LabError,
    contests::Contests,
    links::Links,
    spreadsheet::{optional_cell, protocol_cell, spreadsheet},
};

/// The dashboard shows this many results. The export has all of them.
const LATEST_RESULTS: usize = 200;

/// Stores and exports results. Where a method's class is optional, `None` means every class.
pub struct Results {
    store: Arc<Store>,
    contests: Arc<Contests>,
    links: Arc<Links>,
    replays: Replays,
}

/// A row of the dashboard's list of results.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ListedResult {
    /// The result.
    #[serde(flatten)]
    pub result: ResultRow,
    /// The id of the match's replay, if the replay still exists.
    pub replay: Option<String>,
}

/// Fills the columns `replay` and `replay_url` of an export.
pub(crate) struct ReplayColumns<'a> {
    replays: &'a Replays,
    address: String,
}

impl ReplayColumns<'_> {
    /// Returns the id of a match's replay and a link to it. Both are empty if there is no replay.
    pub fn cells(&self, match_id: Option<&str>) -> [String; 2] {
        let id = match_id.filter(|id| self.replays.exists(id));
        [optional_cell(id), optional_cell(id.map(|id| format!("{}/replay/{id}", self.address)))]
    }
}

impl Results {
    pub(crate) fn new(
        store: &Arc<Store>,
        contests: &Arc<Contests>,
        links: &Arc<Links>,
        replays: &Replays,
    ) -> Self {
        let (store, contests) = (store.clone(), contests.clone());
        Self { store, contests, links: links.clone(), replays: replays.clone() }
    }

    /// Stores a finished match's result. Storing the same match again changes nothing.
    pub(crate) fn record(&self, finished: &FinishedMatch) -> Result<(), StoreError> {
        self.replays.sync(&finished.facts.id);
        self.store.commit(Change::Match(finished.clone()))?;
        if MatchTag::parse(finished.facts.tag.as_deref()).contest.is_some() {
            self.contests.wake_scheduler();
        }
        self.replays.delete_if_erased(&finished.facts.id);
        Ok(())
    }

    /// Returns the latest results, newest first.
    pub fn latest(&self, class: Option<&str>) -> Result<Vec<ListedResult>, LabError> {
        let listed = |result: ResultRow| ListedResult {
            replay: self.replays.exists(&result.r#match).then(|| result.r#match.clone()),
            result: ResultRow { player: result.current_name.clone(), ..result },
        };
        Ok(self.store.latest_results(class, LATEST_RESULTS)?.into_iter().map(listed).collect())
    }

    /// Returns CSV with a row for each seat of each match, oldest first.
    pub fn csv(&self, class: Option<&str>) -> Result<Vec<u8>, LabError> {
        let headings = [
            "match",
            "game",
            "pack",
            "player",
            "student_id",
            "score",
            "outcome",
            "ticks",
            "seed",
            "finished_at",
            "replay",
            "replay_url",
            "kind",
            "seat",
            "options",
            "lineup",
            "clock",
            "protocol",
            "class",
            "author",
        ];
        let replay_columns = self.replay_columns();
        let cells = |row: ResultRow| {
            let [replay, replay_url] = replay_columns.cells(Some(&row.r#match));
            let options = row.options.iter().map(|(name, value)| format!("{name}={value}"));
            let time = jiff::Timestamp::from_second(row.finished_at).unwrap_or_default();
            [
                row.r#match,
                row.game,
                row.pack,
                row.player,
                row.student_id,
                row.score.to_string(),
                row.outcome,
                row.ticks.to_string(),
                row.seed,
                time.to_string(),
                replay,
                replay_url,
                row.kind,
                row.seat.to_string(),
                options.collect::<Vec<_>>().join(" "),
                row.lineup,
                if row.lockstep { "lockstep" } else { "realtime" }.into(),
                optional_cell(row.player_id.map(|_| protocol_cell(row.used_json))),
                row.class,
                optional_cell(row.author),
            ]
        };
        spreadsheet(headings, self.store.all_results(class)?.into_iter().map(cells))
    }

    /// Returns one contest's standings as CSV.
    pub fn contest_csv(&self, contest: &str) -> Result<Vec<u8>, LabError> {
        self.contests.csv(contest, &self.replay_columns())
    }

    fn replay_columns(&self) -> ReplayColumns<'_> {
        ReplayColumns { replays: &self.replays, address: self.links.address() }
    }
}

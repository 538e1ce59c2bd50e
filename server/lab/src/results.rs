//! Storing results, and listing and exporting them.

use std::sync::Arc;

use labcade_match::FinishedMatch;
use labcade_storage::{
    replays::Replays,
    store::{Change, ExportPosition, MatchTag, ResultRow, Store, StoreError},
};
use serde::{Deserialize, Serialize};

use super::{
    LabError,
    contests::Contests,
    links::Links,
    spreadsheet::{add_rows, optional_cell, protocol_cell, spreadsheet},
};

const DEFAULT_PAGE_ROWS: u32 = 200;
const MAX_PAGE_ROWS: u32 = 1_000;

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

/// Which page of results to return.
#[derive(Deserialize)]
pub struct ResultsPage {
    limit: Option<u32>,
    /// The last row of the page before, as `MATCH:SEAT`, or as `MATCH` for all its seats.
    before: Option<String>,
}

/// An export of results that is written a part at a time, so that it is never whole in memory.
pub struct Export {
    class: Option<String>,
    /// This is `None` until the headings have been written.
    position: Option<ExportPosition>,
}

impl Export {
    /// Begins an export of one class's results, or of every class's.
    pub fn new(class: Option<String>) -> Self {
        Self { class, position: None }
    }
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

    /// Returns a page of results, newest first.
    pub fn latest(
        &self,
        class: Option<&str>,
        page: &ResultsPage,
    ) -> Result<Vec<ListedResult>, LabError> {
        let before = page.before.as_deref().map(|it| match it.split_once(':') {
            Some((id, seat)) => Ok((id, seat.parse()?)),
            None => Ok((it, u8::MAX)),
        });
        let before = before.transpose().map_err(|_: std::num::ParseIntError| {
            LabError::invalid("before is MATCH or MATCH:SEAT")
        })?;
        let count = page.limit.unwrap_or(DEFAULT_PAGE_ROWS).min(MAX_PAGE_ROWS);
        let results = self.store.latest_results(class, before, count)?;
        let results = results.ok_or_else(|| LabError::not_found("not-found", "match"))?;

        let listed = |result: ResultRow| ListedResult {
            replay: self.replays.exists(&result.r#match).then(|| result.r#match.clone()),
            result: ResultRow { player: result.current_name.clone(), ..result },
        };
        Ok(results.into_iter().map(listed).collect())
    }

    /// Returns the next part of CSV with a row for each seat of each match, oldest first. After
    /// the last part, it returns an empty one.
    pub fn next_csv(&self, export: &mut Export) -> Result<Vec<u8>, LabError> {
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
        let is_first = export.position.is_none();
        let (class, position) = (export.class.as_deref(), export.position.get_or_insert_default());
        let rows = self.store.next_results(class, position, MAX_PAGE_ROWS)?.into_iter().map(cells);
        if is_first { spreadsheet(headings, rows) } else { add_rows(Vec::new(), rows) }
    }

    /// Returns one contest's standings as CSV.
    pub fn contest_csv(&self, contest: &str) -> Result<Vec<u8>, LabError> {
        self.contests.csv(contest, &self.replay_columns())
    }

    fn replay_columns(&self) -> ReplayColumns<'_> {
        ReplayColumns { replays: &self.replays, address: self.links.address() }
    }
}

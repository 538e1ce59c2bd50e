//! A contest as a spreadsheet.

use super::{Picture, bracket, owner, scores::Row};
use crate::{
    lab::{Lab, Problem, results::spreadsheet},
    store::contests::{Entrant, Rules, Tournament},
};

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// The word that JSON has for a value.
fn word(value: impl serde::Serialize) -> String {
    cell(serde_json::json!(value).as_str())
}

impl Lab {
    /// A row for each student on the roster, in its order, and for anyone else who played; or for
    /// each entrant of a tournament, best first.
    pub(in crate::lab) fn export_contest(&self, id: &str) -> Result<Vec<u8>, Problem> {
        self.look_at(id, |picture| match &picture.contest.rules {
            Rules::Tournament(tournament) => export_table(picture, tournament),
            _ => self.export_scores(picture),
        })
    }

    fn export_scores(&self, picture: &Picture<'_>) -> Result<Vec<u8>, Problem> {
        let headings = [
            "player",
            "student_id",
            "status",
            "score",
            "rank",
            "attempts",
            "outcome",
            "ticks",
            "finished_at",
            "replay",
            "replay_url",
            "protocol",
            "json_attempts",
            "on_roster",
            "contest",
        ];
        let (address, mut rows) = (self.address(), picture.rows());
        rows.sort_by_cached_key(|row| picture.place_on_roster(row));
        let cells = |row: Row| {
            let time = row.finished_at.and_then(|at| jiff::Timestamp::from_second(at as i64).ok());
            let protocol = if row.used_json { "json" } else { "bincode" };
            let replay = row.replay.filter(|id| self.replays.exists(id));
            [
                row.name,
                row.student_id,
                word(row.status),
                cell(row.score),
                cell(row.rank),
                row.attempts.to_string(),
                word(row.outcome),
                cell(row.ticks),
                cell(time),
                cell(replay.as_ref()),
                cell(replay.map(|id| format!("{address}/replay/{id}"))),
                cell(row.outcome.map(|_| protocol)),
                row.json_attempts.to_string(),
                if row.enrolled { "yes" } else { "no" }.into(),
                picture.contest.title.clone(),
            ]
        };
        spreadsheet(headings, rows.into_iter().map(cells))
    }
}

fn export_table(picture: &Picture<'_>, tournament: &Tournament) -> Result<Vec<u8>, Problem> {
    let headings = [
        "rank",
        "entrant",
        "kind",
        "player",
        "student_id",
        "won",
        "drawn",
        "lost",
        "points",
        "scored",
        "conceded",
    ];
    let bouts = picture.bouts(tournament);
    let table = bracket::table(tournament.format, tournament.entrants.len(), &bouts);
    let rows = table.into_iter().filter_map(|tally| {
        let entrant = tournament.entrants.get(tally.entrant)?;
        let person =
            owner(picture.directory, entrant).and_then(|id| picture.ledger.players.get(id));
        let kind = match entrant {
            Entrant::Player(_) => "player",
            Entrant::Bot(_) => "bot",
            Entrant::Fighter(_) => "fighter",
        };
        Some([
            tally.rank.to_string(),
            picture.name_of(entrant),
            kind.into(),
            cell(person.map(|person| person.shown_name())),
            cell(person.map(|person| &person.student_id)),
            tally.won.to_string(),
            tally.drawn.to_string(),
            tally.lost.to_string(),
            tally.points.to_string(),
            tally.scored.to_string(),
            tally.conceded.to_string(),
        ])
    });
    spreadsheet(headings, rows)
}

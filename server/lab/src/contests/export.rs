//! A contest's standings as a spreadsheet.

use labcade_engine::Viewer;
use serde::Serialize;

use super::{
    ContestState,
    answers::{EntrantKind, ScoreRow},
    scoreboard::Scoreboard,
    tournament::TournamentState,
};
use crate::{
    LabError,
    results::ReplayColumns,
    spreadsheet::{optional_cell, protocol_cell, spreadsheet},
};

/// Returns a row for each entrant of a tournament, best first. For any other contest, it returns a
/// row for each student in the roster's order, and then for anyone else who played.
pub fn csv(state: &ContestState<'_>, replays: &ReplayColumns<'_>) -> Result<Vec<u8>, LabError> {
    match TournamentState::of(state) {
        Some(tournament) => table_csv(&tournament),
        None => scores_csv(state, replays),
    }
}

/// Returns the name that an enum's value has in JSON.
fn enum_cell(value: impl Serialize) -> String {
    optional_cell(serde_json::json!(value).as_str())
}

/// Returns a guest's name in the first of these matches that they played. A guest can take another
/// name at any time, which must not change a finished contest.
fn name_played_under<'a>(
    state: &ContestState<'_>,
    player: &str,
    mut matches: impl Iterator<Item = &'a String>,
) -> Option<String> {
    state.results.players.get(player).filter(|it| it.code.is_none() && it.alias.is_none())?;
    matches.find_map(|id| state.notes.get(id)?.played_as.get(player).cloned())
}

fn scores_csv(state: &ContestState<'_>, replays: &ReplayColumns<'_>) -> Result<Vec<u8>, LabError> {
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
        "late",
        "interrupted",
    ];
    let scoreboard = Scoreboard::new(state);
    let mut rows = scoreboard.rows();
    for row in &mut rows {
        if let Some(name) = name_played_under(state, &row.player_id, row.replay.iter()) {
            row.name = name;
        }
    }
    scoreboard.sort_by_roster(&mut rows);
    let cells = |row: ScoreRow| {
        let time = row.finished_at.and_then(|at| jiff::Timestamp::from_second(at as i64).ok());
        let [replay, replay_url] = replays.cells(row.replay.as_deref());
        [
            row.name,
            row.student_id,
            enum_cell(row.status),
            optional_cell(row.score),
            optional_cell(row.rank),
            row.attempts.to_string(),
            enum_cell(row.outcome),
            optional_cell(row.ticks),
            optional_cell(time),
            replay,
            replay_url,
            optional_cell(row.outcome.map(|_| protocol_cell(row.used_json))),
            row.json_attempts.to_string(),
            if row.enrolled { "yes" } else { "no" }.into(),
            state.contest.title.clone(),
            optional_cell(row.outcome.map(|_| if row.late { "yes" } else { "no" })),
            row.interrupted.to_string(),
        ]
    };
    spreadsheet(headings, rows.into_iter().map(cells))
}

fn table_csv(tournament: &TournamentState<'_>) -> Result<Vec<u8>, LabError> {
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
    let rows = tournament.table().into_iter().filter_map(|row| {
        let entrant = tournament.rules.entrants.get(row.entrant)?;
        let person = tournament.person(entrant);
        let (state, kind) = (tournament.state, EntrantKind::of(entrant));
        let played_as = person.and_then(|it| name_played_under(state, &it.id, state.notes.keys()));
        let in_person = played_as.clone().filter(|_| kind == EntrantKind::Player);
        Some([
            row.rank.to_string(),
            in_person.unwrap_or_else(|| tournament.name_of(entrant, &Viewer::Instructor)),
            enum_cell(kind),
            optional_cell(played_as.as_deref().or(person.map(|person| person.shown_name()))),
            optional_cell(person.map(|person| &person.student_id)),
            row.won.to_string(),
            row.drawn.to_string(),
            row.lost.to_string(),
            row.points.to_string(),
            row.scored.to_string(),
            row.conceded.to_string(),
        ])
    });
    spreadsheet(headings, rows)
}

//! Turns a contest's standings into marks.

use std::collections::BTreeMap;

use labcade_storage::store::coursework::{Points, Scale};

use super::{
    ContestState,
    scoreboard::Scoreboard,
    tournament::{TournamentState, owner},
};

/// Returns the mark of each player who has a result.
pub fn earned(state: &ContestState<'_>, scale: Scale) -> BTreeMap<String, Points> {
    if let Some(tournament) = TournamentState::of(state) {
        return tournament_marks(&tournament, scale.points);
    }
    let rows = Scoreboard::new(state).rows().into_iter();
    let scores: Vec<_> = rows
        .filter_map(|row| Some((row.score?.max(0) as u64, row.enrolled, row.player_id)))
        .collect();
    // A guest's score must not lower the students' marks.
    let best = scores.iter().map(|&(score, is_enrolled, _)| (is_enrolled, score)).max();
    let target = scale.target.map(u64::from).or(best.map(|(_, score)| score)).unwrap_or(0);
    scores
        .into_iter()
        .map(|(score, _, player)| (player, scale.points.share(score, target)))
        .collect()
}

/// The staff's entrants are marks to beat: each that an entrant finishes above earns an equal part.
/// With none of those, the winner has full marks, and the others a share by their table's points.
fn tournament_marks(tournament: &TournamentState<'_>, points: Points) -> BTreeMap<String, Points> {
    let TournamentState { state, rules, .. } = tournament;
    let table = if state.is_closed() { tournament.table() } else { Vec::new() };
    let owner_of = |index| owner(state.snapshot, rules.entrants.get(index)?);
    let to_beat: Vec<_> = table.iter().filter(|row| tournament.is_staffs(row.entrant)).collect();
    let most = table.iter().map(|row| row.points).max().unwrap_or(0);
    let mut marks = BTreeMap::<String, Points>::new();
    for row in &table {
        let Some(player) = owner_of(row.entrant) else { continue };
        let beaten = to_beat.iter().filter(|other| row.rank < other.rank).count();
        let mark = match to_beat.len() {
            0 => points.share(row.points.into(), most.into()),
            all => points.share(beaten as u64, all as u64),
        };
        marks.entry(player.into()).and_modify(|best| *best = mark.max(*best)).or_insert(mark);
    }
    marks
}

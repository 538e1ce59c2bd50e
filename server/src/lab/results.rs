//! Results as rows and as a spreadsheet.

use std::borrow::Cow;

use labcade_shared::{Tick, message::Options};
use serde::Serialize;

use super::{Lab, Problem, Tag};
use crate::store::{StoreError, from_json, rows};

const RESULTS: &str = "
    SELECT match, seat, game, pack, coalesce(alias, iif(code IS NULL, NULL, players.name), results.name),
           coalesce(student_id, ''), score, outcome, ticks, seed, finished_at, options, lineup,
           CASE WHEN player IS NULL THEN 'bot' WHEN player = 'instructor' THEN player
                WHEN code IS NULL THEN 'guest' ELSE 'student' END,
           lockstep, used_json, player, tag, classes.name
    FROM results JOIN matches ON matches.id = match JOIN classes ON classes.id = results.class
    LEFT JOIN players ON players.id = player
    WHERE (?1 IS NULL OR results.class = ?1)";

/// One seat of one match.
#[derive(Clone, Debug, Serialize)]
pub struct ResultRow {
    pub r#match: String,
    pub seat: u8,
    pub game: String,
    pub pack: String,
    pub player: String,
    pub student_id: String,
    pub score: i64,
    pub outcome: String,
    pub ticks: Tick,
    pub seed: String,
    pub finished_at: i64,
    pub options: Options,
    pub lineup: String,
    /// `student`, `guest`, `instructor` or `bot`.
    pub kind: String,
    pub lockstep: bool,
    pub used_json: bool,
    pub player_id: Option<String>,
    #[serde(skip)]
    pub tag: Tag,
    pub class: String,
}

impl Lab {
    /// The results of one class or of all. `rest` may narrow, order and limit them.
    pub(super) fn results(
        &self,
        class: Option<String>,
        rest: &str,
    ) -> Result<Vec<ResultRow>, StoreError> {
        self.results_as(class, rest, |row| row)
    }

    /// The same, keeping only what `shrink` makes of each row.
    pub(super) fn results_as<T: Send + 'static>(
        &self,
        class: Option<String>,
        rest: &str,
        mut shrink: impl FnMut(ResultRow) -> T + Send + 'static,
    ) -> Result<Vec<T>, StoreError> {
        let sql = format!("{RESULTS} {rest}");
        self.store.read(move |db| {
            rows(db, &sql, [class], |row| {
                Ok(shrink(ResultRow {
                    r#match: row.get(0)?,
                    seat: row.get(1)?,
                    game: row.get(2)?,
                    pack: row.get(3)?,
                    player: row.get(4)?,
                    student_id: row.get(5)?,
                    score: row.get(6)?,
                    outcome: row.get(7)?,
                    ticks: row.get(8)?,
                    seed: row.get(9)?,
                    finished_at: row.get(10)?,
                    options: from_json(&row.get::<_, String>(11)?)?,
                    lineup: row.get(12)?,
                    kind: row.get(13)?,
                    lockstep: row.get(14)?,
                    used_json: row.get(15)?,
                    player_id: row.get(16)?,
                    tag: Tag::parse(row.get::<_, Option<String>>(17)?.as_deref()),
                    class: row.get(18)?,
                }))
            })
        })
    }

    /// A row for each seat and match of one class or of all, oldest first.
    pub(super) fn export(&self, class: Option<String>) -> Result<Vec<u8>, Problem> {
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
        ];
        let address = self.address();
        let results = self.results(class, "ORDER BY finished_at, matches.rowid, seat")?;
        spreadsheet(
            headings,
            results.into_iter().map(|row| {
                let replay = self.replays.exists(&row.r#match).then(|| row.r#match.clone());
                let link = replay.as_ref().map(|id| format!("{address}/replay/{id}"));
                let options = row.options.iter().map(|(name, value)| format!("{name}={value}"));
                let time = jiff::Timestamp::from_second(row.finished_at).unwrap_or_default();
                let protocol = if row.used_json { "json" } else { "bincode" };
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
                    replay.unwrap_or_default(),
                    link.unwrap_or_default(),
                    row.kind,
                    row.seat.to_string(),
                    options.collect::<Vec<_>>().join(" "),
                    row.lineup,
                    if row.lockstep { "lockstep" } else { "realtime" }.into(),
                    row.player_id.map_or("", |_| protocol).into(),
                    row.class,
                ]
            }),
        )
    }
}

/// CSV that a spreadsheet opens as it should: marked as UTF-8, and with no cell that it would run.
pub fn spreadsheet<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<Vec<u8>, Problem> {
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.terminator(csv::Terminator::CRLF).from_writer(Vec::from("\u{feff}"));
    writer.write_record(headings).map_err(Problem::internal)?;
    for row in rows {
        writer
            .write_record(row.iter().map(|cell| inert(cell).into_owned()))
            .map_err(Problem::internal)?;
    }
    writer.into_inner().map_err(Problem::internal)
}

/// Where the list separator is a semicolon, a spreadsheet also starts a cell after each of those.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula = |text: &str| {
        text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '\t', '\r'])
    };
    if cell.parse::<i64>().is_ok_and(|number| number < 0) || !cell.split(';').any(is_formula) {
        return cell.into();
    }
    let parts =
        cell.split(';').map(|part| format!("{}{part}", if is_formula(part) { "'" } else { "" }));
    parts.collect::<Vec<_>>().join(";").into()
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn no_cell_is_a_formula_and_numbers_stay_numbers() {
        let cells = ["=1+1", "+1", "-1+1", "@A1", "a;=1", "-5", "Anne-Marie", "007"].map(inert);
        assert_eq!(cells, ["'=1+1", "'+1", "'-1+1", "'@A1", "a;'=1", "-5", "Anne-Marie", "007"]);
    }
}

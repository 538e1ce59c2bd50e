//! Writes the data folder of a term, in the first released format, which every server can open.

use std::{fs, path::Path};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use rusqlite::{Connection, params};
use serde_json::json;

use crate::Result;

pub const STUDENTS: u32 = 600;
/// The pack that the benchmark goes on playing.
pub const PACK: &str = "step";
const TERM_START: u32 = 1_790_000_000;
const TERM_SECONDS: u32 = 12 * 7 * 24 * 60 * 60;
/// One match in this many is a new guest's.
const GUEST_EVERY: u32 = 50;
const SCHEMA: &str = concat!(
    include_str!("../../../storage/src/store/migrations/001.sql"),
    include_str!("../../../storage/src/store/migrations/002.sql"),
    "PRAGMA user_version = 2;"
);
const OTHER_PACKS: [(&str, &str); 9] = [
    ("demolition", "campaign"),
    ("demolition", "versus"),
    ("frogger", "classic"),
    ("frogger", "rivers"),
    ("runner", "trail"),
    ("runner", "caves"),
    ("arena", "foundry"),
    ("arena", "orbit"),
    ("adventure", "cottage"),
];

/// A match that was really played, whose conditions and replay the term's matches copy.
pub struct Model {
    edition: String,
    options: String,
    replay: Vec<u8>,
}

impl Model {
    /// Reads the only match of a data folder.
    pub fn read(data: &Path) -> Result<Self> {
        let sql = "SELECT id, tag ->> 'edition', options FROM matches";
        let row =
            Connection::open(data.join("labcade.sqlite"))?.query_row(sql, [], |row| row.try_into());
        let (id, edition, options): (String, _, _) = row?;
        Ok(Self { edition, options, replay: fs::read(data.join(format!("replays/{id}.replay")))? })
    }
}

/// Returns the personal code of a student, from 0.
pub fn code(student: u32) -> String {
    format!("ABCDE-{:05}", student % STUDENTS)
}

/// Writes a class and its matches. Only a server of the first release needs `cards`.
pub fn write(data: &Path, model: &Model, matches: u32, cards: bool) -> Result<()> {
    fs::create_dir_all(data.join("replays"))?;
    let mut db = Connection::open(data.join("labcade.sqlite"))?;
    db.execute_batch(SCHEMA)?;
    let (db, mut rng) = (db.transaction()?, Pcg32::seed_from_u64(1));
    let run = |sql, params: &[&dyn rusqlite::ToSql]| db.prepare_cached(sql)?.execute(params);

    let person = |kind: &str, number: u32| {
        (format!("{kind}{number:019}").to_lowercase(), format!("{kind} {number}"))
    };
    for student in 0..STUDENTS {
        let (id, name) = person("Pupil", student);
        let sql = "INSERT INTO players (id, class, name, student_id, code, position) VALUES (?1, 'default', ?2, ?3, ?4, ?5)";
        run(sql, params![id, name, student.to_string(), code(student), student])?;
    }

    let tag = json!({"edition": model.edition}).to_string();
    for number in 0..matches {
        let (id, end) = (
            format!("m{:010x}", u64::from(number) * 2_654_435_761 % (1 << 40)),
            TERM_START + number * (TERM_SECONDS / matches),
        );
        let (game, pack) =
            OTHER_PACKS.get(rng.random_range(0..10)).copied().unwrap_or(("demolition", PACK));
        let (player, name) = match number % GUEST_EVERY {
            0 => person("Guest", number),
            _ => person("Pupil", rng.random_range(0..STUDENTS)),
        };
        run(
            "INSERT OR IGNORE INTO players (id, class, name, seen_at) VALUES (?1, 'default', ?2, ?3)",
            params![player, name, end],
        )?;
        run("INSERT INTO records VALUES ('match:' || ?1, ?2)", params![id, end])?;
        let sql = "INSERT INTO matches VALUES (?1, ?2, ?3, ?4, ?5, '', 0, '1', 600, ?6 - 10, ?6)";
        run(sql, params![id, game, pack, tag, model.options, end])?;
        let sql = "INSERT INTO results VALUES (?1, 0, 'default', ?2, ?3, ?4, 'won', 1, 0)";
        run(sql, params![id, player, name, rng.random_range(1..1_000)])?;

        fs::write(data.join(format!("replays/{id}.replay")), &model.replay)?;
        if cards {
            let listing = json!({"id": id, "game": game, "pack": pack, "players": [name], "ticks": 600, "started_at": end - 10});
            let facts =
                json!({"id": id, "game": game, "pack": pack, "tag": tag, "player_ids": [player]});
            let card = json!({"version": 1, "listing": listing, "facts": facts});
            fs::write(data.join(format!("replays/{id}.json")), card.to_string())?;
        }
    }
    Ok(db.commit()?)
}

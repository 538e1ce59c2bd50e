//! The part of the coursework that is kept in memory.

use std::collections::BTreeMap;

use rusqlite::{Connection, Result};

use super::{Accommodation, HandIn, Scale, StaffMember, json, queries};
use crate::store::{from_json, rows};

/// The hand-ins, the staff and the terms of contests, as of the latest change.
#[derive(Debug, Default)]
pub struct CourseSnapshot {
    /// Every hand-in, oldest first.
    pub hand_ins: Vec<HandIn>,
    /// Every assistant and worker, oldest first, revoked or not.
    pub staff: Vec<StaffMember>,
    /// What each played contest is worth, by its id.
    pub scales: BTreeMap<String, Scale>,
    /// Students' own terms, by the ids of the contest and the player.
    pub accommodations: BTreeMap<(String, String), Accommodation>,
    /// The submissions that are on offer or in a tournament, by id.
    pub handed_in: BTreeMap<String, HandedIn>,
}

/// A submission that other people see.
#[derive(Clone, Debug)]
pub struct HandedIn {
    /// The id of its hand-in.
    pub hand_in: String,
    /// The id of the player who handed it in.
    pub player: String,
    /// The file's name.
    pub name: String,
    /// The title under which the lobby offers it, if it does.
    pub offered_as: Option<String>,
}

impl HandedIn {
    /// Returns the file's name without its extension.
    pub fn stem(&self) -> &str {
        self.name.rsplit_once('.').map(|it| it.0).filter(|it| !it.is_empty()).unwrap_or(&self.name)
    }
}

impl CourseSnapshot {
    /// Finds the hand-in with this id, ignoring letter case and surrounding spaces.
    pub fn hand_in(&self, id: &str) -> Option<&HandIn> {
        self.hand_ins.iter().find(|hand_in| hand_in.id.eq_ignore_ascii_case(id.trim()))
    }

    /// Returns one player's own terms in a contest or a hand-in.
    pub fn accommodation(&self, contest: &str, player: &str) -> Accommodation {
        self.accommodations.get(&(contest.into(), player.into())).copied().unwrap_or_default()
    }

    /// Returns true if the lobby offers this submission.
    pub fn is_offered(&self, submission: &str) -> bool {
        self.handed_in.get(submission).is_some_and(|it| it.offered_as.is_some())
    }

    /// `used` has the ids of what contests use, among which are submissions'.
    pub(in crate::store) fn load(db: &Connection, used: &[String]) -> Result<Self> {
        let sql = "SELECT id, name, json_quote(role), token_hash, created_at, revoked_at FROM staff
                   ORDER BY rowid";
        let staff = rows(db, sql, [], |row| {
            let (id, name, role, token_hash, created_at, revoked_at): (_, _, String, _, _, _) =
                row.try_into()?;
            Ok(StaffMember {
                id,
                name,
                role: from_json(&role)?,
                token_hash,
                created_at,
                revoked_at,
            })
        })?;
        let scales = rows(db, "SELECT contest, scale FROM scales", [], |row| {
            Ok((row.get(0)?, from_json(&row.get::<_, String>(1)?)?))
        })?;
        let sql = "SELECT id, hand_in, player, name, offered_as FROM submissions WHERE id IN (
                       SELECT value FROM json_each(?1)
                       UNION SELECT id FROM submissions WHERE offered_as NOT NULL
                   )";
        let handed_in = rows(db, sql, [json(&used)], |row| {
            let (id, hand_in, player, name, offered_as) = row.try_into()?;
            Ok((id, HandedIn { hand_in, player, name, offered_as }))
        })?;
        Ok(Self {
            hand_ins: queries::hand_ins(db)?,
            staff,
            scales: scales.into_iter().collect(),
            accommodations: queries::accommodations(db)?,
            handed_in: handed_in.into_iter().collect(),
        })
    }
}

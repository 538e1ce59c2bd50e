//! The record of what staff have done to people, packs and contests.
//!
//! Its rows are worked out from each change as that is applied, in the same transaction, so no
//! route can change a result without leaving one.

use rusqlite::{Connection, Result, params};
use serde::{Deserialize, Serialize};

use super::{
    Change, Store, StoreError,
    apply::run,
    contests::{self, Contest, Rules},
    coursework::{LateRule, Points},
    from_json, rows,
};

/// One act of staff. Times are seconds since 1970. These names are a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "act", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each kind's line explains its fields")]
pub enum Act {
    /// A player was renamed, or got their own name back.
    Rename { undone: bool },
    /// A player was barred, or the bar was lifted.
    Bar { undone: bool },
    /// A player was erased.
    Erase,
    /// A roster with this many students was imported.
    Roster { students: usize },
    /// The class was archived, or restored.
    Archive { undone: bool },
    /// This version of an upload was approved. With no version, the approval was withdrawn.
    Approval { name: String, version: Option<u32> },
    /// A contest was ended.
    End,
    /// A contest was deleted.
    Delete,
    /// An assignment got this deadline, or was opened again with it.
    Deadline { to: Option<u64> },
    /// An assignment's number of attempts was changed.
    Attempts { from: u32, to: u32 },
    /// An assignment was released, or hidden again.
    Release { undone: bool },
    /// A player was given an extra attempt or a rerun, or it was taken back.
    ExtraAttempt { undone: bool },
    /// The entrant with this index in the seeding was withdrawn.
    Withdraw { entrant: usize },
    /// The bout with this number was awarded.
    Award { bout: usize },
    /// A contest is now worth these points.
    Points { to: Option<Points> },
    /// A hand-in got this rule for late work.
    LateRule { to: LateRule },
    /// A hand-in's checklist was changed.
    Checklist,
    /// Work was sent to be marked again.
    MarkAgain,
    /// A student's mark was changed.
    Mark { from: Option<Points>, to: Option<Points> },
    /// The comment on a student's work was changed.
    Comment,
    /// A version was chosen to count, or the choice was left to the late rule again.
    Choose { undone: bool },
    /// A check got this verdict, or with none got the checklist's own again.
    Override { check: String, passed: Option<bool> },
    /// A student got their own deadline, or lost it.
    Extension { to: Option<u64> },
    /// A student got their own speed in per cent, or lost it.
    Speed { to: Option<u8> },
    /// A student was put in another team, or taken out of theirs.
    Team { alone: bool },
    /// A handed-in game was put in the lobby, or taken out.
    Offer { undone: bool },
}

/// An act, with when it was done and to what.
pub struct LedgerEntry {
    /// When the act was done, in seconds since 1970.
    pub at: u64,
    /// The id of the contest that it concerns.
    pub contest: Option<String>,
    /// That contest's title at the time.
    pub title: Option<String>,
    /// The id of the player that it concerns.
    pub player: Option<String>,
    /// What was done.
    pub act: Act,
    /// The id of the assistant who did it, or `None` for the instructor.
    pub staff: Option<String>,
}

impl Store {
    /// Returns a class's latest acts, newest first.
    pub fn ledger_of(&self, class: &str, count: u32) -> Result<Vec<LedgerEntry>, StoreError> {
        let sql = "SELECT at, contest, title, player, act, staff FROM ledger WHERE class = ?1
                   ORDER BY rowid DESC LIMIT ?2";
        let class = class.to_owned();
        self.read(move |db| {
            rows(db, sql, (class, count), |row| {
                let (at, contest, title, player, act, staff): (_, _, _, _, String, _) =
                    row.try_into()?;
                Ok(LedgerEntry { at, contest, title, player, act: from_json(&act)?, staff })
            })
        })
    }
}

/// Records the acts in a change that is about to be applied.
pub(super) fn record(db: &Connection, change: &Change, at: u64) -> Result<()> {
    let json = |act: Act| serde_json::json!(act).to_string();
    let of_class = |class: &str, act| {
        let sql = "INSERT INTO ledger (at, class, act) VALUES (?1, ?2, ?3)";
        run(db, sql, params![at, class, json(act)]).map(drop)
    };
    let of_player = |player: &str, is_named: bool, act| {
        let sql = "INSERT INTO ledger (at, class, player, act)
                   SELECT ?1, class, iif(?3, id, NULL), ?4 FROM players WHERE id = ?2";
        run(db, sql, params![at, player, is_named, json(act)]).map(drop)
    };
    let of_contest = |contest: &Contest, player: Option<&str>, act| {
        let Contest { class, id, title, .. } = contest;
        let sql = "INSERT INTO ledger VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL)";
        run(db, sql, params![at, class, id, title, player, json(act)]).map(drop)
    };
    match change {
        Change::Rename { player, alias } => {
            of_player(player, true, Act::Rename { undone: alias.is_none() })
        }
        Change::Bar { player, barred } => of_player(player, true, Act::Bar { undone: !barred }),
        Change::Erase { player } => of_player(player, false, Act::Erase),
        Change::Roster { class, students } => {
            of_class(class, Act::Roster { students: students.len() })
        }
        Change::Archive { class, archived } => of_class(class, Act::Archive { undone: !archived }),
        Change::Approve { pack, offer } => {
            let act =
                json(Act::Approval { name: String::new(), version: offer.as_ref().map(|it| it.0) });
            let sql = "INSERT INTO ledger (at, class, player, act)
                       SELECT ?1, class, owner, json_set(?3, '$.name', name) FROM packs WHERE id = ?2";
            run(db, sql, params![at, pack, act]).map(drop)
        }
        Change::Contest(new) => {
            let Some(old) = contests::find(db, &new.id)? else { return Ok(()) };
            acts_between(&old, new).into_iter().try_for_each(|(who, act)| of_contest(new, who, act))
        }
        Change::RemoveContest { id } => {
            contests::find(db, id)?.map_or(Ok(()), |old| of_contest(&old, None, Act::Delete))
        }
        Change::Match(_)
        | Change::Save { .. }
        | Change::Settings(_)
        | Change::Class { .. }
        | Change::Seen { .. }
        | Change::Upload(_)
        | Change::RemovePack { .. }
        | Change::AddContest { .. } => Ok(()),
    }
}

/// Lists the acts that turn one state of a contest into another, each with its player.
fn acts_between<'a>(old: &'a Contest, new: &'a Contest) -> Vec<(Option<&'a str>, Act)> {
    let mut acts = Vec::new();
    match (&old.rules, &new.rules) {
        (
            &Rules::Assignment { attempts: from, deadline: old_deadline, released: was_released },
            &Rules::Assignment { attempts: to, deadline, released },
        ) => {
            let is_reopened = old.ended_at.is_some() && new.ended_at.is_none();
            acts.extend((from != to).then_some(Act::Attempts { from, to }));
            acts.extend(
                (old_deadline != deadline || is_reopened).then_some(Act::Deadline { to: deadline }),
            );
            acts.extend((was_released != released).then_some(Act::Release { undone: !released }));
        }
        (Rules::Tournament(before), Rules::Tournament(after)) => {
            let withdrawn = after.withdrawn.difference(&before.withdrawn);
            acts.extend(withdrawn.map(|&entrant| Act::Withdraw { entrant }));
            let awarded = after.walkovers.keys().filter(|it| !before.walkovers.contains_key(it));
            acts.extend(awarded.map(|&bout| Act::Award { bout }));
        }
        _ => {}
    }
    acts.extend((old.ended_at.is_none() && new.ended_at.is_some()).then_some(Act::End));
    let grants = new.grants.iter().filter_map(|(player, &granted)| {
        let before = old.grants.get(player).copied().unwrap_or(0);
        let act = Act::ExtraAttempt { undone: granted < before };
        (granted != before).then_some((Some(player.as_str()), act))
    });
    acts.into_iter().map(|act| (None, act)).chain(grants).collect()
}

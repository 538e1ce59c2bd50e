//! Applies changes to coursework, and records staff's acts in the ledger as it does.

use rusqlite::{Connection, Result, params};

use super::{
    Accommodation, CourseChange, CourseRecord, HandIn, Mark, NewJob, StaffMember, Submission, Task,
    jobs, json, queries,
};
use crate::store::{
    INSTRUCTOR_ID,
    apply::{Effects, query_text, run},
    drafts::{self, DraftChange},
    erase::is_erased,
    ledger::Act,
};

/// Applies a record, unless its id has been seen. It reads no clock and draws no random number.
pub(in crate::store) fn apply(
    db: &Connection,
    record: &CourseRecord,
    effects: &mut Effects,
) -> Result<()> {
    let CourseRecord { id, at, change, .. } = record;
    if run(db, "INSERT OR IGNORE INTO records VALUES (?1, ?2)", params![id, at])? == 0 {
        return Ok(());
    }
    // Typing in the editor must not wake workers, or the pages that follow coursework.
    effects.coursework_changed |= !matches!(change, CourseChange::Draft(DraftChange::Edit(_)));
    effects.snapshot_changed |= matches!(
        change,
        CourseChange::HandIn(_)
            | CourseChange::RemoveHandIn { .. }
            | CourseChange::Scale { .. }
            | CourseChange::Accommodate { .. }
            | CourseChange::Offer { .. }
            | CourseChange::AddStaff(_)
            | CourseChange::RevokeStaff { .. }
    );
    Applier { db, record }.apply()?;
    // A change that came too late, such as a job's second outcome, leaves its file unused.
    let sql = "INSERT OR IGNORE INTO removed_files
               SELECT ?1 WHERE ?1 NOT NULL AND NOT EXISTS (SELECT 1 FROM stored_files WHERE id = ?1)";
    run(db, sql, [change.file()]).map(drop)
}

struct Applier<'a> {
    db: &'a Connection,
    record: &'a CourseRecord,
}

impl Applier<'_> {
    fn apply(&self) -> Result<()> {
        let (db, at) = (self.db, self.record.at);
        match &self.record.change {
            CourseChange::HandIn(hand_in) => self.set_hand_in(hand_in)?,
            CourseChange::RemoveHandIn { id } => {
                self.note(id, None, &Act::Delete)?;
                let sql = "INSERT OR IGNORE INTO removed_versions
                           SELECT id, nullif(player, ?2), name, 1 FROM submissions WHERE hand_in = ?1";
                run(db, sql, [id, INSTRUCTOR_ID])?;
                run(db, "DELETE FROM hand_ins WHERE id = ?1", [id])?;
                remove_contest(db, id)?;
            }
            CourseChange::Submit(submission) => self.submit(submission)?,
            CourseChange::RemoveStaffFile { hand_in, name } => {
                let sql = "DELETE FROM submissions
                           WHERE hand_in = ?1 AND player = ?2 AND name = ?3 COLLATE NOCASE";
                run(db, sql, [hand_in, INSTRUCTOR_ID, name])?;
            }
            CourseChange::Team { hand_in, players, team } => {
                self.set_team(hand_in, players, team.as_deref())?;
            }
            CourseChange::Move { hand_in, players, team } => {
                let moved = players.first().map(String::as_str);
                self.note(hand_in, moved, &Act::Team { alone: team.is_none() })?;
                self.set_team(hand_in, players, team.as_deref())?;
            }
            CourseChange::Scale { contest, scale } => {
                self.note(contest, None, &Act::Points { to: scale.map(|it| it.points) })?;
                run(db, "DELETE FROM scales WHERE contest = ?1", [contest])?;
                let sql = "INSERT INTO scales SELECT ?1, ?2 WHERE ?2 NOT NULL";
                run(db, sql, params![contest, scale.as_ref().map(json)])?;
            }
            CourseChange::Accommodate { contest, player, accommodation } => {
                self.accommodate(contest, player, *accommodation)?;
            }
            CourseChange::Marks { contest, marks } => {
                marks.iter().try_for_each(|(player, mark)| self.set_mark(contest, player, mark))?;
            }
            CourseChange::MarkAgain { hand_in, submissions } => {
                self.note(hand_in, None, &Act::MarkAgain)?;
                let sql = "DELETE FROM jobs WHERE contest = ?1 AND kind = 'mark'
                           AND submission NOT IN (SELECT value FROM json_each(?2))";
                run(db, sql, [hand_in, &json(submissions)])?;
                submissions.iter().try_for_each(|submission| self.enqueue_marking(submission))?;
            }
            CourseChange::Offer { submission, title } => {
                self.offer(submission, title.as_deref())?
            }
            CourseChange::AddStaff(member) => {
                let StaffMember { id, name, role, token_hash, created_at, .. } = member;
                let sql = "INSERT INTO staff VALUES (?1, ?2, ?3 ->> '$', ?4, ?5, NULL, NULL)";
                run(db, sql, params![id, name, json(role), token_hash, created_at])?;
            }
            CourseChange::RevokeStaff { id } => {
                let sql = "UPDATE staff SET revoked_at = coalesce(revoked_at, ?2) WHERE id = ?1";
                run(db, sql, params![id, at])?;
            }
            CourseChange::WorkerSeen { id } => {
                run(db, "UPDATE staff SET seen_at = ?2 WHERE id = ?1", params![id, at])?;
            }
            CourseChange::Enqueue(new) => new.iter().try_for_each(|job| jobs::add(db, job, at))?,
            CourseChange::Lease { job, worker, tries, until, room } => {
                let sql = "UPDATE jobs SET worker = ?2, tries = ?3, leased_until = ?4, room = ?5,
                           lease_number = iif(
                               tries = ?3, lease_number, (SELECT max(lease_number) + 1 FROM jobs)
                           )
                           WHERE id = ?1 AND ended_at IS NULL
                           AND (tries + 1 = ?3 OR (tries = ?3 AND worker = ?2))";
                run(db, sql, params![job, worker, tries, until, room])?;
            }
            CourseChange::EndJob { job, outcome, replays_file } => {
                let sql = "UPDATE jobs SET ended_at = ?2, outcome = ?3, replays_file = ?4
                           WHERE id = ?1 AND ended_at IS NULL";
                run(db, sql, params![job, at, json(outcome), replays_file])?;
                let sql = "DELETE FROM jobs WHERE id IN (
                               SELECT earlier.id
                               FROM jobs AS done JOIN jobs AS earlier USING (submission, kind)
                               WHERE done.id = ?1 AND kind = 'mark' AND earlier.rowid < done.rowid
                               AND done.outcome ->> 'done' NOT NULL
                           )";
                run(db, sql, [job])?;
            }
            CourseChange::Draft(change) => drafts::apply(db, change, at)?,
            CourseChange::RosterColumns { class, layout, cells } => {
                run(db, "INSERT OR REPLACE INTO roster_layouts VALUES (?1, ?2)", [class, layout])?;
                for (player, cells) in cells {
                    let sql = "INSERT OR REPLACE INTO roster_cells
                               SELECT id, ?2 FROM players WHERE id = ?1";
                    run(db, sql, [player, cells])?;
                }
            }
        }
        Ok(())
    }

    fn set_hand_in(&self, new: &HandIn) -> Result<()> {
        let old = queries::hand_ins(self.db)?.into_iter().find(|it| it.id == new.id);
        let sql = "INSERT INTO hand_ins VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET hand_in = ?2, checklist_file = ?3";
        run(self.db, sql, params![new.id, json(new), self.record.change.file()])?;
        let Some(old) = old else { return Ok(()) };
        if old.team_size > 1 && new.team_size == 1 {
            run(self.db, "DELETE FROM teams WHERE hand_in = ?1", [&new.id])?;
        }
        let is_reopened = old.ended_at.is_some() && new.ended_at.is_none();
        let acts = [
            (old.deadline != new.deadline || is_reopened, Act::Deadline { to: new.deadline }),
            (old.points != new.points, Act::Points { to: new.points }),
            (old.late != new.late, Act::LateRule { to: new.late }),
            (old.checklist != new.checklist, Act::Checklist),
            (old.released != new.released, Act::Release { undone: !new.released }),
            (old.ended_at.is_none() && new.ended_at.is_some(), Act::End),
        ];
        acts.iter().filter(|it| it.0).try_for_each(|(_, act)| self.note(&new.id, None, act))
    }

    fn set_team(&self, hand_in: &str, players: &[String], team: Option<&str>) -> Result<()> {
        for player in players {
            run(
                self.db,
                "DELETE FROM teams WHERE hand_in = ?1 AND player = ?2",
                [hand_in, player],
            )?;
            let sql = "INSERT INTO teams SELECT ?1, ?2, ?3 WHERE ?3 NOT NULL";
            run(self.db, sql, params![hand_in, player, team])?;
        }
        Ok(())
    }

    fn submit(&self, submission: &Submission) -> Result<()> {
        let Submission { id, hand_in, player, name, sha256, bytes, received_at, pack } = submission;
        // The upload may have been on its way when its player was erased.
        if is_erased(self.db, player)? {
            return Ok(());
        }
        let sql = "INSERT INTO submissions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, NULL)";
        run(self.db, sql, params![id, hand_in, player, name, sha256, bytes, received_at, pack])?;
        self.enqueue_marking(id)
    }

    /// Replaces any unfinished job of the submission, so that a worker who still has it is ignored.
    /// A job that is done stays until this one is, so that no mark vanishes meanwhile.
    fn enqueue_marking(&self, submission: &str) -> Result<()> {
        let sql = "DELETE FROM jobs
                   WHERE submission = ?1 AND kind = 'mark' AND outcome ->> 'done' IS NULL";
        run(self.db, sql, [submission])?;
        let sql = "SELECT 1 FROM hand_ins WHERE id = ?1 AND hand_in ->> 'checklist' NOT NULL";
        match queries::submission(self.db, submission)? {
            Some(it) if self.db.prepare_cached(sql)?.exists([&it.hand_in])? => {
                let id = format!("{}{submission}", self.record.id);
                let task = Task::Mark { submission: it.id };
                let job = NewJob { id, contest: it.hand_in, owner: it.player, task };
                jobs::add(self.db, &job, self.record.at)
            }
            _ => Ok(()),
        }
    }

    fn accommodate(&self, contest: &str, player: &str, new: Accommodation) -> Result<()> {
        let old = queries::accommodations(self.db)?.remove(&(contest.into(), player.into()));
        let old = old.unwrap_or_default();
        if old.deadline != new.deadline {
            self.note(contest, Some(player), &Act::Extension { to: new.deadline })?;
        }
        if old.speed != new.speed {
            self.note(contest, Some(player), &Act::Speed { to: new.speed })?;
        }
        let sql = "INSERT OR REPLACE INTO accommodations VALUES (?1, ?2, ?3, ?4, ?5)";
        let Accommodation { deadline, speed, usual_deadline } = new;
        run(self.db, sql, params![contest, player, deadline, speed, usual_deadline]).map(drop)
    }

    fn set_mark(&self, contest: &str, player: &str, new: &Mark) -> Result<()> {
        if is_erased(self.db, player)? {
            return Ok(());
        }
        let sql = "SELECT mark FROM marks WHERE contest = ?1 AND player = ?2";
        let old = query_text(self.db, sql, [contest, player])?;
        let old: Mark =
            old.as_deref().map_or_else(|| Ok(Mark::default()), super::super::from_json)?;
        if old == *new {
            return Ok(());
        }
        let mut acts = Vec::new();
        acts.extend(
            (old.points != new.points).then_some(Act::Mark { from: old.points, to: new.points }),
        );
        acts.extend((old.comment != new.comment).then_some(Act::Comment));
        acts.extend(
            (old.chosen != new.chosen).then_some(Act::Choose { undone: new.chosen.is_none() }),
        );
        let checks: std::collections::BTreeSet<_> =
            old.overrides.keys().chain(new.overrides.keys()).collect();
        for check in
            checks.into_iter().filter(|it| old.overrides.get(*it) != new.overrides.get(*it))
        {
            acts.push(Act::Override {
                check: check.clone(),
                passed: new.overrides.get(check).copied(),
            });
        }
        acts.iter().try_for_each(|act| self.note(contest, Some(player), act))?;
        let CourseRecord { at, staff, .. } = self.record;
        let sql = "INSERT OR REPLACE INTO marks VALUES (?1, ?2, ?3, ?4, ?5)";
        run(self.db, sql, params![contest, player, json(new), staff, at]).map(drop)
    }

    /// A student has one game on offer for each hand-in, so a later version replaces the earlier.
    fn offer(&self, submission: &str, title: Option<&str>) -> Result<()> {
        let Some(it) = queries::submission(self.db, submission)? else { return Ok(()) };
        self.note(&it.hand_in, Some(&it.player), &Act::Offer { undone: title.is_none() })?;
        let sql = "UPDATE submissions SET offered_as = iif(id = ?3, ?4, NULL)
                   WHERE hand_in = ?1 AND player = ?2";
        run(self.db, sql, params![it.hand_in, it.player, it.id, title]).map(drop)
    }

    /// Adds an act to the ledger of the class that a contest or a hand-in is for.
    fn note(&self, contest: &str, player: Option<&str>, act: &Act) -> Result<()> {
        let sql = "INSERT INTO ledger
                   SELECT ?1, body ->> 'class', id, body ->> 'title', ?3, ?4, ?5 FROM (
                       SELECT id, hand_in AS body FROM hand_ins
                       UNION ALL SELECT id, contest FROM contests
                   ) WHERE id = ?2";
        let CourseRecord { at, staff, .. } = self.record;
        run(self.db, sql, params![at, contest, player, json(act), staff]).map(drop)
    }
}

/// Removes what belongs to a contest or a hand-in that is being deleted.
pub(in crate::store) fn remove_contest(db: &Connection, id: &str) -> Result<()> {
    for table in ["scales", "accommodations", "marks", "jobs"] {
        run(db, &format!("DELETE FROM {table} WHERE contest = ?1"), [id])?;
    }
    Ok(())
}

/// Removes a player's coursework. A team's work is its other members' too, so one of them keeps it.
pub(in crate::store) fn erase(db: &Connection, player: &str) -> Result<()> {
    for sql in [
        // A file's name may be its author's, so only its extension stays. `rtrim` leaves the name up
        // to its last dot.
        "UPDATE submissions SET name = 'team-work' || iif(
             instr(name, '.'), '.' || replace(name, rtrim(name, replace(name, '.', '')), ''), ''
         ), player = heir
         FROM (
             SELECT own.hand_in AS shared, min(other.player) AS heir
             FROM teams AS own JOIN teams AS other USING (hand_in, team)
             WHERE own.player = ?1 AND other.player != ?1 GROUP BY own.hand_in
         ) WHERE player = ?1 AND hand_in = shared",
        // The team may have relied on this member's extension.
        "INSERT INTO accommodations (contest, player, deadline, usual_deadline)
         SELECT given.contest, other.player, given.deadline, given.usual_deadline
         FROM teams AS own JOIN teams AS other USING (hand_in, team)
         JOIN accommodations AS given ON (given.contest, given.player) = (own.hand_in, own.player)
         JOIN hand_ins ON hand_ins.id = own.hand_in
         WHERE own.player = ?1 AND given.deadline > hand_ins.hand_in ->> 'deadline'
         ON CONFLICT DO UPDATE
         SET (deadline, usual_deadline) = (excluded.deadline, excluded.usual_deadline)
         WHERE coalesce(deadline, 0) < excluded.deadline",
        "DELETE FROM teams WHERE player = ?1",
        "UPDATE jobs SET owner = coalesce((SELECT player FROM submissions WHERE id = submission), '')
         WHERE owner = ?1",
        "DELETE FROM accommodations WHERE player = ?1",
        "DELETE FROM marks WHERE player = ?1",
        "DELETE FROM roster_cells WHERE player = ?1",
        // A forfeit's log may name its program's author.
        "UPDATE jobs SET outcome = json_object('done', '[]') WHERE kind = 'bout' AND EXISTS (
             SELECT 1 FROM submissions WHERE player = ?1 AND instr(outcome, submissions.id)
         )",
    ] {
        run(db, sql, [player])?;
    }
    Ok(())
}

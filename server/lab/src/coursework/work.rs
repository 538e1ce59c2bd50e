//! The rules of a hand-in: whose work is whose, which version counts, and what it earns.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use labcade_storage::store::{
    INSTRUCTOR_ID, Player, Store, StoreSnapshot,
    contests::REMOVED_NAME,
    coursework::{
        CourseChange, HandIn, HandInRecords, Job, LateRule, NewJob, Points, StoredMark, Submission,
        Task,
    },
    new_id, now,
};

use super::answers::{HandInSummary, MarkRow, Marking, MarkingStatus, StudentWork, VersionRow};
use crate::{
    LabError,
    contests::{answers::ContestStatus, no_such_contest},
    staff,
    visibility::student,
};

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

/// Who a description is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Student,
    Staff,
}

/// A hand-in at one moment, with the work of the whole class or of one team.
pub struct HandInState<'a> {
    pub hand_in: &'a HandIn,
    pub snapshot: &'a StoreSnapshot,
    pub records: HandInRecords,
    /// The snapshot has every student, but hardly any guest.
    guests: HashMap<String, Player>,
    now: u64,
}

/// One student's work, which they share with their team.
pub struct Work<'a> {
    state: &'a HandInState<'a>,
    pub player: &'a str,
    /// The ids of the team's members, or of the student alone.
    pub members: Vec<&'a str>,
    /// The members' versions, oldest first.
    pub versions: Vec<&'a Submission>,
}

impl<'a> HandInState<'a> {
    /// Reads one player's team's work, or with no player the whole class's.
    pub fn load(
        store: &Store,
        snapshot: &'a StoreSnapshot,
        hand_in: &'a HandIn,
        player: Option<&str>,
    ) -> Result<Self, LabError> {
        let records = store.course().hand_in(&hand_in.id, player)?;
        let people: BTreeSet<_> = people_in(&records).chain(player).collect();
        let guests =
            store.players(people.into_iter().filter(|it| !snapshot.players.contains_key(*it)))?;
        Ok(Self { hand_in, snapshot, records, guests, now: now() })
    }

    pub fn work_of(&'a self, player: &'a str) -> Work<'a> {
        let teams = &self.records.teams;
        let members: Vec<_> = match teams.get(player) {
            Some(team) => teams.iter().filter(|it| it.1 == team).map(|it| it.0.as_str()).collect(),
            None => vec![player],
        };
        let versions = self.records.submissions.iter().filter(|it| members.contains(&&*it.player));
        Work { state: self, player, versions: versions.collect(), members }
    }

    /// Lists the work of the roster's students in its order, and then of anyone else who has any.
    pub fn everyone(&'a self) -> Vec<Work<'a>> {
        let students = self.snapshot.players.values();
        let roster = students.filter(|it| it.class == self.hand_in.class && it.position.is_some());
        let ids: BTreeSet<_> =
            roster.map(|it| it.id.as_str()).chain(people_in(&self.records)).collect();
        let mut ids: Vec<_> = ids.into_iter().filter(|id| *id != INSTRUCTOR_ID).collect();
        ids.sort_by_cached_key(|id| {
            (self.person(id).and_then(|it| it.position).unwrap_or(u32::MAX), self.name_of(id))
        });
        ids.into_iter().map(|id| self.work_of(id)).collect()
    }

    /// Lists the latest version of each file that staff have handed in, by name.
    pub fn staff_files(&self) -> Vec<&Submission> {
        let own = self.records.submissions.iter().filter(|it| it.player == INSTRUCTOR_ID);
        own.map(|it| (it.name.to_lowercase(), it))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect()
    }

    pub fn person(&self, id: &str) -> Option<&Player> {
        self.snapshot.players.get(id).or_else(|| self.guests.get(id))
    }

    pub fn name_of(&self, id: &str) -> String {
        let unknown = if id == INSTRUCTOR_ID { "Instructor" } else { REMOVED_NAME };
        self.person(id).map_or(unknown, Player::shown_name).into()
    }
}

fn people_in(records: &HandInRecords) -> impl Iterator<Item = &str> {
    let authors = records.submissions.iter().map(|it| &it.player);
    authors.chain(records.teams.keys()).chain(records.marks.keys()).map(String::as_str)
}

impl<'a> Work<'a> {
    /// Returns the latest of the members' deadlines, since one's extension must be of use to them.
    pub fn deadline(&self) -> Option<u64> {
        let HandInState { hand_in, snapshot, .. } = self.state;
        let of = |member| {
            snapshot.course.accommodation(&hand_in.id, member).deadline_beside(hand_in.deadline)
        };
        self.members.iter().map(|it| of(it)).max_by_key(|it| it.unwrap_or(u64::MAX)).flatten()
    }

    /// Counts the days that have begun between the deadline and a time.
    pub fn days_late(&self, time: u64) -> u64 {
        let deadline = self.deadline().filter(|_| self.player != INSTRUCTOR_ID);
        deadline.map_or(0, |deadline| time.saturating_sub(deadline).div_ceil(SECONDS_PER_DAY))
    }

    /// Checks that the student may hand in work that arrives at this time.
    pub fn check_open(&self, time: u64) -> Result<(), &'static str> {
        let HandInState { hand_in, snapshot, .. } = self.state;
        let mut people = snapshot.players.values();
        let has_roster = people.any(|it| it.class == hand_in.class && it.position.is_some());
        match student(self.player, snapshot) {
            _ if self.player == INSTRUCTOR_ID => Ok(()),
            None if has_roster => Err("sign in with your personal code to hand in"),
            _ if hand_in.ended_at.is_some_and(|end| time >= end) => Err("this hand-in has closed"),
            _ if hand_in.late == LateRule::Refuse && self.days_late(time) > 0 => {
                Err("the deadline has passed, and this hand-in takes no late work")
            }
            _ => Ok(()),
        }
    }

    /// Returns the version that counts: staff's choice, or else the last that came in time, or else
    /// the last. Where late work has a price, a student may choose to pay it.
    pub fn counting(&self) -> Option<&'a Submission> {
        self.counting_with(self.stored_mark().and_then(|it| it.mark.chosen.as_ref()))
    }

    /// Returns the version that would count if staff had made this choice.
    pub fn counting_with(&self, chosen: Option<&String>) -> Option<&'a Submission> {
        let latest = || self.versions.iter().rev().copied();
        let has_price = matches!(self.state.hand_in.late, LateRule::PercentPerDay(_));
        latest()
            .find(|it| Some(&it.id) == chosen)
            .or_else(|| latest().find(|it| has_price || self.days_late(it.received_at) == 0))
            .or_else(|| latest().next())
    }

    pub fn stored_mark(&self) -> Option<&'a StoredMark> {
        self.state.records.marks.get(self.player)
    }

    pub fn marking(&self, version: &Submission, reader: Reader) -> Option<Marking> {
        self.marking_among(&self.state.records.markings, version, reader)
    }

    fn marking_among(
        &self,
        jobs: &BTreeMap<String, Job>,
        version: &Submission,
        reader: Reader,
    ) -> Option<Marking> {
        let HandInState { hand_in, now, .. } = self.state;
        let job = jobs.get(&version.id).filter(|_| hand_in.checklist.is_some())?;
        let mark = self.stored_mark().map(|it| &it.mark);
        let mark = mark.filter(|it| it.submission.as_ref() == Some(&version.id));
        let mark = mark.filter(|_| reader == Reader::Staff || hand_in.released);
        let mut marking = Marking::of(job, mark.map_or(&BTreeMap::new(), |it| &it.overrides), *now);
        if reader == Reader::Student {
            marking.hide_from_student();
        }
        Some(marking)
    }

    pub fn mark(&self) -> MarkRow {
        let HandInState { hand_in, snapshot, records, .. } = self.state;
        let (counting, stored) = (self.counting(), self.stored_mark());
        // An earlier marking is kept only while the latest is waiting, or has failed.
        let marking = counting.and_then(|version| {
            let among = |jobs| self.marking_among(jobs, version, Reader::Staff);
            among(&records.earlier_markings).or_else(|| among(&records.markings))
        });
        let marking = marking.filter(|it| it.status == MarkingStatus::Marked);
        let computed = marking.zip(hand_in.points);
        let computed =
            computed.map(|(it, points)| points.share(it.score.into(), it.max_score.into()));
        // A typed mark does not pay for a version that came after the one that it was given for.
        let typed = stored.map(|it| &it.mark).filter(|mark| mark.points.is_some());
        let judged = typed.and_then(|mark| {
            self.versions.iter().copied().find(|it| Some(&it.id) == mark.submission.as_ref())
        });
        let judged = counting.into_iter().chain(judged).min_by_key(|it| it.received_at);
        let percent = match (hand_in.late, judged) {
            (LateRule::PercentPerDay(percent), Some(it)) => {
                u64::from(percent) * self.days_late(it.received_at)
            }
            _ => 0,
        };
        let penalty = hand_in.points.filter(|_| percent > 0).map(|it| it.share(percent, 100));
        let marked = stored.filter(|it| it.mark.points.is_some() || !it.mark.overrides.is_empty());
        MarkRow {
            outdated: marked
                .is_some_and(|it| it.mark.submission.as_ref() != counting.map(|it| &it.id)),
            ..mark_row(snapshot, stored, computed, penalty)
        }
    }

    pub fn version_row(&self, version: &Submission, reader: Reader) -> VersionRow {
        let Submission { id, player, name, sha256, bytes, received_at, .. } = version.clone();
        let mut marking = self.marking(version, reader);
        marking.iter_mut().for_each(|marking| marking.link_replays(&id));
        VersionRow {
            late: self.days_late(received_at) > 0,
            by: self.state.name_of(&player),
            counts: self.counting().is_some_and(|it| it.id == id),
            offered_as: self
                .state
                .snapshot
                .course
                .handed_in
                .get(&id)
                .and_then(|it| it.offered_as.clone()),
            id,
            sha256,
            received_at,
            name,
            bytes,
            marking,
        }
    }

    /// Describes the work with every version.
    pub fn describe(&self, reader: Reader) -> StudentWork {
        let versions = self.versions.iter().rev().map(|it| self.version_row(it, reader));
        self.describe_with(versions.collect(), reader)
    }

    /// Describes the work for staff's table of the class.
    pub fn describe_briefly(&self) -> StudentWork {
        let mut counting = self.counting().map(|it| self.version_row(it, Reader::Staff));
        counting.iter_mut().flat_map(|it| &mut it.marking).for_each(|it| it.checks.clear());
        self.describe_with(Vec::from_iter(counting), Reader::Staff)
    }

    fn describe_with(&self, versions: Vec<VersionRow>, reader: Reader) -> StudentWork {
        let (state, person) = (self.state, self.state.person(self.player));
        let others = self.members.iter().filter(|member| **member != self.player);
        StudentWork {
            player_id: self.player.into(),
            name: state.name_of(self.player),
            student_id: person.map(|it| it.student_id.clone()).unwrap_or_default(),
            enrolled: person.is_some_and(|it| it.position.is_some()),
            team: state.records.teams.get(self.player).cloned(),
            teammates: others.map(|member| state.name_of(member)).collect(),
            deadline: self.deadline(),
            extended: self.deadline() != state.hand_in.deadline,
            version_count: self.versions.len(),
            versions,
            mark: (reader == Reader::Staff || state.hand_in.released).then(|| self.mark()),
        }
    }
}

/// Puts together what staff decided and what was computed.
pub fn mark_row(
    snapshot: &StoreSnapshot,
    stored: Option<&StoredMark>,
    computed: Option<Points>,
    penalty: Option<Points>,
) -> MarkRow {
    let given = stored.and_then(|it| it.mark.points);
    MarkRow {
        mark: given.or(computed).map(|mark| mark.less(penalty.unwrap_or_default())),
        given,
        computed,
        penalty,
        comment: stored.map(|it| it.mark.comment.clone()).unwrap_or_default(),
        by: stored.map(|it| staff::name_of(snapshot, it.staff.as_deref())),
        at: stored.map(|it| it.at),
        chosen: stored.is_some_and(|it| it.mark.chosen.is_some()),
        outdated: false,
    }
}

pub fn summary(hand_in: &HandIn) -> HandInSummary {
    let HandIn { id, title, instructions, deadline, points, late, team_size, .. } = hand_in.clone();
    let closed = hand_in.ended_at.is_some();
    let has_ended = closed || deadline.is_some_and(|deadline| deadline < now());
    HandInSummary {
        id,
        kind: "hand-in",
        title,
        instructions,
        deadline,
        points,
        late,
        team_size,
        checklist: hand_in.checklist.as_ref().map(|it| it.name.clone()),
        released: hand_in.released,
        created_at: hand_in.created_at,
        state: if has_ended { ContestStatus::Ended } else { ContestStatus::Running },
        closed,
    }
}

/// Sends each version to be marked that has come to count since its class was last marked. With a
/// player, this looks only at their team's work.
pub fn mark_what_counts(store: &Store, id: &str, player: Option<&str>) -> Result<(), LabError> {
    let snapshot = store.snapshot();
    let Some(hand_in) = snapshot.course.hand_in(id).filter(|it| it.checklist.is_some()) else {
        return Ok(());
    };
    let state = HandInState::load(store, &snapshot, hand_in, player)?;
    let counting = state.everyone().iter().filter_map(Work::counting).collect::<Vec<_>>();
    let unmarked = counting.into_iter().filter(|it| !state.records.markings.contains_key(&it.id));
    let unmarked: BTreeMap<_, _> = unmarked.map(|it| (&it.id, &it.player)).collect();
    let jobs = Vec::from_iter(unmarked.into_iter().map(|(version, owner)| NewJob {
        id: new_id(),
        contest: hand_in.id.clone(),
        owner: owner.clone(),
        task: Task::Mark { submission: version.clone() },
    }));
    if !jobs.is_empty() {
        store.commit_course(CourseChange::Enqueue(jobs))?;
    }
    Ok(())
}

/// Lists the ids of a hand-in's versions that count, in the roster's order, and then of the staff's
/// files.
pub fn work_that_counts(store: &Store, id: &str, class: &str) -> Result<Vec<String>, LabError> {
    let snapshot = store.snapshot();
    let hand_in = snapshot.course.hand_in(id).filter(|it| it.class == class);
    let state = HandInState::load(store, &snapshot, hand_in.ok_or_else(no_such_contest)?, None)?;
    let (everyone, mut seen) = (state.everyone(), BTreeSet::new());
    let versions = everyone.iter().filter_map(Work::counting).chain(state.staff_files());
    Ok(versions.filter(|it| seen.insert(&it.id)).map(|it| it.id.clone()).collect())
}

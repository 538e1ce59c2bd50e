//! Setting and changing hand-ins, and reading how they stand.

use std::{collections::BTreeSet, ops::RangeInclusive, sync::Arc};

use labcade_engine::Viewer;
use labcade_storage::store::{
    INSTRUCTOR_ID, NewFile, Store, StoreError,
    contests::{Contest, Entrant, Rules},
    coursework::{ChecklistSource, CourseChange, HandIn, LateRule, Points},
    new_id, now,
};
use serde::Deserialize;

use super::{
    answers::{HandInDetails, HandInSummary, HandInWork},
    find, no_such_submission, normalize_lines,
    work::{HandInState, Reader, mark_what_counts, summary},
};
use crate::{
    EditLock, LabError,
    classes::Classes,
    contests::{Timestamp, check_range, normalize_title, present},
    packs::safe_file_name,
    staff::Actor,
    visibility::{class_of, player_id},
};

const MAX_INSTRUCTION_CHARS: usize = 10_000;
const TEAM_SIZES: RangeInclusive<u32> = 1..=20;

/// Sets, changes, deletes and describes hand-ins.
pub struct HandIns {
    store: Arc<Store>,
    edit_lock: Arc<EditLock>,
    classes: Arc<Classes>,
}

/// The body that sets or changes a hand-in. A field that is left out stays as it is, and null
/// removes a deadline, the points or the checklist.
#[derive(Deserialize)]
pub struct HandInSettings {
    #[serde(rename = "kind")]
    _kind: Option<String>,
    class: Option<String>,
    #[serde(default)]
    title: String,
    instructions: Option<String>,
    #[serde(default, deserialize_with = "present")]
    deadline: Option<Option<Timestamp>>,
    #[serde(default, deserialize_with = "present")]
    points: Option<Option<Points>>,
    late: Option<LateRule>,
    team_size: Option<u32>,
    /// The name of a shipped checklist. The caller must have checked that there is one.
    #[serde(default, deserialize_with = "present")]
    pub checklist: Option<Option<String>>,
    released: Option<bool>,
}

impl HandInSettings {
    fn apply_to(&self, hand_in: &mut HandIn) -> Result<(), LabError> {
        if let Some(title) = normalize_title(&self.title)? {
            hand_in.title = title;
        }
        if let Some(text) = &self.instructions {
            hand_in.instructions =
                normalize_lines(text, "the instructions", MAX_INSTRUCTION_CHARS)?;
        }
        if let Some(deadline) = &self.deadline {
            hand_in.deadline = deadline.as_ref().map(Timestamp::seconds).transpose()?;
            hand_in.ended_at = None;
        }
        if let Some(LateRule::PercentPerDay(percent)) = self.late {
            check_range("the percentage for each day", percent.into(), 0..=100)?;
        }
        if let Some(name) = &self.checklist {
            let shipped =
                |name: &String| ChecklistSource { name: name.trim().to_lowercase(), file: None };
            hand_in.checklist = name.as_ref().map(shipped);
        }
        hand_in.points = self.points.unwrap_or(hand_in.points);
        hand_in.late = self.late.unwrap_or(hand_in.late);
        hand_in.team_size = check_range(
            "the size of a team",
            self.team_size.unwrap_or(hand_in.team_size),
            TEAM_SIZES,
        )?;
        hand_in.released = self.released.unwrap_or(hand_in.released);
        Ok(())
    }
}

impl HandIns {
    pub(crate) fn new(
        store: &Arc<Store>,
        edit_lock: &Arc<EditLock>,
        classes: &Arc<Classes>,
    ) -> Self {
        Self { store: store.clone(), edit_lock: edit_lock.clone(), classes: classes.clone() }
    }

    /// Returns true if a hand-in has this id. This never blocks.
    pub fn exists(&self, id: &str) -> bool {
        self.store.snapshot().course.hand_in(id).is_some()
    }

    /// Returns true if a viewer's class has a hand-in, or a contest with points. This never blocks.
    pub fn class_has_coursework(&self, viewer: &Viewer) -> bool {
        let snapshot = self.store.snapshot();
        let with_points = snapshot.course.scales.keys().filter_map(|id| snapshot.contest(id));
        let classes = snapshot.course.hand_ins.iter().map(|it| &it.class);
        classes.chain(with_points.map(|it| &it.class)).any(|it| it == class_of(viewer, &snapshot))
    }

    /// Lists a class's hand-ins, newest first. This never blocks.
    pub fn list(&self, class: Option<&str>) -> Result<Vec<HandInSummary>, LabError> {
        let (class, snapshot) = (self.classes.find(class)?.id, self.store.snapshot());
        Ok(snapshot
            .course
            .hand_ins
            .iter()
            .rev()
            .filter(|it| it.class == class)
            .map(summary)
            .collect())
    }

    /// Describes the whole class's work.
    pub fn details(&self, id: &str) -> Result<HandInDetails, LabError> {
        let snapshot = self.store.snapshot();
        let hand_in = find(&Viewer::Instructor, id, &snapshot)?;
        let state = HandInState::load(&self.store, &snapshot, hand_in, None)?;
        let staff = state.work_of(INSTRUCTOR_ID);
        Ok(HandInDetails {
            summary: summary(hand_in),
            rows: state.everyone().iter().map(|work| work.describe_briefly()).collect(),
            staff_files: state
                .staff_files()
                .iter()
                .map(|it| staff.version_row(it, Reader::Staff))
                .collect(),
        })
    }

    /// Describes the work of the player with this id, for staff.
    pub fn work_of(&self, id: &str, player: &str) -> Result<HandInWork, LabError> {
        self.describe(&Viewer::Instructor, id, player, Reader::Staff)
    }

    /// Describes a viewer's own work.
    pub fn own_work(&self, viewer: &Viewer, id: &str) -> Result<HandInWork, LabError> {
        // No player has the empty id, so a viewer who has not signed in stands as a new guest would.
        self.describe(viewer, id, player_id(viewer).unwrap_or_default(), Reader::Student)
    }

    /// Describes a viewer's own work for each of their class's hand-ins, newest first.
    pub fn all_own_work(&self, viewer: &Viewer) -> Result<Vec<HandInWork>, LabError> {
        let listed = self.list(Some(class_of(viewer, &self.store.snapshot())))?;
        listed.iter().map(|hand_in| self.own_work(viewer, &hand_in.id)).collect()
    }

    fn describe(
        &self,
        viewer: &Viewer,
        id: &str,
        player: &str,
        reader: Reader,
    ) -> Result<HandInWork, LabError> {
        let snapshot = self.store.snapshot();
        let hand_in = find(viewer, id, &snapshot)?;
        let state = HandInState::load(&self.store, &snapshot, hand_in, Some(player))?;
        let work = state.work_of(player);
        let refusal = work.check_open(now()).err().map(String::from);
        Ok(HandInWork { summary: summary(hand_in), work: work.describe(reader), refusal })
    }

    /// Sets a hand-in, and returns its id.
    pub fn create(&self, settings: &HandInSettings) -> Result<String, LabError> {
        let mut hand_in = HandIn {
            id: String::new(),
            class: self.classes.find_active(settings.class.as_deref())?.id,
            title: "Hand-in".into(),
            instructions: String::new(),
            deadline: None,
            points: None,
            late: LateRule::default(),
            team_size: 1,
            checklist: None,
            released: false,
            created_at: now(),
            ended_at: None,
        };
        settings.apply_to(&mut hand_in)?;
        self.add(hand_in, None)
    }

    /// Sets a hand-in with another's terms and none of its work, as for the next milestone. Teams
    /// stay together. Returns the new id.
    pub fn copy(&self, id: &str) -> Result<String, LabError> {
        let snapshot = self.store.snapshot();
        let mut hand_in = find(&Viewer::Instructor, id, &snapshot)?.clone();
        let teams = self.store.course().hand_in(&hand_in.id, None)?.teams;
        hand_in.deadline = hand_in.deadline.filter(|deadline| *deadline > now());
        (hand_in.released, hand_in.created_at, hand_in.ended_at) = (false, now(), None);
        let mut copied = None;
        if let Some(file) = hand_in.checklist.as_mut().and_then(|it| it.file.as_mut()) {
            let bytes =
                std::fs::read(self.store.course_files().path(file)).map_err(LabError::internal)?;
            *file = copied.insert(self.new_file(&bytes)?).id().into();
        }
        let id = self.add(hand_in, copied)?;
        for team in teams.values().collect::<BTreeSet<_>>() {
            let players = teams.iter().filter(|it| it.1 == team).map(|it| it.0.clone()).collect();
            let (hand_in, team) = (id.clone(), Some(team.clone()));
            self.store.commit_course(CourseChange::Team { hand_in, players, team })?;
        }
        Ok(id)
    }

    /// Changes a hand-in. A new deadline also opens one that was closed.
    pub fn update(&self, id: &str, settings: &HandInSettings) -> Result<(), LabError> {
        self.modify(id, None, |hand_in| settings.apply_to(hand_in))
    }

    /// Gives a hand-in a checklist of the instructor's own. The caller must have checked the file.
    pub fn upload_checklist(&self, id: &str, name: &str, bytes: &[u8]) -> Result<(), LabError> {
        let file = self.new_file(bytes)?;
        let source = ChecklistSource { name: safe_file_name(name), file: Some(file.id().into()) };
        self.modify(id, Some(file), |hand_in| {
            hand_in.checklist = Some(source);
            Ok(())
        })
    }

    /// Stops taking work, from everyone.
    pub fn close(&self, id: &str) -> Result<(), LabError> {
        self.modify(id, None, |hand_in| {
            hand_in.ended_at.get_or_insert(now());
            Ok(())
        })
    }

    /// Deletes a hand-in with all its work and marks.
    pub fn remove(&self, id: &str) -> Result<(), LabError> {
        let (_guard, snapshot) = (self.edit_lock.acquire()?, self.store.snapshot());
        let id = find(&Viewer::Instructor, id, &snapshot)?.id.clone();
        let is_its_work = |version: &str| {
            snapshot.course.handed_in.get(version).is_some_and(|it| it.hand_in == id)
        };
        let mut marked =
            snapshot.contests.iter().filter(|it| snapshot.course.scales.contains_key(&it.id));
        if let Some(Contest { title, .. }) = marked.find(|it| has_entrant(it, is_its_work)) {
            return Err(LabError::conflict(format!(
                "the marks of {title} rest on this hand-in; first delete that, or remove its points"
            )));
        }
        Ok(self.store.commit_course(CourseChange::RemoveHandIn { id })?)
    }

    /// Removes a file of the staff's, with its earlier versions.
    pub fn remove_staff_file(&self, version: &str) -> Result<(), LabError> {
        let (_guard, snapshot) = (self.edit_lock.acquire()?, self.store.snapshot());
        let file = self.store.course().submission(version)?.ok_or_else(no_such_submission)?;
        if file.player != INSTRUCTOR_ID {
            return Err(LabError::conflict(
                "a student's work goes only with its hand-in, or by Erase",
            ));
        }
        let mut in_use = snapshot.course.handed_in.values().filter(|it| it.hand_in == file.hand_in);
        if in_use.any(|it| it.player == INSTRUCTOR_ID && it.name.eq_ignore_ascii_case(&file.name)) {
            return Err(LabError::conflict("this file is in a tournament or the lobby"));
        }
        let change = CourseChange::RemoveStaffFile { hand_in: file.hand_in, name: file.name };
        Ok(self.store.commit_course(change)?)
    }

    /// Sends each student's latest version, and the one that counts, to be marked again. Any other
    /// is marked again if it comes to count.
    pub fn mark_again(&self, actor: &Actor, id: &str) -> Result<(), LabError> {
        let snapshot = self.store.snapshot();
        let hand_in = find(&Viewer::Instructor, id, &snapshot)?;
        if hand_in.checklist.is_none() {
            return Err(LabError::conflict("this hand-in has no checklist"));
        }
        let state = HandInState::load(&self.store, &snapshot, hand_in, None)?;
        let everyone = state.everyone();
        let versions = everyone.iter().flat_map(|it| [it.counting(), it.versions.last().copied()]);
        let ids: BTreeSet<_> =
            versions.flatten().chain(state.staff_files()).map(|it| &it.id).collect();
        let submissions = ids.into_iter().cloned().collect();
        let change = CourseChange::MarkAgain { hand_in: hand_in.id.clone(), submissions };
        Ok(self.store.commit_course(actor.record(change))?)
    }

    fn new_file(&self, bytes: &[u8]) -> Result<NewFile, StoreError> {
        Ok(self.store.course_files().create_with(bytes)?)
    }

    fn add(&self, mut hand_in: HandIn, file: Option<NewFile>) -> Result<String, LabError> {
        let _guard = self.edit_lock.acquire()?;
        // The ids of the other contests start with another letter.
        let mut ids = std::iter::repeat_with(|| format!("h{:.5}", new_id()));
        hand_in.id = ids.find(|id| !self.exists(id)).unwrap_or_default();
        let id = hand_in.id.clone();
        self.store.commit_with_file(CourseChange::HandIn(hand_in.into()), file)?;
        Ok(id)
    }

    /// Lets `change` edit a copy of a hand-in, and stores the copy if `change` succeeds.
    fn modify(
        &self,
        id: &str,
        file: Option<NewFile>,
        change: impl FnOnce(&mut HandIn) -> Result<(), LabError>,
    ) -> Result<(), LabError> {
        let (_guard, snapshot) = (self.edit_lock.acquire()?, self.store.snapshot());
        let old = find(&Viewer::Instructor, id, &snapshot)?;
        let mut new = old.clone();
        change(&mut new)?;
        if old.team_size > 1 && new.team_size == 1 {
            let state = HandInState::load(&self.store, &snapshot, old, None)?;
            if state.everyone().iter().any(|it| it.members.len() > 1 && !it.versions.is_empty()) {
                return Err(LabError::conflict(
                    "a team has handed in, so this cannot be done alone",
                ));
            }
        }
        let has_new_checklist = new.checklist.is_some() && new.checklist != old.checklist;
        self.store.commit_with_file(CourseChange::HandIn(new.into()), file)?;
        if has_new_checklist {
            self.mark_again(&Actor::Instructor, id)
        } else {
            mark_what_counts(&self.store, id, None)
        }
    }
}

/// Returns true if a contest is a tournament in which a version that passes a test takes part.
fn has_entrant(contest: &Contest, passes: impl Fn(&str) -> bool) -> bool {
    let Rules::Tournament(tournament) = &contest.rules else { return false };
    tournament.entrants.iter().any(|it| matches!(it, Entrant::Fighter(version) if passes(version)))
}

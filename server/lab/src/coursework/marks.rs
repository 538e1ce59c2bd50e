//! Marks and comments, and students' own deadlines and speeds, in any kind of contest.

use std::{collections::BTreeMap, sync::Arc};

use labcade_engine::Viewer;
use labcade_match::Speed;
use labcade_storage::store::{
    Store, StoreSnapshot,
    contests::{Contest, Entrant, Rules},
    coursework::{Accommodation, CourseChange, HandIn, Mark, Points, StoredMark},
};
use serde::Deserialize;

use super::{
    answers::{ContestMark, MarkRow, OwnMark},
    no_such_submission, normalize_lines,
    work::{HandInState, Reader, Work, mark_row, mark_what_counts},
};
use crate::{
    EditLock, LabError,
    contests::{Contests, Timestamp, no_such_contest, present},
    players::Players,
    staff::Actor,
    visibility::{class_of, player_id},
};

const MAX_COMMENT_CHARS: usize = 10_000;

/// Stores what staff decide about one student, and works out the marks. A student is named by an
/// id, a student id or a name.
pub struct Marks {
    store: Arc<Store>,
    edit_lock: Arc<EditLock>,
    players: Arc<Players>,
    contests: Arc<Contests>,
}

/// The body of `PUT …/mark`. A field that is left out stays as it is, and null takes it back.
#[derive(Deserialize)]
pub struct MarkUpdate {
    #[serde(default, deserialize_with = "present")]
    mark: Option<Option<Points>>,
    #[serde(default, deserialize_with = "present")]
    comment: Option<Option<String>>,
    /// Verdicts by the checks' ids.
    #[serde(default)]
    overrides: BTreeMap<String, Option<bool>>,
    /// The id of the version that is to count.
    #[serde(default, deserialize_with = "present")]
    version: Option<Option<String>>,
    /// Whether the student's teammates keep the marks that they have.
    #[serde(default)]
    alone: bool,
    #[serde(default)]
    replaces: Replaced,
}

/// What the sender of an update last saw, so that two who mark at once do not overwrite each other.
#[derive(Default, Deserialize)]
struct Replaced {
    #[serde(default, deserialize_with = "present")]
    mark: Option<Option<Points>>,
    comment: Option<String>,
}

/// One contest's marks, for the gradebook.
pub struct GradebookColumn {
    /// The contest's id.
    pub id: String,
    /// The contest's title.
    pub title: String,
    /// What full marks are.
    pub points: Points,
    /// The mark of each player who has one, by their id.
    pub marks: BTreeMap<String, Points>,
}

/// A contest of any kind.
enum Marked<'a> {
    HandIn(&'a HandIn),
    Played(&'a Contest),
}

impl<'a> Marked<'a> {
    fn find(snapshot: &'a StoreSnapshot, id: &str) -> Result<Self, LabError> {
        let played = || snapshot.contest(id).map(Self::Played);
        snapshot.course.hand_in(id).map(Self::HandIn).or_else(played).ok_or_else(no_such_contest)
    }

    fn id_and_class(&self) -> (&'a str, &'a str) {
        match *self {
            Self::HandIn(HandIn { id, class, .. }) | Self::Played(Contest { id, class, .. }) => {
                (id, class)
            }
        }
    }
}

impl Replaced {
    fn check(&self, stored: Option<&StoredMark>) -> Result<(), LabError> {
        let (points, comment) = stored.map_or((None, ""), |it| (it.mark.points, &it.mark.comment));
        if self.mark.is_some_and(|seen| seen != points)
            || self.comment.as_ref().is_some_and(|seen| seen != comment)
        {
            return Err(LabError::conflict("someone else has changed this mark or comment"));
        }
        Ok(())
    }
}

impl MarkUpdate {
    fn apply_to(&self, mark: &mut Mark) -> Result<(), LabError> {
        mark.points = self.mark.unwrap_or(mark.points);
        if let Some(comment) = &self.comment {
            mark.comment = normalize_lines(
                comment.as_deref().unwrap_or_default(),
                "the comment",
                MAX_COMMENT_CHARS,
            )?;
        }
        Ok(())
    }
}

impl Marks {
    pub(crate) fn new(
        store: &Arc<Store>,
        edit_lock: &Arc<EditLock>,
        players: &Arc<Players>,
        contests: &Arc<Contests>,
    ) -> Self {
        let (store, edit_lock) = (store.clone(), edit_lock.clone());
        Self { store, edit_lock, players: players.clone(), contests: contests.clone() }
    }

    /// Returns the id of the student whom staff have named in a contest.
    pub fn resolve(&self, id: &str, player: &str) -> Result<String, LabError> {
        let snapshot = self.store.snapshot();
        match self.store.players([player])?.into_values().next() {
            // A guest moves to whichever class is being taught, and their work stays behind.
            Some(guest) if guest.code.is_none() => Ok(guest.id),
            _ => self.players.resolve(Marked::find(&snapshot, id)?.id_and_class().1, player),
        }
    }

    /// Changes a student's mark, and their teammates' too unless the update says otherwise.
    pub fn set_mark(
        &self,
        actor: &Actor,
        id: &str,
        player: &str,
        update: &MarkUpdate,
    ) -> Result<(), LabError> {
        let player = self.resolve(id, player)?;
        let (_guard, snapshot) = (self.edit_lock.acquire()?, self.store.snapshot());
        let contest = Marked::find(&snapshot, id)?;
        let marks = match contest {
            Marked::HandIn(hand_in) => {
                let state = HandInState::load(&self.store, &snapshot, hand_in, Some(&player))?;
                update.replaces.check(state.records.marks.get(&player))?;
                let mut members: Vec<_> =
                    state.work_of(&player).members.into_iter().map(String::from).collect();
                members.retain(|member| !update.alone || *member == player);
                let marked = members
                    .into_iter()
                    .map(|it| Ok((it.clone(), changed_mark(&state.work_of(&it), update)?)));
                marked.collect::<Result<_, LabError>>()?
            }
            Marked::Played(_) if update.version.is_some() || !update.overrides.is_empty() => {
                return Err(LabError::invalid("only a hand-in has versions and checks"));
            }
            Marked::Played(contest) => {
                let stored = self.store.course().marks(&contest.id)?.remove(&player);
                update.replaces.check(stored.as_ref())?;
                let mut mark = stored.map(|it| it.mark).unwrap_or_default();
                update.apply_to(&mut mark)?;
                vec![(player.clone(), mark)]
            }
        };
        let contest = contest.id_and_class().0.into();
        self.store.commit_course(actor.record(CourseChange::Marks { contest, marks }))?;
        mark_what_counts(&self.store, id, Some(&player))
    }

    /// Gives a student their own deadline for a hand-in or an assignment, or takes it back.
    pub fn set_deadline(
        &self,
        actor: &Actor,
        id: &str,
        player: &str,
        time: Option<&Timestamp>,
    ) -> Result<(), LabError> {
        let deadline = time.map(Timestamp::seconds).transpose()?;
        self.accommodate(actor, id, player, |contest, own| match contest {
            Marked::HandIn(HandIn { deadline: usual, .. })
            | Marked::Played(Contest {
                rules: Rules::Assignment { deadline: usual, .. }, ..
            }) => Ok(Accommodation { deadline, usual_deadline: deadline.and(*usual), ..own }),
            Marked::Played(_) => Err("only a hand-in or an assignment has a deadline"),
        })
    }

    /// Gives a student their own speed in an assignment or a heat, or takes it back.
    pub fn set_speed(
        &self,
        actor: &Actor,
        id: &str,
        player: &str,
        speed: Option<u8>,
    ) -> Result<(), LabError> {
        self.accommodate(actor, id, player, |contest, own| match contest {
            Marked::HandIn(_) | Marked::Played(Contest { rules: Rules::Tournament(_), .. }) => {
                Err("only an assignment or a heat has a speed for one student")
            }
            _ if speed.is_some_and(|it| Speed::from_percent(it).is_none()) => {
                Err("the speed is 25, 50, 75 or 100 per cent")
            }
            Marked::Played(_) => Ok(Accommodation { speed, ..own }),
        })
    }

    fn accommodate(
        &self,
        actor: &Actor,
        id: &str,
        player: &str,
        change: impl FnOnce(&Marked<'_>, Accommodation) -> Result<Accommodation, &'static str>,
    ) -> Result<(), LabError> {
        let player = self.resolve(id, player)?;
        let (_guard, snapshot) = (self.edit_lock.acquire()?, self.store.snapshot());
        let marked = Marked::find(&snapshot, id)?;
        let contest = marked.id_and_class().0.to_owned();
        let own = snapshot.course.accommodation(&contest, &player);
        let accommodation = change(&marked, own).map_err(LabError::invalid)?;
        self.store.commit_course(actor.record(CourseChange::Accommodate {
            contest,
            player: player.clone(),
            accommodation,
        }))?;
        self.contests.wake_scheduler();
        mark_what_counts(&self.store, id, Some(&player))
    }

    /// Lists the marks and own terms in an assignment, a heat or a tournament: the roster's
    /// students, and then anyone else who has any.
    pub fn of_contest(&self, id: &str) -> Result<Vec<ContestMark>, LabError> {
        let snapshot = self.store.snapshot();
        let contest = snapshot.contest(id).ok_or_else(no_such_contest)?;
        let mut marks = self.played_marks(&snapshot, contest)?;
        let rows = self.store.players_of(&contest.class)?.into_iter().filter_map(|person| {
            let own = snapshot.course.accommodation(&contest.id, &person.id);
            let mark = marks.remove(&person.id);
            let is_listed =
                person.position.is_some() || mark.is_some() || own != Accommodation::default();
            is_listed.then(|| ContestMark {
                name: person.shown_name().into(),
                player_id: person.id,
                deadline: own.deadline,
                speed: own.speed,
                mark: mark.unwrap_or_default(),
            })
        });
        Ok(rows.collect())
    }

    /// Lists a viewer's marks for the assignments that are released, and the heats and tournaments
    /// that are over, newest first.
    pub fn own(&self, viewer: &Viewer) -> Result<Vec<OwnMark>, LabError> {
        let (snapshot, mut own) = (self.store.snapshot(), Vec::new());
        for contest in
            snapshot.contests.iter().rev().filter(|it| it.class == class_of(viewer, &snapshot))
        {
            if let (Some(scale), Some(player)) =
                (snapshot.course.scales.get(&contest.id), player_id(viewer))
                && self.contests.shows_marks(&contest.id)
                && let Some(mark) = self.played_marks(&snapshot, contest)?.remove(player)
            {
                own.push(OwnMark {
                    id: contest.id.clone(),
                    title: contest.title.clone(),
                    points: scale.points,
                    mark,
                });
            }
        }
        Ok(own)
    }

    /// Lists the marks of each of a class's contests that has points, oldest first, released or not.
    pub fn columns(&self, class: &str) -> Result<Vec<GradebookColumn>, LabError> {
        let (snapshot, mut columns) = (self.store.snapshot(), Vec::new());
        let column = |id: &String, title: &String, points, rows: Vec<(String, MarkRow)>| {
            let marks = rows.into_iter().filter_map(|(player, row)| Some((player, row.mark?)));
            GradebookColumn { id: id.clone(), title: title.clone(), points, marks: marks.collect() }
        };
        for hand_in in snapshot.course.hand_ins.iter().filter(|it| it.class == class) {
            let Some(points) = hand_in.points else { continue };
            let state = HandInState::load(&self.store, &snapshot, hand_in, None)?;
            let rows = state.everyone().iter().map(|it| (it.player.into(), it.mark())).collect();
            columns.push((hand_in.created_at, column(&hand_in.id, &hand_in.title, points, rows)));
        }
        for contest in snapshot.contests.iter().filter(|it| it.class == class) {
            let Some(scale) = snapshot.course.scales.get(&contest.id) else { continue };
            let rows = self.played_marks(&snapshot, contest)?.into_iter().collect();
            columns.push((
                contest.created_at,
                column(&contest.id, &contest.title, scale.points, rows),
            ));
        }
        columns.sort_by_key(|(created_at, _)| *created_at);
        Ok(columns.into_iter().map(|(_, column)| column).collect())
    }

    fn played_marks(
        &self,
        snapshot: &StoreSnapshot,
        contest: &Contest,
    ) -> Result<BTreeMap<String, MarkRow>, LabError> {
        let scale = snapshot.course.scales.get(&contest.id);
        let earned = scale.map(|scale| self.contests.earned(&contest.id, *scale)).transpose()?;
        let mut earned = earned.unwrap_or_default();
        // What a team's program earns, each of its members does.
        let entrants = match &contest.rules {
            Rules::Tournament(tournament) => &tournament.entrants[..],
            _ => &[],
        };
        for entrant in entrants {
            if let Entrant::Fighter(id) = entrant
                && let Some(program) = snapshot.course.handed_in.get(id)
                && let Some(&mark) = earned.get(&program.player)
            {
                for member in self
                    .store
                    .course()
                    .hand_in(&program.hand_in, Some(&program.player))?
                    .teams
                    .into_keys()
                {
                    earned.entry(member).or_insert(mark);
                }
            }
        }
        let stored = self.store.course().marks(&contest.id)?;
        let row = |player: &String| {
            mark_row(snapshot, stored.get(player), earned.get(player).copied(), None)
        };
        Ok(stored.keys().chain(earned.keys()).map(|player| (player.clone(), row(player))).collect())
    }
}

/// Returns one student's mark for a hand-in as an update leaves it.
fn changed_mark(work: &Work<'_>, update: &MarkUpdate) -> Result<Mark, LabError> {
    let mut mark = work.stored_mark().map(|it| it.mark.clone()).unwrap_or_default();
    if let Some(chosen) = &update.version {
        mark.chosen.clone_from(chosen);
    }
    let counting = work.counting_with(mark.chosen.as_ref());
    if update.version.iter().flatten().any(|chosen| counting.is_none_or(|it| it.id != *chosen)) {
        return Err(no_such_submission());
    }
    // An override is a verdict on one version, so it does not pass to another.
    let counting_id = counting.map(|it| it.id.clone());
    if mark.submission != counting_id && (update.mark.is_some() || !update.overrides.is_empty()) {
        (mark.submission, mark.overrides) = (counting_id, BTreeMap::new());
    }
    let checks = counting.and_then(|it| work.marking(it, Reader::Staff)).unwrap_or_default().checks;
    for (check, verdict) in &update.overrides {
        match verdict {
            None => mark.overrides.remove(check),
            Some(passed) if checks.iter().any(|it| it.id == *check) => {
                mark.overrides.insert(check.clone(), *passed)
            }
            Some(_) => {
                return Err(LabError::invalid(format!("this work has no check \"{check:.40}\"")));
            }
        };
    }
    update.apply_to(&mut mark).map(|()| mark)
}

//! Who hands in together. A team has a code, and whoever has the code may join it.

use std::sync::Arc;

use labcade_engine::Viewer;
use labcade_storage::store::{Store, coursework::CourseChange, now};

use super::{
    find,
    work::{HandInState, Work, mark_what_counts},
};
use crate::{
    EditLock, LabError,
    players::Players,
    secrets::{new_team_code, normalize_code},
    staff::Actor,
    visibility::{is_instructor, player_id},
};

/// Forms and breaks up teams.
pub struct Teams {
    store: Arc<Store>,
    edit_lock: Arc<EditLock>,
    players: Arc<Players>,
}

impl Teams {
    pub(crate) fn new(
        store: &Arc<Store>,
        edit_lock: &Arc<EditLock>,
        players: &Arc<Players>,
    ) -> Self {
        Self { store: store.clone(), edit_lock: edit_lock.clone(), players: players.clone() }
    }

    /// Puts a student in the team with this code, or with no code in a new team.
    pub fn join(&self, viewer: &Viewer, id: &str, code: Option<&str>) -> Result<(), LabError> {
        self.change_own(viewer, id, |state, work| {
            if work.members.len() > 1 {
                return Err(LabError::conflict("you are in a team already"));
            }
            let Some(code) = code.map(normalize_code).filter(|code| !code.is_empty()) else {
                return Ok(Some(
                    state.records.teams.get(work.player).cloned().unwrap_or_else(new_team_code),
                ));
            };
            match self.store.course().team(&state.hand_in.id, &code)?.len() {
                0 => Err(LabError::not_found("no-such-team", "team")),
                size if size >= state.hand_in.team_size as usize => {
                    Err(LabError::conflict("that team is full"))
                }
                _ => Ok(Some(code)),
            }
        })
    }

    /// Takes a student out of their team, unless they have shared any work with it.
    pub fn leave(&self, viewer: &Viewer, id: &str) -> Result<(), LabError> {
        self.change_own(viewer, id, |_, work| {
            if work.members.len() > 1 && !work.versions.is_empty() {
                return Err(LabError::conflict(
                    "your team has handed in, so only staff can change it",
                ));
            }
            Ok(None)
        })
    }

    /// Lets staff put one student in another's team, whatever its size, or with no other leave them
    /// alone. Each is named by an id, a student id or a name.
    pub fn place(
        &self,
        actor: &Actor,
        id: &str,
        player: &str,
        with: Option<&str>,
    ) -> Result<(), LabError> {
        let (_guard, snapshot) = (self.edit_lock.acquire()?, self.store.snapshot());
        let hand_in = find(&Viewer::Instructor, id, &snapshot)?;
        let mut players = vec![self.players.resolve(&hand_in.class, player)?];
        let mut team = None;
        if let Some(other) = with {
            let other = self.players.resolve(&hand_in.class, other)?;
            let theirs =
                self.store.course().hand_in(&hand_in.id, Some(&other))?.teams.remove(&other);
            team = Some(theirs.unwrap_or_else(new_team_code));
            players.push(other);
        }
        let change = CourseChange::Move { hand_in: hand_in.id.clone(), players, team };
        self.store.commit_course(actor.record(change))?;
        mark_what_counts(&self.store, id, None)
    }

    /// Stores the team that `choose` gives a student, while students may change teams.
    fn change_own(
        &self,
        viewer: &Viewer,
        id: &str,
        choose: impl FnOnce(&HandInState<'_>, &Work<'_>) -> Result<Option<String>, LabError>,
    ) -> Result<(), LabError> {
        let (_guard, snapshot) = (self.edit_lock.acquire()?, self.store.snapshot());
        let hand_in = find(viewer, id, &snapshot)?;
        let player = player_id(viewer).filter(|_| !is_instructor(viewer));
        let player =
            player.ok_or_else(|| LabError::conflict("sign in as a student to be in a team"))?;
        let state = HandInState::load(&self.store, &snapshot, hand_in, Some(player))?;
        let work = state.work_of(player);
        work.check_open(now()).map_err(LabError::conflict)?;
        if hand_in.team_size < 2 {
            return Err(LabError::conflict("this hand-in is done alone"));
        }
        if work.days_late(now()) > 0 || hand_in.released {
            return Err(LabError::conflict("it is too late to change teams; ask the staff"));
        }
        let (team, players) = (choose(&state, &work)?, vec![player.into()]);
        self.store.commit_course(CourseChange::Team {
            hand_in: hand_in.id.clone(),
            players,
            team,
        })?;
        mark_what_counts(&self.store, id, Some(player))
    }
}

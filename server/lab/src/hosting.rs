//! The instructor's say over the games that students host from their own machines.

use std::sync::Arc;

use labcade_engine::{Command, RoomInfo, Viewer};
use labcade_match::{Identity, MatchFacts, Refusal, ids};
use labcade_shared::message::ErrorCode;
use labcade_storage::store::{Change, HostedProgram, MatchTag, Store};
use serde::Serialize;

use super::{
    EditLock, LabError,
    names::Names,
    visibility::{class_of, is_instructor, is_listed},
};

const TURNED_OFF: &str = "the instructor has turned hosting off";

/// Decides who may host, and which hosted games the lobby and the wall show.
pub struct Hosting {
    store: Arc<Store>,
    edit_lock: Arc<EditLock>,
}

/// What the dashboard shows of a hosted room.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HostedRoom {
    /// The name of the player who hosts it.
    pub host: Option<String>,
    /// Whether the lobby and the wall show it.
    pub listed: bool,
}

impl Hosting {
    pub(crate) fn new(store: &Arc<Store>, edit_lock: &Arc<EditLock>) -> Self {
        Self { store: store.clone(), edit_lock: edit_lock.clone() }
    }

    /// Makes the tag for the matches of a program that this player has just started.
    pub(crate) fn tag_for_new_run(&self, host: &Identity) -> Result<String, Refusal> {
        let (snapshot, viewer) = (self.store.snapshot(), Viewer::Player(host.id.clone()));
        if snapshot.hosting.hosting_off && !is_instructor(&viewer) {
            return Err(Refusal::new(ErrorCode::NoSuchGame, TURNED_OFF));
        }
        let program =
            Some(HostedProgram { host: host.id.clone(), run: ids::match_id(), handed_in: false });
        let class = Some(class_of(&viewer, &snapshot).into());
        Ok(MatchTag { program, class, ..MatchTag::default() }.text())
    }

    /// Describes each of these rooms that is hosted.
    pub fn describe(&self, rooms: &[RoomInfo]) -> Vec<Option<HostedRoom>> {
        let programs = Vec::from_iter(rooms.iter().map(|room| program_of(&room.facts)));
        let hosts = programs.iter().flatten().map(|program| &program.host);
        let names = Names::load(&self.store, &Viewer::Instructor, hosts, []).ok();
        let snapshot = self.store.snapshot();
        let describe = |program: &HostedProgram| HostedRoom {
            host: names.as_ref().and_then(|names| names.of(&program.host)),
            listed: is_listed(program, &snapshot),
        };
        programs.iter().map(|program| program.as_ref().map(describe)).collect()
    }

    /// Puts a hosted match's room, and the replays of its program's run, in the lobby and on the
    /// wall, or takes them off.
    pub fn set_listed(&self, facts: &MatchFacts, is_listed: bool) -> Result<(), LabError> {
        let program =
            program_of(facts).ok_or_else(|| LabError::conflict("that room is not hosted"))?;
        let _guard = self.edit_lock.acquire()?;
        let mut listed = self.store.snapshot().hosting.listed_programs.clone();
        listed.remove(&program.run);
        listed.extend(is_listed.then_some(program.run));
        Ok(self.store.commit(Change::setting("listed_programs", listed))?)
    }

    /// Lists the commands that close those of these rooms whose hosts may no longer host.
    pub fn commands_after_change(&self, rooms: &[RoomInfo]) -> Vec<Command> {
        let is_off = self.store.snapshot().hosting.hosting_off;
        let must_close = |room: &&RoomInfo| {
            program_of(&room.facts).is_some_and(|it| {
                is_off && !it.handed_in && !is_instructor(&Viewer::Player(it.host))
            })
        };
        rooms
            .iter()
            .filter(must_close)
            .map(|it| Command::close(&it.listing.room, TURNED_OFF))
            .collect()
    }
}

fn program_of(facts: &MatchFacts) -> Option<HostedProgram> {
    MatchTag::parse(facts.tag.as_deref()).program
}

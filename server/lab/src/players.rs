//! What the instructor sees of players, and does to them.

use std::{collections::BTreeSet, sync::Arc};

use labcade_shared::message::MAX_NAME_CHARS;
use labcade_storage::{
    replays::Replays,
    store::{Change, Player, Store, now},
};
use serde::Serialize;

use super::{
    EditLock, LabError, Tag,
    accounts::INSTRUCTOR_ID,
    contests::Contests,
    text::{normalize_field, same_name, short_name},
};

/// Someone who was seen within this many seconds counts as present at today's lab.
const PRESENT_SECONDS: u64 = 4 * 60 * 60;
/// The list of guests is bounded, because a script that keeps no secret becomes a new guest at each
/// join, and the dashboard asks for the list every second.
const MAX_LISTED_GUESTS: u32 = 500;

/// Lists, renames, bars and erases students and guests.
pub struct Players {
    store: Arc<Store>,
    edit_lock: Arc<EditLock>,
    contests: Arc<Contests>,
    replays: Replays,
}

/// A row of the dashboard's list of people.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PlayerSummary {
    /// The player's id.
    pub id: String,
    /// The name that everyone sees.
    pub name: String,
    /// The roster's name or the guest's own, which differs from `name` after a rename.
    pub own_name: String,
    /// The school's id for the student, or empty.
    pub student_id: String,
    /// Whether the player has no personal code.
    pub guest: bool,
    /// Whether the player is on the latest roster.
    pub enrolled: bool,
    /// Whether the instructor has barred the player.
    pub barred: bool,
    /// When the player was last seen, in seconds since 1970.
    pub seen_at: Option<u64>,
    /// Whether the player was seen in the last four hours.
    pub came: bool,
    /// How many results the player has in this class.
    pub matches: u32,
}

impl Players {
    pub(crate) fn new(
        store: &Arc<Store>,
        edit_lock: &Arc<EditLock>,
        contests: &Arc<Contests>,
        replays: &Replays,
    ) -> Self {
        let (store, edit_lock) = (store.clone(), edit_lock.clone());
        Self { store, edit_lock, contests: contests.clone(), replays: replays.clone() }
    }

    /// Lists the students and latest guests of the class that is being taught, followed by any
    /// other player whose id is in `connected`.
    pub fn list(&self, mut connected: BTreeSet<&str>) -> Result<Vec<PlayerSummary>, LabError> {
        let class = &self.store.snapshot().settings.class;
        let mut players = self.store.latest_players_of(class, MAX_LISTED_GUESTS)?;
        for player in &players {
            connected.remove(player.id.as_str());
        }
        for id in connected {
            players.extend(self.store.player(id)?);
        }
        let match_counts = self.store.match_counts(class, &players)?;
        let present_since = now().saturating_sub(PRESENT_SECONDS);
        let summary = |player: Player| PlayerSummary {
            name: player.shown_name().into(),
            matches: match_counts.get(&player.id).copied().unwrap_or(0),
            id: player.id,
            own_name: player.name,
            student_id: player.student_id,
            guest: player.code.is_none(),
            enrolled: player.position.is_some(),
            barred: player.barred,
            seen_at: player.seen_at,
            came: player.seen_at >= Some(present_since),
        };
        Ok(players.into_iter().map(summary).collect())
    }

    /// Renames a player, and returns the name that games show. A blank name undoes the rename.
    pub fn rename(&self, id: &str, name: &str) -> Result<String, LabError> {
        let alias = normalize_field(name, "the name", MAX_NAME_CHARS)?;
        let player = self.find(id)?;
        self.store.commit(Change::Rename { player: player.id, alias: alias.clone() })?;
        Ok(alias.unwrap_or_else(|| short_name(&player.name)))
    }

    /// Bars a player from signing in, or lifts the bar.
    pub fn set_barred(&self, id: &str, barred: bool) -> Result<(), LabError> {
        Ok(self.store.commit(Change::Bar { player: self.find(id)?.id, barred })?)
    }

    /// Removes a player with their results, saves and packs, and deletes every replay that shows
    /// them or holds one of their packs. Returns the number of replays deleted.
    pub fn erase(&self, id: &str) -> Result<usize, LabError> {
        let _guard = self.edit_lock.acquire()?;
        let player = self.find(id)?.id;
        let snapshot = self.store.snapshot();
        let packs = snapshot.packs.iter().filter(|pack| pack.owner.as_ref() == Some(&player));
        let versions: BTreeSet<_> =
            packs.flat_map(|pack| &pack.versions).map(|version| &version.id).collect();
        self.store.commit(Change::Erase { player: player.clone() })?;
        self.contests.unload_packs();
        self.contests.wake_scheduler();
        Ok(self.replays.erase(|facts| {
            let uploads = Tag::parse(facts.tag.as_deref()).uploads;
            facts.player_ids.contains(&player) || uploads.iter().any(|it| versions.contains(it))
        }))
    }

    /// Returns the id of the player in a class who has this id, student id or name.
    pub(crate) fn resolve(&self, class: &str, wanted: &str) -> Result<String, LabError> {
        let mut players = self.store.players_of(class)?;
        players.retain(|player| player.id != INSTRUCTOR_ID);
        let by_name = players.iter().filter(|it| same_name(it.shown_name(), wanted));
        let by_id = players.iter().find(|it| {
            it.id == wanted || (!it.student_id.is_empty() && it.student_id == wanted.trim())
        });
        match (by_id, &by_name.collect::<Vec<_>>()[..]) {
            (Some(player), _) | (None, &[player]) => Ok(player.id.clone()),
            (None, []) => {
                Err(LabError::invalid(format!("the class has no player \"{wanted:.40}\"")))
            }
            _ => Err(LabError::invalid(format!("several players are called {wanted}; give an id"))),
        }
    }

    fn find(&self, id: &str) -> Result<Player, LabError> {
        self.store.player(id)?.ok_or_else(|| LabError::not_found("no-such-player", "player"))
    }
}

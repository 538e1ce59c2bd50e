//! What the instructor sees of players, and does to them.

use std::{collections::BTreeSet, sync::Arc};

use labcade_engine::{Command, RoomInfo, Viewer};
use labcade_shared::message::MAX_NAME_CHARS;
use labcade_storage::{
    replays::Replays,
    store::{Change, Player, Store, contests::REMOVED_NAME, now},
};
use serde::Serialize;

use super::{
    EditLock, LabError,
    accounts::INSTRUCTOR_ID,
    contests::Contests,
    packs::Offers,
    roster::Cells,
    text::{normalize_field, same_name, search_key, short_name},
    visibility::name_for,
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
    offers: Arc<Offers>,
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
        offers: &Arc<Offers>,
        replays: &Replays,
    ) -> Self {
        let (store, edit_lock) = (store.clone(), edit_lock.clone());
        Self {
            store,
            edit_lock,
            contests: contests.clone(),
            offers: offers.clone(),
            replays: replays.clone(),
        }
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
        self.summaries(class, players)
    }

    /// Lists the people who are in a class, or who have results or uploads there. Any `text` must
    /// be part of a student id, or of a name that the person has or has played under.
    pub fn search(&self, class: &str, text: &str) -> Result<Vec<PlayerSummary>, LabError> {
        let text = search_key(text.trim());
        let mut guests = 0;
        let mut found = self.store.players_ever_in(class)?;
        found.retain(|(player, earlier_names)| {
            let own = [&player.name, &player.student_id].into_iter().chain(&player.alias);
            let fits = own.chain(earlier_names).any(|it| search_key(it).contains(&text));
            guests += u32::from(fits && player.code.is_none());
            fits && (player.code.is_some() || guests <= MAX_LISTED_GUESTS)
        });
        self.summaries(class, found.into_iter().map(|(player, _)| player).collect())
    }

    fn summaries(&self, class: &str, players: Vec<Player>) -> Result<Vec<PlayerSummary>, LabError> {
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
        self.store.commit(Change::Rename { player: player.id.clone(), alias: alias.clone() })?;
        Ok(name_for(&Viewer::Anyone, &Player { alias, ..player }))
    }

    /// Bars a player from signing in, or lifts the bar. Returns the name that games show.
    pub fn set_barred(&self, id: &str, barred: bool) -> Result<String, LabError> {
        let player = self.find(id)?;
        self.store.commit(Change::Bar { player: player.id.clone(), barred })?;
        Ok(name_for(&Viewer::Anyone, &Player { barred, ..player }))
    }

    /// Removes a player with their results, saves and packs, and deletes every replay that shows
    /// them or holds one of their packs. Returns the number of replays deleted.
    pub fn erase(&self, id: &str) -> Result<usize, LabError> {
        let _guard = self.edit_lock.acquire()?;
        let (player, snapshot) = (self.find(id)?, self.store.snapshot());
        let fighters =
            snapshot.packs.iter().filter(|it| it.fighter && it.owner.as_deref() == Some(id));
        let names =
            [&player.name].into_iter().chain(&player.alias).chain(fighters.map(|it| &it.name));
        let names: Vec<_> = names.map(|name| short_name(name)).collect();
        self.store.commit(Change::Erase { player: player.id })?;
        self.contests.unload_packs();
        self.offers.unload_deleted();
        self.contests.wake_scheduler();
        Ok(self.replays.delete_erased(&Vec::from_iter(names.iter().map(String::as_str)))?)
    }

    /// Lists the ids of every version that a player has uploaded, even if it was deleted.
    pub fn versions_by(&self, id: &str) -> Result<Vec<String>, LabError> {
        Ok(self.store.versions_by(id)?)
    }

    /// Lists the commands that bring recovered rooms up to date. A server that was killed may have
    /// stored a rename, a bar or an erasure without its journal hearing of it.
    pub fn commands_for_recovered(&self, rooms: &[RoomInfo]) -> Result<Vec<Command>, LabError> {
        let snapshot = self.store.snapshot();
        let seats = || rooms.iter().flat_map(|room| &room.standings);
        let ids = rooms.iter().flat_map(|room| &room.facts.player_ids);
        let ids: BTreeSet<_> = ids.map(String::as_str).collect();
        let stored = self.store.players(ids.iter().copied())?;
        let mut commands = Vec::new();
        for id in ids {
            let rename = |name: &str| Command::Rename { player: id.into(), name: name.into() };
            let Some(player) = stored.get(id) else {
                if snapshot.erasures.contains_key(id) {
                    let erase = Command::ErasePlayer(id.into());
                    commands.extend([rename(REMOVED_NAME), Command::kick(id, ""), erase]);
                }
                continue;
            };
            let name = name_for(&Viewer::Anyone, player);
            let mut own_seats = seats().filter(|seat| seat.player_id.as_deref() == Some(id));
            if snapshot.players.contains_key(id) && own_seats.any(|seat| seat.name != name) {
                commands.push(rename(&name));
            }
            if player.barred || (player.code.is_some() && !snapshot.is_active(&player.class)) {
                commands.push(Command::kick(id, ""));
            }
        }
        Ok(commands)
    }

    /// Returns the id of the player in a class who has this id, student id or name, or else this
    /// login, address or other id on the roster.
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
                let mut cells = Cells::load(&self.store, class)?;
                cells.retain(|_, cells| cells.ids().any(|(_, id)| same_name(id, wanted)));
                let only = cells.pop_first().filter(|_| cells.is_empty()).map(|(id, _)| id);
                only.ok_or_else(|| {
                    LabError::invalid(format!("the class has no player \"{wanted:.40}\""))
                })
            }
            _ => Err(LabError::invalid(format!("several players are called {wanted}; give an id"))),
        }
    }

    fn find(&self, id: &str) -> Result<Player, LabError> {
        self.store.player(id)?.ok_or_else(|| LabError::not_found("no-such-player", "player"))
    }
}

//! A room is a code, a broadcast, and one match after another.

use std::collections::HashMap;

use labcade_match::{Change, Clock, MatchFacts, RunningMatch, ids, seconds};
use labcade_shared::{
    Tick,
    codec::{Encoder, HEARTBEAT_TICKS},
    message::{MatchResult, Outcome, RoomListing, Welcome},
    scene::Scene,
};
use serde::{Deserialize, Serialize};
use slab::Slab;

use crate::{
    Broadcast, Connections, EngineConfig, QuickRoom, RoomInfo,
    broadcast::CurrentScene,
    hosting::HostLink,
    shares::{RoomUse, User},
};

/// A match between bots plays on for this long with no one watching, in case its spectator is
/// only reconnecting.
const UNWATCHED_TIME: Clock = seconds(20);
/// A room that everyone left within this time of its opening was never really played in.
const BRIEF_VISIT: Clock = seconds(2);
/// A client that has lost its socket is usually back within this time.
const RECONNECT_TIME: Clock = seconds(5);

/// Names a room. A later room in the same slot has another id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(test, derive(Default))]
pub struct RoomId {
    slot: u32,
    serial: u32,
}

impl RoomId {
    /// Returns true once in every `period` ticks. Rooms take turns, which spreads their work.
    pub(crate) fn has_turn(self, now: Clock, period: Clock) -> bool {
        (now + Clock::from(self.slot)).is_multiple_of(period)
    }
}

/// What a server needs to know in order to admit and welcome a room's spectators.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomDescription {
    /// The welcome for a spectator.
    pub welcome: Welcome,
    /// The facts that decide who may see the match.
    pub facts: MatchFacts,
    /// Whether the match is played in lockstep.
    pub lockstep: bool,
}

/// A room that this server runs, or one that it relays from another server. Both kinds send their
/// scenes through the same [`Broadcast`].
pub struct Room {
    /// The room's id.
    pub id: RoomId,
    /// The code that players and spectators name it by.
    pub code: String,
    /// The room's players and spectators.
    pub broadcast: Broadcast,
    /// The match's result, once it is stored.
    pub result: Option<MatchResult>,
    pub(crate) kind: RoomKind,
}

#[expect(clippy::large_enum_variant, reason = "most rooms are local, and a tick visits them all")]
pub(crate) enum RoomKind {
    Local(LocalMatch),
    Remote(Box<RemoteMatch>),
}

/// A match that this server plays.
pub(crate) struct LocalMatch {
    pub running: RunningMatch,
    /// Admission is preparing the next match.
    pub is_restarting: bool,
    /// When the room last had a spectator.
    pub watched_at: Clock,
    /// The tick of the journal's last checkpoint.
    pub checkpoint_tick: Tick,
    /// When the match last did anything but wait.
    pub active_at: Clock,
    pub rest: Option<Rest>,
    pub usage: Usage,
    /// The link to the program that rules the room, if it is hosted.
    pub host: Option<HostLink>,
}

/// A room at rest is not ticked. It is visited when something is due, and catches up then.
#[derive(Clone, Copy)]
pub(crate) struct Rest {
    /// The match has had every tick up to this one.
    pub ticked_at: Clock,
    pub heartbeat_due: Clock,
    pub checkpoint_due: Clock,
    /// More ticks follow at once, so no one needs this one's scene.
    pub is_catching_up: bool,
}

/// What decides whether a room gives way to others. It outlasts a rematch.
#[derive(Clone, Copy)]
pub(crate) struct Usage {
    /// A student's attempt, or a room that the lab opened, has none, and never gives way.
    pub opener: Option<User>,
    pub is_attempt: bool,
    pub opened_at: Clock,
    /// When someone last left the room.
    pub left_at: Clock,
    pub has_had_input: bool,
}

/// A match that another server plays. Its scenes are encoded afresh here, so that clients get one
/// unbroken stream however often that server changes.
pub(crate) struct RemoteMatch {
    description: RoomDescription,
    encoder: Encoder,
    played_at: Clock,
}

impl LocalMatch {
    pub fn new(running: RunningMatch, now: Clock, config: &EngineConfig) -> Self {
        let tag = running.context.header.tag.as_deref();
        let is_attempt = (config.is_contest)(tag);
        let request = running
            .context
            .header
            .request
            .as_ref()
            .filter(|_| !is_attempt || (config.is_guests_attempt)(tag));
        // A match that was recovered has been played for as long as its ticks say.
        let played = Clock::from(running.state.scene().tick);
        let usage = Usage {
            opener: request.map(|request| User::of(&request.opener)),
            is_attempt,
            opened_at: now,
            left_at: now + played.min(BRIEF_VISIT),
            has_had_input: played > BRIEF_VISIT,
        };
        Self {
            running,
            is_restarting: false,
            watched_at: now,
            checkpoint_tick: 0,
            active_at: now,
            rest: None,
            usage,
            host: None,
        }
    }

    /// Returns true if the room should close because everyone has left. A match that the lab
    /// opened is played to its end, whether or not anyone is there.
    pub fn is_abandoned(&self, now: Clock) -> bool {
        let state = &self.running.state;
        state.is_empty()
            && (self.running.context.header.request.is_some() || state.is_over())
            && (state.has_people() || now - self.watched_at > UNWATCHED_TIME)
    }
}

impl RoomKind {
    pub fn remote(description: RoomDescription, now: Clock) -> Self {
        let encoder = Encoder::new(&Scene::default());
        Self::Remote(Box::new(RemoteMatch { description, encoder, played_at: now }))
    }

    /// Returns what the room's broadcast sends from.
    pub fn current_scene(&self, now: Clock) -> CurrentScene<'_> {
        CurrentScene { encoder: self.encoder(), now }
    }

    fn encoder(&self) -> &Encoder {
        match self {
            Self::Local(local) => &local.running.encoder,
            Self::Remote(remote) => &remote.encoder,
        }
    }
}

impl Room {
    /// Returns the last scene that was sent.
    pub fn scene(&self) -> &Scene {
        self.kind.encoder().scene()
    }

    /// Returns the records from which a decoder can follow the room's stream.
    pub fn keyframe(&self) -> Vec<u8> {
        self.kind.encoder().keyframe()
    }

    /// Returns the match, if this server plays it.
    pub fn running(&self) -> Option<&RunningMatch> {
        self.local().map(|local| &local.running)
    }

    /// Returns true if the match's ticks wait for its players' steps.
    pub fn is_lockstep(&self) -> bool {
        match &self.kind {
            RoomKind::Local(local) => local.running.state.is_lockstep(),
            RoomKind::Remote(remote) => remote.description.lockstep,
        }
    }

    /// Describes the room for another server. The welcome has no `build`, as each server adds its own.
    pub fn description(&self) -> RoomDescription {
        RoomDescription {
            welcome: self.welcome(),
            facts: self.facts(),
            lockstep: self.is_lockstep(),
        }
    }

    /// Replaces the description of a remote room.
    pub fn set_description(&mut self, description: RoomDescription) {
        if let RoomKind::Remote(remote) = &mut self.kind {
            remote.description = description;
        }
    }

    /// Brings everyone up to the present scene, so that a message can follow it.
    pub fn flush(&mut self, now: Clock, connections: &mut Connections) {
        self.broadcast.flush(self.kind.current_scene(now), connections);
    }

    /// Brings the names in the result up to date, for those who come later.
    pub(crate) fn update_result_names(&mut self) {
        if let (RoomKind::Local(local), Some(result)) = (&self.kind, &mut self.result) {
            local.running.update_names(result);
        }
    }

    pub(crate) fn local(&self) -> Option<&LocalMatch> {
        if let RoomKind::Local(local) = &self.kind { Some(local) } else { None }
    }

    pub(crate) fn local_mut(&mut self) -> Option<&mut LocalMatch> {
        if let RoomKind::Local(local) = &mut self.kind { Some(local) } else { None }
    }

    pub(crate) fn facts(&self) -> MatchFacts {
        match &self.kind {
            RoomKind::Local(local) => local.running.facts(),
            RoomKind::Remote(remote) => remote.description.facts.clone(),
        }
    }

    /// Describes how a room is used, unless it never gives way to others.
    pub(crate) fn usage(&self, now: Clock) -> Option<RoomUse> {
        let LocalMatch { running, usage, rest, host, .. } = self.local()?;
        let is_attended = self.broadcast.players().next().is_some()
            || self.broadcast.spectator_count() > 0
            || (host.is_some() && !running.state.is_host_away());
        let is_unplayed = match is_attended {
            true => !usage.has_had_input,
            false => {
                usage.left_at - usage.opened_at < BRIEF_VISIT
                    || (!usage.has_had_input && running.state.has_people())
            }
        };
        let takes_time = rest.is_none() && running.state.is_playing_in_real_time();
        Some(RoomUse {
            room: self.id,
            opener: usage.opener?,
            opened_at: usage.opened_at,
            is_attempt: usage.is_attempt,
            is_just_left: now < usage.left_at + RECONNECT_TIME,
            is_attended,
            is_unplayed,
            takes_time,
        })
    }

    /// Makes the welcome for a spectator.
    pub(crate) fn welcome(&self) -> Welcome {
        match &self.kind {
            RoomKind::Local(LocalMatch { running, .. }) => Welcome {
                room: self.code.clone(),
                game: running.context.header.game.clone(),
                pack: running.context.header.pack.clone(),
                keys: running.state.keys().into(),
                controls: running.context.pack.controls(),
                ..Welcome::default()
            },
            RoomKind::Remote(remote) => remote.description.welcome.clone(),
        }
    }

    /// Makes a local room's row of `/api/rooms`.
    pub(crate) fn listing(&self) -> Option<RoomListing> {
        let running = self.running()?;
        let (header, scene) = (&running.context.header, running.state.scene());
        let names = scene.players.iter().map(|player| player.name.to_string());
        Some(RoomListing {
            room: self.code.clone(),
            game: header.game.clone(),
            pack: header.pack.clone(),
            r#match: header.id.clone(),
            phase: scene.phase,
            players: names.filter(|name| !name.is_empty()).collect(),
            free_seats: running.state.free_seats(),
            spectators: self.broadcast.spectator_count() as u32,
        })
    }

    /// Describes a local room for the dashboard and for contests.
    pub(crate) fn info(&self) -> Option<RoomInfo> {
        let running = self.running()?;
        Some(RoomInfo {
            listing: self.listing()?,
            facts: running.facts(),
            tick: running.state.scene().tick,
            frozen: running.state.is_frozen(),
            standings: running.standings(Outcome::Abandoned),
        })
    }

    /// Encodes a remote match's next scene, and sends it as a local match's would be sent.
    pub(crate) fn show_remote_scene(
        &mut self,
        scene: &Scene,
        now: Clock,
        connections: &mut Connections,
    ) -> Change {
        let RoomKind::Remote(remote) = &mut self.kind else { return Change::None };
        let (last, lockstep) = (remote.encoder.scene(), remote.description.lockstep);
        let is_same_match = scene.match_id == last.match_id;
        let has_played = is_same_match && scene.tick != last.tick;
        let mut records = Vec::new();
        if !remote.encoder.encode(scene, &mut records) && has_played && lockstep {
            remote.encoder.write_heartbeat(&mut records);
        }
        if has_played {
            remote.played_at = now;
        } else if !is_same_match {
            self.result = None;
        }
        let change = if has_played { Change::Played } else { Change::Status };
        self.broadcast.send(&records, change, lockstep, self.kind.current_scene(now), connections);
        change
    }

    /// Keeps a remote room's clients supplied while no scenes arrive.
    pub(crate) fn tick_remote(&mut self, now: Clock, connections: &mut Connections) {
        let RoomKind::Remote(remote) = &self.kind else { return };
        let period = Clock::from(HEARTBEAT_TICKS);
        if now - remote.played_at >= period && self.id.has_turn(now, period) {
            self.broadcast.send_heartbeat(&remote.encoder, connections);
        }
        self.broadcast.serve_json_players(self.kind.current_scene(now), connections);
    }
}

/// All of the engine's rooms, by id and by code.
#[derive(Default)]
pub struct Rooms {
    slab: Slab<Room>,
    /// For each slot, the tick on which its room is next visited. A tick reads only this list, so a
    /// room at rest is never even fetched from memory.
    due: Vec<Clock>,
    by_code: HashMap<String, RoomId>,
    last_serial: u32,
    local_count: usize,
}

impl Rooms {
    /// Returns a room, unless it has closed.
    pub fn get(&self, id: RoomId) -> Option<&Room> {
        self.slab.get(id.slot as usize).filter(|room| room.id == id)
    }

    /// Returns a room, unless it has closed.
    pub fn get_mut(&mut self, id: RoomId) -> Option<&mut Room> {
        self.slab.get_mut(id.slot as usize).filter(|room| room.id == id)
    }

    /// Finds the local or remote room with this code, in any letter case.
    pub fn find(&self, code: &str) -> Option<&Room> {
        self.get(*self.by_code.get(&ids::normalize_room_code(code))?)
    }

    /// Finds the room with this code, if this server runs it.
    pub fn find_local(&self, code: &str) -> Option<RoomId> {
        self.find(code).filter(|room| room.local().is_some()).map(|room| room.id)
    }

    /// Lists the rooms that this server runs, each with its match.
    pub fn local(&self) -> impl Iterator<Item = (&Room, &RunningMatch)> {
        self.iter().filter_map(|room| Some((room, room.running()?)))
    }

    /// Stops a room from being found by its code. Those who are in it stay there.
    pub fn unlist(&mut self, id: RoomId) {
        if let Some(room) = self.slab.get(id.slot as usize)
            && self.by_code.get(&room.code) == Some(&id)
        {
            self.by_code.remove(&room.code);
        }
    }

    pub(crate) fn running(&self, id: RoomId) -> Option<&RunningMatch> {
        self.get(id)?.running()
    }

    /// Returns a hosted room's link to its program, with its match.
    pub(crate) fn hosted(&mut self, id: RoomId) -> Option<(&HostLink, &mut RunningMatch)> {
        let local = self.get_mut(id)?.local_mut()?;
        Some((local.host.as_ref()?, &mut local.running))
    }

    pub(crate) fn find_by_match(&self, match_id: &str) -> Option<(&Room, &RunningMatch)> {
        self.local().find(|(_, running)| running.id() == match_id)
    }

    /// Finds the oldest local room that waits for a quick join with this key.
    pub(crate) fn quick_room(&self, key: &str, player_id: &str) -> Option<QuickRoom> {
        let suits = |it: &RunningMatch| it.quick_key() == Some(key) && it.state.awaits(player_id);
        let rooms = self.local().filter(|(_, running)| suits(running));
        rooms.map(|(room, it)| QuickRoom { age: it.state.clock(), code: room.code.clone() }).max()
    }

    /// Adds a room. A local room takes its code from a remote one, and never the other way round.
    pub(crate) fn insert(&mut self, code: String, kind: RoomKind) -> RoomId {
        self.last_serial = self.last_serial.wrapping_add(1);
        let id = RoomId { slot: self.slab.vacant_key() as u32, serial: self.last_serial };
        let is_local = matches!(kind, RoomKind::Local(_));
        if is_local || self.find_local(&code).is_none() {
            self.by_code.insert(code.clone(), id);
        }
        self.local_count += usize::from(is_local);
        self.slab.insert(Room { id, code, broadcast: Broadcast::default(), result: None, kind });
        self.due.resize(self.due.len().max(id.slot as usize + 1), Clock::MAX);
        self.set_due(id, 0);
        id
    }

    pub(crate) fn remove(&mut self, id: RoomId) -> Option<Room> {
        self.local_count -= usize::from(self.get(id)?.local().is_some());
        self.unlist(id);
        self.set_due(id, Clock::MAX);
        self.slab.try_remove(id.slot as usize)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Room> {
        self.slab.iter().map(|(_, room)| room)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Room> {
        self.slab.iter_mut().map(|(_, room)| room)
    }

    /// Returns the first room after `previous` that is due, for a loop that may add and remove rooms.
    pub(crate) fn next_due(&self, previous: Option<RoomId>, now: Clock) -> Option<RoomId> {
        let first = previous.map_or(0, |id| id.slot as usize + 1);
        let slot = first + self.due.get(first..)?.iter().position(|&due| due <= now)?;
        Some(self.slab.get(slot)?.id)
    }

    /// Returns true if a room is not being ticked.
    pub(crate) fn is_resting(&self, id: RoomId) -> bool {
        self.due.get(id.slot as usize).is_some_and(|&due| due > 0)
    }

    /// The room must be open.
    pub(crate) fn set_due(&mut self, id: RoomId, due: Clock) {
        if let Some(slot) = self.due.get_mut(id.slot as usize) {
            *slot = due;
        }
    }

    pub(crate) fn local_count(&self) -> usize {
        self.local_count
    }

    #[cfg(test)]
    pub(crate) fn code_count(&self) -> usize {
        self.by_code.len()
    }
}

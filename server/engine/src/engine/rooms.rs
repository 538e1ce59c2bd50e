//! A room's life: its opening, its events and ticks, its match's end, a rematch, and its closing.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use labcade_game_api::play::Save;
use labcade_match::{
    Change, Clock, Event, MatchState, Refusal, RunningMatch, Standing, ids,
    journal::{Entry, Journal, Moment, Recovered},
    seconds,
};
use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    codec::HEARTBEAT_TICKS,
    message::{ErrorCode, MatchResult, Outcome, SeatResult, ServerMessage},
    scene::Scene,
    text::{normalize_name, truncate_name},
};
use labcade_support::unix_time;
use tokio::sync::mpsc;

use super::Engine;
use crate::{
    CloseCode, ConnectionId, Room, RoomDescription, RoomId, SeatAction, Subscriber,
    admission::{NewRoom, Rematch},
    connection::Role,
    engine::clients::OVERLOADED,
    hosting::{FrameQueue, HostLink, HostNews, RoomNews},
    room::{LocalMatch, Rest, RoomKind, Usage},
    shares::{Census, RoomUse, Shortage, User},
};

/// With a checkpoint every half second, a killed server goes back well under one second.
const CHECKPOINT_TICKS: Clock = 30;
/// A room rests once it has done nothing but wait for this long.
const TICKS_BEFORE_REST: Clock = 30;
/// While its tick stands still, a room at rest tells its binary clients this often that it is
/// there. They take three seconds of silence for a fault.
const RESTING_HEARTBEAT_TICKS: Clock = 150;
/// Rooms are counted once a second, and also after this many have opened.
const OPENINGS_BEFORE_CENSUS: usize = 32;
/// With this many results waiting for a store that has failed, no new match begins.
const MAX_PENDING_RESULTS: usize = 20_000;
/// No journal can bring a hosted match back, so its replay goes to the disk this often.
const HOSTED_SEGMENT_TICKS: Tick = TICKS_PER_SECOND;
const GAVE_WAY: &str = "the room was closed so that others could play";
/// A saving player's scenes wait no longer than this, so that play goes on with a full disk.
const SAVE_TIMEOUT: Clock = seconds(2);
/// The players of a closed room wait no longer than this for their result.
const RESULT_TIMEOUT: Clock = seconds(5);
const SAVE_NOT_STORED: &str = "The server cannot store your save just now. It keeps trying, but \
     save again later to be sure.";
const RESULT_DELAYED: &str = "The server cannot store your result just now. It keeps trying. If \
                              this lasts, tell your instructor.";

/// Those who saw a match end. They get its result even if the room has closed by then.
#[derive(Default)]
pub(crate) struct PendingResult {
    recipients: Vec<ConnectionId>,
    subscriber: Option<Arc<dyn Subscriber>>,
    host: Option<mpsc::UnboundedSender<RoomNews>>,
}

/// A player whose scenes are held back until their save is stored, so that they never read that the
/// game is saved when it is not.
pub(super) struct PendingSave {
    connection: ConnectionId,
    player_id: String,
    deadline: Clock,
}

/// A player whose room has closed. `kicked` closes their socket, so it waits for the result.
pub(super) struct PendingKick {
    connection: ConnectionId,
    match_id: String,
    reason: String,
    deadline: Clock,
}

// Opening rooms.
impl Engine {
    /// Opens a room, and returns its id and code.
    pub(super) fn open_room(&mut self, new: NewRoom) -> Result<(RoomId, String), Refusal> {
        let limit = self.config.max_rooms;
        let opener = new.running.context.header.request.as_ref().map(|it| User::of(&it.opener));
        if self.pending_results.len() >= MAX_PENDING_RESULTS {
            let message = format!(
                "the server cannot store results, and is at its limit of {MAX_PENDING_RESULTS} that wait"
            );
            return Err(Refusal::new(ErrorCode::ServerFull, message));
        }
        if opener.is_some() && self.shedder.is_refusing() && !self.make_room(Shortage::Time, opener)
        {
            return Err(Refusal::new(ErrorCode::ServerFull, OVERLOADED));
        }
        if self.rooms.local_count() >= limit && !self.make_room(Shortage::Rooms, opener) {
            let message = format!("the server is at its limit of {limit} rooms");
            return Err(Refusal::new(ErrorCode::ServerFull, message));
        }
        let code = new.code.unwrap_or_else(|| ids::room_code(|it| self.rooms.find(it).is_some()));
        self.services.journal.open(&code, &new.running.context);
        let id = self.insert_room(code.clone(), new.running, new.host);
        if self.all_paused {
            self.handle_event(id, Event::Freeze { frozen: true });
        }
        self.set_stalled(id, self.stalls_new_rooms);
        Ok((id, code))
    }

    /// Takes over the matches that recovery has simulated again.
    pub fn restore(&mut self, recovered: Vec<Recovered>) {
        for Recovered { id, room: code, running, finished, is_stored } in recovered {
            match finished.clone().filter(|_| !is_stored) {
                Some(finished) => {
                    self.pending_results.insert(id, PendingResult::default());
                    self.services.outbox.store_result(finished);
                }
                None if running.is_none() => self.services.journal.add(&id, Entry::Closed),
                None => {}
            }
            let Some(running) = running else { continue };
            // After a rematch, the journal may still hold the room's earlier match too.
            if let Some(earlier) = self.rooms.find_local(&code) {
                self.close_room(earlier, "");
            }
            let id = self.insert_room(code, running, None);
            if let Some(room) = self.rooms.get_mut(id) {
                room.result = finished.filter(|_| is_stored).map(|it| it.message());
                room.update_result_names();
            }
            self.handle_event(id, Event::Recover);
            if let Some(local) = self.rooms.get_mut(id).and_then(Room::local_mut) {
                let now = unix_time();
                local.running.note_recovery(now);
                self.services.journal.add(local.running.id(), Entry::Recovered(now));
            }
        }
    }

    fn insert_room(
        &mut self,
        code: String,
        running: RunningMatch,
        host: Option<HostLink>,
    ) -> RoomId {
        self.opened_since_census += 1;
        let local = LocalMatch { host, ..self.local_match(running) };
        self.rooms.insert(code, RoomKind::Local(local))
    }

    fn local_match(&self, running: RunningMatch) -> LocalMatch {
        LocalMatch::new(running, self.now, &self.config)
    }

    pub(super) fn local_room_ids(&self) -> Vec<RoomId> {
        self.rooms.local().map(|(room, _)| room.id).collect()
    }
}

// Sharing rooms and time fairly.
impl Engine {
    /// Closes the dropped rooms that take too much time, and slows those who keep dropping rooms.
    pub(super) fn take_census_if_due(&mut self) {
        if !self.now.is_multiple_of(seconds(1)) && self.opened_since_census < OPENINGS_BEFORE_CENSUS
        {
            return;
        }
        self.opened_since_census = 0;
        let census = self.census();
        self.throttle.update(&census, self.now);
        self.has_time_to_spare = census.has_time_to_spare();
        for room in census.dropped_over_budget(self.shedder.busy_percent >= 50) {
            self.evict(room, &census);
        }
    }

    /// Closes rooms of whoever uses most. Returns false if no room has to give way to this newcomer.
    fn make_room(&mut self, shortage: Shortage, newcomer: Option<User>) -> bool {
        let census = self.census();
        let rooms = census.rooms_to_close(shortage, newcomer);
        rooms.iter().for_each(|room| self.evict(room, &census));
        !rooms.is_empty()
    }

    fn census(&self) -> Census {
        Census::new(self.rooms.iter().filter_map(|room| room.usage(self.now)).collect())
    }

    fn evict(&mut self, room: &RoomUse, census: &Census) {
        let Some(running) = self.rooms.running(room.room) else { return };
        let opener = running.context.header.request.as_ref().filter(|_| !census.is_anonymous(room));
        let who = opener.map_or("Guests under many names", |request| &request.opener.name);
        self.limits.note(who, "rooms closed so that others could play");
        if room.is_dropped() && !running.has_ended() {
            // A result for each would only move the flood to the store.
            self.services.replays.abandon(&running.context);
            self.remove_room(room.room, ErrorCode::Kicked, GAVE_WAY);
        } else {
            self.close_room(room.room, GAVE_WAY);
        }
    }
}

// Resting.
impl Engine {
    /// Lets a room that only waits rest until its clients or its match next need something.
    pub(super) fn rest_if_idle(&mut self, id: RoomId) {
        let now = self.now;
        let Some(Room { broadcast, kind: RoomKind::Local(local), .. }) = self.rooms.get_mut(id)
        else {
            return;
        };
        let LocalMatch { running, rest, active_at, .. } = local;
        let idle_ticks = running.state.idle_ticks();
        if idle_ticks == 0 {
            (*rest, *active_at) = (None, now);
            return self.rooms.set_due(id, 0);
        }

        // While ticks are played, clients set their clocks by the heartbeats, so those stay on time.
        let is_playing = running.state.is_playing_in_real_time();
        if rest.is_none()
            && (now - *active_at < TICKS_BEFORE_REST || (is_playing && running.records.is_empty()))
        {
            return;
        }
        let is_timed = is_playing || broadcast.subscriber.is_some();
        let period = if is_timed { HEARTBEAT_TICKS.into() } else { RESTING_HEARTBEAT_TICKS };
        let first =
            Rest { ticked_at: now, heartbeat_due: now, checkpoint_due: now, is_catching_up: false };
        let rest = rest.get_or_insert(first);
        if rest.heartbeat_due <= now {
            rest.heartbeat_due = now + period;
        }
        broadcast.write_all_batches(&running.encoder, &mut self.connections);
        let due = rest
            .heartbeat_due
            .min(broadcast.repeat_due())
            .min((now + 1).saturating_add(idle_ticks));
        self.rooms.set_due(id, due);
    }

    /// Has a local room ticked again, from the present tick on.
    pub(super) fn wake(&mut self, id: RoomId) {
        self.catch_up(id, self.now);
        if let Some(local) = self.rooms.get_mut(id).and_then(Room::local_mut) {
            (local.rest, local.active_at) = (None, self.now);
            self.rooms.set_due(id, 0);
        }
    }

    /// Gives a room at rest the ticks that it has missed, up to this one.
    pub(super) fn catch_up(&mut self, id: RoomId, until: Clock) {
        while let Some(LocalMatch { running, rest: Some(rest), .. }) =
            self.rooms.get_mut(id).and_then(Room::local_mut)
            && rest.ticked_at < until
        {
            // A room that wakes on the tick of a deadline leaves that to its next tick.
            let missed = (until - rest.ticked_at).min(running.state.idle_ticks());
            if running.state.is_stalled() || missed == 0 || running.state.skip(missed) {
                rest.ticked_at = until;
            } else {
                rest.ticked_at += 1;
                rest.is_catching_up = rest.ticked_at < self.now;
                self.update_room(id, MatchState::tick);
            }
        }
    }
}

// Playing matches.
impl Engine {
    /// Writes an event to the journal, and then gives it to a local room's match. Every key edge
    /// passes through here.
    pub fn handle_event(&mut self, id: RoomId, event: Event) {
        self.wake(id);
        let Some(LocalMatch { running, usage, .. }) =
            self.rooms.get_mut(id).and_then(Room::local_mut)
        else {
            return;
        };
        usage.has_had_input |= matches!(event, Event::Input { .. });
        let entry = Entry::Event(Moment::of(&running.state), event.clone());
        self.services.journal.add(running.id(), entry);
        if self.update_room(id, |state| state.handle(&event)) != Change::None {
            self.serve_json_spectators(id);
        }
    }

    pub(super) fn play_if_all_have_stepped(&mut self, id: RoomId) {
        if self.rooms.running(id).is_some_and(|running| running.state.all_have_stepped()) {
            self.update_room(id, MatchState::play);
            self.serve_json_spectators(id);
        }
    }

    pub(super) fn tick_room(&mut self, id: RoomId) {
        let (is_heartbeat_due, is_checkpoint_due) = self.begin_visit(id);
        // A stalled match's own clock stands still, so no one loses a seat meanwhile.
        let tick = |it: &mut MatchState| if it.is_stalled() { Change::None } else { it.tick() };
        let mut change = self.update_room(id, tick);
        if self.rooms.hosted(id).is_some() && self.tick_hosted_room(id) {
            change = Change::Played;
        }
        let Some(room) = self.rooms.get_mut(id) else { return };
        let RoomKind::Local(local) = &mut room.kind else {
            return room.tick_remote(self.now, &mut self.connections);
        };
        if change != Change::Played && is_heartbeat_due {
            room.broadcast.send_heartbeat(&local.running.encoder, &mut self.connections);
        }
        if is_checkpoint_due {
            if room.broadcast.spectator_count() > 0 {
                local.watched_at = self.now;
            }
            let journal = &mut self.services.journal;
            if catch_unwind(AssertUnwindSafe(|| checkpoint(local, journal))).is_err() {
                return self.interrupt(id);
            }
            self.close_if_abandoned(id);
        }
        // In lockstep, the seat that the others waited for may have gone, or a countdown ended.
        if change != Change::Played {
            self.play_if_all_have_stepped(id);
        }
    }

    /// Brings a room up to the tick before this one. Returns whether a heartbeat and a checkpoint
    /// are due.
    fn begin_visit(&mut self, id: RoomId) -> (bool, bool) {
        let now = self.now;
        self.catch_up(id, now - 1);
        let Some(rest) = self.rooms.get_mut(id).and_then(|room| room.local_mut()?.rest.as_mut())
        else {
            return (id.has_turn(now, HEARTBEAT_TICKS.into()), id.has_turn(now, CHECKPOINT_TICKS));
        };
        let is_checkpoint_due = rest.checkpoint_due <= now;
        if is_checkpoint_due {
            rest.checkpoint_due = now + CHECKPOINT_TICKS;
        }
        (rest.ticked_at, rest.is_catching_up) = (now, false);
        (rest.heartbeat_due <= now, is_checkpoint_due)
    }

    /// Changes a local match, and then encodes, broadcasts and records the outcome. If the game's
    /// rules fail or panic, only this room ends.
    fn update_room(
        &mut self,
        id: RoomId,
        action: impl FnOnce(&mut MatchState) -> Change,
    ) -> Change {
        let Some(local) = self.rooms.get_mut(id).and_then(Room::local_mut) else {
            return Change::None;
        };
        let running = &mut local.running;
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let state = &mut running.state;
            let change = action(state);
            let saves = if change == Change::Played { state.take_saves() } else { Vec::new() };
            let has_just_ended = state.is_over() && !running.has_ended();
            let standings = has_just_ended.then(|| running.state.standings(Outcome::Abandoned));
            (change, running.encode(change), saves, standings)
        }));
        let (Ok((change, segment, saves, standings)), None) = (outcome, running.state.failure())
        else {
            self.interrupt(id);
            return Change::None;
        };
        if let Some(segment) = segment {
            self.services.replays.append(&running.context, segment);
        }
        for (seat, save) in saves {
            self.store_save(id, seat, save);
        }
        self.broadcast_change(id, change);
        match standings {
            Some(standings) => self.end_match(id, standings),
            None => self.restart_if_wanted(id),
        }
        change
    }

    fn broadcast_change(&mut self, id: RoomId, change: Change) {
        if let Some(Room { broadcast, kind, .. }) = self.rooms.get_mut(id)
            && let RoomKind::Local(LocalMatch { running, rest, .. }) = &*kind
            && !(rest.is_some_and(|rest| rest.is_catching_up) && running.records.is_empty())
        {
            let (lockstep, current) = (running.state.is_lockstep(), kind.current_scene(self.now));
            broadcast.send(&running.records, change, lockstep, current, &mut self.connections);
        }
    }

    /// JSON spectators must see every scene, including one that is made between two ticks.
    fn serve_json_spectators(&mut self, id: RoomId) {
        if let Some(Room { broadcast, kind, .. }) = self.rooms.get_mut(id) {
            broadcast.serve_json_spectators(kind.current_scene(self.now), &mut self.connections);
        }
    }

    /// Sends a save to the store, and corks its player. This must come before the scene that says
    /// that the game is saved.
    fn store_save(&mut self, id: RoomId, seat: Seat, save: Save) {
        let Some(running) = self.rooms.running(id) else { return };
        let Some(player_id) = running.state.last_holder_id(seat).map(String::from) else { return };
        self.services.outbox.store_save(running.context.header.save_key(&player_id), save);
        if let Some(connection) = self.connection_in(id, seat) {
            self.pending_saves.push(PendingSave {
                connection,
                player_id,
                deadline: self.now + SAVE_TIMEOUT,
            });
            self.set_corked(connection, true);
        }
    }

    /// Uncorks the players whose saves are stored, and warns those who have waited too long.
    pub(super) fn release_pending_saves(&mut self) {
        for save in std::mem::take(&mut self.pending_saves) {
            if !self.services.outbox.has_stored_saves_of(&save.player_id) {
                if save.deadline > self.now {
                    self.pending_saves.push(save);
                    continue;
                }
                let notice = ServerMessage::Notice { text: SAVE_NOT_STORED.into() };
                self.connections.send_to([save.connection], &notice);
            }
            self.set_corked(save.connection, false);
        }
    }

    /// Changes the name on each seat that a player has or had, and in the results of those seats.
    pub fn rename(&mut self, player_id: &str, name: &str) {
        let name = truncate_name(&normalize_name(name)).to_string();
        let seats = self.rooms.local().flat_map(|(room, running)| {
            let seats = running.state.seat_players().zip(0..);
            let own = seats.filter(|(player, _)| player.is_some_and(|it| it.id == player_id));
            own.map(|(_, seat)| (room.id, seat))
        });
        for (room, seat) in seats.collect::<Vec<_>>() {
            self.handle_event(room, Event::Rename { seat, name: name.clone() });
            if let Some(room) = self.rooms.get_mut(room) {
                room.update_result_names();
            }
        }
    }

    /// Frees a player's seats, in every room or only in one, and returns how many there were. The
    /// rooms that the player hosts are closed.
    pub fn kick(&mut self, player_id: &str, reason: &str, only_in: Option<RoomId>) -> usize {
        let mut seats = self.seats_of(player_id);
        seats.retain(|&(room, _)| only_in.is_none_or(|only| room == only));
        for &(room, seat) in &seats {
            if let Some(connection) = self.connection_in(room, seat) {
                self.detach(connection, SeatAction::Unchanged);
                self.close_with_error(connection, ErrorCode::Kicked, reason);
            }
            self.handle_event(room, Event::Leave { seat });
            self.close_if_abandoned(room);
        }
        let is_host = |running: &RunningMatch| {
            running.context.header.request.as_ref().is_some_and(|it| it.opener.id == player_id)
        };
        for room in
            self.local_room_ids().into_iter().filter(|&room| only_in.is_none_or(|it| it == room))
        {
            if self.rooms.hosted(room).is_some_and(|(_, running)| is_host(running)) {
                self.close_room(room, "the instructor has closed the room");
            }
        }
        seats.len()
    }

    fn seats_of(&self, player_id: &str) -> Vec<(RoomId, Seat)> {
        let seats = self.rooms.local().flat_map(|(room, running)| {
            let own = running.state.holders().filter(|(_, it)| it.identity.id == player_id);
            own.map(|(seat, _)| (room.id, seat))
        });
        seats.collect()
    }
}

// Hosted rooms.
impl Engine {
    /// Plays the frames that have come, and asks for the next. Returns true if it played any.
    fn tick_hosted_room(&mut self, id: RoomId) -> bool {
        let has_played = self.play_hosted_frames(id);
        let Some((host, running)) = self.rooms.hosted(id).filter(|(_, it)| !it.has_ended()) else {
            return has_played;
        };
        if let Some((tick, inputs)) = running.state.request_tick() {
            host.send(RoomNews::Tick(host.frames.clone(), tick, inputs));
        }
        let is_playing = running.state.is_playing_in_real_time();
        if let Some(segment) =
            running.cut_segment(if is_playing { HOSTED_SEGMENT_TICKS } else { 1 })
        {
            self.services.replays.append(&running.context, segment);
        }
        has_played
    }

    fn play_hosted_frames(&mut self, id: RoomId) -> bool {
        let mut has_played = false;
        while self
            .rooms
            .hosted(id)
            .is_some_and(|(host, it)| !host.frames.is_empty() && !it.has_ended())
        {
            if has_played {
                self.serve_json_spectators(id);
            }
            if self.update_room(id, MatchState::play) != Change::Played {
                break;
            }
            has_played = true;
        }
        has_played
    }

    pub(super) fn handle_host_news(&mut self, id: RoomId, news: HostNews) {
        self.wake(id);
        // The frames that came before the news may have ended the match.
        self.play_hosted_frames(id);
        self.serve_json_spectators(id);
        match news {
            HostNews::Started(running, frames) => self.restart_hosted_room(id, *running, frames),
            HostNews::Away(is_away) => drop(self.update_room(id, |it| it.set_host_away(is_away))),
            HostNews::Stopped => {
                // A match that no one has joined leaves no result.
                if let Some((_, running)) = self.rooms.hosted(id)
                    && running.state.player_ids().is_empty()
                {
                    running.stop_recording();
                }
                self.update_room(id, MatchState::stop_hosted_game);
            }
            HostNews::Left => {
                self.close_room(id, "the game's program has stopped hosting this room")
            }
            HostNews::Vanished => {
                self.cut_short(id, Outcome::Interrupted);
                self.close_room(id, "the game's program has been away for too long");
            }
        }
        self.serve_json_spectators(id);
    }

    /// Puts the program's next match in its room. Its `game` line may have changed meanwhile.
    fn restart_hosted_room(&mut self, id: RoomId, running: RunningMatch, frames: FrameQueue) {
        self.cut_short(id, Outcome::Abandoned);
        let seat_count = running.context.header.setup.seat_count();
        let holders = self.rooms.running(id).into_iter().flat_map(|last| last.state.holders());
        let lost_seats =
            Vec::from_iter(holders.map(|(seat, _)| seat).filter(|&it| it >= seat_count));
        for seat in lost_seats {
            if let Some(connection) = self.connection_in(id, seat) {
                self.detach(connection, SeatAction::Unchanged);
                self.close_with_error(
                    connection,
                    ErrorCode::Kicked,
                    "the game now has fewer seats",
                );
            }
            self.handle_event(id, Event::Leave { seat });
        }
        let Some(room) = self.rooms.get_mut(id) else { return };
        let welcome = room.welcome();
        if let Some(host) = room.local_mut().and_then(|local| local.host.as_mut()) {
            host.frames = frames;
        }
        self.begin_rematch(id, Rematch { running, saves: HashMap::new(), denied: Vec::new() });
        if self.rooms.get(id).is_some_and(|room| room.welcome() != welcome) {
            self.welcome_again(id);
        }
    }

    /// Asks a hosted room's program for the next match.
    fn request_hosted_rematch(&mut self, id: RoomId) {
        if let Some(local) = self.rooms.get_mut(id).and_then(Room::local_mut)
            && let Some(host) = &local.host
            && !std::mem::replace(&mut local.is_restarting, true)
        {
            host.send(RoomNews::Rematch(host.frames.clone()));
        }
    }

    /// Ends every hosted match, since its program cannot come back to a server that has stopped.
    pub(super) fn interrupt_hosted_matches(&mut self) {
        for id in self.local_room_ids() {
            if self.rooms.hosted(id).is_some() {
                self.cut_short(id, Outcome::Interrupted);
            }
        }
    }
}

// Ending matches and closing rooms.
impl Engine {
    /// Sends everyone the last scene, and starts the result on its way: to the journal, then to
    /// the replay, then to the store. [`Engine::announce_result`] is the last step.
    fn end_match(&mut self, id: RoomId, standings: Vec<Standing>) {
        self.serve_json_spectators(id);
        let Some(room) = self.rooms.get_mut(id) else { return };
        room.flush(self.now, &mut self.connections);
        let RoomKind::Local(local) = &mut room.kind else { return };
        let recipients = room.broadcast.everyone().collect();
        let host = local.host.as_ref().map(|host| host.session.clone());
        let pending =
            PendingResult { recipients, subscriber: room.broadcast.subscriber.clone(), host };
        self.pending_results.insert(local.running.id().into(), pending);
        let journal = &mut self.services.journal;
        // Rules that have panicked may do so again. The journal then has no last checkpoint.
        let _ = catch_unwind(AssertUnwindSafe(|| checkpoint(local, journal)));
        journal.end(local.running.end(&room.code, standings, unix_time()));
    }

    /// Sends a stored result to those who saw its match end, and to those who came since.
    pub(super) fn announce_result(&mut self, mut result: MatchResult) {
        // A player may have been renamed while the result was on its way.
        if let Some((_, running)) = self.rooms.find_by_match(&result.r#match) {
            running.update_names(&mut result);
        }
        let match_id = result.r#match.as_str();
        let PendingResult { mut recipients, mut subscriber, host } =
            self.pending_results.remove(match_id).unwrap_or_default();
        self.services.journal.add(match_id, Entry::Stored);
        let room = self.rooms.find_by_match(match_id).map(|(room, _)| room.id);
        match room.and_then(|id| self.rooms.get_mut(id)) {
            Some(room) => {
                room.result = Some(result.clone());
                recipients.extend(room.broadcast.everyone());
                subscriber = subscriber.or_else(|| room.broadcast.subscriber.clone());
            }
            None => self.services.journal.add(match_id, Entry::Closed),
        }
        if let Some(subscriber) = subscriber {
            subscriber.result(&result);
        }
        if let Some(host) = host {
            let _ = host.send(RoomNews::Result(result.clone()));
        }
        recipients.sort_unstable();
        recipients.dedup();
        self.connections.send_result(recipients, result);
    }

    /// Tells the players of a match why its result has not come.
    pub(super) fn report_delayed_result(&mut self, match_id: &str) {
        let pending = self.pending_results.get(match_id);
        let mut players = pending.map(|it| it.recipients.clone()).unwrap_or_default();
        players.retain(|&id| self.connections.get(id).is_some_and(|it| !it.is_spectator()));
        self.connections.send_to(players, &ServerMessage::Notice { text: RESULT_DELAYED.into() });
    }

    fn restart_if_wanted(&mut self, id: RoomId) {
        if let Some(local) = self.rooms.get_mut(id).and_then(Room::local_mut)
            && !local.is_restarting
            && local.running.state.wants_restart()
        {
            if local.host.is_some() {
                return self.request_hosted_rematch(id);
            }
            local.is_restarting = true;
            let players =
                local.running.state.holders().map(|(_, it)| it.identity.clone()).collect();
            let last = local.running.context.clone();
            self.services.admission.rematch(id, last, players, self.spectators_of(id));
        }
    }

    /// Starts a room's next match, or tells its players why there is none.
    pub(super) fn answer_rematch(&mut self, id: RoomId, decision: Result<Box<Rematch>, Refusal>) {
        let Some(room) = self.rooms.get_mut(id) else { return };
        if let Some(local) = room.local_mut() {
            local.is_restarting = false;
            local.running.state.cancel_restart();
        }
        match decision {
            Ok(rematch) => self.begin_rematch(id, *rematch),
            Err(refusal) => {
                for player in Vec::from_iter(room.broadcast.players()) {
                    self.refuse(player, refusal.code, refusal.message.clone());
                }
            }
        }
    }

    fn begin_rematch(&mut self, id: RoomId, Rematch { running, saves, denied }: Rematch) {
        self.send_away(id, denied);
        let Some(last) = self.rooms.running(id).map(|running| &running.state) else { return };
        let mut events = Vec::from_iter(last.is_frozen().then_some(Event::Freeze { frozen: true }));
        events.extend(last.is_stalled().then_some(Event::Stall { stalled: true }));
        for (seat, holder) in last.holders() {
            let json = self.connection_in(id, seat).is_some_and(|it| self.uses_json(it));
            let saves = saves.get(&holder.identity.id).cloned().unwrap_or_default();
            events.push(Event::Take { seat, holder: holder.clone(), json, saves });
            events.extend((!last.is_connected(seat)).then_some(Event::Drop { seat }));
        }
        let mut next = self.local_match(running);
        let Some(room) = self.rooms.get_mut(id) else { return };
        self.services.journal.open(&room.code, &next.running.context);
        if let Some(last) = room.local_mut() {
            next.host = last.host.take();
            next.usage = Usage {
                opener: next.usage.opener,
                is_attempt: next.usage.is_attempt,
                ..last.usage
            };
        }
        let last = std::mem::replace(&mut room.kind, RoomKind::Local(next));
        room.result = None;
        // The broadcast is set aside, so that no one sees the new match until everyone is seated.
        let mut broadcast = std::mem::take(&mut room.broadcast);
        self.close_journal(&last);
        events.into_iter().for_each(|event| self.handle_event(id, event));
        if let Some(room) = self.rooms.get_mut(id) {
            let current = room.kind.current_scene(self.now);
            broadcast.send(&room.keyframe(), Change::Status, false, current, &mut self.connections);
            broadcast.serve_json_spectators(current, &mut self.connections);
            room.broadcast = broadcast;
        }
    }

    /// Closes a room that everyone has left. A hosted room belongs to its program, so it stays, and
    /// gets a new match for whoever follows its link next.
    pub(super) fn close_if_abandoned(&mut self, id: RoomId) {
        let local = self.rooms.get(id).and_then(Room::local);
        match local.filter(|local| local.is_abandoned(self.now)) {
            Some(LocalMatch { host: None, .. }) => {
                self.close_room(id, "the room has closed, as its players have left");
            }
            Some(LocalMatch { running, .. }) if !running.state.player_ids().is_empty() => {
                self.cut_short(id, Outcome::Abandoned);
                self.request_hosted_rematch(id);
            }
            _ => {}
        }
    }

    /// Closes a local room. A match that is still running ends as abandoned.
    pub(super) fn close_room(&mut self, id: RoomId, reason: &str) {
        self.cut_short(id, Outcome::Abandoned);
        self.remove_room(id, ErrorCode::Kicked, reason);
    }

    /// Ends a room's match with this outcome, if it has begun and not ended.
    fn cut_short(&mut self, id: RoomId, outcome: Outcome) {
        if let Some(running) = self.rooms.running(id)
            && !running.has_ended()
            && running.deserves_result()
        {
            self.end_match(id, running.standings(outcome));
        }
    }

    /// Closes a room whose match was awarded to a seat, or to no one. A match that never began
    /// leaves no result in the store, so its players get one that names no replay.
    pub(super) fn close_for_walkover(&mut self, id: RoomId, winner: Option<Seat>) {
        let Some(running) = self.rooms.running(id) else { return };
        let match_id = running.id().to_owned();
        let standings = running.standings(Outcome::Abandoned);
        let outcome = |seat| if winner == Some(seat) { Outcome::Won } else { Outcome::Lost };
        let seats = standings.into_iter().zip(0..).map(|(it, seat)| SeatResult {
            name: it.name,
            score: it.score,
            outcome: outcome(seat),
        });
        let result =
            MatchResult { r#match: match_id, replay: String::new(), seats: seats.collect() };
        let everyone = self.rooms.get(id).into_iter().flat_map(|room| room.broadcast.everyone());
        let everyone = Vec::from_iter(everyone);
        if !running.deserves_result() {
            self.connections.send_to(everyone, &ServerMessage::Result(result));
        }
        if let Some(connection) = winner.and_then(|seat| self.connection_in(id, seat)) {
            self.detach(connection, SeatAction::Unchanged);
            let reason = "you have won by a walkover; the lobby has your next match";
            self.close_with_error(connection, ErrorCode::Kicked, reason);
        }
        self.close_room(id, "this match was decided by a walkover");
    }

    /// Closes a room whose game's rules have failed or panicked.
    fn interrupt(&mut self, id: RoomId) {
        let Some(running) = self.rooms.running(id) else { return };
        let (game, match_id) = (&running.context.header.game, running.id());
        match running.state.failure() {
            Some(cause) => tracing::error!("{game} failed in the match {match_id}: {:?}", cause.0),
            None => tracing::error!("the rules of {game} failed in the match {match_id}"),
        }
        if !running.has_ended() {
            self.end_match(id, running.state.interrupted_standings());
        }
        self.remove_room(id, ErrorCode::NoSuchRoom, "the match stopped on a fault in the game");
    }

    /// Removes a room, and sends its players `players_code`. Spectators keep their sockets, so that
    /// they can watch something else.
    fn remove_room(&mut self, id: RoomId, players_code: ErrorCode, reason: &str) {
        let Some(mut room) = self.rooms.remove(id) else { return };
        self.close_journal(&room.kind);
        room.flush(self.now, &mut self.connections);
        let match_id = room.running().map_or("", RunningMatch::id);
        let awaits_result = self.pending_results.contains_key(match_id);
        for id in room.broadcast.everyone() {
            let Some(connection) = self.connections.get_mut(id) else { continue };
            let code = if connection.is_player() { players_code } else { ErrorCode::NoSuchRoom };
            connection.role = Role::Idle { since: self.now };
            // A proxy cannot wait for the result, because its route closes with the room.
            if code == ErrorCode::Kicked && awaits_result && !connection.is_proxy() {
                // The keys that the player goes on sending stay unread, rather than be refused.
                connection.is_reading_paused = true;
                self.pending_kicks.push(PendingKick {
                    connection: id,
                    match_id: match_id.into(),
                    reason: reason.into(),
                    deadline: self.now + RESULT_TIMEOUT,
                });
            } else {
                self.refuse(id, code, reason);
            }
        }
        if let Some(subscriber) = &room.broadcast.subscriber {
            subscriber.closed(reason);
        }
        if let Some(host) = room.local().and_then(|local| local.host.as_ref()) {
            host.send(RoomNews::Closed(reason.into()));
        }
    }

    pub(super) fn send_pending_kicks(&mut self) {
        let is_due = |kick: &mut PendingKick| {
            kick.deadline <= self.now || !self.pending_results.contains_key(&kick.match_id)
        };
        for kick in self.pending_kicks.extract_if(.., is_due).collect::<Vec<_>>() {
            if self.connections.get_open(kick.connection).is_some() {
                self.close_with_error(kick.connection, ErrorCode::Kicked, kick.reason);
            }
        }
    }

    /// Marks a match that has lost its room as closed, unless its result is still to be stored.
    fn close_journal(&mut self, kind: &RoomKind) {
        if let RoomKind::Local(LocalMatch { running, .. }) = kind
            && !self.pending_results.contains_key(running.id())
        {
            self.services.journal.add(running.id(), Entry::Closed);
        }
    }
}

// Sharing rooms with other servers. Only an extension calls these.
impl Engine {
    /// Stops a local match, or lets it go on. A stalled match plays no tick and frees no seat.
    pub fn set_stalled(&mut self, id: RoomId, stalled: bool) {
        if self.rooms.running(id).is_some_and(|running| running.state.is_stalled() != stalled) {
            self.handle_event(id, Event::Stall { stalled });
        }
    }

    /// Stalls every local match, and each new one until [`Engine::stop_stalling_new_rooms`].
    pub fn stall_all(&mut self) {
        self.stalls_new_rooms = true;
        for id in self.local_room_ids() {
            self.set_stalled(id, true);
        }
    }

    /// Lets new rooms play at once. Those that are stalled stay so.
    pub fn stop_stalling_new_rooms(&mut self) {
        self.stalls_new_rooms = false;
    }

    /// Tells everyone in a room to connect again, which may bring them to another server.
    pub fn ask_all_to_reconnect(&mut self) {
        for id in self.listeners() {
            self.detach(id, SeatAction::HoldForResume);
            self.close(id, CloseCode::GoingAway);
        }
    }

    /// Drops a local room that another server has taken over, and stores nothing more of it. Its
    /// clients are told to connect again.
    pub fn give_up_room(&mut self, id: RoomId) {
        let Some(room) = self.rooms.remove(id) else { return };
        if let Some(running) = room.running() {
            self.pending_results.remove(running.id());
            self.services.replays.abandon(&running.context);
        }
        room.broadcast.everyone().for_each(|id| self.close(id, CloseCode::GoingAway));
        if let Some(subscriber) = &room.broadcast.subscriber {
            subscriber.moved();
        }
    }

    /// Adds a room whose match another server plays.
    pub fn open_remote_room(&mut self, code: String, description: RoomDescription) -> RoomId {
        self.rooms.insert(code, RoomKind::remote(description, self.now))
    }

    /// Sends a remote match's next scene to those in its room.
    pub fn show_remote_scene(&mut self, id: RoomId, scene: &Scene) {
        let Some(room) = self.rooms.get_mut(id) else { return };
        let change = room.show_remote_scene(scene, self.now, &mut self.connections);
        // Under overload, the tick sends JSON spectators some of the scenes, as in a local room.
        if self.shedder.batch_factor() == 1 || change != Change::Played || room.is_lockstep() {
            self.serve_json_spectators(id);
        }
    }

    /// Removes a remote room. If its match has come to this server as the room `successor`, its
    /// spectators go on watching there, and its players are left idle for the caller to seat.
    pub fn remove_remote_room(&mut self, id: RoomId, successor: Option<RoomId>) {
        let Some(mut room) = self.rooms.remove(id) else { return };
        room.flush(self.now, &mut self.connections);
        for id in room.broadcast.everyone() {
            let Some(connection) = self.connections.get_mut(id) else { continue };
            let role = std::mem::replace(&mut connection.role, Role::Idle { since: self.now });
            connection.skips_welcome = successor.is_some();
            if let (Role::Spectator { every, .. }, Some(successor)) = (role, successor) {
                self.watch(id, successor, every);
            }
        }
    }
}

/// Records in the journal how far a match has got, unless it has not moved.
pub(super) fn checkpoint(local: &mut LocalMatch, journal: &mut Journal) {
    let state = &local.running.state;
    if std::mem::replace(&mut local.checkpoint_tick, state.scene().tick) != state.scene().tick {
        journal.add(local.running.id(), Entry::Checkpoint(Moment::of(state), state.checksum()));
    }
}

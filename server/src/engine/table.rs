//! A room as the engine holds it: a code, an audience, and one match after another.

use std::panic::{AssertUnwindSafe, catch_unwind};

use labcade_shared::{
    Tick,
    codec::HEARTBEAT_TICKS,
    message::{ErrorCode, MatchResult, Outcome, ServerMessage},
};

use super::{
    Engine,
    audience::Audience,
    connection::{Role, message_frame},
};
use crate::{
    authority::Standing,
    recording::{
        Live, Recovered,
        journal::{Entry, Journal, Moment},
    },
    room::{Change, Clock, Event, Room, seconds},
};

/// Half a second: with the journal's flush, a killed server goes back well under one.
const CHECKPOINT_TICKS: Clock = 30;
/// How long a match between bots plays to no one, in case its spectator is reconnecting.
const UNWATCHED_TIME: Clock = seconds(20);

pub struct Table {
    pub code: String,
    pub live: Live,
    pub audience: Audience,
    /// The match's result, once it is stored.
    pub result: Option<MatchResult>,
    /// The next match is being prepared.
    pub restarting: bool,
    watched_at: Clock,
    checked_tick: Tick,
}

impl Table {
    /// Notes how far the match has got, if it has moved.
    pub fn checkpoint(&mut self, journal: &mut Journal) {
        let room = &self.live.room;
        if std::mem::replace(&mut self.checked_tick, room.scene().tick) != room.scene().tick {
            journal.add(&self.live.kit.opening.id, Entry::Check(Moment::of(room), room.checksum()));
        }
    }

    /// Puts a new match in place, and gives the last.
    pub fn replace_match(&mut self, live: Live) -> Live {
        (self.result, self.checked_tick) = (None, 0);
        std::mem::replace(&mut self.live, live)
    }

    /// A match that the lab opened is played to its end, with or without anyone there.
    fn is_forsaken(&self, now: Clock) -> bool {
        let room = &self.live.room;
        room.is_deserted()
            && (self.live.kit.opening.ask.is_some() || room.is_over())
            && (room.has_people() || now - self.watched_at > UNWATCHED_TIME)
    }
}

impl Engine {
    /// Takes over the matches that recovery has simulated again.
    pub fn restore(&mut self, recovered: Vec<Recovered>) {
        for Recovered { id, room, live, finished, stored } in recovered {
            match finished.clone().filter(|_| !stored) {
                Some(finished) => {
                    self.awaiting_result.insert(id, Vec::new());
                    self.services.desk.clerk().record(finished);
                }
                None if live.is_none() => self.services.journal.add(&id, Entry::Closed),
                None => {}
            }
            let Some(live) = live else { continue };
            // A restart can leave the match before it in the journal too.
            if let Some(&earlier) = self.by_code.get(&room) {
                self.close_table(earlier, "");
            }
            let key = self.set_table(room, live);
            self.tables[key].result = finished.filter(|_| stored).map(|it| it.message());
            self.feed(key, Event::Recover);
        }
    }

    pub(super) fn set_table(&mut self, code: String, live: Live) -> usize {
        self.by_code.insert(code.clone(), self.tables.vacant_key());
        self.tables.insert(Table {
            code,
            live,
            audience: Audience::default(),
            result: None,
            restarting: false,
            watched_at: self.now,
            checked_tick: 0,
        })
    }

    /// Journals an event, and feeds it to the room.
    pub(crate) fn feed(&mut self, key: usize, event: Event) {
        let Some(table) = self.tables.get(key) else { return };
        let (id, moment) = (table.live.kit.opening.id.as_str(), Moment::of(&table.live.room));
        self.services.journal.add(id, Entry::Event(moment, event.clone()));
        if self.drive(key, |room| room.handle(&event)) != Change::None {
            self.serve_json_spectators(key);
        }
    }

    pub(super) fn play_if_ready(&mut self, key: usize) {
        if self.tables.get(key).is_some_and(|table| table.live.room.all_ready()) {
            self.drive(key, Room::play);
            self.serve_json_spectators(key);
        }
    }

    pub(super) fn tick_table(&mut self, key: usize) {
        let Some(table) = self.tables.get(key) else { return };
        // A stalled room's own clock stands still, so no one loses a seat meanwhile.
        let is_stalled = table.live.room.is_stalled();
        let change = self.drive(key, |room| if is_stalled { Change::None } else { room.tick() });
        let Some(table) = self.tables.get_mut(key) else { return };
        // Rooms take turns at their periodic work.
        let beat = self.now + key as Clock;
        if change != Change::Played && beat.is_multiple_of(HEARTBEAT_TICKS.into()) {
            table.audience.publish(table.live.heartbeat(), &mut self.connections);
        }
        if beat.is_multiple_of(CHECKPOINT_TICKS) {
            if table.audience.spectator_count() > 0 {
                table.watched_at = self.now;
            }
            let journal = &mut self.services.journal;
            if catch_unwind(AssertUnwindSafe(|| table.checkpoint(journal))).is_err() {
                return self.interrupt(key);
            }
            self.close_if_forsaken(key);
        }
        // The seat that the others were waiting for may have gone, or a countdown ended.
        if change != Change::Played {
            self.play_if_ready(key);
        }
    }

    /// Does something to a room, and all that follows from it. A panic ends this room only.
    fn drive(&mut self, key: usize, action: impl FnOnce(&mut Room) -> Change) -> Change {
        let Some(table) = self.tables.get_mut(key) else { return Change::None };
        let live = &mut table.live;
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let change = action(&mut live.room);
            let saves = if change == Change::Played { live.room.take_saves() } else { Vec::new() };
            let has_just_ended = live.room.is_over() && !live.has_ended();
            let standings = has_just_ended.then(|| live.room.standings(Outcome::Abandoned));
            (change, live.capture(change), saves, standings)
        }));
        let Ok((change, reel, saves, standings)) = outcome else {
            self.interrupt(key);
            return Change::None;
        };
        saves.into_iter().for_each(|(seat, save)| self.keep_save(key, seat, save));
        let Some(table) = self.tables.get_mut(key) else { return change };
        let live = &table.live;
        table.audience.publish(&live.records, &mut self.connections);
        if let Some(outlet) = &table.audience.outlet
            && change == Change::Played
            && live.records.is_empty()
        {
            outlet.publish_quiet_tick(&live.encoder);
        }
        table.audience.note(change, &live.encoder, live.room.is_lockstep());
        table.audience.serve_json_players(&live.encoder, self.now, &mut self.connections);
        if let Some(reel) = reel {
            self.services.reels.append(&live.kit, reel);
        }
        if let Some(standings) = standings {
            self.end_match(key, standings);
        } else if !table.restarting && live.room.wants_restart() {
            table.restarting = true;
            let players = live.room.holders().map(|(_, holder)| holder.identity.id.clone());
            self.services.desk.restart(&table.code, live.kit.clone(), players.collect());
        }
        change
    }

    fn serve_json_spectators(&mut self, key: usize) {
        if let Some(Table { audience, live, .. }) = self.tables.get_mut(key) {
            audience.serve_json_spectators(&live.encoder, self.now, &mut self.connections);
        }
    }

    fn end_match(&mut self, key: usize, standings: Vec<Standing>) {
        self.promise_result_to_relays(key);
        let Some(table) = self.tables.get_mut(key) else { return };
        let Table { audience, live, .. } = table;
        audience.serve_json_spectators(&live.encoder, self.now, &mut self.connections);
        audience.flush(&live.encoder, &mut self.connections);
        let witnesses = audience.everyone().filter_map(|slot| Some(self.connections.get(slot)?.id));
        self.awaiting_result.insert(live.kit.opening.id.clone(), witnesses.collect());
        let journal = &mut self.services.journal;
        // Rules that have panicked may do so again; the journal then has no last checkpoint.
        let _ = catch_unwind(AssertUnwindSafe(|| table.checkpoint(journal)));
        journal.end(table.live.end(&table.code, standings));
    }

    /// The store has a match's result: tells those who saw it end, and those who came since.
    pub(super) fn announce_result(&mut self, result: MatchResult) {
        let id = result.r#match.clone();
        self.relay_result(&result);
        let mut told = self.awaiting_result.remove(&id).unwrap_or_default();
        self.services.journal.add(&id, Entry::Stored);
        let frame = message_frame(&ServerMessage::Result(result.clone()));
        match self.table_of_match(&id).and_then(|key| self.tables.get_mut(key)) {
            Some(table) => {
                table.result = Some(result);
                let present = table.audience.everyone();
                told.extend(present.filter_map(|slot| Some(self.connections.get(slot)?.id)));
            }
            None => self.services.journal.add(&id, Entry::Closed),
        }
        told.sort_unstable_by_key(|id| id.serial);
        told.dedup();
        for id in told {
            self.find(id).into_iter().for_each(|connection| connection.link.send_message(&frame));
        }
    }

    pub(crate) fn table_of_match(&self, id: &str) -> Option<usize> {
        self.tables.iter().find(|(_, table)| table.live.kit.opening.id == id).map(|(key, _)| key)
    }

    pub(super) fn close_if_forsaken(&mut self, key: usize) {
        if self.tables.get(key).is_some_and(|table| table.is_forsaken(self.now)) {
            self.close_table(key, "the room has closed, as its players have left");
        }
    }

    fn interrupt(&mut self, key: usize) {
        let Some(table) = self.tables.get(key) else { return };
        let opening = &table.live.kit.opening;
        tracing::error!("the rules of {} failed in the match {}", opening.game, opening.id);
        if !table.live.has_ended() {
            self.end_match(key, table.live.room.interrupted_standings());
        }
        self.remove_table(key, ErrorCode::NoSuchRoom, "the match stopped on a fault in the game");
    }

    /// Closes a room, abandoning its match if that is running.
    pub(super) fn close_table(&mut self, key: usize, reason: &str) {
        let Some(live) = self.tables.get(key).map(|table| &table.live) else { return };
        if !live.has_ended() && live.deserves_result() {
            self.end_match(key, live.standings(Outcome::Abandoned));
        }
        self.remove_table(key, ErrorCode::Kicked, reason);
    }

    /// Spectators keep their sockets, to watch something else.
    fn remove_table(&mut self, key: usize, players_code: ErrorCode, reason: &str) {
        let Some(mut table) = self.tables.try_remove(key) else { return };
        self.by_code.remove(&table.code);
        self.retire(&table.live);
        table.audience.flush(&table.live.encoder, &mut self.connections);
        for slot in table.audience.everyone() {
            let Some(connection) = self.connections.get_mut(slot) else { continue };
            let role = std::mem::replace(&mut connection.role, Role::Idle { since: self.now });
            let was_player = matches!(role, Role::Player { .. });
            let code = if was_player { players_code } else { ErrorCode::NoSuchRoom };
            self.dismiss(slot, &table.live.kit.opening.id, code, reason);
        }
        table.audience.outlet.inspect(|outlet| outlet.close(reason));
    }

    /// A match that has lost its room stays in the journal until its result is stored.
    pub(super) fn retire(&mut self, live: &Live) {
        if !self.awaiting_result.contains_key(&live.kit.opening.id) {
            self.services.journal.add(&live.kit.opening.id, Entry::Closed);
        }
    }
}

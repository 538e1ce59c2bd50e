//! Simulating again the matches that were open when the server stopped.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
    thread,
};

use labcade_games::{
    find_game,
    pack::{Pack, Source},
    play::Controller,
};
use labcade_shared::message::Outcome;

use super::{
    Kit, Live, Opening, Reel, Reels, Replays,
    journal::{Entry, Logged, Moment},
    writer::ReplayWriter,
};
use crate::{
    authority::{FinishedMatch, Standing},
    catalog::Catalog,
    room::{Change, Clock, Event, seconds},
    sync::lock,
};

/// No room stands still for a week between entries, so such a journal is not worth waiting for.
const LONGEST_GAP: Clock = seconds(7 * 24 * 60 * 60);

/// What became of a match in the journal.
pub struct Recovered {
    pub id: String,
    pub room: String,
    /// The match, if its room can go on.
    pub live: Option<Live>,
    /// Its result, if it has ended.
    pub finished: Option<FinishedMatch>,
    /// Whether the store has that result.
    pub stored: bool,
}

/// Recovers matches on every core, rebuilding their replays, and keeps their order.
pub fn recover(
    logged: Vec<Logged>,
    files: impl Fn(&Opening) -> Option<Source>,
    catalog: &Catalog,
    replays: &Replays,
    reels: &Reels,
) -> Vec<Recovered> {
    let mut packs = HashMap::new();
    let with_packs: Vec<_> = logged
        .into_iter()
        .map(|logged| {
            let Opening { game, pack_hash, entry, .. } = logged.opening.clone();
            let load = || load_pack(&game, files(&logged.opening)?);
            (packs.entry((game.clone(), pack_hash, entry)).or_insert_with(load).clone(), logged)
        })
        .collect();
    let queue = Mutex::new(with_packs.into_iter().enumerate());
    let done = Mutex::new(Vec::new());
    let next = || lock(&queue).next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((order, (pack, logged))) = next() {
                    let kit = pack.map(|pack| {
                        let (opening, bundle) = (logged.opening.clone(), catalog.bundle(&pack));
                        Arc::new(Kit { opening, pack, bundle })
                    });
                    let recovered = recover_one(kit, logged, replays, reels);
                    lock(&done).push((order, recovered));
                }
            });
        }
    });
    let mut done = std::mem::take(&mut *lock(&done));
    done.sort_by_key(|(order, _)| *order);
    done.into_iter().map(|(_, recovered)| recovered).collect()
}

fn load_pack(game: &str, source: Source) -> Option<Pack> {
    let game = find_game(game)?;
    catch_unwind(AssertUnwindSafe(|| Pack::load(game, source).0)).ok()?
}

fn recover_one(
    kit: Option<Arc<Kit>>,
    logged: Logged,
    replays: &Replays,
    reels: &Reels,
) -> Recovered {
    let stored = logged.is_stored();
    let mut finished = logged.entries.iter().find_map(|entry| match entry {
        Entry::Finished(finished) => Some((**finished).clone()),
        _ => None,
    });
    let mut rebuilt = Vec::new();
    let simulation = AssertUnwindSafe(|| simulate(kit.clone()?, &logged.entries, &mut rebuilt));
    let mut live = catch_unwind(simulation).ok().flatten();
    let id = logged.opening.id.clone();
    match &mut live {
        Some(live) if stored => drop(live.stop()),
        Some(live) => {
            let mut writer = ReplayWriter::new(replays, live.kit.clone());
            rebuilt.iter().for_each(|reel| writer.append(reel));
            match &finished {
                Some(finished) => writer.finish(&live.stop(), finished),
                None if rebuilt.is_empty() => {}
                None => reels.adopt(&id, writer),
            }
        }
        None if stored => {}
        None => {
            tracing::warn!("the match {id} no longer plays as it did, so it ends as interrupted");
            // On another node than it began on, there is only what could be rebuilt.
            if let Some(kit) = kit.filter(|_| !replays.path(&id).exists()) {
                let mut writer = ReplayWriter::new(replays, kit);
                rebuilt.iter().for_each(|reel| writer.append(reel));
            }
            replays.enter(finished.get_or_insert_with(|| interrupted(&logged)));
        }
    }
    // A match that ended before its rules said so did so because its room was closed.
    let live = live.filter(|live| finished.is_none() || live.room.is_over());
    Recovered { id, room: logged.room, live, finished, stored }
}

/// None if the match now goes differently.
pub fn simulate(kit: Arc<Kit>, entries: &[Entry], reels: &mut Vec<Reel>) -> Option<Live> {
    let mut live = Live::new(kit).ok()?;
    for entry in entries {
        let (Entry::Event(moment, _) | Entry::Check(moment, _)) = entry else { continue };
        let Moment(clock, tick) = *moment;
        let behind = Clock::from(tick.checked_sub(live.room.scene().tick)?);
        if clock.checked_sub(live.room.clock())?.max(behind) > LONGEST_GAP {
            return None;
        }
        while live.room.clock() < clock {
            let change = live.room.tick();
            reels.extend(live.capture(change));
        }
        while live.room.is_lockstep() && live.room.scene().tick < tick {
            let change = Some(live.room.play()).filter(|change| *change == Change::Played)?;
            reels.extend(live.capture(change));
        }
        if Moment::of(&live.room) != *moment {
            return None;
        }
        match entry {
            Entry::Check(_, checksum) if *checksum != live.room.checksum() => return None,
            Entry::Event(_, event) => {
                let change = live.room.handle(event);
                reels.extend(live.capture(change));
            }
            _ => {}
        }
    }
    // They were handed to the store when they were first made.
    live.room.take_saves();
    Some(live)
}

/// The result of a match of which only the journal is left.
fn interrupted(logged: &Logged) -> FinishedMatch {
    let standing = |controller: &Controller| Standing {
        player_id: None,
        name: match controller {
            Controller::Person => String::new(),
            Controller::Bot(name) | Controller::Fighter { name, .. } => name.clone(),
        },
        score: 0,
        outcome: Outcome::Interrupted,
        showed_up: *controller != Controller::Person,
        used_json: false,
    };
    let mut seats: Vec<_> = logged.opening.setup.seats.iter().map(standing).collect();
    let reserved = logged.opening.terms.reserved.iter().map(|(seat, who)| (seat, who, None));
    let taken = logged.entries.iter().filter_map(|entry| match entry {
        Entry::Event(_, Event::Take { seat, holder, json, .. }) => {
            Some((seat, &holder.identity, Some(*json)))
        }
        _ => None,
    });
    for (seat, player, json) in reserved.chain(taken) {
        if let Some(seat) = seats.get_mut(usize::from(*seat)) {
            (seat.player_id, seat.name) = (Some(player.id.clone()), player.name.clone());
            (seat.showed_up, seat.used_json) = (json.is_some(), json == Some(true));
        }
    }
    let last_tick = logged.entries.iter().rev().find_map(|entry| match entry {
        Entry::Event(Moment(_, tick), _) | Entry::Check(Moment(_, tick), _) => Some(*tick),
        _ => None,
    });
    let seated: Vec<_> = seats.iter().filter_map(|seat| seat.player_id.clone()).collect();
    logged.opening.finished(&logged.room, &seated, last_tick.unwrap_or(0), seats)
}

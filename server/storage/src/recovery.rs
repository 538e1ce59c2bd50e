//! Simulates again the matches that were open when the server stopped.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
    thread,
};

use labcade_frames::GAME_ID;
use labcade_game_api::{
    pack::{Pack, PackFiles},
    play::Controller,
};
use labcade_games::find_game;
use labcade_match::{
    Event, FinishedMatch, MatchContext, MatchHeader, Standing,
    journal::{Entry, Moment, Recovered, simulate},
};
use labcade_shared::message::Outcome;
use labcade_support::{lock, unix_time};

use crate::catalog::Catalog;

use crate::{
    journal::JournaledMatch,
    replays::{ReplayRecorder, ReplayWriter, Replays},
};

/// Recovers matches on every core, and rebuilds their replays. The result keeps their order.
/// `files_of` supplies the pack that a match was opened with.
pub fn recover(
    matches: Vec<JournaledMatch>,
    files_of: impl Fn(&MatchHeader) -> Option<PackFiles>,
    catalog: &Catalog,
    replays: &Replays,
    recorder: &ReplayRecorder,
) -> Vec<Recovered> {
    let mut packs = HashMap::new();
    let with_pack = |journaled: JournaledMatch| {
        let MatchHeader { game, pack_hash, entry, .. } = journaled.header.clone();
        let load = || load_pack(&game, files_of(&journaled.header)?);
        (packs.entry((game.clone(), pack_hash, entry)).or_insert_with(load).clone(), journaled)
    };
    let queue =
        Mutex::new(Vec::from_iter(matches.into_iter().map(with_pack)).into_iter().enumerate());
    let done = Mutex::new(Vec::new());
    let next = || lock(&queue).next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((order, (pack, journaled))) = next() {
                    let context = pack.map(|pack| {
                        let (header, bundle) = (journaled.header.clone(), catalog.bundle(&pack));
                        Arc::new(MatchContext { header, pack, bundle })
                    });
                    let recovered = recover_one(context, journaled, replays, recorder);
                    lock(&done).push((order, recovered));
                }
            });
        }
    });
    let mut done = std::mem::take(&mut *lock(&done));
    done.sort_by_key(|(order, _)| *order);
    done.into_iter().map(|(_, recovered)| recovered).collect()
}

fn load_pack(game: &str, files: PackFiles) -> Option<Pack> {
    let game = find_game(game)?;
    catch_unwind(AssertUnwindSafe(|| Pack::load(game, files).0)).ok()?
}

/// `context` is `None` if the match's pack is missing or no longer loads.
fn recover_one(
    context: Option<Arc<MatchContext>>,
    journaled: JournaledMatch,
    replays: &Replays,
    recorder: &ReplayRecorder,
) -> Recovered {
    let (id, is_stored) = (journaled.header.id.clone(), journaled.is_stored());
    // Only its program could play a hosted match again.
    let is_hosted = journaled.header.game == GAME_ID;
    let mut finished = journaled.result().cloned();
    let mut segments = Vec::new();
    let simulation = || simulate(context.clone()?, &journaled.entries, &mut segments);
    let mut running = catch_unwind(AssertUnwindSafe(simulation)).ok().flatten();
    let rewrite_replay = |context| {
        let mut writer = ReplayWriter::new(replays, context);
        segments.iter().for_each(|segment| writer.append(segment));
        writer
    };
    match &mut running {
        Some(running) if is_stored => drop(running.stop_recording()),
        Some(running) => {
            let writer = rewrite_replay(running.context.clone());
            match &finished {
                Some(finished) => writer.finish(&running.stop_recording(), finished),
                None if segments.is_empty() => {}
                None => recorder.resume(&id, writer),
            }
        }
        None if is_stored => {}
        None if is_hosted && finished.is_none() && !has_played(&journaled) => {}
        None => {
            if !is_hosted {
                tracing::warn!(
                    "the match {id} no longer plays as it did, so it ends as interrupted"
                );
            }
            // A node that took the match over has no replay except what it could simulate.
            if let Some(context) = context.clone().filter(|_| !replays.path(&id).exists()) {
                rewrite_replay(context);
            }
            replays.add(
                finished.get_or_insert_with(|| interrupted_result(&journaled)),
                context.as_deref(),
            );
        }
    }
    // A match that has a result and is not over was cut short by the closing of its room.
    let running = running.filter(|running| finished.is_none() || running.state.is_over());
    Recovered { id, room: journaled.room, running, finished, is_stored }
}

fn has_played(journaled: &JournaledMatch) -> bool {
    journaled.entries.iter().any(|entry| matches!(entry, Entry::Checkpoint(Moment(_, 1..), _)))
}

/// Makes the result of a match of which only the journal is left.
fn interrupted_result(journaled: &JournaledMatch) -> FinishedMatch {
    let JournaledMatch { room, header, entries } = journaled;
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
    let mut seats: Vec<_> = header.setup.seats.iter().map(standing).collect();
    let reserved = header.room_options.reserved.iter().map(|(seat, who)| (seat, who, None));
    let taken = entries.iter().filter_map(|entry| match entry {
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
    let (mut last, mut recoveries) = (Moment(0, 0), Vec::new());
    for entry in entries {
        match entry {
            Entry::Event(moment, _) | Entry::Checkpoint(moment, _) => last = *moment,
            Entry::Recovered(at) => recoveries.push((last.0, *at)),
            _ => {}
        }
    }
    let Moment(clock, ticks) = last;
    let seated: Vec<_> = seats.iter().filter_map(|seat| seat.player_id.clone()).collect();
    header.finished(
        room,
        &seated,
        ticks,
        seats,
        header.date_of(clock, &recoveries).min(unix_time()),
    )
}

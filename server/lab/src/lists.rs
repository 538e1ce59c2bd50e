//! The lists of rooms and replays. In a *fair* list, whoever has the most gives way, so that one
//! busy script cannot hide a class's matches.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use labcade_engine::Viewer;
use labcade_match::MatchFacts;
use labcade_shared::{
    message::{ReplayListing, RoomListing},
    scene::Phase,
};
use labcade_storage::{
    replays::{Recent, ReplayMeta, Replays, Scope},
    store::{MatchTag, Store},
};
use labcade_support::{lock, name_stem};
use serde::{Deserialize, Serialize};

use super::{
    LabError,
    matches::{Cast, fighter_in, no_such_replay},
    names::Names,
    text::search_key,
    visibility::{Observer, Visibility, is_instructor, player_id},
};

const DEFAULT_REPLAY_ROWS: usize = 1_000;
/// Replays are read in pages of at least this many, since the viewer may not see them all.
const MIN_PAGE_ROWS: usize = 32;
const MAX_PAGE_ROWS: usize = 1_000;
/// One search looks through this many replays.
const MAX_SEARCHED_REPLAYS: usize = 20_000;
/// A fair list of rooms has this many, and the viewer's own.
const FAIR_ROOMS: usize = 200;
const MAX_OWN_ROOMS: usize = 20;
/// A fair list begins with this many replays of each of the latest users.
const FAIR_REPLAYS_EACH: usize = 3;
const FAIR_USERS: usize = 30;
/// More are read, since a viewer may not see them all, and a few users must still fill a list.
const CANDIDATES_EACH: usize = 8;
const CANDIDATES: usize = 100;

/// Lists the rooms and replays that a viewer may see.
pub struct Lists {
    store: Arc<Store>,
    visibility: Arc<Visibility>,
    replays: Replays,
    fair_replays: Mutex<HashMap<String, Arc<FairReplays>>>,
}

/// A row of `/api/rooms`.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ListedRoom {
    /// The room.
    #[serde(flatten)]
    pub listing: RoomListing,
    /// The name of the student who made the pack.
    pub author: Option<String>,
}

/// A row of `/api/replays`.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ListedReplay {
    /// The replay, with the names that its players have now.
    #[serde(flatten)]
    pub listing: ReplayListing,
    /// The name of the student who made the pack.
    pub author: Option<String>,
    /// For each seat, the name of the student who wrote its fighter.
    pub fighter_authors: Vec<Option<String>>,
}

/// Which replays to list.
#[derive(Deserialize)]
pub struct ReplayQuery {
    limit: Option<usize>,
    /// The id of the last replay of the page before.
    before: Option<String>,
    /// Words that must each be part of a name, the game or the pack.
    #[serde(default)]
    q: String,
    #[serde(default)]
    mine: bool,
    #[serde(default)]
    fair: bool,
}

/// Every open room at one moment, ready to be shown to many viewers.
#[derive(PartialEq)]
pub struct OpenRooms {
    rooms: Vec<(RoomListing, MatchFacts, MatchTag)>,
    /// The rooms' indexes: first one room of each name, then a second of each, and so on.
    fair_order: Vec<usize>,
}

/// A finished replay, with its tag parsed.
struct Tagged {
    replay: ReplayMeta,
    tag: MatchTag,
}

/// What every lobby of one class chooses its replays from, newest first.
struct FairReplays {
    /// The generations of the replays and of the erasures when this was read.
    read_at: (u64, u64),
    replays: Vec<(Arc<Tagged>, Recent)>,
}

impl OpenRooms {
    /// Takes the engine's list.
    pub fn new(rooms: Vec<(RoomListing, MatchFacts)>) -> Self {
        let mut counts = HashMap::new();
        let mut fair_order = Vec::from_iter(0..rooms.len());
        let turns = Vec::from_iter(rooms.iter().map(|(listing, _)| {
            let count =
                counts.entry(listing.players.first().map(|name| name_stem(name))).or_insert(0);
            *count += 1;
            (listing.phase == Phase::Paused, *count)
        }));
        fair_order.sort_by_key(|&index| turns[index]);
        let with_tag = |(listing, facts): (_, MatchFacts)| {
            let tag = MatchTag::parse(facts.tag.as_deref());
            (listing, facts, tag)
        };
        Self { rooms: rooms.into_iter().map(with_tag).collect(), fair_order }
    }
}

impl From<ReplayMeta> for Tagged {
    fn from(replay: ReplayMeta) -> Self {
        Self {
            tag: MatchTag::parse(replay.facts.as_ref().and_then(|it| it.tag.as_deref())),
            replay,
        }
    }
}

impl Lists {
    pub(crate) fn new(store: &Arc<Store>, visibility: &Arc<Visibility>, replays: &Replays) -> Self {
        let (store, visibility) = (store.clone(), visibility.clone());
        Self { store, visibility, replays: replays.clone(), fair_replays: Mutex::default() }
    }

    /// Lists the rooms that a viewer may see.
    pub fn rooms(
        &self,
        viewer: &Viewer,
        open: &OpenRooms,
        is_fair: bool,
    ) -> Result<Vec<ListedRoom>, LabError> {
        let (snapshot, rooms) = (self.store.snapshot(), &open.rooms);
        let observer = Observer::new(viewer, &snapshot);
        let may_see = |&index: &usize| observer.may_list(&rooms[index].1, &rooms[index].2);
        let is_own = |&index: &usize| observer.took_part(&rooms[index].1);
        let order = open.fair_order.iter().copied();
        let limit = if is_fair { FAIR_ROOMS } else { usize::MAX };
        let mut shown = Vec::from_iter(order.clone().filter(may_see).take(limit));
        if shown.len() == limit {
            shown.extend(order.filter(is_own).filter(may_see).take(MAX_OWN_ROOMS));
        }
        shown.sort_unstable();
        shown.dedup();

        let shown = shown.iter().map(|&index| &rooms[index]);
        let names = Names::load(
            &self.store,
            viewer,
            shown.clone().filter_map(|(.., tag)| host_of(tag)),
            shown.clone().flat_map(|(.., tag)| &tag.uploads),
        )?;
        Ok(shown
            .map(|(listing, _, tag)| ListedRoom {
                listing: listing.clone(),
                author: names.pack_author(tag),
            })
            .collect())
    }

    /// Lists the finished replays that a viewer may watch, newest first.
    pub fn replays(
        &self,
        viewer: &Viewer,
        query: &ReplayQuery,
    ) -> Result<Vec<ListedReplay>, LabError> {
        let (snapshot, limit) = (self.store.snapshot(), query.limit.unwrap_or(DEFAULT_REPLAY_ROWS));
        let observer = Observer::new(viewer, &snapshot);
        let words = Vec::from_iter(query.q.split_whitespace().map(search_key));
        let scope = match player_id(viewer) {
            Some(player) if query.mine => Scope::Player(player),
            None if query.mine => return Ok(Vec::new()),
            _ if is_instructor(viewer) => Scope::All,
            player => Scope::Class(observer.class, player),
        };
        if let Scope::Class(..) = scope
            && query.fair
            && words.is_empty()
            && query.before.is_none()
        {
            return self.fair_replays(&observer, limit);
        }

        let (mut listed, mut before, mut read) = (Vec::new(), query.before.clone(), 0);
        // A replay that the viewer may not see is as missing as one that does not exist.
        let is_known = |id| {
            self.replays
                .meta(id)
                .is_some_and(|it| self.visibility.may_see_replay(viewer, it.facts.as_ref()))
        };
        if before.as_deref().is_some_and(|id| !is_known(id)) {
            return Err(no_such_replay());
        }
        while listed.len() < limit && (words.is_empty() || read < MAX_SEARCHED_REPLAYS) {
            let count = limit.max(read).clamp(MIN_PAGE_ROWS, MAX_PAGE_ROWS);
            let page = self.replays.page(scope, before.as_deref(), count)?.unwrap_or_default();
            let Some(last) = page.last() else { break };
            (before, read) = (Some(last.listing.id.clone()), read + page.len());
            let page = Vec::from_iter(page.into_iter().map(Tagged::from));
            let rows =
                self.rows(viewer, page.iter().filter(|it| may_watch(&observer, it)).collect())?;
            listed.extend(rows.into_iter().filter(|row| has_words(row, &words)));
        }
        listed.truncate(limit);
        Ok(listed)
    }

    /// Lists a few replays of each of the latest users, and then more if there is room. New guests
    /// get at most half of the list while others have any to show.
    fn fair_replays(
        &self,
        observer: &Observer<'_>,
        limit: usize,
    ) -> Result<Vec<ListedReplay>, LabError> {
        let fair = self.latest_of_each_user(observer.class)?;
        let (mut counts, mut new_guests) = ([0; 2 * FAIR_USERS], 0);
        let (mut shown, mut spare) = (Vec::new(), Vec::new());
        for (index, (replay, recent)) in fair.replays.iter().enumerate() {
            if shown.len() < limit && may_watch(observer, replay) {
                counts[recent.user] += 1;
                let has_turn = counts[recent.user] <= FAIR_REPLAYS_EACH
                    && !(recent.is_new_guest && new_guests >= limit.div_ceil(2));
                new_guests += usize::from(has_turn && recent.is_new_guest);
                if has_turn { &mut shown } else { &mut spare }.push((index, &**replay));
            }
        }
        shown.extend(spare.into_iter().take(limit - shown.len()));
        shown.sort_unstable_by_key(|(index, _)| *index);
        self.rows(observer.viewer, shown.into_iter().map(|(_, replay)| replay).collect())
    }

    fn latest_of_each_user(&self, class: &str) -> Result<Arc<FairReplays>, LabError> {
        let mut cache = lock(&self.fair_replays);
        let read_at = (self.replays.generation(), self.store.generations().erasures);
        let last = cache.get(class).filter(|last| last.read_at.1 == read_at.1);
        if let Some(last) = last.filter(|last| last.read_at == read_at) {
            return Ok(last.clone());
        }

        // A replay's facts do not change, so only the new ones are read.
        let known = last.iter().flat_map(|last| &last.replays);
        let mut known: HashMap<_, _> =
            known.map(|(it, _)| (it.replay.listing.id.clone(), it.clone())).collect();
        let latest =
            self.replays.newest_of_each_user(class, FAIR_USERS, CANDIDATES, CANDIDATES_EACH)?;
        let unknown = latest.iter().map(|it| &it.id).filter(|id| !known.contains_key(*id));
        for replay in self.replays.describe_in_order(unknown.cloned().collect())? {
            known.insert(replay.listing.id.clone(), Arc::new(replay.into()));
        }
        let replays = latest.into_iter().filter_map(|it| Some((known.remove(&it.id)?, it)));
        let fair = Arc::new(FairReplays { read_at, replays: replays.collect() });
        cache.insert(class.into(), fair.clone());
        Ok(fair)
    }

    /// Gives replays the names that their players and authors have now.
    fn rows(&self, viewer: &Viewer, replays: Vec<&Tagged>) -> Result<Vec<ListedReplay>, LabError> {
        let people = replays.iter().flat_map(|it| it.replay.seat_players.iter().flatten());
        let people = people.chain(replays.iter().filter_map(|it| host_of(&it.tag)));
        let names = Names::load(
            &self.store,
            viewer,
            people,
            replays.iter().flat_map(|it| &it.tag.uploads),
        )?;
        let row = |Tagged { replay, tag }: &Tagged| {
            let mut listing = replay.listing.clone();
            for (seat, name) in listing.players.iter_mut().enumerate() {
                if let Some(now) =
                    Cast::of(replay).and_then(|it| it.rename(&names, tag, seat, name))
                {
                    *name = now.into();
                }
            }
            let author = |seat| names.author_of(fighter_in(tag, seat)?);
            let fighter_authors = (0..listing.players.len()).map(author).collect();
            ListedReplay { listing, author: names.pack_author(tag), fighter_authors }
        };
        Ok(replays.into_iter().map(row).collect())
    }
}

fn host_of(tag: &MatchTag) -> Option<&String> {
    Some(&tag.program.as_ref()?.host)
}

fn may_watch(observer: &Observer<'_>, Tagged { replay, tag }: &Tagged) -> bool {
    replay
        .facts
        .as_ref()
        .map_or(is_instructor(observer.viewer), |facts| observer.may_list(facts, tag))
}

fn has_words(
    ListedReplay { listing, author, fighter_authors }: &ListedReplay,
    words: &[String],
) -> bool {
    let title = labcade_games::find_game(&listing.game).map_or("", |game| game.info().title);
    let names = listing.players.iter().chain(author).chain(fighter_authors.iter().flatten());
    let texts = names.map(String::as_str).chain([&listing.game, title, &listing.pack]);
    words.iter().all(|word| texts.clone().any(|text| search_key(text).contains(word)))
}

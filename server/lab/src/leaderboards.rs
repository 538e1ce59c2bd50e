//! Leaderboards: each player's best score among matches that were played under the same conditions.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, OnceLock},
};

use labcade_engine::Viewer;
use labcade_shared::{Tick, message::Options};
use labcade_storage::store::{
    Generations, Store, StoreError, StoreSnapshot,
    boards::{BestScore, Board, Ranking},
};
use labcade_support::lock;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{
    LabError,
    classes::Classes,
    names::Names,
    text::{same_name, short_name},
    visibility::{Observer, class_of, hides_names, is_instructor, is_player, player_id},
};

const DEFAULT_ROWS: usize = 10;
/// Past this many, the cached rankings are dropped. Viewers who see different boards have their own.
const MAX_CACHED_RANKINGS: usize = 4_096;

/// Builds leaderboards from the stored results.
pub struct Leaderboards {
    store: Arc<Store>,
    classes: Arc<Classes>,
    cache: Mutex<Cache>,
}

/// Which leaderboards to return.
#[derive(Deserialize)]
pub struct LeaderboardQuery {
    game: Option<String>,
    pack: Option<String>,
    /// The most rows in each leaderboard.
    limit: Option<usize>,
    /// The class's id. It is ignored unless the instructor asks.
    class: Option<String>,
}

/// The best scores for one game, pack, set of options and lineup.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Leaderboard {
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The name of the student who made the pack.
    pub author: Option<String>,
    /// The matches' options, defaults included.
    pub options: Options,
    /// The number of seats and the bots in them. It is empty for one person alone.
    pub lineup: String,
    /// The names of the students who wrote the fighters in the lineup.
    pub fighter_authors: Vec<String>,
    /// How many players have a score, including those beyond `rows`.
    pub players: usize,
    /// The best players, best first, as JSON.
    #[cfg_attr(feature = "typescript", ts(as = "Vec<LeaderboardRow>"))]
    pub rows: Box<RawValue>,
}

/// One player's best match.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LeaderboardRow {
    /// The rank, from 1. Equal scores share a rank.
    pub rank: usize,
    /// The player's name, or a placeholder if names are hidden.
    pub name: String,
    /// The player's score.
    pub score: i64,
    /// The match's length.
    pub ticks: Tick,
    /// How the match ended for the player.
    pub outcome: String,
    /// The id of the match's replay.
    pub replay: String,
    /// Whether the player is a guest.
    pub guest: bool,
    /// Whether the player is the viewer.
    pub you: bool,
    /// The player's id, which only the instructor is sent.
    pub player_id: Option<String>,
}

/// Where a player stands on one leaderboard.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct OwnStanding {
    /// The player's best score.
    pub best: i64,
    /// The player's rank, from 1.
    pub rank: usize,
    /// How many players have a score.
    pub players: usize,
    /// The lowest score that is higher than the player's.
    pub next: Option<ScoreToBeat>,
}

/// Another player's best score.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScoreToBeat {
    /// The player's name, or a placeholder if names are hidden.
    pub name: String,
    /// The score.
    pub score: i64,
}

/// Every lobby asks for the leaderboards, so only the boards that have changed are read again.
#[derive(Default)]
struct Cache {
    /// The store's generations when the boards were last read.
    read_at: Option<Generations>,
    revision: i64,
    /// Each class's boards, by their ids.
    boards: HashMap<String, Arc<BTreeMap<i64, Arc<Board>>>>,
    /// The top of each leaderboard by its boards' ids, with their highest revision at the time.
    rankings: HashMap<Vec<i64>, (i64, Arc<Top>)>,
}

impl Cache {
    fn drop_deleted(&mut self, snapshot: &StoreSnapshot) {
        for boards in self.boards.values_mut() {
            if !boards.values().all(|board| is_playable(board, snapshot)) {
                Arc::make_mut(boards).retain(|_, board| is_playable(board, snapshot));
            }
        }
        let is_known = |id: &i64| self.boards.values().any(|boards| boards.contains_key(id));
        self.rankings.retain(|ids, _| ids.iter().all(is_known));
    }
}

/// A deleted pack or fighter takes its leaderboards with it, unless a contest uses it.
fn is_playable(board: &Board, snapshot: &StoreSnapshot) -> bool {
    board.tag.uploads.iter().all(|version| snapshot.credit(version).is_some())
}

/// The top of one leaderboard.
struct Top {
    ranking: Ranking,
    /// The rows as nearly every lobby is sent them, so that they are written once.
    usual_rows: OnceLock<Box<RawValue>>,
}

impl Top {
    fn rows(
        &self,
        limit: usize,
        viewer: &Viewer,
        snapshot: &StoreSnapshot,
    ) -> Result<Box<RawValue>, LabError> {
        let top = &self.ranking.top;
        let is_usual = limit == DEFAULT_ROWS
            && !is_instructor(viewer)
            && !hides_names(viewer, snapshot)
            && !top.iter().any(|best| is_player(viewer, Some(&best.player_id)));
        if let Some(rows) = self.usual_rows.get().filter(|_| is_usual) {
            return Ok(rows.clone());
        }
        let rows = top.iter().take(limit).zip(1..).map(|(best, position)| LeaderboardRow {
            rank: 1 + top.partition_point(|better| better.score > best.score),
            name: shown_name(best, position, viewer, snapshot),
            score: best.score,
            ticks: best.ticks,
            outcome: best.outcome.clone(),
            replay: best.match_id.clone(),
            guest: best.is_guest,
            you: is_player(viewer, Some(&best.player_id)),
            player_id: is_instructor(viewer).then(|| best.player_id.clone()),
        });

        let rows = to_raw_value(&Vec::from_iter(rows)).map_err(LabError::internal)?;
        Ok(if is_usual { self.usual_rows.get_or_init(|| rows).clone() } else { rows })
    }
}

impl Leaderboards {
    pub(crate) fn new(store: &Arc<Store>, classes: &Arc<Classes>) -> Self {
        Self { store: store.clone(), classes: classes.clone(), cache: Mutex::default() }
    }

    /// Returns the leaderboards that a viewer may see, those with the most players first.
    pub fn list(
        &self,
        viewer: &Viewer,
        query: &LeaderboardQuery,
    ) -> Result<Vec<Leaderboard>, LabError> {
        let snapshot = self.store.snapshot();
        let class = match viewer {
            Viewer::Instructor => query.class.as_deref(),
            _ => Some(class_of(viewer, &snapshot)),
        };
        let boards = self.boards(&self.classes.find(class)?.id)?;
        let fits = |wanted: &Option<String>, name| wanted.iter().all(|it| same_name(it, name));
        let wanted =
            boards.values().filter(|it| fits(&query.game, &it.game) && fits(&query.pack, &it.pack));
        let groups = group(wanted, viewer, &snapshot);

        let versions = groups.iter().flatten().flat_map(|board| &board.tag.uploads);
        let names = Names::load(&self.store, viewer, [], versions)?;
        let limit = query.limit.unwrap_or(DEFAULT_ROWS);
        let mut leaderboards = Vec::new();
        for group in groups {
            let top = self.top(&group, limit)?;
            let Some(Board { game, pack, tag, options, lineup, .. }) =
                group.first().filter(|_| top.ranking.players > 0)
            else {
                continue;
            };
            leaderboards.push(Leaderboard {
                game: game.clone(),
                pack: pack.clone(),
                author: names.pack_author(tag),
                fighter_authors: tag
                    .fighters
                    .values()
                    .filter_map(|it| names.author_of(it))
                    .collect(),
                options: options.clone(),
                lineup: lineup.clone(),
                players: top.ranking.players,
                rows: top.rows(limit, viewer, &snapshot)?,
            });
        }
        leaderboards.sort_by_key(|board| Reverse(board.players));
        Ok(leaderboards)
    }

    /// Returns where a viewer stands on the leaderboard that one of their matches is on. There is
    /// none for a match that no leaderboard shows them.
    pub fn standing(
        &self,
        viewer: &Viewer,
        match_id: &str,
    ) -> Result<Option<OwnStanding>, LabError> {
        let Some(player) = player_id(viewer) else { return Ok(None) };
        let (snapshot, board) = (self.store.snapshot(), self.store.board_of(match_id, player)?);
        let boards = self.boards(class_of(viewer, &snapshot))?;
        let mut groups = group(boards.values(), viewer, &snapshot).into_iter();
        let Some(group) = groups.find(|group| group.iter().any(|it| Some(it.id) == board)) else {
            return Ok(None);
        };
        let players = self.top(&group, DEFAULT_ROWS)?.ranking.players;
        let place = self.store.place(&Vec::from_iter(group.iter().map(|it| it.id)), player)?;
        Ok(place.map(|place| OwnStanding {
            best: place.best,
            rank: place.players_above + 1,
            players,
            next: place.next.map(|next| ScoreToBeat {
                name: shown_name(&next, place.players_above, viewer, &snapshot),
                score: next.score,
            }),
        }))
    }

    fn boards(&self, class: &str) -> Result<Arc<BTreeMap<i64, Arc<Board>>>, StoreError> {
        let (mut cache, generations) = (lock(&self.cache), self.store.generations());
        if cache.read_at.is_some_and(|then| then.erasures != generations.erasures) {
            *cache = Cache::default();
        }
        if cache.read_at != Some(generations) {
            let (changed, snapshot) =
                (self.store.boards_after(cache.revision)?, self.store.snapshot());
            for board in changed {
                cache.revision = board.revision;
                if is_playable(&board, &snapshot) {
                    let boards = cache.boards.entry(board.class.clone()).or_default();
                    Arc::make_mut(boards).insert(board.id, Arc::new(board));
                }
            }
            if cache.read_at.is_some_and(|then| then.snapshot != generations.snapshot) {
                cache.drop_deleted(&snapshot);
            }
            cache.read_at = Some(generations);
        }
        Ok(cache.boards.get(class).cloned().unwrap_or_default())
    }

    /// Returns at least the best `count` players of some boards.
    fn top(&self, boards: &[&Board], count: usize) -> Result<Arc<Top>, StoreError> {
        let ids = Vec::from_iter(boards.iter().map(|board| board.id));
        let read = |count| {
            self.store
                .ranking(&ids, count)
                .map(|ranking| Arc::new(Top { ranking, usual_rows: OnceLock::new() }))
        };
        if count > DEFAULT_ROWS {
            return read(count);
        }
        let revision = boards.iter().map(|board| board.revision).max().unwrap_or(0);
        let rankings = &mut lock(&self.cache).rankings;
        if let Some((_, ranking)) = rankings.get(&ids).filter(|(then, _)| *then == revision) {
            return Ok(ranking.clone());
        }
        if rankings.len() >= MAX_CACHED_RANKINGS {
            rankings.clear();
        }
        let ranking = read(DEFAULT_ROWS)?;
        rankings.insert(ids, (revision, ranking.clone()));
        Ok(ranking)
    }
}

/// Gathers the boards that a viewer may see into leaderboards.
fn group<'a>(
    boards: impl Iterator<Item = &'a Arc<Board>>,
    viewer: &Viewer,
    snapshot: &StoreSnapshot,
) -> Vec<Vec<&'a Board>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let observer = Observer::new(viewer, snapshot);
    for board in boards.filter(|board| observer.is_shown(&board.tag)) {
        let Board { game, pack, tag, options, lineup, .. } = &**board;
        // Two students' uploads never share a leaderboard, even if their names and files are equal.
        let authors =
            Vec::from_iter(tag.uploads.iter().map(|version| snapshot.credit(version)?.owner));
        groups
            .entry((game, pack, &tag.edition, options, lineup, authors))
            .or_default()
            .push(&**board);
    }
    groups.into_values().collect()
}

fn shown_name(
    best: &BestScore,
    position: usize,
    viewer: &Viewer,
    snapshot: &StoreSnapshot,
) -> String {
    if hides_names(viewer, snapshot) && !is_player(viewer, Some(&best.player_id)) {
        format!("Player {position}")
    } else {
        short_name(&best.name)
    }
}

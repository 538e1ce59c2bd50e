//! Leaderboards: each player's best score among matches that were played under the same conditions.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashSet},
    hash::Hash,
    sync::{Arc, Mutex},
};

use labcade_engine::Viewer;
use labcade_shared::{Tick, message::Options};
use labcade_storage::store::{MatchTag, ResultRow, Store, StoreError};
use labcade_support::lock;
use serde::{Deserialize, Serialize};

use super::{
    LabError,
    classes::Classes,
    names::Names,
    text::{same_name, short_name},
    visibility::{class_of, hides_names, is_instructor, is_player, shows_to},
};

const DEFAULT_ROWS: usize = 10;

/// Builds leaderboards from the stored results.
pub struct Leaderboards {
    store: Arc<Store>,
    classes: Arc<Classes>,
    cache: Mutex<Option<CachedScores>>,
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
    /// The best players, best first.
    pub rows: Vec<LeaderboardRow>,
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

/// One class's best scores, best first, as of one generation of the store.
struct CachedScores {
    generation: u64,
    class: String,
    scores: Arc<Vec<BestScore>>,
}

/// A compact copy of a result. Every guest who has ever scored has one in memory.
struct BestScore {
    conditions: Arc<Conditions>,
    player_id: Option<Box<str>>,
    name: Box<str>,
    is_guest: bool,
    score: i64,
    ticks: Tick,
    outcome: Box<str>,
    match_id: Box<str>,
}

/// What a match was played under.
#[derive(PartialEq, Eq, Hash)]
struct Conditions {
    game: String,
    pack: String,
    tag: MatchTag,
    options: Arc<Options>,
    lineup: String,
}

/// The values that scores have in common, so that each is in memory once.
#[derive(Default)]
struct Interned {
    conditions: HashSet<Arc<Conditions>>,
    options: HashSet<Arc<Options>>,
}

fn intern<T: Eq + Hash>(value: T, known: &mut HashSet<Arc<T>>) -> Arc<T> {
    let value = known.get(&value).cloned().unwrap_or_else(|| Arc::new(value));
    known.insert(value.clone());
    value
}

impl BestScore {
    fn new(row: ResultRow, interned: &mut Interned) -> Self {
        let ResultRow { game, pack, tag, options, lineup, .. } = row;
        let (tag, options) =
            (MatchTag::parse(tag.as_deref()), intern(options, &mut interned.options));
        let conditions = Conditions { game, pack, tag, options, lineup };
        Self {
            conditions: intern(conditions, &mut interned.conditions),
            player_id: row.player_id.map(Into::into),
            name: short_name(&row.current_name).into(),
            is_guest: row.kind == "guest",
            score: row.score,
            ticks: row.ticks,
            outcome: row.outcome.into(),
            match_id: row.r#match.into(),
        }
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
        let scores = self.best_scores(&self.classes.find(class)?.id)?;
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for best in scores.iter().filter(|best| shows_to(&best.conditions.tag, viewer, &snapshot)) {
            let Conditions { game, pack, tag, options, lineup } = &*best.conditions;
            // Two students' uploads never share a leaderboard, even if their names and files are equal.
            let authors = tag.uploads.iter().map(|version| snapshot.credit(version)?.owner);
            let authors: Vec<_> = authors.collect();
            groups
                .entry((game, pack, &tag.edition, options, lineup, authors))
                .or_default()
                .push(best);
        }
        let fits = |wanted: &Option<String>, name| wanted.iter().all(|it| same_name(it, name));
        groups.retain(|&(game, pack, ..), _| fits(&query.game, game) && fits(&query.pack, pack));
        let hides_names = hides_names(viewer, &snapshot);
        let tags = groups.values().filter_map(|bests| Some(&bests.first()?.conditions.tag));
        let names = Names::load(&self.store, viewer, [], tags.flat_map(|tag| &tag.uploads))?;
        let mut boards = Vec::new();
        for ((game, pack, _, options, lineup, _), mut bests) in groups {
            let Some(tag) = bests.first().map(|&best| &best.conditions.tag) else { continue };
            let mut listed = BTreeSet::new();
            bests.retain(|best| listed.insert(&best.player_id));
            let top = bests.iter().take(query.limit.unwrap_or(DEFAULT_ROWS));
            let rows = top.zip(1..).map(|(best, position)| {
                let you = is_player(viewer, best.player_id.as_deref());
                LeaderboardRow {
                    rank: 1 + bests.partition_point(|better| better.score > best.score),
                    name: if hides_names && !you {
                        format!("Player {position}")
                    } else {
                        best.name.to_string()
                    },
                    score: best.score,
                    ticks: best.ticks,
                    outcome: best.outcome.to_string(),
                    replay: best.match_id.to_string(),
                    guest: best.is_guest,
                    you,
                    player_id: best
                        .player_id
                        .as_deref()
                        .filter(|_| is_instructor(viewer))
                        .map(Into::into),
                }
            });
            boards.push(Leaderboard {
                game: game.clone(),
                pack: pack.clone(),
                author: names.pack_author(tag),
                fighter_authors: tag
                    .fighters
                    .values()
                    .filter_map(|it| names.author_of(it))
                    .collect(),
                options: Options::clone(options),
                lineup: lineup.clone(),
                players: bests.len(),
                rows: rows.collect(),
            });
        }
        boards.sort_by_key(|board| Reverse(board.players));
        Ok(boards)
    }

    /// Every lobby asks for the leaderboards, so the database is read only after a change.
    fn best_scores(&self, class: &str) -> Result<Arc<Vec<BestScore>>, StoreError> {
        let mut cache = lock(&self.cache);
        let generation = self.store.generation();
        if let Some(cached) = &*cache
            && cached.generation == generation
            && cached.class == class
        {
            return Ok(cached.scores.clone());
        }
        // The stale scores are freed first, so that two copies are never in memory.
        *cache = None;
        let mut interned = Interned::default();
        let compact = move |row| BestScore::new(row, &mut interned);
        let scores = Arc::new(self.store.best_results(class, compact)?);
        *cache = Some(CachedScores { generation, class: class.into(), scores: scores.clone() });
        Ok(scores)
    }
}

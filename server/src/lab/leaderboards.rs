//! Each player's best, among matches on equal terms.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    hash::Hash,
    sync::Arc,
};

use labcade_shared::{Tick, message::Options};
use serde::Serialize;

use super::{Lab, Tag, identity::short_name, lock, results::ResultRow, tag};
use crate::{authority::Viewer, store::StoreError};

/// A class's rows that may be on a leaderboard, best first, as of one generation of the store.
pub struct Bests {
    generation: u64,
    class: String,
    rows: Arc<Vec<Best>>,
}

/// It is small, since every guest who has ever scored has one in memory.
struct Best {
    terms: Arc<Terms>,
    player_id: Option<Box<str>>,
    name: Box<str>,
    is_guest: bool,
    score: i64,
    ticks: Tick,
    outcome: Box<str>,
    r#match: Box<str>,
}

#[derive(PartialEq, Eq, Hash)]
struct Terms {
    game: String,
    pack: String,
    tag: Tag,
    options: Arc<Options>,
    lineup: String,
}

/// What rows have in common.
#[derive(Default)]
struct Known {
    terms: HashSet<Arc<Terms>>,
    options: HashSet<Arc<Options>>,
}

fn shared<T: Eq + Hash>(value: T, known: &mut HashSet<Arc<T>>) -> Arc<T> {
    let value = known.get(&value).cloned().unwrap_or_else(|| Arc::new(value));
    known.insert(value.clone());
    value
}

impl Best {
    fn new(row: ResultRow, known: &mut Known) -> Self {
        let ResultRow { game, pack, tag, options, lineup, .. } = row;
        let options = shared(options, &mut known.options);
        Self {
            terms: shared(Terms { game, pack, tag, options, lineup }, &mut known.terms),
            player_id: row.player_id.map(Into::into),
            name: short_name(&row.player).into(),
            is_guest: row.kind == "guest",
            score: row.score,
            ticks: row.ticks,
            outcome: row.outcome.into(),
            r#match: row.r#match.into(),
        }
    }
}

/// The best of each player on equal terms.
#[derive(Serialize)]
pub struct Board {
    pub game: String,
    pub pack: String,
    options: Options,
    lineup: String,
    players: usize,
    rows: Vec<Ranked>,
}

#[derive(Serialize)]
struct Ranked {
    rank: usize,
    name: String,
    score: i64,
    ticks: Tick,
    outcome: String,
    replay: String,
    guest: bool,
    you: bool,
}

impl Lab {
    /// A class's leaderboards as this viewer may see them, the busiest first.
    pub(super) fn leaderboards(
        &self,
        viewer: &Viewer,
        class: &str,
        limit: usize,
    ) -> Result<Vec<Board>, StoreError> {
        let directory = self.store.directory();
        let hide_names = directory.settings.hide_names && !tag::is_instructor(viewer);
        let bests = self.bests(class)?;
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for row in bests.iter().filter(|row| row.terms.tag.shows_to(viewer, &directory)) {
            let Terms { game, pack, tag, options, lineup } = &*row.terms;
            let terms = (game, pack, &tag.edition, options, lineup);
            groups.entry(terms).or_default().push(row);
        }
        let mut boards = Vec::new();
        for ((game, pack, _, options, lineup), mut rows) in groups {
            let mut listed = BTreeSet::new();
            rows.retain(|row| listed.insert(&row.player_id));
            let ranked = rows.iter().take(limit).zip(1..).map(|(row, place)| {
                let you = tag::is(viewer, row.player_id.as_deref());
                Ranked {
                    rank: 1 + rows.partition_point(|better| better.score > row.score),
                    name: if hide_names && !you {
                        format!("Player {place}")
                    } else {
                        row.name.to_string()
                    },
                    score: row.score,
                    ticks: row.ticks,
                    outcome: row.outcome.to_string(),
                    replay: row.r#match.to_string(),
                    guest: row.is_guest,
                    you,
                }
            });
            let (game, pack, options, lineup) =
                (game.clone(), pack.clone(), Options::clone(options), lineup.clone());
            boards.push(Board {
                game,
                pack,
                options,
                lineup,
                players: rows.len(),
                rows: ranked.collect(),
            });
        }
        boards.sort_by_key(|board| std::cmp::Reverse(board.players));
        Ok(boards)
    }

    /// Every lobby asks for the leaderboards, so the database is read only after a change.
    fn bests(&self, class: &str) -> Result<Arc<Vec<Best>>, StoreError> {
        let mut cached = lock(&self.bests);
        let generation = self.store.generation();
        if let Some(bests) =
            cached.as_ref().filter(|it| it.generation == generation && it.class == class)
        {
            return Ok(bests.rows.clone());
        }
        // SQLite takes a group's other columns from the row that has its maximum.
        let rest = "AND NOT lockstep AND showed_up AND NOT barred AND player != 'instructor'
                    AND (score > 0 OR outcome NOT IN ('abandoned', 'interrupted'))
                    GROUP BY game, pack, tag, options, lineup, player
                    ORDER BY max(score) DESC, ticks, finished_at";
        *cached = None;
        let mut known = Known::default();
        let shrink = move |row| Best::new(row, &mut known);
        let rows = Arc::new(self.results_as(Some(class.into()), rest, shrink)?);
        *cached = Some(Bests { generation, class: class.into(), rows: rows.clone() });
        Ok(rows)
    }
}

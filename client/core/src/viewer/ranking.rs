//! Learns where a player stands on the leaderboard, once their match is stored.

use labcade_shared::timeline::Seconds;
use serde::Deserialize;

use crate::{
    Client,
    http::{PendingRequest, escape},
};

/// A leaderboard may lag a moment behind a result, so the question is put a few times.
const MAX_REQUESTS: u8 = 3;
const RETRY: Seconds = 1.0;

#[derive(Deserialize)]
struct Rank {
    best: i64,
    rank: u32,
    players: u32,
    next: Option<Rival>,
}

#[derive(Deserialize)]
struct Rival {
    name: String,
    score: i64,
}

#[derive(Default)]
pub(super) struct Ranking {
    match_id: String,
    rank: Option<Rank>,
    request: Option<PendingRequest>,
    requests: u8,
    next_request: Seconds,
}

impl Ranking {
    /// Asks about the match whose result is on screen.
    pub fn update(&mut self, client: &Client, match_id: &str, now: Seconds) {
        if self.match_id != match_id {
            *self = Self { match_id: match_id.into(), next_request: now, ..Self::default() };
        }
        if let Some(answer) = PendingRequest::take_json(&mut self.request) {
            (self.rank, self.next_request) = (answer.ok().flatten(), now + RETRY);
        }
        let is_unknown = self.rank.is_none() && self.request.is_none();
        if is_unknown && self.requests < MAX_REQUESTS && now >= self.next_request {
            self.requests += 1;
            self.request = Some(client.get(&format!("api/standing?match={}", escape(match_id))));
        }
    }

    /// Describes the player's best, their rank and the score to beat, given this match's score.
    pub fn lines(&self, score: i64) -> Vec<String> {
        let Some(Rank { best, rank, players, next }) = &self.rank else { return Vec::new() };
        vec![
            if score < *best {
                format!("Your best: {best}")
            } else {
                format!("Your best yet: {best}")
            },
            format!("Rank {rank} of {players}"),
            match next {
                Some(Rival { name, score }) => format!("To beat: {score}, {name}"),
                None => "No one is ahead of you".into(),
            },
        ]
    }
}

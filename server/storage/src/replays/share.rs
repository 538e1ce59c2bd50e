//! Decides whose share of the disk, and of the lobby's list, a replay counts towards.

use labcade_game_api::pack::content_hash;
use labcade_support::name_stem;

use super::ReplayMeta;
use crate::store::{MatchTag, StoreSnapshot};

pub enum Share {
    /// An assignment's attempts, or the matches that a contest plays between bots, by its id.
    Contest(String),
    /// The matches that the student with this id has opened.
    Student(String),
    /// A guest has a share of their own from their second match on. First matches are shared by
    /// name, because a script that keeps no secret is a new guest each time.
    Guest { id: String, name: String },
    /// Nothing says who played.
    Unknown,
}

impl Share {
    pub fn of(replay: &ReplayMeta, snapshot: &StoreSnapshot) -> Self {
        let Some(facts) = &replay.facts else { return Self::Unknown };
        match (MatchTag::parse(facts.tag.as_deref()).contest, facts.player_ids.first()) {
            (Some(attempt), opener) if attempt.graded || opener.is_none() => {
                Self::Contest(attempt.id)
            }
            (_, None) => Self::Unknown,
            (_, Some(id)) if snapshot.players.get(id).is_some_and(|it| it.code.is_some()) => {
                Self::Student(id.clone())
            }
            (_, Some(id)) => {
                let seat = replay.seat_players.iter().position(|it| it.as_ref() == Some(id));
                let name = replay.listing.players.get(seat.unwrap_or(0)).cloned();
                Self::Guest { id: id.clone(), name: name.unwrap_or_default() }
            }
        }
    }

    /// Returns the share's key in the index, and whether it is one of new guests.
    pub fn key<E>(
        &self,
        has_played: impl FnOnce(&str) -> Result<bool, E>,
    ) -> Result<(String, bool), E> {
        Ok(match self {
            Self::Contest(id) => (format!("contest {id}"), false),
            Self::Guest { id, name } if !has_played(id)? => {
                (format!("new {:.12}", content_hash(name_stem(name).as_bytes())), true)
            }
            Self::Student(id) | Self::Guest { id, .. } => (format!("player {id}"), false),
            Self::Unknown => ("unknown".into(), false),
        })
    }

    /// Names the share for the log and the dashboard.
    pub fn describe(&self, snapshot: &StoreSnapshot) -> String {
        let known = match self {
            Self::Contest(id) => snapshot.contest(id).map(|contest| contest.title.as_str()),
            Self::Student(id) => snapshot.players.get(id).map(|student| student.shown_name()),
            Self::Guest { id, name } => {
                Some(snapshot.players.get(id).map_or(&**name, |it| it.shown_name()))
            }
            Self::Unknown => None,
        };
        known.unwrap_or("No one in particular").into()
    }
}

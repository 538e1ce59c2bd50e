//! Keeps count of who had to give way to others, for the log and the dashboard.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::{lock, unix_time};

const MAX_ENTRIES: usize = 20;
/// The dashboard shows a limit for this many seconds after it last applied.
const SHOWN_SECONDS: u64 = 15 * 60;
/// A limit that keeps applying is logged this often.
const LOG_EVERY_SECONDS: u64 = 10;

/// One way in which one user has lately been limited.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Limit {
    /// The user's name, or a description of several users.
    pub who: String,
    /// What was done, such as `rooms closed`.
    pub what: String,
    /// How many times it was done.
    pub count: u64,
    /// When it was last done, in seconds since 1970.
    pub at: u64,
}

/// The latest limits. Clones share the list.
#[derive(Clone, Default)]
pub struct LimitLog(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    /// Each limit with the time of its last line in the log, oldest first.
    limits: Vec<(Limit, u64)>,
    /// The last second in which a line was logged, and how many were.
    logged: (u64, usize),
}

impl LimitLog {
    /// Counts one act against a user. However many there are, they do not flood the log.
    pub fn note(&self, who: &str, what: &str) {
        let (mut entries, now) = (lock(&self.0), unix_time());
        let Entries { limits, logged } = &mut *entries;
        limits.retain(|(limit, _)| limit.at + SHOWN_SECONDS > now);
        let stem = name_stem(who);
        let known = limits
            .iter()
            .position(|(limit, _)| limit.what == what && name_stem(&limit.who) == stem);
        let new = || (Limit { who: who.into(), what: what.into(), count: 0, at: now }, 0);
        let (mut limit, mut logged_at) = known.map_or_else(new, |index| limits.remove(index));
        (limit.count, limit.at) = (limit.count + 1, now);

        if logged.0 != now {
            *logged = (now, 0);
        }
        if logged_at + LOG_EVERY_SECONDS <= now && logged.1 < MAX_ENTRIES {
            tracing::warn!("{who:?} is limited to a fair share; {what}: {}", limit.count);
            (logged_at, logged.1) = (now, logged.1 + 1);
        }
        if limits.len() == MAX_ENTRIES {
            limits.remove(0);
        }
        limits.push((limit, logged_at));
    }

    /// Lists the limits that have lately applied, the latest first.
    pub fn list(&self) -> Vec<Limit> {
        let (entries, now) = (lock(&self.0), unix_time());
        let limits = entries.limits.iter().rev().map(|(limit, _)| limit);
        limits.filter(|limit| limit.at + SHOWN_SECONDS > now).cloned().collect()
    }

    /// Empties the list, which may name someone who has been erased.
    pub fn clear(&self) {
        lock(&self.0).limits.clear();
    }
}

/// Returns a name without its digits, spaces and letter case. A script that is a new guest at each
/// join usually keeps its name or numbers it, so this tells its rooms and replays from other people's.
pub fn name_stem(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

//! Learns which contest a match counts for, and how many attempts its player has.

use labcade_shared::timeline::Seconds;
use serde::Deserialize;

use crate::{
    Client,
    http::{HttpError, PendingRequest, escape},
    session::sentence,
};

/// The wait before the server is asked again. It doubles each time, up to [`MAX_WAIT`].
const FIRST_WAIT: Seconds = 0.25;
const MAX_WAIT: Seconds = 4.0;
/// The settings remember this many matches' contests, which is enough for every open tab.
const REMEMBERED_MATCHES: usize = 8;

/// The part of the server's description of a contest that a player's screen needs.
#[derive(Deserialize)]
pub(super) struct Contest {
    id: String,
    kind: String,
    pub title: String,
    you: Option<Standing>,
}

/// How the user stands in a contest.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Standing {
    /// How many attempts the user has begun.
    pub attempts: u32,
    pub attempts_left: u32,
    /// The room of the attempt that the user is in the middle of.
    pub room: Option<String>,
    replay: Option<String>,
    may_enter: bool,
    refusal: Option<String>,
}

impl Contest {
    pub fn is_assignment(&self) -> bool {
        self.kind == "assignment"
    }

    pub fn kind_name(&self) -> &'static str {
        match self.kind.as_str() {
            "assignment" => "Assignment",
            "heat" => "Heat",
            "tournament" => "Tournament",
            _ => "Contest",
        }
    }

    /// Returns how the user stands, if this is an assignment.
    pub fn standing(&self) -> Option<&Standing> {
        self.you.as_ref().filter(|_| self.is_assignment())
    }
}

impl Standing {
    pub fn may_begin(&self) -> bool {
        self.may_enter && self.attempts_left > 0
    }

    pub fn attempts_in_all(&self) -> u32 {
        self.attempts.saturating_add(self.attempts_left)
    }

    /// Says how many attempts are left, or why they cannot be used.
    pub fn outlook(&self) -> String {
        match (self.attempts_left, &self.refusal) {
            (0, _) => "No attempts left".into(),
            (_, Some(refusal)) => sentence(refusal).trim_end_matches('.').into(),
            (1, None) => "1 attempt left".into(),
            (left, None) => format!("{left} attempts left"),
        }
    }
}

/// The match in which the user has a seat.
pub(super) struct Seated<'a> {
    pub room: &'a str,
    pub match_id: &'a str,
    pub has_result: bool,
}

/// Keeps what is known of a match's contest up to date.
pub(super) struct ContestTracker {
    /// The contest's id. It is `None` while a room that was entered by its code is looked up.
    id: Option<String>,
    contest: Option<Contest>,
    /// Whether the standing in `contest` counts the match on screen, which it may not at first.
    is_current: bool,
    /// The id of the match on screen, and whether its result has come.
    showing: (String, bool),
    request: Option<PendingRequest>,
    next_request: Option<Seconds>,
    wait: Seconds,
    /// Why the last request failed.
    pub error: Option<HttpError>,
}

impl ContestTracker {
    /// Tracks the contest with this id. With none, it finds out whether the match has a contest.
    pub fn new(id: Option<&str>) -> Self {
        Self {
            id: id.map(String::from),
            contest: None,
            is_current: false,
            showing: Default::default(),
            request: None,
            next_request: Some(Seconds::NEG_INFINITY),
            wait: FIRST_WAIT,
            error: None,
        }
    }

    /// Returns whether the match is known to count for a contest.
    pub fn has_contest(&self) -> bool {
        self.id.is_some()
    }

    pub fn contest(&self) -> Option<&Contest> {
        self.contest.as_ref()
    }

    /// Returns how the user stands in an assignment, counting the match on screen.
    pub fn standing(&self) -> Option<&Standing> {
        self.contest.as_ref().filter(|_| self.is_current)?.standing()
    }

    /// Handles an answer, and asks again if that is due. `seated` is `None` before the user enters.
    pub fn update(&mut self, client: &Client, seated: Option<&Seated<'_>>, now: Seconds) {
        if let Some(seated) = seated {
            self.notice_change(client, seated, now);
        }
        let answer = match self.id {
            Some(_) => {
                PendingRequest::take_json(&mut self.request).map(|it| it.map(|one| vec![one]))
            }
            None => PendingRequest::take_json(&mut self.request),
        };
        if let Some(answer) = answer {
            let asks_again = match answer {
                Ok(contests) => self.handle_answer(client, contests, seated),
                Err(error) => !self.error.insert(error).is_refusal(),
            };
            self.next_request = asks_again.then_some(now + self.wait);
            self.wait = (self.wait * 2.0).min(MAX_WAIT);
        }
        if self.next_request.take_if(|due| now >= *due).is_some() {
            let id = self.id.as_deref().map(|id| format!("/{}", escape(id)));
            self.request = Some(client.get(&format!("api/contests{}", id.unwrap_or_default())));
        }
    }

    /// Asks afresh when a match begins or gets its result, since either changes the standing.
    fn notice_change(&mut self, client: &Client, seated: &Seated<'_>, now: Seconds) {
        let is_new_match = self.showing.0 != seated.match_id;
        if !is_new_match && self.showing.1 == seated.has_result {
            return;
        }
        let is_first = self.showing.0.is_empty();
        self.showing = (seated.match_id.into(), seated.has_result);
        if is_new_match {
            self.is_current = false;
            self.id = self.id.take().or_else(|| recall(client, seated.match_id));
            self.remember(client);
        }
        if is_first || self.id.is_some() {
            (self.request, self.next_request, self.wait) = (None, Some(now), FIRST_WAIT);
        }
    }

    /// Returns true if a later answer may say more.
    fn handle_answer(
        &mut self,
        client: &Client,
        contests: Vec<Contest>,
        seated: Option<&Seated<'_>>,
    ) -> bool {
        self.error = None;
        let counts_match = |contest: &Contest| {
            contest.you.as_ref().zip(seated).is_some_and(|(you, seated)| {
                you.room.as_deref() == Some(seated.room)
                    || you.replay.as_deref() == Some(seated.match_id)
            })
        };
        let found = contests.into_iter().find(|it| self.id.is_some() || counts_match(it));
        let Some(contest) = found else { return false };
        let has_result = seated.is_some_and(|seated| seated.has_result);
        // An instructor who tries an assignment has no standing in it, and so begins no attempt.
        let has_begun = contest.standing().is_some_and(|you| you.attempts > 0);
        self.is_current |= counts_match(&contest) || (has_result && has_begun);
        if self.id.is_none() {
            self.id = Some(contest.id.clone());
            self.remember(client);
        }
        // After the end, the deadline may pass or the instructor may grant another attempt.
        self.contest.insert(contest).is_assignment() && (has_result || !self.is_current)
    }

    /// Saves the match's contest, since the server lists no room for an attempt that has ended.
    fn remember(&self, client: &Client) {
        let match_id = &self.showing.0;
        let Some(id) = self.id.as_ref().filter(|_| recall(client, match_id).is_none()) else {
            return;
        };
        client.change_settings(|settings| {
            settings.contest_matches.insert(0, (match_id.clone(), id.clone()));
            settings.contest_matches.truncate(REMEMBERED_MATCHES);
        });
    }
}

fn recall(client: &Client, match_id: &str) -> Option<String> {
    let settings = client.settings();
    settings.contest_matches.iter().find(|(it, _)| it == match_id).map(|(_, id)| id.clone())
}

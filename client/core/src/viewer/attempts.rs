//! Tells a player that a match counts for a contest, and asks before an attempt is spent.

use labcade_shared::{message::ErrorCode, timeline::Seconds};

use super::{
    Viewer,
    contest::{Contest, ContestTracker, Seated, Standing},
};
use crate::{
    Client, Status, Target,
    session::{contest_option, sentence},
};

/// A yes that comes sooner than this was pressed or tapped before the question could be read.
const READING_TIME: Seconds = 0.5;

/// What a player is asked before an attempt at an assignment begins.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// The assignment's title. It is empty if the server has not told it.
    pub title: String,
    /// What a yes costs.
    pub text: String,
}

impl Viewer {
    /// Does what [`Viewer::new`] does, but first puts a [`Viewer::question`] if the target would
    /// spend an attempt at an assignment.
    pub fn asking_first(client: &Client, target: Target, now: Seconds) -> Self {
        let Target::Play(new) = &target else { return Self::new(client, target, now) };
        let Some(id) = contest_option(&new.options) else { return Self::new(client, target, now) };
        let contest = Some(ContestTracker::new(Some(id)));
        Self { contest, held_target: Some(target), ..Self::empty(client, now) }
    }

    /// Returns the line that says which contest the user's match counts for, and which attempt it
    /// is or how many are left.
    pub fn contest_label(&self) -> Option<String> {
        let contest = self.contest().filter(|_| self.seat().is_some())?;
        let progress = self.standing().map(|you| match self.is_over() {
            true => format!(" - {}", you.outlook()),
            false => format!(" - Attempt {} of {}", you.attempts, you.attempts_in_all()),
        });
        Some(format!("{}{} - {}", contest.kind_name(), progress.unwrap_or_default(), contest.title))
    }

    /// Says how many attempts are left, once an assignment's match is over.
    pub fn attempts_left(&self) -> Option<String> {
        self.standing().filter(|_| self.is_over()).map(Standing::outlook)
    }

    /// Returns whether to offer another match: this one is over, and no contest forbids it.
    pub fn may_play_again(&self) -> bool {
        self.seat().is_some()
            && self.is_over()
            && !self.frame().is_some_and(|frame| crate::program::has_stopped(&frame.scene))
            && !matches!(self.status(), Status::Ended(_))
            && self.contest().is_none_or(Contest::is_assignment)
            && self.standing().is_none_or(Standing::may_begin)
    }

    /// Does what [`Viewer::restart`] does if [`Viewer::may_play_again`], but first puts a
    /// [`Viewer::question`] if that would spend an attempt.
    pub fn play_again(&mut self, now: Seconds) {
        if !self.may_play_again() {
            return;
        }
        if self.contest.as_ref().is_some_and(ContestTracker::has_contest) {
            self.asked_at.get_or_insert(now);
        } else {
            self.restart(now);
        }
    }

    /// Returns the question that waits for [`Viewer::answer`].
    pub fn question(&self) -> Option<Question> {
        self.asked_at?;
        let standing = match self.held_target {
            Some(_) => self.contest().and_then(Contest::standing),
            None => self.standing(),
        };
        let cost = match standing {
            Some(you) if you.attempts_in_all() == 1 => "your only attempt".into(),
            Some(you) if you.attempts_left == 1 => "your last attempt".into(),
            Some(you) => format!("one of your {} remaining attempts", you.attempts_left),
            None => "one of your attempts".into(),
        };
        let title = self.contest().map(|contest| contest.title.clone()).unwrap_or_default();
        Some(Question { title, text: format!("Starting uses {cost}, even if you leave early.") })
    }

    /// Answers the question. A yes in its first half second is ignored. Front ends must not take
    /// a yes from the key that put the question, which may be held or pressed again and again.
    pub fn answer(&mut self, yes: bool, now: Seconds) {
        if self.asked_at.take_if(|since| !yes || now - *since >= READING_TIME).is_none() {
            return;
        }
        match self.held_target.take() {
            Some(target) if yes => self.show(target, now),
            None if yes => self.restart(now),
            _ => {}
        }
    }

    pub(super) fn update_contest(&mut self, now: Seconds) {
        let Some(tracker) = &mut self.contest else { return };
        if self.held_target.is_some() {
            if self.asked_at.is_none() {
                tracker.update(&self.client, None, now);
                self.decide_entry(now);
            }
            return;
        }
        if let Some(live) = self.live.as_ref().filter(|live| live.status() == Status::Live)
            && let Some(welcome) = live.welcome().filter(|welcome| welcome.seat.is_some())
            && let Some(frame) = &self.frame
        {
            let match_id = frame.scene.match_id.as_str();
            let has_result = live.result.as_ref().is_some_and(|it| it.r#match == match_id);
            let seated = Seated { room: &welcome.room, match_id, has_result };
            tracker.update(&self.client, Some(&seated), now);
        }
        if self.asked_at.is_some() && !self.may_play_again() {
            self.asked_at = None;
        }
    }

    /// Returns the status while the target is held back.
    pub(super) fn entry_status(&self) -> Option<Status> {
        self.held_target.as_ref()?;
        let server = self.client.address();
        Some(match &self.contest.as_ref()?.error {
            Some(error) if error.is_refusal() => Status::Ended(sentence(&error.to_string())),
            Some(error) => {
                Status::Connecting(format!("Cannot reach {server}: {error}. Trying again..."))
            }
            None => Status::Connecting(format!("Connecting to {server}...")),
        })
    }

    /// Returns the code that a join would have been refused with, if the target is held back.
    pub(super) fn entry_refusal(&self) -> Option<ErrorCode> {
        self.held_target.as_ref()?;
        let error = self.contest.as_ref()?.error.as_ref().filter(|error| error.is_refusal())?;
        Some(if error.needs_code() { ErrorCode::BadCode } else { ErrorCode::BadOption })
    }

    /// Asks or enters, once the server has described the contest.
    fn decide_entry(&mut self, now: Seconds) {
        let Some(contest) = self.contest() else { return };
        let target = match contest.standing() {
            // The room's code cannot begin another attempt if this one has just ended.
            Some(Standing { room: Some(room), .. }) => Some(Target::Join { room: room.clone() }),
            Some(you) if you.may_begin() => return self.asked_at = Some(now),
            _ => None,
        };
        if let Some(held) = self.held_target.take() {
            self.show(target.unwrap_or(held), now);
        }
    }

    fn contest(&self) -> Option<&Contest> {
        self.contest.as_ref()?.contest()
    }

    fn standing(&self) -> Option<&Standing> {
        self.contest.as_ref()?.standing()
    }

    fn is_over(&self) -> bool {
        self.frame.as_ref().is_some_and(|frame| frame.scene.phase.is_over())
    }
}

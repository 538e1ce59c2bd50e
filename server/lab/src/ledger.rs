//! The recorded acts of staff, as sentences.

use std::sync::Arc;

use labcade_engine::Viewer;
use labcade_storage::store::{
    Store,
    contests::REMOVED_NAME,
    coursework::LateRule,
    ledger::{Act, LedgerEntry},
};
use serde::Serialize;

use super::{LabError, names::Names, staff};

const MAX_ROWS: u32 = 2_000;

/// Reads what staff have done to a class's people, packs and contests.
pub struct Ledger {
    store: Arc<Store>,
}

/// One act of staff.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LedgerRow {
    /// When it was done, in seconds since 1970.
    pub at: u64,
    /// The kind of act, for programs.
    pub act: String,
    /// What was done, as a sentence.
    pub text: String,
    /// The id of the contest that it concerns.
    pub contest: Option<String>,
    /// The id of the player that it concerns.
    pub player: Option<String>,
    /// The name of the assistant who did it, or `Instructor`.
    pub by: String,
}

impl Ledger {
    pub(crate) fn new(store: &Arc<Store>) -> Self {
        Self { store: store.clone() }
    }

    /// Lists a class's latest acts, newest first.
    pub fn list(&self, class: &str) -> Result<Vec<LedgerRow>, LabError> {
        let entries = self.store.ledger_of(class, MAX_ROWS)?;
        let people = entries.iter().filter_map(|entry| entry.player.as_ref());
        let names = Names::load(&self.store, &Viewer::Instructor, people, [])?;
        let row = |LedgerEntry { at, contest, title, player, act, staff }| {
            let name = player.as_ref().and_then(|id: &String| names.of(id));
            let text = sentence(&act, name.as_deref(), &title.unwrap_or_default());
            let act = serde_json::json!(act)["act"].as_str().unwrap_or_default().into();
            let by = staff::name_of(&names.snapshot, staff.as_deref());
            LedgerRow { at, act, text, contest, player, by }
        };
        Ok(entries.into_iter().map(row).collect())
    }
}

fn sentence(act: &Act, name: Option<&str>, title: &str) -> String {
    let who = name.unwrap_or(REMOVED_NAME);
    let by_author = name.map(|name| format!(" by {name}")).unwrap_or_default();
    match *act {
        Act::Rename { undone: false } => format!("Renamed a player, who is now {who}."),
        Act::Rename { undone: true } => format!("Gave {who} their own name back."),
        Act::Bar { undone: false } => format!("Barred {who}."),
        Act::Bar { undone: true } => format!("Lifted the bar on {who}."),
        Act::Erase => "Erased a person, with their results.".into(),
        Act::Roster { students: 1 } => "Imported a roster of 1 student.".into(),
        Act::Roster { students } => format!("Imported a roster of {students} students."),
        Act::Archive { undone: false } => "Archived the class.".into(),
        Act::Archive { undone: true } => "Restored the class.".into(),
        Act::Approval { ref name, version: Some(number) } => {
            format!("Approved version {number} of {name}{by_author}.")
        }
        Act::Approval { ref name, version: None } => format!("Withdrew {name}{by_author}."),
        Act::End => format!("Ended {title}."),
        Act::Delete => format!("Deleted {title}."),
        Act::Deadline { to: Some(time) } => {
            format!("Set the deadline of {title} to {}.", date(time))
        }
        Act::Deadline { to: None } => format!("Left {title} open with no deadline."),
        Act::Attempts { from, to } => {
            format!("Changed the attempts at {title} from {from} to {to}.")
        }
        Act::Release { undone: false } => format!("Released {title}."),
        Act::Release { undone: true } => format!("Hid {title} again."),
        Act::ExtraAttempt { undone: false } => format!("Gave {who} an extra attempt at {title}."),
        Act::ExtraAttempt { undone: true } => {
            format!("Took back the extra attempt of {who} at {title}.")
        }
        Act::Withdraw { entrant } => format!("Withdrew seed {} from {title}.", entrant + 1),
        Act::Award { bout } => format!("Awarded match {} of {title}.", bout + 1),
        Act::Points { to: Some(points) } => format!("Made {title} worth {points} points."),
        Act::Points { to: None } => format!("Took {title} out of the gradebook."),
        Act::LateRule { to: LateRule::Accept } => format!("Let {title} take late work."),
        Act::LateRule { to: LateRule::Refuse } => format!("Let {title} take no late work."),
        Act::LateRule { to: LateRule::PercentPerDay(percent) } => {
            format!("Let late work for {title} lose {percent} % a day.")
        }
        Act::Checklist => format!("Changed the checklist of {title}."),
        Act::MarkAgain => format!("Sent work for {title} to be marked again."),
        Act::Mark { from: None, to: Some(to) } => format!("Gave {who} the mark {to} for {title}."),
        Act::Mark { from: Some(from), to: Some(to) } => {
            format!("Changed the mark of {who} for {title} from {from} to {to}.")
        }
        Act::Mark { to: None, .. } => format!("Took back the mark of {who} for {title}."),
        Act::Comment => format!("Changed the comment to {who} on {title}."),
        Act::Choose { undone: false } => {
            format!("Chose the version that counts for {who} in {title}.")
        }
        Act::Choose { undone: true } => {
            format!("Left the version that counts for {who} in {title} to the late rule.")
        }
        Act::Override { ref check, passed } => {
            let verb = passed.map_or("Restored", |passed| if passed { "Passed" } else { "Failed" });
            format!("{verb} the check {check} for {who} in {title}.")
        }
        Act::Extension { to: Some(time) } => {
            format!("Gave {who} until {} for {title}.", date(time))
        }
        Act::Extension { to: None } => format!("Gave {who} the usual deadline for {title}."),
        Act::Speed { to: Some(percent) } => format!("Let {who} play {title} at {percent} % speed."),
        Act::Speed { to: None } => format!("Gave {who} the usual speed in {title}."),
        Act::Team { alone: false } => format!("Put {who} in another team for {title}."),
        Act::Team { alone: true } => format!("Took {who} out of their team for {title}."),
        Act::Offer { undone: false } => {
            format!("Put the game{by_author} from {title} in the lobby.")
        }
        Act::Offer { undone: true } => format!("Withdrew the game{by_author} from {title}."),
    }
}

fn date(seconds: u64) -> String {
    let time = jiff::Timestamp::from_second(seconds as i64).unwrap_or_default();
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

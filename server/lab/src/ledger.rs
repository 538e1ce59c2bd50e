//! The recorded acts of staff, as sentences.

use std::sync::Arc;

use labcade_engine::Viewer;
use labcade_storage::store::{
    Store,
    contests::REMOVED_NAME,
    ledger::{Act, LedgerEntry},
};
use serde::Serialize;

use super::{LabError, names::Names};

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
        let row = |LedgerEntry { at, contest, title, player, act }| {
            let name = player.as_ref().and_then(|id: &String| names.of(id));
            let text = sentence(&act, name.as_deref(), &title.unwrap_or_default());
            let act = serde_json::json!(act)["act"].as_str().unwrap_or_default().into();
            LedgerRow { at, act, text, contest, player }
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
        Act::Deadline { to: Some(seconds) } => {
            let time = jiff::Timestamp::from_second(seconds as i64).unwrap_or_default();
            format!("Set the deadline of {title} to {}.", time.strftime("%Y-%m-%d %H:%M UTC"))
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
    }
}

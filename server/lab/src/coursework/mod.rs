//! Hand-ins, marks and workers' jobs. `docs/coursework.md` is their manual.
//!
//! Only what happened is stored: the versions, the checks' verdicts and what staff decided. Which
//! version counts, how late it is and what it earns are computed from those, in `work.rs`.

pub mod answers;
mod archive;
mod games;
mod hand_ins;
pub mod jobs;
mod marking;
mod marks;
mod submissions;
mod teams;
mod work;

pub use archive::{ClassArchive, FileContent, FileRow};
pub use games::{HandedInGames, OfferedGame};
pub use hand_ins::{HandInSettings, HandIns};
pub use jobs::Jobs;
pub use marks::{GradebookColumn, MarkUpdate, Marks};
pub use submissions::{Arrival, MAX_SUBMISSION_BYTES, Permit, Submissions};
pub use teams::Teams;
pub(crate) use work::work_that_counts;

use labcade_engine::Viewer;
use labcade_storage::store::{StoreSnapshot, coursework::HandIn};

use super::{
    LabError,
    contests::no_such_contest,
    visibility::{class_of, is_instructor},
};

/// Finds a hand-in that a viewer may see.
fn find<'a>(
    viewer: &Viewer,
    id: &str,
    snapshot: &'a StoreSnapshot,
) -> Result<&'a HandIn, LabError> {
    let is_visible = |it: &&HandIn| is_instructor(viewer) || it.class == class_of(viewer, snapshot);
    snapshot.course.hand_in(id).filter(is_visible).ok_or_else(no_such_contest)
}

fn no_such_submission() -> LabError {
    LabError::not_found("no-such-submission", "submission")
}

/// Normalizes text of several lines, such as a comment. Its spaces stay, since it may quote code.
fn normalize_lines(text: &str, what: &str, max_chars: usize) -> Result<String, LabError> {
    let text =
        text.replace("\r\n", "\n").replace(|c: char| c.is_control() && !"\n\t".contains(c), " ");
    if text.chars().count() > max_chars {
        let message = format!("{what} is over the limit of {},000 characters", max_chars / 1_000);
        return Err(LabError::invalid(message));
    }
    Ok(text.trim().into())
}

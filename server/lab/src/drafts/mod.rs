//! The editor's drafts, which are kept as they are typed, errors and all. `docs/editor.md` is their
//! manual. Only its author sees a draft.

mod findings;
mod import;
mod runs;

use std::{collections::BTreeMap, sync::Arc};

use labcade_engine::Viewer;
use labcade_game_api::pack::{MAX_FILE_BYTES, MAX_PACK_BYTES, MAX_PACK_FILES, PackFiles};
use labcade_match::Refusal;
use labcade_shared::message::ErrorCode;
use labcade_storage::{
    files::check_path,
    store::{
        Change, INSTRUCTOR_ID, Store,
        drafts::{DraftChange, DraftDetails, DraftEdit, Revision, StoredDraft},
        new_id, now,
    },
};
pub use runs::{DraftRuns, Run, RunRequest};
use serde::{Deserialize, Serialize};

use crate::{
    LabError,
    packs::{PackFile, editable_text},
    secrets,
    visibility::{is_instructor, may_open_upload, player_id, student},
};

const MAX_DRAFTS_PER_AUTHOR: usize = 100;
const MAX_BYTES_PER_AUTHOR: u64 = 64 << 20;
/// A script can be any number of guests, so all guests share this much.
const MAX_BYTES_OF_GUESTS: u64 = 1 << 30;
/// A draft, and each file in it, counts for this much more than its content, as its rows do.
const BYTES_PER_DRAFT: usize = 4 << 10;
const BYTES_PER_FILE: usize = 64;
const MAX_FIELD_CHARS: usize = 64;
/// While a draft is being edited, it gets a restore point this often.
const RESTORE_POINT_SECONDS: u64 = 600;
/// An edit is worked out again if another one is stored first.
const MAX_TRIES: usize = 3;

/// Keeps what authors have open in the editor.
pub struct Drafts {
    store: Arc<Store>,
}

/// A draft as the editor sends it.
#[derive(Deserialize)]
pub struct DraftUpdate {
    /// The revision that the sender last saw, or null for a new draft.
    after: Option<Revision>,
    /// The revision that the draft gets.
    revision: Revision,
    #[serde(flatten)]
    details: DraftDetails,
    /// Every file's text by its path. Null leaves the file as it is, or takes it from `from`.
    files: BTreeMap<String, Option<String>>,
    /// The id of a pack's version, a draft or a restore point.
    from: Option<String>,
}

/// A draft or a restore point, opened for the editor.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DraftWithFiles {
    /// What it is.
    #[serde(flatten)]
    pub draft: StoredDraft,
    /// Its files.
    pub files: Vec<PackFile>,
    /// Messages that name what was left out of an upload, if the draft has just been made of one.
    pub left_out: Vec<String>,
}

/// Every file of a draft by its path. `None` leaves a file as it is stored.
type Contents = BTreeMap<String, Option<Arc<[u8]>>>;

impl Drafts {
    pub(crate) fn new(store: &Arc<Store>) -> Self {
        Self { store: store.clone() }
    }

    /// Lists a viewer's drafts, the one that was edited last first.
    pub fn list(&self, viewer: &Viewer) -> Result<Vec<StoredDraft>, LabError> {
        Ok(self.store.drafts().of_author(author_id(viewer)?)?)
    }

    /// Reads a viewer's draft or restore point.
    pub fn read(&self, viewer: &Viewer, id: &str) -> Result<(StoredDraft, PackFiles), LabError> {
        let author = author_id(viewer)?;
        self.store
            .drafts()
            .with_files(id)?
            .filter(|it| it.0.owner == author)
            .ok_or_else(no_such_draft)
    }

    /// Opens a viewer's draft or restore point for the editor.
    pub fn open(&self, viewer: &Viewer, id: &str) -> Result<DraftWithFiles, LabError> {
        let (draft, files) = self.read(viewer, id)?;
        // A file that has been typed past its limit must open again, to be cut down.
        let long_text = |bytes: &[u8]| {
            let text = (bytes.len() > MAX_FILE_BYTES).then(|| str::from_utf8(bytes).ok());
            text.flatten().filter(|text| !text.contains('\0')).map(String::from)
        };
        let files = files.files().map(|(path, bytes)| PackFile {
            path: path.into(),
            text: editable_text(path, bytes).or_else(|| long_text(bytes)),
        });
        Ok(DraftWithFiles { draft, files: files.collect(), left_out: Vec::new() })
    }

    /// Stores a draft under the id that its sender chose.
    ///
    /// # Errors
    /// Fails with a conflict if another writer has changed or removed the draft since `after`.
    pub fn update(
        &self,
        viewer: &Viewer,
        id: &str,
        update: DraftUpdate,
    ) -> Result<StoredDraft, LabError> {
        let DraftUpdate { after, revision, details, files, from } = update;
        check_fields(id, &revision, &details)?;
        let owner = author_id(viewer)?;
        let contents = self.contents(viewer, files, from.as_deref())?;
        for _ in 0..=MAX_TRIES {
            let stored = self.store.drafts().find(id)?;
            match &stored {
                Some(it) if it.owner != owner || it.parent.is_some() => return Err(no_such_draft()),
                // A writer may send again, or send on, without having heard the last answer.
                Some(it) if it.revision.writer == revision.writer => {
                    if it.revision.number >= revision.number {
                        return Ok(it.clone());
                    }
                }
                _ if stored.as_ref().map(|it| &it.revision) == after.as_ref() => {}
                _ => break,
            }
            self.write(owner, id, stored, &revision, &details, &contents)?;
        }
        Err(LabError::conflict("this draft has been changed or deleted elsewhere"))
    }

    /// Makes a draft of a zip or a single file, whatever errors it has. `game` is used only if the
    /// content does not tell what it is.
    pub fn import(
        &self,
        viewer: &Viewer,
        name: &str,
        file: &str,
        game: Option<&str>,
        bytes: &[u8],
    ) -> Result<DraftWithFiles, LabError> {
        let (owner, id) = (author_id(viewer)?, new_id());
        let (kind, files, left_out) = import::read(file, game, bytes)?;
        let details = DraftDetails { kind, name: name.into(), unsaved: true, ..Default::default() };
        let revision = Revision { writer: new_id(), number: 0 };
        check_fields(&id, &revision, &details)?;
        let contents = files.files().map(|(path, bytes)| (path.into(), Some(bytes.clone())));
        self.write(owner, &id, None, &revision, &details, &contents.collect())?;
        Ok(DraftWithFiles { left_out, ..self.open(viewer, &id)? })
    }

    /// Deletes a viewer's draft with its restore points.
    pub fn remove(&self, viewer: &Viewer, id: &str) -> Result<(), LabError> {
        commit(&self.store, DraftChange::Remove { id: own_draft(&self.store, viewer, id)?.id })
    }

    /// Gives a viewer these drafts of the guest who has this secret, and lists the guest's others.
    pub fn claim(
        &self,
        viewer: &Viewer,
        guest: &str,
        ids: &[String],
    ) -> Result<Vec<StoredDraft>, LabError> {
        let to = author_id(viewer)?;
        let from = secrets::guest_id(guest).filter(|_| !self.is_guest(to)).ok_or_else(|| {
            LabError::invalid("this needs a personal code in X-Player, and a guest's secret")
        })?;
        let theirs = self.store.drafts().of_author(&from)?;
        for draft in theirs.into_iter().filter(|draft| ids.contains(&draft.id)) {
            self.check_room(to, None, draft.bytes)?;
            let change = DraftChange::Move { id: draft.id, from: from.clone(), to: to.into() };
            commit(&self.store, change)?;
        }
        Ok(self.store.drafts().of_author(&from)?)
    }

    /// Lists the restore points of a viewer's draft, newest first.
    pub fn restore_points(&self, viewer: &Viewer, id: &str) -> Result<Vec<StoredDraft>, LabError> {
        Ok(self.store.drafts().restore_points(&own_draft(&self.store, viewer, id)?.id)?)
    }

    /// Returns a restore point of a viewer's draft as it stands, making one if there is none.
    pub fn add_restore_point(&self, viewer: &Viewer, id: &str) -> Result<StoredDraft, LabError> {
        let draft = own_draft(&self.store, viewer, id)?;
        let latest = self.store.drafts().restore_points(id)?.into_iter().next();
        if let Some(point) = latest.filter(|point| point.revision == draft.revision) {
            return Ok(point);
        }
        self.check_guests_room(&draft.owner, draft.bytes)?;
        let point = new_id();
        commit(&self.store, DraftChange::RestorePoint { draft: draft.id, id: point.clone() })?;
        self.store.drafts().find(&point)?.ok_or_else(no_such_draft)
    }

    fn contents(
        &self,
        viewer: &Viewer,
        files: BTreeMap<String, Option<String>>,
        from: Option<&str>,
    ) -> Result<Contents, LabError> {
        let from = from.filter(|_| files.values().any(Option::is_none));
        let source = from.map(|id| source_files(&self.store, viewer, id)).transpose()?;
        let content = |(path, text): (String, Option<String>)| {
            let path = check_path(&path).map_err(|it| LabError::invalid(it.to_string()))?;
            let bytes = match (text, &source) {
                _ if path.is_empty() => return Err(no_file(&path)),
                (Some(text), _) => Some(text.into_bytes().into()),
                (None, Some(source)) => {
                    Some(source.bytes(&path).cloned().ok_or_else(|| no_file(&path))?)
                }
                (None, None) => None,
            };
            Ok((path, bytes))
        };
        files.into_iter().map(content).collect()
    }

    /// Commits an edit, which changes nothing unless the draft is still as `stored` has it.
    fn write(
        &self,
        owner: &str,
        id: &str,
        stored: Option<StoredDraft>,
        revision: &Revision,
        details: &DraftDetails,
        contents: &Contents,
    ) -> Result<(), LabError> {
        let sizes = self.store.drafts().sizes(id)?;
        let (mut content_bytes, mut overhead, mut halves_a_file) = (0, BYTES_PER_DRAFT, false);
        for (path, bytes) in contents {
            let before = sizes.get(path).copied();
            let size = bytes.as_ref().map(|it| it.len()).or(before).ok_or_else(|| no_file(path))?;
            content_bytes += size;
            overhead += BYTES_PER_FILE + 2 * path.len();
            halves_a_file |= before.is_some_and(|before| size < before / 2);
        }
        if content_bytes > MAX_PACK_BYTES || contents.len() > MAX_PACK_FILES {
            return Err(LabError::invalid("the draft is over the limit of 32 MiB or 2,000 files"));
        }
        let bytes = (content_bytes + overhead) as u64;
        self.check_room(owner, stored.as_ref(), bytes)?;
        let removed = Vec::from_iter(sizes.into_keys().filter(|it| !contents.contains_key(it)));
        match &stored {
            Some(stored) => self.protect(stored, halves_a_file || !removed.is_empty())?,
            // Staff must be able to find, and erase, a guest who has done nothing else.
            None if self.is_guest(owner) && self.store.player(owner)?.is_none() => {
                self.store.commit(Change::Seen { player: owner.into(), name: "Guest".into() })?;
            }
            None => {}
        }
        let changed = contents
            .iter()
            .filter_map(|(path, bytes)| Some((path.clone(), bytes.as_ref()?.to_vec())));
        let edit = DraftEdit {
            id: id.into(),
            owner: owner.into(),
            after: stored.map(|it| it.revision),
            revision: revision.clone(),
            details: details.clone(),
            bytes,
            changed: changed.collect(),
            removed,
        };
        commit(&self.store, DraftChange::Edit(edit.into()))
    }

    /// Makes a restore point before an edit, if one is due or the edit deletes most of a file.
    fn protect(&self, draft: &StoredDraft, is_destructive: bool) -> Result<(), LabError> {
        let latest = self.store.drafts().restore_points(&draft.id)?.into_iter().next();
        let is_wanted = latest.is_none_or(|point| {
            let is_due = point.changed_at + RESTORE_POINT_SECONDS <= now();
            point.revision != draft.revision && (is_due || is_destructive)
        });
        if is_wanted && self.check_guests_room(&draft.owner, draft.bytes).is_ok() {
            commit(
                &self.store,
                DraftChange::RestorePoint { draft: draft.id.clone(), id: new_id() },
            )?;
        }
        Ok(())
    }

    /// Checks that a draft may grow to `bytes`. One that does not grow is always taken.
    fn check_room(
        &self,
        owner: &str,
        stored: Option<&StoredDraft>,
        bytes: u64,
    ) -> Result<(), LabError> {
        let added = bytes.saturating_sub(stored.map_or(0, |it| it.bytes));
        if added == 0 {
            return Ok(());
        }
        let own = self.store.drafts().of_author(owner)?;
        if stored.is_none() && own.len() >= MAX_DRAFTS_PER_AUTHOR {
            return Err(LabError::invalid("you are at the limit of 100 drafts; delete one first"));
        }
        if own.iter().map(|it| it.bytes).sum::<u64>() + added > MAX_BYTES_PER_AUTHOR {
            let message = "your drafts would be over the limit of 64 MiB; delete one first";
            return Err(LabError::invalid(message));
        }
        self.check_guests_room(owner, added)
    }

    fn check_guests_room(&self, owner: &str, added: u64) -> Result<(), LabError> {
        if self.is_guest(owner) && self.store.drafts().guests_bytes()? + added > MAX_BYTES_OF_GUESTS
        {
            let message = "guests' drafts are at their limit of 1 GiB; ask for a personal code";
            return Err(LabError::invalid(message));
        }
        Ok(())
    }

    fn is_guest(&self, id: &str) -> bool {
        id != INSTRUCTOR_ID && student(id, &self.store.snapshot()).is_none()
    }
}

/// Returns the id under which a viewer's drafts are stored.
///
/// # Errors
/// Fails if the viewer has not signed in.
pub fn author_id(viewer: &Viewer) -> Result<&str, Refusal> {
    let id = if is_instructor(viewer) { Some(INSTRUCTOR_ID) } else { player_id(viewer) };
    id.ok_or_else(|| Refusal::new(ErrorCode::BadCode, "this needs a player's secret in X-Player"))
}

/// Reads the files of a pack's version, a draft or a restore point that a viewer may open.
pub(crate) fn source_files(
    store: &Store,
    viewer: &Viewer,
    id: &str,
) -> Result<PackFiles, LabError> {
    if store.snapshot().version(id).is_some_and(|(pack, _)| may_open_upload(viewer, pack)) {
        return Ok(store.files(id)?);
    }
    let author = author_id(viewer)?;
    let own = store.drafts().with_files(id)?.filter(|(draft, _)| draft.owner == author);
    own.map(|(_, files)| files).ok_or_else(|| LabError::not_found("no-such-pack", "pack"))
}

/// Reports someone else's draft as missing, so that the answer does not reveal that it exists.
fn own_draft(store: &Store, viewer: &Viewer, id: &str) -> Result<StoredDraft, LabError> {
    let author = author_id(viewer)?;
    let is_own = |draft: &StoredDraft| draft.owner == author && draft.parent.is_none();
    store.drafts().find(id)?.filter(is_own).ok_or_else(no_such_draft)
}

fn commit(store: &Store, change: DraftChange) -> Result<(), LabError> {
    Ok(store.commit_course(change)?)
}

fn check_fields(id: &str, revision: &Revision, details: &DraftDetails) -> Result<(), LabError> {
    // No contest has an id of this form, so a draft's jobs are never taken for a contest's.
    if id.len() != 24 || !id.bytes().all(|c| c.is_ascii_hexdigit()) {
        return Err(LabError::invalid("a draft's id is 24 hexadecimal digits"));
    }
    let DraftDetails { kind, name, pack, version, .. } = details;
    let mut fields = [kind, name, &revision.writer].into_iter().chain(pack).chain(version);
    if fields.any(|field| field.chars().count() > MAX_FIELD_CHARS) {
        return Err(LabError::invalid("a draft's name, or another field, is over 64 characters"));
    }
    Ok(())
}

fn no_file(path: &str) -> LabError {
    LabError::invalid(format!("\"{path}\" is no file"))
}

fn no_such_draft() -> LabError {
    LabError::not_found("no-such-draft", "draft")
}

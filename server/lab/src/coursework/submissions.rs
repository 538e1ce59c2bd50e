//! Receiving students' work, and reading it back.

use std::{
    collections::HashMap,
    fs::File,
    io::Read,
    sync::{Arc, Mutex},
};

use labcade_engine::Viewer;
use labcade_game_api::pack::MAX_PACK_BYTES;
use labcade_match::Refusal;
use labcade_shared::message::ErrorCode;
use labcade_storage::store::{
    Change, INSTRUCTOR_ID, NewFile, Store, StoreError,
    coursework::{CourseChange, Submission},
    now,
};
use labcade_support::lock;
use sha2::{Digest, Sha256};

use super::{
    answers::VersionRow,
    archive::{self, ClassArchive, FileContent, FileRow},
    find, no_such_submission,
    work::{HandInState, Reader},
};
use crate::{
    LabError,
    packs::{ZipBuilder, safe_file_name},
    text::normalize_field,
    visibility::{is_instructor, may_open_upload, player_id, student},
};

/// The largest version. It has room for a full pack's zip.
pub const MAX_SUBMISSION_BYTES: u64 = MAX_PACK_BYTES as u64 + (1 << 20);
const MAX_VERSIONS: usize = 200;
/// One student's versions for one hand-in may fill this much of the disk.
const MAX_BYTES_PER_STUDENT: u64 = 512 << 20;
/// A script can be any number of guests, so all guests share this much.
const MAX_BYTES_OF_GUESTS: u64 = 4 << 30;
const MAX_UPLOADS_PER_PLAYER: u32 = 4;
const MAX_UPLOADS_OF_GUESTS: u32 = 256;
const MAX_NAME_CHARS: usize = 120;

/// Takes in versions, and gives them to those who may see them.
pub struct Submissions {
    store: Arc<Store>,
    uploads: Uploads,
}

/// How many uploads are under way for each player, and under the empty id for all guests.
type Uploads = Arc<Mutex<HashMap<String, u32>>>;

/// The right to send one version, which lasts until it is dropped.
pub struct Permit {
    hand_in: String,
    player: String,
    name: String,
    _counted: Vec<CountedUpload>,
}

struct CountedUpload(Uploads, String);

impl Drop for CountedUpload {
    fn drop(&mut self) {
        let mut uploads = lock(&self.0);
        if let Some(count) = uploads.remove(&self.1).filter(|count| *count > 1) {
            uploads.insert(self.1.clone(), count - 1);
        }
    }
}

/// A file that has been received whole.
pub struct Arrival {
    /// The file.
    pub file: NewFile,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
    /// Its length.
    pub bytes: u64,
    /// When it arrived, in seconds since 1970.
    pub at: u64,
}

impl Submissions {
    pub(crate) fn new(store: &Arc<Store>) -> Self {
        Self { store: store.clone(), uploads: Uploads::default() }
    }

    /// Checks that a viewer may begin to send a file with this name, at this time.
    pub fn permit(
        &self,
        viewer: &Viewer,
        id: &str,
        name: &str,
        at: u64,
    ) -> Result<Permit, LabError> {
        let snapshot = self.store.snapshot();
        let player = if is_instructor(viewer) { Some(INSTRUCTOR_ID) } else { player_id(viewer) };
        let anonymous =
            || Refusal::new(ErrorCode::BadCode, "sign in to hand in; this needs X-Player");
        let (player, hand_in) = (player.ok_or_else(anonymous)?, find(viewer, id, &snapshot)?);
        let name = normalize_field(
            name.rsplit(['/', '\\']).next().unwrap_or(name),
            "the file's name",
            MAX_NAME_CHARS,
        )?;
        let name =
            name.ok_or_else(|| LabError::invalid("give the file's name, as in ?name=game.zip"))?;
        let state = HandInState::load(&self.store, &snapshot, hand_in, Some(player))?;
        let work = state.work_of(player);
        work.check_open(at).map_err(LabError::conflict)?;
        let own = || work.versions.iter().filter(|it| it.player == player);
        if own().count() >= MAX_VERSIONS
            || own().map(|it| it.bytes).sum::<u64>() >= MAX_BYTES_PER_STUDENT
        {
            return Err(LabError::conflict(
                "you are at the limit of 200 versions or 512 MiB for this hand-in",
            ));
        }
        let mut counted = vec![self.count_upload(player, MAX_UPLOADS_PER_PLAYER)?];
        if student(player, &snapshot).is_none() && player != INSTRUCTOR_ID {
            if self.store.course().guests_bytes()? >= MAX_BYTES_OF_GUESTS {
                return Err(LabError::conflict(
                    "guests' work is at its limit of 4 GiB; ask for a personal code",
                ));
            }
            counted.push(self.count_upload("", MAX_UPLOADS_OF_GUESTS)?);
            // Staff must be able to find, and erase, a guest who has done nothing else.
            if self.store.player(player)?.is_none() {
                self.store.commit(Change::Seen { player: player.into(), name: "Guest".into() })?;
            }
        }
        let (hand_in, player, name) = (hand_in.id.clone(), player.into(), safe_file_name(&name));
        Ok(Permit { hand_in, player, name, _counted: counted })
    }

    fn count_upload(&self, sender: &str, most: u32) -> Result<CountedUpload, Refusal> {
        let mut uploads = lock(&self.uploads);
        let count = uploads.entry(sender.into()).or_default();
        if *count >= most {
            return Err(Refusal::new(
                ErrorCode::ServerFull,
                "too many uploads are under way; wait for one to end",
            ));
        }
        *count += 1;
        Ok(CountedUpload(self.uploads.clone(), sender.into()))
    }

    /// Creates the file that an upload is written to.
    pub fn create_file(&self) -> Result<(NewFile, File), LabError> {
        Ok(self.store.course_files().create().map_err(StoreError::from)?)
    }

    /// Stores a version, and returns its receipt once it is on the disk.
    pub fn accept(&self, permit: &Permit, arrival: Arrival) -> Result<VersionRow, LabError> {
        self.store_version(permit, arrival, None)
    }

    /// Hands in a copy of a viewer's upload. `upload` is a version's id, or a pack's for its latest.
    pub fn accept_pack(
        &self,
        viewer: &Viewer,
        id: &str,
        upload: &str,
    ) -> Result<VersionRow, LabError> {
        let (at, snapshot) = (now(), self.store.snapshot());
        let latest = || snapshot.pack(upload).and_then(|it| Some((it, it.version(None)?)));
        let found =
            snapshot.version(upload).or_else(latest).filter(|it| may_open_upload(viewer, it.0));
        let (pack, version) = found.ok_or_else(|| LabError::not_found("no-such-pack", "pack"))?;
        let files = self.store.files(&version.id)?;
        let (name, bytes) = match files.files().collect::<Vec<_>>()[..] {
            [(path, bytes)] if files.entry.is_some() => (path.to_owned(), bytes.to_vec()),
            _ => {
                let mut zip = ZipBuilder::default();
                let bytes = zip.add("", &files).and_then(|()| zip.finish());
                (format!("{}.zip", pack.name), bytes.map_err(LabError::internal)?)
            }
        };
        let permit = self.permit(viewer, id, &name, at)?;
        let file = self.store.course_files().create_with(&bytes).map_err(StoreError::from)?;
        let sha256 = format!("{:x}", Sha256::digest(&bytes));
        let arrival = Arrival { file, sha256, bytes: bytes.len() as u64, at };
        self.store_version(&permit, arrival, Some(version.id.clone()))
    }

    fn store_version(
        &self,
        permit: &Permit,
        arrival: Arrival,
        pack: Option<String>,
    ) -> Result<VersionRow, LabError> {
        let (Permit { hand_in, player, name, .. }, snapshot) = (permit, self.store.snapshot());
        let Arrival { file, sha256, bytes, at } = arrival;
        if bytes == 0 {
            return Err(LabError::invalid("the file is empty, so nothing was handed in"));
        }
        let hand_in = find(&Viewer::Instructor, hand_in, &snapshot)?;
        let load = || HandInState::load(&self.store, &snapshot, hand_in, Some(player));
        load()?.work_of(player).check_open(at).map_err(LabError::conflict)?;
        let submission = Submission {
            id: file.id().into(),
            hand_in: hand_in.id.clone(),
            player: player.clone(),
            name: name.clone(),
            sha256,
            bytes,
            received_at: at,
            pack,
        };
        self.store.commit_with_file(CourseChange::Submit(submission.clone()), Some(file))?;
        let state = load()?;
        let work = state.work_of(player);
        let stored = work.versions.iter().find(|it| it.id == submission.id);
        Ok(work.version_row(stored.ok_or_else(no_such_submission)?, Reader::Student))
    }

    /// Finds a version that a viewer may see.
    pub fn find(&self, viewer: &Viewer, id: &str) -> Result<Submission, LabError> {
        let submission = self.store.course().submission(id)?.ok_or_else(no_such_submission)?;
        if !is_instructor(viewer) {
            let player = player_id(viewer).ok_or_else(no_such_submission)?;
            let own = self.store.course().hand_in(&submission.hand_in, Some(player))?.submissions;
            own.iter().find(|it| it.id == id).ok_or_else(no_such_submission)?;
        }
        Ok(submission)
    }

    /// Opens a version's file, as it was handed in.
    pub fn open(&self, viewer: &Viewer, id: &str) -> Result<(Submission, File), LabError> {
        let submission = self.find(viewer, id)?;
        let file = File::open(self.store.course_files().path(&submission.id))
            .map_err(LabError::internal)?;
        Ok((submission, file))
    }

    /// Lists the files in a version's zip, or its one file.
    pub fn list_files(&self, viewer: &Viewer, id: &str) -> Result<Vec<FileRow>, LabError> {
        let (submission, file) = self.open(viewer, id)?;
        Ok(archive::list(&submission, file))
    }

    /// Reads the file with this index in [`Submissions::list_files`].
    pub fn read_file(
        &self,
        viewer: &Viewer,
        id: &str,
        index: usize,
    ) -> Result<FileContent, LabError> {
        archive::read(self.open(viewer, id)?.1, index)
    }

    /// Returns the replay of a check that a version failed, or the model's replay of that check.
    pub fn check_replay(
        &self,
        viewer: &Viewer,
        id: &str,
        check: &str,
        of_model: bool,
    ) -> Result<Vec<u8>, LabError> {
        let (version, snapshot) = (self.find(viewer, id)?, self.store.snapshot());
        let hand_in = find(&Viewer::Instructor, &version.hand_in, &snapshot)?;
        let state = HandInState::load(&self.store, &snapshot, hand_in, Some(&version.player))?;
        let reader = if is_instructor(viewer) { Reader::Staff } else { Reader::Student };
        let read = || {
            let marking = state.work_of(&version.player).marking(&version, reader)?;
            let check = marking.checks.into_iter().find(|it| it.id == check)?;
            let name = if of_model { check.model_replay } else { check.replay }?;
            let zip = self
                .store
                .course_files()
                .path(state.records.markings.get(id)?.replays_file.as_ref()?);
            let mut zip = zip::ZipArchive::new(File::open(zip).ok()?).ok()?;
            let mut bytes = Vec::new();
            zip.by_name(&name).ok()?.take(MAX_SUBMISSION_BYTES).read_to_end(&mut bytes).ok()?;
            Some(bytes)
        };
        read().ok_or_else(|| LabError::not_found("no-such-replay", "replay"))
    }

    /// Plans the zip of each student's work that counts.
    pub fn archive(&self, id: &str) -> Result<ClassArchive, LabError> {
        let snapshot = self.store.snapshot();
        let hand_in = find(&Viewer::Instructor, id, &snapshot)?;
        ClassArchive::plan(
            &HandInState::load(&self.store, &snapshot, hand_in, None)?,
            self.store.course_files(),
        )
    }
}

//! Storing, approving, reading and deleting uploaded packs and fighters.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use labcade_engine::Viewer;
use labcade_game_api::{
    game::Game,
    pack::{Finding, MAX_FILE_BYTES, PackFiles, decode_text, has_extension},
};
use labcade_match::Refusal;
use labcade_shared::message::ErrorCode;
use labcade_storage::{
    catalog::Catalog,
    files::check_path,
    report::Verdict,
    store::{Change, Player, Store, StoreSnapshot, StoredPack, Upload, Version, new_id},
};
use serde::{Deserialize, Serialize};

use super::{
    CheckedUpload, ZipBuilder,
    archive::safe_file_name,
    check::{CheckDepth, check_files, check_upload},
    game_named, no_such_pack,
};
use crate::{
    EditLock, LabError,
    text::{normalize_text, same_name},
    visibility::{is_instructor, may_open_upload, student},
};

const MAX_PACK_NAME_CHARS: usize = 64;
// These three quotas keep one student, or a script posing as many guests, from filling the disk.
const MAX_PACKS_PER_AUTHOR: usize = 50;
const MAX_BYTES_PER_AUTHOR: u64 = 128 << 20;
const MAX_BYTES_PER_CLASS: u64 = 2 << 30;
/// The store's snapshot lists every version, so even a tiny one counts as this many bytes.
const MIN_BYTES_PER_VERSION: u64 = 64 << 10;
/// The editor is not sent the content of these pictures, which are not text.
const BINARY_PICTURES: [&str; 3] = ["png", "jpg", "jpeg"];

/// Keeps the packs and fighters that students and the instructor upload.
pub struct Uploads {
    store: Arc<Store>,
    edit_lock: Arc<EditLock>,
    catalog: Arc<Catalog>,
}

/// The author, game and name under which an upload is to be stored.
#[derive(Clone)]
pub struct UploadTarget {
    /// The author's id, or `None` for the instructor.
    owner: Option<String>,
    game: &'static dyn Game,
    name: String,
    /// Whether an upload that is plainly for another game is stored under that one.
    follows_content: bool,
}

impl UploadTarget {
    /// Checks the parts of a target.
    ///
    /// # Errors
    /// Fails if the viewer has not signed in, the name is not plain, or there is no such game.
    pub fn new(viewer: &Viewer, game: &str, name: &str) -> Result<Self, LabError> {
        Ok(Self {
            owner: owner_id(viewer)?,
            game: game_named(game)?,
            name: normalize_pack_name(name)?,
            follows_content: false,
        })
    }

    /// Lets an upload's content decide its game, if the two disagree.
    #[must_use]
    pub fn following_content(self) -> Self {
        Self { follows_content: true, ..self }
    }
}

/// The answer to an upload: a line of `check --json`, and what was stored.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UploadReport {
    /// The result of checking the files.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The pack's name.
    pub name: String,
    /// Whether the upload is a fighter.
    pub fighter: bool,
    /// The pack's id, if the upload was stored.
    pub id: Option<String>,
    /// The version's number, if the upload was stored.
    pub version: Option<u32>,
    /// The content of a single text file that was refused, which the editor then opens.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub text: Option<String>,
}

impl UploadReport {
    fn not_stored(target: &UploadTarget, checked: CheckedUpload) -> Self {
        let verdict = Verdict::new(&target.name, Some(target.game.info().id), checked.report);
        Self {
            verdict,
            name: target.name.clone(),
            fighter: checked.fighter,
            id: None,
            version: None,
            text: None,
        }
    }

    /// Reports an upload that was too large to be received.
    pub fn too_large(target: &UploadTarget, message: String) -> Self {
        let finding = Finding::new("too-large", &target.name, None, message);
        Self::not_stored(target, CheckedUpload::rejected(finding))
    }
}

/// The files that the level editor sends.
#[derive(Deserialize)]
pub struct Draft {
    /// Each file's text by its path. Null means the file of that path in `base`, such as a picture.
    files: BTreeMap<String, Option<String>>,
    /// The id of the version that the editor opened, or of a kept draft.
    base: Option<String>,
    /// Whether to run the searches and store the draft. Otherwise it is only loaded, which is quick.
    #[serde(default)]
    save: bool,
}

/// One file of a pack or a template, for the level editor.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackFile {
    /// The file's path within the pack.
    pub path: String,
    /// The file's content, or null if it is not text.
    pub text: Option<String>,
}

/// One version of an upload, opened for the level editor.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackWithFiles {
    /// The pack.
    pub pack: StoredPack,
    /// The id of the version that was opened.
    pub version: String,
    /// That version's files.
    pub files: Vec<PackFile>,
}

/// A row of the dashboard's list of uploads.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct AuthoredPack {
    /// The pack.
    #[serde(flatten)]
    pub pack: StoredPack,
    /// The author's name, or null for the instructor.
    pub author: Option<String>,
    /// The school's id for the author, or null for the instructor.
    pub student_id: Option<String>,
}

/// Which versions of each pack go into a zip.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Versions {
    /// Only the latest version.
    Latest,
    /// Every version, in folders `v1`, `v2` and so on.
    All,
}

impl Uploads {
    pub(crate) fn new(
        store: &Arc<Store>,
        edit_lock: &Arc<EditLock>,
        catalog: &Arc<Catalog>,
    ) -> Self {
        Self { store: store.clone(), edit_lock: edit_lock.clone(), catalog: catalog.clone() }
    }

    /// Checks a zip or a single file, and stores it if it has no errors. `file_name` is the name
    /// that the file had on the sender's machine.
    pub fn upload(
        &self,
        target: &UploadTarget,
        file_name: Option<&str>,
        bytes: &[u8],
    ) -> Result<UploadReport, LabError> {
        let mut target = target.clone();
        let mut checked = check_upload(target.game, &target.name, file_name, bytes);
        if let Some(other) = checked.other_game(target.game) {
            let (asked, found) = (target.game.info(), other.info());
            let cause = format!("this is for {}, and not for {}", found.title, asked.title);
            if target.follows_content {
                target.game = other;
                checked = check_upload(other, &target.name, file_name, bytes);
                checked.report.warn("other-game", "", None, cause);
            } else {
                let message = format!("{cause}; upload it to the game {}", found.id);
                checked = CheckedUpload::rejected(Finding::new("other-game", "", None, message));
            }
        }
        if target.owner.is_none() {
            checked = checked.or_as_pack(target.game);
        }
        let mut report = self.store_version(&target, checked)?;
        if let Some(file_name) = file_name
            && !report.verdict.ok
        {
            report.text = editable_text(file_name, bytes);
        }
        Ok(report)
    }

    /// Checks the level editor's files, and stores them if the draft asks for that.
    pub fn submit_draft(
        &self,
        viewer: &Viewer,
        target: &UploadTarget,
        draft: &Draft,
    ) -> Result<UploadReport, LabError> {
        let files = self.draft_files(viewer, draft)?;
        if draft.save {
            self.store_version(target, check_files(target.game, files, CheckDepth::Search))
        } else {
            let checked = check_files(target.game, files, CheckDepth::Load);
            Ok(UploadReport::not_stored(target, checked))
        }
    }

    /// Lists a viewer's own uploads in the classes that are not archived. This never blocks.
    pub fn list_own(&self, viewer: &Viewer) -> Result<Vec<StoredPack>, LabError> {
        let (owner, snapshot) = (owner_id(viewer)?, self.store.snapshot());
        let is_own = |pack: &&StoredPack| pack.owner == owner && snapshot.is_active(&pack.class);
        Ok(snapshot.packs.iter().filter(is_own).cloned().collect())
    }

    /// Lists a class's uploads with their authors.
    pub fn list_class(&self, class: &str) -> Result<Vec<AuthoredPack>, LabError> {
        let authored = |pack: &StoredPack| {
            let author = self.author(pack)?;
            Ok(AuthoredPack {
                pack: pack.clone(),
                author: author.as_ref().map(|author| author.shown_name().into()),
                student_id: author.map(|author| author.student_id),
            })
        };
        self.store
            .snapshot()
            .packs
            .iter()
            .filter(|pack| pack.class == class)
            .map(authored)
            .collect()
    }

    /// Counts the uploads of the class being taught whose latest version is not approved.
    pub fn count_unapproved(&self) -> usize {
        let snapshot = self.store.snapshot();
        let in_class = snapshot.packs.iter().filter(|pack| pack.class == snapshot.settings.class);
        in_class.filter(|pack| pack.approved != pack.version(None).map(|it| it.number)).count()
    }

    /// Opens a version of a viewer's upload for the editor. With no number, it opens the latest.
    pub fn open(
        &self,
        viewer: &Viewer,
        id: &str,
        number: Option<u32>,
    ) -> Result<PackWithFiles, LabError> {
        let snapshot = self.store.snapshot();
        let pack = check_access(viewer, snapshot.pack(id))?;
        let version = find_version(pack, number)?.id.clone();
        let stored = self.store.files(&version)?;
        let files = stored
            .files()
            .map(|(path, bytes)| PackFile { path: path.into(), text: editable_text(path, bytes) });
        Ok(PackWithFiles { pack: pack.clone(), version, files: files.collect() })
    }

    /// Zips a version of a viewer's upload. With no number, it zips the latest.
    pub fn zip(&self, viewer: &Viewer, id: &str, number: Option<u32>) -> Result<Vec<u8>, LabError> {
        let snapshot = self.store.snapshot();
        let version = find_version(check_access(viewer, snapshot.pack(id))?, number)?;
        let mut zip = ZipBuilder::default();
        zip.add("", &self.store.files(&version.id)?).map_err(LabError::internal)?;
        zip.finish().map_err(LabError::internal)
    }

    /// Zips a class's uploads, each in the folder `AUTHOR/GAME/NAME`.
    pub fn zip_class(&self, class: &str, versions: Versions) -> Result<Vec<u8>, LabError> {
        let mut zip = ZipBuilder::default();
        let mut used_folders = BTreeSet::new();
        for pack in self.store.snapshot().packs.iter().filter(|pack| pack.class == class) {
            let author = safe_file_name(&author_folder(self.author(pack)?));
            let kind = if pack.fighter { "fighters" } else { &pack.game };
            let mut folder = format!("{author}/{kind}/{}", safe_file_name(&pack.name));
            while !used_folders.insert(folder.to_lowercase()) {
                folder.push('_');
            }
            let count = if versions == Versions::All { usize::MAX } else { 1 };
            for version in pack.versions.iter().rev().take(count) {
                let prefix = match versions {
                    Versions::Latest => format!("{folder}/"),
                    Versions::All => format!("{folder}/v{}/", version.number),
                };
                zip.add(&prefix, &self.store.files(&version.id)?).map_err(LabError::internal)?;
            }
        }
        zip.finish().map_err(LabError::internal)
    }

    /// Deletes a viewer's upload with all its versions.
    pub fn remove(&self, viewer: &Viewer, id: &str) -> Result<(), LabError> {
        let _guard = self.edit_lock.acquire()?;
        let snapshot = self.store.snapshot();
        if check_access(viewer, snapshot.pack(id))?.approved.is_some() && !is_instructor(viewer) {
            let message = "this pack is on offer to all, so only the instructor can delete it";
            return Err(LabError::conflict(message));
        }
        Ok(self.store.commit(Change::RemovePack { pack: id.into() })?)
    }

    /// Offers a version to everyone, or the latest if no number is given. Returns the name that
    /// they see, which is the pack's own name with a number added if that name is taken.
    pub fn approve(&self, id: &str, number: Option<u32>) -> Result<String, LabError> {
        let _guard = self.edit_lock.acquire()?;
        let snapshot = self.store.snapshot();
        let pack = snapshot.pack(id).ok_or_else(no_such_pack)?;
        let version = find_version(pack, number)?;
        let others = snapshot.packs.iter().filter(|other| {
            other.id != id
                && (&other.game, other.fighter) == (&pack.game, pack.fighter)
                && snapshot.is_active(&other.class)
        });
        let mut taken = self.built_in_names(&pack.game, pack.fighter);
        taken.extend(others.filter_map(|other| other.public_name.clone()));
        let mut name = pack.public_name.clone().unwrap_or_else(|| pack.name.clone());
        for suffix in 2.. {
            if pack.owner.is_none() || !taken.iter().any(|taken| same_name(taken, &name)) {
                break;
            }
            name = format!("{}-{suffix}", pack.name);
        }
        let offer = Some((version.number, name.clone()));
        self.store.commit(Change::Approve { pack: id.into(), offer })?;
        Ok(name)
    }

    /// Stops offering an upload to everyone.
    pub fn withdraw_approval(&self, id: &str) -> Result<(), LabError> {
        self.store.snapshot().pack(id).ok_or_else(no_such_pack)?;
        Ok(self.store.commit(Change::Approve { pack: id.into(), offer: None })?)
    }

    fn author(&self, pack: &StoredPack) -> Result<Option<Player>, LabError> {
        let Some(owner) = &pack.owner else { return Ok(None) };
        Ok(self.store.player(owner)?)
    }

    /// Combines a draft's texts with the files that it takes from its base version.
    pub(super) fn draft_files(
        &self,
        viewer: &Viewer,
        draft: &Draft,
    ) -> Result<PackFiles, LabError> {
        let mut base = PackFiles::default();
        if let Some(version) = &draft.base
            && draft.files.values().any(Option::is_none)
        {
            base = crate::drafts::source_files(&self.store, viewer, version)?;
        }
        let mut files = PackFiles::default();
        for (path, text) in &draft.files {
            let path =
                check_path(path).map_err(|finding| LabError::invalid(finding.to_string()))?;
            let bytes: Option<Arc<[u8]>> = match text {
                _ if path.is_empty() => None,
                Some(text) => Some(text.as_bytes().into()),
                None => base.bytes(&path).cloned(),
            };
            let missing = || LabError::invalid(format!("\"{path}\" is no file"));
            files.insert(&path, bytes.ok_or_else(missing)?);
            // A single file plays as it would if it were uploaded.
            files.entry = (draft.files.len() == 1).then_some(path);
        }
        Ok(files)
    }

    /// Stores an upload as the next version of its pack, unless it has errors or is unchanged.
    fn store_version(
        &self,
        target: &UploadTarget,
        mut checked: CheckedUpload,
    ) -> Result<UploadReport, LabError> {
        let _guard = self.edit_lock.acquire()?;
        let snapshot = self.store.snapshot();
        let (game, fighter) = (target.game.info().id, checked.fighter);
        // The author may have been erased while the upload waited to be checked.
        if let Some(owner) = target.owner.as_ref().filter(|it| snapshot.erasures.contains_key(*it))
            && self.store.player(owner)?.is_none()
        {
            return Err(Refusal::new(ErrorCode::BadCode, "sign in again to upload").into());
        }
        let author = target.owner.as_ref().and_then(|owner| student(owner, &snapshot));
        let class = author.map_or(&snapshot.settings.class, |student| &student.class);
        let existing = snapshot.packs.iter().find(|pack| {
            (&pack.owner, &*pack.game, pack.fighter) == (&target.owner, game, fighter)
                && same_name(&pack.name, &target.name)
                && snapshot.is_active(&pack.class)
        });
        if checked.report.is_ok() {
            if existing.is_none() && self.is_name_reserved(target, fighter) {
                let message = format!("the name {} is taken; choose another", target.name);
                checked.report.error("name-taken", "", None, message);
            } else if let Some(owner) = &target.owner
                && let Err(message) =
                    check_quotas(&snapshot, owner, class, existing, &checked.files)
            {
                checked.report.error("too-large", "", None, message);
            }
        }
        if !checked.report.is_ok() {
            return Ok(UploadReport::not_stored(target, checked));
        }
        let id = existing.map_or_else(new_id, |pack| pack.id.clone());
        let latest = existing.and_then(|pack| pack.version(None));
        let latest_files = latest.map(|latest| self.store.files(&latest.id)).transpose()?;
        if latest_files.as_ref() != Some(&checked.files) {
            let files = checked.files.files().map(|(path, bytes)| (path.into(), bytes.to_vec()));
            self.store.commit(Change::Upload(Upload {
                pack: id.clone(),
                version: new_id(),
                class: class.clone(),
                owner: target.owner.clone(),
                game: game.into(),
                name: target.name.clone(),
                fighter,
                entry: checked.files.entry.clone(),
                files: files.collect(),
            }))?;
        }
        let version = self.store.snapshot().pack(&id).and_then(|it| Some(it.version(None)?.number));
        Ok(UploadReport { id: Some(id), version, ..UploadReport::not_stored(target, checked) })
    }

    /// The instructor may replace a shipped pack, but no one may take a built-in player's name.
    fn is_name_reserved(&self, target: &UploadTarget, fighter: bool) -> bool {
        let built_in = self.built_in_names(target.game.info().id, fighter);
        (target.owner.is_some() || fighter) && built_in.iter().any(|it| same_name(it, &target.name))
    }

    /// Returns the names of a game's built-in players if `fighters` is set, or else of its packs.
    fn built_in_names(&self, game: &str, fighters: bool) -> Vec<String> {
        let listing = self.catalog.listings().into_iter().find(|listing| listing.id == game);
        listing.map(|it| if fighters { it.bots } else { it.packs }).unwrap_or_default()
    }
}

/// Returns the files that a new pack starts from or, if `fighter` is set, a new fighter.
///
/// # Errors
/// Fails if there is no such game, or a fighter is asked of a game that takes none.
pub fn template(game: &str, fighter: bool) -> Result<Vec<PackFile>, LabError> {
    let game = game_named(game)?;
    let file = |path: &str, text: &str| PackFile { path: path.into(), text: Some(text.into()) };
    if !fighter {
        return Ok(game.template().iter().map(|(path, text)| file(path, text)).collect());
    }
    let template = game.capabilities().fighter_extension.zip(game.fighter_template());
    let (extension, text) =
        template.ok_or_else(|| LabError::not_found("no-such-pack", "template"))?;
    Ok(vec![file(&format!("fighter.{extension}"), text)])
}

/// Returns the id under which a viewer's uploads are stored, which is `None` for the instructor.
pub(super) fn owner_id(viewer: &Viewer) -> Result<Option<String>, Refusal> {
    match viewer {
        Viewer::Player(id) => Ok(Some(id.clone())),
        Viewer::Instructor => Ok(None),
        Viewer::Anyone => {
            Err(Refusal::new(ErrorCode::BadCode, "this needs a player's secret in X-Player"))
        }
    }
}

/// Reports someone else's upload as missing, so that the answer does not reveal that it exists.
fn check_access<'a>(
    viewer: &Viewer,
    pack: Option<&'a StoredPack>,
) -> Result<&'a StoredPack, LabError> {
    pack.filter(|pack| may_open_upload(viewer, pack)).ok_or_else(no_such_pack)
}

fn find_version(pack: &StoredPack, number: Option<u32>) -> Result<&Version, LabError> {
    pack.version(number).ok_or_else(|| LabError::not_found("no-such-pack", "version"))
}

/// Checks that a name is safe in links, folders and spreadsheets.
fn normalize_pack_name(name: &str) -> Result<String, LabError> {
    let name = normalize_text(name);
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_.'()".contains(c));
    if is_plain
        && name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= MAX_PACK_NAME_CHARS
    {
        return Ok(name);
    }
    Err(LabError::invalid(
        "a pack's name starts with a letter or a digit, goes on with those, spaces and - _ . ' ( ), and has a limit of 64 characters",
    ))
}

/// Checks that a student and their class have room for `files`, and otherwise says which has not.
fn check_quotas(
    snapshot: &StoreSnapshot,
    owner: &str,
    class: &str,
    existing: Option<&StoredPack>,
    files: &PackFiles,
) -> Result<(), &'static str> {
    let added: u64 = files.files().map(|(_, bytes)| bytes.len() as u64).sum();
    let bytes = |pack: &StoredPack| {
        pack.versions.iter().map(|version| version.bytes.max(MIN_BYTES_PER_VERSION)).sum::<u64>()
    };
    let by_author = || snapshot.packs.iter().filter(|pack| pack.owner.as_deref() == Some(owner));
    let in_class = snapshot.packs.iter().filter(|pack| pack.class == class);
    if existing.is_none() && by_author().count() >= MAX_PACKS_PER_AUTHOR {
        Err("you are at the limit of 50 packs; delete one first")
    } else if by_author().map(bytes).sum::<u64>() + added > MAX_BYTES_PER_AUTHOR {
        Err("your packs would be over the limit of 128 MiB; delete one first")
    } else if in_class.map(bytes).sum::<u64>() + added > MAX_BYTES_PER_CLASS {
        Err("the class's packs would be over the limit of 2 GiB; tell the instructor")
    } else {
        Ok(())
    }
}

/// Names an author's folder in a zip. An id tells apart two authors with the same name.
fn author_folder(author: Option<Player>) -> String {
    match author {
        Some(guest) if guest.code.is_none() => {
            format!("{} (guest {:.6})", guest.shown_name(), guest.id)
        }
        Some(student) if student.student_id.is_empty() => {
            format!("{} ({:.6})", student.shown_name(), student.id)
        }
        Some(student) => format!("{} ({})", student.shown_name(), student.student_id),
        None => "Instructor".into(),
    }
}

/// Returns a file's text, unless the file is a picture, is binary or is too large for the editor.
pub(crate) fn editable_text(path: &str, bytes: &[u8]) -> Option<String> {
    let is_picture = BINARY_PICTURES.iter().any(|kind| has_extension(path, kind));
    let text = (!is_picture && bytes.len() <= MAX_FILE_BYTES).then(|| decode_text(bytes));
    text.filter(|text| !text.contains('\0'))
}

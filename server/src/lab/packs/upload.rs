//! Keeping and approving uploads.

use std::collections::BTreeSet;

use labcade_games::{game::Game, pack::Finding};
use serde::Serialize;

use super::{Reading, ZipFile, archive::file_safe, same_name};
use crate::{
    lab::{Lab, Problem, identity::tidy_text},
    report::Verdict,
    store::{Change, Directory, StoredPack, Upload, new_id},
};

const MAX_PACK_NAME_CHARS: usize = 64;
/// These three keep one student, or a script posing as many guests, from filling the disk.
const MAX_PACKS_EACH: usize = 50;
const MAX_BYTES_EACH: u64 = 128 << 20;
const MAX_BYTES_IN_A_CLASS: u64 = 2 << 30;
/// The directory in memory lists every version, so even a tiny one counts for this much.
const LEAST_BYTES_A_VERSION: u64 = 64 << 10;

/// Where an upload is to be kept.
pub struct Destination {
    /// The author's id; none for the instructor.
    pub owner: Option<String>,
    pub game: &'static dyn Game,
    pub name: String,
}

/// A line of `check --json`, with what became of the upload.
#[derive(Serialize)]
pub struct Answer {
    #[serde(flatten)]
    pub verdict: Verdict,
    pub name: String,
    pub fighter: bool,
    /// The pack's id, if it was kept.
    pub id: Option<String>,
    /// The version's number, if it was kept.
    pub version: Option<u32>,
}

impl Answer {
    pub fn unkept(to: &Destination, reading: Reading) -> Self {
        let verdict = Verdict::new(&to.name, Some(to.game.info().id), reading.report);
        Self { verdict, name: to.name.clone(), fighter: reading.fighter, id: None, version: None }
    }

    pub fn too_large(to: &Destination, message: String) -> Self {
        Self::unkept(to, Reading::refused(Finding::new("too-large", &to.name, None, message)))
    }
}

/// A name that is safe in links, folders and spreadsheets.
pub fn tidy_pack_name(name: &str) -> Result<String, Problem> {
    let name = tidy_text(name);
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_.'()".contains(c));
    if is_plain
        && name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= MAX_PACK_NAME_CHARS
    {
        return Ok(name);
    }
    Err(Problem::invalid(
        "a pack's name starts with a letter or a digit, goes on with those, spaces and - _ . ' ( ), and has a limit of 64 characters",
    ))
}

impl Lab {
    /// Keeps a sound upload as the next version of its pack. Anything else changes nothing.
    pub(in crate::lab) fn keep_upload(
        &self,
        to: &Destination,
        mut reading: Reading,
    ) -> Result<Answer, Problem> {
        let _editing = self.edit()?;
        let directory = self.store.directory();
        let (game, fighter) = (to.game.info().id, reading.fighter);
        let student = to.owner.as_ref().and_then(|owner| directory.players.get(owner));
        let class = student
            .filter(|it| it.code.is_some())
            .map_or(&directory.settings.class, |it| &it.class);
        let existing = directory.packs.iter().find(|pack| {
            (&pack.owner, &*pack.game, pack.fighter) == (&to.owner, game, fighter)
                && same_name(&pack.name, &to.name)
                && directory.is_active(&pack.class)
        });
        if reading.report.is_ok()
            && let Some((code, cause)) = self.obstacle(&directory, to, class, existing, &reading)
        {
            reading.report.error(code, "", None, cause);
        }
        if !reading.report.is_ok() {
            return Ok(Answer::unkept(to, reading));
        }
        let pack = existing.map_or_else(new_id, |pack| pack.id.clone());
        let latest = existing.and_then(|pack| pack.version(None));
        if latest.map(|latest| self.store.files(&latest.id)).transpose()?.as_ref()
            != Some(&reading.source)
        {
            let files = reading.source.files().map(|(path, bytes)| (path.into(), bytes.to_vec()));
            self.store.commit(Change::Upload(Upload {
                pack: pack.clone(),
                version: new_id(),
                class: class.clone(),
                owner: to.owner.clone(),
                game: game.into(),
                name: to.name.clone(),
                fighter,
                entry: reading.source.entry.clone(),
                files: files.collect(),
            }))?;
        }
        let version =
            self.store.directory().pack(&pack).and_then(|pack| Some(pack.version(None)?.number));
        Ok(Answer { id: Some(pack), version, ..Answer::unkept(to, reading) })
    }

    /// Why a sound upload cannot be kept, as a code and a cause.
    fn obstacle(
        &self,
        directory: &Directory,
        to: &Destination,
        class: &str,
        existing: Option<&StoredPack>,
        reading: &Reading,
    ) -> Option<(&'static str, String)> {
        let built_in = self.built_in_names(to.game.info().id, reading.fighter);
        // The instructor may replace a shipped pack, but a built-in player keeps its name.
        if (to.owner.is_some() || reading.fighter)
            && existing.is_none()
            && built_in.iter().any(|name| same_name(name, &to.name))
        {
            return Some(("name-taken", format!("the name {} is taken; choose another", to.name)));
        }
        to.owner.as_ref()?;
        let adding: u64 = reading.source.files().map(|(_, bytes)| bytes.len() as u64).sum();
        let bytes = |pack: &StoredPack| {
            pack.versions
                .iter()
                .map(|version| version.bytes.max(LEAST_BYTES_A_VERSION))
                .sum::<u64>()
        };
        let theirs = || directory.packs.iter().filter(|pack| pack.owner == to.owner);
        let everyones = directory.packs.iter().filter(|pack| pack.class == class);
        let cause = if existing.is_none() && theirs().count() >= MAX_PACKS_EACH {
            "you are at the limit of 50 packs; delete one first"
        } else if theirs().map(bytes).sum::<u64>() + adding > MAX_BYTES_EACH {
            "your packs would be over the limit of 128 MiB; delete one first"
        } else if everyones.map(bytes).sum::<u64>() + adding > MAX_BYTES_IN_A_CLASS {
            "the class's packs would be over the limit of 2 GiB; tell the instructor"
        } else {
            return None;
        };
        Some(("too-large", cause.into()))
    }

    fn built_in_names(&self, game: &str, fighters: bool) -> Vec<String> {
        let listing = self.catalog.listings().into_iter().find(|listing| listing.id == game);
        listing
            .map(|listing| if fighters { listing.bots } else { listing.packs })
            .unwrap_or_default()
    }

    /// Offers a version (or else the latest) to all, and gives its name for them. That is its own
    /// name, with a number added if another has it.
    pub(in crate::lab) fn approve(
        &self,
        id: &str,
        version: Option<u32>,
    ) -> Result<String, Problem> {
        let _editing = self.edit()?;
        let directory = self.store.directory();
        let pack = directory.pack(id).ok_or_else(|| Problem::not_found("no-such-pack", "pack"))?;
        let version =
            pack.version(version).ok_or_else(|| Problem::not_found("no-such-pack", "version"))?;
        let rivals = directory.packs.iter().filter(|other| {
            other.id != id
                && (&other.game, other.fighter) == (&pack.game, pack.fighter)
                && directory.is_active(&other.class)
        });
        let mut taken = self.built_in_names(&pack.game, pack.fighter);
        taken.extend(rivals.filter_map(|other| other.public_name.clone()));
        let mut name = pack.public_name.clone().unwrap_or_else(|| pack.name.clone());
        for number in 2.. {
            if pack.owner.is_none() || !taken.iter().any(|taken| same_name(taken, &name)) {
                break;
            }
            name = format!("{}-{number}", pack.name);
        }
        self.store.commit(Change::Approve {
            pack: id.into(),
            offer: Some((version.number, name.clone())),
        })?;
        Ok(name)
    }

    /// A class's packs as `AUTHOR/GAME/NAME/`: the latest version of each, or all as `v1/` onward.
    pub(in crate::lab) fn zip_of_class(
        &self,
        class: &str,
        all_versions: bool,
    ) -> Result<Vec<u8>, Problem> {
        let mut zip = ZipFile::new();
        let mut used = BTreeSet::new();
        for pack in self.store.directory().packs.iter().filter(|pack| pack.class == class) {
            let author = match pack
                .owner
                .as_ref()
                .map(|owner| self.store.player(owner))
                .transpose()?
                .flatten()
            {
                Some(guest) if guest.code.is_none() => {
                    format!("{} (guest {:.6})", guest.shown_name(), guest.id)
                }
                Some(student) if student.student_id.is_empty() => {
                    format!("{} ({:.6})", student.shown_name(), student.id)
                }
                Some(student) => format!("{} ({})", student.shown_name(), student.student_id),
                None => "Instructor".into(),
            };
            let kind = if pack.fighter { "fighters" } else { &pack.game };
            let mut folder = format!("{}/{kind}/{}", file_safe(&author), file_safe(&pack.name));
            while !used.insert(folder.to_lowercase()) {
                folder.push('_');
            }
            for version in
                pack.versions.iter().rev().take(if all_versions { usize::MAX } else { 1 })
            {
                let prefix = if all_versions {
                    format!("{folder}/v{}/", version.number)
                } else {
                    format!("{folder}/")
                };
                zip.add(&prefix, &self.store.files(&version.id)?).map_err(Problem::internal)?;
            }
        }
        zip.finish().map_err(Problem::internal)
    }
}

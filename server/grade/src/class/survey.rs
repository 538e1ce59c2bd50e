//! Tells which of the paths that were named are one student's, and which hold a class.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{BufReader, Read},
    path::{Path, PathBuf},
};

use labcade_programs::files::{self, Quota};
use zip::ZipArchive;

use super::{
    manifest::{self, MANIFEST, Row},
    names::Upload,
    results::RESERVED,
    submission::{Part, Source, Submission, is_document, safe_name},
};

/// A folder with one of these in it, at any depth, has a project of its own.
const PROJECT_MARKS: [&str; 7] =
    ["src", "main.py", "run", "build.gradle", "pom.xml", "config.json", "world.txt"];
/// Two projects may be a student's work and its backup.
const FEWEST_PROJECTS: usize = 3;
/// A download that was unpacked and packed again is wrapped in a folder or two.
const MAX_WRAPPERS: usize = 2;
/// This is enough for 40,000 students.
const MAX_MANIFEST_BYTES: u64 = 8 << 20;

/// Lists the submissions at these paths, in their order. A class's download gives one for each
/// student, whether it is a zip, a folder, or the files of that folder named one by one.
pub fn find(paths: &[PathBuf]) -> Vec<Submission> {
    let mut seen = BTreeSet::new();
    let paths: Vec<_> = paths.iter().filter(|path| seen.insert(*path)).collect();
    let mut uploads = named_uploads(&paths);
    let mut found = Vec::new();
    for manifest in paths.iter().filter(|path| path.ends_with(MANIFEST)) {
        let folder = manifest.with_file_name("");
        let download = Download { path: &Path::new(".").join(&folder), zipped: None };
        let Some((students, taken)) = download.listed("", &folder) else { continue };
        found.extend(students);
        uploads.extend(taken.iter().map(|entry| (folder.join(entry), None)));
    }
    for path in &paths {
        match uploads.remove(path.as_path()) {
            Some(student) => found.extend(student),
            None => match Download::open(path).and_then(|it| it.students(paths.len() == 1)) {
                Some(students) => found.extend(students),
                None => found.push(Submission::whole(path)),
            },
        }
    }
    make_names_unique(&mut found);
    found
}

/// Groups the paths that have a platform's names. A student's submission is under their first path,
/// and their others have none.
fn named_uploads(paths: &[&PathBuf]) -> BTreeMap<PathBuf, Option<Submission>> {
    let mut folders: BTreeMap<&Path, Vec<String>> = BTreeMap::new();
    for path in paths {
        let name = path.file_name().and_then(|name| name.to_str());
        if let Some((folder, name)) = path.parent().zip(name) {
            folders.entry(folder).or_default().push(name.into());
        }
    }
    let mut found = BTreeMap::new();
    for (folder, entries) in folders {
        let students = group(folder, "", &entries);
        for (mut student, own) in students.iter().cloned() {
            // Names such as `lab_1_101_ada.zip` and `lab_1_102_bo.zip` only look like one student's.
            let is_canvas =
                |entry: &String| Upload::parse(entry).is_some_and(|it| it.number.is_some());
            if students.len() == 1 && own.iter().filter(|entry| is_canvas(entry)).count() > 1 {
                continue;
            }
            if let [only] = &own[..] {
                student.path = folder.join(only).to_string_lossy().into();
            }
            let mut student = Some(student);
            found.extend(own.iter().map(|entry| (folder.join(entry), student.take())));
        }
    }
    found
}

/// Makes a submission of each student's entries, which are returned with it.
fn group(download: &Path, wrapper: &str, entries: &[String]) -> Vec<(Submission, Vec<String>)> {
    let mut uploads: Vec<_> =
        entries.iter().filter_map(|it| Some((Upload::parse(it)?, it))).collect();
    uploads.sort_by_key(|(upload, _)| upload.number);
    let mut students: BTreeMap<String, Vec<(Upload, &String)>> = BTreeMap::new();
    for (upload, entry) in uploads {
        students.entry(upload.student.clone()).or_default().push((upload, entry));
    }
    // Canvas numbers each file differently.
    let is_numbered_twice =
        |pair: &[(Upload, _)]| pair[0].0.number.is_some_and(|it| Some(it) == pair[1].0.number);
    students.retain(|_, uploads| !uploads.windows(2).any(is_numbered_twice));
    let submission = |(student, uploads): (String, Vec<(Upload, &String)>)| {
        let part = |(upload, entry): &(Upload, &String)| Part {
            entry: format!("{wrapper}{entry}"),
            name: if upload.name.is_empty() { String::new() } else { safe_name(&upload.name) },
            may_be_counted: upload.number.is_some(),
        };
        let folder = if download == Path::new("") { Path::new(".") } else { download };
        let submission = Submission {
            path: download.join(&student).to_string_lossy().into(),
            name: safe_name(&student),
            is_late: uploads.last().is_some_and(|(upload, _)| upload.is_late),
            source: Source::Parts(folder.into(), uploads.iter().map(part).collect()),
        };
        (submission, uploads.into_iter().map(|(_, entry)| entry.clone()).collect())
    };
    students.into_iter().map(submission).collect()
}

/// A folder or zip that may hold a class.
struct Download<'a> {
    path: &'a Path,
    /// The files of a zip. A folder is read as far as is needed.
    zipped: Option<Vec<String>>,
}

impl<'a> Download<'a> {
    fn open(path: &'a Path) -> Option<Self> {
        if path.is_dir() {
            return Some(Self { path, zipped: None });
        }
        let zipped = (files::is_zip(path) && path.is_file()).then(|| files::list_zip(path))?.ok();
        zipped.is_some().then_some(Self { path, zipped })
    }

    /// Lists the names in a folder, which is empty or ends in a slash. Links are left out.
    fn entries(&self, folder: &str) -> Vec<String> {
        let names: BTreeSet<String> = match &self.zipped {
            Some(paths) => {
                let inside = paths.iter().filter_map(|path| path.strip_prefix(folder));
                inside.filter_map(|path| path.split('/').next()).map(String::from).collect()
            }
            None => {
                let entries = fs::read_dir(self.path.join(folder)).into_iter().flatten().flatten();
                let entries = entries.filter(|it| it.file_type().is_ok_and(|it| !it.is_symlink()));
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
            }
        };
        names.into_iter().filter(|name| !files::is_clutter(name)).collect()
    }

    fn is_project(&self, entry: &str) -> bool {
        let is_marked = |path: &str| path.split('/').any(|part| PROJECT_MARKS.contains(&part));
        files::is_zip(Path::new(entry))
            || match &self.zipped {
                Some(paths) => {
                    let inside = |it: &'_ String| {
                        it.strip_prefix(entry)
                            .is_some_and(|it| it.starts_with('/') && is_marked(it))
                    };
                    paths.iter().any(inside)
                }
                None => files::list(&self.path.join(entry), Quota::PROGRAM)
                    .is_ok_and(|paths| paths.iter().any(|path| is_marked(path))),
            }
    }

    fn read_manifest(&self, wrapper: &str) -> Option<Vec<Row>> {
        let (name, mut bytes) = (format!("{wrapper}{MANIFEST}"), Vec::new());
        let mut read = |file: &mut dyn Read| file.take(MAX_MANIFEST_BYTES).read_to_end(&mut bytes);
        if self.zipped.is_some() {
            let mut zip = ZipArchive::new(BufReader::new(File::open(self.path).ok()?)).ok()?;
            read(&mut zip.by_name(&name).ok()?).ok()?;
        } else {
            read(&mut File::open(self.path.join(name)).ok()?).ok()?;
        }
        manifest::rows(&bytes)
    }

    /// Makes a submission for each student in Labcade's own manifest, if there is one, and returns
    /// them with the entries that it accounts for. `shown` is the download as the user named it.
    fn listed(&self, wrapper: &str, shown: &Path) -> Option<(Vec<Submission>, BTreeSet<String>)> {
        let entries = self.entries(wrapper);
        let mut taken = BTreeSet::from([entries.iter().find(|it| *it == MANIFEST)?.clone()]);
        let submission = |Row { student, file, is_late }| {
            // Only a folder that is really there is used, so no row can lead out of the download.
            let folder = file.split('/').next().filter(|it| entries.iter().any(|own| own == it));
            taken.extend(folder.map(String::from));
            let part = folder.map(|folder| Part {
                entry: format!("{wrapper}{folder}"),
                name: String::new(),
                may_be_counted: false,
            });
            Submission {
                path: shown.join(folder.unwrap_or(&student)).to_string_lossy().into(),
                name: safe_name(&student),
                is_late,
                source: Source::Parts(self.path.into(), Vec::from_iter(part)),
            }
        };
        let students = self.read_manifest(wrapper)?.into_iter().map(submission).collect();
        Some((students, taken))
    }

    /// Returns each student's submission, if this is a class. Only a path that was named alone is
    /// taken for one without a platform's names.
    fn students(&self, is_alone: bool) -> Option<Vec<Submission>> {
        let (mut wrapper, mut entries) = (String::new(), self.entries(""));
        for _ in 0..MAX_WRAPPERS {
            if let [only] = &entries[..]
                && only != MANIFEST
                && Upload::parse(only).is_none()
                && !PROJECT_MARKS.contains(&only.as_str())
            {
                wrapper = format!("{wrapper}{only}/");
                entries = self.entries(&wrapper);
            }
        }
        let listed = self.listed(&wrapper, self.path);
        let has_manifest = listed.is_some();
        let (mut students, mut taken) = listed.unwrap_or_else(|| {
            let (students, taken): (Vec<_>, Vec<_>) =
                group(self.path, &wrapper, &entries).into_iter().unzip();
            (students, BTreeSet::from_iter(taken.concat()))
        });
        // Many zips with names such as `cs_2024_101_game.zip` only look like one student's.
        let are_zips = taken.len() > 2 && taken.iter().all(|it| files::is_zip(Path::new(it)));
        if students.len() == 1 && are_zips {
            (students, taken) = Default::default();
        }
        entries.retain(|entry| !taken.contains(entry) && !is_document(entry));
        let is_class = has_manifest
            || taken.len() > entries.len()
            || is_alone
                && !entries.iter().any(|entry| PROJECT_MARKS.contains(&entry.as_str()))
                && {
                    let projects =
                        entries.iter().filter(|it| self.is_project(&format!("{wrapper}{it}")));
                    let count = projects.count();
                    let are_zips =
                        count > 1 && entries.iter().all(|it| files::is_zip(Path::new(it)));
                    are_zips || count >= FEWEST_PROJECTS && 2 * count > entries.len()
                };
        // Work that was added to a download by hand is marked too.
        students.extend(entries.into_iter().map(|name| {
            let entry = format!("{wrapper}{name}");
            let whole = Submission::whole(&self.path.join(&entry));
            let part = Part { entry, name, may_be_counted: false };
            Submission { source: Source::Parts(self.path.into(), vec![part]), ..whole }
        }));
        is_class.then_some(students)
    }
}

/// Tells apart `ada/game` and `bo/game` by their folders, and anything else by a number.
fn make_names_unique(submissions: &mut [Submission]) {
    let mut counts = BTreeMap::new();
    for submission in submissions.iter() {
        *counts.entry(submission.name.to_lowercase()).or_insert(0) += 1;
    }
    let mut taken = BTreeSet::from(RESERVED.map(String::from));
    for submission in submissions {
        let folder = Path::new(&submission.path).parent().and_then(Path::file_name);
        let name = match folder.filter(|_| counts.get(&submission.name.to_lowercase()) > Some(&1)) {
            Some(folder) => safe_name(&format!("{}-{}", folder.display(), submission.name)),
            None => submission.name.clone(),
        };
        let mut names =
            [name.clone()].into_iter().chain((2_usize..).map(|it| format!("{name}-{it}")));
        submission.name = names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
    }
}

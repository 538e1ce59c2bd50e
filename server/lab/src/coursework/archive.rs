//! Looks inside a handed-in zip, and writes the zip of a whole class's work.

use std::{
    collections::{BTreeSet, HashMap},
    fs::File,
    io::{self, BufReader, Read, Seek, Write},
    path::PathBuf,
};

use labcade_game_api::pack::{decode_text, natural_order};
use labcade_storage::store::{StoredFiles, coursework::Submission};
use serde::Serialize;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::work::HandInState;
use crate::{
    LabError,
    packs::safe_file_name,
    spreadsheet::{optional_cell, spreadsheet},
};

const MAX_LISTED_FILES: usize = 2_000;
const MAX_SHOWN_BYTES: u64 = 512 << 10;

/// A file in a version.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FileRow {
    /// The number by which the file is read.
    pub index: usize,
    /// The file's path in the zip.
    pub path: String,
    /// The file's length.
    pub bytes: u64,
}

/// What can be shown of a file in a version.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FileContent {
    /// The file's text, or null if it is not text.
    pub text: Option<String>,
    /// Whether the text is only the file's first 512 KiB.
    pub cut: bool,
}

/// Lists a zip's files, apart from what tools hide in it. Any other file lists itself.
pub(super) fn list(submission: &Submission, file: File) -> Vec<FileRow> {
    let Ok(mut zip) = ZipArchive::new(BufReader::new(file)) else {
        return vec![FileRow { index: 0, path: submission.name.clone(), bytes: submission.bytes }];
    };
    let rows = (0..zip.len()).filter_map(|index| {
        let entry = zip.by_index_raw(index).ok().filter(|entry| !entry.is_dir())?;
        let path = entry.name().ok()?.replace('\\', "/");
        let is_hidden = |part: &str| (part.starts_with('.') && part != ".") || part == "__MACOSX";
        (!path.split('/').any(is_hidden)).then(|| FileRow { index, path, bytes: entry.size() })
    });
    let mut rows: Vec<_> = rows.take(MAX_LISTED_FILES).collect();
    rows.sort_by(|one, other| natural_order(&one.path, &other.path));
    rows
}

pub(super) fn read(mut file: File, index: usize) -> Result<FileContent, LabError> {
    let unreadable = |cause: &dyn std::error::Error| {
        LabError::invalid(format!("that file cannot be read: {cause}"))
    };
    let mut bytes = Vec::new();
    let read = match ZipArchive::new(BufReader::new(&file)) {
        Ok(mut zip) => {
            let entry = zip.by_index(index).map_err(|error| unreadable(&error))?;
            entry.take(MAX_SHOWN_BYTES + 1).read_to_end(&mut bytes)
        }
        Err(_) => {
            file.rewind().and_then(|()| file.take(MAX_SHOWN_BYTES + 1).read_to_end(&mut bytes))
        }
    };
    let cut = read.map_err(|error| unreadable(&error))? as u64 > MAX_SHOWN_BYTES;
    Ok(FileContent { text: Some(decode_text(&bytes)).filter(|text| !text.contains('\0')), cut })
}

/// The zip of each student's work that counts, with a manifest. It is written as it is sent.
pub struct ClassArchive {
    manifest: Vec<u8>,
    /// Each file's path in the zip, and on the disk.
    files: Vec<(String, PathBuf)>,
}

impl ClassArchive {
    /// A team's work is in the zip once, in the folder of its first member.
    pub(super) fn plan(state: &HandInState<'_>, stored: &StoredFiles) -> Result<Self, LabError> {
        let (mut files, mut rows) = (Vec::new(), Vec::new());
        let (mut paths, mut folders) = (HashMap::new(), BTreeSet::new());
        for work in state.everyone() {
            let student = work.describe_briefly();
            let version = student.versions.first();
            let path = version.map(|version| {
                let path = paths.entry(version.id.clone()).or_insert_with(|| {
                    // In the manifest, a path that began with a sign would be escaped as a formula.
                    let folder = format!("{} {}", student.name, student.student_id);
                    let mut folder = safe_file_name(
                        folder.trim_start_matches(|c: char| !c.is_alphanumeric()).trim(),
                    );
                    while !folders.insert(folder.to_lowercase()) {
                        folder.push('_');
                    }
                    let path = format!("{folder}/{}", version.name);
                    files.push((path.clone(), stored.path(&version.id)));
                    path
                });
                path.clone()
            });
            let time =
                version.and_then(|it| jiff::Timestamp::from_second(it.received_at as i64).ok());
            rows.push([
                student.name.clone(),
                student.student_id.clone(),
                optional_cell(path),
                optional_cell(version.map(|it| &it.id)),
                optional_cell(version.map(|it| &it.sha256)),
                optional_cell(time),
                optional_cell(version.map(|it| if it.late { "yes" } else { "no" })),
                student.version_count.to_string(),
                student.teammates.join("; "),
            ]);
        }
        let headings = [
            "player",
            "student_id",
            "file",
            "id",
            "sha256",
            "received_at",
            "late",
            "versions",
            "teammates",
        ];
        Ok(Self { manifest: spreadsheet(headings, rows.into_iter())?, files })
    }

    /// Writes the zip.
    ///
    /// # Errors
    /// Fails if a file cannot be read, or `out` cannot be written.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        // Most files are zips already. Some unpackers cannot find the end of a stored entry in a
        // stream, so the entries are deflated, at the quickest level.
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        let (options, mut zip) = (options.compression_level(Some(1)), ZipWriter::new_stream(out));
        zip.start_file("manifest.csv", options)?;
        zip.write_all(&self.manifest)?;
        for (name, path) in &self.files {
            zip.start_file(name, options)?;
            io::copy(&mut File::open(path)?, &mut zip)?;
        }
        zip.finish()?.flush()
    }
}

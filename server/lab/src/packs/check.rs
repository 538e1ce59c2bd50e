//! Works out what an upload is, and checks it.

use labcade_game_api::{
    game::{Game, Likeness},
    pack::{
        Finding, MAX_FILE_BYTES, MAX_PACK_BYTES, MAX_PACK_FILES, Pack, PackFiles, Report,
        decode_text, file_name,
    },
};
use labcade_games::pack::{guess_game, is_fighter_file, is_level_file};
use labcade_storage::files::{Unpacked, check_path, is_archive, unpack};

/// An upload that has been checked.
pub struct CheckedUpload {
    /// The files that would be stored.
    pub files: PackFiles,
    /// Whether the upload is a fighter rather than a pack of levels.
    pub fighter: bool,
    /// The errors and warnings.
    pub report: Report,
}

/// How thoroughly a pack is checked.
#[derive(Clone, Copy)]
pub(super) enum CheckDepth {
    /// The pack is only loaded, which is quick.
    Load,
    /// The searches of the `check` command run too.
    Search,
}

impl CheckedUpload {
    /// Checks a file that failed as a fighter again, as a pack. The `check` command would read it
    /// that way.
    pub fn or_as_pack(self, game: &'static dyn Game) -> Self {
        if !self.fighter || self.report.is_ok() {
            return self;
        }
        Self { fighter: false, report: Pack::check(game, self.files.clone()).1, ..self }
    }

    /// Finds the game that a refused upload is plainly for, if that is not `game`.
    pub(super) fn other_game(&self, game: &'static dyn Game) -> Option<&'static dyn Game> {
        if self.report.is_ok() {
            return None;
        }
        let other = guess_game(&self.files)?;
        let likeness = other.recognises(&self.files);
        (likeness >= Likeness::Likely && likeness > game.recognises(&self.files)).then_some(other)
    }

    pub(super) fn rejected(finding: Finding) -> Self {
        let report = Report { errors: vec![finding], ..Report::default() };
        Self { files: PackFiles::default(), fighter: false, report }
    }
}

/// Checks an archive or a single file, searches included. `name` is the pack's name, and `file` is the
/// name that the file had on the sender's machine.
pub fn check_upload(
    game: &'static dyn Game,
    name: &str,
    file: Option<&str>,
    bytes: &[u8],
) -> CheckedUpload {
    let read = if is_archive(bytes) {
        unpack(file.unwrap_or(name), bytes)
    } else {
        single_file(game, name, file, bytes).map(|files| Unpacked { files, warnings: Vec::new() })
    };
    read.map_or_else(CheckedUpload::rejected, |Unpacked { files, warnings }| {
        let mut checked = check_files(game, files, CheckDepth::Search);
        // A refusal may be all that its reader sees, so it names what was there instead of levels.
        if let [empty @ Finding { code: "empty", .. }] = &mut checked.report.errors[..]
            && let Some(left_out) = warnings.last().filter(|_| empty.file.is_empty())
        {
            empty.message += &format!("; {}", left_out.message);
        }
        checked.report.warnings.extend(warnings);
        checked
    })
}

/// Checks files against the limits, and then as a fighter or as a pack.
pub(super) fn check_files(
    game: &'static dyn Game,
    mut files: PackFiles,
    depth: CheckDepth,
) -> CheckedUpload {
    let reject = |code, message| CheckedUpload::rejected(Finding::new(code, "", None, message));
    let bytes: usize = files.files().map(|(_, bytes)| bytes.len()).sum();
    let paths: Vec<_> = files.files().map(|(path, _)| path.to_owned()).collect();
    if bytes > MAX_PACK_BYTES || paths.len() > MAX_PACK_FILES {
        return reject("too-large", "the pack is over the limit of 32 MiB or 2,000 files");
    }
    match &paths[..] {
        [] => reject("empty", "there is no level file in this"),
        [only] if is_fighter_file(only) => {
            let mut report = Report::default();
            files.entry = Some(only.clone());
            game.check_fighter(&files, &mut report);
            CheckedUpload { files, fighter: true, report }
        }
        _ => {
            let (_, report) = match depth {
                CheckDepth::Load => Pack::load(game, files.clone()),
                CheckDepth::Search => Pack::check(game, files.clone()),
            };
            CheckedUpload { files, fighter: false, report }
        }
    }
}

/// Makes a pack of one file. The file keeps its own name if it has one. Otherwise it takes the
/// pack's name, with an extension guessed from its content if that name has none.
fn single_file(
    game: &'static dyn Game,
    name: &str,
    file: Option<&str>,
    bytes: &[u8],
) -> Result<PackFiles, Finding> {
    if bytes.len() > MAX_FILE_BYTES {
        let message = "the file is over the limit of 1 MiB";
        return Err(Finding::new("too-large", file.unwrap_or(name), None, message));
    }
    let text = decode_text(bytes);
    if text.contains('\0') {
        let message = "this is neither text nor a zip, so it is not a level or a pack";
        return Err(Finding::new("not-text", file.unwrap_or(name), None, message));
    }
    let file = file.map(check_path).transpose()?;
    let path = match file.as_deref().map(file_name).filter(|file| !file.is_empty()) {
        Some(file) => file.into(),
        None if is_level_file(name) || is_fighter_file(name) => name.into(),
        None => format!("{name}.{}", game.guess_extension(&text)),
    };
    Ok(PackFiles::single(&path, bytes))
}

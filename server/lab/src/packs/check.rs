//! Works out what an upload is, and checks it.

use labcade_game_api::{
    game::{Game, Likeness},
    pack::{
        Finding, MAX_FILE_BYTES, MAX_PACK_BYTES, MAX_PACK_FILES, Pack, PackFiles, Report,
        decode_text, file_name, has_extension, json,
    },
};
use labcade_games::GAMES;
use labcade_storage::files::{check_path, is_zip, strip_common_folders, unzip};

/// How many times a source tree is loaded again without the files that misled the loader.
const MAX_RETRIES: usize = 4;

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

    pub(super) fn rejected(finding: Finding) -> Self {
        let report = Report { errors: vec![finding], ..Report::default() };
        Self { files: PackFiles::default(), fighter: false, report }
    }
}

/// Checks a zip or a single file, searches included. `name` is the pack's name, and `file` is the
/// name that the file had on the sender's machine.
pub fn check_upload(
    game: &'static dyn Game,
    name: &str,
    file: Option<&str>,
    bytes: &[u8],
) -> CheckedUpload {
    let files = if is_zip(bytes) {
        unzip(file.unwrap_or(name), bytes).map(|files| drop_unrelated_files(game, files))
    } else {
        single_file(game, name, file, bytes)
    };
    files.map_or_else(CheckedUpload::rejected, |files| check_files(game, files, CheckDepth::Search))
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

/// Every game's fighters are recognised, so that a game that takes none can say so.
fn is_fighter_file(path: &str) -> bool {
    let mut extensions = GAMES.iter().filter_map(|game| game.capabilities().fighter_extension);
    extensions.any(|extension| has_extension(path, extension))
}

fn is_level_file(path: &str) -> bool {
    let mut extensions = GAMES.iter().flat_map(|game| game.capabilities().level_extensions);
    extensions.any(|extension| has_extension(path, extension))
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
    let file = file.map(check_path).transpose()?;
    let path = match file.as_deref().map(file_name).filter(|file| !file.is_empty()) {
        Some(file) => file.into(),
        None if is_level_file(name) || is_fighter_file(name) => name.into(),
        None => format!("{name}.{}", game.guess_extension(&decode_text(bytes))),
    };
    Ok(PackFiles::single(&path, bytes))
}

/// Removes the files that keep a pack inside a source tree from loading. Files such as
/// `package.json` lie above the pack, where a loader looks first.
fn drop_unrelated_files(game: &'static dyn Game, mut files: PackFiles) -> PackFiles {
    let depth = |path: &str| path.matches('/').count();
    for _ in 0..MAX_RETRIES {
        let errors = Pack::load(game, files.clone()).1.errors;
        if errors.is_empty() {
            break;
        }
        let likeness = |path: &str| {
            let alone = files.bytes(path).map(|bytes| PackFiles::single(path, bytes));
            alone.map_or(Likeness::None, |alone| game.recognises(&alone))
        };
        let paths = files.files().map(|(path, _)| path);
        let deepest_level =
            paths.filter(|path| likeness(path) >= Likeness::Likely).map(depth).max();
        let is_unrelated = |path: &&str| {
            let is_expected =
                game.template().iter().any(|(own, _)| own.eq_ignore_ascii_case(file_name(path)));
            let is_broken_json = has_extension(path, "json")
                && files.text(path).and_then(|text| json::parse(path, &text)).is_err();
            files.bytes(path).is_some()
                && !is_expected
                && !is_broken_json
                && likeness(path) <= Likeness::Possible
                && Some(depth(path)) < deepest_level
        };
        let mut blamed: Vec<_> = errors.iter().map(|error| error.file.as_str()).collect();
        blamed.dedup();
        if !blamed.iter().all(is_unrelated) {
            break;
        }
        let kept = files.files().filter(|(path, _)| !blamed.contains(path));
        files = strip_common_folders(PackFiles::folder(kept));
    }
    files
}

//! Tells what an upload is, and checks it.

use labcade_games::{
    game::{Game, Likeness},
    pack::{
        Finding, MAX_FILE_BYTES, MAX_PACK_BYTES, MAX_PACK_FILES, Pack, Report, Source, file_name,
        has_extension, json,
    },
};

use super::archive::{check_path, is_zip, unwrapped, unzip};

/// The kinds of level file, for an upload that comes without a file name.
const EXTENSIONS: [&str; 4] = ["txt", "json", "tmx", "gal"];
/// How many times a source tree is tried again without the files that misled the loader.
const MAX_RETRIES: usize = 4;

/// An upload that has been checked.
pub struct Reading {
    pub source: Source,
    pub fighter: bool,
    pub report: Report,
}

impl Reading {
    /// Takes automata that are no fighter as `check` does: as a pack.
    pub fn or_as_pack(self, game: &'static dyn Game) -> Self {
        if !self.fighter || self.report.is_ok() {
            return self;
        }
        Self { fighter: false, report: Pack::check(game, self.source.clone()).1, ..self }
    }

    pub(super) fn refused(finding: Finding) -> Self {
        let report = Report { errors: vec![finding], ..Report::default() };
        Self { source: Source::default(), fighter: false, report }
    }
}

/// Reads a zip or a single file, with `check`'s searches.
pub fn read_upload(
    game: &'static dyn Game,
    name: &str,
    file: Option<&str>,
    bytes: &[u8],
) -> Reading {
    let source = if is_zip(bytes) {
        unzip(file.unwrap_or(name), bytes).map(|source| without_strangers(game, source))
    } else {
        single(game, name, file, bytes)
    };
    source.map_or_else(Reading::refused, |source| read_draft(game, source, true))
}

/// Checks files within the limits, and if `searching` runs the slow part of `check` too.
pub fn read_draft(game: &'static dyn Game, mut source: Source, searching: bool) -> Reading {
    let bytes: usize = source.files().map(|(_, bytes)| bytes.len()).sum();
    let paths: Vec<_> = source.files().map(|(path, _)| path.to_owned()).collect();
    if bytes > MAX_PACK_BYTES || paths.len() > MAX_PACK_FILES {
        let message = "the pack is over the limit of 32 MiB or 2,000 files";
        return Reading::refused(Finding::new("too-large", "", None, message));
    }
    let mut report = Report::default();
    let fighter = match &paths[..] {
        [] => {
            return Reading::refused(Finding::new(
                "empty",
                "",
                None,
                "there is no level file in this",
            ));
        }
        [only] if has_extension(only, "gal") => {
            source.entry = Some(only.clone());
            game.check_fighter(&source, &mut report);
            true
        }
        _ => {
            report = if searching { Pack::check } else { Pack::load }(game, source.clone()).1;
            false
        }
    };
    Reading { source, fighter, report }
}

fn single(
    game: &'static dyn Game,
    name: &str,
    file: Option<&str>,
    bytes: &[u8],
) -> Result<Source, Finding> {
    if bytes.len() > MAX_FILE_BYTES {
        let message = "the file is over the limit of 1 MiB";
        return Err(Finding::new("too-large", file.unwrap_or(name), None, message));
    }
    let file = file.map(check_path).transpose()?;
    let named = file.as_deref().map(file_name).filter(|file| !file.is_empty());
    let named = named.or(EXTENSIONS.iter().any(|kind| has_extension(name, kind)).then_some(name));
    if let Some(file) = named {
        return Ok(Source::single(file, bytes));
    }
    let text = labcade_games::pack::decode_text(bytes);
    let extension = match text.trim_start().chars().next() {
        Some('{' | '[') => "json",
        Some('<') => "tmx",
        _ if is_automaton(game, &text) => "gal",
        _ => "txt",
    };
    Ok(Source::single(&format!("{name}.{extension}"), bytes))
}

/// Of the kinds of plain text, only an automaton has a bracket followed by a brace.
fn is_automaton(game: &dyn Game, text: &str) -> bool {
    let opens_a_body = text.split(')').skip(1).any(|rest| rest.trim_start().starts_with('{'));
    opens_a_body && game.recognises(&Source::single("it.gal", text)) > Likeness::None
}

/// In a source tree, files such as `package.json` lie above the pack, where a loader looks first.
fn without_strangers(game: &'static dyn Game, mut source: Source) -> Source {
    let depth = |path: &str| path.matches('/').count();
    for _ in 0..MAX_RETRIES {
        let errors = Pack::load(game, source.clone()).1.errors;
        if errors.is_empty() {
            break;
        }
        let likeness = |path: &str| {
            source
                .bytes(path)
                .map_or(Likeness::None, |bytes| game.recognises(&Source::single(path, bytes)))
        };
        let levels: Vec<_> = source
            .files()
            .map(|(path, _)| path)
            .filter(|path| likeness(path) >= Likeness::Likely)
            .collect();
        let deepest_level = levels.into_iter().map(depth).max();
        let is_stranger = |path: &&str| {
            let is_expected =
                game.template().iter().any(|(own, _)| own.eq_ignore_ascii_case(file_name(path)));
            let is_broken = has_extension(path, "json")
                && source.text(path).and_then(|text| json::parse(path, &text)).is_err();
            source.bytes(path).is_some()
                && !is_expected
                && !is_broken
                && likeness(path) <= Likeness::Possible
                && Some(depth(path)) < deepest_level
        };
        let mut blamed: Vec<_> = errors.iter().map(|error| error.file.as_str()).collect();
        blamed.dedup();
        if !blamed.iter().all(is_stranger) {
            break;
        }
        source =
            unwrapped(Source::folder(source.files().filter(|(path, _)| !blamed.contains(path))));
    }
    source
}

//! Tells whether an upload is a program or a pack, and reads its files.

use std::io::Cursor;

use labcade_game_api::pack::{
    Finding, MAX_PACK_BYTES, MAX_PACK_FILES, PackFiles, decode_text, file_name, has_extension,
};
use labcade_games::{find_game, pack::guess_game};
use labcade_storage::files::{
    Unpacked, check_path, is_archive, is_hidden, is_zip, strip_common_folders, take_within, unpack,
};
use zip::ZipArchive;

use crate::{LabError, packs::check_upload};

const LANGUAGES: [(&str, &str); 2] = [("py", "python"), ("java", "java")];
/// A worker supplies the kit, and builds the rest afresh.
const SKIPPED_FOLDERS: [&str; 6] =
    ["__pycache__", "venv", "build", "target", "out", "node_modules"];

/// Returns the kind of draft that an upload makes, its files, and what is said of those left out.
pub(super) fn read(
    file: &str,
    game: Option<&str>,
    bytes: &[u8],
) -> Result<(String, PackFiles, Vec<String>), LabError> {
    let refuse = |finding: &Finding| LabError::invalid(finding.to_string());
    let path = check_path(file).map_err(|it| refuse(&it))?;
    let single = || PackFiles::single(file_name(&path), bytes);
    let sources = if is_zip(bytes) { program_files(bytes) } else { Some(single()) };
    if let Some((kind, files)) = sources.and_then(|files| Some((starter_like(&files)?, files))) {
        return Ok((kind, files, Vec::new()));
    }
    let Unpacked { files: levels, warnings } = match is_archive(bytes) {
        true => unpack(file, bytes).map_err(|it| refuse(&it))?,
        false => Unpacked { files: single(), warnings: Vec::new() },
    };
    let left_out = warnings.iter().map(|it| format!("{}: {}", it.file, it.message)).collect();
    let game = guess_game(&levels).or_else(|| find_game(game?));
    let game = game.ok_or_else(|| LabError::invalid("this is no game's pack, and no program"))?;
    let checked = check_upload(game, file_name(&path), Some(file), bytes);
    let has_files = checked.files.files().next().is_some();
    match checked.report.errors.first() {
        Some(error) if !has_files => Err(refuse(error)),
        _ => Ok((game.info().id.into(), checked.files, left_out)),
    }
}

/// Returns the id of the starter that these files are like, if they are a program. A pack may come
/// with the sources of the game that it was made for, so several files must name the kit.
fn starter_like(files: &PackFiles) -> Option<String> {
    let is_alone = files.files().count() == 1;
    LANGUAGES.iter().find_map(|(extension, language)| {
        let sources = files.files().filter(|(path, _)| has_extension(path, extension));
        let texts = sources.map(|(_, bytes)| decode_text(bytes));
        let uses_kit =
            |text: &String| ["import labcade", "from labcade"].iter().any(|it| text.contains(it));
        let texts = Vec::from_iter(texts.filter(|text| is_alone || uses_kit(text)));
        let extends = |class: &str| {
            let forms = [format!("({class})"), format!(".{class})"), format!("extends {class}")];
            texts.iter().any(|text| forms.iter().any(|form| text.contains(form)))
        };
        let role = if extends("Bot") && !extends("Game") { "bot" } else { "game" };
        (!texts.is_empty()).then(|| format!("{language}-{role}"))
    })
}

/// Reads a zip without the kit and the products of builds, unless it is broken or too large.
fn program_files(bytes: &[u8]) -> Option<PackFiles> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let (mut files, mut bytes_left) = (Vec::new(), MAX_PACK_BYTES);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).ok()?;
        let path = check_path(&entry.name().ok()?).ok()?;
        let is_skipped = |part: &str| is_hidden(part) || SKIPPED_FOLDERS.contains(&part);
        let is_kit = path.rsplit('/').nth(1) == Some("labcade");
        if !entry.is_file()
            || is_kit
            || path.split('/').any(is_skipped)
            || has_extension(&path, "class")
        {
            continue;
        }
        let content =
            take_within(entry, bytes_left).ok()?.filter(|_| files.len() < MAX_PACK_FILES)?;
        bytes_left -= content.len();
        files.push((path, content));
    }
    Some(strip_common_folders(PackFiles::folder(files)))
}

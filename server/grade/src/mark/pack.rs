//! Marks a pack, by what `check` says about it.

use std::{fs::File, path::Path};

use labcade_game_api::{
    game::Game,
    pack::{Finding, MAX_PACK_BYTES, Pack, PackFiles, Report, has_extension},
    play::Input,
};
use labcade_games::pack::is_level_file;
use labcade_storage::{
    files::{
        Symlinks, list_folder, read_files, read_single, strip_common_folders, take_within, unzip,
    },
    report::printable,
};

use super::verdict::{Outcome, Trial, Verdicts};
use crate::{
    Checklist, Marked, Status, Unavailable,
    script::{Interpreter, Role, Stop, Subject, Trace, Value},
};

/// A message lists this many of a pack's errors.
const MAX_ERRORS_SHOWN: usize = 5;

pub fn mark(
    checklist: &Checklist,
    game: &'static dyn Game,
    path: &Path,
) -> Result<Marked, Unavailable> {
    let name = path.to_string_lossy();
    let (pack, mut report) = match read(path) {
        Ok(files) => Pack::load(game, files),
        Err(finding) => (None, Report { errors: vec![finding], ..Report::default() }),
    };
    pack.iter().for_each(|pack| pack.levels.examine(&mut report));
    let errors = report.errors.iter().take(MAX_ERRORS_SHOWN).map(|it| printable(&it.to_string()));
    if pack.is_none() {
        let message = format!("the pack does not load:\n{}", Vec::from_iter(errors).join("\n"));
        return Ok(Marked::unmarked(&name, Status::DidNotBuild, message, checklist.max_score()));
    }

    let (mut subject, mut verdicts) = (Checked(Trace::of(values(&report))), Verdicts::default());
    for check in &checklist.checks {
        verdicts.decide(check, |case| {
            let mut run = Interpreter::new(&checklist.library, &mut subject, Role::Model);
            let (outcome, message) = match run.run(&case.steps) {
                Ok(()) | Err(Stop::Passed) => (Outcome::Passed, String::new()),
                Err(Stop::Failed { message, .. }) => (Outcome::Failed, message),
                Err(Stop::Untestable(message)) => (Outcome::Untestable, message),
                Err(Stop::Fault(cause) | Stop::Broken(cause)) => {
                    return Err(checklist.fault(run.error(cause)).into());
                }
            };
            Ok(Trial { outcome, message, ..Trial::default() })
        })?;
    }
    let notes = errors.map(|error| format!("A server would refuse this pack: {error}"));
    let skipped = report.warnings.iter().filter(|it| it.code == "skipped").take(MAX_ERRORS_SHOWN);
    let notes = notes.chain(skipped.map(|it| printable(&it.to_string()))).collect();
    Ok(Marked { notes, ..Marked::of(&name, verdicts.results) })
}

/// Reads a folder, a zip or one file. Nothing outside it is read, since that may be a classmate's.
fn read(path: &Path) -> Result<PackFiles, Finding> {
    if path.is_dir() {
        let entries = list_folder(path, Symlinks::StayInside)?;
        // A course's site puts a student's zip in a folder, with whatever else was handed in.
        let zip = entries.iter().find(|entry| has_extension(&entry.name, "zip"));
        return match zip.filter(|_| !entries.iter().any(|entry| is_level_file(&entry.name))) {
            Some(zip) => read(&zip.path),
            None => read_files(&entries).map(strip_common_folders),
        };
    }
    if !labcade_programs::files::is_zip(path) {
        return read_single(path);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match File::open(path).and_then(|file| take_within(file, MAX_PACK_BYTES)) {
        Ok(Some(bytes)) => unzip(&name, &bytes),
        Ok(None) => Err(Finding::new("too-large", &name, None, "this is over the limit of 32 MiB")),
        Err(error) => Err(Finding::new("bad-zip", &name, None, error.to_string())),
    }
}

/// Returns the values of a pack that has every field, so that misspelt ones can be found.
pub fn example_pack(game: &'static dyn Game) -> Value {
    let (_, mut report) = Pack::check(game, PackFiles::folder(game.template().iter().copied()));
    report.warnings.push(Finding::default());
    values(&report)
}

fn values(report: &Report) -> Value {
    let finding = |it: &Finding| {
        Value::record([
            ("code", Value::text(it.code)),
            ("file", Value::text(&it.file)),
            ("line", it.line.map(i64::from).into()),
            ("message", Value::text(&it.message)),
        ])
    };
    Value::record([
        ("summary", Value::record(report.summary.iter().map(|(name, it)| (&**name, it.into())))),
        ("errors", report.errors.iter().map(finding).collect()),
        ("warnings", report.warnings.iter().map(finding).collect()),
    ])
}

/// A pack, as a run that is over on its first tick.
struct Checked(Trace);

impl Subject for Checked {
    fn trace(&self) -> &Trace {
        &self.0
    }

    fn is_over(&self) -> bool {
        true
    }

    fn play(&mut self, _: &[Input]) -> Result<(), String> {
        Ok(())
    }
}

//! Marks real programs and packs, against the shipped checklists and others.

mod demolition;
mod format;
mod hidden;
mod packs;
mod snake;
mod steps;

use std::{fs, path::Path};

use labcade_programs::{Isolation, Sandbox};
use tempfile::TempDir;

use crate::{CheckResult, Checklist, Marked, Settings, Status, mark};

/// An old text, and the one that replaces it.
type Edit<'a> = (&'a str, &'a str);

fn sandboxed() -> Settings {
    let sandbox = cfg!(target_os = "linux").then(|| Sandbox::find().unwrap());
    Settings {
        isolation: sandbox.map_or(Isolation::Copied, Isolation::Sandboxed),
        classpath: vec![],
    }
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn open(path: &Path) -> Checklist {
    Checklist::open(path.to_str().unwrap()).unwrap()
}

#[track_caller]
fn edited(text: &str, edits: &[Edit<'_>]) -> String {
    edits.iter().fold(text.to_owned(), |text, (old, new)| {
        assert_eq!(text.matches(old).count(), 1, "{old:?} must occur once");
        text.replace(old, new)
    })
}

fn mark_python(checklist: &Checklist, source: &str) -> Marked {
    mark(checklist, folder(&[("main.py", source)]).path(), &sandboxed()).unwrap()
}

/// Lists the checks that did not pass. One that could not be tested has a `?` after its id.
#[track_caller]
fn lost(marked: &Marked) -> String {
    assert_eq!(marked.status, Status::Marked, "{:?}", marked.message);
    let lost = marked.checks.iter().filter(|check| check.passed != Some(true));
    let name = |check: &CheckResult| {
        println!("    {}: {}", check.id, check.message);
        check.id.clone() + if check.passed.is_none() { "?" } else { "" }
    };
    Vec::from_iter(lost.map(name)).join(" ")
}

fn check<'a>(marked: &'a Marked, id: &str) -> &'a CheckResult {
    marked.checks.iter().find(|check| check.id == id).unwrap()
}

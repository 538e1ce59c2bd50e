//! Marks `tests/demolition-sketch`, and the copies of it that `tests/demolition-copies.toml` lists.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    sync::Mutex,
    thread,
};

use labcade_programs::{Isolation, Sandbox, files};
use serde::Deserialize;
use tempfile::TempDir;

use crate::{Checklist, Marked, Settings, Status, mark};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Copy {
    /// The check that its bug must fail.
    fails: Option<String>,
    edits: Vec<[String; 2]>,
}

fn copies() -> BTreeMap<String, Copy> {
    toml::from_str(include_str!("../../../tests/demolition-copies.toml")).unwrap()
}

impl Copy {
    fn write(&self) -> TempDir {
        let (sketch, folder) =
            (Path::new(ROOT).join("tests/demolition-sketch"), TempDir::new().unwrap());
        files::copy_all(&sketch, folder.path(), files::Quota::PROGRAM).unwrap();
        let mut uses = vec![0; self.edits.len()];
        for entry in fs::read_dir(folder.path().join("src/main/java/demolition")).unwrap() {
            let path = entry.unwrap().path();
            let mut text = fs::read_to_string(&path).unwrap();
            for ([old, new], uses) in self.edits.iter().zip(&mut uses) {
                *uses += text.matches(old).count();
                text = text.replace(old, new);
            }
            fs::write(path, text).unwrap();
        }
        assert!(uses.iter().all(|&uses| uses == 1), "{:?} occur {uses:?} times", self.edits);
        folder
    }

    fn mark(&self, checklist: &Checklist) -> Marked {
        let core = PathBuf::from(ROOT).join("../../target/processing/core.jar");
        assert!(core.is_file(), "run make test-tools, which fetches Processing's core");
        let sandbox = cfg!(target_os = "linux").then(|| Sandbox::find().unwrap());
        let isolation = sandbox.map_or(Isolation::Copied, Isolation::Sandboxed);
        mark(checklist, self.write().path(), &Settings { isolation, classpath: vec![core] })
            .unwrap()
    }

    /// A check that a bug leaves untested counts against it as a failed one does.
    fn is_judged_rightly(&self, marked: &Marked) -> bool {
        let lost = marked.checks.iter().filter(|check| check.passed != Some(true)).count();
        let fails = |id| marked.checks.iter().any(|it| it.id == id && it.passed == Some(false));
        marked.status == Status::Marked
            && self.fails.as_deref().map_or(lost == 0, |id| fails(id) && lost <= 3)
    }
}

/// Marks copies on every core, and fails with the names of all that are judged wrongly.
fn judge(copies: impl IntoIterator<Item = (String, Copy)>) {
    let checklist = Checklist::open("demolition").unwrap();
    let (queue, wrong) = (Mutex::new(Vec::from_iter(copies)), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().pop();
    let work = || {
        while let Some((name, copy)) = next() {
            let marked = copy.mark(&checklist);
            let lost = marked.checks.iter().filter(|check| check.passed != Some(true));
            let lost: Vec<_> = lost.map(|it| format!("\n    {}: {}", it.id, it.message)).collect();
            println!("{name}: {}{}", marked.message.clone().unwrap_or_default(), lost.concat());
            if !copy.is_judged_rightly(&marked) {
                wrong.lock().unwrap().push(name);
            }
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| (0..cores).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(wrong.into_inner().unwrap(), Vec::<String>::new());
}

#[test]
fn our_sketch_gets_full_marks_and_every_check_has_a_bug_planted_for_it() {
    let marked = Copy::default().mark(&Checklist::open("demolition").unwrap());
    assert!(Copy::default().is_judged_rightly(&marked), "{marked:#?}");
    assert_eq!((marked.score, marked.max_score), (30, 30));

    let copies = copies();
    copies.values().for_each(|copy| drop(copy.write()));
    let planted: BTreeSet<_> = copies.values().filter_map(|copy| copy.fails.as_ref()).collect();
    assert_eq!(planted, marked.checks.iter().map(|check| &check.id).collect());
}

/// `LABCADE_SEED` picks another sample.
#[test]
fn a_sample_of_the_copies_is_judged_rightly() {
    let seed: usize = env::var("LABCADE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut bugs, mut open): (Vec<_>, Vec<_>) =
        copies().into_iter().partition(|(_, it)| it.fails.is_some());
    let pick = |from: &mut Vec<_>| from.remove(seed.wrapping_mul(7_919) % from.len());
    judge([pick(&mut bugs), pick(&mut bugs), pick(&mut open)]);
}

/// `LABCADE_COPIES` keeps only the copies whose names have one of its words.
#[test]
#[ignore = "make test-sketches runs it"]
fn every_copy_is_judged_rightly() {
    let words = env::var("LABCADE_COPIES").unwrap_or_default();
    let is_named = |name: &str| words.split(' ').any(|word| name.contains(word));
    let chosen: Vec<_> = copies().into_iter().filter(|(name, _)| is_named(name)).collect();
    assert!(!chosen.is_empty(), "no copy has {words:?} in its name");
    judge(chosen);
}

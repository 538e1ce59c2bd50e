//! The `check` command, which validates packs, folders of packs and single files.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
    path::{Path, PathBuf},
};

use labcade_game_api::{
    game::Game,
    pack::{Finding, Report},
};
use labcade_storage::{
    files::{LocalPack, find_packs},
    report::{Verdict, printable},
};
use serde::Serialize;

use super::{Failure, findings, parse_game, print_stderr};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Packs' folders, folders of many packs, or level and automaton files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one line of JSON for each path
    #[arg(long)]
    json: bool,
    /// The game; otherwise it is told from the content
    #[arg(long, value_name = "ID", value_parser = parse_game)]
    game: Option<&'static dyn Game>,
}

/// The line of `--json` for a folder of many packs.
#[derive(Serialize)]
struct FolderVerdict {
    /// The verdict on all the packs together.
    #[serde(flatten)]
    whole: Verdict,
    packs: Vec<Verdict>,
}

/// A verdict, with the path on disk of each file that it may name.
struct Checked {
    verdict: Verdict,
    paths: BTreeMap<String, PathBuf>,
}

impl CheckArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let mut all_ok = true;
        let mut written = Ok(());
        // Every path is checked even if the output closes, so that the exit status covers them all.
        let mut print = |line: io::Result<String>| {
            if written.is_ok() {
                written = line.and_then(|line| writeln!(out, "{line}")).and_then(|()| out.flush());
            }
        };
        for path in &self.paths {
            let verdict = match find_packs(path) {
                Ok(packs) if packs.is_empty() => self.check(path).verdict,
                Ok(packs) => {
                    all_ok &= self.check_folder(path, &packs, &mut print);
                    continue;
                }
                Err(finding) => self.unreadable(path, finding),
            };
            all_ok &= verdict.ok;
            print(if self.json { json_line(&verdict) } else { Ok(summary_line(&verdict)) });
        }
        if all_ok { Ok(written?) } else { Err(Failure::AlreadyReported) }
    }

    /// Checks each of a folder's packs, and returns true if all pass.
    fn check_folder(
        &self,
        folder: &Path,
        packs: &[PathBuf],
        print: &mut impl FnMut(io::Result<String>),
    ) -> bool {
        let (mut report, mut verdicts) = (Report::default(), Vec::new());
        for pack in packs {
            let Checked { verdict, paths } = self.check(pack);
            if !self.json {
                print(Ok(summary_line(&verdict)));
            }
            let within_folder = |finding: &Finding| {
                let path = paths.get(&finding.file).unwrap_or(pack);
                let file = path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into();
                Finding { file, ..finding.clone() }
            };
            report.errors.extend(verdict.report.errors.iter().map(within_folder));
            report.warnings.extend(verdict.report.warnings.iter().map(within_folder));
            verdicts.push(verdict);
        }
        let failed = verdicts.iter().filter(|verdict| !verdict.ok).count();
        let path = folder.to_string_lossy();
        if self.json {
            report.summarise("packs", packs.len());
            report.summarise("failed", failed);
            let games: BTreeSet<_> = verdicts.iter().filter_map(|verdict| verdict.game).collect();
            let game = games.first().copied().filter(|_| games.len() == 1);
            let whole = Verdict::new(&path, game, report);
            print(json_line(&FolderVerdict { whole, packs: verdicts }));
        } else {
            let passed = packs.len() - failed;
            print_stderr(&printable(&format!("{path}: {passed} of {} packs are ok", packs.len())));
        }
        failed == 0
    }

    fn check(&self, path: &Path) -> Checked {
        match LocalPack::load(path, self.game) {
            Ok(LocalPack { game, files, pack, mut report, paths }) => {
                if let Some(pack) = &pack {
                    pack.levels.examine(&mut report);
                }
                if !self.json {
                    findings::print_all(path, &report, &files, &paths);
                }
                let verdict = Verdict::new(&path.to_string_lossy(), Some(game.info().id), report);
                Checked { verdict, paths }
            }
            Err(finding) => {
                Checked { verdict: self.unreadable(path, finding), paths: BTreeMap::new() }
            }
        }
    }

    fn unreadable(&self, path: &Path, finding: Finding) -> Verdict {
        if !self.json {
            findings::print_one(path, &finding);
        }
        Verdict::failed(&path.to_string_lossy(), self.game.map(|game| game.info().id), finding)
    }
}

fn json_line(verdict: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(verdict)?)
}

/// Formats a verdict for people, as in `PATH: ok, 1 warning (GAME: cols 15, rows 13)`.
fn summary_line(verdict: &Verdict) -> String {
    let count = |count: usize, what: &str| match count {
        0 => None,
        1 => Some(format!("1 {what}")),
        _ => Some(format!("{count} {what}s")),
    };
    let report = &verdict.report;
    let mut line = format!("{}: ", verdict.path);
    line += count(report.errors.len(), "error").as_deref().unwrap_or("ok");
    if let Some(warnings) = count(report.warnings.len(), "warning") {
        line += &format!(", {warnings}");
    }
    // A table, such as the contents of each board, does not fit on the line.
    let facts = report.summary.iter().filter(|(_, value)| !value[0].is_object());
    let facts: Vec<_> = facts.map(|(name, value)| format!("{name} {value}")).collect();
    printable(&match verdict.game {
        Some(game) if facts.is_empty() => format!("{line} ({game})"),
        Some(game) => format!("{line} ({game}: {})", facts.join(", ")),
        None => line,
    })
}

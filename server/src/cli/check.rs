//! The `check` command, which validates packs and single files.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use labcade_game_api::game::Game;
use labcade_storage::{
    files::LocalPack,
    report::{Verdict, printable},
};

use super::{Failure, findings, parse_game};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Packs' folders, or level and automaton files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one line of JSON for each path
    #[arg(long)]
    json: bool,
    /// The game; otherwise it is told from the content
    #[arg(long, value_name = "ID", value_parser = parse_game)]
    game: Option<&'static dyn Game>,
}

impl CheckArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let mut all_ok = true;
        let mut written = Ok(());
        // Every path is checked even if the output closes, so that the exit status covers them all.
        for path in &self.paths {
            let verdict = self.check(path);
            all_ok &= verdict.ok;
            written = written.and_then(|()| self.print(&verdict, out));
        }
        if all_ok { Ok(written?) } else { Err(Failure::AlreadyReported) }
    }

    fn check(&self, path: &Path) -> Verdict {
        let path_text = path.to_string_lossy();
        match LocalPack::load(path, self.game) {
            Ok(mut loaded) => {
                if let Some(pack) = &loaded.pack {
                    pack.levels.examine(&mut loaded.report);
                }
                if !self.json {
                    findings::print_all(path, &loaded.report, &loaded.files, &loaded.paths);
                }
                Verdict::new(&path_text, Some(loaded.game.info().id), loaded.report)
            }
            Err(finding) => {
                if !self.json {
                    findings::print_one(path, &finding);
                }
                Verdict::failed(&path_text, self.game.map(|game| game.info().id), finding)
            }
        }
    }

    fn print(&self, verdict: &Verdict, out: &mut impl Write) -> io::Result<()> {
        let line = if self.json {
            serde_json::to_string(verdict)?
        } else {
            printable(&summary_line(verdict))
        };
        writeln!(out, "{line}")?;
        out.flush()
    }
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
    let facts: Vec<_> =
        report.summary.iter().map(|(name, value)| format!("{name} {value}")).collect();
    match verdict.game {
        Some(game) if facts.is_empty() => format!("{line} ({game})"),
        Some(game) => format!("{line} ({game}: {})", facts.join(", ")),
        None => line,
    }
}

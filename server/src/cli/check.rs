//! `check`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use labcade_games::game::Game;

use super::{Failure, findings, parse_game};
use crate::{
    files::Named,
    report::{Verdict, printable},
};

#[derive(clap::Args)]
pub struct Check {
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

impl Check {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let mut all_ok = true;
        let mut written = Ok(());
        // Every path is checked even if the output closes, so that the exit status is true.
        for path in &self.paths {
            let verdict = self.check(path);
            all_ok &= verdict.ok;
            written = written.and_then(|()| self.print(&verdict, out));
        }
        if all_ok { Ok(written?) } else { Err(Failure::Shown) }
    }

    fn check(&self, path: &Path) -> Verdict {
        let shown = path.to_string_lossy();
        match Named::load(path, self.game) {
            Ok(mut named) => {
                if let Some(pack) = &named.pack {
                    pack.levels.examine(&mut named.report);
                }
                if !self.json {
                    findings::show(path, &named.report, &named.source, &named.paths);
                }
                Verdict::new(&shown, Some(named.game.info().id), named.report)
            }
            Err(finding) => {
                if !self.json {
                    findings::show_alone(path, &finding);
                }
                Verdict::failed(&shown, self.game.map(|game| game.info().id), finding)
            }
        }
    }

    fn print(&self, verdict: &Verdict, out: &mut impl Write) -> io::Result<()> {
        let line =
            if self.json { serde_json::to_string(verdict)? } else { printable(&in_words(verdict)) };
        writeln!(out, "{line}")?;
        out.flush()
    }
}

/// Such as `l1.txt: ok, 1 warning (demolition: cols 15, rows 13)`.
fn in_words(verdict: &Verdict) -> String {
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
    let facts: Vec<_> = report.summary.iter().map(|(name, it)| format!("{name} {it}")).collect();
    match verdict.game {
        Some(game) if facts.is_empty() => format!("{line} ({game})"),
        Some(game) => format!("{line} ({game}: {})", facts.join(", ")),
        None => line,
    }
}

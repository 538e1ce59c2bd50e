//! Finds the levels of a pack that has no file to list them, even if it is a whole repository.

use std::collections::BTreeSet;

use crate::{
    game::Likeness,
    pack::{
        Finding, PackFiles, Report, folder_of, has_extension, natural_order, path_rank, short_list,
    },
};

/// The most faults that are told of a level that is left out.
const MAX_FAULTS_TOLD: usize = 10;
/// Text that goes on for more lines than this is prose, and not a title.
const MAX_TITLE_LINES: usize = 3;

/// The files of a pack that may be its levels.
pub struct LevelFiles<'a> {
    /// How much the likeliest file looks like a level.
    pub likeness: Likeness,
    /// The files in the levels' folder, in natural order, and whether each looks like a level.
    chosen: Vec<(&'a str, bool)>,
    /// The levels in other folders.
    elsewhere: Vec<&'a str>,
}

impl<'a> LevelFiles<'a> {
    /// Takes the file that the user named, or else the files with one of these extensions in the
    /// topmost folder that has the likeliest. `judge` rates a file by its name and its text.
    pub fn find(
        source: &'a PackFiles,
        extensions: &[&str],
        judge: impl Fn(&str, &str) -> Likeness,
    ) -> Self {
        let has_kind = |name: &&str| extensions.iter().any(|kind| has_extension(name, kind));
        let names: Vec<_> = match &source.entry {
            Some(entry) => vec![entry.as_str()],
            None => source.files().map(|(name, _)| name).filter(has_kind).collect(),
        };
        let rate = |name| (name, judge(name, &source.text(name).unwrap_or_default()));
        let mut rated: Vec<_> = names.into_iter().map(rate).collect();
        let likeness = rated.iter().map(|it| it.1).max().unwrap_or(Likeness::None);
        let likeliest = rated.iter().filter(|it| it.1 == likeness).map(|it| it.0);
        let folder = likeliest.min_by_key(|name| path_rank(name)).map(folder_of);
        rated.sort_by(|a, b| natural_order(a.0, b.0));
        let rated = rated.into_iter().map(|(name, it)| (name, it >= Likeness::Likely));
        let (chosen, others): (Vec<_>, Vec<_>) =
            rated.partition(|(name, _)| Some(folder_of(name)) == folder);
        let elsewhere = others.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        Self { likeness, chosen, elsewhere }
    }

    /// Lists the files in the levels' folder that look like levels.
    pub fn levels(&self) -> impl Iterator<Item = &'a str> {
        self.chosen.iter().filter(|it| it.1).map(|it| it.0)
    }

    pub fn is_empty(&self) -> bool {
        self.chosen.is_empty()
    }

    /// Reads each file, and returns the valid levels. If there is one, the files that fail are only
    /// warned of. The summary is that of the first level. `noun` is the game's word for a level.
    pub fn read<T>(
        &self,
        noun: &str,
        report: &mut Report,
        mut read: impl FnMut(&'a str, &mut Report) -> Option<T>,
    ) -> Vec<T> {
        let (mut levels, mut outcomes) = (Vec::new(), Vec::new());
        for &(name, is_level) in &self.chosen {
            let mut own = Report::default();
            let level = read(name, &mut own).filter(|_| own.is_ok());
            outcomes.push((name, is_level, level.is_some(), own));
            levels.extend(level);
        }
        let has_level = !levels.is_empty() || self.levels().next().is_some();
        for (name, is_level, is_valid, own) in outcomes {
            if !is_valid && !is_level && has_level {
                // A file that could not be read at all may have been meant as a level.
                match own.errors.into_iter().find(|it| matches!(it.code, "json" | "too-large")) {
                    Some(fault) => report.add_warning(skipped("file", fault)),
                    None => {
                        let message = format!("this is not a {noun}, and is skipped");
                        report.warn("skipped", name, None, message);
                    }
                }
            } else if !is_valid && !levels.is_empty() {
                warn_of_faults(noun, own, report);
            } else {
                report.merge(own);
            }
        }
        self.warn_of_other_folders(noun, report);
        levels
    }

    /// Names the levels that are outside the levels' folder.
    pub fn warn_of_other_folders(&self, noun: &str, report: &mut Report) {
        if let Some(first) = self.elsewhere.first() {
            let message = format!(
                "a pack's {noun}s are in one folder, so these are skipped: {}",
                short_list(&self.elsewhere)
            );
            report.warn("skipped", first, None, message);
        }
    }
}

/// Names the other files that could have been used in place of `chosen`, unless the user named one.
pub fn warn_of_alternatives<'a>(
    source: &PackFiles,
    noun: &str,
    chosen: &str,
    all: impl Iterator<Item = &'a str>,
    report: &mut Report,
) {
    let others: Vec<_> = all.filter(|name| source.entry.is_none() && *name != chosen).collect();
    if let Some(first) = others.first() {
        let message =
            format!("the {noun} is {chosen}, so these are skipped: {}", short_list(&others));
        report.warn("skipped", first, None, message);
    }
}

/// Turns the errors of a file that a pack can do without into warnings.
pub fn warn_of_faults(noun: &str, faults: Report, report: &mut Report) {
    for fault in faults.errors.into_iter().take(MAX_FAULTS_TOLD) {
        report.add_warning(skipped(noun, fault));
    }
}

fn skipped(noun: &str, fault: Finding) -> Finding {
    let message = format!("this {noun} is skipped: {}", fault.message);
    Finding { code: "skipped", message, ..fault }
}

/// Returns true if some JSON is one of Tiled's files, whatever its layers and objects are named.
pub fn is_tiled_json(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.contains("\"tilewidth\"")
        && ["\"layers\"", "\"tilecount\""].iter().any(|it| text.contains(it))
}

/// Counts the lines above a text map that are its title, with the blank lines around them. A
/// title is mostly characters that are not tiles.
pub fn title_lines(text: &str, is_tile: impl Fn(char) -> bool) -> usize {
    let is_title = |line: &str| {
        let (tiles, others): (Vec<_>, Vec<_>) =
            line.chars().filter(|it| !it.is_whitespace()).partition(|&it| is_tile(it));
        let letters: BTreeSet<_> = others.iter().filter(|it| it.is_alphabetic()).collect();
        letters.len() >= 2 && others.len() > tiles.len()
    };
    let is_written = |line: &str| !line.trim().is_empty();
    let written = text.lines().enumerate().filter(|(_, line)| is_written(line));
    match written.take(MAX_TITLE_LINES + 1).enumerate().find(|(_, (_, line))| !is_title(line)) {
        Some((1.., (above, _))) if text.lines().nth(above + 1).is_some_and(is_written) => above,
        _ => 0,
    }
}

/// Warns that the lines which [`title_lines`] counted are ignored.
pub fn warn_of_title(file: &str, lines: usize, report: &mut Report) {
    if lines > 0 {
        let message =
            format!("the map starts on line {}, and the title above it is ignored", lines + 1);
        report.warn("title", file, Some(1), message);
    }
}

//! Keeps the end of what a program writes to standard error.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Read},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use crate::cleanup::lock;

/// This is enough for a stack trace, or a compiler's first errors.
const KEPT_LINES: usize = 25;
/// A longer line is echoed whole, but only this much of it is kept.
const KEPT_CHARS: usize = 240;
/// A longer line is read as several.
const MAX_LINE_BYTES: u64 = 1_000;

pub(crate) struct Log {
    /// Each line is kept with the number of times that it came in a row.
    lines: Mutex<VecDeque<(String, u64)>>,
    bytes: AtomicU64,
    /// Temporary folders, which are cut from paths since they mean nothing to the author.
    folders: Vec<String>,
    echo: Option<fn(&str)>,
}

impl Log {
    pub fn new(folders: Vec<String>, echo: Option<fn(&str)>) -> Self {
        Self { lines: Mutex::default(), bytes: AtomicU64::new(0), folders, echo }
    }

    /// Reads a stream to its end.
    pub fn follow(&self, stream: impl Read) {
        let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
        while (&mut stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|n| n > 0) {
            self.push(&line);
            line.clear();
        }
    }

    pub fn push(&self, line: &[u8]) {
        // A short line costs as much to handle as a longer one, so it counts as one.
        self.bytes.fetch_add(line.len().max(16) as u64, Ordering::Relaxed);
        let line = String::from_utf8_lossy(line).trim_end().to_owned();
        let cut = |line: String, folder: &String| {
            if line.contains(folder.as_str()) { line.replace(folder.as_str(), "") } else { line }
        };
        let line = self.folders.iter().fold(line, cut);
        if let Some(echo) = self.echo {
            echo(&line);
        }
        let line = match line.char_indices().nth(KEPT_CHARS) {
            Some((end, _)) => format!("{}...", &line[..end]),
            None => line,
        };
        let mut lines = lock(&self.lines);
        if let Some((_, count)) = lines.back_mut().filter(|(last, _)| *last == line) {
            *count += 1;
            return;
        }
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back((line, 1));
    }

    /// Returns the size of all that has been written.
    pub fn bytes(&self) -> u64 {
        self.bytes.load(Ordering::Relaxed)
    }

    /// Returns the last lines.
    pub fn tail(&self) -> String {
        let show = |(line, count): &(String, u64)| {
            if *count == 1 || line.is_empty() {
                line.clone()
            } else {
                format!("{line} ({count} times)")
            }
        };
        Vec::from_iter(lock(&self.lines).iter().map(show)).join("\n").trim_matches('\n').to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::Log;

    #[test]
    fn a_repeated_or_long_line_does_not_crowd_out_the_rest() {
        let log = Log::new(vec!["/tmp/a/".into()], None);
        log.follow(format!("/tmp/a/b.py\n{}{}", "again\n".repeat(99), "é".repeat(300)).as_bytes());
        assert_eq!(log.tail(), format!("b.py\nagain (99 times)\n{}...", "é".repeat(240)));
    }
}

//! Finds the files and lines in a worker's account of why a program stopped.

use labcade_game_api::pack::{Finding, file_name};

/// Lists what went wrong, each at its place among `paths` if `cause` gives one. The first line of
/// `cause` says what happened, and the rest is the compiler's output or the program's log.
pub(super) fn locate(cause: &str, paths: &[&str]) -> Vec<Finding> {
    let at = |code, (file, line): (&str, &str), message: &str| {
        let is_named = |path: &&&str| file_name(path) == file_name(file.trim());
        let named = paths.iter().filter(is_named).filter(|_| !file.contains("/labcade/"));
        let path = named.max_by_key(|path| (file.ends_with(**path), path.len()))?;
        Some(Finding::new(code, path, Some(line.parse().ok()?), message.trim()))
    };
    let summary = cause.lines().next().unwrap_or_default();
    let crash = || {
        let (place, message) = summary.strip_prefix("the program crashed at ")?.split_once(": ")?;
        at("crashed", place.rsplit_once(':')?, message)
    };
    // Python reports by itself a file that fails before the kit runs, as a traceback.
    let traceback = || {
        let last = cause.lines().next_back()?;
        cause.lines().rev().find_map(|line| {
            let (file, rest) = line.trim().strip_prefix("File \"")?.split_once("\", line ")?;
            at("crashed", (file, rest.split(',').next()?), last)
        })
    };
    let compile_errors = cause.lines().filter_map(|line| {
        let (place, message) = line.split_once(": error: ")?;
        at("does-not-compile", place.rsplit_once(':')?, message)
    });
    let mut found = Vec::from_iter(crash().or_else(traceback));
    found.extend(compile_errors);
    if found.is_empty() {
        found.push(Finding::new("stopped", "", None, summary));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::locate;

    fn places(cause: &str) -> Vec<(String, Option<u32>, String)> {
        let found = locate(cause, &["main.py", "old/main.py", "lib/maze.py", "src/Main.java"]);
        found.into_iter().map(|it| (it.file, it.line, it.message)).collect()
    }

    fn place(file: &str, line: Option<u32>, message: &str) -> (String, Option<u32>, String) {
        (file.into(), line, message.into())
    }

    #[test]
    fn each_kind_of_account_gives_the_authors_own_file_and_line() {
        assert_eq!(
            places("the program crashed at maze.py:7: KeyError: 'a'\nits log"),
            [place("lib/maze.py", Some(7), "KeyError: 'a'")]
        );
        let traceback = "the program exited with status 1\n  File \"/a/main.py\", line 1, in <module>\n  \
            File \"/a/lib/maze.py\", line 3\n  File \"/labcade/main.py\", line 9, in run\nSyntaxError: no";
        assert_eq!(places(traceback), [place("lib/maze.py", Some(3), "SyntaxError: no")]);
        assert_eq!(
            places(
                "it does not compile:\nsrc/Main.java:4: error: ';' expected\n x\nMain.java:9: error: b"
            ),
            [place("src/Main.java", Some(4), "';' expected"), place("src/Main.java", Some(9), "b")]
        );
        let hang = "the program hangs: it gave no answer for 5 s";
        assert_eq!(places(hang), [place("", None, hang)]);
    }
}

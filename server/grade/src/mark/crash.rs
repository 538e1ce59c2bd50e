//! Describes what stopped a program, and tells one such bug from another.

use labcade_programs::{Cause, Stopped};
use labcade_storage::report::printable;

/// Why a run could not go on.
pub struct Crash {
    /// One line for the student.
    pub said: String,
    /// This is the same each time that one bug stops the program. It is the bug's place where that
    /// is known, since an exception's message may hold values.
    pub bug: String,
}

impl Crash {
    /// `cause` is the run's own error, and `stopped` is the process's, if that has ended.
    pub fn new(cause: &str, stopped: Option<&Stopped>) -> Self {
        let (said, bug) = match stopped {
            Some(Stopped {
                cause: Cause::Crashed { file: Some(file), line: Some(line), .. },
                ..
            }) => (cause.into(), Some(format!("{file}:{line}"))),
            Some(Stopped { cause: Cause::Exited(1..), log }) => {
                let (exception, place) = last_exception(log);
                let said = [Some(cause), exception, place].into_iter().flatten();
                (Vec::from_iter(said).join(": "), place.map(String::from))
            }
            _ => (cause.into(), None),
        };
        Self { bug: bug.unwrap_or_else(|| cause.into()), said: printable(&said) }
    }
}

/// Returns a log's last heading, and the innermost call of a Python or Java stack trace there. A
/// program that uses no kit reports an exception only so.
fn last_exception(log: &str) -> (Option<&str>, Option<&str>) {
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    let Some(heading) = lines.iter().rposition(|line| !line.starts_with([' ', '\t'])) else {
        return (None, None);
    };
    let java = lines[heading..].iter().map(|line| line.trim());
    let python = lines[..heading].iter().rev().map(|line| line.trim());
    let mut java = java.filter(|line| line.starts_with("at ") && !line.starts_with("at java."));
    let mut python = python.filter(|line| line.starts_with("File \""));
    (Some(lines[heading]), java.next().or_else(|| python.next()))
}

#[cfg(test)]
mod tests {
    use super::last_exception;

    #[test]
    fn a_stack_trace_gives_its_exception_and_its_innermost_call() {
        let python = "Traceback:\n  File \"a.py\", line 9\n    f()\n  File \"a.py\", line 2\n    x[1]\nKeyError: 1";
        assert_eq!(last_exception(python), (Some("KeyError: 1"), Some("File \"a.py\", line 2")));
        let java = "hi\nException: 7\n\tat java.base/List.get(List.java:4)\n\tat A.f(A.java:2)\n\tat A.g(A.java:9)";
        assert_eq!(last_exception(java), (Some("Exception: 7"), Some("at A.f(A.java:2)")));
        assert_eq!(last_exception(""), (None, None));
    }
}

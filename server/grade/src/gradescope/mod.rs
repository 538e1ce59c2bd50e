//! Writes Gradescope's `results.json`, and the autograder that makes one for each submission.

mod autograder;

pub use autograder::write_autograder;
use serde_json::{Value, json};

use crate::{CheckResult, Marked, Status};

/// Returns the text of `results.json`. Gradescope shows a hidden check to staff only.
pub fn results(marked: &Marked) -> String {
    let tests = if marked.status == Status::Marked {
        marked.checks.iter().map(test).collect()
    } else {
        let name = match marked.status {
            Status::DidNotBuild => "The submission builds",
            Status::DidNotStart => "The program starts",
            Status::CannotBeTested | Status::Marked => "The submission can be tested",
        };
        let (name, message) = (name.into(), marked.message.clone().unwrap_or_default());
        let (passed, points) = (Some(false), marked.max_score);
        vec![test(&CheckResult { name, message, passed, points, ..CheckResult::default() })]
    };
    // Plain text is asked for everywhere, since the messages quote students' programs.
    let results = json!({
        "score": marked.score,
        "output": marked.notes.join("\n"),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    });
    format!("{results:#}\n")
}

fn test(check: &CheckResult) -> Value {
    json!({
        "name": check.name,
        "score": check.score(),
        "max_score": check.points,
        "status": if check.passed == Some(true) { "passed" } else { "failed" },
        "output": check.message,
        "visibility": if check.hidden { "hidden" } else { "visible" },
    })
}

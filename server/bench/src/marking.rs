//! Measures the marking of one Processing sketch, beside compiling it with `javac` alone.

use std::{
    fs,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Bench, Result, machine::output};

/// The name of this work, for `--only`.
pub const WORK: &str = "marking a sketch";

const SKETCH: &str = "server/grade/tests/demolition-sketch";
const CORE: &str = "target/processing/core.jar";

/// Returns a table in Markdown. Each command has one core to itself, so the time that it takes is
/// at least its CPU time, including that of sandboxes, which no parent's account has.
pub fn run(bench: &Bench) -> Result<String> {
    // The adapter is compiled once for a machine, and not for each submission.
    mark(bench, &bench.flags.server)?;
    let (mut marking, mut compiling) = (Vec::new(), Vec::new());
    for _ in 0..bench.flags.rounds {
        marking.push(mark(bench, &bench.flags.server)?);
        compiling.push(compile(bench)?);
    }
    let [marking, compiling] = [marking, compiling].map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64()
    });
    Ok(format!(
        "\n| Our own Demolition Man sketch, on one core | Seconds |\n| --- | --- |\n\
        | `grade demolition`: compiling and every check, in the sandbox | {marking:.1} |\n\
        | `javac` alone, with its default flags | {compiling:.1} |\n"
    ))
}

fn mark(bench: &Bench, program: &Path) -> Result<Duration> {
    let out = TempDir::new_in(&bench.scratch)?;
    let mut grade = bench.cores.pinned(program);
    grade.args(["grade", "demolition", SKETCH, "--json", "--classpath", CORE, "--out"]);
    let (printed, time) = timed(grade.arg(out.path()))?;
    let marked: Value = printed.parse()?;
    if marked["status"] != "marked" || marked["score"] != marked["max_score"] {
        return Err(format!("the sketch did not get full marks: {printed}").into());
    }
    Ok(time)
}

fn compile(bench: &Bench) -> Result<Duration> {
    let classes = TempDir::new_in(&bench.scratch)?;
    let mut javac = bench.cores.pinned("javac");
    javac.args(["-cp", CORE, "-d"]).arg(classes.path());
    for source in fs::read_dir(Path::new(SKETCH).join("src/main/java/demolition"))? {
        javac.arg(source?.path());
    }
    Ok(timed(&mut javac)?.1)
}

fn timed(command: &mut Command) -> Result<(String, Duration)> {
    let began = Instant::now();
    Ok((output(command)?, began.elapsed()))
}

//! Builds and runs real programs, with the machine's Python, Java and bubblewrap.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod forms;
#[cfg(target_os = "linux")]
mod sandbox;
mod sketches;
mod talking;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use labcade_programs::{Built, Isolation, Program};
use tempfile::TempDir;
use zip::{ZipWriter, write::SimpleFileOptions};

fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn zipped(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn build(path: &Path, classpath: &[PathBuf], isolation: &Isolation) -> Built {
    Program::find(path, classpath).unwrap().build(isolation).unwrap()
}

/// Returns the `type` of a program's first line, in which these tests' programs give their answer.
fn says(built: &Built) -> String {
    let line = built.spawn().unwrap().receive().unwrap_or_else(|stopped| panic!("{stopped}"));
    let line: serde_json::Value = serde_json::from_str(&line).unwrap();
    line["type"].as_str().unwrap().into()
}

/// Returns a Python script that has the function `say`, which works even after the kit has taken
/// over standard output.
fn python(body: &str) -> String {
    let say = "def say(it, out=os.dup(1)): os.write(out, b'%s\\n' % json.dumps({'type': str(it)}).encode())";
    format!("import json, os, sys, time\n{say}\n{body}\n")
}

/// Returns the sandbox where there can be one.
fn strictest() -> Isolation {
    if cfg!(target_os = "linux") {
        Isolation::Sandboxed(labcade_programs::Sandbox::find().unwrap())
    } else {
        Isolation::Copied
    }
}

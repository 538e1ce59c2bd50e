//! Packs the server's program, a checklist and two scripts as Gradescope's autograder.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use labcade_programs::{
    Scratch, expand_classpath,
    files::{self, Quota},
    sketch_libraries,
};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{Checklist, checklist::Target};

const SETUP: &str = include_str!("setup.sh");
const RUN: &str = include_str!("run_autograder.sh");
/// The scripts read their settings from this file.
const SETTINGS: &str = "settings.sh";

/// Writes the zip. `name` is what `checklist` was opened by, and `server` is a `labcade-server`.
///
/// # Errors
/// The message says what is missing, or why Gradescope could not run the result.
pub fn write_autograder(
    zip: &Path,
    name: &str,
    checklist: &Checklist,
    classpath: &[PathBuf],
    server: &Path,
) -> io::Result<()> {
    let about = |path: &Path| {
        let path = path.display().to_string();
        move |error: io::Error| io::Error::other(format!("{path}: {error}"))
    };
    check_platform(server).map_err(about(server))?;
    let scratch = Scratch::new()?;
    let mut arguments = vec![copy_checklist(checklist, scratch.path())?.unwrap_or(name.into())];
    let jars = match &checklist.target {
        Target::Programs(programs) if programs.reads_sketches => sketch_libraries(classpath),
        _ => expand_classpath(classpath),
    };
    for (index, jar) in jars.map_err(io::Error::other)?.iter().enumerate() {
        let copy = format!("lib/{index}/{}", jar.file_name().unwrap_or_default().display());
        files::copy_all(jar, &scratch.path().join(&copy), Quota::PROGRAM).map_err(about(jar))?;
        arguments.push(format!("--classpath={copy}"));
    }
    let quoted = arguments.iter().map(|it| format!("'{}'", it.replace('\'', r"'\''")));
    let (arguments, runs_programs) = (Vec::from_iter(quoted).join(" "), checklist.runs_programs());
    let settings = format!("arguments=({arguments})\nruns_programs={runs_programs}\n");

    let mut writer = ZipWriter::new(io::Cursor::new(Vec::new()));
    let mut add = |name: &str, is_executable: bool, bytes: &[u8]| {
        let mode = if is_executable { 0o755 } else { 0o644 };
        writer.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        writer.write_all(bytes)
    };
    // A checkout on Windows may have given the scripts line ends that a shell refuses.
    add("setup.sh", true, SETUP.replace('\r', "").as_bytes())?;
    add("run_autograder", true, RUN.replace('\r', "").as_bytes())?;
    add(SETTINGS, false, settings.as_bytes())?;
    add("labcade-server", true, &fs::read(server)?)?;
    for name in files::list(scratch.path(), Quota::PROGRAM)? {
        let path = scratch.path().join(&name);
        add(&name, files::is_executable(&path), &fs::read(path)?)?;
    }
    fs::write(zip, writer.finish()?.into_inner()).map_err(about(zip))
}

/// Refuses a program that Gradescope's machines cannot run. A script may run on any.
fn check_platform(server: &Path) -> io::Result<()> {
    const X86_64: u8 = 0x3e;
    let mut header = Vec::new();
    File::open(server)?.take(20).read_to_end(&mut header)?;
    if header.starts_with(b"#!")
        || header.starts_with(b"\x7fELF") && header.get(18) == Some(&X86_64)
    {
        return Ok(());
    }
    Err(io::Error::other(
        "Gradescope needs a labcade-server for x86-64 Linux; name one with --server",
    ))
}

/// Copies a checklist's file and all that it names, as they lie to each other. Returns the path of
/// the copy within `to`, or `None` for a shipped checklist.
fn copy_checklist(checklist: &Checklist, to: &Path) -> io::Result<Option<String>> {
    // Links are kept as they are named, since the checklist will look for them by those names.
    let tidy = |path: &PathBuf| {
        let mut tidy = PathBuf::new();
        for part in std::path::absolute(path)?.components() {
            if part == std::path::Component::ParentDir {
                tidy.pop();
            } else {
                tidy.push(part);
            }
        }
        Ok(tidy)
    };
    let paths = checklist.files().iter().map(tidy).collect::<io::Result<Vec<_>>>()?;
    let Some(own) = paths.first() else { return Ok(None) };
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let root = own.ancestors().skip(1).find(holds_all).unwrap_or(own);
    let place = |path: &Path| {
        let parts = path.strip_prefix(root).into_iter().flatten().map(|it| it.to_string_lossy());
        format!("checklist/{}", Vec::from_iter(parts).join("/"))
    };
    for (source, path) in checklist.files().iter().zip(&paths) {
        files::copy_all(source, &to.join(place(path)), Quota::PROGRAM)?;
    }
    let copy = Checklist::open(&to.join(place(own)).to_string_lossy());
    let is_whole = |copy: Checklist| copy.files().iter().all(|path| path.starts_with(to));
    if !copy.is_ok_and(is_whole) {
        return Err(io::Error::other(
            "a copy of the checklist would not find its files; name them by relative paths",
        ));
    }
    Ok(Some(place(own)))
}

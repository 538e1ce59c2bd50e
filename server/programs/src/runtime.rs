//! Finds the real Python and Java behind any version manager, and the folders that they need.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

use crate::{BuildError, files::is_executable};

/// An installed language runtime.
#[derive(Debug)]
pub(crate) struct Runtime {
    /// The interpreter or virtual machine itself, never a shim.
    pub command: PathBuf,
    /// The paths that it reads. Some may not exist.
    pub paths: Vec<PathBuf>,
}

pub(crate) fn python() -> Result<&'static Runtime, BuildError> {
    static PYTHON: LazyLock<Option<Runtime>> =
        LazyLock::new(|| ["python3", "python"].into_iter().find_map(ask_python));
    let missing = "Python 3.9 or later is needed, and there is no python3 on the PATH";
    PYTHON.as_ref().ok_or_else(|| BuildError::Unavailable(missing.into()))
}

pub(crate) fn java() -> Result<&'static Runtime, BuildError> {
    static JAVA: LazyLock<Option<Runtime>> = LazyLock::new(|| java_home().map(java_at));
    let missing = "Java 11 or later is needed. Install a JDK (on Debian, default-jdk-headless), \
        and put it on the PATH or in JAVA_HOME";
    JAVA.as_ref().ok_or_else(|| BuildError::Unavailable(missing.into()))
}

/// Looks for a program on the `PATH`.
pub(crate) fn which(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", env::consts::EXE_SUFFIX);
    let paths = env::var_os("PATH")?;
    env::split_paths(&paths).map(|folder| folder.join(&name)).find(|path| is_executable(path))
}

fn ask_python(name: &str) -> Option<Runtime> {
    // The flag -I keeps the working folder, which may be a student's, off the module path.
    let script = "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')";
    let output =
        Command::new(name).args(["-I", "-c", script]).stdin(Stdio::null()).output().ok()?;
    let text = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
    let mut lines = text.lines().map(PathBuf::from);
    let command = lines.next()?;
    // A prefix such as a project's own folder may hold much that is no part of Python.
    let parts = |prefix: PathBuf| ["bin", "lib", "lib64", "pyvenv.cfg"].map(|it| prefix.join(it));
    let links = std::iter::successors(Some(command.clone()), |link| {
        Some(link.parent()?.join(fs::read_link(link).ok()?))
    });
    let mut paths: Vec<_> = lines.flat_map(parts).collect();
    // A virtual environment's interpreter may be a link to a link, by way of a third folder.
    let others: Vec<_> = links.take(8).filter(|link| !is_covered(link, &paths)).collect();
    paths.extend(others);
    Some(Runtime { command, paths })
}

fn is_covered(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

fn java_home() -> Option<PathBuf> {
    let is_home = |home: &PathBuf| home.join("lib/modules").is_file();
    let named = env::var_os("JAVA_HOME").and_then(|home| fs::canonicalize(home).ok());
    named.filter(is_home).or_else(|| {
        let java = which("java")?;
        let linked = fs::canonicalize(&java).ok()?.ancestors().nth(2).map(Path::to_owned);
        linked.filter(is_home).or_else(|| ask_java(&java))
    })
}

/// Asks a shim for the home of the Java that it starts.
fn ask_java(java: &Path) -> Option<PathBuf> {
    let output =
        Command::new(java).args(["-XshowSettings:properties", "-version"]).output().ok()?;
    let settings = String::from_utf8_lossy(&output.stderr);
    settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).map(PathBuf::from)
}

fn java_at(home: PathBuf) -> Runtime {
    // Distributions keep a JDK's settings in /etc, and conda keeps its libraries around its home.
    let is_javas = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("java") || name == "crypto-policies" || name == "fonts"
    };
    let settings = fs::read_dir("/etc").into_iter().flatten().flatten().map(|entry| entry.path());
    let conda = home.ancestors().nth(2).filter(|prefix| prefix.join("conda-meta").is_dir());
    let mut paths: Vec<_> = settings.filter(is_javas).collect();
    paths.extend(conda.map(|prefix| prefix.join("lib")));
    paths.extend(["/usr/share/fonts", "/usr/share/crypto-policies"].map(PathBuf::from));
    let command = home.join("bin").join(format!("java{}", env::consts::EXE_SUFFIX));
    paths.push(home);
    Runtime { command, paths }
}

//! Compiles and starts Java programs.

mod layout;
mod library;
mod project;
mod source;

use std::{
    env,
    ffi::OsString,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::Duration,
};

use labcade_game_api::pack::{file_name, has_extension};

pub(crate) use self::{
    layout::Layout,
    library::{kit, library},
    project::Project,
};
use crate::{
    BuildError, Cause, Isolation, files,
    launch::Launch,
    runtime,
    supervisor::Supervisor,
    workspace::{Place, Workspace},
};

/// A large assignment compiles in a few seconds, so only a stuck compiler takes this long.
const COMPILE_TIME: Duration = Duration::from_secs(180);
/// The heap of someone else's program.
pub(crate) const HEAP_BYTES: u64 = 256 << 20;

/// Returns the flags with which a JVM fits the sandbox's address space and threads on a machine of
/// any size.
pub(crate) fn small_jvm() -> Vec<String> {
    let flags = [
        &format!("-Xmx{}m", HEAP_BYTES >> 20),
        "-XX:+UseSerialGC",
        "-XX:CompressedClassSpaceSize=64m",
        "-XX:ReservedCodeCacheSize=48m",
        "-XX:ActiveProcessorCount=2",
        "-Djava.awt.headless=true",
    ];
    flags.map(String::from).into()
}

/// Starts the command line of a JVM with this class path. Its main class comes next.
pub(crate) fn launch(workspace: &Workspace, classpath: &[PathBuf]) -> Result<Launch, BuildError> {
    let classpath = join_paths(&workspace.import_all(classpath)?)?;
    Ok(jvm(workspace)?.arg("-cp").arg(classpath))
}

fn jvm(workspace: &Workspace) -> Result<Launch, BuildError> {
    // The JVM's own warnings go to standard output unless it is told otherwise.
    let launch = Launch::of(runtime::java()?)
        .args(["-Xlog:disable", "-XX:+DisplayVMOutputToStderr", "-XX:-UsePerfData"])
        .args(["-Dfile.encoding=UTF-8", "-Dstderr.encoding=UTF-8"]);
    Ok(match workspace.isolation() {
        Isolation::InPlace => launch,
        _ => launch.args(small_jvm()),
    })
}

/// Returns the command that runs a jar's main class. `java -jar` would ignore the kit.
pub(crate) fn launch_jar(
    workspace: &Workspace,
    jar: &Path,
    classpath: &[PathBuf],
) -> Result<Launch, BuildError> {
    let name = jar.file_name().unwrap_or_default().display();
    let unusable = |cause: String| BuildError::NoProgram(format!("{name} {cause}"));
    let manifest = manifest(jar).map_err(|error| unusable(format!("cannot be read: {error}")))?;
    let unfolded = manifest.replace("\r\n", "\n").replace("\n ", "");
    let main = unfolded.lines().find_map(|line| line.strip_prefix("Main-Class:")).map(str::trim);
    let main = main.filter(|class| class.starts_with(source::is_word));
    let main = main.ok_or_else(|| unusable("has no Main-Class in its manifest".into()))?;
    let mut all = vec![jar.to_owned()];
    all.extend_from_slice(classpath);
    // A jar can be run where there is no compiler, if it has the kit in it or does not use it.
    all.extend(library::kit().ok());
    Ok(launch(workspace, &all)?.arg(main))
}

fn manifest(jar: &Path) -> io::Result<String> {
    let mut archive = zip::ZipArchive::new(File::open(jar)?)?;
    let mut text = String::new();
    if let Ok(entry) = archive.by_name("META-INF/MANIFEST.MF") {
        entry.take(1 << 20).read_to_string(&mut text)?;
    }
    Ok(text)
}

/// Compiles sources, given as paths and texts, in a new folder of the workspace. Returns the folder
/// of their classes. Annotation processors, which could be anyone's code, never run.
fn compile<'a>(
    workspace: &Workspace,
    sources: impl IntoIterator<Item = (&'a str, &'a str)>,
    classpath: &[PathBuf],
) -> Result<PathBuf, BuildError> {
    let java = runtime::java()?;
    if !java.command.with_file_name(format!("javac{}", env::consts::EXE_SUFFIX)).is_file() {
        let advice = "this Java has no compiler. Install a JDK (on Debian, default-jdk-headless)";
        return Err(BuildError::Unavailable(advice.into()));
    }
    let folder = tempfile::Builder::new().prefix("javac").tempdir_in(workspace.path())?.keep();
    let classes = folder.join(".classes");
    files::set_mode(&folder, 0o755)?;
    files::create_folder(&classes)?;
    files::set_mode(&classes, 0o777)?;
    // An empty source path keeps the compiler from preferring sources that are in a jar.
    let mut launch = jvm(workspace)?
        .args(["-XX:TieredStopAtLevel=1", "-Xss8m", "-m", "jdk.compiler/com.sun.tools.javac.Main"])
        .args(["-encoding", "UTF-8", "-g", "-proc:none", "-nowarn", "-XDsuppressNotes"])
        .args(["-Xmaxerrs", "3", "-d", ".classes", "-sourcepath", ".classes", "-cp"])
        .arg(join_paths(&[workspace.import_all(classpath)?, vec![classes.clone()]].concat())?);
    for (path, text) in sources {
        files::write(&folder.join(path), &mut text.as_bytes(), false)?;
        launch = launch.arg(format!("./{path}"));
    }
    let place = Place::Folder(folder);
    let (mut compiler, _, _stdout) = Supervisor::start(workspace, &launch, &place, None)?;
    match compiler.finish(COMPILE_TIME).unwrap_or(Cause::Time(COMPILE_TIME)) {
        Cause::Exited(0) => Ok(classes),
        Cause::Exited(_) => {
            let log = compiler.log.tail();
            let lines = log.lines().filter(|line| !line.starts_with("only showing"));
            let lines: Vec<_> = lines.map(|line| line.trim_start_matches("./")).collect();
            Err(BuildError::Compile(lines.join("\n")))
        }
        cause => Err(BuildError::Compile(format!("compiling was stopped: {cause}"))),
    }
}

/// Returns true for a jar that is neither a build tool's nor the kit.
pub(crate) fn is_own_jar(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    has_extension(&name, "jar") && !name.ends_with("-wrapper.jar") && !name.starts_with("labcade")
}

/// Splits joined entries, and adds the jars in each folder, as `FOLDER/*` does in Java.
///
/// # Errors
/// Fails if an entry is missing.
pub fn expand_classpath(entries: &[PathBuf]) -> Result<Vec<PathBuf>, BuildError> {
    let mut expanded = Vec::new();
    for entry in entries.iter().flat_map(env::split_paths) {
        if entry.as_os_str().is_empty() {
            continue;
        }
        let is_wildcard = entry.ends_with("*");
        let path = std::path::absolute(&entry)?;
        let path = if is_wildcard { path.with_file_name("") } else { path };
        if !path.exists() {
            let entry = entry.display();
            return Err(BuildError::Unavailable(format!("{entry}, on the class path, is missing")));
        }
        let inside = fs::read_dir(&path).into_iter().flatten().flatten().map(|file| file.path());
        let mut jars: Vec<_> =
            inside.filter(|file| has_extension(&file.to_string_lossy(), "jar")).collect();
        jars.sort();
        if jars.is_empty() && !is_wildcard {
            expanded.push(path);
        }
        expanded.append(&mut jars);
    }
    Ok(expanded)
}

/// Joins paths as a class path or `PYTHONPATH` has them.
pub(crate) fn join_paths(paths: &[PathBuf]) -> Result<OsString, BuildError> {
    env::join_paths(paths).map_err(|error| BuildError::NoProgram(format!("a bad path: {error}")))
}

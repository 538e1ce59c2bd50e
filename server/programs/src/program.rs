//! Tells what kind of program a file, folder or zip holds, and builds it.

use std::{
    env,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use labcade_game_api::pack::{file_name, has_extension};

use crate::{
    BuildError, Built, Isolation, Scratch,
    files::{self, Quota, depth, folder_of},
    java,
    launch::Launch,
    processing, python, runtime,
    workspace::{Place, Workspace},
};

/// A zip within a zip is opened to this depth.
const MAX_ZIP_DEPTH: usize = 3;

/// A program's files, and how they are run.
#[derive(Clone, Debug)]
pub struct Program {
    /// The folder that holds the files.
    root: PathBuf,
    /// The files that belong to the program.
    files: Vec<String>,
    kind: Kind,
    classpath: Vec<PathBuf>,
    /// The folder that a zip was unpacked into.
    unpacked: Option<Arc<Scratch>>,
}

/// Each path here is one of [`Program::files`].
#[derive(Clone, Debug)]
enum Kind {
    Command(Vec<OsString>),
    Python(String),
    Executable(String),
    Jar(String),
    Java(java::Layout),
}

impl Program {
    /// Names a command with its arguments, which runs in the current folder.
    ///
    /// # Errors
    /// Fails if an entry of `classpath`, which is as for [`Program::find`], is missing.
    pub fn command(argv: Vec<OsString>, classpath: &[PathBuf]) -> Result<Self, BuildError> {
        let (kind, classpath) = (Kind::Command(argv), java::expand_classpath(classpath)?);
        Ok(Self { root: ".".into(), files: Vec::new(), kind, classpath, unpacked: None })
    }

    /// Finds the program at a path, without running any of it. An entry of `classpath` is a jar, a
    /// folder of classes or jars, or several of those joined as Java joins them.
    ///
    /// # Errors
    /// The message says what was looked for.
    pub fn find(path: &Path, classpath: &[PathBuf]) -> Result<Self, BuildError> {
        let classpath = java::expand_classpath(classpath)?;
        let found = Self::search(path, MAX_ZIP_DEPTH).map_err(unreadable)?;
        let program = found.ok_or_else(|| {
            BuildError::NoProgram(
                "no program was found. That is a .py, .java or .jar file, or a folder or zip with \
                main.py, an executable named run, or Java sources with a main method"
                    .into(),
            )
        })?;
        Ok(Self { classpath, ..program })
    }

    fn search(path: &Path, zips_left: usize) -> io::Result<Option<Self>> {
        let path = std::path::absolute(path)?;
        let program = |root: &Path, files, kind| {
            let root = root.to_owned();
            Self { root, files, kind, classpath: Vec::new(), unpacked: None }
        };
        if fs::metadata(&path)?.is_dir() {
            let files = files::list(&path, Quota::PROGRAM)?;
            if let Some(kind) = kind_of_folder(&path, &files)? {
                return Ok(Some(program(&path, files, kind)));
            }
            let zips = files.iter().filter(|name| has_extension(name, "zip")).take(MAX_ZIP_DEPTH);
            let mut found = zips.map(|zip| Self::search(&path.join(zip), zips_left).transpose());
            return found.find_map(|program| program).transpose();
        }
        if files::is_zip(&path) {
            let Some(zips_left) = zips_left.checked_sub(1) else { return Ok(None) };
            let scratch = Arc::new(Scratch::new()?);
            files::unzip(&path, scratch.path(), Quota::PROGRAM)?;
            let found = Self::search(scratch.path(), zips_left)?;
            return Ok(
                found.map(|it| Self { unpacked: it.unpacked.clone().or(Some(scratch)), ..it })
            );
        }
        // The files beside a single file may be classmates', so they are not the program's.
        let root = path.parent().unwrap_or(&path);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(kind_of_file(root, &name)?.map(|kind| program(root, vec![name], kind)))
    }

    /// Compiles the program if it needs that, and supplies the kits. Its own build scripts never run.
    ///
    /// # Errors
    /// Fails if the sources do not compile, or this machine lacks their runtime.
    pub fn build(&self, isolation: &Isolation) -> Result<Built, BuildError> {
        // Unpacked files go when the program does, so what is built from them takes a copy.
        let is_unpacked = self.unpacked.is_some();
        let workspace = Workspace::new(isolation)?;
        let in_place = matches!(isolation, Isolation::InPlace);
        let folder = match &self.kind {
            Kind::Command(_) => "",
            Kind::Python(file) | Kind::Executable(file) | Kind::Jar(file) => folder_of(file),
            Kind::Java(layout) => &layout.folder,
        };
        let (root, place) = if in_place && !is_unpacked {
            (self.root.clone(), Place::Folder(self.root.join(folder)))
        } else {
            let files = workspace.path().join("files");
            let bytes = files::copy(&self.root, &self.files_to_copy(), &files, Quota::PROGRAM)
                .map_err(unreadable)?;
            files::create_folder(&files.join(folder))?;
            (files.clone(), Place::Copy { files, bytes, folder: folder.into() })
        };
        let launch = match &self.kind {
            Kind::Command(argv) => self.with_kits(&workspace, Launch::default().args(argv))?,
            Kind::Python(script) => python::launch(&workspace, file_name(script))?,
            Kind::Executable(file) => self.with_kits(&workspace, script(&root.join(file))?)?,
            Kind::Jar(jar) => java::launch_jar(&workspace, &root.join(jar), &self.classpath)?,
            Kind::Java(layout) => {
                let siblings = (in_place && self.files.len() == 1).then_some(self.root.as_path());
                let project = java::Project::new(layout, &root, &self.classpath, siblings)?;
                if layout.is_sketch {
                    processing::build(&project, &workspace)?
                } else {
                    project.build(&workspace)?
                }
            }
        };
        let is_sketch = matches!(&self.kind, Kind::Java(layout) if layout.is_sketch);
        Ok(Built::new(workspace, launch, place, is_sketch))
    }

    /// Leaves out an earlier build's products, which every process would otherwise get a copy of.
    fn files_to_copy(&self) -> Vec<String> {
        let is_needed = |name: &&String| match &self.kind {
            Kind::Java(layout) if has_extension(name, "jar") => layout.jars.contains(name),
            Kind::Java(_) => !has_extension(name, "class") && !has_extension(name, "zip"),
            _ => true,
        };
        self.files.iter().filter(is_needed).cloned().collect()
    }

    /// Gives a command of unknown language both runtimes and the kits. The Java kit may have to be
    /// compiled, so only a command that shows some sign of Java gets it.
    fn with_kits(&self, workspace: &Workspace, mut launch: Launch) -> Result<Launch, BuildError> {
        if workspace.sandbox().is_some() {
            launch.runtimes.extend(runtime::python().into_iter().chain(runtime::java()));
            launch = launch.env("JAVA_TOOL_OPTIONS", java::small_jvm().join(" "));
        }
        let words = launch.argv.iter().map(|word| word.to_string_lossy());
        let is_java = |name: &str| file_name(name) == "java" || has_extension(name, "java");
        let has_java = words.chain(self.files.iter().map(Into::into)).any(|name| is_java(&name));
        let mut classpath = self.classpath.clone();
        classpath.extend(has_java.then(java::kit).and_then(Result::ok));
        if !classpath.is_empty() {
            let mut classpath = workspace.import_all(&classpath)?;
            let usual = env::var_os("CLASSPATH").filter(|_| workspace.sandbox().is_none());
            classpath.extend(env::split_paths(&usual.unwrap_or(".".into())));
            launch = launch.env("CLASSPATH", java::join_paths(&classpath)?);
        }
        python::supply_kit(workspace, launch)
    }
}

fn unreadable(error: io::Error) -> BuildError {
    BuildError::NoProgram(format!("the program's files cannot be read: {error}"))
}

fn kind_of_file(root: &Path, name: &str) -> io::Result<Option<Kind>> {
    Ok(if has_extension(name, "py") {
        Some(Kind::Python(name.into()))
    } else if has_extension(name, "jar") {
        Some(Kind::Jar(name.into()))
    } else if has_extension(name, "java") {
        java::Layout::find(root, &[name.into()])?.map(Kind::Java)
    } else {
        is_runnable(&root.join(name)).then(|| Kind::Executable(name.into()))
    })
}

fn kind_of_folder(root: &Path, files: &[String]) -> io::Result<Option<Kind>> {
    let java = java::Layout::find(root, files)?;
    let is_run = |name: &str| file_name(name) == "run" && is_runnable(&root.join(name));
    let is_main = |name: &str| file_name(name).eq_ignore_ascii_case("main.py");
    let run = files.iter().find(|name| is_run(name)).map(|it| (it, Kind::Executable(it.clone())));
    let main = files.iter().find(|name| is_main(name)).map(|it| (it, Kind::Python(it.clone())));
    let named = run.into_iter().chain(main).min_by_key(|(name, _)| depth(name));
    Ok(match (java, named) {
        // A script beside a sketch would open a window, and one further in is only a tool.
        (Some(java), Some((name, _))) if java.is_sketch || depth(name) > java.depth() => {
            Some(Kind::Java(java))
        }
        (_, Some((_, kind))) => Some(kind),
        (Some(java), None) => Some(Kind::Java(java)),
        (None, None) => only_script(root, files).map(Kind::Python).or_else(|| {
            only(files.iter().filter(|name| java::is_own_jar(name))).cloned().map(Kind::Jar)
        }),
    })
}

/// Finds the Python file that is meant to be run, in a folder that has no `main.py`.
fn only_script(root: &Path, files: &[String]) -> Option<String> {
    let is_script = |name: &&String| {
        let bare = file_name(name);
        has_extension(bare, "py") && !name.contains("labcade/") && !bare.starts_with("test")
    };
    let starts_itself = |name: &&String| {
        let starts = ["run(", "labcade.run(", "if __name__"];
        let text = files::read_text(&root.join(name)).unwrap_or_default();
        let runs_class =
            |line: &str| line.starts_with(char::is_uppercase) && line.contains(".run(");
        text.lines().any(|line| runs_class(line) || starts.iter().any(|it| line.starts_with(it)))
    };
    let scripts = || files.iter().filter(is_script);
    only(scripts()).or_else(|| only(scripts().filter(starts_itself))).cloned()
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// A zip that was made on Windows loses the executable bit, so a first line of `#!` will do.
fn is_runnable(path: &Path) -> bool {
    files::is_executable(path) || files::read_text(path).is_ok_and(|text| text.starts_with("#!"))
}

/// Returns the command that runs an executable. The system cannot start a script that lacks the
/// executable bit, or whose first line has a BOM or a CR, so its interpreter is named instead.
fn script(path: &Path) -> io::Result<Launch> {
    let text = files::read_text(path)?;
    let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    Ok(Launch::default().args(interpreter.unwrap_or_default().split_whitespace()).arg(path))
}

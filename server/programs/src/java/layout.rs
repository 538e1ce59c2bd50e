//! Works out a Java project's main class and folders from its files alone.

use std::{cmp::Reverse, io, path::Path};

use labcade_game_api::pack::{file_name, has_extension};

use super::{is_own_jar, source::Source};
use crate::files::{self, depth, folder_of};

/// These mark a project's folder. The first ones may also name its main class.
const BUILD_FILES: [&str; 5] =
    ["build.gradle", "build.gradle.kts", "pom.xml", "build.xml", "config.json"];
/// No assignment has more, and the search for those that are needed compares every pair.
const MAX_SOURCES: usize = 2_000;
const MAX_SOURCE_BYTES: usize = 32 << 20;

/// Where the parts of a Java project are, within the program's folder.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The project's own folder, in which it expects to run.
    pub folder: String,
    pub main_class: String,
    pub is_sketch: bool,
    /// The libraries that came with the project.
    pub jars: Vec<String>,
    /// The folders that its build tool would put on the class path. Some may not exist.
    pub(super) resources: Vec<String>,
    /// The main class's file, and then the other files that are not tests, the nearest first.
    pub(super) sources: Vec<Source>,
}

impl Layout {
    /// Returns `None` if no Java file has a class that can be started.
    pub fn find(root: &Path, files: &[String]) -> io::Result<Option<Self>> {
        let mut sources = read_sources(root, files)?;
        let is_build_file = |name: &&String| BUILD_FILES[..4].contains(&file_name(name));
        let read = |name: &String| files::read_text(&root.join(name)).ok();
        let scripts: String = files.iter().filter(is_build_file).take(8).filter_map(read).collect();
        let candidates = sources.iter().filter_map(|source| {
            let sketch =
                source.types.iter().map(|(name, _)| name).find(|it| is_sketch(it, &sources));
            let draws = sketch.is_some() && source.methods.contains("draw");
            let sets_up = ["settings", "setup"].iter().any(|it| source.methods.contains(*it));
            let name = sketch.filter(|_| draws || sets_up).or(source.main.as_ref())?;
            let class = source.qualify(name);
            let is_named = [['"', '"'], ['\'', '\''], ['>', '<']]
                .iter()
                .any(|[open, close]| scripts.contains(&format!("{open}{class}{close}")));
            // Students often make every class of a sketch extend PApplet, to reach its methods.
            let rank = (
                (Some(name) == sketch, is_named, source.main.is_some(), draws && sets_up),
                source.words.contains("labcade"),
                source.path.contains("src/main/"),
                ["Main", "App"].contains(&name.as_str()),
                Reverse((depth(&source.path), &source.path)),
            );
            Some((rank, class, source))
        });
        let Some((rank, main_class, main)) = candidates.max_by(|a, b| a.0.cmp(&b.0)) else {
            return Ok(None);
        };
        let (is_sketch, main_path) = (rank.0.0, main.path.clone());
        let source_root = source_root(main);
        let folder = project_folder(&source_root, files);
        let within = |name: &str| format!("{folder}/{name}").trim_start_matches('/').to_owned();
        let mut resources = ["src/main/resources", "resources", "res"].map(within).to_vec();
        resources.push(source_root);
        let is_library = |name: &&String| {
            let is_product = |part| ["build", "target", "out", "dist"].contains(&part);
            is_own_jar(name) && !name.split('/').any(is_product)
        };
        let jars = files.iter().filter(is_library).cloned().collect();
        sources.sort_by_key(|source| Reverse(shared_length(&source.path, &main_path)));
        Ok(Some(Self { folder, main_class, is_sketch, jars, resources, sources }))
    }

    /// Returns the number of folders that the project is wrapped in.
    pub fn depth(&self) -> usize {
        if self.folder.is_empty() { 0 } else { depth(&self.folder) + 1 }
    }
}

/// Reads the Java files, leaving out tests and any copy of the kit.
pub(super) fn read_sources(root: &Path, files: &[String]) -> io::Result<Vec<Source>> {
    let (mut sources, mut bytes) = (Vec::new(), 0);
    for name in files.iter().filter(|name| has_extension(name, "java")) {
        let source = Source::read(name, files::read_text(&root.join(name))?);
        bytes += source.text.len();
        if sources.len() == MAX_SOURCES || bytes > MAX_SOURCE_BYTES {
            return Err(io::Error::other("it has over 2,000 Java files, or over 32 MiB of them"));
        }
        if !source.is_test() && source.package != "labcade" {
            sources.push(source);
        }
    }
    Ok(sources)
}

fn is_sketch(class: &str, sources: &[Source]) -> bool {
    let parent = |class: &&str| {
        let mut types = sources.iter().flat_map(|source| &source.types);
        types.find(|(name, _)| name == class)?.1.as_deref()
    };
    // The limit ends a cycle of classes that extend each other.
    std::iter::successors(Some(class), parent).skip(1).take(8).any(|name| name == "PApplet")
}

/// Returns the folder that a file's package starts from.
fn source_root(source: &Source) -> String {
    let folder = format!("/{}", folder_of(&source.path));
    let package = format!("/{}", source.package.replace('.', "/"));
    folder.strip_suffix(&package).unwrap_or(&folder).trim_matches('/').into()
}

fn project_folder(source_root: &str, files: &[String]) -> String {
    let parts: Vec<_> = source_root.split('/').filter(|part| !part.is_empty()).collect();
    if let Some(src) = parts.iter().rposition(|part| part.eq_ignore_ascii_case("src")) {
        return parts[..src].join("/");
    }
    let is_marked = |folder: &String| {
        files.iter().any(|it| folder_of(it) == folder && BUILD_FILES.contains(&file_name(it)))
    };
    let mut above = (0..=parts.len()).rev().map(|count| parts[..count].join("/"));
    above.find(is_marked).unwrap_or_else(|| source_root.into())
}

fn shared_length(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

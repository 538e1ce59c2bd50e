//! Compiles the part of a Java project that its main class needs.

use std::path::{Path, PathBuf};

use super::{Layout, layout::read_sources, library, source::Source};
use crate::{BuildError, files, launch::Launch, workspace::Workspace};

/// A Java project, with paths that its compiler and processes can read.
#[derive(Debug)]
pub(crate) struct Project {
    /// The full name of the class to start.
    pub main_class: String,
    /// The entries of `--classpath`, and then the jars that came with the project.
    pub classpath: Vec<PathBuf>,
    /// The folders that its build tool would put on the class path.
    pub resources: Vec<PathBuf>,
    sources: Vec<Source>,
}

impl Project {
    /// `root` has the program's files. A single file of one's own may also use those in `siblings`.
    pub fn new(
        layout: &Layout,
        root: &Path,
        classpath: &[PathBuf],
        siblings: Option<&Path>,
    ) -> Result<Self, BuildError> {
        let mut sources = layout.sources.clone();
        if let Some(folder) = siblings {
            sources.extend(read_sources(folder, &files::list_top(folder)?)?);
        }
        let jars = layout.jars.iter().map(|jar| root.join(jar));
        let resources = layout.resources.iter().map(|folder| root.join(folder));
        Ok(Self {
            main_class: layout.main_class.clone(),
            classpath: classpath.iter().cloned().chain(jars).collect(),
            resources: resources.filter(|folder| folder.is_dir()).collect(),
            sources: needed(sources),
        })
    }

    /// Compiles the sources against a class path, and returns the folder of their classes.
    pub fn compile(
        &self,
        workspace: &Workspace,
        classpath: &[PathBuf],
    ) -> Result<PathBuf, BuildError> {
        let sources = self.sources.iter().map(|it| (it.path.as_str(), it.text.as_str()));
        super::compile(workspace, sources, classpath)
    }

    /// Lists the texts of the sources.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().map(|source| source.text.as_str())
    }

    /// Returns true if the sources have this word outside comments, as they do a package they import.
    pub fn mentions(&self, word: &str) -> bool {
        self.sources.iter().any(|source| source.words.contains(word))
    }

    /// Compiles a program that has its own `main`, and returns the command that starts it.
    pub fn build(&self, workspace: &Workspace) -> Result<Launch, BuildError> {
        let kit = self.mentions("labcade").then(library::kit).transpose()?;
        let libraries: Vec<_> = kit.into_iter().chain(self.classpath.iter().cloned()).collect();
        let libraries = workspace.import_all(&libraries)?;
        let classes = vec![self.compile(workspace, &libraries)?];
        let classpath = [classes, libraries, self.resources.clone()].concat();
        Ok(super::launch(workspace, &classpath)?.arg(&self.main_class))
    }
}

/// Keeps the first source and those that it leads to. Drafts and old copies that nothing uses often
/// do not compile. Of two files that declare one type, the earlier is kept.
fn needed(mut rest: Vec<Source>) -> Vec<Source> {
    let mut kept: Vec<_> = rest.drain(..rest.len().min(1)).collect();
    let mut next = 0;
    while let Some(user) = kept.get(next) {
        let used: Vec<_> = rest.extract_if(.., |source| user.uses(source)).collect();
        for source in used {
            let repeats = |other: &Source| {
                let declares = |name| other.types.iter().any(|(own, _)| own == name);
                other.package == source.package && source.types.iter().any(|(it, _)| declares(it))
            };
            if !kept.iter().any(repeats) {
                kept.push(source);
            }
        }
        next += 1;
    }
    kept
}

//! Builds a Processing sketch as a game program, with the adapter in `kits/processing`.

mod controls;
mod jars;

use std::path::PathBuf;

use include_dir::{Dir, include_dir};

use crate::{BuildError, java, launch::Launch, workspace::Workspace};

static ADAPTER: Dir<'_> =
    include_dir!("$CARGO_MANIFEST_DIR/../../kits/processing/labcade/processing");

pub(crate) fn build(project: &java::Project, workspace: &Workspace) -> Result<Launch, BuildError> {
    let repositories = jars::Repositories::of_user();
    // The adapter is compiled outside the sandbox, so never against a stranger's jar.
    let is_trusted =
        |jar: &&PathBuf| workspace.sandbox().is_none() || !jar.starts_with(workspace.path());
    let trusted: Vec<_> = project.classpath.iter().filter(is_trusted).cloned().collect();
    let core = repositories.core(&trusted).map_err(BuildError::Unavailable)?;
    let sources = ADAPTER.files().filter_map(|it| it.path().to_str().zip(it.contents_utf8()));
    let sources: Vec<_> = sources.filter(|(name, _)| name.ends_with(".java")).collect();
    let adapter = java::library("adapter", &sources, std::slice::from_ref(&core))?;

    let code: Vec<_> = project.texts().collect();
    let (found, missing) = repositories.libraries(jars::imported_by(&code), &project.classpath);
    let libraries = workspace.import_all(&with_core(core, &project.classpath, found))?;
    let classes =
        project.compile(workspace, &libraries).map_err(|error| match (error, missing) {
            // A library that this machine lacks is not the author's fault.
            (BuildError::Compile(_), Some(advice)) => BuildError::Unavailable(advice),
            (error, _) => error,
        })?;

    let classpath = [vec![adapter, classes], libraries, project.resources.clone()].concat();
    Ok(java::launch(workspace, &classpath)?
        // A sketch is loaded afresh for each start, so the slower compiler would never pay.
        .args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "labcade.processing.Adapter"])
        .args([project.main_class.as_str(), &title(&project.main_class)])
        .args(controls::used_by(&code)))
}

/// Lists the jars that a sketch could be given on this machine, for marking on another: the core,
/// the rest of `classpath`, and each common library that is found.
///
/// # Errors
/// Fails if there is no core. The message says how to get it.
pub fn sketch_libraries(classpath: &[PathBuf]) -> Result<Vec<PathBuf>, BuildError> {
    let (repositories, classpath) =
        (jars::Repositories::of_user(), java::expand_classpath(classpath)?);
    let core = repositories.core(&classpath).map_err(BuildError::Unavailable)?;
    let (found, _) = repositories.libraries(|_| true, &classpath);
    Ok(with_core(core, &classpath, found))
}

/// Puts the core first, so that no other copy of Processing is used in its place.
fn with_core(core: PathBuf, classpath: &[PathBuf], found: Vec<PathBuf>) -> Vec<PathBuf> {
    let others: Vec<_> = classpath.iter().filter(|jar| **jar != core).cloned().collect();
    [vec![core], others, found].concat()
}

/// Names a sketch by its class, or by its package if the class's name says nothing.
fn title(class: &str) -> String {
    let says_nothing = |name: &&str| ["app", "main", "sketch"].contains(&&*name.to_lowercase());
    let name = class.rsplit('.').find(|name| !says_nothing(name)).unwrap_or("Sketch");
    let mut letters = name.chars().take(32);
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_the_last_name_that_says_something() {
        let titles = ["demolition.App", "games.Pong", "Main"].map(title);
        assert_eq!(titles, ["Demolition", "Pong", "Sketch"]);
    }
}

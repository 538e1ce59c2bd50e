//! Builds a Processing sketch as a game program.

use crate::{BuildError, java, launch::Launch, workspace::Workspace};

pub(crate) fn build(project: &java::Project, _: &Workspace) -> Result<Launch, BuildError> {
    let (class, folder) = (&project.main_class, project.folder.display());
    Err(BuildError::Unavailable(format!("{class} in {folder} needs the Processing adapter")))
}

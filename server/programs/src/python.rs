//! Starts Python programs, with the kit on their path.

use std::env;

use crate::{
    BuildError, Isolation, files,
    java::join_paths,
    kits::{self, Language},
    launch::Launch,
    runtime,
    workspace::Workspace,
};

/// Returns the command that runs a script in the working folder.
pub(crate) fn launch(workspace: &Workspace, script: &str) -> Result<Launch, BuildError> {
    let launch = Launch::of(runtime::python()?).args(["-B", "-u", "--", script]);
    supply_kit(workspace, launch)
}

/// Lets any Python that a command starts import the kit.
pub(crate) fn supply_kit(workspace: &Workspace, launch: Launch) -> Result<Launch, BuildError> {
    let mut path = vec![workspace.path().join("python")];
    for (name, text) in kits::files(Language::Python) {
        files::write(&path[0].join(name), &mut text.as_bytes(), false)?;
    }
    if matches!(workspace.isolation(), Isolation::InPlace) {
        path.extend(env::var_os("PYTHONPATH").iter().flat_map(env::split_paths));
    }
    // The order of a set of strings would otherwise differ from run to run.
    let launch = launch.env("PYTHONHASHSEED", "0").env("PYTHONUTF8", "1");
    Ok(launch.env("PYTHONPATH", join_paths(&path)?))
}

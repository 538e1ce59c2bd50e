//! Takes CodeMirror from npm's packages. Each package is one module, which is served as it is,
//! except that it imports the others by their paths. So no bundler is needed.

use std::{fs, path::Path};

use crate::Result;

/// The folder of the modules, each of which is named after its package.
const FOLDER: &str = "web/codemirror";
/// The packages' licences. This is written last, so it also shows that the folder is whole.
const LICENCES: &str = "web/codemirror-licences.txt";

/// Every package that CodeMirror needs, with its version and its module.
const PACKAGES: [(&str, &str, &str); 20] = [
    ("@codemirror/autocomplete", "6.20.4", "dist/index.js"),
    ("@codemirror/commands", "6.11.2", "dist/index.js"),
    ("@codemirror/lang-java", "6.0.3", "dist/index.js"),
    ("@codemirror/lang-json", "6.0.2", "dist/index.js"),
    ("@codemirror/lang-python", "6.2.1", "dist/index.js"),
    ("@codemirror/language", "6.13.1", "dist/index.js"),
    ("@codemirror/search", "6.7.3", "dist/index.js"),
    ("@codemirror/state", "6.7.6", "dist/index.js"),
    ("@codemirror/streamparser", "6.0.0", "dist/index.js"),
    ("@codemirror/view", "6.44.5", "dist/index.js"),
    ("@lezer/common", "1.5.7", "dist/index.js"),
    ("@lezer/highlight", "1.2.5", "dist/index.js"),
    ("@lezer/java", "1.2.2", "dist/index.js"),
    ("@lezer/json", "1.0.3", "dist/index.js"),
    ("@lezer/lr", "1.4.14", "dist/index.js"),
    ("@lezer/python", "1.1.21", "dist/index.js"),
    ("@marijn/find-cluster-break", "1.0.4", "src/index.js"),
    ("crelt", "1.0.7", "index.js"),
    ("style-mod", "4.1.5", "src/style-mod.js"),
    ("w3c-keyname", "2.2.8", "index.js"),
];

/// Lists the packages as `npm install` takes them.
pub fn packages() -> impl Iterator<Item = String> {
    PACKAGES.iter().map(|(name, version, _)| format!("{name}@{version}"))
}

/// Says whether `out` has these very versions.
pub fn is_in(out: &Path) -> bool {
    let licences = fs::read_to_string(out.join(LICENCES)).unwrap_or_default();
    packages().all(|package| licences.contains(&format!("{package}\n")))
}

/// Copies the modules from `node_modules` into `out`.
pub fn copy(node_modules: &Path, out: &Path) -> Result<()> {
    let file_name =
        |package: &str| format!("{}.js", package.trim_start_matches('@').replace('/', "-"));
    fs::create_dir_all(out.join(FOLDER))?;
    let mut licences = String::new();
    for (name, version, module) in PACKAGES {
        let folder = node_modules.join(name);
        let mut source = fs::read_to_string(folder.join(module))?;
        for (other, ..) in PACKAGES {
            source = source
                .replace(&format!(" from '{other}'"), &format!(" from './{}'", file_name(other)));
        }
        fs::write(out.join(FOLDER).join(file_name(name)), source)?;
        licences +=
            &format!("{name}@{version}\n\n{}\n", fs::read_to_string(folder.join("LICENSE"))?);
    }
    Ok(fs::write(out.join(LICENCES), licences)?)
}

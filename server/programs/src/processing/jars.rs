//! Finds Processing's core, and the libraries that sketches import, where build tools keep them.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
};

use labcade_game_api::pack::natural_order;

/// A jar as Maven names it.
#[derive(Clone, Copy)]
struct Artifact {
    group: &'static str,
    name: &'static str,
    /// The version to fetch, and to prefer.
    version: &'static str,
}

const fn artifact(group: &'static str, name: &'static str, version: &'static str) -> Artifact {
    Artifact { group, name, version }
}

const CORE: Artifact = artifact("org.processing", "core", "3.3.7");

/// The packages that are looked for, each with its jar. An editor's stray import often names one of
/// guava's own dependencies. A project's build script is not asked, or a submission could have any
/// jar in the cache, such as the model solution, copied into its sandbox.
const LIBRARIES: [(&str, Artifact); 10] = [
    ("com.google.common", artifact("com.google.guava", "guava", "28.0-jre")),
    ("org.checkerframework", artifact("org.checkerframework", "checker-qual", "2.8.1")),
    ("javax.annotation", artifact("com.google.code.findbugs", "jsr305", "3.0.2")),
    (
        "com.google.errorprone",
        artifact("com.google.errorprone", "error_prone_annotations", "2.3.2"),
    ),
    ("com.google.j2objc", artifact("com.google.j2objc", "j2objc-annotations", "1.3")),
    ("com.google.gson", artifact("com.google.code.gson", "gson", "2.8.9")),
    ("org.json.simple", artifact("com.googlecode.json-simple", "json-simple", "1.1.1")),
    ("org.json", artifact("org.json", "json", "20210307")),
    ("org.apache.commons.io", artifact("commons-io", "commons-io", "2.11.0")),
    ("org.apache.commons.lang3", artifact("org.apache.commons", "commons-lang3", "3.12.0")),
];

/// The folders in which jars are kept. Some may not exist.
pub struct Repositories {
    gradle: PathBuf,
    maven: Vec<PathBuf>,
}

impl Repositories {
    pub fn of_user() -> Self {
        let home = dirs::home_dir().unwrap_or_default();
        let gradle = env::var_os("GRADLE_USER_HOME").map_or(home.join(".gradle"), PathBuf::from);
        // Debian's Java packages are laid out as Maven's are.
        Self { gradle, maven: vec![home.join(".m2/repository"), "/usr/share/maven-repo".into()] }
    }

    /// Returns the core on a class path or else in a repository, or says how to get it.
    pub fn core(&self, classpath: &[PathBuf]) -> Result<PathBuf, String> {
        let given = classpath.iter().find(|jar| holds(jar, "processing/core/PApplet.class"));
        // Releases before 3 have no surfaces, which the adapter needs.
        let is_usable = |jar: &PathBuf| holds(jar, "processing/core/PSurfaceNone.class");
        match given {
            Some(jar) if is_usable(jar) => Ok(jar.clone()),
            Some(jar) => Err(format!("{} is too old; Processing 3 or 4 is needed", jar.display())),
            None => (self.versions(CORE).into_iter().find(is_usable))
                .ok_or_else(|| advice("a Processing sketch needs Processing's core.jar", CORE)),
        }
    }

    /// Returns the jars of the packages that are wanted and that the class path lacks, and advice on
    /// the first that cannot be found.
    pub fn libraries(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        classpath: &[PathBuf],
    ) -> (Vec<PathBuf>, Option<String>) {
        let (mut jars, mut missing) = (Vec::new(), None);
        for (package, artifact) in LIBRARIES {
            let folder = package.replace('.', "/");
            if !is_wanted(package) || classpath.iter().any(|jar| holds(jar, &folder)) {
                continue;
            }
            match self.versions(artifact).into_iter().next() {
                Some(jar) => jars.push(jar),
                None => {
                    let need = format!("the sketch imports a library, {}", artifact.name);
                    missing.get_or_insert_with(|| advice(&need, artifact));
                }
            }
        }
        (jars, missing)
    }

    /// Lists an artifact's jars, with the preferred version first and then the newest.
    fn versions(&self, Artifact { group, name, version }: Artifact) -> Vec<PathBuf> {
        let gradle = self.gradle.join("caches/modules-2/files-2.1").join(group);
        let maven = self.maven.iter().map(|root| root.join(group.replace('.', "/")));
        let mut jars = Vec::new();
        for folder in [gradle].into_iter().chain(maven).flat_map(|group| entries(&group.join(name)))
        {
            let found = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            // Gradle keeps each file in a folder that is named by its hash.
            let places = entries(&folder).into_iter().chain([folder]);
            let mut files = places.map(|place| place.join(format!("{name}-{found}.jar")));
            jars.extend(files.find(|jar| jar.is_file()).map(|jar| (found, jar)));
        }
        jars.sort_by(|(a, _), (b, _)| {
            (b == version).cmp(&(a == version)).then(natural_order(b, a))
        });
        jars.into_iter().map(|(_, jar)| jar).collect()
    }
}

/// Returns a test of whether these sources import from one of the packages in [`LIBRARIES`].
pub fn imported_by(sources: &[&str]) -> impl Fn(&str) -> bool + use<> {
    let library = |line: &str| {
        let name = line.trim_start().strip_prefix("import ")?.trim_start();
        let name = name.trim_start_matches("static ").trim_start();
        LIBRARIES.iter().map(|(package, _)| *package).find(|package| name.starts_with(package))
    };
    let imported: Vec<_> =
        sources.iter().flat_map(|text| text.lines()).filter_map(library).collect();
    move |package| imported.contains(&package)
}

fn advice(need: &str, Artifact { group, name, version }: Artifact) -> String {
    format!(
        "{need}, which is in neither Gradle's cache nor Maven's. Name the jar with --classpath, or \
        fetch it with: mvn dependency:get -Dtransitive=false -Dartifact={group}:{name}:{version}"
    )
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Returns true if a jar has a file whose path starts so.
fn holds(jar: &Path, start: &str) -> bool {
    let archive = File::open(jar).ok().and_then(|file| zip::ZipArchive::new(file).ok());
    archive
        .is_some_and(|archive| archive.file_names().flatten().any(|name| name.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CORE_FILES: [&str; 2] =
        ["processing/core/PApplet.class", "processing/core/PSurfaceNone.class"];

    fn jar(root: &Path, path: &str, files: &[&str]) -> PathBuf {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut archive = zip::ZipWriter::new(File::create(&path).unwrap());
        for file in files {
            archive.start_file(*file, zip::write::SimpleFileOptions::default()).unwrap();
        }
        archive.finish().unwrap();
        path
    }

    fn repositories(root: &Path) -> Repositories {
        Repositories { gradle: root.join("gradle"), maven: vec![root.join("maven")] }
    }

    #[test]
    fn the_core_comes_from_the_class_path_or_a_cache_or_else_with_advice() {
        let home = tempfile::tempdir().unwrap();
        let (root, caches) = (home.path(), repositories(home.path()));
        let old = jar(root, "maven/org/processing/core/2.2.1/core-2.2.1.jar", &CORE_FILES[..1]);
        assert!(caches.core(&[]).unwrap_err().ends_with("-Dartifact=org.processing:core:3.3.7"));
        assert!(caches.core(&[old]).unwrap_err().contains("too old"));

        jar(root, "maven/org/processing/core/4.4.9/core-4.4.9.jar", &CORE_FILES);
        let newest = jar(root, "maven/org/processing/core/4.4.10/core-4.4.10.jar", &CORE_FILES);
        assert_eq!(caches.core(&[]), Ok(newest));

        let folder = "gradle/caches/modules-2/files-2.1/org.processing/core/3.3.7";
        jar(root, &format!("{folder}/0a/core-3.3.7-sources.jar"), &[]);
        let courses = jar(root, &format!("{folder}/1b/core-3.3.7.jar"), &CORE_FILES);
        assert_eq!(caches.core(&[]), Ok(courses));

        let given = [jar(root, "other.jar", &["a/B.class"]), jar(root, "given.jar", &CORE_FILES)];
        assert_eq!(caches.core(&given).as_ref(), Ok(&given[1]));
    }

    #[test]
    fn only_libraries_that_are_imported_and_not_given_are_looked_for() {
        let home = tempfile::tempdir().unwrap();
        let (root, caches) = (home.path(), repositories(home.path()));
        let path = "maven/com/google/guava/guava/31.1-jre/guava-31.1-jre.jar";
        let guava = jar(root, path, &["com/google/common/collect/Lists.class"]);
        let uses_guava =
            "import static com.google.common.collect.Lists.*;\r\n// import org.json.*;";
        assert_eq!(caches.libraries(imported_by(&[uses_guava]), &[]), (vec![guava.clone()], None));
        assert_eq!(caches.libraries(imported_by(&[uses_guava]), &[guava]), (Vec::new(), None));

        let (jars, advice) = caches.libraries(imported_by(&["import org.json.*;"]), &[]);
        assert!(jars.is_empty() && advice.unwrap().ends_with("org.json:json:20210307"));
    }
}

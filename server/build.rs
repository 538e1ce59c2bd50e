//! Has a release build embed the pages again when one is added. Only `make` builds the browser
//! client; a folder that is not there is not watched, or every build would start afresh.

use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        for folder in ["../assets/web", "../target/web", "../target/font"] {
            if Path::new(folder).exists() {
                println!("cargo::rerun-if-changed={folder}");
            }
        }
    }
}

//! Rebuilds the crate when a shipped pack changes, which `include_dir!` does not notice by itself.

fn main() {
    println!("cargo::rerun-if-changed=../../levels");
}

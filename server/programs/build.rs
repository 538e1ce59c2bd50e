//! Tells cargo what the crate depends on beside its sources.

fn main() {
    // `include_dir!` does not notice new files by itself.
    println!("cargo::rerun-if-changed=../../kits/java/labcade");
    println!("cargo::rerun-if-changed=../../kits/python/labcade");
    println!("cargo::rerun-if-changed=../../kits/processing");
}

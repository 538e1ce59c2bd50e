//! `include_dir!` does not notice new or edited files by itself.

fn main() {
    println!("cargo::rerun-if-changed=../../levels");
}

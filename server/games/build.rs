//! Tells cargo what the games depend on beside their sources.

fn main() {
    // `include_dir!` does not notice new or edited files by itself.
    println!("cargo::rerun-if-changed=../../levels");
    labcade_prebuild::declare_corpus_cfg();
}

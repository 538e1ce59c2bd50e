#!/usr/bin/env bash
# Builds the browser client into target/web, from where the server's build embeds it.
# With `clippy`, lints it instead.
set -euo pipefail

target=wasm32-unknown-unknown
if [[ ! -d $(rustc --print target-libdir --target $target) ]] && ! rustup target add $target >/dev/null 2>&1; then
    if ! toolchain=$(deploy/setup/conda-rust.sh); then
        echo "For the browser client, run: rustup target add $target" >&2
        exit 1
    fi
    PATH=$toolchain:$PATH
fi

# The page supplies the functions that the program imports. A folder of its own keeps one
# toolchain from undoing the other's work.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C link-arg=--import-undefined"
flags=(--locked --package labcade --target "$target" --target-dir target/wasm)
if [[ ${1:-} == clippy ]]; then
    exec cargo clippy "${flags[@]}" -- -D warnings
fi
cargo build "${flags[@]}" --profile wasm

crate_folder() {
    cargo metadata --locked --format-version 1 --filter-platform $target |
        grep -o "\"manifest_path\":\"[^\"]*/$1-[0-9][^\"/]*/" | cut -d '"' -f 4
}

# An unchanged file keeps its date, so that the server is not rebuilt for nothing.
place() { cmp -s "$1" "target/web/$2" || cp "$1" "target/web/$2"; }

if [[ ! -d target/web ]]; then
    mkdir target/web
    touch server/build.rs
fi
place "target/wasm/$target/wasm/labcade.wasm" labcade.wasm
place "$(crate_folder miniquad)js/gl.js" gl.js
place "$(crate_folder quad-snd)js/audio.js" audio.js

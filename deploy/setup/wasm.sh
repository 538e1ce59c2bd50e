#!/usr/bin/env bash
# Builds the browser client into target/web, from where the server's build embeds it.
# With `clippy`, it lints the browser client instead. `make tools` must have run first.
set -euo pipefail

target=wasm32-unknown-unknown
if [[ ! -d $(rustc --print target-libdir --target $target) ]] && ! rustup target add $target >/dev/null 2>&1; then
    if ! toolchain=$(deploy/setup/conda-rust.sh); then
        echo "For the browser client, run: rustup target add $target" >&2
        exit 1
    fi
    PATH=$toolchain:$PATH
fi

if [[ ${1:-} == clippy ]]; then
    # With the build's folder and profile, the two share their build scripts and macros.
    exec cargo clippy --locked --package labcade --target $target --target-dir target/wasm \
        --profile wasm -- -D warnings
fi
exec "${CARGO_TARGET_DIR:-target}/debug/labcade-prebuild" browser-client

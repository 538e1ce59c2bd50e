#!/usr/bin/env bash
# Prints the bin folder of conda-forge's Rust, installing it first if need be. It has the wasm
# target and the LLVM tools, for machines on which rustup cannot add them.
set -euo pipefail

version=1.96.0
home="${XDG_CACHE_HOME:-$HOME/.cache}/labcade/rust-$version"
if [[ ! -d $home/lib/rustlib/wasm32-unknown-unknown ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "rustup could not add what is needed, and micromamba is not installed." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$home" --channel conda-forge \
        "rust=$version" "rust-std-wasm32-unknown-unknown=$version" >&2
fi
echo "$home/bin"

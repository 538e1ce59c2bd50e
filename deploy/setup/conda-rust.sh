#!/usr/bin/env bash
# Prints the bin folder of conda-forge's Rust, installing it first if need be. It has the wasm
# target, any targets that are named, and the LLVM tools, for machines on which rustup cannot add
# them.
set -euo pipefail

version=1.96.0
home="${XDG_CACHE_HOME:-$HOME/.cache}/labcade/rust-$version"
missing=()
for target in wasm32-unknown-unknown "$@"; do
    [[ -d $home/lib/rustlib/$target ]] || missing+=("rust-std-$target=$version")
done
if ((${#missing[@]})); then
    if ! command -v micromamba >/dev/null; then
        echo "rustup could not add what is needed, and micromamba is not installed." >&2
        exit 1
    fi
    [[ -d $home/conda-meta ]] && action=install || action=create
    micromamba "$action" --yes --quiet --prefix "$home" --channel conda-forge \
        "rust=$version" "${missing[@]}" >&2
fi
echo "$home/bin"

#!/usr/bin/env bash
# Prints the path of a Node.js that is new enough for Colyseus: the one that NODE names, the
# system's, or else conda-forge's, which it installs first if need be.
set -euo pipefail

major=22
home="${XDG_CACHE_HOME:-$HOME/.cache}/labcade/node-$major"

is_new_enough() {
    local version
    version=$("$1" --version 2>/dev/null) && [[ $version =~ ^v([0-9]+) ]] && ((BASH_REMATCH[1] >= major))
}

if [[ -n ${NODE:-} ]] && ! is_new_enough "$NODE"; then
    echo "NODE is $NODE, which is not Node.js $major or later." >&2
    exit 1
fi
for node in "${NODE:-node}" "$home/bin/node"; do
    if is_new_enough "$node"; then
        command -v "$node"
        exit 0
    fi
done
if ! command -v micromamba >/dev/null; then
    echo "Colyseus needs Node.js $major or later. Install it and name it with NODE=PATH," >&2
    echo "or install micromamba, with which make fetches one." >&2
    exit 1
fi
micromamba create --yes --quiet --prefix "$home" --channel conda-forge "nodejs=$major" >&2
echo "$home/bin/node"

#!/usr/bin/env bash
# Puts the font Press Start 2P and its licence in target/font, where the builds look for it.
set -euo pipefail

[[ -f target/font/PressStart2P.ttf ]] && exit 0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
npm pack --silent --pack-destination "$scratch" @expo-google-fonts/press-start-2p@0.4.1 >/dev/null
tar -xzf "$scratch"/*.tgz -C "$scratch"
mkdir -p target/font
cp "$scratch/package/LICENSE_FONT" target/font/OFL.txt
cp "$scratch/package/400Regular/PressStart2P_400Regular.ttf" target/font/PressStart2P.ttf
# Cargo cannot watch a file that was not there, so have it look again.
touch client/build.rs server/build.rs

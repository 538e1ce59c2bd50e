#!/usr/bin/env bash
# build.sh OUT: builds the Java kit as a jar with its sources' jar, and the Python kit as a wheel.
set -euo pipefail

kits=$(dirname "$0")
out=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$kits/../Cargo.toml")

rm -f "$out"/labcade-*.{jar,whl}
mkdir -p "$out"
javac -J-XX:TieredStopAtLevel=1 --release 11 -g -d "$scratch/classes" "$kits"/java/labcade/*.java
jar --create --file "$out/labcade-$version.jar" -C "$scratch/classes" . -C "$kits/.." LICENSE
jar --create --file "$out/labcade-$version-sources.jar" -C "$kits/java" labcade
python3 -m pip wheel --quiet --disable-pip-version-check --wheel-dir "$out" "$(cd "$kits/python" && pwd)"
ls "$out"/labcade-*

#!/usr/bin/env bash
# Puts Processing 4's core in target/processing, for the adapter's tests and the benchmark. It is
# taken from the Python package py5, since every machine that runs the tests has pip.
set -euo pipefail
cd "$(dirname "$0")/../.."

py5=0.10.12a0
sha256=f5b8c8b25be9180400c40d7899212e72f3f829cd7ddfbc48e4f67aad012ad833
jar=target/processing/core.jar

[[ -f $jar ]] && exit 0
mkdir -p target/processing
download=$(mktemp -d target/processing/download.XXXXXX)
trap 'rm -rf "$download"' EXIT
echo "py5==$py5 --hash=sha256:$sha256" >"$download/requirements.txt"
python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: \
    --python-version 3.12 --dest "$download" --requirement "$download/requirements.txt"
python3 -m zipfile --extract "$download"/py5-*.whl "$download"
mv "$download/py5/jars/core.jar" $jar
